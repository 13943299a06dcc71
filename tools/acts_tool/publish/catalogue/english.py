"""A step as a reader needs it: what is done, what is sent, and what must come of it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, assert_never

from acts_tool.core.assertions.describe import Clause
from acts_tool.core.expressions import Reference
from acts_tool.core.values import MISSING, Json, KeyPath, descendants, dotted
from acts_tool.core.wording import one_line, plural
from acts_tool.language.model import Test
from acts_tool.language.preconditions import bindings_for
from acts_tool.language.scenario import Scenario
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
from acts_tool.publish.catalogue.commands import ShownRequest, shown_requests
from acts_tool.publish.catalogue.expectations import about, aside, duration, expectations
from acts_tool.publish.catalogue.literals import literal, value

_CHECKING_KEYS = ("expect", "assert", "capture", "repeat")
_SENDING_KEYS = ("operation", "params", "raw", "a2a_version")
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


class Departure(NamedTuple):
    """A place where a test's meaning is not what is written."""

    path: KeyPath
    clause: Clause
    is_fixed: bool

    @property
    def is_in_request(self) -> bool:
        """Of one within a step. An unknown key may have been meant for either side."""
        return not any(str(key).startswith(_CHECKING_KEYS) for key in self.path[2:3])

    @property
    def is_in_checks(self) -> bool:
        return any(key not in _SENDING_KEYS for key in self.path[2:3])


def step_entries(test: Test) -> list[StepEntry]:
    bindings, found = bindings_for(test), defaultdict(list)
    for each in departures(test):
        found[each.path[:2]].append(each)
    return [_entry(step, test.scenario, bindings, found[step.at]) for step in test.scenario.steps]


def departures(test: Test) -> Iterator[Departure]:
    for each in test.diagnostics:
        if each.fix:
            text = f"Shown as if it were fixed: {each.message}; {each.fix.title}"
            yield Departure(each.path, Clause(one_line(text)), is_fixed=True)
        elif test.damaged:
            yield _unread(each.path, each.message)
    yield from (_unread(each.at, each.message) for each in test.scenario.unparsed)


def _unread(path: KeyPath, why: str) -> Departure:
    return Departure(path, Clause(f"A part cannot be read: {one_line(why)}"), is_fixed=False)


def _entry(step: Step, scenario: Scenario, bindings: list[str], own: list[Departure]) -> StepEntry:
    expects = list(expectations(step, scenario))
    if any(not each.is_fixed and each.is_in_checks for each in own):
        expects = [Clause("as far as it can be read:", (*expects,))] * bool(expects)
        expects.append(Clause("something that cannot be read: see the source"))
    elif not expects and isinstance(step, RequestStep):
        expects = [Clause("any reply" if isinstance(step, Raw) else "the call succeeds")]
    kind, action = _action(step)
    origin = "the first event's " * (isinstance(step, RequestStep) and step.expects_stream)
    is_altered = any(each.is_in_request for each in own)
    return StepEntry(
        id=step.id,
        kind=kind,
        description=step.description.strip(),
        caveats=[each.clause for each in own],
        action=action,
        timing=list(_timing(step)),
        expects=expects,
        keeps=[
            Clause(f"{origin}{literal(dotted(c.path))} as {literal(Reference(step.id, c.name))}")
            for c in step.captures
        ],
        requests=shown_requests(step, scenario.scope, bindings, is_altered=is_altered),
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
