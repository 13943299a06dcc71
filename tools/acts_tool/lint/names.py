"""What a key in an assertion was meant to be, when it is neither an operator nor a known field."""

from dataclasses import replace

from acts_tool.assertions.operators import OPERATORS
from acts_tool.assertions.tree import Assertion
from acts_tool.diagnostics import Diagnostic, Fix, Rule
from acts_tool.edits import change, rename
from acts_tool.language.legacy import respell
from acts_tool.language.payloads import UNKNOWN_FIELD, english, homes
from acts_tool.protocol import wire
from acts_tool.protocol.types import ANY, Type
from acts_tool.values import Json, dotted, lookup, show
from acts_tool.wording import code, did_you_mean, letters, near_miss, suggestion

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

_FREE_FORM = frozenset(("metadata", "data", "params", "header"))
_PROBLEM_DETAILS = ("type", "title", "detail", "instance", "status", "code", "message", "details")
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
    """The fault of a key that looks for a field, but was meant as an operator."""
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
    if diagnostic := _misspelt_operator(node, of, lookup(data, at), is_free):
        return diagnostic
    if "object" not in of.kinds:
        return _field_of_no_object(node, of)
    if of is ANY and not is_free and "." in name and "/" not in name:
        return _dotted_key(node)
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
    return Diagnostic(BAD_OPERATOR, node.at, message, hint, fix=fix, is_warning=is_free)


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
    diagnostic = Diagnostic(
        BAD_OPERATOR, at, f"{code(name)} is not an operator", did_you_mean(meant), True
    )
    fix = Fix(f"rename to {code(meant)}", (rename(at, meant),), letters(name) == letters(meant))
    return replace(diagnostic, is_warning=True) if is_warning else replace(diagnostic, fix=fix)


def _field_of_no_object(node: Assertion, of: Type) -> Diagnostic:
    message = f"{code(node.arg)} is not an operator, and {english(of)} has no fields"
    hint = suggestion(node.arg, [name for name, row in OPERATORS.items() if row.kinds & of.kinds])
    if node.arg in of.element.fields:
        hint = "to check each element, put it under `items`; for the first, in a list"
    return Diagnostic(BAD_OPERATOR, node.at, message, hint, on_key=True)


def _dotted_key(node: Assertion) -> Diagnostic:
    message = f"{code(node.arg)} is read as one key, not as a path"
    return Diagnostic(UNKNOWN_FIELD, node.at, message, "nest the keys instead", on_key=True)


def _is_key(node: Assertion) -> bool:
    """False for a name inside a path or an `until`."""
    return node.at[-1:] == (node.arg,) and node.at[-2:-1] != ("capture",)


def _is_rest_body(of: Type) -> bool:
    return of.fields.get("error") is wire.REST_ERROR


def unknown_field(
    node: Assertion, of: Type, root: Type, data: Json, extra: list[str]
) -> Diagnostic:
    """`root` is the type that the whole assertion starts at, and `extra` are other valid keys."""
    name, names = node.arg, [*of.fields, *extra]
    message = f"{english(of)} has no field {code(name)}"
    diagnostic = Diagnostic(UNKNOWN_FIELD, node.at, message, on_key=_is_key(node))
    if meant := near_miss(name, names):
        edit = respell(data, node.at, name, meant, is_key=True)
        fix = Fix(f"write {code(meant)}", (edit,), letters(name) == letters(meant))
        return replace(diagnostic, help=did_you_mean(meant), fix=fix, meant=meant)
    if "." in name or "[" in name:
        return _dotted_key(node)
    is_tasks_status = name == "status" and of is not wire.REST_FAILURE
    if _is_rest_body(of) and name in _PROBLEM_DETAILS and not is_tasks_status:
        hint = "an error is under `error`: `code`, `status`, `message`, `details`"
        return replace(diagnostic, rule=ERROR_SHAPE, help=hint)
    if of in (wire.REST_ERROR, wire.JSONRPC_ERROR):
        return replace(diagnostic, rule=ERROR_SHAPE, help=suggestion(name, names))
    if name != "error" and (home := next(homes(name, of), None)) is not None:
        return replace(
            diagnostic, help=f"it is under {code(dotted(home))}", home=node.at[:-1] + home
        )
    return replace(diagnostic, help=_other_place(name, of, root) or suggestion(name, names))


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
