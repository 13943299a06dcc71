"""Faults in subscriptions, and between the streams of one task."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, ClassVar

from a2a.types import Task, TaskState, TaskStatus, TaskStatusUpdateEvent
from a2a.utils.errors import A2AError, TaskNotFoundError, UnsupportedOperationError

from acts_tool.live.agent.faults.kinds import HidesError, SwapsError
from acts_tool.live.agent.faults.streams import StreamNeverCloses, StreamSkipsTask
from acts_tool.live.agent.hooks import CAPABLE, STREAMS, HandlerCall, Names, SeededFault
from acts_tool.live.agent.reply_parts import is_terminal, state_of


class _InSubscription(SeededFault):
    profiles = CAPABLE
    operations: ClassVar[Names] = ("subscribe_to_task",)


class SubscribeSkipsTask(StreamSkipsTask):
    """Starts a subscription with an update, not with the task."""

    section = "3.1.6"
    requirements = ("subscribe.task-first",)
    operations = ("subscribe_to_task",)


class SubscribeNeverCloses(StreamNeverCloses):
    """Keeps a subscription open after the task has finished."""

    section = "3.1.6"
    requirements = ("subscribe.closes-at-terminal",)
    operations = ("subscribe_to_task",)


class SubscribesToFinishedTask(HidesError):
    """Accepts a subscription to a finished task."""

    section = "3.1.6"
    requirements = ("subscribe.terminal-task-refused",)
    profiles = CAPABLE
    operations = ("subscribe_to_task",)
    right = UnsupportedOperationError


class FinishedTaskNotFound(SwapsError):
    """Tells the subscriber of a finished task that there is no such task."""

    requirements = ("subscribe.terminal-task-refused",)
    report = "https://github.com/a2aproject/a2a-rs/issues/269"
    profiles = CAPABLE
    operations = ("subscribe_to_task",)
    right, wrong = UnsupportedOperationError, TaskNotFoundError


class StreamErrorsAreInternal(SwapsError):
    """Turns the error of a stream into an internal error."""

    requirements = ("subscribe.unknown-task-not-found", "stream.unknown-task-not-found")
    report = "https://github.com/a2aproject/a2a-dotnet/pull/337"
    profiles = CAPABLE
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

    requirements = ("subscribe.any-live-task", "events.task-outlives-stream")
    report = "https://github.com/a2aproject/a2a-dotnet/issues/340"
    operations = STREAMS

    def __init__(self) -> None:
        self._streamed: set[str] = set()

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            if call.operation == "send_streaming_message" and isinstance(event, Task):
                self._streamed.add(event.id)
            yield event
            if call.operation == "subscribe_to_task" and call.task_id in self._streamed:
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

    section = "3.5.2"
    requirements = ("events.broadcast", "events.same-for-all")

    def __init__(self) -> None:
        self._served: set[str] = set()

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        yield await anext(events)
        if call.task_id in self._served:
            return
        self._served.add(call.task_id)
        try:
            async for event in events:
                yield event
        finally:
            self._served.remove(call.task_id)


class ClosingStreamClosesOthers(_InSubscription):
    """Ends a task's other subscriptions, without their updates, once one is dropped."""

    section = "3.5.2"
    requirements = ("events.close-is-private",)

    def __init__(self) -> None:
        self._dropped: set[str] = set()

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        try:
            yield await anext(events)
            async for event in events:
                if call.task_id in self._dropped:
                    return
                yield event
        except (asyncio.CancelledError, GeneratorExit):
            self._dropped.add(call.task_id)
            raise
