"""Hold data to the schema, and put what is wrong in the author's words."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

import jsonschema_rs

from acts_tool.language.faults import Draft, Fault, Fix
from acts_tool.resources import GRAMMAR
from acts_tool.syntax.edits import Edit, change, remove, rename
from acts_tool.values import Json, KeyPath, kind_of, lookup, show
from acts_tool.wording import code, letters, listed, near_miss, suggestion

_KINDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "`true` or `false`",
    "array": "a list",
    "object": "a map",
    "null": "empty",
}
_MOST_PASSES = 12


@cache
def schema(part: str = "whole") -> Json:
    """The `whole` schema, or that of a `test`, a `document` without its tests, or `behaviors`."""
    name = "sut-behaviors" if part == "behaviors" else "acts"
    whole = json.loads((GRAMMAR / f"{name}.schema.json").read_bytes())
    if part == "test":
        return {"$schema": whole["$schema"], "$defs": whole["$defs"], "$ref": "#/$defs/test"}
    if part == "document":
        whole["$defs"]["test"] = True
    return whole


@cache
def _is_valid(part: str) -> Callable[[Json], bool]:
    return jsonschema_rs.Draft202012Validator(schema(part)).is_valid


def conform(
    draft: Draft,
    part: str,
    written: Callable[[KeyPath], str],
    migrate: Callable[[Draft], None] = lambda _: None,
) -> None:
    """Report each departure from the schema, and mend or drop it so that it hides no other.

    `written` gives a scalar's source text. jsonschema-rs says quickly whether there is anything
    to find; jsonschema, which is slow to import and to run, finds it.
    """
    for _ in range(_MOST_PASSES):
        migrate(draft)
        if _is_valid(part)(draft.data):
            return
        from jsonschema import Draft202012Validator

        revisions = draft.revisions
        errors = list(Draft202012Validator(schema(part)).iter_errors(draft.data))
        misspelt = {tuple(e.path) for e in errors if e.validator == "additionalProperties"}
        # Last and deepest first, so that an edit leaves the other errors' paths as they are.
        for error in sorted(errors, key=lambda error: tuple(error.path), reverse=True):
            path = tuple(error.path)
            if path in misspelt and error.validator in ("required", "oneOf", "anyOf"):
                continue  # the key that is missing may be the one that is misspelt
            if lookup(draft.data, path) is error.instance or isinstance(error.instance, dict):
                _Explainer(draft, path, error, written).explain()
        if draft.revisions == revisions:
            return
    draft.data, draft.damaged = {}, True


@cache
def _homes() -> dict[str, list[str]]:
    """For each key of the language, the maps that take it."""
    homes: dict[str, list[str]] = {}

    def visit(name: str, definition: Json) -> None:
        if definition.get("additionalProperties") is False:
            for key, inner in definition["properties"].items():
                homes.setdefault(key, []).append(name)
                visit(code(key), inner.get("items", inner))

    visit("the document", schema())
    for name, definition in schema()["$defs"].items():
        is_noun = name in ("suite", "test", "collection") or name.endswith("_step")
        visit(f"a {name.rpartition('_')[2]}" if is_noun else code(name), definition)
    return homes


class _Explainer:
    def __init__(
        self, draft: Draft, path: KeyPath, error: Any, written: Callable[[KeyPath], str]
    ) -> None:
        self.draft, self.path, self.written = draft, path, written
        self.keyword, self.demand = error.validator, error.validator_value
        self.value, self.schema = error.instance, error.schema
        self.key = next((key for key in reversed(path) if isinstance(key, str)), "")
        if not path:
            self.subject = "the document" if "title" in self.schema else "a test"
        elif isinstance(path[-1], int):
            self.subject = f"an entry of {code(self.key)}"
        else:
            self.subject = code(self.key)

    def explain(self) -> None:
        match self.keyword:
            case "additionalProperties":
                for key in [key for key in self.value if key not in self.schema["properties"]]:
                    self.unknown_key(key)
            case "required":
                self.lacks([key for key in self.demand if key not in self.value], "and")
            case "oneOf" | "anyOf" if isinstance(self.value, dict):
                self.choose([option["required"][0] for option in self.demand])
            case "not":
                self.choose(self.demand["required"])
            case "type":
                self.wrong_type()
            case "enum":
                self.unknown_name()
            case "pattern" if self.key == "acts_version":
                self.invalid(f"{show(self.value)} is not a known version of ACTS", 'write "1.0"')
            case "pattern":
                self.invalid(f"{show(self.value)} is not a version", 'write Major.Minor, as "1.0"')
            case "minimum":
                self.invalid(f"{self.subject} cannot be negative")
            case "const":
                self.invalid(f"{self.subject} can only be {code(show(self.demand))}")
            case "minItems" | "minLength":
                self.invalid(f"{self.subject} cannot be empty")

    def dropped(self) -> Edit:
        """An entry of a list of maps keeps its place, so that its neighbours keep their paths."""
        self.draft.damaged = True
        if self.path and isinstance(self.path[-1], str):
            return remove(self.path)
        return (
            change(self.path, {}) if self.schema.get("type") == "object" else remove(self.path[:-1])
        )

    def invalid(self, message: str, help: str = "") -> None:
        self.draft.report(Fault("invalid-value", self.path, message, help), self.dropped())

    def lacks(self, keys: list[str], joint: str) -> None:
        self.draft.damaged = True
        if self.draft.dropped.isdisjoint([self.path, *((*self.path, key) for key in keys)]):
            message = f"{self.subject} needs {listed(map(code, keys), joint)}"
            self.draft.report(Fault("missing-key", self.path, message))

    def unknown_key(self, key: str, known: list[str] | None = None) -> None:
        path = (*self.path, key)
        known = known or list(self.schema["properties"])
        meant = near_miss(key, [name for name in known if name not in self.value])
        message, hint = f"{code(key)} is not a key of {self.subject}", suggestion(key, known)
        homes = list(dict.fromkeys(_homes().get(key, ())))
        if self.key == "capabilities":
            message = f"no agent has the capability {code(key)}, so this test never runs"
        elif self.key == "steps" and "a step" in homes:
            kind = next(name for name in known if name in self.schema["required"][1:])
            meant, hint = None, f"a step with {code(kind)} cannot also have {code(key)}"
        elif homes:
            hint = f"it belongs in {listed(homes[:3], 'or')}; check its indentation"
        fix = None
        if meant:
            hint = f"did you mean {code(meant)}?"
            fix = Fix(
                f"rename to {code(meant)}", (rename(path, meant),), letters(key) == letters(meant)
            )
        rule = "unknown-capability" if self.key == "capabilities" else "unknown-key"
        self.draft.report(Fault(rule, path, message, hint, True, fix), remove(path))
        if fix is None:
            self.draft.damaged = True
            # It may have been meant as a key that is now missing; that is the same slip.
            self.draft.dropped.add(self.path)

    def choose(self, keys: list[str]) -> None:
        present = [key for key in self.value if key in keys]
        for key in present[1:]:
            message = f"{self.subject} takes {code(present[0])} or {code(key)}, not both"
            path = (*self.path, key)
            self.draft.report(Fault("conflicting-keys", path, message, on_key=True), remove(path))
            self.draft.damaged = True
        if present:
            return
        is_step = self.path[-2:-1] == ("steps",)
        strangers = [key for key in self.value if is_step and key not in _homes()]
        if strangers:  # most likely the step's kind, misspelt
            self.unknown_key(next((k for k in strangers if near_miss(k, keys)), strangers[0]), keys)
            return
        self.lacks(keys, "or")
        kept = {k: v for k, v in self.value.items() if k == "id" and isinstance(v, str)}
        if is_step and kept != self.value:  # without a kind, the schema checked none of its keys
            self.draft.revise(change(self.path, kept))

    def wrong_type(self) -> None:
        wanted = [self.demand] if isinstance(self.demand, str) else self.demand
        kind = kind_of(self.value)
        english = listed((_KINDS[name] for name in wanted), "or")
        found = "a boolean" if kind == "boolean" else _KINDS[kind]
        rule, message = "invalid-value", f"{self.subject} must be {english}, but is {found}"
        fix = None
        if "string" in wanted and kind in ("number", "boolean"):
            text = self.written(self.path) or show(self.value)
            fix = Fix(f"write {code(show(text))}", (change(self.path, text),))
            if "version" in self.key.lower() and kind == "number":
                rule = "numeric-version"
                message = f"the version {text} is written as a number, in which 1.10 equals 1.1"
        elif (
            wanted == ["array"]
            and kind == "string"
            and self.key not in ("suites", "tests", "steps")
        ):
            fix = Fix("put it in a list", (change(self.path, [self.value]),), "," not in self.value)
        if fix:
            self.draft.report(Fault(rule, self.path, message, fix.title, fix=fix))
        else:
            self.invalid(message)

    def unknown_name(self) -> None:
        name = self.value if isinstance(self.value, str) else show(self.value)
        noun = self.key.replace("error_type", "error").replace("_", " ").removesuffix("s")
        message, hint = f"unknown {noun} {code(name)}", suggestion(name, self.demand)
        if meant := near_miss(name, self.demand):
            edits = (change(self.path, meant),)
            fix = Fix(f"write {code(meant)}", edits, letters(name) == letters(meant))
            self.draft.report(Fault("invalid-value", self.path, message, hint, fix=fix))
        else:
            self.invalid(message, hint)
