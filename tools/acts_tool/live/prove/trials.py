"""Try one test on one agent, and share many such trials among the machine's cores."""

import asyncio
import gc
import multiprocessing
import os
import signal
from collections.abc import Awaitable, Callable, Sequence
from queue import Empty
from typing import Any, NamedTuple

from acts_tool.core.errors import ToolError
from acts_tool.language.model import Test
from acts_tool.live.agent import Hooks, Variant
from acts_tool.live.prove.probe import Probe
from acts_tool.live.run.pacing import Advance, Outcome, Watcher, paced
from acts_tool.live.run.reference import DEFAULT_PROFILE, profile_for, try_on_reference
from acts_tool.live.run.results import FAIL, PASS, Result
from acts_tool.live.run.target import RunOptions

_CORRECTED_PROFILE = "corrected"
_GRACE_SECONDS = 3
_BUSY_SECONDS = _GRACE_SECONDS / 2  # well below, or a slightly slower attempt would seem to hang
_WAITS_SECONDS = 0.5
_MOST_ROUNDS = 3
_MOST_OPEN = 48
_JOBS_WORTH_A_PROCESS = 150
_MOST_PROCESSES = 8

Job = Callable[[], Awaitable[Outcome]]


class SoundRun(NamedTuple):
    """The result of a test on one binding of the agent with no fault."""

    binding: str
    result: str
    message: str = ""
    seconds: float = 0
    profile: str = DEFAULT_PROFILE
    affecting: frozenset[type[Hooks]] = frozenset()
    """The faults and variants that would have changed something in this run."""


async def run_on_sound_agent(
    test: Test, binding: str, options: RunOptions, candidates: Sequence[type[Hooks]]
) -> SoundRun:
    """Run a test and probe the candidates. If it fails, try the profile that corrects the SDK."""

    async def run_on(profile: str) -> SoundRun:
        probe = Probe(c for c in candidates if profile in c.profiles and binding in c.bindings)
        done = await try_on_reference(test, binding, options, hooks=probe, profile=profile)
        affecting = frozenset(probe.affecting)
        return SoundRun(binding, done.result, _message(done), done.seconds, profile, affecting)

    run = await run_on(profile_for(test))
    again = await run_on(_CORRECTED_PROFILE) if run.result == FAIL else run
    return again if again.result == PASS else run


class Trial(NamedTuple):
    """A test to run on a faulty agent or a variant, on each binding until it fails."""

    test: Test
    options: RunOptions
    agent: type[Hooks]
    sound_runs: list[SoundRun]
    profile: str | None = None
    """The profile to use in place of that of the sound runs."""

    async def run(self) -> str | None:
        """Return why the test failed, or None if it did not."""
        for sound in self.sound_runs:
            if failure := await self._failure(sound):
                return f"on {sound.binding}, {_message(failure)}"
        return None

    async def _failure(self, sound: SoundRun) -> Result | None:
        """Return the failure if the test fails twice running. An `error` does not count."""
        first = await self._attempt(sound)
        if first.result != FAIL:
            return None
        if max(first.seconds, sound.seconds) < _WAITS_SECONDS:
            return first if (await self._attempt(sound)).result == FAIL else None
        # Time plays a part. If a busy machine is to blame, a sound agent fails at the same moment.
        for _ in range(_MOST_ROUNDS):
            again, beside = await asyncio.gather(self._attempt(sound), self._attempt(sound, True))
            both_slow = min(again.seconds, beside.seconds) >= sound.seconds + _BUSY_SECONDS
            if again.result != FAIL or (beside.result == PASS and not both_slow):
                return first if again.result == FAIL else None
            # The machine is busier than it was, so the next round gets as long as this one took.
            sound = sound._replace(seconds=max(sound.seconds, beside.seconds))
        return None

    async def _attempt(self, sound: SoundRun, is_sound: bool = False) -> Result:
        """Run the test once. With a fault, an attempt that far outlasts the sound run has hung."""
        is_variant = issubclass(self.agent, Variant)
        name = None if is_sound else self.agent.name
        return await try_on_reference(
            self.test,
            sound.binding,
            self.options,
            fault=None if is_variant else name,
            variant=name if is_variant else None,
            profile=(name and self.profile) or sound.profile,
            deadline=None if is_variant or is_sound else sound.seconds + _GRACE_SECONDS,
        )


def _message(result: Result) -> str:
    if (problem := result.problem) is None:
        return ""
    return f"step {problem.step_id}: {problem.message}" if problem.step_id else problem.message


def run_jobs(jobs: Sequence[Job[Outcome]], watcher: Watcher, label: str) -> list[Outcome]:
    """Run the jobs and return their outcomes in order. Both must survive pickling."""
    count = min(os.cpu_count() or 1, _MOST_PROCESSES, len(jobs) // _JOBS_WORTH_A_PROCESS)
    with watcher(len(jobs), label) as advance:
        if count < 2:
            return asyncio.run(paced(lambda job: job(), jobs, _MOST_OPEN, advance))
        return _in_processes(jobs, count, advance)


def _in_processes(jobs: Sequence[Job[Outcome]], count: int, advance: Advance) -> list[Outcome]:
    context = multiprocessing.get_context("spawn")  # gRPC does not survive a fork
    queue, numbered = context.Queue(), list(enumerate(jobs))
    shares = [dict(numbered[start::count]) for start in range(count)]
    workers = [context.Process(target=_work, args=(each, queue), daemon=True) for each in shares]
    for worker in workers:
        worker.start()
    outcomes: dict[int, Outcome] = {}
    try:
        while len(outcomes) < len(jobs):
            try:
                outcomes |= queue.get(timeout=1)
                advance()
            except Empty:
                if any(worker.exitcode for worker in workers):
                    raise ToolError("a worker process died, so the proof is incomplete") from None
    finally:
        for worker in workers:
            worker.terminate()
            worker.join()
    return [outcomes[number] for number in range(len(jobs))]


def _work(jobs: dict[int, Job[Any]], queue: Any) -> None:
    """Run numbered jobs in a worker process, and put each outcome on the queue by its number."""

    async def report(number: int) -> None:
        queue.put({number: await jobs[number]()})

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers
    gc.freeze()
    asyncio.run(paced(report, jobs, _MOST_OPEN))
