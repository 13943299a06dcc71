"""What changed in how much a test counts, where it runs, and what it needs."""

import math
from collections.abc import Iterable, Iterator

from acts_tool.analysis.diff.changes import Change, differences, direction, shown
from acts_tool.core.values import MISSING, Json, KeyPath, child, dotted, lookup
from acts_tool.language.model import Test
from acts_tool.language.preconditions import unfit_binding
from acts_tool.language.vocabulary import LEVELS
from acts_tool.protocol.operations import FIRST_VERSION, version_number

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


def file_version_changes(old: Test, new: Test) -> Iterator[Change]:
    """A file's `spec_version` counts only where it decides whether the test runs at its version."""
    versions = [v for v in {old.version, new.version} if old.is_for(v) and new.is_for(v)]
    if effect := _growth(filter(old.runs_at, versions), filter(new.runs_at, versions)):
        stated = [child(test.file.data, "spec_version") for test in (old, new)]
        yield _scope(effect, ("spec_version",), *stated)


def grpc_changes(old: Test, new: Test) -> Iterator[Change]:
    """A check on headers keeps a test off gRPC, even if it asks nothing."""
    if bool(why := unfit_binding(old, "grpc")) != bool(why_now := unfit_binding(new, "grpc")):
        note = f"{_NOTES['stricter' if why else 'weaker']}: {why or why_now}"
        yield Change("stricter" if why else "weaker", "applicability", None, "", note=note)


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
        stated = test.max_version
        return version_number(stated) if stated else (math.inf,)

    lows = [version_number(test.min_version or FIRST_VERSION) for test in (old, new)]
    # Swapped, so that for both bounds the second being higher means wider.
    bounds = {"min_spec_version": lows[::-1], "max_spec_version": (highest(old), highest(new))}
    for key, (first, second) in bounds.items():
        if first != second:
            effect = "stricter" if second > first else "weaker"
            yield _scope(effect, (key,), child(old.data, key), child(new.data, key))


def _scope(effect: str, path: KeyPath, old: Json, new: Json) -> Change:
    note = _NOTES.get(effect, "")
    return Change(effect, "applicability", None, dotted(path), shown(old), shown(new), note)
