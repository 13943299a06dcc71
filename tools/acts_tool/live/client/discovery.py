"""Find an agent's card."""

from collections.abc import Iterator

import httpx

from acts_tool.live.client.access import Access
from acts_tool.live.client.agent import DEFAULT_TIMEOUT, AgentClient
from acts_tool.live.client.errors import CardNotFound, ClientError
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.client.urls import agent_url, below
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.prose import CARD_PATH, OLD_CARD_PATH
from acts_tool.protocol.wire import UNAUTHORIZED


async def connect(url: str, access: Access, timeout: float = DEFAULT_TIMEOUT) -> AgentClient:
    """`url` is the agent's, its card's, or that of one of its interfaces."""
    misses: list[Exchange] = []
    for home, place in _places(agent_url(url)):
        asker = AgentClient(home, {}, access, timeout)
        try:
            exchange = await asker.http("GET", str(place), {"A2A-Version": FIRST_VERSION}).read()
        except ClientError as error:
            raise ClientError(f"cannot get the card at {place}: {error}") from None
        if exchange.status == 200 and isinstance(exchange.body, dict):
            return AgentClient(home, exchange.body, access, timeout, exchange)
        misses.append(exchange)
    telling = next((miss for miss in misses if miss.status in UNAUTHORIZED), misses[0])
    is_found = telling.status == 200
    cause = "it is not a JSON object" if is_found else f"the status is {telling.status}"
    raise CardNotFound(f"cannot get the card at {telling.request.url}: {cause}")


def _places(url: httpx.URL) -> Iterator[tuple[httpx.URL, httpx.URL]]:
    """Each URL that may be the agent's own, with where its card would be."""
    root = url.copy_with(path=None)
    if url.path.endswith(".json"):
        prefix, is_well_known, _ = str(url).rpartition("/.well-known/")
        yield (httpx.URL(prefix) if is_well_known else root), url
        return
    for path in (CARD_PATH, OLD_CARD_PATH):
        for home in [url] if url.path == "/" else [url, root]:
            yield home, below(home, path)
