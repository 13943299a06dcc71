"""Repair data as it is read: report each fault in the author's words, then fix or drop it."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import Edit, EditError, apply, change, remove, rename
from acts_tool.core.syntax.document import PLAIN, Document
from acts_tool.core.values import MISSING, Json, KeyPath, kind_of, lookup, show
from acts_tool.core.wording import code, did_you_mean, letters, listed, near_miss, suggestion
from acts_tool.language.schema import is_valid, key_homes, schema

NUMERIC_VERSION = Rule.error(
    "numeric-version",
    "A version has no quotes.",
    "Versions are text. As numbers, 1.10 and 1.1 are the same.",
    """
    < max_spec_version: 1.0
    > max_spec_version: "1.0"
      steps:
        - {id: card, operation: get_agent_card}
    """,
)
UNKNOWN_KEY = Rule.error(
    "unknown-key",
    "A key is not part of ACTS, or not at that place.",
    "A strict runner refuses the file. A lax one skips the key, and passes a check that it never "
    "made.",
    """
      operation: get_agent_card
    < expects: {status: 200}
    > expect: {status: 200}
    """,
)
MISSING_KEY = Rule.error(
    "missing-key",
    "A required key is missing.",
    "A runner refuses the file.",
    """
      operation: list_tasks
    < repeat: {max_attempts: 3}
    > repeat: {until: totalSize != 0, max_attempts: 3}
    """,
)
INVALID_VALUE = Rule.error(
    "invalid-value",
    "A value of an ACTS key has the wrong type, or is not one of its names.",
    "A runner refuses the file. This covers operations, error names, levels, transports and runner "
    "requirements.",
    """
    < operation: list_task
    > operation: list_tasks
    """,
)
UNKNOWN_CAPABILITY = Rule.error(
    "unknown-capability",
    "A precondition names a capability that A2A does not have.",
    "No card can meet it, so the test is skipped for every agent, and nothing turns red.",
    """
      preconditions:
    <   capabilities: {push: true}
    >   capabilities: {pushNotifications: true}
      steps:
        - {id: card, operation: get_agent_card}
    """,
)
CONFLICTING_KEYS = Rule.error(
    "conflicting-keys",
    "Two keys of a step exclude each other.",
    "A runner refuses the file, or finds out halfway through the test that it cannot do both.",
    """
      operation: get_task
      params: {id: no-such-task}
    < expect: {body: {id: no-such-task}}
      expect_error: {error_type: TaskNotFoundError}
    """,
)

_MOST_PASSES = 12
_KINDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "`true` or `false`",
    "array": "a list",
    "object": "a map",
    "null": "empty",
}
_LISTS_OF_MAPS = ("suites", "tests", "steps")


class Moves:
    """The keys that the loader moved or renamed, in order."""

    def __init__(self) -> None:
        self.edits: list[Edit] = []
        self.by_target: dict[KeyPath, list[int]] = {}

    def add(self, move: Edit) -> None:
        self.by_target.setdefault(move.target, []).append(len(self.edits))
        self.edits.append(move)

    def written(self, path: KeyPath) -> KeyPath:
        """Return where the value that is now at a path was before the moves."""
        number = len(self.edits)
        while number > 0:  # undo the last move before this one to the path or to a parent of it
            arrivals = (self.by_target.get(path[: depth + 1], ()) for depth in range(len(path)))
            earlier = (each[i - 1] for each in arrivals if (i := bisect_left(each, number)))
            if (number := max(earlier, default=-1)) >= 0:
                move = self.edits[number]
                path = move.path + path[len(move.target) :]
        return path


@dataclass
class RepairedData:
    """Data and the diagnostics for its repairs. Nothing in it changes without a diagnostic."""

    data: Json
    diagnostics: dict[tuple[KeyPath, str], Diagnostic] = field(default_factory=dict)
    moves: Moves = field(default_factory=Moves)
    dropped: set[KeyPath] = field(default_factory=set)
    damaged: bool = False
    """Whether some part is missing or had to be dropped."""

    def revise(self, *edits: Edit) -> None:
        """Apply edits to the data, and record those that move a key."""
        self.data = reduce(apply, edits, self.data)
        for edit in edits:
            if edit.action == "move":
                self.moves.add(edit)

    def report(self, diagnostic: Diagnostic, *edits: Edit) -> None:
        """Note a diagnostic, and read on as if its fix, or else these edits, had been made."""
        if lookup(self.data, diagnostic.path) is MISSING:
            return  # an earlier edit of this pass moved it; the next pass finds it again
        path = self.moves.written(diagnostic.path)
        try:
            self.revise(*(diagnostic.fix.edits if diagnostic.fix else edits))
            self.dropped.update(edit.path for edit in edits)
        except EditError:
            diagnostic = replace(diagnostic, fix=None)
        self.diagnostics.setdefault((path, diagnostic.message), replace(diagnostic, path=path))


class _ErrorReporter:
    """Turns one error of jsonschema into a diagnostic and a repair of the data."""

    def __init__(self, repaired: RepairedData, error: Any, document: Document, at: KeyPath) -> None:
        self.repaired, self.document, self.at = repaired, document, at
        self.path = path = tuple(error.path)
        self.keyword, self.demand = error.validator, error.validator_value
        self.value, self.schema = error.instance, error.schema
        self.key = next((key for key in reversed(path) if isinstance(key, str)), "")
        if not path:
            is_test = "steps" in self.schema.get("properties", ())
            self.subject = "a test" if is_test else "the document"
        elif isinstance(path[-1], int) and self.key in _LISTS_OF_MAPS:
            self.subject = f"a {self.key.removesuffix('s')}"
        elif isinstance(path[-1], int):
            self.subject = f"an entry of {code(self.key)}"
        else:
            self.subject = code(self.key)

    def report(self) -> None:
        match self.keyword:
            case "additionalProperties":
                known = self.schema["properties"]
                self.unknown_keys([key for key in self.value if key not in known], list(known))
            case "required":
                self.missing_keys([key for key in self.demand if key not in self.value], "and")
            case "oneOf" | "anyOf" if isinstance(self.value, dict):
                self.exactly_one_of([option["required"][0] for option in self.demand])
            case "not":
                self.exactly_one_of(self.demand["required"])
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

    def invalid(self, message: str, help: str = "") -> None:
        """Report the value, and drop it. A map in a list is emptied, so that paths stay."""
        path, self.repaired.damaged = self.path, True
        if path and isinstance(path[-1], str):
            edit = remove(path)
        else:
            edit = change(path, {}) if self.schema.get("type") == "object" else remove(path[:-1])
        self.repaired.report(INVALID_VALUE.at(path, message, help), edit)

    def missing_keys(self, keys: list[str], joint: str) -> None:
        self.repaired.damaged = True
        if self.repaired.dropped.isdisjoint([self.path, *((*self.path, key) for key in keys)]):
            message = f"{self.subject} needs {listed(map(code, keys), joint)}"
            self.repaired.report(Diagnostic(MISSING_KEY, self.path, message))

    def unknown_keys(self, keys: list[str], known: list[str]) -> None:
        """Report unknown keys, renaming the misspelt ones and dropping the others."""
        diagnostics = [self.unknown_key(key, known) for key in keys]
        for diagnostic in diagnostics:
            self.repaired.report(diagnostic)
        unfixed = {diagnostic.path[-1] for diagnostic in diagnostics if diagnostic.fix is None}
        if unfixed and (present := lookup(self.repaired.data, self.path)) is not MISSING:
            kept = {key: value for key, value in present.items() if key not in unfixed}
            self.repaired.revise(change(self.path, kept))
            self.repaired.damaged = True
            # One may have been meant as a key that is now missing; that is the same slip.
            self.repaired.dropped.add(self.path)

    def unknown_key(self, key: str, known: list[str]) -> Diagnostic:
        path, homes = (*self.path, key), key_homes().get(key, [])
        rule, message = UNKNOWN_KEY, f"{code(key)} is not a key of {self.subject}"
        if self.key == "capabilities":
            rule = UNKNOWN_CAPABILITY
            message = f"no agent has the capability {code(key)}, so this test never runs"
        if self.key == "steps" and "a step" in homes:
            kind = next(name for name in self.schema["required"] if name != "id")
            hint = f"a step with {code(kind)} cannot also have {code(key)}"
        elif meant := near_miss(key, [name for name in known if name not in self.value]):
            is_respelt = letters(key) == letters(meant)
            fix = Fix(f"rename to {code(meant)}", (rename(path, meant),), is_respelt)
            return Diagnostic(rule, path, message, did_you_mean(meant), on_key=True, fix=fix)
        elif homes and self.key != "capabilities":
            hint = f"it belongs in {listed(homes[:3], 'or')}; check its indentation"
        else:
            hint = suggestion(key, known)
        return Diagnostic(rule, path, message, hint, on_key=True)

    def exactly_one_of(self, keys: list[str]) -> None:
        """Report a map that has none of these keys, or more than one."""
        present = [key for key in self.value if key in keys]
        for key in present[1:]:
            path = (*self.path, key)
            message = f"{self.subject} takes {code(present[0])} or {code(key)}, not both"
            self.repaired.report(CONFLICTING_KEYS.at(path, message, on_key=True), remove(path))
            self.repaired.damaged = True
        if not present and self.path[-2:-1] == ("steps",):
            self.step_without_kind(keys)
        elif not present:
            self.missing_keys(keys, "or")

    def step_without_kind(self, kinds: list[str]) -> None:
        if unknown := [key for key in self.value if key not in key_homes()]:
            misspelt = [key for key in unknown if near_miss(key, kinds)]
            self.unknown_keys(misspelt[:1] or unknown, kinds)
            return
        self.missing_keys(kinds, "or")
        # Without a kind, the schema checked none of the step's keys.
        kept = {k: v for k, v in self.value.items() if k == "id" and isinstance(v, str)}
        if kept != self.value:
            self.repaired.revise(change(self.path, kept))

    def wrong_type(self) -> None:
        wanted = [self.demand] if isinstance(self.demand, str) else self.demand
        kind = kind_of(self.value)
        english = listed((_KINDS[name] for name in wanted), "or")
        found = "a boolean" if kind == "boolean" else _KINDS[kind]
        rule, message = INVALID_VALUE, f"{self.subject} must be {english}, but is {found}"
        fix = None
        if "string" in wanted and kind in ("number", "boolean"):
            written = self.at + self.repaired.moves.written(self.path)
            _, node = self.document.trail(written)[-1]
            source = self.document.text[node.start : node.end]
            text = source.split()[-1] if node.style == PLAIN else show(self.value)
            fix = Fix(f"write {code(show(text))}", (change(self.path, text),))
            if "version" in self.key.lower() and kind == "number":
                rule = NUMERIC_VERSION
                message = f"the version {text} is written as a number, in which 1.10 equals 1.1"
        elif wanted == ["array"] and kind == "string" and self.key not in _LISTS_OF_MAPS:
            fix = Fix("put it in a list", (change(self.path, [self.value]),), "," not in self.value)
        if fix:
            self.repaired.report(Diagnostic(rule, self.path, message, fix.title, fix=fix))
        else:
            self.invalid(message)

    def unknown_name(self) -> None:
        name = self.value if isinstance(self.value, str) else show(self.value)
        noun = self.key.replace("error_type", "error").replace("_", " ").removesuffix("s")
        message, hint = f"unknown {noun} {code(name)}", suggestion(name, self.demand)
        if meant := near_miss(name, self.demand):
            edits = (change(self.path, meant),)
            fix = Fix(f"write {code(meant)}", edits, letters(name) == letters(meant))
            self.repaired.report(Diagnostic(INVALID_VALUE, self.path, message, hint, fix=fix))
        else:
            self.invalid(message, hint)


def repair_to_schema(
    repaired: RepairedData,
    part: str,
    document: Document,
    at: KeyPath = (),
    migrate: Callable[[RepairedData], None] = lambda _: None,
) -> None:
    """Report each error against the schema, and fix or drop it so that it hides no other.

    The data is written at `at` in the document. jsonschema-rs says quickly whether there is
    anything to find; jsonschema, which is slow to import and to run, finds it.
    """
    for _ in range(_MOST_PASSES):
        migrate(repaired)
        if is_valid(repaired.data, part):
            return
        from jsonschema import Draft202012Validator

        before = repaired.data
        errors = list(Draft202012Validator(schema(part)).iter_errors(repaired.data))
        misspelt = {tuple(e.path) for e in errors if e.validator == "additionalProperties"}
        # Last and deepest first, so that an edit leaves the other errors' paths as they are.
        for error in sorted(errors, key=lambda error: tuple(error.path), reverse=True):
            path = tuple(error.path)
            if path in misspelt and error.validator in ("required", "oneOf", "anyOf"):
                continue  # the key that is missing may be the one that is misspelt
            if lookup(repaired.data, path) is error.instance or isinstance(error.instance, dict):
                _ErrorReporter(repaired, error, document, at).report()
        if repaired.data is before:
            return
    repaired.data, repaired.damaged = {}, True
