"""Variants in the form of replies."""

from typing import ClassVar

from acts_tool.live.agent.hooks import HTTP, Names, OutgoingReply, Variant
from acts_tool.live.agent.reply_parts import objects

_MORE_DETAIL = {"@type": "type.googleapis.com/google.rpc.Help", "links": []}
_CREATED = 201


class _OverHttp(Variant):
    bindings: ClassVar[Names] = HTTP


class WritesDefaults(_OverHttp):
    """Writes out fields that are at their default, as ProtoJSON allows."""

    section = "5.7"

    def http_reply(self, reply: OutgoingReply) -> None:
        for node in objects(reply.result):
            if "messageId" in node:
                node.update({"taskId": "", "extensions": [], "referenceTaskIds": []} | node)
            elif "artifact" in node:
                node.update({"append": False, "lastChunk": False} | node)
            elif "status" in node and "id" in node:
                node.setdefault("history", [])
                if reply.request.operation != "list_tasks":
                    node.setdefault("artifacts", [])


class TerseJsonrpcErrors(_OverHttp):
    """Sends JSON-RPC errors without `data`, and all with status 200."""

    section = "9.5"
    bindings = ("jsonrpc",)

    def http_reply(self, reply: OutgoingReply) -> None:
        reply.error.pop("data", None)
        reply.status = 200


class JsonrpcErrorsWithStatus(_OverHttp):
    """Sends JSON-RPC errors with the HTTP status 400, or 404 for what is not found."""

    section = "9.5"
    bindings = ("jsonrpc",)

    def http_reply(self, reply: OutgoingReply) -> None:
        if reply.error and reply.status == 200:
            reply.status = 404 if reply.error["code"] in (-32001, -32601) else 400


class MoreErrorDetails(_OverHttp):
    """Puts another detail before an error's ErrorInfo."""

    section = "11.6"

    def http_reply(self, reply: OutgoingReply) -> None:
        for key in reply.error.keys() & {"data", "details"}:
            reply.error[key].insert(0, _MORE_DETAIL)


class PlainRest(_OverHttp):
    """Labels its HTTP+JSON replies as `application/json`, and a new push config as created."""

    section = "11.1"
    bindings = ("rest",)

    def http_reply(self, reply: OutgoingReply) -> None:
        reply.headers["content-type"] = "application/json; charset=utf-8"
        if reply.request.operation == "create_push_config" and not reply.error:
            reply.status = _CREATED
