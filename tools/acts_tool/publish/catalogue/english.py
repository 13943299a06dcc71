"""A test's steps in English: what each one does, what it sends and what it expects."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, assert_never

from acts_tool.core.assertions.describe import Clause, describe
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.events import on_event
from acts_tool.core.assertions.tree import IMPLIED, Assertion
from acts_tool.core.expressions import Reference
from acts_tool.core.values import MISSING, Json, KeyPath, descendants, dotted, grouped, show
from acts_tool.core.wording import listed, one_line, plural, printable
from acts_tool.language import steps
from acts_tool.language.model import Test
from acts_tool.language.orderings import ORDERINGS
from acts_tool.language.preconditions import bindings_for
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import Check, Live, Operation, Raw, RequestStep, Step
from acts_tool.protocol.prose import ERRORS
from acts_tool.protocol.wire import HTTP_STATUS_OF
from acts_tool.publish.catalogue.commands import shown_requests

# These mark the author's text within a sentence. `printable` removes them from that text, so an
# author cannot forge them.
_OPEN, _CLOSE = "\x02", "\x03"
_MARKS = re.compile(f"[{_OPEN}{_CLOSE}]")
_LONGEST = 2000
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
# These are said where they belong: with the captures, the timing, the request or its stream.
_SAID_ELSEWHERE = (IMPLIED, "capture", "until", "after_event", "disconnect_after")
_BOUNDS = {"count_gte": "at least", "gte": "at least", "count_lte": "at most", "lte": "at most"}


def literal(text: object) -> str:
    """Mark the author's text in a sentence, so that a page or a terminal can set it apart."""
    return f"{_OPEN}{printable(str(text))}{_CLOSE}"


def value(data: Json) -> str:
    """Return a JSON value as a marked literal, cut short if it is very long."""
    return literal(show(data, _LONGEST))


def pieces(sentence: str) -> list[tuple[str, bool]]:
    """Split a sentence at its marks, into pairs of a text and whether it is a literal."""
    return [(text, index % 2 == 1) for index, text in enumerate(_MARKS.split(sentence))]


def with_backticks(sentence: str) -> str:
    """Return a sentence as plain text, with backticks around its literals."""
    return _MARKS.sub("`", sentence)


class Caveat(NamedTuple):
    """A part of a test that is described as if it were fixed, or that cannot be read."""

    path: KeyPath
    clause: Clause
    is_fixed: bool

    @property
    def is_in_request(self) -> bool:
        """Whether it may change the step's request. An unknown key may change checks too."""
        return not any(str(key).startswith(_CHECKING_KEYS) for key in self.path[2:3])

    @property
    def is_in_checks(self) -> bool:
        return any(key not in _SENDING_KEYS for key in self.path[2:3])


class StepEntry:
    """One step in English, with its request on each binding."""

    def __init__(
        self, step: Step, scenario: Scenario, bindings: list[str], caveats: list[Caveat]
    ) -> None:
        kind, action = _action(step)
        self.id, self.kind, self.description = step.id, kind, step.description.strip()
        self.caveats = [each.clause for each in caveats]
        """Each place where this description differs from the step as it is written."""
        self.action = action
        """What the step does. The clause's parts say what it sends."""
        self.timing = list(_timing(step))
        self.expects = expects = list(_expectations(step, scenario, bindings))
        if any(not each.is_fixed and each.is_in_checks for each in caveats):
            known = [Clause("as far as it can be read:", (*expects,))] if expects else []
            self.expects = [*known, Clause("something that cannot be read: see the source")]
        elif not expects and isinstance(step, RequestStep):
            self.expects = [Clause("any reply" if isinstance(step, Raw) else "the call succeeds")]
        is_stream = isinstance(step, RequestStep) and step.expects_stream
        origin = "the first event's " if is_stream else ""
        self.keeps = [
            Clause(f"{origin}{literal(dotted(c.path))} as {literal(Reference(step.id, c.name))}")
            for c in step.captures
        ]
        is_altered = any(each.is_in_request for each in caveats)
        self.requests = shown_requests(step, scenario.scope, bindings, is_altered=is_altered)


def step_entries(test: Test) -> list[StepEntry]:
    scenario, bindings = test.scenario, bindings_for(test)
    caveats = grouped(caveats_of(test), lambda each: each.path[:2])
    return [StepEntry(s, scenario, bindings, caveats.get(s.at, [])) for s in scenario.steps]


def caveats_of(test: Test) -> Iterator[Caveat]:
    """Yield each part of a test that the loader had to fix or could not read."""
    for each in test.diagnostics:
        if each.fix:
            text = f"Shown as if it were fixed: {each.message}; {each.fix.title}"
            yield Caveat(each.path, Clause(one_line(text)), is_fixed=True)
        elif test.damaged:
            yield _unread(each.path, each.message)
    yield from (_unread(each.at, each.message) for each in test.scenario.unparsed)


def _unread(path: KeyPath, why: str) -> Caveat:
    return Caveat(path, Clause(f"A part cannot be read: {one_line(why)}"), is_fixed=False)


def _action(step: Step) -> tuple[str | None, Clause]:
    """Return the key that gives a step its kind, and a clause that says what the step does."""
    match step:
        case Operation(call=call):
            parts = (*_version(call), *_fields(call.params))
            return "operation", Clause(f"Call {literal(call.operation)}", parts)
        case Raw():
            return "raw", _raw(step)
        case steps.Client(call=call, payloads=payloads):
            parts = tuple(
                Clause(f"event {number}:" if step.is_stream else "the reply:", _fields(each.value))
                for number, each in enumerate(payloads, 1)
            )
            reply = f"{'stream' if step.is_stream else 'reply'} to {literal(call.operation)}"
            return "client_response", Clause(f"Give the SDK's client this {reply}", parts)
        case steps.Webhook(task_id=task):
            return "expect_webhook", Clause(f"Wait for webhooks about the task {literal(task)}")
        case steps.Assert():
            return "assertion", Clause("Check an earlier result")
        case Live(call=call):
            uplink = (_live(f"further request {n}", each) for n, each in enumerate(step.uplink, 1))
            parts = (*_version(call), _live("to open it", step.opening), *uplink)
            return "live", Clause("Hold a live exchange", parts)
        case steps.Unreadable():
            return None, Clause("This step cannot be read")
        case _:
            assert_never(step)


def _version(call: steps.Call) -> list[Clause]:
    return [Clause(f"the A2A version {value(call.version.text)}")] if call.version else []


def _fields(data: Json) -> tuple[Clause, ...]:
    """Return a clause for each value in the data. A list of plain values counts as one."""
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
    return Clause(f"Send the raw request {line}{_aside('', step.call.operation or '')}", (*parts,))


def _live(lead: str, request: steps.LiveRequest) -> Clause:
    parts = _fields(request.params)
    if request.after_event:
        wait = Clause("only after an event in which:", _about("the event", request.after_event))
        parts = (wait, *parts)
    name = _aside(request.description, request.name)
    return Clause(f"{lead}{name}, {_LIVE_REQUESTS[request.kind]}", parts)


def _timing(step: Step) -> Iterator[Clause]:
    if step.delay_ms:
        yield Clause(f"wait {_duration(step.delay_ms)} before this step")
    if step.is_background and isinstance(step, RequestStep) and step.call.facts.streams:
        yield Clause("wait for the first event, then go on; the whole stream is judged last")
    elif step.is_background:
        yield Clause("go on once the request is sent; the reply is judged last")
    if isinstance(step, Operation) and (repeat := step.repeat):
        as_written = (Clause(literal(repeat.text)),)
        goal = _about("the reply", repeat.until) if repeat.until else as_written
        pause = f"{_duration(repeat.delay_ms)} {_BACKOFF[repeat.backoff]}"
        yield Clause(f"call up to {plural(repeat.max_attempts, 'time')}, {pause}, until:", goal)


def _duration(milliseconds: float) -> str:
    count = int(milliseconds)
    return f"{count // 1000} s" if count and count % 1000 == 0 else f"{count} ms"


def _about(subject: str, tree: Assertion) -> tuple[Clause, ...]:
    return tuple(describe(tree, subject, literal))


def _aside(description: str, name: str = "") -> str:
    """Return an entry's own name and description in brackets, or nothing if it has neither."""
    words = list(filter(None, (name and literal(name), one_line(description))))
    return f" ({': '.join(words)})" if words else ""


def _expectations(step: Step, scenario: Scenario, bindings: list[str]) -> Iterator[Clause]:
    """Describe the checks that are written in a step, leaving out the implied ones."""
    own = [check for check in step.checks if check.role not in (*_SAID_ELSEWHERE, "assertions")]
    if isinstance(step, RequestStep) and step.expects_stream:
        yield from _clauses(step, [c for c in own if c.subject.aspect != "events"], bindings)
        yield from _streams(step, [check for check in own if check.subject.aspect == "events"])
    else:
        yield from _clauses(step, own, bindings)
    yield from (assertion_clause(c, scenario) for c in step.checks if c.role == "assertions")


def assertion_clause(check: Check, scenario: Scenario) -> Clause:
    """Describe an entry of `assertions`, or the check of an assertion step."""
    index, aspect, _ = check.subject
    source = literal(check.source)
    if index is not None:
        noun = "events" if aspect == "events" else "reply"
        source = f"the {noun} of step {literal(scenario.steps[index].id)}"
    subject = "the list" if aspect == "events" else "it"
    lead = f"in {source}{_aside(check.description, check.name)}:"
    return Clause(lead, _about(subject, check.tree))


def _clauses(step: Step, checks: Iterable[Check], bindings: list[str]) -> Iterator[Clause]:
    for check in checks:
        tree, aspect = check.match, check.subject.aspect
        match aspect:
            case "status" if bindings == ["grpc"] and isinstance(step, Operation | Live):
                yield from _grpc_status(step, tree)
            case "status":
                yield from _about("the HTTP status", tree)
            case "headers":
                yield Clause("in the reply's headers:", _about("the set of headers", tree))
            case "delivery_headers":
                yield Clause("in the headers of each:", _about("the set of headers", tree))
            case "body" if isinstance(step, steps.Client):
                yield Clause("in what the client makes of it:", _about("the result", tree))
            case "body" | "response" | "value":
                yield from _about("the body" if isinstance(step, Raw) else "the reply", check.tree)
            case "error":
                yield from _error(step, check, bindings)
            case "events":
                yield _events(step, check)
            case "duration_ms":
                yield Clause(f"the reply takes {_BOUNDS[tree.op]} {_duration(tree.arg)}")
            case "ack":
                lead = f"in the acknowledgement of further request {(check.subject.part or 0) + 1}:"
                yield Clause(lead, _about("the acknowledgement", tree))
            case _:
                assert_never(aspect)


def _grpc_status(step: Operation | Live, tree: Assertion) -> tuple[Clause, ...]:
    """Describe `expect.status` for gRPC, where it holds of the status's HTTP equivalent."""
    if not step.call.facts.rpc:  # the public card comes over HTTP on every binding
        return _about("the HTTP status", tree)
    if not any(node.has_template for node in tree.nodes()):
        names = [literal(name) for name, status in HTTP_STATUS_OF.items() if holds(tree, status)]
        if names:
            return (Clause(f"the gRPC status is {listed(names, 'or')}"),)
    return _about("the HTTP equivalent of the gRPC status", tree)


def _error(step: Step, check: Check, bindings: list[str]) -> Iterator[Clause]:
    tree = check.match
    if check.role == "message":
        yield from _about("the error's message", tree)
    elif check.role == "details":
        yield Clause("in the error's details:", _about("the list", tree))
    elif check.role != "error_type":
        if all(other.role != "error_type" for other in step.checks):
            yield Clause("the call fails, with any error")
    elif tree.op == "equals" and (error := ERRORS.get(tree.arg)):
        forms = {"jsonrpc": f"JSON-RPC {error.code}"}
        if not error.is_jsonrpc_only:
            forms |= {"grpc": f"gRPC {error.grpc}", "rest": f"HTTP {error.http}"}
        shown = ", ".join(forms[name] for name in forms if name in bindings)
        yield Clause(f"the call fails with {literal(error.name)}{_aside(shown)}")
    else:
        yield Clause("the call fails, and:", _about("the error's name", tree))


def _events(step: Step, check: Check) -> Clause:
    tree, noun = check.match, "delivery" if isinstance(step, steps.Webhook) else "event"
    if check.role == "ordering":
        return Clause(f"the stream {ORDERINGS[tree.arg].english}")
    if not check.path and isinstance(step, steps.Webhook):
        arrive = "1 delivery arrives" if tree.arg == 1 else f"{tree.arg} deliveries arrive"
        return Clause(f"at least {arrive} within {_duration(step.timeout_ms)}")
    if not check.path:
        return Clause(f"the stream has {_BOUNDS[tree.op]} {plural(tree.arg, noun)}")
    words = {"any": "at least one", "all": "every", 0: "the first", -1: "the last"}
    place = check.quantifier or check.path[0]
    which = f"{words[place]} {noun}" if place in words else f"{noun} number {int(place) + 1}"
    parts = _about(f"the {noun}", on_event(tree))  # which spells each kind as the wire does
    return Clause(f"in {which}{_aside(check.description)}:", parts)


def _streams(step: Operation | Raw | Live, checks: list[Check]) -> Iterator[Clause]:
    by_part = grouped(checks, lambda check: check.subject.part)
    shared = tuple(_events(step, check) for check in by_part.get(None, ()))
    names = [f"stream {n}{_aside(each.description)}" for n, each in enumerate(step.streams, 1)]
    if step.streams[1:]:
        yield Clause(f"the same request opens {listed(names)}, all at once")
        if shared:
            yield Clause("on each stream:", shared)
        for part, stream in enumerate(step.streams):
            if own := (*(_events(step, c) for c in by_part.get(part, ())), *_ending(stream)):
                yield Clause(f"on stream {part + 1}:", own)
    else:
        (stream,) = step.streams
        if stream.description or not shared:
            yield Clause(f"the reply is a stream{_aside(stream.description)}")
        yield from (*shared, *_ending(stream))
    if step.timeout_ms is not None:
        yield Clause(f"all this within {_duration(step.timeout_ms)}")


def _ending(stream: steps.Stream) -> Iterator[Clause]:
    if stream.disconnect_after is not None:
        yield Clause(f"the runner hangs up after {plural(stream.disconnect_after, 'event')}")
    if stream.stays_open_ms is not None:
        duration = _duration(stream.stays_open_ms)
        yield Clause(f"the stream stays open {duration} after its last event")
