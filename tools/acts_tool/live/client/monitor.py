"""Turn exchanges into the form that A2A's judge takes, and have them judged."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count

import httpx

from acts_tool.core.values import MISSING, Json, child, text_at
from acts_tool.language.lowering.kinds import raw_call
from acts_tool.live.client.exchange import Exchange, Request
from acts_tool.protocol.actions import Action, Answer
from acts_tool.protocol.cards import interface_for
from acts_tool.protocol.judge import Judge
from acts_tool.protocol.operations import FIRST_VERSION, OPERATIONS
from acts_tool.protocol.requests import RawRequest
from acts_tool.protocol.statements import Violation
from acts_tool.protocol.wire import BUSY, UNAUTHORIZED

_MOST_POSITIONS = 200
_indexes = count()


def observe(
    judge: Judge, exchange: Exchange, *, overlaps: bool = False, left_open: bool = False
) -> list[Violation]:
    """Return each way in which a reply breaks A2A, with the secrets in its message masked.

    `overlaps` says that other requests were made while this one was open, and `left_open` that
    we hung up on a stream well after its end.
    """
    is_unread = not (exchange.is_complete or exchange.is_refusal) and exchange.body is MISSING
    if is_unread or exchange.status in (*UNAUTHORIZED, *BUSY):  # it did not look at the request
        return []
    action, answer = _action(exchange.request, judge.card), _answer(exchange)
    if action.raw and _may_be_turned_away(action, answer, judge.card):
        return []
    action.overlaps, action.reads_to_end = overlaps, exchange.is_complete and not exchange.error
    action.positions = range(1, min(len(exchange.events), _MOST_POSITIONS))
    found = judge.observe(action, answer._replace(left_open=left_open))
    return [each._replace(message=exchange.access.masked(each.message)) for each in found]


def observe_all(judge: Judge, ended: Iterable[Exchange]) -> Iterator[tuple[Exchange, Violation]]:
    """Yield the violations in exchanges that have all ended, and may have overlapped."""
    ordered = sorted((each for each in ended if each.sent_at), key=lambda each: each.sent_at)
    for exchange, following in zip(ordered, [*ordered[1:], None], strict=False):
        overlaps = following is not None and not 0 < exchange.ended_at <= following.sent_at
        yield from ((exchange, each) for each in observe(judge, exchange, overlaps=overlaps))


def _may_be_turned_away(action: Action, answer: Answer, card: Json) -> bool:
    """Return whether a raw request may be refused only for lack of a tenant or credentials."""
    if answer.error is MISSING and answer.status < 300:
        return False
    tenant = text_at(interface_for(card, action.bindings[0]), "tenant")
    if action.operation and tenant and not action.has("tenant"):
        return True
    # JSON-RPC may refuse a caller with a code of the agent's own, and status 200 (A2A 3.3.2).
    is_custom = answer.error is not MISSING and "error_type" not in answer.error
    is_guarded = child(card, "securitySchemes") not in (MISSING, None, {})
    return is_custom and is_guarded and action.bindings == ("jsonrpc",)


def _action(request: Request, card: Json) -> Action:
    headers = {name.lower(): value for name, value in request.headers.items()}
    operation, params, bindings = request.operation, request.params, (request.binding,)
    version, raw = headers.get("a2a-version", ""), None
    if operation is None:
        raw = _raw(request, card)
        call = raw_call(raw, (), bindings, None)
        operation, params = call.operation, call.all_params
        version = call.version.text if call.version else ""
    rpc = OPERATIONS[operation].rpc if operation in OPERATIONS else None
    name = f"an earlier {rpc or 'request'}"
    action = Action(next(_indexes), name, operation, params, bindings, version, raw)
    action.extensions = [uri.strip() for uri in headers.get("a2a-extensions", "").split(",")]
    action.has_valid_params = action.is_valid_at(FIRST_VERSION)
    return action


def _raw(request: Request, card: Json) -> RawRequest:
    path = request.url.raw_path.decode("ascii", "replace")
    with suppress(httpx.InvalidURL, TypeError):
        base = httpx.URL(interface_for(card, request.binding)["url"]).path
        path = path.removeprefix(base.rstrip("/"))
    text = None if request.content is None else request.content.decode(errors="replace")
    with suppress(ValueError, TypeError, RecursionError):
        return RawRequest(request.method, path, dict(request.headers), json.loads(text or ""))
    return RawRequest(request.method, path, dict(request.headers), MISSING, text)


def _answer(exchange: Exchange) -> Answer:
    is_jsonrpc = exchange.request.binding == "jsonrpc"
    body, events, error = exchange.body, exchange.events, exchange.error
    envelopes = exchange.envelopes or ([body] if error else [])
    if exchange.request.operation is None:
        envelopes = events if exchange.is_stream else [body]
        error = exchange.error_in(envelopes[-1]) if envelopes else None
        unwrapped = [child(each, "result") if is_jsonrpc else each for each in envelopes]
        body, events = (unwrapped or [MISSING])[0], unwrapped[: -1 if error else None]
    elif is_jsonrpc and envelopes and body is envelopes[-1]:  # it held no result to unwrap
        body = MISSING
    is_streamed = exchange.is_stream and bool(events or not error)
    return Answer(
        exchange.status,
        {name: value.lower() for name, value in exchange.headers.items()},
        MISSING if error or exchange.is_stream else body,
        events if is_streamed else MISSING,
        error.as_aspect() if error else MISSING,
        [each for each in envelopes if isinstance(each, dict)],
    )
