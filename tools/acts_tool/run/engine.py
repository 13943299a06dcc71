"""Run one test on one binding."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from typing import NamedTuple

from acts_tool.client.errors import ClientError
from acts_tool.client.exchange import Exchange
from acts_tool.client.urls import is_local
from acts_tool.client.webhook import listening
from acts_tool.expressions import ExpressionError, references
from acts_tool.language.calls import Call, call_of
from acts_tool.language.model import Step, Test
from acts_tool.language.preconditions import unfit_binding, unmet_precondition
from acts_tool.language.vocabulary import FIRST_VERSION
from acts_tool.run import judge
from acts_tool.run.results import ERROR, FAIL, PASS, SKIP, Problem, Result, StepResult, problem_of
from acts_tool.run.scope import RUNNER_OPTIONS, Scope
from acts_tool.run.steps import Steps
from acts_tool.run.target import Target
from acts_tool.values import descendants
from acts_tool.wording import code

_LONGEST_TEST_SECONDS = 600
_WEBHOOK_HINT = "give one with `--webhook-listen` and `--webhook-url`"


class _Background(NamedTuple):
    call: Call
    exchanges: list[Exchange]
    reading: asyncio.Task[list[Exchange]]


async def run_test(
    test: Test, binding: str, target: Target, deadline: float | None = None
) -> Result:
    """With a deadline, a test that takes more seconds than that fails."""
    started, access, given = time.monotonic(), target.client.access, target.provided
    provided = {
        "baseUrl": str(target.client.url).rstrip("/"),
        "specVersion": FIRST_VERSION,
        "insufficientAuthToken": given.insufficient_token,
        "otherUserTaskId": given.other_user_task,
    }
    used = _variables_used(test)
    lacking = [name for name in RUNNER_OPTIONS if name in used and not provided[name]]
    if obstacle := _obstacle(test, binding, target, lacking):
        return Result(test, binding, obstacle)
    async with AsyncExitStack() as stack:
        receiver = None
        if "webhookUrl" in used:
            listener = target.listener or await stack.enter_async_context(listening())
            receiver = stack.enter_context(listener.receiver())
        provided["webhookUrl"] = receiver.url if receiver else None
        scope = Scope(provided, test.file.variables, given.environment)
        run = _Run(test, Steps(target, binding, scope, receiver))
        problem = await run.to_end(deadline)
    if problem:
        problem.message = access.masked(problem.message)
        problem.expected, problem.actual, problem.path = (
            text and access.masked(text, 1000)
            for text in (problem.expected, problem.actual, problem.path)
        )
        problem.__context__ = problem.__traceback__ = None  # or the replies would stay in memory
    steps = [run.results[step.id] for step in test.steps if step.id in run.results]
    return Result(test, binding, problem, time.monotonic() - started, steps, run.steps.transcripts)


def needs_script(test: Test) -> bool:
    return bool(test.behaviors) or any(step.kind == "client_response" for step in test.steps)


def _variables_used(test: Test) -> set[str]:
    texts = [value for _, value in descendants(test.data.get("steps"))]
    names = {reference.name for text in texts for reference in references(text)}
    through = (references(test.file.variables.get(name)) for name in names)
    return names | {reference.name for found in through for reference in found}


def _obstacle(test: Test, binding: str, target: Target, lacking: list[str]) -> Problem | None:
    if reason := unmet_precondition(test, target.client.card) or unfit_binding(test, binding):
        return Problem(SKIP, reason)
    if "live_stream" in test.requirements or any(step.kind == "live" for step in test.steps):
        return Problem(SKIP, "a live exchange needs A2A 1.1")
    if target.is_unscripted and needs_script(test):
        return Problem(SKIP, "needs a scripted agent, and this one knows no `tck-` behaviour")
    is_loopback = target.listener is None or is_local(target.listener.url)
    if "webhook_endpoint" in test.requirements and is_loopback and not is_local(target.client.url):
        return Problem(SKIP, f"needs a webhook that the agent can reach; {_WEBHOOK_HINT}")
    if "auth_credentials" in test.requirements and lacking:
        return Problem(SKIP, f"needs {code(RUNNER_OPTIONS[lacking[0]])}")
    for index, name in enumerate(test.behaviors):
        if target.behaviors is not None and name not in target.behaviors:
            message = f"the agent does not declare the behaviour {code(name)}"
            return Problem(FAIL, message, ("requires_behaviors", index))
    return None


class _Run:
    def __init__(self, test: Test, steps: Steps) -> None:
        self.test, self.steps = test, steps
        self.results: dict[str, StepResult] = {}
        self.background: list[_Background] = []

    async def to_end(self, deadline: float | None) -> Problem | None:
        try:
            async with asyncio.timeout(deadline or _LONGEST_TEST_SECONDS):
                await self._all_steps()
        except Problem as problem:
            return problem
        except (ExpressionError, OverflowError) as error:
            return Problem(ERROR, str(error))
        except TimeoutError:
            message = f"the test did not end within {deadline or _LONGEST_TEST_SECONDS:.3g} s"
            return Problem(FAIL if deadline else ERROR, message)
        finally:
            for each in self.background:
                each.reading.cancel()
            await asyncio.gather(*(b.reading for b in self.background), return_exceptions=True)
        return None

    async def _all_steps(self) -> None:
        scope = self.steps.scope
        for step in self.test.steps:
            await asyncio.sleep(step.data.get("delay_ms", 0) / 1000)
            with self._recording(step):
                if step.data.get("background"):
                    await self._start(call_of(self.test, step))
                else:
                    await self._carry_out(step)
                    judge.judge_assertions(scope, step.data, step.at)
            if step.data.get("background"):
                del self.results[step.id]  # it has not passed yet
        for call, exchanges, reading in self.background:
            with self._recording(call.step):
                await reading
                self.steps.judge(call, exchanges)
                judge.judge_assertions(scope, call.step.data, call.step.at)
        judge.judge_assertions(scope, self.test.data, ())

    @contextmanager
    def _recording(self, step: Step) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        except (Problem, ClientError) as error:
            problem = error if isinstance(error, Problem) else problem_of(error)
            problem.at, problem.step_id = problem.at or step.at, step.id
            self.results[step.id] = StepResult(step.id, problem.result, time.monotonic() - started)
            raise problem from None
        self.results[step.id] = StepResult(step.id, PASS, time.monotonic() - started)

    async def _carry_out(self, step: Step) -> None:
        match step.kind:
            case "client_response":
                await self.steps.client_response(step)
            case "expect_webhook":
                await self.steps.expect_webhook(step)
            case "assertion":
                at = (*step.at, "assertion")
                judge.judge_assertion(self.steps.scope, step.data["assertion"], at)
            case _:
                await self.steps.request(call_of(self.test, step))

    async def _start(self, call: Call) -> None:
        """Go on once the request is sent, or for a stream once its first event has come."""
        calls = self.steps.prepare(call.step)
        exchanges = [each.exchange for each in calls]
        reading = asyncio.create_task(self.steps.read(call.step, calls))
        self.background.append(_Background(call, exchanges, reading))
        for exchange in exchanges:
            sign = exchange.has_event if call.facts.streams else exchange.is_sent
            waiting = asyncio.create_task(sign.wait())
            try:
                await asyncio.wait((reading, waiting), return_when=asyncio.FIRST_COMPLETED)
            finally:
                waiting.cancel()
            if not sign.is_set():
                await reading
                judge.judge_refusal(call, exchange)
        if call.facts.streams and (missed := judge.remember(self.steps.scope, call, exchanges[0])):
            raise missed
