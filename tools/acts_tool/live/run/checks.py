"""Check what a test has received, and raise a Problem that says what failed."""

import json
from collections.abc import Iterable, Mapping
from uuid import uuid4

from acts_tool.core.assertions.describe import sentence
from acts_tool.core.assertions.evaluate import Failure, evaluate, holds
from acts_tool.core.assertions.tree import bind
from acts_tool.core.expressions import Reference
from acts_tool.core.values import MISSING, Json, KeyPath, dotted, lookup
from acts_tool.core.wording import code, plural
from acts_tool.language.model import Test
from acts_tool.language.preconditions import is_about_credentials
from acts_tool.language.scenario import UUID, Resolver, Scenario
from acts_tool.language.steps import Check, Operation, Raw, RequestStep, Step, Webhook
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.run.results import ERROR, FAIL, SKIP, Problem
from acts_tool.protocol.wire import BUSY, UNAUTHORIZED, Aspect

RATE_LIMITED = "the agent limits our rate, and waiting as it asks does not help"
RAW_IS_ANONYMOUS = (
    "a raw request carries no credentials, as ACTS demands, and this agent wants them"
)

_UNUSED_STATUS = 418  # only a step that accepts any error accepts this one
_NOUNS: dict[Aspect, str] = {"error": "the error", "events": "the stream"}
_ROOTS: dict[Aspect, KeyPath] = {name: (name,) for name in ("status", "headers", "events")}
_ROOTS["delivery_headers"] = ("headers",)

Variables = Mapping[str, str | None]
Reply = Mapping[Aspect, Json]
"""The parts of a reply that checks look at. An open background step has only its first event."""


def reply_of(exchange: Exchange) -> Reply:
    """Return the parts of a finished exchange that checks look at."""
    events = exchange.events if exchange.is_stream else MISSING
    error: Json = {} if exchange.status in UNAUTHORIZED else MISSING
    return {
        "status": exchange.status,
        "headers": exchange.headers,
        "body": exchange.body,
        "error": exchange.error.as_aspect() if exchange.error else error,
        "events": events,
        "response": events if exchange.is_stream and not exchange.error else exchange.body,
        "duration_ms": round((exchange.ended_at - exchange.sent_at) * 1000),
    }


class Replies:
    """The replies of one test by step. They fill its templates, and its checks judge them."""

    def __init__(self, scenario: Scenario, from_runner: Variables, environment: Variables) -> None:
        self.by_step: dict[int, list[Reply]] = {}
        """A step has one reply for each of its streams."""
        self.used: list[Json] = []
        """The values that templates have taken from replies."""
        self.made_up: list[str] = []
        """The values of `{{$uuid}}`."""
        self._scenario, self._from_runner, self._environment = scenario, from_runner, environment
        self.resolver = Resolver(scenario.scope.variables, self._value, self._refuse)

    def evaluate(self, checks: Iterable[Check]) -> None:
        """Evaluate each check on the replies so far, and raise a Problem at the first failure."""
        for check in checks:
            tree = bind(check.tree, self.resolver.resolve)
            index, aspect, part = check.subject
            if index is None:
                if failure := evaluate(tree, self.resolver.fill(check.source)):
                    raise _mismatch(failure, check.source)
                continue
            step = self._scenario.steps[index]
            for number, reply in enumerate(self.by_step.get(index, [{}])):
                if aspect not in reply:
                    raise Problem(ERROR, f"{check.source} has no value", check.at)
                if part in (None, number) and (failure := evaluate(tree, reply[aspect])):
                    raise of_stream(_explained(check, failure, step, reply), step, number)

    def _value(self, reference: Reference) -> Json:
        origin = self._scenario.scope.origins.get(reference)
        if origin and origin.step.index in self.by_step:
            reply, capture = self.by_step[origin.step.index][0], origin.capture
            value = capture.value_in(reply["body"]) if capture else reply.get("response", MISSING)
            if capture and value is MISSING:
                message = f"the reply has no {code(dotted(capture.path))} to capture"
                raise Problem(FAIL, message, capture.at)
            self.used.append(value)
            return value
        if reference == UUID:
            self.made_up.append(str(uuid4()))
            return self.made_up[-1]
        given = {None: self._from_runner, "env": self._environment}.get(reference.scope, {})
        return MISSING if given.get(reference.name) is None else given[reference.name]

    def _refuse(self, reference: Reference) -> Json:
        if reference.scope != "env":
            raise Problem(ERROR, f"{reference} has no value")
        if reference.name in self._environment:
            raise Problem(ERROR, f"the environment variable {reference.name} is not set")
        raise Problem(ERROR, f"{reference} is read only with `--allow-env {reference.name}`")


def _explained(check: Check, failure: Failure, step: Step, reply: Reply) -> Problem:
    """Return a failed check as a Problem, in the words that suit the check's role."""
    aspect = check.subject.aspect
    value, body = reply[aspect], reply.get("body")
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
    message = f"{code(path)} in {noun} is not as expected" if path else f"{noun} is not as expected"
    at, expected = failure.assertion.at, sentence(failure.assertion, path or "it")
    return Problem(FAIL, message, at, expected, path=path or None, value=failure.actual)


def of_stream(problem: Problem, step: Step, number: int) -> Problem:
    """Return the problem, with its stream named in the message if the step has several."""
    if isinstance(step, RequestStep) and len(step.streams) > 1:
        description = step.streams[number].description
        described = f" ({description})" if description else ""
        problem.message = f"stream {number + 1}{described}: {problem.message}"
    return problem


def names_status(step: RequestStep, status: int) -> bool:
    """Return whether the step accepts this status in particular, and not just any error."""
    return holds(step.status, status) and not holds(step.status, _UNUSED_STATUS)


def refusal_name(exchange: Exchange) -> str:
    """Return the name of a reply's error, or else its status and any JSON-RPC code."""
    if isinstance(exchange.error_name, str):
        return exchange.error_name
    number = lookup(exchange.body, ("error", "code"))
    is_coded = exchange.request.binding == "jsonrpc" and type(number) is int
    return f"status {exchange.status}{f', code {number}' if is_coded else ''}"


def reason_for_no_verdict(exchange: Exchange) -> str | None:
    """Return why the agent did not look at a request, if a gateway or its own guard refused it."""
    if exchange.is_rate_limited:
        return RATE_LIMITED
    if exchange.status in BUSY[1:] and not isinstance(exchange.error_name, str):
        return f"the agent is busy or down (status {exchange.status})"
    if exchange.status not in UNAUTHORIZED:
        return None
    if exchange.access.has_credentials:
        return "the agent does not accept the credentials that it was given"
    return "the agent asks for credentials; give `--token` or `--header`"


def check_kind(test: Test, step: Operation | Raw, exchange: Exchange, number: int) -> None:
    """Raise a Problem unless the agent heard the request, and gave the right kind of reply."""
    _check_was_heard(test, step, exchange)
    if mismatch := _other_kind(step, exchange):
        raise of_stream(unexpected(exchange, *mismatch), step, number)


def _check_was_heard(test: Test, step: Operation | Raw, exchange: Exchange) -> None:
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


def _other_kind(step: Operation | Raw, exchange: Exchange) -> tuple[KeyPath, str, str] | None:
    """Return a place, a message and what is due, if the reply is of the wrong kind."""
    is_operation, outcome = isinstance(step, Operation), step.outcome
    if is_operation and exchange.is_refusal and exchange.events:
        return step.at, "the stream ended with an error", "only events"
    if is_operation and exchange.is_refusal and not outcome.accepts_error:
        return step.at, "the agent answered with an error", "a result"
    is_stream_due = is_operation and step.call.facts.streams and not exchange.is_refusal
    if step.expects_error:
        types = (check.match for check in step.checks if check.role == "error_type")
        names = (match.arg for match in types if match.op == "equals")
        at, expected = (*step.at, "expect_error"), str(next(names, "an error"))
        if not exchange.is_refusal:
            return at, "the agent did not answer with an error", expected
        if exchange.error is None and exchange.status not in UNAUTHORIZED:
            return at, "the reply holds no error object", expected
    elif is_stream_due and not exchange.is_stream:
        return step.at, "the reply is not an event stream", "a stream"
    elif is_operation and exchange.is_stream and not step.call.facts.streams:
        return step.at, "the reply is an event stream", "a single result"
    is_rubbish = not exchange.is_json and exchange.status not in range(400, 500)
    if is_rubbish and step.needs_json:
        return step.at, "the reply is not JSON", "JSON"
    return None


def add_cause(problem: Problem, step: Operation | Raw, exchanges: list[Exchange]) -> None:
    """Give a step's failure its cause, if that is a wrong refusal or a wrong success.

    Tests word the same fault in many ways, by status, body or error type, and on each binding.
    """
    call = step.call
    names = sorted(call.params) if isinstance(call.params, dict) else []
    problem.asked = f"{call.operation} {names}"
    for exchange in exchanges:
        if exchange.is_refusal and not step.outcome.accepts_error:
            said = exchange.error.message if exchange.error else ""
            is_systemic = exchange.status >= 500 or refusal_name(exchange) == "InternalError"
            problem.cause = f"refused with {refusal_name(exchange)}: {'' if is_systemic else said}"
        elif not (exchange.is_refusal or step.outcome.accepts_success):
            sent = call.params if isinstance(step, Operation) else repr(step.request)
            version = call.version.text if call.version else None
            problem.cause = json.dumps(["served", call.operation, version, sent], default=str)
        else:
            continue
        if problem.value is MISSING:  # the whole reply says more
            problem.actual, problem.value = "missing, in", exchange.body


def unexpected(exchange: Exchange, at: KeyPath, message: str, expected: str) -> Problem:
    """Return a failure that shows the whole reply as its actual value."""
    label = refusal_name(exchange)
    problem = Problem(FAIL, message, at, expected, label, cause=f"{message} {expected} {label}")
    if exchange.body is not MISSING:
        problem.value = exchange.body
    return problem
