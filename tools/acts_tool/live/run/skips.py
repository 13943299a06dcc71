"""Why a test cannot be tried on an agent, or why its result would prove nothing of the agent."""

from collections.abc import Iterable
from contextlib import suppress
from uuid import uuid4

from acts_tool.core.values import MISSING, Json, child, show
from acts_tool.core.wording import code
from acts_tool.language import preconditions
from acts_tool.language.model import Test
from acts_tool.language.preconditions import is_about_credentials, unfit_binding, unmet_precondition
from acts_tool.language.steps import Raw, Step
from acts_tool.live.client.agent import AgentClient
from acts_tool.live.client.errors import ClientError
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.client.urls import is_local, is_private, parse_url
from acts_tool.live.run.checks import RAW_IS_ANONYMOUS, reason_for_no_verdict, refusal_name
from acts_tool.live.run.execution import Execution
from acts_tool.live.run.own_tasks import subjects_of
from acts_tool.live.run.results import ERROR, FAIL, SKIP, Problem
from acts_tool.live.run.target import Target
from acts_tool.protocol.actions import LIST
from acts_tool.protocol.cards import interface_for, required_extensions

_OPTIONS = {"insufficientAuthToken": "--insufficient-token", "otherUserTaskId": "--other-user-task"}
_WEBHOOK_HINT = "give a public one with `--webhook-listen` and `--webhook-url`"
_SAME_REQUEST_ELSEWHERE = (307, 308)
"""Frameworks answer so if the card's URL lacks a final slash. An operation follows them."""
_FORBIDDEN = 403
_SLOW_SECONDS = 1
_TURNS_TO_ALLOW = 3


def reason_not_to_run(test: Test, binding: str, target: Target) -> Problem | None:
    """Return what ends a test before its first request, if anything does."""
    client, scope, declared = target.client, test.scenario.scope, target.options.behaviors
    implied = (need.requirement for need in preconditions.runner_needs(test.scenario))
    needs = {*test.requirements, *implied}
    if reason := unmet_precondition(test, client.card, binding) or unfit_binding(test, binding):
        return Problem(SKIP, reason)
    if "live_stream" in needs:
        return Problem(SKIP, "a live exchange needs A2A 1.1")
    if test.needs_script and target.probed.is_scripted is False:
        return Problem(SKIP, preconditions.UNSCRIPTED)
    is_loopback = target.listener is None or is_local(target.listener.url)
    if "webhook_endpoint" in needs and is_loopback and not is_local(client.url):
        return Problem(SKIP, f"the agent cannot reach a webhook on loopback; {_WEBHOOK_HINT}")
    for name, option in _OPTIONS.items():
        is_due = "auth_credentials" in test.requirements or name not in scope.variables
        if is_due and scope.uses_variable(name) and not target.variables[name]:
            return Problem(SKIP, f"needs {code(option)}")
    for index, name in enumerate(test.behaviors):
        if declared is not None and name not in declared:
            message = f"the agent does not declare the behaviour {code(name)}"
            return Problem(FAIL, message, ("requires_behaviors", index))
    if test.needs_script and target.probed.is_scripted is None:
        doubt = "cannot tell whether the agent is scripted, and `--assume-scripted` is not given"
        return Problem(ERROR, client.access.masked(f"{doubt}: {target.probed.trouble}"))
    return None


def excuse_for(
    problem: Problem, step: Step | None, seconds: float, run: Execution
) -> Problem | None:
    """Return the skip or error that replaces a step's failure, if the agent is not at fault."""
    own = run.exchanges.get(step, []) if step else []
    card, turn = run.target.client.card, run.target.probed.seconds
    if problem.is_late and turn >= max(_SLOW_SECONDS, seconds / _TURNS_TO_ALLOW):
        slow = f"the agent takes {turn:.0f} s over a plain message"
        return Problem(ERROR, f"{slow}, so this test does not wait long enough for it")
    return (
        (_refused_webhook(own, run.receiver.url) if run.receiver else None)
        or _missing_extension(own, run.test, card)
        or _missing_tenant(run.exchanges, card, run.binding)
        or (_unfit_raw_request(step, own[0], run) if isinstance(step, Raw) and own else None)
    )


async def doubt_about_credentials(problem: Problem | None, run: Execution) -> Problem | None:
    """Return the skip or error that replaces a result which is owed to our credentials."""
    return await _anonymity_matters(problem, run) or await _lacks_all_permission(problem, run)


async def _anonymity_matters(problem: Problem | None, run: Execution) -> Problem | None:
    """Return a skip if the result may be owed to a raw request's lack of credentials.

    An agent may refuse an anonymous caller in any way, or hide others' tasks from it. So this asks
    for the test's task with and without the credentials, and sees whether the answers differ.
    """
    client = run.target.client
    raw = [each for each in run.sent if each.request.operation is None]
    refusals = {refusal_name(each) for each in raw if each.is_refusal}
    is_in_doubt = problem.result == FAIL if problem else bool(refusals)
    if not (is_in_doubt and raw and client.access.headers) or is_about_credentials(run.test):
        return None
    task_id = next((name for each in run.sent for name, _ in subjects_of(each)), str(uuid4()))

    async def answer(asker: AgentClient) -> str | None:
        exchange = await asker.operation(run.binding, "get_task", {"id": task_id}).read()
        return refusal_name(exchange) if exchange.is_refusal else None

    try:
        known, anonymous = await answer(client), await answer(client.with_headers({}))
    except ClientError:
        return None
    explains_it = anonymous in refusals or (problem and None in (known, anonymous))
    return Problem(SKIP, RAW_IS_ANONYMOUS) if known != anonymous and explains_it else None


async def _lacks_all_permission(problem: Problem | None, run: Execution) -> Problem | None:
    """Return an error if a test failed on status 403, and a listing of tasks gets that too."""
    is_forbidden = all(each.request.operation and each.status == _FORBIDDEN for each in run.sent)
    is_in_doubt = problem and problem.result == FAIL and run.sent and is_forbidden
    if is_in_doubt and not is_about_credentials(run.test):
        with suppress(ClientError):
            listing = await run.target.client.operation(run.binding, LIST, {"pageSize": 1}).read()
            if listing.status == _FORBIDDEN and (reason := reason_for_no_verdict(listing)):
                return Problem(ERROR, reason)
    return None


def _unfit_raw_request(step: Raw, exchange: Exchange, run: Execution) -> Problem | None:
    """Return a skip if the raw request, sent as written, cannot show what the step is about."""
    client = run.target.client
    wants_refusal = step.outcome.names_refusal or is_about_credentials(run.test)
    if client.access.tls.client_cert and wants_refusal:
        return Problem(SKIP, "a raw request carries the client certificate, so it is not anonymous")
    if exchange.status in _SAME_REQUEST_ELSEWHERE and "location" in exchange.headers:
        return Problem(SKIP, "the agent redirects the request, and a raw one follows no redirect")
    found = client.card_exchange
    is_elsewhere = found and found.request.url != exchange.request.url
    if step.call.operation == "get_agent_card" and exchange.is_refusal and is_elsewhere:
        return Problem(SKIP, "a raw request asks for the card at another address than it has")
    return None


def _refused_webhook(exchanges: Iterable[Exchange], webhook_url: str) -> Problem | None:
    """Return a skip if the agent refused our webhook for its private address."""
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


def _missing_extension(exchanges: Iterable[Exchange], test: Test, card: Json) -> Problem | None:
    """Return a skip if we were refused for lack of a required extension, as A2A 3.3.4 demands."""
    required = required_extensions(card)
    for exchange in exchanges:
        if exchange.error_name == "ExtensionSupportRequiredError":
            known = repr((exchange.request.headers, test.preconditions.get("extensions")))
            if lacking := [uri for uri in required if uri not in known]:
                option = f"--header 'A2A-Extensions: {','.join(required)}'"
                hint = f"; activate it with `{option}`" if exchange.request.operation else ""
                return Problem(SKIP, f"the agent requires the extension {code(lacking[0])}{hint}")
    return None


def _missing_tenant(steps: Iterable[Step], card: Json, binding: str) -> Problem | None:
    """Return a skip if a raw request lacks the tenant (A2A 8.3.2), which no runner may add."""
    if not (tenant := (interface_for(card, binding) or {}).get("tenant")):
        return None
    for call in (step.call for step in steps if isinstance(step, Raw) and step.call.facts.rpc):
        if "tenant" not in call.url_params and child(call.params, "tenant") is MISSING:
            message = "a raw request is sent as written, without the interface's tenant"
            return Problem(SKIP, f"{message} {show(tenant)}")
    return None
