"""Stop tasks that may not stop when they are first told to."""

import asyncio
from collections.abc import Iterable
from typing import Any

_MOST_ROUNDS = 10
_ROUND_SECONDS = 0.2


async def cancel_until_done(tasks: Iterable[asyncio.Future[Any]]) -> None:
    """Now and then, the libraries below the agent swallow a cancellation and go on waiting."""
    pending = set(tasks)
    for _ in range(_MOST_ROUNDS):
        if not pending:
            return
        for task in pending:
            task.cancel()
        _, pending = await asyncio.wait(pending, timeout=_ROUND_SECONDS)
