"""Tests that an agent refuses a missing or wrong credential."""

from collections.abc import Iterator

from acts_tool.assertions.evaluate import holds
from acts_tool.diagnostics import Diagnostic, Rule
from acts_tool.language.calls import Call
from acts_tool.lint.causes import causes_of
from acts_tool.lint.claims import expected_error
from acts_tool.lint.context import Context
from acts_tool.protocol.prose import ERRORS
from acts_tool.wording import code

NO_POSITIVE_CONTROL = Rule(
    "no-positive-control",
    "warning",
    "A call is shown refused without credentials, but never accepted with them.",
    "An agent that refuses everything, or lacks the route, passes too.",
    """
      transport: [rest]
      preconditions: {authentication: true}
      steps:
    >   - {id: allowed, operation: list_tasks, expect: {status: 200}}
        - id: refused
          raw: {method: GET, path: /tasks, headers: {A2A-Version: "1.0"}}
          expect: {status: 401}
    """,
)
WEAK_REFUSAL = Rule(
    "weak-refusal",
    "warning",
    "An agent with no authentication at all meets the expected refusal too.",
    "The test is green for exactly the agent that it is meant to catch.",
    """
      transport: [rest]
      preconditions: {authentication: true}
      steps:
        - id: refused
          raw: {method: GET, path: /tasks/no-such-task, headers: {A2A-Version: "1.0"}}
    <     expect: {status: {one_of: [401, 404]}}
    >     expect: {status: 401}
    """,
)


def check(context: Context) -> Iterator[Diagnostic]:
    refused = [call for call in context.sent if _is_refusal(context, call)]
    served = {call.operation for call in {*context.sent} - {*refused} if _is_control(call)}
    for call in refused:
        if call.operation not in served:
            message = f"no step shows that {code(call.operation)} works with credentials"
            hint = "first make the same call as an operation step, which carries them"
            yield NO_POSITIVE_CONTROL.at((*call.step.at, "raw"), message, hint)
        if answer := _unauthenticated_answer(context, call):
            message = f"an agent that checks no credentials passes too: {answer}"
            hint = "make a request that would succeed, and accept only a refusal"
            yield WEAK_REFUSAL.at((*call.step.at, "expect"), message, hint)


def _is_refusal(context: Context, call: Call) -> bool:
    """A raw step has no credentials, so on an agent that wants them any vague error means this."""
    if call.step.kind != "raw" or not call.operation:
        return False
    if context.test.preconditions.get("authentication") and not call.accepts_success:
        return call.names_refusal or not expected_error(context, call).identifies
    return call.names_refusal


def _is_control(call: Call) -> bool:
    return (call.step.kind == "operation" or call.accepts_success) and not call.names_refusal


def _unauthenticated_answer(context: Context, call: Call) -> str | None:
    causes = causes_of(context, call)
    if not causes:
        return "the step accepts a success" if call.accepts_success else None
    expected = expected_error(context, call)
    for cause in causes:
        error = ERRORS[cause.errors[0]]
        status = 200 if call.binding == "jsonrpc" else error.http
        if expected.takes(error.name) and holds(call.status, status):
            return f"{cause.text}, so it answers {error.name}"
    return None
