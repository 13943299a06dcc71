"""Where push notifications may go: plain HTTP on loopback, and nowhere else."""

import ssl
from ipaddress import ip_address

import httpx

from acts_tool.agent.hooks import Hooks


async def may_register(url: str) -> bool:
    """Refuse other machines' addresses. A host name is stored, as tests use example.com freely."""
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        return False
    return (
        parsed.scheme in ("http", "https")
        and bool(parsed.host)
        and _is_loopback(parsed.host) is not False
    )


def may_deliver(url: httpx.URL) -> bool:
    return url.scheme == "http" and _is_loopback(url.host) is True


def _is_loopback(host: str) -> bool | None:
    """None for a name, which is never looked up."""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return None


class _LoopbackTransport(httpx.AsyncBaseTransport):
    def __init__(self, hooks: Hooks) -> None:
        self._hooks = hooks

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        delivery = self._hooks.webhook(request)
        if delivery is None or not may_deliver(delivery.url):
            raise httpx.ConnectError("Not delivered", request=request)
        # TLS is never used, and an empty context spares loading the system's certificates.
        async with httpx.AsyncHTTPTransport(verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)) as http:
            reply = await http.handle_async_request(delivery)
            await reply.aclose()
        return httpx.Response(reply.status_code)


def webhook_client(hooks: Hooks) -> httpx.AsyncClient:
    return httpx.AsyncClient(
        transport=_LoopbackTransport(hooks), timeout=10, follow_redirects=False, trust_env=False
    )
