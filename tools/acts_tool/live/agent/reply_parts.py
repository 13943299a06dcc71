"""Find things in a reply, for the hooks that edit it."""

from collections.abc import Iterator
from typing import Any, TypeVar

import httpx
from a2a.types import Task, TaskStatusUpdateEvent
from a2a.utils.constants import TERMINAL_TASK_STATES
from google.protobuf.message import Message as Proto

from acts_tool.core.values import Json, descendants

Kind = TypeVar("Kind", bound=Proto)


def objects(value: Json) -> list[dict[str, Json]]:
    """Every object in a JSON value, parents first."""
    return [node for _, node in descendants(value) if isinstance(node, dict)]


def within(result: Any, kind: type[Kind]) -> Iterator[Kind]:
    """Every protobuf message of that kind in a result, which may itself be one."""
    if isinstance(result, kind):
        yield result
    elif isinstance(result, Proto):
        for field, value in result.ListFields():
            if field.message_type:
                for member in [value] if isinstance(value, Proto) else value:
                    yield from within(member, kind)


def state_of(event: Any) -> int | None:
    return event.status.state if isinstance(event, Task | TaskStatusUpdateEvent) else None


def is_terminal(event: Any) -> bool:
    return state_of(event) in TERMINAL_TASK_STATES


def with_body(delivery: httpx.Request, body: Json) -> httpx.Request:
    headers = {name: value for name, value in delivery.headers.items() if name != "content-length"}
    return httpx.Request(
        "POST", delivery.url, headers=headers, json=body, extensions=delivery.extensions
    )
