"""Faults in versions, the card and the form of JSON."""

from collections.abc import Iterator
from typing import Any

from a2a.types import TaskArtifactUpdateEvent

from acts_tool.agent.hooks import HTTP, SENDS, Call, HttpReply, SeededFault


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    """Every object in a JSON value, parents first."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for member in value:
            yield from _objects(member)


class PatchVersionRefused(SeededFault):
    """Refuses a version that carries a patch number, such as 1.0.1."""

    section = "3.6"
    bindings = HTTP

    def version(self, version: str) -> str:
        return "0.0" if version.count(".") == 2 else version


class ServesAnyVersion(SeededFault):
    """Serves an `A2A-Version` that it does not support."""

    section = "3.6.2"
    bindings = HTTP

    def version(self, version: str) -> str:
        return version and "1.0"


class MissingVersionIsCurrent(SeededFault):
    """Takes a request with no `A2A-Version` for 1.0, not 0.3."""

    section = "3.6.2"
    bindings = HTTP

    def version(self, version: str) -> str:
        return version or "1.0"


class CardMissingRequiredField(SeededFault):
    """Publishes a card without its `description`."""

    section = "4.4.1"
    operations = ("get_agent_card",)

    def http_reply(self, reply: HttpReply) -> None:
        if reply.binding == "card":
            del reply.body["description"]


class SnakeCaseFields(SeededFault):
    """Writes `context_id`, `message_id` and `artifact_id` in snake case."""

    section = "5.5"
    bindings = HTTP

    def http_reply(self, reply: HttpReply) -> None:
        for node in _objects(reply.body):
            for name in node.keys() & {"contextId", "messageId", "artifactId"}:
                node[name.replace("Id", "_id")] = node.pop(name)


class LowercaseEnums(SeededFault):
    """Writes a message's role as `user` or `agent`."""

    section = "5.5"
    bindings = HTTP

    def http_reply(self, reply: HttpReply) -> None:
        for node in _objects(reply.body):
            if node.get("role") in ("ROLE_USER", "ROLE_AGENT"):
                node["role"] = node["role"].removeprefix("ROLE_").lower()


class TimestampWithOffset(SeededFault):
    """Ends timestamps with `+00:00`, not `Z`."""

    section = "5.6.1"
    bindings = HTTP

    def http_reply(self, reply: HttpReply) -> None:
        for node in _objects(reply.body):
            if isinstance(node.get("timestamp"), str):
                node["timestamp"] = node["timestamp"].replace("Z", "+00:00")


class ArtifactWithoutId(SeededFault):
    """Leaves the required `artifactId` out of artifacts."""

    section = "5.7"
    operations = (*SENDS, "get_task")

    async def after(self, call: Call, result: Any) -> None:
        if isinstance(result, TaskArtifactUpdateEvent):
            result.artifact.ClearField("artifact_id")
        for artifact in getattr(result, "artifacts", ()):
            artifact.ClearField("artifact_id")


class CardInterfaceIncomplete(SeededFault):
    """Adds an interface to its card that names no binding or version."""

    section = "8.3.1"
    operations = ("get_agent_card",)

    def http_reply(self, reply: HttpReply) -> None:
        if reply.binding == "card":
            interfaces = reply.body["supportedInterfaces"]
            interfaces.append({"url": interfaces[0]["url"]})


class JsonrpcWrongId(SeededFault):
    """Answers with another `id` than the request's."""

    section = "9.3"
    bindings = ("jsonrpc",)

    def http_reply(self, reply: HttpReply) -> None:
        if reply.binding == "jsonrpc":
            reply.body["id"] = "another-request"


class JsonrpcNoVersion(SeededFault):
    """Leaves the `jsonrpc` member out of its replies."""

    section = "9.3"
    bindings = ("jsonrpc",)

    def http_reply(self, reply: HttpReply) -> None:
        if reply.binding == "jsonrpc":
            del reply.body["jsonrpc"]


class WrongContentType(SeededFault):
    """Labels JSON-RPC replies as `text/plain`."""

    section = "9.1"
    bindings = ("jsonrpc",)

    def http_reply(self, reply: HttpReply) -> None:
        if reply.binding == "jsonrpc":
            reply.media_type = "text/plain"
