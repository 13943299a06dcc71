"""A change, and the verdict that the changes of a test add up to."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from acts_tool.core.values import MISSING, Json, KeyPath, child, dotted, same, show
from acts_tool.language.model import Test

VERDICTS = (
    *("removed", "weaker", "mixed", "unknown", "different", "stricter"),
    *("added", "renamed", "equivalent", "prose"),
)
"""In the order in which a reviewer should read them."""

Kind: TypeAlias = Literal[
    "check",
    "request",
    "level",
    "applicability",
    "behavior",
    "id",
    "migration",
    "spelling",
    "prose",
    "opaque",
]
STEP_ADDED, STEP_REMOVED = "step added", "step removed"
OUTCOMES = ("passed, now fails", "failed, now passes")
_WHOLE = 1_000_000


class Change(NamedTuple):
    effect: str
    """A verdict, for this change alone."""
    kind: Kind
    step: str | None
    path: str
    old: str | None = None
    """None where there is nothing on that side."""
    new: str | None = None
    note: str = ""
    examples: tuple[str, ...] = ()

    def leans(self, way: str) -> bool:
        """Whether it makes a test `stricter` or `weaker` in some respect, or may."""
        whole_step = STEP_ADDED if way == "stricter" else STEP_REMOVED
        return self.effect in (way, "mixed", "unknown") or self.note == whole_step


@dataclass(frozen=True)
class ChangedTest:
    old: Test | None
    new: Test | None
    changes: tuple[Change, ...] = ()
    variables: tuple[str, ...] = ()
    """Those that it uses and whose values changed."""

    @property
    def test(self) -> Test:
        test = self.new or self.old
        assert test is not None
        return test

    @property
    def is_renamed(self) -> bool:
        return bool(self.old and self.new and self.old.id != self.new.id)

    @cached_property
    def verdict(self) -> str:
        effects = {change.effect for change in self.changes}
        if "different" in effects:
            return "different"
        if any(change.kind == "opaque" for change in self.changes):
            return "unknown"
        if not (self.old and self.new):
            return "added" if self.new else "removed"
        if {"stricter", "weaker"} <= effects:
            return "mixed"
        ranked = ("mixed", "unknown", "stricter", "weaker", "renamed", "equivalent")
        return next((verdict for verdict in ranked if verdict in effects), "prose")

    @cached_property
    def loosenings(self) -> list[Change]:
        """The changes by which the test asks less, or may."""
        return [change for change in self.changes if change.leans("weaker")]

    @property
    def is_only_narrowed(self) -> bool:
        """Whether it asks less only by being skipped more often."""
        kinds = {change.kind for change in self.loosenings}
        return kinds == {"applicability"} and self.verdict != "different"

    def counts_as(self, verdict: str) -> bool:
        if verdict == self.verdict or (verdict == "renamed" and self.is_renamed):
            return True
        if verdict == "removed":
            return self.new is None
        # Change by change, or touching a request would carry a loosened check past a gate.
        return verdict in ("stricter", "weaker") and (
            self.verdict == "unknown" or any(change.leans(verdict) for change in self.changes)
        )


def direction(tightens: bool, loosens: bool) -> str:
    if tightens:
        return "mixed" if loosens else "stricter"
    return "weaker" if loosens else "equivalent"


def shown(value: Json) -> str | None:
    return None if value is MISSING else show(value, _WHOLE)


def differences(old: Json, new: Json, at: KeyPath = ()) -> Iterator[tuple[KeyPath, Json, Json]]:
    """Each smallest place where two values differ, with what is there on each side."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from differences(child(old, key), child(new, key), (*at, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (before, after) in enumerate(zip(old, new, strict=True)):
            yield from differences(before, after, (*at, index))
    elif not same(old, new):
        yield at, old, new


def value_changes(
    effect: str, kind: Kind, step: str | None, old: Json, new: Json, note: str = ""
) -> list[Change]:
    if repr(old) == repr(new):  # the usual case, told quickly; `==` would take true for 1
        return []
    return [
        Change(effect, kind, step, dotted(path), shown(before), shown(after), note)
        for path, before, after in differences(old, new)
    ]
