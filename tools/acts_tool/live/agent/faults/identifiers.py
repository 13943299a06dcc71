"""Faults in the ids of tasks, contexts, messages and artifacts."""

from typing import Any
from uuid import uuid4

from a2a.types import Artifact, Message, Role, Task, TaskState, TaskStatus
from a2a.utils.errors import A2AError, InternalError, TaskNotFoundError

from acts_tool.live.agent.editing import clear, is_terminal, state_of, within
from acts_tool.live.agent.hooks import HandlerCall
from acts_tool.live.agent.registry import SeededFault, fault, reported_in
from acts_tool.protocol.actions import SENDS, STREAMS


@fault.after("context.generated-returned", "message.agent-gives-context", on=SENDS)
async def omits_context_id(call: HandlerCall, result: Any) -> None:
    """Leaves the `contextId` that it generated out of its answer."""
    if isinstance(result, Task | Message):
        result.ClearField("context_id")


@fault.before("context.kept-or-refused", "turn.context-starts-task", on=SENDS)
def replaces_context_id(call: HandlerCall) -> None:
    """Swaps the client's `contextId` for a new one, without an error."""
    if not call.task_id:
        call.params.message.ClearField("context_id")


@reported_in("https://github.com/a2aproject/a2a-python/pull/429")
@fault.before("context.kept-or-refused", "error.fits-cause", on=SENDS)
def context_id_must_be_uuid(call: HandlerCall) -> None:
    """Fails with an internal error on a `contextId` that is not a UUID."""
    if len(call.params.message.context_id) not in (0, len(str(uuid4()))):
        raise InternalError("Badly formed UUID")


@fault("task.id-unique", on="send_message")
class ReusesTaskId(SeededFault):
    """Gives the same id to every task that completes in one turn."""

    def before(self, call: HandlerCall) -> None:
        self._is_new = not call.task_id

    async def after(self, call: HandlerCall, result: Any) -> None:
        if self._is_new and state_of(result) == TaskState.TASK_STATE_COMPLETED:
            result.id = "task-1"


@fault.after("task.id-returned", on="send_message")
async def task_without_id(call: HandlerCall, result: Any) -> None:
    """Leaves the id out of the task that it answers with."""
    clear(result, Task, "id")


@fault.refused(
    "task.unknown-id-not-found",
    "task.client-id-creates-nothing",
    "stream.unknown-task-not-found",
    on=SENDS,
)
async def accepts_client_task_id(call: HandlerCall, error: A2AError) -> Any:
    """Starts a task under an unknown `taskId` that the client made up."""
    if not isinstance(error, TaskNotFoundError):
        raise error
    status = TaskStatus(state=TaskState.TASK_STATE_SUBMITTED)
    return Task(id=call.task_id, context_id=str(uuid4()), status=status)


@fault("turn.task-id-continues", "turn.input-resumes", on=SENDS)
class FollowUpStartsNewTask(SeededFault):
    """Starts a new task for a message that names both its task and its context."""

    def before(self, call: HandlerCall) -> None:
        if (call.task_id, call.params.message.context_id) in self.seen:
            call.params.message.ClearField("task_id")

    async def after(self, call: HandlerCall, result: Any) -> None:
        if isinstance(result, Task) and not is_terminal(result):
            self.seen.add((result.id, result.context_id))


@fault.before("turn.mismatch-refused", on=SENDS)
def accepts_mismatched_context(call: HandlerCall) -> None:
    """Takes a message whose `contextId` is not that of its task."""
    if call.task_id:
        call.params.message.ClearField("context_id")


@fault("turn.context-inferred", on=SENDS)
class ContextNotInferred(SeededFault):
    """Answers with a new `contextId` when a message gives only its `taskId`."""

    def before(self, call: HandlerCall) -> None:
        self._is_inferred = bool(call.task_id) and not call.params.message.context_id

    async def after(self, call: HandlerCall, result: Any) -> None:
        if self._is_inferred:
            result.context_id = str(uuid4())


@reported_in("https://github.com/a2aproject/a2a-java/pull/976")
@fault.after("message.agent-gives-context", on=(*SENDS, "get_task"))
async def status_message_of_other_task(call: HandlerCall, result: Any) -> None:
    """Gives its status messages the ids of no task or context."""
    if state_of(result) and result.status.HasField("message"):
        result.status.message.task_id = result.status.message.context_id = str(uuid4())


@reported_in("https://github.com/a2aproject/a2a-js/issues/41")
@fault.after("task.keeps-context", "task.own-history", on="get_task")
async def history_in_other_context(call: HandlerCall, result: Any) -> None:
    """Stores the first message of a task with a `contextId` that is not the task's."""
    if result.history:
        result.history[0].context_id = "another-context"


@fault.after("message.id-unique", on=SENDS)
async def reply_reuses_message_id(call: HandlerCall, result: Any) -> None:
    """Gives a direct reply the id of the message that it answers."""
    if isinstance(result, Message):
        result.message_id = call.params.message.message_id


@fault.after("message.agent-role", on=(*SENDS, "get_task"))
async def speaks_as_user(call: HandlerCall, result: Any) -> None:
    """Gives its own messages the role of the user."""
    for message in within(result, Message):
        message.role = Role.ROLE_USER


@fault.after("data.required-present", on=(*SENDS, "get_task"))
async def artifact_without_id(call: HandlerCall, result: Any) -> None:
    """Leaves the required `artifactId` out of artifacts."""
    clear(result, Artifact, "artifact_id")


@reported_in("https://github.com/a2aproject/a2a-js/issues/533")
@fault.after("task.id-returned", on="send_message")
async def failed_task_gets_new_id(call: HandlerCall, result: Any) -> None:
    """Reports a failure under an id that it makes up, and that names no task."""
    if state_of(result) == TaskState.TASK_STATE_FAILED:
        result.id = str(uuid4())


@fault.after("events.status-names-task", on=STREAMS)
async def failure_event_of_other_task(call: HandlerCall, result: Any) -> None:
    """Streams a failure under another task id than that of the stream."""
    if state_of(result) == TaskState.TASK_STATE_FAILED:
        result.task_id = str(uuid4())


@fault.after("task.keeps-context", on="send_message")
async def failure_in_other_context(call: HandlerCall, result: Any) -> None:
    """Reports a failed task in another context than the one that it was started in."""
    if state_of(result) == TaskState.TASK_STATE_FAILED:
        result.context_id = str(uuid4())


@reported_in("https://github.com/a2aproject/a2a-java/pull/447")
@fault.after("message.id-unique", on=SENDS)
async def failure_reuses_message_id(call: HandlerCall, result: Any) -> None:
    """Explains a failure in a message that has the id of the client's message."""
    if state_of(result) == TaskState.TASK_STATE_FAILED:
        result.status.message.message_id = call.params.message.message_id
