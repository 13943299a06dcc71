"""Run the rules that look at one file alone."""

import json
import marshal
from dataclasses import replace
from functools import partial

from acts_tool.analysis.lint.context import Context, Environment
from acts_tool.analysis.lint.located import Findings, LocatedDiagnostic, locate, locate_in_text
from acts_tool.analysis.lint.rules import FILE_FINDERS, FINDERS, RULES
from acts_tool.analysis.lint.safety import FixJudge, is_read_alike
from acts_tool.core.assertions.patterns import worker_searches
from acts_tool.core.diagnostics import START, Diagnostic
from acts_tool.core.values import Json, digest
from acts_tool.language.cache import Cache
from acts_tool.language.model import File, Test
from acts_tool.language.repair import Moves, RepairedData

_MISREADINGS = ("bad-operator", "bad-expression", "unknown-reference", "unknown-value")
"""After a finding of one of these rules, a step does not say what was meant."""
_TYPOS = ("unknown-field", "second-fault")
_PARTS = ("steps", "assertions")
_LABELS = ("id", "name", "level", "description", "spec_ref", "origin", "tags")


def analyse(file: File, environment: Environment, inputs: str, cache: Cache) -> Findings:
    """Return a file's diagnostics. `inputs` is a digest of all that they depend on outside it."""

    def compute() -> Json:
        found = loading_diagnostics(file)
        for each in (d for finder in FILE_FINDERS for d in finder.find(file, environment)):
            found.append(locate(each, file) if each.span == START else locate_in_text(each, file))
        for test, from_rules in _check_changed(file, environment, inputs, cache).items():
            own = [locate(each, file, test, written=True) for each in test.diagnostics]
            own += (locate(each, file, test) for each in from_rules)
            found += map(FixJudge(test, partial(_check, environment=environment)).judged, own)
        return [each.encoded() | {"file": None} for each in found]

    key = inputs + repr((file.path.name, file.bad_includes))
    rows = file.content.stored("analysis", key, compute)
    return [LocatedDiagnostic.decoded(row | {"file": file}, RULES) for row in rows]


def _check_changed(
    file: File, environment: Environment, inputs: str, cache: Cache
) -> dict[Test, list[Diagnostic]]:
    """Return what the rules say of each test. Only those that have changed are checked again."""
    store, entry = file.content.store, f"tests {file.path.name} {inputs}"
    known: dict[str, list[Json]] = cache.get(file.path, "tests", inputs, dict)
    earlier, found = known.copy(), {}
    if store and not earlier:
        earlier = json.loads(store.read(entry) or "{}")
    known.clear()
    for test in (test for test in file.tests if not test.has_syntax_error):
        key, searches = digest(_all_that_rules_see(test)), worker_searches()
        if key in earlier:
            found[test] = [Diagnostic.decoded(row, RULES) for row in earlier[key]]
        else:
            found[test] = _check(test, environment=environment)
        # A key path stays true when its test moves, but this rule names a line.
        names_a_line = any(each.rule.name == "duplicate-id" for each in found[test])
        if searches == worker_searches() and not names_a_line:
            known[key] = [each.encoded() for each in found[test]]
    if store:
        store.write(entry, json.dumps(known))
    return found


def _all_that_rules_see(test: Test) -> bytes:
    """Return bytes that differ for tests with other findings: `true` is not `1` in them."""
    suite = {key: value for key, value in test.suite.data.items() if key != "tests"}
    numbers_as_written = test.data if test.diagnostics else None
    is_first, version = test is test.suite.tests[0], test.file.data.get("spec_version")
    # Quicker than `repr`. After version 2, the bytes depend on which objects are shared.
    return marshal.dumps((test.written, numbers_as_written, suite, is_first, version), 2)


def loading_diagnostics(file: File) -> Findings:
    """Return what the parser found in a file, and what the loader found outside its tests."""
    from_loader = [locate(diagnostic, file, written=True) for diagnostic in file.diagnostics]
    return [locate_in_text(each, file) for each in file.document.diagnostics] + from_loader


def _check(test: Test, environment: Environment) -> list[Diagnostic]:
    """Run the rules on a test, and leave out what only echoes another finding."""
    context = Context(test, environment)
    found = [d for finder in FINDERS if not finder.infers for d in finder.find(context)]
    respelt = RepairedData(test.data)
    for each in filter(_is_only_respelt, found):
        respelt.report(each)
    if respelt.data is not test.data:  # check what was meant, so that a fix brings no new finding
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
        paths = (d.path for d in (*misread, *typos) if d.path[1:] and d.path[0] == "steps")
        if unclear := frozenset(int(path[1]) for path in paths):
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
    related = tuple(each._replace(path=moves.written(each.path)) for each in found.related)
    return replace(found, path=moves.written(found.path), related=related)
