"""Tests that cannot fail, that a faulty agent passes, or that pass only from one starting state."""

import re
from collections.abc import Iterator

from acts_tool.analysis.checked import ignoring
from acts_tool.analysis.lint.context import Context, Exchange, finds
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import ANYTHING, COMBINATORS, IMPLIED, Assertion, project
from acts_tool.core.assertions.witness import is_vacuous
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.expressions import is_template
from acts_tool.core.values import dotted, show
from acts_tool.core.wording import code, listed
from acts_tool.language.parameters import Parameter
from acts_tool.language.preconditions import runner_needs
from acts_tool.language.prediction_conflicts import place_in_params
from acts_tool.language.steps import Check, Raw, RequestStep
from acts_tool.protocol.actions import CHANGES, LIST
from acts_tool.protocol.mismatches import homes
from acts_tool.protocol.prose import ERRORS, NAMED_BY
from acts_tool.protocol.requirements import TAG_PREFIX, requirements

VACUOUS_ASSERTION = Rule.warning(
    "vacuous-assertion",
    "An assertion is true of anything, even of a missing field.",
    "It looks like a check and is none. A bound or a pattern that rules nothing out, such as "
    "`count_gte: 0`, is reported too.",
    """
      operation: get_agent_card
    < expect: {body: {capabilities: {}}}
    > expect: {body: {capabilities: {type: object}}}
    """,
)

_WRITE_EXISTS = "to check that the field is there, write `exists: true`"
_NO_RESTRICTION: dict[str, tuple[object, ...]] = {
    **dict.fromkeys(("contains", "starts_with", "ends_with"), ("",)),
    "matches": ("", ".*", "^.*", "^", "$"),
    "count_gte": (0,),
}


@finds(VACUOUS_ASSERTION)
def vacuous_assertion(context: Context) -> Iterator[Diagnostic]:
    emptied = {diagnostic.path[:-1] for diagnostic in context.test.diagnostics}
    for check in context.scenario.checks:
        if check.role == "body" and check.type.oneofs:
            yield from _misplaced_absences(check)
        pending = [] if check.role == IMPLIED else [check.match]
        for node in pending:  # grows as it goes
            if node.parts and node.op not in ("any", "not"):
                pending += node.parts
            elif _is_no_restriction(node):
                message = f"{code(f'{node.at[-1]}: {show(node.arg)}')} rules out no value"
                yield VACUOUS_ASSERTION.at(node.at, message, on_key=True)
            elif node.op in COMBINATORS and node is not ANYTHING and is_vacuous(node):
                if not node.parts and node.at in emptied:
                    continue  # it held only an old form, which the loader took out
                message = "this is true of any value, even a missing one"
                hint = "" if node.parts else _WRITE_EXISTS
                yield VACUOUS_ASSERTION.at(node.at, message, hint, on_key=True)
            elif node.op == "any":
                pending += filter(_is_no_restriction, node.parts)


def _is_no_restriction(node: Assertion) -> bool:
    return node.op in _NO_RESTRICTION and node.arg in _NO_RESTRICTION[node.op]


def _misplaced_absences(check: Check) -> Iterator[Diagnostic]:
    """Report a field that is checked to be absent where it could never stand."""
    for node in check.tree.conjuncts:
        if node.op == "member" and node.parts[0].op == "absent":
            camel = re.sub(r"_(.)", lambda match: match[1].upper(), str(node.arg))
            if home := next(homes(camel, check.type, depth=5), None):
                message = f"{code(node.arg)} could never be here, so this shows nothing"
                hint = f"{code(camel)} is under {code(dotted(home))}"
                yield VACUOUS_ASSERTION.at(node.at, message, hint, on_key=True)


NO_ASSERTION = Rule.warning(
    "no-assertion",
    "A raw step checks nothing, or a whole test only that its calls succeed.",
    "It passes whatever the agent answers. An operation step with no `expect` is fine as set-up, "
    "since an error fails it.",
    """
      operation: get_agent_card
    > expect: {body: {name: {type: string}}}
    """,
)


@finds(NO_ASSERTION, infers=True)
def no_assertion(context: Context) -> Iterator[Diagnostic]:
    scenario, steps = context.scenario, context.scenario.steps
    silent = [step for step in steps if not scenario.checks_about(step) and isinstance(step, Raw)]
    # A capture serves a later step, if there is one.
    idle = (IMPLIED,) if steps[1:] else (IMPLIED, "capture")
    if all(check.role in idle for check in scenario.checks) and not scenario.unparsed:
        what = "nothing" if len(silent) == len(steps) else "only that its calls succeed"
        at = ("id",) if steps[1:] else steps[0].at
        yield NO_ASSERTION.at(at, f"this test checks {what}", "add `expect` to a step")
        return
    used = {use.reference.scope for use in scenario.scope.uses}
    for step in (step for step in silent if step.id not in used):
        what = "checks nothing: a raw step passes even if it is refused"
        yield NO_ASSERTION.at(step.at, f"the step {code(step.id)} {what}", "add `expect`")


ANY_ERROR = Rule.warning(
    "any-error",
    "A step that expects an error takes any error, or several where A2A names one.",
    "A crash, a bad credential or a slip in the request passes as well. A request that A2A wants "
    "refused with no particular error is not reported.",
    """
      operation: get_task
      params: {id: no-such-task}
    < expect_error: {message: {type: string}}
    > expect_error: {error_type: TaskNotFoundError}
    """,
)


@finds(ANY_ERROR, infers=True)
def any_error(context: Context) -> Iterator[Diagnostic]:
    for exchange in context.error_exchanges:
        step = exchange.step
        if step.outcome.accepts_success:
            yield from _any_outcome(context, exchange)
        elif not exchange.expected.names.issuperset(ERRORS):
            yield from _several_errors(context, exchange)
        elif step.status.op != "equals" or step.status.arg == 200:
            yield from _any_error(context, exchange)


def _any_outcome(context: Context, exchange: Exchange) -> Iterator[Diagnostic]:
    """Report a last step that is due an error, and checks only a status that a success has too."""
    step, due = exchange.step, [each for each in exchange.causes if each.certainty == "due"]
    roles = [check.role for check in context.scenario.checks_about(step)]
    is_last = step is context.scenario.steps[-1]
    if due and is_last and roles == ["status"] and step.status.op == "equals":
        message = f"{due[0].why}, so {due[0].due} is due, but any answer with this status passes"
        yield ANY_ERROR.at(step.status.at, message, "add `expect_error`")


def _several_errors(context: Context, exchange: Exchange) -> Iterator[Diagnostic]:
    """Report a status or a range that other errors share with the one that A2A names."""
    _, expected, forecast, causes = exchange
    sets_scene = not context.scenario.requests[-1].outcome.accepts_error  # for a later check
    is_met = len(causes) == 1 and expected.meets(causes[0]) and expected.criteria
    if sets_scene or not is_met or not forecast:
        return
    tree, due, section = expected.criteria[0].tree, causes[0], context.test.cited_section
    is_about_codes = tree.op == "equals" and section and section.number in ("5.4", "10.6", "11.6")
    # `unchecked-requirement` holds a test to its tags, and `too-lax` reports a list of errors.
    is_told = context.tagged or (tree.op == "any" and expected.identifies)
    others = expected.other_errors(due, forecast.refusals)
    if others and not is_about_codes and not is_told:
        message = f"{due.why}, so {due.due} is due, but {listed(others[:2])} pass too"
        hint = "name the error in `expect_error`"
        yield ANY_ERROR.at(tree.at, message, hint, requirement=due.requirement)


def _any_error(context: Context, exchange: Exchange) -> Iterator[Diagnostic]:
    step, causes, at = exchange.step, exchange.causes, (*exchange.step.at, "expect_error")
    if causes[1:] or (causes and not causes[0].errors):
        return  # A2A names no error, or two, of which second-fault tells
    due = f"; here {causes[0].errors[0]} is due" if causes else ""
    asked = {check.role: check.match for check in step.checks if check.at[:-1] == at}
    if not step.expects_error:
        error = project(step.body, ("error",))
        is_bare = error.op in ("exists", "type") and step.status.op != "any"
        if is_bare and causes and not context.test.preconditions.get("authentication"):
            yield ANY_ERROR.at(error.at[:-1], "any error passes this step", f"check its code{due}")
    elif not any(node.has_template for node in asked.get("error_type", ANYTHING).nodes()):
        is_worded = not holds(asked.get("message", ANYTHING), "Something went wrong")
        message = f"any error {'with this wording ' if is_worded else ''}passes this step"
        at = (*at, "error_type") if "error_type" in asked else at
        yield ANY_ERROR.at(at, message, f"name one in `error_type`{due}")


PROSE_ONLY = Rule.warning(
    "prose-only",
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


@finds(PROSE_ONLY, infers=True)
def prose_only(context: Context) -> Iterator[Diagnostic]:
    if "runner-special" not in context.test.tags:
        return
    # Each of these came into ACTS to make the tag unnecessary.
    needs = runner_needs(context.scenario)
    is_special = any(need.is_enforced or need.requirement != "webhook_endpoint" for need in needs)
    if not is_special and not any(step.outcome.names_refusal for step in context.scenario.requests):
        message = "the test is tagged `runner-special`, and its steps do nothing special"
        hint = "write the description's check as steps; if they are all of it, remove the tag"
        yield PROSE_ONLY.at(("tags",), message, hint)


UNCHECKED_REQUIREMENT = Rule.warning(
    "unchecked-requirement",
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
    if context.tagged or any(f.action.resumes for f in context.forecasts.values()):
        return  # the names below are those of 1.0, which cannot resume
    for name, (operations, words) in NAMED_BY.items():
        is_named = last in operations.split() and re.search(words, context.test.name.lower())
        if is_named and (verdict := context.audit.verdict(name)).result == "missed":
            message = f"the name speaks of {code(name)}, which is not checked: {verdict.why}"
            yield UNCHECKED_REQUIREMENT.at(("name",), message, f"see `acts-tool explain {name}`")


IDLE_PARAMETER = Rule.warning(
    "idle-parameter",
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
    audit = context.audit
    given = {} if context.tagged else audit.senders
    subjects = [(given[each][-1].step, each) for each in given if _is_subject(context, each)]
    # The steps before the last such one set the scene for it.
    latest = max((step.index for step, _ in subjects), default=0)
    for step, parameter in subjects:
        if step.index == latest and isinstance(step, RequestStep) and audit.is_idle(parameter):
            is_written = bool(parameter.path) and not parameter.always
            at = place_in_params(step, parameter.path) if is_written else step.call.named_at
            message = ignoring(parameter, f"step {code(step.id)}")
            yield IDLE_PARAMETER.at(at, message, parameter.advice, on_key=is_written)


def _is_subject(context: Context, parameter: Parameter) -> bool:
    """Tell whether a test seems to be about a parameter, and not only to use it."""
    *earlier, last = context.audit.senders[parameter]
    is_redundant = parameter.path == ("message", "contextId") and last.context.known
    words = "infer" if is_redundant else parameter.words
    is_named = bool(re.search(words, context.test.name.lower()))
    if not parameter.path:  # a cancel or a delete may also tidy up, or be a control
        section, own = context.test.cited_section, requirements()[parameter.requirement].section
        is_only = all(step.outcome.accepts_success for step in context.scenario.requests)
        return is_named and is_only and not earlier and (not section or section.number == own)
    if is_named or not parameter.shapes or last.step.index != max(context.forecasts):
        return is_named
    fields = (n for each in last.demands for n in each.tree.nodes() if n.arg == parameter.shapes)
    ops = (node.op for field in fields for node in field.nodes())
    return any(parameter.shapes != "history" or op in ("count", "count_lte") for op in ops)


STARTING_STATE = Rule.warning(
    "starting-state",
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
    lists = any(action.operation == LIST for action in actions)
    if lists and audit.is_decidable:
        message = "this fails on an agent that has no tasks of other tests"
        at = audit.first_failure("empty")
        if not at and (at := audit.first_failure("empty", with_elements=True)):
            message = "on an agent that has no tasks of other tests, this checks an empty list"
            at = None if audit.first_failure(with_elements=True) else at  # an `impossible-reply`
        if at and audit.passes_usually:
            yield STARTING_STATE.at(at, message, "first make the tasks that the list should hold")
    # A fixed id matters only to a test that lists its context, or that changes its task again.
    keys = ["contextId"] if lists else []
    keys += ["messageId"] if any(a.operation in CHANGES for a in actions[1:]) else []
    given = (action.text("message", key) for action in actions for key in keys)
    fixed = next((text for text in given if text and not is_template(text)), None)
    at = audit.first_failure("rerun") if fixed and audit.is_decidable else None
    if at and audit.passes_usually:
        message = f"this can fail on a second run, since the agent then knows {code(fixed)}"
        yield STARTING_STATE.at(at, message, 'make the id new each time, with "{{$uuid}}"')
