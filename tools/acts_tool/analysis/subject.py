"""Which requirement a test is most likely about, going by the rules that it exercises."""

from collections.abc import Iterator, Mapping

from acts_tool.language.forecast import Forecast
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import Client, RequestStep, Webhook
from acts_tool.protocol import actions
from acts_tool.protocol.rule import AllowedReply, Prediction

_OF_OPERATION = {
    actions.SEND: "send.returns-task-or-message",
    actions.STREAM: "stream.opens",
    actions.GET: "get.returns-current-task",
    actions.LIST: "list.holds-matches",
    actions.CANCEL: "cancel.returns-task",
    actions.SUBSCRIBE: "subscribe.any-live-task",
    actions.CREATE_CONFIG: "push.create-returns-config",
    actions.GET_CONFIG: "push.get-returns-config",
    actions.LIST_CONFIGS: "push.list-returns-all",
    actions.DELETE_CONFIG: "push.delete-removes",
    actions.CARD: "card.available",
    actions.EXTENDED_CARD: "extended-card.returns-card",
    actions.DELIVERIES: "webhook.payload",
}
_TELLING = (
    *("jsonrpc.", "rest.error", "grpc.", "rest.content", "time.", "history.", "get.history"),
    *("send.history", "list.", "turn.", "context.kept", "webhook.", "artifact.", "card."),
)
"""The requirements that bear on a step only if it goes out of its way to check them."""


def likely_requirement(scenario: Scenario, forecasts: Mapping[int, Forecast]) -> str | None:
    """A test sets things up first, so its last step says the most."""
    for step in reversed(scenario.steps):
        if isinstance(step, RequestStep | Webhook) and step.index in forecasts:
            return next(filter(None, _candidates(step, forecasts[step.index])), None)
        if isinstance(step, Client):
            return _OF_OPERATION.get(step.call.operation or "")
    return None


def _candidates(step: RequestStep | Webhook, forecast: Forecast) -> Iterator[str | None]:
    if isinstance(step, RequestStep) and step.outcome.names_refusal and not forecast.causes:
        yield "auth.every-request"
    if isinstance(step, RequestStep) and step.outcome.accepts_error:
        # What an agent notices last is the most particular.
        yield from (cause.requirement for cause in reversed(forecast.causes))
        yield from (each.requirement for each in forecast.refusals if each.certainty == "choice")
        if not step.outcome.accepts_success:
            yield from (each.requirement for each in forecast.refusals if each.errors)
    for each in forecast.statements:
        if isinstance(each, Prediction | AllowedReply) and str(each.requirement).startswith(
            _TELLING
        ):
            yield each.requirement if each.when in ("success", "always") else None
    yield _OF_OPERATION.get(forecast.action.operation or "")
