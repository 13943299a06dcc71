"""What changed in the text of a test that does not change what it does: prose and spelling.

The text is compared as plain JSON. The lowered steps say where in it the prose is.
"""

from collections.abc import Iterator
from typing import NamedTuple

from acts_tool.diff.alignment import Alignment
from acts_tool.diff.changes import Change, value_changes
from acts_tool.diff.symbols import Side
from acts_tool.expressions import Reference, substitute
from acts_tool.language.checks import Check
from acts_tool.language.steps import Live, RequestStep, Step
from acts_tool.values import MISSING, Json, KeyPath, dotted, lookup

_PROSE = ("name", "description", "spec_ref", "origin")


class _Text(NamedTuple):
    """Of a step, or of a test without its steps."""

    prose: dict[str, Json]
    rest: Json


def prose_changes(alignment: Alignment) -> Iterator[Change]:
    old, new = _texts(alignment.old), _texts(alignment.new)
    for label in [label for label in old if label in new]:
        yield from value_changes("prose", "prose", label, old[label].prose, new[label].prose)


def respellings(alignment: Alignment) -> Iterator[Change]:
    """For a test that was rewritten to the same effect: where."""
    sides = alignment.old, alignment.new
    texts = [_texts(side) for side in sides]
    for label in {**texts[0], **texts[1]}:
        old, new = (
            _by_origin(side, own[label].rest if label in own else {})
            for side, own in zip(sides, texts, strict=True)
        )
        yield from value_changes("equivalent", "spelling", label, old, new)


def _by_origin(side: Side, value: Json) -> Json:
    def symbol(reference: Reference) -> Json:
        found = side.captured(reference)
        return str(reference) if found is MISSING else found

    return substitute(value, symbol)


def _texts(side: Side) -> dict[str | None, _Text]:
    def text(at: KeyPath, prose: list[KeyPath], ignored: list[KeyPath]) -> _Text:
        written = {dotted(path[len(at) :]): lookup(side.test.data, path) for path in prose}
        return _Text(written, _without(lookup(side.test.data, at), at, {*prose, *ignored}))

    prose: list[KeyPath] = [(key,) for key in _PROSE]
    prose += [("preconditions", "description"), *_entries(side.scenario.final_checks)]
    texts: dict[str | None, _Text] = {None: text((), prose, [("id",), ("tags",), ("steps",)])}
    if texts[None].rest.get("preconditions") == {}:
        del texts[None].rest["preconditions"]
    for label, step in zip(side.labels, side.steps, strict=True):
        texts[label] = text(step.at, _prose_of(step), [(*step.at, "id")])
        if step.captures:  # their names are no change
            texts[label].rest["capture"] = sorted({dotted(each.path) for each in step.captures})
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
