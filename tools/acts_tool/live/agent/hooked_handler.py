"""Put hooks around the SDK's request handler."""

from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from copy import deepcopy
from functools import partial
from typing import Any

from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandlerV2, RequestHandler
from a2a.utils.errors import A2AError

from acts_tool.live.agent.hooks import STREAMS, HandlerCall, Hooks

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
    """The last layer is the outermost."""
    wrapped: Any = handler
    for hooks in layers:
        if binding in hooks.bindings:
            wrapped = _HookedHandler(wrapped, hooks)
    result: RequestHandler = wrapped
    return result


class _HookedHandler:
    def __init__(self, handler: DefaultRequestHandlerV2, hooks: Hooks) -> None:
        self._handler = handler
        self._hooks = hooks

    def __getattr__(self, name: str) -> Any:
        method, operation = getattr(self._handler, name), _OPERATION_OF_METHOD.get(name, "")
        if operation not in self._hooks.operations:
            return method
        return partial(self._stream if operation in STREAMS else self._answer, method, operation)

    async def _answer(
        self, method: Any, operation: str, params: Any, context: ServerCallContext
    ) -> Any:
        call = HandlerCall(operation, params, context, self._handler)
        await self._hooks.wait(call)
        self._hooks.before(call)
        try:
            result = await method(params, context)
        except A2AError as error:
            return await self._hooks.refused(call, error)
        return await self._edited(call, result)

    async def _stream(
        self, method: Any, operation: str, params: Any, context: ServerCallContext
    ) -> AsyncIterator[Any]:
        call = HandlerCall(operation, params, context, self._handler)
        self._hooks.before(call)
        try:
            async with aclosing(method(params, context)) as events:
                async for event in self._hooks.stream(call, events):
                    yield await self._edited(call, event)
        except A2AError as error:
            yield await self._hooks.refused(call, error)

    async def _edited(self, call: HandlerCall, result: Any) -> Any:
        # The SDK shares results with its stores and with other streams.
        result = deepcopy(result)
        await self._hooks.after(call, result)
        return result
