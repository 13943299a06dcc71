"""Call an agent of A2A 0.3, with requests and replies in the form of 1.0."""

from acts_tool.core.values import MISSING, Json, child
from acts_tool.live.client.agent import AgentClient, Headers, user_message
from acts_tool.live.client.call import PendingCall
from acts_tool.live.client.exchange import AgentError, Exchange
from acts_tool.protocol import v0_3
from acts_tool.protocol.actions import SEND, STREAMS

OLD_VERSION = v0_3.VERSION
OLD_BINDINGS = ("jsonrpc", "rest")
"""The bindings on which we speak 0.3."""


def old_send(client: AgentClient, binding: str, url: str, message: Json) -> PendingCall:
    """Prepare a message, written as in 1.0 without its id and role. The reply is left as it is."""
    return _old_call(client, binding, url, SEND, {"message": user_message(**message)}, {})


def old_operation(
    client: AgentClient, binding: str, operation: str, params: Json, headers: Headers
) -> PendingCall:
    """Prepare an operation of 1.0 as 0.3 sends it, to the interface in the client's card."""
    sent = {"A2A-Version": OLD_VERSION, **headers}
    sent |= {f"X-{name}": value for name, value in headers.items()}  # 0.3's name for each
    sent["Accept"] = "text/event-stream" if operation in STREAMS else "application/json"
    call = _old_call(client, binding, str(client.address(binding)), operation, params, sent)
    return call.again(operation=operation, params=params)


def _old_call(
    client: AgentClient, binding: str, url: str, operation: str, params: Json, headers: Headers
) -> PendingCall:
    params = v0_3.old_params(params, binding)
    if binding == "jsonrpc":
        call = {"jsonrpc": "2.0", "id": 1, "method": v0_3.method_of(operation), "params": params}
        return client.http("POST", url, headers, call)
    method, path, body = v0_3.rest_request(operation, params)
    address, mark, query = url.partition("?")
    path += f"&{query}" if query and "?" in path else mark + query
    return client.http(method, address.rstrip("/") + path, headers, body)


def translate_reply(exchange: Exchange) -> None:
    """Rewrite the body and the events in 1.0's form. The envelopes keep what the agent sent."""
    request = exchange.request
    if not request.operation:
        return
    exchange.events[:] = [v0_3.as_current(request.operation, each) for each in exchange.events]
    if not exchange.is_refusal and exchange.body is not MISSING:
        exchange.body = v0_3.as_current(request.operation, exchange.body)
    names_task = "id" in request.params or "taskId" in request.params.get("message", ())
    if (request.binding, exchange.status) == ("rest", 404) and names_task:
        # On HTTP+JSON, 0.3 gives an error no fixed body.
        exchange.error = AgentError("TaskNotFoundError", child(exchange.body, "message"), MISSING)


def wrapped(result: Json) -> Json:
    """Wrap a result of 0.3 as `task` or `message`, as 1.0 does and HTTP+JSON did already."""
    if not isinstance(result, dict) or "task" in result or "message" in result:
        return result
    return {"task" if "status" in result else "message": result}
