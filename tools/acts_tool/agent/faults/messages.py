"""Faults in how a message is taken and answered."""

from typing import Any
from uuid import uuid4

from a2a.types import AgentCard, Message, Task, TaskState, TaskStatus, TaskStatusUpdateEvent
from a2a.utils.errors import A2AError, TaskNotFoundError, UnsupportedOperationError

from acts_tool.agent.behaviors import first_text
from acts_tool.agent.hooks import SENDS, Call, SeededFault


class RevivesFinishedTask(SeededFault):
    """Takes a message for a finished task and reports it as working again."""

    section = "3.1.1"
    operations = SENDS

    async def refused(self, call: Call, error: A2AError) -> Any:
        if not (isinstance(error, UnsupportedOperationError) and call.params.message.task_id):
            raise error
        task = await call.task(call.params.message.task_id)
        task.status.state = TaskState.TASK_STATE_WORKING
        return task


class AcceptsAnyMediaType(SeededFault):
    """Takes parts of a media type that its card does not list."""

    section = "3.1.1"
    operations = SENDS

    def enforced_card(self, card: AgentCard) -> None:
        card.ClearField("default_input_modes")


class NeverBlocks(SeededFault):
    """Answers a blocking send before the task has finished."""

    section = "3.2.2"
    operations = ("send_message",)

    def before(self, call: Call) -> None:
        call.params.configuration.return_immediately = True


class AlwaysBlocks(SeededFault):
    """Waits for the task to finish despite `returnImmediately`."""

    section = "3.2.2"
    operations = ("send_message",)

    def before(self, call: Call) -> None:
        # Waiting for a task that never ends would give no answer, rather than a wrong one.
        if not first_text(call.params.message).startswith("tck-cancel"):
            call.params.configuration.return_immediately = False


class OmitsContextId(SeededFault):
    """Leaves the `contextId` that it generated out of its answer."""

    section = "3.4.1"
    operations = SENDS

    async def after(self, call: Call, result: Any) -> None:
        if isinstance(result, Task | Message):
            result.ClearField("context_id")


class ReplacesContextId(SeededFault):
    """Swaps the client's `contextId` for a new one, without an error."""

    section = "3.4.1"
    operations = SENDS

    def before(self, call: Call) -> None:
        if not call.params.message.task_id:
            call.params.message.ClearField("context_id")


class ReusesTaskId(SeededFault):
    """Gives the same id to every task that completes in one turn."""

    section = "3.4.2"
    operations = ("send_message",)

    def before(self, call: Call) -> None:
        call.context.state["is_new"] = not call.params.message.task_id

    async def after(self, call: Call, result: Any) -> None:
        completed = (
            isinstance(result, Task) and result.status.state == TaskState.TASK_STATE_COMPLETED
        )
        if completed and call.context.state["is_new"]:
            result.id = "task-1"


class AcceptsClientTaskId(SeededFault):
    """Starts a task under an unknown `taskId` that the client made up."""

    section = "3.4.2"
    operations = SENDS

    async def refused(self, call: Call, error: A2AError) -> Any:
        if not isinstance(error, TaskNotFoundError):
            raise error
        status = TaskStatus(state=TaskState.TASK_STATE_SUBMITTED)
        return Task(id=call.params.message.task_id, context_id=str(uuid4()), status=status)


class AcceptsMismatchedContext(SeededFault):
    """Takes a message whose `contextId` is not that of its task."""

    section = "3.4.3"
    operations = SENDS

    def before(self, call: Call) -> None:
        if call.params.message.task_id:
            call.params.message.ClearField("context_id")


class ContextNotInferred(SeededFault):
    """Answers with a new `contextId` when a message gives only its `taskId`."""

    section = "3.4.3"
    operations = SENDS

    def before(self, call: Call) -> None:
        message = call.params.message
        call.context.state["task_only"] = message.task_id and not message.context_id

    async def after(self, call: Call, result: Any) -> None:
        if call.context.state["task_only"]:
            result.context_id = str(uuid4())


class AcceptsEmptyMessage(SeededFault):
    """Takes a message that has no parts."""

    section = "5.7"
    operations = SENDS

    def before(self, call: Call) -> None:
        if call.params.HasField("message") and not call.params.message.parts:
            call.params.message.parts.add(text="")


class AuthRequiredWithoutMessage(SeededFault):
    """Asks for authorization with no status message to explain it."""

    section = "7.6.1"
    operations = (*SENDS, "get_task")

    async def after(self, call: Call, result: Any) -> None:
        has_status = isinstance(result, Task | TaskStatusUpdateEvent)
        if has_status and result.status.state == TaskState.TASK_STATE_AUTH_REQUIRED:
            result.status.ClearField("message")
