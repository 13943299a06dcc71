"""Send the probes of one binding, and hold each reply to the model and the rules."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from uuid import uuid4

from acts_tool.core.values import Json
from acts_tool.live.check.extensions import Extensions
from acts_tool.live.check.judging import (
    SECONDS_TO_CLOSE,
    by_other_route,
    error_kind,
    error_name,
    is_message,
    is_unserved,
    left_open,
    refusal_words,
    reply_outcomes,
    state_in,
    trouble_outcome,
)
from acts_tool.live.check.verdict import Outcome, Result, Verdict
from acts_tool.live.client.agent import AgentClient, user_message
from acts_tool.live.client.call import PendingCall
from acts_tool.live.client.errors import ClientError, ReplyTimeout
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.client.monitor import Monitor
from acts_tool.protocol.actions import SENDS
from acts_tool.protocol.cards import declares, is_later
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.prose import INTERRUPTED_STATES, TERMINAL_STATES
from acts_tool.protocol.wire import BUSY, UNAUTHORIZED


class NoAnswer(Exception):
    """It ends a probe, whose outcomes say why."""


@dataclass
class Session:
    client: AgentClient
    binding: str
    verdict: Verdict
    extensions: Extensions
    monitor: Monitor
    part: dict[str, Json]
    """What each message holds."""
    task: dict[str, Json] = field(default_factory=dict)
    """The `id`, `contextId` and `state` of the last task that this session made."""
    made: dict[str, Json] = field(default_factory=dict)
    """The last known state of each."""
    is_slow: bool = False
    """Whether a message has timed out, so that no other waits for its task."""
    is_open: bool = False
    """Whether the interface answers this caller."""
    is_excused: bool = False
    """Whether it only lacks the credentials that the card demands, and the user gave none."""
    is_too_new: bool = False
    """Whether it refuses 1.0, which its card does not promise."""
    has_round_trip: bool = False
    timeouts: int = 0
    message_error: Json = None
    """The kind of error that a plain message got."""
    _knows_unknown_tasks: bool = False
    _has_sent_again: bool = False
    _outcomes: list[Outcome] = field(default_factory=list)

    async def run(self, name: str, probe: "Callable[[Session], Awaitable[str | None]]") -> None:
        """A probe that returns some words passes with them, unless something in it failed."""
        self._outcomes = []
        try:
            words = await probe(self)
        except NoAnswer:
            words = None
        if words and all(outcome.result != "fail" for outcome in self._outcomes):
            self._outcomes.insert(0, Outcome("pass", words, cause="pass"))
        for outcome in self._outcomes:
            self.verdict.add(name, outcome, self.binding)

    def say(
        self,
        result: Result,
        message: str,
        exchange: Exchange | None = None,
        requirement: str | None = None,
    ) -> None:
        self.note(Outcome(result, message, requirement), exchange)

    def note(self, outcome: Outcome, exchange: Exchange | None = None) -> None:
        self._outcomes.append(outcome._replace(exchange=exchange.lines if exchange else ()))

    def has_failed(self, exchange: Exchange) -> bool:
        return any(o.result == "fail" and o.exchange is exchange.lines for o in self._outcomes)

    def has_noted(self, exchange: Exchange) -> bool:
        return any(outcome.exchange is exchange.lines for outcome in self._outcomes)

    def offers(self, capability: str) -> bool:
        return declares(self.client.card, capability)

    def message(self, **fields: Json) -> dict[str, Json]:
        message = user_message(parts=[self.part])
        return {"message": message | self.extensions.message_fields() | fields}

    def prepare(
        self,
        operation: str,
        params: Json,
        *,
        client: AgentClient | None = None,
        version: str = FIRST_VERSION,
        activates: bool = True,
    ) -> PendingCall:
        headers = self.extensions.headers() if activates else {}
        return (client or self.client).operation(self.binding, operation, params, version, headers)

    async def ask(self, operation: str, params: Json, stop_after: int | None = None) -> Exchange:
        return await self.judged(self.prepare(operation, params), stop_after)

    async def read(self, call: PendingCall, stop_after: int | None = None) -> Exchange:
        """The reply, unjudged. Raises NoAnswer if there is none."""
        exchange = call.exchange
        try:
            grace = min(SECONDS_TO_CLOSE, call.timeout / 2)
            await call.read(stop_after=stop_after, quiet_seconds=grace, may_be_last=_may_be_last)
            is_left_open = not (exchange.is_complete or stop_after) and exchange.events
            if is_left_open and state_in(exchange.events[-1]) in TERMINAL_STATES:
                self.note(left_open(exchange), exchange)
            elif is_left_open and is_message(exchange.events[0]):
                self.say(
                    "fail",
                    "the stream stays open after a message",
                    exchange,
                    "stream.message-alone",
                )
        except ClientError as error:
            outcome = trouble_outcome(error, exchange)
            if not (exchange.sent_at or self.is_open):
                message = f"the card declares this interface, but: {error}"
                outcome = Outcome("fail", message, "card.interfaces-accurate")
            self.note(outcome, exchange)
            if isinstance(error, ReplyTimeout):
                self.timeouts += not exchange.events
                self.is_slow = True
            if not exchange.events:
                raise NoAnswer from None
        finally:
            self.verdict.messages_sent += _sends_message(exchange) and not exchange.is_refusal
        if exchange.status in BUSY:
            raise self._busy(exchange)
        if not (other := by_other_route(call)):
            return exchange
        if not is_unserved(await self.read(other, stop_after)):
            message = "it serves a subscription on GET, as the proto says, but not on POST"
            self.say("warn", message, exchange, "rest.task-routes")
        return other.exchange

    async def ping(self, client: AgentClient | None = None) -> Exchange:
        """A request that costs the agent nothing."""
        exchange = await self.read(self.prepare("get_task", {"id": str(uuid4())}, client=client))
        if is_later(self.client.card, self.binding) and is_unserved(exchange):
            self.is_too_new = True
            self.say("skip", "this interface is of a later version, and does not serve A2A 1.0")
            raise NoAnswer
        self._knows_unknown_tasks |= error_name(exchange) == "TaskNotFoundError"
        return exchange

    async def judged(self, call: PendingCall, stop_after: int | None = None) -> Exchange:
        exchange = await self.read(call, stop_after)
        if exchange.status in UNAUTHORIZED:
            message = f"the caller may not do this: {refusal_words(exchange)}"
            self.note(Outcome("warn", message, cause="unauthorized"), exchange)
            raise NoAnswer
        kind = error_kind(exchange)
        may_be_quota = _may_be_quota(exchange)
        if kind and kind == self.message_error and _sends_message(exchange) and not may_be_quota:
            return exchange  # it has two grounds for refusing, and A2A ranks neither first
        outcomes = reply_outcomes(self.monitor, exchange)
        if any(outcome.result == "fail" for outcome in outcomes):
            if await self._is_down(kind):
                raise self._busy(exchange)
            if may_be_quota and await self._refuses_any_message(kind):
                message = f"a plain message also gets {refusal_words(exchange)}, as at a quota"
                outcomes = [Outcome("warn", message, cause="quota")]
        for outcome in outcomes:
            self.note(outcome, exchange)
        return exchange

    async def _is_down(self, kind: Json) -> bool:
        """Whether a request that it used to answer now gets this error too, as at a rate limit."""
        is_systemic = kind == "InternalError" or isinstance(kind, tuple)
        return is_systemic and self._knows_unknown_tasks and error_kind(await self.ping()) == kind

    async def _refuses_any_message(self, kind: Json) -> bool:
        """A quota may have run out since the round trip, so it sends one more message to tell."""
        if kind != self.message_error and not self._has_sent_again:
            self._has_sent_again = True
            params = self.message() | {"configuration": {"returnImmediately": True}}
            self.message_error = error_kind(await self.read(self.prepare("send_message", params)))
        return bool(kind == self.message_error)

    def _busy(self, exchange: Exchange) -> NoAnswer:
        message = f"the agent is busy or down: {refusal_words(exchange)}"
        self.note(Outcome("warn", message, cause="busy"), exchange)
        return NoAnswer()


def _sends_message(exchange: Exchange) -> bool:
    return "message" in (exchange.request.params or ())


def _may_be_quota(exchange: Exchange) -> bool:
    """JSON-RPC has no code for it, so an agent may refuse a send with one of its own."""
    is_send = exchange.request.operation in SENDS
    return is_send and exchange.status == 200 and isinstance(error_kind(exchange), tuple)


def _may_be_last(event: Json) -> bool:
    return is_message(event) or state_in(event) in (*TERMINAL_STATES, *INTERRUPTED_STATES)
