"""A step's checks in English. `describe` words each assertion; this says what it is about."""

from collections.abc import Iterable, Iterator
from typing import assert_never

from acts_tool.core.assertions.describe import Clause, describe
from acts_tool.core.assertions.tree import IMPLIED, Assertion
from acts_tool.core.wording import listed, one_line, plural
from acts_tool.language.checks import Check
from acts_tool.language.orderings import ORDERINGS
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import (
    Client,
    Live,
    Operation,
    Raw,
    RequestStep,
    Step,
    Stream,
    Webhook,
)
from acts_tool.protocol.prose import ERRORS
from acts_tool.publish.catalogue.literals import literal

# These are said where they belong: with the captures, the timing, the request or its stream.
_SAID_ELSEWHERE = (IMPLIED, "capture", "until", "after_event", "disconnect_after")
_BOUNDS = {"count_gte": "at least", "gte": "at least", "count_lte": "at most", "lte": "at most"}


def duration(milliseconds: float) -> str:
    count = int(milliseconds)
    return f"{count // 1000} s" if count and count % 1000 == 0 else f"{count} ms"


def about(subject: str, tree: Assertion) -> tuple[Clause, ...]:
    return tuple(describe(tree, subject, literal))


def aside(name: str, description: str) -> str:
    """An entry's own name and description, in brackets."""
    words = [literal(name)] * bool(name) + [one_line(description)] * bool(description)
    return f" ({': '.join(words)})" if words else ""


def expectations(step: Step, scenario: Scenario) -> Iterator[Clause]:
    """What is written. That a call succeeds goes without saying."""
    own = [check for check in step.checks if check.role not in (*_SAID_ELSEWHERE, "assertions")]
    if isinstance(step, RequestStep) and step.expects_stream:
        yield from _clauses(step, (check for check in own if check.subject.aspect != "events"))
        yield from _streams(step, [check for check in own if check.subject.aspect == "events"])
    else:
        yield from _clauses(step, own)
    yield from (named(check, scenario) for check in step.checks if check.role == "assertions")


def named(check: Check, scenario: Scenario) -> Clause:
    """An entry of `assertions`, or an assertion step's."""
    index, aspect, _ = check.subject
    source = literal(check.source)
    if index is not None:
        noun = "events" if aspect == "events" else "reply"
        source = f"the {noun} of step {literal(scenario.steps[index].id)}"
    subject = "the list" if aspect == "events" else "it"
    return Clause(f"in {source}{aside(check.name, check.description)}:", about(subject, check.tree))


def _clauses(step: Step, checks: Iterable[Check]) -> Iterator[Clause]:
    for check in checks:
        tree, aspect = check.match, check.subject.aspect
        match aspect:
            case "status":
                yield from about("the HTTP status", tree)
            case "headers":
                yield Clause("in the reply's headers:", about("the set of headers", tree))
            case "delivery_headers":
                yield Clause("in the headers of each:", about("the set of headers", tree))
            case "body" if isinstance(step, Client):
                yield Clause("in what the client makes of it:", about("the result", tree))
            case "body" | "response" | "value":
                yield from about("the body" if isinstance(step, Raw) else "the reply", tree)
            case "error":
                yield from _error(step, check)
            case "events":
                yield _events(step, check)
            case "duration_ms":
                yield Clause(f"the reply takes {_BOUNDS[tree.op]} {duration(tree.arg)}")
            case "ack":
                lead = f"in the acknowledgement of further request {(check.subject.part or 0) + 1}:"
                yield Clause(lead, about("the acknowledgement", tree))
            case _:
                assert_never(aspect)


def _error(step: Step, check: Check) -> Iterator[Clause]:
    tree = check.match
    if check.role == "message":
        yield from about("the error's message", tree)
    elif check.role == "details":
        yield Clause("in the error's details:", about("the list", tree))
    elif check.role != "error_type":
        if all(other.role != "error_type" for other in step.checks):
            yield Clause("the call fails, with any error")
    elif tree.op == "equals" and (error := ERRORS.get(tree.arg)):
        forms = [f"JSON-RPC {error.code}"]
        forms += [] if error.is_jsonrpc_only else [f"gRPC {error.grpc}", f"HTTP {error.http}"]
        yield Clause(f"the call fails with {literal(error.name)} ({', '.join(forms)})")
    else:
        yield Clause("the call fails, and:", about("the error's name", tree))


def _events(step: Step, check: Check) -> Clause:
    tree, noun = check.match, "delivery" if isinstance(step, Webhook) else "event"
    if check.role == "ordering":
        return Clause(f"the stream {ORDERINGS[tree.arg].english}")
    if not check.path and isinstance(step, Webhook):
        arrive = "1 delivery arrives" if tree.arg == 1 else f"{tree.arg} deliveries arrive"
        return Clause(f"at least {arrive} within {duration(step.timeout_ms)}")
    if not check.path:
        return Clause(f"the stream has {_BOUNDS[tree.op]} {plural(tree.arg, noun)}")
    words = {"any": "at least one", "all": "every", 0: "the first", -1: "the last"}
    position = check.quantifier or check.path[0]
    which = (
        f"{words[position]} {noun}" if position in words else f"{noun} number {int(position) + 1}"
    )
    return Clause(f"in {which}{aside('', check.description)}:", about(f"the {noun}", tree))


def _streams(step: Operation | Raw | Live, checks: list[Check]) -> Iterator[Clause]:
    by_part: dict[int | None, list[Check]] = {}
    for check in checks:
        by_part.setdefault(check.subject.part, []).append(check)
    shared = tuple(_clauses(step, by_part.get(None, ())))
    names = [f"stream {n}{aside('', each.description)}" for n, each in enumerate(step.streams, 1)]
    if step.streams[1:]:
        yield Clause(f"the same request opens {listed(names)}, all at once")
        yield from [Clause("on each stream:", shared)] * bool(shared)
        for part, stream in enumerate(step.streams):
            if own := (*_clauses(step, by_part.get(part, ())), *_ending(stream)):
                yield Clause(f"on stream {part + 1}:", own)
    else:
        (stream,) = step.streams
        if stream.description or not shared:
            yield Clause(f"the reply is a stream{aside('', stream.description)}")
        yield from (*shared, *_ending(stream))
    if step.timeout_ms is not None:
        yield Clause(f"all this within {duration(step.timeout_ms)}")


def _ending(stream: Stream) -> Iterator[Clause]:
    if stream.disconnect_after is not None:
        yield Clause(f"the runner hangs up after {plural(stream.disconnect_after, 'event')}")
    if stream.stays_open_ms is not None:
        yield Clause(f"the stream stays open {duration(stream.stays_open_ms)} after its last event")
