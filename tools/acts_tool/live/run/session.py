"""Carry out each kind of step, for one test on one binding."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import assert_never

from acts_tool.core.assertions.evaluate import passes
from acts_tool.core.assertions.tree import Assertion, bind
from acts_tool.core.expressions import parse_path, reach
from acts_tool.core.values import MISSING, Json, show
from acts_tool.core.wording import plural
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import Assert, Client, Live, Operation, Raw, Step, Unreadable, Webhook
from acts_tool.live.client.agent import AgentClient
from acts_tool.live.client.call import PendingCall
from acts_tool.live.client.exchange import MAX_BYTES, Exchange
from acts_tool.live.client.webhook import Delivery, Receiver
from acts_tool.live.run.judge import judge, judge_kind, judge_refusal, of_stream
from acts_tool.live.run.reading import read_replies
from acts_tool.live.run.received import Replies, reply_of
from acts_tool.live.run.results import ERROR, FAIL, Problem, Transcript
from acts_tool.protocol.operations import OPERATIONS

_MOST_SHOWN = 8


@dataclass
class Execution:
    scenario: Scenario
    client: AgentClient
    binding: str
    replies: Replies
    receiver: Receiver | None
    exchanges: dict[int, list[Exchange]] = field(default_factory=dict)
    """By step. Of a step that repeats, only the last attempt is kept."""
    sent: list[tuple[str, Exchange]] = field(default_factory=list)
    """Every attempt, with its step's id."""
    transcripts: dict[int, list[Transcript]] = field(default_factory=dict)

    async def carry_out(self, step: Step) -> None:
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

    def judge(self, step: Step) -> None:
        if isinstance(step, Operation | Raw):
            self._receive(step)
        judge(step.checks, self.scenario, self.replies)

    def start(self, step: Operation | Raw) -> asyncio.Task[None]:
        return asyncio.create_task(read_replies(self.scenario, step, self._prepare(step)))

    async def until_under_way(self, step: Operation | Raw, reading: asyncio.Task[None]) -> None:
        """Until the request is sent, or for a stream until its first event has come."""
        for exchange in self.exchanges[step.index]:
            sign = exchange.has_event if step.call.facts.streams else exchange.is_sent
            waiting = asyncio.create_task(sign.wait())
            try:
                await asyncio.wait((reading, waiting), return_when=asyncio.FIRST_COMPLETED)
            finally:
                waiting.cancel()
            if not sign.is_set():
                await reading
                judge_kind(step, exchange)
        if step.call.facts.streams:
            self.replies.by_step[step.index] = [{"body": self.exchanges[step.index][0].body}]
            judge((c for c in step.checks if c.role == "capture"), self.scenario, self.replies)

    def _prepare(self, step: Operation | Raw | Client) -> list[PendingCall]:
        """The request is filled in once, so that all of the step's streams send the same."""
        fill, streams = (
            self.replies.resolver.fill,
            [step] if isinstance(step, Client) else step.streams,
        )
        if isinstance(step, Raw):
            method, path, headers, body, text = step.request.filled(fill)
            text = json.dumps(body) if text is None and body is not MISSING else text
            content = None if text is None else text.encode(errors="replace")
            calls = [self.client.raw(self.binding, method, path, headers, content) for _ in streams]
        elif step.invocation.operation in OPERATIONS:
            invocation = step.invocation.filled(fill)
            calls = [self.client.operation(self.binding, *invocation) for _ in streams]
        else:
            raise Problem(ERROR, "the step is not a request of A2A 1.0")
        self.exchanges[step.index] = [call.exchange for call in calls]
        self.sent += [(step.id, call.exchange) for call in calls]
        self.transcripts[step.index] = [Transcript(step.id, call.exchange.lines) for call in calls]
        return calls

    def _receive(self, step: Operation | Raw) -> None:
        exchanges = self.exchanges[step.index]
        self.replies.by_step[step.index] = list(map(reply_of, exchanges))
        for number, exchange in enumerate(exchanges):
            try:
                judge_kind(step, exchange)
            except Problem as problem:
                raise of_stream(problem, step.streams, number) from None

    def _meets(self, tree: Assertion, value: Json) -> bool:
        return passes(bind(tree, self.replies.resolver.resolve), value)

    async def _request(self, step: Operation | Raw) -> None:
        repeat = step.repeat if isinstance(step, Operation) else None
        for attempt in count(1):
            await read_replies(self.scenario, step, self._prepare(step))
            if not repeat or not repeat.until or attempt >= repeat.max_attempts:
                return
            if self._meets(repeat.until, self.exchanges[step.index][0].body):
                return
            await asyncio.sleep(repeat.pause_ms(attempt) / 1000)

    async def _parse(self, step: Client) -> None:
        """The agent runs the payload through its SDK's client, and returns what that made of it."""
        [call] = self._prepare(step)
        exchange = await call.read()
        judge_refusal(step, exchange)
        # An agent that echoes its input has parsed nothing.
        sent = reach(exchange.request.params, parse_path("message.parts[*].data"))
        found = reach(exchange.body, parse_path("task.artifacts[*].parts[*].data"))
        parsed = [data for data in found if isinstance(data, dict) and data not in sent]
        if not parsed:
            expected = "a task with a data artifact, as tck-client-parse gives"
            at, actual = (*step.at, "expect_parsed"), show(exchange.body, 2 * MAX_BYTES)
            message = "the agent returned no parsed result"
            raise Problem(FAIL, message, at, expected, actual, gist="none")
        self.replies.by_step[step.index] = [{"body": parsed[0], "response": parsed[0]}]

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
        masked = [self.client.access.masked(f"< {line}") for line in lines]
        self.transcripts[step.index] = [Transcript(step.id, masked)]
        if receiver.error:
            raise receiver.error
        events, headers = [d.event for d in own()], [d.headers for d in own()]
        self.replies.by_step[step.index] = [
            {"events": events, "response": events, "delivery_headers": headers}
        ]
