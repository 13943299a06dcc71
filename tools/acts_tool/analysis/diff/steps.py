"""Find the changes in what a test sends, in what order, and how long it waits."""

import re
from collections.abc import Container, Iterable, Iterator

from acts_tool.analysis.diff.alignment import Alignment, TestSide
from acts_tool.analysis.diff.changes import (
    OUTCOMES,
    STEP_ADDED,
    STEP_REMOVED,
    Change,
    shown,
    value_changes,
)
from acts_tool.analysis.diff.clauses import notation, split
from acts_tool.analysis.diff.strictness import Domain, compare_clauses
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import IMPLIED, Assertion
from acts_tool.core.values import MISSING, Json, descendants, lookup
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
    Stream,
    Unreadable,
    Webhook,
)
from acts_tool.protocol.states import AT_REST

_LATE_ATTEMPT = 10
_DEFAULT_WAIT_MS = 30_000
"""How long runners wait for a reply, unless the step says otherwise."""
_PLAIN_WORD = re.compile(r"-|\(?(?!tck-)[A-Za-z0-9][A-Za-z0-9'-]{0,24}\)?[.,:;!?]?")


def request_changes(alignment: Alignment, behaviors: Iterable[str]) -> Iterator[Change]:
    """Yield the changes in what a test sends. `behaviors` has the prefixes of its corpus."""
    yield from _sequence(alignment)
    for label, before, after in alignment.matched():
        if type(before) is not type(after):
            yield Change("different", "request", label, "", _title(before), _title(after))
            continue
        old, new = _request(alignment.old, before), _request(alignment.new, after)
        if isinstance(before, Webhook):
            yield from value_changes(
                "unknown", "check", label, old, new, "other deliveries may count"
            )
            continue
        for change in value_changes("different", "request", label, old, new):
            texts = lookup(old, change.at), lookup(new, change.at)
            is_part = change.at[-4:-2] == ("message", "parts") and change.at[-1] == "text"
            media_type = lookup(old, (*change.at[:-1], "mediaType"))
            is_plain = is_part and media_type in (MISSING, "text/plain")
            if is_plain and _is_rewording(alignment, *texts, behaviors):
                change = change._replace(harmless=True, note="only reworded")
            yield change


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
        unusual += re.findall(
            r"^(?:[\d.]+|true|false|null)$", text
        )  # an agent may take it for JSON
        return unusual, replies, picked_by(text, STANDARD), prefix_of(text, custom)

    words = set(re.findall(r"\w{3,}", old.lower())) ^ set(re.findall(r"\w{3,}", new.lower()))
    for leaf in (node for check in side.scenario.checks for node in side.bound(check.tree).nodes()):
        if isinstance(leaf.arg, str) and leaf.op not in ("member", "type"):
            is_quoted = old in leaf.arg or not words.isdisjoint(
                re.findall(r"\w+", leaf.arg.lower())
            )
            if is_quoted or holds(leaf, old) != holds(leaf, new):
                return False
    return meaning(old) == meaning(new)


def _request(side: TestSide, step: Step) -> Json:
    """Return all that a step does, apart from the time limits that `timing_changes` orders."""
    action = action_of(step)
    action.pop("timeout_ms", None)
    if isinstance(step, RequestStep):
        hang_ups = sorted(
            s.disconnect_after for s in step.streams if s.disconnect_after is not None
        )
        action["streams"] = len(step.streams)
        action["disconnect_after"] = hang_ups[0] if len(hang_ups) == 1 else hang_ups
    if isinstance(step, Operation):
        action["repeat"] = step.repeat is not None
    filled = side.filled(action)
    if isinstance(step, Live):
        for sent, request in zip(filled["live"]["uplink"], step.uplink, strict=True):
            if request.after_event:
                sent["after_event"] = notation([side.bound(request.after_event)])
    return filled


def _sequence(alignment: Alignment) -> Iterator[Change]:
    """Yield the steps that were removed, added or reordered. Assertion steps have no order."""
    old, new, pairs = alignment
    before, after = ([s for s in side.steps if not isinstance(s, Assert)] for side in (old, new))
    kept = set(pairs.values())
    for step in before:
        if step.index not in pairs:
            change = _lone_step(old, step, "weaker", pairs)
            yield change._replace(old=_title(step), note=STEP_REMOVED, harmless=False)
    for step in after:
        if step.index not in kept:
            change = _lone_step(new, step, "stricter", kept)
            yield change._replace(new=_title(step), note=STEP_ADDED)
    order = [pairs[step.index] for step in before if step.index in pairs]
    if order != sorted(order):
        was, now = (shown([new.labels[i] for i in each]) for each in (order, sorted(order)))
        yield Change("different", "request", None, "steps", was, now, "in another order")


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
        return Change(if_only_a_check, "check", label, "")
    if isinstance(step, Unreadable):
        return Change("unknown", "opaque", label, "")
    has_later_checks = side.scenario.final_checks or isinstance(side.steps[-1], Assert)
    is_last &= not (has_later_checks and step.index in side.skip_points)
    return Change("different", "request", label, "", harmless=is_last)


def _title(step: Step) -> str:
    if isinstance(step, Operation):
        return step.invocation.operation
    if isinstance(step, Raw):
        return f"raw {step.request.method} {step.request.path}"
    kinds = {
        Live: "live",
        Client: "client_response",
        Webhook: "expect_webhook",
        Assert: "assertion",
    }
    return kinds.get(type(step), "a step of no kind")


def timing_changes(alignment: Alignment) -> Iterator[Change]:
    """Yield the changes in how long each step waits and how it polls."""
    old, new, _ = alignment
    for label, before, after in alignment.matched():
        if isinstance(before, Webhook) and isinstance(after, Webhook):
            yield from _waiting(label, (old, before), (new, after))
        if isinstance(before, RequestStep) and isinstance(after, RequestStep):
            yield from _timeout(label, "expect_stream", before.timeout_ms, after.timeout_ms)
        if isinstance(before, Operation) and isinstance(after, Operation):
            yield from _polling(label, (old, before), (new, after))
            was, now = (
                {c.role: c.match.arg for c in step.checks if c.subject.aspect == "duration_ms"}
                for step in (before, after)
            )
            for key in () if "max_duration_ms" in was else now:
                if now[key] > max(was.get(key, 0), _DEFAULT_WAIT_MS):
                    note = "the runner may now wait longer than it would by itself"
                    yield _change("weaker", label, key, was.get(key), now[key], note)


def _waiting(label: str, *steps: tuple[TestSide, Webhook]) -> Iterator[Change]:
    """Yield the changes in how long a webhook step waits, which decides what it sees."""
    (old, before), (new, after) = steps
    checks = [side.scenario.checks_about(step) for side, step in steps]
    needs_a_delivery = not all(holds(check.tree, []) for check in checks[1])
    for change in _timeout(label, "expect_webhook", before.timeout_ms, after.timeout_ms):
        yield change if needs_a_delivery else _in_doubt(change, "it may see other deliveries")
    roles = [{check.role for check in own} for own in checks]
    is_read_later = "final_event" in roles[0] & roles[1] or "assertions" in roles[0] | roles[1]
    has_later_requests = any(step.index > after.index for step in new.scenario.requests)
    if (is_read_later or has_later_requests) and _differ(
        old.bound(before.awaited), new.bound(after.awaited)
    ):
        note = "the waiting may end at another delivery, which other checks then see"
        yield Change("unknown", "check", label, "expect_webhook", note=note)


def _in_doubt(change: Change, note: str) -> Change:
    return change._replace(effect="unknown", note=note, examples=())


def _timeout(step: str, block: str, before: int | None, after: int | None) -> Iterator[Change]:
    path = f"{block}.timeout_ms"
    if before == after:
        return
    if before is None or after is None:
        yield _change("unknown", step, path, before, after, "without it, the runner decides")
    else:
        instance = f"taking {min(before, after) + 1} ms"
        yield _bound(after < before, step, path, before, after, instance)


def stays_open(step: str, old: Stream, new: Stream, is_alone: bool) -> Iterator[Change]:
    """Yield the change of `stays_open_ms`. `is_alone` is true if nothing else reads the stream."""
    path, before, after = "expect_stream.stays_open_ms", old.stays_open_ms, new.stays_open_ms
    if before == after:
        return
    if before is None or after is None:
        yield _change("mixed", step, path, before, after, "without it, the stream must end")
    else:
        instance = f"closing after {max(before, after) - 1} ms"
        change = _bound(after > before, step, path, before, after, instance)
        yield change if is_alone else _in_doubt(change, "other checks may see other events")


def _polling(label: str, *steps: tuple[TestSide, Operation]) -> Iterator[Change]:
    (old, before), (new, after) = steps
    if not (before.repeat and after.repeat and before.repeat.until and after.repeat.until):
        return
    conditions = old.bound(before.repeat.until), new.bound(after.repeat.until)
    leaves = (
        node for tree in conditions for node in tree.nodes() if node.op not in ("member", "any")
    )
    lasts = all(leaf.op == "equals" and str(leaf.arg) in AT_REST for leaf in leaves)
    yield from _pace(label, before.repeat, after.repeat, lasts)
    ends_at_errors = any(holds(condition, MISSING) for condition in conditions)
    if _differ(*conditions) and (ends_at_errors or not all(_is_bare_poll(*s) for s in steps)):
        note = "polling may stop at another reply, which other checks then see"
        yield Change(
            "unknown", "opaque", label, "repeat.until", before.repeat.text, after.repeat.text, note
        )


def _pace(step: str, old: Repeat, new: Repeat, lasts: bool) -> Iterator[Change]:
    """Yield the changes in how often a step polls. `lasts` is true if it awaits a state of rest.

    Shorter pauses are not stricter: they may catch a faulty agent in a moment of being right.
    """
    if (before := old.max_attempts) != (after := new.max_attempts):
        instance = f"needing {min(before, after) + 1} attempts"
        yield _bound(after < before, step, "repeat.max_attempts", before, after, instance)
    growth = [each._replace(delay_ms=1).pause_ms(_LATE_ATTEMPT) for each in (old, new)]
    for key, was, now, is_sooner in (
        ("repeat.delay_ms", old.delay_ms, new.delay_ms, new.delay_ms < old.delay_ms),
        ("repeat.backoff", old.backoff, new.backoff, growth[1] < growth[0]),
    ):
        if was != now and lasts and not is_sooner:
            yield _change("weaker", step, key, was, now, "the agent has more time")
        elif was != now:
            yield _change("unknown", step, key, was, now, "other pauses may see other states")


def _differ(old: Assertion, new: Assertion) -> bool:
    changes = compare_clauses(None, "", Domain(), [*split(old)], [*split(new)])
    return any(change.effect != "equivalent" for change in changes)


def _is_bare_poll(side: TestSide, step: Step) -> bool:
    """Return whether nothing but the condition depends on when the polling stops."""
    is_last = step is side.steps[-1] and not side.scenario.final_checks
    return is_last and all(c.role in ("until", IMPLIED) for c in side.scenario.checks_about(step))


def _bound(is_tighter: bool, step: str, path: str, old: int, new: int, instance: str) -> Change:
    change = _change("stricter" if is_tighter else "weaker", step, path, old, new)
    return change._replace(examples=(f"{instance} {OUTCOMES[not is_tighter]}",))


def _change(effect: str, step: str, path: str, old: Json, new: Json, note: str = "") -> Change:
    was, now = (None if value is None else shown(value) for value in (old, new))
    return Change(effect, "check", step, path, was, now, note, at=tuple(path.split(".")))
