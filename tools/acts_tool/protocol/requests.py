"""The HTTP request that an operation becomes on JSON-RPC and on REST."""

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from acts_tool.core.values import MISSING, Json, as_text
from acts_tool.protocol.model import built_in_model, model_for
from acts_tool.protocol.operations import OPERATIONS
from acts_tool.protocol.prose import CARD_PATH

_REFERENCE = re.compile(r"(\{\{[\w .$-]+\}\})")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Invocation(NamedTuple):
    """An operation as the runner calls it, with what the runner adds. It may hold templates."""

    operation: str
    params: Json
    version: str

    def filled(self, fill: Callable[[Json], Json]) -> "Invocation":
        """Return a copy with its templates filled in."""
        return Invocation(self.operation, fill(self.params), as_text(fill(self.version)))


class RawRequest(NamedTuple):
    """An HTTP request that is sent exactly as it is written."""

    method: str
    path: str
    headers: dict[str, str]
    body: Json = MISSING
    text: str | None = None
    """`body_raw`."""

    def filled(self, fill: Callable[[Json], Json]) -> "RawRequest":
        """Return a copy with its templates filled in."""
        headers = {name: as_text(fill(value)) for name, value in self.headers.items()}
        text = self.text and as_text(fill(self.text))
        return RawRequest(self.method, as_text(fill(self.path)), headers, fill(self.body), text)

    def header(self, name: str) -> str | None:
        """Return the name under which a header is written, given that name in lower case."""
        return next((key for key in self.headers if key.lower() == name), None)


class HttpRequest(NamedTuple):
    """The HTTP request that carries an operation."""

    method: str
    path: str
    """With its query. Relative to the interface's URL; for the public card, to the agent's."""
    headers: dict[str, str]
    body: Json
    """None if there is no body."""


def http_request(invocation: Invocation, binding: str) -> HttpRequest:
    """Return the HTTP request for an operation on a binding. Templates pass through."""
    facts = OPERATIONS[invocation.operation]
    method, path, body = _mapped(invocation, binding)
    own = "application/json" if binding == "jsonrpc" and facts.rpc else "application/a2a+json"
    accepted = ", ".join(dict.fromkeys((own, "application/json")))
    headers = {
        "A2A-Version": invocation.version,
        "Accept": "text/event-stream" if facts.streams else accepted,
        **({} if body is None else {"Content-Type": own}),
    }
    return HttpRequest(method, path, headers, body)


def _mapped(invocation: Invocation, binding: str) -> tuple[str, str, Json]:
    operation, params, version = invocation
    rpc = OPERATIONS[operation].rpc
    if rpc is None:
        return "GET", CARD_PATH, None
    if binding == "jsonrpc":
        return "POST", "/", {"jsonrpc": "2.0", "id": 1, "method": rpc, "params": params}
    usual = (model_for(version) or built_in_model()).rpcs[rpc].routes[0]
    path = "/{tenant}" + usual.path if params.get("tenant") else usual.path
    in_path = _PLACEHOLDER.findall(path)
    path = _PLACEHOLDER.sub(lambda name: _encoded(params.get(name[1], "")), path)
    others = {key: value for key, value in params.items() if key not in in_path}
    if usual.method == "POST":
        return "POST", path, others
    query = "&".join(
        f"{_encoded(key)}={_encoded(item)}"
        for key, value in others.items()
        for item in (value if isinstance(value, list) else [value])
        if item is not None  # null means unset
    )
    return usual.method, f"{path}?{query}" if query else path, None


def _encoded(value: Json) -> str:
    text = as_text(value)
    if text in (".", ".."):
        return text.replace(".", "%2E")  # or it would be read as a step up the path
    pieces = _REFERENCE.split(text)
    pieces[::2] = [quote(piece, safe="", errors="replace") for piece in pieces[::2]]
    return "".join(pieces)
