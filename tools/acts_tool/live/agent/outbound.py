"""Limit where the agent may call: webhooks on loopback, and agents on the allowed hosts."""

import ssl
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import grpc
import httpx

from acts_tool.core.errors import ToolError
from acts_tool.core.hosts import is_loopback
from acts_tool.live.agent.hooks import Hooks
from acts_tool.live.client.grpc_transport import open_channel
from acts_tool.live.client.instruction import Forward
from acts_tool.live.client.tls import Tls, tls_context
from acts_tool.live.client.urls import grpc_url, host_and_port, is_among


async def may_register(url: str) -> bool:
    """Tell whether a webhook may be stored: any host name, but no other machine's IP address."""
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        return False
    is_web_address = parsed.scheme in ("http", "https") and bool(parsed.host)
    return is_web_address and is_loopback(parsed.host) is not False


def may_deliver(url: httpx.URL) -> bool:
    """Tell whether a webhook may be called: only with plain HTTP on loopback."""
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
    """Return the HTTP client that delivers push notifications, through the hooks."""
    return httpx.AsyncClient(
        transport=_LoopbackTransport(layers), timeout=10, follow_redirects=False, trust_env=False
    )


@dataclass(frozen=True)
class Forwarding:
    """The limits on the calls that an instruction makes the agent pass on to other agents."""

    hosts: tuple[str, ...] = ()
    """The allowed hosts besides loopback, each as HOST or HOST:PORT."""
    timeout: float = 60
    """The seconds allowed for one call, with all the calls that it leads to."""
    observe: Callable[[Forward, str], None] = lambda call, line: None
    """A callback that is told what each call sends (`>`) and receives (`<`)."""
    tls: Tls = Tls()  # noqa: RUF009 (it is frozen)

    def require_allowed(self, url: httpx.URL) -> None:
        """Raise ToolError unless a URL is on loopback or an allowed host. No name is looked up."""
        if url.scheme not in ("http", "https") or not url.host or url.userinfo:
            raise ToolError("the reference agent forwards only to plain http and https addresses")
        if not is_loopback(url.host) and not is_among(url, self.hosts):
            address = host_and_port(url)
            advice = f"to let it, add `--allow-host {address}`"
            raise ToolError(f"the reference agent does not forward to {address}; {advice}")

    def http_client(self) -> httpx.AsyncClient:
        """Return an HTTP client that checks every request and redirect."""

        async def require_allowed(request: httpx.Request) -> None:  # also called for each redirect
            self.require_allowed(request.url)

        return httpx.AsyncClient(
            verify=tls_context(self.tls),
            trust_env=False,
            timeout=None,
            follow_redirects=True,
            event_hooks={"request": [require_allowed]},
        )

    def channel(self, address: str, card_scheme: str) -> grpc.aio.Channel:
        """Open a gRPC channel to an allowed host. Targets such as `unix:` are refused."""
        url = grpc_url(address, card_scheme, "the card's gRPC address")
        self.require_allowed(url)
        return open_channel(url, through_proxy=False, tls=self.tls)
