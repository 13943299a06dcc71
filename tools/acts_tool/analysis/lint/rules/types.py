"""Hold what a test sends and what it expects to A2A's types."""

from collections.abc import Iterator
from dataclasses import replace

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.analysis.lint.rules.contradictions import CONTRADICTION, clashes_between
from acts_tool.analysis.lint.rules.error_shape import ERROR_SHAPE
from acts_tool.analysis.lint.rules.expressions import BAD_EXPRESSION, stops_at_array
from acts_tool.analysis.lint.rules.operators import BAD_OPERATOR
from acts_tool.analysis.lint.walker import impossible_parts
from acts_tool.core.assertions.tree import IMPLIED
from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.wording import letters
from acts_tool.language.legacy import accepts_refusal, is_about_odd_names
from acts_tool.language.sent import check_sent
from acts_tool.language.steps import Client, RequestStep
from acts_tool.protocol.mismatches import TYPE_RULES, UNKNOWN_FIELD

TOPIC = "Types"


@finds(*TYPE_RULES)
def in_payloads(context: Context) -> Iterator[Diagnostic]:
    """Check the data of each step that must succeed. `second-fault` covers the others."""
    is_tolerant = is_about_odd_names(context.test.data)
    for step in context.scenario.steps if context.model else ():
        if isinstance(step, RequestStep | Client) and not accepts_refusal(context.scenario, step):
            for found in check_sent(step, invents_fields=is_tolerant):
                may_be_meant = is_tolerant and found.rule is UNKNOWN_FIELD and not _is_typo(found)
                yield replace(found, is_warning=True) if may_be_meant else found


def _is_typo(found: Diagnostic) -> bool:
    return bool(found.meant) and letters(str(found.path[-1])) != letters(found.meant or "")


@finds(*TYPE_RULES, BAD_OPERATOR, BAD_EXPRESSION, CONTRADICTION, ERROR_SHAPE)
def in_checks(context: Context) -> Iterator[Diagnostic]:
    """Check each assertion against its A2A type, then the sound ones against each other."""
    sound = set()
    for check in context.scenario.checks:
        if check.role != IMPLIED and not stops_at_array(check):
            if found := impossible_parts(context, check):
                yield from found
            else:
                sound.add(check)
    for step in context.scenario.steps:
        checks = [check for check in context.scenario.checks_about(step) if check in sound]
        yield from clashes_between(context.test, step, checks) if checks else ()
