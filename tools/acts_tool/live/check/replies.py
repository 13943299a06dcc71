"""Read what an exchange says: its results, the kind of its error, and why it broke off."""

from collections.abc import Hashable

from acts_tool.core.values import MISSING, Json, child, lookup, show
from acts_tool.live.check.verdict import Outcome, untried
from acts_tool.live.client.call import PendingCall
from acts_tool.live.client.errors import BadReply, BrokenOff, ClientError, OverLimit, ReplyTimeout
from acts_tool.live.client.exchange import Exchange
from acts_tool.protocol.actions import SUBSCRIBE

SECONDS_TO_CLOSE = 5
"""How long a stream may stay open after its task has ended."""
_ERRORS_OF_CONTENT = ("ContentTypeNotSupportedError", "InvalidParamsError")


def replies_of(exchange: Exchange) -> list[Json]:
    """Return the result as a list of one, or each event that came before any error."""
    if exchange.is_stream:
        return exchange.events
    return [] if exchange.is_refusal or not exchange.is_complete else [exchange.body]


def client_error_outcome(error: ClientError, exchange: Exchange) -> Outcome:
    """Return the outcome for a reply that could not be read. Only a malformed one fails.

    A slow agent is lawful, our limits are our own, and a network may drop any connection.
    """
    if isinstance(error, ReplyTimeout):
        return untried(f"{error}; `--timeout` waits longer", cause="timeout")
    if isinstance(error, BadReply) and not isinstance(error, OverLimit | BrokenOff):
        return Outcome("fail", str(error), "data.same-model")
    return untried(str(error))


def refusal_words(exchange: Exchange) -> str:
    """Describe a refusal, as `TaskNotFoundError ("no such task")` or a status with its body."""
    name, said, _ = exchange.error or (None, exchange.body, None)
    code = lookup(exchange.body, ("error", "code"))
    if not isinstance(name, str):
        is_coded = exchange.request.binding == "jsonrpc" and isinstance(code, int)
        name = f"the error {code}" if is_coded else f"status {exchange.status}"
    return f"{name} ({show(said, 200)})" if said is not MISSING and said else name


def error_name(exchange: Exchange) -> Json:
    """Return the A2A name of the reply's error: None if it has no error, MISSING if no name."""
    return exchange.error.name if exchange.error else None


def error_kind(exchange: Exchange) -> Hashable:
    """Return the error's name, or else its status and code as a tuple. None for a success."""
    if not exchange.is_refusal:
        return None
    name = error_name(exchange)
    code = lookup(exchange.body, ("error", "code"))
    return name if isinstance(name, str) else (exchange.status, show(code))


def is_generic_error(exchange: Exchange) -> bool:
    """Tell whether the reply is an error that says nothing about the request."""
    kind = error_kind(exchange)
    return kind == "InternalError" or isinstance(kind, tuple)


def is_about_content(exchange: Exchange) -> bool:
    """Tell whether the agent refused a message for what it holds."""
    is_invalid = lookup(exchange.body, ("error", "status")) == "INVALID_ARGUMENT"
    return is_invalid or error_name(exchange) in _ERRORS_OF_CONTENT


def is_unserved(exchange: Exchange) -> bool:
    """Tell whether the reply says that the URL has no such operation, version or binding."""
    name = error_name(exchange)
    if isinstance(name, str):
        return name in ("MethodNotFoundError", "VersionNotSupportedError")
    is_not_jsonrpc = exchange.request.binding == "jsonrpc" and not exchange.error
    return exchange.status in (404, 405, 501) or (is_not_jsonrpc and exchange.status in (400, 422))


def is_error_page(exchange: Exchange) -> bool:
    """Tell whether the reply is a server's own status 500, and no error of A2A."""
    return exchange.status == 500 and not isinstance(child(exchange.body, "error"), dict)


def subscription_by_get(call: PendingCall) -> PendingCall | None:
    """Return a subscription as a GET, if the agent did not serve it as a POST.

    Section 11.3.2 subscribes with POST and the proto with GET, so an agent may serve either.
    """
    exchange, request = call.exchange, call.exchange.request
    is_post = (request.binding, request.method) == ("rest", "POST")
    if is_post and request.operation == SUBSCRIBE and is_unserved(exchange):
        headers = {name: value for name, value in request.headers.items() if name != "Content-Type"}
        return call.again(method="GET", content=None, headers=headers)
    return None
