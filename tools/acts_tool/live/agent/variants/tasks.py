"""Variants in how messages are answered, and in what a task holds."""

from typing import Any

from a2a.types import Artifact, Part, Task, TaskState, TaskStatus
from a2a.utils.errors import (
    A2AError,
    InvalidParamsError,
    TaskNotCancelableError,
    TaskNotFoundError,
    UnsupportedOperationError,
)

from acts_tool.live.agent.behaviors import first_text
from acts_tool.live.agent.hooks import SENDS, HandlerCall, Variant
from acts_tool.live.agent.reply_parts import within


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

    def __init__(self) -> None:
        self._purged: set[str] = set()

    def before(self, call: HandlerCall) -> None:
        if call.task_id in self._purged:
            raise TaskNotFoundError

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.operation == "cancel_task":
            self._purged.add(call.task_id)


class ShortPages(Variant):
    """Lists one task on a page, whatever size is asked for."""

    section = "3.1.4"
    operations = ("list_tasks",)

    def before(self, call: HandlerCall) -> None:
        if 0 < call.params.page_size <= 100 or not call.params.HasField("page_size"):
            call.params.page_size = 1
