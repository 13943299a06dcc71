"""Read one step's map into a typed step, with its checks."""

from collections.abc import Iterator
from functools import cache
from typing import Any, get_args

from acts_tool.core.assertions.events import on_event
from acts_tool.core.assertions.tree import (
    ANYTHING,
    IMPLIED,
    Assertion,
    all_of,
    header_field,
    member,
    parse,
)
from acts_tool.core.types import ANY, INTEGER, NUMBER, array
from acts_tool.core.values import MISSING, Json, KeyPath
from acts_tool.language import steps
from acts_tool.language.lowering import calls
from acts_tool.language.lowering.expectations import (
    EVERY,
    Expectations,
    TypedSubject,
    body_subject,
    deliveries_subject,
    event_checks,
    events_subject,
    parsed_subject,
)
from acts_tool.language.steps import ERROR, Check, Subject
from acts_tool.protocol import wire
from acts_tool.protocol.model import Model
from acts_tool.protocol.operations import LIVE, LIVE_OPERATION, TOKEN_HEADER
from acts_tool.protocol.requests import RawRequest
from acts_tool.resources import read_schema


@cache
def _defaults(kind: str, block: str) -> dict[str, Json]:
    keys = read_schema("acts")["$defs"][f"{kind}_step"]["properties"][block]["properties"]
    return {key: facts["default"] for key, facts in keys.items() if "default" in facts}


class StepReader:
    """Reads one step, with one method for each kind of step."""

    def __init__(
        self,
        index: int,
        data: Json,
        transports: tuple[str, ...],
        model: Model | None,
        expectations: Expectations,
        old_version: str | None,
    ) -> None:
        self.old_version = old_version
        """The 0.x version that the test's preconditions demand of the agent, if any."""
        self.index, self.data, self.at = index, data, ("steps", index)
        self.transports, self.model, self.expectations = transports, model, expectations
        self.common: dict[str, Any] = {
            "index": index,
            "id": data.get("id", ""),
            "at": self.at,
            "keys": tuple(data),
            "description": data.get("description", ""),
            "delay_ms": int(data.get("delay_ms", 0)),
            "is_background": data.get("background", False),
        }
        stated = data.get("a2a_version")
        self.sent_version: str = data.get("a2a_version", "{{specVersion}}")
        self.version = None if stated is None else steps.Written(stated, (*self.at, "a2a_version"))

    def read(self) -> steps.Step:
        readers = {
            "operation": self.operation,
            "raw": self.raw,
            "client_response": self.client,
            "expect_webhook": self.webhook,
            "assertion": lambda: steps.Assert(**self.common),
            "live": self.live,
        }
        kind = next((key for key in readers if key in self.data), None)
        return readers[kind]() if kind else steps.Unreadable(**self.common)

    def operation(self) -> steps.Step:
        name, params, at = self.data["operation"], self.data.get("params", {}), self.at
        facts, params_at = calls.facts_of(name), (*at, "params")
        call = steps.Call(
            name, facts, (*at, "operation"), None, params, params_at, version=self.version
        )
        fields, repeat = self.request(call), None
        if "repeat" in self.data:
            block = _defaults("operation", "repeat") | self.data["repeat"]
            text, body = block.get("until", ""), body_subject(self.index, call, fields["shapes"])
            here = (*at, "repeat", "until")
            until = self.expectations.until(text, here, body) if "until" in block else None
            fields["checks"] = (until, *fields["checks"]) if until else fields["checks"]
            pace = int(block["max_attempts"]), int(block["delay_ms"]), block["backoff"]
            repeat = steps.Repeat(until.tree if until else None, text, *pace)
        invocation = steps.runner_invocation(name, params, self.sent_version)
        payload = steps.Payload(params_at, params, fields["shapes"].request)
        return steps.Operation(**fields, payloads=(payload,), invocation=invocation, repeat=repeat)

    def raw(self) -> steps.Step:
        block, at = self.data["raw"], (*self.at, "raw")
        body, headers = block.get("body", MISSING), block.get("headers", {})
        line = block.get("method", ""), block.get("path", "")
        request = RawRequest(*line, headers, body, block.get("body_raw"))
        call = calls.raw_call(request, at, self.transports, self.model, self.old_version)
        fields = self.request(call)
        of = fields["shapes"].request
        if call.binding == "jsonrpc" and self.model and not call.is_legacy:
            of = wire.jsonrpc_request(of)
        payloads = () if body is MISSING else (steps.Payload((*at, "body"), body, of),)
        return steps.Raw(**fields, payloads=payloads, request=request)

    def live(self) -> steps.Step:
        block, at = self.data["live"], (*self.at, "live")
        entries: list[tuple[KeyPath, Json]] = [((*at, "open"), block.get("open", {}))]
        entries += [((*at, "uplink", i), entry) for i, entry in enumerate(block.get("uplink", ()))]
        opening, *uplink = requests = [_live_request(entry, here) for here, entry in entries]
        params = opening.params if opening.kind in ("send_message", "subscribe") else MISSING
        params_at = (*opening.at, opening.kind or "send_message")
        call = steps.Call(LIVE_OPERATION, LIVE, at, None, params, params_at, version=self.version)
        fields = self.request(call)
        model = None if call.is_legacy else self.model
        for part, (here, entry) in enumerate(entries[1:]):
            if "expect_ack" in entry:
                task = model.type("Task") if model else ANY
                about = TypedSubject(Subject(self.index, "ack", part), task)
                match = parse(entry["expect_ack"], (*here, "expect_ack"))
                fields["checks"] += (about.check("expect_ack", (*here, "expect_ack"), match),)
            if "after_event" in entry:  # the step fails if no such event comes
                about = events_subject(self.index, call, fields["shapes"])
                here = (*here, "after_event")
                match = parse(entry["after_event"], here)
                fields["checks"] += (about.check("after_event", here, match, EVERY, "any"),)
        names = {"send_message": "SendMessageRequest", "subscribe": "SubscribeToTaskRequest"}
        types = {kind: model.type(name) if model else ANY for kind, name in names.items()}
        payloads = tuple(
            steps.Payload((*each.at, each.kind), each.params, types[each.kind])
            for each in requests
            if each.kind and each.kind in types
        )
        fields |= {"payloads": payloads, "version": self.sent_version}
        return steps.Live(**fields, opening=opening, uplink=(*uplink,))

    def client(self) -> steps.Step:
        block, at = self.data["client_response"], (*self.at, "client_response")
        name, is_stream = block.get("operation"), "wire_stream" in block
        call = steps.Call(name, calls.facts_of(name), at)
        shapes = calls.parsed_shapes(call, is_stream, self.model)
        envelopes = enumerate(block.get("wire_stream", ()))
        payloads = [
            steps.Payload((*at, "wire_stream", i), each, shapes.event) for i, each in envelopes
        ]
        if "wire_payload" in block:
            is_card = (name or "").endswith("card") and "jsonrpc" not in block["wire_payload"]
            of = shapes.result if is_card else shapes.event
            payloads.append(steps.Payload((*at, "wire_payload"), block["wire_payload"], of))
        checks = []
        if "expect_parsed" in self.data:
            here = (*self.at, "expect_parsed")
            match = parse(self.data["expect_parsed"], here)
            checks.append(parsed_subject(self.index, shapes).check("expect_parsed", here, match))
        return steps.Client(
            **self.common,
            checks=tuple(checks),
            payloads=tuple(payloads),
            call=call,
            shapes=shapes,
            is_stream=is_stream,
            instruction=block,
        )

    def webhook(self) -> steps.Step:
        at = (*self.at, "expect_webhook")
        block = _defaults("expect_webhook", "expect_webhook") | self.data["expect_webhook"]
        event = self.model.type("StreamResponse") if self.model else ANY
        checks = list(event_checks(deliveries_subject(self.index, event), block, at))
        awaited = [check.tree for check in checks if check.role in ("min_count", "events")]
        about = TypedSubject(Subject(self.index, "delivery_headers"), array(wire.HEADERS))
        for key in ("headers", "token"):
            if key in block:
                here = (*at, key)
                match = parse(block[key], here, header_field)
                match = member(TOKEN_HEADER, match, here) if key == "token" else match
                each = Assertion("items", None, (match,), here)
                checks.append(about.check(key, here, match, EVERY, "all", tree=each))
        return steps.Webhook(
            **self.common,
            checks=tuple(checks),
            task_id=block.get("task_id", ""),
            timeout_ms=int(block["timeout_ms"]),
            event=event,
            # With no delivery due, the whole wait is the check.
            awaited=all_of(Assertion("count_gte", 1), *awaited),
        )

    def request(self, call: steps.Call) -> dict[str, Any]:
        """Return the fields that every RequestStep has."""
        index, data, at = self.index, self.data, self.at
        expect = data.get("expect", {})
        status, body = (
            parse(expect[key], (*at, "expect", key)) if key in expect else ANYTHING
            for key in ("status", "body")
        )
        outcome = calls.outcome_of(data, call, status, body)
        shapes = calls.shapes_of(data, call, outcome, self.transports, self.model)
        must_stream = call.facts.streams and not outcome.accepts_error
        checks = list(_outcome_checks(index, data, outcome, status))
        if "expect_stream" in data or (must_stream and "raw" not in data):
            here = (*at, "expect_stream") if "expect_stream" in data else call.named_at
            checks.append(events_subject(index, call, shapes).leaf(IMPLIED, here, "type", "array"))
        if "headers" in expect:
            here = (*at, "expect", "headers")
            about = TypedSubject(Subject(index, "headers"), wire.HEADERS)
            checks.append(
                about.check("headers", here, parse(expect["headers"], here, header_field))
            )
        about = body_subject(index, call, shapes)
        if "body" in expect:
            checks.append(about.check("body", (*at, "expect", "body"), body))
        streams = [steps.Stream((*at, "expect_stream"))]
        if "expect_stream" in data:
            streams = list(_streams(data["expect_stream"], streams[0].at))
            checks += _stream_checks(index, data["expect_stream"], call, shapes)
        captures = list(self.expectations.captures(data, at, about))
        checks += [check for _, check in captures]
        for key, op in (("min_duration_ms", "gte"), ("max_duration_ms", "lte")):
            if key in data:
                duration = TypedSubject(Subject(index, "duration_ms"), NUMBER)
                checks.append(duration.leaf(key, (*at, key), op, data[key]))
        return self.common | {
            "checks": tuple(checks),
            "captures": tuple(capture for capture, _ in captures),
            "call": call,
            "outcome": outcome,
            "shapes": shapes,
            "status": status,
            "body": body,
            "expects_error": "expect_error" in data,
            "expects_stream": must_stream or "expect_stream" in data,
            "streams": tuple(streams),
            "timeout_ms": data.get("expect_stream", {}).get("timeout_ms"),
        }


def _live_request(entry: Json, at: KeyPath) -> steps.LiveRequest:
    kind = next((kind for kind in get_args(steps.LiveKind) if kind in entry), None)
    key = "after_event"
    after = on_event(parse(entry[key], (*at, key))) if key in entry else None
    prose = entry.get("id", ""), entry.get("description", "")
    return steps.LiveRequest(kind, entry.get(kind), at, *prose, after)


def _outcome_checks(
    index: int, data: Json, outcome: steps.ExpectedOutcome, status: Assertion
) -> Iterator[Check]:
    """Yield the checks on status and error. Only a raw step need not succeed by default."""
    at = ("steps", index)
    error = TypedSubject(Subject(index, "error"), ERROR)
    code = TypedSubject(Subject(index, "status"), INTEGER)
    if "expect_error" in data:
        here = (*at, "expect_error")
        yield error.leaf("expect_error", here, "exists", True)
        for key, value in data["expect_error"].items():
            yield error.check(key, (*here, key), parse(value, (*here, key)), (key,))
    elif "raw" not in data and not outcome.accepts_error:
        yield error.leaf(IMPLIED, at, "absent", True)
        bounds = (Assertion(*bound, (), at, IMPLIED) for bound in (("gte", 200), ("lt", 300)))
        yield code.check(IMPLIED, at, all_of(*bounds, at=at))
    if status is not ANYTHING:
        yield code.check("status", (*at, "expect", "status"), status)


def _stream_checks(
    index: int, block: Json, call: steps.Call, shapes: steps.Shapes
) -> Iterator[Check]:
    at, plans = ("steps", index, "expect_stream"), block.get("streams", ())
    yield from event_checks(events_subject(index, call, shapes), block, at)
    for part, plan in enumerate(plans):
        about = events_subject(index, call, shapes, part if plans[1:] else None)
        yield from event_checks(about, plan, (*at, "streams", part))
        if (key := "disconnect_after") in plan:  # the stream must last until the runner hangs up
            yield about.leaf(key, (*at, "streams", part, key), "count_gte", int(plan[key]))


def _streams(block: Json, at: KeyPath) -> Iterator[steps.Stream]:
    key = "stays_open_ms"
    for part, plan in enumerate(block.get("streams", [{}])):
        here = (*at, "streams", part) if "streams" in block else at
        waits = [(b[key], (*place, key)) for b, place in ((plan, here), (block, at)) if key in b]
        longest = max(waits, key=lambda wait: wait[0], default=(None, ()))
        description = plan.get("description", "")
        yield steps.Stream(here, description, plan.get("disconnect_after"), *longest)
