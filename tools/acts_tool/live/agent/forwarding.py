"""Where the agent may call other agents: on loopback, and at the hosts that the user named."""

from collections.abc import Callable
from dataclasses import dataclass

import grpc
import httpx

from acts_tool.core.errors import ToolError
from acts_tool.core.hosts import is_loopback
from acts_tool.live.client.grpc_transport import open_channel
from acts_tool.live.client.instruction import Forward
from acts_tool.live.client.tls import tls_context
from acts_tool.live.client.urls import grpc_url, host_and_port, is_among, parse_url


@dataclass(frozen=True)
class Forwarding:
    hosts: tuple[str, ...] = ()
    """Each HOST or HOST:PORT besides loopback."""
    timeout: float = 60
    """Seconds for one call, with all the calls that it leads to."""
    observe: Callable[[Forward, str], None] = lambda call, line: None
    """Is told what each call sends (`>`) and receives (`<`)."""

    def admit(self, url: httpx.URL) -> None:
        """A name is never looked up: it is `localhost`, or the user named it, or it is refused."""
        if url.scheme not in ("http", "https") or not url.host or url.userinfo:
            raise ToolError("the reference agent forwards only to plain http and https addresses")
        if not is_loopback(url.host) and not is_among(url, self.hosts):
            address = host_and_port(url)
            raise ToolError(
                f"the reference agent does not forward to {address}; "
                f"to let it, add `--allow-host {address}`"
            )

    def admit_push(self, address: str) -> None:
        """The callee would call it on our word."""
        self.admit(parse_url(address, "the push URL"))

    def http_client(self) -> httpx.AsyncClient:
        async def admit(request: httpx.Request) -> None:  # also called for each redirect
            self.admit(request.url)

        return httpx.AsyncClient(
            verify=tls_context(),
            trust_env=False,
            timeout=None,
            follow_redirects=True,
            event_hooks={"request": [admit]},
        )

    def channel(self, address: str, card_scheme: str) -> grpc.aio.Channel:
        """gRPC's other kinds of target, such as `unix:` or a list of addresses, never get by."""
        url = grpc_url(address, card_scheme, "the card's gRPC address")
        self.admit(url)
        return open_channel(url, through_proxy=False)
