"""What a step sends, or feeds to a client, against the A2A model."""

from collections.abc import Iterator
from dataclasses import replace

from acts_tool.assertions.evaluate import holds
from acts_tool.assertions.tree import ANYTHING, project
from acts_tool.language.calls import Call
from acts_tool.language.faults import Fault
from acts_tool.lint.causes import VALIDATION_ERRORS, causes_of, ruled_out
from acts_tool.lint.claims import expected_error
from acts_tool.lint.requests import request_faults
from acts_tool.lint.rule import Rule
from acts_tool.lint.subject import Subject
from acts_tool.values import MISSING, child, lookup
from acts_tool.wording import near_miss

UNKNOWN_FIELD = Rule(
    "unknown-field",
    "error",
    "A field is misspelt, misplaced, in snake_case, or not in A2A.",
    "SDKs drop unknown fields silently, so the request changes its meaning; and no reply can match "
    "an assertion on one. In a raw body or a client's payload, an invented field is taken as a "
    "test of tolerance. Any key may stand in `metadata` and `data`, or be asserted `absent`.",
    """
      operation: list_tasks
    < params: {page_size: 1}
    > params: {pageSize: 1}
    """,
)
WRONG_TYPE = Rule(
    "wrong-type",
    "error",
    "A value or an assertion does not fit the field's type.",
    "A conformant agent refuses such a request, and never sends such a reply.",
    """
      operation: list_tasks
    < expect: {body: {tasks: {type: object}}}
    > expect: {body: {tasks: {type: array}}}
    """,
)
UNKNOWN_VALUE = Rule(
    "unknown-value",
    "error",
    "A state, role or other name is not one of its enum's.",
    "A conformant agent neither takes nor sends it.",
    """
      operation: list_tasks
    < params: {status: TASK_STATE_CANCELLED}
    > params: {status: TASK_STATE_CANCELED}
    """,
)
ONEOF_CONFLICT = Rule(
    "oneof-conflict",
    "error",
    "Two fields are set of which A2A allows one.",
    "A part has one content, and a reply or an event is of one kind.",
    """
      operation: send_message
      params:
        message:
          role: ROLE_USER
    <     parts: [{text: hello, data: {a: 1}}]
    >     parts: [{text: hello}, {data: {a: 1}}]
    """,
)
MISSING_FIELD = Rule(
    "missing-field",
    "error",
    "A request or a client's payload lacks a field that A2A requires.",
    "A conformant agent or client refuses it. The runner adds `messageId` to operation steps, but "
    "sends a raw step as written.",
    """
      operation: send_message
      params:
        message:
    >     role: ROLE_USER
          parts: [{text: hello}]
    """,
)
UNKNOWN_ROUTE = Rule(
    "unknown-route",
    "error",
    "A raw step calls a JSON-RPC method or a REST route that A2A does not have.",
    "No agent answers it with success. A step that expects the refusal is fine.",
    """
      transport: [rest]
      steps:
        - id: list
          raw:
            method: GET
    <       path: /task
    >       path: /tasks
            headers: {A2A-Version: "1.0"}
          expect: {status: 200}
    """,
)
BINDING_NAME = Rule(
    "binding-name",
    "error",
    "A card's `protocolBinding` is `REST`, or another misspelling of a standard binding.",
    "The bindings are `JSONRPC`, `GRPC` and `HTTP+JSON`. A test that lists `REST` instead fails "
    "every agent that offers HTTP+JSON.",
    """
      operation: get_agent_card
      expect:
        body:
          supportedInterfaces:
    <       items: {protocolBinding: {one_of: [JSONRPC, GRPC, REST]}}
    >       items: {protocolBinding: {one_of: [JSONRPC, GRPC, HTTP+JSON]}}
    """,
)


def check(subject: Subject) -> Iterator[Fault]:
    for call in subject.sites.calls if subject.model else ():
        faults = request_faults(subject, call)
        if faults and call.is_sent and call.accepts_error:
            yield from _in_a_negative_step(subject, call, faults)
        elif not _tests_a_refusing_client(subject, call):
            yield from faults


def _tests_a_refusing_client(subject: Subject, call: Call) -> bool:
    """Whether a client is fed a result, and is to turn it into an error."""
    if call.step.kind != "client_response":
        return False
    errors = (project(check.tree, ("error",)) for check in subject.checks_of[call])
    results = (child(payload.value, "result") for payload in subject.payloads_of[call])
    return any(not holds(error, MISSING) for error in errors) and MISSING not in results


def _in_a_negative_step(subject: Subject, call: Call, faults: list[Fault]) -> Iterator[Fault]:
    """A fault is a warning here, and nothing if it is the reason for the expected error."""
    expected = expected_error(subject, call)
    reason = _likeliest_reason(subject, faults) if _is_to_be_invalid(subject, call) else None
    for fault in faults:
        if fault.rule == UNKNOWN_ROUTE.name:
            is_the_point = expected.identifies and expected.takes("MethodNotFoundError")
            is_the_point |= call.status is not ANYTHING and holds(call.status, 405)
            if fault.meant and not is_the_point:
                yield replace(fault, doubtful=True)
        elif fault is not reason and "method" not in fault.lacks:  # that is a cause of its own
            message = f"{fault.message}, so the request may be refused for the wrong reason"
            fix = fault.fix and replace(fault.fix, safe=False)
            yield replace(fault, rule="second-fault", message=message, fix=fix, doubtful=True)


def _is_to_be_invalid(subject: Subject, call: Call) -> bool:
    """Whether only a fault in the request's data can be what the step expects an error for."""
    expected = expected_error(subject, call)
    if call.accepts_success or call.names_refusal or not expected.claims:
        return False
    causes = causes_of(subject, call)
    if any(expected.takes(*cause.errors) for cause in causes):
        return False
    is_misnamed = expected.names <= {name for name, _ in ruled_out(subject, call)}
    return is_misnamed or expected.takes(*VALIDATION_ERRORS)


def _likeliest_reason(subject: Subject, faults: list[Fault]) -> Fault | None:
    """An agent ignores unknown fields; a typo or a forgotten `messageId` is seldom the point."""

    def is_typo(fault: Fault) -> bool:
        written = lookup(subject.test.data, fault.path)
        is_name = fault.rule == UNKNOWN_VALUE.name and fault.path[-1] != "jsonrpc"
        return bool(is_name and fault.meant and near_miss(str(written), [fault.meant]))

    ignored = (UNKNOWN_FIELD.name, UNKNOWN_ROUTE.name)
    reasons = [fault for fault in faults if fault.rule not in ignored and not is_typo(fault)]
    return min(reasons, key=lambda fault: "messageId" in fault.lacks, default=None)
