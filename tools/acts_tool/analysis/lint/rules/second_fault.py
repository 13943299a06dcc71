"""Is a request that is meant to fail wrong in one way only?"""

from collections.abc import Iterator

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.analysis.lint.rules import wrong_error
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.values import lookup
from acts_tool.core.wording import near_miss
from acts_tool.language.prediction_conflicts import decided_by, place_of
from acts_tool.language.sent import check_sent
from acts_tool.language.steps import RequestStep
from acts_tool.protocol.mismatches import UNKNOWN_FIELD, UNKNOWN_VALUE
from acts_tool.protocol.rule import Refusal
from acts_tool.protocol.rules.envelopes import VALIDATION_ERRORS

TOPIC = "Errors and refusals"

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
        elif not (unmet or causes[1:]) or not expected.names or wrong_error.diagnose(context, step):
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
