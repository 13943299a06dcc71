"""Faults in the form of JSON, and in what a task gives back of a message."""

from base64 import b64encode
from typing import Any

from a2a.types import Artifact, Message, Part
from a2a.utils.errors import InternalError, InvalidParamsError
from google.protobuf.json_format import MessageToDict

from acts_tool.core.values import Json
from acts_tool.live.agent.behaviors import first_text
from acts_tool.live.agent.faults.kinds import DropsFields, EditsJson
from acts_tool.live.agent.hooks import (
    HTTP,
    SENDS,
    HandlerCall,
    OutgoingReply,
    SeededFault,
    objects,
    within,
)


class SnakeCaseFields(SeededFault):
    """Writes `context_id`, `message_id` and `artifact_id` in snake case."""

    requirements = ("json.camel-case",)
    bindings = HTTP

    def http_reply(self, reply: OutgoingReply) -> None:
        for node in objects(reply.body):
            for name in node.keys() & {"contextId", "messageId", "artifactId"}:
                node[name.replace("Id", "_id")] = node.pop(name)


class LowercaseEnums(EditsJson):
    """Writes a message's role as `user` or `agent`."""

    requirements = ("json.enum-names",)
    key = "role"

    def edit(self, node: dict[str, Json]) -> None:
        node["role"] = node["role"].removeprefix("ROLE_").lower()


class TimestampWithOffset(EditsJson):
    """Ends timestamps with `+00:00`, not `Z`."""

    requirements = ("time.z-only", "time.iso-utc")
    key = "timestamp"

    def edit(self, node: dict[str, Json]) -> None:
        node["timestamp"] = node["timestamp"].replace("Z", "+00:00")


class UnsetFieldsAreNull(EditsJson):
    """Writes null for the fields that a task does not have."""

    requirements = ("data.same-model",)
    operations = ("send_message", "get_task")
    key = "history"

    def edit(self, node: dict[str, Json]) -> None:
        node.update({"artifacts": None, "metadata": None} | node)


class ArtifactWithoutParts(DropsFields):
    """Returns artifacts that have no parts."""

    requirements = ("artifact.has-parts", "data.required-arrays-filled")
    operations = (*SENDS, "get_task")
    owner, fields = Artifact, ("parts",)


class PartsHaveEveryKind(EditsJson):
    """Writes an empty `text` in every part that has other content."""

    requirements = ("part.one-content",)
    operations = (*SENDS, "get_task")
    key = "parts"

    def edit(self, node: dict[str, Json]) -> None:
        node["parts"] = [{"text": ""} | part for part in node["parts"]]


class ClientLosesFields(SeededFault):
    """Has a client that makes nothing of a reply."""

    requirements = ("data.same-model", "data.unknown-fields-ignored")
    operations = ("send_message",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        if first_text(call.params.message).startswith("tck-client-parse"):
            for artifact in within(result, Artifact):
                artifact.parts[0].data.struct_value.Clear()


_READS = ("send_message", "get_task")


class DropsEmptyText(SeededFault):
    """Loses the content of a part whose text is empty."""

    requirements = ("part.one-content",)
    operations = _READS

    async def after(self, call: HandlerCall, result: Any) -> None:
        for part in within(result, Part):
            if part.HasField("text") and not part.text:
                part.ClearField("text")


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

    def before(self, call: HandlerCall) -> None:
        if {} in MessageToDict(call.params.message.metadata).values():
            raise InternalError("Null pointer")


class DataMustBeObject(SeededFault):
    """Refuses a data part that holds an array or a scalar."""

    requirements = ("part.data-any-json",)
    report = "https://github.com/a2aproject/a2a-js/issues/338"
    operations = SENDS

    def before(self, call: HandlerCall) -> None:
        kinds = {part.data.WhichOneof("kind") for part in call.params.message.parts}
        if kinds - {None, "struct_value"}:
            raise InvalidParamsError("`data` must be an object")


class RawEncodedTwice(SeededFault):
    """Takes the base64 of a file that it is sent for the file."""

    requirements = ("part.raw-base64",)
    operations = SENDS

    def before(self, call: HandlerCall) -> None:
        for part in call.params.message.parts:
            if part.raw:
                part.raw = b64encode(part.raw)


class TextNotUtf8(SeededFault):
    """Reads text as Latin-1."""

    requirements = ("json.utf-8",)
    operations = SENDS

    def before(self, call: HandlerCall) -> None:
        for part in call.params.message.parts:
            if part.text:
                part.text = part.text.encode().decode("latin-1")
