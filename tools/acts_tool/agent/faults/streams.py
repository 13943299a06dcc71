"""Faults in streams."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from a2a.types import (
    AgentCard,
    Message,
    Task,
    TaskStatusUpdateEvent,
)
from a2a.utils.constants import TERMINAL_TASK_STATES
from a2a.utils.errors import (
    A2AError,
    UnsupportedOperationError,
)

from acts_tool.agent.hooks import (
    CAPABLE,
    STREAMS,
    Call,
    SeededFault,
)


def _is_terminal(event: Any) -> bool:
    return isinstance(event, TaskStatusUpdateEvent) and event.status.state in TERMINAL_TASK_STATES


class StreamSkipsTask(SeededFault):
    """Starts a message's stream with an update, not with the task."""

    section = "3.1.2"
    profiles = CAPABLE
    operations = ("send_streaming_message",)

    async def stream(self, call: Call, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            if not isinstance(event, Task):
                yield event


class StreamNeverCloses(SeededFault):
    """Keeps a message's stream open after the task has finished."""

    section = "3.1.2"
    profiles = CAPABLE
    operations = ("send_streaming_message",)

    async def stream(self, call: Call, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            yield event
            if _is_terminal(event):
                await asyncio.Event().wait()


class StreamEndsEarly(SeededFault):
    """Closes a message's stream without the task's last update."""

    section = "3.1.2"
    profiles = CAPABLE
    operations = ("send_streaming_message",)

    async def stream(self, call: Call, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            if not _is_terminal(event):
                yield event


class MessageStreamRepeats(SeededFault):
    """Sends two messages on a message-only stream."""

    section = "3.1.2"
    profiles = CAPABLE
    operations = ("send_streaming_message",)

    async def stream(self, call: Call, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            yield event
            if isinstance(event, Message):
                yield event


class SubscribeSkipsTask(StreamSkipsTask):
    """Starts a subscription with an update, not with the task."""

    section = "3.1.6"
    operations = ("subscribe_to_task",)


class SubscribeNeverCloses(StreamNeverCloses):
    """Keeps a subscription open after the task has finished."""

    section = "3.1.6"
    operations = ("subscribe_to_task",)


class SubscribesToFinishedTask(SeededFault):
    """Accepts a subscription to a finished task."""

    section = "3.1.6"
    profiles = CAPABLE
    operations = ("subscribe_to_task",)

    async def refused(self, call: Call, error: A2AError) -> Any:
        if not (
            isinstance(error, UnsupportedOperationError)
            and call.handler.agent_card.capabilities.streaming
        ):
            raise error
        return await call.task(call.params.id)


class UndeclaredStreaming(SeededFault):
    """Streams though its card says that it does not."""

    section = "3.3.4"
    profiles = ("reduced",)
    operations = STREAMS

    def enforced_card(self, card: AgentCard) -> None:
        card.capabilities.streaming = True


class ReordersStream(SeededFault):
    """Sends a task's updates in reverse order."""

    section = "3.5.2"
    profiles = CAPABLE
    operations = STREAMS

    async def stream(self, call: Call, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        yield await anext(events)
        for event in reversed([event async for event in events]):
            yield event


class OnlyFirstStreamServed(SeededFault):
    """Sends no updates to a subscriber while the task has another."""

    section = "3.5.2"
    profiles = CAPABLE
    operations = ("subscribe_to_task",)

    def __init__(self) -> None:
        self._served: set[str] = set()

    async def stream(self, call: Call, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        yield await anext(events)
        if call.params.id in self._served:
            return
        self._served.add(call.params.id)
        try:
            async for event in events:
                yield event
        finally:
            self._served.remove(call.params.id)


class ClosingStreamClosesOthers(SeededFault):
    """Ends a task's other subscriptions, without their updates, once one is dropped."""

    section = "3.5.2"
    profiles = CAPABLE
    operations = ("subscribe_to_task",)

    def __init__(self) -> None:
        self._dropped: set[str] = set()

    async def stream(self, call: Call, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        try:
            yield await anext(events)
            async for event in events:
                if call.params.id in self._dropped:
                    return
                yield event
        except (asyncio.CancelledError, GeneratorExit):
            self._dropped.add(call.params.id)
            raise
