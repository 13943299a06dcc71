"""First contact with an interface: whether it answers, and to whom."""

from dataclasses import replace

from acts_tool.core.values import Json, child, descendants
from acts_tool.core.wording import code
from acts_tool.live.check.bad_requests import unknown_id
from acts_tool.live.check.card.rules import check_card
from acts_tool.live.check.judging import (
    error_name,
    is_unserved,
    outcome_of,
    refusal_words,
    rpc_name,
)
from acts_tool.live.check.probes import served
from acts_tool.live.check.session import Session
from acts_tool.live.client.exchange import Exchange
from acts_tool.protocol.cards import demands_credentials
from acts_tool.protocol.prose import ERRORS
from acts_tool.protocol.wire import UNAUTHORIZED

_HOW = "give them with `--token` or `--header`"
_MUST_REFUSE = "auth.bad-credentials-refused"


def _is_turned_away(session: Session, exchange: Exchange) -> bool:
    """JSON-RPC has no code for it, so an agent that wants credentials may use one of its own."""
    if exchange.status in UNAUTHORIZED:
        return True
    is_own_code = exchange.error is not None and error_name(exchange) not in list(ERRORS)
    return is_own_code and session.binding == "jsonrpc" and demands_credentials(session.client.card)


async def enter(session: Session) -> str | None:
    """Sets `is_open` if the other probes can go on."""
    client = session.client
    anonymous = await session.ping(client.without_credentials())
    is_guarded = _is_turned_away(session, anonymous)
    if is_guarded:
        _compare_with_card(session, anonymous)
    elif demands_credentials(client.card):
        is_guarded = await _guards_messages(session, anonymous)
    if not is_guarded:
        session.is_open = True
        if demands_credentials(client.card):
            return None  # it has failed, or `send` will: it serves no message to anybody
        return "it needs no credentials, as its card says"
    if not client.access.headers:
        session.say("warn", f"it needs credentials, so no message was tried; {_HOW}")
        if child(client.card, "securitySchemes") and demands_credentials(client.card):
            session.is_excused = True
        return "it refuses a caller without credentials"
    known = await session.ping()
    if _is_turned_away(session, known):
        session.say("warn", f"it refuses your credentials: {refusal_words(known)}", known)
        return None
    session.is_open = True
    if demands_credentials(client.card):
        await _try_other_operations(session)
        await _try_wrong_credentials(session)
    return "it refuses a caller without credentials, and serves one with them"


async def _guards_messages(session: Session, ping: Exchange) -> bool:
    """A task that does not exist proves nothing of who may see one; a message that works does."""
    if error_name(ping) != "TaskNotFoundError" and ping.is_refusal and not is_unserved(ping):
        return True
    anonymous = session.client.without_credentials()
    params = session.message() | {"configuration": {"returnImmediately": True}}
    exchange = await session.read(session.prepare("send_message", params, client=anonymous))
    if not exchange.is_refusal:
        message = "the card demands credentials, but a message without them is served"
        session.say("fail", message, exchange, _MUST_REFUSE)
    return exchange.is_refusal and not is_unserved(exchange)


async def _try_other_operations(session: Session) -> None:
    anonymous = session.client.without_credentials()
    requests = {"list_tasks": {"contextId": unknown_id()}, "send_message": session.message()}
    if session.offers("streaming"):
        requests["send_streaming_message"] = session.message()
    for operation, params in requests.items():
        call = session.prepare(operation, params, client=anonymous)
        if not (exchange := await session.read(call, stop_after=1)).is_refusal:
            message = (
                f"the card demands credentials, but {rpc_name(operation)} is served without them"
            )
            session.say("fail", message, exchange, _MUST_REFUSE)


async def _try_wrong_credentials(session: Session) -> None:
    access = session.client.access
    wrong = {
        name: " ".join([*value.split()[:-1], "acts-tool-invalid"])
        for name, value in access.headers.items()
    }
    access = replace(access, headers=wrong, other_secrets=access.secrets)
    client = replace(session.client, access=access)
    if error_name(await session.ping(client)) != "TaskNotFoundError":
        return
    params = session.message() | {"configuration": {"returnImmediately": True}}
    exchange = await session.read(session.prepare("send_message", params, client=client))
    if not exchange.is_refusal:
        session.say("fail", "a message with made-up credentials is served", exchange, _MUST_REFUSE)


def _compare_with_card(session: Session, refusal: Exchange) -> None:
    card = session.client.card
    schemes = child(card, "securitySchemes")
    challenge = refusal.headers.get("www-authenticate", "")
    wanted = challenge.partition(" ")[0].rstrip(",")
    if not (isinstance(schemes, dict) and schemes):
        what = f"{code(wanted)} credentials" if wanted else "credentials"
        message = f"it demands {what}, but its card declares no `securitySchemes`"
        session.say("warn", message, refusal, "auth.every-request")
        return
    if not demands_credentials(card):
        message = "it demands credentials, but no `securityRequirements` of its card says so"
        session.say("warn", message, refusal, "auth.every-request")
    declared = _http_schemes(schemes)
    if wanted.lower() in ("basic", "bearer", "digest") and not any(
        name in challenge.lower() for name in declared
    ):
        message = f"it demands {code(wanted)} credentials, which its card does not declare"
        session.say("warn", message, refusal, "auth.every-request")
    elif declared and not challenge and refusal.status == 401 and session.binding != "grpc":
        session.say("warn", "its 401 has no WWW-Authenticate header", refusal, "auth.challenge")


def _http_schemes(schemes: dict[str, Json]) -> set[str]:
    """The words that an Authorization header may start with."""
    words = set()
    for at, value in descendants(schemes):
        if at[1:] == ("httpAuthSecurityScheme", "scheme"):
            words.add(str(value).lower())
        elif at[1:] in (("oauth2SecurityScheme",), ("openIdConnectSecurityScheme",)):
            words.add("bearer")
    return words


async def extended_card(session: Session) -> str | None:
    if not session.offers("extendedAgentCard"):
        return None
    anonymous = session.client.without_credentials()
    exchange = await session.read(session.prepare("get_extended_agent_card", {}, client=anonymous))
    if not exchange.is_refusal:
        message = "the extended card is given to a caller without credentials"
        session.say("fail", message, exchange, "extended-card.needs-authentication")
        return None
    if not session.client.access.headers:
        return "it is refused without credentials"
    exchange = await served(session, "get_extended_agent_card", {})
    for found in check_card(exchange.body, str(session.client.url)):
        if found.severity != "note":
            session.note(outcome_of(found), exchange)
    return "it is refused without credentials, and given with them"
