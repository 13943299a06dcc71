"""Does a step expect success where an error is due, or a refusal that proves nothing?"""

from collections.abc import Iterator

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import add
from acts_tool.core.wording import code, listed
from acts_tool.language.prediction_conflicts import decided_by, place_of
from acts_tool.language.steps import Raw, RequestStep
from acts_tool.protocol.prose import ERRORS
from acts_tool.protocol.statements import Refusal, most_certain_refusal

_NO_VERSION = "version.empty-is-0-3"
# `unknown-route` and the type rules say these better.
_REPORTED = ("jsonrpc.method-not-found", "jsonrpc.invalid-request")


def _unexpected(context: Context) -> Iterator[tuple[RequestStep, Refusal]]:
    """Yield each step that takes only success, with the surest cause of an error."""
    for step in context.scenario.requests:
        cause = None if step.outcome.accepts_error else most_certain_refusal(context.causes(step))
        if cause and cause.requirement not in _REPORTED:
            yield step, cause


ERROR_IS_DUE = Rule(
    "error-is-due",
    "error",
    "A step expects success where A2A demands an error.",
    "Only a broken agent can pass. It is a warning where some agents accept the request: one "
    "may have been set up with a task id that is written out, or pass over a `pageSize` of 0.",
    """
      preconditions: {capabilities: {extendedAgentCard: false}}
      steps:
        - id: get
          operation: get_extended_agent_card
    <     expect: {status: 200}
    >     expect_error: {error_type: UnsupportedOperationError}
    """,
)


@finds(ERROR_IS_DUE, infers=True)
def error_is_due(context: Context) -> Iterator[Diagnostic]:
    for step, cause in _unexpected(context):
        if cause.requirement != _NO_VERSION:
            keys = [key for key in ("expect", "expect_stream") if key in step.keys]
            is_warning = cause.certainty != "due"
            is_about_the_id = cause.errors[:1] == ("TaskNotFoundError",) and not cause.cause
            is_in_request = not keys or is_warning or is_about_the_id
            yield ERROR_IS_DUE.at(
                place_of(step, cause) if is_in_request else (*step.at, keys[0]),
                f"{cause.why}, so {cause.due} is due, but this step expects success",
                "expect that error, or change the request",
                is_warning=is_warning,
                related=decided_by(cause.cause),
                requirement=cause.requirement,
            )


MISSING_VERSION = Rule(
    "missing-version",
    "error",
    "A raw step makes a 1.0 call without `A2A-Version`, and expects success.",
    "A raw step is sent as written, and a request with no version is one of A2A 0.3.",
    """
      transport: [rest]
      steps:
        - id: list
          raw:
            method: GET
            path: /tasks
    >       headers: {A2A-Version: "{{specVersion}}"}
          expect: {status: 200}
    """,
)


@finds(MISSING_VERSION, infers=True)
def missing_version(context: Context) -> Iterator[Diagnostic]:
    for step, cause in _unexpected(context):
        if cause.requirement == _NO_VERSION:
            header = add((*step.at, "raw", "headers", "A2A-Version"), "{{specVersion}}")
            fix = Fix('add the header `A2A-Version: "{{specVersion}}"`', (header,), safe=False)
            message = f"{cause.why}, so it gets {listed(cause.errors, 'or')}"
            at = place_of(step, cause)
            yield MISSING_VERSION.at(at, message, fix.title, fix=fix, requirement=_NO_VERSION)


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
    """Tell whether a raw step expects to be refused for its credentials."""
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
