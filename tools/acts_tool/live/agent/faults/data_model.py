"""Faults in the form of JSON, and in what a task gives back of a message."""

from base64 import b64encode
from typing import Any

from a2a.types import Artifact, Message, Part
from a2a.utils.errors import InternalError, InvalidParamsError
from google.protobuf.json_format import MessageToDict

from acts_tool.live.agent.behaviors import first_text
from acts_tool.live.agent.editing import clear, objects, within
from acts_tool.live.agent.hooks import HandlerCall, OutgoingReply
from acts_tool.live.agent.registry import HTTP, fault, reported_in
from acts_tool.protocol.actions import SENDS


@fault.http_reply("json.camel-case", over=HTTP)
def snake_case_fields(reply: OutgoingReply) -> None:
    """Writes `context_id`, `message_id` and `artifact_id` in snake case."""
    for node in objects(reply.body):
        for name in node.keys() & {"contextId", "messageId", "artifactId"}:
            node[name.replace("Id", "_id")] = node.pop(name)


@fault.http_reply("json.enum-names", over=HTTP)
def lowercase_enums(reply: OutgoingReply) -> None:
    """Writes a message's role as `user` or `agent`."""
    for node in objects(reply.body, having="role"):
        node["role"] = node["role"].removeprefix("ROLE_").lower()


@fault.http_reply("time.z-only", "time.iso-utc", over=HTTP)
def timestamp_with_offset(reply: OutgoingReply) -> None:
    """Ends timestamps with `+00:00`, not `Z`."""
    for node in objects(reply.body, having="timestamp"):
        node["timestamp"] = node["timestamp"].replace("Z", "+00:00")


@fault.http_reply("data.same-model", on=("send_message", "get_task"), over=HTTP)
def unset_fields_are_null(reply: OutgoingReply) -> None:
    """Writes null for the fields that a task does not have."""
    for node in objects(reply.body, having="history"):
        node.update({"artifacts": None, "metadata": None} | node)


@fault.after("artifact.has-parts", "data.required-arrays-filled", on=(*SENDS, "get_task"))
async def artifact_without_parts(call: HandlerCall, result: Any) -> None:
    """Returns artifacts that have no parts."""
    clear(result, Artifact, "parts")


@fault.http_reply("part.one-content", on=(*SENDS, "get_task"), over=HTTP)
def parts_have_every_kind(reply: OutgoingReply) -> None:
    """Writes an empty `text` in every part that has other content."""
    for node in objects(reply.body, having="parts"):
        node["parts"] = [{"text": ""} | part for part in node["parts"]]


@fault.after("data.same-model", "data.unknown-fields-ignored", on="send_message")
async def client_loses_fields(call: HandlerCall, result: Any) -> None:
    """Has a client that makes nothing of a reply."""
    if first_text(call.params.message).startswith("tck-client-parse"):
        for artifact in within(result, Artifact):
            artifact.parts[0].data.struct_value.Clear()


@fault.after("part.one-content", on=("send_message", "get_task"))
async def drops_empty_text(call: HandlerCall, result: Any) -> None:
    """Loses the content of a part whose text is empty."""
    for part in within(result, Part):
        if part.HasField("text") and not part.text:
            part.ClearField("text")


@reported_in("https://github.com/a2aproject/a2a-java/pull/411")
@fault.after("data.same-model", on=("send_message", "get_task"))
async def drops_message_extensions(call: HandlerCall, result: Any) -> None:
    """Loses a message's `extensions` and `referenceTaskIds`."""
    clear(result, Message, "extensions", "reference_task_ids")


@reported_in("https://github.com/a2aproject/a2a-python/pull/408")
@fault.after("data.same-model", on=("send_message", "get_task"))
async def drops_file_details(call: HandlerCall, result: Any) -> None:
    """Loses a part's `filename` and `mediaType`."""
    clear(result, Part, "filename", "media_type")


@reported_in("https://github.com/a2aproject/a2a-js/pull/578")
@fault.http_reply("metadata.any-json", on=("send_message", "get_task"), over=HTTP)
def metadata_loses_null(reply: OutgoingReply) -> None:
    """Loses the nulls in metadata."""
    for node in objects(reply.body, having="metadata"):
        node["metadata"] = {k: v for k, v in node["metadata"].items() if v is not None}


@reported_in("https://github.com/a2aproject/a2a-java/pull/619")
@fault.before("metadata.any-json", on=SENDS)
def empty_object_fails(call: HandlerCall) -> None:
    """Fails on an empty object in a message's metadata."""
    if {} in MessageToDict(call.params.message.metadata).values():
        raise InternalError("Null pointer")


@reported_in("https://github.com/a2aproject/a2a-js/issues/338")
@fault.before("part.data-any-json", on=SENDS)
def data_must_be_object(call: HandlerCall) -> None:
    """Refuses a data part that holds an array or a scalar."""
    kinds = {part.data.WhichOneof("kind") for part in call.params.message.parts}
    if kinds - {None, "struct_value"}:
        raise InvalidParamsError("`data` must be an object")


@fault.before("part.raw-base64", on=SENDS)
def raw_encoded_twice(call: HandlerCall) -> None:
    """Takes the base64 of a file that it is sent for the file."""
    for part in call.params.message.parts:
        if part.raw:
            part.raw = b64encode(part.raw)


@fault.before("json.utf-8", on=SENDS)
def text_not_utf8(call: HandlerCall) -> None:
    """Reads text as Latin-1."""
    for part in call.params.message.parts:
        if part.text:
            part.text = part.text.encode().decode("latin-1")
