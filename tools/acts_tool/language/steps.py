"""The typed steps that every feature reads, with their checks and captures.

Defaults are applied, and each `at` is a key path in the test.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, TypeAlias, assert_never, dataclass_transform

from acts_tool.core.assertions.events import event_lookup
from acts_tool.core.assertions.tree import Assertion, all_of
from acts_tool.core.types import STRING, Type, record, scalar
from acts_tool.core.values import MISSING, Json, KeyPath, dict_at, lookup
from acts_tool.language.vocabulary import CLIENT_PARSE
from acts_tool.protocol import wire
from acts_tool.protocol.operations import LIVE, LIVE_OPERATION, OPERATIONS, OperationFacts
from acts_tool.protocol.prose import ERRORS, A2AError
from acts_tool.protocol.requests import Invocation, RawRequest
from acts_tool.protocol.walk import type_at
from acts_tool.protocol.wire import Aspect

LiveKind: TypeAlias = Literal["send_message", "subscribe", "unrecognized"]
Quantifier: TypeAlias = Literal["any", "all", "none"]
QUANTIFIERS: tuple[Quantifier, ...] = ("any", "all", "none")
_PACE = ("max_attempts", "delay_ms", "backoff")
_FACTS = OPERATIONS | {LIVE_OPERATION: LIVE}

ERROR_NAME = scalar("an error's name", "string", values=tuple(ERRORS))
ERROR = record(
    "an error",
    {"error_type": ERROR_NAME, "message": STRING, "details": wire.DETAILS},
    required=("error_type", "message"),
)


class Subject(NamedTuple):
    """The part of a reply that a check is about, such as the first step's status."""

    step: int | None
    """The index of the step whose reply it is. A check may be written in a later one."""
    aspect: Aspect
    part: int | None = None
    """The index of one of the step's streams or uplink requests. None means every stream."""


@dataclass(eq=False, slots=True)  # never changed; but checks are many, and frozen ones are slow
class Check:
    """A demand that `match` holds at `path` of the subject, or for `quantifier` of those values."""

    subject: Subject
    tree: Assertion
    """The whole check as one assertion on the subject."""
    type: Type
    """The subject's type on a conformant agent."""
    role: str
    """The key that holds the check, such as `status`; IMPLIED for a default, such as success."""
    at: KeyPath
    match: Assertion
    path: KeyPath = ()
    quantifier: Quantifier | None = None
    source: str = ""
    """In `assertions`: the template that names the subject, as it is written."""
    name: str = ""
    description: str = ""

    @property
    def match_type(self) -> Type:
        """The A2A type of the value at `path`, to which `match` is applied."""
        return type_at(self.type, self.path)

    @property
    def named_values(self) -> list[Json]:
        """The scalars that the check names in order to accept them."""
        nodes = self.match.nodes() if self.quantifier != "none" else ()
        return [node.arg for node in nodes if node.op == "equals" and "not" not in node.at]


def errors_named_by(checks: Iterable[Check]) -> list[A2AError]:
    """Return the errors that some checks accept by name, JSON-RPC code or ErrorInfo's reason."""
    signs = (sign for check in checks for sign in check.named_values if sign)
    found = (e for sign in signs for e in ERRORS.values() if sign in (e.name, e.code, e.reason))
    return list(dict.fromkeys(found))


@dataclass(frozen=True, eq=False, slots=True)
class Capture:
    name: str
    path: KeyPath
    """The path into the reply's body. A kind of event is spelt as on the wire."""
    at: KeyPath
    type: Type
    is_from_event: bool = False

    def value_in(self, body: Json) -> Json:
        return (event_lookup if self.is_from_event else lookup)(body, self.path)


class Written(NamedTuple):
    """A text, with the place in the test that it belongs to."""

    text: str
    at: KeyPath


class Payload(NamedTuple):
    """Data that a step sends, or feeds to a client, with the A2A type that is due there."""

    at: KeyPath
    value: Json
    type: Type


def runner_invocation(operation: str, params: Json, version: str = "{{specVersion}}") -> Invocation:
    """Return the call as a runner makes it: a message that has no `messageId` gets a new one."""
    if isinstance(message := params.get("message"), dict):
        params = {**params, "message": {"messageId": "{{$uuid}}", **message}}
    return Invocation(operation, params, version)


class ExpectedOutcome(NamedTuple):
    """The kinds of answer that a step accepts."""

    accepts_success: bool = True
    accepts_error: bool = False
    names_refusal: bool = False
    """Whether the step expects status 401 or 403 in particular, for which A2A fixes no body."""


@dataclass(frozen=True, eq=False)
class Call:
    """The A2A call that a step makes, whether it names an operation or writes the request out."""

    operation: str | None
    """The ACTS name; None for a request that A2A does not have."""
    named_at: KeyPath
    binding: str | None = None
    """`jsonrpc` or `rest` for a raw step, where that can be told."""
    params: Json = MISSING
    """The request's fields, with templates not yet filled in."""
    params_at: KeyPath = ()
    url_params: dict[str, str] = field(default_factory=dict)
    """The fields that a raw step gives in its path and query."""
    version: Written | None = None
    """The A2A version that the step itself states."""

    @cached_property
    def facts(self) -> OperationFacts:
        """The operation's RPC, and the capability that it needs."""
        return _FACTS.get(self.operation or "", OperationFacts(None))

    @property
    def all_params(self) -> dict[str, Json]:
        """The request's fields, with those that a raw step gives in its path and query."""
        flags = {"true": True, "false": False}
        in_url = {key: flags.get(text, text) for key, text in self.url_params.items()}
        in_url = {key: value for key, value in in_url.items() if key.lower() != "a2a-version"}
        return dict_at(self.params) | in_url

    @property
    def sent_version(self) -> str:
        """The step's own version, or else the template that a runner fills in for an operation."""
        return self.version.text if self.version else "{{specVersion}}"

    @property
    def is_legacy(self) -> bool:
        """Whether the step states version 0.x, or an empty one for a call that 1.0 lacks."""
        text = self.version.text if self.version else None
        return text is not None and (text.startswith("0.") or not (text or self.operation))


class Shapes(NamedTuple):
    """A2A's types for a call. Without a model, each may be anything."""

    request: Type
    result: Type
    """The operation's result, or one event of its stream."""
    body: Type
    """The type that the step's assertions and captures start at."""
    event: Type


class Stream(NamedTuple):
    """One connection of a step. Most steps have one."""

    at: KeyPath
    description: str = ""
    disconnect_after: int | None = None
    stays_open_ms: int | None = None
    """The longer of the stream's own `stays_open_ms` and the step's."""
    stays_open_at: KeyPath = ()

    @property
    def is_read_to_end(self) -> bool:
        return self.disconnect_after is None and self.stays_open_ms is None


class Repeat(NamedTuple):
    until: Assertion | None
    """The condition on the body, which is also a check; None if it cannot be parsed."""
    text: str
    max_attempts: int
    delay_ms: int
    backoff: Literal["none", "linear", "exponential"]

    def pause_ms(self, attempt: int) -> int:
        """Return how long to wait after the attempt with this number, counted from 1."""
        factors = {"none": 1, "linear": attempt, "exponential": 1 << min(attempt - 1, 20)}
        return self.delay_ms * factors[self.backoff]


class LiveRequest(NamedTuple):
    kind: LiveKind | None
    params: Json
    at: KeyPath
    name: str = ""
    description: str = ""
    after_event: Assertion | None = None


@dataclass_transform(eq_default=False, kw_only_default=True, frozen_default=True)
class Record:
    """A frozen object with keyword fields, which is faster to define and make than a dataclass.

    mypy checks the fields; a default is the class's own attribute.
    """

    def __init__(self, **fields: Any) -> None:
        object.__setattr__(self, "__dict__", fields)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a {type(self).__name__} is frozen")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"

    def replaced(self, **changes: Any) -> Self:
        return type(self)(**vars(self) | changes)


class BaseStep(Record):
    index: int
    id: str
    at: KeyPath
    keys: tuple[str, ...]
    """The step's own keys, in written order."""
    description: str
    delay_ms: int
    checks: tuple[Check, ...] = ()
    """The step's written and implied checks, in the order in which they are judged."""
    captures: tuple[Capture, ...] = ()
    payloads: tuple[Payload, ...] = ()
    is_background: bool = False
    outcome: ExpectedOutcome = ExpectedOutcome()
    """Only a request can have an error as its answer."""


class RequestStep(BaseStep):
    """A step that sends a request and judges the reply."""

    call: Call
    shapes: Shapes
    status: Assertion
    """`expect.status` as written, which is among the checks too."""
    body: Assertion
    """`expect.body` as written, which is among the checks too."""
    expects_error: bool
    """Whether it has `expect_error`."""
    expects_stream: bool
    """Whether only a stream can pass."""
    streams: tuple[Stream, ...]
    timeout_ms: int | None

    @property
    def needs_json(self) -> bool:
        """Return whether `expect.body` names a field, so that a body of plain text must fail."""
        return any(node.op == "member" for node in self.body.nodes())

    def checks_on(self, stream: Stream) -> list[Check]:
        """Return the checks on a stream: its own, and those that the step makes on every stream."""
        on_events = (check for check in self.checks if check.subject[:2] == (self.index, "events"))
        return [check for check in on_events if self.is_on(check, stream)]

    def is_on(self, check: Check, stream: Stream) -> bool:
        return check.subject.part is None or self.streams[check.subject.part] is stream


class Operation(RequestStep):
    invocation: Invocation
    repeat: Repeat | None = None


class Raw(RequestStep):
    request: RawRequest


class Live(RequestStep):
    opening: LiveRequest
    uplink: tuple[LiveRequest, ...]


class Client(BaseStep):
    """A step that feeds its `payloads` to the SDK's client, as the reply to `call`."""

    call: Call
    shapes: Shapes
    instruction: Json
    """The operation and the payloads, as a scripted agent takes them."""

    @property
    def is_stream(self) -> bool:
        return "wire_stream" in self.instruction

    @property
    def invocation(self) -> Invocation:
        """Return the call that makes a scripted agent run the payloads through its client."""
        parts = [{"text": CLIENT_PARSE}, {"data": self.instruction}]
        return runner_invocation("send_message", {"message": {"role": "ROLE_USER", "parts": parts}})


class Webhook(BaseStep):
    task_id: str
    timeout_ms: int
    event: Type

    @property
    def awaited(self) -> Assertion:
        """What ends the wait early: a delivery, and all that `min_count` and `events` demand."""
        due = (check.tree for check in self.checks if check.role in ("min_count", "events"))
        return all_of(Assertion("count_gte", 1), *due)


class Assert(BaseStep):
    """A step that only checks an earlier reply."""


class Unreadable(BaseStep):
    """A step that is too broken to tell what it does."""


Request: TypeAlias = Operation | Raw | Live
Step: TypeAlias = Request | Client | Webhook | Assert | Unreadable


def action_of(step: Step) -> dict[str, Json]:
    """Return all that a step does and when, but not what it checks, under ACTS's keys."""
    action: dict[str, Json] = {"delay_ms": step.delay_ms}
    if isinstance(step, RequestStep):
        action |= {"background": step.is_background, "timeout_ms": step.timeout_ms}
        action["streams"] = [
            {"disconnect_after": each.disconnect_after, "stays_open_ms": each.stays_open_ms}
            for each in step.streams
        ]
    match step:
        case Operation(invocation=(operation, params, version), repeat=repeat):
            pace = repeat and {key: getattr(repeat, key) for key in _PACE}
            sent = {"operation": operation, "params": params, "a2a_version": version}
            return sent | action | {"repeat": pace}
        case Raw(request=(method, path, headers, body, text)):
            lowered = {name.lower(): value for name, value in headers.items()}
            headers = lowered if len(lowered) == len(headers) else headers
            raw = {"method": method, "path": path, "headers": headers}
            raw |= {} if text is None else {"body_raw": text}
            return {"raw": raw | ({} if body is MISSING else {"body": body})} | action
        case Live():
            opening, *uplink = ({str(r.kind): r.params} for r in (step.opening, *step.uplink))
            live = {"open": opening, "uplink": uplink}
            return {"live": live, "a2a_version": step.call.sent_version} | action
        case Client():
            return {"client_response": step.instruction}
        case Webhook():
            return {"task_id": step.task_id, "timeout_ms": step.timeout_ms} | action
        case Assert() | Unreadable():
            return {}
        case _:
            assert_never(step)
