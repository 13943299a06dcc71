"""A step's request as it goes on the wire, with a command that sends it."""

import json
import re
import shlex
import string
from dataclasses import dataclass
from urllib.parse import quote

from acts_tool.expressions import Reference, substitute
from acts_tool.language.calls import Call
from acts_tool.language.model import Test
from acts_tool.language.requests import http_request
from acts_tool.language.steps import Invocation
from acts_tool.language.vocabulary import RUNNER_VARIABLES
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.prose import CARD_PATH
from acts_tool.values import MISSING, Json
from acts_tool.wording import printable

_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_LONGEST_VARIABLE = 200
_MEDIA_TYPES = {"jsonrpc": "application/json", "rest": "application/a2a+json"}
_BASE_URL = "{{baseUrl}}"


@dataclass(frozen=True)
class Request:
    binding: str
    wire: str
    command: str | None
    """For a shell. None if no command could send the request as it is written."""


def requests_of(test: Test, call: Call) -> list[Request]:
    data = call.step.data
    if call.step.kind == "raw":
        raw = _filled(data["raw"], test)
        bindings = [name for name in test.transports if name != "grpc"]
        is_whole = "method" in raw and "path" in raw
        return [_raw(binding, raw, call) for binding in bindings if is_whole]
    if call.step.kind != "operation":
        return []  # A2A does not yet say how a live exchange goes over each binding
    params = _filled(call.params, test)
    if isinstance(message := params.get("message"), dict) and "messageId" not in message:
        params["message"] = {"messageId": "{{$uuid}}", **message}
    version = _filled(data.get("a2a_version", test.lowest_version), test)
    return [_operation(binding, call, params, version) for binding in test.transports]


def _filled(data: Json, test: Test) -> Json:
    """With the corpus's variables filled in. Other references are known only during a run."""

    def resolve(reference: Reference) -> str:
        if reference == Reference(None, "specVersion"):
            return test.lowest_version
        is_own = reference.scope is None and reference.name not in RUNNER_VARIABLES
        text = test.file.variables.get(reference.name) if is_own else None
        return text if text is not None and len(text) <= _LONGEST_VARIABLE else str(reference)

    return substitute(data, resolve)


def _operation(binding: str, call: Call, params: Json, version: str) -> Request:
    model, headers = built_in_model(), {"A2A-Version": version}
    if binding == "grpc" and call.facts.rpc:
        method = f"{model.service}/{call.facts.rpc}"
        metadata = f"a2a-version: {version}"
        wire = printable(f"{method}\n{metadata}\n\n{_json(params, 2)}")
        words = [
            "grpcurl $A2A_GRPC_FLAG -H",
            _quoted(metadata),
            "-d",
            _quoted(_json(params)),
            '"$A2A_GRPC"',
        ]
        return Request(binding, wire, " ".join([*words, method]))
    method, path, _, body = http_request(Invocation(call.operation or "", params, version), binding)
    body = MISSING if body is None else body
    if body is not MISSING:
        headers["Content-Type"] = _MEDIA_TYPES[binding]
    if call.facts.streams:
        headers["Accept"] = "text/event-stream"
    return _http(binding, method, path, headers, body, call)


def _raw(binding: str, raw: Json, call: Call) -> Request:
    headers, body = raw.get("headers", {}), raw.get("body", MISSING)
    return _http(binding, raw["method"], raw["path"], headers, body, call, raw.get("body_raw"))


def _http(
    binding: str,
    method: str,
    path: str,
    headers: dict[str, str],
    body: Json,
    call: Call,
    text: str | None = None,
) -> Request:
    shown, sent = (text, text) if body is MISSING else (_json(body, 2), _json(body))
    lines = [f"{method} {path}", *(f"{name}: {value}" for name, value in headers.items())]
    wire = printable("\n".join(lines if shown is None else [*lines, "", shown]))
    # curl reads a file for a header that starts with @, and passes on a line break in one.
    is_sendable = all(_HEADER_NAME.fullmatch(n) and v.isprintable() for n, v in headers.items())
    url = _url(path)
    if not url or not is_sendable or "\0" in (sent or ""):
        return Request(binding, wire, None)
    words = ["curl", "-sSN" if call.facts.streams else "-sS", "-X", method]
    words += ["--globoff"] if re.search(r"[\[\]{}]", path) else []
    words += ["--path-as-is"] if "/." in path and path != CARD_PATH else []
    words.append(url)
    for name, value in headers.items():
        words += ["-H", _quoted(f"{name}: {value}" if value.strip() else f"{name};")]
    if sent is not None:
        if "content-type" not in map(str.lower, headers):
            words += ["-H", "'Content-Type:'"]  # or curl would add its own
        words += ["--data-raw", _quoted(sent)]
    return Request(binding, wire, " ".join(words))


def _url(path: str) -> str | None:
    """A word for the shell. None for a host of the corpus's choosing."""
    route, mark, query = path.removeprefix(_BASE_URL).partition("?")
    if "://" in route or route.startswith("{{"):
        return None
    is_at_origin = path.startswith(_BASE_URL) or route == CARD_PATH
    # With the slash, no path can run on into the name of another host.
    rest = ("" if route in ("", "/") else f"/{route.removeprefix('/')}") + mark + query
    rest = quote(rest, safe=string.punctuation.replace("#", ""), errors="replace")
    return ('"$A2A_ORIGIN"' if is_at_origin else '"$A2A_URL"') + (rest and shlex.quote(rest))


def _json(data: Json, indent: int | None = None) -> str:
    text = json.dumps(data, indent=indent, ensure_ascii=False)
    return text if printable(text) == text else json.dumps(data, indent=indent)


def _quoted(text: str) -> str:
    """One word of a shell's, on one line, with nothing in it that a terminal would obey."""
    if text.isprintable():
        return shlex.quote(text)
    data = text.encode(errors="replace")
    safe = (chr(b) if 32 <= b < 127 and chr(b) not in "'\\!" else f"\\x{b:02x}" for b in data)
    return f"$'{''.join(safe)}'"
