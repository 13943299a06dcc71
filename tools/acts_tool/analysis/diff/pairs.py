"""Find all that changed between the old and the new version of one test."""

import math
from collections.abc import Iterable, Iterator

from acts_tool.analysis.diff.alignment import Alignment, align
from acts_tool.analysis.diff.changes import (
    SWITCHED_OFF,
    VERDICTS,
    Change,
    ChangedTest,
    differences,
    direction,
    shown,
    value_changes,
)
from acts_tool.analysis.diff.checks import check_changes
from acts_tool.analysis.diff.steps import request_changes, timing_changes
from acts_tool.analysis.diff.text import (
    meaningless_changes,
    prose_changes,
    respellings,
    written_changes,
)
from acts_tool.core.expressions import Reference
from acts_tool.core.values import MISSING, Json, KeyPath, child, dotted, lookup
from acts_tool.language.model import Test
from acts_tool.language.preconditions import is_about_credentials, runner_needs, unfit_binding
from acts_tool.language.scenario import UUID, is_from_runner
from acts_tool.language.steps import Client, Raw
from acts_tool.language.vocabulary import LEVELS, RUNNER_VARIABLES
from acts_tool.protocol.operations import FIRST_VERSION, version_number

_CREDENTIALS = [name for name, needs in RUNNER_VARIABLES.items() if needs == "auth_credentials"]


def compare_versions(
    old: Test, new: Test, outside: Iterable[Change] = (), behaviors: Iterable[str] = ()
) -> ChangedTest | None:
    """Return what changed in a test, or None if nothing that counts did.

    `outside` has the changes around the test, and `behaviors` its corpus's prefixes.
    """
    variables = _changed_variables(old, new)
    changes = [*_tags(old, new), *outside, *_credential_changes(old, new)]
    if variables or _differ(old.written, new.written):
        alignment = align(old, new)
        found = list(written_changes(alignment))
        if variables or _differ(old.data, new.data):
            judged = [
                *applicability_changes(old, new),
                *request_changes(alignment, behaviors),
                *timing_changes(alignment),
                *check_changes(alignment),
                *meaningless_changes(alignment),
            ]
            found += judged or respellings(alignment)
            is_rewritten = found or any(change.step for change in _ids(alignment))
            looks_safe = is_rewritten and all(change.keeps_failures for change in found)
            if looks_safe and (doubts := [*_unclear_references(alignment)]):
                found = [*doubts, *(each for each in found if each.effect != "equivalent")]
            found += prose_changes(alignment)
        changes += [_as_written(alignment, change) for change in (*found, *_ids(alignment))]
    changes = _without_noise(_without_repeats(changes), new)
    changes.sort(key=lambda change: (change.effect != "different", VERDICTS.index(change.effect)))
    return ChangedTest(old, new, tuple(changes), variables) if changes else None


def _without_repeats(changes: list[Change]) -> list[Change]:
    """List a key that is both sent and checked once: as a request, with the check's examples."""
    sent = {(change.step, change.path) for change in changes if change.kind == "request"}
    checked = {(c.step, c.path): c for c in changes if c.kind == "check" and c.path}
    return [
        c._replace(examples=checked.get((c.step, c.path), c).examples) if c.kind == "request" else c
        for c in changes
        if not (c.kind == "check" and c.path and (c.step, c.path) in sent)
    ]


def _without_noise(changes: list[Change], new: Test) -> list[Change]:
    """Drop the harmless-looking changes at places where another change is in doubt."""
    doubted = {(change.step, change.path) for change in changes if change.effect == "unknown"}
    return [
        change
        for change in changes
        if not (change.effect == "equivalent" and (change.step, change.path) in doubted)
        # A condition that is not valid has not really been lifted.
        if not (
            doubted
            and new.damaged
            and (change.effect, change.kind) == ("stricter", "applicability")
        )
    ]


def _unclear_references(alignment: Alignment) -> Iterator[Change]:
    """Yield a doubt for each reference that runners may fill in differently, or not at all.

    The comparison takes a reference for one value on both sides. That proves nothing if it has no
    value, or if a runner may take it for a capture of the same name.
    """
    notes: dict[str, str] = {}
    for side in (alignment.old, alignment.new):
        notes |= dict.fromkeys(side.unresolved_references, "it has no value where it is used")
        for capture in (capture for step in side.steps for capture in step.captures):
            if side.scenario.scope.uses_variable(capture.name):
                name = str(Reference(None, capture.name))
                notes[name] = "a runner may take it for the capture of that name"
    for name, note in notes.items():
        yield Change("unknown", "opaque", None, name, note=note)


def _differ(old: Json, new: Json) -> bool:
    return repr(old) != repr(new) and any(differences(old, new))  # the first test is quicker


def _changed_variables(old: Test, new: Test) -> tuple[str, ...]:
    before, after = old.file.variables, new.file.variables
    if before == after:
        return ()
    used = (use.reference for use in new.scenario.scope.uses)
    names = {each.name for each in used if each.scope is None and not is_from_runner(each)}
    return tuple(sorted(name for name in names if before.get(name) != after.get(name)))


def _credential_changes(old: Test, new: Test) -> Iterator[Change]:
    """Yield changes to the values that the corpus gives where the runner has no credentials."""
    for name in _CREDENTIALS if old.file.variables != new.file.variables else ():
        if new.scenario.scope.uses_variable(name):
            was, now = (
                {name: test.scenario.scope.filled(child(test.file.variables, name))}
                for test in (old, new)
            )
            yield from value_changes("different", "request", None, was, now)


def _tags(old: Test, new: Test) -> Iterator[Change]:
    """Yield changes of tags. A move is no change, so a suite's count only for a test that stays."""
    if set(old.tags) == set(new.tags):
        return
    stays = old.suite.id == new.suite.id
    tags = [{*(test.tags if stays else test.data.get("tags", ()))} for test in (old, new)]
    claims = [{tag for tag in test.tags if tag.startswith("req:")} for test in (old, new)]

    def listed(names: set[str]) -> Json:
        return {"tags": ", ".join(sorted(names)) or MISSING}

    note = "it names other requirements"
    was, now = map(listed, claims)
    yield from value_changes("equivalent", "requirement", None, was, now, note)
    was, now = (listed(names - claimed) for names, claimed in zip(tags, claims, strict=True))
    yield from value_changes("prose", "prose", None, was, now)


def _ids(alignment: Alignment) -> Iterator[Change]:
    old, new = alignment.old.test, alignment.new.test
    if old.id != new.id:
        yield Change("renamed", "id", None, "id", old.id or None, new.id or None)
    for label, before, after in alignment.matched():
        if before.id != after.id:
            yield Change("equivalent", "id", label, "id", before.id or None, after.id or None)


def _as_written(alignment: Alignment, change: Change) -> Change:
    """Return a change with references in place of symbols, and with its place in the new test."""
    old, new, _ = alignment
    was, now, note = (
        change.old and old.as_written(change.old),
        change.new and new.as_written(change.new),
        change.note,
    )
    if change.old and change.new and was == now and change.old != change.new:
        note = "; ".join(filter(None, (f"what {now} is captured from", note)))
        was, now = old.sources(change.old), new.sources(change.new)
    path, *examples = (
        old.as_written(new.as_written(text)) for text in (change.path, *change.examples)
    )
    at = change.at
    if change.step in new.labels and at[:1] not in (("steps",), ("assertions",)):
        at = (*new.steps[new.labels.index(str(change.step))].at, *at)
    return change._replace(path=path, old=was, new=now, note=note, examples=tuple(examples), at=at)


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
    """Yield the changes in a test's level, in where it runs and in what it needs."""
    if old.level != new.level:
        effect = "unknown"
        if old.level and new.level:
            effect = "stricter" if LEVELS.index(new.level) < LEVELS.index(old.level) else "weaker"
        yield Change(
            effect, "level", None, "level", old.level or None, new.level or None, at=("level",)
        )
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
        before, after = lookup(old.data, path), lookup(new.data, path)
        if before != after and (
            effect := _growth(_entries(after) - known, _entries(before) - known)
        ):
            yield _scope(effect, path, before, after)
    yield from _implied_conditions(old, new)
    if set(old.behaviors) != set(new.behaviors):
        texts = shown(old.behaviors), shown(new.behaviors)
        note = "an agent that lacks one of these fails or skips the test without being tried"
        yield Change(
            "mixed",
            "behavior",
            None,
            "requires_behaviors",
            *texts,
            note,
            at=("requires_behaviors",),
        )


def _implied_conditions(old: Test, new: Test) -> Iterator[Change]:
    """Yield the changes in what the steps need of a runner or a binding without declaring it."""
    declared = {*old.requirements, *new.requirements}
    is_for_grpc = all("grpc" in test.transports for test in (old, new))
    before, after = (_conditions(test, declared, is_for_grpc) for test in (old, new))
    for effect, own, other in (("weaker", after, before), ("stricter", before, after)):
        for reason in (own[kind] for kind in own if kind not in other):
            yield Change(effect, "applicability", None, "", note=f"{_NOTES[effect]}: {reason}")
    has_raw = any(isinstance(step, Raw) for step in new.scenario.steps)
    if has_raw and is_about_credentials(old) and not is_about_credentials(new):
        note = "no longer about credentials, so a runner may excuse a raw request that has none"
        yield Change("weaker", "applicability", None, "", note=note)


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


def _entries(value: Json) -> set[str]:
    return set() if value is MISSING else {str(entry) for entry in value}


def _growth(old: Iterable[str], new: Iterable[str]) -> str:
    """Return `stricter` if a set only grew, `weaker` if it shrank, `mixed`, or "" if neither."""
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
            change = _scope(effect, (key,), child(old.data, key), child(new.data, key))
            is_off = old.runs_at(old.version) and not new.runs_at(new.version)
            yield (
                change._replace(note=f"{SWITCHED_OFF}it is for another version")
                if is_off
                else change
            )


def _scope(effect: str, path: KeyPath, old: Json, new: Json) -> Change:
    note = _NOTES.get(effect, "")
    return Change(
        effect, "applicability", None, dotted(path), shown(old), shown(new), note, at=path
    )
