"""An agent of A2A 0.x: a round trip in its own version, and what it must change for 1.0."""

from collections.abc import Iterator
from uuid import uuid4

from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json, child, descendants, lookup, show
from acts_tool.core.wording import code, listed
from acts_tool.live.check.card.migrate import migrate
from acts_tool.live.check.card.old import old_addresses
from acts_tool.live.check.extensions import Extensions
from acts_tool.live.check.judging import error_name, refusal_words, status_words, trouble_outcome
from acts_tool.live.check.parts import as_words
from acts_tool.live.check.verdict import Outcome, Verdict
from acts_tool.live.client.agent import AgentClient
from acts_tool.live.client.call import PendingCall
from acts_tool.live.client.errors import ClientError
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.client.old import OLD_BINDINGS, old_send, wrapped
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.old_fields import modern_value
from acts_tool.protocol.prose import BINDINGS, CARD_PATH, ERRORS, LEGACY_METHODS
from acts_tool.protocol.wire import UNAUTHORIZED

_METHODS = ("message/send", "message/stream", "tasks/get", "tasks/cancel", "tasks/resubscribe")


async def check_old_agent(
    client: AgentClient,
    text: str,
    transports: tuple[str, ...],
    extensions: Extensions,
    verdict: Verdict,
) -> bool:
    """Whether there was a round trip."""
    addresses, results = old_addresses(client.card), []
    for binding in dict.fromkeys(transports or BINDINGS):
        url = addresses.get(binding)
        if url and binding not in OLD_BINDINGS:
            verdict.add("send", Outcome("skip", "acts-tool does not speak 0.3 on gRPC"), binding)
        elif not url and transports:
            raise ToolError(f"the card offers no interface for {binding}")
        elif url:
            try:
                exchange = await _send(client, binding, url, text, extensions, verdict)
            except ClientError:
                continue
            result = child(exchange.body, "result") if binding == "jsonrpc" else exchange.body
            outcome = _outcome(exchange, result)
            verdict.add("send", outcome, binding)
            if not exchange.is_refusal and outcome.result != "fail":
                results.append(result)
                extensions.take([wrapped(result)], exchange, binding)
    for name, advice in _checklist(client, results):
        verdict.add(f"1.0 {name}", Outcome("warn", advice))
    return bool(results)


async def _send(
    client: AgentClient, binding: str, url: str, text: str, extensions: Extensions, verdict: Verdict
) -> Exchange:
    """Raises ClientError, after saying why."""
    headers = extensions.headers("X-A2A-Extensions")
    message = {"parts": [{"text": text}], **extensions.message_fields()}

    async def read(call: PendingCall) -> Exchange:
        try:
            return await call.read()
        except ClientError as error:
            outcome = trouble_outcome(error, call.exchange)
            verdict.add("send", outcome._replace(exchange=call.exchange.lines), binding)
            raise
        finally:
            verdict.messages_sent += bool(call.exchange.sent_at) and not call.exchange.is_refusal

    try:
        call = old_send(client, binding, url, message, headers)
    except ClientError as error:
        verdict.add("send", Outcome("skip", str(error)), binding)
        raise
    exchange = await read(call)
    if error_name(exchange) == "MethodNotFoundError" and "protocolVersion" not in client.card:
        first = {"role": "user", "parts": [{"type": "text", "text": text}]}  # of A2A 0.1
        return await read(client.jsonrpc(url, "tasks/send", {"id": str(uuid4()), "message": first}))
    return exchange


def _outcome(exchange: Exchange, result: Json) -> Outcome:
    lines, reply = exchange.lines, wrapped(result)
    if exchange.status in UNAUTHORIZED:
        return Outcome("warn", "it needs other credentials; see `--token`", exchange=lines)
    if error_name(exchange) == "MethodNotFoundError" or exchange.status in (404, 405):
        message = f"the card's URL does not take a message of A2A 0.3: {refusal_words(exchange)}"
        return Outcome("fail", message, "card.interfaces-accurate", exchange=lines)
    if exchange.is_refusal:
        message = f"the agent answered the message with {refusal_words(exchange)}"
        return Outcome("warn", message, exchange=lines)
    status = lookup(reply, ("task", "status"))
    if isinstance(state := child(status, "state"), str):
        words = f"in A2A 0.3, the task is {show(state)}"
        if state.lower().endswith(("failed", "rejected")):
            reason = status_words(status) or "it gives no reason"
            return Outcome("warn", f"{words}: {reason}", exchange=lines)
        return Outcome("pass", words, cause="pass")
    for key in ("parts", "content"):
        if isinstance(parts := lookup(reply, ("message", key)), list):
            words = f"in A2A 0.3, it answered with a message: {show(as_words(parts), 50)}"
            return Outcome("pass", words, cause="pass")
    message = "the reply is neither a task nor a message of A2A 0.3"
    return Outcome("fail", message, "send.returns-task-or-message", exchange=lines)


def _checklist(client: AgentClient, results: list[Json]) -> Iterator[tuple[str, str]]:
    """With the agent's own values as the examples, where it has shown some."""
    card, model = client.card, built_in_model()
    new = migrate(card).card
    gone = [code(key) for key in card if key not in new]
    change = f"replace {listed(gone)}" if gone else "declare a 1.0 interface"
    if not (client.card_exchange and client.card_exchange.request.url.path.endswith(CARD_PATH)):
        change += f", and serve it at {CARD_PATH}"
    yield "card", f"{change}; `acts-tool card URL --migrate` helps"
    renamed = listed(f"{code(old)} to {code(LEGACY_METHODS[old])}" for old in _METHODS)
    yield (
        "methods",
        f"rename {renamed}; add `ListTasks`; read the header A2A-Version; drop `/v1` from routes",
    )
    yield (
        "parts",
        "drop `kind` and `final`; wrap each result as `task`, `message`, `statusUpdate` or "
        "`artifactUpdate`; a file part is flat, with `raw` or `url`, `filename` and `mediaType`",
    )
    types = {"role": model.type("Role"), "state": model.type("TaskState")}
    seen = [(at[-1], value) for at, value in descendants(results) if at and at[-1] in types]
    examples = {
        f"{code(value)} as {code(now)}": None
        for key, value in [*seen, ("role", "user"), ("state", "input-required")]
        if (now := modern_value(value, types[str(key)]))
    }
    yield "enums", f"write each role and state by its proto name: {listed(examples)}"
    yield (
        "errors",
        "make an error's `data` an array of objects with `@type`, such as an ErrorInfo; "
        f"refuse an unknown version with {ERRORS['VersionNotSupportedError'].code}, and a missing "
        f"required extension with {ERRORS['ExtensionSupportRequiredError'].code}",
    )
