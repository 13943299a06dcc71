"""Faults in a message's stream, in subscriptions, and between the streams of one task."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, ClassVar

from a2a.types import (
    Message,
    Task,
    TaskArtifactUpdateEvent,
    TaskState,
    TaskStatus,
    TaskStatusUpdateEvent,
)
from a2a.utils.errors import A2AError, TaskNotFoundError, UnsupportedOperationError

from acts_tool.core.values import Json
from acts_tool.live.agent.faults.kinds import DropsFields, EditsJson, HidesError, SwapsError
from acts_tool.live.agent.hooks import (
    HTTP,
    STREAMS,
    HandlerCall,
    Names,
    SeededFault,
    is_terminal,
    state_of,
)


class _InStream(SeededFault):
    operations: ClassVar[Names] = ("send_streaming_message",)


class _DropsEventFields(DropsFields):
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

    requirements: ClassVar[Names] = ("stream.task-first",)

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            if not isinstance(event, Task):
                yield event


class StreamNeverCloses(_InStream):
    """Keeps a message's stream open after the task has finished."""

    requirements: ClassVar[Names] = ("stream.closes-at-terminal", "rest.stream-ends")

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            yield event
            if is_terminal(event):
                await asyncio.Event().wait()


class StreamEndsEarly(_InStream):
    """Closes a message's stream without the task's last update."""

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

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            if isinstance(event, Task):
                self.seen.add(event.id)
            elif is_terminal(event):
                self.seen.discard(event.task_id)
            yield event

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.operation == "get_task" and result.id in self.seen:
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


class _InSubscription(SeededFault):
    operations: ClassVar[Names] = ("subscribe_to_task",)


class SubscribeSkipsTask(StreamSkipsTask):
    """Starts a subscription with an update, not with the task."""

    requirements = ("subscribe.task-first",)
    operations = ("subscribe_to_task",)


class SubscribeNeverCloses(StreamNeverCloses):
    """Keeps a subscription open after the task has finished."""

    requirements = ("subscribe.closes-at-terminal",)
    operations = ("subscribe_to_task",)


class SubscribesToFinishedTask(HidesError):
    """Accepts a subscription to a finished task."""

    requirements = ("subscribe.terminal-task-refused",)
    operations = ("subscribe_to_task",)
    right = UnsupportedOperationError


class FinishedTaskNotFound(SwapsError):
    """Tells the subscriber of a finished task that there is no such task."""

    requirements = ("subscribe.terminal-task-refused",)
    report = "https://github.com/a2aproject/a2a-rs/issues/269"
    operations = ("subscribe_to_task",)
    right, wrong = UnsupportedOperationError, TaskNotFoundError


class StreamErrorsAreInternal(SwapsError):
    """Turns the error of a stream into an internal error."""

    requirements = ("subscribe.unknown-task-not-found", "stream.unknown-task-not-found")
    report = "https://github.com/a2aproject/a2a-dotnet/pull/337"
    operations = STREAMS
    right = A2AError


class WaitingTaskRefusesSubscriber(_InSubscription):
    """Refuses a subscription to a task that waits for input."""

    requirements = ("subscribe.any-live-task", "subscribe.task-first")
    report = "https://github.com/a2aproject/a2a-js/pull/542"

    async def after(self, call: HandlerCall, result: Any) -> None:
        if isinstance(result, Task) and state_of(result) == TaskState.TASK_STATE_INPUT_REQUIRED:
            raise UnsupportedOperationError("The task is not running")


class SubscriptionEndsAtSnapshot(_InSubscription):
    """Closes a subscription after its first event."""

    requirements = ("subscribe.any-live-task", "subscribe.closes-at-terminal")
    report = "https://github.com/a2aproject/a2a-java/issues/754"

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        yield await anext(events)


class ResubscriptionHangs(_InSubscription):
    """Sends no updates to the subscriber of a task that a stream started."""

    requirements = ("subscribe.any-live-task", "events.task-outlives-stream", "events.broadcast")
    report = "https://github.com/a2aproject/a2a-dotnet/issues/340"
    operations = STREAMS

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            if call.operation == "send_streaming_message" and isinstance(event, Task):
                self.seen.add(event.id)
            yield event
            if call.operation == "subscribe_to_task" and call.task_id in self.seen:
                await asyncio.Event().wait()


class SubscriberHearsOtherTasks(_InSubscription):
    """Sends a subscriber the updates of other tasks too."""

    requirements = ("events.status-names-task",)

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            if is_terminal(event):
                working = TaskStatus(state=TaskState.TASK_STATE_WORKING)
                yield TaskStatusUpdateEvent(task_id="other", context_id="other", status=working)
            yield event


class OnlyFirstStreamServed(_InSubscription):
    """Sends no updates to a subscriber while the task has another."""

    requirements = ("events.broadcast", "events.same-for-all")

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        yield await anext(events)
        if call.task_id in self.seen:
            return
        self.seen.add(call.task_id)
        try:
            async for event in events:
                yield event
        finally:
            self.seen.remove(call.task_id)


class ClosingStreamClosesOthers(_InSubscription):
    """Ends a task's other subscriptions, without their updates, once one is dropped."""

    requirements = ("events.close-is-private",)

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        try:
            yield await anext(events)
            async for event in events:
                if call.task_id in self.seen:
                    return
                yield event
        except (asyncio.CancelledError, GeneratorExit):
            self.seen.add(call.task_id)
            raise


class StreamLabelledAsJson(_InStream):
    """Labels a stream as `application/json`, not `text/event-stream`."""

    requirements = ("jsonrpc.stream-is-sse", "rest.stream-is-sse")
    bindings = HTTP
    operations = STREAMS

    def stream_headers(self, headers: dict[str, str]) -> None:
        headers["content-type"] = "application/json"
