"""Compare the card with the OpenID Connect and OAuth metadata that it points to.

No requirement of A2A rests on this, so nothing here fails. No credential is sent.
"""

from collections.abc import Iterator
from itertools import islice
from urllib.parse import urlsplit

from acts_tool.core.values import Json, child, lookup, show
from acts_tool.core.wording import code, listed
from acts_tool.live.check.card.addresses import split_url
from acts_tool.live.check.verdict import Outcome
from acts_tool.live.client.agent import AgentClient
from acts_tool.live.client.errors import ClientError

_MOST_DOCUMENTS = 5
_OIDC, _OAUTH = "openIdConnectSecurityScheme", "oauth2SecurityScheme"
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


async def check_metadata(client: AgentClient) -> list[Outcome]:
    """Fetch each metadata document that the card names, and compare it with the card."""
    card, outcomes = client.card, []
    for name, kind, url in islice(_pointers(card), _MOST_DOCUMENTS):
        whose = f"the metadata of {code(name)}"
        try:
            call = client.without_credentials().get(url, {"Accept": "application/json"})
        except ClientError as error:
            outcomes.append(Outcome("skip", f"{whose} was not read: {error}"))
            continue
        try:
            exchange = await call.read()
        except ClientError as error:
            faults = [f"cannot be read: {error}"]
        else:
            if exchange.status != 200:
                faults = [f"cannot be read: the status is {exchange.status}"]
            elif exchange.is_stream or not isinstance(exchange.body, dict):
                faults = ["is not a JSON object"]
            else:
                faults = list(_differences(card, name, kind, url, exchange.body))
        lines = call.exchange.lines
        outcomes += [Outcome("warn", f"{whose} {fault}", exchange=lines) for fault in faults]
        outcomes += [] if faults else [Outcome("pass", f"{whose} agrees with the card")]
    return outcomes


def _pointers(card: Json) -> Iterator[tuple[str, str, str]]:
    schemes = child(card, "securitySchemes")
    for name in schemes if isinstance(schemes, dict) else ():
        for kind, key in _POINTERS.items():
            if isinstance(url := lookup(schemes, (name, kind, key)), str) and split_url(url):
                yield name, kind, url


def _differences(card: Json, name: str, kind: str, url: str, found: Json) -> Iterator[str]:
    """Yield each fault of the metadata. It need not list every scope (RFC 8414, section 2)."""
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
    flows = lookup(card, ("securitySchemes", name, kind, "flows"))
    for flow_name, flow in flows.items() if isinstance(flows, dict) else ():
        if flow_name in _GRANTS and isinstance(flow, dict):
            yield from _flow_differences(flow, found)
            if _GRANTS[flow_name] not in grants:
                yield f"does not list the grant {code(_GRANTS[flow_name])}, which the card uses"


def _flow_differences(flow: dict[str, Json], found: Json) -> Iterator[str]:
    for key, endpoint in _ENDPOINTS.items():
        if flow.get(key) and flow[key] != (theirs := child(found, endpoint)):
            yield f"has {code(endpoint)} {show(theirs)}, but {code(key)} is {show(flow[key])}"
    if flow.get("pkceRequired") is True and not found.get("code_challenge_methods_supported"):
        yield "lists no PKCE method, which the card requires"
