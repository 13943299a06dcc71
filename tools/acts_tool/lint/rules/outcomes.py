"""Does a step expect the outcome that A2A prescribes for its request?"""

from collections.abc import Iterator

from acts_tool.assertions.describe import sentence
from acts_tool.assertions.evaluate import holds
from acts_tool.assertions.tree import all_of
from acts_tool.assertions.witness import is_impossible
from acts_tool.diagnostics import Diagnostic, Fix, Rule
from acts_tool.edits import add
from acts_tool.language.mismatches import UNKNOWN_FIELD, UNKNOWN_VALUE
from acts_tool.language.sent import check_sent
from acts_tool.language.steps import Raw, RequestStep
from acts_tool.lint.causes import VALIDATION_ERRORS, Cause, causes_of, ruled_out
from acts_tool.lint.claims import EVERY_ERROR, OTHER_ERROR, Claim, Expected, expected_error
from acts_tool.lint.context import Context, finds
from acts_tool.protocol.prose import CAPABILITY_ERRORS, ERRORS, A2AError
from acts_tool.protocol.wire import HTTP_STATUS_OF
from acts_tool.values import child, lookup, show
from acts_tool.wording import code, did_you_mean, likeliest, listed, near_miss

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


@finds(WRONG_ERROR, ERROR_IS_DUE, MISSING_VERSION, SECOND_FAULT, infers=True)
def outcome(context: Context) -> Iterator[Diagnostic]:
    for step in context.scenario.requests if context.model else ():
        causes = causes_of(context, step)
        if not step.outcome.accepts_error:
            if causes and causes[0].kind != "method":  # that is an unknown-route
                yield _success_expected(step, causes[0])
        elif not step.outcome.names_refusal:
            expected = expected_error(context, step)
            diagnostic = (
                _clashing_claim(expected.claims)
                or _clashing_status(step, expected)
                or _groundless(context, step, expected, causes)
            )
            yield from (
                [diagnostic] if diagnostic else _against_causes(context, step, expected, causes)
            )


def _success_expected(step: RequestStep, cause: Cause) -> Diagnostic:
    due = listed(cause.errors, "or")
    if cause.kind == "no-version":
        header = add((*cause.at, "A2A-Version"), "{{specVersion}}")
        fix = Fix('add the header `A2A-Version: "{{specVersion}}"`', (header,), safe=False)
        return MISSING_VERSION.at(cause.at, f"{cause.text}, so it gets {due}", fix.title, fix=fix)
    keys = [key for key in ("expect", "expect_stream") if key in step.keys]
    is_warning = cause.kind == "task"
    at = (*step.at, keys[0]) if keys and not is_warning else cause.at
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
    return WRONG_ERROR.at(claim.tree.at, message, did_you_mean(meant)) if meant else None


def _clashing_status(step: RequestStep, expected: Expected) -> Diagnostic | None:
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
    if step.call.binding == "jsonrpc" and is_known_error and not holds(step.status, 200):
        message = "JSON-RPC errors usually come with HTTP 200, and A2A demands no other status"
        return WRONG_ERROR.at(step.status.at, message, is_warning=True)
    return None


def _groundless(
    context: Context, step: RequestStep, expected: Expected, causes: list[Cause]
) -> Diagnostic | None:
    """The one error that the step expects is one that its request cannot cause."""
    for name, why in ruled_out(context, step):
        if expected.names == {name} and not step.outcome.accepts_success:
            hint = f"{causes[0].text}, so {causes[0].errors[0]} is due" if causes else ""
            message = f"the step expects {name}, but {why}"
            return WRONG_ERROR.at(expected.claims[0].tree.at, message, hint)
    return None


def _against_causes(
    context: Context, step: RequestStep, expected: Expected, causes: list[Cause]
) -> Iterator[Diagnostic]:
    """The error is wrong if no cause leads to it. Any other cause is a second fault."""
    lacks_credentials = isinstance(step, Raw) and context.test.preconditions.get("authentication")
    if not expected.names or (lacks_credentials and expected.takes(OTHER_ERROR.name)):
        return  # at fault by itself, or refused before anything else is looked at
    unmet = [cause for cause in causes if not expected.takes(*cause.errors)]
    if step.outcome.accepts_success:  # the step takes nearly any answer, but none of A2A 0.3
        unmet = [cause for cause in causes if cause.kind == "no-version"]
    elif causes and unmet == causes and not _may_still_come(context, step, expected, causes):
        due = [ERRORS[name] for cause in causes for name in cause.errors]
        clashing = (claim for claim in expected.claims if not any(map(claim.admits, due)))
        why = f"{causes[0].text}, so {due[0].name} is due"
        yield _fault(next(clashing, expected.claims[-1]), due, why)
        return
    for cause in unmet:
        if cause.kind != "method":
            message = f"{cause.text}, so the agent may answer {cause.errors[0]} instead"
            yield SECOND_FAULT.at(cause.at, message, "make the request wrong in one way only")


def _may_still_come(
    context: Context, step: RequestStep, expected: Expected, causes: list[Cause]
) -> bool:
    """Whether the expected error may have a ground that is not among the causes."""
    first, diagnostics = causes[0], check_sent(step)
    capability = step.call.facts.capability
    if first.kind == "method":
        # Put right, a misspelt method or `method` key may well give that error.
        method = child(step.request.body, "method") if isinstance(step, Raw) else None
        is_near = (
            context.model and isinstance(method, str) and likeliest(method, context.model.rpcs)
        )
        return bool(is_near) or any(diagnostic.meant for diagnostic in diagnostics)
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
    has_more = (
        isinstance(step.call.params, dict) and len(step.call.params) + len(step.call.url_params) > 1
    )
    return bool(diagnostics) or (first.is_about_the_task and (expected.identifies or has_more))


@finds(SECOND_FAULT)
def invalid_data(context: Context) -> Iterator[Diagnostic]:
    """Invalid data in a step that may fail, unless it is the reason for the expected error."""
    for step in context.scenario.requests:
        found = check_sent(step) if context.model and step.outcome.accepts_error else []
        is_meant = found and _is_to_be_invalid(context, step)
        reason = _likeliest_reason(context, found) if is_meant else None
        for each in found:
            if each is not reason and "method" not in each.lacks:  # that is a cause of its own
                message = f"{each.message}, so the request may be refused for the wrong reason"
                fix = each.fix and each.fix._replace(safe=False)
                yield SECOND_FAULT.at(each.path, message, each.help, on_key=each.on_key, fix=fix)


def _is_to_be_invalid(context: Context, step: RequestStep) -> bool:
    """Whether only a fault in the request's data can be what the step expects an error for."""
    expected = expected_error(context, step)
    if step.outcome.accepts_success or step.outcome.names_refusal or not expected.claims:
        return False
    causes = causes_of(context, step)
    if any(expected.takes(*cause.errors) for cause in causes):
        return False
    is_misnamed = expected.names <= {name for name, _ in ruled_out(context, step)}
    return is_misnamed or expected.takes(*VALIDATION_ERRORS)


def _likeliest_reason(context: Context, diagnostics: list[Diagnostic]) -> Diagnostic | None:
    """An agent ignores unknown fields; a typo or a forgotten `messageId` is seldom the point."""

    def is_typo(diagnostic: Diagnostic) -> bool:
        written = lookup(context.test.data, diagnostic.path)
        is_name = diagnostic.rule == UNKNOWN_VALUE and diagnostic.path[-1] != "jsonrpc"
        return bool(is_name and diagnostic.meant and near_miss(str(written), [diagnostic.meant]))

    ignored = (UNKNOWN_FIELD,)
    reasons = [
        diagnostic
        for diagnostic in diagnostics
        if diagnostic.rule not in ignored and not is_typo(diagnostic)
    ]
    return min(reasons, key=lambda diagnostic: "messageId" in diagnostic.lacks, default=None)
