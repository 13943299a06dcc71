"""The agent under test: its card, and the way to each of its interfaces."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass

import httpx

from acts_tool.errors import ToolError
from acts_tool.language.preconditions import interface_for
from acts_tool.language.vocabulary import FIRST_VERSION
from acts_tool.protocol.prose import CARD_PATH
from acts_tool.run import http_transport
from acts_tool.run.access import Access, same_host
from acts_tool.run.exchange import Exchange
from acts_tool.run.http_transport import Events, below, parse_url
from acts_tool.run.results import ERROR, Problem
from acts_tool.values import Json

_GRPC_SCHEMES = {"grpc": "http", "grpcs": "https"}


@dataclass(frozen=True)
class Target:
    url: httpx.URL
    """What the card's well-known path is relative to."""
    card: Json
    access: Access
    behaviors: frozenset[str] | None = None
    """None if the agent has not declared them."""
    timeout: float = 30
    """Seconds for a reply or a stream that has no `timeout_ms`."""

    def call(
        self, exchange: Exchange, binding: str, operation: str, params: Json, version: str
    ) -> Events:
        if operation == "get_agent_card":
            return http_transport.call(exchange, self.url, "rest", operation, params, version)
        if tenant := interface_for(self.card, binding, version).get("tenant"):
            params = {"tenant": tenant, **params}
        url = self.address(binding, version)
        if binding != "grpc":
            return http_transport.call(exchange, url, binding, operation, params, version)
        from acts_tool.run import grpc_transport  # slow to import

        return grpc_transport.call(exchange, url, operation, params, version)

    def address(self, binding: str, version: str = FIRST_VERSION) -> httpx.URL:
        """Raises Problem if the card sends the runner where the user has not allowed it to go."""
        written = interface_for(self.card, binding, version)["url"]
        source = f"the card's {binding} interface"
        if binding == "grpc":
            scheme, _, place = written.removeprefix("dns:///").rpartition("://")
            scheme = _GRPC_SCHEMES.get(scheme, scheme or self.url.scheme)
            url = parse_url(f"{scheme}://{place}", source)
            # gRPC usually has a port of its own.
            is_beside = same_host(url, self.url) and url.scheme in (self.url.scheme, "https")
        else:
            url, is_beside = parse_url(written, source), False
            url = url if url.scheme else self.url.join(url)
        self.access.admit(url, source, is_own=is_beside or self.access.may_follow(url, self.url))
        return url


def agent_url(text: str) -> httpx.URL:
    """The address that a user gives: the agent's, or that of its card."""
    try:
        url = parse_url(text.removesuffix(CARD_PATH), "the agent's URL")
    except Problem as problem:
        raise ToolError(problem.message) from None
    if url.scheme not in ("http", "https") or not url.host:
        raise ToolError("the agent's URL must start with http:// or https://")
    if url.userinfo or url.query:
        raise ToolError("the agent's URL takes no user or query; give credentials with `--header`")
    return url


async def find_card(url: httpx.URL, access: Access, timeout: float) -> tuple[httpx.URL, Json]:
    """The agent's own URL and its card. Given one of its interfaces, that is its host's root."""
    root = url.copy_with(path=None)
    card = await read_card(below(url, CARD_PATH), access, timeout, optional=url.path != "/")
    if card is None:
        return root, await read_card(below(root, CARD_PATH), access, timeout)
    return url, card


async def read_card(url: httpx.URL, access: Access, timeout: float, optional: bool = False) -> Json:
    """Raises Problem, but gives None if the card is optional and the reply is something else."""
    exchange = Exchange(access)
    try:
        async with asyncio.timeout(timeout), aclosing(http_transport.get(exchange, url)) as events:
            await anext(events, None)
    except TimeoutError:
        cause = f"no reply within {timeout:g} s"
    except Problem as problem:
        cause = access.masked(problem.message)
    else:
        if exchange.status == 200 and isinstance(exchange.body, dict):
            return exchange.body
        if optional:
            return None
        is_found = exchange.status == 200
        cause = "it is not a JSON object" if is_found else f"the status is {exchange.status}"
    raise Problem(ERROR, f"cannot get the card at {url}: {cause}")
