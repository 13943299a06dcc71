"""Tell which version of A2A a card is written for, and read the fields of 0.x."""

from acts_tool.core.types import Type
from acts_tool.core.values import Json, KeyPath, child, frozen, lookup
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
from acts_tool.protocol.prose import BINDINGS, MOVED_FIELDS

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


def implied_old_fields(card: dict[str, Json]) -> set[KeyPath]:
    """Return the paths of the 0.3 fields that only repeat what the card's 1.0 fields say."""
    implied: list[tuple[KeyPath, Json]] = [
        (
            ("supportsAuthenticatedExtendedCard",),
            lookup(card, ("capabilities", "extendedAgentCard")),
        )
    ]
    old = list(filter(is_old_interface, declared_interfaces(card)))
    if old:
        flat = [{"url": one.get("url"), "transport": one.get("protocolBinding")} for one in old]
        implied += [(("url",), flat[0]["url"]), (("preferredTransport",), flat[0]["transport"])]
        implied += [(("additionalInterfaces",), some) for some in (flat, flat[1:])]
        versions = (old[0]["protocolVersion"], f"{version_of(old[0])}.0")
        implied += [(("protocolVersion",), version) for version in versions]
    skills = [(("skills", n), skill) for n, skill in enumerate(entries_at(card, "skills"))]
    for at, owner in [((), card), *skills]:
        requirements = entries_at(owner, "securityRequirements")
        implied.append(((*at, "security"), list(map(_unwrapped, requirements))))
    schemes = card.get("securitySchemes")
    for name, scheme in schemes.items() if isinstance(schemes, dict) else ():
        implied += [(("securitySchemes", name, key), value) for key, value in _flattened(scheme)]
    return {at for at, value in implied if _comparable(lookup(card, at)) == _comparable(value)}


def _unwrapped(requirement: dict[str, Json]) -> Json:
    """Return a security requirement as 0.3 writes it."""
    schemes = requirement.get("schemes", {})
    if not isinstance(schemes, dict):
        return schemes
    return {
        name: one.get("list", []) if isinstance(one, dict) else one for name, one in schemes.items()
    }


def _flattened(scheme: Json) -> list[tuple[str, Json]]:
    """Return the fields of a security scheme as 0.3 writes them."""
    old_names = {new: old for old, new in MOVED_FIELDS["APIKeySecurityScheme"].items()}
    for kind, wrapper in SCHEME_OF_TYPE.items():
        if isinstance(fields := child(scheme, wrapper), dict):
            kept = (key for key in fields if key not in SCHEME_OF_TYPE.values())
            return [("type", kind), *((old_names.get(key, key), fields[key]) for key in kept)]
    return []


def _comparable(value: Json) -> object:
    """Freeze a value, without the empty `scopes` that 0.3 writes in a flow and 1.0 leaves out."""
    if isinstance(value, dict):
        kept = (key for key in value if (key, value[key]) != ("scopes", {}))
        return {key: _comparable(value[key]) for key in kept}
    return frozen(value)
