"""What a fault is: a few overridden hooks, each of which changes nothing by default."""

import re
from collections.abc import AsyncIterator
from contextlib import aclosing
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, cast

import grpc
import httpx
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandlerV2, RequestHandler
from a2a.types import AgentCard, GetTaskRequest, Task
from a2a.utils.errors import A2AError

from acts_tool.agent.card import PROFILES

if TYPE_CHECKING:
    GrpcContext = grpc.aio.ServicerContext[Any, Any]
else:
    GrpcContext = grpc.aio.ServicerContext

_OPERATION_OF_METHOD = {
    "on_message_send": "send_message",
    "on_message_send_stream": "send_streaming_message",
    "on_get_task": "get_task",
    "on_list_tasks": "list_tasks",
    "on_cancel_task": "cancel_task",
    "on_subscribe_to_task": "subscribe_to_task",
    "on_create_task_push_notification_config": "create_push_config",
    "on_get_task_push_notification_config": "get_push_config",
    "on_list_task_push_notification_configs": "list_push_configs",
    "on_delete_task_push_notification_config": "delete_push_config",
    "on_get_extended_agent_card": "get_extended_agent_card",
}

Names = tuple[str, ...]
SENDS: Names = ("send_message", "send_streaming_message")
STREAMS: Names = ("send_streaming_message", "subscribe_to_task")
PUSH_CONFIGS: Names = tuple(name for name in _OPERATION_OF_METHOD.values() if "push" in name)
HTTP: Names = ("jsonrpc", "rest")
CAPABLE: Names = ("full", "auth")


@dataclass(frozen=True)
class Call:
    """One request on its way to the SDK's handler."""

    params: Any
    context: ServerCallContext
    handler: DefaultRequestHandlerV2

    async def task(self, task_id: str) -> Task:
        task: Task = await self.handler.on_get_task(GetTaskRequest(id=task_id), self.context)
        return task


@dataclass
class HttpReply:
    """A JSON reply, or one event of a stream. `binding` is jsonrpc, rest or card."""

    binding: str
    status: int
    media_type: str | None
    body: Any


class Fault:
    """A subclass's name, in kebab case, is the fault's name, and its docstring the summary."""

    name: ClassVar[str]
    summary: ClassVar[str]
    section: ClassVar[str]
    # Outside these profiles, bindings and ACTS operations the agent stays sound.
    profiles: ClassVar[Names] = PROFILES
    bindings: ClassVar[Names] = (*HTTP, "grpc")
    operations: ClassVar[Names] = (*_OPERATION_OF_METHOD.values(), "get_agent_card")

    def __init_subclass__(cls) -> None:
        cls.name = re.sub(r"(?<=.)(?=[A-Z])", "-", cls.__name__).lower()
        cls.summary = cls.__doc__ or ""

    def enforced_card(self, card: AgentCard) -> None:
        """Edit the card that requests are checked against. The published card stays as it is."""

    def token(self, token: str, extended_card: bool) -> str:
        """The token that the access check sees."""
        return token

    def version(self, version: str) -> str:
        """The A2A-Version header that the SDK sees."""
        return version

    def before(self, call: Call) -> None:
        """Edit a request."""

    async def after(self, call: Call, result: Any) -> None:
        """Edit a result, or one event of a stream."""

    async def refused(self, call: Call, error: A2AError) -> Any:
        """Return a result in place of an error, or raise an error."""
        raise error

    def stream(self, call: Call, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """The events that are sent."""
        return events

    def http_reply(self, reply: HttpReply) -> None:
        """Edit what JSON-RPC, HTTP+JSON or the card's address sends."""

    async def grpc_error(self, error: A2AError, context: GrpcContext) -> None:
        """Abort a gRPC call before the SDK does."""

    def webhook(self, request: httpx.Request) -> httpx.Request | None:
        """The push notification that is sent, if any."""
        return request


class _FaultyHandler:
    def __init__(self, handler: DefaultRequestHandlerV2, fault: Fault) -> None:
        self._handler = handler
        self._fault = fault

    def __getattr__(self, name: str) -> Any:
        method, operation = getattr(self._handler, name), _OPERATION_OF_METHOD.get(name)
        if operation not in self._fault.operations:
            return method
        return partial(self._stream if operation in STREAMS else self._answer, method)

    async def _answer(self, method: Any, params: Any, context: ServerCallContext) -> Any:
        call = Call(params, context, self._handler)
        self._fault.before(call)
        try:
            result = await method(params, context)
        except A2AError as error:
            return await self._fault.refused(call, error)
        return await self._edited(call, result)

    async def _stream(
        self, method: Any, params: Any, context: ServerCallContext
    ) -> AsyncIterator[Any]:
        call = Call(params, context, self._handler)
        self._fault.before(call)
        try:
            async with aclosing(method(params, context)) as events:
                async for event in self._fault.stream(call, events):
                    yield await self._edited(call, event)
        except A2AError as error:
            yield await self._fault.refused(call, error)

    async def _edited(self, call: Call, result: Any) -> Any:
        # The SDK shares results with its stores and with other streams.
        result = deepcopy(result)
        await self._fault.after(call, result)
        return result


def with_fault(handler: DefaultRequestHandlerV2, fault: Fault) -> RequestHandler:
    return cast(RequestHandler, _FaultyHandler(handler, fault))
