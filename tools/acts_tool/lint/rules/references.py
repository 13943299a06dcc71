"""Paths, templates, conditions and patterns, and what templates refer to."""

from collections.abc import Callable, Iterator
from itertools import chain

from acts_tool.diagnostics import Diagnostic, Rule
from acts_tool.expressions import (
    WILDCARD,
    ExpressionError,
    Reference,
    is_template,
    parse_path,
    parse_template,
    parse_until,
    references,
    sole_reference,
)
from acts_tool.language.model import File, Test
from acts_tool.language.sites import QUANTIFIERS
from acts_tool.language.vocabulary import RUNNER_VARIABLES
from acts_tool.lint.context import Context
from acts_tool.values import Json, KeyPath
from acts_tool.wording import code, did_you_mean, suggestion

_LIST_AND_GET = """
      steps:
        - id: list
          operation: list_tasks
          capture: {first: "tasks[0].id"}"""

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
UNKNOWN_REFERENCE = Rule(
    "unknown-reference",
    "error",
    "A template names a step, capture or variable that does not exist.",
    "The step cannot be carried out, so the test errs for every agent.",
    _LIST_AND_GET
    + """
        - id: get
          operation: get_task
    <     params: {id: "{{list.frist}}"}
    >     params: {id: "{{list.first}}"}
    """,
)
USE_BEFORE_CAPTURE = Rule(
    "use-before-capture",
    "error",
    "A template uses a value before its step has captured it.",
    "Captures are visible to their step's own assertions and to later steps. Only a `background` "
    "step, which is judged last, may check against later captures.",
    _LIST_AND_GET
    + """
    <     params: {pageToken: "{{list.first}}"}
    >     expect: {body: {tasks: [{id: "{{list.first}}"}]}}
    """,
)
UNUSED_CAPTURE = Rule(
    "unused-capture",
    "warning",
    "Nothing uses a capture.",
    "A later step may be using the wrong value. To check that a field is there, assert it.",
    """
      operation: list_tasks
    < capture: {total: totalSize}
    > expect: {body: {totalSize: {exists: true}}}
    """,
)

_BEFORE_THE_REPLY = ("params", "raw", "a2a_version", "client_response", "repeat")
_MOST_STEPS_TO_SUGGEST = 15


def check(context: Context) -> Iterator[Diagnostic]:
    test = context.test
    for at, text in context.templates:
        if not references(text):
            yield from _syntax(parse_template, text, at)
    for step in test.steps:
        for name, path in step.data.get("capture", {}).items():
            yield from _single(parse_path, path, (*step.at, "capture", name))
        if "until" in step.data.get("repeat", ()):
            at, until = (*step.at, "repeat", "until"), step.data["repeat"]["until"]
            yield from _single(lambda text: parse_until(text).path, until, at)
        if "assertion" in step.data:
            yield from _entry(step.data["assertion"], (*step.at, "assertion"))
    for at, owner in [*((step.at, step.data) for step in test.steps), ((), test.data)]:
        for index, entry in enumerate(owner.get("assertions", ())):
            yield from _entry(entry, (*at, "assertions", index))
    scope = _Scope(test)
    for at, reference in context.references:
        if reference.scope is None and context.environment.knows_variables:
            yield from _variable(reference, at, test.file, scope.capturers)
        elif reference.scope not in (None, "env"):
            yield from _captured(reference, at, scope)


class _Scope:
    """What the steps of a test give its templates."""

    def __init__(self, test: Test) -> None:
        self.steps = test.steps
        self.by_id = {step.id: step for step in reversed(test.steps)}
        self.capturers = {n: step.id for step in test.steps for n in step.data.get("capture", ())}
        self.knows_captures = not test.damaged and len(self.by_id) == len(test.steps)
        self.knows_steps = self.knows_captures or all(step.id and step.kind for step in test.steps)


def check_variables(file: File, knows_variables: bool) -> Iterator[Diagnostic]:
    for name, text in file.data.get("variables", {}).items():
        yield from _syntax(parse_template, text, ("variables", name))
        for reference in references(text):
            if reference.scope is None and knows_variables:
                yield from _variable(reference, ("variables", name), file, {})


def check_captures_are_used(context: Context) -> Iterator[Diagnostic]:
    used = {reference for _, reference in context.references}
    captured = {
        Reference(step.id, name): (*step.at, "capture", name)
        for step in context.test.steps
        for name in step.data.get("capture", ())
    }
    unused = [reference for reference in captured if reference not in used]
    # A reference that is broken was probably meant for the capture that seems unused.
    if unused and not any(check(context)):
        for reference in unused:
            message = f"{code(reference.name)} is captured but never used"
            hint = f"use it as {code(reference)}, or remove it"
            yield UNUSED_CAPTURE.at(captured[reference], message, hint, on_key=True)


def _syntax(parse: Callable[[str], object], text: str, at: KeyPath) -> Iterator[Diagnostic]:
    try:
        parse(text)
    except ExpressionError as error:
        yield BAD_EXPRESSION.at(at, str(error), error.help)


def _single(parse: Callable[[str], KeyPath], text: str, at: KeyPath) -> Iterator[Diagnostic]:
    """A path that must lead to one value."""
    diagnostics = list(_syntax(parse, text, at))
    if not diagnostics and WILDCARD in parse(text):
        message = "`[*]` works only in the `path` of `any`, `all` or `none`"
        yield BAD_EXPRESSION.at(at, message, "name one element, as in `[0]` or `[-1]`")
    yield from diagnostics


def _entry(entry: Json, at: KeyPath) -> Iterator[Diagnostic]:
    if "path" in entry:
        yield from _single(parse_path, entry["path"], (*at, "path"))
    for quantifier in QUANTIFIERS:
        if "path" in entry.get(quantifier, ()):
            here, path = (*at, quantifier, "path"), entry[quantifier]["path"]
            diagnostics = list(_syntax(parse_path, path, here))
            if not diagnostics and WILDCARD not in parse_path(path):
                message = f"this path has no `[*]`, so {code(quantifier)} sees one value, not each"
                yield BAD_EXPRESSION.at(
                    here, message, "end an array's name in `[*]`", is_warning=True
                )
            yield from diagnostics
    source = entry.get("source")
    if source is not None and not sole_reference(source):
        message = "`source` is text here, not a reply or a captured value"
        if not is_template(source) or references(source):
            yield UNKNOWN_REFERENCE.at((*at, "source"), message, "write `{{step.response}}`")


def _variable(
    reference: Reference, at: KeyPath, file: File, capturers: dict[str, str]
) -> Iterator[Diagnostic]:
    name = reference.name
    if name not in file.variables and name not in RUNNER_VARIABLES and name != "$uuid":
        if name in capturers or name.isupper():
            hint = did_you_mean(str(Reference(capturers.get(name, "env"), name)))
        else:
            hint = suggestion(name, chain(RUNNER_VARIABLES, ["$uuid"], file.variables))
        yield UNKNOWN_REFERENCE.at(at, f"there is no variable {code(name)}", hint)


def _captured(reference: Reference, at: KeyPath, scope: _Scope) -> Iterator[Diagnostic]:
    step_id, name = reference.scope or "", reference.name
    source = scope.by_id.get(step_id)
    user = scope.steps[int(at[1])] if at[0] == "steps" else None
    if source is None:
        if scope.knows_steps:
            end = user.index + 1 if user else len(scope.steps)
            nearby = scope.steps[max(0, end - _MOST_STEPS_TO_SUGGEST) : end]
            hint = suggestion(step_id, [*(step.id for step in nearby), "env"])
            yield UNKNOWN_REFERENCE.at(at, f"this test has no step {code(step_id)}", hint)
    elif name != "response" and name not in source.data.get("capture", ()):
        if scope.knows_captures:
            hint = suggestion(name, chain(source.data.get("capture", ()), ["response"]))
            message = f"the step {code(step_id)} captures no {code(name)}"
            yield UNKNOWN_REFERENCE.at(at, message, hint)
    elif user and user.index <= source.index:
        is_request = at[2] in _BEFORE_THE_REPLY or at[2:4] == ("live", "open")
        if is_request or not (user is source or user.data.get("background")):
            when = "by this same step" if user is source else "by a later step"
            message = f"{code(reference)} has no value yet: it is captured {when}"
            yield USE_BEFORE_CAPTURE.at(at, message)
