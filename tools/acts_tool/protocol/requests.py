"""From an operation to its HTTP request on JSON-RPC or REST, and back."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from urllib.parse import parse_qsl, quote

from acts_tool.core.values import MISSING, Json, as_text, child
from acts_tool.protocol.model import Model, Route, built_in_model, model_for
from acts_tool.protocol.operations import LIVE, LIVE_OPERATION, OPERATIONS
from acts_tool.protocol.prose import CARD_PATH

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_BY_METHOD = {facts.rpc: name for name, facts in (OPERATIONS | {LIVE_OPERATION: LIVE}).items()}


class Invocation(NamedTuple):
    """An operation, with the params and the version that it is called with."""

    operation: str
    params: Json
    version: str

    def filled(self, fill: Callable[[Json], Json]) -> "Invocation":
        """Return a copy in which `fill` has replaced each symbol with its value."""
        return Invocation(self.operation, fill(self.params), as_text(fill(self.version)))


class RawRequest(NamedTuple):
    """An HTTP request, exactly as it is sent."""

    method: str
    path: str
    headers: dict[str, str]
    body: Json = MISSING
    text: str | None = None
    """The body, if it is given as text and not as JSON."""

    def filled(self, fill: Callable[[Json], Json]) -> "RawRequest":
        """Return a copy in which `fill` has replaced each symbol with its value."""
        headers = {name: as_text(fill(value)) for name, value in self.headers.items()}
        text = self.text and as_text(fill(self.text))
        return RawRequest(self.method, as_text(fill(self.path)), headers, fill(self.body), text)

    def header(self, name: str) -> str | None:
        """Return the name under which a header is written, given that name in lower case."""
        return next((key for key in self.headers if key.lower() == name), None)


def http_request(
    invocation: Invocation, binding: str, verbatim: re.Pattern[str] | None = None
) -> RawRequest:
    """Return the HTTP request for an operation on a binding.

    Its path is relative to the interface's URL; for the public card, to the agent's. In it, all
    that the one group of `verbatim` matches is left without escapes.
    """
    operation, params, version = invocation
    facts, media_type = OPERATIONS[operation], "application/a2a+json"
    body: Json = MISSING
    if facts.rpc is None:
        method, path = "GET", CARD_PATH
    elif binding == "jsonrpc":
        method, path, media_type = "POST", "/", "application/json"
        body = {"jsonrpc": "2.0", "id": 1, "method": facts.rpc, "params": params}
    else:
        route = (model_for(version) or built_in_model()).rpcs[facts.rpc].routes[0]
        method, path, body = _on_route(route, params, partial(_escaped, verbatim=verbatim))
    accepted = ", ".join(dict.fromkeys((media_type, "application/json")))
    headers = {"A2A-Version": version, "Accept": "text/event-stream" if facts.streams else accepted}
    if body is not MISSING:
        headers["Content-Type"] = media_type
    return RawRequest(method, path, headers, body)


def _on_route(route: Route, params: Json, escape: Callable[[Json], str]) -> tuple[str, str, Json]:
    """Return the method, the path and the body that carry some params on REST."""
    path = "/{tenant}" + route.path if params.get("tenant") else route.path
    in_path = _PLACEHOLDER.findall(path)
    path = _PLACEHOLDER.sub(lambda name: escape(params.get(name[1], "")), path)
    others = {key: value for key, value in params.items() if key not in in_path}
    if route.method == "POST":
        return "POST", path, others
    lists = {key: value if isinstance(value, list) else [value] for key, value in others.items()}
    # Null means unset.
    pairs = [(key, item) for key, items in lists.items() for item in items if item is not None]
    query = "&".join(f"{escape(key)}={escape(item)}" for key, item in pairs)
    return route.method, f"{path}?{query}" if query else path, MISSING


def _escaped(value: Json, verbatim: re.Pattern[str] | None) -> str:
    text = as_text(value)
    if text in (".", ".."):
        return text.replace(".", "%2E")  # or it would be read as a step up the path
    pieces = verbatim.split(text) if verbatim else [text]
    pieces[::2] = [quote(piece, safe="", errors="replace") for piece in pieces[::2]]
    return "".join(pieces)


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
    """Return the operation, which may be None, and the params of a request on these bindings."""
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
