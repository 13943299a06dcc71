"""Does a step expect success where an error is due, or a refusal that proves nothing?"""

from collections.abc import Iterator

from acts_tool.analysis.lint.context import Context, Exchange, finds, resting_on
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import add
from acts_tool.core.wording import code
from acts_tool.language.model import Test
from acts_tool.language.prediction_conflicts import place_of
from acts_tool.language.steps import Raw
from acts_tool.protocol.prose import ERRORS
from acts_tool.protocol.statements import most_certain_refusal

_NO_VERSION = "version.empty-is-0-3"
# `unknown-route` and the type rules say these better.
_REPORTED = ("jsonrpc.method-not-found", "jsonrpc.invalid-request")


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


@finds(ERROR_IS_DUE, MISSING_VERSION, infers=True)
def error_is_due(context: Context) -> Iterator[Diagnostic]:
    """Report each step that takes only success, with the surest cause of an error."""
    for step, _, _, causes in context.exchanges:
        cause = most_certain_refusal(causes)
        if step.outcome.accepts_error or not cause or cause.requirement in _REPORTED:
            continue
        at = place_of(step, cause)
        if cause.requirement == _NO_VERSION:
            header = add((*step.at, "raw", "headers", "A2A-Version"), "{{specVersion}}")
            fix = Fix('add the header `A2A-Version: "{{specVersion}}"`', (header,), safe=False)
            message = f"{cause.why}, so it gets {cause.due}"
            yield MISSING_VERSION.at(at, message, fix.title, fix=fix, requirement=_NO_VERSION)
            continue
        keys = [key for key in ("expect", "expect_stream") if key in step.keys]
        is_sure = cause.certainty == "due"
        is_about_the_id = cause.errors[:1] == ("TaskNotFoundError",) and not cause.cause
        if keys and is_sure and not is_about_the_id:
            at = (*step.at, keys[0])
        message = f"{cause.why}, so {cause.due} is due, but this step expects success"
        hint = "expect that error, or change the request"
        yield resting_on(cause, ERROR_IS_DUE.at(at, message, hint, is_warning=not is_sure))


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
    served = {
        step.call.operation
        for step in context.scenario.requests
        if (step.outcome.accepts_success or not isinstance(step, Raw))
        and not step.outcome.names_refusal
    }
    for exchange in (each for each in context.exchanges if _is_refusal(context.test, each)):
        step = exchange.step
        if step.call.operation not in served and not context.test.damaged:
            message = f"no step shows that {code(step.call.operation)} works with credentials"
            hint = "first make the same call as an operation step, which carries them"
            yield NO_POSITIVE_CONTROL.at((*step.at, "raw"), message, hint)
        if answer := _unauthenticated_answer(exchange):
            message = f"an agent that checks no credentials passes too: {answer}"
            hint = "make a request that would succeed, and accept only a refusal"
            yield WEAK_REFUSAL.at((*step.at, "expect"), message, hint)


def _is_refusal(test: Test, exchange: Exchange) -> bool:
    """Tell whether a raw step expects to be refused for its credentials."""
    step, outcome = exchange.step, exchange.step.outcome
    is_unnamed = not outcome.accepts_success and not exchange.expected.identifies
    is_refused = outcome.names_refusal or (is_unnamed and test.preconditions.get("authentication"))
    return bool(isinstance(step, Raw) and step.call.operation and is_refused)


def _unauthenticated_answer(exchange: Exchange) -> str | None:
    step, named = exchange.step, [cause for cause in exchange.causes if cause.errors]
    for cause in named:
        error = ERRORS[cause.errors[0]]
        status = 200 if step.call.binding == "jsonrpc" else error.http
        if exchange.expected.takes(error.name) and holds(step.status, status):
            return f"{cause.why}, so it answers {error.name}"
    return "the step accepts a success" if step.outcome.accepts_success and not named else None
