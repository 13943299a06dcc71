"""Receive push notifications. One listener serves many receivers, each at a path of its own."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import NamedTuple
from uuid import uuid4

import h11
import httpx

from acts_tool.core.assertions.events import payload
from acts_tool.core.values import Json, child
from acts_tool.live.client.errors import BadReply, ClientError, OverLimit
from acts_tool.live.client.exchange import MAX_BYTES, MAX_EVENTS, parse_json
from acts_tool.live.client.urls import below, parse_url


class Delivery(NamedTuple):
    """One push notification, as it came."""

    headers: dict[str, str]
    text: str
    event: Json

    def is_about(self, task_id: Json) -> bool:
        return any(child(payload(self.event), key) == task_id for key in ("taskId", "id"))


class Receiver:
    """One webhook URL, with the deliveries that came to it."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.deliveries: list[Delivery] = []
        self.error: BadReply | None = None
        self.changed = asyncio.Event()
        self._size = 0

    def count(self, size: int) -> None:
        """Add received bytes to the total, and raise OverLimit if it is too much."""
        self._size += size
        if self._size > MAX_BYTES or len(self.deliveries) >= MAX_EVENTS:
            raise OverLimit(f"the deliveries are over our limit of 10 MB or {MAX_EVENTS}")


class Listener:
    """An HTTP server that passes each request to the receiver that its path names."""

    def __init__(self, url: httpx.URL) -> None:
        self.url = url
        """The URL at which the agent reaches the listener."""
        self.callers: set[asyncio.StreamWriter] = set()
        self._receivers: dict[bytes, Receiver] = {}

    @contextmanager
    def receiver(self) -> Iterator[Receiver]:
        """Provide a receiver with a new URL, for the length of the block."""
        key = str(uuid4())
        self._receivers[key.encode()] = receiver = Receiver(str(below(self.url, key)))
        try:
            yield receiver
        finally:
            del self._receivers[key.encode()]

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Serve one connection."""
        self.callers.add(writer)
        with suppress(h11.ProtocolError, OSError, asyncio.CancelledError):
            status = await self._receive(reader)
            writer.write(b"HTTP/1.1 %b\r\nContent-Length: 0\r\nConnection: close\r\n\r\n" % status)
        self.callers.remove(writer)
        writer.close()

    async def _receive(self, reader: asyncio.StreamReader) -> bytes:
        connection, body = h11.Connection(h11.SERVER), bytearray()
        if not isinstance(request := await _next_part(connection, reader), h11.Request):
            return b"400 Bad Request"
        # A tunnel may or may not pass on the public URL's own path.
        receiver = next((r for key, r in self._receivers.items() if key in request.target), None)
        if receiver is None:
            return b"404 Not Found"
        try:
            while isinstance(part := await _next_part(connection, reader), h11.Data):
                body += part.data
                receiver.count(len(part.data))
            if request.method == b"POST":
                receiver.count(0)
                headers = {k.decode(): value.decode("latin-1") for k, value in request.headers}
                text = body.decode(errors="replace")
                receiver.deliveries.append(Delivery(headers, text, parse_json(bytes(body))))
        except BadReply as error:
            receiver.error = error
        receiver.changed.set()
        return b"400 Bad Request" if receiver.error else b"200 OK"


async def _next_part(connection: h11.Connection, reader: asyncio.StreamReader) -> object:
    while (part := connection.next_event()) is h11.NEED_DATA:
        connection.receive_data(await reader.read(65536))
    return part


@asynccontextmanager
async def listening(
    address: str | None = None, public_url: str | None = None
) -> AsyncIterator[Listener]:
    """Run a listener at [HOST:]PORT, by default a free port on loopback, within the block."""
    public = None if public_url is None else parse_url(public_url, "the webhook's URL")
    if public and (public.scheme not in ("http", "https") or not public.host):
        raise ClientError("the webhook's URL must start with http:// or https://")
    host, _, port = (address or "0").rpartition(":")
    host = host.strip("[]") or "127.0.0.1"
    if host in ("0.0.0.0", "::") and not public:
        raise ClientError(f"an agent cannot call {host}; give the webhook's public URL too")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        bound = socket.create_server((host, int(port)), family=family)
    except (ValueError, TypeError, OverflowError):
        raise ClientError("the webhook's address must be PORT or HOST:PORT") from None
    except OSError as error:
        raise ClientError(f"cannot listen for webhooks: {error.strerror}") from None
    listener = Listener(public or httpx.URL(scheme="http", host=host, port=bound.getsockname()[1]))
    server = await asyncio.start_server(listener.answer, sock=bound)
    try:
        yield listener
    finally:
        server.close()
        for caller in listener.callers:
            caller.transport.abort()
