"""The checks of `check`: a round trip, questions about its task, and requests that must be refused.

Each returns the words with which it passes, or None if it has nothing to pass.
"""

import json

from acts_tool.core.values import Json, child, list_at, lookup, show
from acts_tool.core.wording import plural
from acts_tool.live.check.card.old import may_be_0_1
from acts_tool.live.check.parts import as_words, base_media_type
from acts_tool.live.check.session import EndOfCheck, OwnTask, Session, unknown_id
from acts_tool.live.check.verdict import Outcome, untried
from acts_tool.live.client.call import PendingCall
from acts_tool.live.client.exchange import Exchange, parse_json
from acts_tool.protocol import actions, cards, states, wire
from acts_tool.protocol.actions import CANCEL, GET, LIST, LIST_CONFIGS, SEND, STREAM, SUBSCRIBE

_GAVE_UP = states.named("FAILED", "REJECTED")
_ERRORS_OF_CONTENT = ("ContentTypeNotSupportedError", "InvalidParamsError")
_UNKNOWN_VERSION = "99.0"
_BAD_JSONRPC = {
    "a body that is not JSON": b'{"jsonrpc": "2.0", "id": 1, "method"',
    "a request without a method": b'{"jsonrpc": "2.0", "id": 1}',
}


async def send(session: Session) -> str | None:
    """Send the message: again without waiting after a timeout, and as data if text is refused."""
    was_slow = session.is_slow
    try:
        exchange = await session.ask(SEND, session.message(waits=not was_slow))
    except EndOfCheck:
        if was_slow or not session.is_slow:
            raise
        exchange = await session.ask(SEND, session.message(waits=False))
    if switch_to_data(session, exchange):
        exchange = await session.ask(SEND, session.message(waits=not session.is_slow))
    session.message_error = exchange.error_kind
    fetched = session.client.card_exchange
    if exchange.error_name == "MethodNotFoundError" and fetched and may_be_0_1(fetched.body):
        message = "it has no `message/send`, so it may be of A2A 0.1, which is not checked"
        session.outcomes, session.is_open = [], False
        raise session.end(untried(message), exchange)
    return _round_trip(session, exchange)


def switch_to_data(session: Session, sent: Exchange) -> bool:
    """Make the message a data part, if text was refused and the card takes JSON. Tell if so."""
    modes = map(base_media_type, list_at(session.client.card, "defaultInputModes"))
    is_refused = "text" in session.part and sent.error_name == "ContentTypeNotSupportedError"
    if not (is_refused and "application/json" in modes):
        return False
    text = session.part["text"]
    data = parse_json(text.encode(errors="replace"))
    is_data = isinstance(data, dict) or (isinstance(data, list) and not session.client.is_old)
    session.part = {"data": data if is_data else {"text": text}, "mediaType": "application/json"}
    return True


def is_about_content(exchange: Exchange) -> bool:
    """Tell whether the agent refused a message for what it holds."""
    is_invalid = lookup(exchange.body, ("error", "status")) == "INVALID_ARGUMENT"
    return is_invalid or exchange.error_name in _ERRORS_OF_CONTENT


async def stream(session: Session) -> str | None:
    if not session.offers("streaming"):
        raise session.skip("the card does not declare streaming")
    exchange = await session.ask(STREAM, session.message(), 1 if session.is_slow else None)
    words = _round_trip(session, exchange)
    return words and f"{plural(len(exchange.events), 'event')}; {words}"


def _round_trip(session: Session, exchange: Exchange) -> str | None:
    """Remember the task that a message made, and describe how it went."""
    replies, status = exchange.replies, None
    session.has_round_trip |= bool(replies)
    session.extensions.check_reply(exchange, session.binding)
    for reply in replies:
        for kind, key in (("task", "id"), ("statusUpdate", "taskId")):
            if isinstance(found := child(reply, kind), dict):
                status = found.get("status") or {}
                session.task = session.tasks.get(str(found.get(key)), session.task)
    # If a plain send has served this message, only its stream can be what is not supported.
    is_unsupported = session.has_round_trip and exchange.error_name == "UnsupportedOperationError"
    if exchange.is_unserved or (is_unsupported and not replies):
        report_unserved(session, exchange)
    elif exchange.is_refusal:
        hint = "; `--message` sends another" if is_about_content(exchange) else ""
        message = f"the agent answered the message with {exchange.refusal_words}{hint}"
        if "fail" not in session.results_for(exchange):
            session.record(untried(message, cause=("refused", hint)), exchange)
    elif status is not None:
        state, reason = str(child(status, "state")), as_words(child(status, "message"))
        words = f"the task is {state.removeprefix('TASK_STATE_')}"
        if state not in _GAVE_UP:
            return f"{words}: {show(reason, 50)}" if reason else words
        said = show(reason, 500) if reason else "it gives no reason"
        session.record(Outcome("warn", f"{words}: {said}", cause=state), exchange)
    elif replies:
        return f"it answered with a message: {show(as_words(child(replies[0], 'message')), 50)}"
    return None


def report_unserved(session: Session, exchange: Exchange) -> None:
    """Fail an interface that does not know an operation, ahead of what the judge said of it."""
    what = f"{session.method_name(str(exchange.request.operation))} of A2A {session.client.version}"
    message = f"this interface does not serve {what}: {exchange.refusal_words}"
    cause = ("answered", exchange.error_kind)
    judged = [each for each in session.outcomes if each.exchange is exchange.lines]
    session.outcomes = [each for each in session.outcomes if each not in judged]
    session.record(Outcome("fail", message, "card.interfaces-accurate", cause=cause), exchange)
    session.outcomes += [each for each in judged if each.result == "fail"]


async def ask_served(session: Session, operation: str, params: Json) -> Exchange:
    """Call an operation that should succeed. Report a refusal, and raise EndOfCheck for it."""
    exchange = await session.ask(operation, params)
    if not exchange.is_refusal:
        return exchange
    if exchange.is_unserved:
        report_unserved(session, exchange)
    elif "fail" not in session.results_for(exchange):
        message = f"{session.method_name(operation)} was refused: {exchange.refusal_words}"
        refused = Outcome("warn", message, cause=operation, is_untried=exchange.is_temporary)
        session.record(refused, exchange)
    raise EndOfCheck


def _open_task(session: Session) -> OwnTask | None:
    return session.task if session.task and session.task.state not in states.TERMINAL else None


async def get(session: Session) -> str | None:
    """Read the task back, with limits on its history. At 0.3, a limit of 0 may mean none."""
    if not session.task:
        raise session.skip("the agent made no task")
    limits = [{}, {"historyLength": 1}, *([] if session.client.is_old else [{"historyLength": 0}])]
    for limit in limits:
        await ask_served(session, GET, {"id": session.task.id, **limit})
    return "the task is there, with as much history as was asked for"


async def list_tasks(session: Session) -> str | None:
    """List the tasks of our own context, and so nobody else's."""
    own = {"contextId": (session.task and session.task.context) or unknown_id()}
    page = list_at((await ask_served(session, LIST, own)).body, "tasks")
    narrow = {"pageSize": 1, "historyLength": 0, "includeArtifacts": True}
    await ask_served(session, LIST, own | narrow)
    if session.task and not page:  # it may be purged, or hidden from a caller without credentials
        raise session.end(Outcome("warn", "the list of the task's context is empty"))
    return f"{plural(len(page), 'task')} in the context"


async def subscribe(session: Session) -> str | None:
    """Subscribe to the task, if it has not ended."""
    if not (session.offers("streaming") and (task := _open_task(session))):
        return None
    exchange = await session.ask(SUBSCRIBE, {"id": task.id}, stop_after=1)
    if exchange.is_unserved:
        report_unserved(session, exchange)
        return None
    if exchange.is_refusal:  # the task may have ended meanwhile
        message = f"the subscription was refused: {exchange.refusal_words}"
        raise session.end(Outcome("skip", message, is_untried=exchange.is_temporary))
    return "it starts with the task"


async def cancel(session: Session) -> str | None:
    """Cancel the task, if it has not ended. An agent need not be able to stop one."""
    if not (task := _open_task(session)):
        return None
    exchange = await session.ask(CANCEL, {"id": task.id})
    if exchange.is_refusal:
        raise session.skip(f"the cancel was refused: {exchange.refusal_words}")
    return "the unfinished task is canceled" if task.state in states.CANCELED else "it is accepted"


async def _all_refused(session: Session, calls: dict[str, PendingCall], words: str) -> str | None:
    """Send calls, given by their descriptions. Return `words` if each is refused."""
    are_refused = bool(calls)
    for what, call in calls.items():
        try:
            exchange = await session.read_judged(call, stop_after=1)
        except EndOfCheck:
            if call.exchange.status not in wire.UNAUTHORIZED:
                raise
            are_refused = False  # the caller lacks this one right, and may have the others
            continue
        are_refused &= exchange.is_refusal
        if session.results_for(exchange):
            continue
        if not exchange.is_refusal:
            session.warn(f"it accepts {what}", exchange)
        elif exchange.status == 500 and not exchange.error:  # the server's own error page
            session.warn(f"it answers {what} with {exchange.refusal_words}", exchange)
    return words if are_refused else None


async def unknown_task(session: Session) -> str | None:
    """Make each request about a task that does not exist."""
    task, prepare = unknown_id(), session.prepare
    calls = {
        "a get of an unknown task": prepare(GET, {"id": task}),
        "a cancel of an unknown task": prepare(CANCEL, {"id": task}),
    }
    if session.offers("streaming"):
        calls["a subscription to an unknown task"] = prepare(SUBSCRIBE, {"id": task})
    if session.offers("pushNotifications"):
        calls["a list of an unknown task's push configs"] = prepare(LIST_CONFIGS, {"taskId": task})
    calls["a message to an unknown task"] = prepare(SEND, session.message(taskId=task))
    return await _all_refused(session, calls, "each request about it is refused")


async def ended_task(session: Session) -> str | None:
    """Make each request that a task must refuse once it has ended."""
    if not session.task or _open_task(session):
        raise session.skip("no task of ours has ended")
    task, prepare = session.task.id, session.prepare
    calls = {}
    if session.task.state not in states.CANCELED:  # a second cancel may succeed
        calls["a cancel of an ended task"] = prepare(CANCEL, {"id": task})
    if session.offers("streaming") and not session.client.is_old:  # 0.3 leaves this to the agent
        calls["a subscription to an ended task"] = prepare(SUBSCRIBE, {"id": task})
    calls["a message to an ended task"] = prepare(SEND, session.message(taskId=task))
    return await _all_refused(session, calls, "it takes no further request")


async def version(session: Session) -> str | None:
    """Ask for an unknown version, in a request that has no other fault."""
    if session.task:
        call = session.prepare(GET, {"id": session.task.id}, version=_UNKNOWN_VERSION)
    else:
        call = session.prepare(LIST, {"contextId": unknown_id()}, version=_UNKNOWN_VERSION)
    calls = {f"A2A {_UNKNOWN_VERSION}": call}
    return await _all_refused(session, calls, "an unknown one is refused")


async def capabilities(session: Session) -> str | None:
    """Use each capability that the card does not declare, and leave out a required extension."""
    task, prepare = session.task.id if session.task else unknown_id(), session.prepare
    calls = {}
    if not session.offers("streaming"):
        calls["a stream, undeclared"] = prepare(STREAM, session.message())
    if not session.offers("pushNotifications"):
        calls["push configs, undeclared"] = prepare(LIST_CONFIGS, {"taskId": task})
    if not (session.offers("extendedAgentCard") or session.client.is_old):
        calls["the extended card, undeclared"] = prepare(actions.EXTENDED_CARD, {})
    if session.extensions.required:
        call = prepare(SEND, session.message(), headers={})
        calls["a message without a required extension"] = call
    return await _all_refused(session, calls, "what the card does not allow is refused")


async def invalid_request(session: Session) -> str | None:
    """Send no message, and on JSON-RPC some bodies that are no request."""
    empty = session.prepare(SEND, {})
    calls = {"a send without a message": empty}
    if session.binding == "jsonrpc":
        tenant = cards.interface_for(session.client.card, "jsonrpc").get("tenant")
        unknown: Json = {"jsonrpc": "2.0", "id": 1, "method": "NoSuchMethod"}
        unknown["params"] = {"tenant": tenant} if tenant else {}
        bodies = _BAD_JSONRPC | {"an unknown method": json.dumps(unknown).encode()}
        for what, body in bodies.items():
            calls[what] = empty.again(content=body, operation=None, params=None)
    return await _all_refused(session, calls, "each is refused")
