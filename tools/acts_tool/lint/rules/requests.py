"""What a step sends, or feeds to a client, against the A2A model."""

import re
from collections.abc import Iterator
from dataclasses import replace

from acts_tool.expressions import is_template
from acts_tool.language.calls import Call
from acts_tool.language.faults import Fault, Fix
from acts_tool.language.payloads import check_data
from acts_tool.lint import negative
from acts_tool.lint.rule import Rule
from acts_tool.lint.subject import Subject
from acts_tool.protocol.model import Model
from acts_tool.protocol.prose import BINDINGS, CARD_PATH
from acts_tool.syntax.edits import add, change
from acts_tool.values import MISSING, Json, KeyPath, child, descendants, lookup
from acts_tool.wording import code, letters, listed, near_miss, suggestion

UNKNOWN_FIELD = Rule(
    "unknown-field",
    "error",
    "A field is misspelt, misplaced, in snake_case, or not in A2A.",
    "SDKs drop unknown fields silently, so the request changes its meaning; and no reply can match "
    "an assertion on one. In a raw body or a client's payload, an invented field is taken as a "
    "test of tolerance. Any key may stand in `metadata` and `data`, or be asserted `absent`.",
    """
      operation: list_tasks
    < params: {page_size: 1}
    > params: {pageSize: 1}
    """,
)
WRONG_TYPE = Rule(
    "wrong-type",
    "error",
    "A value or an assertion does not fit the field's type.",
    "A conformant agent refuses such a request, and never sends such a reply.",
    """
      operation: list_tasks
    < expect: {body: {tasks: {type: object}}}
    > expect: {body: {tasks: {type: array}}}
    """,
)
UNKNOWN_VALUE = Rule(
    "unknown-value",
    "error",
    "A state, role or other name is not one of its enum's.",
    "A conformant agent neither takes nor sends it.",
    """
      operation: list_tasks
    < params: {status: TASK_STATE_CANCELLED}
    > params: {status: TASK_STATE_CANCELED}
    """,
)
ONEOF_CONFLICT = Rule(
    "oneof-conflict",
    "error",
    "Two fields are set of which A2A allows one.",
    "A part has one content, and a reply or an event is of one kind.",
    """
      operation: send_message
      params:
        message:
          role: ROLE_USER
    <     parts: [{text: hello, data: {a: 1}}]
    >     parts: [{text: hello}, {data: {a: 1}}]
    """,
)
MISSING_FIELD = Rule(
    "missing-field",
    "error",
    "A request or a client's payload lacks a field that A2A requires.",
    "A conformant agent or client refuses it. The runner adds `messageId` to operation steps, but "
    "sends a raw step as written.",
    """
      operation: send_message
      params:
        message:
    >     role: ROLE_USER
          parts: [{text: hello}]
    """,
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

_INVENTED = re.compile(r"(?i)x[-_]|.*(unknown|unrecogni|future|extra|custom|ignored)")


def check(subject: Subject) -> Iterator[Fault]:
    for call in subject.sites.calls if subject.model else ():
        faults = request_faults(subject, call)
        if faults and call.is_sent and call.accepts_error:
            yield from _in_a_negative_step(subject, call, faults)
        else:
            yield from faults


def request_faults(subject: Subject, call: Call) -> list[Fault]:
    faults = list(_address(subject, call)) if call.step.kind == "raw" else []
    supplied = {(*call.params_at, name) for name in call.url_params}
    if call.step.kind == "operation":
        supplied.add((*call.params_at, "message", "messageId"))
    for payload in subject.sites.payloads:
        if payload.call is call:
            for fault in check_data(payload.value, payload.type, payload.at, frozenset(supplied)):
                if not fault.doubtful:
                    faults.append(_with_message_id(fault))
                elif call.step.kind == "operation":
                    faults.append(
                        replace(fault, doubtful=bool(_INVENTED.match(str(fault.path[-1]))))
                    )
            if (call.operation or "").endswith("card"):
                for at, value in descendants(payload.value, payload.at):
                    faults += (
                        misnamed_binding(at, value, True) if at[-1] == "protocolBinding" else []
                    )
    return faults


def misnamed_binding(at: KeyPath, name: Json, doubtful: bool) -> list[Fault]:
    if not isinstance(name, str) or name in BINDINGS.values():
        return []
    meant = near_miss(name, BINDINGS.values())
    if letters(name) in ("rest", "http"):
        meant = BINDINGS["rest"]
    if meant is None:
        return []  # a custom binding
    fix = Fix(f"write {code(meant)}", (change(at, meant),), safe=False)
    message = f"no card names a binding {code(name)}"
    return [BINDING_NAME.at(at, message, fix.title, fix=fix, doubtful=doubtful)]


def _with_message_id(fault: Fault) -> Fault:
    if fault.message.endswith("needs `messageId`") and "raw" in fault.path[2:3]:
        fix = Fix("add a `messageId`", (add((*fault.path, "messageId"), "{{$uuid}}"),), safe=False)
        hint = 'a raw step is sent as written; add `messageId: "{{$uuid}}"`'
        return replace(fault, help=hint, fix=fix)
    return fault


def _in_a_negative_step(subject: Subject, call: Call, faults: list[Fault]) -> Iterator[Fault]:
    """A fault is a warning here, and nothing if it is the reason for the expected error."""
    stated = negative.claims(subject, call)
    expected = {error.name for error in negative.admitted(stated)}
    causes = negative.causes(subject, call)
    is_explained = any(not expected.isdisjoint(cause.errors) for cause in causes)
    is_refused_as_invalid = not (call.accepts_success or call.names_refusal or is_explained)
    if is_refused_as_invalid and stated and not expected.isdisjoint(negative.VALIDATION_ERRORS):
        # An agent ignores unknown fields; a typo or a forgotten `messageId` is seldom the point.
        reasons = [f for f in faults if f.rule != UNKNOWN_FIELD.name and not _is_typo(subject, f)]
        reason = min(reasons, key=lambda fault: "`messageId`" in fault.message, default=None)
        faults = [fault for fault in faults if fault is not reason]
    for fault in faults:
        if fault.rule != UNKNOWN_ROUTE.name:
            message = f"{fault.message}, so the request may be refused for the wrong reason"
            fix = fault.fix and replace(fault.fix, safe=False)
            yield replace(fault, rule="second-fault", message=message, fix=fix, doubtful=True)
        elif fault.help.startswith("did") and "MethodNotFoundError" not in _pinned(
            stated, expected
        ):
            yield replace(fault, doubtful=True)


def _is_typo(subject: Subject, fault: Fault) -> bool:
    if fault.rule != UNKNOWN_VALUE.name or fault.fix is None:
        return False
    return bool(near_miss(lookup(subject.test.data, fault.path), [fault.fix.edits[0].value]))


def _pinned(stated: list[negative.Claim], expected: set[str]) -> set[str]:
    return expected if any(claim.identifies for claim in stated) else set()


def _address(subject: Subject, call: Call) -> Iterator[Fault]:
    raw, model = call.step.data["raw"], subject.model
    if model is None or call.is_legacy:
        return
    request = subject.sites.request_type(call)
    if call.binding == "jsonrpc":
        method = child(raw.get("body"), "method")
        if isinstance(method, str) and method not in model.rpcs and not is_template(method):
            hint = suggestion(method, model.rpcs)
            yield UNKNOWN_ROUTE.at(call.named_at, f"A2A has no method {code(method)}", hint)
    elif call.operation:
        for key in call.url_params:
            if key not in request.fields and (meant := near_miss(key, request.fields)):
                message = f"{request.name} has no field {code(key)}"
                yield UNKNOWN_FIELD.at(call.named_at, message, f"did you mean {code(meant)}?")
        missing = [code(field) for field in request.required if field not in call.url_params]
        if missing and call.params is MISSING and "body_raw" not in raw:
            yield MISSING_FIELD.at(
                call.params_at, f"the request needs a body with {listed(missing)}"
            )
    elif "method" in raw and re.match(r"(?!\{\{|\w+://)", raw.get("path", "{{")):
        yield _unknown_route(f"{raw['method']} {raw['path']}", call, model)


def _unknown_route(written: str, call: Call, model: Model) -> Fault:
    routes = [str(r) for rpc in model.rpcs.values() for r in rpc.routes if "tenant" not in r.path]
    general = re.sub(r"(?<=s/)[^/:]+", "{id}", written.partition("?")[0])
    shapes = {re.sub(r"\{\w+\}", "{id}", route): route for route in [*routes, f"GET {CARD_PATH}"]}
    meant = near_miss(general, shapes)
    hint = f"did you mean {code(shapes[meant])}?" if meant else "see section 11.3 of A2A"
    at = (*call.step.at, "raw", "path")
    return UNKNOWN_ROUTE.at(at, f"A2A has no route {code(written)}", hint)
