"""Tests that an agent refuses a missing or wrong credential."""

from collections.abc import Iterator

from acts_tool.assertions.evaluate import holds
from acts_tool.language.calls import Call
from acts_tool.language.faults import Fault
from acts_tool.lint import negative
from acts_tool.lint.rule import Rule
from acts_tool.lint.subject import Subject
from acts_tool.protocol.prose import ERRORS
from acts_tool.wording import code

NO_POSITIVE_CONTROL = Rule(
    "no-positive-control",
    "warning",
    "A call is shown refused without credentials, but never accepted with them.",
    "An agent that refuses everything, or lacks the route, passes too.",
    """
      transport: [rest]
      preconditions: {authentication: true}
      steps:
    >   - {id: allowed, operation: list_tasks, expect: {status: 200}}
        - id: refused
          raw: {method: GET, path: /tasks, headers: {A2A-Version: "1.0"}}
          expect: {status: 401}
    """,
)
WEAK_REFUSAL = Rule(
    "weak-refusal",
    "warning",
    "An agent with no authentication at all meets the expected refusal too.",
    "The test is green for exactly the agent that it is meant to catch.",
    """
      transport: [rest]
      preconditions: {authentication: true}
      steps:
        - id: refused
          raw: {method: GET, path: /tasks/no-such-task, headers: {A2A-Version: "1.0"}}
    <     expect: {status: {one_of: [401, 404]}}
    >     expect: {status: 401}
    """,
)


def check(subject: Subject) -> Iterator[Fault]:
    needs_authentication = subject.test.preconditions.get("authentication") is True
    for call in subject.sent:
        if call.step.kind != "raw" or not call.operation:
            continue
        if not call.names_refusal:
            identifies = needs_authentication and not call.accepts_success
            if not identifies or any(c.identifies for c in negative.claims(subject, call)):
                continue
        if not any(_is_control(other, call) for other in subject.sent):
            message = f"no step shows that {code(call.operation)} works with credentials"
            hint = "first make the same call as an operation step, which carries them"
            yield NO_POSITIVE_CONTROL.at((*call.step.at, "raw"), message, hint)
        if answer := _unauthenticated_answer(subject, call):
            message = f"an agent that checks no credentials passes too: {answer}"
            hint = "make a request that would succeed, and accept only a refusal"
            yield WEAK_REFUSAL.at((*call.step.at, "expect"), message, hint)


def _is_control(other: Call, refused: Call) -> bool:
    has_credentials = other.step.kind == "operation" or other.accepts_success
    is_served = other is not refused and not other.names_refusal
    return other.operation == refused.operation and has_credentials and is_served


def _unauthenticated_answer(subject: Subject, call: Call) -> str | None:
    causes = list(negative.causes(subject, call))
    if not causes:
        return "the step accepts a success" if call.accepts_success else None
    expected = negative.admitted(negative.claims(subject, call))
    for cause in causes:
        error = ERRORS[cause.errors[0]]
        status = 200 if call.binding == "jsonrpc" else error.http
        if error in expected and holds(call.status, status):
            return f"{cause.text}, so it answers {error.name}"
    return None
