"""Check the authentication that a card declares: whom it keeps out, and its OAuth metadata."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from acts_tool.core.values import Json, child, descendants, dict_at, show, text_at
from acts_tool.core.wording import code, listed
from acts_tool.live.check import probes
from acts_tool.live.check.card.addresses import split_url
from acts_tool.live.check.card.rules import check_card
from acts_tool.live.check.session import EndOfCheck, Session, unknown_id
from acts_tool.live.check.verdict import Outcome, card_outcomes, untried
from acts_tool.live.client.agent import AgentClient
from acts_tool.live.client.errors import ClientError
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
_CREDENTIAL = re.compile(r"([\w-]+ )?.+")
"""A header's value, with any scheme such as `Bearer ` as its group."""

_MOST_DOCUMENTS = 5
_OIDC, _OAUTH, _MTLS = "openIdConnectSecurityScheme", "oauth2SecurityScheme", "mtlsSecurityScheme"
_POINTERS = {_OIDC: "openIdConnectUrl", _OAUTH: "oauth2MetadataUrl"}
_WELL_KNOWN = ("/.well-known/openid-configuration", "/.well-known/oauth-authorization-server")
_REQUIRED = {
    _OAUTH: {"issuer": str, "response_types_supported": list},  # RFC 8414, section 2
    _OIDC: {  # OpenID Connect Discovery 1.0, section 3
        **dict.fromkeys(("issuer", "authorization_endpoint", "jwks_uri"), str),
        **dict.fromkeys(("response_types_supported", "subject_types_supported"), list),
        "id_token_signing_alg_values_supported": list,
    },
}
_DEFAULT_GRANTS = ["authorization_code", "implicit"]
_ENDPOINTS = {
    "authorizationUrl": "authorization_endpoint",
    "tokenUrl": "token_endpoint",
    "deviceAuthorizationUrl": "device_authorization_endpoint",
}
_GRANTS = {
    "authorizationCode": "authorization_code",
    "clientCredentials": "client_credentials",
    "deviceCode": "urn:ietf:params:oauth:grant-type:device_code",
    "implicit": "implicit",
    "password": "password",
}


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
    is_guarded = anonymous is None or _keeps_out(session, anonymous, own)
    is_shut_out = not anonymous and client.access.tls.client_cert and not client.access.headers
    if demands_credentials(client.card) and not is_shut_out:
        words = await _try_demand(session)
        session.answers_strangers = bool(words) and not is_guarded
        return words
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


def _keeps_out(session: Session, anonymous: Exchange, own: Exchange) -> bool:
    """Tell whether a call is refused for lack of credentials, and warn if that is done oddly."""
    if not _is_turned_away(session, anonymous):
        if _is_answer(anonymous) or anonymous.error_kind == own.error_kind:
            return False
        message = f"a call without credentials gets {anonymous.refusal_words}, and no 401"
        session.warn(message, anonymous)
    _compare_with_card(session, anonymous)
    return True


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
    if sent and probes.switch_to_data(session, sent):
        sent = await _as_stranger(session, SEND, session.message(waits=False))
    replies = [sent]
    if session.offers("streaming"):
        replies.append(await _as_stranger(session, STREAM, session.message()))
    if not session.client.is_old:
        replies.append(await _as_stranger(session, LIST, {"contextId": unknown_id()}))
    if served := [each for each in replies if each and not each.is_refusal]:
        _report_served(session, served[0])
    if sent and (sent.is_unserved or not sent.is_refusal):
        return None  # it has failed, or `send` will
    if sent and probes.is_about_content(sent) and sent.status not in UNAUTHORIZED:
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


def _report_served(session: Session, exchange: Exchange) -> None:
    name = session.method_name(str(exchange.request.operation))
    message = f"the card demands credentials, but {name} is served without them"
    session.record(Outcome("fail", message, _MUST_REFUSE), exchange)


async def get(session: Session) -> str | None:
    """Read the task back, and see that a stranger cannot."""
    if session.task and session.answers_strangers:
        exchange = await _as_stranger(session, GET, {"id": session.task.id})
        if exchange and not exchange.is_refusal:
            _report_served(session, exchange)
    return await probes.get(session)


def _certificate_will_do(card: Json) -> bool:
    """Tell whether the card lets in a caller that has a client certificate and nothing else."""
    schemes = dict_at(card, "securitySchemes")
    mtls = {name for name in schemes if isinstance(child(schemes[name], _MTLS), dict)}
    alternatives = [one.get("schemes") for one in entries_at(card, "securityRequirements")]
    return any(isinstance(names, dict) and names.keys() <= mtls for names in alternatives)


async def _try_wrong_credentials(session: Session) -> None:
    """Check that no message is served with a made-up value in each credential header."""
    headers = session.client.access.headers
    wrong = {name: _CREDENTIAL.sub(r"\1acts-tool-invalid", headers[name]) for name in headers}
    client = session.client.with_headers(wrong)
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
    schemes = dict_at(card, "securitySchemes")
    challenge = refusal.headers.get("www-authenticate", "")
    wanted = challenge.partition(" ")[0].rstrip(",")
    if not schemes:
        what = f"{code(wanted)} credentials" if wanted else "credentials"
        message = f"it demands {what}, but its card declares no `securitySchemes`"
        session.warn(message, refusal, "auth.every-request")
        return
    if not demands_credentials(card):
        message = "it demands credentials, but no `securityRequirements` of its card says so"
        session.warn(message, refusal, "auth.every-request")
    declared = _http_schemes(schemes)
    is_declared = any(name in challenge.lower() for name in declared)
    if wanted.lower() in ("basic", "bearer", "digest") and not is_declared:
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
        elif at[1:] in ((_OAUTH,), (_OIDC,)):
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
            probes.report_unserved(session, exchange)
        return "it is refused without credentials"
    exchange = await probes.ask_served(session, EXTENDED_CARD, {})
    for outcome in card_outcomes(check_card(dict_at(exchange.body), str(session.client.url))):
        session.record(outcome, exchange)
    return "it is refused without credentials, and given with them"


async def check_metadata(client: AgentClient) -> list[Outcome]:
    """Compare the card with each OpenID Connect or OAuth document that it points to.

    No requirement of A2A rests on this, so nothing here fails. No credential is sent.
    """
    schemes, outcomes = dict_at(client.card, "securitySchemes"), []
    pointers = [
        (name, kind, url)
        for name in schemes
        for kind, key in _POINTERS.items()
        if split_url(url := text_at(schemes, name, kind, key))
    ]
    for name, kind, url in pointers[:_MOST_DOCUMENTS]:
        whose = f"the metadata of {code(name)}"
        try:
            call = client.without_credentials().get(url, {"Accept": "application/json"})
        except ClientError as error:
            outcomes.append(Outcome("skip", f"{whose} was not read: {error}"))
            continue
        try:
            faults = list(_metadata_faults(await call.read(), kind, schemes[name][kind]))
        except ClientError as error:
            faults = [f"cannot be read: {error}"]
        lines = call.exchange.lines
        outcomes += [Outcome("warn", f"{whose} {fault}", exchange=lines) for fault in faults]
        outcomes += [] if faults else [Outcome("pass", f"{whose} agrees with the card")]
    return outcomes


def _metadata_faults(fetched: Exchange, kind: str, scheme: dict[str, Json]) -> Iterator[str]:
    """Yield each fault of a document. It need not list every scope (RFC 8414, section 2)."""
    found, url = fetched.body, scheme[_POINTERS[kind]]
    if fetched.status != 200:
        yield f"cannot be read: the status is {fetched.status}"
        return
    if fetched.is_stream or not isinstance(found, dict):
        yield "is not a JSON object"
        return
    written = found.get("grant_types_supported")
    grants = written if isinstance(written, list) else _DEFAULT_GRANTS
    required: dict[str, type] = dict(_REQUIRED[kind])
    if any(grant in grants for grant in _DEFAULT_GRANTS):
        required["authorization_endpoint"] = str
    if grants != ["implicit"]:
        required["token_endpoint"] = str
    if lacks := [code(key) for key, of in required.items() if not isinstance(found.get(key), of)]:
        yield f"lacks a valid {listed(lacks)}"
    for suffix in _WELL_KNOWN:
        issuer = urlsplit(url)._replace(query="").geturl().replace(suffix, "").rstrip("/")
        if suffix in url and str(found.get("issuer", issuer)).rstrip("/") != issuer:
            yield f"has the issuer {show(found['issuer'])}, but its address implies {show(issuer)}"
    for name, flow in dict_at(scheme, "flows").items():
        if name not in _GRANTS or not isinstance(flow, dict):
            continue
        for key, endpoint in _ENDPOINTS.items():
            if flow.get(key) and flow[key] != (theirs := child(found, endpoint)):
                yield f"has {code(endpoint)} {show(theirs)}, but {code(key)} is {show(flow[key])}"
        if flow.get("pkceRequired") is True and not found.get("code_challenge_methods_supported"):
            yield "lists no PKCE method, which the card requires"
        if _GRANTS[name] not in grants:
            yield f"does not list the grant {code(_GRANTS[name])}, which the card uses"
