"""Is the error that a step expects one that its request can get?"""

from collections.abc import Iterator
from dataclasses import replace

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.assertions.describe import sentence
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import all_of
from acts_tool.core.assertions.witness import is_impossible
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.values import child, show
from acts_tool.core.wording import code, did_you_mean, likeliest, listed, near_miss
from acts_tool.language.forecast import Forecast
from acts_tool.language.prediction_conflicts import decided_by
from acts_tool.language.reply_checks import EVERY_ERROR, Criterion, ExpectedError
from acts_tool.language.sent import check_sent
from acts_tool.language.steps import Raw, RequestStep
from acts_tool.protocol.prose import ERRORS, OTHER_ERROR, A2AError
from acts_tool.protocol.rules.envelopes import VALIDATION_ERRORS, is_json
from acts_tool.protocol.rules.refusals import DISCRETIONARY
from acts_tool.protocol.wire import HTTP_STATUS_OF

TOPIC = "Errors and refusals"

WRONG_ERROR = Rule(
    "wrong-error",
    "error",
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
    for step in context.scenario.requests:
        if (
            context.model
            and step.outcome.accepts_error
            and not step.outcome.names_refusal
            and (found := diagnose(context, step))
        ):
            yield found


def diagnose(context: Context, step: RequestStep) -> Diagnostic | None:
    """Return what is wrong with the error that a step expects, if anything is."""
    expected, forecast = context.expected_errors[step.index], context.forecasts.get(step.index)
    found = _clashing_criterion(expected.criteria) or _clashing_status(step, expected)
    if found or not forecast or not expected.names or step.outcome.accepts_success:
        return found
    if expected.names == {"JSONParseError"} and is_json(forecast.action):
        message = "the step expects JSONParseError, but the body is valid JSON"
        at, hint = expected.criteria[0].tree.at, "expect `InvalidRequestError`, or break the JSON"
        return WRONG_ERROR.at(at, message, hint, requirement="jsonrpc.parse-error")
    if forecast.causes:
        return _not_due(context, step, expected, forecast)
    return _groundless(step, expected, forecast)


def _contradicted(criterion: Criterion, errors: list[A2AError], why: str) -> Diagnostic:
    values = dict.fromkeys(show(getattr(error, criterion.aspect)).strip('"') for error in errors)
    message = (
        f"{why}, but the test demands that {sentence(criterion.tree, _ASPECTS[criterion.aspect])}"
    )
    values.pop("null", None)
    hint = f"expect {listed(map(code, values), 'or')}" if values else ""
    return WRONG_ERROR.at(criterion.tree.at, message, hint)


def _clashing_criterion(criteria: list[Criterion]) -> Diagnostic | None:
    """Report the first demand on the error that contradicts those before it."""
    remaining = list(EVERY_ERROR)
    for criterion in criteria:
        if diagnostic := _misspelt_reason(criterion):
            return diagnostic
        fitting = list(filter(criterion.admits, remaining))
        if not fitting and len(remaining) == len(EVERY_ERROR):
            return None  # the criterion is at fault by itself, which another rule reports
        if not fitting:
            names = listed((error.name for error in remaining), "or")
            return _contradicted(criterion, remaining, f"the step expects {names}")
        remaining = fitting
    return None


def _misspelt_reason(criterion: Criterion) -> Diagnostic | None:
    written = (
        criterion.tree.arg
        if criterion.aspect == "reason" and criterion.tree.op == "equals"
        else None
    )
    if not isinstance(written, str) or written in _REASONS:
        return None
    meant = near_miss(written.upper().removesuffix("ERROR"), _REASONS)
    message = f"no A2A error has the reason {code(written)}"
    return WRONG_ERROR.at(criterion.tree.at, message, did_you_mean(meant)) if meant else None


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


def _groundless(
    step: RequestStep, expected: ExpectedError, forecast: Forecast
) -> Diagnostic | None:
    """Report an expected error for which an agent has no ground."""
    grounds = [refusal for refusal in forecast.refusals if expected.meets(refusal)]
    if any(ground.certainty != "unlikely" for ground in grounds):
        return None
    at = expected.criteria[0].tree.at if expected.criteria else (*step.at, step.keys[-1])
    at = (*step.at, "expect_error") if step.expects_error and not expected.criteria else at
    name = min(expected.names) if len(expected.names) == 1 else "an error"
    why = grounds[0].why if grounds else "nothing in its request calls for that"
    is_discretionary = forecast.context.behavior is None and expected.takes(*DISCRETIONARY)
    is_discretionary |= expected.takes("ExtensionSupportRequiredError")  # the card decides that
    return WRONG_ERROR.at(
        at,
        f"the step expects {name}, but {why}",
        "expect success, or make the request wrong",
        is_warning=bool(grounds) or is_discretionary or not expected.identifies,
        related=decided_by(grounds[0].cause if grounds else forecast.context.cause),
        requirement=grounds[0].requirement if grounds else "error.fits-cause",
    )


def _not_due(
    context: Context, step: RequestStep, expected: ExpectedError, forecast: Forecast
) -> Diagnostic | None:
    """Report a step that accepts none of the errors that are due."""
    causes, first = forecast.causes, forecast.causes[0]
    if forecast.lacks_credentials and not expected.takes(OTHER_ERROR.name):
        message = f"{first.why}, so it is refused before anything else is looked at"
        at, requirement = expected.criteria[0].tree.at, first.requirement
        has_ground = any(expected.takes(*each.errors) for each in forecast.refusals)
        return WRONG_ERROR.at(at, message, is_warning=has_ground, requirement=requirement)
    if any(map(expected.meets, causes)) or _may_still_come(context, step, expected, forecast):
        return None
    due = [ERRORS[name] for cause in causes for name in cause.errors]
    clashing = (each for each in expected.criteria if not any(map(each.admits, due)))
    why = f"{first.why}, so {due[0].name} is due"
    found = _contradicted(next(clashing, expected.criteria[-1]), due, why)
    return replace(found, related=decided_by(first.cause), requirement=first.requirement)


def _may_still_come(
    context: Context, step: RequestStep, expected: ExpectedError, forecast: Forecast
) -> bool:
    """Tell whether the expected error may have a ground that the rules do not know."""
    first, invalid = forecast.causes[0], check_sent(step)
    if forecast.context.setting.has_extensions and expected.names == {OTHER_ERROR.name}:
        return True  # the extension may find its own fault first
    if first.path in ("envelope", "text") and isinstance(step, Raw) and not step.call.operation:
        # Put right, a misspelt method or `method` key may well give that error.
        method, rpcs = (
            child(step.request.body, "method"),
            context.model.rpcs if context.model else (),
        )
        is_near = isinstance(method, str) and likeliest(method, rpcs)
        return bool(is_near) or expected.takes(*first.tolerated) or any(d.meant for d in invalid)
    if first.path == "version" and not forecast.action.version and not expected.identifies:
        return True  # an agent that speaks 0.3 may answer with any status
    others = (
        each for each in forecast.refusals if each.requirement and each.certainty != "unlikely"
    )
    if not expected.takes(*VALIDATION_ERRORS):
        return any(expected.identifies and expected.takes(*other.errors[:1]) for other in others)
    # An agent looks the task up last, and may first refuse a value, whatever its type.
    has_more = len(forecast.action.params) > 1
    is_about_the_task = first.path == forecast.action.task_path
    return bool(invalid) or (is_about_the_task and (expected.identifies or has_more))
