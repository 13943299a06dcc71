"""Validate ACTS files and `sut-behaviors.yaml` against their JSON Schemas."""

import json
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from jsonschema_rs import Draft202012Validator, ValidationError

from acts_tool.core.values import Json, KeyPath, lookup
from acts_tool.core.wording import code
from acts_tool.resources import GRAMMAR, read_schema


@cache
def schema(part: str = "whole") -> Json:
    """Return the `whole` schema, or that of a `test`, a `document` without tests, or `behaviors`.

    It has only the keys and their types. The rules under `allOf` are left out, since a value
    that breaks one can still be loaded; `violations` checks those.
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
def _validator(part: str) -> Draft202012Validator:
    return Draft202012Validator(schema(part))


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


_DECLARED = ("if", "properties", "runner_requirements", "contains", "const")
"""Where an entry of the rule `missing-requirement` names its requirement."""


class SchemaViolation(NamedTuple):
    """A broken rule across keys, such as two keys that exclude each other."""

    rule: str
    """The name of the rule in the schema, which is that of the lint rule that reports it."""
    at: KeyPath
    message: str
    hint: str
    title: str
    """The construct that breaks the rule, for a message."""
    requirement: str
    """The runner requirement that would allow the construct, if any."""


@cache
def _rules_validator() -> Draft202012Validator:
    definitions = read_schema("acts")["$defs"]
    # Lint finds a misshapen argument by A2A's types, and so in more places than the schema can.
    rules = [rule for rule in definitions["test"]["allOf"] if "bad-operator" not in rule["$ref"]]
    return Draft202012Validator({"allOf": rules, "$defs": {"rules": definitions["rules"]}})


def violations(test: Mapping[str, Json]) -> tuple[SchemaViolation, ...]:
    """Return the rules across keys that a test would break if it declared no requirement."""
    undeclared = {key: test[key] for key in ("steps", "transport") if key in test}
    if _rules_validator().is_valid(undeclared):
        return ()
    found = (_violation(error, undeclared) for error in _rules_validator().iter_errors(undeclared))
    return tuple(sorted(found, key=lambda each: each.at[:2]))


def _violation(error: ValidationError, test: Json) -> SchemaViolation:
    schema, place, at = read_schema("acts"), tuple(error.schema_path), tuple(error.instance_path)
    enclosing = [lookup(schema, place[:depth]) for depth in range(len(place))]
    rule = next(each for each in enclosing if "errorMessage" in each)
    message, title = rule["errorMessage"], rule.get("title", "")
    # A schema's message cannot quote the document, but ours can.
    if title == "this operation":
        message = message.replace(title, code(lookup(test, (*at[:2], "operation"))))
    elif title == "this key":
        message = message.replace(title, code(at[-1]))
    if "dependentSchemas" in place:  # of two keys that exclude each other, report the later
        keys, other = list(lookup(test, at[:2])), place[place.index("dependentSchemas") + 1]
        at = at if keys.index(at[2]) > keys.index(other) else (*at[:2], other)
    name = str(place[3])
    requirement = lookup(schema, place[:6] + _DECLARED) if name == "missing-requirement" else ""
    return SchemaViolation(name, at, message, rule.get("description", ""), title, requirement)
