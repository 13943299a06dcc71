"""A step as a reader needs it: what is done, what is sent, and what must come of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import assert_never

from acts_tool.assertions.describe import Clause
from acts_tool.catalogue.commands import ShownRequest, shown_requests
from acts_tool.catalogue.expectations import about, aside, duration, expectations
from acts_tool.catalogue.literals import literal, value
from acts_tool.diagnostics import Diagnostic
from acts_tool.expressions import Reference
from acts_tool.language.model import Test
from acts_tool.language.steps import (
    Assert,
    Call,
    Client,
    Live,
    LiveRequest,
    Operation,
    Raw,
    RequestStep,
    Step,
    Unreadable,
    Webhook,
)
from acts_tool.values import MISSING, Json, KeyPath, descendants, dotted
from acts_tool.wording import one_line, plural

_BACKOFF = {
    "none": "apart",
    "linear": "apart at first, the pause growing linearly",
    "exponential": "apart at first, the pause growing exponentially",
}
_LIVE_REQUESTS = {
    "send_message": "a message:",
    "subscribe": "a subscription:",
    "unrecognized": "a request of a kind that the agent does not know",
    None: "a request that cannot be read",
}


@dataclass(frozen=True)
class StepEntry:
    id: str
    kind: str | None
    description: str
    caveats: list[Clause]
    """Where the rest is not what is written."""
    action: Clause
    """Its parts say what is sent."""
    timing: list[Clause]
    expects: list[Clause]
    keeps: list[Clause]
    requests: list[ShownRequest]


def step_entry(test: Test, step: Step) -> StepEntry:
    departures = [each for each in test.diagnostics if each.path[:2] == step.at]
    unread = unread_parts(test, step.at)
    expects = list(expectations(step, test.scenario))
    if unread and any(not _is_sent(path) for path in unread):
        expects = [Clause("as far as it can be read:", (*expects,))] * bool(expects)
        expects.append(Clause("something that cannot be read: see the source"))
    elif not expects and isinstance(step, RequestStep):
        expects = [Clause("any reply" if isinstance(step, Raw) else "the call succeeds")]
    kind, action = _action(step)
    origin = "the first event's " * (isinstance(step, RequestStep) and step.expects_stream)
    is_altered = any(_is_sent(each.path) for each in departures)
    return StepEntry(
        id=step.id,
        kind=kind,
        description=step.description.strip(),
        caveats=[
            *(_repair(each) for each in departures if each.path not in unread),
            *(Clause(f"Left out: {one_line(message)}") for message in unread.values()),
        ],
        action=action,
        timing=list(_timing(step)),
        expects=expects,
        keeps=[
            Clause(f"{origin}{literal(dotted(c.path))} as {literal(Reference(step.id, c.name))}")
            for c in step.captures
        ],
        requests=shown_requests(test, step, is_altered=is_altered),
    )


def unread_parts(test: Test, at: KeyPath) -> dict[KeyPath, str]:
    """The parts below a path that the test's meaning lacks, each with the reason."""
    dropped = {d.path: d.message for d in test.diagnostics if test.damaged and not d.fix}
    found = dropped | {each.at: each.message for each in test.scenario.unparsed}
    return {path: message for path, message in found.items() if path[: len(at)] == at}


def _repair(diagnostic: Diagnostic) -> Clause:
    change = f"; {diagnostic.fix.title}" if diagnostic.fix else ""
    return Clause(f"Shown as if it were fixed: {one_line(diagnostic.message + change)}")


def _is_sent(path: KeyPath) -> bool:
    """Whether a path within a step may bear on its request, as a misspelt key may."""
    return not any(
        str(key).startswith(("expect", "assert", "capture", "repeat")) for key in path[2:3]
    )


def _action(step: Step) -> tuple[str | None, Clause]:
    """With the key that gives the step its kind."""
    match step:
        case Operation(call=call):
            parts = (*_version(call), *_fields(call.params))
            return "operation", Clause(f"Call {literal(call.operation)}", parts)
        case Raw():
            return "raw", _raw(step)
        case Client(call=call, payloads=payloads):
            parts = tuple(
                Clause(f"event {number}:" if step.is_stream else "the reply:", _fields(each.value))
                for number, each in enumerate(payloads, 1)
            )
            reply = f"{'stream' if step.is_stream else 'reply'} to {literal(call.operation)}"
            return "client_response", Clause(f"Give the SDK's client this {reply}", parts)
        case Webhook(task_id=task):
            return "expect_webhook", Clause(f"Wait for webhooks about the task {literal(task)}")
        case Assert():
            return "assertion", Clause("Check an earlier result")
        case Live(call=call):
            uplink = (_live(f"further request {n}", each) for n, each in enumerate(step.uplink, 1))
            parts = (*_version(call), _live("to open it", step.opening), *uplink)
            return "live", Clause("Hold a live exchange", parts)
        case Unreadable():
            return None, Clause("This step cannot be read")
        case _:
            assert_never(step)


def _version(call: Call) -> list[Clause]:
    return [Clause(f"the A2A version {value(call.version.text)}")] if call.version else []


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


def _raw(step: Raw) -> Clause:
    method, path, headers, body, text = step.request
    parts = [Clause(f"the header {literal(name)} = {value(v)}") for name, v in headers.items()]
    if text is not None:
        parts.append(Clause(f"a body of exactly the text {value(text)}"))
    elif isinstance(body, dict) and body:
        parts.append(Clause("in the JSON body:", _fields(body)))
    elif body is not MISSING:
        parts.append(Clause(f"the JSON body {value(body)}"))
    line = literal(f"{method} {path}".strip())
    return Clause(f"Send the raw request {line}{aside(step.call.operation or '', '')}", (*parts,))


def _live(lead: str, request: LiveRequest) -> Clause:
    parts = _fields(request.params)
    if request.after_event:
        wait = Clause("only after an event in which:", about("the event", request.after_event))
        parts = (wait, *parts)
    name = aside(request.name, request.description)
    return Clause(f"{lead}{name}, {_LIVE_REQUESTS[request.kind]}", parts)


def _timing(step: Step) -> Iterator[Clause]:
    if step.delay_ms:
        yield Clause(f"wait {duration(step.delay_ms)} before this step")
    if step.is_background:
        yield Clause("go on without waiting for the reply, which is judged last")
    if isinstance(step, Operation) and (repeat := step.repeat):
        goal = about("the reply", repeat.until) if repeat.until else (Clause(literal(repeat.text)),)
        pause = f"{duration(repeat.delay_ms)} {_BACKOFF[repeat.backoff]}"
        yield Clause(f"call up to {plural(repeat.max_attempts, 'time')}, {pause}, until:", goal)
