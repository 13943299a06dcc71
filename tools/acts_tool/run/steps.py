"""Carry out each kind of step."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from uuid import uuid4

from acts_tool.assertions.evaluate import holds
from acts_tool.assertions.events import parsed_field, stream_assertion
from acts_tool.assertions.tree import bind, condition, header_field, member, parse
from acts_tool.client.call import Call as Sending
from acts_tool.client.exchange import MAX_BYTES, Exchange
from acts_tool.client.webhook import Delivery, Receiver
from acts_tool.expressions import parse_path, parse_until, reach
from acts_tool.language.calls import Call
from acts_tool.language.model import Step
from acts_tool.language.vocabulary import FIRST_VERSION, OPERATIONS
from acts_tool.run import judge
from acts_tool.run.reading import read_reply
from acts_tool.run.results import ERROR, FAIL, Problem, Transcript, problem_of
from acts_tool.run.scope import Scope
from acts_tool.run.target import Target
from acts_tool.values import Json, show
from acts_tool.wording import plural

_BACKOFF: dict[str, Callable[[int], int]] = {
    "none": lambda attempt: 1,
    "linear": lambda attempt: attempt,
    "exponential": lambda attempt: 1 << min(attempt - 1, 20),
}
_MOST_SHOWN = 8
_TOKEN_HEADER = "x-a2a-notification-token"


@dataclass
class Steps:
    """The means of one test on one binding."""

    target: Target
    binding: str
    scope: Scope
    receiver: Receiver | None
    transcripts: list[Transcript] = field(default_factory=list)

    def prepare(self, step: Step) -> list[Sending]:
        """One for each stream. The request is filled in once, so that all send the same."""
        plans = step.data.get("expect_stream", {}).get("streams", [{}])
        client = self.target.client
        if step.kind == "raw":
            raw = self.scope.fill(step.data["raw"])
            content = None
            if "body" in raw or "body_raw" in raw:
                text = _text(raw["body_raw"]) if "body_raw" in raw else json.dumps(raw["body"])
                content = text.encode(errors="replace")
            headers = {name: _text(value) for name, value in raw.get("headers", {}).items()}
            path = str(raw["path"])
            calls = [client.raw(self.binding, raw["method"], path, headers, content) for _ in plans]
            return self._recorded(step, calls)
        version = str(self.scope.fill(step.data.get("a2a_version", FIRST_VERSION)))
        params = self.scope.fill(step.data.get("params", {}))
        return self._operation(step, step.data["operation"], params, version, len(plans))

    def _operation(
        self, step: Step, name: str, params: Json, version: str, count: int
    ) -> list[Sending]:
        if name not in OPERATIONS or not isinstance(params, dict):
            raise Problem(ERROR, "the step is not a request of A2A 1.0")
        if isinstance(params.get("message"), dict):
            params = {**params, "message": {"messageId": str(uuid4()), **params["message"]}}
        client = self.target.client
        calls = [client.operation(self.binding, name, params, version) for _ in range(count)]
        return self._recorded(step, calls)

    def _recorded(self, step: Step, calls: list[Sending]) -> list[Sending]:
        """Of a step that repeats, only the last attempt is kept."""
        self.transcripts[:] = [kept for kept in self.transcripts if kept.step_id != step.id]
        self.transcripts += [Transcript(step.id, call.exchange.lines) for call in calls]
        return calls

    async def read(self, step: Step, calls: list[Sending]) -> list[Exchange]:
        plans = step.data.get("expect_stream", {}).get("streams", [{}])
        readings = [read_reply(step, plan, call) for plan, call in zip(plans, calls, strict=True)]
        for index, raised in enumerate(await asyncio.gather(*readings, return_exceptions=True)):
            if raised:
                raise (
                    judge.of_stream(raised, plans, index) if isinstance(raised, Problem) else raised
                )
        return [call.exchange for call in calls]

    def judge(self, call: Call, exchanges: list[Exchange]) -> None:
        judge.judge_reply(self.scope, call, exchanges)
        judge.judge_duration(call, exchanges[0].ended_at - exchanges[0].sent_at)

    async def request(self, call: Call) -> None:
        """An operation or a raw step. With `repeat`, only the last attempt is judged."""
        step, attempt = call.step, 1
        repeat = step.data.get("repeat")
        while True:
            exchanges = await self.read(step, self.prepare(step))
            if not repeat:
                break
            until = condition(parse_until(repeat["until"]), (*step.at, "repeat", "until"))
            if holds(bind(until, self.scope.resolve), exchanges[0].body):
                break
            if attempt >= repeat.get("max_attempts", 10):
                judge.judge_refusal(call, exchanges[0])
                subject = f"the reply, after {plural(attempt, 'attempt')},"
                self.scope.check(until, exchanges[0].body, subject)
            factor = _BACKOFF[repeat.get("backoff", "none")](attempt)
            await asyncio.sleep(repeat.get("delay_ms", 1000) * factor / 1000)
            attempt += 1
        self.judge(call, exchanges)

    async def client_response(self, step: Step) -> None:
        """The agent runs the payload through its SDK's client, and returns what that made of it."""
        order = self.scope.fill(step.data["client_response"])
        parts = [{"text": "tck-client-parse"}, {"data": order}]
        params = {"message": {"role": "ROLE_USER", "parts": parts}}
        calls = self._operation(step, "send_message", params, FIRST_VERSION, 1)
        [exchange] = await self.read(step, calls)
        judge.judge_refusal(Call(step), exchange)
        found = reach(exchange.body, parse_path("task.artifacts[*].parts[*].data"))
        # An agent that echoes its input has parsed nothing.
        parsed = next((data for data in found if isinstance(data, dict) and data != order), None)
        at = (*step.at, "expect_parsed")
        if parsed is None:
            expected = "a task with a data artifact, as tck-client-parse gives"
            actual = show(exchange.body, 2 * MAX_BYTES)
            raise Problem(FAIL, "the agent returned no parsed result", at, expected, actual)
        self.scope.remember(step, parsed, parsed)
        tree = parse(step.data["expect_parsed"], at, parsed_field)
        self.scope.check(tree, parsed, "the parsed result")

    async def expect_webhook(self, step: Step) -> None:
        block, at = {"min_count": 1, **step.data["expect_webhook"]}, (*step.at, "expect_webhook")
        deliveries = await self._await_deliveries(step, block)
        events = [delivery.event for delivery in deliveries]
        self.scope.remember(step, events, events)
        waited = f"the task's deliveries ({len(events)} came)"
        self.scope.check(stream_assertion(block, at), events, waited, "events")
        for number, delivery in enumerate(deliveries, 1):
            trees = [parse(block.get("headers", {}), (*at, "headers"), header_field)]
            if "token" in block:
                trees.append(member(_TOKEN_HEADER, parse(block["token"], (*at, "token"))))
            for tree in trees:
                self.scope.check(tree, delivery.headers, f"delivery {number}", "headers")

    async def _await_deliveries(self, step: Step, block: Json) -> list[Delivery]:
        receiver, task_id = self.receiver, self.scope.fill(block["task_id"])
        if receiver is None:
            raise Problem(ERROR, "the test never gives the agent {{webhookUrl}}")
        awaited = {key: block[key] for key in ("min_count", "events") if key in block}
        awaited["min_count"] = (
            awaited["min_count"] or 1
        )  # with none due, the whole wait is the check
        arrived = bind(stream_assertion(awaited, ()), self.scope.resolve)

        def own() -> list[Delivery]:
            return [delivery for delivery in receiver.deliveries if delivery.is_about(task_id)]

        with suppress(TimeoutError):
            async with asyncio.timeout(block.get("timeout_ms", 10_000) / 1000):
                while not (receiver.error or holds(arrived, [each.event for each in own()])):
                    receiver.changed.clear()
                    await receiver.changed.wait()
        lines = [f"{plural(len(receiver.deliveries), 'POST')} to {receiver.url}"]
        for delivery in receiver.deliveries[:_MOST_SHOWN]:
            lines += [*map(": ".join, delivery.headers.items()), delivery.text]
        masked = self.target.client.access.masked
        self.transcripts.append(Transcript(step.id, [masked(f"< {line}") for line in lines]))
        if receiver.error:
            raise problem_of(receiver.error)
        return own()


def _text(value: Json) -> str:
    """A value that is one reference keeps its type, but a header is text."""
    return value if isinstance(value, str) else json.dumps(value)
