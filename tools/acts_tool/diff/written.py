"""What changed in the text of a test that the loader replaced or dropped on its way in."""

from collections.abc import Iterator
from typing import TypeAlias

from acts_tool.diagnostics import Diagnostic
from acts_tool.diff.alignment import Alignment, Side
from acts_tool.diff.changes import Change, shown
from acts_tool.language.draft import written_path
from acts_tool.language.first_draft import OLD_FORM_RULES
from acts_tool.values import MISSING, Json, KeyPath, descendants, dotted, lookup, same

Place: TypeAlias = tuple[str | None, str]
"""A step's label, and a path within that step."""

_INVALID = "this part is not valid ACTS; `acts-tool lint` says why"


def written_changes(alignment: Alignment) -> Iterator[Change]:
    old, new, _ = alignment
    before, after = _mended(old), _mended(new)
    for place in [place for place in before if place not in after]:
        yield _mending(old, place, before[place], is_old=True)
    for place in [place for place in after if place not in before]:
        yield _mending(new, place, after[place], is_old=False)
    if old.test.damaged or new.test.damaged or (before and after):
        lost = _dropped(old), _dropped(new)
        for place in {**lost[0], **lost[1]}:
            (was, was_invalid), (now, is_invalid) = (s.get(place, (MISSING, False)) for s in lost)
            # An old form that the loader removes on one side only is a migration.
            is_on_both = was is not MISSING and now is not MISSING
            if (was_invalid or is_invalid or is_on_both) and not same(was, now):
                yield Change("unknown", "opaque", *place, shown(was), shown(now), _INVALID)


def _place(side: Side, path: KeyPath) -> Place:
    labels = side.names.labels
    if path[:1] == ("steps",) and path[1:] and isinstance(path[1], int) and path[1] < len(labels):
        return labels[path[1]], dotted(path[2:])
    return None, dotted(path)


def _mended(side: Side) -> dict[Place, Diagnostic]:
    return {_place(side, fault.path): fault for fault in side.test.diagnostics if fault.fix}


def _mending(side: Side, place: Place, fault: Diagnostic, *, is_old: bool) -> Change:
    """The change for something that only one side had to have mended."""
    assert fault.fix is not None
    if fault.rule in OLD_FORM_RULES:
        note = f"migrated: {fault.help}" if is_old else f"now an old form: {fault.help}"
        change = Change("equivalent", "migration", *place, note=note)
    elif fault.fix.safe and not fault.on_key and not fault.message.startswith("unknown"):
        change = Change("equivalent", "spelling", *place, note=fault.message)
    else:
        change = Change("unknown", "opaque", *place, note=fault.message)
    edit = fault.fix.edits[0]
    if edit.path[len(fault.path) :] and edit.action == "move":
        return change
    if edit.action == "move":
        texts = place[1], _place(side, edit.target)[1]
    elif edit.action == "replace":
        texts = str(shown(lookup(side.test.written, fault.path))), str(shown(edit.value))
    else:
        return change
    was, now = texts if is_old else texts[::-1]
    note = change.note.partition(":")[0] if change.kind == "migration" else change.note
    return change._replace(old=was, new=now, note=note)


def _dropped(side: Side) -> dict[Place, tuple[Json, bool]]:
    """The outermost values that are not in the test's data, and whether each is invalid."""
    test = side.test
    kept: set[KeyPath] = set()
    for path, _ in descendants(test.data):
        origin = written_path(path, test.moves)
        kept.update(origin[:length] for length in range(len(origin) + 1))
    mended = {fault.path for fault in test.diagnostics if fault.fix}
    mended |= {path[:length] for path in mended for length in range(len(path))}
    invalid = {f.path[:n] for f in test.diagnostics if not f.fix for n in range(len(f.path) + 1)}
    found = {}
    for path, value in descendants(test.written):
        # An entry that is not a map is kept as an empty one, so that its neighbours stay put.
        is_blanked = (
            path in invalid and not isinstance(value, dict) and lookup(test.data, path) == {}
        )
        if is_blanked or (path not in kept and path[:-1] in kept):
            is_invalid = test.damaged and (path in invalid or path not in mended)
            found[_place(side, path)] = (side.names.resolved(value, len(test.steps)), is_invalid)
    return found
