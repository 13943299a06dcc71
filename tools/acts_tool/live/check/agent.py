"""`check`: a verdict on any agent, from its card and a few requests on each binding."""

import asyncio
from typing import TYPE_CHECKING

from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json, child
from acts_tool.core.wording import code, listed
from acts_tool.live.check import auth, bad_requests, probes
from acts_tool.live.check.a2ui.declaration import A2UI
from acts_tool.live.check.card.migrate import migrate
from acts_tool.live.check.card.old import has_old_form
from acts_tool.live.check.card.rules import check_card
from acts_tool.live.check.card.signatures import BAD_SIGNATURE, SIGNATURE, verify
from acts_tool.live.check.extensions import ExtensionOptions, Extensions
from acts_tool.live.check.interfaces import is_old_agent, usable_interfaces
from acts_tool.live.check.judging import outcome_of
from acts_tool.live.check.metadata import check_metadata
from acts_tool.live.check.old_agent import check_old_agent
from acts_tool.live.check.session import Session
from acts_tool.live.check.verdict import Outcome, Verdict
from acts_tool.live.client.access import Access
from acts_tool.live.client.agent import AgentClient
from acts_tool.live.client.discovery import connect
from acts_tool.live.client.errors import CardNotFound, ClientError
from acts_tool.live.client.monitor import Monitor
from acts_tool.protocol.cards import declared_interfaces
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.prose import CARD_PATH, OLD_CARD_PATH

if TYPE_CHECKING:
    from joserfc.jwk import Key

_MOST_TIMEOUTS = 2
_PROBES = {
    "send": probes.send,
    "stream": probes.stream,
    "get": probes.get,
    "list": probes.list_tasks,
    "subscribe": probes.subscribe,
    "cancel": probes.cancel,
    "ended-task": bad_requests.ended_task,
    "unknown-task": bad_requests.unknown_task,
    "version": bad_requests.version,
    "capabilities": bad_requests.capabilities,
    "invalid-request": bad_requests.invalid_request,
    "extended-card": auth.extended_card,
}


async def check_agent(
    url: str,
    access: Access,
    timeout: float,
    text: str,
    transports: tuple[str, ...] = (),
    wanted: ExtensionOptions = ExtensionOptions(),  # noqa: B008 (it is frozen)
    keys: "list[Key] | None" = None,
) -> Verdict:
    verdict = Verdict(access.masked)
    try:
        client = await connect(url, access, timeout)
    except CardNotFound as error:  # A2A lets an agent publish its card anywhere
        raise ToolError(f"{error}; if the card is elsewhere, give its URL") from None
    card = migrate(client.card).card if has_old_form(client.card) else client.card
    _check_card(client, card, url, keys, verdict)
    for outcome in await check_metadata(client, card):
        verdict.add("auth-metadata", outcome)
    extensions = Extensions(card, wanted)
    extensions.announce(verdict)
    if is_old_agent(client.card):
        has_round_trip = is_excused = await check_old_agent(
            client, text, transports, extensions, verdict
        )
    else:
        monitor = Monitor(card, absence=lambda _: "certain")  # an id is the agent's, or made up
        sessions = [
            Session(client, binding, verdict, extensions, monitor, {"text": text})
            for binding in _bindings(client, transports, verdict)
        ]
        await asyncio.gather(*(session.run("access", auth.enter) for session in sessions))
        sessions = [session for session in sessions if not session.is_too_new]
        # One at a time: an agent may work on one message at a time, and each has its timeout.
        for session in filter(lambda session: session.is_open, sessions):
            session.is_slow = any(other.is_slow and other.is_open for other in sessions)
            for name, probe in _PROBES.items():
                if sum(other.timeouts for other in sessions if other.is_open) >= _MOST_TIMEOUTS:
                    rest = Outcome("skip", "this and the later checks: the agent does not answer")
                    verdict.add(name, rest, session.binding)
                    break
                await session.run(name, probe)
        has_round_trip = any(session.has_round_trip for session in sessions)
        is_excused = bool(sessions) and all(s.has_round_trip or s.is_excused for s in sessions)
    extensions.conclude(verdict, has_round_trip)
    if not is_excused:
        where = "some binding" if has_round_trip else "any binding"
        verdict.incomplete = f"no message got an answer on {where}"
    return verdict


def _check_card(
    client: AgentClient, card: Json, url: str, keys: "list[Key] | None", verdict: Verdict
) -> None:
    """`card` is the client's, or what that becomes in 1.0."""
    exchange = client.card_exchange
    place, lines = (str(exchange.request.url), exchange.lines) if exchange else (url, [])
    outcomes = []
    for found in [*check_card(card, url), *verify(client.card, keys)]:
        outcome = outcome_of(found)._replace(exchange=lines, cause=(found.path, found.message))
        if found.rule is SIGNATURE:
            verdict.add("signature", Outcome("pass" if keys else "skip", outcome.message))
        elif found.rule in (A2UI, BAD_SIGNATURE) and found.severity == "error":
            outcomes.append(outcome._replace(result="fail"))
        elif card is not client.card:  # 1.0's requirements do not bind it
            outcomes.append(outcome._replace(result="warn", requirement=None))
        elif found.severity != "note":
            outcomes.append(outcome)
    if place.endswith(OLD_CARD_PATH) and place != url and card is client.card:
        message = f"the card is at {OLD_CARD_PATH}, and clients look at {CARD_PATH}"
        outcomes.append(Outcome("warn", message, "card.well-known-path"))
    if all(outcome.result != "fail" for outcome in outcomes):
        version = "0.3 or older" if is_old_agent(client.card) else FIRST_VERSION
        words = f"{code(card.get('name'))}, an agent of A2A {version}, at {place}"
        outcomes.insert(0, Outcome("pass", words))
    for outcome in outcomes:
        verdict.add("card", outcome)


def _bindings(client: AgentClient, transports: tuple[str, ...], verdict: Verdict) -> list[str]:
    """Those to check. Any other interface is named as skipped."""
    chosen = usable_interfaces(client.card, transports)
    others = [
        f"{child(one, 'protocolBinding')} {child(one, 'protocolVersion')}"
        for one in declared_interfaces(client.card)
        if one not in chosen.values()
    ]
    if others and not transports:
        names = listed(map(code, others[:10]))
        message = f"only the first 1.0 interface of each standard binding is checked, not {names}"
        verdict.add("interfaces", Outcome("skip", message))
    bindings = []
    for binding in chosen:
        try:
            client.address(binding)
            bindings.append(binding)
        except ClientError as error:
            verdict.add("access", Outcome("skip", str(error)), binding)
    return bindings
