"""Say what a key of an assertion was meant to be, if its A2A type has no such field."""

from collections.abc import Iterator
from dataclasses import replace

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.events import ENTRY_KEYS, KIND_SPELLINGS
from acts_tool.core.assertions.operators import OPERATORS
from acts_tool.core.assertions.tree import Assertion, project
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import change, rename
from acts_tool.core.types import ANY, Type
from acts_tool.core.values import Json, KeyPath, dotted, lookup, show
from acts_tool.core.wording import code, did_you_mean, letters, near_miss, suggestion
from acts_tool.language.old_forms import respell
from acts_tool.language.steps import Check
from acts_tool.protocol import wire
from acts_tool.protocol.mismatches import dotted_key, english, homes, unknown_field

BAD_OPERATOR = Rule.error(
    "bad-operator",
    "An operator is misspelt, or its argument has the wrong shape.",
    "A key is an operator only when its argument fits. Otherwise it silently names a field: "
    "`count_gt: 1`, `type: integer` and an unquoted `type: null` all do.",
    """
      operation: list_tasks
    < expect: {body: {tasks: {count_gt: 0}}}
    > expect: {body: {tasks: {count_gte: 1}}}
    """,
)

_FREE_FORM = frozenset(("metadata", "data", "params", "header"))
_FOREIGN_TYPES = {
    **dict.fromkeys(("integer", "int", "float", "double"), "number"),
    **dict.fromkeys(("str", "text"), "string"),
    **dict.fromkeys(("dict", "map"), "object"),
    "bool": "boolean",
    "list": "array",
}
_COMMON_FIELD_NAMES = ("type", "count", "items", "contains", "matches")
_DISTINCTIVE = [name for name in OPERATORS if len(name) > 5 or name == "type"]


def misused_operator(node: Assertion, of: Type, data: Json, *, is_typed: bool) -> Diagnostic | None:
    """Return a diagnostic if a key looks for a field, but was meant as an operator."""
    name, at = node.arg, node.at
    if not _is_key(node) or (name == "type" and _is_rest_body(of)):
        return None
    is_open = of.member(name) is not None
    if is_open and name not in OPERATORS and "." not in name and not near_miss(name, OPERATORS):
        return None
    # Free-form data may have any key, so there a slip is at most a suspicion.
    is_free = is_open and (is_typed or not _FREE_FORM.isdisjoint(at) or "assertions" in at)
    if name in OPERATORS:
        return _bad_argument(node, of, lookup(data, at), is_free)
    if not is_open and near_miss(name, of.fields):
        return None
    if diagnostic := _bad_name(node, of, lookup(data, at), is_free):
        return diagnostic
    if "object" not in of.kinds:
        message = f"{code(name)} is not an operator, and {english(of)} has no fields"
        hint = suggestion(name, [key for key, row in OPERATORS.items() if row.kinds & of.kinds])
        if name in of.element.fields:
            hint = "to check each element, put it under `items`; for the first, in a list"
        return BAD_OPERATOR.at(at, message, hint, on_key=True)
    if of is ANY and not is_free and "." in name and "/" not in name:
        return dotted_key(at, name)
    return None


def _bad_argument(node: Assertion, of: Type, argument: Json, is_free: bool) -> Diagnostic | None:
    name = node.arg
    if isinstance(argument, dict) and "object" in of.kinds:
        return None  # an assertion on a field of that name
    meant = _type_meant(argument) if name == "type" else None
    if is_free and name in _COMMON_FIELD_NAMES and (meant is None or argument == "text"):
        return None
    message = f"{code(name)} takes {OPERATORS[name].argument.english}, not {show(argument)}"
    hint, fix = f"as it stands, this looks for a field named {code(name)}", None
    if meant:
        hint = f"write {code(show(meant))}"
        fix = None if is_free else Fix(hint, (change(node.at, meant),), safe=argument is None)
    return BAD_OPERATOR.at(node.at, message, hint, fix=fix, is_warning=is_free)


def _type_meant(argument: Json) -> str | None:
    if argument is None:
        return "null"
    return _FOREIGN_TYPES.get(str(argument)) or near_miss(str(argument), _FOREIGN_TYPES.values())


def _bad_name(node: Assertion, of: Type, argument: Json, is_free: bool) -> Diagnostic | None:
    name, at = node.arg, node.at
    meant = near_miss(name, OPERATORS if _FREE_FORM.isdisjoint(at) else _DISTINCTIVE)
    if meant is None or ("object" in of.kinds and not OPERATORS[meant].argument.fits(argument)):
        return None
    is_warning = is_free or (meant == "not" and of.member(name) is not None)  # as `note` may be
    message, hint = f"{code(name)} is not an operator", did_you_mean(meant)
    renamed = Fix(f"rename to {code(meant)}", (rename(at, meant),), letters(name) == letters(meant))
    fix = None if is_warning else renamed
    return BAD_OPERATOR.at(at, message, hint, on_key=True, fix=fix, is_warning=is_warning)


def _is_key(node: Assertion) -> bool:
    """Return whether a field's name is written as a key, and not inside a path or an `until`."""
    return node.at[-1:] == (node.arg,) and node.at[-2:-1] != ("capture",)


ERROR_SHAPE = Rule.error(
    "error-shape",
    "An assertion expects an error body of another shape than A2A's.",
    "On REST an error is a google.rpc.Status under `error`, not RFC 7807 problem details. Its "
    "details are an array: `error.details` on REST, `error.data` on JSON-RPC.",
    """
      transport: [rest]
      steps:
        - id: get
          raw: {method: GET, path: /tasks/no-such-task, headers: {A2A-Version: "1.0"}}
          expect:
            status: 404
    <       body: {title: {type: string}}
    >       body: {error: {message: {type: string}}}
    """,
)

_PROBLEM_DETAILS = ("type", "title", "detail", "instance", "status", "code", "message", "details")


@finds(ERROR_SHAPE)
def problem_details(context: Context) -> Iterator[Diagnostic]:
    """Warn of a test that expects RFC 7807. Two of A2A's own examples still show it."""
    for check in (check for check in context.scenario.checks if check.role == "headers"):
        content_type = project(check.match, ("content-type",))
        if not content_type.parts and "problem+json" in str(content_type.arg):
            message = "an A2A error is a google.rpc.Status, not RFC 7807 problem details"
            hint = "expect `json` in the type"
            yield ERROR_SHAPE.at(content_type.at, message, hint, is_warning=True)


def stray_field(node: Assertion, of: Type, check: Check, data: Json) -> tuple[Diagnostic, KeyPath]:
    """Return the diagnostic for a field that a type lacks, and its home if it is only misplaced."""
    name, at = node.arg, node.at
    is_entry = at[-3:-2] == ("events",) and check.role == "events"
    kinds = KIND_SPELLINGS if of.name == "an event" else ()
    names = [*of.fields, *kinds, *(ENTRY_KEYS if is_entry else ())]
    found = replace(unknown_field(at, name, of), on_key=_is_key(node))
    if meant := near_miss(name, names):
        edit = respell(data, at, name, meant, is_key=True)
        fix = Fix(f"write {code(meant)}", (edit,), letters(name) == letters(meant))
        return replace(found, help=did_you_mean(meant), fix=fix, meant=meant), ()
    if "." in name or "[" in name:
        return dotted_key(at, name), ()
    if hint := _in_error_body(name, of):
        message = f"{english(of)} has no field {code(name)}"
        return ERROR_SHAPE.at(at, message, hint, on_key=at[-1] == name), ()
    if name != "error" and (home := next(homes(name, of), None)) is not None:
        return replace(found, help=f"it is under {code(dotted(home))}"), at[:-1] + home
    return replace(found, help=_other_place(name, of, check.type) or suggestion(name, names)), ()


def _in_error_body(name: str, of: Type) -> str | None:
    """Return the hint for a field that an error body lacks; None for other types."""
    is_tasks_status = name == "status" and of is not wire.REST_FAILURE
    if _is_rest_body(of) and name in _PROBLEM_DETAILS and not is_tasks_status:
        return "an error is under `error`: `code`, `status`, `message`, `details`"
    return suggestion(name, of.fields) if of in (wire.REST_ERROR, wire.JSONRPC_ERROR) else None


def _is_rest_body(of: Type) -> bool:
    """Tell whether a type is that of a REST body which may hold an error."""
    return of.fields.get("error") is wire.REST_ERROR


def _other_place(name: str, of: Type, root: Type) -> str | None:
    if name == "error":
        return "expect a failure with `expect_error`"
    if name == "headers" and of is root:
        return "`headers` goes beside `body`"
    if name in root.fields or any(name in member.fields for member in root.fields.values()):
        return "it belongs at another level; check the indentation"
    if name in ("task", "result") and of is root:
        return f"assertions here start at the {of.name} itself"
    return None


def lookalike(node: Assertion, of: Type) -> list[Diagnostic]:
    """Report a near miss of a usual key, in an object that may have any key."""
    meant = near_miss(node.arg, of.fields) if of.fields else None
    if meant is None or letters(node.arg) == meant.lstrip("@") or holds(node, {}):
        return []
    return [unknown_field(node.at, node.arg, of, did_you_mean(meant))]
