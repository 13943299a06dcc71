"""The HTTP request that an operation becomes on JSON-RPC and on REST."""

import json
import re
from typing import NamedTuple
from urllib.parse import quote

from acts_tool.language.vocabulary import OPERATIONS
from acts_tool.protocol.model import Model
from acts_tool.protocol.prose import CARD_PATH
from acts_tool.values import Json

_REFERENCE = re.compile(r"(\{\{[\w .$-]+\}\})")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class HttpRequest(NamedTuple):
    method: str
    path: str
    """With its query. Relative to the interface's URL; for the public card, to the agent's."""
    body: Json = None
    """None if there is no body."""


def http_request(
    operation: str, params: dict[str, Json], binding: str, model: Model
) -> HttpRequest:
    """Every written value is sent, and templates pass through. The operation is in OPERATIONS."""
    rpc = OPERATIONS[operation].rpc
    if rpc is None:
        return HttpRequest("GET", CARD_PATH)
    if binding == "jsonrpc":
        return HttpRequest(
            "POST", "/", {"jsonrpc": "2.0", "id": 1, "method": rpc, "params": params}
        )
    usual = model.rpcs[rpc].routes[0]
    path = "/{tenant}" + usual.path if params.get("tenant") else usual.path
    in_path = _PLACEHOLDER.findall(path)
    path = _PLACEHOLDER.sub(lambda name: _encoded(params.get(name[1], "")), path)
    others = {key: value for key, value in params.items() if key not in in_path}
    if usual.method == "POST":
        return HttpRequest("POST", path, others)
    query = "&".join(
        f"{_encoded(key)}={_encoded(item)}"
        for key, value in others.items()
        for item in (value if isinstance(value, list) else [value])
    )
    return HttpRequest(usual.method, f"{path}?{query}" if query else path)


def _encoded(value: Json) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    if text in (".", ".."):
        return text.replace(".", "%2E")  # or it would be read as a step up the path
    pieces = _REFERENCE.split(text)
    pieces[::2] = [quote(piece, safe="", errors="replace") for piece in pieces[::2]]
    return "".join(pieces)
