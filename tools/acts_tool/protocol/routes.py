"""Tell which A2A operation an HTTP request calls."""

from typing import NamedTuple
from urllib.parse import parse_qsl

from acts_tool.core.values import MISSING, Json, child
from acts_tool.protocol.model import Model, built_in_model
from acts_tool.protocol.operations import LIVE, LIVE_OPERATION, OPERATIONS
from acts_tool.protocol.prose import CARD_PATH
from acts_tool.protocol.requests import RawRequest

_BY_METHOD = {facts.rpc: name for name, facts in (OPERATIONS | {LIVE_OPERATION: LIVE}).items()}


class MatchedRequest(NamedTuple):
    """What an HTTP request asks for, in A2A's terms."""

    operation: str | None
    """None if A2A has no such method or route."""
    binding: str | None
    """`jsonrpc` or `rest`; None if the request does not show which."""
    params: Json
    """The parameters that the body holds, or MISSING."""
    url_params: dict[str, str]
    """The fields that the path and the query hold."""
    version: str | None
    """The `A2A-Version` of the header, or else of the query."""


def match_request(
    raw: RawRequest, bindings: tuple[str, ...], model: Model | None = None
) -> MatchedRequest:
    """Return the operation and parameters of a request that is sent on one of these bindings."""
    path, _, query = raw.path.partition("?")
    path = "/" + path.lstrip("/")
    fields = dict(parse_qsl(query, keep_blank_values=True))
    version = next((value for key, value in fields.items() if key.lower() == "a2a-version"), None)
    if header := raw.header("a2a-version"):
        version = raw.headers[header]
    if path.endswith(CARD_PATH) and raw.method == "GET":
        return MatchedRequest("get_agent_card", "rest", MISSING, fields, version)
    over_http = [name for name in bindings if name != "grpc"]
    is_envelope = isinstance(raw.body, dict) and ("jsonrpc" in raw.body or "method" in raw.body)
    if (is_envelope and over_http != ["rest"]) or (over_http == ["jsonrpc"] and path == "/"):
        method = child(raw.body, "method")
        operation = _BY_METHOD.get(method) if isinstance(method, str) else None
        return MatchedRequest(operation, "jsonrpc", child(raw.body, "params"), fields, version)
    routes = [
        (rpc.name, in_path)
        for rpc in (model or built_in_model()).rpcs.values()
        for route in rpc.routes
        if route.method == raw.method and (in_path := route.match(path)) is not None
    ]
    if not routes:
        binding = "rest" if over_http == ["rest"] else None
        return MatchedRequest(None, binding, MISSING, fields, version)
    method, in_path = min(routes, key=lambda route: "tenant" in route[1])
    return MatchedRequest(_BY_METHOD.get(method), "rest", raw.body, fields | in_path, version)
