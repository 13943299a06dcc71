"""Faults that show only when two calls overlap, or when one follows another at once."""

import asyncio
import time
from collections import Counter
from copy import deepcopy
from typing import Any

from a2a.types import Task, TaskState
from a2a.utils.errors import A2AError, InternalError, UnsupportedOperationError

from acts_tool.live.agent.editing import is_terminal, state_of
from acts_tool.live.agent.hooks import HandlerCall
from acts_tool.live.agent.registry import CAPABLE, SeededFault, fault, reported_in
from acts_tool.protocol.actions import SENDS

_WINDOW_SECONDS = 0.2
"""How long a race stays open. A real one is shorter, and a test would hit it only now and then."""


class _Overlap(SeededFault):
    """Holds each reply for the window, and calls `collide` if the same task has a call pending."""

    def __init__(self) -> None:
        self._pending: Counter[str] = Counter()

    async def collide(self, call: HandlerCall, result: Any) -> None:
        raise InternalError("The task is locked")

    async def after(self, call: HandlerCall, result: Any) -> None:
        if self._pending[call.task_id]:
            await self.collide(call, result)
        self._pending[call.task_id] += 1
        await asyncio.sleep(_WINDOW_SECONDS)
        self._pending[call.task_id] -= 1


@reported_in("https://github.com/a2aproject/a2a-go/pull/286")
@fault("idempotency.cancel", on="cancel_task")
class SimultaneousCancelFails(_Overlap):
    """Fails with an internal error when a task is canceled twice at once."""

    async def refused(self, call: HandlerCall, error: A2AError) -> Any:
        await self.after(call, None)
        raise error


@reported_in("https://github.com/a2aproject/a2a-java/pull/1057")
@fault("push.config-persists", on="create_push_config")
class SimultaneousPushConfigLost(_Overlap):
    """Confirms two push configs that are created at once, and keeps one."""

    async def collide(self, call: HandlerCall, result: Any) -> None:
        await call.delete_push_config(result)


@fault("push.delete-idempotent", on="delete_push_config")
class SimultaneousPushDeleteFails(_Overlap):
    """Fails with an internal error when a push config is deleted twice at once."""


@reported_in("https://github.com/elizaOS/eliza/issues/23801")
@fault("task.own-history", on=("send_message", "get_task"))
class SimultaneousMessageLost(_Overlap):
    """Takes two messages to one task at once, and leaves one out of its history."""

    _lost = ""

    async def collide(self, call: HandlerCall, result: Any) -> None:
        self._lost = call.params.message.message_id

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.operation == "get_task":
            kept = [deepcopy(each) for each in result.history if each.message_id != self._lost]
            result.ClearField("history")
            result.history.extend(kept)
        elif call.task_id:
            await super().after(call, result)


@fault("task.id-unique", on="send_message")
class SimultaneousTasksShareId(_Overlap):
    """Answers a message with the id of a task that another message has just started."""

    async def after(self, call: HandlerCall, result: Any) -> None:
        if isinstance(result, Task):
            result.id = next(self._pending.elements(), result.id)
            await super().after(call, result)

    async def collide(self, call: HandlerCall, result: Any) -> None:
        """Two calls on one task go through."""


@reported_in("https://github.com/a2aproject/A2A/issues/2049")
@fault("send.blocks-by-default", "stream.closes-at-terminal", on=SENDS)
class OutcomeLostUnderLoad(SeededFault):
    """Fails with an internal error when a task ends while four other messages await an answer."""

    def before(self, call: HandlerCall) -> None:
        self.seen.add(call.params.message.message_id)

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.operation == "send_message" or is_terminal(result):
            self.seen.discard(call.params.message.message_id)
            if len(self.seen) >= 4:
                raise InternalError("The outcome of the task was not found")

    async def refused(self, call: HandlerCall, error: A2AError) -> Any:
        self.seen.discard(call.params.message.message_id)
        raise error


@reported_in("https://github.com/a2aproject/a2a-python/pull/449")
@fault("cancel.ended-task-refused", on="cancel_task")
class CancelReturnsCompletedTask(SeededFault):
    """Answers a cancellation that loses to completion with the completed task, not an error."""

    _was_at_work = False

    async def wait(self, call: HandlerCall) -> None:
        self._was_at_work = not is_terminal(await call.task())
        await asyncio.sleep(_WINDOW_SECONDS)

    async def refused(self, call: HandlerCall, error: A2AError) -> Any:
        if not self._was_at_work:
            raise error
        return await call.task()


@reported_in("https://github.com/a2aproject/a2a-js/pull/636")
@fault("task.terminal-is-final", on="cancel_task")
class CancelOverwritesCompletion(CancelReturnsCompletedTask):
    """Cancels a task that completed between the check of its state and the cancellation."""

    async def refused(self, call: HandlerCall, error: A2AError) -> Any:
        task = deepcopy(await super().refused(call, error))
        task.status.state = TaskState.TASK_STATE_CANCELED
        await call.save(task)
        return task


@reported_in("https://github.com/a2aproject/a2a-python/issues/1175")
@fault.after("stream.closes-at-terminal", on="send_streaming_message")
async def cancel_not_streamed(call: HandlerCall, result: Any) -> None:
    """Closes a message's stream without saying that its task was canceled."""
    if state_of(result) == TaskState.TASK_STATE_CANCELED:
        result.status.state = TaskState.TASK_STATE_WORKING


@fault.after("send.blocking-reply-complete", on="send_message", profiles=CAPABLE)
async def cancel_leaves_send_stale(call: HandlerCall, result: Any) -> None:
    """Answers a blocking message with a working task, once that task is canceled."""
    if state_of(result) == TaskState.TASK_STATE_CANCELED:
        result.status.state = TaskState.TASK_STATE_WORKING


@reported_in("https://github.com/aliyun/iac-code/pull/227")
@fault("turn.input-resumes", on=SENDS, profiles=CAPABLE)
class FollowUpAfterStreamRefused(SeededFault):
    """Refuses the answer to a question for a moment after a stream has asked it."""

    def __init__(self) -> None:
        self._busy_until: dict[str, float] = {}

    def before(self, call: HandlerCall) -> None:
        if call.operation in SENDS and time.monotonic() < self._busy_until.get(call.task_id, 0):
            raise UnsupportedOperationError("The task is still running")

    async def after(self, call: HandlerCall, result: Any) -> None:
        if state_of(result) == TaskState.TASK_STATE_INPUT_REQUIRED and not isinstance(result, Task):
            self._busy_until[result.task_id] = time.monotonic() + 5 * _WINDOW_SECONDS


@reported_in("https://github.com/a2aproject/a2a-go/issues/303")
@fault("turn.input-resumes", on=(*SENDS, "get_task"), profiles=CAPABLE)
class FollowUpAfterPollRefused(FollowUpAfterStreamRefused):
    """Refuses the answer to a question for a moment after GetTask has shown it."""

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.operation == "get_task" and state_of(result) == TaskState.TASK_STATE_INPUT_REQUIRED:
            self._busy_until[result.id] = time.monotonic() + 5 * _WINDOW_SECONDS
