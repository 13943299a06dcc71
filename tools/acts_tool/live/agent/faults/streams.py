"""Faults in the stream of a message."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, ClassVar

from a2a.types import Message, Task, TaskArtifactUpdateEvent, TaskState, TaskStatusUpdateEvent
from a2a.utils.errors import UnsupportedOperationError

from acts_tool.core.values import Json
from acts_tool.live.agent.faults.kinds import DropsFields, EditsJson
from acts_tool.live.agent.hooks import CAPABLE, STREAMS, HandlerCall, Names, SeededFault
from acts_tool.live.agent.reply_parts import is_terminal, state_of


class _InStream(SeededFault):
    profiles = CAPABLE
    operations: ClassVar[Names] = ("send_streaming_message",)


class _DropsEventFields(DropsFields):
    profiles = CAPABLE
    operations = STREAMS


class StreamingNotImplemented(_InStream):
    """Declares streaming, and opens no stream for a message."""

    requirements = (
        "stream.opens",
        "jsonrpc.stream-is-sse",
        "rest.stream-is-sse",
        "rest.message-routes",
    )

    def before(self, call: HandlerCall) -> None:
        raise UnsupportedOperationError("Not implemented")


class StreamSkipsTask(_InStream):
    """Starts a message's stream with an update, not with the task."""

    section = "3.1.2"
    requirements: ClassVar[Names] = ("stream.task-first",)

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            if not isinstance(event, Task):
                yield event


class StreamNeverCloses(_InStream):
    """Keeps a message's stream open after the task has finished."""

    section = "3.1.2"
    requirements: ClassVar[Names] = ("stream.closes-at-terminal", "rest.stream-ends")

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            yield event
            if is_terminal(event):
                await asyncio.Event().wait()


class StreamEndsEarly(_InStream):
    """Closes a message's stream without the task's last update."""

    section = "3.1.2"
    requirements = ("stream.closes-at-terminal",)

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            if not is_terminal(event):
                yield event


class StreamHidesInterruption(_InStream):
    """Closes a message's stream without saying that the task needs input."""

    requirements = ("rest.stream-ends", "stream.prompt-updates")
    report = "https://github.com/topcheer/ggcode/issues/1073"

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            if state_of(event) != TaskState.TASK_STATE_INPUT_REQUIRED:
                yield event


class StreamHeldBack(_InStream):
    """Sends a message's events only once they are all there."""

    requirements = ("stream.prompt-updates",)

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        for event in [event async for event in events]:
            yield event


class MessageStreamRepeats(_InStream):
    """Sends two messages on a message-only stream."""

    section = "3.1.2"
    requirements = ("stream.message-alone",)

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            yield event
            if isinstance(event, Message):
                yield event


class TaskStreamHoldsMessage(_InStream):
    """Sends a bare message in the stream of a task."""

    requirements = ("stream.one-of-two-patterns",)

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            if is_terminal(event):
                yield event.status.message
            yield event


class ReordersStream(_InStream):
    """Sends a task's updates in reverse order."""

    section = "3.5.2"
    requirements = ("events.in-order",)
    operations = STREAMS

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        yield await anext(events)
        for event in reversed([event async for event in events]):
            yield event


class DisconnectCancelsTask(_InStream):
    """Cancels a task when the client of its stream goes away."""

    requirements = ("events.task-outlives-stream",)
    report = "https://github.com/a2aproject/a2a-python/issues/296"
    operations = (*STREAMS, "get_task")

    def __init__(self) -> None:
        self._abandoned: set[str] = set()

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            if isinstance(event, Task):
                self._abandoned.add(event.id)
            elif is_terminal(event):
                self._abandoned.discard(event.task_id)
            yield event

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.operation == "get_task" and result.id in self._abandoned:
            result.status.state = TaskState.TASK_STATE_CANCELED


class StatusUpdateWithoutContext(_DropsEventFields):
    """Leaves `contextId` out of status updates."""

    requirements = ("events.status-names-task",)
    report = "https://github.com/a2aproject/a2a-dotnet/issues/347"
    owner, fields = TaskStatusUpdateEvent, ("context_id",)


class ArtifactUpdateWithoutContext(_DropsEventFields):
    """Leaves `contextId` out of artifact updates."""

    requirements = ("events.artifact-names-task",)
    owner, fields = TaskArtifactUpdateEvent, ("context_id",)


class ChunksWithoutAppend(_DropsEventFields):
    """Does not mark chunks as appended."""

    requirements = ("events.append-extends",)
    owner, fields = TaskArtifactUpdateEvent, ("append",)


class LastChunkReplaces(_InStream):
    """Does not mark the last chunk as appended, so that it replaces the others."""

    requirements = ("events.append-extends",)
    report = "https://github.com/google/adk-python/pull/6686"

    async def after(self, call: HandlerCall, result: Any) -> None:
        if isinstance(result, TaskArtifactUpdateEvent) and result.last_chunk:
            result.append = False


class EveryChunkIsLast(_InStream):
    """Marks every chunk of an artifact as the last."""

    requirements = ("events.last-chunk",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        if isinstance(result, TaskArtifactUpdateEvent):
            result.last_chunk = True


class EventsOfTwoKinds(EditsJson):
    """Sends a task beside each status update, in one event."""

    requirements: ClassVar[Names] = ("stream.one-payload",)
    profiles = CAPABLE
    operations = STREAMS
    key = "statusUpdate"

    def edit(self, node: dict[str, Json]) -> None:
        node["task"] = {"id": node[self.key]["taskId"], "status": node[self.key]["status"]}


class StatusUpdateHasFinal(EventsOfTwoKinds):
    """Writes 0.3's field `final` in status updates."""

    requirements = ("data.same-model",)
    report = "https://github.com/a2aproject/a2a-java/pull/813"

    def edit(self, node: dict[str, Json]) -> None:
        node[self.key]["final"] = False
