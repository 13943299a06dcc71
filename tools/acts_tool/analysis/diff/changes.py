"""One change to a test, and the verdict that all of a test's changes add up to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from acts_tool.core.values import MISSING, Json, KeyPath, child, dotted, grouped, show
from acts_tool.core.wording import letters
from acts_tool.language.model import Test
from acts_tool.language.vocabulary import LEVELS

VERDICTS = (
    *("removed", "weaker", "mixed", "unknown", "different", "stricter"),
    *("added", "renamed", "equivalent", "prose"),
)
"""The verdicts, in the order in which a reviewer should read them."""
NO_EFFECT = ("renamed", "equivalent", "prose")

Kind: TypeAlias = Literal[
    "check", "request", "level", "applicability", "behavior", "requirement",
    "runner", "id", "migration", "spelling", "prose", "opaque",
]  # fmt: skip
STEP_ADDED, STEP_REMOVED = "step added", "step removed"
SWITCHED_OFF = "switched off: "
"""The start of the note on a change after which the test no longer runs."""
OUTCOMES = {"stricter": "passed, now fails", "weaker": "failed, now passes"}
"""What happens to a reply that is an example of each direction."""


class Change(NamedTuple):
    effect: str
    """The verdict on this change alone."""
    kind: Kind
    step: str | None = None
    path: str = ""
    old: str | None = None
    """The old value as text, or None if that side has nothing there."""
    new: str | None = None
    note: str = ""
    examples: tuple[str, ...] = ()
    at: KeyPath = ()
    """Where the change is in the new test."""
    harmless: bool = False
    """Whether a change that is `different` or `unknown` is proven to lose no failure."""

    @property
    def keeps_failures(self) -> bool:
        """Whether it is proven that every failure of the test is still a failure."""
        return self.harmless or self.effect in ("stricter", *NO_EFFECT)

    @property
    def has_new_pass(self) -> bool:
        """Whether it has an example of a reply that failed and now passes."""
        return any(example.endswith(OUTCOMES["weaker"]) for example in self.examples)

    def may_be(self, way: str) -> bool:
        """Return whether it makes the test `stricter` or `weaker` in some respect, or may."""
        whole_step = STEP_ADDED if way == "stricter" else STEP_REMOVED
        is_open = self.effect == "unknown" and not (way == "weaker" and self.harmless)
        return is_open or self.effect in (way, "mixed") or self.note == whole_step


class Checked(NamedTuple):
    """The ids of the requirements that a test or a corpus stopped checking, and started to."""

    lost: Sequence[str] = ()
    gained: Sequence[str] = ()


@dataclass
class ChangedTest:
    old: Test | None
    new: Test | None
    changes: tuple[Change, ...] = ()
    variables: tuple[str, ...] = ()
    """The variables that the test uses and whose values changed."""
    can_run: bool = True
    """False if the new test needs a later version of A2A than its corpus is for."""
    checked: Checked = field(default_factory=Checked)
    left_its_subject: bool = False
    """Whether it sends other requests, and now surely misses a requirement that it checked."""
    successor: Test | None = None
    """Another new test that has just the steps that this one had."""

    @property
    def test(self) -> Test:
        """The new test, or the old one if it was removed."""
        test = self.new or self.old
        assert test is not None
        return test

    @property
    def level(self) -> str:
        """The higher of the test's two levels, so that a demoted MUST is still seen as one."""
        levels = [test.level for test in (self.old, self.new) if test]
        return next((level for level in LEVELS if level in levels), "")

    @property
    def verdict(self) -> str:
        # The verdict is by ACTS. A runner's own reading counts only if nothing else changed.
        by_acts = [change for change in self.changes if change.kind != "runner"] or self.changes
        effects = {change.effect for change in by_acts}
        if "different" in effects:
            return "weaker" if self.left_its_subject else "different"
        if any(change.kind == "opaque" for change in self.changes):
            return "unknown"
        if not (self.old and self.new):
            return "added" if self.new else "removed"
        # A migrated form is in doubt, but does not hide the direction of the other changes.
        others = {change.effect for change in by_acts if change.kind != "migration"}
        effects = others if others & {"stricter", "weaker"} else effects
        if {"stricter", "weaker"} <= effects:
            return "mixed"
        ranked = ("mixed", "unknown", "stricter", "weaker", "renamed", "equivalent")
        return next((verdict for verdict in ranked if verdict in effects), "prose")

    @property
    def may_lose_failures(self) -> bool:
        """Whether a failure could become a pass or a skip, or go unseen. The gate asks this."""
        return self.new is None or not all(change.keeps_failures for change in self.changes)

    @property
    def may_gain_failures(self) -> bool:
        """Whether an agent that passed, or was not tried, could now fail the test."""
        asks_more = any(change.effect not in ("weaker", *NO_EFFECT) for change in self.changes)
        return self.new is not None and self.can_run and (self.old is None or asks_more)

    def counts_as(self, verdict: str) -> bool:
        """Return whether `--fail-on` with this verdict stops the change to the test."""
        if verdict == "weaker":
            return self.may_lose_failures
        if verdict == "removed":
            return self.new is None
        if verdict in ("renamed", "different"):
            return any(change.effect == verdict for change in self.changes)
        is_stricter = verdict == "stricter" and any(c.may_be(verdict) for c in self.changes)
        return is_stricter or verdict == self.verdict


def direction(tightens: bool, loosens: bool) -> str:
    """Return the verdict on a change that asks for more, for less, for both or for neither."""
    if tightens:
        return "mixed" if loosens else "stricter"
    return "weaker" if loosens else "equivalent"


def shown(value: Json) -> str | None:
    """Return a value as one line of JSON, or None if it is missing."""
    return None if value is MISSING else show(value, 1_000_000)


def differences(old: Json, new: Json, at: KeyPath = ()) -> Iterator[tuple[KeyPath, Json, Json]]:
    """Yield each smallest place where two values differ, with what each side has there.

    `1` and `1.0` differ, because an agent may refuse one of them in a request. The order of keys
    counts only among the spellings of one name, of which an agent may take the first or the last.
    """
    if isinstance(old, dict) and isinstance(new, dict) and not _has_reordered_twins(old, new):
        for key in {**old, **new}:
            yield from differences(child(old, key), child(new, key), (*at, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (before, after) in enumerate(zip(old, new, strict=True)):
            yield from differences(before, after, (*at, index))
    elif isinstance(old, dict) or type(old) is not type(new) or old != new:
        yield at, old, new


def differ(old: Json, new: Json) -> bool:
    return repr(old) != repr(new) and any(differences(old, new))  # the first test is quicker


def _has_reordered_twins(old: dict[str, Json], new: dict[str, Json]) -> bool:
    """Return whether two keys that differ only in case or separators have changed places."""
    before, after = [key for key in old if key in new], [key for key in new if key in old]
    return before != after and grouped(before, letters) != grouped(after, letters)


def value_changes(
    effect: str, kind: Kind, step: str | None, old: Json, new: Json, note: str = ""
) -> list[Change]:
    """Return one change for each place where two values differ."""
    return [
        Change(effect, kind, step, dotted(path), shown(before), shown(after), note, at=path)
        for path, before, after in differences(old, new)
    ]
