"""Faults in a task's history."""

from typing import Any, ClassVar

from a2a.types import Role, Task
from a2a.utils.errors import A2AError, InternalError, TaskNotFoundError

from acts_tool.live.agent.hooks import CAPABLE, SENDS, HandlerCall, Names, SeededFault
from acts_tool.live.agent.reply_parts import within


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
    profiles = CAPABLE
    operations = ("send_streaming_message",)


class ListIgnoresHistoryLength(IgnoresHistoryLength):
    """Does not apply `historyLength` to a list."""

    requirements = ("list.history-capped",)
    report = "https://github.com/a2aproject/a2a-go/pull/361"
    operations = ("list_tasks",)


class HistoryKeepsOldest(SeededFault):
    """Cuts the history down to its oldest messages, not its most recent."""

    section = "3.2.4"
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
    operations = ("send_message",)

    async def refused(self, call: HandlerCall, error: A2AError) -> Any:
        if call.task_id and not isinstance(error, TaskNotFoundError):
            task = await call.task()
            task.history.append(call.params.message)
            await call.save(task)
        raise error
