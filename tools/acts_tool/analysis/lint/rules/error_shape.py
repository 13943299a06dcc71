"""Error bodies of another shape than A2A's."""

from collections.abc import Iterator

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.assertions.tree import project
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.types import Type
from acts_tool.core.values import KeyPath
from acts_tool.core.wording import code, suggestion
from acts_tool.protocol import wire
from acts_tool.protocol.mismatches import english

TOPIC = "Types"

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
