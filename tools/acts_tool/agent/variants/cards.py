"""Variants in what the card declares."""

from acts_tool.agent.hooks import Variant
from acts_tool.values import Json


class SchemesWithoutRequirements(Variant):
    """Wants a token, and declares its scheme but no `securityRequirements`."""

    section = "4.4.1"
    profiles = ("auth",)

    def published_card(self, card: Json) -> None:
        card.pop("securityRequirements", None)
