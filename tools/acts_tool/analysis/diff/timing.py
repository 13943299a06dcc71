"""Find the changes in how long a test waits, and in how it polls."""

from collections.abc import Iterator

from acts_tool.analysis.diff.alignment import Alignment, StepSide
from acts_tool.analysis.diff.changes import OUTCOMES, Change, shown
from acts_tool.analysis.diff.strictness import Domain, compare_clauses, split
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import IMPLIED, Assertion
from acts_tool.core.values import MISSING, Json
from acts_tool.language.steps import Operation, Repeat, RequestStep, Webhook
from acts_tool.protocol.states import AT_REST

_LATE_ATTEMPT = 10
_DEFAULT_WAIT_MS = 30_000
"""How long runners wait for a reply, unless the step says otherwise."""
_JUST_BEYOND = {
    "timeout_ms": "taking {} ms",
    "max_attempts": "needing {} attempts",
    "stays_open_ms": "closing after {} ms",
}
"""What an agent does that just misses each limit. Only the last is a lower limit."""


def timing_changes(alignment: Alignment) -> Iterator[Change]:
    for old, new in alignment.pairs:
        before, after = old.step, new.step
        if isinstance(before, Webhook) and isinstance(after, Webhook):
            yield from _waiting(old, new, before, after)
        if isinstance(before, RequestStep) and isinstance(after, RequestStep):
            limits = before.timeout_ms, after.timeout_ms
            yield from limit_changes(new.label, "expect_stream.timeout_ms", *limits)
        if isinstance(before, Operation) and isinstance(after, Operation):
            if before.repeat and after.repeat:
                yield from _polling(old, new, before.repeat, after.repeat)
            was, now = (
                {c.role: c.match.arg for c in step.checks if c.subject.aspect == "duration_ms"}
                for step in (before, after)
            )
            for key, limit in now.items():
                if "max_duration_ms" not in was and limit > max(was.get(key, 0), _DEFAULT_WAIT_MS):
                    note = "the runner may now wait longer than it would by itself"
                    yield _change("weaker", new.label, key, was.get(key), limit, note)


def limit_changes(
    step: str, path: str, old: int | None, new: int | None, doubt: str = ""
) -> list[Change]:
    """Return the change of a limit, if any. `doubt` says why it has no direction."""
    if old == new:
        return []
    key = path.rpartition(".")[2]
    is_upper = key != "stays_open_ms"
    if old is None or new is None:
        note = "without it, the runner decides" if is_upper else "without it, the stream must end"
        return [_change("unknown" if is_upper else "mixed", step, path, old, new, note)]
    if doubt:
        return [_change("unknown", step, path, old, new, doubt)]
    effect = "stricter" if (new < old) == is_upper else "weaker"
    beyond = min(old, new) + 1 if is_upper else max(old, new) - 1
    example = f"{_JUST_BEYOND[key].format(beyond)} {OUTCOMES[effect]}"
    return [_change(effect, step, path, old, new)._replace(examples=(example,))]


def _waiting(old: StepSide, new: StepSide, before: Webhook, after: Webhook) -> Iterator[Change]:
    """Yield the changes in how long a webhook step waits, which decides what it sees."""
    needs_none = all(holds(check.tree, []) for check in new.checks)
    doubt = "it may see other deliveries" if needs_none else ""
    limits = before.timeout_ms, after.timeout_ms
    yield from limit_changes(new.label, "expect_webhook.timeout_ms", *limits, doubt)
    was, now = ({check.role for check in side.checks} for side in (old, new))
    is_read_later = "final_event" in was & now or "assertions" in was | now
    is_read_later |= any(step.index > after.index for step in new.test.scenario.requests)
    if is_read_later and _differ(old.test.bound(before.awaited), new.test.bound(after.awaited)):
        note = "the waiting may end at another delivery, which other checks then see"
        yield Change("unknown", "check", new.label, "expect_webhook", note=note)


def _polling(old: StepSide, new: StepSide, was: Repeat, now: Repeat) -> Iterator[Change]:
    """Yield the changes in how often a step polls, and in when it stops.

    Shorter pauses are not stricter: they may catch a faulty agent in a moment of being right.
    """
    if not (was.until and now.until):
        return
    label, conditions = new.label, (old.test.bound(was.until), new.test.bound(now.until))
    yield from limit_changes(label, "repeat.max_attempts", was.max_attempts, now.max_attempts)
    leaves = (n for tree in conditions for n in tree.nodes() if n.op not in ("member", "any"))
    awaits_rest = all(leaf.op == "equals" and str(leaf.arg) in AT_REST for leaf in leaves)
    growth = [each._replace(delay_ms=1).pause_ms(_LATE_ATTEMPT) for each in (was, now)]
    for key, before, after, is_sooner in (
        ("repeat.delay_ms", was.delay_ms, now.delay_ms, now.delay_ms < was.delay_ms),
        ("repeat.backoff", was.backoff, now.backoff, growth[1] < growth[0]),
    ):
        if before != after and awaits_rest and not is_sooner:
            yield _change("weaker", label, key, before, after, "the agent has more time")
        elif before != after:
            yield _change("unknown", label, key, before, after, "other pauses may see other states")
    ends_at_errors = any(holds(condition, MISSING) for condition in conditions)
    if _differ(*conditions) and (ends_at_errors or not (_only_polls(old) and _only_polls(new))):
        note = "polling may stop at another reply, which other checks then see"
        yield Change("unknown", "opaque", label, "repeat.until", was.text, now.text, note)


def _differ(old: Assertion, new: Assertion) -> bool:
    changes = compare_clauses([*split(old)], [*split(new)], Domain())
    return any(change.effect != "equivalent" for change in changes)


def _only_polls(side: StepSide) -> bool:
    """Return whether nothing but the condition depends on when the polling stops."""
    is_last = side.step is side.test.steps[-1] and not side.test.scenario.final_checks
    return is_last and all(check.role in ("until", IMPLIED) for check in side.checks)


def _change(effect: str, step: str, path: str, old: Json, new: Json, note: str = "") -> Change:
    was, now = (None if value is None else shown(value) for value in (old, new))
    return Change(effect, "check", step, path, was, now, note, at=tuple(path.split(".")))
