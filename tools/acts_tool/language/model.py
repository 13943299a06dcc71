"""Files, suites and tests.

Every `data` is what was written, with old forms and plain misspellings replaced and invalid parts
dropped; each such change is in `diagnostics`. So a key that is present has the schema's type, but a
required key may be missing.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from acts_tool.core.diagnostics import Diagnostic, Span
from acts_tool.core.syntax.document import Document
from acts_tool.core.values import Json, KeyPath
from acts_tool.language.content import Content
from acts_tool.language.lowering import lower
from acts_tool.language.repaired_data import Moves, written_path
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import Client
from acts_tool.protocol.model import Model, model_for
from acts_tool.protocol.operations import FIRST_VERSION, TRANSPORTS, version_number


@dataclass(frozen=True, eq=False)
class File:
    path: Path
    name: str
    """The path to print."""
    content: Content
    variables: dict[str, str] = field(default_factory=dict)
    """Those of the whole corpus."""
    read_suites: Callable[["File"], list["Suite"]] = lambda _: []
    bad_includes: tuple[Diagnostic, ...] = ()

    @property
    def document(self) -> Document:
        return self.content.document

    @property
    def data(self) -> dict[str, Json]:
        """The file's repaired data, with its tests as written; empty if it cannot be read."""
        data: dict[str, Json] = self.content.repaired.data
        return data

    @property
    def moves(self) -> Moves:
        return self.content.repaired.moves

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """What the loader found outside the tests."""
        return (*self.content.repaired.diagnostics.values(), *self.bad_includes)

    @cached_property
    def suites(self) -> list["Suite"]:
        """The file's suites, which are read on first use."""
        return self.read_suites(self)

    @property
    def is_read(self) -> bool:
        """False if a syntax error, say, may hide what stands outside its tests."""
        return self.content.outline.is_read

    @property
    def tests(self) -> list["Test"]:
        return [test for suite in self.suites for test in suite.tests]

    @cached_property
    def tests_by_path(self) -> dict[KeyPath, "Test"]:
        return {test.at: test for test in self.tests}

    def free_scenarios(self) -> None:
        """Free the lowered form of each test. It is lowered again if it is asked for."""
        for test in self.tests if "suites" in vars(self) else ():
            vars(test).pop("scenario", None)


@dataclass(frozen=True, eq=False)
class Suite:
    at: KeyPath
    data: dict[str, Json]
    tests: list["Test"] = field(default_factory=list)

    @property
    def id(self) -> str:
        return str(self.data.get("id", ""))

    @property
    def name(self) -> str:
        return str(self.data.get("name", self.id))


@dataclass(frozen=True, eq=False)
class Test:
    __test__ = False  # not one of pytest's

    file: File
    suite: Suite
    at: KeyPath
    """Where the test is written in its file."""
    written: Json
    data: dict[str, Json]
    diagnostics: tuple[Diagnostic, ...] = ()
    moves: Moves = field(default_factory=Moves)
    damaged: bool = False
    """Whether `data` lacks something that was written, or that is required."""

    @property
    def has_syntax_error(self) -> bool:
        document = self.file.document
        return any(gap.spoils(document.extent(self.at)) for gap in document.gaps)

    @property
    def id(self) -> str:
        return str(self.data.get("id", ""))

    @property
    def name(self) -> str:
        return str(self.data.get("name", ""))

    @property
    def level(self) -> str:
        return str(self.data.get("level", ""))

    @property
    def description(self) -> str:
        return str(self.data.get("description", ""))

    @property
    def spec_ref(self) -> str | None:
        return self.data.get("spec_ref")

    @cached_property
    def scenario(self) -> Scenario:
        """What the test means at its `version`, by the built-in model."""
        return self._lowered(model_for(self.version))

    def __getstate__(self) -> dict[str, Json]:
        """Another process lowers it again: a scenario holds objects that compare by identity."""
        return {key: value for key, value in vars(self).items() if key != "scenario"}

    def scenario_with(self, model: Model | None) -> Scenario:
        """Return the test's steps and checks, typed by another model."""
        return self.scenario if model is model_for(self.version) else self._lowered(model)

    def _lowered(self, model: Model | None) -> Scenario:
        return lower(self.data, self.file.variables, self.transports, self.version, model)

    @cached_property
    def damaged_steps(self) -> frozenset[int]:
        """The indexes of the steps that lack something that was written, or that is required."""
        paths = (each.path for each in self.diagnostics if self.damaged and not each.fix)
        return frozenset(int(path[1]) for path in paths if path[1:] and path[0] == "steps")

    @property
    def tags(self) -> list[str]:
        return list(dict.fromkeys(self.suite.data.get("tags", []) + self.data.get("tags", [])))

    @property
    def preconditions(self) -> dict[str, Json]:
        return dict(self.data.get("preconditions", {}))

    @property
    def capabilities(self) -> dict[str, Json]:
        return dict(self.preconditions.get("capabilities", {}))

    @property
    def behaviors(self) -> list[str]:
        return list(self.data.get("requires_behaviors", ()))

    @property
    def needs_script(self) -> bool:
        """Whether only an agent with the `tck-` behaviours can pass."""
        return bool(self.behaviors) or any(isinstance(s, Client) for s in self.scenario.steps)

    @property
    def requirements(self) -> list[str]:
        return list(self.data.get("runner_requirements", ()))

    @property
    def declared_transports(self) -> tuple[str, ...]:
        """The bindings in `transport`. On others the test is left out, not skipped."""
        return tuple(self.data.get("transport", TRANSPORTS))

    @cached_property
    def transports(self) -> tuple[str, ...]:
        """The bindings that both `transport` and the preconditions allow."""
        lists = [block.get("transport", TRANSPORTS) for block in (self.data, self.preconditions)]
        return tuple(name for name in TRANSPORTS if all(name in allowed for allowed in lists))

    @property
    def lowest_version(self) -> str:
        bounds = FIRST_VERSION, self.max_version, self.file.data.get("spec_version")
        return self.min_version or min(filter(None, bounds), key=version_number)

    @property
    def min_version(self) -> str | None:
        return self.data.get("min_spec_version")

    @property
    def max_version(self) -> str | None:
        return self.data.get("max_spec_version")

    @cached_property
    def version(self) -> str:
        """The version of A2A that the test is read at: 1.0 if it runs there, else its lowest."""
        return FIRST_VERSION if self.runs_at(FIRST_VERSION) else self.lowest_version

    def is_for(self, version: str) -> bool:
        """Return whether a version of A2A is within the test's own bounds."""
        low, high = self.min_version or version, self.max_version or version
        return version_number(low) <= version_number(version) <= version_number(high)

    def runs_at(self, version: str) -> bool:
        """Return whether a version is within the test's bounds and its file's `spec_version`."""
        highest = self.file.data.get("spec_version", version)
        return self.is_for(version) and version_number(version) <= version_number(highest)

    def span(self, path: KeyPath = (), *, key: bool = False) -> Span:
        """Return where a path of `data` is written."""
        return self.file.document.span(self.at + written_path(path, self.moves), key=key)

    def line(self, path: KeyPath = ()) -> int:
        """Return the line on which a path of `data` is written."""
        return self.file.document.position(self.span(path).start)[0]


@dataclass(frozen=True, eq=False)
class Corpus:
    """A manifest and all that it includes, in the order of loading; or a file that stands alone."""

    files: list[File]

    @property
    def is_complete(self) -> bool:
        """False if a file, or its includes or variables, could not be read."""
        return all(f.content.outline.is_complete and not f.bad_includes for f in self.files)
