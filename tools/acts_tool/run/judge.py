"""Hold what came back to what a step expects. Each function raises Problem, or finds no fault."""

from acts_tool.assertions.events import stream_assertion
from acts_tool.assertions.tree import ANYTHING, header_field, parse
from acts_tool.client.exchange import MAX_BYTES, Exchange
from acts_tool.language.calls import Call
from acts_tool.language.sites import event_reader, named_assertion
from acts_tool.run.results import ERROR, FAIL, Problem
from acts_tool.run.scope import Scope
from acts_tool.values import MISSING, Json, KeyPath, show
from acts_tool.wording import plural


def judge_reply(scope: Scope, call: Call, exchanges: list[Exchange]) -> None:
    """There is one exchange, or one for each of the step's `streams`."""
    step, first = call.step, exchanges[0]
    missed = remember(scope, call, first)
    plans = step.data.get("expect_stream", {}).get("streams", [{}])
    for index, (exchange, plan) in enumerate(zip(exchanges, plans, strict=True)):
        try:
            _judge_outcome(scope, call, exchange)
            _judge_expect(scope, call, exchange)
            if "expect_stream" in step.data:
                _judge_stream(scope, call, exchange, index, plan)
        except Problem as problem:
            raise of_stream(problem, plans, index) from None
    if missed:
        raise missed


def remember(scope: Scope, call: Call, exchange: Exchange) -> Problem | None:
    response = exchange.events if exchange.events else exchange.body
    return scope.remember(call.step, response, exchange.body)


def of_stream(problem: Problem, plans: list[Json], index: int) -> Problem:
    """Say which of several streams it was."""
    if len(plans) > 1:
        described = f" ({plans[index]['description']})" if "description" in plans[index] else ""
        problem.message = f"stream {index + 1}{described}: {problem.message}"
    return problem


def judge_refusal(call: Call, exchange: Exchange) -> None:
    """An operation that the agent refuses fails, unless the step accepts an error."""
    if call.step.kind == "raw" or not (exchange.error or exchange.status >= 300):
        return
    if exchange.status == 401 and not call.names_refusal:
        if exchange.access.headers:
            raise Problem(ERROR, "the agent does not accept the credentials that it was given")
        raise Problem(ERROR, "the agent asks for credentials; give `--token` or `--header`")
    if exchange.events:
        raise _unexpected(call, exchange, "the stream ended with an error", "only events")
    if not call.accepts_error:
        raise _unexpected(call, exchange, "the agent answered with an error", "a result")


def _unexpected(call: Call, exchange: Exchange, message: str, expected: str) -> Problem:
    keys = [key for key in ("expect_error", "expect_stream", "expect") if key in call.step.data]
    name = exchange.error.name if exchange.error else MISSING
    label = f"status {exchange.status}" if name is MISSING else name
    body = "" if exchange.body is MISSING else f": {show(exchange.body, 2 * MAX_BYTES)}"
    at, gist = (*call.step.at, *keys[:1]), label if exchange.is_refusal else "a result"
    return Problem(FAIL, message, at, expected, label + body, gist=gist)


def _judge_outcome(scope: Scope, call: Call, exchange: Exchange) -> None:
    data = call.step.data
    judge_refusal(call, exchange)
    if "expect_error" in data:
        _judge_error(scope, call, exchange)
    elif not exchange.is_stream and (
        "expect_stream" in data
        or (call.step.kind == "operation" and call.facts.streams and _succeeded(exchange))
    ):
        raise _unexpected(call, exchange, "the reply is not an event stream", "a stream")
    elif call.step.kind == "operation" and exchange.is_stream and not call.facts.streams:
        raise _unexpected(call, exchange, "the reply is an event stream", "a single result")


def _succeeded(exchange: Exchange) -> bool:
    return exchange.error is None and exchange.status < 300


def _judge_error(scope: Scope, call: Call, exchange: Exchange) -> None:
    block, at = call.step.data["expect_error"], (*call.step.at, "expect_error")
    name = block.get("error_type")
    expected = name if isinstance(name, str) else "an error"
    if _succeeded(exchange):
        raise _unexpected(call, exchange, "the agent did not answer with an error", expected)
    # A2A fixes no body for these two.
    if exchange.error is None and exchange.status not in (401, 403):
        raise _unexpected(call, exchange, "the reply holds no error object", expected)
    parts = exchange.error or (MISSING,) * 3
    for key, value in zip(("error_type", "message", "details"), parts, strict=True):
        if key in block:
            try:
                scope.check(parse(block[key], (*at, key)), value, "the error", key)
            except Problem as problem:
                if key == "error_type" and value is MISSING and problem.result == FAIL:
                    problem.message = "the error has no A2A code or ErrorInfo reason to name it"
                    problem.actual = show(exchange.body, 2 * MAX_BYTES)
                raise


def _judge_expect(scope: Scope, call: Call, exchange: Exchange) -> None:
    expect, at = call.step.data.get("expect", {}), (*call.step.at, "expect")
    scope.check(call.status, exchange.status, "the reply", "status")
    if "headers" in expect:
        tree = parse(expect["headers"], (*at, "headers"), header_field)
        scope.check(tree, exchange.headers, "the reply", "headers")
    if call.body is not ANYTHING:
        # Text has no fields, so `absent` would hold of any rubbish.
        is_rubbish = not exchange.is_json and exchange.status not in range(400, 500)
        if is_rubbish and any(node.op == "member" for node in call.body.nodes()):
            raise _unexpected(call, exchange, "the reply is not JSON", "JSON")
        scope.check(call.body, exchange.body, "the reply")


def _judge_stream(scope: Scope, call: Call, exchange: Exchange, index: int, plan: Json) -> None:
    block, at = call.step.data["expect_stream"], (*call.step.at, "expect_stream")
    own = (*at, "streams", index)
    for part, place in ((block, at), (plan, own)):
        tree = stream_assertion(part, place, event_reader(call))
        scope.check(tree, exchange.events, "the stream", "events")
    if len(exchange.events) < plan.get("disconnect_after", 0):
        expected = f"at least {plural(plan['disconnect_after'], 'event')}"
        message = "the stream ended before the runner could hang up"
        actual = plural(len(exchange.events), "event")
        raise Problem(FAIL, message, (*own, "disconnect_after"), expected, actual)


def judge_duration(call: Call, seconds: float) -> None:
    data, took = call.step.data, round(seconds * 1000)
    bounds = (
        ("min_duration_ms", "soon", "at least", took < data.get("min_duration_ms", took)),
        ("max_duration_ms", "late", "at most", took > data.get("max_duration_ms", took)),
    )
    for key, when, bound, is_broken in bounds:
        if is_broken:
            at, expected = (*call.step.at, key), f"{bound} {data[key]} ms"
            raise Problem(FAIL, f"the reply came too {when}", at, expected, f"{took} ms")


def judge_assertion(scope: Scope, entry: Json, at: KeyPath) -> None:
    """An entry of `assertions`, or an assertion step. Its source may lack the braces."""
    source = entry["source"] if "{{" in entry["source"] else "{{" + entry["source"] + "}}"
    scope.check(named_assertion(entry, at), scope.fill(source), source)


def judge_assertions(scope: Scope, owner: Json, at: KeyPath) -> None:
    for index, entry in enumerate(owner.get("assertions", ())):
        judge_assertion(scope, entry, (*at, "assertions", index))
