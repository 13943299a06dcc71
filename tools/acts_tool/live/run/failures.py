"""Check what came back, and raise a Problem that says what failed."""

import json
from collections.abc import Iterable, Sequence

from acts_tool.core.assertions.describe import sentence
from acts_tool.core.assertions.evaluate import Failure, evaluate, holds
from acts_tool.core.assertions.tree import bind
from acts_tool.core.values import MISSING, Json, KeyPath, dotted, lookup
from acts_tool.core.wording import code, plural
from acts_tool.language.model import Test
from acts_tool.language.preconditions import is_about_credentials
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import Check, Operation, Raw, RequestStep, Step, Stream, Webhook
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.run.replies import Replies
from acts_tool.live.run.results import ERROR, FAIL, SKIP, Problem
from acts_tool.protocol.wire import BUSY, UNAUTHORIZED, Aspect

RATE_LIMITED = "the agent limits our rate, and waiting as it asks does not help"
RAW_IS_ANONYMOUS = (
    "a raw request carries no credentials, as ACTS demands, and this agent wants them"
)

_UNUSED_STATUS = 418
_NOUNS: dict[Aspect, str] = {"error": "the error", "events": "the stream"}
_ROOTS: dict[Aspect, KeyPath] = {
    "status": ("status",),
    "headers": ("headers",),
    "events": ("events",),
    "delivery_headers": ("headers",),
}


def evaluate_checks(checks: Iterable[Check], scenario: Scenario, replies: Replies) -> None:
    """Evaluate each check on the replies so far, and raise a Problem for the first that fails."""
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
    """Return a failed check as a Problem, in the words that suit the check's role."""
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
            problem.value, problem.cause = body, problem.message
        case "error_type" if failure.actual is MISSING:
            problem.message = "the error has no A2A code or ErrorInfo reason to name it"
            problem.value, problem.cause = body, problem.message
        case _ if aspect == "events" and value is MISSING:
            problem.message, problem.expected = "the reply is not an event stream", "a stream"
            problem.value, problem.cause = body, problem.message
        case "disconnect_after":
            problem.message = "the stream ended before the runner could hang up"
        case "min_duration_ms" | "max_duration_ms":
            when, bound = ("soon", "least") if check.match.op == "gte" else ("late", "most")
            expected = f"at {bound} {check.match.arg} ms"
            message = f"the reply came too {when}"
            return Problem(FAIL, message, problem.at, expected, f"{value} ms", problem.path)
        case _ if aspect == "body" and failure.actual is MISSING and isinstance(step, RequestStep):
            field = (problem.path or "").removeprefix("result.")
            problem.cause = f"{step.call.operation} lacks {field}"
    problem.is_late = check.role == "until" or isinstance(step, Webhook)
    return problem


def _mismatch(failure: Failure, noun: str) -> Problem:
    path = dotted(failure.path)
    message = f"{f'{code(path)} in {noun}' if path else noun} is not as expected"
    at, expected = failure.assertion.at, sentence(failure.assertion, path or "it")
    return Problem(FAIL, message, at, expected, path=path or None, value=failure.actual)


def of_stream(problem: Problem, streams: Sequence[Stream], number: int) -> Problem:
    """Return the problem, with its stream named in the message if the step has several."""
    if streams[1:]:
        described = f" ({streams[number].description})" if streams[number].description else ""
        problem.message = f"stream {number + 1}{described}: {problem.message}"
    return problem


def names_status(step: RequestStep, status: int) -> bool:
    """Return whether the step accepts this status in particular, and not just any error."""
    return holds(step.status, status) and not holds(step.status, _UNUSED_STATUS)


def refusal_name(exchange: Exchange) -> str:
    """Return the name of a reply's error, or else its status and any JSON-RPC code."""
    if exchange.error and isinstance(exchange.error.name, str):
        return exchange.error.name
    number = lookup(exchange.body, ("error", "code"))
    is_coded = exchange.request.binding == "jsonrpc" and type(number) is int
    return f"status {exchange.status}{f', code {number}' if is_coded else ''}"


def reason_for_no_verdict(exchange: Exchange) -> str | None:
    """Return why the agent did not look at a request, if a gateway or its own guard refused it."""
    is_named = exchange.error and exchange.error.name is not MISSING
    if exchange.is_rate_limited:
        return RATE_LIMITED
    if exchange.status in BUSY[1:] and not is_named:
        return f"the agent is busy or down (status {exchange.status})"
    if exchange.status not in UNAUTHORIZED:
        return None
    if exchange.access.has_credentials:
        return "the agent does not accept the credentials that it was given"
    return "the agent asks for credentials; give `--token` or `--header`"


def check_was_heard(test: Test, step: Operation | Raw, exchange: Exchange) -> None:
    """Raise a skip or an error if the request was turned away, and the step is not about that."""
    reason, outcome = reason_for_no_verdict(exchange), step.outcome
    if not reason or names_status(step, exchange.status):
        return
    if exchange.status not in UNAUTHORIZED:
        raise Problem(ERROR, reason)
    if outcome.names_refusal:
        return
    if isinstance(step, Raw):
        if not (is_about_credentials(test) and outcome.accepts_error):
            raise Problem(SKIP, RAW_IS_ANONYMOUS)
    elif exchange.status == 401 or not outcome.accepts_error:  # a 403 may be about the one task
        raise Problem(ERROR, reason)


def check_kind(step: Operation | Raw, exchange: Exchange) -> None:
    """Fail if the reply is of another kind than the step wants: a result, an error or a stream."""
    is_operation, outcome = isinstance(step, Operation), step.outcome
    if is_operation and exchange.is_refusal and exchange.events:
        raise unexpected(exchange, step.at, "the stream ended with an error", "only events")
    if is_operation and exchange.is_refusal and not outcome.accepts_error:
        raise unexpected(exchange, step.at, "the agent answered with an error", "a result")
    is_stream_due = is_operation and step.call.facts.streams and not exchange.is_refusal
    if step.expects_error:
        names = (
            c.match.arg for c in step.checks if (c.role, c.match.op) == ("error_type", "equals")
        )
        at, expected = (*step.at, "expect_error"), str(next(names, "an error"))
        if not exchange.is_refusal:
            raise unexpected(exchange, at, "the agent did not answer with an error", expected)
        if exchange.error is None and exchange.status not in UNAUTHORIZED:
            raise unexpected(exchange, at, "the reply holds no error object", expected)
    elif is_stream_due and not exchange.is_stream:
        raise unexpected(exchange, step.at, "the reply is not an event stream", "a stream")
    elif is_operation and exchange.is_stream and not step.call.facts.streams:
        raise unexpected(exchange, step.at, "the reply is an event stream", "a single result")
    is_rubbish = not exchange.is_json and exchange.status not in range(400, 500)
    if is_rubbish and step.needs_json:
        raise unexpected(exchange, step.at, "the reply is not JSON", "JSON")


def cause_in(step: Operation | Raw, exchange: Exchange) -> str | None:
    """Return the cause of a step's failure, if that is a wrong refusal or a wrong success.

    Tests word the same fault in many ways, by status, body or error type, and on each binding.
    """
    if exchange.is_refusal and not step.outcome.accepts_error:
        said = exchange.error.message if exchange.error else ""
        is_systemic = exchange.status >= 500 or refusal_name(exchange) == "InternalError"
        return f"refused with {refusal_name(exchange)}: {'' if is_systemic else said}"
    if not (exchange.is_refusal or step.outcome.accepts_success):
        sent = step.call.params if isinstance(step, Operation) else repr(step.request)
        version = step.call.version.text if step.call.version else None
        return json.dumps(["served", step.call.operation, version, sent], default=str)
    return None


def unexpected(exchange: Exchange, at: KeyPath, message: str, expected: str) -> Problem:
    """Return a failure that shows the whole reply as its actual value."""
    label = refusal_name(exchange)
    problem = Problem(FAIL, message, at, expected, label, cause=f"{message} {expected} {label}")
    if exchange.body is not MISSING:
        problem.value = exchange.body
    return problem
