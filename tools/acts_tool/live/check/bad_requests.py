"""Requests that any agent must refuse, whatever it does. The rules say with which error."""

import json
from uuid import uuid4

from acts_tool.live.check.judging import error_name, is_crash, refusal_words
from acts_tool.live.check.probes import has_ended
from acts_tool.live.check.session import Session
from acts_tool.live.client.call import PendingCall
from acts_tool.protocol.cards import interface_for
from acts_tool.protocol.operations import FIRST_VERSION

_NO_VERSION = "99.0"
_BAD_JSONRPC = {
    "a body that is not JSON": b'{"jsonrpc": "2.0", "id": 1, "method"',
    "a request without a method": b'{"jsonrpc": "2.0", "id": 1}',
}


def unknown_id() -> str:
    return str(uuid4())


async def _refused(session: Session, calls: dict[str, PendingCall], words: str) -> str | None:
    """Each call has the words for what it is."""
    is_sound = True
    for what, call in calls.items():
        exchange = await session.judged(call, stop_after=1)
        if not exchange.is_refusal:
            is_sound = False
            if not session.has_failed(exchange):
                session.say("warn", f"it accepts {what}", exchange)
        elif is_crash(exchange) and not session.has_noted(exchange):
            session.say("warn", f"it answers {what} with {refusal_words(exchange)}", exchange)
    return words if is_sound else None


async def unknown_task(session: Session) -> str | None:
    task, prepare = unknown_id(), session.prepare
    calls = {
        "a get of an unknown task": prepare("get_task", {"id": task}),
        "a cancel of an unknown task": prepare("cancel_task", {"id": task}),
    }
    if session.offers("streaming"):
        calls["a subscription to an unknown task"] = prepare("subscribe_to_task", {"id": task})
    if session.offers("pushNotifications"):
        params = {"taskId": task}
        calls["a list of an unknown task's push configs"] = prepare("list_push_configs", params)
    calls["a message to an unknown task"] = prepare("send_message", session.message(taskId=task))
    return await _refused(session, calls, "each request about it is refused")


async def ended_task(session: Session) -> str | None:
    if not has_ended(session):
        session.say("skip", "no task of ours has ended")
        return None
    task, prepare = session.task["id"], session.prepare
    calls = {}
    if session.task["state"] != "TASK_STATE_CANCELED":  # a second cancel may succeed
        calls["a cancel of an ended task"] = prepare("cancel_task", {"id": task})
    if session.offers("streaming"):
        calls["a subscription to an ended task"] = prepare("subscribe_to_task", {"id": task})
    calls["a message to an ended task"] = prepare("send_message", session.message(taskId=task))
    return await _refused(session, calls, "it takes no further request")


async def version(session: Session) -> str | None:
    """With nothing else wrong, so that only one error is due."""
    if session.task:
        call = session.prepare("get_task", {"id": session.task["id"]}, version=_NO_VERSION)
    else:
        call = session.prepare("list_tasks", {"contextId": unknown_id()}, version=_NO_VERSION)
    if session.binding == "grpc":  # section 10.2 makes it a SHOULD to look at the version there
        exchange = await session.read(call)
        if error_name(exchange) != "VersionNotSupportedError":
            message = f"A2A {_NO_VERSION} does not get VersionNotSupportedError"
            session.say("warn", message, exchange, "grpc.parameters-validated")
            return None
        return "an unknown one is refused"
    return await _refused(session, {f"A2A {_NO_VERSION}": call}, "an unknown one is refused")


async def capabilities(session: Session) -> str | None:
    task, prepare = session.task.get("id") or unknown_id(), session.prepare
    calls = {}
    if not session.offers("streaming"):
        calls["a stream, undeclared"] = prepare("send_streaming_message", session.message())
    if not session.offers("pushNotifications"):
        calls["push configs, undeclared"] = prepare("list_push_configs", {"taskId": task})
    if not session.offers("extendedAgentCard"):
        calls["the extended card, undeclared"] = prepare("get_extended_agent_card", {})
    if session.extensions.required:
        call = prepare("send_message", session.message(), activates=False)
        calls["a message without a required extension"] = call
    words = "what the card does not allow is refused"
    return await _refused(session, calls, words) if calls else None


async def invalid_request(session: Session) -> str | None:
    calls = {"a send without a message": session.prepare("send_message", {})}
    if session.binding == "jsonrpc":
        headers = {"Content-Type": "application/json", "A2A-Version": FIRST_VERSION}
        headers |= {**session.extensions.headers(), **session.client.access.headers}
        tenant = interface_for(session.client.card, "jsonrpc").get("tenant")
        unknown = {"jsonrpc": "2.0", "id": 1, "method": "NoSuchMethod"}
        unknown["params"] = {"tenant": tenant} if tenant else {}
        bodies = _BAD_JSONRPC | {"an unknown method": json.dumps(unknown).encode()}
        for what, body in bodies.items():
            call = session.client.raw("jsonrpc", "POST", "/", headers, body)
            calls[what] = call.again(follows_redirects=True)
    return await _refused(session, calls, "each is refused")
