"""Check whom an interface answers, against the credentials that its card demands."""

from dataclasses import replace

from acts_tool.core.values import Json, child, descendants, lookup
from acts_tool.core.wording import code, listed
from acts_tool.live.check.card.rules import check_card
from acts_tool.live.check.probes import (
    ask_served,
    is_about_content,
    report_unserved,
    switch_to_data,
)
from acts_tool.live.check.session import EndOfCheck, Session, unknown_id
from acts_tool.live.check.verdict import Outcome, card_outcomes, untried
from acts_tool.live.client.agent import AgentClient
from acts_tool.live.client.exchange import Exchange
from acts_tool.protocol.actions import EXTENDED_CARD, GET, LIST, SEND, STREAM
from acts_tool.protocol.cards import demands_credentials, entries_at
from acts_tool.protocol.prose import ERRORS
from acts_tool.protocol.wire import UNAUTHORIZED

_MUST_REFUSE = "auth.bad-credentials-refused"
_NEEDS_CREDENTIALS = untried(
    "it needs credentials; give them with `--token`, `--header` or `--client-cert`"
)
_GUARDED = "it refuses a caller without credentials, and answers one with them"


async def access(session: Session) -> str | None:
    """Call with and without credentials. Set `session.is_open` if the other checks can go on."""
    client, has_credentials = session.client, session.client.access.has_credentials
    own = await session.ping()
    if _is_turned_away(session, own):
        if has_credentials:
            raise session.end(untried(f"it refuses your credentials: {own.refusal_words}"), own)
        _compare_with_card(session, own)
        raise session.end(_NEEDS_CREDENTIALS, own)
    anonymous = await _as_stranger(session, GET, {"id": unknown_id()}) if has_credentials else own
    session.is_open = True
    is_guarded = not anonymous or _is_turned_away(session, anonymous)
    if anonymous and not is_guarded and anonymous.is_refusal and not _is_answer(anonymous):
        is_guarded = anonymous.error_kind != own.error_kind
        if is_guarded:
            message = f"a call without credentials gets {anonymous.refusal_words}, and no 401"
            session.warn(message, anonymous)
    if anonymous and is_guarded:
        _compare_with_card(session, anonymous)
    is_shut_out = not anonymous and client.access.tls.client_cert and not client.access.headers
    if demands_credentials(client.card) and not is_shut_out:
        return await _try_demand(session)
    if is_guarded:
        return _GUARDED
    if not (anonymous and _is_answer(anonymous)):
        raise session.skip(f"a get of an unknown task shows nothing: {own.refusal_words}")
    if skills := list(filter(demands_credentials, entries_at(client.card, "skills"))):
        names = listed(code(skill.get("id")) for skill in skills[:5])
        message = f"a call without credentials is answered, though skills demand them: {names}"
        advice = "no request can pick a skill, so check them yourself"
        raise session.end(Outcome("warn", f"{message}; {advice}"))
    return f"it answers {session.method_name(GET)} without credentials, and demands none"


def _is_answer(ping: Exchange) -> bool:
    """Tell whether the agent itself looked at a get of an unknown task."""
    return not ping.is_refusal or ping.error_name == "TaskNotFoundError"


def _is_turned_away(session: Session, exchange: Exchange) -> bool:
    """Tell whether a reply asks for credentials. On JSON-RPC, a code of the agent's own may."""
    if exchange.status in UNAUTHORIZED:
        return True
    is_own_code = exchange.error is not None and exchange.error_name not in list(ERRORS)
    return is_own_code and session.binding == "jsonrpc" and demands_credentials(session.client.card)


async def _as_stranger(
    session: Session, operation: str, params: Json, client: AgentClient | None = None
) -> Exchange | None:
    """Call as `client`, or without credentials. Return None for a login page or a TLS refusal."""
    call = session.prepare(operation, params, client=client or session.client.without_credentials())
    count = len(session.outcomes)
    try:
        return await session.read(call, stop_after=1)
    except EndOfCheck:
        is_handshake = not call.exchange.status and session.client.access.tls.client_cert
        if not (is_handshake or "fail" in session.results_for(call.exchange)):
            raise
        del session.outcomes[count:]
        return None


async def _try_demand(session: Session) -> str | None:
    """Check that nothing is served without the credentials that the card demands."""
    sent = await _as_stranger(session, SEND, session.message(waits=False))
    if sent and switch_to_data(session, sent):
        sent = await _as_stranger(session, SEND, session.message(waits=False))
    replies = {SEND: sent}
    if session.offers("streaming"):
        replies[STREAM] = await _as_stranger(session, STREAM, session.message())
    if not session.client.is_old:
        replies[LIST] = await _as_stranger(session, LIST, {"contextId": unknown_id()})
    for operation, exchange in replies.items():
        if exchange and not exchange.is_refusal:
            name = session.method_name(operation)
            message = f"the card demands credentials, but {name} is served without them"
            session.record(Outcome("fail", message, _MUST_REFUSE), exchange)
            break
    if sent and (sent.is_unserved or not sent.is_refusal):
        return None  # it has failed, or `send` will
    if sent and is_about_content(sent) and sent.status not in UNAUTHORIZED:
        message = f"a message without credentials gets {sent.refusal_words}, and no 401"
        raise session.end(Outcome("warn", message), sent)
    access = session.client.access
    if sent and not access.has_credentials:
        session.is_open = False
        raise session.end(_NEEDS_CREDENTIALS, sent)
    is_let_in_anyway = access.tls.client_cert and _certificate_will_do(session.client.card)
    if access.headers and not is_let_in_anyway:
        await _try_wrong_credentials(session)
    return _GUARDED


def _certificate_will_do(card: Json) -> bool:
    """Tell whether the card lets in a caller that has a client certificate and nothing else."""

    def is_mtls(name: str) -> bool:
        return isinstance(lookup(card, ("securitySchemes", name, "mtlsSecurityScheme")), dict)

    alternatives = [one.get("schemes") for one in entries_at(card, "securityRequirements")]
    return any(isinstance(names, dict) and all(map(is_mtls, names)) for names in alternatives)


async def _try_wrong_credentials(session: Session) -> None:
    """Check that no message is served with a made-up value in each credential header."""
    access = session.client.access
    wrong = {
        name: " ".join([*value.split()[:-1], "acts-tool-invalid"])
        for name, value in access.headers.items()
    }
    forged = replace(access, headers=wrong, other_secrets=access.secrets)
    client = replace(session.client, access=forged)
    ping = await _as_stranger(session, GET, {"id": unknown_id()}, client)
    if not (ping and _is_answer(ping)):
        return
    exchange = await _as_stranger(session, SEND, session.message(waits=False), client)
    if exchange and not exchange.is_refusal:
        message = "a message with made-up credentials is served"
        session.record(Outcome("fail", message, _MUST_REFUSE), exchange)


def _compare_with_card(session: Session, refusal: Exchange) -> None:
    """Warn where a demand for credentials differs from what the card declares."""
    card = session.client.card
    schemes = child(card, "securitySchemes")
    challenge = refusal.headers.get("www-authenticate", "")
    wanted = challenge.partition(" ")[0].rstrip(",")
    if not (isinstance(schemes, dict) and schemes):
        what = f"{code(wanted)} credentials" if wanted else "credentials"
        message = f"it demands {what}, but its card declares no `securitySchemes`"
        session.warn(message, refusal, "auth.every-request")
        return
    if not demands_credentials(card):
        message = "it demands credentials, but no `securityRequirements` of its card says so"
        session.warn(message, refusal, "auth.every-request")
    declared = _http_schemes(schemes)
    if wanted.lower() in ("basic", "bearer", "digest") and not any(
        name in challenge.lower() for name in declared
    ):
        message = f"it demands {code(wanted)} credentials, which its card does not declare"
        session.warn(message, refusal, "auth.every-request")
    elif declared and not challenge and refusal.status == 401 and session.binding != "grpc":
        session.warn("its 401 has no WWW-Authenticate header", refusal, "auth.challenge")


def _http_schemes(schemes: dict[str, Json]) -> set[str]:
    """Return the words that an Authorization header may start with, by the card's schemes."""
    words = set()
    for at, value in descendants(schemes):
        if at[1:] == ("httpAuthSecurityScheme", "scheme"):
            words.add(str(value).lower())
        elif at[1:] in (("oauth2SecurityScheme",), ("openIdConnectSecurityScheme",)):
            words.add("bearer")
    return words


async def extended_card(session: Session) -> str | None:
    """Check that the extended card is refused without credentials, and valid with them."""
    if not session.offers("extendedAgentCard"):
        return None
    exchange = await _as_stranger(session, EXTENDED_CARD, {})
    if exchange and not exchange.is_refusal:
        message = "the extended card is given to a caller without credentials"
        raise session.end(Outcome("fail", message, "extended-card.needs-authentication"), exchange)
    if not session.client.access.has_credentials:
        if exchange and exchange.is_unserved:
            report_unserved(session, exchange)
        return "it is refused without credentials"
    exchange = await ask_served(session, EXTENDED_CARD, {})
    card = exchange.body if isinstance(exchange.body, dict) else {}
    for outcome in card_outcomes(check_card(card, str(session.client.url))):
        session.record(outcome, exchange)
    return "it is refused without credentials, and given with them"
