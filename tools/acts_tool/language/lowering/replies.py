"""What a step that sends a request demands of the reply."""

from collections.abc import Iterator
from typing import Any

from acts_tool.core.assertions.tree import ANYTHING, IMPLIED, Assertion, all_of, header_field, parse
from acts_tool.core.types import INTEGER, NUMBER
from acts_tool.core.values import Json, KeyPath
from acts_tool.language.checks import ERROR, Check, Subject
from acts_tool.language.lowering.calls import outcome_of, shapes_of
from acts_tool.language.lowering.expectations import (
    Expectations,
    TypedSubject,
    body_side,
    event_checks,
    events_side,
)
from acts_tool.language.steps import Call, ExpectedOutcome, Shapes, Stream
from acts_tool.protocol import wire
from acts_tool.protocol.model import Model


def reply_fields(
    index: int,
    data: Json,
    call: Call,
    transports: tuple[str, ...],
    model: Model | None,
    expectations: Expectations,
) -> dict[str, Any]:
    """The fields of a RequestStep."""
    at, expect = ("steps", index), data.get("expect", {})
    status, body = (
        parse(expect[key], (*at, "expect", key)) if key in expect else ANYTHING
        for key in ("status", "body")
    )
    outcome = outcome_of(data, call, status, body)
    shapes = shapes_of(data, call, outcome, transports, model)
    must_stream = call.facts.streams and not outcome.accepts_error
    checks = list(_outcome_checks(index, data, outcome, status))
    if "expect_stream" in data or (must_stream and "raw" not in data):
        here = (*at, "expect_stream") if "expect_stream" in data else call.named_at
        checks.append(events_side(index, call, shapes).leaf(IMPLIED, here, "type", "array"))
    if "headers" in expect:
        headers, here = (
            TypedSubject(Subject(index, "headers"), wire.HEADERS),
            (*at, "expect", "headers"),
        )
        checks.append(headers.check("headers", here, parse(expect["headers"], here, header_field)))
    side = body_side(index, call, shapes)
    if "body" in expect:
        checks.append(side.check("body", (*at, "expect", "body"), body))
    streams = [Stream((*at, "expect_stream"))]
    if "expect_stream" in data:
        streams = list(_streams(data["expect_stream"], streams[0].at))
        checks += _stream_checks(index, data["expect_stream"], call, shapes)
    captures = list(expectations.captures(data, at, side))
    checks += [check for _, check in captures]
    for key, op in (("min_duration_ms", "gte"), ("max_duration_ms", "lte")):
        if key in data:
            duration = TypedSubject(Subject(index, "duration_ms"), NUMBER)
            checks.append(duration.leaf(key, (*at, key), op, data[key]))
    return {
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


def _outcome_checks(
    index: int, data: Json, outcome: ExpectedOutcome, status: Assertion
) -> Iterator[Check]:
    """A raw step is judged only by what it says. Any other must succeed, unless it says not."""
    at = ("steps", index)
    error, code = (
        TypedSubject(Subject(index, "error"), ERROR),
        TypedSubject(Subject(index, "status"), INTEGER),
    )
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


def _stream_checks(index: int, block: Json, call: Call, shapes: Shapes) -> Iterator[Check]:
    at, plans = ("steps", index, "expect_stream"), block.get("streams", ())
    yield from event_checks(events_side(index, call, shapes), block, at)
    for part, plan in enumerate(plans):
        side = events_side(index, call, shapes, part if plans[1:] else None)
        yield from event_checks(side, plan, (*at, "streams", part))
        if (key := "disconnect_after") in plan:  # the stream must last until the runner hangs up
            yield side.leaf(key, (*at, "streams", part, key), "count_gte", int(plan[key]))


def _streams(block: Json, at: KeyPath) -> Iterator[Stream]:
    key = "stays_open_ms"
    for part, plan in enumerate(block.get("streams", [{}])):
        here = (*at, "streams", part) if "streams" in block else at
        waits = [(b[key], (*place, key)) for b, place in ((plan, here), (block, at)) if key in b]
        longest = max(waits, key=lambda wait: wait[0], default=(None, ()))
        yield Stream(here, plan.get("description", ""), plan.get("disconnect_after"), *longest)
