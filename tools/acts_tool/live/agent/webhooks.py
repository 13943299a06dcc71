"""Where push notifications may go: plain HTTP on loopback, and nowhere else."""

import ssl
from collections.abc import Sequence

import httpx

from acts_tool.core.hosts import is_loopback
from acts_tool.live.agent.hooks import Hooks


async def may_register(url: str) -> bool:
    """Refuse other machines' addresses. A host name is stored, as tests use example.com freely."""
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        return False
    return (
        parsed.scheme in ("http", "https")
        and bool(parsed.host)
        and is_loopback(parsed.host) is not False
    )


def may_deliver(url: httpx.URL) -> bool:
    return url.scheme == "http" and is_loopback(url.host) is True


class _LoopbackTransport(httpx.AsyncBaseTransport):
    def __init__(self, layers: Sequence[Hooks]) -> None:
        self._layers = layers

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        deliveries = [request]
        for hooks in self._layers:
            deliveries = [sent for delivery in deliveries for sent in hooks.webhook(delivery)]
        # TLS is never used, and an empty context spares loading the system's certificates.
        async with httpx.AsyncHTTPTransport(verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)) as http:
            for delivery in deliveries:
                if may_deliver(delivery.url):
                    await (await http.handle_async_request(delivery)).aclose()
        # The SDK does nothing with a failed delivery but log it.
        return httpx.Response(200)


def webhook_client(layers: Sequence[Hooks]) -> httpx.AsyncClient:
    return httpx.AsyncClient(
        transport=_LoopbackTransport(layers), timeout=10, follow_redirects=False, trust_env=False
    )
