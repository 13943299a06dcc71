"""The syntax of paths, templates, conditions and patterns."""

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
from acts_tool.language.checks import Check
from acts_tool.language.model import File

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
def in_test(context: Context) -> Iterator[Diagnostic]:
    for at, _, message, hint in context.scenario.unparsed:
        yield BAD_EXPRESSION.at(at, message, hint)
    for check in context.scenario.checks:
        if check.quantifier and WILDCARD not in check.path:
            sees = "the whole array" if stops_at_array(check) else "one value, not each"
            yield BAD_EXPRESSION.at(
                (*check.at, check.quantifier, "path"),
                f"this path has no `[*]`, so {code(check.quantifier)} sees {sees}",
                "end an array's name in `[*]`",
                is_warning=not stops_at_array(check),
            )


@finds_in_file(BAD_EXPRESSION)
def in_variables(file: File, _: Environment) -> Iterator[Diagnostic]:
    for name, text in file.data.get("variables", {}).items():
        try:
            parse_template(text)
        except ExpressionError as error:
            yield BAD_EXPRESSION.at(("variables", name), str(error), error.help)


def stops_at_array(check: Check) -> bool:
    """Whether a collection's `match` is wrong only because its path does not enter the array."""
    if not check.quantifier or WILDCARD in check.path or check.match_type.kinds != {"array"}:
        return False
    return is_impossible(check.match, check.match_type)


def bad_pattern(node: Assertion) -> Diagnostic | None:
    try:
        if not is_template(node.arg):
            compile_regex(node.arg)
    except ExpressionError as error:
        return BAD_EXPRESSION.at(node.at, str(error), error.help)
    return None
