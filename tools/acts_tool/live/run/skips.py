"""Why a test cannot be tried on an agent, or why its failure would not be the agent's."""

from collections.abc import Iterable, Mapping

from acts_tool.core.values import MISSING, Json, child, show
from acts_tool.core.wording import code
from acts_tool.language.model import Test
from acts_tool.language.preconditions import (
    UNSCRIPTED,
    runner_needs,
    unfit_binding,
    unmet_precondition,
)
from acts_tool.language.steps import Raw, Step
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.client.urls import is_local, is_private, parse_url
from acts_tool.live.run.results import FAIL, SKIP, Problem
from acts_tool.live.run.target import Target
from acts_tool.protocol.cards import interface_for, required_extensions

_OPTIONS = {"insufficientAuthToken": "--insufficient-token", "otherUserTaskId": "--other-user-task"}
_WEBHOOK_HINT = "give a public one with `--webhook-listen` and `--webhook-url`"


def obstacle(
    test: Test, binding: str, target: Target, from_runner: Mapping[str, str | None]
) -> Problem | None:
    client, scope = target.client, test.scenario.scope
    needs = {*test.requirements, *(need.requirement for need in runner_needs(test.scenario))}
    if reason := unmet_precondition(test, client.card, binding) or unfit_binding(test, binding):
        return Problem(SKIP, reason)
    if "live_stream" in needs:
        return Problem(SKIP, "a live exchange needs A2A 1.1")
    if target.is_unscripted and test.needs_script:
        return Problem(SKIP, UNSCRIPTED)
    is_loopback = target.listener is None or is_local(target.listener.url)
    if "webhook_endpoint" in needs and is_loopback and not is_local(client.url):
        return Problem(SKIP, f"the agent cannot reach a webhook on loopback; {_WEBHOOK_HINT}")
    for name, option in _OPTIONS.items():
        is_due = "auth_credentials" in test.requirements or name not in scope.variables
        if is_due and scope.uses_variable(name) and not from_runner[name]:
            return Problem(SKIP, f"needs {code(option)}")
    for index, name in enumerate(test.behaviors):
        if target.behaviors is not None and name not in target.behaviors:
            message = f"the agent does not declare the behaviour {code(name)}"
            return Problem(FAIL, message, ("requires_behaviors", index))
    return None


def refused_webhook(exchanges: Iterable[Exchange], webhook_url: str) -> Problem | None:
    """A2A advises an agent to refuse loopback and private addresses (13.2)."""
    url = parse_url(webhook_url, "the webhook's URL")
    for exchange in exchanges if is_private(url) else ():
        request, name = exchange.request, exchange.error.name if exchange.error else MISSING
        is_about_the_request = (
            name in ("InvalidParamsError", "InvalidRequestError")
            or (name is MISSING and exchange.status in (400, 403, 422))
            or (exchange.error and url.host in str(exchange.error.message))
        )
        if is_about_the_request and webhook_url in repr((request.params, request.content)):
            message = "the agent refuses a webhook at a private address, as A2A 13.2 advises"
            return Problem(SKIP, f"{message}; {_WEBHOOK_HINT}")
    return None


def missing_extension(exchanges: Iterable[Exchange], test: Test, card: Json) -> Problem | None:
    """An agent must refuse a client that lacks an extension which its card requires (3.3.4)."""
    required = required_extensions(card)
    for exchange in exchanges:
        if exchange.error and exchange.error.name == "ExtensionSupportRequiredError":
            known = repr((exchange.request.headers, test.preconditions.get("extensions")))
            if lacking := [uri for uri in required if uri not in known]:
                option = f"--header 'A2A-Extensions: {','.join(required)}'"
                hint = f"; activate it with `{option}`" * bool(exchange.request.operation)
                return Problem(SKIP, f"the agent requires the extension {code(lacking[0])}{hint}")
    return None


def missing_tenant(steps: Iterable[Step], card: Json, binding: str) -> Problem | None:
    """A client must send the tenant (A2A 8.3.2), yet no runner may add it (ACTS 4.4)."""
    if not (tenant := (interface_for(card, binding) or {}).get("tenant")):
        return None
    for call in (step.call for step in steps if isinstance(step, Raw) and step.call.facts.rpc):
        if "tenant" not in call.url_params and child(call.params, "tenant") is MISSING:
            message = "a raw request is sent as written, without the interface's tenant"
            return Problem(SKIP, f"{message} {show(tenant)}")
    return None
