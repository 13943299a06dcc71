"""Check a card's security schemes, and the requirements that name them."""

import re
from collections.abc import Iterator

from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.types import Type
from acts_tool.core.values import Json, KeyPath, child, lookup
from acts_tool.core.wording import code, suggestion
from acts_tool.live.check.card.addresses import UNREACHABLE, check_endpoint
from acts_tool.protocol.mismatches import MISSING_FIELD, UNKNOWN_VALUE

DEPRECATED = Rule(
    "deprecated",
    "warning",
    "A2A still has this, and advises against it.",
    "Clients may not support it.",
    "",
)

_MODEL = "data.same-model"
_LOCATIONS = ("header", "query", "cookie")
_HTTP_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_TOKEN_FORMATS = ("jwt", "token", "oauth2", "apikey", "http", "https")
"""What people write for an HTTP scheme, though no Authorization header usually starts so."""
_DEPRECATED_FLOWS = {"implicit": "authorizationUrl", "password": "tokenUrl"}
"""Each deprecated flow with the URL that it needs, which the proto does not mark as required."""


def check_security(
    value: dict[str, Json], of: Type, at: KeyPath, served_from: str | None
) -> Iterator[Diagnostic]:
    """Check one object at any depth within `securitySchemes`."""
    for name in of.fields:
        if name.endswith("Url"):
            yield from check_endpoint(value.get(name), (*at, name), served_from, _MODEL)
    if of.name == "APIKeySecurityScheme":
        yield from _api_key(value, at)
    elif of.name == "HTTPAuthSecurityScheme":
        yield from _http_scheme(value.get("scheme"), (*at, "scheme"))
    elif of.name == "OAuthFlows":
        yield from _flows(value, at)


def _api_key(scheme: dict[str, Json], at: KeyPath) -> Iterator[Diagnostic]:
    location, name = scheme.get("location"), scheme.get("name")
    if isinstance(location, str) and location and location not in _LOCATIONS:
        message = f"an API key cannot be sent in {code(location)}"
        hint = suggestion(location, _LOCATIONS)
        yield UNKNOWN_VALUE.at((*at, "location"), message, hint, requirement=_MODEL)
    is_token = not (isinstance(name, str) and name) or _HTTP_TOKEN.fullmatch(name)
    if location in ("header", "cookie") and not is_token:
        message = f"{code(name)} cannot be the name of a {location}"
        yield UNKNOWN_VALUE.at((*at, "name"), message, requirement=_MODEL)


def _http_scheme(name: Json, at: KeyPath) -> Iterator[Diagnostic]:
    if not (isinstance(name, str) and name):
        return
    is_token = bool(_HTTP_TOKEN.fullmatch(name))
    if not is_token or name.lower() in _TOKEN_FORMATS:
        message = f"{code(name)} is not an HTTP authentication scheme"
        hint = "write the first word of the Authorization header, such as `Bearer`"
        requirement = None if is_token else _MODEL
        yield UNKNOWN_VALUE.at(at, message, hint, is_warning=is_token, requirement=requirement)


def _flows(flows: dict[str, Json], at: KeyPath) -> Iterator[Diagnostic]:
    for name, url in _DEPRECATED_FLOWS.items():
        if not isinstance(flows.get(name), dict):
            continue
        hint = "use `authorizationCode` with PKCE"
        yield DEPRECATED.at((*at, name), f"the {name} flow is deprecated", hint, on_key=True)
        if not flows[name].get(url):
            message = f"the {name} flow needs {code(url)}"
            yield MISSING_FIELD.at((*at, name), message, on_key=True, requirement=_MODEL)


def check_requirement(card: Json, requirement: Json, at: KeyPath) -> Iterator[Diagnostic]:
    """Check that a security requirement names only schemes and scopes that the card defines."""
    wanted = requirement.get("schemes")
    for name in wanted if isinstance(wanted, dict) else ():
        scheme, here = lookup(card, ("securitySchemes", name)), (*at, "schemes", name)
        if not isinstance(scheme, dict):
            message = f"`securitySchemes` does not define {code(name)}"
            broken = "card.security-requirement-shape"
            yield UNKNOWN_VALUE.at(here, message, on_key=True, requirement=broken)
            continue
        flows = lookup(scheme, ("oauth2SecurityScheme", "flows"))
        offered = [child(f, "scopes") for f in flows.values()] if isinstance(flows, dict) else []
        offered = [scopes for scopes in offered if isinstance(scopes, dict)]
        needed = child(wanted[name], "list")
        for index, scope in enumerate(needed if offered and isinstance(needed, list) else ()):
            if isinstance(scope, str) and not any(scope in scopes for scopes in offered):
                message = f"the flow of {code(name)} offers no scope {code(scope)}"
                yield UNKNOWN_VALUE.at((*here, "list", index), message, is_warning=True)


def check_extended_card(card: dict[str, Json]) -> Iterator[Diagnostic]:
    at = ("capabilities", "extendedAgentCard")
    if lookup(card, at) is True and not card.get("securitySchemes"):
        message = "the extended card needs authentication by a declared scheme, and there is none"
        requirement = "extended-card.declared-schemes"
        yield UNREACHABLE.at(at, message, is_warning=True, requirement=requirement)
