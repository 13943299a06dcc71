"""Put hooks around an HTTP endpoint."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from copy import deepcopy
from typing import Any
from urllib.parse import urlencode

from sse_starlette import EventSourceResponse
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from acts_tool.core.values import MISSING, Json, child
from acts_tool.live.agent.hooks import Hooks, IncomingRequest, OutgoingReply
from acts_tool.protocol.operations import OPERATIONS
from acts_tool.protocol.prose import CARD_PATH

Endpoint = Callable[[Request], Awaitable[Response]]

_OPERATION_OF_RPC = {facts.rpc: name for name, facts in OPERATIONS.items() if facts.rpc}
_OPERATION_OF_ROUTE = {
    ("GET", CARD_PATH): "get_agent_card",
    ("POST", "/message:send"): "send_message",
    ("POST", "/message:stream"): "send_streaming_message",
    ("GET", "/tasks/{id}"): "get_task",
    ("GET", "/tasks"): "list_tasks",
    ("POST", "/tasks/{id}:cancel"): "cancel_task",
    ("POST", "/tasks/{id}:subscribe"): "subscribe_to_task",
    ("GET", "/tasks/{id}:subscribe"): "subscribe_to_task",
    ("POST", "/tasks/{id}/pushNotificationConfigs"): "create_push_config",
    ("GET", "/tasks/{id}/pushNotificationConfigs/{push_id}"): "get_push_config",
    ("GET", "/tasks/{id}/pushNotificationConfigs"): "list_push_configs",
    ("DELETE", "/tasks/{id}/pushNotificationConfigs/{push_id}"): "delete_push_config",
    ("GET", "/extendedAgentCard"): "get_extended_agent_card",
}
_HTTP_HOOKS = ("http_request", "http_reply", "served_card")


async def read_request(request: Request, binding: str, route: str) -> IncomingRequest:
    body: Json = MISSING
    with suppress(ValueError, RecursionError):  # The SDK reports what is wrong with it.
        body = json.loads(await request.body())
    if binding == "jsonrpc":
        operation = _OPERATION_OF_RPC.get(str(child(body, "method")))
    else:
        operation = _OPERATION_OF_ROUTE.get((request.method, route))
    headers, query = dict(request.headers), dict(request.query_params)
    return IncomingRequest(binding, operation, request.method, headers, query, body)


def with_http_hooks(endpoint: Endpoint, hooks: Hooks, binding: str, route: str) -> Endpoint:
    is_hooked = any(getattr(type(hooks), name) is not getattr(Hooks, name) for name in _HTTP_HOOKS)
    # Every binding gets the card from the same address, so only hooks for all of them touch it.
    if not is_hooked or not (binding in hooks.bindings or hooks.bindings == Hooks.bindings):
        return endpoint

    async def answer(request: Request) -> Response:
        asked = await read_request(request, binding, route)
        if asked.operation not in hooks.operations and hooks.operations != Hooks.operations:
            return await endpoint(request)
        edited = await read_request(request, binding, route)
        hooks.http_request(edited)
        response = await endpoint(request if edited == asked else await _rebuilt(request, edited))
        return _rewritten(response, asked, hooks)

    return answer


async def _rebuilt(request: Request, edited: IncomingRequest) -> Request:
    content = await request.body() if edited.body is MISSING else json.dumps(edited.body).encode()
    scope = {
        **request.scope,
        "headers": [(k.encode("latin-1"), v.encode("latin-1")) for k, v in edited.headers.items()],
        "query_string": urlencode(edited.query).encode(),
    }

    async def receive() -> dict[str, Any]:
        return {"type": "http.request", "body": content}

    return Request(scope, receive)


def _rewritten(response: Response, request: IncomingRequest, hooks: Hooks) -> Response:
    headers = {name: value for name, value in response.headers.items() if name != "content-length"}

    def rewrite(text: str | bytes) -> OutgoingReply:
        reply = OutgoingReply(request, response.status_code, deepcopy(headers), json.loads(text))
        if request.binding == "card":
            hooks.served_card(reply.body)
        hooks.http_reply(reply)
        return reply

    async def rewritten_events(events: Any) -> AsyncIterator[Any]:
        async for event in events:
            fields = event if isinstance(event, dict) else vars(event)
            fields["data"] = json.dumps(rewrite(fields["data"]).body)
            yield event

    if isinstance(response, EventSourceResponse):
        response.body_iterator = rewritten_events(response.body_iterator)
    elif response.body:
        reply = rewrite(bytes(response.body))
        kind = Response if isinstance(reply.body, str) else JSONResponse
        return kind(reply.body, reply.status, reply.headers)
    return response
