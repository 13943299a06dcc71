"""Run one test on one binding, and turn what happened into a result that is safe to show."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import replace

from acts_tool.core.expressions import ExpressionError
from acts_tool.core.values import dotted
from acts_tool.language.behaviors import STANDARD
from acts_tool.language.model import Test
from acts_tool.language.steps import Operation, Raw, RequestStep, Step
from acts_tool.live.client.access import Access
from acts_tool.live.client.errors import ClientError
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.client.monitor import Monitor
from acts_tool.live.client.webhook import listening
from acts_tool.live.run.execution import Execution
from acts_tool.live.run.failures import evaluate_checks
from acts_tool.live.run.own_tasks import ForeignData
from acts_tool.live.run.replies import Replies
from acts_tool.live.run.results import (
    ERROR,
    FAIL,
    PASS,
    Problem,
    Result,
    StepResult,
    Transcript,
    problem_of,
)
from acts_tool.live.run.skips import anonymity_matters, excuse_for, reason_not_to_run
from acts_tool.live.run.target import Target
from acts_tool.protocol.actions import LIST
from acts_tool.protocol.agent_state import Absence
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.requirements import requirements
from acts_tool.protocol.statements import Violation

_LONGEST_TEST_SECONDS = 600


async def run_test(
    test: Test, binding: str, target: Target, deadline: float | None = None
) -> Result:
    """Run a test and return its result. With a deadline, a test that takes more seconds fails."""
    started, scope, client = time.monotonic(), test.scenario.scope, target.client
    from_runner = {
        "baseUrl": str(client.url).rstrip("/"),
        "specVersion": FIRST_VERSION,
        "insufficientAuthToken": target.provided.insufficient_token,
        "otherUserTaskId": target.provided.other_user_task,
    }
    if problem := reason_not_to_run(test, binding, target, from_runner):
        return Result(test, binding, problem)
    async with AsyncExitStack() as stack:
        receiver = None
        if scope.uses_variable("webhookUrl"):
            listener = target.listener or await stack.enter_async_context(listening())
            receiver = stack.enter_context(listener.receiver())
            from_runner["webhookUrl"] = receiver.url
        replies = Replies(scope, from_runner, target.provided.environment)
        attempt = _Attempt(run := Execution(test, target, binding, replies, receiver))
        problem = await attempt.to_end(deadline)
    if target.tasks and (skip := await anonymity_matters(problem, run)):
        return Result(test, binding, skip, time.monotonic() - started)
    steps = [result for _, result in sorted(attempt.results.items())]
    return _safe_to_show(Result(test, binding, problem, time.monotonic() - started, steps), run)


def _safe_to_show(result: Result, run: Execution) -> Result:
    """Add the transcripts and the violations, and hide all secrets and all foreign tasks."""
    foreign, access = ForeignData(run.target.tasks), run.target.client.access
    shown = list(run.transcripts())
    private = {id(each.lines) for each, received in shown if foreign.collect(received)}
    steps = run.test.scenario.steps
    listings = {s.id for s in steps if isinstance(s, Operation | Raw) and s.call.operation == LIST}
    for step_id, exchange in run.sent:  # also the attempts of a step that repeats
        is_listing = step_id in listings and not exchange.is_refusal
        if foreign.collect(exchange.received, is_listing=is_listing):
            private.add(id(exchange.lines))
    # A template may have put a foreign value into a later request, or into what a step expects.
    if private and (reused := foreign.texts_among(run.replies.used)):
        access = replace(access, other_secrets=(*access.other_secrets, *reused))
    if result.problem:
        result.problem.finish(foreign.hide, access.masked)
    for (step_id, lines), received in shown:
        kept = foreign.transcript(lines, received) if id(lines) in private else lines
        result.transcripts.append(
            Transcript(step_id, list(map(access.masked, kept)) if private else kept)
        )
    _add_violations(result, run, private, access)
    return result


def _add_violations(result: Result, run: Execution, private: set[int], access: Access) -> None:
    """Add each broken requirement once. `private` has the ids of transcripts with foreign data."""
    steps = run.test.scenario.steps
    wants_error = {
        s.id for s in steps if isinstance(s, RequestStep) and not s.outcome.accepts_success
    }
    step_ids, told = {id(exchange): step_id for step_id, exchange in run.sent}, set()
    for exchange, violation in _violations(run):
        name, message = violation.requirement, violation.message
        problem, step_id = result.problem, step_ids[id(exchange)]
        is_about_failure = result.result == FAIL and step_id in wants_error and not violation.path
        if problem and name and is_about_failure and step_id == problem.step_id:
            problem.cause = f"{name}: {message}"  # the rule names the fault better than a test does
        if name and name not in told:  # a behaviour's promise is for the test itself to check
            told.add(name)
            if id(exchange.lines) in private:
                place = f" at `{dotted(violation.path)}`" if violation.path else ""
                message = (
                    f"a reply with hidden tasks breaks this{place}: {requirements()[name].summary}"
                )
            result.violations.append((step_id, violation._replace(message=access.masked(message))))


def _violations(run: Execution) -> Iterator[tuple[Exchange, Violation]]:
    """Hold the test's exchanges to A2A's types and rules, whatever the test asked."""
    provided = run.target.provided

    def absence(name: str) -> Absence | None:
        """An id that the user did not provide, and that no reply gave, was made up by the test."""
        if name == provided.other_user_task:
            return "foreign"
        if any(uuid in name for uuid in run.replies.made_up):
            return "certain"
        return None if not name or name in provided.environment.values() else "probable"

    behaviors = {name: STANDARD[name] for name in run.test.behaviors if name in STANDARD}
    monitor = Monitor(run.target.client.card, absence, behaviors)
    return monitor.observe_all([exchange for _, exchange in run.sent])


class _Attempt:
    """Takes a test through its steps in order, and records how each ended."""

    def __init__(self, run: Execution) -> None:
        self.run = run
        self.results: dict[int, StepResult] = {}
        self._background: dict[Step, asyncio.Task[None]] = {}

    async def to_end(self, deadline: float | None) -> Problem | None:
        """Run the steps, and return what stopped them, or None if all passed."""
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
            if tasks := self.run.target.tasks:
                for _, exchange in self.run.sent:
                    tasks.record(exchange, self.run.replies.made_up)
            await asyncio.gather(*self._background.values(), return_exceptions=True)
        return None

    async def _all_steps(self) -> None:
        run, scenario = self.run, self.run.test.scenario
        for step in scenario.steps:
            with self._recording(step):
                await asyncio.sleep(step.delay_ms / 1000)
                if step.is_background and isinstance(step, Operation | Raw):
                    self._background[step] = run.start(step)
                    await run.until_under_way(step, self._background[step])
                else:
                    await run.carry_out(step)
                    run.check(step)
            if step in self._background:
                del self.results[step.index]  # it has not passed yet
        for step, reading in self._background.items():
            with self._recording(step):
                await reading
                run.check(step)
        with self._recording(None):
            evaluate_checks(scenario.final_checks, scenario, run.replies)

    @contextmanager
    def _recording(self, step: Step | None) -> Iterator[None]:
        """Record the step's result, and raise whatever goes wrong as a Problem of that step."""
        started, problem = time.monotonic(), None
        try:
            yield
        except Problem as raised:
            problem = raised
        except ClientError as error:
            problem = problem_of(error)
        except (ExpressionError, OverflowError) as error:
            problem = Problem(ERROR, str(error))
        seconds = time.monotonic() - started
        if problem and problem.result == FAIL:
            problem = excuse_for(problem, step, seconds, self.run) or problem
        if step:
            self.results[step.index] = StepResult(
                step.id, problem.result if problem else PASS, seconds
            )
        if problem:
            if step:
                problem.at, problem.step_id = problem.at or step.at, step.id
            raise problem
