"""Tests that a faulty agent passes, or that pass only from one starting state."""

import re
from collections.abc import Iterator

from acts_tool.analysis.checked import ignoring
from acts_tool.analysis.coverage import cited_section
from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.expressions import is_template
from acts_tool.core.values import KeyPath
from acts_tool.core.wording import code
from acts_tool.language.forecast import Branch, Forecast
from acts_tool.language.prediction_conflicts import place_in_params
from acts_tool.language.steps import RequestStep
from acts_tool.protocol.actions import CHANGES, LIST
from acts_tool.protocol.parameters import PARAMETERS, Parameter
from acts_tool.protocol.prose import NAMED_BY
from acts_tool.protocol.requirements import TAG_PREFIX, requirements, tagged

TOPIC = "Weak tests"

UNCHECKED_REQUIREMENT = Rule(
    "unchecked-requirement",
    "warning",
    "A test passes on an agent that breaks the requirement in its `req:` tag, or in its name.",
    "The tag claims what the test would not notice, so `coverage` does not count it. Nothing is "
    "reported where A2A's rules cannot tell.",
    """
      tags: ["req:list.page-size-max"]
      steps:
        - id: list
          operation: list_tasks
    <     params: {pageSize: -1}
    >     params: {pageSize: 101}
          expect_error: {error_type: InvalidParamsError}
    """,
)


@finds(UNCHECKED_REQUIREMENT, infers=True)
def unchecked_requirement(context: Context) -> Iterator[Diagnostic]:
    for index, tag in enumerate(context.test.data.get("tags", ())):
        name = tag.removeprefix(TAG_PREFIX)
        if name != tag and (verdict := context.audit.verdict(name)).result == "missed":
            message = f"the test does not check {code(name)}: {verdict.why}"
            hint = f"check it, or remove the tag; see `acts-tool explain {name}`"
            yield UNCHECKED_REQUIREMENT.at(("tags", index), message, hint)
    last = context.scenario.requests[-1].call.operation if context.scenario.requests else None
    if tagged(context.test.tags) or any(f.action.resumes for f in context.forecasts.values()):
        return  # the names below are those of 1.0, which cannot resume
    for name, (operations, words) in NAMED_BY.items():
        is_named = last in operations.split() and re.search(words, context.test.name.lower())
        if is_named and (verdict := context.audit.verdict(name)).result == "missed":
            message = f"the name speaks of {code(name)}, which is not checked: {verdict.why}"
            yield UNCHECKED_REQUIREMENT.at(("name",), message, f"see `acts-tool explain {name}`")


IDLE_PARAMETER = Rule(
    "idle-parameter",
    "warning",
    "An agent that ignores a parameter, or does nothing for a cancel or a delete, passes too.",
    "Either nothing in the test makes the parameter matter, or no check looks at its effect. A "
    "parameter that may only set the scene is reported if the test's name speaks of it. A test "
    "with `req:` tags is held to those instead.",
    """
      requires_behaviors: [tck-complete-task]
      steps:
        - id: send
          operation: send_message
          params: {message: {role: ROLE_USER, parts: [{text: tck-complete-task}]}}
        - id: list
          operation: list_tasks
          params: {status: TASK_STATE_FAILED}
    <     expect: {body: {tasks: {type: array}}}
    >     expect: {body: {tasks: {items: {status: {state: TASK_STATE_FAILED}}}}}
    """,
)


@finds(IDLE_PARAMETER, infers=True)
def idle_parameter(context: Context) -> Iterator[Diagnostic]:
    # A test with tags has said what it is about, and `unchecked-requirement` holds it to that.
    audit, parameters = context.audit, () if tagged(context.test.tags) else PARAMETERS
    subjects = [
        (senders[-1].step, parameter)
        for parameter in parameters
        if (senders := audit.senders(parameter)) and _is_subject(context, parameter, senders)
    ]
    # The steps before the last such one set the scene for it.
    latest = max((step.index for step, _ in subjects), default=0)
    for step, parameter in subjects:
        if step.index == latest and isinstance(step, RequestStep) and audit.is_idle(parameter):
            is_written = bool(parameter.path) and not parameter.always
            at = place_in_params(step, parameter.path) if is_written else step.call.named_at
            message = ignoring(parameter, f"step {code(step.id)}")
            yield IDLE_PARAMETER.at(at, message, parameter.advice, on_key=is_written)


def _is_subject(context: Context, parameter: Parameter, senders: list[Forecast]) -> bool:
    """Tell whether a test seems to be about a parameter, and not only to use it."""
    last, name = senders[-1], context.test.name.lower()
    is_redundant = parameter.path == ("message", "contextId") and last.context.known
    is_named = bool(re.search("infer" if is_redundant else parameter.words, name))
    if not parameter.path:  # a cancel or a delete may also tidy up, or be a control
        section, own = cited_section(context.test), requirements()[parameter.requirement].section
        is_only = all(step.outcome.accepts_success for step in context.scenario.requests)
        return is_named and is_only and not senders[1:] and (not section or section.number == own)
    if is_named or not parameter.shapes or last.step.index != max(context.forecasts):
        return is_named
    fields = (n for each in last.demands for n in each.tree.nodes() if n.arg == parameter.shapes)
    nodes = (node for field in fields for node in field.nodes())
    return any(parameter.shapes != "history" or node.op in _UPPER_BOUNDS for node in nodes)


_UPPER_BOUNDS = ("count", "count_lte")
_MAKE_TASKS = "first make the tasks that the list should hold"
STARTING_STATE = Rule(
    "starting-state",
    "warning",
    "A test needs tasks that it did not make, or passes only the first time.",
    "Tests share no state, and one agent serves many runs and bindings. A test that other tests' "
    "tasks would fail is reported as a `race`.",
    """
    > requires_behaviors: [tck-complete-task]
      steps:
    >   - id: send
    >     operation: send_message
    >     params: {message: {role: ROLE_USER, parts: [{text: tck-complete-task}]}}
        - {id: list, operation: list_tasks, expect: {body: {tasks: {count_gte: 1}}}}
    """,
)


@finds(STARTING_STATE, infers=True)
def starting_state(context: Context) -> Iterator[Diagnostic]:
    audit, actions = context.audit, [each.action for each in context.forecasts.values()]
    lists, empty = any(action.operation == LIST for action in actions), Branch(start="empty")
    found: list[tuple[KeyPath | None, str, str]] = []
    if lists and (at := audit.first_failure(empty)):
        found.append((at, "this fails on an agent that has no tasks of other tests", _MAKE_TASKS))
    elif lists and (at := audit.first_failure(empty, with_elements=True)):
        is_told = audit.first_failure(Branch(), with_elements=True)  # by `impossible-reply`
        message = "on an agent that has no tasks of other tests, this checks an empty list"
        found.append((None if is_told else at, message, _MAKE_TASKS))
    # A fixed id matters only to a test that lists its context, or that changes its task again.
    keys = ["contextId"] if lists else []
    keys += ["messageId"] if any(a.operation in CHANGES for a in actions[1:]) else []
    given = (action.text("message", key) for action in actions for key in keys)
    if fixed := next((text for text in given if text and not is_template(text)), None):
        message = f"this can fail on a second run, since the agent then knows {code(fixed)}"
        hint = 'make the id new each time, with "{{$uuid}}"'
        found.append((audit.first_failure(Branch(start="rerun")), message, hint))
    for at, message, hint in found:
        if at and audit.is_decidable and audit.passes_usually:
            yield STARTING_STATE.at(at, message, hint)
