"""Read what an Agent Card offers. The card may be any JSON."""

import re

from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json, list_at, lookup
from acts_tool.core.wording import letters, listed, near_miss
from acts_tool.protocol.operations import FIRST_VERSION, TRANSPORTS
from acts_tool.protocol.prose import BINDINGS

_SPELLINGS = {letters(name): known for key, known in BINDINGS.items() for name in (key, known)}


def entries_at(card: Json, *path: str) -> list[dict[str, Json]]:
    """Return the objects in the list at a path, or none if there is no list."""
    return [entry for entry in list_at(card, *path) if isinstance(entry, dict)]


def declares(card: Json, capability: str) -> bool:
    """Tell whether the card declares a capability, such as `streaming`."""
    return lookup(card, ("capabilities", capability)) is True


def declared_interfaces(card: Json, binding: str | None = None) -> list[dict[str, Json]]:
    entries = entries_at(card, "supportedInterfaces")
    return [i for i in entries if not binding or i.get("protocolBinding") == BINDINGS[binding]]


def declared_extensions(card: Json) -> list[dict[str, Json]]:
    return entries_at(card, "capabilities", "extensions")


def version_of(interface: Json) -> str:
    """Return the Major.Minor of `protocolVersion`, or "". A2A gives a patch number no meaning."""
    found = re.match(r"\d+\.\d+", str(interface.get("protocolVersion")))
    return found[0] if found else ""


def is_old_interface(interface: Json) -> bool:
    """Tell whether an interface is for A2A 0.x."""
    return str(interface.get("protocolVersion")).startswith("0.")


def interface_for(card: Json, binding: str, version: str = FIRST_VERSION) -> Json:
    """Return a binding's first interface at the version, else its first not for 0.x, or None."""
    offered = [i for i in declared_interfaces(card, binding) if isinstance(i.get("url"), str)]
    ranked = [entry for entry in offered if version_of(entry) == version]
    ranked += [entry for entry in offered if version_of(entry) == FIRST_VERSION]
    ranked += [entry for entry in offered if not is_old_interface(entry)]
    return ranked[0] if ranked else None


def usable_interfaces(
    card: Json, wanted: tuple[str, ...] = (), version: str = FIRST_VERSION
) -> dict[str, Json]:
    """Return the interface of each standard binding, or each wanted one, in the card's order.

    Raise ToolError, which names `version`, if the card lacks a wanted one.
    """
    found = {name: one for name in wanted or BINDINGS if (one := interface_for(card, name))}
    if lacking := [binding for binding in wanted if binding not in found]:
        raise ToolError(f"the card offers no A2A {version} interface for {listed(lacking)}")
    return dict(sorted(found.items(), key=lambda entry: declared_interfaces(card).index(entry[1])))


def is_later(card: Json, binding: str) -> bool:
    """Tell whether the binding's interface is of a later version, and so may refuse 1.0."""
    return version_of(interface_for(card, binding) or {}) not in ("", FIRST_VERSION)


def bindings_of(card: Json) -> list[str]:
    """Return the standard bindings that the card offers at 1.0 or later."""
    return [binding for binding in TRANSPORTS if interface_for(card, binding)]


def served_versions(card: Json) -> list[str]:
    """Return the Major.Minor of each interface, in the card's order."""
    return list(map(version_of, declared_interfaces(card)))


def required_extensions(card: Json) -> list[str]:
    uris = (each.get("uri") for each in declared_extensions(card) if each.get("required") is True)
    return [uri for uri in uris if isinstance(uri, str)]


def standard_binding(name: Json) -> str | None:
    """Return the standard binding that a name such as `json-rpc` means, or None."""
    return _SPELLINGS.get(letters(name)) if isinstance(name, str) else None


def likely_binding(name: str) -> str | None:
    """Guess which standard binding a name such as `HTTP` is meant to be."""
    guess = BINDINGS["rest"] if letters(name) == "http" else near_miss(name, BINDINGS.values())
    return standard_binding(name) or guess


def demands_credentials(card: Json, key: str = "securityRequirements") -> bool:
    """Tell whether a card or a skill demands credentials. An empty alternative lets anybody in."""
    ways = list_at(card, key)
    return bool(ways) and all(isinstance(way, dict) and way.get("schemes", way) for way in ways)
