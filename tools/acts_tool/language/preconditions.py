"""What an Agent Card offers, and whether that suits a test. The card may be any JSON."""

import re

from acts_tool.language.model import Test
from acts_tool.language.vocabulary import FIRST_VERSION, TRANSPORTS
from acts_tool.protocol.prose import BINDINGS
from acts_tool.values import MISSING, Json, child, lookup, same, show
from acts_tool.wording import code


def _entries(card: Json, *path: str) -> list[dict[str, Json]]:
    found = lookup(card, path)
    return [entry for entry in found if isinstance(entry, dict)] if isinstance(found, list) else []


def _version(interface: Json) -> str:
    """Major.Minor: A2A gives a patch number no meaning."""
    found = re.match(r"\d+\.\d+", str(interface.get("protocolVersion")))
    return found[0] if found else ""


def interface_for(card: Json, binding: str, version: str = FIRST_VERSION) -> Json:
    """The card's first interface of that version, else its first that is not for 0.x, or None."""
    listed = [
        entry
        for entry in _entries(card, "supportedInterfaces")
        if entry.get("protocolBinding") == BINDINGS[binding] and isinstance(entry.get("url"), str)
    ]
    ranked = [
        *(entry for entry in listed if _version(entry) == version),
        *(entry for entry in listed if _version(entry) == FIRST_VERSION),
        *(entry for entry in listed if not _version(entry).startswith("0.")),
    ]
    return ranked[0] if ranked else None


def bindings_of(card: Json) -> list[str]:
    return [binding for binding in TRANSPORTS if interface_for(card, binding)]


def asks_for_credentials(card: Json) -> bool:
    values = [child(card, key) for key in ("securitySchemes", "securityRequirements")]
    return all(value is not MISSING and value for value in values)


def unmet_precondition(test: Test, card: Json) -> str | None:
    """Why the test does not apply to an agent with this card, on any binding."""
    wanted = test.preconditions
    for name, value in test.capabilities.items():
        declared = lookup(card, ("capabilities", name))
        if not isinstance(value, bool):
            if not same(value, declared):
                return f"needs the capability {code(name)} to be {show(value)}"
        elif value != (declared is True or (name == "extensions" and _is_filled(declared))):
            return f"needs an agent {'with' if value else 'without'} the capability {code(name)}"
    if wanted.get("authentication", asks_for_credentials(card)) != asks_for_credentials(card):
        kind = "credentials" if wanted["authentication"] else "no credentials"
        return f"needs an agent whose card asks for {kind}"
    offers: dict[str, tuple[list[Json], list[Json]]] = {
        "the skill": (
            [skill.get("id") for skill in wanted.get("skills", ())],
            [skill.get("id") for skill in _entries(card, "skills")],
        ),
        "the extension": (
            wanted.get("extensions", ()),
            [entry.get("uri") for entry in _entries(card, "capabilities", "extensions")],
        ),
        "an interface for A2A": (
            wanted.get("protocol_versions", ()),
            [_version(entry) for entry in _entries(card, "supportedInterfaces")],
        ),
    }
    for noun, (needed, offered) in offers.items():
        for name in needed:
            if name not in offered:
                return f"needs {noun} {code(name)}"
    return None


def _is_filled(value: Json) -> bool:
    return isinstance(value, list) and bool(value)


def unfit_binding(test: Test, binding: str) -> str | None:
    """Why a test whose `transport` allows the binding still cannot run on it."""
    if binding not in test.transports:
        return "its preconditions ask for another binding"
    for step in test.steps if binding == "grpc" else ():
        if step.kind == "raw":
            return "a raw step cannot run on gRPC"
        is_plain_http = step.data.get("operation") == "get_agent_card"
        if "headers" in step.data.get("expect", ()) and not is_plain_http:
            return "gRPC has no HTTP headers to check"
    return None
