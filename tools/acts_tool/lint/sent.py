"""All that is wrong with what a step sends or feeds to a client, be it on purpose or not."""

import re
from collections.abc import Iterator
from dataclasses import replace

from acts_tool.diagnostics import Diagnostic, Fix, Rule
from acts_tool.edits import add, change
from acts_tool.expressions import is_template
from acts_tool.language.calls import Call
from acts_tool.language.payloads import (
    MISSING_FIELD,
    UNKNOWN_FIELD,
    UNKNOWN_VALUE,
    check_data,
    looks_invented,
)
from acts_tool.language.sites import Payload
from acts_tool.lint.context import Context
from acts_tool.protocol.model import Model
from acts_tool.protocol.prose import BINDINGS, CARD_PATH
from acts_tool.protocol.types import Type
from acts_tool.values import MISSING, Json, KeyPath, child, descendants, lookup
from acts_tool.wording import (
    code,
    did_you_mean,
    letters,
    likeliest,
    listed,
    near_miss,
    suggestion,
)

UNKNOWN_ROUTE = Rule(
    "unknown-route",
    "error",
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
BINDING_NAME = Rule(
    "binding-name",
    "error",
    "A card's `protocolBinding` is `REST`, or another misspelling of a standard binding.",
    "The bindings are `JSONRPC`, `GRPC` and `HTTP+JSON`. A test that lists `REST` instead fails "
    "every agent that offers HTTP+JSON.",
    """
      operation: get_agent_card
      expect:
        body:
          supportedInterfaces:
    <       items: {protocolBinding: {one_of: [JSONRPC, GRPC, REST]}}
    >       items: {protocolBinding: {one_of: [JSONRPC, GRPC, HTTP+JSON]}}
    """,
)


def request_diagnostics(context: Context, call: Call) -> list[Diagnostic]:
    diagnostics: list[Diagnostic] = []
    if call.step.kind == "raw" and context.model and not call.is_legacy:
        diagnostics += _address(call, context.model, context.sites.request_type(call))
    for payload in context.payloads_of[call]:
        diagnostics += _data(context, payload)
        if call.operation in ("get_agent_card", "get_extended_agent_card"):
            for at, value in descendants(payload.value, payload.at):
                if at[-1] == "protocolBinding" and (diagnostic := misnamed_binding(at, value)):
                    diagnostics.append(replace(diagnostic, is_warning=True))
    return diagnostics


def misnamed_binding(at: KeyPath, name: Json) -> Diagnostic | None:
    if not isinstance(name, str) or name in BINDINGS.values():
        return None
    is_rest = letters(name) in ("rest", "http")
    meant = BINDINGS["rest"] if is_rest else near_miss(name, BINDINGS.values())
    if meant is None:
        return None  # a custom binding
    fix = Fix(f"write {code(meant)}", (change(at, meant),), safe=False)
    message = f"no card names a binding {code(name)}"
    return Diagnostic(BINDING_NAME, at, message, fix.title, fix=fix, meant=meant)


def _data(context: Context, payload: Payload) -> Iterator[Diagnostic]:
    call, kind = payload.call, payload.call.step.kind
    is_as_written = kind in ("raw", "client_response")
    supplied = {(*call.params_at, name) for name in call.url_params}
    if not is_as_written:
        supplied.add((*payload.at, "message", "messageId"))
    for diagnostic in check_data(payload.value, payload.type, payload.at, frozenset(supplied)):
        if (
            diagnostic.is_warning
        ):  # an unknown field, which in data that goes as written tests tolerance
            if not is_as_written:
                yield replace(diagnostic, is_warning=looks_invented(str(diagnostic.path[-1])))
        elif kind == "raw" and diagnostic.lacks == ("messageId",):
            edit = add((*diagnostic.path, "messageId"), "{{$uuid}}")
            hint = 'a raw step is sent as written; add `messageId: "{{$uuid}}"`'
            yield replace(diagnostic, help=hint, fix=Fix("add a `messageId`", (edit,), safe=False))
        elif kind == "operation" and "params" not in call.step.data:
            yield replace(diagnostic, path=call.named_at, help="give it in `params`", on_key=False)
        elif kind == "client_response" and diagnostic.rule == UNKNOWN_VALUE:
            name = lookup(context.test.data, diagnostic.path)
            yield replace(diagnostic, is_warning=looks_invented(name))
        else:
            yield diagnostic


def _address(call: Call, model: Model, request: Type) -> Iterator[Diagnostic]:
    raw = call.step.data["raw"]
    if call.binding == "jsonrpc":
        method = child(raw.get("body"), "method")
        if isinstance(method, str) and method not in model.rpcs and not is_template(method):
            message, hint = f"A2A has no method {code(method)}", suggestion(method, model.rpcs)
            meant = likeliest(method, model.rpcs)
            yield Diagnostic(UNKNOWN_ROUTE, call.named_at, message, hint, meant=meant)
    elif call.operation:
        yield from _query(call, request)
        missing = [code(field) for field in request.required if field not in call.url_params]
        if missing and call.params is MISSING and "body_raw" not in raw:
            message = f"the request needs a body with {listed(missing)}"
            yield Diagnostic(MISSING_FIELD, call.params_at, message)
    elif "method" in raw and "path" in raw and not re.match(r"\{\{|\w+://", raw["path"]):
        route = f"{raw['method']} {raw['path']}"
        if route != "GET /":  # no rpc has it, but an agent may serve its card there
            yield _unknown_route(route, call, model)


def _query(call: Call, request: Type) -> Iterator[Diagnostic]:
    at = (*call.step.at, "raw", "path")
    for key, text in call.url_params.items():
        of = request.fields.get(key)
        if of is None and (meant := near_miss(key, request.fields)):
            message = f"{request.name} has no field {code(key)}"
            yield Diagnostic(UNKNOWN_FIELD, at, message, did_you_mean(meant), meant=meant)
        elif of and text and (of.is_whole or (of.values and not text.isdigit())):
            yield from (replace(f, path=at, fix=None) for f in check_data(text, of, (key,)))


def _unknown_route(written: str, call: Call, model: Model) -> Diagnostic:
    routes = [str(r) for rpc in model.rpcs.values() for r in rpc.routes if "tenant" not in r.path]
    # Ids aside, so that only the fixed words are compared.
    by_shape = {re.sub(r"\{\w+\}", "{id}", route): route for route in [*routes, f"GET {CARD_PATH}"]}
    shape = near_miss(re.sub(r"(?<=s/)[^/:]+", "{id}", written.partition("?")[0]), by_shape)
    meant = by_shape[shape] if shape else None
    at, message = (*call.step.at, "raw", "path"), f"A2A has no route {code(written)}"
    hint = did_you_mean(meant, "see section 11.3 of A2A")
    return Diagnostic(UNKNOWN_ROUTE, at, message, hint, meant=meant)
