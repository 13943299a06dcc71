"""Tests that an agent refuses a missing or wrong credential."""

from collections.abc import Iterator

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.wording import code
from acts_tool.language.steps import Raw, RequestStep
from acts_tool.protocol.prose import ERRORS

TOPIC = "Errors and refusals"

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


@finds(NO_POSITIVE_CONTROL, WEAK_REFUSAL, infers=True)
def refusal(context: Context) -> Iterator[Diagnostic]:
    refused = [step for step in context.scenario.requests if _is_refusal(context, step)]
    served = {
        step.call.operation
        for step in {*context.scenario.requests} - {*refused}
        if _is_control(step)
    }
    for step in refused:
        if step.call.operation not in served and not context.test.damaged:
            message = f"no step shows that {code(step.call.operation)} works with credentials"
            hint = "first make the same call as an operation step, which carries them"
            yield NO_POSITIVE_CONTROL.at((*step.at, "raw"), message, hint)
        if answer := _unauthenticated_answer(context, step):
            message = f"an agent that checks no credentials passes too: {answer}"
            hint = "make a request that would succeed, and accept only a refusal"
            yield WEAK_REFUSAL.at((*step.at, "expect"), message, hint)


def _is_refusal(context: Context, step: RequestStep) -> bool:
    """A raw step has no credentials, so on an agent that wants them any vague error means this."""
    if not isinstance(step, Raw) or not step.call.operation:
        return False
    if context.test.preconditions.get("authentication") and not step.outcome.accepts_success:
        return step.outcome.names_refusal or not context.expected_errors[step.index].identifies
    return step.outcome.names_refusal


def _is_control(step: RequestStep) -> bool:
    return (
        not isinstance(step, Raw) or step.outcome.accepts_success
    ) and not step.outcome.names_refusal


def _unauthenticated_answer(context: Context, step: RequestStep) -> str | None:
    causes = [cause for cause in context.causes(step) if cause.errors]
    if not causes:
        return "the step accepts a success" if step.outcome.accepts_success else None
    expected = context.expected_errors.get(step.index)
    for cause in causes:
        error = ERRORS[cause.errors[0]]
        status = 200 if step.call.binding == "jsonrpc" else error.http
        if expected and expected.takes(error.name) and holds(step.status, status):
            return f"{cause.why}, so it answers {error.name}"
    return None
