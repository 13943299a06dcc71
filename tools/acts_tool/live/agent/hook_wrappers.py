"""Call hooks around the SDK's request handler and around its HTTP endpoints."""

import json
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from copy import deepcopy
from typing import Any, cast
from urllib.parse import urlencode

from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandlerV2, RequestHandler
from a2a.utils.errors import A2AError
from sse_starlette import EventSourceResponse
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from acts_tool.core.values import MISSING, Json, child
from acts_tool.live.agent.hooks import Events, HandlerCall, Hooks, IncomingRequest, OutgoingReply
from acts_tool.protocol.actions import STREAMS
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.operations import OPERATIONS
from acts_tool.protocol.prose import CARD_PATH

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


def with_hooks(
    handler: DefaultRequestHandlerV2, layers: Sequence[Hooks], binding: str
) -> RequestHandler:
    """Wrap a request handler in the hooks that apply to a binding, the last one outermost."""
    wrapped: Any = handler
    for hooks in layers:
        if binding in hooks.bindings:
            wrapped = _HookedHandler(wrapped, hooks)
    return cast(RequestHandler, wrapped)


class _HookedHandler:
    def __init__(self, handler: DefaultRequestHandlerV2, hooks: Hooks) -> None:
        self._handler = handler
        self._hooks = hooks

    def __getattr__(self, name: str) -> Any:
        method, operation = getattr(self._handler, name), _OPERATION_OF_METHOD.get(name, "")
        if operation not in self._hooks.operations:
            return method
        hooked = self._stream if operation in STREAMS else self._answer

        def handle(params: Any, context: ServerCallContext) -> Any:
            return hooked(method, HandlerCall(operation, params, context, self._handler))

        return handle

    async def _answer(self, method: Any, call: HandlerCall) -> Any:
        await self._hooks.wait(call)
        self._hooks.before(call)
        try:
            result = await method(call.params, call.context)
        except A2AError as error:
            return await self._hooks.refused(call, error)
        return await self._edited(call, result)

    async def _stream(self, method: Any, call: HandlerCall) -> Events:
        self._hooks.before(call)
        try:
            async with aclosing(method(call.params, call.context)) as events:
                async for event in self._hooks.stream(call, events):
                    yield await self._edited(call, event)
        except A2AError as error:
            yield await self._hooks.refused(call, error)

    async def _edited(self, call: HandlerCall, result: Any) -> Any:
        # The SDK shares results with its stores and with other streams.
        result = deepcopy(result)
        await self._hooks.after(call, result)
        return result


Endpoint = Callable[[Request], Awaitable[Response]]

_PLACEHOLDER = re.compile(r"\{\w+\}")  # The SDK's paths name them otherwise than A2A's.
_OPERATION_OF_RPC = {facts.rpc: name for name, facts in OPERATIONS.items() if facts.rpc}
_OPERATION_OF_ROUTE = {
    (route.method, _PLACEHOLDER.sub("*", route.path)): operation
    for rpc, operation in _OPERATION_OF_RPC.items()
    for route in built_in_model().rpcs[rpc].routes
}
_OPERATION_OF_ROUTE["GET", CARD_PATH] = "get_agent_card"
_OPERATION_OF_ROUTE["GET", "/v1/card"] = "get_extended_agent_card"  # A2A 0.3
_OPERATION_OF_RPC["agent/getAuthenticatedExtendedCard"] = "get_extended_agent_card"  # A2A 0.3
_HTTP_HOOKS = ("http_request", "http_reply", "served_card", "stream_headers")


async def read_request(request: Request, binding: str, route: str) -> IncomingRequest:
    """Read an HTTP request into the form that hooks edit."""
    body: Json = MISSING
    with suppress(ValueError, RecursionError):  # The SDK reports what is wrong with it.
        body = json.loads(await request.body())
    if binding == "jsonrpc":
        operation = _OPERATION_OF_RPC.get(str(child(body, "method")))
    else:
        operation = _OPERATION_OF_ROUTE.get((request.method, _PLACEHOLDER.sub("*", route)))
    headers, query = dict(request.headers), dict(request.query_params)
    return IncomingRequest(binding, operation, request.method, headers, query, body)


def with_http_hooks(endpoint: Endpoint, hooks: Hooks, binding: str, route: str) -> Endpoint:
    """Wrap an endpoint so that the hooks can edit its requests and replies."""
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

    async def rewritten_events(events: Any) -> Events:
        async for event in events:
            fields = event if isinstance(event, dict) else vars(event)
            fields["data"] = json.dumps(rewrite(fields["data"]).body)
            yield event

    if isinstance(response, EventSourceResponse):
        hooks.stream_headers(headers)
        response.headers.update(headers)
        response.body_iterator = rewritten_events(response.body_iterator)
    elif response.body:
        reply = rewrite(bytes(response.body))
        kind = Response if isinstance(reply.body, str) else JSONResponse
        return kind(reply.body, reply.status, reply.headers)
    return response
