"""What the cards of A2A 0.x look like."""

from acts_tool.core.values import Json
from acts_tool.protocol.cards import declared_interfaces, is_old_interface, standard_binding
from acts_tool.protocol.prose import BINDINGS

SCHEME_OF_TYPE = {
    "apiKey": "apiKeySecurityScheme",
    "http": "httpAuthSecurityScheme",
    "oauth2": "oauth2SecurityScheme",
    "openIdConnect": "openIdConnectSecurityScheme",
    "mutualTLS": "mtlsSecurityScheme",
}
OLD_MODES = {"text": "text/plain", "data": "application/json", "file": "application/octet-stream"}
"""Kinds of part, which many old cards give as modes."""


def is_old(card: dict[str, Json]) -> bool:
    return "url" in card and not card.get("supportedInterfaces")


def old_interfaces(card: dict[str, Json]) -> list[dict[str, Json]]:
    """Those of a 0.x card, the preferred first, each once, as `url` and `protocolBinding`."""
    main = {"url": card.get("url"), "transport": card.get("preferredTransport")}
    others = card.get("additionalInterfaces")
    found = {}
    for entry in [main, *(others if isinstance(others, list) else ())]:
        if isinstance(entry, dict) and entry.get("url") is not None:
            written = entry.get("transport") or BINDINGS["jsonrpc"]
            binding = standard_binding(written) or written
            found[repr((entry["url"], binding))] = {"url": entry["url"], "protocolBinding": binding}
    return list(found.values())


def old_addresses(card: dict[str, Json]) -> dict[str, str]:
    """Where each standard binding first serves 0.x, by a card of either form."""
    declared = declared_interfaces(card)
    old = list(filter(is_old_interface, declared)) if declared else old_interfaces(card)
    return {
        binding: interface["url"]
        for interface in reversed(old)
        for binding, name in BINDINGS.items()
        if interface.get("protocolBinding") == name and isinstance(interface.get("url"), str)
    }


def is_unwrapped(requirement: Json) -> bool:
    """Whether a security requirement maps names straight to scopes, as before 1.0."""
    return (
        isinstance(requirement, dict)
        and bool(requirement)
        and all(isinstance(scopes, list) for scopes in requirement.values())
    )
