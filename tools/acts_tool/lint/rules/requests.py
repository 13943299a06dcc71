"""What a step sends, or feeds to a client, against the A2A model."""

from collections.abc import Iterator
from dataclasses import replace

from acts_tool.assertions.evaluate import holds
from acts_tool.assertions.tree import ANYTHING, project
from acts_tool.diagnostics import Diagnostic
from acts_tool.language.calls import Call
from acts_tool.language.payloads import UNKNOWN_FIELD, UNKNOWN_VALUE
from acts_tool.lint.causes import VALIDATION_ERRORS, causes_of, ruled_out
from acts_tool.lint.claims import expected_error
from acts_tool.lint.context import Context
from acts_tool.lint.rules.outcomes import SECOND_FAULT
from acts_tool.lint.sent import UNKNOWN_ROUTE, request_diagnostics
from acts_tool.values import MISSING, child, lookup
from acts_tool.wording import near_miss


def check(context: Context) -> Iterator[Diagnostic]:
    for call in context.sites.calls if context.model else ():
        diagnostics = request_diagnostics(context, call)
        if diagnostics and call.is_sent and call.accepts_error:
            yield from _in_a_negative_step(context, call, diagnostics)
        elif not _tests_a_refusing_client(context, call):
            yield from diagnostics


def _tests_a_refusing_client(context: Context, call: Call) -> bool:
    """Whether a client is fed a result, and is to turn it into an error."""
    if call.step.kind != "client_response":
        return False
    errors = (project(check.tree, ("error",)) for check in context.checks_of[call])
    results = (child(payload.value, "result") for payload in context.payloads_of[call])
    return any(not holds(error, MISSING) for error in errors) and MISSING not in results


def _in_a_negative_step(
    context: Context, call: Call, diagnostics: list[Diagnostic]
) -> Iterator[Diagnostic]:
    """A fault is a warning here, and nothing if it is the reason for the expected error."""
    expected = expected_error(context, call)
    reason = _likeliest_reason(context, diagnostics) if _is_to_be_invalid(context, call) else None
    for diagnostic in diagnostics:
        if diagnostic.rule == UNKNOWN_ROUTE:
            is_the_point = expected.identifies and expected.takes("MethodNotFoundError")
            is_the_point |= call.status is not ANYTHING and holds(call.status, 405)
            if diagnostic.meant and not is_the_point:
                yield replace(diagnostic, is_warning=True)
        elif (
            diagnostic is not reason and "method" not in diagnostic.lacks
        ):  # that is a cause of its own
            message = f"{diagnostic.message}, so the request may be refused for the wrong reason"
            fix = diagnostic.fix and diagnostic.fix._replace(safe=False)
            yield replace(diagnostic, rule=SECOND_FAULT, message=message, fix=fix, is_warning=True)


def _is_to_be_invalid(context: Context, call: Call) -> bool:
    """Whether only a fault in the request's data can be what the step expects an error for."""
    expected = expected_error(context, call)
    if call.accepts_success or call.names_refusal or not expected.claims:
        return False
    causes = causes_of(context, call)
    if any(expected.takes(*cause.errors) for cause in causes):
        return False
    is_misnamed = expected.names <= {name for name, _ in ruled_out(context, call)}
    return is_misnamed or expected.takes(*VALIDATION_ERRORS)


def _likeliest_reason(context: Context, diagnostics: list[Diagnostic]) -> Diagnostic | None:
    """An agent ignores unknown fields; a typo or a forgotten `messageId` is seldom the point."""

    def is_typo(diagnostic: Diagnostic) -> bool:
        written = lookup(context.test.data, diagnostic.path)
        is_name = diagnostic.rule == UNKNOWN_VALUE and diagnostic.path[-1] != "jsonrpc"
        return bool(is_name and diagnostic.meant and near_miss(str(written), [diagnostic.meant]))

    ignored = (UNKNOWN_FIELD, UNKNOWN_ROUTE)
    reasons = [
        diagnostic
        for diagnostic in diagnostics
        if diagnostic.rule not in ignored and not is_typo(diagnostic)
    ]
    return min(reasons, key=lambda diagnostic: "messageId" in diagnostic.lacks, default=None)
