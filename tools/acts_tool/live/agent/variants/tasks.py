"""Variants in how tasks are kept, listed and updated, and in the form of replies."""

import asyncio
import json
from collections.abc import AsyncIterator
from copy import deepcopy
from typing import Any, ClassVar
from uuid import uuid4

import httpx
from a2a.types import (
    Artifact,
    Part,
    Task,
    TaskPushNotificationConfig,
    TaskState,
    TaskStatus,
    TaskStatusUpdateEvent,
)
from a2a.utils.errors import (
    A2AError,
    InvalidParamsError,
    TaskNotCancelableError,
    TaskNotFoundError,
    UnsupportedOperationError,
)

from acts_tool.core.hosts import is_loopback
from acts_tool.live.agent.behaviors import first_text
from acts_tool.live.agent.hooks import (
    CAPABLE,
    HTTP,
    PUSH_CONFIGS,
    REGISTRATIONS,
    SENDS,
    STREAMS,
    HandlerCall,
    Names,
    OutgoingReply,
    Variant,
    is_terminal,
    objects,
    state_of,
    with_body,
    within,
)


class RepliesWithMessages(Variant):
    """Answers plain text with a message, not a task."""

    section = "3.1.1"
    operations = SENDS

    def before(self, call: HandlerCall) -> None:
        text = first_text(call.params.message)
        if text and not text.startswith("tck-") and not call.task_id:
            call.params.message.parts.insert(0, Part(text="tck-message-response"))


class RejectsWithError(Variant):
    """Acts out `tck-reject-task` with an error, as ACTS words it."""

    section = "3.1.1"
    operations = SENDS

    def before(self, call: HandlerCall) -> None:
        if first_text(call.params.message).startswith("tck-reject-task"):
            raise UnsupportedOperationError("The task is rejected")


class NoStatusMessages(Variant):
    """Asks for input without a status message."""

    section = "4.1.2"

    async def after(self, call: HandlerCall, result: Any) -> None:
        for status in within(result, TaskStatus):
            if status.state == TaskState.TASK_STATE_INPUT_REQUIRED:
                status.ClearField("message")


class NoHistoryOrTimestamps(Variant):
    """Keeps no history, and gives a status no timestamp."""

    section = "3.7"

    async def after(self, call: HandlerCall, result: Any) -> None:
        for task in within(result, Task):
            task.ClearField("history")
        for status in within(result, TaskStatus):
            status.ClearField("timestamp")


class ShortHistory(Variant):
    """Returns the latest message at most, and timestamps in whole seconds."""

    section = "3.2.4"

    async def after(self, call: HandlerCall, result: Any) -> None:
        for task in within(result, Task):
            del task.history[:-1]
        for status in within(result, TaskStatus):
            status.timestamp.nanos = 0


class RefusesClientContext(Variant):
    """Refuses a `contextId` that it did not make."""

    section = "3.4.1"
    operations = SENDS

    def __init__(self) -> None:
        self._known = {""}

    def before(self, call: HandlerCall) -> None:
        if call.params.message.context_id not in self._known:
            raise InvalidParamsError("There is no such context")

    async def after(self, call: HandlerCall, result: Any) -> None:
        self._known.add(result.context_id)


class JoinsChunks(Variant):
    """Calls every task's artifact `result`, and stores text chunks as one part."""

    section = "4.1.7"

    async def after(self, call: HandlerCall, result: Any) -> None:
        for artifact in within(result, Artifact):
            artifact.artifact_id = "result"
            if len(artifact.parts) > 1:
                artifact.parts[0].text = "".join(part.text for part in artifact.parts)
                del artifact.parts[1:]


class CancelsLater(Variant):
    """Answers a cancellation while the task is still working."""

    section = "3.1.5"
    operations = ("cancel_task",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        result.status.state = TaskState.TASK_STATE_WORKING


class CancelsTwice(Variant):
    """Answers a second cancellation with the canceled task."""

    section = "3.3.1"
    operations = ("cancel_task",)

    async def refused(self, call: HandlerCall, error: A2AError) -> Any:
        if isinstance(error, TaskNotCancelableError):
            task = await call.task()
            if task.status.state == TaskState.TASK_STATE_CANCELED:
                return task
        raise error


class PurgesCanceledTasks(Variant):
    """Forgets a task once it is canceled."""

    section = "3.3.1"

    def before(self, call: HandlerCall) -> None:
        if call.task_id in self.seen:
            raise TaskNotFoundError

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.operation == "cancel_task":
            self.seen.add(call.task_id)


class ShortPages(Variant):
    """Lists one task on a page, whatever size is asked for."""

    section = "3.1.4"
    operations = ("list_tasks",)

    def before(self, call: HandlerCall) -> None:
        if 0 < call.params.page_size <= 100 or not call.params.HasField("page_size"):
            call.params.page_size = 1


_MORE_DETAIL = {"@type": "type.googleapis.com/google.rpc.Help", "links": []}
_CREATED = 201


class _OverHttp(Variant):
    bindings: ClassVar[Names] = HTTP


class WritesDefaults(_OverHttp):
    """Writes out fields that are at their default, as ProtoJSON allows."""

    section = "5.7"

    def http_reply(self, reply: OutgoingReply) -> None:
        for node in objects(reply.result):
            if "messageId" in node:
                node.update({"taskId": "", "extensions": [], "referenceTaskIds": []} | node)
            elif "artifact" in node:
                node.update({"append": False, "lastChunk": False} | node)
            elif "status" in node and "id" in node:
                node.setdefault("history", [])
                if reply.request.operation != "list_tasks":
                    node.setdefault("artifacts", [])


class TerseJsonrpcErrors(_OverHttp):
    """Sends JSON-RPC errors without `data`, and all with status 200."""

    section = "9.5"
    bindings = ("jsonrpc",)

    def http_reply(self, reply: OutgoingReply) -> None:
        reply.error.pop("data", None)
        reply.status = 200


class JsonrpcErrorsWithStatus(_OverHttp):
    """Sends JSON-RPC errors with the HTTP status 400, or 404 for what is not found."""

    section = "9.5"
    bindings = ("jsonrpc",)

    def http_reply(self, reply: OutgoingReply) -> None:
        if reply.error and reply.status == 200:
            reply.status = 404 if reply.error["code"] in (-32001, -32601) else 400


class MoreErrorDetails(_OverHttp):
    """Puts another detail before an error's ErrorInfo."""

    section = "11.6"

    def http_reply(self, reply: OutgoingReply) -> None:
        for key in reply.error.keys() & {"data", "details"}:
            reply.error[key].insert(0, _MORE_DETAIL)


class PlainRest(_OverHttp):
    """Labels its HTTP+JSON replies as `application/json`, and a new push config as created."""

    section = "11.1"
    bindings = ("rest",)

    def http_reply(self, reply: OutgoingReply) -> None:
        reply.headers["content-type"] = "application/json; charset=utf-8"
        if reply.request.operation == "create_push_config" and not reply.error:
            reply.status = _CREATED


class _Capable(Variant):
    profiles = CAPABLE


class OneStreamPerTask(_Capable):
    """Refuses a subscriber while the task has another."""

    section = "3.5.2"
    operations = ("subscribe_to_task",)

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        if call.task_id in self.seen:
            raise UnsupportedOperationError("The task has a stream already")
        self.seen.add(call.task_id)
        try:
            async for event in events:
                yield event
        finally:
            self.seen.remove(call.task_id)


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
