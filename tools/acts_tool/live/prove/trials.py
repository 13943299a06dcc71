"""Try one test on one agent, and share many such trials among the machine's cores."""

import asyncio
import gc
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from queue import Empty
from typing import Any, NamedTuple, Protocol, TypeVar

from acts_tool.core.errors import ToolError
from acts_tool.language.model import Test
from acts_tool.live.agent import Hooks, Variant
from acts_tool.live.prove.probe import Probe
from acts_tool.live.run.pacing import paced
from acts_tool.live.run.reference import DEFAULT_PROFILE, profile_for, try_on_reference
from acts_tool.live.run.results import FAIL, PASS, Result, Watcher
from acts_tool.live.run.target import RunnerVariables

_CORRECTED_PROFILE = "corrected"
_GRACE_SECONDS = 3
_WAITS_SECONDS = 0.5
_MOST_ROUNDS = 3


class SoundRun(NamedTuple):
    """The result of a test on one binding of the agent with no fault."""

    binding: str
    result: str
    message: str = ""
    seconds: float = 0
    profile: str = DEFAULT_PROFILE
    affecting: frozenset[type[Hooks]] = frozenset()
    """The faults and variants that would have changed something in this run."""


class Baseline(NamedTuple):
    """A job that runs a test on the sound agent, and probes which candidates would affect it."""

    test: Test
    provided: RunnerVariables
    binding: str
    candidates: Sequence[type[Hooks]]

    async def run(self) -> SoundRun:
        """Run the test, and if it fails, try again on the profile that corrects the SDK."""
        run = await self._on(profile_for(self.test))
        if run.result != FAIL:
            return run
        again = await self._on(_CORRECTED_PROFILE)
        return again if again.result == PASS else run

    async def _on(self, profile: str) -> SoundRun:
        test, provided, binding, candidates = self
        probe = Probe(c for c in candidates if profile in c.profiles and binding in c.bindings)
        result = await try_on_reference(test, binding, provided, hooks=probe, profile=profile)
        affecting = frozenset(probe.affecting)
        return SoundRun(
            binding, result.result, _message(result), result.seconds, profile, affecting
        )


class Trial(NamedTuple):
    """A job that runs a test on a faulty agent or a variant, on each binding until it fails."""

    test: Test
    provided: RunnerVariables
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
            both_slow = min(again.seconds, beside.seconds) >= sound.seconds + _GRACE_SECONDS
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
            self.provided,
            fault=None if is_variant else name,
            variant=name if is_variant else None,
            profile=(name and self.profile) or sound.profile,
            deadline=None if is_variant or is_sound else sound.seconds + _GRACE_SECONDS,
        )


def _message(result: Result) -> str:
    if (problem := result.problem) is None:
        return ""
    return f"step {problem.step_id}: {problem.message}" if problem.step_id else problem.message


_MOST_OPEN = 48
_JOBS_WORTH_A_PROCESS = 150
_MOST_PROCESSES = 8

Outcome = TypeVar("Outcome", covariant=True)


class Job(Protocol[Outcome]):
    async def run(self) -> Outcome: ...


Batch = list[tuple[int, Job[Any]]]


def run_jobs(jobs: Sequence[Job[Outcome]], watcher: Watcher, label: str) -> list[Outcome]:
    """Run the jobs and return their outcomes in order. Both must survive pickling."""
    outcomes: dict[int, Outcome] = {}
    numbered: Batch = list(enumerate(jobs))
    count = min(os.cpu_count() or 1, _MOST_PROCESSES, len(jobs) // _JOBS_WORTH_A_PROCESS)
    with watcher(len(jobs), label) as advance:

        def record(entry: tuple[int, Outcome]) -> None:
            outcomes[entry[0]] = entry[1]
            advance()

        if count < 2:
            _run_all(numbered, record)
        else:
            for entry in _in_processes([numbered[i::count] for i in range(count)]):
                record(entry)
    return [outcomes[number] for number in range(len(jobs))]


def _run_all(batch: Batch, record: Callable[[tuple[int, Any]], None]) -> None:
    async def one(entry: tuple[int, Job[Any]]) -> None:
        record((entry[0], await entry[1].run()))

    asyncio.run(paced(one, batch, _MOST_OPEN))


def _work(batch: Batch, outcomes: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers
    gc.freeze()
    _run_all(batch, outcomes.put)


def _in_processes(batches: list[Batch]) -> Iterator[tuple[int, Any]]:
    context = multiprocessing.get_context("spawn")  # gRPC does not survive a fork
    outcomes = context.Queue()
    workers = [
        context.Process(target=_work, args=(batch, outcomes), daemon=True) for batch in batches
    ]
    for worker in workers:
        worker.start()
    try:
        remaining = sum(map(len, batches))
        while remaining:
            try:
                yield outcomes.get(timeout=1)
                remaining -= 1
            except Empty:
                if any(worker.exitcode for worker in workers):
                    raise ToolError("a worker process died, so the proof is incomplete") from None
    finally:
        for worker in workers:
            worker.terminate()
            worker.join()
