"""Judge an exchange: by the types of the A2A model, and by the rules of behaviour."""

from collections.abc import Hashable

from acts_tool.core.assertions.events import payload
from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.types import Type
from acts_tool.core.values import Json, child, dotted, lookup, show
from acts_tool.core.wording import one_line
from acts_tool.live.check.parts import as_words
from acts_tool.live.check.verdict import Outcome
from acts_tool.live.client.call import PendingCall
from acts_tool.live.client.errors import BadReply, BrokenOff, ClientError, OverLimit, ReplyTimeout
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.client.monitor import Monitor
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.operations import OPERATIONS
from acts_tool.protocol.requirements import requirements
from acts_tool.protocol.shape import check_shape

SECONDS_TO_CLOSE = 5


def outcome_of(found: Diagnostic) -> Outcome:
    """Only a broken MUST fails. A client ignores a field that it does not know, so that warns."""
    is_must = found.requirement and requirements()[found.requirement].level == "must"
    field = next((key for key in reversed(found.path) if isinstance(key, str)), None)
    is_missing = found.message if found.lacks else None
    return Outcome(
        "fail" if is_must and found.severity == "error" else "warn",
        f"{found.message}; {found.help}" if found.help else found.message,
        found.requirement,
        dotted(found.path) or None,
        cause=is_missing or (found.rule.name, found.requirement, field),
    )


def shape_outcomes(value: Json, of: Type) -> list[Outcome]:
    return list(map(outcome_of, check_shape(value, of)))


def rpc_name(operation: str | None) -> str:
    """An agent's owner knows A2A's name for it, not that of ACTS."""
    return OPERATIONS[operation or ""].rpc or ""


def reply_type(operation: str) -> Type:
    return built_in_model().rpcs[rpc_name(operation)].response


def replies_of(exchange: Exchange) -> list[Json]:
    """The result, or each event before any error."""
    if exchange.is_stream:
        return exchange.events
    return [] if exchange.is_refusal or not exchange.is_complete else [exchange.body]


def reply_outcomes(monitor: Monitor, exchange: Exchange) -> list[Outcome]:
    """A value of the wrong type breaks the rules about it too, and is still one fault."""
    found: dict[Hashable, Outcome] = {}
    operation = exchange.request.operation
    for reply in replies_of(exchange) if operation else ():
        for outcome in shape_outcomes(reply, reply_type(operation or "")):
            found.setdefault(outcome.identity, outcome)
    typed = [outcome for outcome in found.values() if outcome.result == "fail"]
    breaches = monitor.observe(exchange)
    faulty = {breach.path for breach in breaches if breach.path and not breach.is_warning}
    for breach in (each for each in breaches if not (each.is_warning and each.path in faulty)):
        broken = requirements()[breach.requirement].original if breach.requirement else None
        name = broken.id if broken else None
        if not any(name == one.requirement or f"{one.path}` is" in breach.message for one in typed):
            is_must = broken and broken.level == "must" and not breach.is_warning
            outcome = Outcome("fail" if is_must else "warn", breach.message, name, cause=name)
            found.setdefault(outcome.identity, outcome)
    return list(found.values())


def state_in(event: Json) -> Json:
    """A field that is null is not set, so it does not tell the kind of the event."""
    filled = {key: value for key, value in event.items() if value is not None}
    return lookup(payload(filled), ("status", "state"))


def is_message(event: Json) -> bool:
    return isinstance(child(event, "message"), dict)


def left_open(exchange: Exchange) -> Outcome:
    """For a stream on which we hung up some seconds after its task had ended."""
    is_subscription = exchange.request.operation == "subscribe_to_task"
    broken = "subscribe.closes-at-terminal" if is_subscription else "stream.closes-at-terminal"
    return Outcome("fail", "the stream stays open after the task has ended", broken)


def trouble_outcome(error: ClientError, exchange: Exchange) -> Outcome:
    """A slow agent is lawful, our limits are our own, and any line may drop a long stream."""
    if isinstance(error, ReplyTimeout):
        return Outcome("warn", f"{error}; `--timeout` waits longer", cause="timeout")
    if isinstance(error, OverLimit) or not isinstance(error, BadReply):
        return Outcome("warn", str(error))
    if not isinstance(error, BrokenOff):
        return Outcome("fail", str(error), "data.same-model")
    if exchange.is_stream:
        return Outcome("warn", str(error))
    return Outcome("fail", str(error), "error.fits-cause")


def refusal_words(exchange: Exchange) -> str:
    """Such as `TaskNotFoundError ("no such task")`."""
    name, message, _ = exchange.error or (None, None, None)
    code = lookup(exchange.body, ("error", "code"))
    if not isinstance(name, str):
        is_coded = exchange.request.binding == "jsonrpc" and isinstance(code, int)
        name = f"the error {code}" if is_coded else f"status {exchange.status}"
    return f"{name} ({show(message, 200)})" if isinstance(message, str) and message else name


def error_name(exchange: Exchange) -> Json:
    return exchange.error.name if exchange.error else None


def error_kind(exchange: Exchange) -> Json:
    """What two refusals for one reason have in common. None for a success."""
    if not exchange.is_refusal:
        return None
    name = error_name(exchange)
    code = lookup(exchange.body, ("error", "code"))
    return name if isinstance(name, str) else (exchange.status, code)


def is_unserved(exchange: Exchange) -> bool:
    """Whether the reply says that there is no such operation, or no A2A 1.0, here."""
    name = error_name(exchange)
    if isinstance(name, str):
        return name in ("MethodNotFoundError", "VersionNotSupportedError")
    return exchange.status in (404, 405, 501)


def is_crash(exchange: Exchange) -> bool:
    """Whether it is a server's own error page, and no error of A2A."""
    return exchange.status == 500 and not isinstance(child(exchange.body, "error"), dict)


def by_other_route(call: PendingCall) -> PendingCall | None:
    """Section 11.3.2 subscribes with POST and the proto with GET, so an agent may serve either."""
    exchange, request = call.exchange, call.exchange.request
    is_post = (request.binding, request.method) == ("rest", "POST")
    if is_post and request.operation == "subscribe_to_task" and is_unserved(exchange):
        headers = {name: value for name, value in request.headers.items() if name != "Content-Type"}
        return call.again(method="GET", content=None, headers=headers)
    return None


def status_words(status: Json) -> str:
    """What the agent says with a status."""
    return one_line(as_words(child(child(status, "message"), "parts")))
