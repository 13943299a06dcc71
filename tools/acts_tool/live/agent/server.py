"""Put an agent together from its settings, start it and stop it."""

import asyncio
import logging
import os
import re
import socket
from collections.abc import AsyncIterator, Iterable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from difflib import get_close_matches

import httpx
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandlerV2
from a2a.server.tasks import (
    BasePushNotificationSender,
    InMemoryPushNotificationConfigStore,
    InMemoryTaskStore,
)
from a2a.types import AgentCard, Message, Part, Role, TaskState
from google.protobuf.json_format import ParseDict

from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json
from acts_tool.core.wording import code, suggestion
from acts_tool.live.agent import access, grpc_binding, http_binding, outbound
from acts_tool.live.agent.behaviors import BEHAVIORS, Executor, new_task
from acts_tool.live.agent.card import PROFILES, add_old_interfaces, extended_card, published_card
from acts_tool.live.agent.corrections import Corrections, RaceFreeHandler
from acts_tool.live.agent.faults import FAULTS
from acts_tool.live.agent.hooks import Hooks, ServerConfig
from acts_tool.live.agent.outbound import Forwarding
from acts_tool.live.agent.registry import Kind, SeededFault, Variant
from acts_tool.live.agent.variants import VARIANTS

_HOST = "127.0.0.1"
_GRACE_SECONDS = 1

# Tests send wrong requests on purpose; without a handler, Python prints each one to stderr.
for _library in ("a2a", "uvicorn"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Agent:
    """A running agent. `url` serves the card, JSON-RPC and HTTP+JSON."""

    url: str
    grpc_address: str
    profile: str
    fault: str | None
    variant: str | None
    card: Json
    token: str = access.TOKEN
    insufficient_token: str = access.INSUFFICIENT_TOKEN
    other_user_token: str = access.OTHER_USER_TOKEN
    other_user_task_id: str = access.OTHER_USER_TASK_ID
    behaviors: tuple[str, ...] = BEHAVIORS


@asynccontextmanager
async def serve(
    profile: str = "full",
    fault: str | None = None,
    port: int = 0,
    *,
    variant: str | None = None,
    hooks: Hooks | None = None,
    with_grpc: bool = True,
    with_legacy: bool = False,
    forwarding: Forwarding | None = None,
) -> AsyncIterator[Agent]:
    """Run an agent in this event loop. `port` is for HTTP (0: any); gRPC takes any free port.

    Without gRPC it starts and stops sooner. Its card still lists gRPC, on port 0.
    `hooks` is an instance of the caller's own, used like a fault or a variant.
    `with_legacy` also serves A2A 0.3. By default it forwards instructions only to loopback.
    """
    if profile not in PROFILES:
        raise ToolError(f"There is no profile {profile!r}. Choose from {', '.join(PROFILES)}.")
    if fault and variant:
        raise ToolError("The agent takes a fault or a variant, not both.")
    layers: list[Hooks] = [Corrections()] if profile == "corrected" else []
    chosen = find_fault(fault) if fault else find_variant(variant) if variant else None
    if chosen and profile in chosen.profiles:
        layers.append(chosen())
    if hooks:
        layers.append(hooks)
    config = ServerConfig(profile, layers, with_legacy)
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(_listen(port))
        url = f"http://{_HOST}:{listener.getsockname()[1]}"
        grpc_server = grpc_binding.create_server(config) if with_grpc else None
        grpc_port = grpc_server.add_insecure_port(f"{_HOST}:0") if grpc_server else 0
        grpc_address = f"{_HOST}:{grpc_port}"
        published = published_card(profile, url, grpc_address)
        for layer in layers:
            layer.published_card(published)
        if with_legacy:
            add_old_interfaces(published)
        card = ParseDict(published, AgentCard())

        webhook_client = await stack.enter_async_context(outbound.webhook_client(layers))
        executor = Executor(forwarding or Forwarding())
        handler = await _create_handler(executor, card, config, webhook_client)

        if grpc_server:
            grpc_binding.add_service(grpc_server, handler, config)
            await grpc_server.start()
            stack.push_async_callback(grpc_server.stop, _GRACE_SECONDS)
        # Ending the tasks ends their streams, so gRPC can stop gracefully; its clients log to
        # stderr when it does not.
        stack.push_async_callback(_close, handler)
        app = http_binding.create_app(handler, card, config)
        await stack.enter_async_context(http_binding.serve_http(app, listener))
        yield Agent(url, grpc_address, profile, fault, variant, published)


async def _close(handler: DefaultRequestHandlerV2) -> None:
    closing = asyncio.ensure_future(handler.aclose())
    _, pending = await asyncio.wait([closing], timeout=_GRACE_SECONDS)
    await http_binding.cancel_until_done(pending)


def find_fault(name: str) -> type[SeededFault]:
    """Return the seeded fault of that name, or raise ToolError with the nearest names."""
    return _find("fault", name, FAULTS)


def find_variant(name: str) -> type[Variant]:
    """Return the variant of that name, or raise ToolError with the nearest names."""
    return _find("variant", name, VARIANTS)


def _find(kind: str, name: str, known: dict[str, type[Kind]]) -> type[Kind]:
    if name not in known:
        names = get_close_matches(name, known) or sorted(known)
        raise ToolError(f"There is no {kind} {name!r}. Try one of: {', '.join(names)}.")
    return known[name]


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise ToolError(f"Cannot listen on {_HOST}:{port}: {cause}. Choose another port.") from None
    # Connections inherit this; without it, each reply waits 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _create_handler(
    executor: Executor, card: AgentCard, config: ServerConfig, webhook_client: httpx.AsyncClient
) -> DefaultRequestHandlerV2:
    tasks = InMemoryTaskStore()
    opening = Message(
        message_id="other-user-message",
        task_id=access.OTHER_USER_TASK_ID,
        context_id="other-user-context",
        role=Role.ROLE_USER,
        parts=[Part(text="tck-multi-turn")],
    )
    other_users_task = new_task(opening, TaskState.TASK_STATE_INPUT_REQUIRED)
    await tasks.save(other_users_task, ServerCallContext(user=access.OTHER_USER))
    enforced = deepcopy(card)
    for hooks in config.layers:
        hooks.enforced_card(enforced)
    push_configs = InMemoryPushNotificationConfigStore()
    return RaceFreeHandler(
        executor,
        tasks,
        enforced,
        push_config_store=push_configs if enforced.capabilities.push_notifications else None,
        push_sender=BasePushNotificationSender(webhook_client, push_configs),
        push_url_validator=outbound.may_register,
        extended_agent_card=None if config.profile == "unconfigured" else extended_card(card),
        validate_input_modes=True,
        validate_required_extensions=True,
    )


_KEYS = ("profile", "fault", "variant", "port", "legacy")


@dataclass(frozen=True)
class AgentSetup:
    """The settings of a reference agent that is to be started, named as in `serve`."""

    profile: str = "full"
    fault: str | None = None
    variant: str | None = None
    port: int = 0
    with_legacy: bool = False

    def with_settings(self, settings: str) -> "AgentSetup":
        """Return a copy with settings applied, given as KEY=VALUE with commas between."""
        setup = self
        for setting in filter(None, settings.split(",")):
            key, _, value = setting.partition("=")
            if key not in _KEYS:
                raise ToolError(f"an agent has no setting {code(key)}; {suggestion(key, _KEYS)}")
            if not value:
                raise ToolError(f"{code(key)} needs a value: {key}={key.upper()}")
            if key == "legacy":
                if value not in ("yes", "no"):
                    raise ToolError(f"`legacy` is `yes` or `no`, not {code(value)}")
                setup = replace(setup, with_legacy=value == "yes")
            elif key != "port":
                setup = replace(setup, **{key: value})  # type: ignore[arg-type]
            elif re.fullmatch("[0-9]{1,5}", value):
                setup = replace(setup, port=int(value))
            else:
                raise ToolError(f"{code(value)} is not a port")
        return setup

    def serve(self, forwarding: Forwarding) -> AbstractAsyncContextManager[Agent]:
        """Return a context in which the agent runs."""
        if self.port > 65535:
            raise ToolError(f"{code(self.port)} is not a port")
        return serve(**asdict(self), forwarding=forwarding)


def check_names(names: Iterable[str]) -> None:
    """Raise ToolError if the name of an agent is malformed or used twice."""
    seen = set()
    for name in names:
        if not re.fullmatch(r"\w[\w.+-]*", name):
            raise ToolError(f"{code(name)} cannot name an agent; use letters, digits, `-` and `_`")
        if name in seen:
            raise ToolError(f"two agents are named {code(name)}")
        seen.add(name)
