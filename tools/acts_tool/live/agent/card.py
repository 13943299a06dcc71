"""The agent's profiles, and the cards that declare them."""

from copy import deepcopy
from typing import Any

from a2a.types import AgentCard

from acts_tool import __version__
from acts_tool.live.client import instruction
from acts_tool.protocol.v0_3 import VERSION as OLD_VERSION

NAME = "acts-tool reference agent"
# A test runs on the first that meets its preconditions.
PROFILES = ("full", "reduced", "auth", "open", "extension", "unconfigured", "corrected")
WITH_EXTENDED_CARD = ("full", "auth", "unconfigured")
REQUIRED_EXTENSION = "urn:example:acts:required:v1"

_ABOUT_BEHAVIORS = "Does what the tck- prefix of a task's first message names."
_MEDIA_TYPES = [
    "text/plain",
    "application/json",
    "application/octet-stream",
    "application/pdf",
    "image/png",
    instruction.MEDIA_TYPE,
]


def published_card(profile: str, url: str, grpc_address: str) -> dict[str, Any]:
    """Return the public Agent Card of a profile, as JSON."""
    capable = profile != "reduced"
    interfaces = {"JSONRPC": url, "HTTP+JSON": url, "GRPC": grpc_address}
    card: dict[str, Any] = {
        "name": NAME,
        "description": f"Acts out the standard ACTS behaviours, in the profile '{profile}'.",
        "version": __version__,
        "supportedInterfaces": [
            {"url": address, "protocolBinding": binding, "protocolVersion": "1.0"}
            for binding, address in interfaces.items()
        ],
        "capabilities": {
            "streaming": capable,
            "pushNotifications": capable,
            "extendedAgentCard": profile in WITH_EXTENDED_CARD,
        },
        "defaultInputModes": _MEDIA_TYPES,
        "defaultOutputModes": _MEDIA_TYPES,
        "skills": [
            _skill("acts-behaviors", "ACTS behaviours", _ABOUT_BEHAVIORS),
            _skill("tck-client-parse", "Client parsing", "Runs a canned reply through its client."),
            _skill("tck-hold-working", "Timed work", "Works for as long as it is told to."),
        ],
    }
    if profile in WITH_EXTENDED_CARD:
        # The extended card must use a declared scheme, even where no other call needs one.
        card["securitySchemes"] = {"bearer": {"httpAuthSecurityScheme": {"scheme": "Bearer"}}}
    if profile == "auth":
        card["securityRequirements"] = [{"schemes": {"bearer": {}}}]
    if profile == "extension":
        card["capabilities"]["extensions"] = [{"uri": REQUIRED_EXTENSION, "required": True}]
    if profile == "unconfigured":
        # Nothing else on a card could tell a test's preconditions so.
        about = "Declares an extended card, and has none."
        card["skills"].append(_skill("acts-no-extended-card", "No extended card", about))
    return card


def add_old_interfaces(card: dict[str, Any]) -> None:
    """Add to a card a copy of each of its interfaces, with the version 0.3."""
    current = card.get("supportedInterfaces", [])
    old = [{**one, "protocolVersion": OLD_VERSION} for one in current]
    card["supportedInterfaces"] = current + old


def _skill(skill_id: str, name: str, description: str) -> dict[str, Any]:
    return {"id": skill_id, "name": name, "description": description, "tags": ["acts"]}


def extended_card(public: AgentCard) -> AgentCard:
    """Return the extended card: the public one with one more skill."""
    card = deepcopy(public)
    skill = _skill("acts-extended", "Extended skill", "Listed only for callers with credentials.")
    card.skills.add(**skill)
    return card
