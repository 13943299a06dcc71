"""Take one test through its steps on one binding, and give a result that is safe to show."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import replace

from acts_tool.core.expressions import ExpressionError
from acts_tool.core.values import dotted
from acts_tool.language.behaviors import STANDARD, picked_by
from acts_tool.language.model import Test
from acts_tool.language.steps import Operation, Raw, RequestStep, Step
from acts_tool.live.client.access import Access
from acts_tool.live.client.errors import ClientError
from acts_tool.live.client.monitor import observe_all
from acts_tool.live.client.webhook import listening
from acts_tool.live.run.execution import Execution
from acts_tool.live.run.own_tasks import ForeignData
from acts_tool.live.run.results import ERROR, FAIL, PASS, Problem, Result, problem_of
from acts_tool.live.run.skips import doubt_about_credentials, excuse_for, reason_not_to_run
from acts_tool.live.run.target import Target
from acts_tool.protocol.actions import LIST
from acts_tool.protocol.agent_state import Absence
from acts_tool.protocol.judge import Judge
from acts_tool.protocol.requirements import requirements
from acts_tool.protocol.versions import V1_0

_LONGEST_TEST_SECONDS = 600


async def run_test(
    test: Test, binding: str, target: Target, deadline: float | None = None
) -> Result:
    """Run a test and return its result. With a deadline, a test that takes more seconds fails."""
    if problem := reason_not_to_run(test, binding, target):
        return Result(test, binding, problem)
    started, receiver = time.monotonic(), None
    async with AsyncExitStack() as stack:
        if test.scenario.scope.uses_variable("webhookUrl"):
            listener = target.listener or await stack.enter_async_context(listening())
            receiver = stack.enter_context(listener.receiver())
        run = Execution(test, binding, target, receiver)
        problem = await _run_steps(run, deadline)
    if target.tasks and (doubt := await doubt_about_credentials(problem, run)):
        return Result(test, binding, doubt, time.monotonic() - started)
    steps = [run.ended[step] for step in test.scenario.steps if step in run.ended]
    return _safe_to_show(Result(test, binding, problem, time.monotonic() - started, steps), run)


async def _run_steps(run: Execution, deadline: float | None) -> Problem | None:
    """Run the steps in order, and return what stopped them, or None if all passed."""
    try:
        async with asyncio.timeout(deadline or _LONGEST_TEST_SECONDS):
            for step in run.test.scenario.steps:
                with _recording(run, step):
                    await asyncio.sleep(step.delay_ms / 1000)
                    if step.is_background and isinstance(step, Operation | Raw):
                        await run.start(step)
                    else:
                        await run.carry_out(step)
                        run.check(step)
                if step in run.background:
                    del run.ended[step]  # it has not passed yet
            for step, reading in run.background.items():
                with _recording(run, step):
                    await reading
                    run.check(step)
            with _recording(run, None):
                run.replies.evaluate(run.test.scenario.final_checks)
    except Problem as problem:
        problem.__context__ = problem.__traceback__ = None  # or the replies stay in memory
        return problem
    except TimeoutError:
        message = f"the test did not end within {deadline or _LONGEST_TEST_SECONDS:.3g} s"
        return Problem(FAIL if deadline else ERROR, message)
    finally:
        for reading in run.background.values():
            reading.cancel()
        if run.target.tasks:
            for exchange in run.sent:
                run.target.tasks.record(exchange, run.replies.made_up)
        await asyncio.gather(*run.background.values(), return_exceptions=True)
    return None


@contextmanager
def _recording(run: Execution, step: Step | None) -> Iterator[None]:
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
        problem = excuse_for(problem, step, seconds, run) or problem
    if step:
        run.ended[step] = step.id, problem.result if problem else PASS, seconds
    if step and problem:
        problem.at, problem.step_id = problem.at or step.at, step.id
    if problem:
        raise problem


def _safe_to_show(result: Result, run: Execution) -> Result:
    """Add the transcripts and the violations, and hide all secrets and all foreign tasks."""
    tasks, access = run.target.tasks, run.target.client.access
    foreign, shown = ForeignData(tasks.ids if tasks else None), list(run.transcripts())
    private = {id(lines) for _, lines, received in shown if foreign.collect(received)}
    for exchange, step in run.sent.items():  # also the attempts of a step that repeats
        lists_tasks = isinstance(step, RequestStep) and step.call.operation == LIST
        if foreign.collect(exchange.received, is_listing=lists_tasks and not exchange.is_refusal):
            private.add(id(exchange.lines))
    # A template may have put a foreign value into a later request, or into what a step expects.
    if private and (reused := foreign.texts_among(run.replies.used)):
        access = replace(access, other_secrets=(*access.other_secrets, *reused))
    if result.problem:
        result.problem.finish(foreign.hide, access.masked)
    for step_id, lines, received in shown:
        kept = foreign.transcript(lines, received) if id(lines) in private else lines
        result.transcripts.append((step_id, list(map(access.masked, kept)) if private else kept))
    _add_violations(result, run, private, access)
    return result


def _add_violations(result: Result, run: Execution, private: set[int], access: Access) -> None:
    """Hold the exchanges to A2A's types and rules, and add each broken requirement once.

    `private` has the ids of the transcripts that hold foreign data.
    """
    options, problem, told = run.target.options, result.problem, set()

    def absence(name: str) -> Absence | None:
        """An id that the user did not provide, and that no reply gave, was made up by the test."""
        if name == options.other_user_task:
            return "foreign"
        if any(uuid in name for uuid in run.replies.made_up):
            return "certain"
        return None if not name or name in options.environment.values() else "probable"

    behaviors = {name: STANDARD[name] for name in run.test.behaviors if name in STANDARD}
    judge = Judge(V1_0, run.target.client.card, absence, lambda text: picked_by(text, behaviors))
    for exchange, violation in observe_all(judge, run.sent):
        name, message, step = violation.requirement, violation.message, run.sent[exchange]
        if not name:  # a behaviour's promise is for the test itself to check
            continue
        wants_error = isinstance(step, RequestStep) and not step.outcome.accepts_success
        is_about_failure = result.result == FAIL and wants_error and not violation.path
        if problem and is_about_failure and step.id == problem.step_id:
            problem.cause = f"{name}: {message}"  # the rule names the fault better than a test does
        if id(exchange.lines) in private:
            place = f" at `{dotted(violation.path)}`" if violation.path else ""
            summary = requirements()[name].summary
            message = f"a reply with hidden tasks breaks this{place}: {summary}"
        if name not in told:
            told.add(name)
            result.violations.append((step.id, violation._replace(message=access.masked(message))))
