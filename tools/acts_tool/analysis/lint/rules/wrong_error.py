"""Can a request get the error that its step expects, and for one reason only?"""

from collections.abc import Iterator
from dataclasses import replace

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.assertions.describe import sentence
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import all_of
from acts_tool.core.assertions.witness import is_impossible
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.values import child, lookup, show
from acts_tool.core.wording import code, did_you_mean, likeliest, listed, near_miss
from acts_tool.language.forecast import Forecast
from acts_tool.language.prediction_conflicts import decided_by, place_of
from acts_tool.language.reply_checks import EVERY_ERROR, Criterion, ExpectedError
from acts_tool.language.sent import check_sent
from acts_tool.language.steps import Raw, RequestStep
from acts_tool.protocol.mismatches import UNKNOWN_FIELD, UNKNOWN_VALUE
from acts_tool.protocol.prose import ERRORS, OTHER_ERROR, A2AError
from acts_tool.protocol.rules.envelopes import VALIDATION_ERRORS, is_json
from acts_tool.protocol.rules.refusals import DISCRETIONARY
from acts_tool.protocol.statements import Refusal
from acts_tool.protocol.wire import HTTP_STATUS_OF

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


SECOND_FAULT = Rule(
    "second-fault",
    "warning",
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
    for step in context.scenario.requests:
        causes = context.causes(step) if step.outcome.accepts_error else []
        if (
            not causes
            or step.outcome.names_refusal
            or context.forecasts[step.index].lacks_credentials
        ):
            continue
        expected = context.expected_errors[step.index]
        unmet = [cause for cause in causes if not expected.meets(cause)]
        if causes[0].requirement == "version.unsupported-refused" and expected.names == set(
            causes[0].errors
        ):
            continue  # without a version, an agent cannot read the rest
        if step.outcome.accepts_success:  # the step takes nearly any answer, but none of A2A 0.3
            unmet = [cause for cause in causes if cause.requirement == "version.empty-is-0-3"]
        elif not (unmet or causes[1:]) or not expected.names or diagnose(context, step):
            continue
        elif not unmet and causes[0].errors != causes[1].errors:
            message = f"two errors are due at once: {causes[0].why}, and {causes[1].why}"
            yield _second(step, causes[0], message)
        for cause in unmet:
            if step.call.operation or cause.path == "text":  # else it is an unknown-route
                message = f"{cause.why}, so the agent may answer {cause.errors[0]} instead"
                yield _second(step, cause, message)


def _second(step: RequestStep, cause: Refusal, message: str) -> Diagnostic:
    at, hint = place_of(step, cause), "make the request wrong in one way only"
    related = decided_by(cause.cause)
    return SECOND_FAULT.at(at, message, hint, related=related, requirement=cause.requirement)


@finds(SECOND_FAULT)
def invalid_data(context: Context) -> Iterator[Diagnostic]:
    """Report invalid data in a step that may fail, unless that is why it should fail."""
    for step in context.scenario.requests:
        found = check_sent(step) if context.model and step.outcome.accepts_error else []
        is_meant = found and _is_to_be_invalid(context, step)
        reason = _likeliest_reason(context, found) if is_meant else None
        for each in found:
            if each is not reason and "method" not in each.lacks:  # that is a cause of its own
                message = f"{each.message}, so the request may be refused for the wrong reason"
                fix = each.fix and each.fix._replace(safe=False)
                at, hint = each.path, each.help
                yield SECOND_FAULT.at(
                    at, message, hint, on_key=each.on_key, fix=fix, meant=each.meant
                )


def _is_to_be_invalid(context: Context, step: RequestStep) -> bool:
    """Tell whether only a fault in its data can be why a step expects an error."""
    expected, forecast = context.expected_errors[step.index], context.forecasts.get(step.index)
    if step.outcome.accepts_success or step.outcome.names_refusal:
        return False
    if not expected.criteria:
        return forecast is not None and not any(each.why for each in forecast.refusals)
    # A cause that is told by the data's type is that very fault.
    causes = (c for c in context.causes(step) if not set(c.errors) & set(VALIDATION_ERRORS))
    if any(map(expected.meets, causes)):
        return False
    is_misnamed = forecast is not None and not any(map(expected.meets, forecast.refusals))
    return is_misnamed or expected.takes(*VALIDATION_ERRORS)


def _likeliest_reason(context: Context, diagnostics: list[Diagnostic]) -> Diagnostic | None:
    """Return the fault that the step is most likely about, which is seldom a typo."""

    def is_typo(diagnostic: Diagnostic) -> bool:
        written = lookup(context.test.data, diagnostic.path)
        is_name = diagnostic.rule == UNKNOWN_VALUE and diagnostic.path[-1] != "jsonrpc"
        return bool(is_name and diagnostic.meant and near_miss(str(written), [diagnostic.meant]))

    ignored = (UNKNOWN_FIELD,)
    reasons = [
        diagnostic
        for diagnostic in diagnostics
        if diagnostic.rule not in ignored and not is_typo(diagnostic)
    ]
    return min(reasons, key=lambda diagnostic: "messageId" in diagnostic.lacks, default=None)
