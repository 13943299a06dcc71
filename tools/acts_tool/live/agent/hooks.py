"""What a seeded fault or a variant is: a few overridden hooks, which by default change nothing."""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import grpc
import httpx
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandlerV2
from a2a.types import AgentCard, GetTaskRequest, Task
from a2a.utils.errors import A2AError

from acts_tool.core.values import Json
from acts_tool.live.agent.card import PROFILES
from acts_tool.protocol import actions
from acts_tool.protocol.operations import OPERATIONS
from acts_tool.protocol.requirements import requirements

if TYPE_CHECKING:
    GrpcContext = grpc.aio.ServicerContext[Any, Any]
else:
    GrpcContext = grpc.aio.ServicerContext

Names = tuple[str, ...]
SENDS: Names = actions.SENDS
STREAMS: Names = actions.STREAMS
PUSH_CONFIGS: Names = actions.CONFIGS
REGISTRATIONS: Names = (*SENDS, "create_push_config")
HTTP: Names = ("jsonrpc", "rest")
CAPABLE: Names = tuple(name for name in PROFILES if name != "reduced")


@dataclass(frozen=True)
class HandlerCall:
    """One request on its way to the SDK's handler."""

    operation: str
    params: Any
    context: ServerCallContext
    handler: DefaultRequestHandlerV2

    @property
    def task_id(self) -> str:
        """The task that the request names, if it does."""
        named = getattr(self.params, "message", self.params)
        return str(getattr(named, "task_id", getattr(named, "id", "")))

    async def task(self, task_id: str = "") -> Task:
        request = GetTaskRequest(id=task_id or self.task_id)
        task: Task = await self.handler.on_get_task(request, self.context)
        return task

    async def save(self, task: Task) -> None:
        store: Any = self.handler.task_store
        await store.save(task, self.context)


@dataclass
class IncomingRequest:
    """`binding` is jsonrpc, rest or card. `body` is MISSING if it is not JSON."""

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
        """Without JSON-RPC's envelope. Empty, if the reply is an error."""
        if self.error:
            return {}
        return (self.body.get("result") or {}) if self.request.binding == "jsonrpc" else self.body

    @result.setter
    def result(self, value: Json) -> None:
        self.body = {**self.body, "result": value} if self.request.binding == "jsonrpc" else value


class Hooks:
    """A subclass's name, in kebab case, is its public name, and its docstring the summary."""

    name: ClassVar[str]
    summary: ClassVar[str]
    section: ClassVar[str]
    # Outside these profiles, bindings and ACTS operations the agent stays as it is.
    profiles: ClassVar[Names] = PROFILES
    bindings: ClassVar[Names] = (*HTTP, "grpc")
    operations: ClassVar[Names] = tuple(OPERATIONS)

    def __init_subclass__(cls) -> None:
        cls.name = re.sub(r"(?<=.)(?=[A-Z])", "-", cls.__name__).lower()
        cls.summary = cls.__doc__ or ""

    def published_card(self, card: Json) -> None:
        """Edit the card, as it is both published and enforced."""

    def enforced_card(self, card: AgentCard) -> None:
        """Edit the card that requests are checked against. The published card stays as it is."""

    def served_card(self, card: Json) -> None:
        """Edit the JSON that the card's address sends."""

    def token(self, token: str, extended_card: bool) -> str:
        """The token that the access check sees."""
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

    def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """The events that are sent."""
        return events

    def http_reply(self, reply: OutgoingReply) -> None:
        """Edit what JSON-RPC, HTTP+JSON or the card's address sends."""

    async def grpc_error(self, error: A2AError, context: GrpcContext) -> None:
        """Abort a gRPC call before the SDK does."""

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        """The push notifications that are sent in place of this one."""
        return [request]


class SeededFault(Hooks):
    """Something that A2A forbids or advises against, which a test should catch."""

    # The ids, in the table of requirements, of what it breaks. The first gives the default section.
    requirements: ClassVar[Names] = ()
    # The URL of a public report of this bug in a real server.
    report: ClassVar[str | None] = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own = vars(cls)
        cls.report = own.get("report")
        if "requirements" in own and "section" not in own:
            cls.section = requirements()[cls.requirements[0]].section


class Variant(Hooks):
    """Something that `section` allows, on which no `must` test may fail."""


Kind = TypeVar("Kind", bound=Hooks)


def by_name(kind: type[Kind], package: str) -> dict[str, type[Kind]]:
    """The subclasses that a package's modules define and give a section, in that order."""
    names = [f"{package}.{module.name}" for module in iter_modules(import_module(package).__path__)]
    found = [
        member
        for name in names
        for member in vars(import_module(name)).values()
        if isinstance(member, type) and issubclass(member, kind)
        if member.__module__ == name and hasattr(member, "section")
    ]
    found.sort(key=lambda member: [int(number) for number in member.section.split(".")])
    return {member.name: member for member in found}
