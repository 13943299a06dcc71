"""Variants in streams and push notifications."""

import asyncio
import json
from collections.abc import AsyncIterator
from copy import deepcopy
from typing import Any
from uuid import uuid4

import httpx
from a2a.types import Task, TaskPushNotificationConfig, TaskState, TaskStatusUpdateEvent
from a2a.utils.errors import InvalidParamsError, UnsupportedOperationError

from acts_tool.core.hosts import is_loopback
from acts_tool.live.agent.hooks import (
    CAPABLE,
    PUSH_CONFIGS,
    REGISTRATIONS,
    STREAMS,
    HandlerCall,
    Variant,
    is_terminal,
    state_of,
    with_body,
    within,
)


class _Capable(Variant):
    profiles = CAPABLE


class OneStreamPerTask(_Capable):
    """Refuses a subscriber while the task has another."""

    section = "3.5.2"
    operations = ("subscribe_to_task",)

    def __init__(self) -> None:
        self._served: set[str] = set()

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        if call.task_id in self._served:
            raise UnsupportedOperationError("The task has a stream already")
        self._served.add(call.task_id)
        try:
            async for event in events:
                yield event
        finally:
            self._served.remove(call.task_id)


class EndsWithSnapshot(_Capable):
    """Sends the task once more before it closes a stream."""

    section = "11.7"
    operations = STREAMS

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            yield event
            if isinstance(event, TaskStatusUpdateEvent) and is_terminal(event):
                task = await call.task(event.task_id)
                task.ClearField("history")
                yield task


class StartsWorking(_Capable):
    """Opens a stream with a task that is working already, and does not say so again."""

    section = "3.1.2"
    operations = ("send_streaming_message",)

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            if isinstance(event, Task):
                event = deepcopy(event)
                event.status.state = TaskState.TASK_STATE_WORKING
            elif state_of(event) == TaskState.TASK_STATE_WORKING:
                continue
            yield event


class ClosesWhenInterrupted(_Capable):
    """Closes a subscription as soon as its task waits for input."""

    section = "11.7"
    operations = ("subscribe_to_task",)

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            yield event
            if state_of(event) == TaskState.TASK_STATE_INPUT_REQUIRED:
                return


class StaysOpenForAuthorization(_Capable):
    """Keeps a stream open while its task awaits authorization."""

    section = "7.6.1"
    operations = ("send_streaming_message",)

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            yield event
            if state_of(event) == TaskState.TASK_STATE_AUTH_REQUIRED:
                await asyncio.Event().wait()


class RefusesLoopbackWebhooks(_Capable):
    """Refuses a webhook on loopback."""

    section = "13.2"
    operations = REGISTRATIONS

    def before(self, call: HandlerCall) -> None:
        for config in within(call.params, TaskPushNotificationConfig):
            if is_loopback(httpx.URL(config.url).host):
                raise InvalidParamsError("A webhook may not be on loopback")


class AssignsConfigIds(_Capable):
    """Chooses the id of every push config itself, and never shows its secrets."""

    section = "3.1.7"
    operations = PUSH_CONFIGS

    def before(self, call: HandlerCall) -> None:
        if call.operation == "create_push_config":
            call.params.id = str(uuid4())

    async def after(self, call: HandlerCall, result: Any) -> None:
        for config in within(result, TaskPushNotificationConfig):
            config.ClearField("token")
            if config.HasField("authentication"):
                config.authentication.ClearField("credentials")


class PagesPushConfigs(_Capable):
    """Lists one push config on a page."""

    section = "3.1.9"
    operations = ("list_push_configs",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        start = int(call.params.page_token) if call.params.page_token.isdecimal() else 0
        result.next_page_token = str(start + 1) if start + 1 < len(result.configs) else ""
        del result.configs[start + 1 :]
        del result.configs[:start]


class DeliversTwice(_Capable):
    """Sends every notification twice."""

    section = "4.3.3"
    operations = REGISTRATIONS

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        return [request, request]


class DeliversOutcomeOnly(_Capable):
    """Notifies a webhook only of how a turn ends, and with the task, not with an update."""

    section = "4.3.3"
    operations = REGISTRATIONS

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        update = json.loads(request.content).get("statusUpdate")
        if not update or update["status"]["state"] == "TASK_STATE_WORKING":
            return []
        task = {"id": update["taskId"], "contextId": update["contextId"]}
        return [with_body(request, {"task": task | {"status": update["status"]}})]
