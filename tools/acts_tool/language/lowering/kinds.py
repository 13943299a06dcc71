"""Read what a step does: the call that it makes, the answers that it accepts, and their types."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, get_args

from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.events import on_event
from acts_tool.core.assertions.tree import ANYTHING, Assertion, all_of, parse, project
from acts_tool.core.assertions.witness import is_impossible
from acts_tool.core.expressions import is_template
from acts_tool.core.types import ANY, Type, array, record
from acts_tool.core.values import MISSING, Json, KeyPath, child
from acts_tool.language import steps
from acts_tool.language.steps import Call, ExpectedOutcome, Payload, Shapes, Written
from acts_tool.protocol import wire
from acts_tool.protocol.model import Model
from acts_tool.protocol.operations import LIVE_OPERATION
from acts_tool.protocol.requests import RawRequest, match_request
from acts_tool.resources import read_schema

_SUCCESSES = (200, 201, 202, 204, 304)
_FAILURES = (400, 401, 403, 404, 405, 406, 409, 413, 415, 422, 429, 500, 501, 502, 503)
_LIVE_REQUESTS = {"send_message": "SendMessageRequest", "subscribe": "SubscribeToTaskRequest"}
_CARD_REQUEST = record("the request for a card", {})
_UNTYPED = Shapes(ANY, ANY, ANY, ANY)


class StepReader:
    """Reads the steps of one test, without their checks. Each kind of step has a method."""

    def __init__(self, test: Json, transports: tuple[str, ...], model: Model | None) -> None:
        self.transports, self.model = transports, model
        demanded = test.get("preconditions", {}).get("protocol_versions", ())
        self.old_version = next((each for each in demanded if each.startswith("0.")), None)

    def read(self, index: int, data: Json) -> steps.Step:
        at = ("steps", index)
        common: dict[str, Any] = {
            "index": index,
            "id": data.get("id", ""),
            "at": at,
            "keys": tuple(data),
            "description": data.get("description", ""),
            "delay_ms": int(data.get("delay_ms", 0)),
            "is_background": data.get("background", False),
        }
        readers = {
            "operation": self.operation,
            "raw": self.raw,
            "client_response": self.client,
            "expect_webhook": self.webhook,
            "live": self.live,
        }
        if kind := next((key for key in readers if key in data), None):
            return readers[kind](data, at, common)
        return steps.Assert(**common) if "assertion" in data else steps.Unreadable(**common)

    def operation(self, data: Json, at: KeyPath, common: Json) -> steps.Step:
        name, params, version = data["operation"], data.get("params", {}), _version(data, at)
        call = Call(name, (*at, "operation"), None, params, (*at, "params"), version=version)
        fields = common | self.request(data, at, call)
        invocation = steps.runner_invocation(name, params, call.sent_version)
        payload = Payload(call.params_at, params, fields["shapes"].request)
        return steps.Operation(**fields, payloads=(payload,), invocation=invocation)

    def raw(self, data: Json, at: KeyPath, common: Json) -> steps.Step:
        block = data["raw"]
        body, headers = block.get("body", MISSING), block.get("headers", {})
        line = block.get("method", ""), block.get("path", "")
        request = RawRequest(*line, headers, body, block.get("body_raw"))
        call = raw_call(request, (*at, "raw"), self.transports, self.model, self.old_version)
        fields = common | self.request(data, at, call)
        of = fields["shapes"].request
        if call.binding == "jsonrpc" and self.model and not call.is_legacy:
            of = wire.jsonrpc_request(of)
        payloads = () if body is MISSING else (Payload((*at, "raw", "body"), body, of),)
        return steps.Raw(**fields, payloads=payloads, request=request)

    def live(self, data: Json, at: KeyPath, common: Json) -> steps.Step:
        block, here = data["live"], (*at, "live")
        opening = _live_request(block.get("open", {}), (*here, "open"))
        entries = enumerate(block.get("uplink", ()))
        uplink = tuple(_live_request(entry, (*here, "uplink", i)) for i, entry in entries)
        params = opening.params if opening.kind in _LIVE_REQUESTS else MISSING
        params_at = (*opening.at, opening.kind or "send_message")
        call = Call(LIVE_OPERATION, here, None, params, params_at, version=_version(data, at))
        model = self.model if not call.is_legacy else None
        payloads = tuple(
            Payload((*each.at, each.kind), each.params, model.type(name) if model else ANY)
            for each in (opening, *uplink)
            if each.kind and (name := _LIVE_REQUESTS.get(each.kind))
        )
        fields = common | self.request(data, at, call)
        return steps.Live(**fields, payloads=payloads, opening=opening, uplink=uplink)

    def client(self, data: Json, at: KeyPath, common: Json) -> steps.Step:
        block, at = data["client_response"], (*at, "client_response")
        call, shapes = Call(block.get("operation"), at), _UNTYPED
        if self.model:  # `event` is the client's input, and `body` its output
            request, result = _request_and_result_types(call, self.model)
            stream = record("a parsed stream", {"events": array(result)})
            body = wire.or_error(stream if "wire_stream" in block else result, wire.PARSED_ERROR)
            shapes = Shapes(request, result, body, wire.jsonrpc_response(result))
        envelopes = enumerate(block.get("wire_stream", ()))
        payloads = [Payload((*at, "wire_stream", i), each, shapes.event) for i, each in envelopes]
        if (payload := block.get("wire_payload")) is not None:
            is_card = (call.operation or "").endswith("card") and "jsonrpc" not in payload
            of = shapes.result if is_card else shapes.event
            payloads.append(Payload((*at, "wire_payload"), payload, of))
        return steps.Client(
            **common, payloads=tuple(payloads), call=call, shapes=shapes, instruction=block
        )

    def webhook(self, data: Json, at: KeyPath, common: Json) -> steps.Step:
        block = defaults("expect_webhook", "expect_webhook") | data["expect_webhook"]
        event = self.model.type("StreamResponse") if self.model else ANY
        task_id, timeout_ms = block.get("task_id", ""), int(block["timeout_ms"])
        return steps.Webhook(**common, task_id=task_id, timeout_ms=timeout_ms, event=event)

    def request(self, data: Json, at: KeyPath, call: Call) -> dict[str, Any]:
        """Return the fields that every RequestStep has."""
        expect, stream = data.get("expect", {}), data.get("expect_stream", {})
        here = (*at, "expect")
        status = parse(expect["status"], (*here, "status")) if "status" in expect else ANYTHING
        body = parse(expect["body"], (*here, "body")) if "body" in expect else ANYTHING
        outcome = _outcome(data, call, status, body)
        must_stream = call.facts.streams and not outcome.accepts_error
        return {
            "call": call,
            "outcome": outcome,
            "shapes": self.shapes(data, call, outcome),
            "status": status,
            "body": body,
            "expects_error": "expect_error" in data,
            "expects_stream": must_stream or "expect_stream" in data,
            "streams": tuple(_streams(stream, (*at, "expect_stream"))),
            "timeout_ms": stream.get("timeout_ms"),
        }

    def shapes(self, data: Json, call: Call, outcome: ExpectedOutcome) -> Shapes:
        """Return the A2A types of a step's request and of the replies that it accepts."""
        if self.model is None or call.is_legacy:
            return _UNTYPED
        request, result = _request_and_result_types(call, self.model)
        event = wire.jsonrpc_response(result) if call.binding == "jsonrpc" else result
        is_rest_call = call.binding == "rest" and call.operation
        if "expect_error" in data:
            body = ANY
        elif outcome.names_refusal:
            body = wire.REFUSAL
        elif call.binding == "jsonrpc":
            body = event
        elif not outcome.accepts_success and (is_rest_call or self.transports == ("rest",)):
            body = wire.REST_FAILURE
        elif is_rest_call:
            body = wire.or_error(result, wire.REST_ERROR)
        else:
            body = ANY if outcome.accepts_error else result
        return Shapes(request, result, body, event if call.facts.streams else ANY)


@cache
def defaults(kind: str, block: str) -> dict[str, Json]:
    """Return the schema's default for each key of a block in a kind of step."""
    keys = read_schema("acts")["$defs"][f"{kind}_step"]["properties"][block]["properties"]
    return {key: facts["default"] for key, facts in keys.items() if "default" in facts}


def _version(data: Json, at: KeyPath) -> Written | None:
    return Written(data["a2a_version"], (*at, "a2a_version")) if "a2a_version" in data else None


def _live_request(entry: Json, at: KeyPath) -> steps.LiveRequest:
    kind = next((kind for kind in get_args(steps.LiveKind) if kind in entry), None)
    key = "after_event"
    after = on_event(parse(entry[key], (*at, key))) if key in entry else None
    name, description = entry.get("id", ""), entry.get("description", "")
    return steps.LiveRequest(kind, entry.get(kind), at, name, description, after)


def _streams(block: Json, at: KeyPath) -> Iterator[steps.Stream]:
    """Yield each of the `streams` of `expect_stream`, or else the step's one connection."""
    key = "stays_open_ms"
    for part, plan in enumerate(block.get("streams", [{}])):
        here = (*at, "streams", part) if "streams" in block else at
        waits = [(b[key], (*place, key)) for b, place in ((plan, here), (block, at)) if key in b]
        longest = max(waits, key=lambda wait: wait[0], default=(None, ()))
        description = plan.get("description", "")
        yield steps.Stream(here, description, plan.get("disconnect_after"), *longest)


def raw_call(
    raw: RawRequest,
    at: KeyPath,
    transports: tuple[str, ...],
    model: Model | None,
    old: str | None = None,
) -> Call:
    """Return the call that a raw step makes. `at` is the key path of its `raw`.

    `old` is the 0.x version that the test demands of the agent, if any. A call to an address that
    1.0 lacks is then of that version, unless it plainly states another.
    """
    path = raw.path.removeprefix("{{baseUrl}}")
    found = match_request(raw._replace(path=path), transports, model)
    is_foreign = not found.operation or found.url_params.get("tenant") == "v1"
    is_open = found.version is None or is_template(found.version)
    text = old if old and is_foreign and is_open else found.version
    header = raw.header("a2a-version")
    version_at = (*at, "headers", header) if header else (*at, "path")
    version = None if text is None else Written(text, version_at)
    named_at = (*at, "path") if child(raw.body, "method") is MISSING else (*at, "body", "method")
    params_at = at if found.operation in (None, "get_agent_card") else (*at, "body")
    if found.binding == "jsonrpc":
        params_at = (*at, "body", "params")
    return Call(
        found.operation, named_at, found.binding, found.params, params_at, found.url_params, version
    )


def _outcome(data: Json, call: Call, status: Assertion, body: Assertion) -> ExpectedOutcome:
    """Return whether a step lets a result pass, an error, or both."""
    is_raw, may_fail = "raw" in data, _accepts_error_status(status)
    is_selective = may_fail and not holds(status, 418)  # which only a wide range accepts
    names_refusal = is_selective and any(holds(status, each) for each in wire.UNAUTHORIZED)
    captured = {re.split(r"[.\[]", path)[0] for path in data.get("capture", {}).values()}
    captured -= {"id", "jsonrpc"} if call.binding == "jsonrpc" else set()  # every reply has these
    if (
        "expect_error" in data
        or (is_raw and "error" in captured)
        or (is_raw and not _body_accepts(call, body, "result", instead_of="error"))
        or (may_fail and not any(holds(status, success) for success in _SUCCESSES))
    ):
        return ExpectedOutcome(False, True, names_refusal)
    if "expect_stream" in data:
        accepts_error = is_raw and _expects_error_event(data["expect_stream"])
    elif captured:
        accepts_error = False
    elif call.binding == "jsonrpc":  # its errors come with status 200
        accepts_error = _body_accepts(call, body, "error", instead_of="result")
    elif status is not ANYTHING:
        accepts_error = may_fail
    else:
        names = (node.arg for node in body.nodes() if node.op == "member")
        accepts_error = is_raw and ("error" in names or holds(body, {"error": {}}))
    return ExpectedOutcome(True, accepts_error, names_refusal)


def _expects_error_event(block: Json) -> bool:
    """Return whether `expect_stream` wants the error that JSON-RPC may send as the only event."""
    events = [*block.get("events", ())[:1], block.get("final_event"), block.get("each_event")]
    errors = (child(event, "error") for event in events)
    return any(error is not MISSING and not holds(parse(error), MISSING) for error in errors)


def _accepts_error_status(status: Assertion) -> bool:
    if status.op == "equals":
        return type(status.arg) is int and status.arg >= 400
    return status is not ANYTHING and any(holds(status, failure) for failure in _FAILURES)


def _body_accepts(call: Call, body: Assertion, key: str, *, instead_of: str) -> bool:
    """Return whether `expect.body` can pass a reply that has `key` and lacks `instead_of`."""
    if not holds(project(body, (instead_of,)), MISSING):
        return False
    if project(body, (key,)).op == "absent" and project(body, (key,)).arg:
        return False
    if call.binding != "jsonrpc" or all(node.op not in ("any", "not") for node in body.nodes()):
        return True
    names = {n.arg for n in body.nodes() if n.op == "member" and isinstance(n.arg, str)}
    absent = {name: {"absent": True} for name in names - {key, "jsonrpc", "id"}}
    shape = parse({"all_of": [absent, {key: {"exists": True}}]})
    return is_impossible(body) or not is_impossible(all_of(body, shape))


def _request_and_result_types(call: Call, model: Model) -> tuple[Type, Type]:
    if call.operation == "get_agent_card":
        return _CARD_REQUEST, model.type("AgentCard")
    rpc = model.rpcs.get(call.facts.rpc or "")
    return (rpc.request, rpc.response) if rpc else (ANY, ANY)
