"""Each place where a test sends or checks protocol data, with the A2A type that is due there."""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from functools import lru_cache
from typing import NamedTuple

from acts_tool.assertions.events import event_field, parsed_field, stream_assertion
from acts_tool.assertions.tree import (
    ANYTHING,
    EXISTS,
    Assertion,
    FieldReader,
    along,
    collection,
    condition,
    header_field,
    parse,
    plain_field,
)
from acts_tool.expressions import WILDCARD, ExpressionError, parse_path, parse_until, sole_reference
from acts_tool.language.calls import Call, call_of
from acts_tool.language.model import Test
from acts_tool.protocol import wire
from acts_tool.protocol.model import Model, built_in_model
from acts_tool.protocol.prose import ERRORS
from acts_tool.protocol.types import ANY, INTEGER, STRING, Type, array, record, scalar
from acts_tool.values import MISSING, Json, KeyPath

ERROR_NAME = scalar("an error's name", "string", values=tuple(ERRORS))
QUANTIFIERS = ("any", "all", "none")

_FIXED_TYPES: list[tuple[str, str, Type, FieldReader]] = [
    ("expect", "headers", wire.HEADERS, header_field),
    ("expect_webhook", "headers", wire.HEADERS, header_field),
    ("expect_error", "error_type", ERROR_NAME, plain_field),
    ("expect_error", "message", STRING, plain_field),
    ("expect_error", "details", wire.DETAILS, plain_field),
]
_UNMODELLED = {
    **dict.fromkeys(("body", "expect_parsed", "capture", "until", "assertions"), ANY),
    **dict.fromkeys(("expect_stream", "expect_webhook"), array(ANY)),
}


class Payload(NamedTuple):
    """Data that a step sends, or feeds to a client."""

    call: Call
    at: KeyPath
    value: Json
    type: Type


class Check(NamedTuple):
    """An assertion, or a path as the assertion that it leads somewhere."""

    call: Call | None
    """None for the test's own `assertions`."""
    role: str
    """The key that holds it: `status`, `body`, `until`, `capture`, `expect_stream` and so on."""
    at: KeyPath
    tree: Assertion
    type: Type


def named_assertion(entry: Json, at: KeyPath) -> Assertion:
    """An entry of `assertions`, or an assertion step, as one tree on its source.

    Raises ExpressionError for a bad path.
    """
    tree = parse(entry["match"], (*at, "match")) if "match" in entry else ANYTHING
    for quantifier in QUANTIFIERS:
        block, here = entry.get(quantifier, {}), (*at, quantifier)
        if "path" in block and "match" in block:
            match = parse(block["match"], (*here, "match"))
            tree = collection(quantifier, parse_path(block["path"]), match, (*here, "path"))
    return along(parse_path(entry["path"]), tree, (*at, "path")) if "path" in entry else tree


def event_reader(call: Call) -> FieldReader:
    """A raw JSON-RPC stream is a series of envelopes; any other is a series of events."""
    return plain_field if call.binding == "jsonrpc" else event_field


def type_at(start: Type, path: KeyPath) -> Type:
    for key in path:
        is_name = isinstance(key, str) and key != WILDCARD
        start = (start.member(str(key)) or ANY) if is_name else start.element
    return start


class Sites:
    """The typed places of one test. With no model, every A2A value may be anything."""

    def __init__(self, test: Test, model: Model | None) -> None:
        self.test, self.model = test, model
        self.calls = [call_of(test, step, model) for step in test.steps]
        self.by_id = {call.step.id: call for call in reversed(self.calls)}
        self.payloads = [payload for call in self.calls for payload in self._payloads(call)]
        self.checks = [check for call in self.calls for check in self._checks(call)]
        self.checks += self._assertions(None, test.data, ())

    def without_model(self) -> "Sites":
        """The same as `Sites(test, None)`, without parsing the assertions again."""
        untyped = copy(self)
        untyped.model = None
        untyped.payloads = [payload._replace(type=ANY) for payload in self.payloads]
        untyped.checks = [
            check._replace(type=_UNMODELLED.get(check.role, check.type)) for check in self.checks
        ]
        return untyped

    def _model_for(self, call: Call) -> Model | None:
        return None if call.is_legacy else self.model

    def request_type(self, call: Call) -> Type:
        model = self._model_for(call)
        if model and call.operation == "get_agent_card":
            return record("the request for a card", {})
        rpc = model.rpcs.get(call.facts.rpc or "") if model else None
        return rpc.request if rpc else ANY

    def result_type(self, call: Call) -> Type:
        """The operation's result, or one event of its stream."""
        model = self._model_for(call)
        if model and call.operation == "get_agent_card":
            return model.type("AgentCard")
        rpc = model.rpcs.get(call.facts.rpc or "") if model else None
        return rpc.response if rpc else ANY

    def reply_type(self, call: Call) -> Type:
        """What the step's assertions and captures start at."""
        result = self.result_type(call)
        if not self._model_for(call) or "expect_error" in call.step.data:
            return ANY
        if call.names_refusal:
            return wire.REFUSAL
        if call.binding == "jsonrpc":
            return wire.jsonrpc_response(result)
        if call.binding == "rest" and call.operation:
            return (
                wire.or_error(result, wire.REST_ERROR)
                if call.accepts_success
                else wire.REST_FAILURE
            )
        if call.step.kind == "client_response":
            if "wire_stream" in call.step.data["client_response"]:
                result = record("a parsed stream", {"events": array(result)})
            return wire.or_error(result, wire.PARSED_ERROR)
        if not call.accepts_success and self.test.transports == ("rest",):
            return wire.REST_FAILURE
        return ANY if call.accepts_error else result

    def source_type(self, source: str) -> Type:
        """The type of `{{step.response}}` or of a captured value."""
        reference = sole_reference(source)
        call = self.by_id.get(reference.scope or "") if reference else None
        if reference is None or call is None:
            return ANY
        captures = call.step.data.get("capture", {})
        if reference.name in captures:
            with suppress(ExpressionError):
                return type_at(self.reply_type(call), parse_path(captures[reference.name]))
        is_whole_reply = reference.name == "response" and "expect_stream" not in call.step.data
        return self.reply_type(call) if is_whole_reply and not call.facts.streams else ANY

    def _payloads(self, call: Call) -> Iterator[Payload]:
        step = call.step
        if step.kind == "client_response":
            block, at = step.data["client_response"], (*step.at, "client_response")
            result = self.result_type(call)
            reply = wire.jsonrpc_response(result) if self.model else ANY
            if "wire_payload" in block:
                payload = block["wire_payload"]
                is_card = (call.operation or "").endswith("card") and "jsonrpc" not in payload
                yield Payload(call, (*at, "wire_payload"), payload, result if is_card else reply)
            for index, envelope in enumerate(block.get("wire_stream", ())):
                yield Payload(call, (*at, "wire_stream", index), envelope, reply)
        elif call.binding == "jsonrpc":
            if "body" in step.data["raw"] and self._model_for(call):
                envelope = wire.jsonrpc_request(self.request_type(call))
                yield Payload(call, call.params_at[:-1], step.data["raw"]["body"], envelope)
        elif step.kind == "live":
            yield from self._live_messages(call)
        elif call.params is not MISSING:
            yield Payload(call, call.params_at, call.params, self.request_type(call))

    def _live_messages(self, call: Call) -> Iterator[Payload]:
        live, at = call.step.data["live"], (*call.step.at, "live")
        requests = [((*at, "open"), live.get("open", {}))]
        requests += [((*at, "uplink", i), entry) for i, entry in enumerate(live.get("uplink", ()))]
        of = self.model.type("SendMessageRequest") if self.model else ANY
        for here, request in requests:
            if "send_message" in request:
                yield Payload(call, (*here, "send_message"), request["send_message"], of)

    def _checks(self, call: Call) -> Iterator[Check]:
        data, at = call.step.data, call.step.at
        reply = self.reply_type(call)

        for key, tree, of in (("status", call.status, INTEGER), ("body", call.body, reply)):
            if tree is not ANYTHING:
                yield Check(call, key, (*at, "expect", key), tree, of)
        for block, key, of, read in _FIXED_TYPES:
            if block in data and key in data[block]:
                here = (*at, block, key)
                yield Check(call, key, here, parse(data[block][key], here, read), of)
        if "expect_parsed" in data:
            tree = parse(data["expect_parsed"], (*at, "expect_parsed"), parsed_field)
            yield Check(call, "expect_parsed", (*at, "expect_parsed"), tree, reply)
        yield from self._streams(call)
        for name, path in data.get("capture", {}).items():
            with suppress(ExpressionError):
                here = (*at, "capture", name)
                yield Check(call, "capture", here, along(parse_path(path), EXISTS, here), reply)
        if "until" in data.get("repeat", ()):
            with suppress(ExpressionError):
                here = (*at, "repeat", "until")
                until = condition(parse_until(data["repeat"]["until"]), here)
                yield Check(call, "until", here, until, reply)
        yield from self._assertions(call, data, at)

    def _streams(self, call: Call) -> Iterator[Check]:
        data, at = call.step.data, call.step.at
        if "expect_webhook" in data:
            here, event = (*at, "expect_webhook"), self.model and self.model.type("StreamResponse")
            tree = stream_assertion(data["expect_webhook"], here)
            yield Check(call, "expect_webhook", here, tree, array(event or ANY))
        if "expect_stream" in data:
            here, block = (*at, "expect_stream"), data["expect_stream"]
            event = self.reply_type(call) if call.binding == "jsonrpc" else self.result_type(call)
            events = array(event if call.facts.streams else ANY)
            plans = [
                ((*here, "streams", i), plan) for i, plan in enumerate(block.get("streams", ()))
            ]
            for place, plan in [(here, block), *plans]:
                tree = stream_assertion(plan, place, event_reader(call))
                yield Check(call, "expect_stream", place, tree, events)
        for index, entry in enumerate(data.get("live", {}).get("uplink", ())):
            for key, read in (("after_event", event_field), ("expect_ack", plain_field)):
                if key in entry:
                    here = (*at, "live", "uplink", index, key)
                    yield Check(call, key, here, parse(entry[key], here, read), ANY)

    def _assertions(self, call: Call | None, data: Json, at: KeyPath) -> Iterator[Check]:
        entries = [((*at, "assertions", i), e) for i, e in enumerate(data.get("assertions", ()))]
        entries += [((*at, "assertion"), data["assertion"])] if "assertion" in data else []
        for here, entry in entries:
            with suppress(ExpressionError):
                source = self.source_type(entry.get("source", ""))
                yield Check(call, "assertions", here, named_assertion(entry, here), source)


@lru_cache(maxsize=256)
def sites_of(test: Test, model: Model | None) -> Sites:
    """Lint wants a file's sites just after the loader did. Keeping them all would double memory."""
    return Sites(test, model) if model else sites_of(test, built_in_model()).without_model()
