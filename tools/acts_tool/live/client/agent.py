"""Find an agent's card, and prepare calls to the addresses that it gives."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from uuid import uuid4

import httpx

from acts_tool.core.values import MISSING, Json
from acts_tool.core.wording import code
from acts_tool.live.client.access import Access, Headers
from acts_tool.live.client.call import PendingCall, RateLimit
from acts_tool.live.client.errors import BadReply, CardNotFound, ClientError
from acts_tool.live.client.exchange import Exchange, Request
from acts_tool.live.client.tls import Tls
from acts_tool.live.client.urls import agent_url, below, grpc_url, parse_url, same_origin
from acts_tool.protocol import cards, prose, v0_3
from acts_tool.protocol.operations import FIRST_VERSION, OPERATIONS
from acts_tool.protocol.requests import Invocation, http_request
from acts_tool.protocol.wire import BUSY, UNAUTHORIZED

DEFAULT_TIMEOUT = 30
OLD_BINDINGS = ("jsonrpc", "rest")
"""The bindings on which we speak 0.3."""
_CARD_KEYS = {"supportedInterfaces", "skills"}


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
    is_old: bool = False
    """Whether to speak A2A 0.3 to the card's interfaces. Callers still see 1.0's form."""

    @property
    def version(self) -> str:
        return v0_3.VERSION if self.is_old else FIRST_VERSION

    def with_headers(self, headers: Headers) -> "AgentClient":
        """Return a client that sends these headers in place of ours. It still masks ours."""
        access = replace(self.access, headers=headers, other_secrets=self.access.secrets)
        return replace(self, access=access)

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
        if self.is_old:
            return self._old_operation(binding, name, params, headers or {})
        if OPERATIONS[name].rpc is None:
            binding, base = "rest", self.url
        else:
            base = self.address(binding, version)
            if tenant := cards.interface_for(self.card, binding, version).get("tenant"):
                params = {"tenant": tenant, **params}
        if binding == "grpc":
            method, url, content = OPERATIONS[name].rpc or "", base, None
            sent = {"A2A-Version": version}
        else:
            method, path, sent, body, _ = http_request(Invocation(name, params, version), binding)
            url, content = below(base, path), _encoded(body)
        if OPERATIONS[name].rpc is None and self.card_exchange:
            url = self.card_exchange.request.url
        sent |= {**(headers or {}), **self.access.headers}
        return self._call(Request(method, url, sent, content, binding, name, params))

    def _old_operation(self, binding: str, name: str, params: Json, given: Headers) -> PendingCall:
        old = v0_3.old_params(params, binding)
        if binding == "jsonrpc":
            method, path = "POST", "/"
            body: Json = {"jsonrpc": "2.0", "id": 1, "method": v0_3.method_of(name), "params": old}
        else:
            method, path, body = v0_3.rest_request(name, old)
        sent = {} if body is MISSING else {"Content-Type": "application/json"}
        sent |= {"A2A-Version": v0_3.VERSION, **given}
        sent |= {f"X-{key}": value for key, value in given.items()}  # 0.3's name for each
        sent["Accept"] = "text/event-stream" if OPERATIONS[name].streams else "application/json"
        sent |= self.access.headers
        url, content = below(self.address(binding), path), _encoded(body)
        return self._call(Request(method, url, sent, content, binding, name, params, is_old=True))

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

    def get(self, url: str, headers: Headers) -> PendingCall:
        """Prepare a plain GET with the credentials."""
        place = self._admitted(parse_url(url, "the address"), "the address")
        return self._call(Request("GET", place, {**headers, **self.access.headers}, None, "rest"))

    def address(self, binding: str, version: str = FIRST_VERSION) -> httpx.URL:
        """Return the URL of the card's interface for a binding, if requests may go there."""
        source = f"the card's {binding} interface"
        if not (interface := cards.interface_for(self.card, binding, version)):
            raise ClientError(f"the card offers no {binding} interface")
        try:
            if binding == "grpc":
                return self._admitted(grpc_url(interface["url"], self.url.scheme, source), source)
            return self._admitted(parse_url(interface["url"], source), source)
        except ClientError as error:  # it may quote the card
            raise ClientError(self.access.masked(str(error))) from None

    def _admitted(self, url: httpx.URL, source: str) -> httpx.URL:
        """Return the address as an absolute URL, or raise if requests may not go there."""
        url = url if url.scheme else self.url.join(url)
        self.access.admit(url, source, self.url, is_own=self.access.may_follow(url, self.url))
        return url

    def _call(self, request: Request) -> PendingCall:
        return PendingCall(Exchange(request, self.access, self.url), self.timeout, self.rate_limit)


async def connect(url: str, access: Access, timeout: float = DEFAULT_TIMEOUT) -> AgentClient:
    """Fetch the card, given its URL, the agent's or an interface's, and return a client."""
    given, misses = agent_url(url), []
    client = AgentClient(given, {}, access, timeout)
    for home, place in _places(given):
        is_guess = place == given and not given.path.endswith(".json")
        call = client.get(str(place), {"A2A-Version": FIRST_VERSION})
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
    status = telling.status
    cause = "it is not a JSON object" if status == 200 else f"the status is {status}"
    raise CardNotFound(access.masked(f"cannot get the card at {telling.request.url}: {cause}"))


def _places(url: httpx.URL) -> Iterator[tuple[httpx.URL, httpx.URL]]:
    """Yield each address where the card may be, after the agent's URL that it implies."""
    bare = url.copy_with(query=None)
    root = bare.copy_with(path=None)
    if url.path.endswith(".json"):
        prefix, is_well_known, _ = str(bare).rpartition("/.well-known/")
        yield (httpx.URL(prefix) if is_well_known else root), url
        return
    yield bare, below(url, prose.CARD_PATH)
    if url.path != "/":
        yield root, url
        yield root, below(url.copy_with(path=None), prose.CARD_PATH)
    yield bare, below(url, prose.OLD_CARD_PATH)
    if url.path != "/":
        yield root, below(url.copy_with(path=None), prose.OLD_CARD_PATH)


def _refuse_repeated_keys(exchange: Exchange) -> None:
    """Raise if the card has a key twice, since readers differ on which of the two counts."""

    def check(pairs: list[tuple[str, Json]]) -> None:
        if twice := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
            message = f"the card at {exchange.request.url} has the duplicate key {code(twice[0])}"
            raise ClientError(exchange.access.masked(message))

    json.loads(exchange.content, object_pairs_hook=check)


def user_message(**fields: Json) -> dict[str, Json]:
    """Return a user's message with a new id and the given fields."""
    return {"messageId": str(uuid4()), "role": "ROLE_USER", **fields}


def _encoded(body: Json) -> bytes | None:
    return None if body is MISSING else json.dumps(body).encode()
