"""Raw requests that HTTP cannot carry."""

import json
import re
from collections.abc import Iterator

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.expressions import is_template
from acts_tool.core.values import MISSING, KeyPath
from acts_tool.language.steps import Raw
from acts_tool.protocol.requests import RawRequest

TOPIC = "Types"

UNSENDABLE_REQUEST = Rule(
    "unsendable-request",
    "error",
    "A raw step has a control character in its path, or misstates the length of its body.",
    "A runner's HTTP client refuses to send it, so the test errs with every agent.",
    """
      transport: [rest]
      steps:
        - id: list
          raw:
            method: GET
            path: /tasks
    <       headers: {A2A-Version: "1.0", Content-Length: "5"}
    >       headers: {A2A-Version: "1.0"}
          expect: {status: 200, body: {tasks: {type: array}}}
    """,
)


@finds(UNSENDABLE_REQUEST)
def unsendable_request(context: Context) -> Iterator[Diagnostic]:
    for step in context.scenario.steps:
        if isinstance(step, Raw):
            yield from _faults(
                step.request.filled(context.scenario.scope.filled), (*step.at, "raw")
            )


def _faults(request: RawRequest, at: KeyPath) -> Iterator[Diagnostic]:
    if control := re.search(r"[\x00-\x1f\x7f]", request.path):
        hint = f"write it as `%{ord(control[0]):02X}`"
        yield UNSENDABLE_REQUEST.at((*at, "path"), "a URL cannot hold a control character", hint)
    for name, value in request.headers.items():
        place, hint = (*at, "headers", name), "leave it out: the runner frames the body"
        if is_template(value):
            continue
        if name.lower() == "transfer-encoding" and value.lower() != "chunked":
            yield UNSENDABLE_REQUEST.at(place, "HTTP clients send only `chunked`", hint)
        elif name.lower() == "content-length":
            fewest, is_exact = _body_length(request)
            stated = int(value) if re.fullmatch(r"[0-9]{1,18}", value) else -1
            if stated < fewest or (is_exact and stated > fewest):
                yield UNSENDABLE_REQUEST.at(place, "this is not the length of the body", hint)
            elif not is_exact:
                message = "the length of the body depends on the runner"
                yield UNSENDABLE_REQUEST.at(place, message, hint, is_warning=True)


def _body_length(request: RawRequest) -> tuple[int, bool]:
    """Return the fewest bytes that the body can have, and whether it has exactly so many."""
    text = request.text or ""
    if request.body is not MISSING:
        text = json.dumps(request.body, ensure_ascii=False, separators=(",", ":"))
    fixed = re.sub(r'"?\{\{[^{}]*\}\}"?', "", text)
    return len(fixed.encode(errors="replace")), fixed == text and request.body is MISSING
