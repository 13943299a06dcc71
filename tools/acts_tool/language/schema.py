"""The JSON Schemas of ACTS files and of `sut-behaviors.yaml`."""

from functools import cache

import jsonschema_rs

from acts_tool.core.values import Json
from acts_tool.core.wording import code
from acts_tool.resources import read_schema


@cache
def schema(part: str = "whole") -> Json:
    """The `whole` schema, or that of a `test`, a `document` without its tests, or `behaviors`."""
    name = "sut-behaviors" if part == "behaviors" else "acts"
    whole = read_schema(name)
    if part == "test":
        return {"$schema": whole["$schema"], "$defs": whole["$defs"], "$ref": "#/$defs/test"}
    if part == "document":
        return {**whole, "$defs": {**whole["$defs"], "test": True}}
    return whole


@cache
def _validator(part: str) -> jsonschema_rs.Draft202012Validator:
    return jsonschema_rs.Draft202012Validator(schema(part))


def is_valid(data: Json, part: str) -> bool:
    return _validator(part).is_valid(data)


@cache
def key_homes() -> dict[str, list[str]]:
    """For each key of the language, the maps that take it."""
    homes: dict[str, list[str]] = {}

    def visit(name: str, definition: Json) -> None:
        if definition.get("additionalProperties") is False:
            for key, inner in definition["properties"].items():
                if name not in homes.setdefault(key, []):
                    homes[key].append(name)
                visit(code(key), inner.get("items", inner))

    visit("the document", schema())
    for name, definition in schema()["$defs"].items():
        is_noun = name in ("suite", "test", "collection") or name.endswith("_step")
        visit(f"a {name.rpartition('_')[2]}" if is_noun else code(name), definition)
    return homes
