"""`watch`: follow one task to its end, through dropped streams. It changes nothing."""

import asyncio
from collections.abc import Callable, Hashable, Iterable
from contextlib import aclosing
from dataclasses import dataclass, field

from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json, child
from acts_tool.core.wording import code
from acts_tool.live.check.extensions import Extensions
from acts_tool.live.check.judging import (
    SECONDS_TO_CLOSE,
    by_other_route,
    error_name,
    left_open,
    refusal_words,
    reply_outcomes,
    reply_type,
    shape_outcomes,
    trouble_outcome,
)
from acts_tool.live.check.progress import Progress
from acts_tool.live.check.verdict import MOST_OF_A_RESULT, Outcome, outcome_json
from acts_tool.live.client.agent import AgentClient
from acts_tool.live.client.call import PendingCall
from acts_tool.live.client.errors import BadReply, BrokenOff, ClientError, OverLimit, ReplyTimeout
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.client.monitor import Monitor
from acts_tool.protocol.cards import declares
from acts_tool.protocol.prose import INTERRUPTED_STATES
from acts_tool.protocol.wire import BUSY, UNAUTHORIZED

_FIRST_DELAY, _LONGEST_DELAY = 0.25, 15
_MOST_FAILURES = 8


class _Unavailable(Exception):
    """The agent may answer later."""


@dataclass
class Watch:
    client: AgentClient
    binding: str
    task: str
    extensions: Extensions
    show: Callable[[dict[str, Json]], None]
    interval: float = 1
    stops_at_input: bool = False
    progress: Progress = field(default_factory=Progress)
    flags: dict[Hashable, Outcome] = field(default_factory=dict)
    reconnects: int = 0
    _news: int = 0

    def __post_init__(self) -> None:
        self._monitor = Monitor(self.client.card)
        self._streams = declares(self.client.card, "streaming")

    @property
    def is_over(self) -> bool:
        is_waiting = self.progress.state in INTERRUPTED_STATES
        return self.progress.has_ended or (self.stops_at_input and is_waiting)

    def summary(self) -> dict[str, Json]:
        results = [flag.result for flag in self.flags.values()]
        return {
            "type": "summary",
            "task": self.task,
            "transitions": self.progress.states,
            "ended": self.progress.has_ended,
            "reconnects": self.reconnects,
            "failures": results.count("fail"),
            "warnings": results.count("warn"),
        }

    async def follow(self) -> None:
        """Raises ToolError if the task cannot be followed any further."""
        if not self._streams:
            self._notice(f"the agent does not stream; polling every {self.interval:g} s")
        delay, failures = _FIRST_DELAY, 0
        while True:
            news, cause = self._news, None
            try:
                await (self._subscribe() if self._streams else self._poll())
            except _Unavailable as error:
                cause = str(error)
            if self.is_over:
                return
            if self._news > news:
                delay, failures = _FIRST_DELAY, 0
            failures = failures + 1 if cause else 0
            if failures > _MOST_FAILURES:
                raise ToolError(f"gave up after {failures} tries: {cause}")
            if cause:
                self._notice(f"{cause}; trying again in {delay:g} s")
            if cause or self._streams:
                self.reconnects += 1
                await asyncio.sleep(delay)
                delay = min(2 * delay, _LONGEST_DELAY)
            else:
                await asyncio.sleep(self.interval)

    def _prepare(self, operation: str) -> PendingCall:
        headers = self.extensions.headers()
        return self.client.operation(self.binding, operation, {"id": self.task}, headers=headers)

    async def _poll(self) -> None:
        call = self._prepare("get_task")
        try:
            exchange = await call.read()
        except ClientError as error:
            raise self._trouble(error, call.exchange) from None
        if exchange.is_refusal:
            raise self._refusal(exchange)
        self._take({"task": exchange.body}, exchange)
        self._flag(reply_outcomes(self._monitor, exchange), exchange)

    async def _subscribe(self, call: PendingCall | None = None) -> None:
        call = call or self._prepare("subscribe_to_task")
        exchange, trouble = call.exchange, None
        self.progress.begin_stream()
        try:
            await self._read(call)
        except ClientError as error:
            trouble = self._trouble(error, exchange)
        if exchange.events:
            # A proxy may close a stream as cleanly as the agent would.
            exchange.is_complete &= self.progress.has_ended
            self._flag(reply_outcomes(self._monitor, exchange), exchange)
        if self.is_over:
            return
        if trouble and not exchange.events:
            raise trouble
        if trouble:
            self._notice(f"{trouble}; subscribing again")
        elif other := by_other_route(call):
            await self._subscribe(other)
        elif not exchange.events:  # a task that has ended cannot be subscribed to
            await self._poll()
            if exchange.is_refusal and not self.is_over and not _may_pass(exchange):
                self._flag(reply_outcomes(self._monitor, exchange), exchange)
                self._notice(
                    f"the agent refuses to stream, with {refusal_words(exchange)}; polling"
                )
                self._streams = False

    async def _read(self, call: PendingCall) -> None:
        """A long silence may be a line that is dead, which only a new one can tell."""
        loop, seconds = asyncio.get_running_loop(), self.client.timeout
        try:
            async with asyncio.timeout(seconds) as limit, aclosing(call.events()) as events:
                async for event in events:
                    has_ended = self.progress.has_ended
                    self._take(event, call.exchange)
                    if self.is_over and not self.progress.has_ended:
                        return
                    if not has_ended:
                        wait = SECONDS_TO_CLOSE if self.progress.has_ended else seconds
                        limit.reschedule(loop.time() + wait)
        except TimeoutError:
            if self.progress.has_ended:
                self._flag([left_open(call.exchange)], call.exchange)
            elif not call.exchange.events and not call.exchange.is_stream:
                raise ReplyTimeout(f"no reply came within {seconds:g} s") from None

    def _take(self, event: Json, exchange: Exchange) -> None:
        flags = shape_outcomes(event, reply_type("subscribe_to_task"))
        for entry in self.progress.news(event):
            self._news += 1
            self.show(entry)
            status = child(entry, "status")
            if child(status, "state") == "TASK_STATE_INPUT_REQUIRED" and not status.get("message"):
                flags.append(Outcome("warn", "the task needs input, and does not say what"))
        self._flag(flags, exchange)

    def _trouble(self, error: ClientError, exchange: Exchange) -> Exception:
        if isinstance(error, OverLimit) or not (self.progress.states or exchange.sent_at):
            raise error
        if isinstance(error, BadReply) and not isinstance(error, BrokenOff | ReplyTimeout):
            self._flag([trouble_outcome(error, exchange)], exchange)
            raise error
        return _Unavailable(str(error))

    def _refusal(self, exchange: Exchange) -> Exception:
        words = self.client.access.masked(refusal_words(exchange))
        if _may_pass(exchange):
            return _Unavailable(f"the agent answered with {words}")
        hint = "; see `--token`" if exchange.status in UNAUTHORIZED else ""
        return ToolError(f"cannot get the task {code(self.task)}: {words}{hint}")

    def _flag(self, outcomes: Iterable[Outcome], exchange: Exchange) -> None:
        for outcome in outcomes:
            is_allowed = len(self.flags) < MOST_OF_A_RESULT or outcome.result == "fail"
            if outcome.identity not in self.flags and is_allowed:
                self.flags[outcome.identity] = outcome
                flag = outcome._replace(exchange=exchange.lines)
                self.show({"type": "flag", **outcome_json(flag, self.client.access.masked)})

    def _notice(self, message: str) -> None:
        self.show({"type": "notice", "message": message})


def _may_pass(refusal: Exchange) -> bool:
    """A fault of the server may pass too, though only a busy one is excused."""
    is_fault = refusal.status >= 500 and refusal.status != 501
    return refusal.status in BUSY or is_fault or error_name(refusal) == "InternalError"
