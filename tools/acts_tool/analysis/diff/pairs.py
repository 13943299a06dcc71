"""Find all that changed between the old and the new version of one test."""

from collections.abc import Iterable, Iterator

from acts_tool.analysis.diff import text
from acts_tool.analysis.diff.alignment import Alignment, align
from acts_tool.analysis.diff.applicability import applicability_changes
from acts_tool.analysis.diff.changes import VERDICTS, Change, ChangedTest, differ, value_changes
from acts_tool.analysis.diff.checks import check_changes
from acts_tool.analysis.diff.requests import request_changes
from acts_tool.analysis.diff.timing import timing_changes
from acts_tool.core.expressions import Reference
from acts_tool.core.values import MISSING, Json, child
from acts_tool.language.model import Test
from acts_tool.language.scenario import is_from_runner
from acts_tool.language.vocabulary import RUNNER_VARIABLES

_CREDENTIALS = [name for name, needs in RUNNER_VARIABLES.items() if needs == "auth_credentials"]


def compare_versions(
    old: Test, new: Test, outside: Iterable[Change] = (), behaviors: Iterable[str] = ()
) -> ChangedTest | None:
    """Return what changed in a test, or None if nothing that counts did.

    `outside` has the changes around the test, and `behaviors` its corpus's prefixes.
    """
    variables = _changed_variables(old, new)
    changes = [*_tags(old, new), *outside, *_credential_changes(old, new)]
    if variables or differ(old.written, new.written):
        alignment = align(old, new)
        found, ids = list(text.written_changes(alignment)), list(_ids(alignment))
        if variables or differ(old.data, new.data):
            judged = [
                *applicability_changes(old, new),
                *request_changes(alignment, behaviors),
                *timing_changes(alignment),
                *check_changes(alignment),
                *text.meaningless_changes(alignment),
            ]
            found += judged or text.respellings(alignment)
            is_rewritten = found or any(change.step for change in ids)
            looks_safe = is_rewritten and all(change.keeps_failures for change in found)
            if looks_safe and (doubts := _unclear_references(alignment)):
                found = [*doubts, *(each for each in found if each.effect != "equivalent")]
            found += text.prose_changes(alignment)
        changes += [_as_written(alignment, change) for change in (*found, *ids)]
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
    kept = [c for c in changes if c.effect != "equivalent" or (c.step, c.path) not in doubted]
    if doubted and new.damaged:  # a condition that is not valid has not really been lifted
        return [c for c in kept if (c.effect, c.kind) != ("stricter", "applicability")]
    return kept


def _unclear_references(alignment: Alignment) -> list[Change]:
    """Return a doubt for each reference that runners may fill in differently, or not at all.

    The comparison takes a reference for one value on both sides. That proves nothing if it has no
    value, or if a runner may take it for a capture of the same name.
    """
    notes: dict[str, str] = {}
    for side in (alignment.old, alignment.new):
        notes |= dict.fromkeys(side.unresolved_references, text.NO_VALUE)
        for capture in (capture for step in side.steps for capture in step.captures):
            if side.scenario.scope.uses_variable(capture.name):
                name = str(Reference(None, capture.name))
                notes[name] = "a runner may take it for the capture of that name"
    return [Change("unknown", "opaque", None, name, note=note) for name, note in notes.items()]


def _changed_variables(old: Test, new: Test) -> tuple[str, ...]:
    before, after = old.file.variables, new.file.variables
    if before == after:
        return ()
    used = (use.reference for use in new.scenario.scope.uses)
    names = {each.name for each in used if each.scope is None and not is_from_runner(each)}
    return tuple(sorted(name for name in names if before.get(name) != after.get(name)))


def _credential_changes(old: Test, new: Test) -> Iterator[Change]:
    """Yield changes to the values that the corpus gives where the runner has no credentials."""
    if old.file.variables == new.file.variables:
        return
    scopes = old.scenario.scope, new.scenario.scope
    for name in filter(new.scenario.scope.uses_variable, _CREDENTIALS):
        was, now = ({name: scope.filled(child(scope.variables, name))} for scope in scopes)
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
    for before, after in alignment.pairs:
        if (was := before.step.id) != (now := after.step.id):
            yield Change("equivalent", "id", after.label, "id", was or None, now or None)


def _as_written(alignment: Alignment, change: Change) -> Change:
    """Return a change with references in place of symbols, and with its place in the new test."""
    old, new, _ = alignment
    was, now = change.old and old.as_written(change.old), change.new and new.as_written(change.new)
    note = change.note
    if change.old and change.new and was == now and change.old != change.new:
        note = "; ".join(filter(None, (f"what {now} is captured from", note)))
        was, now = old.sources(change.old), new.sources(change.new)
    path, *examples = (old.as_written(new.as_written(t)) for t in (change.path, *change.examples))
    at = change.at
    if change.step in new.labels and at[:1] not in (("steps",), ("assertions",)):
        at = (*new.steps[new.labels.index(str(change.step))].at, *at)
    return change._replace(path=path, old=was, new=now, note=note, examples=tuple(examples), at=at)
