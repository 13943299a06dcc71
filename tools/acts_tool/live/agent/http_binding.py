"""Serve the card, JSON-RPC and HTTP+JSON: the SDK's routes behind our access check, on uvicorn."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import uvicorn
from a2a.server import routes as sdk
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandlerV2
from a2a.types import AgentCard
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from acts_tool.live.agent import access
from acts_tool.live.agent.hook_wrappers import Endpoint, read_request, with_hooks, with_http_hooks
from acts_tool.live.agent.hooks import IncomingRequest, ServerConfig

_JSONRPC_SERVER_ERROR = -32000


def create_app(
    handler: DefaultRequestHandlerV2, card: AgentCard, config: ServerConfig
) -> Starlette:
    """Return the web application that serves the card, JSON-RPC and HTTP+JSON."""

    def wrapped(endpoint: Endpoint, binding: str, route: str) -> Endpoint:
        if binding != "card":
            endpoint = _guarded(endpoint, binding, route, config)
        for hooks in config.layers:
            endpoint = with_http_hooks(endpoint, hooks, binding, route)
        return endpoint

    def served(routes: list[Any], binding: str) -> list[BaseRoute]:
        own = (route for route in routes if isinstance(route, Route))
        return [Route(r.path, wrapped(r.endpoint, binding, r.path), methods=r.methods) for r in own]

    contexts, legacy = _ContextBuilder(), config.with_legacy
    hooked = partial(with_hooks, handler, config.layers)
    jsonrpc = sdk.create_jsonrpc_routes(hooked("jsonrpc"), "/", contexts, enable_v0_3_compat=legacy)
    rest = sdk.create_rest_routes(hooked("rest"), contexts, enable_v0_3_compat=legacy)
    cards = sdk.create_agent_card_routes(card, cache_control="public, max-age=300")
    routes, per_tenant = served(cards, "card") + served(jsonrpc, "jsonrpc"), served(rest, "rest")
    return Starlette(routes=[*routes, *per_tenant, Mount("/{tenant}", routes=per_tenant)])


def _token(request: Request) -> str:
    return access.bearer_token(request.headers.get("authorization", ""))


class _ContextBuilder(sdk.DefaultServerCallContextBuilder):
    def build(self, request: Request) -> ServerCallContext:
        context = super().build(request)
        context.user = access.caller(_token(request))
        return context


def _guarded(endpoint: Endpoint, binding: str, route: str, config: ServerConfig) -> Endpoint:
    async def answer(request: Request) -> Response:
        asked = await read_request(request, binding, route)
        extended_card = asked.operation == "get_extended_agent_card"
        denial = access.check_access(config, _token(request), extended_card=extended_card)
        return _refuse(asked, denial) if denial else await endpoint(request)

    return answer


def _refuse(request: IncomingRequest, denial: access.Denial) -> Response:
    status = denial.http_status
    challenge = {"WWW-Authenticate": 'Bearer realm="acts-tool"'}
    if request.binding == "rest":
        error = {"code": status, "status": denial.grpc_status, "message": denial.message}
        return JSONResponse({"error": error}, status, challenge, "application/a2a+json")
    request_id = request.envelope["id"] if type(request.envelope.get("id")) in (str, int) else None
    error = {"code": _JSONRPC_SERVER_ERROR, "message": denial.message}
    return JSONResponse({"jsonrpc": "2.0", "id": request_id, "error": error}, status, challenge)


@asynccontextmanager
async def serve_http(app: Starlette, listener: socket.socket) -> AsyncIterator[None]:
    """Serve an application without uvicorn's main loop, which takes signals and is slow to stop."""
    config = uvicorn.Config(
        app, lifespan="off", ws="none", log_config=None, proxy_headers=False, timeout_keep_alive=600
    )
    config.load()
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    await server.startup([listener])
    try:
        yield
    finally:
        for acceptor in server.servers:
            acceptor.close()
        for connection in list(server.server_state.connections):
            connection.transport.abort()
        await cancel_until_done(server.server_state.tasks)


_MOST_ROUNDS = 10
_ROUND_SECONDS = 0.2


async def cancel_until_done(tasks: Iterable[asyncio.Future[Any]]) -> None:
    """Cancel tasks again and again, since the libraries now and then swallow a cancellation."""
    pending = set(tasks)
    for _ in range(_MOST_ROUNDS):
        if not pending:
            return
        for task in pending:
            task.cancel()
        _, pending = await asyncio.wait(pending, timeout=_ROUND_SECONDS)
