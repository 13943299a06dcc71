"""What changed in the requests that a test makes, and in their order."""

from collections.abc import Iterator

from acts_tool.analysis.diff.alignment import Alignment
from acts_tool.analysis.diff.changes import STEP_ADDED, STEP_REMOVED, Change, shown, value_changes
from acts_tool.analysis.diff.notation import notation
from acts_tool.analysis.diff.symbols import Side
from acts_tool.core.values import Json
from acts_tool.language.scenario import action_of
from acts_tool.language.steps import (
    Assert,
    Client,
    Live,
    Operation,
    Raw,
    RequestStep,
    Step,
    Unreadable,
    Webhook,
)


def request_changes(alignment: Alignment) -> Iterator[Change]:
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
        else:
            yield from value_changes("different", "request", label, old, new)


def _request(side: Side, step: Step) -> Json:
    """The step's action, without the limits on time, which `timing` can put in order."""
    action = action_of(step)
    action.pop("timeout_ms", None)
    if isinstance(step, RequestStep):
        hang_ups = (stream.disconnect_after for stream in step.streams)
        action["streams"] = len(step.streams)
        action["disconnect_after"] = sorted(count for count in hang_ups if count is not None)
    if isinstance(step, Operation):
        action["repeat"] = step.repeat is not None
    filled = side.filled(action)
    if isinstance(step, Live):
        for sent, request in zip(filled["live"]["uplink"], step.uplink, strict=True):
            if request.after_event:
                sent["after_event"] = notation([side.bound(request.after_event)])
    return filled


def _sequence(alignment: Alignment) -> Iterator[Change]:
    """Steps that were removed, added or reordered. An assertion step could stand anywhere."""
    old, new, pairs = alignment
    before, after = ([s for s in side.steps if not isinstance(s, Assert)] for side in (old, new))
    kept = set(pairs.values())
    for step in before:
        if step.index not in pairs:
            yield _lone_step(old, step, "weaker")._replace(old=_title(step), note=STEP_REMOVED)
    for step in after:
        if step.index not in kept:
            yield _lone_step(new, step, "stricter")._replace(new=_title(step), note=STEP_ADDED)
    order = [pairs[step.index] for step in before if step.index in pairs]
    if order != sorted(order):
        was, now = (shown([new.labels[i] for i in each]) for each in (order, sorted(order)))
        yield Change("different", "request", None, "steps", was, now, "in another order")


def _lone_step(side: Side, step: Step, if_only_a_check: str) -> Change:
    label = side.labels[step.index]
    if isinstance(step, Webhook):
        return Change(if_only_a_check, "check", label, "")
    if isinstance(step, Unreadable):
        return Change("unknown", "opaque", label, "")
    return Change("different", "request", label, "")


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
