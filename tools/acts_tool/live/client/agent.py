"""Prepare the calls to an agent, at the addresses that its card gives."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from uuid import uuid4

import httpx

from acts_tool.core.values import Json
from acts_tool.live.client.access import Access
from acts_tool.live.client.call import PendingCall, RateLimit
from acts_tool.live.client.errors import ClientError
from acts_tool.live.client.exchange import Exchange, Request
from acts_tool.live.client.tls import Tls
from acts_tool.live.client.urls import below, grpc_url, parse_url, same_origin
from acts_tool.protocol.cards import interface_for
from acts_tool.protocol.operations import FIRST_VERSION, OPERATIONS
from acts_tool.protocol.requests import Invocation, http_request

DEFAULT_TIMEOUT = 30

Headers = Mapping[str, str]


@dataclass(frozen=True)
class AgentClient:
    """An agent and its card. Methods prepare calls, and raise ClientError for a forbidden one."""

    url: httpx.URL
    """The agent's base URL."""
    card: Json
    access: Access
    timeout: float = DEFAULT_TIMEOUT
    """Seconds for a whole reply."""
    card_exchange: Exchange | None = field(default=None, repr=False)
    """How the card was fetched. Later requests for the card go to the same address."""
    rate_limit: RateLimit = field(default_factory=RateLimit)

    def without_credentials(self) -> "AgentClient":
        """Return a client with no credentials and no client certificate. It still masks them."""
        old = self.access
        access = Access({}, old.hosts, old.secrets, tls=Tls(old.tls.ca_cert), query=old.query)
        return replace(self, access=access)

    def operation(
        self,
        binding: str,
        name: str,
        params: Json,
        version: str = FIRST_VERSION,
        headers: Headers | None = None,
    ) -> PendingCall:
        """Prepare one of OPERATIONS, with the interface's tenant unless the params have one."""
        if OPERATIONS[name].rpc is None:
            binding, base = "rest", self.url
        else:
            base = self.address(binding, version)
            if tenant := interface_for(self.card, binding, version).get("tenant"):
                params = {"tenant": tenant, **params}
        if binding == "grpc":
            method, url, content = OPERATIONS[name].rpc or "", base, None
            sent = {"A2A-Version": version}
        else:
            method, path, sent, body = http_request(Invocation(name, params, version), binding)
            url, content = below(base, path), _encoded(body)
        if OPERATIONS[name].rpc is None and self.card_exchange:
            url = self.card_exchange.request.url
        sent |= {**(headers or {}), **self.access.headers}
        return self._call(Request(method, url, sent, content, binding, name, params))

    def raw(
        self, binding: str, method: str, path: str, headers: Headers, content: bytes | None
    ) -> PendingCall:
        """Prepare a request to an interface as given, with no credential header and no redirect."""
        base = self.address(binding)
        if "://" in path.partition("?")[0]:
            url = parse_url(path, "the path")
            is_own = same_origin(url, base) or same_origin(url, self.url)
            self.access.admit(url, "the raw request's path", self.url, is_own=is_own)
        else:
            url = below(base, path)
        return self._call(Request(method, url, headers, content, binding, follows_redirects=False))

    def http(
        self, method: str, url: str, headers: Headers | None = None, body: Json = None
    ) -> PendingCall:
        """Prepare a plain HTTP request with the credentials. Its reply is not unwrapped."""
        place = self._admitted(parse_url(url, "the address"), "the address")
        sent = {} if body is None else {"Content-Type": "application/json"}
        sent |= {**(headers or {}), **self.access.headers}
        binding = "jsonrpc" if isinstance(body, dict) and "jsonrpc" in body else "rest"
        return self._call(Request(method, place, sent, _encoded(body), binding))

    def address(self, binding: str, version: str = FIRST_VERSION) -> httpx.URL:
        """Return the URL of the card's interface for a binding, if requests may go there."""
        source = f"the card's {binding} interface"
        if not (interface := interface_for(self.card, binding, version)):
            raise ClientError(f"the card offers no {binding} interface")
        if binding == "grpc":
            return self._admitted(grpc_url(interface["url"], self.url.scheme, source), source)
        return self._admitted(parse_url(interface["url"], source), source)

    def _admitted(self, url: httpx.URL, source: str) -> httpx.URL:
        """Return the address as an absolute URL, or raise if requests may not go there."""
        url = url if url.scheme else self.url.join(url)
        self.access.admit(url, source, self.url, is_own=self.access.may_follow(url, self.url))
        return url

    def _call(self, request: Request) -> PendingCall:
        return PendingCall(Exchange(request, self.access, self.url), self.timeout, self.rate_limit)


def user_message(**fields: Json) -> dict[str, Json]:
    """Return a user's message with a new id and the given fields."""
    return {"messageId": str(uuid4()), "role": "ROLE_USER", **fields}


def _encoded(body: Json) -> bytes | None:
    return None if body is None else json.dumps(body).encode()
