"""A step as a reader needs it: what is done, what is sent, and what must come of it."""

from collections.abc import Iterator
from dataclasses import dataclass

from acts_tool.assertions.describe import Clause, describe
from acts_tool.assertions.events import event_field
from acts_tool.assertions.tree import condition
from acts_tool.catalogue.expectations import about, duration, expectations, remark
from acts_tool.catalogue.literals import literal, value
from acts_tool.catalogue.requests import Request, requests_of
from acts_tool.expressions import ExpressionError, Reference, parse_until
from acts_tool.language.calls import Call, call_of
from acts_tool.language.model import Step, Test
from acts_tool.values import Json, descendants, dotted
from acts_tool.wording import plural

_BACKOFF = {
    "none": "apart",
    "linear": "apart at first, the pause growing linearly",
    "exponential": "apart at first, the pause growing exponentially",
}


@dataclass(frozen=True)
class StepEntry:
    id: str
    kind: str | None
    description: str
    action: Clause
    """Its parts say what is sent."""
    timing: list[Clause]
    expects: list[Clause]
    keeps: list[Clause]
    requests: list[Request]


def step_entry(test: Test, step: Step) -> StepEntry:
    call, data = call_of(test, step), step.data
    expects = list(expectations(call))
    if not expects and step.kind in ("operation", "live"):
        expects = [Clause("the call succeeds")]
    origin = "the first event's " if call.facts.streams or "expect_stream" in data else ""
    return StepEntry(
        id=step.id,
        kind=step.kind,
        description=data.get("description", "").strip(),
        action=_action(call),
        timing=list(_timing(data)),
        expects=expects,
        keeps=[
            Clause(f"{origin}{literal(path)} as {literal(Reference(step.id, name))}")
            for name, path in data.get("capture", {}).items()
        ],
        requests=requests_of(test, call),
    )


def _action(call: Call) -> Clause:
    data = call.step.data
    version = [Clause(f"the A2A version {value(data[k])}") for k in ("a2a_version",) if k in data]
    match call.step.kind:
        case "operation":
            fields = _fields(data.get("params", {}))
            return Clause(f"Call {literal(call.operation)}", (*version, *fields))
        case "raw":
            return _raw(data["raw"], call.operation)
        case "client_response":
            block = data["client_response"]
            events = enumerate(block.get("wire_stream", ()), 1)
            parts = [Clause(f"event {number}:", _fields(event)) for number, event in events]
            parts += _fields(block.get("wire_payload", {}))
            reply = (
                f"{'stream' if 'wire_stream' in block else 'reply'} to {literal(call.operation)}"
            )
            return Clause(f"Give the SDK's client this {reply}", tuple(parts))
        case "expect_webhook":
            task = literal(data["expect_webhook"].get("task_id", ""))
            return Clause(f"Wait for webhooks about the task {task}")
        case "assertion":
            return Clause("Check an earlier result")
        case "live":
            return Clause("Hold a live exchange", (*version, *_live(data["live"])))
    return Clause("This step cannot be read")


def _fields(data: Json) -> tuple[Clause, ...]:
    """One line for each value. A list of plain values counts as one."""
    lines, whole = [], None
    for path, item in descendants(data):
        is_nested = isinstance(item, dict) and bool(item)
        is_nested |= isinstance(item, list) and any(isinstance(i, dict | list) for i in item)
        if path and not is_nested and path[:-1] != whole:
            lines.append(Clause(f"{literal(dotted(path))} = {value(item)}"))
            whole = path
    return tuple(lines)


def _raw(raw: Json, operation: str | None) -> Clause:
    parts = [
        Clause(f"the header {literal(name)} = {value(text)}")
        for name, text in raw.get("headers", {}).items()
    ]
    if "body_raw" in raw:
        parts.append(Clause(f"a body of exactly the text {value(raw['body_raw'])}"))
    elif fields := _fields(raw["body"]) if isinstance(raw.get("body"), dict) else ():
        parts.append(Clause("in the JSON body:", fields))
    elif "body" in raw:
        parts.append(Clause(f"the JSON body {value(raw['body'])}"))
    line = literal(f"{raw.get('method', '')} {raw.get('path', '')}".strip())
    meaning = f" ({literal(operation)})" if operation else ""
    return Clause(f"Send the raw request {line}{meaning}", tuple(parts))


def _live(live: Json) -> Iterator[Clause]:
    yield _live_request("to open it,", live.get("open", {}))
    for entry in live.get("uplink", ()):
        request = _live_request(f"then{remark(entry)},", entry)
        before: tuple[Clause, ...] = ()
        after: tuple[Clause, ...] = ()
        if "after_event" in entry:
            wanted = about("the event", entry["after_event"], event_field)
            before = (Clause("only after an event in which:", wanted),)
        if "expect_ack" in entry:
            wanted = about("the acknowledgement", entry["expect_ack"])
            after = (Clause("and expect in its acknowledgement:", wanted),)
        yield Clause(request.text, (*before, *request.parts, *after))


def _live_request(lead: str, request: Json) -> Clause:
    for key, noun in (("send_message", "a message"), ("subscribe", "a subscription")):
        if key in request:
            return Clause(f"{lead} {noun}:", _fields(request[key]))
    if "unrecognized" in request:
        return Clause(f"{lead} a request of a kind that the agent does not know")
    return Clause(f"{lead} a request that cannot be read")


def _timing(data: Json) -> Iterator[Clause]:
    if "delay_ms" in data:
        yield Clause(f"wait {duration(data['delay_ms'])} before this step")
    if data.get("background"):
        yield Clause("go on without waiting for the reply, which is judged last")
    if "repeat" in data:
        repeat = data["repeat"]
        until = repeat.get("until", "")
        try:
            goal = describe(condition(parse_until(until)), "the reply", literal)
        except ExpressionError:
            goal = [Clause(literal(until))]
        times = plural(repeat.get("max_attempts", 10), "time")
        pause = (
            f"{duration(repeat.get('delay_ms', 1000))} {_BACKOFF[repeat.get('backoff', 'none')]}"
        )
        yield Clause(f"call up to {times}, {pause}, until:", tuple(goal))
