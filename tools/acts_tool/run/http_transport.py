"""JSON-RPC, HTTP+JSON and raw requests, with their streams of server-sent events."""

import json
import ssl
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from functools import cache
from typing import Any

import httpx

from acts_tool.language.requests import http_request
from acts_tool.language.vocabulary import FIRST_VERSION, OPERATIONS
from acts_tool.protocol.model import built_in_model
from acts_tool.run.access import is_local, same_origin
from acts_tool.run.exchange import Exchange, check_size, error_in, parse_json
from acts_tool.run.results import ERROR, FAIL, Problem
from acts_tool.values import MISSING, Json, child

Events = AsyncGenerator[Json, None]

_MOST_REDIRECTS = 5
_CONNECT_SECONDS = 10


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def parse_url(text: str, source: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
        if (url.port or 0) > 65535 or (url.host and not url.host.strip(".")):
            raise httpx.InvalidURL("Invalid host or port")
    except (httpx.InvalidURL, ValueError) as error:
        raise Problem(ERROR, f"{source} is not a valid URL: {error}") from None
    return url


def below(base: httpx.URL, path: str) -> httpx.URL:
    """A path within an interface. The path `/` is the interface's own URL, slash or no slash."""
    address, _, own_query = str(base.copy_with(fragment=None)).partition("?")
    path, _, query = path.partition("?")
    if path not in ("", "/"):
        address = f"{address.rstrip('/')}/{path.removeprefix('/')}"
    query = "&".join(filter(None, (own_query, query)))
    return parse_url(f"{address}?{query}" if query else address, "the path")


async def call(
    exchange: Exchange, base: httpx.URL, binding: str, operation: str, params: Json, version: str
) -> Events:
    """Carry out an operation at the interface `base`, and unwrap what comes back."""
    method, path, body = http_request(operation, params, binding, built_in_model())
    is_jsonrpc = binding == "jsonrpc" and OPERATIONS[operation].rpc is not None
    json_types = "application/json" if is_jsonrpc else "application/a2a+json, application/json"
    headers = {
        "A2A-Version": version,
        "Accept": "text/event-stream" if OPERATIONS[operation].streams else json_types,
        **({} if body is None else {"Content-Type": json_types.partition(",")[0]}),
        **exchange.access.headers,
    }
    content = None if body is None else json.dumps(body).encode()
    request = _request(method, below(base, path), headers, content)
    async with aclosing(_send(exchange, request, follows_redirects=True)) as events:
        async for event in events:
            if error := error_in(event, is_jsonrpc=is_jsonrpc):
                exchange.error, exchange.body = error, {"error": event["error"]}
                return
            yield _result(event) if is_jsonrpc else event
    if exchange.is_stream:
        return
    exchange.error = error_in(exchange.body, is_jsonrpc=is_jsonrpc)
    if exchange.error or exchange.status >= 300:
        return
    if not exchange.is_json:
        raise Problem(FAIL, "the reply is not JSON")
    result = _result(exchange.body) if is_jsonrpc else exchange.body
    is_empty = operation == "delete_push_config" and result in (None, MISSING)
    exchange.body = {} if is_empty else result
    if not isinstance(exchange.body, dict):
        raise Problem(FAIL, "the result is not a JSON object")


def get(exchange: Exchange, url: httpx.URL) -> Events:
    headers = {"A2A-Version": FIRST_VERSION, **exchange.access.headers}
    return _send(exchange, _request("GET", url, headers, None), follows_redirects=True)


def _result(envelope: Json) -> Json:
    if child(envelope, "result") is MISSING:
        raise Problem(FAIL, "the reply is not a JSON-RPC response: it has no `result` or `error`")
    return envelope["result"]


def send_raw(exchange: Exchange, base: httpx.URL, home: httpx.URL, raw: Json) -> Events:
    """Send a request as it is written. Only what HTTP itself needs is added."""
    path = str(raw["path"])
    if "://" in path.partition("?")[0]:
        url = parse_url(path, "the path")
        is_own = same_origin(url, base) or same_origin(url, home)
        exchange.access.admit(url, "the raw step's path", is_own=is_own)
    else:
        url = below(base, path)
    content = None
    if "body" in raw or "body_raw" in raw:
        content = _text(raw["body_raw"]) if "body_raw" in raw else json.dumps(raw["body"])
    headers = {name: _text(value) for name, value in raw.get("headers", {}).items()}
    encoded = None if content is None else content.encode(errors="replace")
    return _send(exchange, _request(raw["method"], url, headers, encoded), follows_redirects=False)


def _text(value: Json) -> str:
    """A value that is one reference keeps its type, but a header is text."""
    return value if isinstance(value, str) else json.dumps(value)


def _request(
    method: str, url: httpx.URL, headers: dict[str, str], content: bytes | None
) -> httpx.Request:
    encoded = [
        (name.encode(errors="replace"), value.encode(errors="replace"))
        for name, value in headers.items()
    ]
    return httpx.Request(method, url, headers=encoded, content=content)


async def _send(exchange: Exchange, request: httpx.Request, *, follows_redirects: bool) -> Events:
    """Each request has a connection of its own, so tests share no cookie and no broken socket."""
    home = request.url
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
            client = httpx.AsyncClient(verify=_tls(), trust_env=not is_local(request.url))
            async with client, aclosing(await client.send(request, stream=True)) as response:
                exchange.status, exchange.headers = response.status_code, dict(response.headers)
                exchange.note(f"< {response.status_code} {response.reason_phrase}")
                for name, value in response.headers.items():
                    exchange.note(f"< {name}: {'***' if name == 'set-cookie' else value}")
                moved = response.next_request
                if follows_redirects and moved and moved.method == request.method:
                    url = parse_url(str(moved.url), "a redirect")
                    exchange.access.admit(
                        url, "a redirect", is_own=exchange.access.may_follow(url, home)
                    )
                    kept = {k: v for k, v in request.headers.items() if k != "host"}
                    request = _request(request.method, url, kept, request.content or None)
                    continue
                async with aclosing(_read(exchange, response)) as events:
                    async for event in events:
                        yield event
                return
        raise Problem(FAIL, f"the agent redirected the request over {_MOST_REDIRECTS} times")
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        cause = str(error) or type(error).__name__
        if isinstance(error, httpx.LocalProtocolError):
            raise Problem(ERROR, f"HTTP cannot carry this request: {cause}") from None
        if not is_connected:
            raise Problem(ERROR, f"cannot connect to {home.netloc.decode()}: {cause}") from None
        raise Problem(FAIL, f"the agent broke off or garbled its reply: {cause}") from None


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
                raise Problem(FAIL, "an event of the stream is not a JSON object")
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
        raise Problem(FAIL, "the stream ended in the middle of an event")
