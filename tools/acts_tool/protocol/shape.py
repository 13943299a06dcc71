"""Hold what an agent sends, a card or a reply, to its type in the A2A model."""

from collections.abc import Iterator, Set
from dataclasses import replace

from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.types import BYTES, TIMESTAMP, Type
from acts_tool.core.values import Json, KeyPath
from acts_tool.core.wording import code, letters
from acts_tool.protocol.mismatches import (
    MISSING_FIELD,
    UNKNOWN_FIELD,
    UNKNOWN_VALUE,
    WRONG_TYPE,
    english,
)
from acts_tool.protocol.old_fields import OLD_FIELD, old_field
from acts_tool.protocol.payloads import check_data
from acts_tool.protocol.walk import walk_data

_REQUIRED = "data.required-present"
_OF_FORMAT = {TIMESTAMP: "time.iso-utc", BYTES: "part.raw-base64"}


def check_shape(value: Json, of: Type, ignored: Set[KeyPath] = frozenset()) -> list[Diagnostic]:
    """Return each way in which a value departs from its type. Extra fields break nothing."""
    places = walk_data(_without(value, ignored), of, ())
    old = [diagnostic for place in places for diagnostic in _old_fields(value, *place)]
    current = _without(value, {*ignored, *(diagnostic.path for diagnostic in old)})
    typed = {at: (item, item_type) for at, item, item_type in places}
    return [
        *old,
        *(_with_requirement(diagnostic, typed) for diagnostic in check_data(current, of)),
        *(diagnostic for place in places for diagnostic in _unset(*place)),
    ]


def _without(value: Json, paths: Set[KeyPath], at: KeyPath = ()) -> Json:
    """Return a copy that lacks some fields, and in which no text reads as a template."""
    if isinstance(value, dict):
        kept = (key for key in value if (*at, key) not in paths)
        return {key: _without(value[key], paths, (*at, key)) for key in kept}
    if isinstance(value, list):
        return [_without(item, paths, (*at, index)) for index, item in enumerate(value)]
    return value.replace("{{", "{ {") if isinstance(value, str) else value


def _old_fields(root: Json, at: KeyPath, value: Json, of: Type) -> Iterator[Diagnostic]:
    for key in value if isinstance(value, dict) else ():
        if not of.member(key) and (old := old_field(root, (*at, key), key, of)):
            message = f"{code(key)} is a field of A2A 0.3"
            yield OLD_FIELD.at((*at, key), message, old.help, on_key=True)


def _with_requirement(found: Diagnostic, typed: dict[KeyPath, tuple[Json, Type]]) -> Diagnostic:
    name: str | None = "data.same-model"
    if found.rule is UNKNOWN_FIELD:
        if found.meant and letters(found.meant) == letters(str(found.path[-1])):
            name = "json.camel-case"
        elif (owner := typed.get(found.path[:-1])) and _is_incomplete(*owner):
            return replace(found, requirement=_REQUIRED, is_warning=False)
        else:
            name = None
    elif found.rule is MISSING_FIELD:
        name = _REQUIRED
    elif found.path in typed:
        of = typed[found.path][1]
        name = "json.enum-names" if of.values else _OF_FORMAT.get(of, name)
    return replace(found, requirement=name)


def _is_incomplete(value: dict[str, Json], of: Type) -> bool:
    needs = [*((name,) for name in of.required), *of.oneofs]
    return any(value.keys().isdisjoint(names) for names in needs)


def _unset(at: KeyPath, value: Json, of: Type) -> Iterator[Diagnostic]:
    """Yield each value that is present, but that protobuf reads as not set."""
    if value is None and at and isinstance(at[-1], int):
        message = f"an entry must be {english(of)}, but is null"
        yield WRONG_TYPE.at(at, message, requirement="data.same-model")
    for name in of.required if isinstance(value, dict) else ():
        if value.get(name) == "" and (name == "id" or name.endswith("Id")):
            yield MISSING_FIELD.at((*at, name), f"{code(name)} is empty", requirement=_REQUIRED)
        elif value.get(name) in of.fields[name].values[:1]:
            message = f"{code(name)} is {code(value[name])}, which means that it is not set"
            yield UNKNOWN_VALUE.at((*at, name), message, requirement=_REQUIRED)
