"""Tests that cannot fail, or that check less than they seem to."""

import re
from collections.abc import Iterator

from acts_tool.assertions.evaluate import holds
from acts_tool.assertions.tree import ANYTHING, parse, project
from acts_tool.assertions.witness import is_vacuous
from acts_tool.diagnostics import Diagnostic, Rule
from acts_tool.language.calls import Call
from acts_tool.language.payloads import homes
from acts_tool.lint.causes import causes_of
from acts_tool.lint.claims import expected_error
from acts_tool.lint.context import Context
from acts_tool.protocol.prose import ERRORS
from acts_tool.values import MISSING, dotted, lookup, show
from acts_tool.wording import code

VACUOUS_ASSERTION = Rule(
    "vacuous-assertion",
    "warning",
    "An assertion is true of anything, even of a missing field.",
    "It looks like a check and is none. A bound or a pattern that rules nothing out, such as "
    "`count_gte: 0`, is reported too.",
    """
      operation: get_agent_card
    < expect: {body: {capabilities: {}}}
    > expect: {body: {capabilities: {type: object}}}
    """,
)
NO_ASSERTION = Rule(
    "no-assertion",
    "warning",
    "A step or a whole test checks nothing.",
    "It passes whatever the agent answers. A step that captures a value is set-up, and is fine.",
    """
      operation: get_agent_card
    > expect: {body: {name: {type: string}}}
    """,
)
ANY_ERROR = Rule(
    "any-error",
    "warning",
    "A step that expects an error takes any error.",
    "A crash, a bad credential or a slip in the request passes as well. Where A2A names no error, "
    "list those that make sense in `error_type: {one_of: […]}`, or ignore this with a reason.",
    """
      operation: get_task
      params: {id: no-such-task}
    < expect_error: {message: {type: string}}
    > expect_error: {error_type: TaskNotFoundError}
    """,
)
PROSE_ONLY = Rule(
    "prose-only",
    "warning",
    "A `runner-special` test has its real check only in its description.",
    "A runner does not read prose. It runs the steps, and reports a pass for something that it "
    "never checked.",
    """
      description: The runner must verify that the card has an ETag.
    < tags: [runner-special]
    > runner_requirements: [header_inspection]
      steps:
        - id: card
          operation: get_agent_card
    <     expect: {status: 200}
    >     expect: {headers: {ETag: {exists: true}}}
    """,
)

_CHECKING_KEYS = (
    *("expect", "expect_stream", "expect_parsed", "expect_webhook", "assertion", "assertions"),
    *("repeat", "min_duration_ms", "max_duration_ms"),
)
_NO_RESTRICTION: dict[str, tuple[object, ...]] = {
    **dict.fromkeys(("contains", "starts_with", "ends_with"), ("",)),
    "matches": ("", ".*", "^.*", "^", "$"),
    "count_gte": (0,),
}


def check_vacuity(context: Context) -> Iterator[Diagnostic]:
    emptied = {diagnostic.path[:-1] for diagnostic in context.test.diagnostics}
    for site in context.sites.checks:
        is_bare_stream = (
            site.role in ("expect_stream", "expect_webhook") and site.tree.at == site.at
        )
        pending = list(site.tree.parts) if is_bare_stream else [site.tree]
        for node in pending:  # grows as it goes
            if node.parts and node.op not in ("any", "not"):
                pending += node.parts
            elif node.op in _NO_RESTRICTION and node.arg in _NO_RESTRICTION[node.op]:
                message = f"{code(f'{node.at[-1]}: {show(node.arg)}')} rules out no value"
                yield VACUOUS_ASSERTION.at(node.at, message, on_key=True)
            elif node.op in ("all", "any", "not") and node is not ANYTHING and is_vacuous(node):
                if not node.parts and node.at in emptied:
                    continue  # it held only an old form, which the loader took out
                message = "this is true of any value, even a missing one"
                hint = "to check that the field is there, write `exists: true`"
                yield VACUOUS_ASSERTION.at(
                    node.at, message, "" if node.parts else hint, on_key=True
                )


def check_absences(context: Context) -> Iterator[Diagnostic]:
    """A field shown absent from the wrapper, where it would not be even if it were wrong."""
    for site in context.sites.checks:
        if site.role == "body" and site.type.oneofs:
            for node in site.tree.parts if site.tree.op == "all" else (site.tree,):
                if node.op != "member" or node.parts[0].op != "absent":
                    continue
                name = str(node.arg)
                camel = re.sub(r"_(.)", lambda match: match[1].upper(), name)
                if home := next(homes(camel, site.type, depth=5), None):
                    message = f"{code(name)} could never be here, so this shows nothing"
                    hint = f"{code(camel)} is under {code(dotted(home))}"
                    yield VACUOUS_ASSERTION.at(node.at, message, hint, on_key=True)


def check(context: Context) -> Iterator[Diagnostic]:
    test = context.test
    silent = [call for call in context.sites.calls if not _checks_something(call)]
    if len(silent) == len(test.steps) and "assertions" not in test.data:
        at = silent[0].step.at if len(silent) == 1 else ("id",)
        yield NO_ASSERTION.at(at, "this test checks nothing", "add `expect` to a step")
    else:
        used = {reference.scope for _, reference in context.references}
        for step in (call.step for call in silent):
            if step.id not in used and "capture" not in step.data:
                message = f"the step {code(step.id)} checks nothing"
                yield NO_ASSERTION.at(step.at, message, "add `expect`")
    for call in context.sent:
        if not call.accepts_success and not call.names_refusal:
            yield from _any_error(context, call)
    if "runner-special" in test.tags and not any(map(_is_special, context.sites.calls)):
        message = "the test is tagged `runner-special`, and its steps do nothing special"
        hint = "write the description's check as steps; if they are all of it, remove the tag"
        yield PROSE_ONLY.at(("tags",), message, hint)


def _checks_something(call: Call) -> bool:
    data = call.step.data
    return "expect_error" in data or any(data.get(key) for key in _CHECKING_KEYS)


def _any_error(context: Context, call: Call) -> Iterator[Diagnostic]:
    expected, causes = expected_error(context, call), causes_of(context, call)
    is_narrowed = call.status.op == "equals" and call.status.arg != 200
    if is_narrowed or not all(expected.takes(name) for name in ERRORS):
        return
    at, block = (*call.step.at, "expect_error"), call.step.data.get("expect_error")
    due = f"; here {causes[0].errors[0]} is due" if causes else ""
    if block is None:
        error = project(call.body, ("error",))
        is_bare = error.op in ("exists", "type") and call.status.op != "any"
        if is_bare and causes and not context.test.preconditions.get("authentication"):
            yield ANY_ERROR.at(error.at[:-1], "any error passes this step", f"check its code{due}")
    elif lookup(context.test.written, at) is MISSING and not block:
        return  # the loader made it from an old form, which is reported
    elif "{{" not in str(block.get("error_type")):
        is_worded = not holds(parse(block.get("message", {})), "Something went wrong")
        message = f"any error {'with this wording ' if is_worded else ''}passes this step"
        at = (*at, "error_type") if "error_type" in block else at
        yield ANY_ERROR.at(at, message, f"name one in `error_type`{due}")


def _is_special(call: Call) -> bool:
    """Whether a step uses one of the constructs that made the tag unnecessary."""
    data = call.step.data
    return bool(
        call.step.kind in ("expect_webhook", "live")
        or call.names_refusal
        or data.get("background")
        or "headers" in data.get("expect", ())
        or "streams" in data.get("expect_stream", ())
        or "otherUserTaskId" in str(call.params)
    )
