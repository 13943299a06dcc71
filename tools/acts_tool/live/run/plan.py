"""Which tests a run is about, and which of those it refuses."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from acts_tool.analysis.lint import LocatedDiagnostic, Options, lint
from acts_tool.analysis.lint.health import is_prediction
from acts_tool.core.errors import ToolError
from acts_tool.core.settings import find_settings
from acts_tool.core.source import Source
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.core.values import same
from acts_tool.core.wording import code, did_you_mean, likeliest, listed, one_line, plural
from acts_tool.language.content import read_document
from acts_tool.language.discover import BEHAVIOR_FILES, corpus_folder
from acts_tool.language.filters import Filter
from acts_tool.language.load import Selection, load
from acts_tool.language.model import Test, read_file
from acts_tool.live.run.results import ERROR, Problem, Result
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.resources import CORPUS


@dataclass(frozen=True)
class Plan:
    """The tests to run, and the corpus that they come from."""

    selection: Selection
    tests: list[Test]
    left_out: int
    """How many tests suit the filters, but not A2A 1.0."""
    errors: list[LocatedDiagnostic]
    """The lint errors of `tests`."""

    def pairs(self, bindings: Sequence[str]) -> list[tuple[Test, str]]:
        """Return each test with each of the bindings that its `transport` allows."""
        every = ((test, binding) for binding in bindings for test in self.tests)
        found = [(test, binding) for test, binding in every if binding in test.declared_transports]
        if not found:
            raise ToolError(f"no selected test runs on {listed(bindings, 'or')}")
        return found

    def refusal(self, test: Test, binding: str) -> Result | None:
        """Return an error for a test that cannot run as written, even if lint ignores that."""
        reasons = [d.message for d in self.errors if d.test is test and not is_prediction(d)]
        if test.damaged or not same(test.data, test.written):
            reasons += [fault.message for fault in test.diagnostics]
        if not reasons:
            return None
        return Result(test, binding, Problem(ERROR, f"refused for a lint error: {reasons[0]}"))


def plan_for(path: str | None, wanted: Filter) -> Plan:
    """Load and lint the tests at a path, else the `corpus` of the settings, else our own corpus."""
    settings = find_settings(absolute(path) if path else None)
    if not (path or settings.corpus):  # the corpus in the package has passed lint already
        return make_plan(load(Disk(relative=False), [absolute(str(CORPUS))]), wanted, None)
    disk = Disk(relative=not (path and Path(path).is_absolute()))
    place = absolute(path) if path else corpus_folder(disk, Path.cwd(), "PATH")
    return make_plan(load(disk, [place]), wanted, Options.from_settings(settings))


def make_plan(selection: Selection, wanted: Filter, options: Options | None) -> Plan:
    """Select the tests, and lint them unless `options` is None. Raise if none can be run."""
    matching = list(filter(wanted.matches, selection.tests))
    tests = [test for test in matching if test.runs_at(FIRST_VERSION)]
    errors = [f for f in lint(selection, options) if f.severity == "error"] if options else []
    unconcerned = {test.file for test in selection.tests} - {test.file for test in tests}
    for error in errors:
        if error.test is None and error.file not in unconcerned:
            place = f"{error.file.name}:{error.line}"
            raise ToolError(one_line(f"{place}: {error.message}; `acts-tool lint` shows more"))
    for name in wanted.ids:
        if not any(map(Filter(ids=(name,)).matches, selection.tests)):
            meant = likeliest(name, [test.id for test in selection.tests])
            likely = f"; {did_you_mean(meant)}" if meant else ""
            raise ToolError(f"no test has the id {code(name)}{likely}")
    if matching and not tests:
        raise ToolError(f"only A2A {FIRST_VERSION} can be run, and no selected test is for it")
    if not tests:
        raise ToolError(f"no test matches (of {plural(len(selection.tests), 'test')})")
    chosen = set(tests)
    own_errors = [error for error in errors if error.test in chosen]
    return Plan(selection, tests, len(matching) - len(tests), own_errors)


def behaviors_beside(selection: Selection) -> frozenset[str] | None:
    """Return the behaviours of the `sut-behaviors.yaml` beside the corpus, if there is one."""
    first = selection.corpora[0].files[0].path
    if first.parent == absolute(str(CORPUS)):  # our own file says nothing of the user's agent
        return None
    path = next(filter(selection.source.is_file, map(first.with_name, BEHAVIOR_FILES)), None)
    return declared_behaviors(selection.source, path) if path else None


def declared_behaviors(source: Source, path: Path) -> frozenset[str]:
    """Return the prefixes that a `sut-behaviors.yaml` declares."""
    file = read_file(path, source.display(path), read_document(source, path), "behaviors")
    entries = file.data.get("behaviors", ())
    prefixes = frozenset(entry["prefix"] for entry in entries if "prefix" in entry)
    if not prefixes:
        complaints = [d.message for d in file.document.diagnostics]
        complaints += [d.message for d in file.diagnostics]
        why = f": {complaints[0]}" if complaints else ""
        raise ToolError(one_line(f"{file.name} does not declare any behaviour{why}"))
    return prefixes
