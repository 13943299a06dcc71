"""Share many trials among the machine's cores."""

import asyncio
import gc
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from queue import Empty
from typing import Any

from acts_tool.errors import ToolError
from acts_tool.prove.trials import Trial, is_caught
from acts_tool.run.pacing import paced
from acts_tool.run.target import Provided

MOST_OPEN = 32
_TRIALS_WORTH_A_PROCESS = 300
_MOST_PROCESSES = 8


def run_trials(trials: list[Trial], provided: Provided, advance: Callable[[], None]) -> list[Trial]:
    """Those in which the test catches the fault."""
    caught: set[int] = set()

    def record(outcome: tuple[int, bool]) -> None:
        caught.update([outcome[0]] if outcome[1] else [])
        advance()

    # Slow ones first, so that their waiting overlaps with the others' work.
    numbered = sorted(enumerate(trials), key=lambda entry: -entry[1].sound_seconds)
    count = min(os.cpu_count() or 1, _MOST_PROCESSES, len(trials) // _TRIALS_WORTH_A_PROCESS)
    if count < 2:
        _try_all(numbered, provided, record)
    else:
        for outcome in _in_processes([numbered[i::count] for i in range(count)], provided):
            record(outcome)
    return [trial for number, trial in enumerate(trials) if number in caught]


def _try_all(
    share: list[tuple[int, Trial]], provided: Provided, record: Callable[[tuple[int, bool]], None]
) -> None:
    async def one(entry: tuple[int, Trial]) -> None:
        record((entry[0], await is_caught(entry[1], provided)))

    asyncio.run(paced(one, share, MOST_OPEN))


def _work(share: list[tuple[int, Trial]], provided: Provided, outcomes: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers
    gc.freeze()
    _try_all(share, provided, outcomes.put)


def _in_processes(
    shares: list[list[tuple[int, Trial]]], provided: Provided
) -> Iterator[tuple[int, bool]]:
    context = multiprocessing.get_context("spawn")  # gRPC does not survive a fork
    outcomes = context.Queue()
    workers = [
        context.Process(target=_work, args=(share, provided, outcomes), daemon=True)
        for share in shares
    ]
    for worker in workers:
        worker.start()
    try:
        remaining = sum(map(len, shares))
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
