"""Evaluate checks on what came back, and say what failed. Each function may raise Problem."""

from collections.abc import Iterable, Sequence

from acts_tool.core.assertions.describe import sentence
from acts_tool.core.assertions.evaluate import Failure, evaluate
from acts_tool.core.assertions.tree import bind
from acts_tool.core.values import MISSING, Json, KeyPath, dotted, show
from acts_tool.core.wording import code, plural
from acts_tool.language.checks import Check
from acts_tool.language.scenario import Scenario, action_of
from acts_tool.language.steps import Operation, Raw, RequestStep, Step, Stream, Webhook
from acts_tool.live.client.exchange import MAX_BYTES, Exchange
from acts_tool.live.run.received import Replies
from acts_tool.live.run.results import ERROR, FAIL, Problem
from acts_tool.protocol.wire import UNAUTHORIZED, Aspect

_WHOLE = 2 * MAX_BYTES  # values are masked before they are cut short
_NOUNS: dict[Aspect, str] = {"error": "the error", "events": "the stream"}
_ROOTS: dict[Aspect, KeyPath] = {
    "status": ("status",),
    "headers": ("headers",),
    "events": ("events",),
    "delivery_headers": ("headers",),
}


def judge(checks: Iterable[Check], scenario: Scenario, replies: Replies) -> None:
    for check in checks:
        tree = bind(check.tree, replies.resolver.resolve)
        index, aspect, part = check.subject
        if index is None:
            if failure := evaluate(tree, replies.resolver.fill(check.source)):
                raise _mismatch(failure, check.source)
            continue
        step, received = scenario.steps[index], replies.by_step.get(index, [{}])
        for number, reply in enumerate(received):
            if aspect not in reply:
                raise Problem(ERROR, f"{check.source} has no value", check.at)
            if part in (None, number) and (failure := evaluate(tree, reply[aspect])):
                problem = _explained(check, failure, step, reply[aspect], reply.get("body"))
                raise of_stream(
                    problem, step.streams if isinstance(step, RequestStep) else (), number
                )


def _explained(check: Check, failure: Failure, step: Step, value: Json, body: Json) -> Problem:
    aspect = check.subject.aspect
    if check.source:
        return _mismatch(failure, check.source)
    noun = _NOUNS.get(aspect, "the reply")
    if isinstance(step, Webhook):
        noun = f"the task's deliveries ({len(value)} came)"
    elif isinstance(step, Operation) and step.repeat and check.role == "until":
        noun = f"the reply, after {plural(step.repeat.max_attempts, 'attempt')},"
    elif check.role == "expect_parsed":
        noun = "the parsed result"
    problem = _mismatch(failure._replace(path=_ROOTS.get(aspect, ()) + failure.path), noun)
    match check.role:
        case "capture":
            problem.message = f"the reply has no {code(dotted(check.path))} to capture"
            problem.actual, problem.gist = show(body, _WHOLE), "missing"
        case "error_type" if failure.actual is MISSING:
            problem.message = "the error has no A2A code or ErrorInfo reason to name it"
            problem.actual, problem.gist = show(body, _WHOLE), "missing"
        case _ if aspect == "events" and value is MISSING:
            problem.message, problem.expected = "the reply is not an event stream", "a stream"
            problem.actual, problem.gist = show(body, _WHOLE), "no stream"
        case "disconnect_after":
            problem.message = "the stream ended before the runner could hang up"
        case "min_duration_ms" | "max_duration_ms":
            when, bound = ("soon", "least") if check.match.op == "gte" else ("late", "most")
            problem.message, problem.actual = f"the reply came too {when}", f"{value} ms"
            problem.expected = f"at {bound} {check.match.arg} ms"
    return problem


def _mismatch(failure: Failure, noun: str) -> Problem:
    path = dotted(failure.path)
    message = f"{f'{code(path)} in {noun}' if path else noun} is not as expected"
    expected, actual = sentence(failure.assertion, path or "it"), show(failure.actual, _WHOLE)
    return Problem(FAIL, message, failure.assertion.at, expected, actual, path or None)


def of_stream(problem: Problem, streams: Sequence[Stream], number: int) -> Problem:
    """Say which of several streams it was."""
    if streams[1:]:
        described = f" ({streams[number].description})" if streams[number].description else ""
        problem.message = f"stream {number + 1}{described}: {problem.message}"
    return problem


def judge_kind(step: Operation | Raw, exchange: Exchange) -> None:
    """A result, an error or a stream: if the kind is wrong, no single check says it as well."""
    is_operation, outcome = isinstance(step, Operation), step.outcome
    if is_operation:
        judge_refusal(step, exchange, outcome.accepts_error, outcome.names_refusal)
    is_stream_due = is_operation and step.call.facts.streams and not exchange.is_refusal
    if step.expects_error:
        _judge_error_kind(step, exchange)
    elif is_stream_due and not exchange.is_stream:
        raise _unexpected(exchange, step.at, "the reply is not an event stream", "a stream")
    elif is_operation and exchange.is_stream and not step.call.facts.streams:
        raise _unexpected(exchange, step.at, "the reply is an event stream", "a single result")
    is_rubbish = not exchange.is_json and exchange.status not in range(400, 500)
    if is_rubbish and step.needs_json:
        raise _unexpected(exchange, step.at, "the reply is not JSON", "JSON")


def _judge_error_kind(step: Operation | Raw, exchange: Exchange) -> None:
    names = (c.match.arg for c in step.checks if (c.role, c.match.op) == ("error_type", "equals"))
    at, expected = (*step.at, "expect_error"), str(next(names, "an error"))
    if not exchange.is_refusal:
        problem = _unexpected(exchange, at, "the agent did not answer with an error", expected)
        problem.gist = repr(action_of(step))  # each request that it lets through is its own cause
        raise problem
    if exchange.error is None and exchange.status not in UNAUTHORIZED:
        raise _unexpected(exchange, at, "the reply holds no error object", expected)


def judge_refusal(
    step: Step, exchange: Exchange, accepts_error: bool = False, names_refusal: bool = False
) -> None:
    if not exchange.is_refusal:
        return
    if exchange.is_rate_limited and not names_refusal:
        raise Problem(ERROR, "the agent limits our rate, and waiting as it asks did not help")
    if exchange.status == 401 and not names_refusal:
        if exchange.access.headers:
            raise Problem(ERROR, "the agent does not accept the credentials that it was given")
        raise Problem(ERROR, "the agent asks for credentials; give `--token` or `--header`")
    if exchange.events:
        raise _unexpected(exchange, step.at, "the stream ended with an error", "only events")
    if not accepts_error:
        raise _unexpected(exchange, step.at, "the agent answered with an error", "a result")


def _unexpected(exchange: Exchange, at: KeyPath, message: str, expected: str) -> Problem:
    name = exchange.error.name if exchange.error else MISSING
    label = f"status {exchange.status}" if name is MISSING else name
    body = "" if exchange.body is MISSING else f": {show(exchange.body, _WHOLE)}"
    return Problem(FAIL, message, at, expected, label + body, gist=label)
