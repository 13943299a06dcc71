"""Find the changes in a test's text that its lowered steps do not show.

These are prose, spelling, and the parts that the loader repaired or dropped.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from acts_tool.analysis.diff.alignment import Alignment, TestSide
from acts_tool.analysis.diff.changes import Change, shown, value_changes
from acts_tool.analysis.lint.health import runners_refuse
from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.expressions import Reference, substitute
from acts_tool.core.values import MISSING, Json, KeyPath, descendants, dotted, lookup, same
from acts_tool.language.old_forms import OLD_FORM_RULES
from acts_tool.language.steps import Live, RequestStep, Step, Unreadable

Place: TypeAlias = tuple[str | None, str]
"""A step's label, and a path within that step."""

NO_VALUE = "it has no value where it is used"
_PROSE: list[KeyPath] = [(key,) for key in ("name", "description", "spec_ref", "origin")]
_PROSE.append(("preconditions", "description"))


def prose_changes(alignment: Alignment) -> Iterator[Change]:
    """Yield the changes in names, descriptions and other text that no runner reads."""
    old, new = (_by_label(side, _prose) for side in (alignment.old, alignment.new))
    for label in (label for label in old if label in new):
        yield from value_changes("prose", "prose", label, old[label], new[label])


def respellings(alignment: Alignment) -> Iterator[Change]:
    """Yield the places where a test was rewritten, for a test whose meaning is the same."""
    old, new = (_by_label(side, _spelling) for side in (alignment.old, alignment.new))
    for label in {**old, **new}:
        was, now = old.get(label, {}), new.get(label, {})
        yield from value_changes("equivalent", "spelling", label, was, now)


def _by_label(side: TestSide, read: Callable[[TestSide, Step | None], Json]) -> Json:
    """Return something of each step by its label, and of the rest of the test under None."""
    steps = zip(side.labels, side.steps, strict=True)
    return {None: read(side, None), **{label: read(side, step) for label, step in steps}}


def _prose(side: TestSide, step: Step | None) -> Json:
    depth = len(step.at) if step else 0
    return {dotted(at[depth:]): lookup(side.test.data, at) for at in _prose_paths(side, step)}


def _spelling(side: TestSide, step: Step | None) -> Json:
    """Return the text of a step or test without prose, ids and the names of captures."""

    def symbol(reference: Reference) -> Json:
        found = side.captured(reference)
        return str(reference) if found is MISSING else found

    at, ignored = (step.at, ["id"]) if step else ((), ["id", "tags", "steps"])
    left_out = {*_prose_paths(side, step), *((*at, key) for key in ignored)}
    rest = _without(lookup(side.test.data, at), at, left_out)
    if rest.get("preconditions") == {}:
        del rest["preconditions"]
    if step and step.captures:
        rest["capture"] = sorted({dotted(each.path) for each in step.captures})
    return substitute(rest, symbol)


def _prose_paths(side: TestSide, step: Step | None) -> Iterator[KeyPath]:
    """Yield where a step may have prose, or the test outside its steps."""
    if step is None:
        yield from _PROSE
    else:
        streams = step.streams if isinstance(step, RequestStep) else ()
        uplink = step.uplink if isinstance(step, Live) else ()
        described = [step.at, *(each.at for each in streams), *(each.at for each in uplink)]
        yield from ((*at, "description") for at in described)
        yield from ((*each.at, "id") for each in uplink)
    for check in step.checks if step else side.scenario.final_checks:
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


def written_changes(alignment: Alignment) -> Iterator[Change]:
    """Yield the changes in the parts of a test that the loader repaired or dropped.

    A repair proves nothing about a form that runners send or check as it is written. It counts
    as the same only if no runner could load the old test, since no failure came from that.
    """
    old, new, _ = alignment
    before, after = _repaired(old), _repaired(new)
    effect = "equivalent" if any(map(runners_refuse, before.values())) else "unknown"
    for at in (at for at in before if at not in after):
        yield _repair(old, at, before[at], effect, "migrated")
    for at in (at for at in after if at not in before):
        change = _repair(new, at, after[at], "unknown", "now an old form")
        yield change._replace(old=change.new, new=change.old)
    if old.test.damaged or new.test.damaged or (before and after):
        (was, was_invalid), (now, is_invalid) = _dropped(old), _dropped(new)
        # An old form that the loader removes on one side only is a migration.
        places = was_invalid | is_invalid | (was.keys() & now.keys())
        yield from (c for c in _invalid_changes(was, now) if (c.step, c.path) in places)


def meaningless_changes(alignment: Alignment) -> Iterator[Change]:
    """Yield the changes in broken steps, paths, templates and references."""
    old, new, _ = alignment
    yield from _invalid_changes(_meaningless(old), _meaningless(new))
    was, now = old.unresolved_references, new.unresolved_references
    yield from value_changes("unknown", "opaque", None, was, now, NO_VALUE)


def _invalid_changes(old: dict[Place, Json], new: dict[Place, Json]) -> Iterator[Change]:
    note = "this part is not valid ACTS; `acts-tool lint` says why"
    for place in {**old, **new}:
        was, now = old.get(place, MISSING), new.get(place, MISSING)
        if not same(was, now):
            yield Change("unknown", "opaque", *place, shown(was), shown(now), note)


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


def _repaired(side: TestSide) -> dict[Place, Diagnostic]:
    return {_place(side, each.path): each for each in side.test.diagnostics if each.fix}


def _repair(side: TestSide, at: Place, found: Diagnostic, effect: str, note: str) -> Change:
    """Return the change from what is written to the loader's repair. `note` is for an old form."""
    assert found.fix is not None
    if found.rule in OLD_FORM_RULES:
        change = Change(effect, "migration", *at, note=note)
    elif found.fix.safe and not (found.on_key or found.message.startswith("unknown")):
        change = Change(effect, "spelling", *at, note=found.message)
    else:
        change = Change("unknown", "opaque", *at, note=found.message)
    edit = found.fix.edits[0]
    if edit.action == "move" and not edit.path[len(found.path) :]:
        return change._replace(old=at[1], new=_place(side, edit.target)[1])
    if edit.action == "replace":
        written = lookup(side.test.written, found.path)
        return change._replace(old=shown(written), new=shown(edit.value))
    return change


def _dropped(side: TestSide) -> tuple[dict[Place, Json], set[Place]]:
    """Return the outermost values that the loader dropped, and the places of the invalid ones."""
    test = side.test
    origins = (test.moves.written(path) for path, _ in descendants(test.data))
    kept = {at for origin in origins for at in _prefixes(origin)}
    fixed = {at for each in test.diagnostics if each.fix for at in _prefixes(each.path)}
    broken = {at for each in test.diagnostics if not each.fix for at in _prefixes(each.path)}
    values, invalid = {}, set()
    for path, value in descendants(test.written):
        # An entry that is not a map is kept as an empty one, so that its neighbours stay put.
        is_blanked = not isinstance(value, dict) and lookup(test.data, path) == {}
        if (is_blanked and path in broken) or (path not in kept and path[:-1] in kept):
            values[_place(side, path)] = side.filled(value)
            if test.damaged and (path in broken or path not in fixed):
                invalid.add(_place(side, path))
    return values, invalid


def _prefixes(path: KeyPath) -> list[KeyPath]:
    return [path[:length] for length in range(len(path) + 1)]
