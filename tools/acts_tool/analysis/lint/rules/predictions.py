"""Hold a step's checks to the forecast of its reply: can they pass, and are they fair?"""

import re
from collections.abc import Callable, Iterator

from acts_tool.analysis.coverage import cited_section
from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.assertions.tree import Assertion, all_of
from acts_tool.core.assertions.witness import NoExample, witness
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.values import KeyPath, show
from acts_tool.language.preconditions import is_about_extension
from acts_tool.language.prediction_conflicts import (
    BoundStatement,
    Comparison,
    decided_by,
    leaves,
    place_of,
    somewhere,
)
from acts_tool.language.steps import RequestStep, Step
from acts_tool.protocol.prose import ERRORS, OTHER_ERROR
from acts_tool.protocol.rules.envelopes import VALIDATION_ERRORS
from acts_tool.protocol.sections import is_within
from acts_tool.protocol.statements import AllowedReply, Certainty, Hang, Refusal

IMPOSSIBLE_REPLY = Rule(
    "impossible-reply",
    "error",
    "A check contradicts what A2A, or the behaviour in play, says of this reply.",
    "It is well typed, but the request or an earlier step rules it out, so every correct agent "
    "fails. It is a warning if it contradicts only a SHOULD or what agents usually do, or if an "
    "empty list would still pass.",
    """
      operation: list_tasks
      params: {pageSize: 2}
    < expect: {body: {tasks: {count_gte: 3}}}
    > expect: {body: {tasks: {count_lte: 2}}}
    """,
)


@finds(IMPOSSIBLE_REPLY, infers=True)
def impossible_reply(context: Context) -> Iterator[Diagnostic]:
    for comparison in context.comparisons:
        # An extension may overrule what a behaviour promises, but not A2A.
        is_overruled = is_about_extension(context.test) and not all(
            each.statement.requirement for each in comparison.clashing
        )
        is_binding = not is_overruled and all(each.is_binding for each in comparison.clashing)
        if comparison.clashing and is_binding:
            yield _clash(comparison, "this cannot hold", is_warning=False)
        elif comparison.clashing:
            yield _clash(comparison, "a correct agent will hardly pass", is_warning=True)
        elif comparison.checks_elements and (filled := comparison.with_elements()).clashing:
            if (anyhow := comparison.with_elements(of_any_kind=True)).clashing:
                yield _clash(anyhow, "this checks the elements of an empty list", is_warning=True)
            else:
                yield _clash(filled, "only an empty list passes", is_warning=True)


def _clash(comparison: Comparison, verdict: str, *, is_warning: bool) -> Diagnostic:
    clashing = comparison.clashing
    first = clashing[0].statement
    reasons = "; ".join(dict.fromkeys(each.statement.why for each in clashing))
    return IMPOSSIBLE_REPLY.at(
        comparison.place(clashing),
        f"{reasons}{'' if first.requirement else ' (ACTS 11)'}, so {verdict}",
        is_warning=is_warning,
        related=decided_by(first.cause),
        requirement=first.requirement,
    )


NEVER_RETURNS = Rule(
    "never-returns",
    "error",
    "A step waits for something that never comes.",
    "A blocking send or a stream on a task that does not end, or a webhook that nothing calls, "
    "times out on every correct agent. It is a warning if that depends on the agent or on timing.",
    """
      requires_behaviors: [tck-cancel]
      steps:
        - id: start
          operation: send_message
          params:
            message: {role: ROLE_USER, parts: [{text: tck-cancel}]}
    >       configuration: {returnImmediately: true}
          expect: {body: {task: {id: {type: string}}}}
    """,
)


@finds(NEVER_RETURNS, infers=True)
def never_returns(context: Context) -> Iterator[Diagnostic]:
    for index, forecast in context.forecasts.items():
        step = context.scenario.steps[index]
        is_refused = isinstance(step, RequestStep) and not step.outcome.accepts_success
        for hang in () if is_refused or forecast.causes else forecast.statements:
            if isinstance(hang, Hang):
                yield NEVER_RETURNS.at(
                    _waiting_key(step),
                    hang.why,
                    hang.help or _hint(step),
                    on_key=True,
                    is_warning=hang.is_race,
                    related=decided_by(hang.cause),
                    requirement=hang.requirement,
                )


def _waiting_key(step: Step) -> KeyPath:
    keys = ("expect_webhook", "repeat", "expect_stream", "operation", "raw")
    return (*step.at, next(key for key in keys if key in step.keys))


def _hint(step: Step) -> str:
    """Say how to end a wait that depends on the way in which the step reads its reply."""
    if "repeat" in step.keys:
        return "raise `max_attempts` or `delay_ms`"
    if not isinstance(step, RequestStep):
        return ""
    if any(stream.stays_open_ms for stream in step.streams):
        return "remove `stays_open_ms`"
    return "end the read with `disconnect_after`, or make the step `background` and end the task"


_LONGEST_EXAMPLE = 160
_FOR_ANY_FAULT = (*VALIDATION_ERRORS, OTHER_ERROR.name)


def _denied(
    comparison: Comparison, is_wanted: Callable[[AllowedReply], bool]
) -> BoundStatement | None:
    """Return the first kind of lawful reply of which the step fails every one."""
    promised = [e.tree for e in comparison.predictions if e.is_must and not e.statement.requirement]
    for said in comparison.freedoms:
        if not (isinstance(said.statement, AllowedReply) and is_wanted(said.statement)):
            continue
        if comparison.excludes(said.tree, *comparison.demands, *promised):
            musts = [each.tree for each in comparison.predictions if each.is_must]
            is_echo = comparison.clashing or comparison.excludes(*comparison.demands)
            if not is_echo and not comparison.excludes(said.tree, *musts):
                return said
    return None


def _open_outcomes(context: Context, certainty: Certainty) -> Iterator[tuple[RequestStep, Refusal]]:
    """Yield each step that takes only one outcome where an agent may succeed or refuse."""
    for step in context.scenario.requests:
        forecast, outcome = context.forecasts.get(step.index), step.outcome
        if not forecast or forecast.causes or outcome.names_refusal:
            continue
        skipped = ("headers", "credentials", *(["version"] if outcome.accepts_success else []))
        grounds = [each for each in forecast.refusals if each.path not in skipped]
        if not outcome.accepts_success:
            grounds = list(filter(context.expected_errors[step.index].meets, grounds))
            # A vague doubt about the request is no reason to expect this error.
            if any(
                each.certainty == "unknown" and each.errors[:1] and each.requirement
                for each in grounds
            ):
                continue
            if not forecast.action.has_valid_params:
                continue
        if not (outcome.accepts_success and outcome.accepts_error):
            yield from [(step, each) for each in grounds if each.certainty == certainty][:1]


def _only(step: RequestStep) -> str:
    return f"the step accepts only {'success' if step.outcome.accepts_success else 'an error'}"


RACE = Rule(
    "race",
    "warning",
    "Timing, or another test, decides whether a step passes.",
    "It passes on one correct agent and fails on a faster or a slower one. Wait for the state with "
    "`repeat`, or use a behaviour that rests in it.",
    """
      requires_behaviors: [tck-long-running]
      steps:
        - id: start
          operation: send_message
          params:
            message: {role: ROLE_USER, parts: [{text: tck-long-running}]}
            configuration: {returnImmediately: true}
          capture: {id: task.id}
        - id: get
          operation: get_task
          params: {id: "{{start.id}}"}
    <     expect: {body: {status: {state: TASK_STATE_COMPLETED}}}
    >     repeat: {until: status.state == TASK_STATE_COMPLETED}
    """,
)


@finds(RACE, infers=True)
def race(context: Context) -> Iterator[Diagnostic]:
    for comparison in context.comparisons:
        if said := _denied(comparison, lambda each: each.is_race):
            statement = said.statement
            at, related = comparison.place([said]), decided_by(statement.cause)
            message = f"{statement.why}, and then this fails"
            yield RACE.at(at, message, related=related, requirement=statement.requirement)
    for step, refusal in _open_outcomes(context, "race"):
        at, related = place_of(step, refusal), decided_by(refusal.cause)
        message = f"{refusal.why}, but {_only(step)}"
        yield RACE.at(at, message, related=related, requirement=refusal.requirement)


TOO_STRICT = Rule(
    "too-strict",
    "warning",
    "A test fails an agent that A2A allows, or demands what nothing in it causes.",
    "A correct agent that uses this freedom is called non-conformant. Accept that reply too, or "
    "lower the level. A `should` or `may` test is reported only for what no recommendation covers.",
    """
      operation: get_agent_card
    < expect: {body: {provider: {url: {type: string}}}}
    > expect: {body: {provider: {any_of: [{absent: true}, {url: {type: string}}]}}}
    """,
)
_EXTENSION_POINTS = ("metadata", "extensions", "details")
_LOWER_IT = "accept that too, or lower the level to `should`"


STRICT_READING = Rule(
    "strict-reading",
    "note",
    "A `must` test fails a reply that A2A allows, though few agents give it.",
    "The text leaves room for that reply, so its author can dispute the failure.",
    """
      transport: [jsonrpc]
      steps:
        - id: get
          operation: get_task
          params: {id: no-such-task}
    <     expect: {status: 200}
          expect_error: {error_type: TaskNotFoundError}
    """,
)


def _is_beside_the_point(freedom: AllowedReply) -> bool:
    """Tell whether no test has a reason to deny a freedom, not even one of a recommendation."""
    return freedom.requirement in (None, "webhook.payload", "send.task-or-message-choice")


@finds(TOO_STRICT, STRICT_READING, infers=True)
def too_strict(context: Context) -> Iterator[Diagnostic]:
    level = context.test.level
    hint = _LOWER_IT if level == "must" else "accept that too"

    def counts(freedom: AllowedReply) -> bool:
        if is_about_extension(context.test) and any(
            node.op == "member" and node.arg in _EXTENSION_POINTS for node in freedom.tree.nodes()
        ):
            return False  # the extension's own specification may demand it
        return not freedom.is_race and (level == "must" or _is_beside_the_point(freedom))

    for comparison in context.comparisons:
        said = _denied(comparison, lambda each: counts(each) and not each.is_rare)
        rule = TOO_STRICT if said else STRICT_READING
        if said := said or _denied(comparison, lambda each: counts(each) and each.is_rare):
            why, name, cause = said.statement.why, said.statement.requirement, said.statement.cause
            message = f"{why}, but this `{level}` test fails {_example(comparison, said)}"
            at = comparison.place([said])
            yield rule.at(at, message, hint, related=decided_by(cause), requirement=name)
    for step, refusal, advice in _careless_requests(context):
        at, related = place_of(step, refusal), decided_by(refusal.cause)
        yield TOO_STRICT.at(
            at, refusal.why, advice, related=related, requirement=refusal.requirement
        )
    if level == "must":
        yield from _one_outcome(context)


def _careless_requests(context: Context) -> Iterator[tuple[RequestStep, Refusal, str]]:
    """Yield each step whose headers give an agent leave to answer otherwise, with advice."""
    for step in context.scenario.requests:
        forecast, outcome = context.forecasts.get(step.index), step.outcome
        if outcome.names_refusal or (outcome.accepts_success and outcome.accepts_error):
            continue
        is_named = outcome.accepts_success or context.expected_errors[step.index].identifies
        for each in forecast.refusals if forecast and is_named else ():
            if each.certainty == "choice" and each.path == "headers":
                yield step, each, "send `Content-Type: application/json`, or accept any answer"
            elif (
                each.certainty == "choice" and each.path == "credentials" and _needs_no_raw(context)
            ):
                yield step, each, "make this an operation step, which carries them"
        version = step.call.version
        if version and re.fullmatch(r"0\.3(\.\d+)?", version.text) and not outcome.accepts_success:
            expected = context.expected_errors[step.index]
            if expected.names == {"VersionNotSupportedError"}:
                why = "an agent may serve A2A 0.3 beside 1.0, and then it does not refuse this"
                refusal = Refusal("version.unsupported-refused", (), why, "choice", "version")
                yield step, refusal, "ask for a version that does not exist, such as 99.0"


def _needs_no_raw(context: Context) -> bool:
    """Tell whether a `must` test is about an operation as such, and not about a binding."""
    section, checks = cited_section(context.test), context.scenario.checks
    is_about_operation = section is not None and is_within(section.number, "3.1")
    reads_headers = any(check.role == "headers" for check in checks)
    return context.test.level == "must" and is_about_operation and not reads_headers


def _one_outcome(context: Context) -> Iterator[Diagnostic]:
    """Yield each step that demands an outcome, or an error, which A2A leaves to the agent."""
    for step, refusal in _open_outcomes(context, "choice"):
        at, related = place_of(step, refusal), decided_by(refusal.cause)
        message = f"{refusal.why}, but in this `must` test {_only(step)}"
        yield TOO_STRICT.at(
            at, message, _LOWER_IT, related=related, requirement=refusal.requirement
        )
    for step in context.scenario.requests:
        causes, expected = context.causes(step), context.expected_errors.get(step.index)
        is_unnamed = len(causes) == 1 and not causes[0].errors and not step.outcome.accepts_success
        names = expected.names if expected and expected.identifies else set()
        if is_unnamed and expected and names and names.isdisjoint(_FOR_ANY_FAULT):
            message = f"{causes[0].why}, for which A2A names no error, but this step does"
            at, hint = expected.criteria[0].tree.at, "accept any error"
            yield TOO_STRICT.at(at, message, hint, requirement=causes[0].requirement)


def _example(comparison: Comparison, said: BoundStatement) -> str:
    """Return words for a lawful reply that has as much as it can of what the step asks."""
    parts, aspect = [said.tree], said.statement.aspect
    for wrap, leaf in (each for demand in comparison.demands for each in leaves(demand)):
        if len(parts) < 8 and not comparison.excludes(*parts, wrap(leaf)):
            parts.append(wrap(leaf))
    binding = (each.tree for each in comparison.predictions if each.is_binding)
    found = witness(all_of(*parts, *binding), comparison.type, optional=False)
    text = "" if isinstance(found, NoExample) else show(found, 10_000)
    if text and aspect in ("duration_ms", "status"):
        return f"the status {text}" if aspect == "status" else f"an answer after {text} ms"
    return f"a reply such as `{text}`" if 0 < len(text) <= _LONGEST_EXAMPLE else "such a reply"


TOO_LAX = Rule(
    "too-lax",
    "warning",
    "A step names, among the replies that it accepts, one that A2A forbids.",
    "An agent with that very fault passes.",
    """
      operation: get_task
      params: {id: no-such-task}
      expect_error:
    <   error_type: {one_of: [TaskNotFoundError, UnsupportedOperationError]}
    >   error_type: TaskNotFoundError
    """,
)


@finds(TOO_LAX, infers=True)
def too_lax(context: Context) -> Iterator[Diagnostic]:
    for comparison in context.comparisons:
        yield from _forbidden_branches(comparison)
    for step in context.scenario.requests:
        if step.outcome.accepts_error and len(causes := context.causes(step)) == 1:
            yield from _other_outcomes(context, step, causes[0])


def _forbidden_branches(comparison: Comparison) -> Iterator[Diagnostic]:
    # What follows from a behaviour is not the test's subject, so it may be vague about that.
    rules = [
        said
        for said in comparison.predictions
        if said.is_must and said.statement.requirement and not said.statement.cause
    ]
    for wrap, leaf in (
        (each for tree in comparison.demands for each in leaves(tree)) if rules else ()
    ):
        if leaf.op not in ("any", "count_lte"):
            continue
        for branch in leaf.parts or [Assertion("count", leaf.arg, (), leaf.at)]:
            accepted = somewhere(wrap(branch))
            if not comparison.excludes(accepted, *(said.tree for said in rules)):
                continue
            broken = (said.statement for said in rules if comparison.excludes(accepted, said.tree))
            if not (comparison.clashing or comparison.excludes(accepted)) and (
                rule := next(broken, None)
            ):
                message = f"{rule.why}, but this lets another reply pass"
                yield TOO_LAX.at(branch.at, message, "remove it", requirement=rule.requirement)
                break


def _other_outcomes(context: Context, step: RequestStep, cause: Refusal) -> Iterator[Diagnostic]:
    """Report what a step accepts beside the one error that is due."""
    expected, forecast = context.expected_errors[step.index], context.forecasts[step.index]
    if step.outcome.names_refusal or forecast.lacks_credentials or not expected.meets(cause):
        return
    found = None
    if step.outcome.accepts_success:
        is_listed = step.call.binding != "jsonrpc" and "jsonrpc" not in context.test.transports
        options = step.status if is_listed and step.status.parts else step.body
        found = (
            (options.at, "a success") if options.op == "any" and cause.certainty == "due" else None
        )
    elif cause.errors and forecast.action.version:  # an agent of 0.3 has errors of its own
        grounds = (each for each in forecast.refusals if each.requirement and each.errors)
        lawful = [ERRORS[name] for each in grounds for name in (*each.errors, *each.tolerated)]
        for aspect, tree in expected.criteria:
            values = {getattr(error, aspect) for error in lawful}
            others = [
                b
                for b in tree.parts
                if tree.op == "any" and b.op == "equals" and b.arg not in values
            ]
            if others and None not in values:
                found = others[0].at, show(others[0].arg).strip('"')
    if found:
        message = f"{cause.why}, so {cause.due} is due, but this also accepts {found[1]}"
        related = decided_by(cause.cause)
        yield TOO_LAX.at(
            found[0], message, "remove it", related=related, requirement=cause.requirement
        )
