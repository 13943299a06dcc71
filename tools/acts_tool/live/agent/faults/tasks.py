"""Faults in getting and cancelling tasks, and in what a stored task holds."""

from copy import deepcopy
from typing import Any, ClassVar

from a2a import types
from a2a.types import Artifact, Task, TaskState, TaskStatus
from a2a.utils.errors import A2AError, InternalError, TaskNotCancelableError, TaskNotFoundError

from acts_tool.live.agent.editing import clear, is_terminal, state_of, swapped, within
from acts_tool.live.agent.hooks import HandlerCall
from acts_tool.live.agent.registry import CAPABLE, SeededFault, fault, reported_in


@fault.refused("get.unknown-task-not-found", "error.not-found", on="get_task")
async def get_invents_task(call: HandlerCall, error: A2AError) -> Any:
    """Returns a task for an id that does not exist."""
    if isinstance(error, TaskNotFoundError):
        return Task(id=call.task_id, status=TaskStatus(state=TaskState.TASK_STATE_SUBMITTED))
    raise error


@fault.after("get.returns-current-task", on="get_task")
async def get_drops_artifacts(call: HandlerCall, result: Any) -> None:
    """Returns a task without its artifacts."""
    clear(result, Task, "artifacts")


@fault.after("get.returns-current-task", on="get_task")
async def get_reports_stale_state(call: HandlerCall, result: Any) -> None:
    """Reports a completed task as working."""
    if state_of(result) == TaskState.TASK_STATE_COMPLETED:
        result.status.state = TaskState.TASK_STATE_WORKING


@reported_in("https://github.com/The-PR-Agent/pr-agent/pull/3166")
@fault.after("get.returns-current-task", "bindings.equivalent", on="get_task")
async def task_unknown_until_done(call: HandlerCall, result: Any) -> None:
    """Does not find a task while it is at work."""
    if state_of(result) in (TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING):
        raise TaskNotFoundError


@reported_in("https://github.com/a2aproject/A2A/issues/373")
@fault("get.returns-current-task", on=("send_streaming_message", "get_task"), profiles=CAPABLE)
class StreamedStateNotStored(SeededFault):
    """Streams a task to its end, and goes on reporting it as submitted."""

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.operation == "get_task" and result.id in self.seen:
            result.status.state = TaskState.TASK_STATE_SUBMITTED
        elif isinstance(result, types.TaskStatusUpdateEvent):
            self.seen.add(result.task_id)


@reported_in("https://github.com/a2aproject/a2a-rs/issues/295")
@fault.after("artifact.id-unique", "events.append-extends", on=("send_message", "get_task"))
async def chunks_stored_apart(call: HandlerCall, result: Any) -> None:
    """Stores each chunk as an artifact of its own, under the same id."""
    for artifact in list(getattr(result, "artifacts", ())):
        for part in artifact.parts[1:]:
            result.artifacts.add(artifact_id=artifact.artifact_id, parts=[part])
        del artifact.parts[1:]


@reported_in("https://github.com/a2aproject/a2a-python/issues/1038")
@fault.after("events.append-extends", "artifact.has-parts", on=("send_message", "get_task"))
async def appended_chunks_lost(call: HandlerCall, result: Any) -> None:
    """Stores an artifact that came in chunks with no content."""
    for artifact in within(result, Artifact):
        if len(artifact.parts) > 1:
            artifact.ClearField("parts")


@fault.after("events.append-extends", on=("send_message", "get_task"))
async def append_replaces(call: HandlerCall, result: Any) -> None:
    """Keeps only the last chunk of an artifact."""
    for artifact in within(result, Artifact):
        del artifact.parts[:-1]


@reported_in("https://github.com/tomtom215/a2a-rust/issues/130")
@fault("task.own-artifacts", on="send_message")
class ArtifactsLeakIntoNextTask(SeededFault):
    """Starts a task with the artifacts of the one before it."""

    field: ClassVar[str] = "artifacts"
    _last = Task()

    async def after(self, call: HandlerCall, result: Any) -> None:
        if isinstance(result, Task) and result.id != self._last.id:
            inherited, self._last = getattr(self._last, self.field), deepcopy(result)
            if inherited:
                getattr(result, self.field).extend(inherited)
                await call.save(result)


@reported_in("https://github.com/tomtom215/a2a-rust/issues/130")
@fault("task.own-history", on="send_message")
class HistoryLeaksIntoNextTask(ArtifactsLeakIntoNextTask):
    """Starts a task with the history of the one before it."""

    field = "history"


@fault.after("task.status-time", on=("send_message", "get_task"))
async def status_time_frozen(call: HandlerCall, result: Any) -> None:
    """Gives every status the same timestamp."""
    for status in within(result, TaskStatus):
        status.timestamp.FromSeconds(1)


@fault.refused("cancel.ended-task-refused", "task.terminal-is-final", on="cancel_task")
async def cancels_finished_task(call: HandlerCall, error: A2AError) -> Any:
    """Reports a finished task as canceled."""
    if not isinstance(error, TaskNotCancelableError):
        raise error
    task = await call.task()
    task.status.state = TaskState.TASK_STATE_CANCELED
    return task


@fault.after("cancel.returns-task", on=("cancel_task", "get_task"))
async def cancel_does_nothing(call: HandlerCall, result: Any) -> None:
    """Accepts a cancellation, but goes on reporting the task as working."""
    if result.status.state == TaskState.TASK_STATE_CANCELED:
        result.status.state = TaskState.TASK_STATE_WORKING


@reported_in("https://github.com/a2aproject/a2a-python/issues/1170")
@fault("cancel.returns-task", on=("send_message", "cancel_task"))
class CancelSkipsWaitingTask(SeededFault):
    """Accepts the cancellation of a task that waits for input, and leaves it waiting."""

    async def after(self, call: HandlerCall, result: Any) -> None:
        if state_of(result) == TaskState.TASK_STATE_INPUT_REQUIRED:
            self.seen.add(result.id)
        elif call.operation == "cancel_task" and result.id in self.seen:
            result.status.state = TaskState.TASK_STATE_INPUT_REQUIRED
            await call.save(result)


@fault.after("task.terminal-is-final", on="get_task")
async def canceled_task_completes(call: HandlerCall, result: Any) -> None:
    """Lets the work on a canceled task go on, and completes it."""
    if state_of(result) == TaskState.TASK_STATE_CANCELED:
        result.status.state = TaskState.TASK_STATE_COMPLETED


@reported_in("https://github.com/vellum-ai/vellum-assistant/pull/30506")
@fault.after("task.keeps-context", on="cancel_task")
async def cancel_changes_context(call: HandlerCall, result: Any) -> None:
    """Gives a canceled task its own id as its context."""
    result.context_id = result.id


@fault.after("cancel.returns-task", "get.returns-current-task", on="cancel_task")
async def cancel_takes_whole_context(call: HandlerCall, result: Any) -> None:
    """Cancels the other tasks of the context too."""
    request = types.ListTasksRequest(context_id=result.context_id)
    for task in (await call.handler.on_list_tasks(request, call.context)).tasks:
        if not is_terminal(task):
            await call.handler.on_cancel_task(types.CancelTaskRequest(id=task.id), call.context)


@fault.refused("idempotency.cancel", on="cancel_task")
async def second_cancel_fails(call: HandlerCall, error: A2AError) -> Any:
    """Fails with an internal error when a task is canceled again."""
    if isinstance(error, TaskNotCancelableError):
        task = await call.task()
        if state_of(task) == TaskState.TASK_STATE_CANCELED:
            raise InternalError("The task's queue is closed")
    raise error


@fault.refused("cancel.unknown-task-not-found", on="cancel_task")
async def cancel_unknown_wrong_error(call: HandlerCall, error: A2AError) -> Any:
    """Says that a task which does not exist cannot be canceled."""
    raise swapped(error, TaskNotFoundError, TaskNotCancelableError)
