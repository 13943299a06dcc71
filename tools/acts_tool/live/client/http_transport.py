"""JSON-RPC, HTTP+JSON and raw requests, with their streams of server-sent events."""

import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing
from functools import cache
from typing import Any

import httpx
from socksio import SOCKSError

from acts_tool.core.values import MISSING, Json, child
from acts_tool.live.client.errors import BadReply, BrokenOff, ClientError, OverLimit
from acts_tool.live.client.exchange import Events, Exchange, check_size, error_in, parse_json
from acts_tool.live.client.urls import is_local, parse_url
from acts_tool.protocol.operations import OPERATIONS

_MOST_REDIRECTS = 5
_CONNECT_SECONDS = 10


@cache
def tls_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def send(exchange: Exchange) -> Events:
    return _unwrapped(exchange) if exchange.request.operation else _plain(exchange)


async def _plain(exchange: Exchange) -> Events:
    is_jsonrpc = exchange.request.binding == "jsonrpc"
    async with aclosing(_send(exchange)) as events:
        async for event in events:
            if not exchange.events:
                exchange.error = error_in(event, is_jsonrpc=is_jsonrpc)
            yield event
    exchange.error = error_in(exchange.body, is_jsonrpc=is_jsonrpc)


async def _unwrapped(exchange: Exchange) -> Events:
    is_jsonrpc = exchange.request.binding == "jsonrpc"
    async with aclosing(_send(exchange)) as events:
        async for event in events:
            exchange.envelopes.append(event)
            if error := error_in(event, is_jsonrpc=is_jsonrpc):
                exchange.error, exchange.body = error, {"error": event["error"]}
                return
            if not isinstance(result := _result(event) if is_jsonrpc else event, dict):
                raise BadReply("the result of an event is not a JSON object")
            yield result
    if exchange.is_stream:
        is_unary = not OPERATIONS[exchange.request.operation or ""].streams
        if is_unary and not (exchange.events or exchange.is_refusal):
            raise BadReply("the reply is an event stream, and an empty one")
        return
    exchange.envelopes.append(exchange.body)
    exchange.error = error_in(exchange.body, is_jsonrpc=is_jsonrpc)
    if exchange.is_refusal:
        return
    if not exchange.is_json:
        raise BadReply("the reply is not JSON")
    result = _result(exchange.body) if is_jsonrpc else exchange.body
    is_empty = exchange.request.operation == "delete_push_config" and result in (None, MISSING)
    exchange.body = {} if is_empty else result
    if not isinstance(exchange.body, dict):
        raise BadReply("the result is not a JSON object")


def _result(envelope: Json) -> Json:
    if child(envelope, "result") is MISSING:
        raise BadReply("the reply is not a JSON-RPC response: it has no `result` or `error`")
    return envelope["result"]


def _request(
    method: str, url: httpx.URL, headers: Mapping[str, str], content: bytes | None
) -> httpx.Request:
    encoded = [
        (name.encode(errors="replace"), value.encode(errors="replace"))
        for name, value in headers.items()
    ]
    return httpx.Request(method, url, headers=encoded, content=content)


def _connection(url: httpx.URL) -> httpx.AsyncClient:
    try:
        return httpx.AsyncClient(verify=tls_context(), trust_env=not is_local(url))
    except (ValueError, httpx.InvalidURL):  # its text may hold the proxy's password
        raise ClientError(
            "HTTP_PROXY, HTTPS_PROXY and ALL_PROXY must be http://, https:// or socks5:// URLs, "
            "and NO_PROXY a list of hosts"
        ) from None


async def _send(exchange: Exchange) -> Events:
    """Each request has a connection of its own, so they share no cookie and no broken socket."""
    first, access = exchange.request, exchange.access
    request = _request(first.method, first.url, first.headers, first.content)
    is_connected = False

    async def trace(event: str, details: Any) -> None:
        nonlocal is_connected
        is_connected |= event.endswith("send_request_headers.started")
        if event.endswith("send_request_body.complete"):
            exchange.mark_sent()

    try:
        for _ in range(_MOST_REDIRECTS + 1):
            request.extensions = {"trace": trace, "timeout": {"connect": _CONNECT_SECONDS}}
            _note_request(exchange, request)
            client = _connection(request.url)
            async with client, aclosing(await client.send(request, stream=True)) as response:
                exchange.status, exchange.headers = response.status_code, dict(response.headers)
                exchange.note(f"< {response.status_code} {response.reason_phrase}")
                for name, value in response.headers.items():
                    exchange.note(f"< {name}: {'***' if name == 'set-cookie' else value}")
                moved = response.next_request
                if first.follows_redirects and moved and moved.method == request.method:
                    url = parse_url(str(moved.url), "a redirect")
                    is_own = access.may_follow(url, first.url)
                    access.admit(url, "a redirect", exchange.home, is_own=is_own)
                    kept = {k: v for k, v in request.headers.items() if k != "host"}
                    request = _request(request.method, url, kept, request.content or None)
                    continue
                async with aclosing(_read(exchange, response)) as events:
                    async for event in events:
                        yield event
                return
        raise OverLimit(f"the agent redirected the request over {_MOST_REDIRECTS} times")
    except (httpx.HTTPError, httpx.InvalidURL, SOCKSError, UnicodeError) as error:
        cause = str(error) or type(error).__name__
        if isinstance(error, httpx.LocalProtocolError):
            raise ClientError(f"HTTP cannot carry this request: {cause}") from None
        if not is_connected:
            raise ClientError(f"cannot connect to {first.url.netloc.decode()}: {cause}") from None
        raise BrokenOff(f"the agent broke off or garbled its reply: {cause}") from None


def _note_request(exchange: Exchange, request: httpx.Request) -> None:
    exchange.note(f"> {request.method} {request.url}")
    for name, value in request.headers.items():
        if name not in ("host", "content-length"):
            exchange.note(f"> {name}: {value}")
    if request.content:
        exchange.note(f"> {request.content.decode()}")


async def _read(exchange: Exchange, response: httpx.Response) -> Events:
    async def chunks() -> AsyncIterator[bytes]:
        size = 0
        async for chunk in response.aiter_bytes():
            check_size(size := size + len(chunk))
            yield chunk

    media_type = response.headers.get("content-type", "").lower()
    exchange.is_stream = media_type.startswith("text/event-stream")
    if exchange.is_stream:
        async for data in _event_data(chunks()):
            exchange.note(f"< data: {data.decode(errors='replace')}")
            event = parse_json(data)
            if not isinstance(event, dict):
                raise BadReply("an event of the stream is not a JSON object")
            yield event
    elif content := b"".join([chunk async for chunk in chunks()]):
        exchange.note(f"< {content.decode(errors='replace')}")
        exchange.body = parse_json(content)
        if exchange.body is MISSING:
            exchange.body, exchange.is_json = content.decode(errors="replace"), False


async def _event_data(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """The data of each server-sent event. Lines end in CR, LF or both, and in nothing else."""
    line, data, after_cr = bytearray(), [], False
    async for chunk in chunks:
        pieces = chunk.removeprefix(b"\n" if after_cr else b"").splitlines(keepends=True)
        after_cr = chunk.endswith(b"\r")
        for piece in pieces:
            line += piece
            if not piece.endswith((b"\r", b"\n")):
                continue
            text = bytes(line).rstrip(b"\r\n").removeprefix(b"\xef\xbb\xbf")
            line.clear()
            if text.startswith(b"data:"):
                data.append(text[5:].removeprefix(b" "))
            elif not text:
                if any(data):
                    yield b"\n".join(data)
                data = []
    if any(data) or line.startswith(b"data:"):
        raise BrokenOff("the stream ended in the middle of an event")
