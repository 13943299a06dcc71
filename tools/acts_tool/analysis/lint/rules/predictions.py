"""Does a step wait for a reply that no conformant agent gives?"""

from collections.abc import Iterator

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.values import KeyPath
from acts_tool.language.preconditions import is_about_extension
from acts_tool.language.prediction_conflicts import Comparison, decided_by
from acts_tool.language.steps import RequestStep, Step
from acts_tool.protocol.rule import Hang

TOPIC = "How A2A behaves"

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
