"""Files, suites and tests.

Every `data` is what was written, with old forms and plain misspellings replaced and invalid parts
dropped; each such change is in `diagnostics`. So a key that is present has the schema's type, but a
required key may be missing.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from acts_tool.core.diagnostics import Diagnostic, Span
from acts_tool.core.syntax.document import Document
from acts_tool.core.values import MISSING, Json, KeyPath, dict_at, lookup
from acts_tool.language import old_forms
from acts_tool.language.content import Content
from acts_tool.language.lowering import lower
from acts_tool.language.repair import Moves, RepairedData, repair_to_schema
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import Client
from acts_tool.protocol.model import Model, Section, built_in_model, model_for
from acts_tool.protocol.operations import FIRST_VERSION, TRANSPORTS, version_number

_MOST_PASSES = 6


@dataclass(frozen=True, eq=False)
class File:
    path: Path
    name: str
    """The path to print."""
    content: Content
    variables: dict[str, str] = field(default_factory=dict)
    """The variables of the whole corpus."""
    bad_includes: tuple[Diagnostic, ...] = ()

    @property
    def document(self) -> Document:
        return self.content.document

    @property
    def data(self) -> dict[str, Json]:
        """The file's repaired data, with its tests as written; empty if it cannot be read."""
        return dict_at(self.content.repaired.data)

    @property
    def moves(self) -> Moves:
        return self.content.repaired.moves

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """What the loader found outside the tests."""
        return (*self.content.repaired.diagnostics.values(), *self.bad_includes)

    @cached_property
    def suites(self) -> list["Suite"]:
        suites = []
        has_base_url = "SUT_BASE_URL" in self.document.text and "SUT_BASE_URL" not in self.variables
        for index, data in enumerate(self.data.get("suites", ())):
            suites.append(suite := Suite(("suites", index), data))
            for position, written in enumerate(data.get("tests", ())):
                at = self.moves.written((*suite.at, "tests", position))
                suite.tests.append(_read_test(self, suite, at, written, has_base_url))
        return suites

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


@dataclass(eq=False)
class Suite:
    at: KeyPath
    data: dict[str, Json]
    tests: list["Test"] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.id: str = self.data.get("id", "")
        self.name = str(self.data.get("name", self.id))


@dataclass(eq=False)
class Test:
    """One test. It is never changed; `replace` gives a copy with other data."""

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

    def __post_init__(self) -> None:
        data = self.data
        self.id: str = data.get("id", "")
        self.name: str = data.get("name", "")
        self.level: str = data.get("level", "")
        self.description: str = data.get("description", "")
        self.spec_ref: str | None = data.get("spec_ref")
        tags = self.suite.data.get("tags", []) + data.get("tags", [])
        self.tags: list[str] = list(dict.fromkeys(tags))
        self.preconditions: dict[str, Json] = data.get("preconditions", {})
        self.capabilities: dict[str, Json] = self.preconditions.get("capabilities", {})
        self.behaviors: list[str] = data.get("requires_behaviors", [])
        self.requirements: list[str] = data.get("runner_requirements", [])
        self.declared_transports: tuple[str, ...] = tuple(data.get("transport", TRANSPORTS))
        """The bindings in `transport`. On others the test is left out, not skipped."""
        allowed = {*self.declared_transports} & {*self.preconditions.get("transport", TRANSPORTS)}
        self.transports = tuple(name for name in TRANSPORTS if name in allowed)
        """The bindings that both `transport` and the preconditions allow."""
        self.min_version: str | None = data.get("min_spec_version")
        self.max_version: str | None = data.get("max_spec_version")

    def __getstate__(self) -> dict[str, Json]:
        """Another process lowers it again: a scenario holds objects that compare by identity."""
        return {key: value for key, value in vars(self).items() if key != "scenario"}

    @cached_property
    def scenario(self) -> Scenario:
        """What the test means at its `version`, by the built-in model."""
        return self._lowered(model_for(self.version))

    def scenario_with(self, model: Model | None) -> Scenario:
        """Return the test's steps and checks, typed by another model."""
        return self.scenario if model is model_for(self.version) else self._lowered(model)

    def _lowered(self, model: Model | None) -> Scenario:
        return lower(self.data, self.file.variables, self.transports, self.version, model)

    @property
    def has_syntax_error(self) -> bool:
        document = self.file.document
        return any(gap.spoils(document.extent(self.at)) for gap in document.gaps)

    @cached_property
    def damaged_steps(self) -> frozenset[int]:
        """The indexes of the steps that lack something that was written, or that is required."""
        paths = (each.path for each in self.diagnostics if self.damaged and not each.fix)
        return frozenset(int(path[1]) for path in paths if path[1:] and path[0] == "steps")

    @property
    def cited_section(self) -> Section | None:
        """The section of A2A v1.0.1 that `spec_ref` names."""
        return built_in_model().sections.find(self.spec_ref or "")

    @property
    def needs_script(self) -> bool:
        """Whether only an agent with the `tck-` behaviours can pass."""
        return bool(self.behaviors) or any(isinstance(s, Client) for s in self.scenario.steps)

    @cached_property
    def version(self) -> str:
        """The version of A2A that the test is read at: 1.0 if it runs there, else its lowest."""
        if self.runs_at(FIRST_VERSION):
            return FIRST_VERSION
        bounds = FIRST_VERSION, self.max_version, self.file.data.get("spec_version")
        return self.min_version or min(filter(None, bounds), key=version_number)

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
        return self.file.document.span(self.at + self.moves.written(path), key=key)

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


def read_file(path: Path, name: str, document: Document, part: str = "document") -> File:
    """Return the file by itself, outside any corpus, from its parsed document."""
    content = Content(document, part)
    return File(path, name, content, content.outline.variables)


def read_test_at(file: File, at: KeyPath) -> Test | None:
    """Return the test that is written at a path, without the cost of reading the others."""
    suite, written = lookup(file.data, at[:2]), lookup(file.data, at)
    if at[:3:2] != ("suites", "tests") or len(at) != 4 or written is MISSING:
        return None
    return _read_test(file, Suite(at[:2], suite), at, written, has_base_url=False)


def _read_test(file: File, suite: Suite, at: KeyPath, written: Json, has_base_url: bool) -> Test:
    repaired = RepairedData(written)
    repair_to_schema(repaired, "test", file.document, at, old_forms.migrate_test)
    if has_base_url:
        old_forms.migrate_base_url(repaired, ())

    def snapshot() -> Test:
        data, diagnostics = repaired.data, tuple(repaired.diagnostics.values())
        return Test(file, suite, at, written, data, diagnostics, repaired.moves, repaired.damaged)

    # One old form can wrap another. They are those of 0.3, whatever version the test is for.
    test = snapshot()
    for _ in range(_MOST_PASSES if not test.version.startswith("0.") else 0):
        scenario = test.scenario_with(model_for(test.version) or built_in_model())
        for diagnostic in list(old_forms.old_protocol_forms(scenario, test.data)):
            repaired.report(diagnostic)
        if repaired.data is test.data and len(repaired.diagnostics) == len(test.diagnostics):
            break
        test = snapshot()
    return replace(test, damaged=True) if test.has_syntax_error else test
