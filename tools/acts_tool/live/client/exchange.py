"""One request and its reply, in the same form on every binding."""

import asyncio
import json
import re
import time
from collections.abc import AsyncGenerator, Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import httpx

from acts_tool import __version__
from acts_tool.core.values import MAX_DEPTH, MISSING, Json, child, is_too_deep, lookup, show
from acts_tool.live.client.access import Access
from acts_tool.live.client.errors import OverLimit
from acts_tool.protocol.cards import entries_at
from acts_tool.protocol.prose import ERRORS
from acts_tool.protocol.wire import BUSY

USER_AGENT = f"acts-tool/{__version__}"
MAX_BYTES = 10 * 1024 * 1024
MAX_EVENTS = 10_000
_TOO_LARGE = re.compile(
    r"larger than max|exceeds (maximum|soft|hard)|message too large", re.IGNORECASE
)
"""How gRPC libraries word a size limit, which has the same status as a rate limit."""
_MAX_LINES = 60

_BY_CODE = {error.code: name for name, error in ERRORS.items()}
_BY_REASON = {error.reason: name for name, error in ERRORS.items() if error.reason} | {
    # A2A gives these no reason, but the official SDKs do.
    "INVALID_PARAMS": "InvalidParamsError",
    "INVALID_REQUEST": "InvalidRequestError",
    "METHOD_NOT_FOUND": "MethodNotFoundError",
    "INTERNAL_ERROR": "InternalError",
}


class AgentError(NamedTuple):
    """An error that the agent answered with. Each part may be MISSING."""

    name: Json
    message: Json
    details: Json

    def as_aspect(self) -> dict[str, Json]:
        """Return the error in the form that `expect_error` checks."""
        parts = zip(("error_type", "message", "details"), self, strict=True)
        return {key: value for key, value in parts if value is not MISSING}


Events = AsyncGenerator[Json, None]


@dataclass(frozen=True)
class Request:
    """A request as it goes on the wire, with the operation that it stands for."""

    method: str
    """On gRPC, the name of the RPC."""
    url: httpx.URL
    headers: Mapping[str, str] = field(repr=False)
    content: bytes | None
    binding: str
    operation: str | None = None
    """None for a raw or plain request."""
    params: Json = None
    follows_redirects: bool = True
    is_old: bool = False
    """Whether it goes as A2A 0.3 writes it. The params and the reply have 1.0's form."""


@dataclass(eq=False)
class Exchange:
    """A request and its reply. Only `lines` is masked: mask any other text before showing it."""

    request: Request
    access: Access = field(repr=False)
    home: httpx.URL
    """The agent's URL, as the user gave it."""
    lines: list[str] = field(default_factory=list)
    """What was sent (`>`) and received (`<`), cut short."""
    status: int = 0
    """On gRPC, the HTTP equivalent."""
    headers: dict[str, str] = field(default_factory=dict)
    body: Json = MISSING
    """An operation's is unwrapped. Text, if `is_json` is false. Of a stream, the first event."""
    content: bytes = field(default=b"", repr=False)
    """The bytes of an HTTP body that is no stream."""
    size: int = 0
    """The bytes received so far, after decompression."""
    retries: int = 0
    """How often the agent's rate limit made us send the request again."""
    is_json: bool = True
    is_stream: bool = False
    events: list[Json] = field(default_factory=list)
    envelopes: list[Json] = field(default_factory=list)
    """On HTTP, the body or each event of an operation before it was unwrapped."""
    error: AgentError | None = None
    is_complete: bool = False
    """Whether the agent ended the reply before the client stopped reading."""
    sent_at: float = 0
    last_event_at: float = 0
    ended_at: float = 0
    is_sent: asyncio.Event = field(default_factory=asyncio.Event)
    has_event: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def is_refusal(self) -> bool:
        """Whether the agent answered with an error, by its body or by its status."""
        return self.error is not None or self.status >= 300

    @property
    def received(self) -> list[Json]:
        """The body or each event, as it came."""
        return self.envelopes or self.events or [self.body]

    @property
    def replies(self) -> list[Json]:
        """The result as a list of one, or each event that came before any error."""
        if self.is_stream:
            return self.events
        return [] if self.is_refusal or not self.is_complete else [self.body]

    @property
    def error_name(self) -> Json:
        """The A2A name of the error: None if there is no error, and MISSING if it has no name."""
        return self.error.name if self.error else None

    @property
    def error_kind(self) -> Hashable:
        """The name of a refusal's error, or else its status and code as a tuple."""
        if isinstance(self.error_name, str):
            return self.error_name
        code = lookup(self.body, ("error", "code"))
        return (self.status, show(code)) if self.is_refusal else None

    @property
    def refusal_words(self) -> str:
        """A refusal as `TaskNotFoundError ("no such task")`, or as a status with its body."""
        name, said, _ = self.error or (None, self.body, None)
        code = lookup(self.body, ("error", "code"))
        if not isinstance(name, str):
            is_coded = self.request.binding == "jsonrpc" and isinstance(code, int)
            name = f"the error {code}" if is_coded else f"status {self.status}"
        return f"{name} ({show(said, 200)})" if said is not MISSING and said else name

    @property
    def is_unserved(self) -> bool:
        """Whether the reply says that the URL has no such operation, version or binding."""
        if isinstance(self.error_name, str):
            return self.error_name in ("MethodNotFoundError", "VersionNotSupportedError")
        is_not_jsonrpc = self.request.binding == "jsonrpc" and not self.error
        return self.status in (404, 405, 501) or (is_not_jsonrpc and self.status in (400, 422))

    @property
    def is_temporary(self) -> bool:
        """Whether a later request may succeed: the server is busy, or has had a fault."""
        is_fault = self.status >= 500 and self.status != 501
        return self.status in BUSY or is_fault or self.error_name == "InternalError"

    @property
    def is_rate_limited(self) -> bool:
        """Whether the agent did not take the request, and asks for it later."""
        is_paused = self.status == 503 and "retry-after" in self.headers
        is_too_large = self.request.binding == "grpc" and _TOO_LARGE.search(str(self.error))
        return (self.status == 429 or is_paused) and not (self.events or is_too_large)

    def error_in(self, body: Json) -> AgentError | None:
        """Return the error in a body or event, by its JSON-RPC code or ErrorInfo's reason."""
        error = child(body, "error")
        if not isinstance(error, dict):
            return None
        if self.request.binding == "jsonrpc":
            code = error.get("code")
            name = _BY_CODE.get(code, MISSING) if isinstance(code, int) else MISSING
            return AgentError(name, child(error, "message"), child(error, "data"))
        details = entries_at(error, "details")
        infos = (one for one in details if str(one.get("@type")).endswith("google.rpc.ErrorInfo"))
        names = (_BY_REASON.get(str(info.get("reason"))) for info in infos)
        name = next(filter(None, names), MISSING)
        return AgentError(name, child(error, "message"), child(error, "details"))

    def reset_for_retry(self) -> None:
        """Drop a refusal, so that the request can be sent again. The transcript keeps it."""
        self.status, self.headers, self.body, self.error = 0, {}, MISSING, None
        self.is_json, self.is_stream, self.is_complete = True, False, False
        self.retries += 1
        self.forget_events()

    def forget_events(self) -> None:
        """Drop the events read so far, so that the limits on count and size start afresh."""
        self.events, self.envelopes, self.size = [], [], 0

    def count_bytes(self, count: int) -> None:
        """Add to the size of the reply, and raise OverLimit if it is now too large."""
        self.size += count
        check_size(self.size)

    def add_event(self, event: Json) -> None:
        if not self.events:
            self.body = event
        self.events.append(event)
        self.last_event_at = time.monotonic()
        self.has_event.set()

    def mark_sent(self) -> None:
        self.sent_at = time.monotonic()
        self.is_sent.set()

    def note(self, line: str) -> None:
        """Add a masked line to the transcript."""
        if len(self.lines) < _MAX_LINES:
            self.lines.append(self.access.masked(line))
        elif len(self.lines) == _MAX_LINES:
            self.lines.append("< … and more")


def check_size(size: int) -> None:
    """Raise OverLimit if a reply of this many bytes is too large."""
    if size > MAX_BYTES:
        raise OverLimit("the reply is over our size limit of 10 MB")


def parse_json(content: bytes) -> Json:
    """Parse strict JSON, or return MISSING. Raise OverLimit if it is nested too deeply."""
    too_deep = OverLimit(f"the agent sent JSON that is nested over {MAX_DEPTH} levels deep")
    try:
        value = json.loads(content, parse_constant=int)  # which refuses NaN and Infinity
    except ValueError:
        return MISSING
    except RecursionError:
        raise too_deep from None
    may_be_deep = content.count(b"[") + content.count(b"{") > MAX_DEPTH
    if may_be_deep and is_too_deep(value):
        raise too_deep
    return value
