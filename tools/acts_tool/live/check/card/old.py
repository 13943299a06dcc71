"""Tell which version of A2A a card is written for, and read the fields of 0.x."""

from acts_tool.core.types import Type
from acts_tool.core.values import Json
from acts_tool.protocol import v0_3
from acts_tool.protocol.cards import (
    declared_interfaces,
    entries_at,
    is_old_interface,
    served_versions,
    standard_binding,
    version_of,
)
from acts_tool.protocol.model import BUILT_IN_VERSIONS, built_in_model
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.prose import BINDINGS

SCHEME_OF_TYPE = {
    "apiKey": "apiKeySecurityScheme",
    "http": "httpAuthSecurityScheme",
    "oauth2": "oauth2SecurityScheme",
    "openIdConnect": "openIdConnectSecurityScheme",
    "mutualTLS": "mtlsSecurityScheme",
}
OLD_MODES = {"text": "text/plain", "data": "application/json", "file": "application/octet-stream"}
"""The media type for each kind of part, since many old cards give those kinds as modes."""


def has_old_form(card: dict[str, Json]) -> bool:
    """Tell whether the card has 0.x's `url` in place of `supportedInterfaces`."""
    return "url" in card and not card.get("supportedInterfaces")


def is_old_agent(card: dict[str, Json]) -> bool:
    """Tell whether the card offers nothing but A2A 0.x."""
    if declared := declared_interfaces(card):
        return all(map(is_old_interface, declared))
    return has_old_form(card) and (is_old_interface(card) or not version_of(card))


def card_version(card: dict[str, Json]) -> str:
    """Return the version that the card is held to: the newest known one that it declares."""
    if has_old_form(card) and version_of(card) in ("0.2", v0_3.VERSION):
        return v0_3.VERSION
    return max({FIRST_VERSION, *served_versions(card)}.intersection(BUILT_IN_VERSIONS))


def card_type(card: dict[str, Json]) -> Type:
    """Return the AgentCard type of the card's version, or of 1.0 for an older card."""
    return built_in_model(max(card_version(card), FIRST_VERSION)).type("AgentCard")


def old_interfaces(card: dict[str, Json]) -> list[dict[str, Json]]:
    """Return a 0.x card's distinct interfaces in 1.0's form, the preferred one first."""
    main = {"url": card.get("url"), "transport": card.get("preferredTransport")}
    found = {}
    for entry in [main, *entries_at(card, "additionalInterfaces")]:
        if entry.get("url") is not None:
            written = entry.get("transport") or BINDINGS["jsonrpc"]
            binding = standard_binding(written) or written
            found[repr((entry["url"], binding))] = {"url": entry["url"], "protocolBinding": binding}
    return list(found.values())


def old_addresses(card: dict[str, Json]) -> dict[str, str]:
    """Return the first URL that serves 0.x on each standard binding, from a card of either form."""
    declared = declared_interfaces(card)
    old = list(filter(is_old_interface, declared)) if declared else old_interfaces(card)
    return {
        binding: interface["url"]
        for interface in reversed(old)
        for binding, name in BINDINGS.items()
        if interface.get("protocolBinding") == name and isinstance(interface.get("url"), str)
    }


def is_unwrapped(requirement: Json) -> bool:
    """Tell whether a security requirement maps names straight to scopes, as before 1.0."""
    return (
        isinstance(requirement, dict)
        and bool(requirement)
        and all(isinstance(scopes, list) for scopes in requirement.values())
    )
