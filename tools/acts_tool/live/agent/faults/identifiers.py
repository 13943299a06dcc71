"""Faults in the ids of tasks, contexts, messages and artifacts."""

from typing import Any, ClassVar
from uuid import uuid4

from a2a.types import Artifact, Message, Role, Task, TaskState, TaskStatus
from a2a.utils.errors import InternalError, TaskNotFoundError

from acts_tool.live.agent.faults.kinds import DropsFields, HidesError
from acts_tool.live.agent.hooks import (
    SENDS,
    STREAMS,
    HandlerCall,
    Names,
    SeededFault,
    is_terminal,
    state_of,
    within,
)


class OmitsContextId(SeededFault):
    """Leaves the `contextId` that it generated out of its answer."""

    requirements = ("context.generated-returned", "message.agent-gives-context")
    operations = SENDS

    async def after(self, call: HandlerCall, result: Any) -> None:
        if isinstance(result, Task | Message):
            result.ClearField("context_id")


class ReplacesContextId(SeededFault):
    """Swaps the client's `contextId` for a new one, without an error."""

    requirements = ("context.kept-or-refused", "turn.context-starts-task")
    operations = SENDS

    def before(self, call: HandlerCall) -> None:
        if not call.task_id:
            call.params.message.ClearField("context_id")


class ContextIdMustBeUuid(SeededFault):
    """Fails with an internal error on a `contextId` that is not a UUID."""

    requirements = ("context.kept-or-refused", "error.fits-cause")
    report = "https://github.com/a2aproject/a2a-python/pull/429"
    operations = SENDS

    def before(self, call: HandlerCall) -> None:
        if len(call.params.message.context_id) not in (0, len(str(uuid4()))):
            raise InternalError("Badly formed UUID")


class ReusesTaskId(SeededFault):
    """Gives the same id to every task that completes in one turn."""

    requirements = ("task.id-unique",)
    operations = ("send_message",)

    def before(self, call: HandlerCall) -> None:
        self._is_new = not call.task_id

    async def after(self, call: HandlerCall, result: Any) -> None:
        if self._is_new and state_of(result) == TaskState.TASK_STATE_COMPLETED:
            result.id = "task-1"


class TaskWithoutId(DropsFields):
    """Leaves the id out of the task that it answers with."""

    requirements = ("task.id-returned",)
    operations = ("send_message",)
    owner, fields = Task, ("id",)


class AcceptsClientTaskId(HidesError):
    """Starts a task under an unknown `taskId` that the client made up."""

    requirements = (
        "task.unknown-id-not-found",
        "task.client-id-creates-nothing",
        "stream.unknown-task-not-found",
    )
    operations = SENDS
    right = TaskNotFoundError

    async def answer(self, call: HandlerCall) -> Any:
        status = TaskStatus(state=TaskState.TASK_STATE_SUBMITTED)
        return Task(id=call.task_id, context_id=str(uuid4()), status=status)


class FollowUpStartsNewTask(SeededFault):
    """Starts a new task for a message that names both its task and its context."""

    requirements = ("turn.task-id-continues", "turn.input-resumes")
    operations = SENDS

    def before(self, call: HandlerCall) -> None:
        if (call.task_id, call.params.message.context_id) in self.seen:
            call.params.message.ClearField("task_id")

    async def after(self, call: HandlerCall, result: Any) -> None:
        if isinstance(result, Task) and not is_terminal(result):
            self.seen.add((result.id, result.context_id))


class AcceptsMismatchedContext(SeededFault):
    """Takes a message whose `contextId` is not that of its task."""

    requirements = ("turn.mismatch-refused",)
    operations = SENDS

    def before(self, call: HandlerCall) -> None:
        if call.task_id:
            call.params.message.ClearField("context_id")


class ContextNotInferred(SeededFault):
    """Answers with a new `contextId` when a message gives only its `taskId`."""

    requirements = ("turn.context-inferred",)
    operations = SENDS

    def before(self, call: HandlerCall) -> None:
        self._is_inferred = bool(call.task_id) and not call.params.message.context_id

    async def after(self, call: HandlerCall, result: Any) -> None:
        if self._is_inferred:
            result.context_id = str(uuid4())


class StatusMessageOfOtherTask(SeededFault):
    """Gives its status messages the ids of no task or context."""

    requirements = ("message.agent-gives-context",)
    report = "https://github.com/a2aproject/a2a-java/pull/976"
    operations = (*SENDS, "get_task")

    async def after(self, call: HandlerCall, result: Any) -> None:
        if state_of(result) and result.status.HasField("message"):
            result.status.message.task_id = result.status.message.context_id = str(uuid4())


class HistoryInOtherContext(SeededFault):
    """Stores the first message of a task with a `contextId` that is not the task's."""

    requirements = ("task.keeps-context", "task.own-history")
    report = "https://github.com/a2aproject/a2a-js/issues/41"
    operations = ("get_task",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        if result.history:
            result.history[0].context_id = "another-context"


class ReplyReusesMessageId(SeededFault):
    """Gives a direct reply the id of the message that it answers."""

    requirements = ("message.id-unique",)
    operations = SENDS

    async def after(self, call: HandlerCall, result: Any) -> None:
        if isinstance(result, Message):
            result.message_id = call.params.message.message_id


class SpeaksAsUser(SeededFault):
    """Gives its own messages the role of the user."""

    requirements = ("message.agent-role",)
    operations = (*SENDS, "get_task")

    async def after(self, call: HandlerCall, result: Any) -> None:
        for message in within(result, Message):
            message.role = Role.ROLE_USER


class ArtifactWithoutId(DropsFields):
    """Leaves the required `artifactId` out of artifacts."""

    requirements = ("data.required-present",)
    operations = (*SENDS, "get_task")
    owner, fields = Artifact, ("artifact_id",)


class FailedTaskGetsNewId(SeededFault):
    """Reports a failure under an id that it makes up, and that names no task."""

    requirements: ClassVar[Names] = ("task.id-returned",)
    report = "https://github.com/a2aproject/a2a-js/issues/533"
    operations: ClassVar[Names] = ("send_message",)
    field: ClassVar[str] = "id"

    async def after(self, call: HandlerCall, result: Any) -> None:
        if state_of(result) == TaskState.TASK_STATE_FAILED:
            setattr(result, self.field, str(uuid4()))


class FailureEventOfOtherTask(FailedTaskGetsNewId):
    """Streams a failure under another task id than that of the stream."""

    requirements = ("events.status-names-task",)
    operations = STREAMS
    field = "task_id"


class FailureInOtherContext(FailedTaskGetsNewId):
    """Reports a failed task in another context than the one that it was started in."""

    requirements = ("task.keeps-context",)
    field = "context_id"


class FailureReusesMessageId(SeededFault):
    """Explains a failure in a message that has the id of the client's message."""

    requirements = ("message.id-unique",)
    report = "https://github.com/a2aproject/a2a-java/pull/447"
    operations = SENDS

    async def after(self, call: HandlerCall, result: Any) -> None:
        if state_of(result) == TaskState.TASK_STATE_FAILED:
            result.status.message.message_id = call.params.message.message_id
