"""The hooks that a seeded fault or a variant overrides, and helpers for writing one."""

import re
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import grpc
import httpx
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandlerV2
from a2a.types import AgentCard, GetTaskRequest, Task, TaskStatusUpdateEvent
from a2a.utils.constants import TERMINAL_TASK_STATES
from a2a.utils.errors import A2AError
from google.protobuf.message import Message as Proto

from acts_tool.core.values import Json, descendants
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
"""The profiles that have streaming and push notifications."""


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


class Hooks:
    """The places where the agent's work can be changed. By default, no hook changes anything.

    A subclass's name, in kebab case, is its public name, and its docstring is its summary.
    """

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

    def stream(self, call: HandlerCall, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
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


class SeededFault(Hooks):
    """A deliberate bug, which A2A forbids or advises against and a test should catch."""

    # The ids, in the table of requirements, of what it breaks. The first gives the default section.
    requirements: ClassVar[Names] = ()
    # The URL of a public report of this bug in a real server.
    report: ClassVar[str | None] = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own = vars(cls)
        cls.report = own.get("report")
        if cls.profiles == PROFILES and {*cls.operations} <= {*STREAMS, *PUSH_CONFIGS}:
            cls.profiles = CAPABLE
        if "requirements" in own and "section" not in own:
            cls.section = requirements()[cls.requirements[0]].section


class Variant(Hooks):
    """A lawful variant, which `section` of A2A allows and no `must` test may fail on."""


Kind = TypeVar("Kind", bound=Hooks)


def find_subclasses(kind: type[Kind], package: str) -> dict[str, type[Kind]]:
    """Return the faults or variants in a package's modules, by name and in order of section."""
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


ProtoType = TypeVar("ProtoType", bound=Proto)


def objects(value: Json) -> list[dict[str, Json]]:
    """Return every object in a JSON value, parents first."""
    return [node for _, node in descendants(value) if isinstance(node, dict)]


def within(result: Any, kind: type[ProtoType]) -> Iterator[ProtoType]:
    """Yield every protobuf message of one type in a result, the result itself included."""
    if isinstance(result, kind):
        yield result
    elif isinstance(result, Proto):
        for field, value in result.ListFields():
            if field.message_type:
                for member in [value] if isinstance(value, Proto) else value:
                    yield from within(member, kind)


def state_of(event: Any) -> int | None:
    """Return the state in a task or a status update, or None for anything else."""
    return event.status.state if isinstance(event, Task | TaskStatusUpdateEvent) else None


def is_terminal(event: Any) -> bool:
    """Tell whether a task or a status update has a terminal state."""
    return state_of(event) in TERMINAL_TASK_STATES


def with_body(delivery: httpx.Request, body: Json) -> httpx.Request:
    """Return a copy of a push notification that has another JSON body."""
    headers = {name: value for name, value in delivery.headers.items() if name != "content-length"}
    return httpx.Request(
        "POST", delivery.url, headers=headers, json=body, extensions=delivery.extensions
    )
