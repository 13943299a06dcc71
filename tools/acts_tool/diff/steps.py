"""What changed in the requests that a test makes, and in what it asks of the replies."""

from collections.abc import Iterator

from acts_tool.assertions.tree import EXISTS, Assertion, all_of
from acts_tool.diff import checks, timing
from acts_tool.diff.alignment import Alignment, Side
from acts_tool.diff.changes import STEP_ADDED, STEP_REMOVED, Change, shown, value_changes
from acts_tool.diff.checks import Checks
from acts_tool.diff.judge import Subject, judge
from acts_tool.diff.matching import match
from acts_tool.diff.outline import request_of
from acts_tool.language.calls import Call
from acts_tool.language.model import Step
from acts_tool.values import Json, frozen, same

_ABSENT = Assertion("absent", True)


def step_changes(alignment: Alignment) -> Iterator[Change]:
    yield from _sequence(alignment)
    old, new = Checks(alignment.old), Checks(alignment.new)
    for label, before, after in alignment.matched():
        yield from _request(alignment, label, before, after)
        yield from _outcome(label, old, new, before, after)
        yield from _streams(label, old, new, before, after)
        yield from timing.limits(label, before.data, after.data)
        yield from _polling(label, old, new, before, after)

    def is_text(template: str) -> bool:
        return old.is_text(template) or new.is_text(template)

    shared = {None, *(label for label, _, _ in alignment.matched())}
    for subject in {**old.trees, **new.trees}:
        trees = old.trees[subject], new.trees[subject]
        is_same = [tree.key for tree in trees[0]] == [tree.key for tree in trees[1]]
        if not is_same and subject.step in shared:
            yield from judge(subject, *trees, is_text)
    broken = old.unparsed(), new.unparsed()
    for step in {**broken[0], **broken[1]}:
        note = "a path or a condition here is not valid"
        yield from value_changes("unknown", "opaque", step, broken[0][step], broken[1][step], note)
    note = "this is neither a variable nor a capture of an earlier step"
    yield from value_changes("unknown", "opaque", None, old.names.doubts, new.names.doubts, note)


def _sequence(alignment: Alignment) -> Iterator[Change]:
    """Steps that were removed, added or reordered."""
    old, new, pairs = alignment
    kept = set(pairs.values())
    for step in old.actions:
        if step.index not in pairs:
            yield _lone_step(old, step, "weaker")._replace(old=_title(step), note=STEP_REMOVED)
    for step in new.actions:
        if step.index not in kept:
            yield _lone_step(new, step, "stricter")._replace(new=_title(step), note=STEP_ADDED)
    order = [pairs[step.index] for step in old.actions if step.index in pairs]
    if order != sorted(order):
        before, after = (
            shown([new.names.labels[index] for index in each]) for each in (order, sorted(order))
        )
        yield Change("different", "request", None, "steps", before, after, "in another order")


def _lone_step(side: Side, step: Step, if_only_a_check: str) -> Change:
    label = side.names.labels[step.index]
    if step.kind == "expect_webhook":
        return Change(if_only_a_check, "check", label, "")
    if step.kind is None:
        return Change("unknown", "opaque", label, "")
    return Change("different", "request", label, "")


def _title(step: Step) -> str:
    raw = step.data.get("raw", {})
    words = [step.data.get("operation", step.kind), raw.get("method"), raw.get("path")]
    return " ".join(filter(None, words)) or "a step of no kind"


def _request(alignment: Alignment, label: str, before: Step, after: Step) -> list[Change]:
    requests, awaited = [], []
    for side, step in ((alignment.old, before), (alignment.new, after)):
        data, names = side.outlines[step.index].data, side.names
        requests.append(names.resolved(request_of(data, names.version), step.index))
        if "expect_webhook" in data:
            task = names.resolved(data["expect_webhook"].get("task_id"), step.index)
            awaited.append({"task_id": task, "delay_ms": data.get("delay_ms", 0)})
    if len(awaited) == 2:
        note = "other deliveries may count"
        return value_changes("unknown", "check", label, awaited[0], awaited[1], note)
    if before.kind != after.kind:
        return [Change("different", "request", label, "", _title(before), _title(after))]
    return value_changes("different", "request", label, requests[0], requests[1])


def _outcome(label: str, old: Checks, new: Checks, before: Step, after: Step) -> Iterator[Change]:
    """Write out what one side leaves unsaid about success or failure, if the other says it."""
    status, error = checks.status(label), checks.error(label)
    sides = [(old, old.sites.calls[before.index]), (new, new.sites.calls[after.index])]
    for (side, call), (_, other) in (sides, sides[::-1]):
        if "expect_error" in call.step.data or not call.is_sent:
            continue
        if call.step.kind == "operation" and _has_status(other) and not _has_status(call):
            side.trees[status].append(checks.SUCCESS)
        if "expect_error" not in other.step.data:
            continue
        if not call.accepts_error:
            side.trees[error].append(_ABSENT)
        elif not call.accepts_success:
            side.trees[error].append(EXISTS)
            if "body" in call.step.data.get("expect", ()):
                note = "one side checks the error's body, the other has `expect_error`"
                yield Change("unknown", "opaque", label, "expect_error", note=note)


def _has_status(call: Call) -> bool:
    return "status" in call.step.data.get("expect", ())


def _plans(side: Checks, step: Step) -> list[tuple[Json, list[Assertion]]]:
    """For each stream of a step: its keys, and its assertions with those that all share."""
    block, at = step.data.get("expect_stream"), (*step.at, "expect_stream")
    if block is None:
        return [({}, [])]
    common = [side.streams[at]]
    return [
        (block | plan, [*common, side.streams[*at, "streams", index]])
        for index, plan in enumerate(block.get("streams", ()))
    ] or [(block, common)]


def _streams(label: str, old: Checks, new: Checks, before: Step, after: Step) -> Iterator[Change]:
    had, has = ("expect_stream" in step.data for step in (before, after))
    if not (had or has):
        return
    if had != has:
        was, now = ("a stream" if side else None for side in (had, has))
        yield Change("stricter" if has else "weaker", "check", label, "expect_stream", was, now)
    olds, news = _plans(old, before), _plans(new, after)
    pairs = match(
        olds,
        news,
        lambda plan: (
            frozenset(tree.key for tree in plan[1]),
            frozen([plan[0].get(key) for key in ("disconnect_after", "stays_open_ms")]),
        ),
        lambda plan: (plan[0].get("disconnect_after"),),
        lambda _: True,
    )
    for first, second in pairs.items():
        name = "events" if len(news) == 1 else f"streams[{second}].events"
        old.trees[checks.events(label, name)] += olds[first][1]
        new.trees[checks.events(label, name)] += news[second][1]
        yield from timing.stays_open(label, olds[first][0], news[second][0])


def _polling(label: str, old: Checks, new: Checks, before: Step, after: Step) -> Iterator[Change]:
    conditions = old.until.get(before.index), new.until.get(after.index)
    if "repeat" in before.data and "repeat" in after.data:
        awaited = all_of(*(until or EXISTS for until in conditions))
        yield from timing.patience(label, before.data["repeat"], after.data["repeat"], awaited)
    if conditions[0] is None or conditions[1] is None:
        return
    found = judge(Subject(label, "until"), [conditions[0]], [conditions[1]], lambda _: False)
    if any(change.effect != "equivalent" for change in found) and not (
        _is_bare_poll(old, before) and _is_bare_poll(new, after)
    ):
        texts = (shown(step.data["repeat"]["until"]) for step in (before, after))
        note = "polling may stop at another reply, which other checks then see"
        yield Change("unknown", "opaque", label, "repeat.until", next(texts), next(texts), note)


def _is_bare_poll(side: Checks, step: Step) -> bool:
    """Whether nothing but the condition depends on when the polling stops."""
    is_last = step.index == len(side.names.labels) - 1 and "assertions" not in side.data
    return (
        is_last
        and step.data.keys().isdisjoint(("capture", "assertions"))
        and (same(step.data.get("expect", {}).get("body", {}), {}))
    )
