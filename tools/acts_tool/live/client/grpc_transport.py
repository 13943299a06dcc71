"""Send requests over gRPC, and read replies as the ProtoJSON that assertions are written for."""

import asyncio
import json
import re
from copy import deepcopy
from typing import Any

import grpc
import httpx
from a2a.types import a2a_pb2
from google.protobuf import json_format, message_factory
from google.protobuf.message import DecodeError
from google.rpc import error_details_pb2, status_pb2  # type: ignore[import-untyped]

from acts_tool.core.types import ANY, Type
from acts_tool.core.values import MISSING, Json
from acts_tool.core.wording import letters
from acts_tool.live.client import errors
from acts_tool.live.client.exchange import MAX_BYTES, USER_AGENT, Events, Exchange
from acts_tool.live.client.tls import Tls, grpc_pems, hung_up, tls_error
from acts_tool.live.client.urls import host_and_port, is_local
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.walk import walk_data
from acts_tool.protocol.wire import HTTP_STATUS_OF

_DETAIL_TYPES = error_details_pb2.DESCRIPTOR.pool
_UNKNOWN_FIELD = b"\xf8\xff\x03\x01"  # field 8191, which A2A does not use, holding 1
_UNREADABLE = (DecodeError, json_format.Error, TypeError, ValueError)
_NOT_ONE_MESSAGE = "the agent did not answer with exactly one message"
_MAX_METADATA = 1024 * 1024
_OUR_LIMITS = re.compile(rf"(?<!\d)({MAX_BYTES}|{_MAX_METADATA})(?!\d)")
_SETTLED = (grpc.ChannelConnectivity.READY, grpc.ChannelConnectivity.TRANSIENT_FAILURE)


async def send(exchange: Exchange) -> Events:
    """Send the request over gRPC, fill in the exchange, and yield each event of a stream."""
    url, params, model = exchange.request.url, exchange.request.params, built_in_model()
    rpc = model.rpcs[exchange.request.method]
    method = a2a_pb2.DESCRIPTOR.services_by_name["A2AService"].methods_by_name[rpc.name]
    request = _encode(params, message_factory.GetMessageClass(method.input_type), rpc.request)
    metadata = [(name.lower(), value) for name, value in exchange.request.headers.items()]
    exchange.note(f"> gRPC {url.netloc.decode()} {model.service}/{rpc.name}")
    for line in (*map(": ".join, metadata), json.dumps(params)):
        exchange.note(f"> {line}")
    for name, value in metadata:
        if not (value.isascii() and value.isprintable()):
            raise errors.ClientError(f"gRPC cannot carry this {name}")
    tls = exchange.access.tls
    async with open_channel(url, through_proxy=not is_local(url), tls=tls) as channel:
        while (state := channel.get_state(try_to_connect=True)) not in _SETTLED:
            await channel.wait_for_state_change(state)
        if state is not grpc.ChannelConnectivity.READY:
            raise _not_connected(exchange, await _connection_failure(channel))
        # On the wire, a single reply is a stream of one.
        stub: Any = channel.unary_stream(f"/{model.service}/{rpc.name}")
        replies = stub(request, metadata=tuple(metadata))
        exchange.mark_sent()
        exchange.status, exchange.is_stream = 200, rpc.streaming
        try:
            headers = await replies.initial_metadata()
            exchange.headers = {name: value for name, value in headers if isinstance(value, str)}
            while (content := await replies.read()) is not grpc.aio.EOF:
                exchange.count_bytes(len(content))
                reply = _decode(content, method.output_type, rpc.response)
                exchange.note(f"< {json.dumps(reply)}")
                if rpc.streaming:
                    yield reply
                elif exchange.body is MISSING:
                    exchange.body = reply
                else:
                    raise errors.MalformedReply(_NOT_ONE_MESSAGE)
        except grpc.aio.AioRpcError as error:
            if error.code() is grpc.StatusCode.UNAVAILABLE:
                await asyncio.sleep(0.1)  # a lost connection shows in the channel's state late
            _record(exchange, error, channel)
            return
        finally:
            replies.cancel()
        if not rpc.streaming and exchange.body is MISSING:
            raise errors.MalformedReply(_NOT_ONE_MESSAGE)


async def _connection_failure(channel: grpc.aio.Channel) -> str:
    """Return why a channel cannot connect, which gRPC tells only to a call on it."""
    try:
        stub: Any = channel.unary_unary("/grpc.health.v1.Health/Check")
        await stub(b"")
    except grpc.aio.AioRpcError as error:
        return error.details() or ""
    return ""


def _not_connected(exchange: Exchange, cause: str) -> errors.ClientError:
    url, tls = exchange.request.url, exchange.access.tls
    address = url.netloc.decode()
    failure = f"cannot connect to {address} over gRPC"
    if "connection refused" in cause.lower():
        return errors.ConnectionRefused(f"{failure}: nothing listens there")
    if url.scheme == "https" and not re.search("version.number|resol|time", cause, re.IGNORECASE):
        return tls_error(cause, address, tls) or hung_up(address, tls)
    return errors.ClientError(f"{failure} {'with' if url.scheme == 'https' else 'without'} TLS")


def open_channel(url: httpx.URL, *, through_proxy: bool, tls: Tls = Tls()) -> grpc.aio.Channel:  # noqa: B008
    """Return a channel with a connection of its own, over TLS if the URL is https."""
    options = [
        ("grpc.primary_user_agent", USER_AGENT),
        ("grpc.max_metadata_size", _MAX_METADATA),  # by default, a long error message is too much
        ("grpc.absolute_max_metadata_size", _MAX_METADATA),
        ("grpc.max_receive_message_length", MAX_BYTES),
        ("grpc.enable_http_proxy", int(through_proxy)),
        # Its own connection, so that hanging up really closes one.
        ("grpc.use_local_subchannel_pool", 1),
    ]
    target = f"dns:///{host_and_port(url)}"
    if url.scheme == "https":
        credentials = grpc.ssl_channel_credentials(*grpc_pems(tls))
        return grpc.aio.secure_channel(target, credentials, options)
    return grpc.aio.insecure_channel(target, options)


def _encode(params: Json, message: Any, of: Type) -> bytes:
    """Serialise a request. Protobuf sends no names, so an unknown field goes as a number."""
    params, extra = deepcopy(params), b""
    for _, value, owner in walk_data(params, of, ()):
        if isinstance(value, dict) and "object" in owner.kinds and owner.others is None:
            known = set(map(letters, owner.fields))
            for key in [key for key in value if letters(key) not in known]:
                del value[key]
                extra = _UNKNOWN_FIELD
    try:
        content: bytes = json_format.ParseDict(params, message()).SerializeToString()
    except _UNREADABLE as error:
        raise errors.CannotCarry(f"protobuf cannot carry this request: {error}") from None
    return content + extra


def _decode(content: bytes, descriptor: Any, of: Type) -> Json:
    """Return a reply as ProtoJSON, and restore the REQUIRED fields that protobuf omits."""
    try:
        message = message_factory.GetMessageClass(descriptor).FromString(content)
        reply = json_format.MessageToDict(message)
    except _UNREADABLE as error:
        fault = f"the reply is not a valid {descriptor.name}: {error}"
        raise errors.MalformedReply(fault) from None
    for _, value, owner in walk_data(reply, of, ()):
        for name in owner.required:
            field = owner.fields[name]
            if name not in value and field is not ANY and not field.fields:
                defaults = {"string": "", "number": 0, "boolean": False, "array": [], "object": {}}
                value[name] = field.values[0] if field.values else defaults[min(field.kinds)]
    return reply


def _record(exchange: Exchange, error: grpc.aio.AioRpcError, channel: grpc.aio.Channel) -> None:
    """Store a status as HTTP+JSON would write it. Raise if it does not come from the agent."""
    name, message = error.code().name, error.details() or ""
    if name == "RESOURCE_EXHAUSTED" and _OUR_LIMITS.search(message):
        fault = "the reply is over our size limit of 10 MB, or 1 MB for its metadata"
        raise errors.OverLimit(fault)
    if name == "UNAVAILABLE" and channel.get_state() is not grpc.ChannelConnectivity.READY:
        if exchange.request.url.scheme == "https" and not (exchange.size or exchange.headers):
            raise _not_connected(exchange, message)  # TLS 1.3 refuses a client after the handshake
        raise errors.BrokenOff(f"the agent broke off its reply: {message}")
    exchange.status = HTTP_STATUS_OF[name]
    status = {"code": exchange.status, "status": name, "message": message}
    if packed := error.trailing_metadata().get("grpc-status-details-bin"):
        try:
            status["details"] = list(map(_detail, status_pb2.Status.FromString(packed).details))
        except _UNREADABLE as cause:
            raise errors.MalformedReply(f"the error's details cannot be read: {cause}") from None
    exchange.body = {"error": status}
    exchange.error = exchange.error_in(exchange.body)
    exchange.note(f"< {json.dumps(status)}")


def _detail(packed: Any) -> Json:
    try:
        _DETAIL_TYPES.FindMessageTypeByName(packed.TypeName())
    except KeyError:
        return {"@type": packed.type_url}
    return dict(json_format.MessageToDict(packed))  # an Any comes as an OrderedDict
