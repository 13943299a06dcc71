"""Run the rules that look at one file alone."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from acts_tool.analysis.lint.context import Context, Environment
from acts_tool.analysis.lint.located import LocatedDiagnostic, locate, locate_in_text
from acts_tool.analysis.lint.rules import FILE_FINDERS, FINDERS, RULES
from acts_tool.analysis.lint.safety import is_read_alike, with_proven_fixes
from acts_tool.core.assertions.patterns import worker_searches
from acts_tool.core.diagnostics import START, Diagnostic, Related
from acts_tool.core.values import Json
from acts_tool.language.cache import digest
from acts_tool.language.model import File, Test
from acts_tool.language.repair import Moves, RepairedData, written_path

_MISREADINGS = ("bad-operator", "bad-expression", "unknown-reference", "unknown-value")
"""After a finding of one of these rules, a step does not say what was meant."""
_TYPOS = ("unknown-field", "second-fault")
_PARTS = ("steps", "assertions")
_LABELS = ("id", "name", "level", "description", "spec_ref", "origin", "tags")


KnownTests: TypeAlias = dict[str, list[Json]]
"""What the rules said of a file's tests, so that an edit costs only the test that it is in."""


def _check_changed(
    tests: list[Test], check: Callable[[Test], list[Diagnostic]], known: KnownTests
) -> dict[Test, list[Diagnostic]]:
    """Return each test's diagnostics, checking only unknown tests, and bring `known` up to date."""
    earlier, found = known.copy(), {}
    known.clear()
    for test in tests:
        key, searches = digest(_all_that_rules_see(test)), worker_searches()
        rows = earlier[key] if key in earlier else [each.encoded() for each in check(test)]
        found[test] = [Diagnostic.decoded(row, RULES) for row in rows]
        # A key path stays true when its test moves, but this rule names a line.
        if searches == worker_searches() and all(row["rule"] != "duplicate-id" for row in rows):
            known[key] = rows
    return found


def _all_that_rules_see(test: Test) -> str:
    """Return a text that differs for tests with other findings: `true` is not `1` in it."""
    suite = {key: value for key, value in test.suite.data.items() if key != "tests"}
    numbers_as_written = test.data if test.diagnostics else None
    is_first, version = test is test.suite.tests[0], test.file.data.get("spec_version")
    return repr((test.written, numbers_as_written, suite, is_first, version))


def analyse(file: File, environment: Environment, known: KnownTests) -> list[LocatedDiagnostic]:
    """Return a file's diagnostics. They depend on nothing but the file and the environment."""
    tests = [test for test in file.tests if not test.has_syntax_error]
    check = partial(_check, environment=environment)
    by_test = _check_changed(tests, check, known)
    found = loading_diagnostics(file)
    for each in (d for finder in FILE_FINDERS for d in finder.find(file, environment)):
        found += [locate(each, file)] if each.span == START else locate_in_text([each], file)
    for test in tests:
        own = [locate(each, file, test, written=True) for each in test.diagnostics]
        own += (locate(each, file, test) for each in by_test[test])
        found += with_proven_fixes(own, test, check)
    return found


def loading_diagnostics(file: File) -> list[LocatedDiagnostic]:
    """Return what the parser found in a file, and what the loader found outside its tests."""
    from_loader = [locate(diagnostic, file, written=True) for diagnostic in file.diagnostics]
    return locate_in_text(file.document.diagnostics, file) + from_loader


def _check(test: Test, environment: Environment) -> list[Diagnostic]:
    context = Context(test, environment)
    found = [d for finder in FINDERS if not finder.infers for d in finder.find(context)]
    respelt = RepairedData(test.data)
    for each in filter(_is_only_respelt, found):
        respelt.report(each)
    if respelt.revisions:  # check what was meant, so that making the fixes brings no new finding
        rest = _check(replace(test, data=respelt.data), environment)
        return [*respelt.diagnostics.values(), *(_moved_back(d, respelt.moves) for d in rest)]
    # A misspelt check hides which error a step expects, and so which of its faults is meant.
    misspelt = {d.path[:2] for d in found if d.meant and d.rule.name == "unknown-field"}
    echoes = [d for d in found if d.rule.name == "second-fault" and d.path[:2] in misspelt]
    found = [d for d in found if d.meant or d not in echoes]
    lost = (d for d in test.diagnostics if test.damaged and not d.fix)
    misread = [d for d in found if d.rule.name in _MISREADINGS]
    broken = {d.path[:2] for d in (*lost, *misread) if d.path and d.path[0] not in _LABELS}
    # A broken step says nothing about the others, but a lost condition bears on them all.
    if context.scenario.steps and all(path[0] in _PARTS for path in broken):
        typos = (d for d in found if d.meant and d.rule.name in _TYPOS)
        if unclear := _steps_of([*misread, *typos]):
            context = Context(test, environment, unclear)
        inferred = (d for finder in FINDERS if finder.infers for d in finder.find(context))
        intact = {step.at for step in context.scenario.steps} - broken
        found += [d for d in inferred if not broken or d.path[:2] in intact]
    return found


def _is_only_respelt(found: Diagnostic) -> bool:
    """Return whether a field is wrong only in its casing, and its fix keeps the request's sense."""
    if found.rule.name != "unknown-field" or found.is_warning or not (found.fix and found.fix.safe):
        return False
    is_sent = found.path[2:3] in (("params",), ("raw",), ("client_response",), ("live",))
    return not is_sent or (found.path[2] == "params" and is_read_alike(found.fix.edits[0]))


def _moved_back(found: Diagnostic, moves: Moves) -> Diagnostic:
    related = tuple(Related(written_path(path, moves), text) for path, text in found.related)
    return replace(found, path=written_path(found.path, moves), related=related)


def _steps_of(found: Iterable[Diagnostic]) -> frozenset[int]:
    return frozenset(int(d.path[1]) for d in found if d.path[1:] and d.path[0] == "steps")
