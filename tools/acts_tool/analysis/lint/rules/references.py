"""Paths, templates and patterns: their syntax, and the captures and variables that they name."""

from collections.abc import Iterable, Iterator
from itertools import chain

from acts_tool.analysis.lint.context import Context, Environment, finds, finds_in_file
from acts_tool.core import expressions
from acts_tool.core.assertions.tree import Assertion
from acts_tool.core.assertions.witness import is_impossible
from acts_tool.core.diagnostics import Diagnostic, Related, Rule
from acts_tool.core.expressions import WILDCARD, ExpressionError, Reference, is_template
from acts_tool.core.values import MISSING, KeyPath
from acts_tool.core.wording import code, did_you_mean, suggestion
from acts_tool.language.model import File
from acts_tool.language.scenario import is_from_runner
from acts_tool.language.steps import Check
from acts_tool.language.vocabulary import RUNNER_VARIABLES

BAD_EXPRESSION = Rule.error(
    "bad-expression",
    "A path, template, `until` or pattern has a syntax error.",
    "A runner finds out only when it reaches the step, or sends the text as it stands.",
    """
      operation: list_tasks
    < repeat: {until: totalSize > 0}
    > repeat: {until: totalSize != 0}
    """,
)


@finds(BAD_EXPRESSION)
def unparsed_text_or_missing_wildcard(context: Context) -> Iterator[Diagnostic]:
    for at, _, message, hint in context.scenario.unparsed:
        yield BAD_EXPRESSION.at(at, message, hint)
    for check in context.scenario.checks:
        if check.quantifier and WILDCARD not in check.path:
            sees = "the whole array" if stops_at_array(check) else "one value, not each"
            message = f"this path has no `[*]`, so {code(check.quantifier)} sees {sees}"
            at, hint = (*check.at, check.quantifier, "path"), "end an array's name in `[*]`"
            yield BAD_EXPRESSION.at(at, message, hint, is_warning=not stops_at_array(check))


def stops_at_array(check: Check) -> bool:
    """Return whether a collection's path ends at an array, while `match` is about its elements."""
    if not check.quantifier or WILDCARD in check.path or check.match_type.kinds != {"array"}:
        return False
    return is_impossible(check.match, check.match_type)


def bad_pattern(node: Assertion) -> Diagnostic | None:
    """Return a diagnostic if the argument of `matches` is not a valid pattern."""
    try:
        if not is_template(node.arg):
            expressions.compile_regex(node.arg)
    except ExpressionError as error:
        return BAD_EXPRESSION.at(node.at, str(error), error.help)
    return None


_MOST_STEPS_TO_SUGGEST = 15
_LIST_AND_GET = """
      steps:
        - id: list
          operation: list_tasks
          capture: {first: "tasks[0].id"}"""

UNKNOWN_REFERENCE = Rule.error(
    "unknown-reference",
    "A template names a step, capture or variable that does not exist, or one that needs itself.",
    "The step cannot be carried out, so the test errs for every agent.",
    _LIST_AND_GET
    + """
        - id: get
          operation: get_task
    <     params: {id: "{{list.frist}}"}
    >     params: {id: "{{list.first}}"}
    """,
)


@finds(UNKNOWN_REFERENCE)
def unknown_reference(context: Context) -> Iterator[Diagnostic]:
    scenario, scope = context.scenario, context.scenario.scope
    resolver = scope.resolver(lambda _: MISSING)
    for at, reference, through in scope.uses:
        if is_from_runner(reference) or reference in scope.origins:
            continue
        if reference.scope is not None:
            yield from _unknown_capture(context, reference, at)
        elif through is None and reference.name in scope.variables:
            try:
                resolver.resolve(reference)
            except ExpressionError as error:
                yield UNKNOWN_REFERENCE.at(at, str(error), error.help)
        elif through is None and context.environment.knows_variables:
            captured = (str(other) for other in scope.origins if other.name == reference.name)
            yield _unknown_variable(reference.name, at, scope.variables, next(captured, ""))
    for check in scenario.checks:
        is_text = check.source and not expressions.sole_reference(check.source)
        if is_text and (not is_template(check.source) or expressions.references(check.source)):
            message = "`source` is text here, not a reply or a captured value"
            yield UNKNOWN_REFERENCE.at((*check.at, "source"), message, "write `{{step.response}}`")


@finds_in_file(BAD_EXPRESSION, UNKNOWN_REFERENCE)
def in_variables(file: File, environment: Environment) -> Iterator[Diagnostic]:
    for name, text in file.data.get("variables", {}).items():
        try:
            expressions.parse_template(text)
        except ExpressionError as error:
            yield BAD_EXPRESSION.at(("variables", name), str(error), error.help)
        for used in expressions.references(text) if environment.knows_variables else ():
            if not (used.scope or is_from_runner(used) or used.name in file.variables):
                yield _unknown_variable(used.name, ("variables", name), file.variables)


def _unknown_variable(name: str, at: KeyPath, known: Iterable[str], meant: str = "") -> Diagnostic:
    if meant or name.isupper():
        hint = did_you_mean(meant or str(Reference("env", name)))
    else:
        hint = suggestion(name, chain(RUNNER_VARIABLES, ["$uuid"], known))
    return UNKNOWN_REFERENCE.at(at, f"there is no variable {code(name)}", hint)


def _unknown_capture(context: Context, reference: Reference, at: KeyPath) -> Iterator[Diagnostic]:
    """Report an unknown step or capture, unless a broken step may have been meant to give it."""
    scenario, step_id, name = context.scenario, reference.scope or "", reference.name
    sources = scenario.by_id.get(step_id, ())
    if not sources and "" not in scenario.by_id:
        end = int(at[1]) + 1 if at[0] == "steps" else len(scenario.steps)
        nearby = scenario.steps[max(0, end - _MOST_STEPS_TO_SUGGEST) : end]
        hint = suggestion(step_id, [*(step.id for step in nearby), "env"])
        yield UNKNOWN_REFERENCE.at(at, f"this test has no step {code(step_id)}", hint)
    elif len(sources) == 1 and sources[0].index not in context.test.damaged_steps:
        hint = suggestion(name, [*(capture.name for capture in sources[0].captures), "response"])
        if all(each.at != (*sources[0].at, "capture", name) for each in scenario.unparsed):
            message = f"the step {code(step_id)} captures no {code(name)}"
            yield UNKNOWN_REFERENCE.at(at, message, hint)


USE_BEFORE_CAPTURE = Rule.error(
    "use-before-capture",
    "A template uses a value before its step has captured it.",
    "Captures are visible to their step's own assertions and to later steps. Only a `background` "
    "step, which is judged last, may check against later captures; its own come too late "
    "for other steps, unless it streams.",
    _LIST_AND_GET
    + """
    <     params: {pageToken: "{{list.first}}"}
    >     expect: {body: {tasks: [{id: "{{list.first}}"}]}}
    """,
)


@finds(USE_BEFORE_CAPTURE)
def use_before_capture(context: Context) -> Iterator[Diagnostic]:
    scope = context.scenario.scope
    for at, reference, _ in scope.uses:
        origin = scope.origins.get(reference)
        if origin and not scope.is_ready(origin, at):
            step, user = origin.step, int(at[1])
            if step.index < user:
                why, place = "its step runs in the background, and is judged last", "background"
            else:
                why = f"it is captured by {'this same' if step.index == user else 'a later'} step"
                place = "capture" if origin.capture else "id"
            related = (Related((*step.at, place), f"the step {code(step.id)}"),)
            message = f"{code(reference)} has no value yet: {why}"
            yield USE_BEFORE_CAPTURE.at(at, message, related=related)


UNUSED_CAPTURE = Rule.warning(
    "unused-capture",
    "Nothing uses a capture.",
    "A later step may be using the wrong value. To check that a field is there, assert it.",
    """
      operation: list_tasks
    < capture: {total: totalSize}
    > expect: {body: {totalSize: {exists: true}}}
    """,
)


@finds(UNUSED_CAPTURE, infers=True)
def unused_capture(context: Context) -> Iterator[Diagnostic]:
    scope = context.scenario.scope
    used = {use.reference for use in scope.uses}
    unused = [(r, o.capture) for r, o in scope.origins.items() if o.capture and r not in used]
    if unused and not may_hide_a_use(context):
        for reference, capture in unused:
            message = f"{code(reference.name)} is captured but never used"
            hint = f"use it as {code(reference)}, or remove it"
            yield UNUSED_CAPTURE.at(capture.at, message, hint, on_key=True)


def may_hide_a_use(context: Context) -> bool:
    """Tell whether something broken in a test may be meant to use a value that seems unused."""
    is_broken = context.test.damaged or bool(context.scenario.unparsed)
    return is_broken or any(unknown_reference.find(context))
