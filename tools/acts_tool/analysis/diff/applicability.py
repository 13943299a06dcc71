"""Find the changes in a test's level, in where it runs and in what it needs."""

import math
from collections.abc import Iterable, Iterator

from acts_tool.analysis.diff.changes import SWITCHED_OFF, Change, differences, direction, shown
from acts_tool.core.values import MISSING, Json, KeyPath, child, dotted, list_at, lookup
from acts_tool.language.model import Test
from acts_tool.language.preconditions import is_about_credentials, runner_needs, unfit_binding
from acts_tool.language.scenario import UUID, is_from_runner
from acts_tool.language.steps import Client, Raw
from acts_tool.language.vocabulary import LEVELS
from acts_tool.protocol.operations import FIRST_VERSION, version_number

_NOTES = {
    "stricter": "applies more widely",
    "weaker": "applies less widely",
    "mixed": "applies to others",
}
_ALWAYS_GIVEN = ("baseUrl", "specVersion", "webhookUrl")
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
        levels = old.level or None, new.level or None
        yield Change(effect, "level", None, "level", *levels, at=("level",))
    if effect := _growth(old.transports, new.transports):
        yield _scope(effect, ("transport",), list(old.transports), list(new.transports))
    yield from _versions(old, new)
    for path, before, after in differences(_flags(old), _flags(new), ("preconditions",)):
        if MISSING in (before, after):
            effect = "stricter" if after is MISSING else "weaker"
        else:
            effect = "mixed" if {type(before), type(after)} == {bool} else "unknown"
        yield _scope(effect, path, before, after)
    # To declare that a test reads headers, as it did before, takes it from no runner.
    known = {need.requirement for need in runner_needs(old.scenario)} & {"header_inspection"}
    for path in _GATES:
        was, now = ({*map(str, list_at(test.data, *path))} - known for test in (old, new))
        if effect := _growth(now, was):  # the more entries, the fewer runs
            yield _scope(effect, path, lookup(old.data, path), lookup(new.data, path))
    yield from _implied_conditions(old, new)
    if set(old.behaviors) != set(new.behaviors):
        change = _scope("mixed", ("requires_behaviors",), old.behaviors, new.behaviors)
        note = "an agent that lacks one of these fails or skips the test without being tried"
        yield change._replace(kind="behavior", note=note)


def _implied_conditions(old: Test, new: Test) -> Iterator[Change]:
    """Yield the changes in what the steps need of a runner or a binding without declaring it."""
    declared = {*old.requirements, *new.requirements}
    is_for_grpc = all("grpc" in test.transports for test in (old, new))
    before, after = (_conditions(test, declared, is_for_grpc) for test in (old, new))
    for effect, own, other in (("weaker", after, before), ("stricter", before, after)):
        for reason in (own[kind] for kind in own if kind not in other):
            yield Change(effect, "applicability", note=f"{_NOTES[effect]}: {reason}")
    has_raw = any(isinstance(step, Raw) for step in new.scenario.steps)
    if has_raw and is_about_credentials(old) and not is_about_credentials(new):
        note = "no longer about credentials, so a runner may excuse a raw request that has none"
        yield Change("weaker", "applicability", note=note)


def _conditions(test: Test, declared: set[str], is_for_grpc: bool) -> dict[str, str]:
    found = {
        need.requirement: f"{need.what} needs a runner with {need.requirement}"
        for need in runner_needs(test.scenario)
        if need.requirement not in (*declared, "header_inspection")  # which every runner can do
    }
    found |= {name: f"it needs a value for {name}" for name in outside_variables(test)}
    if is_for_grpc and (reason := unfit_binding(test, "grpc")):
        found["grpc"] = reason
    if any(isinstance(step, Client) for step in test.scenario.steps):
        found["client"] = "a client step needs a scripted agent"
    return {kind: reason for kind, reason in found.items() if kind not in _ALWAYS_GIVEN}


def outside_variables(test: Test) -> Iterator[str]:
    """Yield the names of the variables that the runner, or whoever starts it, must provide."""
    for _, reference, _ in test.scenario.scope.uses:
        is_undefined = reference.scope is None and reference.name not in test.file.variables
        if (is_from_runner(reference) or is_undefined) and reference != UUID:
            yield str(reference).strip("{}")


def _flags(test: Test) -> dict[str, Json]:
    authentication = child(test.preconditions, "authentication")
    return {"capabilities": test.capabilities, "authentication": authentication}


def _growth(old: Iterable[str], new: Iterable[str]) -> str:
    """Return `stricter` if a set only grew, `weaker` if it shrank, `mixed`, or "" if neither."""
    before, after = set(old), set(new)
    return "" if before == after else direction(bool(after - before), bool(before - after))


def _versions(old: Test, new: Test) -> Iterator[Change]:
    def bounds(test: Test) -> tuple[tuple[float, ...], tuple[float, ...]]:
        highest = version_number(test.max_version) if test.max_version else (math.inf,)
        return version_number(test.min_version or FIRST_VERSION), highest

    (was_low, was_high), (low, high) = bounds(old), bounds(new)
    for key, is_same, is_wider in (
        ("min_spec_version", low == was_low, low < was_low),
        ("max_spec_version", high == was_high, high > was_high),
    ):
        if not is_same:
            effect = "stricter" if is_wider else "weaker"
            change = _scope(effect, (key,), child(old.data, key), child(new.data, key))
            if old.runs_at(old.version) and not new.runs_at(new.version):
                change = change._replace(note=f"{SWITCHED_OFF}it is for another version")
            yield change


def _scope(effect: str, path: KeyPath, old: Json, new: Json) -> Change:
    was, now, note = shown(old), shown(new), _NOTES.get(effect, "")
    return Change(effect, "applicability", None, dotted(path), was, now, note, at=path)
