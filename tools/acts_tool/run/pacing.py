"""Run many jobs at once, but not too many."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

_MOST_BUSY = 3
_BUSY_SECONDS = 0.25


async def paced(
    work: Callable[[Job], Awaitable[Outcome]], jobs: Iterable[Job], limit: int
) -> list[Outcome]:
    """Each job's outcome, in order, with at most `limit` jobs open at a time.

    A job that is still open after a moment is waiting, not computing, and makes room for another.
    Starting all at once would only slow each down, until tests that depend on timing fail.
    """
    open_slots, busy_slots = asyncio.Semaphore(limit), asyncio.Semaphore(_MOST_BUSY)

    async def one(job: Job) -> Outcome:
        async with open_slots:
            async with busy_slots:
                running = asyncio.ensure_future(work(job))
                await asyncio.wait([running], timeout=_BUSY_SECONDS)
            return await running

    return await asyncio.gather(*map(one, jobs))
