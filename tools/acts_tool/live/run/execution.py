"""Carry out each kind of step, for one test on one binding."""

import asyncio
import json
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import assert_never

from acts_tool.core.assertions.evaluate import passes
from acts_tool.core.assertions.tree import Assertion, bind
from acts_tool.core.expressions import parse_path, reach
from acts_tool.core.values import MISSING, Json
from acts_tool.core.wording import plural
from acts_tool.language.model import Test
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import Assert, Client, Live, Operation, Raw, Step, Unreadable, Webhook
from acts_tool.language.vocabulary import CLIENT_PARSE
from acts_tool.live.client.agent import user_message
from acts_tool.live.client.call import PendingCall
from acts_tool.live.client.errors import ClientError, ReplyTimeout
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.client.webhook import Delivery, Receiver
from acts_tool.live.run import checks
from acts_tool.live.run.results import ERROR, FAIL, SKIP, Problem, StepResult, problem_of
from acts_tool.live.run.target import Target
from acts_tool.protocol import cards, operations, states

_MOST_SHOWN = 8
_TASK = {"id": "t", "contextId": "c", "status": {"state": "TASK_STATE_COMPLETED"}}
_SIMPLEST_PARSE = {
    "operation": "get_task",
    "wire_payload": {"jsonrpc": "2.0", "id": 1, "result": _TASK},
}
_SECONDS_TO_CLOSE = 0.5


class Execution:
    """One test under way: it sends each step's requests, and keeps what comes back."""

    def __init__(self, test: Test, binding: str, target: Target, receiver: Receiver | None) -> None:
        self.test, self.binding, self.target, self.receiver = test, binding, target, receiver
        variables = target.variables | {"webhookUrl": receiver.url if receiver else None}
        self.replies = checks.Replies(test.scenario, variables, target.options.environment)
        self.ended: dict[Step, StepResult] = {}
        self.exchanges: dict[Step, list[Exchange]] = {}
        """The exchanges of each step; of a step that repeats, those of its last attempt."""
        self.sent: dict[Exchange, Step] = {}
        """Every attempt, with its step."""
        self.background: dict[Step, asyncio.Task[None]] = {}
        """The task that reads the reply of each background step."""
        self._deliveries: dict[Step, tuple[list[str], list[Json]]] = {}

    def transcripts(self) -> Iterator[tuple[str, list[str], list[Json]]]:
        """Yield the step's id, the lines and what came, for each exchange and each webhook."""
        for step in self.test.scenario.steps:
            if step in self._deliveries:
                yield step.id, *self._deliveries[step]
            for exchange in self.exchanges.get(step, ()):
                yield step.id, exchange.lines, exchange.received

    async def carry_out(self, step: Step) -> None:
        """Send the step's request or wait for its deliveries, and check nothing yet."""
        match step:
            case Operation() | Raw():
                await self._request(step)
            case Client():
                await self._parse(step)
            case Webhook():
                await self._await_deliveries(step)
            case Assert():
                pass
            case Live() | Unreadable():
                raise Problem(ERROR, "the step is not one of A2A 1.0")
            case _:
                assert_never(step)

    def check(self, step: Step) -> None:
        """Raise a Problem unless the step's replies pass its checks."""
        if not isinstance(step, Operation | Raw):
            self.replies.evaluate(step.checks)
            return
        exchanges = self.exchanges[step]
        self.replies.by_step[step.index] = list(map(checks.reply_of, exchanges))
        try:
            for number, exchange in enumerate(exchanges):
                checks.check_kind(self.test, step, exchange, number)
            self.replies.evaluate(step.checks)
        except Problem as problem:
            if problem.result == FAIL:
                checks.add_cause(problem, step, exchanges)
            raise

    async def start(self, step: Operation | Raw) -> None:
        """Send a background step's request. Of a stream, also wait for the first event."""
        reading = asyncio.create_task(self._read_replies(step, self._prepare(step)))
        self.background[step] = reading
        for exchange in self.exchanges[step]:
            sign = exchange.has_event if step.call.facts.streams else exchange.is_sent
            waiting = asyncio.create_task(sign.wait())
            try:
                await asyncio.wait((reading, waiting), return_when=asyncio.FIRST_COMPLETED)
            finally:
                waiting.cancel()
            if not sign.is_set():
                await reading
                checks.check_kind(self.test, step, exchange, 0)
        if step.call.facts.streams:
            self.replies.by_step[step.index] = [{"body": self.exchanges[step][0].body}]
            self.replies.evaluate(check for check in step.checks if check.role == "capture")

    def _prepare(self, step: Operation | Raw | Client) -> list[PendingCall]:
        """Return a call for each of the step's streams. All send the very same request."""
        if self.target.tasks and self.target.tasks.is_closing:
            raise Problem(ERROR, "the run was interrupted")
        client, fill = self.target.client, self.replies.resolver.fill
        streams = [step] if isinstance(step, Client) else step.streams
        if isinstance(step, Raw):
            method, path, headers, body, text = step.request.filled(fill)
            text = json.dumps(body) if text is None and body is not MISSING else text
            content = None if text is None else text.encode(errors="replace")
            calls = [client.raw(self.binding, method, path, headers, content) for _ in streams]
        elif step.invocation.operation in operations.OPERATIONS:
            invocation = step.invocation.filled(fill)
            calls = [client.operation(self.binding, *invocation) for _ in streams]
        else:
            raise Problem(ERROR, "the step is not a request of A2A 1.0")
        if not isinstance(step, Client) and checks.names_status(step, 429):
            calls = [replace(call, rate_limit=None) for call in calls]
        self.exchanges[step] = [call.exchange for call in calls]
        self.sent |= dict.fromkeys(self.exchanges[step], step)
        return calls

    async def _read_replies(self, step: Operation | Raw, calls: list[PendingCall]) -> None:
        """Read the calls, one for each of the step's streams, all at once."""
        readings = [_read(self.test.scenario, step, *each) for each in enumerate(calls)]
        for number, error in enumerate(await asyncio.gather(*readings, return_exceptions=True)):
            if error:
                raise checks.of_stream(error, step, number) if isinstance(error, Problem) else error

    def _meets(self, tree: Assertion, value: Json) -> bool:
        return passes(bind(tree, self.replies.resolver.resolve), value)

    async def _request(self, step: Operation | Raw) -> None:
        repeat = step.repeat if isinstance(step, Operation) else None
        for attempt in count(1):
            await self._read_replies(step, self._prepare(step))
            if not repeat or not repeat.until or attempt >= repeat.max_attempts:
                return
            exchange = self.exchanges[step][0]
            if exchange.is_rate_limited or self._meets(repeat.until, exchange.body):
                return
            await asyncio.sleep(repeat.pause_ms(attempt) / 1000)

    async def _parse(self, step: Client) -> None:
        """Have the agent run the payload through its SDK's client, and keep the result."""
        [call] = self._prepare(step)
        exchange = await call.read()
        if reason := checks.reason_for_no_verdict(exchange):
            raise Problem(ERROR, reason)
        if (parsed := _parsed_in(exchange)) is not None:
            self.replies.by_step[step.index] = [{"body": parsed, "response": parsed}]
        elif await self._knows_client_parse(step):
            at, expected = (*step.at, "expect_parsed"), f"a data artifact, as {CLIENT_PARSE} gives"
            raise checks.unexpected(exchange, at, "the agent returned no parsed result", expected)
        else:
            raise Problem(SKIP, f"needs the behaviour `{CLIENT_PARSE}`, which is not standard")

    async def _knows_client_parse(self, step: Client) -> bool:
        """Return whether the agent declares the behaviour, or shows it for the simplest payload."""
        client = self.target.client
        skills = [skill.get("id") for skill in cards.entries_at(client.card, "skills")]
        if CLIENT_PARSE in (*skills, *(self.target.options.behaviors or ())):
            return True
        message = user_message(parts=[{"text": CLIENT_PARSE}, {"data": _SIMPLEST_PARSE}])
        call = client.operation(self.binding, "send_message", {"message": message})
        self.sent[call.exchange] = step
        return _parsed_in(await call.read()) is not None

    async def _await_deliveries(self, step: Webhook) -> None:
        receiver, task_id = self.receiver, self.replies.resolver.fill(step.task_id)
        if receiver is None:
            raise Problem(ERROR, "the test never gives the agent {{webhookUrl}}")

        def own() -> list[Delivery]:
            return [delivery for delivery in receiver.deliveries if delivery.is_about(task_id)]

        with suppress(TimeoutError):
            async with asyncio.timeout(step.timeout_ms / 1000):
                while not (receiver.error or self._meets(step.awaited, [d.event for d in own()])):
                    receiver.changed.clear()
                    await receiver.changed.wait()
        lines = [f"{plural(len(receiver.deliveries), 'POST')} to {receiver.url}"]
        for delivery in receiver.deliveries[:_MOST_SHOWN]:
            lines += [*map(": ".join, delivery.headers.items()), delivery.text]
        masked = [self.target.client.access.masked(f"< {line}") for line in lines]
        self._deliveries[step] = masked, [delivery.event for delivery in receiver.deliveries]
        if receiver.error:
            raise receiver.error
        events, headers = [d.event for d in own()], [d.headers for d in own()]
        self.replies.by_step[step.index] = [
            {"events": events, "response": events, "delivery_headers": headers}
        ]


def _parsed_in(exchange: Exchange) -> Json:
    """Return the first data artifact of a reply, or None. An echo of our input does not count."""
    sent = reach(exchange.request.params, parse_path("message.parts[*].data"))
    found = reach(exchange.body, parse_path("task.artifacts[*].parts[*].data"))
    return next((data for data in found if isinstance(data, dict) and data not in sent), None)


async def _read(scenario: Scenario, step: Operation | Raw, number: int, call: PendingCall) -> None:
    stream, stop_after = step.streams[number], _events_needed(scenario, step, number)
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


def _timed_out(step: Operation | Raw, exchange: Exchange, error: ReplyTimeout) -> Problem:
    """Return a failure if the test set the time or the stream had to close, and else an error."""
    is_over = bool(exchange.events) and states.ends_task(exchange.events[-1])
    if is_over and time.monotonic() - exchange.last_event_at >= _SECONDS_TO_CLOSE:
        return Problem(FAIL, "the stream stays open after its task or message has ended", step.at)
    if step.timeout_ms is not None:
        at = (*step.at, "expect_stream", "timeout_ms")
        return Problem(FAIL, str(error), at, is_late=True)
    is_timed = any(check.role == "max_duration_ms" for check in step.checks)
    return Problem(FAIL, str(error), step.at) if is_timed else problem_of(error)


def _timeout(step: Operation | Raw, quiet: float, usual: float) -> float:
    """Return the step's own timeout, or else the usual one plus all that it waits on purpose."""
    if step.timeout_ms is not None:
        return step.timeout_ms / 1000
    timed = (check.match for check in step.checks if check.subject.aspect == "duration_ms")
    bounds = [each.arg / 1000 + (usual if each.op == "gte" else 0) for each in timed]
    return float(max([quiet + usual, *bounds]))


def _events_needed(scenario: Scenario, step: Operation | Raw, number: int) -> int | None:
    """Return the number of events after which no more can change the result."""
    relevant = [
        check
        for check in scenario.checks_about(step)
        if check.subject.aspect in ("events", "response") and check.subject.part in (None, number)
    ]
    is_used = any(use.reference == (step.id, "response") for use in scenario.scope.uses)
    if step.expects_error or (isinstance(step, Raw) and not relevant and not is_used):
        return 1
    limits = [check.match.arg + 1 for check in relevant if check.role == "max_count"]
    return min(filter(None, [*limits, step.streams[number].disconnect_after]), default=None)
