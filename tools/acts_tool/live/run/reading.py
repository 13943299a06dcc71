"""Read the replies to a step for as long as it asks."""

import asyncio
import time

from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import Raw, RequestStep
from acts_tool.live.client.call import PendingCall
from acts_tool.live.client.errors import ClientError, ReplyTimeout
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.run.failures import of_stream
from acts_tool.live.run.results import FAIL, Problem, problem_of
from acts_tool.protocol.states import ends_task

_SECONDS_TO_CLOSE = 0.5


async def read_replies(scenario: Scenario, step: RequestStep, calls: list[PendingCall]) -> None:
    """Read the calls, one for each of the step's streams, all at once."""
    readings = [_read(scenario, step, number, call) for number, call in enumerate(calls)]
    for number, raised in enumerate(await asyncio.gather(*readings, return_exceptions=True)):
        if raised:
            raise of_stream(raised, step.streams, number) if isinstance(raised, Problem) else raised


async def _read(scenario: Scenario, step: RequestStep, number: int, call: PendingCall) -> None:
    stream, stop_after = step.streams[number], _enough(scenario, step, number)
    quiet = None if stream.stays_open_ms is None else stream.stays_open_ms / 1000
    try:
        timeout = _timeout(step, quiet or 0, call.timeout)
        exchange = await call.read(timeout, stop_after=stop_after, quiet_seconds=quiet)
    except ReplyTimeout as error:
        raise _timed_out(step, call.exchange, error) from None
    except ClientError as error:
        raise problem_of(error) from None
    if quiet is not None and exchange.is_stream and exchange.is_complete and not exchange.error:
        expected = f"open {stream.stays_open_ms} ms after its last event"
        raise Problem(FAIL, "the agent closed the stream", stream.stays_open_at, expected, "closed")


def _timed_out(step: RequestStep, exchange: Exchange, error: ReplyTimeout) -> Problem:
    """Return a failure if the test set the time or the stream had to close, and else an error."""
    is_over = bool(exchange.events) and ends_task(exchange.events[-1])
    if is_over and time.monotonic() - exchange.last_event_at >= _SECONDS_TO_CLOSE:
        return Problem(FAIL, "the stream stays open after its task or message has ended", step.at)
    if step.timeout_ms is not None:
        at = (*step.at, "expect_stream", "timeout_ms")
        return Problem(FAIL, str(error), at, is_late=True)
    is_timed = any(check.role == "max_duration_ms" for check in step.checks)
    return Problem(FAIL, str(error), step.at) if is_timed else problem_of(error)


def _timeout(step: RequestStep, quiet: float, usual: float) -> float:
    """Return the step's own timeout, or else the usual one plus all that it waits on purpose."""
    if step.timeout_ms is not None:
        return step.timeout_ms / 1000
    timed = (check.match for check in step.checks if check.subject.aspect == "duration_ms")
    bounds = [each.arg / 1000 + (usual if each.op == "gte" else 0) for each in timed]
    return float(max([quiet + usual, *bounds]))


def _enough(scenario: Scenario, step: RequestStep, number: int) -> int | None:
    """Return the number of events after which no more can change the result."""
    checks = [
        check
        for check in scenario.checks_about(step)
        if check.subject.aspect in ("events", "response") and check.subject.part in (None, number)
    ]
    is_used = any(use.reference == (step.id, "response") for use in scenario.scope.uses)
    if step.expects_error or (isinstance(step, Raw) and not checks and not is_used):
        return 1
    limits = [check.match.arg + 1 for check in checks if check.role == "max_count"]
    return min(filter(None, [*limits, step.streams[number].disconnect_after]), default=None)
