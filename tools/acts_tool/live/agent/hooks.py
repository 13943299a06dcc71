"""The hooks that a seeded fault or a variant overrides, and what they are given."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import grpc
import httpx
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandlerV2
from a2a.types import AgentCard, DeleteTaskPushNotificationConfigRequest, GetTaskRequest, Task
from a2a.utils.errors import A2AError

from acts_tool.core.values import Json
from acts_tool.live.agent.card import PROFILES
from acts_tool.protocol.operations import OPERATIONS

if TYPE_CHECKING:
    GrpcContext = grpc.aio.ServicerContext[Any, Any]
else:
    GrpcContext = grpc.aio.ServicerContext

Names = tuple[str, ...]
Events = AsyncIterator[Any]


@dataclass(frozen=True)
class HandlerCall:
    """One request on its way to the SDK's handler."""

    operation: str
    params: Any
    context: ServerCallContext
    handler: DefaultRequestHandlerV2

    @property
    def task_id(self) -> str:
        """The id of the task that the request names, or an empty string."""
        named = getattr(self.params, "message", self.params)
        return str(getattr(named, "task_id", getattr(named, "id", "")))

    async def task(self, task_id: str = "") -> Task:
        """Read a task from the handler: by default, the one that the request names."""
        request = GetTaskRequest(id=task_id or self.task_id)
        task: Task = await self.handler.on_get_task(request, self.context)
        return task

    async def save(self, task: Task) -> None:
        """Write a task to the handler's store."""
        store: Any = self.handler.task_store
        await store.save(task, self.context)

    async def delete_push_config(self, config: Any) -> None:
        """Delete a push config from the handler's store."""
        request = DeleteTaskPushNotificationConfigRequest(task_id=config.task_id, id=config.id)
        await self.handler.on_delete_task_push_notification_config(request, self.context)


@dataclass
class IncomingRequest:
    """An HTTP request. `binding` is jsonrpc, rest or card; `body` is MISSING if it is not JSON."""

    binding: str
    operation: str | None
    method: str
    headers: dict[str, str]
    query: dict[str, str]
    body: Json

    @property
    def envelope(self) -> dict[str, Json]:
        return self.body if isinstance(self.body, dict) else {}

    @property
    def params(self) -> dict[str, Json]:
        """The fields of the request message, wherever this binding puts them."""
        if self.binding == "rest":
            return self.envelope if self.method == "POST" else self.query
        params = self.envelope.get("params")
        return params if isinstance(params, dict) else {}


@dataclass
class OutgoingReply:
    """A JSON reply, or one event of a stream."""

    request: IncomingRequest
    status: int
    headers: dict[str, str]
    body: Json

    @property
    def error(self) -> dict[str, Json]:
        error: dict[str, Json] = self.body.get("error", {})
        return error

    @property
    def result(self) -> Json:
        """The result, without JSON-RPC's envelope. It is empty if the reply is an error."""
        if self.error:
            return {}
        return (self.body.get("result") or {}) if self.request.binding == "jsonrpc" else self.body

    @result.setter
    def result(self, value: Json) -> None:
        self.body = {**self.body, "result": value} if self.request.binding == "jsonrpc" else value

    def crash(self) -> None:
        """Become what a web framework sends for an uncaught exception."""
        self.status, self.body = 500, "Internal Server Error"
        self.headers = {"content-type": "text/plain"}


class Hooks:
    """The places where the agent's work can be changed. By default, no hook changes anything."""

    name: ClassVar[str]
    summary: ClassVar[str]
    section: ClassVar[str]
    # Outside these profiles, bindings and ACTS operations the agent stays as it is.
    profiles: ClassVar[Names] = PROFILES
    bindings: ClassVar[Names] = ("jsonrpc", "rest", "grpc")
    operations: ClassVar[Names] = tuple(OPERATIONS)

    @cached_property
    def seen(self) -> set[Any]:
        """What one hook remembers for a later call, such as the ids of some tasks."""
        return set()

    def published_card(self, card: Json) -> None:
        """Edit the card, as it is both published and enforced."""

    def enforced_card(self, card: AgentCard) -> None:
        """Edit the card that requests are checked against. The published card stays as it is."""

    def served_card(self, card: Json) -> None:
        """Edit the JSON that the card's address sends."""

    def token(self, token: str, extended_card: bool) -> str:
        """Return the token that the access check sees."""
        return token

    def http_request(self, request: IncomingRequest) -> None:
        """Edit a request over HTTP, before even the access check."""

    async def wait(self, call: HandlerCall) -> None:
        """Hold a call that is no stream back from the handler, so that others can overtake it."""

    def before(self, call: HandlerCall) -> None:
        """Edit a request, or refuse it by raising an error."""

    async def after(self, call: HandlerCall, result: Any) -> None:
        """Edit a result, or one event of a stream."""

    async def refused(self, call: HandlerCall, error: A2AError) -> Any:
        """Return a result in place of an error, or raise an error."""
        raise error

    def stream(self, call: HandlerCall, events: Events) -> Events:
        """Return the events that a stream sends."""
        return events

    def http_reply(self, reply: OutgoingReply) -> None:
        """Edit what JSON-RPC, HTTP+JSON or the card's address sends."""

    def stream_headers(self, headers: dict[str, str]) -> None:
        """Edit the headers of a stream over HTTP."""

    async def grpc_error(self, error: A2AError, context: GrpcContext) -> None:
        """Abort a gRPC call before the SDK does."""

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        """Return the push notifications to send in place of this one."""
        return [request]


class ServerConfig(NamedTuple):
    """What all bindings of one agent share. `with_legacy` is whether they also serve A2A 0.3."""

    profile: str
    layers: list[Hooks]
    with_legacy: bool
