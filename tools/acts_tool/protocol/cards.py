"""Read what an Agent Card offers. The card may be any JSON."""

import re

from acts_tool.core.values import Json, child, lookup
from acts_tool.core.wording import letters, near_miss
from acts_tool.protocol.operations import FIRST_VERSION, TRANSPORTS
from acts_tool.protocol.prose import BINDINGS

_SPELLINGS = {letters(name): known for key, known in BINDINGS.items() for name in (key, known)}


def entries_at(card: Json, *path: str) -> list[dict[str, Json]]:
    found = lookup(card, path)
    return [entry for entry in found if isinstance(entry, dict)] if isinstance(found, list) else []


def declares(card: Json, capability: str) -> bool:
    return lookup(card, ("capabilities", capability)) is True


def declared_interfaces(card: Json) -> list[dict[str, Json]]:
    return entries_at(card, "supportedInterfaces")


def declared_extensions(card: Json) -> list[dict[str, Json]]:
    return entries_at(card, "capabilities", "extensions")


def version_of(interface: Json) -> str:
    """Major.Minor: A2A gives a patch number no meaning."""
    found = re.match(r"\d+\.\d+", str(interface.get("protocolVersion")))
    return found[0] if found else ""


def is_old_interface(interface: Json) -> bool:
    return str(interface.get("protocolVersion")).startswith("0.")


def interface_for(card: Json, binding: str, version: str = FIRST_VERSION) -> Json:
    """The card's first interface of that version, else its first that is not for 0.x, or None."""
    listed = [
        entry
        for entry in declared_interfaces(card)
        if entry.get("protocolBinding") == BINDINGS[binding] and isinstance(entry.get("url"), str)
    ]
    ranked = [
        *(entry for entry in listed if version_of(entry) == version),
        *(entry for entry in listed if version_of(entry) == FIRST_VERSION),
        *(entry for entry in listed if not is_old_interface(entry)),
    ]
    return ranked[0] if ranked else None


def is_later(card: Json, binding: str) -> bool:
    """Whether the binding's interface is of a later version, and so may refuse 1.0."""
    return version_of(interface_for(card, binding) or {}) not in ("", FIRST_VERSION)


def bindings_of(card: Json) -> list[str]:
    return [binding for binding in TRANSPORTS if interface_for(card, binding)]


def served_versions(card: Json) -> list[str]:
    return list(map(version_of, declared_interfaces(card)))


def required_extensions(card: Json) -> list[str]:
    entries = declared_extensions(card)
    return [
        e["uri"] for e in entries if e.get("required") is True and isinstance(e.get("uri"), str)
    ]


def standard_binding(name: Json) -> str | None:
    """The standard binding that a name such as `json-rpc` means."""
    return _SPELLINGS.get(letters(name)) if isinstance(name, str) else None


def likely_binding(name: str) -> str | None:
    """Also by a guess, since `HTTP` or `TRPC` may be a custom binding."""
    guess = BINDINGS["rest"] if letters(name) == "http" else near_miss(name, BINDINGS.values())
    return standard_binding(name) or guess


def demands_credentials(card: Json, key: str = "securityRequirements") -> bool:
    """An empty requirement among the alternatives lets anybody in."""
    requirements = child(card, key)
    if not (isinstance(requirements, list) and requirements):
        return False
    return all(isinstance(one, dict) and one.get("schemes", one) for one in requirements)
