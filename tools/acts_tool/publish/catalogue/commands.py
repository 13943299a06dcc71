"""A step's request as it goes on the wire, with a command that sends it."""

import json
import re
import shlex
import string
from dataclasses import dataclass
from functools import partial
from urllib.parse import quote

from acts_tool.core.expressions import Reference, substitute
from acts_tool.core.values import MISSING, Json, as_text
from acts_tool.core.wording import printable
from acts_tool.language.scenario import Scope
from acts_tool.language.steps import Operation, Raw, Step
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.prose import CARD_PATH
from acts_tool.protocol.requests import Invocation, RawRequest, http_request

_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_REFERENCE = re.compile(r"(\{\{[\w .$-]+\}\})")
_LONGEST_VARIABLE = 200
_BASE_URL = "{{baseUrl}}"


@dataclass(frozen=True)
class ShownRequest:
    """A step's request on one binding, as text and as a shell command."""

    binding: str
    wire: str
    command: str | None
    """A shell command that sends the request, or None if none could send it as it is written."""
    takes_credentials: bool
    """Whether a runner adds the credentials that the agent asks for."""
    is_altered: bool
    """Whether the loader fixed or dropped a part of what is written."""


def shown_requests(
    step: Step, scope: Scope, bindings: list[str], *, is_altered: bool
) -> list[ShownRequest]:
    """Return an operation's or raw step's request on each binding. Other steps have none."""
    fill = partial(substitute, resolve=partial(_variable_text, scope))
    if isinstance(step, Raw) and step.request.method:
        texts = _http(step.request.filled(fill), step.call.facts.streams)
        return [ShownRequest(binding, *texts, False, is_altered) for binding in bindings]
    if not isinstance(step, Operation):
        return []
    facts, invocation, shown = step.call.facts, step.invocation.filled(fill), []
    is_refusal = step.outcome.names_refusal and not step.outcome.accepts_success
    takes_credentials = bool(facts.rpc) and not is_refusal
    for binding in bindings:
        if binding == "grpc" and facts.rpc:
            texts = _grpc(invocation, facts.rpc)
        else:
            request = http_request(invocation, binding, verbatim=_REFERENCE)
            texts = _http(request, facts.streams, is_card=not facts.rpc)
        shown.append(ShownRequest(binding, *texts, takes_credentials, is_altered))
    return shown


def _variable_text(scope: Scope, reference: Reference) -> str:
    """Return a variable's value, or its name if that is long enough to swell the site."""
    text = as_text(scope.filled(str(reference)))
    return text if len(text) <= _LONGEST_VARIABLE else str(reference)


def _grpc(invocation: Invocation, rpc: str) -> tuple[str, str]:
    method, metadata = f"{built_in_model().service}/{rpc}", f"a2a-version: {invocation.version}"
    wire = printable(f"{method}\n{metadata}\n\n{_json(invocation.params, 2)}")
    options = f"-H {_quoted(metadata)} -d {_quoted(_json(invocation.params))}"
    return wire, f'grpcurl $A2A_GRPC_FLAG {options} "$A2A_GRPC" {method}'


def _http(request: RawRequest, is_stream: bool, *, is_card: bool = False) -> tuple[str, str | None]:
    method, path, headers, body, text = request
    shown, sent = (text, text) if body is MISSING else (_json(body, 2), _json(body))
    lines = [f"{method} {path}", *(f"{name}: {value}" for name, value in headers.items())]
    wire = printable("\n".join(lines if shown is None else [*lines, "", shown]))
    # curl reads a file for a header that starts with @, and passes on a line break in one.
    is_sendable = all(_HEADER_NAME.fullmatch(n) and v.isprintable() for n, v in headers.items())
    url = _url(_BASE_URL + path if is_card else path)
    if not url or not is_sendable or "\0" in (sent or ""):
        return wire, None
    words = ["curl", "-sSN" if is_stream else "-sS", "-X", method]
    words += ["--globoff"] if re.search(r"[\[\]{}]", path) else []
    words += ["--path-as-is"] if "/." in path and path != CARD_PATH else []
    words.append(url)
    for name, value in headers.items():
        words += ["-H", _quoted(f"{name}: {value}" if value.strip() else f"{name};")]
    if sent is not None:
        if not request.header("content-type"):
            words += ["-H", "'Content-Type:'"]  # or curl would add its own
        words += ["--data-raw", _quoted(sent)]
    return wire, " ".join(words)


def _url(path: str) -> str | None:
    """Return a path's URL as a shell word, or None if the corpus names a host of its own."""
    route, mark, query = path.removeprefix(_BASE_URL).partition("?")
    if "://" in route or route.startswith("{{"):
        return None
    is_at_origin = path.startswith(_BASE_URL)
    # With the slash, no path can run on into the name of another host.
    rest = ("" if route in ("", "/") else f"/{route.removeprefix('/')}") + mark + query
    rest = quote(rest, safe=string.punctuation.replace("#", ""), errors="replace")
    return ('"$A2A_ORIGIN"' if is_at_origin else '"$A2A_URL"') + (rest and shlex.quote(rest))


def _json(data: Json, indent: int | None = None) -> str:
    text = json.dumps(data, indent=indent, ensure_ascii=False)
    return text if printable(text) == text else json.dumps(data, indent=indent)


def _quoted(text: str) -> str:
    """Quote text as one shell word on one line, with nothing that a terminal would obey."""
    if text.isprintable():
        return shlex.quote(text)
    data = text.encode(errors="replace")
    safe = (chr(b) if 32 <= b < 127 and chr(b) not in "'\\!" else f"\\x{b:02x}" for b in data)
    return f"$'{''.join(safe)}'"
