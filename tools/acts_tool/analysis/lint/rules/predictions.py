"""Hold a step's checks to the forecast of its reply: can they pass, and are they fair?"""

import re
from collections.abc import Iterator

from acts_tool.analysis.lint.context import Context, Exchange, finds, resting_on
from acts_tool.core.assertions.tree import Assertion, all_of
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.values import KeyPath, show
from acts_tool.language.model import Test
from acts_tool.language.preconditions import is_about_extension
from acts_tool.language.prediction_conflicts import Comparison, leaves, place_of, somewhere
from acts_tool.language.steps import RequestStep, Webhook
from acts_tool.protocol.model import is_within
from acts_tool.protocol.prose import ERRORS, OTHER_ERROR
from acts_tool.protocol.rules.envelopes import VALIDATION_ERRORS
from acts_tool.protocol.statements import AllowedReply, Certainty, Hang, Refusal

IMPOSSIBLE_REPLY = Rule.error(
    "impossible-reply",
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
        if clashing := comparison.clashing:
            # An extension may overrule what a behaviour promises, but not A2A.
            is_promise = not all(each.requirement for each in clashing)
            is_overruled = is_promise and is_about_extension(context.test)
            is_sure = not is_overruled and all(each in comparison.binding for each in clashing)
            verdict = "this cannot hold" if is_sure else "a correct agent will hardly pass"
            yield _clash(comparison, verdict, is_warning=not is_sure)
        elif comparison.demands_any("items") and (filled := comparison.with_elements()).clashing:
            if (anyhow := comparison.with_elements(of_any_kind=True)).clashing:
                yield _clash(anyhow, "this checks the elements of an empty list", is_warning=True)
            else:
                yield _clash(filled, "only an empty list passes", is_warning=True)


def _clash(comparison: Comparison, verdict: str, *, is_warning: bool) -> Diagnostic:
    first, at = comparison.clashing[0], comparison.place(comparison.clashing)
    reasons = "; ".join(dict.fromkeys(each.why for each in comparison.clashing))
    message = f"{reasons}{'' if first.requirement else ' (ACTS 11)'}, so {verdict}"
    return resting_on(first, IMPOSSIBLE_REPLY.at(at, message, is_warning=is_warning))


NEVER_RETURNS = Rule.error(
    "never-returns",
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
    waiting_keys = ("expect_webhook", "repeat", "expect_stream", "operation", "raw", "live")
    for forecast in context.forecasts.values():
        step = forecast.step
        if forecast.causes or not step.outcome.accepts_success:
            continue
        for hang in (each for each in forecast.statements if isinstance(each, Hang)):
            key = next(key for key in waiting_keys if key in step.keys)
            at, hint = (*step.at, key), hang.help or _hint(step, hang)
            found = NEVER_RETURNS.at(at, hang.why, hint, on_key=True, is_warning=hang.is_race)
            yield resting_on(hang, found)


def _hint(step: RequestStep | Webhook, hang: Hang) -> str:
    """Say how to end a wait that depends on the way in which the step reads its reply."""
    if hang.requirement == "poll.held":
        return "make the step `background`, and change the task in the next"
    if "repeat" in step.keys:
        return "raise `max_attempts` or `delay_ms`"
    if isinstance(step, Webhook):
        return ""
    if any(stream.stays_open_ms for stream in step.streams):
        return "remove `stays_open_ms`"
    return "end the read with `disconnect_after`, or make the step `background` and end the task"


_FOR_ANY_FAULT = (*VALIDATION_ERRORS, OTHER_ERROR.name)


def _denied(comparison: Comparison, freedoms: list[AllowedReply]) -> AllowedReply | None:
    """Return the first of these kinds of lawful reply of which the step fails every one."""
    for freedom in freedoms:
        promised = [each.tree for each in comparison.musts if not each.requirement]
        if comparison.excludes(freedom.tree, *comparison.demands, *promised):
            is_echo = comparison.clashing or comparison.excludes(*comparison.demands)
            musts = (each.tree for each in comparison.musts)
            if not is_echo and not comparison.excludes(freedom.tree, *musts):
                return freedom
    return None


def _open_outcome(exchange: Exchange, certainty: Certainty) -> Refusal | None:
    """Return a ground on which an agent may succeed or refuse, if the step takes only one."""
    step, expected, forecast, causes = exchange
    if not forecast or causes or not _takes_one_outcome(step):
        return None
    grounds = [each for each in forecast.refusals if each.path not in ("headers", "credentials")]
    if step.outcome.accepts_success:
        grounds = [each for each in grounds if each.path != "version"]
    else:
        grounds = list(filter(expected.meets, grounds))
        # A vague doubt about the request is no reason to expect this error.
        is_vague = any(g.certainty == "unknown" and g.errors and g.requirement for g in grounds)
        if is_vague or not forecast.action.has_valid_params:
            return None
    return next((each for each in grounds if each.certainty == certainty), None)


def _takes_one_outcome(step: RequestStep) -> bool:
    outcome = step.outcome
    return outcome.accepts_success != outcome.accepts_error and not outcome.names_refusal


def _only(step: RequestStep) -> str:
    return f"the step accepts only {'success' if step.outcome.accepts_success else 'an error'}"


RACE = Rule.warning(
    "race",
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
        if freedom := _denied(comparison, [each for each in comparison.freedoms if each.is_race]):
            message = f"{freedom.why}, and then this fails"
            yield resting_on(freedom, RACE.at(comparison.place([freedom]), message))
    for exchange in context.exchanges:
        if ground := _open_outcome(exchange, "race"):
            message = f"{ground.why}, but {_only(exchange.step)}"
            yield resting_on(ground, RACE.at(place_of(exchange.step, ground), message))


TOO_STRICT = Rule.warning(
    "too-strict",
    "A test fails an agent that A2A allows, or demands what nothing in it causes.",
    "A correct agent that uses this freedom is called non-conformant. Accept that reply too, or "
    "lower the level. A `should` or `may` test is reported only for what no recommendation covers.",
    """
      operation: get_agent_card
    < expect: {body: {provider: {url: {type: string}}}}
    > expect: {body: {provider: {any_of: [{absent: true}, {url: {type: string}}]}}}
    """,
)
STRICT_READING = Rule.note(
    "strict-reading",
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


_NEVER_RECOMMENDED = (None, "webhook.payload", "send.task-or-message-choice")
"""The requirements of the freedoms that not even a `should` test has a reason to deny."""
_LOWER_IT = "accept that too, or lower the level to `should`"


@finds(TOO_STRICT, STRICT_READING, infers=True)
def too_strict(context: Context) -> Iterator[Diagnostic]:
    level = context.test.level
    hint = _LOWER_IT if level == "must" else "accept that too"
    for comparison in context.comparisons:
        owed = [each for each in comparison.freedoms if _is_owed(each, context.test)]
        if freedom := _denied(comparison, sorted(owed, key=lambda each: each.is_rare)):
            rule = STRICT_READING if freedom.is_rare else TOO_STRICT
            reply = _example(comparison, freedom)
            message = f"{freedom.why}, but this `{level}` test fails {reply}"
            yield resting_on(freedom, rule.at(comparison.place([freedom]), message, hint))
    for exchange in context.exchanges:
        yield from _careless_request(context, exchange)
        if level == "must":
            yield from _one_outcome(exchange)


def _is_owed(freedom: AllowedReply, test: Test) -> bool:
    """Tell whether a test has to leave an agent a freedom, other than one of timing."""
    extensible = ("details", "data") if freedom.aspect == "error" else ("metadata", "extensions")
    fields = freedom.tree.nodes() if is_about_extension(test) else ()
    if any(node.op == "member" and node.arg in extensible for node in fields):
        return False  # the extension's own specification may demand it
    is_free = test.level == "must" or freedom.requirement in _NEVER_RECOMMENDED
    return is_free and not freedom.is_race


def _careless_request(context: Context, exchange: Exchange) -> Iterator[Diagnostic]:
    """Report the headers of a step that give an agent leave to answer otherwise."""
    step, expected, forecast, _ = exchange
    if not (_takes_one_outcome(step) and (step.outcome.accepts_success or expected.identifies)):
        return
    choices = [each for each in forecast.refusals if each.certainty == "choice"] if forecast else []
    for ground in choices:
        if ground.path == "headers":
            hint = "send `Content-Type: application/json`, or accept any answer"
            yield resting_on(ground, TOO_STRICT.at(place_of(step, ground), ground.why, hint))
        elif ground.path == "credentials" and _needs_no_raw(context):
            hint = "make this an operation step, which carries them"
            yield resting_on(ground, TOO_STRICT.at(place_of(step, ground), ground.why, hint))
    version, is_refused = step.call.version, expected.names == {"VersionNotSupportedError"}
    if is_refused and version and re.fullmatch(r"0\.3(\.\d+)?", version.text):
        message = "an agent may serve A2A 0.3 beside 1.0, and then it does not refuse this"
        hint = "ask for a version that does not exist, such as 99.0"
        yield TOO_STRICT.at(version.at, message, hint, requirement="version.unsupported-refused")


def _needs_no_raw(context: Context) -> bool:
    """Tell whether a `must` test is about an operation as such, and not about a binding."""
    section, checks = context.test.cited_section, context.scenario.checks
    is_about_operation = section is not None and is_within(section.number, "3.1")
    reads_headers = any(check.role == "headers" for check in checks)
    return context.test.level == "must" and is_about_operation and not reads_headers


def _one_outcome(exchange: Exchange) -> Iterator[Diagnostic]:
    """Report a step that demands an outcome, or an error, which A2A leaves to the agent."""
    step, expected, _, causes = exchange
    if ground := _open_outcome(exchange, "choice"):
        message = f"{ground.why}, but in this `must` test {_only(step)}"
        yield resting_on(ground, TOO_STRICT.at(place_of(step, ground), message, _LOWER_IT))
    is_unnamed = len(causes) == 1 and not causes[0].errors and not step.outcome.accepts_success
    is_particular = expected.identifies and expected.names and not expected.takes(*_FOR_ANY_FAULT)
    if is_unnamed and is_particular:
        message = f"{causes[0].why}, for which A2A names no error, but this step does"
        at, hint = expected.criteria[0].tree.at, "accept any error"
        yield TOO_STRICT.at(at, message, hint, requirement=causes[0].requirement)


def _example(comparison: Comparison, freedom: AllowedReply) -> str:
    """Return words for a lawful reply that has as much as it can of what the step asks."""
    parts = [freedom.tree]
    for wrap, leaf in leaves(all_of(*comparison.demands)):
        if len(parts) < 8 and not comparison.excludes(*parts, wrap(leaf)):
            parts.append(wrap(leaf))
    text = comparison.example(*parts, *(each.tree for each in comparison.binding))
    words = {"status": f"the status {text}", "duration_ms": f"an answer after {text} ms"}
    return words.get(freedom.aspect, f"a reply such as `{text}`") if text else "such a reply"


TOO_LAX = Rule.warning(
    "too-lax",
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
    for exchange in context.error_exchanges:
        if found := _undue_answer(exchange, context.test.transports):
            (at, answer), cause = found, exchange.causes[0]
            message = f"{cause.why}, so {cause.due} is due, but this also accepts {answer}"
            yield resting_on(cause, TOO_LAX.at(at, message, "remove it"))


def _forbidden_branches(comparison: Comparison) -> Iterator[Diagnostic]:
    # What follows from a behaviour is not the test's subject, so it may be vague about that.
    if not (rules := [each for each in comparison.musts if each.requirement and not each.cause]):
        return
    for wrap, leaf in leaves(all_of(*comparison.demands)):
        if leaf.op not in ("any", "count_lte"):
            continue
        for branch in leaf.parts or [Assertion("count", leaf.arg, (), leaf.at)]:
            accepted = somewhere(wrap(branch))
            is_forbidden = comparison.excludes(accepted, *(rule.tree for rule in rules))
            if not is_forbidden or comparison.clashing or comparison.excludes(accepted):
                continue
            if rule := next((r for r in rules if comparison.excludes(accepted, r.tree)), None):
                message = f"{rule.why}, but this lets another reply pass"
                hint = "remove it" if leaf.parts else "lower the bound"
                yield TOO_LAX.at(branch.at, message, hint, requirement=rule.requirement)
                break


def _undue_answer(exchange: Exchange, transports: tuple[str, ...]) -> tuple[KeyPath, str] | None:
    """Return where a step accepts another answer beside the one error that is due, and which."""
    step, expected, forecast, causes = exchange
    is_met = len(causes) == 1 and expected.meets(causes[0])
    if not is_met or not forecast or forecast.lacks_credentials:
        return None
    if step.outcome.accepts_success:
        is_listed = step.call.binding != "jsonrpc" and "jsonrpc" not in transports
        options = step.status if is_listed and step.status.parts else step.body
        is_due = causes[0].certainty == "due"
        return (options.at, "a success") if is_due and options.op == "any" else None
    if not (causes[0].errors and forecast.action.version):  # an agent of 0.3 has errors of its own
        return None
    grounds = (each for each in forecast.refusals if each.requirement and each.errors)
    lawful = [ERRORS[name] for each in grounds for name in (*each.errors, *each.tolerated)]
    for aspect, tree in reversed(expected.criteria):
        values = {getattr(error, aspect) for error in lawful}
        others = [each for each in tree.parts if each.op == "equals" and each.arg not in values]
        if tree.op == "any" and others and None not in values:
            return others[0].at, show(others[0].arg).strip('"')
    return None
