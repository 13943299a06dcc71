"""Faults in how a message is taken and answered, and in a task's history."""

from collections.abc import AsyncIterator
from typing import Any, ClassVar

from a2a.types import AgentCard, Message, Role, Task, TaskState
from a2a.utils.errors import (
    A2AError,
    InternalError,
    InvalidParamsError,
    InvalidRequestError,
    TaskNotFoundError,
    UnsupportedOperationError,
)

from acts_tool.live.agent.behaviors import first_text
from acts_tool.live.agent.faults.kinds import DropsFields, HidesError
from acts_tool.live.agent.hooks import (
    CAPABLE,
    HTTP,
    SENDS,
    HandlerCall,
    Names,
    OutgoingReply,
    SeededFault,
    state_of,
    within,
)


class RevivesFinishedTask(HidesError):
    """Takes a message for a finished task and reports it as working again."""

    requirements = (
        "send.terminal-task-refused",
        "stream.terminal-task-refused",
        "task.terminal-is-final",
    )
    operations = SENDS
    right = UnsupportedOperationError

    async def answer(self, call: HandlerCall) -> Any:
        if not call.task_id:
            raise UnsupportedOperationError
        task = await call.task()
        task.status.state = TaskState.TASK_STATE_WORKING
        return task


class FailedTaskTakesMessages(HidesError):
    """Answers a message for a failed or rejected task with that task."""

    requirements = ("send.terminal-task-refused", "stream.terminal-task-refused")
    profiles = CAPABLE
    operations = SENDS
    right = UnsupportedOperationError
    states = (TaskState.TASK_STATE_FAILED, TaskState.TASK_STATE_REJECTED)


class AcceptsAnyMediaType(SeededFault):
    """Takes parts of a media type that its card does not list."""

    requirements = (
        "send.unsupported-media-refused",
        "stream.unsupported-media-refused",
        "validation.media-types",
    )
    operations = SENDS

    def enforced_card(self, card: AgentCard) -> None:
        card.ClearField("default_input_modes")


class SendResultUnwrapped(SeededFault):
    """Returns a task or message bare, as 0.3 did."""

    requirements = ("send.returns-task-or-message", "rest.bodies-are-messages")
    bindings = HTTP
    operations = ("send_message",)

    def http_reply(self, reply: OutgoingReply) -> None:
        reply.result = reply.result.get("task") or reply.result.get("message") or reply.body


class NeverBlocks(SeededFault):
    """Answers a blocking send before the task has finished."""

    requirements: ClassVar[Names] = ("send.blocks-by-default",)
    operations = ("send_message",)

    def before(self, call: HandlerCall) -> None:
        call.params.configuration.return_immediately = True


class ConfigurationStopsBlocking(NeverBlocks):
    """Does not wait for the task if the request has any `configuration`."""

    requirements = ("send.blocks-by-default",)

    def before(self, call: HandlerCall) -> None:
        if call.params.HasField("configuration"):
            super().before(call)


class AlwaysBlocks(SeededFault):
    """Waits for the task to finish despite `returnImmediately`."""

    requirements = ("send.returns-immediately",)
    operations = ("send_message",)

    def before(self, call: HandlerCall) -> None:
        # Waiting for a task that never ends would give no answer, rather than a wrong one.
        is_endless = first_text(call.params.message).startswith("tck-cancel")
        if call.params.configuration.return_immediately and not is_endless:
            call.params.configuration.return_immediately = False


class NonBlockingFollowUpFails(SeededFault):
    """Fails on a non-blocking message to an existing task."""

    requirements = ("send.returns-immediately", "turn.input-resumes", "error.fits-cause")
    report = "https://github.com/a2aproject/a2a-js/pull/160"
    operations = ("send_message",)

    def before(self, call: HandlerCall) -> None:
        if call.task_id and call.params.configuration.return_immediately:
            raise InternalError("The execution made no task")


class NonBlockingCutsShort(SeededFault):
    """With `returnImmediately`, fails on a direct reply and ends a stream after its first event."""

    requirements = ("send.return-immediately-limited",)
    operations = SENDS

    async def after(self, call: HandlerCall, result: Any) -> None:
        if isinstance(result, Message) and call.params.configuration.return_immediately:
            raise InternalError("There is no task to return")

    async def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            yield event
            if call.params.configuration.return_immediately:
                return


class SendDropsArtifacts(DropsFields):
    """Answers a blocking send before the task's artifacts are in it."""

    requirements = ("send.blocking-reply-complete",)
    report = "https://github.com/a2aproject/a2a-java/pull/431"
    operations = ("send_message",)
    owner, fields = Task, ("artifacts",)


class FailedTaskIsError(SeededFault):
    """Answers with an internal error when the task fails."""

    requirements = ("send.blocks-by-default", "send.returns-task-or-message")
    operations = ("send_message",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        if state_of(result) == TaskState.TASK_STATE_FAILED:
            raise InternalError("The task failed")


class RejectedStateUnmapped(SeededFault):
    """Reports a rejected task's state as unspecified."""

    requirements: ClassVar[Names] = ("data.same-model", "data.required-present")
    report = "https://github.com/a2aproject/a2a-python/issues/625"
    operations: ClassVar[Names] = (*SENDS, "get_task")
    state: ClassVar[TaskState] = TaskState.TASK_STATE_REJECTED

    async def after(self, call: HandlerCall, result: Any) -> None:
        if state_of(result) == self.state:
            result.status.ClearField("state")


class AuthRequiredStateUnmapped(RejectedStateUnmapped):
    """Reports the state of a task that needs authorization as unspecified."""

    requirements = ("in-task-auth.state",)
    report = "https://github.com/a2aproject/a2a-python/pull/444"
    state = TaskState.TASK_STATE_AUTH_REQUIRED


class AuthRequiredWithoutTask(SeededFault):
    """Asks for authorization with an error, not in a task."""

    requirements = ("in-task-auth.uses-task",)
    operations = SENDS

    async def after(self, call: HandlerCall, result: Any) -> None:
        if state_of(result) == TaskState.TASK_STATE_AUTH_REQUIRED:
            raise InvalidRequestError("Authorization is required")


class AuthRequiredWithoutMessage(SeededFault):
    """Asks for authorization with no status message to explain it."""

    requirements = ("in-task-auth.explained",)
    operations = (*SENDS, "get_task")

    async def after(self, call: HandlerCall, result: Any) -> None:
        if state_of(result) == TaskState.TASK_STATE_AUTH_REQUIRED:
            result.status.ClearField("message")


class AuthRequiredIsFinal(SeededFault):
    """Refuses messages to a task that awaits authorization."""

    requirements = ("in-task-auth.takes-messages",)
    operations = ("send_message",)

    def before(self, call: HandlerCall) -> None:
        if call.task_id in self.seen:
            raise UnsupportedOperationError("The task has ended")

    async def after(self, call: HandlerCall, result: Any) -> None:
        if state_of(result) == TaskState.TASK_STATE_AUTH_REQUIRED:
            self.seen.add(result.id)


def _options(call: HandlerCall) -> Any:
    return getattr(call.params, "configuration", call.params)


class IgnoresHistoryLength(SeededFault):
    """Returns the whole history whatever `historyLength` says."""

    section = "3.2.4"
    requirements: ClassVar[Names] = (
        "get.history-capped",
        "send.history-capped",
        "list.history-capped",
        "history.zero-omits",
    )
    operations: ClassVar[Names] = (*SENDS, "get_task", "list_tasks")

    def before(self, call: HandlerCall) -> None:
        if _options(call).HasField("history_length") and _options(call).history_length >= 0:
            _options(call).ClearField("history_length")


class StreamIgnoresHistoryLength(IgnoresHistoryLength):
    """Applies `historyLength` to a send, but not to a stream."""

    requirements = ("send.history-capped",)
    report = "https://github.com/a2aproject/a2a-java/pull/983"
    operations = ("send_streaming_message",)


class NonBlockingIgnoresHistoryLength(IgnoresHistoryLength):
    """Does not apply `historyLength` to a send that returns at once."""

    requirements = ("send.history-capped",)
    report = "https://github.com/a2aproject/a2a-rs/pull/158"
    operations = ("send_message",)

    def before(self, call: HandlerCall) -> None:
        if call.params.configuration.return_immediately:
            super().before(call)


class FollowUpStreamIgnoresHistoryLength(IgnoresHistoryLength):
    """Opens the stream of a later turn with the stored task, whatever `historyLength` says."""

    requirements = ("send.history-capped",)
    operations = ("send_streaming_message",)
    profiles = ("corrected",)

    def before(self, call: HandlerCall) -> None:
        if call.task_id:
            super().before(call)


class ListIgnoresHistoryLength(IgnoresHistoryLength):
    """Does not apply `historyLength` to a list."""

    requirements = ("list.history-capped",)
    report = "https://github.com/a2aproject/a2a-go/pull/361"
    operations = ("list_tasks",)


class HistoryKeepsOldest(SeededFault):
    """Cuts the history down to its oldest messages, not its most recent."""

    requirements = ("history.most-recent",)
    operations = ("get_task",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.params.history_length:
            oldest = (await call.task()).history[: len(result.history)]
            result.ClearField("history")
            result.history.extend(oldest)


class LongHistoryLengthFails(SeededFault):
    """Fails when `historyLength` is more than the history holds."""

    requirements = ("history.most-recent",)
    operations = ("get_task",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.params.history_length > len(result.history):
            raise InternalError("Index out of range")


class GetTrimsStoredHistory(SeededFault):
    """Trims the stored history for good when a task is read with `historyLength`."""

    requirements: ClassVar[Names] = ("idempotency.reads", "history.unset-is-default")
    report = "https://github.com/a2aproject/a2a-dotnet/issues/91"
    operations: ClassVar[Names] = ("get_task",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        if _options(call).HasField("history_length"):
            for task in within(result, Task):
                await call.save(task)


class SendTrimsStoredHistory(GetTrimsStoredHistory):
    """Trims the stored history for good when a message comes with `historyLength`."""

    requirements = ("history.unset-is-default",)
    operations = ("send_message",)


class ListStripsStoredTasks(SeededFault):
    """Stores tasks as it has listed them, without their artifacts."""

    requirements = ("idempotency.reads",)
    operations = ("list_tasks",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        for task in result.tasks:
            await call.save(task)


class TurnErasesHistory(SeededFault):
    """Replaces the history with that of the latest turn."""

    requirements = ("task.own-history",)
    report = "https://github.com/a2aproject/a2a-js/issues/136"
    operations = ("send_message", "get_task")

    async def after(self, call: HandlerCall, result: Any) -> None:
        for task in within(result, Task):
            turns = [n for n, message in enumerate(task.history) if message.role == Role.ROLE_USER]
            del task.history[: max(turns, default=0)]


class HistoryRepeatsMessage(SeededFault):
    """Stores the first message of a task twice."""

    requirements = ("message.id-unique", "task.own-history")
    operations = ("get_task",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        if result.history and not call.params.HasField("history_length"):
            result.history.insert(0, result.history[0])


class HistoryNewestFirst(SeededFault):
    """Returns the history backwards."""

    requirements = ("history.most-recent",)
    operations = ("get_task",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        result.history.reverse()


class RefusedMessageKept(SeededFault):
    """Adds a message to the history before it refuses it."""

    requirements = ("validation.parameters",)
    report = "https://github.com/a2aproject/a2a-js/issues/684"
    operations: ClassVar[Names] = ("send_message",)

    async def refused(self, call: HandlerCall, error: A2AError) -> Any:
        if call.task_id and not isinstance(error, TaskNotFoundError):
            task = await call.task()
            task.history.append(call.params.message)
            await call.save(task)
        raise error


class RefusedStreamMessageKept(RefusedMessageKept):
    """Adds a streamed message to the history before it refuses it."""

    operations = ("send_streaming_message",)


class MismatchedMessageKept(RefusedMessageKept):
    """Adds a message to the history before it finds that its context is the wrong one."""

    report = "https://github.com/a2aproject/a2a-js/pull/434"
    operations = SENDS

    async def refused(self, call: HandlerCall, error: A2AError) -> Any:
        if not isinstance(error, InvalidParamsError) or not call.params.message.context_id:
            raise error
        return await super().refused(call, error)


class FollowUpUpdatesInNewContext(SeededFault):
    """Keeps a task's context, but makes up another for the updates of a turn that names none."""

    requirements = ("turn.context-inferred",)
    report = "https://github.com/a2aproject/a2a-python/issues/1206"
    operations = SENDS

    def before(self, call: HandlerCall) -> None:
        if call.task_id and not call.params.message.context_id:
            self.seen.add(call.params.message.message_id)

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.params.message.message_id in self.seen:
            if state_of(result) and result.status.HasField("message"):
                result.status.message.context_id = "another-context"
            if not isinstance(result, Task):
                result.context_id = "another-context"
