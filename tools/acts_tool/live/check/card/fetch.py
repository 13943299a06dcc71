"""Get a card from its agent."""

import asyncio
from collections.abc import Callable

from acts_tool.live.check.card.report import Card
from acts_tool.live.client.access import Access
from acts_tool.live.client.discovery import connect
from acts_tool.live.client.scripted import is_scripted
from acts_tool.protocol.cards import bindings_of


def fetch_card(
    url: str, access: Access, timeout: float, notify: Callable[[str], None], *, asks: bool
) -> Card:
    """With `asks`, it also finds out whether the agent is scripted."""
    client = asyncio.run(connect(url, access, timeout))
    card = Card(client.card, url=url, masked=access.masked_whole)
    if asks and (bindings := bindings_of(client.card)):
        notify(
            "Sending up to 3 messages to see if the agent is scripted (`--assume-scripted`: none)"
        )
        return card._replace(is_scripted=asyncio.run(is_scripted(client, bindings[0])))
    return card
