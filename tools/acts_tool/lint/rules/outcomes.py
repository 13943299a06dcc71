"""Does a step expect the outcome that A2A prescribes for its request?"""

from collections.abc import Iterator

from acts_tool.assertions.describe import sentence
from acts_tool.assertions.evaluate import holds
from acts_tool.assertions.tree import all_of
from acts_tool.assertions.witness import is_impossible
from acts_tool.diagnostics import Diagnostic, Fix, Rule
from acts_tool.edits import add
from acts_tool.language.calls import Call
from acts_tool.language.payloads import UNKNOWN_VALUE
from acts_tool.lint.causes import VALIDATION_ERRORS, Cause, causes_of, ruled_out
from acts_tool.lint.claims import EVERY_ERROR, OTHER_ERROR, Claim, Expected, expected_error
from acts_tool.lint.context import Context
from acts_tool.lint.sent import request_diagnostics
from acts_tool.protocol.prose import CAPABILITY_ERRORS, ERRORS, A2AError
from acts_tool.protocol.wire import HTTP_STATUS_OF
from acts_tool.values import show
from acts_tool.wording import code, did_you_mean, listed, near_miss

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
_UNFORESEEABLE = ("ContentTypeNotSupportedError", "ExtensionSupportRequiredError")
_REASONS = [error.reason for error in ERRORS.values() if error.reason]


def check(context: Context) -> Iterator[Diagnostic]:
    for call in context.sent if context.model else ():
        causes = causes_of(context, call)
        if not call.accepts_error:
            if causes and causes[0].kind != "method":  # that is an unknown-route
                yield _success_expected(call, causes[0])
        elif not call.names_refusal:
            expected = expected_error(context, call)
            diagnostic = (
                _clashing_claim(expected.claims)
                or _clashing_status(call, expected)
                or _groundless(context, call, expected, causes)
            )
            yield from (
                [diagnostic] if diagnostic else _against_causes(context, call, expected, causes)
            )


def _success_expected(call: Call, cause: Cause) -> Diagnostic:
    due = listed(cause.errors, "or")
    if cause.kind == "no-version":
        header = add((*cause.at, "A2A-Version"), "{{specVersion}}")
        fix = Fix('add the header `A2A-Version: "{{specVersion}}"`', (header,), safe=False)
        return MISSING_VERSION.at(cause.at, f"{cause.text}, so it gets {due}", fix.title, fix=fix)
    keys = [key for key in ("expect", "expect_stream") if key in call.step.data]
    is_warning = cause.kind == "task"
    at = (*call.step.at, keys[0]) if keys and not is_warning else cause.at
    message = f"{cause.text}, so {due} is due, but this step expects success"
    hint = "expect that error, or change the request"
    return ERROR_IS_DUE.at(at, message, hint, is_warning=is_warning)


def _fault(claim: Claim, errors: list[A2AError], why: str) -> Diagnostic:
    values = dict.fromkeys(show(getattr(error, claim.aspect)).strip('"') for error in errors)
    message = f"{why}, but the test demands that {sentence(claim.tree, _ASPECTS[claim.aspect])}"
    values.pop("null", None)
    hint = f"expect {listed(map(code, values), 'or')}" if values else ""
    return WRONG_ERROR.at(claim.tree.at, message, hint)


def _clashing_claim(claims: list[Claim]) -> Diagnostic | None:
    """The first thing that the step demands of the error that rules out what it demanded before."""
    remaining = list(EVERY_ERROR)
    for claim in claims:
        if diagnostic := _misspelt_reason(claim):
            return diagnostic
        fitting = list(filter(claim.admits, remaining))
        if not fitting and len(remaining) == len(EVERY_ERROR):
            return None  # the claim is at fault by itself, which another rule reports
        if not fitting:
            names = listed((error.name for error in remaining), "or")
            return _fault(claim, remaining, f"the step expects {names}")
        remaining = fitting
    return None


def _misspelt_reason(claim: Claim) -> Diagnostic | None:
    written = claim.tree.arg if claim.aspect == "reason" and claim.tree.op == "equals" else None
    if not isinstance(written, str) or written in _REASONS:
        return None
    meant = near_miss(written.upper().removesuffix("ERROR"), _REASONS)
    message = f"no A2A error has the reason {code(written)}"
    return Diagnostic(UNKNOWN_VALUE, claim.tree.at, message, did_you_mean(meant)) if meant else None


def _clashing_status(call: Call, expected: Expected) -> Diagnostic | None:
    statuses = [claim.tree for claim in expected.claims if claim.aspect == "http"]
    if len(statuses) > 1 and is_impossible(all_of(*statuses)):
        message = "`error.code` repeats the HTTP status, but differs here"
        return WRONG_ERROR.at(statuses[-1].at, message)
    for grpc in (claim.tree for claim in expected.claims if claim.aspect == "grpc"):
        fits = [status for name, status in HTTP_STATUS_OF.items() if holds(grpc, name)]
        if fits and not any(holds(all_of(*statuses), status) for status in fits):
            message = f"this gRPC status goes with HTTP {fits[0]}, which the step rules out"
            return WRONG_ERROR.at(grpc.at, message, is_warning=holds(grpc, "INVALID_ARGUMENT"))
    is_known_error = expected.names and not expected.takes(OTHER_ERROR.name)
    if call.binding == "jsonrpc" and is_known_error and not holds(call.status, 200):
        message = "JSON-RPC errors usually come with HTTP 200, and A2A demands no other status"
        return WRONG_ERROR.at(call.status.at, message, is_warning=True)
    return None


def _groundless(
    context: Context, call: Call, expected: Expected, causes: list[Cause]
) -> Diagnostic | None:
    """The one error that the step expects is one that its request cannot cause."""
    for name, why in ruled_out(context, call):
        if expected.names == {name} and not call.accepts_success:
            hint = f"{causes[0].text}, so {causes[0].errors[0]} is due" if causes else ""
            message = f"the step expects {name}, but {why}"
            return WRONG_ERROR.at(expected.claims[0].tree.at, message, hint)
    return None


def _against_causes(
    context: Context, call: Call, expected: Expected, causes: list[Cause]
) -> Iterator[Diagnostic]:
    """The error is wrong if no cause leads to it. Any other cause is a second fault."""
    lacks_credentials = call.step.kind == "raw" and context.test.preconditions.get("authentication")
    if not expected.names or (lacks_credentials and expected.takes(OTHER_ERROR.name)):
        return  # at fault by itself, or refused before anything else is looked at
    unmet = [cause for cause in causes if not expected.takes(*cause.errors)]
    if call.accepts_success:  # the step takes nearly any answer, but none of A2A 0.3
        unmet = [cause for cause in causes if cause.kind == "no-version"]
    elif causes and unmet == causes and not _may_still_come(context, call, expected, causes):
        due = [ERRORS[name] for cause in causes for name in cause.errors]
        clashing = (claim for claim in expected.claims if not any(map(claim.admits, due)))
        why = f"{causes[0].text}, so {due[0].name} is due"
        yield _fault(next(clashing, expected.claims[-1]), due, why)
        return
    for cause in unmet:
        if cause.kind != "method":
            message = f"{cause.text}, so the agent may answer {cause.errors[0]} instead"
            yield SECOND_FAULT.at(cause.at, message, "make the request wrong in one way only")


def _may_still_come(context: Context, call: Call, expected: Expected, causes: list[Cause]) -> bool:
    """Whether the expected error may have a ground that is not among the causes."""
    first, diagnostics = causes[0], request_diagnostics(context, call)
    capability = call.facts.capability
    if first.kind == "method":
        # Put right, a misspelt method or `method` key may well give that error.
        return any(diagnostic.meant for diagnostic in diagnostics)
    if first.kind == "no-version" and not expected.identifies:
        return True  # an agent that speaks 0.3 may answer with any status
    is_ungated = capability and capability not in context.test.capabilities
    if capability and is_ungated and expected.names == {CAPABILITY_ERRORS[capability]}:
        return True
    if expected.identifies and first.is_about_the_task and expected.takes(*_UNFORESEEABLE):
        return True
    if not expected.takes(*VALIDATION_ERRORS):
        return False
    # A field beside the task's id may hold a value that the agent refuses, whatever its type.
    has_more = isinstance(call.params, dict) and len(call.params) + len(call.url_params) > 1
    return bool(diagnostics) or (first.is_about_the_task and (expected.identifies or has_more))
