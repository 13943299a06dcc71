"""Decide which fixes are safe: those that cannot change what a working test means.

A rule marks a fix as safe when it has one right answer. The mark stays only if the oddity cannot be
the test's subject, and either an agent reads the same request afterwards, or the test could not
load or pass as it was written.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from acts_tool.analysis.lint.ignores import is_ignored
from acts_tool.analysis.lint.located import LocatedDiagnostic
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import IMPLIED, parse
from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.edits import Edit
from acts_tool.core.values import KeyPath, lookup
from acts_tool.language import old_forms
from acts_tool.language.model import Test
from acts_tool.language.old_forms import accepts_error_named, accepts_refusal, optional_parts
from acts_tool.language.repair import Moves
from acts_tool.language.schema import is_valid
from acts_tool.language.steps import Operation, Raw, Step

_NO_PROOF = ("forbidden-key", "duplicate-id", "unknown-behavior")
"""The errors within a step that a test can have and still pass."""


def in_first_draft(found: LocatedDiagnostic) -> LocatedDiagnostic:
    """Return the diagnostic as it stands in a corpus of the first draft, which no runner loads."""
    if found.fix and found.fix.is_safe_in_first_draft:
        return replace(found, fix=found.fix._replace(safe=True))
    return found


class FixJudge:
    """Decides which of one test's fixes are safe. `check` runs the rules on a test."""

    def __init__(self, test: Test, check: Callable[[Test], list[Diagnostic]]) -> None:
        self.test, self.check = test, check

    def judged(self, found: LocatedDiagnostic) -> LocatedDiagnostic:
        """Return the diagnostic, with its fix marked unsafe if that is not proven."""
        if not ((fix := found.fix) and fix.safe and fix.edits):
            return found
        unsafe, scenario = replace(found, fix=fix._replace(safe=False)), self.test.scenario
        if found.severity != "error" or found.path in self.optional_paths:
            return unsafe
        # The loader's paths are those of the repaired test, at the time of the repair.
        edits = [edit._replace(path=edit.path[len(self.test.at) :]) for edit in fix.edits]
        step = self.sender_of(edits[0].path) if found.rule is not old_forms.OLD_VARIABLE else None
        if step is None:
            return found if self.is_unloadable or self.failures else unsafe
        if old_forms.is_about_odd_names(self.test.data) or accepts_error_named(scenario, step):
            return unsafe
        if accepts_refusal(scenario, step):  # with a named error, which the oddity cannot cause
            is_proven = False
        elif isinstance(step, Operation):
            is_proven = all(map(is_read_alike, edits)) or self.is_unloadable or bool(self.failures)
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
        return {self.test.moves.written(path) for path in paths}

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
            and not _may_check_no_element(test, each.path)
            and not is_ignored(each, test)  # its author says that the test works
        ]


def _may_check_no_element(test: Test, path: KeyPath) -> bool:
    """Return whether a path is under `items`, in an assertion that an empty array passes."""
    arrays = (path[:depth] for depth, key in enumerate(path[:-1]) if key == "items")
    return any(holds(parse(lookup(test.data, at)), []) for at in arrays)


def is_read_alike(edit: Edit) -> bool:
    """Return whether an agent reads a request the same after the edit of an unknown field.

    It drops such a field, unless that has its name from a2a.proto, which ProtoJSON also takes.
    """
    if edit.action != "move":
        return edit.action == "remove"
    proto_name = "".join(f"_{c.lower()}" if c.isupper() else c for c in str(edit.target[-1]))
    return edit.path[-1] == proto_name and edit.path[-2] == edit.target[-2]
