"""Read a reply for as long as its step asks, within the limits of time and size."""

import asyncio
import time
from contextlib import aclosing

from acts_tool.language.model import Step
from acts_tool.run.exchange import MAX_EVENTS, Exchange
from acts_tool.run.http_transport import Events
from acts_tool.run.results import ERROR, FAIL, Problem
from acts_tool.values import Json
from acts_tool.wording import plural


async def read_reply(
    step: Step, plan: Json, exchange: Exchange, events: Events, timeout: float
) -> None:
    """`plan` is one entry of `streams`, or empty. Leaving closes the connection."""
    block, at = step.data.get("expect_stream", {}), (*step.at, "expect_stream")
    stays_open = plan.get("stays_open_ms", block.get("stays_open_ms"))
    patience = max(stays_open or 0, step.data.get("min_duration_ms", 0)) / 1000 + timeout
    patience = max(patience, step.data.get("max_duration_ms", 0) / 1000)
    seconds = block["timeout_ms"] / 1000 if "timeout_ms" in block else patience
    try:
        async with asyncio.timeout(seconds), aclosing(events):
            is_open = await _collect(exchange, events, _enough(step, plan), stays_open)
    except TimeoutError:
        if not exchange.sent_at:
            raise Problem(ERROR, f"cannot connect to the agent within {seconds:g} s") from None
        message = f"no complete reply came within {seconds:g} s"
        if exchange.is_stream:
            count = plural(len(exchange.events), "event")
            message = f"the stream did not end within {seconds:g} s; it sent {count}"
        raise Problem(FAIL, message, (*at, "timeout_ms") if block else step.at) from None
    exchange.ended_at = time.monotonic()
    if stays_open is not None and exchange.is_stream and not is_open and not exchange.error:
        expected, actual = f"open {stays_open} ms after its last event", "closed"
        raise Problem(FAIL, "the agent closed the stream", (*at, "stays_open_ms"), expected, actual)


def _enough(step: Step, plan: Json) -> float:
    """The number of events after which no more can change the verdict."""
    data = step.data
    if "expect_stream" not in data:
        is_read_whole = "assertions" in data or (step.kind != "raw" and "expect_error" not in data)
        return float("inf") if is_read_whole else 1
    limits = [
        part["max_count"] + 1 for part in (data["expect_stream"], plan) if "max_count" in part
    ]
    return float(min([*limits, plan.get("disconnect_after", float("inf"))]))


async def _collect(exchange: Exchange, events: Events, enough: float, quiet_ms: int | None) -> bool:
    """Whether the stream was still open when the reading stopped."""
    try:
        async with asyncio.timeout(None) as quiet:
            async for event in events:
                exchange.events.append(event)
                if len(exchange.events) == 1:
                    exchange.body = event
                    exchange.has_event.set()
                if len(exchange.events) >= enough:
                    return True
                if len(exchange.events) > MAX_EVENTS:
                    raise Problem(FAIL, f"the stream is over the limit of {MAX_EVENTS} events")
                if quiet_ms is not None:
                    quiet.reschedule(asyncio.get_running_loop().time() + quiet_ms / 1000)
    except TimeoutError:
        return True
    return False
