"""Corrections for where the SDK departs from A2A v1.0.1."""

from typing import Any
from uuid import uuid4

import httpx
from a2a.server.context import ServerCallContext
from a2a.server.events.event_queue import QueueShutDown  # type: ignore[attr-defined]
from a2a.server.request_handlers import DefaultRequestHandlerV2
from a2a.types import CancelTaskRequest, SendMessageRequest, Task, TaskState
from a2a.utils import errors

from acts_tool.live.agent.editing import is_terminal
from acts_tool.live.agent.hooks import Events, HandlerCall, Hooks, IncomingRequest
from acts_tool.protocol.actions import SENDS

_NOT_A_STATE = -1


class RaceFreeHandler(DefaultRequestHandlerV2):
    """The SDK's handler, but a cancellation or a message that loses a race is always refused.

    The SDK gets that wrong only now and then, so it cannot be listed as a known departure.
    """

    async def on_message_send(self, params: SendMessageRequest, context: ServerCallContext) -> Any:
        try:
            return await super().on_message_send(params, context)
        except QueueShutDown:
            raise errors.UnsupportedOperationError("The task has just ended") from None

    async def on_cancel_task(self, params: CancelTaskRequest, context: ServerCallContext) -> Any:
        task = await super().on_cancel_task(params, context)
        if task and is_terminal(task) and task.status.state != TaskState.TASK_STATE_CANCELED:
            raise errors.TaskNotCancelableError("The task ended before it could be canceled")
        return task


class Corrections(Hooks):
    """The corrections of the profile `corrected`."""

    def http_request(self, request: IncomingRequest) -> None:
        request.headers.setdefault("a2a-version", request.query.get("A2A-Version", ""))
        status = request.params.get("status")
        if isinstance(status, str) and status not in TaskState.keys():  # noqa: SIM118
            # The SDK drops a name that it does not know, but keeps a number.
            request.params["status"] = _NOT_A_STATE

    def before(self, call: HandlerCall) -> None:
        if call.context.state["headers"].get("a2a-version", "").split(".")[:2] != ["1", "0"]:
            raise errors.VersionNotSupportedError("This interface serves A2A 1.0 alone")
        if call.operation == "list_tasks" and call.params.status not in TaskState.values():
            raise errors.InvalidParamsError("`status` is not a task state")
        if call.operation == "create_push_config":
            call.params.id = call.params.id or str(uuid4())
        parts = call.params.message.parts if call.operation in SENDS else ()
        if not all(part.WhichOneof("content") for part in parts):
            raise errors.InvalidParamsError("A part has no content")

    async def stream(self, call: HandlerCall, events: Events) -> Events:
        task = await call.task() if call.task_id else None
        first = await anext(events)
        if task and not isinstance(first, Task):
            if call.params.configuration.HasField("history_length"):
                task.ClearField("history")
            yield task
        yield first
        async for event in events:
            yield event

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        request.headers["Content-Type"] = "application/a2a+json"
        return [request]
