"""Find an agent's card."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import httpx

from acts_tool.core.values import Json
from acts_tool.core.wording import code
from acts_tool.live.client.access import Access
from acts_tool.live.client.agent import DEFAULT_TIMEOUT, AgentClient
from acts_tool.live.client.errors import BadReply, CardNotFound, ClientError
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.client.urls import agent_url, below
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.prose import CARD_PATH, OLD_CARD_PATH
from acts_tool.protocol.wire import BUSY, UNAUTHORIZED

_CARD_KEYS = {"supportedInterfaces", "skills"}


async def connect(url: str, access: Access, timeout: float = DEFAULT_TIMEOUT) -> AgentClient:
    """Fetch the card, given its URL, the agent's or an interface's, and return a client."""
    given, misses = agent_url(url), []
    client = AgentClient(given, {}, access, timeout)
    for home, place in _places(given):
        is_guess = place == given and not given.path.endswith(".json")
        call = client.http("GET", str(place), {"A2A-Version": FIRST_VERSION})
        try:
            exchange = await call.read(stop_after=1)
        except ClientError as error:
            if is_guess and isinstance(error, BadReply):
                continue
            raise type(error)(access.masked(f"cannot get the card at {place}: {error}")) from None
        card = exchange.body if exchange.status == 200 and not exchange.is_stream else None
        if isinstance(card, dict) and (not is_guess or _CARD_KEYS & card.keys()):
            _refuse_repeated_keys(exchange)
            return replace(client, url=home, card=card, card_exchange=exchange)
        misses += [] if is_guess else [exchange]
    telling = next((miss for miss in misses if miss.status in (*UNAUTHORIZED, *BUSY)), misses[0])
    cause = (
        "it is not a JSON object" if telling.status == 200 else f"the status is {telling.status}"
    )
    raise CardNotFound(access.masked(f"cannot get the card at {telling.request.url}: {cause}"))


def _places(url: httpx.URL) -> Iterator[tuple[httpx.URL, httpx.URL]]:
    """Yield each address where the card may be, after the agent's URL that it implies."""
    bare = url.copy_with(query=None)
    root = bare.copy_with(path=None)
    if url.path.endswith(".json"):
        prefix, is_well_known, _ = str(bare).rpartition("/.well-known/")
        yield (httpx.URL(prefix) if is_well_known else root), url
        return
    yield bare, below(url, CARD_PATH)
    if url.path != "/":
        yield root, url
        yield root, below(url.copy_with(path=None), CARD_PATH)
    yield bare, below(url, OLD_CARD_PATH)
    if url.path != "/":
        yield root, below(url.copy_with(path=None), OLD_CARD_PATH)


def _refuse_repeated_keys(exchange: Exchange) -> None:
    """Raise if the card has a key twice, since readers differ on which of the two counts."""

    def check(pairs: list[tuple[str, Json]]) -> None:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                message = f"the card at {exchange.request.url} has the duplicate key {code(key)}"
                raise ClientError(exchange.access.masked(message))

    json.loads(exchange.content, object_pairs_hook=check)
