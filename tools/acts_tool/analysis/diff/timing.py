"""What changed in how long a step waits, and for what."""

from collections.abc import Iterator

from acts_tool.analysis.diff.alignment import Alignment
from acts_tool.analysis.diff.changes import OUTCOMES, Change, shown
from acts_tool.analysis.diff.clauses import split
from acts_tool.analysis.diff.judge import Domain, judge
from acts_tool.analysis.diff.symbols import Side
from acts_tool.core.assertions.tree import Assertion
from acts_tool.core.values import Json
from acts_tool.language.steps import Operation, Repeat, RequestStep, Step, Stream, Webhook
from acts_tool.protocol.states import AT_REST

_LATE_ATTEMPT = 10


def timing_changes(alignment: Alignment) -> Iterator[Change]:
    old, new, _ = alignment
    for label, before, after in alignment.matched():
        if isinstance(before, Webhook) and isinstance(after, Webhook):
            yield from _timeout(label, "expect_webhook", before.timeout_ms, after.timeout_ms)
            roles = [
                {c.role for c in s.scenario.checks_about(step)}
                for s, step in ((old, before), (new, after))
            ]
            is_read_later = roles[0] & roles[1] & {"final_event", "assertions"}
            if is_read_later and _differ(old.bound(before.awaited), new.bound(after.awaited)):
                note = "the waiting may end at another delivery, which other checks then see"
                yield Change("unknown", "check", label, "expect_webhook", note=note)
        if isinstance(before, RequestStep) and isinstance(after, RequestStep):
            yield from _timeout(label, "expect_stream", before.timeout_ms, after.timeout_ms)
        if isinstance(before, Operation) and isinstance(after, Operation):
            yield from _polling(label, (old, before), (new, after))


def _timeout(step: str, block: str, before: int | None, after: int | None) -> Iterator[Change]:
    path = f"{block}.timeout_ms"
    if before == after:
        return
    if before is None or after is None:
        yield _change("unknown", step, path, before, after, "without it, the runner decides")
    else:
        instance = f"taking {min(before, after) + 1} ms"
        yield _bound(after < before, step, path, before, after, instance)


def stays_open(step: str, old: Stream, new: Stream) -> Iterator[Change]:
    path, before, after = "expect_stream.stays_open_ms", old.stays_open_ms, new.stays_open_ms
    if before == after:
        return
    if before is None or after is None:
        yield _change("mixed", step, path, before, after, "without it, the stream must end")
    else:
        instance = f"closing after {max(before, after) - 1} ms"
        yield _bound(after > before, step, path, before, after, instance)


def _polling(label: str, *steps: tuple[Side, Operation]) -> Iterator[Change]:
    (old, before), (new, after) = steps
    if not (before.repeat and after.repeat and before.repeat.until and after.repeat.until):
        return
    conditions = old.bound(before.repeat.until), new.bound(after.repeat.until)
    leaves = (
        node for tree in conditions for node in tree.nodes() if node.op not in ("member", "any")
    )
    lasts = all(leaf.op == "equals" and str(leaf.arg) in AT_REST for leaf in leaves)
    yield from _pace(label, before.repeat, after.repeat, lasts)
    if _differ(*conditions) and not all(_is_bare_poll(*each) for each in steps):
        note = "polling may stop at another reply, which other checks then see"
        yield Change(
            "unknown", "opaque", label, "repeat.until", before.repeat.text, after.repeat.text, note
        )


def _pace(step: str, old: Repeat, new: Repeat, lasts: bool) -> Iterator[Change]:
    """Longer pauses only help an agent if what the step waits for lasts, and cannot be missed."""
    if (before := old.max_attempts) != (after := new.max_attempts):
        instance = f"needing {min(before, after) + 1} attempts"
        yield _bound(after < before, step, "repeat.max_attempts", before, after, instance)
    growth = [each._replace(delay_ms=1).pause_ms(_LATE_ATTEMPT) for each in (old, new)]
    for key, was, now, is_sooner in (
        ("repeat.delay_ms", old.delay_ms, new.delay_ms, new.delay_ms < old.delay_ms),
        ("repeat.backoff", old.backoff, new.backoff, growth[1] < growth[0]),
    ):
        if was != now and lasts:
            effect, more = ("stricter", "less") if is_sooner else ("weaker", "more")
            yield _change(effect, step, key, was, now, f"the agent has {more} time")
        elif was != now:
            yield _change("unknown", step, key, was, now, "other pauses may see other states")


def _differ(old: Assertion, new: Assertion) -> bool:
    changes = judge(None, "", Domain(), [*split(old)], [*split(new)])
    return any(change.effect != "equivalent" for change in changes)


def _is_bare_poll(side: Side, step: Step) -> bool:
    """Whether nothing but the condition depends on when the polling stops."""
    on_body = (
        check for check in side.scenario.checks_about(step) if check.subject.aspect == "body"
    )
    is_last = step is side.steps[-1] and not side.scenario.final_checks
    return is_last and all(check.role == "until" for check in on_body)


def _bound(is_tighter: bool, step: str, path: str, old: int, new: int, instance: str) -> Change:
    change = _change("stricter" if is_tighter else "weaker", step, path, old, new)
    return change._replace(examples=(f"{instance} {OUTCOMES[not is_tighter]}",))


def _change(effect: str, step: str, path: str, old: Json, new: Json, note: str = "") -> Change:
    was, now = (None if value is None else shown(value) for value in (old, new))
    return Change(effect, "check", step, path, was, now, note)
