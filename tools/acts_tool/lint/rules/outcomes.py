"""Does a step expect the outcome that A2A prescribes for its request?"""

from collections.abc import Iterator

from acts_tool.assertions.describe import sentence
from acts_tool.assertions.evaluate import holds
from acts_tool.assertions.tree import ANYTHING, all_of
from acts_tool.assertions.witness import is_impossible
from acts_tool.language.calls import Call
from acts_tool.language.faults import Fault, Fix
from acts_tool.lint import negative
from acts_tool.lint.negative import OTHER_ERROR, VALIDATION_ERRORS, Cause, Claim
from acts_tool.lint.rule import Rule
from acts_tool.lint.rules.requests import request_faults
from acts_tool.lint.subject import Subject
from acts_tool.protocol.prose import CAPABILITY_ERRORS, ERRORS, A2AError
from acts_tool.protocol.wire import HTTP_STATUS_OF
from acts_tool.syntax.edits import add
from acts_tool.values import show
from acts_tool.wording import code, listed, near_miss

WRONG_ERROR = Rule(
    "wrong-error",
    "error",
    "The expected error disagrees with itself, or with what the request must cause.",
    "Each A2A error has one JSON-RPC code, HTTP status, gRPC status and `reason`. An unknown "
    "version, method or task, a finished task, and a capability that is off each have their error.",
    """
      operation: cancel_task
      params: {id: no-such-task}
    < expect_error: {error_type: TaskNotCancelableError}
    > expect_error: {error_type: TaskNotFoundError}
    """,
)
ERROR_IS_DUE = Rule(
    "error-is-due",
    "error",
    "A step expects success where A2A demands an error.",
    "Only a broken agent can pass. A task id that is written out is a warning, since the agent may "
    "have been set up with it.",
    """
      preconditions: {capabilities: {extendedAgentCard: false}}
      steps:
        - id: get
          operation: get_extended_agent_card
    <     expect: {status: 200}
    >     expect_error: {error_type: UnsupportedOperationError}
    """,
)
MISSING_VERSION = Rule(
    "missing-version",
    "error",
    "A raw step makes a 1.0 call without `A2A-Version`, and expects success.",
    "A raw step is sent as written, and a request with no version is one of A2A 0.3.",
    """
      transport: [rest]
      steps:
        - id: list
          raw:
            method: GET
            path: /tasks
    >       headers: {A2A-Version: "{{specVersion}}"}
          expect: {status: 200}
    """,
)
SECOND_FAULT = Rule(
    "second-fault",
    "warning",
    "A request that is meant to fail is also wrong in another way.",
    "An agent may notice either fault first. The test then passes without reaching its subject, or "
    "fails a correct agent.",
    """
      operation: send_message
      params:
        message:
    >     role: ROLE_USER
          taskId: no-such-task
          parts: [{text: hello}]
      expect_error: {error_type: TaskNotFoundError}
    """,
)

_ASPECTS = {
    "name": "the error",
    "code": "the JSON-RPC code",
    "reason": "the reason",
    "http": "the HTTP status",
    "grpc": "the gRPC status",
}
# What an agent may answer for reasons that the test does not show.
_UNFORESEEABLE = {"ContentTypeNotSupportedError", "ExtensionSupportRequiredError"}


def check(subject: Subject) -> Iterator[Fault]:
    for call in subject.sent if subject.model else ():
        causes = list(negative.causes(subject, call))
        if not call.accepts_error:
            yield from (_success_expected(call, c) for c in causes[:1] if c.kind != "method")
        elif not call.names_refusal:
            stated = negative.claims(subject, call)
            yield from list(_disagreement(call, stated)) or _against(subject, call, stated, causes)


def _success_expected(call: Call, cause: Cause) -> Fault:
    due = listed(cause.errors, "or")
    if cause.kind == "no-version":
        header = add((*cause.at, "A2A-Version"), "{{specVersion}}")
        fix = Fix('add the header `A2A-Version: "{{specVersion}}"`', (header,), safe=False)
        return MISSING_VERSION.at(cause.at, f"{cause.text}, so it gets {due}", fix.title, fix=fix)
    keys = [key for key in ("expect", "expect_stream") if key in call.step.data]
    at = (*call.step.at, keys[0]) if keys and cause.kind in ("state", "capability") else cause.at
    message = f"{cause.text}, so {due} is due, but this step expects success"
    hint = "expect that error, or change the request"
    return ERROR_IS_DUE.at(at, message, hint, doubtful=cause.kind == "task")


def _fault(claim: Claim, errors: list[A2AError], why: str) -> Fault:
    values = dict.fromkeys(show(getattr(error, claim.aspect)).strip('"') for error in errors)
    message = f"{why}, but the test demands that {sentence(claim.tree, _ASPECTS[claim.aspect])}"
    values.pop("null", None)
    hint = f"expect {listed(map(code, values), 'or')}" if values else ""
    return WRONG_ERROR.at(claim.tree.at, message, hint)


def _disagreement(call: Call, stated: list[Claim]) -> Iterator[Fault]:
    """The first thing that the step demands of the error that rules out what it demanded before."""
    remaining = [*ERRORS.values(), OTHER_ERROR]
    reasons = [error.reason for error in ERRORS.values() if error.reason]
    for claim in stated:
        written = claim.tree.arg if claim.tree.op == "equals" else None
        if claim.aspect == "reason" and isinstance(written, str) and written not in reasons:
            meant = near_miss(written.upper().removesuffix("ERROR"), reasons)
            if meant:
                message = f"no A2A error has the reason {code(written)}"
                yield Fault("unknown-value", claim.tree.at, message, f"did you mean {code(meant)}?")
                return
        fitting = [error for error in remaining if claim.admits(error)]
        if not fitting:
            if len(remaining) <= len(ERRORS):  # else the claim is at fault by itself
                names = listed((error.name for error in remaining), "or")
                yield _fault(claim, remaining, f"the step expects {names}")
            return
        remaining = fitting
    statuses = [claim.tree for claim in stated if claim.aspect == "http"]
    if len(statuses) > 1 and is_impossible(all_of(*statuses)):
        yield WRONG_ERROR.at(
            statuses[-1].at, "`error.code` repeats the HTTP status, but differs here"
        )
    for grpc in (claim.tree for claim in stated if claim.aspect == "grpc"):
        fits = [status for name, status in HTTP_STATUS_OF.items() if holds(grpc, name)]
        if fits and not any(holds(all_of(*statuses), status) for status in fits):
            message = f"this gRPC status goes with HTTP {fits[0]}, which the step rules out"
            yield WRONG_ERROR.at(grpc.at, message, doubtful=holds(grpc, "INVALID_ARGUMENT"))
    is_identified = any(claim.identifies for claim in stated) and OTHER_ERROR not in remaining
    if call.binding == "jsonrpc" and is_identified and not holds(call.status, 200):
        message = "JSON-RPC errors usually come with HTTP 200, and A2A demands no other status"
        yield WRONG_ERROR.at(call.status.at, message, doubtful=True)


def _against(
    subject: Subject, call: Call, stated: list[Claim], causes: list[Cause]
) -> Iterator[Fault]:
    """What the step expects against what its request must cause."""
    expected = {error.name for error in negative.admitted(stated)}
    capability = call.facts.capability or ""
    gate = subject.test.capabilities.get(capability)
    is_off = bool(capability) and expected == {CAPABILITY_ERRORS[capability]}
    if is_off and gate is True and capability != "streaming":
        message = f"the step expects the error for {code(capability)} being off, but it is on"
        yield WRONG_ERROR.at(stated[0].tree.at, message)
        return
    if not expected or (
        call.step.kind == "raw" and subject.test.preconditions.get("authentication")
    ):
        return  # at fault by itself, or refused for its credentials before anything else
    if (call.accepts_success and call.status is not ANYTHING) or not stated:
        others = [cause for cause in causes if cause.kind == "no-version" and call.accepts_success]
    else:
        others = [cause for cause in causes if expected.isdisjoint(cause.errors)]
    if others and len(others) == len(causes) and not call.accepts_success:
        faults = request_faults(subject, call)
        if any(fault.rule == "unknown-route" and fault.help.startswith("did") for fault in faults):
            return  # a misspelt method, which is reported where it is written
        faults = [fault for fault in faults if fault.rule != "unknown-route"]
        is_invalid = bool(faults) or all(cause.kind in ("task", "state") for cause in causes)
        names_one = any(claim.identifies for claim in stated)
        has_more = isinstance(call.params, dict) and len(call.params) + len(call.url_params) > 1
        if not (
            (is_off and gate is None)
            or (is_invalid and expected & VALIDATION_ERRORS and (names_one or faults or has_more))
            or (names_one and expected & _UNFORESEEABLE and causes[0].kind in ("task", "state"))
            or (causes[0].kind == "no-version" and not names_one)
        ):
            due = [ERRORS[name] for cause in causes for name in cause.errors]
            claim = next((c for c in stated if not any(map(c.admits, due))), stated[-1])
            yield _fault(claim, due, f"{causes[0].text}, so {due[0].name} is due")
            return
    for cause in others:
        if cause.kind != "method":
            message = f"{cause.text}, so the agent may answer {cause.errors[0]} instead"
            yield SECOND_FAULT.at(cause.at, message, "make the request wrong in one way only")
