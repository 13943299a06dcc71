"""The agent's profiles, and the cards that declare them."""

from copy import deepcopy
from typing import Any

from a2a.types import AgentCard

from acts_tool import __version__

PROFILES = ("full", "reduced", "auth")

_MEDIA_TYPES = [
    "text/plain",
    "application/json",
    "application/octet-stream",
    "application/pdf",
    "image/png",
]


def published_card(profile: str, url: str, grpc_address: str) -> dict[str, Any]:
    capable = profile != "reduced"
    interfaces = {"JSONRPC": url, "HTTP+JSON": url, "GRPC": grpc_address}
    card = {
        "name": "acts-tool reference agent",
        "description": f"Acts out the standard ACTS behaviours, in the profile '{profile}'.",
        "version": __version__,
        "supportedInterfaces": [
            {"url": address, "protocolBinding": binding, "protocolVersion": "1.0"}
            for binding, address in interfaces.items()
        ],
        "capabilities": {
            "streaming": capable,
            "pushNotifications": capable,
            "extendedAgentCard": capable,
        },
        "defaultInputModes": _MEDIA_TYPES,
        "defaultOutputModes": _MEDIA_TYPES,
        "skills": [
            {
                "id": "acts-behaviors",
                "name": "ACTS behaviours",
                "description": "Does what the tck- prefix of a task's first message names.",
                "tags": ["acts"],
            }
        ],
    }
    if capable:
        # The extended card must use a declared scheme, even where no other call needs one.
        card["securitySchemes"] = {"bearer": {"httpAuthSecurityScheme": {"scheme": "Bearer"}}}
    if profile == "auth":
        card["securityRequirements"] = [{"schemes": {"bearer": {}}}]
    return card


def extended_card(public: AgentCard) -> AgentCard:
    card = deepcopy(public)
    card.skills.add(
        id="acts-extended",
        name="Extended skill",
        description="Listed only for callers with credentials.",
        tags=["acts"],
    )
    return card
