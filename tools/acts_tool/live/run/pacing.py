"""Run many jobs at once, but not too many."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AbstractContextManager
from typing import TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
Advance = Callable[[], None]
Watcher = Callable[[int, str], AbstractContextManager[Advance]]
"""Shows progress: given the number of jobs and a label, it provides what to call after each."""

_MOST_BUSY = 3
_MOMENT_SECONDS = 0.1
_LAG_SECONDS = 0.015
_MOST_MOMENTS = 15


async def paced(
    work: Callable[[Job], Awaitable[Outcome]],
    jobs: Iterable[Job],
    limit: int,
    advance: Advance = lambda: None,
) -> list[Outcome]:
    """Return each job's outcome, in order, with at most `limit` jobs open at a time.

    A job that is still open after a moment is waiting, not computing, and makes room for another.
    Starting all at once would only slow each down, until tests that depend on timing fail.
    """
    open_slots, busy_slots = asyncio.Semaphore(limit), asyncio.Semaphore(_MOST_BUSY)

    async def one(job: Job) -> Outcome:
        async with open_slots:
            async with busy_slots:
                running = asyncio.ensure_future(work(job))
                try:
                    await _until_done_or_waiting(running)
                except asyncio.CancelledError:
                    running.cancel()  # and it is awaited below, so that it can clean up
            outcome = await running
            advance()
            return outcome

    tasks = [asyncio.create_task(one(job)) for job in jobs]
    try:
        return await asyncio.gather(*tasks)
    finally:
        await asyncio.gather(*(task for task in tasks if task.cancelling()), return_exceptions=True)


async def _until_done_or_waiting(job: asyncio.Future[Outcome]) -> None:
    """Wait for a moment in which the job ends, or stays open though the event loop is idle."""
    for _ in range(_MOST_MOMENTS):
        due = time.monotonic() + _MOMENT_SECONDS
        await asyncio.wait([job], timeout=_MOMENT_SECONDS)
        if job.done() or time.monotonic() - due < _LAG_SECONDS:
            return
