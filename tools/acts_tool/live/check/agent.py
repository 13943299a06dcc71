"""Give a verdict on any agent, from its card and a few requests on each binding."""

import asyncio
from dataclasses import replace

from acts_tool.core.errors import ToolError
from acts_tool.core.values import child
from acts_tool.core.wording import code, listed
from acts_tool.live.check import auth, probes
from acts_tool.live.check.card import old
from acts_tool.live.check.card.rules import VERIFIED, Verifier, check_card, note_unverified
from acts_tool.live.check.extensions import ExtensionOptions, Extensions
from acts_tool.live.check.session import Session
from acts_tool.live.check.verdict import Outcome, Verdict, card_outcomes, untried, with_pass
from acts_tool.live.client.access import Access
from acts_tool.live.client.agent import OLD_BINDINGS, AgentClient, connect
from acts_tool.live.client.errors import CardNotFound, ClientError
from acts_tool.live.client.exchange import Exchange
from acts_tool.protocol import cards, operations, prose, v0_3, versions
from acts_tool.protocol.judge import Judge

_MOST_TIMEOUTS = 2
_PROBES = {
    "send": probes.send,
    "stream": probes.stream,
    "get": auth.get,
    "list": probes.list_tasks,
    "subscribe": probes.subscribe,
    "cancel": probes.cancel,
    "ended-task": probes.ended_task,
    "unknown-task": probes.unknown_task,
    "version": probes.version,
    "capabilities": probes.capabilities,
    "invalid-request": probes.invalid_request,
    "extended-card": auth.extended_card,
}
_NOT_AT_0_3 = ("list", "version", "subscribe")  # a subscription of 0.3 need send nothing
CHECK_NAMES = ("card", "signature", "access", "a2ui", *_PROBES)


async def check_agent(
    url: str,
    access: Access,
    timeout: float,
    text: str,
    transports: tuple[str, ...] = (),
    wanted: ExtensionOptions = ExtensionOptions(),  # noqa: B008 (nothing changes it)
    verify: Verifier = note_unverified,
) -> Verdict:
    """Check the agent at `url` with the message `text`, on `transports` or on each binding."""
    verdict = Verdict(access.masked)
    try:
        served = await connect(url, access, timeout)
    except CardNotFound as error:  # A2A lets an agent publish its card anywhere
        raise ToolError(f"{error}; if the card is elsewhere, give its URL") from None
    card, fetched = old.in_current_form(served.card), served.card_exchange
    assert fetched
    client = replace(served, card=card, is_old=old.is_old_agent(served.card))
    _check_card(fetched, url, client.version, verify, verdict)
    verdict.add("auth-metadata", *await auth.check_metadata(client))
    extensions = Extensions(card, wanted)
    extensions.report_activated(verdict)
    # Each id that we send is one that the agent gave, or one that we made up.
    judge = Judge(v0_3.V0_3 if client.is_old else versions.V1_0, card, absence=lambda _: "certain")
    bindings, part = _bindings(client, transports, verdict), {"text": text}
    sessions = [Session(client, one, verdict, extensions, judge, part) for one in bindings]
    try:
        await _run_checks(sessions, verdict)
    finally:  # also on Ctrl-C
        await asyncio.gather(*(session.cancel_open_tasks() for session in sessions))
    has_round_trip = any(session.has_round_trip for session in sessions)
    extensions.report_checks(verdict, has_round_trip)
    if client.is_old:
        for name, advice in old.upgrade_checklist(served.card, fetched.request.url.path).items():
            verdict.add(f"1.0 {name}", Outcome("warn", advice))
    if not (has_round_trip or verdict.incomplete):
        verdict.incomplete = "no message got an answer on any binding"
    return verdict


async def _run_checks(sessions: list[Session], verdict: Verdict) -> None:
    await asyncio.gather(*(session.run("access", auth.access) for session in sessions))
    # One binding at a time: an agent may work on one message at a time, and each has its timeout.
    for session in sessions:
        session.is_slow = any(other.is_slow and other.is_open for other in sessions)
        for name, probe in _PROBES.items():
            if not session.is_open or (session.client.is_old and name in _NOT_AT_0_3):
                continue
            if sum(other.timeouts for other in sessions if other.is_open) >= _MOST_TIMEOUTS:
                message = "this and the later checks: the agent does not answer"
                verdict.add(name, untried(message, result="skip"), binding=session.binding)
                break
            await session.run(name, probe)


def _check_card(
    fetched: Exchange, url: str, version: str, verify: Verifier, verdict: Verdict
) -> None:
    """Check the card and its signatures as `card` does. `version` is what the agent speaks."""
    card, place = fetched.body, str(fetched.request.url)
    has_no_model = old.may_be_0_1(card)  # so it is read as migrated, and only warns
    outcomes = card_outcomes(check_card(old.Migration(card).card if has_no_model else card, url))
    if has_no_model:
        outcomes = [each._replace(result="warn", requirement=None) for each in outcomes]
    if place.endswith(prose.OLD_CARD_PATH) and place != url and version == operations.FIRST_VERSION:
        message = f"the card is at {prose.OLD_CARD_PATH}, and clients look at {prose.CARD_PATH}"
        outcomes.append(Outcome("warn", message, "card.well-known-path"))
    signed = list(verify(card))
    outcomes += [Outcome.of_diagnostic(each) for each in signed if each.severity != "note"]
    outcomes = [each._replace(exchange=fetched.lines) for each in outcomes]
    words = f"{code(card.get('name'))}, an agent of A2A {version}, at {place}"
    verdict.add("card", *with_pass(outcomes, words))
    for note in (each for each in signed if each.severity == "note"):
        message = Outcome.of_diagnostic(note).message
        verdict.add("signature", Outcome("pass" if note.rule is VERIFIED else "skip", message))


def _bindings(client: AgentClient, transports: tuple[str, ...], verdict: Verdict) -> list[str]:
    """Return the bindings to check, and report each other interface as skipped."""
    chosen = cards.usable_interfaces(client.card, transports, client.version)
    others = [one for one in cards.declared_interfaces(client.card) if one not in chosen.values()]
    if others and not transports:
        names = [f"{child(i, 'protocolBinding')} {child(i, 'protocolVersion')}" for i in others]
        message = f"only the first {client.version} interface of each standard binding is checked"
        message += f", not {listed(map(code, names[:10]))}"
        verdict.add("interfaces", Outcome("skip", message))
    bindings = []
    for binding in chosen:
        if client.is_old and binding not in OLD_BINDINGS:
            skipped = Outcome("skip", "acts-tool does not speak 0.3 on gRPC")
            verdict.add("send", skipped._replace(is_untried=bool(transports)), binding=binding)
            continue
        try:
            client.address(binding)
            bindings.append(binding)
        except ClientError as error:
            verdict.add("access", untried(str(error), result="skip"), binding=binding)
    return bindings
