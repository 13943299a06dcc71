"""Run one test on one binding."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager

from acts_tool.core.expressions import ExpressionError
from acts_tool.language.model import Test
from acts_tool.language.steps import Operation, Raw, Step
from acts_tool.live.client.errors import ClientError
from acts_tool.live.client.webhook import listening
from acts_tool.live.run.breaches import broken_rules
from acts_tool.live.run.judge import judge
from acts_tool.live.run.received import Replies
from acts_tool.live.run.results import ERROR, FAIL, PASS, Problem, Result, StepResult, problem_of
from acts_tool.live.run.session import Execution
from acts_tool.live.run.skips import missing_extension, missing_tenant, obstacle, refused_webhook
from acts_tool.live.run.target import Target
from acts_tool.protocol.operations import FIRST_VERSION

_LONGEST_TEST_SECONDS = 600


async def run_test(
    test: Test, binding: str, target: Target, deadline: float | None = None
) -> Result:
    """With a deadline, a test that takes more seconds than that fails."""
    started, scenario, client = time.monotonic(), test.scenario, target.client
    from_runner = {
        "baseUrl": str(client.url).rstrip("/"),
        "specVersion": FIRST_VERSION,
        "insufficientAuthToken": target.provided.insufficient_token,
        "otherUserTaskId": target.provided.other_user_task,
    }
    if problem := obstacle(test, binding, target, from_runner):
        return Result(test, binding, problem)
    async with AsyncExitStack() as stack:
        receiver = None
        if scenario.scope.uses_variable("webhookUrl"):
            listener = target.listener or await stack.enter_async_context(listening())
            receiver = stack.enter_context(listener.receiver())
            from_runner["webhookUrl"] = receiver.url
        replies = Replies(scenario.scope, from_runner, target.provided.environment)
        attempt = _Attempt(test, session := Execution(scenario, client, binding, replies, receiver))
        problem = await attempt.to_end(deadline)
    if problem:
        problem.mask(client.access.masked)
    steps = [result for _, result in sorted(attempt.results.items())]
    transcripts = [each for some in session.transcripts.values() for each in some]
    seconds, broken = time.monotonic() - started, broken_rules(test, target, session.sent)
    return Result(test, binding, problem, seconds, steps, transcripts, broken)


class _Attempt:
    def __init__(self, test: Test, session: Execution) -> None:
        self.test, self.session = test, session
        self.results: dict[int, StepResult] = {}
        self._background: dict[Step, asyncio.Task[None]] = {}

    async def to_end(self, deadline: float | None) -> Problem | None:
        try:
            async with asyncio.timeout(deadline or _LONGEST_TEST_SECONDS):
                await self._all_steps()
        except Problem as problem:
            problem.__context__ = problem.__traceback__ = None  # or the replies stay in memory
            return problem
        except TimeoutError:
            message = f"the test did not end within {deadline or _LONGEST_TEST_SECONDS:.3g} s"
            return Problem(FAIL if deadline else ERROR, message)
        finally:
            for reading in self._background.values():
                reading.cancel()
            await asyncio.gather(*self._background.values(), return_exceptions=True)
        return None

    async def _all_steps(self) -> None:
        session, scenario = self.session, self.session.scenario
        for step in scenario.steps:
            with self._recording(step):
                await asyncio.sleep(step.delay_ms / 1000)
                if step.is_background and isinstance(step, Operation | Raw):
                    self._background[step] = session.start(step)
                    await session.until_under_way(step, self._background[step])
                else:
                    await session.carry_out(step)
                    session.judge(step)
            if step in self._background:
                del self.results[step.index]  # it has not passed yet
        for step, reading in self._background.items():
            with self._recording(step):
                await reading
                session.judge(step)
        with self._recording(None):
            judge(scenario.final_checks, scenario, session.replies)

    @contextmanager
    def _recording(self, step: Step | None) -> Iterator[None]:
        """All that goes wrong within leaves as a Problem of the step."""
        started, problem = time.monotonic(), None
        try:
            yield
        except Problem as raised:
            problem = raised
        except ClientError as error:
            problem = problem_of(error)
        except (ExpressionError, OverflowError) as error:
            problem = Problem(ERROR, str(error))
        if problem and problem.result == FAIL:
            problem = self._excuse(step) or problem
        if step:
            result = problem.result if problem else PASS
            self.results[step.index] = StepResult(step.id, result, time.monotonic() - started)
        if problem:
            if step:
                problem.at, problem.step_id = problem.at or step.at, step.id
            raise problem

    def _excuse(self, step: Step | None) -> Problem | None:
        session = self.session
        own = session.exchanges.get(step.index, ()) if step else ()
        sent = [session.scenario.steps[index] for index in session.exchanges]
        refused = refused_webhook(own, session.receiver.url) if session.receiver else None
        card = session.client.card
        return (
            refused
            or missing_extension(own, self.test, card)
            or missing_tenant(sent, card, session.binding)
        )
