"""Run the rules that look at one file alone, and decide which of their fixes are safe."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeAlias

from acts_tool.analysis.lint.context import Context, Environment
from acts_tool.analysis.lint.located import LocatedDiagnostic, locate, locate_in_text
from acts_tool.analysis.lint.rules import FILE_FINDERS, FINDERS, RULES
from acts_tool.core.assertions.patterns import worker_searches
from acts_tool.core.assertions.tree import IMPLIED
from acts_tool.core.diagnostics import START, Diagnostic, Related
from acts_tool.core.edits import Edit
from acts_tool.core.values import Json, KeyPath, digest
from acts_tool.language.cache import Cache
from acts_tool.language.model import File, Test
from acts_tool.language.old_forms import (
    OLD_VARIABLE,
    accepts_error_named,
    accepts_refusal,
    is_about_odd_names,
    optional_parts,
)
from acts_tool.language.repair import Moves, RepairedData, written_path
from acts_tool.language.schema import is_valid
from acts_tool.language.steps import Operation, Raw, Step

_MISREADINGS = ("bad-operator", "bad-expression", "unknown-reference", "unknown-value")
"""After a finding of one of these rules, a step does not say what was meant."""
_TYPOS = ("unknown-field", "second-fault")
_PARTS = ("steps", "assertions")
_LABELS = ("id", "name", "level", "description", "spec_ref", "origin", "tags")

_NO_PROOF = ("forbidden-key", "duplicate-id", "unknown-behavior")
"""The errors within a step that a test can have and still pass."""

_Checker: TypeAlias = Callable[[Test], list[Diagnostic]]


def _all_that_rules_see(test: Test) -> str:
    """Return a text that differs for tests with other findings: `true` is not `1` in it."""
    suite = {key: value for key, value in test.suite.data.items() if key != "tests"}
    numbers_as_written = test.data if test.diagnostics else None
    is_first, version = test is test.suite.tests[0], test.file.data.get("spec_version")
    return repr((test.written, numbers_as_written, suite, is_first, version))


def analyse(
    file: File, environment: Environment, inputs: str, cache: Cache
) -> list[LocatedDiagnostic]:
    """Return a file's diagnostics. `inputs` is a digest of all that they depend on outside it."""

    def compute() -> Json:
        found = loading_diagnostics(file)
        for each in (d for finder in FILE_FINDERS for d in finder.find(file, environment)):
            found.append(locate(each, file) if each.span == START else locate_in_text(each, file))
        check = partial(_check, environment=environment)
        for test, from_rules in _check_changed(file, check, inputs, cache).items():
            own = [locate(each, file, test, written=True) for each in test.diagnostics]
            own += (locate(each, file, test) for each in from_rules)
            found += map(_Proof(test, check).judged, own)
        return [each.encoded() for each in found]

    key = inputs + repr((file.path.name, file.bad_includes))
    rows = file.content.stored("analysis", key, compute)
    return [LocatedDiagnostic.decoded_in(file, row, RULES) for row in rows]


def _check_changed(
    file: File, check: _Checker, inputs: str, cache: Cache
) -> dict[Test, list[Diagnostic]]:
    """Return what the rules say of each test, so that an edit costs only the test that it is in."""
    store, entry = file.content.store, f"tests {file.path.name} {inputs}"
    known: dict[str, list[Json]] = cache.get(file.path, "tests", inputs, dict)
    earlier, found = known.copy(), {}
    if store and not earlier:
        earlier = json.loads(store.read(entry) or "{}")
    known.clear()
    for test in (test for test in file.tests if not test.has_syntax_error):
        key, searches = digest(_all_that_rules_see(test)), worker_searches()
        rows = earlier[key] if key in earlier else [each.encoded() for each in check(test)]
        found[test] = [Diagnostic.decoded(row, RULES) for row in rows]
        # A key path stays true when its test moves, but this rule names a line.
        if searches == worker_searches() and all(row["rule"] != "duplicate-id" for row in rows):
            known[key] = rows
    if store:
        store.write(entry, json.dumps(known))
    return found


def loading_diagnostics(file: File) -> list[LocatedDiagnostic]:
    """Return what the parser found in a file, and what the loader found outside its tests."""
    from_loader = [locate(diagnostic, file, written=True) for diagnostic in file.diagnostics]
    return [locate_in_text(each, file) for each in file.document.diagnostics] + from_loader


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
    return not is_sent or (found.path[2] == "params" and _is_read_alike(found.fix.edits[0]))


def _moved_back(found: Diagnostic, moves: Moves) -> Diagnostic:
    related = tuple(Related(written_path(path, moves), text) for path, text in found.related)
    return replace(found, path=written_path(found.path, moves), related=related)


def _steps_of(found: Iterable[Diagnostic]) -> frozenset[int]:
    return frozenset(int(d.path[1]) for d in found if d.path[1:] and d.path[0] == "steps")


def in_first_draft(found: LocatedDiagnostic) -> LocatedDiagnostic:
    """Return the diagnostic as it stands in a corpus of the first draft, which no runner loads."""
    if found.fix and found.fix.is_safe_in_first_draft:
        return replace(found, fix=found.fix._replace(safe=True))
    return found


class _Proof:
    """Decides which of a test's fixes are safe: those that cannot change a working test's meaning.

    A rule marks a fix as safe when it has one right answer. The mark stays only if the oddity
    cannot be the test's subject, and either an agent reads the same request afterwards, or the
    test could not load or pass as it was written.
    """

    def __init__(self, test: Test, check: _Checker) -> None:
        self.test, self.check = test, check

    def judged(self, found: LocatedDiagnostic) -> LocatedDiagnostic:
        """Return the diagnostic, with its fix marked unsafe if that is not proven."""
        if not ((fix := found.fix) and fix.safe and fix.edits):
            return found
        unsafe, scenario = replace(found, fix=fix._replace(safe=False)), self.test.scenario
        if found.severity != "error" or found.path in self.optional_paths:
            return unsafe
        # The loader's paths are those of the repaired test, at the time of the repair.
        edits = [replace(edit, path=edit.path[len(self.test.at) :]) for edit in fix.edits]
        step = self.sender_of(edits[0].path) if found.rule is not OLD_VARIABLE else None
        if step is None:
            return found if self.is_unloadable or self.failures else unsafe
        if is_about_odd_names(self.test.data) or accepts_error_named(scenario, step):
            return unsafe
        if accepts_refusal(scenario, step):  # with a named error, which the oddity cannot cause
            is_proven = False
        elif isinstance(step, Operation):
            is_proven = all(map(_is_read_alike, edits)) or self.is_unloadable or bool(self.failures)
        else:  # it is sent as written, perhaps to show that an agent or a client tolerates it
            is_proven = any(path[:2] == step.at for path in self.failures)
        unproven = fix._replace(safe=False, is_safe_in_first_draft=True)
        return found if is_proven else replace(found, fix=unproven)

    def sender_of(self, path: KeyPath) -> Step | None:
        """Return the step that sends the data at a path, if any does."""
        for step in self.test.scenario.steps:
            is_inside = (path[:-1][: len(each.at)] == each.at for each in step.payloads)
            if any(is_inside) or (isinstance(step, Raw) and path == step.call.named_at):
                return step
        return None

    @cached_property
    def optional_paths(self) -> set[KeyPath]:
        checks = (check for check in self.test.scenario.checks if check.role != IMPLIED)
        paths = (path for check in checks for path in optional_parts(check.tree, check.type))
        return {written_path(path, self.test.moves) for path in paths}

    @cached_property
    def is_unloadable(self) -> bool:
        return not is_valid(self.test.written, "test")

    @cached_property
    def failures(self) -> list[KeyPath]:
        """The places that keep the test from passing, without the loader's repairs."""
        test = self.test
        if test.diagnostics and not self.is_unloadable:
            test = replace(test, data=test.written, diagnostics=(), moves=Moves())
        return [
            each.path
            for each in self.check(test)
            if each.severity == "error"
            and each.path[:1] in (("steps",), ("assertions",))
            and each.rule.name not in _NO_PROOF
            and each.path not in self.optional_paths
            and not (each.rule.name == "unknown-field" and self.sender_of(each.path))
        ]


def _is_read_alike(edit: Edit) -> bool:
    """Return whether an agent reads a request the same after the edit of an unknown field.

    It drops such a field, unless that has its name from a2a.proto, which ProtoJSON also takes.
    """
    if edit.action != "move":
        return edit.action == "remove"
    proto_name = "".join(f"_{c.lower()}" if c.isupper() else c for c in str(edit.target[-1]))
    return edit.path[-1] == proto_name and edit.path[-2] == edit.target[-2]
