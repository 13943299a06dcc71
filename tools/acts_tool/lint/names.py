"""What a key in an assertion was meant to be, when it is neither an operator nor a known field."""

from acts_tool.assertions.operators import OPERATORS
from acts_tool.assertions.tree import Assertion
from acts_tool.language.faults import Fault, Fix
from acts_tool.language.legacy import respell
from acts_tool.language.payloads import english, homes
from acts_tool.protocol import wire
from acts_tool.protocol.types import ANY, Type
from acts_tool.syntax.edits import change, rename
from acts_tool.values import Json, dotted, lookup, show
from acts_tool.wording import code, letters, near_miss, suggestion

_FREE_FORM = frozenset(("metadata", "data", "params", "header"))
_PROBLEM_DETAILS = ("type", "title", "detail", "instance", "status", "code", "message", "details")
_FOREIGN_TYPES = {
    **dict.fromkeys(("integer", "int", "float", "double"), "number"),
    **dict.fromkeys(("str", "text"), "string"),
    **dict.fromkeys(("dict", "map"), "object"),
    "bool": "boolean",
    "list": "array",
}
_DISTINCTIVE = [name for name in OPERATORS if len(name) > 5 or name == "type"]


def misused_operator(node: Assertion, of: Type, data: Json, *, is_typed: bool) -> Fault | None:
    name, at = node.arg, node.at
    if at[-1:] != (name,) or at[-2:-1] == ("capture",) or (name == "type" and _is_rest_body(of)):
        return None
    is_open = of.member(name) is not None
    if is_open and name not in OPERATORS and "." not in name and not near_miss(name, OPERATORS):
        return None
    argument = lookup(data, at)
    # Free-form data may have any key, so there this is at most a suspicion.
    is_free = is_open and (is_typed or not _FREE_FORM.isdisjoint(at) or "assertions" in at)
    if name in OPERATORS:
        if isinstance(argument, dict) and "object" in of.kinds:
            return None
        meant = None
        if name == "type":
            meant = "null" if argument is None else _FOREIGN_TYPES.get(str(argument))
            meant = meant or near_miss(str(argument), _FOREIGN_TYPES.values())
        if is_free and (meant is None or argument == "text") and name in ("type", "count", "items"):
            return None
        fix = meant and Fix(f"write {code(show(meant))}", (change(at, meant),), argument is None)
        message = f"{code(name)} takes {OPERATORS[name].argument.english}, not {show(argument)}"
        hint = fix.title if fix else f"as it stands, this looks for a field named {code(name)}"
        fix = None if is_free else fix or None
        return Fault("bad-operator", at, message, hint, fix=fix, doubtful=is_free)
    is_container = "object" in of.kinds
    operator = near_miss(name, OPERATORS if _FREE_FORM.isdisjoint(at) else _DISTINCTIVE)
    is_free |= is_open and operator == "not"  # `note` and `nod` may well be fields
    if not is_open and near_miss(name, of.fields):
        return None
    if operator and (not is_container or OPERATORS[operator].argument.fits(argument)):
        is_respelt = letters(name) == letters(operator)
        fix = Fix(f"rename to {code(operator)}", (rename(at, operator),), is_respelt)
        message, hint = f"{code(name)} is not an operator", f"did you mean {code(operator)}?"
        return Fault("bad-operator", at, message, hint, True, None if is_free else fix, is_free)
    if not is_container:
        message = f"{code(name)} is not an operator, and {english(of)} has no fields"
        hint = suggestion(name, [n for n, row in OPERATORS.items() if row.kinds & of.kinds])
        if name in of.element.fields:
            hint = "to check each element, put it under `items`; for the first, in a list"
        return Fault("bad-operator", at, message, hint, on_key=True)
    if of is ANY and not is_free and "." in name and "/" not in name:
        return Fault("unknown-field", at, *_dotted(name), on_key=True)
    return None


def _dotted(name: str) -> tuple[str, str]:
    return f"{code(name)} is read as one key, not as a path", "nest the keys instead"


def _is_rest_body(of: Type) -> bool:
    return of.fields.get("error") is wire.REST_ERROR


def unknown_field(
    node: Assertion, of: Type, root: Type, data: Json, extra: list[str]
) -> tuple[Fault, str | None]:
    """The fault, and the name that was meant if that is plain. `extra` are other valid keys."""
    name, at = node.arg, node.at
    is_key = at[-1:] == (name,) and at[-2:-1] != ("capture",)
    rule, message = "unknown-field", f"{english(of)} has no field {code(name)}"
    names = [*of.fields, *extra]
    meant, fix = near_miss(name, names), None
    hint = suggestion(name, names)
    if meant:
        edit = respell(data, at, name, meant, is_key=True)
        fix = Fix(f"write {code(meant)}", (edit,), letters(name) == letters(meant))
    elif "." in name or "[" in name:
        message, hint = _dotted(name)
    elif (
        _is_rest_body(of)
        and name in _PROBLEM_DETAILS
        and (of is wire.REST_FAILURE or name != "status")
    ):
        rule, hint = (
            "error-shape",
            "an error is under `error`: `code`, `status`, `message`, `details`",
        )
    elif of in (wire.REST_ERROR, wire.JSONRPC_ERROR):
        rule = "error-shape"
    elif name == "error":
        hint = "expect a failure with `expect_error`"
    elif (home := next(homes(name, of), None)) is not None:
        hint = f"it is under {code(dotted(home))}"
    elif any(name in member.fields for member in root.fields.values()) or name in root.fields:
        hint = "it belongs at another level; check the indentation"
    elif name in ("task", "result") and of is root:
        hint = f"assertions here start at the {of.name} itself"
    return Fault(rule, at, message, hint, is_key, fix), meant
