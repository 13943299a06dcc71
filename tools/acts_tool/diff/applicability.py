"""What changed in how much a test counts, where it runs, and what it needs."""

import math
from collections.abc import Iterable, Iterator

from acts_tool.diff.changes import Change, differences, direction, shown
from acts_tool.language.model import Test
from acts_tool.language.vocabulary import LEVELS, version_number
from acts_tool.values import MISSING, Json, KeyPath, child, dotted, lookup

_NOTES = {
    "stricter": "applies more widely",
    "weaker": "applies less widely",
    "mixed": "applies to others",
}
_GATES = (
    ("runner_requirements",),
    ("preconditions", "skills"),
    ("preconditions", "extensions"),
    ("preconditions", "protocol_versions"),
)
"""Lists in which each entry is one more reason to skip the test."""


def applicability_changes(old: Test, new: Test) -> Iterator[Change]:
    if old.level != new.level:
        effect = "unknown"
        if old.level and new.level:
            effect = "stricter" if LEVELS.index(new.level) < LEVELS.index(old.level) else "weaker"
        yield Change(effect, "level", None, "level", old.level or None, new.level or None)
    if effect := _growth(old.transports, new.transports):
        yield _scope(effect, ("transport",), list(old.transports), list(new.transports))
    yield from _versions(old, new)
    for path, before, after in differences(_flags(old), _flags(new), ("preconditions",)):
        if MISSING in (before, after):
            effect = "stricter" if after is MISSING else "weaker"
        else:
            effect = "mixed" if {type(before), type(after)} == {bool} else "unknown"
        yield _scope(effect, path, before, after)
    for path in _GATES:
        before, after = lookup(old.data, path), lookup(new.data, path)
        if before != after and (effect := _growth(_entries(after), _entries(before))):
            yield _scope(effect, path, before, after)
    if effect := _growth(old.behaviors, new.behaviors):
        texts = shown(old.behaviors), shown(new.behaviors)
        note = "an agent that does not declare one of these fails"
        yield Change(effect, "behavior", None, "requires_behaviors", *texts, note)


def _flags(test: Test) -> dict[str, Json]:
    authentication = child(test.preconditions, "authentication")
    return {"capabilities": test.capabilities, "authentication": authentication}


def _entries(value: Json) -> list[str]:
    return [] if value is MISSING else [str(entry) for entry in value]


def _growth(old: Iterable[str], new: Iterable[str]) -> str:
    """`stricter` if a set only grew, and so on; empty if it is the same."""
    before, after = set(old), set(new)
    return "" if before == after else direction(bool(after - before), bool(before - after))


def _versions(old: Test, new: Test) -> Iterator[Change]:
    def highest(test: Test) -> tuple[float, ...]:
        stated = test.data.get("max_spec_version")
        return version_number(stated) if stated else (math.inf,)

    lows = version_number(old.lowest_version), version_number(new.lowest_version)
    # Swapped, so that for both bounds the second being higher means wider.
    bounds = {"min_spec_version": lows[::-1], "max_spec_version": (highest(old), highest(new))}
    for key, (first, second) in bounds.items():
        if first != second:
            effect = "stricter" if second > first else "weaker"
            yield _scope(effect, (key,), child(old.data, key), child(new.data, key))


def _scope(effect: str, path: KeyPath, old: Json, new: Json) -> Change:
    note = _NOTES.get(effect, "")
    return Change(effect, "applicability", None, dotted(path), shown(old), shown(new), note)
