"""A round trip, and what can be asked about the task that it made."""

from uuid import uuid4

from acts_tool.core.values import MISSING, Json, child, lookup, show
from acts_tool.core.wording import plural
from acts_tool.live.check.judging import (
    error_kind,
    error_name,
    is_unserved,
    refusal_words,
    replies_of,
    rpc_name,
    status_words,
)
from acts_tool.live.check.parts import as_words, base_media_type
from acts_tool.live.check.session import NoAnswer, Session
from acts_tool.live.check.verdict import Outcome
from acts_tool.live.client.exchange import Exchange, parse_json
from acts_tool.protocol.prose import TERMINAL_STATES

_GAVE_UP = ("TASK_STATE_FAILED", "TASK_STATE_REJECTED")
_OF_THE_MESSAGE = ("ContentTypeNotSupportedError", "InvalidParamsError")


def has_ended(session: Session) -> bool:
    return session.task.get("state") in TERMINAL_STATES


async def send(session: Session) -> str | None:
    def params() -> Json:
        waits = {"configuration": {"returnImmediately": True}} if session.is_slow else {}
        return session.message() | waits

    was_slow = session.is_slow
    try:
        exchange = await session.ask("send_message", params())
    except NoAnswer:
        if was_slow or not session.is_slow:
            raise
        exchange = await session.ask("send_message", params())
    if error_name(exchange) == "ContentTypeNotSupportedError" and _turn_to_data(session):
        exchange = await session.ask("send_message", params())
    session.message_error = error_kind(exchange)
    return _round_trip(session, exchange)


def _turn_to_data(session: Session) -> bool:
    """For an agent that takes JSON and no text."""
    modes = child(session.client.card, "defaultInputModes")
    if "text" not in session.part or not isinstance(modes, list):
        return False
    if "application/json" not in map(base_media_type, modes):
        return False
    text = session.part["text"]
    data = parse_json(text.encode(errors="replace"))
    data = data if isinstance(data, dict | list) else {"text": text}
    session.part = {"data": data, "mediaType": "application/json"}
    return True


async def stream(session: Session) -> str | None:
    if not session.offers("streaming"):
        session.say("skip", "the card does not declare streaming")
        return None
    stop_after = 1 if session.is_slow else None
    exchange = await session.ask("send_streaming_message", session.message(), stop_after)
    words = _round_trip(session, exchange)
    return words and f"{plural(len(exchange.events), 'event')}; {words}"


def _round_trip(session: Session, exchange: Exchange) -> str | None:
    replies = replies_of(exchange)
    session.has_round_trip |= bool(replies) or _is_about_the_message(exchange)
    session.extensions.take(replies, exchange, session.binding)
    status = _note_task(session, replies)
    if exchange.is_refusal:
        _refused(session, exchange)
        return None
    if status is MISSING:
        parts = lookup(replies, (0, "message", "parts"))
        return f"it answered with a message: {show(as_words(parts), 50)}"
    state, reason = child(status, "state"), status_words(status)
    name = str(state).removeprefix("TASK_STATE_")[:40]
    if state in _GAVE_UP:
        said = show(reason, 500) if reason else "it gives no reason"
        session.note(Outcome("warn", f"the task is {name}: {said}", cause=state), exchange)
        return None
    return f"the task is {name}" + f": {show(reason, 50)}" * bool(reason)


def _note_task(session: Session, replies: list[Json]) -> Json:
    """Remember the task that the replies are about, and give its last status."""
    status: Json = MISSING
    for reply in replies:
        for kind, key in (("task", "id"), ("statusUpdate", "taskId")):
            if isinstance(found := child(reply, kind), dict):
                status = found.get("status")
                if isinstance(found.get(key), str) and found[key]:
                    state, context = child(status, "state"), found.get("contextId")
                    session.task = {"id": found[key], "contextId": context, "state": state}
                    session.made[found[key]] = state
    return status


def _is_about_the_message(exchange: Exchange) -> bool:
    is_invalid = lookup(exchange.body, ("error", "status")) == "INVALID_ARGUMENT"
    return is_invalid or error_name(exchange) in _OF_THE_MESSAGE


def _refused(session: Session, exchange: Exchange) -> None:
    """An agent may turn a message down, but it must know the operation."""
    if is_unserved(exchange):
        unserved(session, exchange)
        return
    hint = "; `--message` sends another" if _is_about_the_message(exchange) else ""
    message = f"the agent answered the message with {refusal_words(exchange)}{hint}"
    session.note(Outcome("warn", message, cause=("refused", hint)), exchange)


def unserved(session: Session, exchange: Exchange) -> None:
    if not session.has_failed(exchange):
        operation = rpc_name(exchange.request.operation)
        message = f"this interface does not serve {operation} of A2A 1.0: {refusal_words(exchange)}"
        outcome = Outcome("fail", message, "card.interfaces-accurate", cause=operation)
        session.note(outcome, exchange)


async def served(
    session: Session, operation: str, params: Json, stop_after: int | None = None
) -> Exchange:
    """Raises NoAnswer if it is refused. Whether that was wrong is mostly for the rules to say."""
    exchange = await session.ask(operation, params, stop_after)
    if not exchange.is_refusal:
        return exchange
    if is_unserved(exchange):
        unserved(session, exchange)
    elif not session.has_failed(exchange):
        message = f"{rpc_name(operation)} was refused: {refusal_words(exchange)}"
        session.note(Outcome("warn", message, cause=operation), exchange)
    raise NoAnswer


def _own_task(session: Session) -> str:
    if not session.task:
        session.say("skip", "the agent made no task")
        raise NoAnswer
    return str(session.task["id"])


async def get(session: Session) -> str | None:
    for limit in ({}, {"historyLength": 1}, {"historyLength": 0}):
        exchange = await served(session, "get_task", {"id": _own_task(session), **limit})
        _note_task(session, [{"task": exchange.body | {"id": session.task["id"]}}])
    return "the task is there, with as much history as was asked for"


async def list_tasks(session: Session) -> str | None:
    """Always within one context, so that nobody else's tasks are read."""
    context = session.task.get("contextId")
    own = {"contextId": context if isinstance(context, str) and context else str(uuid4())}
    page = (await served(session, "list_tasks", own)).body.get("tasks")
    narrow = {"pageSize": 1, "historyLength": 0, "includeArtifacts": True}
    await served(session, "list_tasks", own | narrow)
    return f"{plural(len(page) if isinstance(page, list) else 0, 'task')} in the context"


async def subscribe(session: Session) -> str | None:
    if not (session.task and session.offers("streaming")) or has_ended(session):
        return None
    exchange = await session.ask("subscribe_to_task", {"id": session.task["id"]}, stop_after=1)
    if not exchange.is_refusal:
        return "it starts with the task"
    if is_unserved(exchange):
        unserved(session, exchange)
    else:  # the task may have ended meanwhile
        session.say("skip", f"the subscription was refused: {refusal_words(exchange)}")
    return None


async def cancel(session: Session) -> str | None:
    """Also so as to leave no task at work. An agent need not be able to stop one."""
    words = None
    for task, state in list(session.made.items())[:2]:
        if state in TERMINAL_STATES:
            continue
        exchange = await session.ask("cancel_task", {"id": task})
        if exchange.is_refusal:
            message = f"the unfinished task {show(task)} is left: {refusal_words(exchange)}"
            session.note(Outcome("warn", message, cause="left"), exchange)
        else:
            _note_task(session, [{"task": exchange.body | {"id": task}}])
            words = "the unfinished task is canceled" if has_ended(session) else "it is accepted"
    return words
