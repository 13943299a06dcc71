"""What changed in the text of a test that does not change what it does: prose and spelling.

The text is compared as plain JSON. The lowered steps say where in it the prose is.
"""

from collections.abc import Iterator
from typing import NamedTuple

from acts_tool.analysis.diff.alignment import Alignment
from acts_tool.analysis.diff.changes import Change, value_changes
from acts_tool.analysis.diff.symbols import Side
from acts_tool.core.expressions import Reference, substitute
from acts_tool.core.values import MISSING, Json, KeyPath, dotted, lookup
from acts_tool.language.checks import Capture, Check
from acts_tool.language.steps import Live, RequestStep, Step

_PROSE: list[KeyPath] = [(key,) for key in ("name", "description", "spec_ref", "origin")]
_PROSE.append(("preconditions", "description"))


class _Text(NamedTuple):
    """Of a step, or of a test without its steps."""

    at: KeyPath
    prose: list[KeyPath]
    ignored: tuple[str, ...]
    captures: tuple[Capture, ...] = ()


def prose_changes(alignment: Alignment) -> Iterator[Change]:
    def prose(side: Side, text: _Text) -> dict[str, Json]:
        return {dotted(path[len(text.at) :]): lookup(side.test.data, path) for path in text.prose}

    old, new = _texts(alignment.old), _texts(alignment.new)
    for label in [label for label in old if label in new]:
        was, now = prose(alignment.old, old[label]), prose(alignment.new, new[label])
        yield from value_changes("prose", "prose", label, was, now)


def respellings(alignment: Alignment) -> Iterator[Change]:
    """For a test that was rewritten to the same effect: where."""
    sides = alignment.old, alignment.new
    texts = [_texts(side) for side in sides]
    for label in {**texts[0], **texts[1]}:
        old, new = (
            _spelling(side, own[label]) if label in own else dict[str, Json]()
            for side, own in zip(sides, texts, strict=True)
        )
        yield from value_changes("equivalent", "spelling", label, old, new)


def _spelling(side: Side, text: _Text) -> Json:
    """Without prose, ids and the names of captures."""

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


def _texts(side: Side) -> dict[str | None, _Text]:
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
