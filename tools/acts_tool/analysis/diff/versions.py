"""All that changed between two versions of one test."""

from collections.abc import Iterator

from acts_tool.analysis.diff.alignment import Alignment, align
from acts_tool.analysis.diff.applicability import (
    applicability_changes,
    file_version_changes,
    grpc_changes,
)
from acts_tool.analysis.diff.changes import VERDICTS, Change, ChangedTest, value_changes
from acts_tool.analysis.diff.checks import check_changes
from acts_tool.analysis.diff.prose import prose_changes, respellings
from acts_tool.analysis.diff.steps import request_changes
from acts_tool.analysis.diff.timing import timing_changes
from acts_tool.analysis.diff.written import unlowered_changes, written_changes
from acts_tool.core.values import MISSING, same
from acts_tool.language.model import Test
from acts_tool.language.scope import is_from_runner


def compare_versions(old: Test, new: Test) -> ChangedTest | None:
    """None if nothing that counts has changed."""
    variables = _changed_variables(old, new)
    changes = [*_tags(old, new), *file_version_changes(old, new)]
    if variables or not same(old.written, new.written):
        alignment = align(old, new)
        found = list(written_changes(alignment))
        if variables or not same(old.data, new.data):
            found = _changes(alignment, found)
        changes += [_spelt(alignment, change) for change in found]
    changes.sort(key=lambda change: (change.effect != "different", VERDICTS.index(change.effect)))
    return ChangedTest(old, new, tuple(changes), variables) if changes else None


def _changed_variables(old: Test, new: Test) -> tuple[str, ...]:
    before, after = old.file.variables, new.file.variables
    if before == after:
        return ()
    used = (use.reference for use in new.scenario.scope.uses)
    names = {each.name for each in used if each.scope is None and not is_from_runner(each)}
    return tuple(sorted(name for name in names if before.get(name) != after.get(name)))


def _tags(old: Test, new: Test) -> list[Change]:
    """A move is no change, so the tags of a suite count only for a test that stays in it."""
    if set(old.tags) == set(new.tags):
        return []
    stays = old.suite.id == new.suite.id
    tags = [sorted({*(test.tags if stays else test.data.get("tags", ()))}) for test in (old, new)]
    before, after = ({"tags": ", ".join(names) or MISSING} for names in tags)
    return value_changes("prose", "prose", None, before, after)


def _changes(alignment: Alignment, written: list[Change]) -> list[Change]:
    old, new = alignment.old.test, alignment.new.test
    judged = [
        *applicability_changes(old, new),
        *request_changes(alignment),
        *timing_changes(alignment),
        *check_changes(alignment),
        *unlowered_changes(alignment),
    ]
    if all(change.effect == "equivalent" for change in judged):
        judged += grpc_changes(old, new)
    return [
        *(judged or respellings(alignment)),
        *written,
        *prose_changes(alignment),
        *_ids(alignment),
    ]


def _ids(alignment: Alignment) -> Iterator[Change]:
    old, new = alignment.old.test, alignment.new.test
    if old.id != new.id:
        yield Change("renamed", "id", None, "id", old.id or None, new.id or None)
    for label, before, after in alignment.matched():
        if before.id != after.id:
            yield Change("equivalent", "id", label, "id", before.id or None, after.id or None)


def _spelt(alignment: Alignment, change: Change) -> Change:
    """With each symbol as its side writes it. If the sides then read alike, with what it reads."""
    old, new, _ = alignment
    was, now, note = (
        change.old and old.spelt(change.old),
        change.new and new.spelt(change.new),
        change.note,
    )
    if change.old and change.new and was == now and change.old != change.new:
        note = "; ".join(filter(None, (f"what {now} is captured from", note)))
        was, now = ", ".join(old.sources(change.old)), ", ".join(new.sources(change.new))
    path, *examples = (old.spelt(new.spelt(text)) for text in (change.path, *change.examples))
    return change._replace(path=path, old=was, new=now, note=note, examples=tuple(examples))
