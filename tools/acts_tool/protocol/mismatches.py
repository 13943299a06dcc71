"""The ways in which data, or an assertion on it, can disagree with its A2A type."""

from collections.abc import Callable

from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import Edit
from acts_tool.core.type_examples import EXAMPLES
from acts_tool.core.types import Type
from acts_tool.core.values import KeyPath
from acts_tool.core.wording import code, did_you_mean, listed, near_miss, suggestion
from acts_tool.protocol.wire import DETAILS


def english(of: Type) -> str:
    """Return a type's name as it stands in a sentence, such as "a Task"."""
    if of is DETAILS:
        return "an array of objects with `@type`"
    if not of.name[0].isupper():
        return of.name
    return f"{'an' if of.name[0] in 'AEIO' else 'a'} {of.name}"


UNKNOWN_FIELD = Rule(
    "unknown-field",
    "error",
    "A field is misspelt, misplaced, in snake_case, or not in A2A.",
    "SDKs drop unknown fields silently, so the request changes its meaning; and no reply can match "
    "an assertion on one. In a raw body or a client's payload, an invented field is taken as a "
    "test of tolerance. Any key may stand in `metadata` and `data`, or be asserted `absent`.",
    EXAMPLES["unknown-field"],
)


def unknown_field(at: KeyPath, name: str, of: Type, help: str = "") -> Diagnostic:
    """Return the diagnostic for a field that a type does not have."""
    lacks = "is not known to have" if of.member(name) else "has no field"
    message = f"{english(of)} {lacks} {code(name)}"
    return UNKNOWN_FIELD.at(at, message, help, on_key=True, is_warning=bool(of.member(name)))


def dotted_key(at: KeyPath, name: str) -> Diagnostic:
    """Return the diagnostic for a key that was written as a path, with dots."""
    message = f"{code(name)} is read as one key, not as a path"
    return UNKNOWN_FIELD.at(at, message, "nest the keys instead", on_key=True)


WRONG_TYPE = Rule(
    "wrong-type",
    "error",
    "A value or an assertion does not fit the field's type.",
    "A conformant agent refuses such a request, and never sends such a reply.",
    EXAMPLES["wrong-type"],
)


def wrong_type(at: KeyPath, name: str, of: Type, instead: str, help: str = "") -> Diagnostic:
    """Return the diagnostic for a value that does not fit its type."""
    return WRONG_TYPE.at(at, f"{name} must be {english(of)}, but {instead}", help)


UNKNOWN_VALUE = Rule(
    "unknown-value",
    "error",
    "A state, role or other name is not one of its enum's.",
    "A conformant agent neither takes nor sends it.",
    EXAMPLES["unknown-value"],
)


def unknown_value(
    at: KeyPath, value: str, of: Type, edit: Callable[[str], Edit] | None = None
) -> Diagnostic:
    """Return the diagnostic for a value that an enum lacks. `edit` makes its fix."""
    prefixed = [name for name in of.values if name.endswith(f"_{value.upper()}")]
    meant = prefixed[0] if len(prefixed) == 1 else near_miss(value, of.values)
    hint = did_you_mean(meant, suggestion(value, of.values))
    fix = Fix(f"write {code(meant)}", (edit(meant),), safe=False) if edit and meant else None
    return UNKNOWN_VALUE.at(at, f"{code(value)} is not {english(of)}", hint, fix=fix, meant=meant)


ONEOF_CONFLICT = Rule(
    "oneof-conflict",
    "error",
    "Two fields are set of which A2A allows one.",
    "A part has one content, and a reply or an event is of one kind.",
    EXAMPLES["oneof-conflict"],
)


def oneof_conflict(at: KeyPath, of: Type, first: str, second: str, help: str = "") -> Diagnostic:
    """Return the diagnostic for two fields of which only one may be set."""
    message = f"{english(of)} holds {code(first)} or {code(second)}, never both"
    return ONEOF_CONFLICT.at(at, message, help, on_key=True)


MISSING_FIELD = Rule(
    "missing-field",
    "error",
    "A request or a client's payload lacks a field that A2A requires.",
    "A conformant agent or client refuses it. The runner adds `messageId` to operation steps, but "
    "sends a raw step as written.",
    EXAMPLES["missing-field"],
)


def missing_field(at: KeyPath, of: Type, needs: list[str], help: str = "") -> Diagnostic:
    """Return the diagnostic for an object that lacks required fields."""
    return MISSING_FIELD.at(at, f"{english(of)} needs {listed(needs)}", help, on_key=True)


TYPE_RULES = (UNKNOWN_FIELD, WRONG_TYPE, UNKNOWN_VALUE, ONEOF_CONFLICT, MISSING_FIELD)
