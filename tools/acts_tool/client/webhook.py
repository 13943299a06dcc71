"""A receiver for push notifications, on loopback."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple
from uuid import uuid4

import h11

from acts_tool.assertions.events import payload
from acts_tool.client.errors import BadReply
from acts_tool.client.exchange import MAX_BYTES, MAX_EVENTS, parse_json
from acts_tool.values import Json, child


class Delivery(NamedTuple):
    headers: dict[str, str]
    text: str
    event: Json

    def is_about(self, task_id: Json) -> bool:
        return any(child(payload(self.event), key) == task_id for key in ("taskId", "id"))


class Receiver:
    def __init__(self, port: int) -> None:
        self._path = f"/{uuid4()}"
        self.url = f"http://127.0.0.1:{port}{self._path}"
        self.deliveries: list[Delivery] = []
        self.error: BadReply | None = None
        self.changed = asyncio.Event()
        self.callers: set[asyncio.StreamWriter] = set()
        self._size = 0

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.callers.add(writer)
        with suppress(h11.ProtocolError, OSError, asyncio.CancelledError):
            try:
                status = await self._receive(reader)
                writer.write(
                    b"HTTP/1.1 %b\r\nContent-Length: 0\r\nConnection: close\r\n\r\n" % status
                )
            except BadReply as error:
                self.error = error
        self.changed.set()
        self.callers.remove(writer)
        writer.close()

    async def _receive(self, reader: asyncio.StreamReader) -> bytes:
        connection, request, body = h11.Connection(h11.SERVER), None, bytearray()
        while not isinstance(part := connection.next_event(), h11.EndOfMessage):
            if part is h11.NEED_DATA:
                connection.receive_data(await reader.read(65536))
            elif isinstance(part, h11.Request) and part.target.startswith(self._path.encode()):
                request = part
            elif isinstance(part, h11.Data):
                body += part.data
                self._size += len(part.data)
            else:
                return b"404 Not Found"
            if self._size > MAX_BYTES or len(self.deliveries) >= MAX_EVENTS:
                raise BadReply(f"the deliveries are over the limit of 10 MB or {MAX_EVENTS}")
        if request and request.method == b"POST":
            headers = {name.decode(): value.decode("latin-1") for name, value in request.headers}
            text = body.decode(errors="replace")
            self.deliveries.append(Delivery(headers, text, parse_json(bytes(body))))
        return b"200 OK"


@asynccontextmanager
async def receiving() -> AsyncIterator[Receiver]:
    listener = socket.create_server(("127.0.0.1", 0))
    receiver = Receiver(listener.getsockname()[1])
    server = await asyncio.start_server(receiver.answer, sock=listener)
    try:
        yield receiver
    finally:
        server.close()
        for caller in receiver.callers:
            caller.transport.abort()
