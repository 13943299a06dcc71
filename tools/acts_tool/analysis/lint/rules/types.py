"""Hold what a test sends and what it expects to A2A's types."""

import re
from collections.abc import Iterator

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.analysis.lint.rules.contradictions import CONTRADICTION, clashes_between
from acts_tool.analysis.lint.rules.error_shape import ERROR_SHAPE
from acts_tool.analysis.lint.rules.expressions import BAD_EXPRESSION, stops_at_array
from acts_tool.analysis.lint.rules.operators import BAD_OPERATOR
from acts_tool.analysis.lint.walker import impossible_parts
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import IMPLIED, project
from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.values import MISSING, child
from acts_tool.language.sent import check_sent
from acts_tool.language.steps import Client, RequestStep
from acts_tool.protocol.mismatches import TYPE_RULES

_ABOUT_TOLERANCE = re.compile(
    r"(?i)(unknown|unrecogni[sz]ed|unexpected|extra)\W+(\w+\W+)?fields?\b"
)


@finds(*TYPE_RULES)
def in_payloads(context: Context) -> Iterator[Diagnostic]:
    """A request that may fail is a matter for `second-fault`."""
    for step in context.scenario.steps if context.model else ():
        if isinstance(step, RequestStep) and not step.outcome.accepts_error:
            yield from check_sent(
                step, invents_fields=bool(_ABOUT_TOLERANCE.search(context.test.name))
            )
        elif isinstance(step, Client) and not _is_to_be_refused(context, step):
            yield from check_sent(step)


def _is_to_be_refused(context: Context, step: Client) -> bool:
    """Whether a client is fed a result, and is to turn it into an error."""
    errors = (project(check.tree, ("error",)) for check in context.scenario.checks_about(step))
    results = (child(payload.value, "result") for payload in step.payloads)
    return any(not holds(error, MISSING) for error in errors) and MISSING not in results


@finds(*TYPE_RULES, BAD_OPERATOR, BAD_EXPRESSION, CONTRADICTION, ERROR_SHAPE)
def in_checks(context: Context) -> Iterator[Diagnostic]:
    """One walk serves these rules, since a slip below a node explains all that is wrong above."""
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
