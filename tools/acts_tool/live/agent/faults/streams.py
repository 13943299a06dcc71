"""Faults in a message's stream, in subscriptions, and between the streams of one task."""

import asyncio
from typing import Any

from a2a import types
from a2a.types import Message, Task, TaskState, TaskStatus
from a2a.utils.constants import TERMINAL_TASK_STATES
from a2a.utils.errors import A2AError, InternalError, TaskNotFoundError, UnsupportedOperationError

from acts_tool.live.agent.editing import clear, is_terminal, objects, stall_at, state_of, swapped
from acts_tool.live.agent.hooks import Events, HandlerCall, OutgoingReply
from acts_tool.live.agent.registry import CAPABLE, HTTP, SeededFault, fault, reported_in
from acts_tool.protocol.actions import STREAMS


@fault.before(
    "stream.opens",
    "jsonrpc.stream-is-sse",
    "rest.stream-is-sse",
    "rest.message-routes",
    on="send_streaming_message",
)
def streaming_not_implemented(call: HandlerCall) -> None:
    """Declares streaming, and opens no stream for a message."""
    raise UnsupportedOperationError("Not implemented")


@fault.stream("stream.task-first", on="send_streaming_message")
def stream_skips_task(call: HandlerCall, events: Events) -> Events:
    """Starts a message's stream with an update, not with the task."""
    return (event async for event in events if not isinstance(event, Task))


@fault.stream("stream.closes-at-terminal", "rest.stream-ends", on="send_streaming_message")
def stream_never_closes(call: HandlerCall, events: Events) -> Events:
    """Keeps a message's stream open after the task has finished."""
    return stall_at(events, *TERMINAL_TASK_STATES)


@fault.stream("stream.closes-at-terminal", on="send_streaming_message")
def stream_ends_early(call: HandlerCall, events: Events) -> Events:
    """Closes a message's stream without the task's last update."""
    return (event async for event in events if not is_terminal(event))


@reported_in("https://github.com/topcheer/ggcode/issues/1073")
@fault.stream("rest.stream-ends", "stream.prompt-updates", on="send_streaming_message")
def stream_hides_interruption(call: HandlerCall, events: Events) -> Events:
    """Closes a message's stream without saying that the task needs input."""
    needs_input = TaskState.TASK_STATE_INPUT_REQUIRED
    return (event async for event in events if state_of(event) != needs_input)


@fault.stream("stream.prompt-updates", on="send_streaming_message")
async def stream_held_back(call: HandlerCall, events: Events) -> Events:
    """Sends a message's events only once they are all there."""
    for event in [event async for event in events]:
        yield event


@fault.stream("stream.message-alone", on="send_streaming_message")
async def message_stream_repeats(call: HandlerCall, events: Events) -> Events:
    """Sends two messages on a message-only stream."""
    async for event in events:
        yield event
        if isinstance(event, Message):
            yield event


@fault.stream("stream.one-of-two-patterns", on="send_streaming_message")
async def task_stream_holds_message(call: HandlerCall, events: Events) -> Events:
    """Sends a bare message in the stream of a task."""
    async for event in events:
        if is_terminal(event):
            yield event.status.message
        yield event


@fault.stream("events.in-order", on=STREAMS)
async def reorders_stream(call: HandlerCall, events: Events) -> Events:
    """Sends a task's updates in reverse order."""
    yield await anext(events)
    for event in reversed([event async for event in events]):
        yield event


@reported_in("https://github.com/a2aproject/a2a-python/issues/296")
@fault("events.task-outlives-stream", on=(*STREAMS, "get_task"), profiles=CAPABLE)
class DisconnectCancelsTask(SeededFault):
    """Cancels a task when the client of its stream goes away."""

    async def stream(self, call: HandlerCall, events: Events) -> Events:
        async for event in events:
            if isinstance(event, Task):
                self.seen.add(event.id)
            elif is_terminal(event):
                self.seen.discard(event.task_id)
            yield event

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.operation == "get_task" and result.id in self.seen:
            result.status.state = TaskState.TASK_STATE_CANCELED


@reported_in("https://github.com/a2aproject/a2a-dotnet/issues/347")
@fault.after("events.status-names-task", on=STREAMS)
async def status_update_without_context(call: HandlerCall, result: Any) -> None:
    """Leaves `contextId` out of status updates."""
    clear(result, types.TaskStatusUpdateEvent, "context_id")


@fault.after("events.artifact-names-task", on=STREAMS)
async def artifact_update_without_context(call: HandlerCall, result: Any) -> None:
    """Leaves `contextId` out of artifact updates."""
    clear(result, types.TaskArtifactUpdateEvent, "context_id")


@fault.after("events.append-extends", on=STREAMS)
async def chunks_without_append(call: HandlerCall, result: Any) -> None:
    """Does not mark chunks as appended."""
    clear(result, types.TaskArtifactUpdateEvent, "append")


@reported_in("https://github.com/google/adk-python/pull/6686")
@fault.after("events.append-extends", on="send_streaming_message")
async def last_chunk_replaces(call: HandlerCall, result: Any) -> None:
    """Does not mark the last chunk as appended, so that it replaces the others."""
    if isinstance(result, types.TaskArtifactUpdateEvent) and result.last_chunk:
        result.append = False


@fault.after("events.last-chunk", on="send_streaming_message")
async def every_chunk_is_last(call: HandlerCall, result: Any) -> None:
    """Marks every chunk of an artifact as the last."""
    if isinstance(result, types.TaskArtifactUpdateEvent):
        result.last_chunk = True


@fault.http_reply("stream.one-payload", on=STREAMS, over=HTTP)
def events_of_two_kinds(reply: OutgoingReply) -> None:
    """Sends a task beside each status update, in one event."""
    for node in objects(reply.body, having="statusUpdate"):
        update = node["statusUpdate"]
        node["task"] = {"id": update["taskId"], "status": update["status"]}


@reported_in("https://github.com/a2aproject/a2a-java/pull/813")
@fault.http_reply("data.same-model", on=STREAMS, over=HTTP)
def status_update_has_final(reply: OutgoingReply) -> None:
    """Writes 0.3's field `final` in status updates."""
    for node in objects(reply.body, having="statusUpdate"):
        node["statusUpdate"]["final"] = False


@fault.stream("subscribe.task-first", on="subscribe_to_task")
def subscribe_skips_task(call: HandlerCall, events: Events) -> Events:
    """Starts a subscription with an update, not with the task."""
    return (event async for event in events if not isinstance(event, Task))


@fault.stream("subscribe.closes-at-terminal", on="subscribe_to_task")
def subscribe_never_closes(call: HandlerCall, events: Events) -> Events:
    """Keeps a subscription open after the task has finished."""
    return stall_at(events, *TERMINAL_TASK_STATES)


@fault.refused("subscribe.terminal-task-refused", on="subscribe_to_task")
async def subscribes_to_finished_task(call: HandlerCall, error: A2AError) -> Any:
    """Accepts a subscription to a finished task."""
    if isinstance(error, UnsupportedOperationError):
        return await call.task()
    raise error


@reported_in("https://github.com/a2aproject/a2a-rs/issues/269")
@fault.refused("subscribe.terminal-task-refused", on="subscribe_to_task")
async def finished_task_not_found(call: HandlerCall, error: A2AError) -> Any:
    """Tells the subscriber of a finished task that there is no such task."""
    raise swapped(error, UnsupportedOperationError, TaskNotFoundError)


@reported_in("https://github.com/a2aproject/a2a-dotnet/pull/337")
@fault.refused("subscribe.unknown-task-not-found", "stream.unknown-task-not-found", on=STREAMS)
async def stream_errors_are_internal(call: HandlerCall, error: A2AError) -> Any:
    """Turns the error of a stream into an internal error."""
    raise swapped(error, A2AError, InternalError)


@reported_in("https://github.com/a2aproject/a2a-js/pull/542")
@fault.after("subscribe.any-live-task", "subscribe.task-first", on="subscribe_to_task")
async def waiting_task_refuses_subscriber(call: HandlerCall, result: Any) -> None:
    """Refuses a subscription to a task that waits for input."""
    if isinstance(result, Task) and state_of(result) == TaskState.TASK_STATE_INPUT_REQUIRED:
        raise UnsupportedOperationError("The task is not running")


@reported_in("https://github.com/a2aproject/a2a-java/issues/754")
@fault.stream("subscribe.any-live-task", "subscribe.closes-at-terminal", on="subscribe_to_task")
async def subscription_ends_at_snapshot(call: HandlerCall, events: Events) -> Events:
    """Closes a subscription after its first event."""
    yield await anext(events)


@reported_in("https://github.com/a2aproject/a2a-dotnet/issues/340")
@fault("subscribe.any-live-task", "events.task-outlives-stream", "events.broadcast", on=STREAMS)
class ResubscriptionHangs(SeededFault):
    """Sends no updates to the subscriber of a task that a stream started."""

    async def stream(self, call: HandlerCall, events: Events) -> Events:
        async for event in events:
            if call.operation == "send_streaming_message" and isinstance(event, Task):
                self.seen.add(event.id)
            yield event
            if call.operation == "subscribe_to_task" and call.task_id in self.seen:
                await asyncio.Event().wait()


@fault.stream("events.status-names-task", on="subscribe_to_task")
async def subscriber_hears_other_tasks(call: HandlerCall, events: Events) -> Events:
    """Sends a subscriber the updates of other tasks too."""
    async for event in events:
        if is_terminal(event):
            working = TaskStatus(state=TaskState.TASK_STATE_WORKING)
            yield types.TaskStatusUpdateEvent(task_id="other", context_id="other", status=working)
        yield event


@fault("events.broadcast", "events.same-for-all", on="subscribe_to_task")
class OnlyFirstStreamServed(SeededFault):
    """Sends no updates to a subscriber while the task has another."""

    async def stream(self, call: HandlerCall, events: Events) -> Events:
        yield await anext(events)
        if call.task_id in self.seen:
            return
        self.seen.add(call.task_id)
        try:
            async for event in events:
                yield event
        finally:
            self.seen.remove(call.task_id)


@fault("events.close-is-private", on="subscribe_to_task")
class ClosingStreamClosesOthers(SeededFault):
    """Ends a task's other subscriptions, without their updates, once one is dropped."""

    async def stream(self, call: HandlerCall, events: Events) -> Events:
        try:
            yield await anext(events)
            async for event in events:
                if call.task_id in self.seen:
                    return
                yield event
        except (asyncio.CancelledError, GeneratorExit):
            self.seen.add(call.task_id)
            raise


@fault.stream_headers("jsonrpc.stream-is-sse", "rest.stream-is-sse", on=STREAMS, over=HTTP)
def stream_labelled_as_json(headers: dict[str, str]) -> None:
    """Labels a stream as `application/json`, not `text/event-stream`."""
    headers["content-type"] = "application/json"
