"""Send a message to an agent of A2A 0.3."""

from base64 import b64encode

from acts_tool.core.values import Json
from acts_tool.live.client.agent import AgentClient, Headers, user_message
from acts_tool.live.client.call import PendingCall

OLD_VERSION = "0.3"
OLD_BINDINGS = ("jsonrpc", "rest")
"""Those on which we speak 0.3."""


def old_send(
    client: AgentClient, binding: str, url: str, message: Json, headers: Headers | None = None
) -> PendingCall:
    """`message` is written as in 1.0, without its id and role. Its parts are `text` or `raw`."""
    fields = user_message(**message)
    parts = [_part(part, binding) for part in fields.pop("parts")]
    if binding == "rest":
        fields["content"] = parts
        body = {"message": fields, "configuration": {"blocking": True}}
        return client.http("POST", f"{url.rstrip('/')}/v1/message:send", headers, body)
    fields |= {"kind": "message", "role": "user", "parts": parts}
    return client.jsonrpc(url, "message/send", {"message": fields}, headers)


def _part(part: Json, binding: str) -> Json:
    if "text" in part:
        return part if binding == "rest" else {"kind": "text", **part}
    file = {"mimeType": part["mediaType"], "name": part["filename"]}
    if binding == "rest":
        # The SDKs of 0.3 keep the base64 text in this field, which ProtoJSON encodes again.
        return {"file": {**file, "fileWithBytes": b64encode(part["raw"].encode()).decode()}}
    return {"kind": "file", "file": {**file, "bytes": part["raw"]}}


def wrapped(result: Json) -> Json:
    """As 1.0 wraps it, which HTTP+JSON did in 0.3 already."""
    if not isinstance(result, dict) or "task" in result or "message" in result:
        return result
    return {"task" if "status" in result else "message": result}
