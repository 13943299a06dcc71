"""Look into and edit what a hook is given: JSON, protobuf messages, errors and streams."""

import asyncio
from collections.abc import Iterator
from typing import Any, TypeVar

import httpx
from a2a.types import Task, TaskStatusUpdateEvent
from a2a.utils.constants import TERMINAL_TASK_STATES
from a2a.utils.errors import A2AError
from google.protobuf.message import Message as Proto

from acts_tool.core.values import Json, descendants
from acts_tool.live.agent.hooks import Events

ProtoType = TypeVar("ProtoType", bound=Proto)


def objects(value: Json, having: str | None = None) -> list[dict[str, Json]]:
    """Return every object in a JSON value, or those `having` a key. Parents come first."""
    found = [node for _, node in descendants(value) if isinstance(node, dict)]
    return [node for node in found if having is None or having in node]


def within(result: Any, kind: type[ProtoType]) -> Iterator[ProtoType]:
    """Yield every protobuf message of one type in a result, the result itself included."""
    if isinstance(result, kind):
        yield result
    elif isinstance(result, Proto):
        for field, value in result.ListFields():
            if field.message_type:
                for member in [value] if isinstance(value, Proto) else value:
                    yield from within(member, kind)


def clear(result: Any, kind: type[Proto], *fields: str) -> None:
    """Clear fields in every protobuf message of one type in a result."""
    for found in list(within(result, kind)):
        for field in fields:
            found.ClearField(field)


def state_of(event: Any) -> int | None:
    """Return the state in a task or a status update, or None for anything else."""
    return event.status.state if isinstance(event, Task | TaskStatusUpdateEvent) else None


def is_terminal(event: Any) -> bool:
    """Tell whether a task or a status update has a terminal state."""
    return state_of(event) in TERMINAL_TASK_STATES


def swapped(error: A2AError, right: type[A2AError], wrong: type[A2AError]) -> A2AError:
    """Return an error of the type `right` as one of the type `wrong`, and any other as it is."""
    return wrong(error.message) if isinstance(error, right) else error


async def stall_at(events: Events, *states: int) -> Events:
    """Pass on events up to the first in one of these states, then keep the stream open for good."""
    async for event in events:
        yield event
        if state_of(event) in states:
            await asyncio.Event().wait()


def with_body(delivery: httpx.Request, body: Json) -> httpx.Request:
    """Return a copy of a push notification that has another JSON body."""
    headers = {name: value for name, value in delivery.headers.items() if name != "content-length"}
    return httpx.Request(
        "POST", delivery.url, headers=headers, json=body, extensions=delivery.extensions
    )
