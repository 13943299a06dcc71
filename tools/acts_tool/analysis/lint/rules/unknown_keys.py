"""Say what a key of an assertion was meant to be, if its A2A type has no such field."""

from collections.abc import Iterator

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.assertions.operators import OPERATORS
from acts_tool.core.assertions.tree import Assertion, project
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import change, rename
from acts_tool.core.types import ANY, Type
from acts_tool.core.values import Json, KeyPath, lookup, show
from acts_tool.core.wording import code, did_you_mean, letters, near_miss, suggestion
from acts_tool.protocol import wire
from acts_tool.protocol.mismatches import dotted_key, english

BAD_OPERATOR = Rule(
    "bad-operator",
    "error",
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
    if not is_key(node) or (name == "type" and is_rest_body(of)):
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
    if diagnostic := _misspelt_operator(node, of, lookup(data, at), is_free):
        return diagnostic
    if "object" not in of.kinds:
        return _field_of_no_object(node, of)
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


def _misspelt_operator(
    node: Assertion, of: Type, argument: Json, is_free: bool
) -> Diagnostic | None:
    name, at = node.arg, node.at
    meant = near_miss(name, OPERATORS if _FREE_FORM.isdisjoint(at) else _DISTINCTIVE)
    if meant is None or ("object" in of.kinds and not OPERATORS[meant].argument.fits(argument)):
        return None
    is_warning = is_free or (meant == "not" and of.member(name) is not None)  # as `note` may be
    message, hint = f"{code(name)} is not an operator", did_you_mean(meant)
    renamed = Fix(f"rename to {code(meant)}", (rename(at, meant),), letters(name) == letters(meant))
    fix = None if is_warning else renamed
    return BAD_OPERATOR.at(at, message, hint, on_key=True, fix=fix, is_warning=is_warning)


def _field_of_no_object(node: Assertion, of: Type) -> Diagnostic:
    message = f"{code(node.arg)} is not an operator, and {english(of)} has no fields"
    hint = suggestion(node.arg, [name for name, row in OPERATORS.items() if row.kinds & of.kinds])
    if node.arg in of.element.fields:
        hint = "to check each element, put it under `items`; for the first, in a list"
    return BAD_OPERATOR.at(node.at, message, hint, on_key=True)


def is_key(node: Assertion) -> bool:
    """Return whether a field's name is written as a key, and not inside a path or an `until`."""
    return node.at[-1:] == (node.arg,) and node.at[-2:-1] != ("capture",)


ERROR_SHAPE = Rule(
    "error-shape",
    "error",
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


def foreign_field(at: KeyPath, name: str, of: Type) -> Diagnostic | None:
    """Return the diagnostic for a field that an error body lacks; None for other types."""
    is_tasks_status = name == "status" and of is not wire.REST_FAILURE
    if is_rest_body(of) and name in _PROBLEM_DETAILS and not is_tasks_status:
        hint = "an error is under `error`: `code`, `status`, `message`, `details`"
    elif of in (wire.REST_ERROR, wire.JSONRPC_ERROR):
        hint = suggestion(name, of.fields)
    else:
        return None
    message = f"{english(of)} has no field {code(name)}"
    return ERROR_SHAPE.at(at, message, hint, on_key=at[-1] == name)


def is_rest_body(of: Type) -> bool:
    """Tell whether a type is that of a REST body which may hold an error."""
    return of.fields.get("error") is wire.REST_ERROR
