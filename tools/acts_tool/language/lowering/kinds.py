"""One step's map as the typed step of its kind."""

from functools import cache
from typing import Any, Literal

from acts_tool.core.assertions.events import on_event
from acts_tool.core.assertions.tree import (
    Assertion,
    all_of,
    header_field,
    member,
    parse,
)
from acts_tool.core.types import ANY, array
from acts_tool.core.values import MISSING, Json, KeyPath
from acts_tool.language.checks import Subject
from acts_tool.language.lowering import calls
from acts_tool.language.lowering.expectations import (
    EVERY,
    Expectations,
    TypedSubject,
    body_side,
    deliveries_side,
    event_checks,
    events_side,
    parsed_side,
)
from acts_tool.language.lowering.replies import reply_fields
from acts_tool.language.steps import (
    Assert,
    Call,
    Client,
    Live,
    LiveRequest,
    Operation,
    Payload,
    Raw,
    Repeat,
    Step,
    Unreadable,
    Webhook,
    Written,
    runner_invocation,
)
from acts_tool.protocol import wire
from acts_tool.protocol.model import Model
from acts_tool.protocol.operations import LIVE, LIVE_OPERATION, TOKEN_HEADER
from acts_tool.protocol.requests import RawRequest
from acts_tool.resources import read_schema

_RUN_VERSION = "{{specVersion}}"
_LIVE_KINDS: tuple[Literal["send_message", "subscribe", "unrecognized"], ...] = (
    "send_message",
    "subscribe",
    "unrecognized",
)


def lower_step(
    index: int,
    data: Json,
    transports: tuple[str, ...],
    model: Model | None,
    expectations: Expectations,
) -> Step:
    return _StepReader(index, data, transports, model, expectations).step()


@cache
def _defaults(kind: str, block: str) -> dict[str, Json]:
    keys = read_schema("acts")["$defs"][f"{kind}_step"]["properties"][block]["properties"]
    return {key: facts["default"] for key, facts in keys.items() if "default" in facts}


class _StepReader:
    def __init__(
        self,
        index: int,
        data: Json,
        transports: tuple[str, ...],
        model: Model | None,
        expectations: Expectations,
    ) -> None:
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
        self.version = None if stated is None else Written(stated, (*self.at, "a2a_version"))

    def step(self) -> Step:
        readers = {
            "operation": self.operation,
            "raw": self.raw,
            "client_response": self.client,
            "expect_webhook": self.webhook,
            "assertion": lambda: Assert(**self.common),
            "live": self.live,
        }
        kind = next((key for key in readers if key in self.data), None)
        return readers[kind]() if kind else Unreadable(**self.common)

    def operation(self) -> Step:
        name, params, at = self.data["operation"], self.data.get("params", {}), self.at
        facts, params_at = calls.facts_of(name), (*at, "params")
        call = Call(name, facts, (*at, "operation"), None, params, params_at, version=self.version)
        fields, repeat = self.request(call), None
        if "repeat" in self.data:
            block = _defaults("operation", "repeat") | self.data["repeat"]
            text, body = block.get("until", ""), body_side(self.index, call, fields["shapes"])
            here = (*at, "repeat", "until")
            until = self.expectations.until(text, here, body) if "until" in block else None
            fields["checks"] = (until, *fields["checks"]) if until else fields["checks"]
            pace = int(block["max_attempts"]), int(block["delay_ms"]), block["backoff"]
            repeat = Repeat(until.tree if until else None, text, *pace)
        invocation = runner_invocation(name, params, self.data.get("a2a_version", _RUN_VERSION))
        payload = Payload(params_at, params, fields["shapes"].request)
        return Operation(**fields, payloads=(payload,), invocation=invocation, repeat=repeat)

    def raw(self) -> Step:
        block, at = self.data["raw"], (*self.at, "raw")
        body, headers = block.get("body", MISSING), block.get("headers", {})
        line = block.get("method", ""), block.get("path", "")
        request = RawRequest(*line, headers, body, block.get("body_raw"))
        call = calls.raw_call(request, at, self.transports, self.model)
        fields = self.request(call)
        of = fields["shapes"].request
        if call.binding == "jsonrpc" and self.model and not call.is_legacy:
            of = wire.jsonrpc_request(of)
        payloads = () if body is MISSING else (Payload((*at, "body"), body, of),)
        return Raw(**fields, payloads=payloads, request=request)

    def live(self) -> Step:
        block, at = self.data["live"], (*self.at, "live")
        entries: list[tuple[KeyPath, Json]] = [((*at, "open"), block.get("open", {}))]
        entries += [((*at, "uplink", i), entry) for i, entry in enumerate(block.get("uplink", ()))]
        opening, *uplink = requests = [_live_request(entry, here) for here, entry in entries]
        params = opening.params if opening.kind == "send_message" else MISSING
        params_at = (*opening.at, "send_message")
        call = Call(LIVE_OPERATION, LIVE, at, None, params, params_at, version=self.version)
        fields = self.request(call)
        model = None if call.is_legacy else self.model
        for part, (here, entry) in enumerate(entries[1:]):
            if "expect_ack" in entry:
                side = TypedSubject(
                    Subject(self.index, "ack", part), model.type("Task") if model else ANY
                )
                match = parse(entry["expect_ack"], (*here, "expect_ack"))
                fields["checks"] += (side.check("expect_ack", (*here, "expect_ack"), match),)
            if "after_event" in entry:  # the step fails if no such event comes
                side, here = events_side(self.index, call, fields["shapes"]), (*here, "after_event")
                match = parse(entry["after_event"], here)
                fields["checks"] += (side.check("after_event", here, match, EVERY, "any"),)
        names = {"send_message": "SendMessageRequest", "subscribe": "SubscribeToTaskRequest"}
        types = {kind: model.type(name) if model else ANY for kind, name in names.items()}
        payloads = tuple(
            Payload((*each.at, each.kind), each.params, types[each.kind])
            for each in requests
            if each.kind and each.kind in types
        )
        version = self.data.get("a2a_version", _RUN_VERSION)
        return Live(
            **fields, payloads=payloads, opening=opening, uplink=(*uplink,), version=version
        )

    def client(self) -> Step:
        block, at = self.data["client_response"], (*self.at, "client_response")
        name, is_stream = block.get("operation"), "wire_stream" in block
        call = Call(name, calls.facts_of(name), at)
        shapes = calls.parsed_shapes(call, is_stream, self.model)
        envelopes = enumerate(block.get("wire_stream", ()))
        payloads = [Payload((*at, "wire_stream", i), each, shapes.event) for i, each in envelopes]
        if "wire_payload" in block:
            is_card = (name or "").endswith("card") and "jsonrpc" not in block["wire_payload"]
            of = shapes.result if is_card else shapes.event
            payloads.append(Payload((*at, "wire_payload"), block["wire_payload"], of))
        checks = []
        if "expect_parsed" in self.data:
            here = (*self.at, "expect_parsed")
            match = parse(self.data["expect_parsed"], here)
            checks.append(parsed_side(self.index, shapes).check("expect_parsed", here, match))
        return Client(
            **self.common,
            checks=tuple(checks),
            payloads=tuple(payloads),
            call=call,
            shapes=shapes,
            is_stream=is_stream,
            order=block,
        )

    def webhook(self) -> Step:
        at = (*self.at, "expect_webhook")
        block = _defaults("expect_webhook", "expect_webhook") | self.data["expect_webhook"]
        event = self.model.type("StreamResponse") if self.model else ANY
        checks = list(event_checks(deliveries_side(self.index, event), block, at))
        awaited = [check.tree for check in checks if check.role in ("min_count", "events")]
        side = TypedSubject(Subject(self.index, "delivery_headers"), array(wire.HEADERS))
        for key in ("headers", "token"):
            if key in block:
                here = (*at, key)
                match = parse(block[key], here, header_field)
                match = member(TOKEN_HEADER, match, here) if key == "token" else match
                each = Assertion("items", None, (match,), here)
                checks.append(side.check(key, here, match, EVERY, "all", tree=each))
        return Webhook(
            **self.common,
            checks=tuple(checks),
            task_id=block.get("task_id", ""),
            timeout_ms=int(block["timeout_ms"]),
            event=event,
            # With no delivery due, the whole wait is the check.
            awaited=all_of(Assertion("count_gte", 1), *awaited),
        )

    def request(self, call: Call) -> dict[str, Any]:
        return self.common | reply_fields(
            self.index, self.data, call, self.transports, self.model, self.expectations
        )


def _live_request(entry: Json, at: KeyPath) -> LiveRequest:
    kind = next((kind for kind in _LIVE_KINDS if kind in entry), None)
    after = None
    if "after_event" in entry:
        after = on_event(parse(entry["after_event"], (*at, "after_event")))
    prose = entry.get("id", ""), entry.get("description", "")
    return LiveRequest(kind, entry.get(kind), at, *prose, after)
