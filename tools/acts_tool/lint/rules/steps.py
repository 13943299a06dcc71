"""The rules across the keys of one step."""

from collections.abc import Iterator

from acts_tool.diagnostics import Diagnostic, Rule
from acts_tool.language.conflicts import CONFLICTING_KEYS, conflicts
from acts_tool.language.steps import Operation, RequestStep
from acts_tool.lint.context import Context, finds
from acts_tool.values import (
    Json,
    KeyPath,
)
from acts_tool.wording import code


@finds(CONFLICTING_KEYS)
def conflicting_keys(context: Context) -> Iterator[Diagnostic]:
    for step in context.scenario.requests:
        yield from conflicts(step)


IMPOSSIBLE_BOUNDS = Rule(
    "impossible-bounds",
    "error",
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
_UPPER_BOUNDS = {high for _, high in _ORDERED}


@finds(IMPOSSIBLE_BOUNDS)
def impossible_bounds(context: Context) -> Iterator[Diagnostic]:
    for step in context.scenario.requests:
        if isinstance(step, Operation) and step.repeat and step.repeat.max_attempts == 0:
            at = (*step.at, "repeat", "max_attempts")
            yield IMPOSSIBLE_BOUNDS.at(at, "with no attempt, `until` can never hold")
        for (low_at, low), relation, (high_at, high) in _clashes(step):
            message = f"{code(low_at[-1])} ({low}) {relation} {code(high_at[-1])} ({high})"
            later = max(low_at, high_at, key=lambda at: (len(at), context.test.span(at)))
            yield IMPOSSIBLE_BOUNDS.at(later, message)


def _clashes(step: RequestStep) -> Iterator[tuple[_Bound, str, _Bound]]:
    if any(check.role in _UPPER_BOUNDS for check in step.checks):
        durations = [check for check in step.checks if check.subject.aspect == "duration_ms"]
        for checks in (durations, *map(step.checks_on, step.streams)):
            for high in (check for check in checks if check.role in _UPPER_BOUNDS):
                for low in (check for check in checks if (check.role, high.role) in _ORDERED):
                    if low.match.arg > high.match.arg:
                        yield (low.at, low.match.arg), "is above", (high.at, high.match.arg)
    for stream in step.streams:
        wait, limit = stream.stays_open_ms, step.timeout_ms
        if wait is not None and limit is not None and wait >= limit:
            at = (*step.at, "expect_stream", "timeout_ms")
            yield (stream.stays_open_at, wait), "must be below", (at, limit)
