"""The card, JSON-RPC and HTTP+JSON: the SDK's routes behind our access check, on uvicorn."""

import json
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import uvicorn
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import RequestHandler
from a2a.server.routes import (
    DefaultServerCallContextBuilder,
    create_agent_card_routes,
    create_jsonrpc_routes,
    create_rest_routes,
)
from a2a.types import AgentCard
from sse_starlette import EventSourceResponse
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from acts_tool.agent import access
from acts_tool.agent.hooks import Hooks, HttpReply
from acts_tool.agent.stopping import cancel_until_done

Endpoint = Callable[[Request], Awaitable[Response]]

_JSONRPC_SERVER_ERROR = -32000


def create_app(handler: RequestHandler, card: AgentCard, profile: str, hooks: Hooks) -> Starlette:
    def wrapped(routes: list[Any], binding: str) -> list[BaseRoute]:
        return [
            Route(r.path, _wrap(r.endpoint, binding, profile, hooks), methods=r.methods)
            for r in routes
            if isinstance(r, Route)
        ]

    contexts = _ContextBuilder(hooks)
    rest = wrapped(create_rest_routes(handler, contexts), "rest")
    return Starlette(
        routes=[
            *wrapped(create_agent_card_routes(card, cache_control="public, max-age=300"), "card"),
            *wrapped(create_jsonrpc_routes(handler, "/", contexts), "jsonrpc"),
            *rest,
            Mount("/{tenant}", routes=rest),
        ]
    )


def _token(request: Request) -> str:
    return access.bearer_token(request.headers.get("authorization", ""))


class _ContextBuilder(DefaultServerCallContextBuilder):
    def __init__(self, hooks: Hooks) -> None:
        self._hooks = hooks

    def build(self, request: Request) -> ServerCallContext:
        context = super().build(request)
        context.user = access.caller(_token(request))
        headers = context.state["headers"]
        headers["a2a-version"] = self._hooks.version(headers.get("a2a-version", ""))
        return context


def _wrap(endpoint: Endpoint, binding: str, profile: str, hooks: Hooks) -> Endpoint:
    async def answer(request: Request) -> Response:
        if binding != "card" and (refused := await _refuse(request, binding, profile, hooks)):
            return refused
        response = await endpoint(request)
        if type(hooks).http_reply is Hooks.http_reply:
            return response
        return _distort(response, binding, hooks)

    return answer


async def _refuse(request: Request, binding: str, profile: str, hooks: Hooks) -> Response | None:
    envelope = await _envelope(request) if binding == "jsonrpc" else {}
    extended_card = envelope.get("method") == "GetExtendedAgentCard" or request.url.path.endswith(
        "/extendedAgentCard"
    )
    token = hooks.token(_token(request), extended_card)
    refusal = access.refusal(profile, token, extended_card=extended_card)
    if refusal is None:
        return None
    status = refusal.http_status
    challenge = {"WWW-Authenticate": 'Bearer realm="acts-tool"'}
    if binding == "rest":
        error = {"code": status, "status": refusal.grpc_status, "message": refusal.message}
        return JSONResponse({"error": error}, status, challenge, "application/a2a+json")
    request_id = envelope["id"] if type(envelope.get("id")) in (str, int) else None
    error = {"code": _JSONRPC_SERVER_ERROR, "message": refusal.message}
    return JSONResponse({"jsonrpc": "2.0", "id": request_id, "error": error}, status, challenge)


async def _envelope(request: Request) -> dict[str, Any]:
    try:
        body = await request.json()
    except (ValueError, RecursionError):
        return {}  # The SDK reports what is wrong with it.
    return body if isinstance(body, dict) else {}


def _distort(response: Response, binding: str, hooks: Hooks) -> Response:
    """Let the hooks rewrite a JSON reply, or each event of a stream."""

    def rewritten(text: str | bytes) -> HttpReply:
        reply = HttpReply(binding, response.status_code, response.media_type, json.loads(text))
        hooks.http_reply(reply)
        return reply

    async def rewritten_events(events: Any) -> AsyncIterator[Any]:
        async for event in events:
            fields = event if isinstance(event, dict) else vars(event)
            fields["data"] = json.dumps(rewritten(fields["data"]).body)
            yield event

    if isinstance(response, EventSourceResponse):
        response.body_iterator = rewritten_events(response.body_iterator)
    elif response.body:
        reply = rewritten(bytes(response.body))
        kept = {k: v for k, v in response.headers.items() if not k.startswith("content-")}
        return JSONResponse(reply.body, reply.status, kept, reply.media_type)
    return response


@asynccontextmanager
async def serve_http(app: Starlette, listener: socket.socket) -> AsyncIterator[None]:
    """Serve without uvicorn's main loop, which takes over signals and needs 0.2 s to stop."""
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
