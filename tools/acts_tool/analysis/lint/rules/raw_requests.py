"""Raw requests that call what A2A does not have, or that HTTP cannot carry."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import ANYTHING
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.expressions import is_template
from acts_tool.core.values import MISSING, KeyPath, child
from acts_tool.core.wording import code, did_you_mean, likeliest, near_miss, suggestion
from acts_tool.language.preconditions import is_about_extension
from acts_tool.language.steps import Raw
from acts_tool.protocol.model import Model
from acts_tool.protocol.prose import CARD_PATH
from acts_tool.protocol.requests import RawRequest

UNKNOWN_ROUTE = Rule.error(
    "unknown-route",
    "A raw step calls a JSON-RPC method or a REST route that A2A does not have.",
    "No agent answers it with success. A step that expects the refusal is fine.",
    """
      transport: [rest]
      steps:
        - id: list
          raw:
            method: GET
    <       path: /task
    >       path: /tasks
            headers: {A2A-Version: "1.0"}
          expect: {status: 200}
    """,
)


@finds(UNKNOWN_ROUTE)
def unknown_route(context: Context) -> Iterator[Diagnostic]:
    for step, expected, _, _ in context.exchanges:
        is_unknown = not step.call.operation and not step.call.is_legacy
        if not (context.model and isinstance(step, Raw) and is_unknown):
            continue
        find = _method if step.call.binding == "jsonrpc" else _route
        if (found := find(step, context.model)) is None:
            continue
        if is_about_extension(context.test):  # which may add methods and routes
            method = str(child(step.request.body, "method"))
            if found.meant and near_miss(method, [found.meant]):
                yield replace(found, is_warning=True)
        elif not step.outcome.accepts_error:
            yield found
        elif found.meant:
            is_the_point = expected.identifies and expected.takes("MethodNotFoundError")
            if not is_the_point and (step.status is ANYTHING or not holds(step.status, 405)):
                yield replace(found, is_warning=True)


def _method(step: Raw, model: Model) -> Diagnostic | None:
    method = child(step.request.body, "method")
    if not isinstance(method, str) or method in model.rpcs or is_template(method):
        return None
    message, hint = f"A2A has no method {code(method)}", suggestion(method, model.rpcs)
    return UNKNOWN_ROUTE.at(step.call.named_at, message, hint, meant=likeliest(method, model.rpcs))


def _route(step: Raw, model: Model) -> Diagnostic | None:
    method, path = step.request.method, step.request.path
    written = f"{method} {path}"
    # No rpc has `GET /`, but an agent may serve its card there.
    if not (method and path) or re.match(r"\{\{|\w+://", path) or written == "GET /":
        return None
    routes = [str(r) for rpc in model.rpcs.values() for r in rpc.routes if "tenant" not in r.path]
    # Ids aside, so that only the fixed words are compared.
    by_shape = {re.sub(r"\{\w+\}", "{id}", route): route for route in [*routes, f"GET {CARD_PATH}"]}
    shape = near_miss(re.sub(r"(?<=s/)[^/:]+", "{id}", written.partition("?")[0]), by_shape)
    meant = by_shape[shape] if shape else None
    at, message = (*step.at, "raw", "path"), f"A2A has no route {code(written)}"
    hint = did_you_mean(meant, "see section 11.3 of A2A")
    return UNKNOWN_ROUTE.at(at, message, hint, meant=meant)


UNSENDABLE_REQUEST = Rule.error(
    "unsendable-request",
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
    for step in (step for step in context.scenario.steps if isinstance(step, Raw)):
        yield from _faults(step.request.filled(context.scenario.scope.filled), (*step.at, "raw"))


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
