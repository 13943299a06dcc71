"""The names that fit a place: keys, fields, operators, paths and references."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from acts_tool.core.assertions.operators import COMPARISONS, OPERATORS
from acts_tool.core.expressions import WILDCARD, Reference
from acts_tool.core.types import Type
from acts_tool.core.values import MISSING, Json, KeyPath, as_text
from acts_tool.editor import descriptions
from acts_tool.editor.place import Place
from acts_tool.editor.slots import Slot
from acts_tool.language.checks import QUANTIFIERS
from acts_tool.language.keys import blocks
from acts_tool.language.scope import UUID
from acts_tool.language.vocabulary import RUNNER_VARIABLES
from acts_tool.protocol.prose import ERRORS

Kind = Literal["key", "field", "operator", "value", "variable", "file", "snippet"]

_DEEPEST_PATH = 3
_HEADERS = ("A2A-Version", "A2A-Extensions", "Accept", "Authorization", "Content-Type")


class Choice(NamedTuple):
    """One suggestion of completion."""

    label: str
    kind: Kind
    detail: str = ""
    """Plain text, for one line."""
    documentation: str = ""
    """Markdown."""
    keywords: str = ""
    """What to match the typed text against, if not the label."""
    value: Json = MISSING
    """What to write, if not the label as text."""

    @property
    def written(self) -> Json:
        """The value to write when the suggestion is accepted."""
        return self.label if self.value is MISSING else self.value


def plain(value: Json, detail: str = "") -> Choice:
    """Return a suggestion for a literal value."""
    return Choice(as_text(value), "value", detail, value=value)


def keys(place: Place, parent: KeyPath) -> Iterator[Choice]:
    """Suggest the keys that the map at a path may have and does not have yet."""
    present = place.data(parent)
    return (choice for choice in _keys(place, parent) if choice.label not in present)


def _keys(place: Place, parent: KeyPath) -> Iterator[Choice]:
    maps = [block for block in place.blocks(parent) if block is not blocks()[-1]]
    listed = (key for block in maps for key in block.keys.values())
    for key in sorted(listed, key=lambda key: not key.is_required):
        yield Choice(
            key.name, "key", key.summary.replace("`", "")[:60], descriptions.about_key(key)
        )
    if parent[-1:] == ("headers",) and place.key(parent):
        yield from (Choice(name, "field", "a header") for name in _HEADERS)
    if maps and not any(block.is_open for block in maps):
        return
    slot = place.slot(parent)
    if slot is None or (slot.operator and not slot.takes_assertion):
        return
    # Data may set one field of a group; an assertion may speak of them all.
    groups = () if slot.is_assertion else slot.type.oneofs
    rivals = {name for group in groups if place.data(parent).keys() & {*group} for name in group}
    for name in sorted(slot.names(), key=lambda name: name not in slot.type.required):
        if name not in rivals:
            field = slot.into(name)
            yield Choice(
                name, "field", descriptions.field_summary(field), descriptions.about_field(field)
            )
    for name, row in OPERATORS.items() if slot.is_assertion else ():
        kinds = {"number"} if name in COMPARISONS else row.kinds
        if not slot.type.kinds.isdisjoint(kinds):
            about = descriptions.about_key(blocks()[-1].keys[name])
            yield Choice(name, "operator", row.argument.english.replace("`", ""), about)


def of_type(of: Type) -> Iterator[Choice]:
    """Suggest the values of an enum or a boolean. The seldom meant zero value comes last."""
    values = (True, False) if of.kinds == {"boolean"} else of.values
    for value in sorted(values, key=lambda value: str(value).endswith("_UNSPECIFIED")):
        error = ERRORS.get(str(value))
        yield plain(value, descriptions.about_error(error) if error else of.name)


def paths(start: Slot, typed: str, holder: str | int) -> Iterator[Choice]:
    """Suggest what may follow the typed part of a path, whose key is below `holder`."""
    if typed.endswith("["):
        positions = ("0", "-1", WILDCARD) if holder in QUANTIFIERS else ("0", "-1")
        yield from (Choice(position, "value") for position in positions)
    elif not typed or typed.endswith("."):
        pending = [("", start.along_text(typed.removesuffix(".")))]
        for prefix, slot in pending:  # grows as it goes
            for name in slot.names():
                field = slot.into(name)
                yield Choice(prefix + name, "field", descriptions.field_summary(field))
                if prefix.count(".") + 1 < _DEEPEST_PATH:
                    pending.append((f"{prefix}{name}.", field))


def captures(place: Place) -> Iterator[Choice]:
    """Suggest the captures and replies that exist when the value at a place is filled in."""
    if place.scenario and len(place.in_test) > 2:
        scope = place.scenario.scope
        is_lowered = place.in_test[0] != "steps" or place.in_test[1] in range(len(scope.steps))
        for reference, origin in sorted(scope.origins.items(), key=lambda o: not o[1].capture):
            if reference.scope and is_lowered and scope.is_ready(origin, place.in_test):
                yield Choice(
                    str(reference).strip("{}"), "variable", descriptions.about_origin(origin)
                )


def references(place: Place) -> Iterator[Choice]:
    """Suggest everything that a `{{…}}` may name at a place: captures, replies and variables."""
    yield from captures(place)
    variables = place.file.variables
    for name in (*variables, *RUNNER_VARIABLES, UUID.name):
        yield Choice(
            name, "variable", descriptions.about_variable(Reference(None, name), variables) or ""
        )
