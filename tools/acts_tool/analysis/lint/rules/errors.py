"""Does a step expect the error that its request is due, and for one reason only?"""

from collections.abc import Iterator
from dataclasses import replace

from acts_tool.analysis.lint.context import Context, Exchange, finds, resting_on
from acts_tool.core.assertions.describe import sentence
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import all_of
from acts_tool.core.assertions.witness import is_impossible
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import add
from acts_tool.core.type_rules import UNKNOWN_FIELD, UNKNOWN_VALUE
from acts_tool.core.values import KeyPath, child, lookup
from acts_tool.core.wording import code, did_you_mean, likeliest, listed, near_miss
from acts_tool.language.forecast import Forecast
from acts_tool.language.model import Test
from acts_tool.language.prediction_conflicts import place_of
from acts_tool.language.reply_checks import EVERY_ERROR, Criterion, ExpectedError, plausible
from acts_tool.language.sent import check_sent
from acts_tool.language.steps import Raw, RequestStep
from acts_tool.protocol.model import Model
from acts_tool.protocol.prose import ERRORS, OTHER_ERROR, A2AError
from acts_tool.protocol.rules.envelopes import VALIDATION_ERRORS, is_json
from acts_tool.protocol.rules.refusals import DISCRETIONARY
from acts_tool.protocol.statements import Refusal, most_certain_refusal
from acts_tool.protocol.wire import HTTP_STATUS_OF

_NO_VERSION = "version.empty-is-0-3"
# `unknown-route` and the type rules say these better.
_REPORTED = ("jsonrpc.method-not-found", "jsonrpc.invalid-request")

ERROR_IS_DUE = Rule.error(
    "error-is-due",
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
MISSING_VERSION = Rule.error(
    "missing-version",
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


NO_POSITIVE_CONTROL = Rule.warning(
    "no-positive-control",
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
WEAK_REFUSAL = Rule.warning(
    "weak-refusal",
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
    others = (step for step in context.scenario.requests if not step.outcome.names_refusal)
    let_in = (step for step in others if step.outcome.accepts_success or not isinstance(step, Raw))
    served = {step.call.operation for step in let_in}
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


WRONG_ERROR = Rule.error(
    "wrong-error",
    "The expected error disagrees with itself, or with what the request must cause.",
    "Each A2A error has one JSON-RPC code, HTTP status, gRPC status and `reason`. An unknown "
    "version, method or task, a finished task, and a capability that is off each have their error, "
    "and a request with nothing wrong has none.",
    """
      operation: cancel_task
      params: {id: no-such-task}
    < expect_error: {error_type: TaskNotCancelableError}
    > expect_error: {error_type: TaskNotFoundError}
    """,
)

_ASPECTS = {
    "name": "the error",
    "code": "the JSON-RPC code",
    "reason": "the reason",
    "http": "the HTTP status",
    "grpc": "the gRPC status",
}
_REASONS = [error.reason for error in ERRORS.values() if error.reason]


@finds(WRONG_ERROR, infers=True)
def wrong_error(context: Context) -> Iterator[Diagnostic]:
    for exchange in context.error_exchanges:
        if context.model and (found := _diagnose(exchange, context.model)):
            yield found


def _diagnose(exchange: Exchange, model: Model) -> Diagnostic | None:
    """Return what is wrong with the error that a step expects, if anything is."""
    step, expected, forecast, causes = exchange
    found = _clashing_criterion(expected.criteria) or _clashing_status(step, expected)
    if found or not forecast or not expected.names or step.outcome.accepts_success:
        return found
    key = "expect_error" if step.expects_error else step.keys[-1]
    at = expected.criteria[0].tree.at if expected.criteria else (*step.at, key)
    if expected.names == {"JSONParseError"} and is_json(forecast.action):
        message = "the step expects JSONParseError, but the body is valid JSON"
        hint = "expect `InvalidRequestError`, or break the JSON"
        return WRONG_ERROR.at(at, message, hint, requirement="jsonrpc.parse-error")
    if not causes:
        return _groundless(at, expected, forecast)
    first = causes[0]
    if forecast.lacks_credentials and not expected.takes(OTHER_ERROR.name):
        message = f"{first.why}, so it is refused before anything else is looked at"
        has_ground = any(expected.takes(*each.errors) for each in forecast.refusals)
        return WRONG_ERROR.at(at, message, is_warning=has_ground, requirement=first.requirement)
    if any(map(expected.meets, causes)) or _may_still_come(step, forecast, model):
        return None
    due = [ERRORS[name] for cause in causes for name in cause.errors]
    clashing = (each for each in expected.criteria if not any(map(each.admits, due)))
    why = f"{first.why}, so {due[0].name} is due"
    return resting_on(first, _contradicted(next(clashing, expected.criteria[-1]), due, why))


def _contradicted(criterion: Criterion, errors: list[A2AError], why: str) -> Diagnostic:
    aspect, tree = criterion
    values = dict.fromkeys(getattr(error, aspect) for error in errors)
    choices = listed([code(value) for value in values if value is not None], "or")
    message = f"{why}, but the test demands that {sentence(tree, _ASPECTS[aspect])}"
    return WRONG_ERROR.at(tree.at, message, f"expect {choices}" if choices else "")


def _clashing_criterion(criteria: list[Criterion]) -> Diagnostic | None:
    """Report the first demand on the error that is misspelt, or contradicts those before it."""
    remaining = list(EVERY_ERROR)
    for criterion in criteria:
        aspect, tree = criterion
        is_reason = aspect == "reason" and tree.op == "equals" and isinstance(tree.arg, str)
        meant = near_miss(tree.arg.upper().removesuffix("ERROR"), _REASONS) if is_reason else None
        if meant and tree.arg not in _REASONS:
            message = f"no A2A error has the reason {code(tree.arg)}"
            return WRONG_ERROR.at(tree.at, message, did_you_mean(meant))
        fitting = list(filter(criterion.admits, remaining))
        if not fitting and len(remaining) == len(EVERY_ERROR):
            return None  # the criterion is at fault by itself, which another rule reports
        if not fitting:
            names = listed((error.name for error in remaining), "or")
            return _contradicted(criterion, remaining, f"the step expects {names}")
        remaining = fitting
    return None


def _clashing_status(step: RequestStep, expected: ExpectedError) -> Diagnostic | None:
    statuses = [criterion.tree for criterion in expected.criteria if criterion.aspect == "http"]
    if len(statuses) > 1 and is_impossible(all_of(*statuses)):
        message = "`error.code` repeats the HTTP status, but differs here"
        return WRONG_ERROR.at(statuses[-1].at, message)
    for grpc in (criterion.tree for criterion in expected.criteria if criterion.aspect == "grpc"):
        fits = [status for name, status in HTTP_STATUS_OF.items() if holds(grpc, name)]
        if fits and not any(holds(all_of(*statuses), status) for status in fits):
            message = f"this gRPC status goes with HTTP {fits[0]}, which the step rules out"
            return WRONG_ERROR.at(grpc.at, message, is_warning=holds(grpc, "INVALID_ARGUMENT"))
    is_known_error = expected.names and not expected.takes(OTHER_ERROR.name)
    if step.call.binding == "jsonrpc" and is_known_error and not holds(step.status, 200):
        message = "JSON-RPC errors usually come with HTTP 200, and A2A demands no other status"
        return WRONG_ERROR.at(step.status.at, message, is_warning=True)
    return None


def _groundless(at: KeyPath, expected: ExpectedError, forecast: Forecast) -> Diagnostic | None:
    """Report an expected error for which an agent has no ground."""
    grounds = list(filter(expected.meets, forecast.refusals))
    if any(ground.certainty != "unlikely" for ground in grounds):
        return None
    why, cause = "nothing in its request calls for that", forecast.context.cause
    ground = grounds[0] if grounds else Refusal("error.fits-cause", (), why, cause=cause)
    name = min(expected.names) if len(expected.names) == 1 else "an error"
    is_discretionary = forecast.context.behavior is None and expected.takes(*DISCRETIONARY)
    is_discretionary |= expected.takes("ExtensionSupportRequiredError")  # the card decides that
    is_warning = bool(grounds) or is_discretionary or not expected.identifies
    message = f"the step expects {name}, but {ground.why}"
    hint = "expect success, or make the request wrong"
    return resting_on(ground, WRONG_ERROR.at(at, message, hint, is_warning=is_warning))


def _may_still_come(step: RequestStep, forecast: Forecast, model: Model) -> bool:
    """Tell whether the expected error may have a ground that the rules do not know."""
    expected, first, invalid = forecast.expected, forecast.causes[0], check_sent(step)
    if forecast.context.setting.has_extensions and expected.names == {OTHER_ERROR.name}:
        return True  # the extension may find its own fault first
    if first.path in ("envelope", "text") and isinstance(step, Raw) and not step.call.operation:
        # Put right, a misspelt method or `method` key may well give that error.
        method = child(step.request.body, "method")
        is_near = isinstance(method, str) and likeliest(method, model.rpcs)
        return bool(is_near) or expected.takes(*first.tolerated) or any(d.meant for d in invalid)
    if first.path == "version" and not forecast.action.version and not expected.identifies:
        return True  # an agent that speaks 0.3 may answer with any status
    if not expected.takes(*VALIDATION_ERRORS):
        others = (other.errors[0] for other in plausible(forecast.refusals) if other.errors)
        return expected.identifies and expected.takes(*others)
    # An agent looks the task up last, and may first refuse a value, whatever its type.
    has_more = len(forecast.action.params) > 1
    is_about_the_task = first.path == forecast.action.task_path
    return bool(invalid) or (is_about_the_task and (expected.identifies or has_more))


SECOND_FAULT = Rule.warning(
    "second-fault",
    "A request that is meant to fail is also wrong in another way.",
    "An agent may notice either fault first. The test then passes without reaching its subject, or "
    "fails a correct agent.",
    """
      operation: send_message
      params:
        message:
    >     role: ROLE_USER
          taskId: no-such-task
          parts: [{text: hello}]
      expect_error: {error_type: TaskNotFoundError}
    """,
)


@finds(SECOND_FAULT, infers=True)
def second_cause(context: Context) -> Iterator[Diagnostic]:
    hint = "make the request wrong in one way only"
    for exchange in context.error_exchanges:
        step, expected, forecast, causes = exchange
        if not (context.model and forecast and causes) or forecast.lacks_credentials:
            continue
        first, unmet = causes[0], [cause for cause in causes if not expected.meets(cause)]
        if first.requirement == "version.unsupported-refused" and expected.names == {*first.errors}:
            continue  # without a version, an agent cannot read the rest
        if step.outcome.accepts_success:  # the step takes nearly any answer, but none of A2A 0.3
            unmet = [cause for cause in causes if cause.requirement == _NO_VERSION]
        elif not (unmet or causes[1:]) or not expected.names or _diagnose(exchange, context.model):
            continue
        elif not unmet and first.errors != causes[1].errors:
            message = f"two errors are due at once: {first.why}, and {causes[1].why}"
            yield resting_on(first, SECOND_FAULT.at(place_of(step, first), message, hint))
        for cause in unmet:
            if step.call.operation or cause.path == "text":  # else it is an unknown-route
                message = f"{cause.why}, so the agent may answer {cause.errors[0]} instead"
                yield resting_on(cause, SECOND_FAULT.at(place_of(step, cause), message, hint))


@finds(SECOND_FAULT)
def invalid_data(context: Context) -> Iterator[Diagnostic]:
    """Report invalid data in a step that may fail, unless that is why it should fail."""
    for exchange in context.exchanges:
        if not (context.model and exchange.step.outcome.accepts_error):
            continue
        faults, subject = check_sent(exchange.step), None
        if faults and _is_to_be_invalid(exchange):
            likely = [each for each in faults if not _is_slip(each, context.test)]
            subject = min(likely, key=lambda each: "messageId" in each.lacks, default=None)
        for each in faults:
            if each is not subject and "method" not in each.lacks:  # that is a cause of its own
                message = f"{each.message}, so the request may be refused for the wrong reason"
                fix = each.fix and each.fix._replace(safe=False)
                yield replace(each, rule=SECOND_FAULT, message=message, fix=fix, requirement=None)


def _is_slip(fault: Diagnostic, test: Test) -> bool:
    """Tell whether a fault is an unknown field or a typo, which a step is seldom about."""
    if fault.rule is UNKNOWN_VALUE and fault.meant and fault.path[-1] != "jsonrpc":
        return bool(near_miss(str(lookup(test.data, fault.path)), [fault.meant]))
    return fault.rule is UNKNOWN_FIELD


def _is_to_be_invalid(exchange: Exchange) -> bool:
    """Tell whether only a fault in its data can be why a step expects an error."""
    step, expected, forecast, causes = exchange
    if step.outcome.accepts_success or step.outcome.names_refusal:
        return False
    if not expected.criteria:
        return forecast is not None and not any(each.why for each in forecast.refusals)
    # A cause that is told by the data's type is that very fault.
    if any(expected.meets(c) for c in causes if set(c.errors).isdisjoint(VALIDATION_ERRORS)):
        return False
    is_misnamed = forecast is not None and not any(map(expected.meets, forecast.refusals))
    return is_misnamed or expected.takes(*VALIDATION_ERRORS)
