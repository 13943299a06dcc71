"""All that changed between two versions of one test."""

from collections.abc import Iterator

from acts_tool.diff.alignment import Alignment, align
from acts_tool.diff.applicability import applicability_changes
from acts_tool.diff.changes import VERDICTS, Change, ChangedTest, value_changes
from acts_tool.diff.outline import Outline, spelling
from acts_tool.diff.references import reached_variables
from acts_tool.diff.steps import step_changes
from acts_tool.diff.written import written_changes
from acts_tool.language.model import Test
from acts_tool.values import MISSING, same

_NOTHING = Outline({}, {}, {})


def compare_versions(old: Test, new: Test) -> ChangedTest | None:
    """None if nothing that counts has changed."""
    variables = _changed_variables(old, new)
    changes = _tags(old, new)
    if variables or not same(old.written, new.written):
        changes += _changes(
            align(old, new), is_same_data=not variables and same(old.data, new.data)
        )
    changes.sort(key=lambda change: (change.effect != "different", VERDICTS.index(change.effect)))
    return ChangedTest(old, new, tuple(changes), variables) if changes else None


def _changed_variables(old: Test, new: Test) -> tuple[str, ...]:
    before, after = old.file.variables, new.file.variables
    if before == after:
        return ()
    names = reached_variables(after, new.written)
    return tuple(name for name in names if before.get(name) != after.get(name))


def _tags(old: Test, new: Test) -> list[Change]:
    """A move is no change, so the tags of a suite count only for a test that stays in it."""
    if set(old.tags) == set(new.tags):
        return []
    stays = old.suite.id == new.suite.id
    tags = [sorted({*(test.tags if stays else test.data.get("tags", ()))}) for test in (old, new)]
    before, after = ({"tags": ", ".join(names) or MISSING} for names in tags)
    return value_changes("prose", "prose", None, before, after)


def _changes(alignment: Alignment, *, is_same_data: bool) -> list[Change]:
    old, new = alignment.old.test, alignment.new.test
    changes = list(written_changes(alignment))
    if is_same_data:
        return changes
    judged = [*applicability_changes(old, new), *step_changes(alignment)]
    for step, before, after in _outlines(alignment):
        note = "diff does not know what this key means"
        judged += value_changes("unknown", "opaque", step, before.strangers, after.strangers, note)
        if _NOTHING not in (before, after):
            prose = ({**side.prose, "tags": None} for side in (before, after))
            changes += value_changes("prose", "prose", step, next(prose), next(prose))
    if old.id != new.id:
        changes.append(Change("renamed", "id", None, "id", old.id or None, new.id or None))
    changes += [
        Change("equivalent", "id", label, "id", before.id or None, after.id or None)
        for label, before, after in alignment.matched()
        if before.id != after.id
    ]
    return (judged or list(_respellings(alignment))) + changes


def _outlines(alignment: Alignment) -> Iterator[tuple[str | None, Outline, Outline]]:
    """Of the test and of each step, on both sides."""
    old, new, _ = alignment
    before, after = (dict(zip(s.names.labels, s.outlines, strict=True)) for s in (old, new))
    yield None, old.head, new.head
    for label in {**before, **after}:
        yield label, before.get(label, _NOTHING), after.get(label, _NOTHING)


def _respellings(alignment: Alignment) -> Iterator[Change]:
    """For a test that was rewritten to the same effect: where."""
    for step, before, after in _outlines(alignment):
        old = alignment.old.names.spelt(spelling(before.data))
        new = alignment.new.names.spelt(spelling(after.data))
        yield from value_changes("equivalent", "spelling", step, old, new)
