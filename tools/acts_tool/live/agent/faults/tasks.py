"""Faults in getting and cancelling tasks, and in what a stored task holds."""

from copy import deepcopy
from typing import Any, ClassVar

from a2a.types import (
    Artifact,
    CancelTaskRequest,
    ListTasksRequest,
    Task,
    TaskState,
    TaskStatus,
    TaskStatusUpdateEvent,
)
from a2a.utils.errors import InternalError, TaskNotCancelableError, TaskNotFoundError

from acts_tool.live.agent.faults.kinds import DropsFields, HidesError, SwapsError
from acts_tool.live.agent.hooks import (
    CAPABLE,
    HandlerCall,
    Names,
    SeededFault,
    is_terminal,
    state_of,
    within,
)


class GetInventsTask(HidesError):
    """Returns a task for an id that does not exist."""

    requirements = ("get.unknown-task-not-found", "error.not-found")
    operations = ("get_task",)
    right = TaskNotFoundError

    async def answer(self, call: HandlerCall) -> Any:
        return Task(id=call.task_id, status=TaskStatus(state=TaskState.TASK_STATE_SUBMITTED))


class GetDropsArtifacts(DropsFields):
    """Returns a task without its artifacts."""

    requirements = ("get.returns-current-task",)
    operations = ("get_task",)
    owner, fields = Task, ("artifacts",)


class GetReportsStaleState(SeededFault):
    """Reports a completed task as working."""

    requirements = ("get.returns-current-task",)
    operations = ("get_task",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        if state_of(result) == TaskState.TASK_STATE_COMPLETED:
            result.status.state = TaskState.TASK_STATE_WORKING


class TaskUnknownUntilDone(SeededFault):
    """Does not find a task while it is at work."""

    requirements = ("get.returns-current-task", "bindings.equivalent")
    report = "https://github.com/The-PR-Agent/pr-agent/pull/3166"
    operations = ("get_task",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        if state_of(result) in (TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING):
            raise TaskNotFoundError


class StreamedStateNotStored(SeededFault):
    """Streams a task to its end, and goes on reporting it as submitted."""

    requirements = ("get.returns-current-task",)
    report = "https://github.com/a2aproject/A2A/issues/373"
    profiles = CAPABLE
    operations = ("send_streaming_message", "get_task")

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.operation == "get_task" and result.id in self.seen:
            result.status.state = TaskState.TASK_STATE_SUBMITTED
        elif isinstance(result, TaskStatusUpdateEvent):
            self.seen.add(result.task_id)


class ChunksStoredApart(SeededFault):
    """Stores each chunk as an artifact of its own, under the same id."""

    requirements = ("artifact.id-unique", "events.append-extends")
    report = "https://github.com/a2aproject/a2a-rs/issues/295"
    operations = ("send_message", "get_task")

    async def after(self, call: HandlerCall, result: Any) -> None:
        for artifact in list(getattr(result, "artifacts", ())):
            for part in artifact.parts[1:]:
                result.artifacts.add(artifact_id=artifact.artifact_id, parts=[part])
            del artifact.parts[1:]


class AppendedChunksLost(SeededFault):
    """Stores an artifact that came in chunks with no content."""

    requirements = ("events.append-extends", "artifact.has-parts")
    report = "https://github.com/a2aproject/a2a-python/issues/1038"
    operations = ("send_message", "get_task")

    async def after(self, call: HandlerCall, result: Any) -> None:
        for artifact in within(result, Artifact):
            if len(artifact.parts) > 1:
                artifact.ClearField("parts")


class AppendReplaces(SeededFault):
    """Keeps only the last chunk of an artifact."""

    requirements = ("events.append-extends",)
    operations = ("send_message", "get_task")

    async def after(self, call: HandlerCall, result: Any) -> None:
        for artifact in within(result, Artifact):
            del artifact.parts[:-1]


class ArtifactsLeakIntoNextTask(SeededFault):
    """Starts a task with the artifacts of the one before it."""

    requirements: ClassVar[Names] = ("task.own-artifacts",)
    report = "https://github.com/tomtom215/a2a-rust/issues/130"
    operations = ("send_message",)
    field: ClassVar[str] = "artifacts"

    def __init__(self) -> None:
        self._last = Task()

    async def after(self, call: HandlerCall, result: Any) -> None:
        if isinstance(result, Task) and result.id != self._last.id:
            inherited, self._last = getattr(self._last, self.field), deepcopy(result)
            if inherited:
                getattr(result, self.field).extend(inherited)
                await call.save(result)


class HistoryLeaksIntoNextTask(ArtifactsLeakIntoNextTask):
    """Starts a task with the history of the one before it."""

    requirements = ("task.own-history",)
    report = "https://github.com/tomtom215/a2a-rust/issues/130"
    field = "history"


class StatusTimeFrozen(SeededFault):
    """Gives every status the same timestamp."""

    requirements = ("task.status-time",)
    operations = ("send_message", "get_task")

    async def after(self, call: HandlerCall, result: Any) -> None:
        for status in within(result, TaskStatus):
            status.timestamp.FromSeconds(1)


class CancelsFinishedTask(HidesError):
    """Reports a finished task as canceled."""

    requirements = ("cancel.ended-task-refused", "task.terminal-is-final")
    operations = ("cancel_task",)
    right = TaskNotCancelableError

    async def answer(self, call: HandlerCall) -> Any:
        task = await call.task()
        task.status.state = TaskState.TASK_STATE_CANCELED
        return task


class CancelDoesNothing(SeededFault):
    """Accepts a cancellation, but goes on reporting the task as working."""

    requirements = ("cancel.returns-task",)
    operations = ("cancel_task", "get_task")

    async def after(self, call: HandlerCall, result: Any) -> None:
        if result.status.state == TaskState.TASK_STATE_CANCELED:
            result.status.state = TaskState.TASK_STATE_WORKING


class CancelSkipsWaitingTask(SeededFault):
    """Accepts the cancellation of a task that waits for input, and leaves it waiting."""

    requirements = ("cancel.returns-task",)
    report = "https://github.com/a2aproject/a2a-python/issues/1170"
    operations = ("send_message", "cancel_task")

    async def after(self, call: HandlerCall, result: Any) -> None:
        if state_of(result) == TaskState.TASK_STATE_INPUT_REQUIRED:
            self.seen.add(result.id)
        elif call.operation == "cancel_task" and result.id in self.seen:
            result.status.state = TaskState.TASK_STATE_INPUT_REQUIRED
            await call.save(result)


class CanceledTaskCompletes(SeededFault):
    """Lets the work on a canceled task go on, and completes it."""

    requirements = ("task.terminal-is-final",)
    operations = ("get_task",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        if state_of(result) == TaskState.TASK_STATE_CANCELED:
            result.status.state = TaskState.TASK_STATE_COMPLETED


class CancelChangesContext(SeededFault):
    """Gives a canceled task its own id as its context."""

    requirements = ("task.keeps-context",)
    report = "https://github.com/vellum-ai/vellum-assistant/pull/30506"
    operations = ("cancel_task",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        result.context_id = result.id


class CancelTakesWholeContext(SeededFault):
    """Cancels the other tasks of the context too."""

    requirements = ("cancel.returns-task", "get.returns-current-task")
    operations = ("cancel_task",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        request = ListTasksRequest(context_id=result.context_id)
        for task in (await call.handler.on_list_tasks(request, call.context)).tasks:
            if not is_terminal(task):
                await call.handler.on_cancel_task(CancelTaskRequest(id=task.id), call.context)


class SecondCancelFails(HidesError):
    """Fails with an internal error when a task is canceled again."""

    requirements = ("idempotency.cancel",)
    operations = ("cancel_task",)
    right, states = TaskNotCancelableError, (TaskState.TASK_STATE_CANCELED,)

    async def answer(self, call: HandlerCall) -> Any:
        raise InternalError("The task's queue is closed")


class CancelUnknownWrongError(SwapsError):
    """Says that a task which does not exist cannot be canceled."""

    requirements = ("cancel.unknown-task-not-found",)
    operations = ("cancel_task",)
    right, wrong = TaskNotFoundError, TaskNotCancelableError
