"""Faults in the form of JSON, and in what the agent's client makes of it."""

from typing import Any

from a2a.types import Artifact

from acts_tool.core.values import Json
from acts_tool.live.agent.behaviors import first_text
from acts_tool.live.agent.faults.kinds import DropsFields, EditsJson
from acts_tool.live.agent.hooks import HTTP, SENDS, HandlerCall, OutgoingReply, SeededFault
from acts_tool.live.agent.reply_parts import objects, within


class SnakeCaseFields(SeededFault):
    """Writes `context_id`, `message_id` and `artifact_id` in snake case."""

    section = "5.5"
    requirements = ("json.camel-case",)
    bindings = HTTP

    def http_reply(self, reply: OutgoingReply) -> None:
        for node in objects(reply.body):
            for name in node.keys() & {"contextId", "messageId", "artifactId"}:
                node[name.replace("Id", "_id")] = node.pop(name)


class LowercaseEnums(EditsJson):
    """Writes a message's role as `user` or `agent`."""

    section = "5.5"
    requirements = ("json.enum-names",)
    key = "role"

    def edit(self, node: dict[str, Json]) -> None:
        node["role"] = node["role"].removeprefix("ROLE_").lower()


class TimestampWithOffset(EditsJson):
    """Ends timestamps with `+00:00`, not `Z`."""

    section = "5.6.1"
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
