"""Base classes for the kinds of fault that recur."""

from typing import Any, ClassVar

from a2a.types import TaskState
from a2a.utils.errors import A2AError, InternalError

from acts_tool.core.values import Json
from acts_tool.live.agent.hooks import (
    HTTP,
    HandlerCall,
    Names,
    OutgoingReply,
    SeededFault,
    objects,
    within,
)


class SwapsError(SeededFault):
    """Raises `wrong` where `right` is due."""

    right: ClassVar[type[A2AError]]
    wrong: ClassVar[type[A2AError]] = InternalError

    async def refused(self, call: HandlerCall, error: A2AError) -> Any:
        raise self.wrong(error.message) if isinstance(error, self.right) else error


class HidesError(SeededFault):
    """Gives `answer`, by default the task, where the error `right` is due."""

    right: ClassVar[type[A2AError]]
    # If any are named, only for a task in one of these.
    states: ClassVar[tuple[TaskState, ...]] = ()

    async def answer(self, call: HandlerCall) -> Any:
        return await call.task()

    async def refused(self, call: HandlerCall, error: A2AError) -> Any:
        if not isinstance(error, self.right):
            raise error
        if self.states and (await call.task()).status.state not in self.states:
            raise error
        return await self.answer(call)


class DropsFields(SeededFault):
    """Clears `fields` in every `owner` of a result."""

    owner: ClassVar[Any]
    fields: ClassVar[Names]

    async def after(self, call: HandlerCall, result: Any) -> None:
        for found in list(within(result, self.owner)):
            for field in self.fields:
                found.ClearField(field)


class EditsJson(SeededFault):
    """Lets `edit` change every object in a reply that has `key`."""

    bindings = HTTP
    key: ClassVar[str]

    def edit(self, node: dict[str, Json]) -> None:
        del node[self.key]

    def http_reply(self, reply: OutgoingReply) -> None:
        for node in objects(reply.body):
            if self.key in node:
                self.edit(node)


class SwapsCode(SeededFault):
    """Sends the JSON-RPC code `wrong` where `right` is due."""

    bindings = ("jsonrpc",)
    right: ClassVar[int]
    wrong: ClassVar[int] = -32603

    def http_reply(self, reply: OutgoingReply) -> None:
        if reply.error.get("code") == self.right:
            reply.body["error"] = {"code": self.wrong, "message": reply.error["message"]}


class SwapsStatus(SeededFault):
    """Sends the HTTP status `wrong` with the error whose ErrorInfo gives `reason`."""

    bindings = ("rest",)
    reason: ClassVar[str]
    wrong: ClassVar[int]

    def http_reply(self, reply: OutgoingReply) -> None:
        if any(node.get("reason") == self.reason for node in objects(reply.error)):
            reply.status = reply.error["code"] = self.wrong


class CrashesOn(SeededFault):
    """Crashes on an HTTP request in which any object meets `triggers`."""

    bindings: ClassVar[Names] = HTTP

    def triggers(self, node: dict[str, Json]) -> bool:
        raise NotImplementedError

    def http_reply(self, reply: OutgoingReply) -> None:
        if any(map(self.triggers, objects(reply.request.body))):
            crash(reply)


def crash(reply: OutgoingReply) -> None:
    """Replace a reply with what a web framework sends for an uncaught exception."""
    reply.status, reply.body = 500, "Internal Server Error"
    reply.headers = {"content-type": "text/plain"}
