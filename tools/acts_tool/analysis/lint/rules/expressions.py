"""Report syntax errors in paths, templates, conditions and patterns."""

from collections.abc import Iterator

from acts_tool.analysis.lint.context import Context, Environment, finds, finds_in_file
from acts_tool.core.assertions.tree import Assertion
from acts_tool.core.assertions.witness import is_impossible
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.expressions import (
    WILDCARD,
    ExpressionError,
    compile_regex,
    is_template,
    parse_template,
)
from acts_tool.core.wording import code
from acts_tool.language.model import File
from acts_tool.language.steps import Check

TOPIC = "References"

BAD_EXPRESSION = Rule(
    "bad-expression",
    "error",
    "A path, template, `until` or pattern has a syntax error.",
    "A runner finds out only when it reaches the step, or sends the text as it stands.",
    """
      operation: list_tasks
    < repeat: {until: totalSize > 0}
    > repeat: {until: totalSize != 0}
    """,
)


@finds(BAD_EXPRESSION)
def bad_expression_in_test(context: Context) -> Iterator[Diagnostic]:
    for at, _, message, hint in context.scenario.unparsed:
        yield BAD_EXPRESSION.at(at, message, hint)
    for check in context.scenario.checks:
        if check.quantifier and WILDCARD not in check.path:
            sees = "the whole array" if stops_at_array(check) else "one value, not each"
            message = f"this path has no `[*]`, so {code(check.quantifier)} sees {sees}"
            at, hint = (*check.at, check.quantifier, "path"), "end an array's name in `[*]`"
            yield BAD_EXPRESSION.at(at, message, hint, is_warning=not stops_at_array(check))


@finds_in_file(BAD_EXPRESSION)
def bad_template_in_variables(file: File, _: Environment) -> Iterator[Diagnostic]:
    for name, text in file.data.get("variables", {}).items():
        try:
            parse_template(text)
        except ExpressionError as error:
            yield BAD_EXPRESSION.at(("variables", name), str(error), error.help)


def stops_at_array(check: Check) -> bool:
    """Return whether a collection's path ends at an array, while `match` is about its elements."""
    if not check.quantifier or WILDCARD in check.path or check.match_type.kinds != {"array"}:
        return False
    return is_impossible(check.match, check.match_type)


def bad_pattern(node: Assertion) -> Diagnostic | None:
    """Return a diagnostic if the argument of `matches` is not a valid pattern."""
    try:
        if not is_template(node.arg):
            compile_regex(node.arg)
    except ExpressionError as error:
        return BAD_EXPRESSION.at(node.at, str(error), error.help)
    return None
