"""The types that the bindings wrap around the protocol's messages."""

from functools import cache
from typing import Literal, TypeAlias

from acts_tool.core.types import ALL_KINDS, ANY, INTEGER, STRING, Type, array, record, scalar

Aspect: TypeAlias = Literal[
    "status",  # the HTTP status; on gRPC, its equivalent
    "headers",  # by lower-case name
    "body",  # the result, or a stream's first event; for a raw HTTP request, with its envelope
    "error",  # `error_type`, `message` and `details`; missing unless the agent refused
    "events",  # of a stream, or a webhook's deliveries; missing if the reply is no stream
    "response",  # `events` if the reply turns out to be a stream, else `body`
    "duration_ms",
    "delivery_headers",  # an array, with the headers of each delivery to a webhook
    "ack",  # the answer to one of the later requests on a live stream
    "value",  # no part of a reply, but any value that the caller has at hand
]

HTTP_STATUS_OF = {
    "OK": 200,
    **dict.fromkeys(("INVALID_ARGUMENT", "FAILED_PRECONDITION", "OUT_OF_RANGE"), 400),
    "UNAUTHENTICATED": 401,
    "PERMISSION_DENIED": 403,
    "NOT_FOUND": 404,
    **dict.fromkeys(("ALREADY_EXISTS", "ABORTED"), 409),
    "RESOURCE_EXHAUSTED": 429,
    "CANCELLED": 499,
    **dict.fromkeys(("UNKNOWN", "INTERNAL", "DATA_LOSS"), 500),
    "UNIMPLEMENTED": 501,
    "UNAVAILABLE": 503,
    "DEADLINE_EXCEEDED": 504,
}
"""Each gRPC status, with its HTTP equivalent from google.rpc.Code."""
UNAUTHORIZED = (401, 403)
"""A2A fixes no body for these."""
BUSY = (429, 502, 503, 504)
"""What any server, or a gateway before it, may answer at any time."""

GRPC_STATUS = scalar("a gRPC status name", "string", values=tuple(HTTP_STATUS_OF))
JSONRPC_VERSION = scalar("the JSON-RPC version", "string", values=("2.0",))
HEADERS = record("the headers", {}, others=STRING)
_DETAIL_FIELDS = {"@type": STRING, "reason": STRING, "domain": STRING, "metadata": ANY}
DETAIL = record("an error detail", _DETAIL_FIELDS, required=("@type",), others=ANY)
DETAILS = array(DETAIL)
_JSONRPC_FIELDS = {"code": INTEGER, "message": STRING, "data": DETAILS}
JSONRPC_ERROR = record("a JSON-RPC error", _JSONRPC_FIELDS, required=("code", "message"))
_REST_FIELDS = {"code": INTEGER, "status": GRPC_STATUS, "message": STRING, "details": DETAILS}
REST_ERROR = record("a REST error", _REST_FIELDS, required=("code",))
REST_FAILURE = record("a REST error body", {"error": REST_ERROR}, required=("error",))
# A2A fixes neither of these, so their fields only serve to spot a misspelling.
REFUSAL = Type("a refusal", ALL_KINDS, {"error": ANY}, others=ANY)
PARSED_ERROR = Type("a parsed error", ALL_KINDS, {"code": ANY, "message": ANY}, others=ANY)


@cache
def jsonrpc_request(params: Type) -> Type:
    fields = {"jsonrpc": JSONRPC_VERSION, "id": ANY, "method": STRING, "params": params}
    required = ("jsonrpc", "method", *(["params"] if params.required else []))
    return record("a JSON-RPC request", fields, required)


@cache
def jsonrpc_response(result: Type) -> Type:
    """Return the type of a JSON-RPC response with this result, or an error."""
    fields = {"jsonrpc": JSONRPC_VERSION, "id": ANY, "result": result, "error": JSONRPC_ERROR}
    return record("a JSON-RPC response", fields, ("jsonrpc",), (("result", "error"),))


@cache
def or_error(result: Type, error: Type) -> Type:
    """Return the type of a body that is the result, or holds `error` instead."""
    fields = {**result.fields, "error": error}
    return Type(result.name, result.kinds, fields, (), result.oneofs, others=result.others)


@cache
def payload_of(event: Type) -> Type:
    """Return a type that has the fields of every kind of event's payload."""
    if event is ANY:
        return ANY
    fields: dict[str, Type] = {}
    for kind in event.fields.values():
        for name, member in kind.fields.items():
            fields[name] = member if fields.get(name, member).name == member.name else ANY
    return record("an event", fields)
