"""Check a test against the schema's rules across keys, such as two that exclude each other."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

import jsonschema_rs

from acts_tool.core.values import Json, KeyPath, lookup
from acts_tool.core.wording import code
from acts_tool.resources import read_schema

_PREFIX = "#/$defs/rules/$defs/"


class SchemaViolation(NamedTuple):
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
def _validator() -> jsonschema_rs.Draft202012Validator:
    definitions = read_schema("acts")["$defs"]
    # Lint finds a misshapen argument by A2A's types, and so in more places than the schema can.
    rules = [
        rule for rule in definitions["test"]["allOf"] if rule["$ref"] != _PREFIX + "bad-operator"
    ]
    return jsonschema_rs.Draft202012Validator(
        {"allOf": rules, "$defs": {"rules": definitions["rules"]}}
    )


def violations(test: Mapping[str, Json]) -> tuple[SchemaViolation, ...]:
    """Return the rules that a test breaks, as if it declared no runner requirement."""
    undeclared = {key: test[key] for key in ("steps", "transport") if key in test}
    if _validator().is_valid(undeclared):
        return ()
    found = (_violation(error, undeclared) for error in _validator().iter_errors(undeclared))
    return tuple(sorted(found, key=lambda each: each.at[:2]))


def _violation(error: jsonschema_rs.ValidationError, test: Json) -> SchemaViolation:
    schema, place, at = read_schema("acts"), tuple(error.schema_path), tuple(error.instance_path)
    rule, data = lookup(schema, place[:-1]), lookup(test, at)
    # Of two keys that exclude each other, the later one is reported.
    keys = _required_paths(rule.get("not", {}))
    at += max(keys, key=lambda path: list(data).index(path[0]), default=())
    message = rule["errorMessage"]
    if subject := rule.get("title", ""):
        message = message.replace(subject, _named(subject, at, data), 1)
    guard = ("if", "properties", "runner_requirements", "contains", "const")
    requirement = lookup(schema, place[:6] + guard) if place[3] == "missing-requirement" else ""
    hint = rule.get("description", "")
    return SchemaViolation(str(place[3]), at, message, hint, subject, requirement)


def _named(subject: str, at: KeyPath, data: Json) -> str:
    """Return the name that was written, where the schema can only say "this operation"."""
    if subject == "this operation":
        return code(data["operation"])
    return code(at[-1]) if subject == "this key" else subject


def _required_paths(rules: Json) -> Iterator[KeyPath]:
    """Yield the path of each innermost key that a schema requires."""
    for key in rules.get("required", ()):
        inner = list(_required_paths(rules.get("properties", {}).get(key, {})))
        yield from ((key, *path) for path in inner or [()])
