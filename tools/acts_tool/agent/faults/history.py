"""Faults in a task's history, and in what it gives back of a message."""

from base64 import b64encode
from typing import Any, ClassVar

from a2a.types import Message, Part, Role, Task
from a2a.utils.errors import A2AError, InternalError, InvalidParamsError, TaskNotFoundError
from google.protobuf.json_format import MessageToDict

from acts_tool.agent.faults.kinds import DropsFields, EditsJson
from acts_tool.agent.hooks import CAPABLE, SENDS, Call, Names, SeededFault
from acts_tool.agent.replies import within
from acts_tool.values import Json

_READS = ("send_message", "get_task")


def _options(call: Call) -> Any:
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

    def before(self, call: Call) -> None:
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

    async def after(self, call: Call, result: Any) -> None:
        if call.params.history_length:
            oldest = (await call.task()).history[: len(result.history)]
            result.ClearField("history")
            result.history.extend(oldest)


class LongHistoryLengthFails(SeededFault):
    """Fails when `historyLength` is more than the history holds."""

    requirements = ("history.most-recent",)
    operations = ("get_task",)

    async def after(self, call: Call, result: Any) -> None:
        if call.params.history_length > len(result.history):
            raise InternalError("Index out of range")


class GetTrimsStoredHistory(SeededFault):
    """Trims the stored history for good when a task is read with `historyLength`."""

    requirements: ClassVar[Names] = ("idempotency.reads", "history.unset-is-default")
    report = "https://github.com/a2aproject/a2a-dotnet/issues/91"
    operations: ClassVar[Names] = ("get_task",)

    async def after(self, call: Call, result: Any) -> None:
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

    async def after(self, call: Call, result: Any) -> None:
        for task in result.tasks:
            await call.save(task)


class TurnErasesHistory(SeededFault):
    """Replaces the history with that of the latest turn."""

    requirements = ("task.own-history",)
    report = "https://github.com/a2aproject/a2a-js/issues/136"
    operations = _READS

    async def after(self, call: Call, result: Any) -> None:
        for task in within(result, Task):
            turns = [n for n, message in enumerate(task.history) if message.role == Role.ROLE_USER]
            del task.history[: max(turns, default=0)]


class HistoryRepeatsMessage(SeededFault):
    """Stores the first message of a task twice."""

    requirements = ("message.id-unique", "task.own-history")
    operations = ("get_task",)

    async def after(self, call: Call, result: Any) -> None:
        if result.history and not call.params.HasField("history_length"):
            result.history.insert(0, result.history[0])


class HistoryNewestFirst(SeededFault):
    """Returns the history backwards."""

    requirements = ("history.most-recent",)
    operations = ("get_task",)

    async def after(self, call: Call, result: Any) -> None:
        result.history.reverse()


class RefusedMessageKept(SeededFault):
    """Adds a message to the history before it refuses it."""

    requirements = ("validation.parameters",)
    report = "https://github.com/a2aproject/a2a-js/issues/684"
    operations = ("send_message",)

    async def refused(self, call: Call, error: A2AError) -> Any:
        if call.task_id and not isinstance(error, TaskNotFoundError):
            task = await call.task()
            task.history.append(call.params.message)
            await call.save(task)
        raise error


class DropsMessageExtensions(DropsFields):
    """Loses a message's `extensions` and `referenceTaskIds`."""

    requirements = ("data.same-model",)
    report = "https://github.com/a2aproject/a2a-java/pull/411"
    operations = _READS
    owner, fields = Message, ("extensions", "reference_task_ids")


class DropsFileDetails(DropsFields):
    """Loses a part's `filename` and `mediaType`."""

    requirements = ("data.same-model",)
    report = "https://github.com/a2aproject/a2a-python/pull/408"
    operations = _READS
    owner, fields = Part, ("filename", "media_type")


class MetadataLosesNull(EditsJson):
    """Loses the nulls in metadata."""

    requirements = ("metadata.any-json",)
    report = "https://github.com/a2aproject/a2a-js/pull/578"
    operations = _READS
    key = "metadata"

    def edit(self, node: dict[str, Json]) -> None:
        node["metadata"] = {k: v for k, v in node["metadata"].items() if v is not None}


class EmptyObjectFails(SeededFault):
    """Fails on an empty object in a message's metadata."""

    requirements = ("metadata.any-json",)
    report = "https://github.com/a2aproject/a2a-java/pull/619"
    operations = SENDS

    def before(self, call: Call) -> None:
        if {} in MessageToDict(call.params.message.metadata).values():
            raise InternalError("Null pointer")


class DataMustBeObject(SeededFault):
    """Refuses a data part that holds an array or a scalar."""

    requirements = ("part.data-any-json",)
    operations = SENDS

    def before(self, call: Call) -> None:
        kinds = {part.data.WhichOneof("kind") for part in call.params.message.parts}
        if kinds - {None, "struct_value"}:
            raise InvalidParamsError("`data` must be an object")


class RawEncodedTwice(SeededFault):
    """Takes the base64 of a file that it is sent for the file."""

    requirements = ("part.raw-base64",)
    operations = SENDS

    def before(self, call: Call) -> None:
        for part in call.params.message.parts:
            if part.raw:
                part.raw = b64encode(part.raw)


class TextNotUtf8(SeededFault):
    """Reads text as Latin-1."""

    requirements = ("json.utf-8",)
    operations = SENDS

    def before(self, call: Call) -> None:
        for part in call.params.message.parts:
            if part.text:
                part.text = part.text.encode().decode("latin-1")
