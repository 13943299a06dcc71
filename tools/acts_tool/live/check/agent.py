"""Give a verdict on any agent, from its card and a few requests on each binding."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json, child
from acts_tool.core.wording import code, listed
from acts_tool.live.check import auth, probes
from acts_tool.live.check.card.migrate import Migration
from acts_tool.live.check.card.old import card_version, has_old_form, is_old_agent, old_addresses
from acts_tool.live.check.card.rules import check_card
from acts_tool.live.check.card.signatures import VERIFIED, verify
from acts_tool.live.check.extensions import ExtensionOptions, Extensions
from acts_tool.live.check.metadata import check_metadata
from acts_tool.live.check.session import Session
from acts_tool.live.check.verdict import (
    Outcome,
    Verdict,
    card_outcomes,
    from_diagnostic,
    untried,
    with_pass,
)
from acts_tool.live.client.access import Access
from acts_tool.live.client.agent import AgentClient
from acts_tool.live.client.discovery import connect
from acts_tool.live.client.errors import CardNotFound, ClientError
from acts_tool.live.client.monitor import Monitor
from acts_tool.live.client.old import OLD_BINDINGS
from acts_tool.protocol import v0_3
from acts_tool.protocol.cards import declared_interfaces, usable_interfaces
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.prose import BINDINGS, CARD_PATH, ERRORS, LEGACY_METHODS, OLD_CARD_PATH
from acts_tool.protocol.versions import V1_0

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
    "ended-task": probes.ended_task,
    "unknown-task": probes.unknown_task,
    "version": probes.version,
    "capabilities": probes.capabilities,
    "invalid-request": probes.invalid_request,
    "extended-card": auth.extended_card,
}
_NOT_AT_0_3 = ("list", "version", "subscribe")  # a subscription of 0.3 need send nothing
_MAIN_METHODS = ("message/send", "message/stream", "tasks/get", "tasks/cancel", "tasks/resubscribe")
CHECK_NAMES = ("card", "signature", "access", "a2ui", *_PROBES)


async def check_agent(
    url: str,
    access: Access,
    timeout: float,
    text: str,
    transports: tuple[str, ...] = (),
    wanted: ExtensionOptions = ExtensionOptions(),  # noqa: B008 (it is frozen)
    keys: "list[Key] | None" = None,
) -> Verdict:
    """Check the agent at `url` with the message `text`, on `transports` or on each binding."""
    verdict = Verdict(access.masked)
    try:
        served = await connect(url, access, timeout)
    except CardNotFound as error:  # A2A lets an agent publish its card anywhere
        raise ToolError(f"{error}; if the card is elsewhere, give its URL") from None
    is_old = is_old_agent(served.card)
    version = v0_3.VERSION if is_old else FIRST_VERSION
    client = replace(served, card=_in_current_form(served.card))
    _check_card(served, url, version, keys, verdict)
    for outcome in await check_metadata(client):
        verdict.add("auth-metadata", outcome)
    extensions = Extensions(client.card, wanted)
    extensions.report_activated(verdict)
    # Each id that we send is one that the agent gave, or one that we made up.
    monitor = Monitor(
        client.card, absence=lambda _: "certain", version=v0_3.V0_3 if is_old else V1_0
    )
    part, may_be_0_1 = {"text": text}, _may_be_0_1(served.card)
    sessions = [
        Session(client, binding, version, verdict, extensions, monitor, part, may_be_0_1)
        for binding in _bindings(client, version, transports, verdict)
    ]
    try:
        await _run_checks(sessions, verdict)
    finally:  # also on Ctrl-C
        await asyncio.gather(*(session.cancel_open_tasks() for session in sessions))
    has_round_trip = any(session.has_round_trip for session in sessions)
    extensions.report_checks(verdict, has_round_trip)
    for name, advice in _upgrade_checklist(served) if is_old else ():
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
            if not session.is_open or (session.is_old and name in _NOT_AT_0_3):
                continue
            if sum(other.timeouts for other in sessions if other.is_open) >= _MOST_TIMEOUTS:
                message = "this and the later checks: the agent does not answer"
                verdict.add(name, untried(message, result="skip"), session.binding)
                break
            await session.run(name, probe)


def _in_current_form(card: dict[str, Json]) -> dict[str, Json]:
    """Return the card as 1.0 writes it, with the interfaces to check marked as 1.0's."""
    if has_old_form(card):
        return Migration(card).card
    if not is_old_agent(card):
        return card
    interfaces = [
        {"url": url, "protocolBinding": BINDINGS[binding], "protocolVersion": FIRST_VERSION}
        for binding, url in sorted(old_addresses(card).items())
    ]
    return card | {"supportedInterfaces": interfaces}


def _may_be_0_1(card: dict[str, Json]) -> bool:
    """Tell whether a card of 0.x names no version that we have a model of."""
    return has_old_form(card) and is_old_agent(card) and card_version(card) != v0_3.VERSION


def _check_card(
    client: AgentClient, url: str, version: str, keys: "list[Key] | None", verdict: Verdict
) -> None:
    """Check the card and its signatures as `card` does. `version` is what the agent speaks."""
    card, exchange = client.card, client.card_exchange
    place, lines = (str(exchange.request.url), exchange.lines) if exchange else (url, [])
    has_no_model = _may_be_0_1(card)  # so it is read as migrated, and only warns
    outcomes = card_outcomes(check_card(Migration(card).card if has_no_model else card, url))
    if has_no_model:
        outcomes = [each._replace(result="warn", requirement=None) for each in outcomes]
    if place.endswith(OLD_CARD_PATH) and place != url and version == FIRST_VERSION:
        message = f"the card is at {OLD_CARD_PATH}, and clients look at {CARD_PATH}"
        outcomes.append(Outcome("warn", message, "card.well-known-path"))
    signatures = list(verify(card, keys))
    outcomes += [from_diagnostic(found) for found in signatures if found.severity != "note"]
    outcomes = [each._replace(exchange=lines) for each in outcomes]
    words = f"{code(card.get('name'))}, an agent of A2A {version}, at {place}"
    for outcome in with_pass(outcomes, words):
        verdict.add("card", outcome)
    for found in (found for found in signatures if found.severity == "note"):
        message = from_diagnostic(found).message
        verdict.add("signature", Outcome("pass" if found.rule is VERIFIED else "skip", message))


def _bindings(
    client: AgentClient, version: str, transports: tuple[str, ...], verdict: Verdict
) -> list[str]:
    """Return the bindings to check, and report each other interface as skipped."""
    chosen = usable_interfaces(client.card, transports, version)
    others = [
        code(f"{child(one, 'protocolBinding')} {child(one, 'protocolVersion')}")
        for one in declared_interfaces(client.card)
        if one not in chosen.values()
    ]
    if others and not transports:
        message = f"only the first {version} interface of each standard binding is checked"
        verdict.add("interfaces", Outcome("skip", f"{message}, not {listed(others[:10])}"))
    bindings = []
    for binding in chosen:
        if version == v0_3.VERSION and binding not in OLD_BINDINGS:
            message = "acts-tool does not speak 0.3 on gRPC"
            verdict.add("send", Outcome("skip", message, is_untried=bool(transports)), binding)
            continue
        try:
            client.address(binding)
            bindings.append(binding)
        except ClientError as error:
            verdict.add("access", untried(str(error), result="skip"), binding)
    return bindings


def _upgrade_checklist(client: AgentClient) -> Iterator[tuple[str, str]]:
    """Yield the name of each step from A2A 0.x to 1.0, with its advice."""
    new = Migration(client.card).card
    gone = [code(key) for key in client.card if key not in new and client.card[key] is not None]
    change = f"replace {listed(gone)}" if gone else "declare a 1.0 interface"
    if not (client.card_exchange and client.card_exchange.request.url.path.endswith(CARD_PATH)):
        change += f", and serve it at {CARD_PATH}"
    yield "card", f"{change}; `acts-tool card URL --migrate` helps"
    renamed = listed(f"{code(old)} to {code(LEGACY_METHODS[old])}" for old in _MAIN_METHODS)
    yield (
        "methods",
        f"rename {renamed}; add `ListTasks`; read the header A2A-Version; drop `/v1` from routes",
    )
    yield (
        "parts",
        "drop `kind` and `final`; wrap each result as `task`, `message`, `statusUpdate` or "
        "`artifactUpdate`; a file part is flat, with `raw` or `url`, `filename` and `mediaType`",
    )
    yield (
        "enums",
        "write each role and state by its proto name, such as `user` as `ROLE_USER` and "
        "`completed` as `TASK_STATE_COMPLETED`",
    )
    yield (
        "errors",
        "make an error's `data` an array of objects with `@type`, such as an ErrorInfo; "
        f"refuse an unknown version with {ERRORS['VersionNotSupportedError'].code}, and a missing "
        f"required extension with {ERRORS['ExtensionSupportRequiredError'].code}",
    )
