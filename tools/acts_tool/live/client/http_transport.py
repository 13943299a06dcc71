"""Send JSON-RPC, HTTP+JSON and raw requests, and read their streams of server-sent events."""

import ssl
import zlib
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from typing import Any

import h11
import httpx
from socksio import SOCKSError

from acts_tool.core.values import MISSING, Json, child
from acts_tool.live.client import errors
from acts_tool.live.client.access import Headers
from acts_tool.live.client.exchange import MAX_BYTES, USER_AGENT, Events, Exchange, parse_json
from acts_tool.live.client.tls import Tls, hung_up, tls_context, tls_error
from acts_tool.live.client.urls import is_local, parse_url
from acts_tool.protocol.operations import OPERATIONS

_MOST_REDIRECTS = 5
_CONNECT_SECONDS = 10
_USUAL_HEADERS = {"user-agent": USER_AGENT, "accept": "*/*"}
"""Any ordinary client sends these, and firewalls and frameworks refuse a request without them."""
_ZLIB_CODINGS = ("gzip", "x-gzip", "deflate")
_REPLY_KEYS = ("result", "error", "task", "message", "statusUpdate", "artifactUpdate")
_NETWORK_ERRORS = (httpx.HTTPError, httpx.InvalidURL, SOCKSError, ssl.SSLError)


async def send(exchange: Exchange) -> Events:
    """Send the request over HTTP, fill in the exchange, and yield each event of a stream.

    The replies to an operation are unwrapped, and those to a raw or plain request are not.
    """
    operation = exchange.request.operation
    async with _response(exchange) as response:
        chunks, media_type = _chunks(exchange, response), response.headers.get("content-type", "")
        exchange.is_stream = media_type.lower().startswith("text/event-stream")
        if not exchange.is_stream:
            _take_body(exchange, b"".join([chunk async for chunk in chunks]))
            return
        async for event in _events(exchange, chunks):
            error = exchange.error_in(event)
            if not operation:
                exchange.error = exchange.error if exchange.events else error  # the first counts
                yield event
                continue
            exchange.envelopes.append(event)
            if error:
                exchange.error, exchange.body = error, {"error": event["error"]}
                return
            yield _result(exchange, event, "the result of an event")
    if operation and not (OPERATIONS[operation].streams or exchange.events or exchange.is_refusal):
        raise errors.MalformedReply("the reply is an event stream, and an empty one")


def _take_body(exchange: Exchange, content: bytes) -> None:
    if content:
        text = content.decode(errors="replace")
        exchange.note(f"< {text}")
        exchange.content, exchange.body = content, parse_json(content)
        if exchange.body is MISSING:
            exchange.body, exchange.is_json = text, False
    exchange.error = exchange.error_in(exchange.body)
    if not exchange.request.operation:
        return
    exchange.envelopes.append(exchange.body)
    if not exchange.is_refusal:
        if not exchange.is_json:
            raise errors.MalformedReply("the reply is not JSON")
        exchange.body = _result(exchange, exchange.body, "the result")


def _result(exchange: Exchange, envelope: Json, what: str) -> dict[str, Json]:
    """Unwrap the body or an event of a reply that is no error."""
    result = envelope
    if exchange.request.binding == "jsonrpc" and (result := child(envelope, "result")) is MISSING:
        message = "the reply is not a JSON-RPC response: it has no `result` or `error`"
        raise errors.MalformedReply(message)
    if exchange.request.operation == "delete_push_config" and result in (None, MISSING):
        return {}
    if not isinstance(result, dict):
        raise errors.MalformedReply(f"{what} is not a JSON object")
    return result


def _request(method: str, url: httpx.URL, headers: Headers, content: bytes | None) -> httpx.Request:
    given = {name.lower() for name in headers}
    usual = {name: value for name, value in _USUAL_HEADERS.items() if name not in given}
    pairs = [*usual.items(), *headers.items()]
    encoded = [(k.encode(errors="replace"), value.encode(errors="replace")) for k, value in pairs]
    return httpx.Request(method, url, headers=encoded, content=content)


def _connection(url: httpx.URL, tls: Tls) -> httpx.AsyncClient:
    try:
        return httpx.AsyncClient(verify=tls_context(tls), trust_env=not is_local(url))
    except (ValueError, httpx.InvalidURL):  # its text may hold the proxy's password
        rule = "HTTP_PROXY, HTTPS_PROXY and ALL_PROXY must be http://, https:// or socks5:// URLs"
        raise errors.ClientError(f"{rule}, and NO_PROXY a list of hosts") from None


@asynccontextmanager
async def _response(exchange: Exchange) -> AsyncIterator[httpx.Response]:
    """Send the request on a connection of its own, so that it shares no cookie or socket."""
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
            client = _connection(request.url, access.tls)
            async with client, aclosing(await client.send(request, stream=True)) as response:
                exchange.status, exchange.headers = response.status_code, dict(response.headers)
                exchange.note(f"< {response.status_code} {response.reason_phrase}")
                for name, value in response.headers.items():
                    exchange.note(f"< {name}: {'***' if name == 'set-cookie' else value}")
                moved = response.next_request
                if not (first.follows_redirects and moved and moved.method == request.method):
                    yield response
                    return
            url = parse_url(str(moved.url), "a redirect")
            access.admit(url, "a redirect", exchange.home, is_own=access.may_follow(url, first.url))
            kept = {k: v for k, v in request.headers.items() if k != "host"}
            request = _request(request.method, url, kept, request.content or None)
        raise errors.OverLimit(f"the agent redirected the request over {_MOST_REDIRECTS} times")
    except (httpx.LocalProtocolError, h11.LocalProtocolError) as error:
        raise errors.ClientError(f"HTTP cannot carry this request: {error}") from None
    except (*_NETWORK_ERRORS, UnicodeError, zlib.error) as error:
        raise _failure(error, exchange, request.url, is_connected) from None


def _failure(error: Exception, exchange: Exchange, url: httpx.URL, is_connected: bool) -> Exception:
    cause, address = str(error) or type(error).__name__, url.netloc.decode()
    if refusal := tls_error(cause, address, exchange.access.tls):
        return refusal
    if not is_connected and _is_refused(error):
        return errors.ConnectionRefused(f"cannot connect to {address}: nothing listens there")
    if not is_connected:
        return errors.ClientError(f"cannot connect to {address}: {cause}")
    if url.scheme == "https" and not exchange.status:
        return hung_up(address, exchange.access.tls)
    return errors.BrokenOff(f"the agent broke off or garbled its reply: {cause}")


def _is_refused(error: BaseException) -> bool:
    if isinstance(error, BaseExceptionGroup):  # one for each address of the host
        return all(map(_is_refused, error.exceptions))
    cause = error.__cause__ or error.__context__
    return isinstance(error, ConnectionRefusedError) or bool(cause and _is_refused(cause))


def _note_request(exchange: Exchange, request: httpx.Request) -> None:
    exchange.note(f"> {request.method} {request.url}")
    for name, value in request.headers.items():
        if name not in ("host", "content-length") and _USUAL_HEADERS.get(name) != value:
            exchange.note(f"> {name}: {value}")
    if request.content:
        exchange.note(f"> {request.content.decode()}")


async def _chunks(exchange: Exchange, response: httpx.Response) -> AsyncIterator[bytes]:
    """Yield the body, decompressed here because httpx would do that without a bound."""
    named = response.headers.get_list("content-encoding", split_commas=True)
    codings = [name for name in map(str.lower, named) if name in (*_ZLIB_CODINGS, "br", "zstd")]
    if codings and (codings[1:] or codings[0] not in _ZLIB_CODINGS):
        message = f"the reply is compressed with {', '.join(codings)}; we read gzip, once"
        raise errors.OverLimit(message)
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)  # with gzip's header or with zlib's
    async for raw in response.aiter_raw():
        chunk = inflater.decompress(raw, MAX_BYTES + 1) if codings else raw
        exchange.count_bytes(max(len(chunk), len(raw)))
        yield chunk


async def _events(exchange: Exchange, chunks: AsyncIterator[bytes]) -> Events:
    """Yield the JSON of each event, but not of a keep-alive such as `event: ping`."""
    async for name, data in _server_sent_events(chunks):
        event = parse_json(data)
        is_reply = any(isinstance(child(event, key), dict) for key in _REPLY_KEYS)
        if is_reply or name in (b"", b"message", b"error"):
            exchange.note(f"< data: {data.decode(errors='replace')}")
            if not isinstance(event, dict):
                raise errors.MalformedReply("an event of the stream is not a JSON object")
            yield event


async def _server_sent_events(chunks: AsyncIterator[bytes]) -> AsyncIterator[tuple[bytes, bytes]]:
    """Yield the name and the data of each event. Lines end in CR, LF or both, and nothing else."""
    line, name, data, after_cr = bytearray(), b"", [], False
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
            elif text.startswith(b"event:"):
                name = text[6:].strip()
            elif not text:
                if any(data):
                    yield name, b"\n".join(data)
                name, data = b"", []
    if any(data) or line.startswith(b"data:"):
        raise errors.BrokenOff("the stream ended in the middle of an event")
