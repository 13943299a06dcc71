"""Find the changes in what a test sends, in what order, and how long it waits."""

import re
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from acts_tool.analysis.diff.alignment import Alignment, StepSide, TestSide
from acts_tool.analysis.diff.changes import (
    OUTCOMES,
    STEP_ADDED,
    STEP_REMOVED,
    Change,
    shown,
    value_changes,
)
from acts_tool.analysis.diff.notation import notation
from acts_tool.analysis.diff.strictness import Domain, compare_clauses, split
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import IMPLIED, Assertion
from acts_tool.core.values import MISSING, Json, KeyPath, descendants, lookup
from acts_tool.language.behaviors import STANDARD, picked_by, prefix_of
from acts_tool.language.scenario import UUID, action_of
from acts_tool.language.steps import (
    Assert,
    Client,
    Live,
    Operation,
    Raw,
    Repeat,
    RequestStep,
    Step,
    Unreadable,
    Webhook,
)
from acts_tool.protocol.states import AT_REST

_LATE_ATTEMPT = 10
_DEFAULT_WAIT_MS = 30_000
"""How long runners wait for a reply, unless the step says otherwise."""
_PLAIN_WORD = re.compile(r"-|\(?(?!tck-)[A-Za-z0-9][A-Za-z0-9'-]{0,24}\)?[.,:;!?]?")
_KINDS = {Live: "live", Client: "client_response", Webhook: "expect_webhook", Assert: "assertion"}


class _Limit(NamedTuple):
    is_upper: bool
    example: str
    """What an agent does that is just beyond a value of the limit."""
    effect_if_unset: str = "unknown"
    note_if_unset: str = "without it, the runner decides"


_LIMITS = {
    "timeout_ms": _Limit(True, "taking {} ms"),
    "max_attempts": _Limit(True, "needing {} attempts"),
    "stays_open_ms": _Limit(
        False, "closing after {} ms", "mixed", "without it, the stream must end"
    ),
}


def request_changes(alignment: Alignment, behaviors: Iterable[str]) -> Iterator[Change]:
    """Yield the changes in what a test sends. `behaviors` has the prefixes of its corpus."""
    yield from _sequence(alignment)
    for before, after in alignment.pairs:
        label, old, new = after.label, _request(before), _request(after)
        if type(before.step) is not type(after.step):
            yield Change("different", "request", label, "", _title(before.step), _title(after.step))
        elif isinstance(after.step, Webhook):
            note = "other deliveries may count"
            yield from value_changes("unknown", "check", label, old, new, note)
        else:
            for change in value_changes("different", "request", label, old, new):
                if _is_plain_text(old, change.at):
                    texts = lookup(old, change.at), lookup(new, change.at)
                    if _is_rewording(alignment, *texts, behaviors):
                        change = change._replace(harmless=True, note="only reworded")
                yield change


def _is_plain_text(request: Json, at: KeyPath) -> bool:
    is_part = at[-4:-2] == ("message", "parts") and at[-1] == "text"
    return is_part and lookup(request, (*at[:-1], "mediaType")) in (MISSING, "text/plain")


def _is_rewording(alignment: Alignment, old: Json, new: Json, declared: Iterable[str]) -> bool:
    """Return whether a message's two texts differ only in words that nothing depends on.

    A2A gives a text no meaning, so only a behaviour, a check or a repetition could.
    """
    if not all(isinstance(text, str) and text.strip() and len(text) <= 200 for text in (old, new)):
        return False
    side = alignment.old
    custom = {*declared, *side.test.behaviors} - STANDARD.keys()
    sent, now_sent = (
        list(descendants(each.filled([action_of(step) for step in each.steps])))
        for each in (side, alignment.new)
    )
    if [at for at, text in sent if text == old] != [at for at, text in now_sent if text == new]:
        return False
    ids = [str(value) for at, value in sent if at[-1:] == ("messageId",) and value != str(UUID)]
    if len(set(ids)) < len(ids) or any(prefix_of(str(value), custom) for _, value in sent):
        return False

    def meaning(text: str) -> object:
        unusual = [word for word in text.split(" ") if not _PLAIN_WORD.fullmatch(word)]
        replies = [each.after_message(text) for each in STANDARD.values() if each.after_message]
        # An agent may take such a text for JSON.
        unusual += re.findall(r"^(?:[\d.]+|true|false|null)$", text)
        return unusual, replies, picked_by(text, STANDARD), prefix_of(text, custom)

    def words(text: str) -> set[str]:
        return set(re.findall(r"\w{3,}", text.lower()))

    for leaf in (node for check in side.scenario.checks for node in side.bound(check.tree).nodes()):
        if isinstance(leaf.arg, str) and leaf.op not in ("member", "type"):
            is_quoted = old in leaf.arg or words(leaf.arg) & (words(old) ^ words(new))
            if is_quoted or holds(leaf, old) != holds(leaf, new):
                return False
    return meaning(old) == meaning(new)


def _request(side: StepSide) -> Json:
    """Return all that a step does, apart from the time limits that `timing_changes` orders."""
    step, action = side.step, action_of(side.step)
    action.pop("timeout_ms", None)
    if isinstance(step, RequestStep):
        ends = sorted(s.disconnect_after for s in step.streams if s.disconnect_after is not None)
        action["streams"] = len(step.streams)
        action["disconnect_after"] = ends[0] if len(ends) == 1 else ends
    if isinstance(step, Operation):
        action["repeat"] = step.repeat is not None
    filled = side.test.filled(action)
    if isinstance(step, Live):
        for sent, request in zip(filled["live"]["uplink"], step.uplink, strict=True):
            if request.after_event:
                sent["after_event"] = notation([side.test.bound(request.after_event)])
    return filled


def _sequence(alignment: Alignment) -> Iterator[Change]:
    """Yield the steps that were removed, added or reordered. Assertion steps have no order."""
    old, new, pairs = alignment
    moves = {before.step.index: after.step.index for before, after in pairs}
    was, now = ([s for s in side.steps if not isinstance(s, Assert)] for side in (old, new))
    for step in (step for step in was if step.index not in moves):
        change = _lone_step(old, step, "weaker", moves)
        yield change._replace(old=_title(step), note=STEP_REMOVED, harmless=False)
    kept = set(moves.values())
    for step in (step for step in now if step.index not in kept):
        yield _lone_step(new, step, "stricter", kept)._replace(new=_title(step), note=STEP_ADDED)
    order = [moves[step.index] for step in was if step.index in moves]
    if order != sorted(order):
        first, second = (shown([new.labels[i] for i in each]) for each in (order, sorted(order)))
        yield Change("different", "request", None, "steps", first, second, "in another order")


def _lone_step(side: TestSide, step: Step, if_only_a_check: str, matched: Container[int]) -> Change:
    """Return the change for a step that only one side has.

    A step that starts after all the matched ones have ended cannot alter their replies.
    """
    label = side.labels[step.index]
    is_last = not any(
        other.is_background or (other.index > step.index and not isinstance(other, Assert))
        for other in side.steps
        if other.index in matched
    )
    if isinstance(step, Webhook) and is_last:
        return Change(if_only_a_check, "check", label)
    if isinstance(step, Unreadable):
        return Change("unknown", "opaque", label)
    has_later_checks = side.scenario.final_checks or isinstance(side.steps[-1], Assert)
    is_last &= not (has_later_checks and step.index in side.skip_points)
    return Change("different", "request", label, harmless=is_last)


def _title(step: Step) -> str:
    if isinstance(step, Operation):
        return step.invocation.operation
    if isinstance(step, Raw):
        return f"raw {step.request.method} {step.request.path}"
    return _KINDS.get(type(step), "a step of no kind")


def timing_changes(alignment: Alignment) -> Iterator[Change]:
    """Yield the changes in how long each step waits and how it polls."""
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
            for key in () if "max_duration_ms" in was else now:
                if now[key] > max(was.get(key, 0), _DEFAULT_WAIT_MS):
                    note = "the runner may now wait longer than it would by itself"
                    yield _change("weaker", new.label, key, was.get(key), now[key], note)


def limit_changes(
    step: str, path: str, old: int | None, new: int | None, doubt: str = ""
) -> list[Change]:
    """Return the change of one of `_LIMITS`, if any. `doubt` says why it has no direction."""
    limit = _LIMITS[path.rpartition(".")[2]]
    if old == new:
        return []
    if old is None or new is None:
        return [_change(limit.effect_if_unset, step, path, old, new, limit.note_if_unset)]
    if doubt:
        return [_change("unknown", step, path, old, new, doubt)]
    effect = "stricter" if (new < old) == limit.is_upper else "weaker"
    beyond = min(old, new) + 1 if limit.is_upper else max(old, new) - 1
    example = f"{limit.example.format(beyond)} {OUTCOMES[effect]}"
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
