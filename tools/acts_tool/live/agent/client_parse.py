"""Act out `tck-client-parse`: run a canned reply through the SDK's own client."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

import httpx
from a2a import types
from a2a.client import A2ACardResolver, Client, ClientConfig, ClientFactory
from a2a.helpers import new_text_message
from a2a.utils.errors import JSON_RPC_ERROR_CODE_MAP, A2AError
from google.protobuf.json_format import MessageToDict, ParseDict

from acts_tool.live.agent.card import published_card

_URL = "http://canned.invalid"
_SEND = types.SendMessageRequest(message=new_text_message("?", role=types.Role.ROLE_USER))

_STREAMS: dict[str, Callable[[Client], AsyncIterator[types.StreamResponse]]] = {
    "send_streaming_message": lambda client: client.send_message(_SEND),
    "subscribe_to_task": lambda client: client.subscribe(types.SubscribeToTaskRequest()),
}
_CALLS: dict[str, Callable[[Client], Awaitable[Any]]] = {
    "send_message": lambda client: anext(client.send_message(_SEND)),
    "get_task": lambda client: client.get_task(types.GetTaskRequest()),
    "list_tasks": lambda client: client.list_tasks(types.ListTasksRequest()),
    "cancel_task": lambda client: client.cancel_task(types.CancelTaskRequest()),
    "get_extended_agent_card": lambda client: client.get_extended_agent_card(
        types.GetExtendedAgentCardRequest()
    ),
    "create_push_config": lambda client: client.create_task_push_notification_config(
        types.TaskPushNotificationConfig()
    ),
    "get_push_config": lambda client: client.get_task_push_notification_config(
        types.GetTaskPushNotificationConfigRequest()
    ),
    "list_push_configs": lambda client: client.list_task_push_notification_configs(
        types.ListTaskPushNotificationConfigsRequest()
    ),
    "delete_push_config": lambda client: client.delete_task_push_notification_config(
        types.DeleteTaskPushNotificationConfigRequest()
    ),
}
_OPERATIONS = ("get_agent_card", *_CALLS, *_STREAMS)


async def parse_with_client(job: Any) -> dict[str, Any]:
    """Return what the client makes of a canned reply: its result, `{events}` or `{error}`.

    Raises ValueError if `job` names no operation or holds no reply.
    """
    if not isinstance(job, dict) or job.get("operation") not in _OPERATIONS:
        raise ValueError(f"Send a data part whose operation is one of {', '.join(_OPERATIONS)}.")
    if "wire_payload" not in job and not isinstance(job.get("wire_stream"), list):
        raise ValueError("The data part needs a wire_payload, or a list as wire_stream.")
    job = json.loads(json.dumps(job), parse_float=_number)
    operation = job["operation"]
    if operation == "send_message" and "wire_payload" not in job:
        operation = "send_streaming_message"

    parsed: dict[str, Any] = {}
    transport = httpx.MockTransport(lambda request: _canned_reply(job, request))
    async with httpx.AsyncClient(transport=transport) as http:
        config = ClientConfig(httpx_client=http, streaming=operation in _STREAMS)
        card = ParseDict(published_card("full", _URL, ""), types.AgentCard())
        client = ClientFactory(config).create(card)
        try:
            if operation == "get_agent_card":
                parsed = _as_json(await A2ACardResolver(http, _URL).get_agent_card())
            elif operation in _CALLS:
                parsed = _as_json(await _CALLS[operation](client))
            else:
                parsed["events"] = []
                async for event in _STREAMS[operation](client):
                    parsed["events"].append(_as_json(event))
        except Exception as error:  # Whatever the client raises is its verdict on the payload.
            parsed["error"] = {"message": str(error)}
            if isinstance(error, A2AError) and type(error) in JSON_RPC_ERROR_CODE_MAP:
                parsed["error"]["code"] = JSON_RPC_ERROR_CODE_MAP[type(error)]
    return parsed


def _number(text: str) -> int | float:
    """Read a whole number as an integer, since a data part holds every number as a float."""
    number = float(text)
    return int(number) if number.is_integer() else number


def _as_json(result: Any) -> dict[str, Any]:
    if result is None:
        return {}
    if isinstance(result, types.ListTasksResponse):
        # ProtoJSON drops these REQUIRED fields when they are empty, though the client has them.
        required = {"tasks": [], "nextPageToken": "", "pageSize": 0, "totalSize": 0}
        return required | MessageToDict(result)
    return MessageToDict(result)


def _canned_reply(job: dict[str, Any], request: httpx.Request) -> httpx.Response:
    if request.method == "GET":
        return httpx.Response(200, json=job.get("wire_payload"))
    request_id = json.loads(request.content)["id"]

    def envelope(payload: Any) -> dict[str, Any]:
        is_envelope = isinstance(payload, dict) and payload.keys() & {"jsonrpc", "result", "error"}
        body = payload if is_envelope else {"jsonrpc": "2.0", "result": payload}
        return {**body, "id": request_id}

    if "wire_payload" in job:
        return httpx.Response(200, json=envelope(job["wire_payload"]))
    frames = "".join(f"data: {json.dumps(envelope(event))}\n\n" for event in job["wire_stream"])
    return httpx.Response(200, text=frames, headers={"Content-Type": "text/event-stream"})
