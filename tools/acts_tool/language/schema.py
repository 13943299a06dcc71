"""The JSON Schemas of ACTS files and of `sut-behaviors.yaml`."""

import json
from functools import cache

import jsonschema_rs

from acts_tool.core.values import Json
from acts_tool.core.wording import code
from acts_tool.resources import GRAMMAR


@cache
def schema(part: str = "whole") -> Json:
    """Return the `whole` schema, or that of a `test`, a `document` without tests, or `behaviors`.

    It has only the keys and their types. The rules under `allOf` are left out, since a value
    that breaks one can still be loaded; `schema_rules` checks those.
    """
    if part == "behaviors":
        return _keys_and_types("sut-behaviors")
    whole = _keys_and_types("acts")
    if part == "test":
        return {"$schema": whole["$schema"], "$defs": whole["$defs"], "$ref": "#/$defs/test"}
    if part == "document":
        return {**whole, "$defs": {**whole["$defs"], "test": True}}
    return whole


@cache
def _keys_and_types(name: str) -> Json:
    def without_rules(rules: dict[str, Json]) -> dict[str, Json]:
        return {key: value for key, value in rules.items() if key not in ("allOf", "rules")}

    return json.loads((GRAMMAR / f"{name}.schema.json").read_bytes(), object_hook=without_rules)


@cache
def _validator(part: str) -> jsonschema_rs.Draft202012Validator:
    return jsonschema_rs.Draft202012Validator(schema(part))


def is_valid(data: Json, part: str) -> bool:
    return _validator(part).is_valid(data)


@cache
def key_homes() -> dict[str, list[str]]:
    """Return, for each key of the language, the names of the maps that may hold it."""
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
