"""Report steps that cannot be carried out as they are written."""

import re
from collections.abc import Iterator
from itertools import permutations

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.analysis.lint.rules.references import may_hide_a_use
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.values import Json, KeyPath
from acts_tool.core.wording import code
from acts_tool.language.repair import CONFLICTING_KEYS
from acts_tool.language.steps import Raw, RequestStep, Webhook, Written


@finds(CONFLICTING_KEYS)
def conflicting_keys(context: Context) -> Iterator[Diagnostic]:
    for each in context.scenario.violations_of(CONFLICTING_KEYS.name):
        yield CONFLICTING_KEYS.at(each.at, each.message, each.hint, on_key=True)
    for step in context.scenario.requests:  # a schema cannot tell what a raw request calls
        is_unary = isinstance(step, Raw) and step.call.operation and not step.call.facts.streams
        if is_unary and "expect_stream" in step.keys:
            at, hint = (*step.at, "expect_stream"), "check it with `expect`"
            message = f"{code(step.call.operation)} gives one reply, not a stream"
            yield CONFLICTING_KEYS.at(at, message, hint)


IMPOSSIBLE_BOUNDS = Rule.error(
    "impossible-bounds",
    "A minimum is above its maximum, or a limit leaves no room for what is asked.",
    "No agent can pass, and the official runner refuses the file.",
    """
      operation: get_agent_card
      min_duration_ms: 500
    < max_duration_ms: 50
    > max_duration_ms: 5000
    """,
)

_Bound = tuple[KeyPath, Json]
_ORDERED = [
    ("min_duration_ms", "max_duration_ms"),
    ("min_count", "max_count"),
    ("min_count", "disconnect_after"),
]
_BOUNDS = {key for pair in _ORDERED for key in pair}


@finds(IMPOSSIBLE_BOUNDS)
def impossible_bounds(context: Context) -> Iterator[Diagnostic]:
    for each in context.scenario.violations_of(IMPOSSIBLE_BOUNDS.name):
        yield IMPOSSIBLE_BOUNDS.at(each.at, each.message)
    for step in context.scenario.requests:
        for (low_at, low), relation, (high_at, high) in _crossed_bounds(step):
            message = f"{code(low_at[-1])} ({low}) {relation} {code(high_at[-1])} ({high})"
            later = max(low_at, high_at, key=lambda at: (len(at), context.test.span(at)))
            yield IMPOSSIBLE_BOUNDS.at(later, message)


def _crossed_bounds(step: RequestStep) -> Iterator[tuple[_Bound, str, _Bound]]:
    """Yield each pair of numbers in the wrong order, which a schema cannot compare."""
    durations = [check for check in step.checks if check.subject.aspect == "duration_ms"]
    for checks in (durations, *map(step.checks_on, step.streams)):
        for high, low in permutations((check for check in checks if check.role in _BOUNDS), 2):
            if (low.role, high.role) in _ORDERED and low.match.arg > high.match.arg:
                yield (low.at, low.match.arg), "is above", (high.at, high.match.arg)
    for stream in step.streams:
        wait, limit = stream.stays_open_ms, step.timeout_ms
        if wait is not None and limit is not None and wait >= limit:
            at = (*step.at, "expect_stream", "timeout_ms")
            yield (stream.stays_open_at, wait), "must be below", (at, limit)


BAD_HEADER = Rule.error(
    "bad-header",
    "A header's name or value is one that HTTP cannot carry.",
    "No runner can send the request, so the test errs for every agent.",
    """
      transport: [rest]
      steps:
        - id: list
    <     raw: {method: GET, path: /tasks, headers: {A2A-Version: "1.0", X Trace: a}}
    >     raw: {method: GET, path: /tasks, headers: {A2A-Version: "1.0", X-Trace: a}}
          expect: {status: 200}
    """,
)


@finds(BAD_HEADER)
def bad_header(context: Context) -> Iterator[Diagnostic]:
    for each in context.scenario.violations_of(BAD_HEADER.name):
        yield BAD_HEADER.at(each.at, each.message, on_key=True)
    for step in context.scenario.requests:
        values = [step.call.version] if step.call.version and not isinstance(step, Raw) else []
        for name, text in step.request.headers.items() if isinstance(step, Raw) else ():
            values.append(Written(text, (*step.at, "raw", "headers", name)))
        for text, at in values:
            if re.search(r"[\r\n\0]|^[ \t]|[ \t]$", str(context.scenario.scope.filled(text))):
                fault = "hold a line break or NUL, or have a blank at an end"
                yield BAD_HEADER.at(at, f"a header's value cannot {fault}")


NO_WEBHOOK = Rule.error(
    "no-webhook",
    "A step waits for deliveries, but no step gives the agent `{{webhookUrl}}`.",
    "The runner listens only there, so nothing can arrive.",
    """
      preconditions: {capabilities: {pushNotifications: true}}
      runner_requirements: [webhook_endpoint]
      steps:
        - id: set
          operation: create_push_config
    <     params: {taskId: "{{env.TASK}}", url: "https://example.org/hook"}
    >     params: {taskId: "{{env.TASK}}", url: "{{webhookUrl}}"}
        - {id: wait, expect_webhook: {task_id: "{{env.TASK}}"}}
    """,
)


@finds(NO_WEBHOOK, infers=True)
def no_webhook(context: Context) -> Iterator[Diagnostic]:
    first = next((step for step in context.scenario.steps if isinstance(step, Webhook)), None)
    is_given = context.scenario.scope.uses_variable("webhookUrl")
    if first and not is_given and not may_hide_a_use(context):
        message = "no step gives the agent `{{webhookUrl}}`, so no delivery can arrive"
        yield NO_WEBHOOK.at((*first.at, "expect_webhook"), message, "make it a push config's `url`")
