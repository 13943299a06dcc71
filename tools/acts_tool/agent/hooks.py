"""What a seeded fault or a variant is: a few overridden hooks, which by default change nothing."""

import re
from collections.abc import AsyncIterator
from contextlib import aclosing
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

import grpc
import httpx
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandlerV2, RequestHandler
from a2a.types import AgentCard, GetTaskRequest, Task
from a2a.utils.errors import A2AError

from acts_tool.agent.card import PROFILES
from acts_tool.values import Json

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


class Hooks:
    """A subclass's name, in kebab case, is its public name, and its docstring the summary."""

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

    def published_card(self, card: Json) -> None:
        """Edit the card, as it is both published and enforced."""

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


class SeededFault(Hooks):
    """Something that A2A forbids or advises against, which a test should catch."""

    # The ids, in the table of requirements, of what it breaks.
    requirements: ClassVar[Names] = ()
    # The URL of a public report of this bug in a real server.
    report: ClassVar[str | None] = None


class Variant(Hooks):
    """Something that `section` allows, on which no `must` test may fail."""


Kind = TypeVar("Kind", bound=Hooks)


def by_name(kind: type[Kind], *modules: ModuleType) -> dict[str, type[Kind]]:
    """The public subclasses that the modules define, in the order of their sections."""
    found = [
        member
        for module in modules
        for name, member in vars(module).items()
        if isinstance(member, type) and issubclass(member, kind)
        if member.__module__ == module.__name__ and not name.startswith("_")
    ]
    found.sort(key=lambda member: [int(number) for number in member.section.split(".")])
    return {member.name: member for member in found}


class _HookedHandler:
    def __init__(self, handler: DefaultRequestHandlerV2, hooks: Hooks) -> None:
        self._handler = handler
        self._hooks = hooks

    def __getattr__(self, name: str) -> Any:
        method, operation = getattr(self._handler, name), _OPERATION_OF_METHOD.get(name)
        if operation not in self._hooks.operations:
            return method
        return partial(self._stream if operation in STREAMS else self._answer, method)

    async def _answer(self, method: Any, params: Any, context: ServerCallContext) -> Any:
        call = Call(params, context, self._handler)
        self._hooks.before(call)
        try:
            result = await method(params, context)
        except A2AError as error:
            return await self._hooks.refused(call, error)
        return await self._edited(call, result)

    async def _stream(
        self, method: Any, params: Any, context: ServerCallContext
    ) -> AsyncIterator[Any]:
        call = Call(params, context, self._handler)
        self._hooks.before(call)
        try:
            async with aclosing(method(params, context)) as events:
                async for event in self._hooks.stream(call, events):
                    yield await self._edited(call, event)
        except A2AError as error:
            yield await self._hooks.refused(call, error)

    async def _edited(self, call: Call, result: Any) -> Any:
        # The SDK shares results with its stores and with other streams.
        result = deepcopy(result)
        await self._hooks.after(call, result)
        return result


def with_hooks(handler: DefaultRequestHandlerV2, hooks: Hooks) -> RequestHandler:
    return cast(RequestHandler, _HookedHandler(handler, hooks))
