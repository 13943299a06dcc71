"""Find the changes in a test's text that its lowered steps do not show.

These are prose, spelling, and the parts that the loader repaired or dropped.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from acts_tool.analysis.diff.alignment import Alignment, TestSide
from acts_tool.analysis.diff.changes import Change, shown, value_changes
from acts_tool.analysis.lint.health import runners_refuse
from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.expressions import Reference, substitute
from acts_tool.core.values import MISSING, Json, KeyPath, descendants, dotted, lookup, same
from acts_tool.language.old_forms import OLD_FORM_RULES
from acts_tool.language.repair import written_path
from acts_tool.language.steps import Capture, Check, Live, RequestStep, Step, Unreadable

_PROSE: list[KeyPath] = [(key,) for key in ("name", "description", "spec_ref", "origin")]
_PROSE.append(("preconditions", "description"))


class _Text(NamedTuple):
    """Where the prose is in a step, or in a test outside its steps."""

    at: KeyPath
    prose: list[KeyPath]
    ignored: tuple[str, ...]
    captures: tuple[Capture, ...] = ()


def prose_changes(alignment: Alignment) -> Iterator[Change]:
    """Yield the changes in names, descriptions and other text that no runner reads."""

    def prose(side: TestSide, text: _Text) -> dict[str, Json]:
        return {dotted(path[len(text.at) :]): lookup(side.test.data, path) for path in text.prose}

    old, new = _texts(alignment.old), _texts(alignment.new)
    for label in [label for label in old if label in new]:
        was, now = prose(alignment.old, old[label]), prose(alignment.new, new[label])
        yield from value_changes("prose", "prose", label, was, now)


def respellings(alignment: Alignment) -> Iterator[Change]:
    """Yield the places where a test was rewritten, for a test whose meaning is the same."""
    sides = alignment.old, alignment.new
    texts = [_texts(side) for side in sides]
    for label in {**texts[0], **texts[1]}:
        old, new = (
            _spelling(side, own[label]) if label in own else dict[str, Json]()
            for side, own in zip(sides, texts, strict=True)
        )
        yield from value_changes("equivalent", "spelling", label, old, new)


def _spelling(side: TestSide, text: _Text) -> Json:
    """Return the text of a step or test without prose, ids and the names of captures."""

    def symbol(reference: Reference) -> Json:
        found = side.captured(reference)
        return str(reference) if found is MISSING else found

    left_out = {*text.prose, *((*text.at, key) for key in text.ignored)}
    rest = _without(lookup(side.test.data, text.at), text.at, left_out)
    if rest.get("preconditions") == {}:
        del rest["preconditions"]
    if text.captures:
        rest["capture"] = sorted({dotted(each.path) for each in text.captures})
    return substitute(rest, symbol)


def _texts(side: TestSide) -> dict[str | None, _Text]:
    prose = [*_PROSE, *_entries(side.scenario.final_checks)]
    texts: dict[str | None, _Text] = {None: _Text((), prose, ("id", "tags", "steps"))}
    for label, step in zip(side.labels, side.steps, strict=True):
        texts[label] = _Text(step.at, _prose_of(step), ("id",), step.captures)
    return texts


def _prose_of(step: Step) -> list[KeyPath]:
    streams = step.streams if isinstance(step, RequestStep) else ()
    uplink = step.uplink if isinstance(step, Live) else ()
    described = [step.at, *(stream.at for stream in streams), *(each.at for each in uplink)]
    names = [(*each.at, "id") for each in uplink]
    return [*((*at, "description") for at in described), *names, *_entries(step.checks)]


def _entries(checks: tuple[Check, ...]) -> Iterator[KeyPath]:
    for check in checks:
        if check.description:
            yield (*check.at, "description")
        if check.name and check.role == "assertions":
            yield (*check.at, "id")


def _without(value: Json, at: KeyPath, paths: set[KeyPath]) -> Json:
    if isinstance(value, list):
        return [_without(item, (*at, index), paths) for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    return {k: _without(v, (*at, k), paths) for k, v in value.items() if (*at, k) not in paths}


Place: TypeAlias = tuple[str | None, str]
"""A step's label, and a path within that step."""

_INVALID = "this part is not valid ACTS; `acts-tool lint` says why"


def written_changes(alignment: Alignment) -> Iterator[Change]:
    """Yield the changes in the parts of a test that the loader repaired or dropped.

    A repair proves nothing about a form that runners send or check as it is written. It counts
    as the same only if no runner could load the old test, since no failure came from that.
    """
    old, new, _ = alignment
    before, after = _fixed(old), _fixed(new)
    was_refused = any(map(runners_refuse, before.values()))
    for place in [place for place in before if place not in after]:
        change = _fixing(old, place, before[place], is_old=True)
        yield change if was_refused else _in_doubt(change)
    for place in [place for place in after if place not in before]:
        yield _in_doubt(_fixing(new, place, after[place], is_old=False))
    if old.test.damaged or new.test.damaged or (before and after):
        lost = _dropped(old), _dropped(new)
        for place in {**lost[0], **lost[1]}:
            (was, was_invalid), (now, is_invalid) = (s.get(place, (MISSING, False)) for s in lost)
            # An old form that the loader removes on one side only is a migration.
            is_on_both = was is not MISSING and now is not MISSING
            if (was_invalid or is_invalid or is_on_both) and not same(was, now):
                yield Change("unknown", "opaque", *place, shown(was), shown(now), _INVALID)


def _in_doubt(change: Change) -> Change:
    if change.effect != "equivalent":
        return change
    return change._replace(effect="unknown")


def meaningless_changes(alignment: Alignment) -> Iterator[Change]:
    """Yield the changes in broken steps, paths, templates and references."""
    old, new = _meaningless(alignment.old), _meaningless(alignment.new)
    for place in {**old, **new}:
        was, now = old.get(place, MISSING), new.get(place, MISSING)
        if not same(was, now):
            yield Change("unknown", "opaque", *place, shown(was), shown(now), _INVALID)
    doubts = alignment.old.unresolved_references, alignment.new.unresolved_references
    note = "it has no value where it is used"
    yield from value_changes("unknown", "opaque", None, *doubts, note)


def _meaningless(side: TestSide) -> dict[Place, Json]:
    """Return each step of no kind, and each map with a broken path, template or condition."""
    paths = [each.at[:-1] for each in side.scenario.unparsed]
    paths += [step.at for step in side.steps if isinstance(step, Unreadable)]
    return {_place(side, path): side.filled(lookup(side.test.data, path)) for path in paths}


def _place(side: TestSide, path: KeyPath) -> Place:
    labels = side.labels
    if path[:1] == ("steps",) and path[1:] and isinstance(path[1], int) and path[1] < len(labels):
        return labels[path[1]], dotted(path[2:])
    return None, dotted(path)


def _fixed(side: TestSide) -> dict[Place, Diagnostic]:
    return {
        _place(side, diagnostic.path): diagnostic
        for diagnostic in side.test.diagnostics
        if diagnostic.fix
    }


def _fixing(side: TestSide, place: Place, diagnostic: Diagnostic, *, is_old: bool) -> Change:
    """Return the change for something that the loader repaired on one side only."""
    assert diagnostic.fix is not None
    if diagnostic.rule in OLD_FORM_RULES:
        note = "migrated" if is_old else "now an old form"
        change = Change("equivalent", "migration", *place, note=note)
    elif (
        diagnostic.fix.safe
        and not diagnostic.on_key
        and not diagnostic.message.startswith("unknown")
    ):
        change = Change("equivalent", "spelling", *place, note=diagnostic.message)
    else:
        change = Change("unknown", "opaque", *place, note=diagnostic.message)
    edit = diagnostic.fix.edits[0]
    if edit.path[len(diagnostic.path) :] and edit.action == "move":
        return change
    if edit.action == "move":
        texts = place[1], _place(side, edit.target)[1]
    elif edit.action == "replace":
        texts = str(shown(lookup(side.test.written, diagnostic.path))), str(shown(edit.value))
    else:
        return change
    was, now = texts if is_old else texts[::-1]
    return change._replace(old=was, new=now)


def _dropped(side: TestSide) -> dict[Place, tuple[Json, bool]]:
    """Return the outermost values that the loader dropped, and whether each is invalid."""
    test = side.test
    kept: set[KeyPath] = set()
    for path, _ in descendants(test.data):
        origin = written_path(path, test.moves)
        kept.update(origin[:length] for length in range(len(origin) + 1))
    fixed = {diagnostic.path for diagnostic in test.diagnostics if diagnostic.fix}
    fixed |= {path[:length] for path in fixed for length in range(len(path))}
    invalid = {f.path[:n] for f in test.diagnostics if not f.fix for n in range(len(f.path) + 1)}
    found = {}
    for path, value in descendants(test.written):
        # An entry that is not a map is kept as an empty one, so that its neighbours stay put.
        is_blanked = (
            path in invalid and not isinstance(value, dict) and lookup(test.data, path) == {}
        )
        if is_blanked or (path not in kept and path[:-1] in kept):
            is_invalid = test.damaged and (path in invalid or path not in fixed)
            found[_place(side, path)] = (side.filled(value), is_invalid)
    return found
