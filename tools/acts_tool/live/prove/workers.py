"""Batch many jobs among the machine's cores."""

import asyncio
import gc
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from queue import Empty
from typing import Any, Protocol, TypeVar

from acts_tool.core.errors import ToolError
from acts_tool.live.run.pacing import paced
from acts_tool.live.run.results import Watcher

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
