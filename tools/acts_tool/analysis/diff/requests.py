"""Find the changes in what a test sends, and in what order."""

import re
from collections.abc import Container, Iterable, Iterator

from acts_tool.analysis.diff.alignment import Alignment, StepSide, TestSide
from acts_tool.analysis.diff.changes import STEP_ADDED, STEP_REMOVED, Change, shown, value_changes
from acts_tool.analysis.diff.notation import notation
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.values import MISSING, Json, KeyPath, descendants, lookup
from acts_tool.language import steps
from acts_tool.language.behaviors import STANDARD, picked_by, prefix_of
from acts_tool.language.scenario import UUID
from acts_tool.language.vocabulary import STEP_KINDS

_PLAIN_WORD = re.compile(r"-|\(?(?!tck-)[A-Za-z0-9][A-Za-z0-9'-]{0,24}\)?[.,:;!?]?")


def request_changes(alignment: Alignment, behaviors: Iterable[str]) -> Iterator[Change]:
    """Yield the changes in what a test sends. `behaviors` has the prefixes of its corpus."""
    yield from _sequence(alignment)
    for before, after in alignment.pairs:
        label, old, new = after.label, _request(before), _request(after)
        if type(before.step) is not type(after.step):
            yield Change("different", "request", label, "", _title(before.step), _title(after.step))
        elif isinstance(after.step, steps.Webhook):
            note = "other deliveries may count"
            yield from value_changes("unknown", "check", label, old, new, note)
        else:
            for change in value_changes("different", "request", label, old, new):
                was, now = lookup(old, change.at), lookup(new, change.at)
                if _is_plain_text(old, change.at) and _is_rewording(alignment, was, now, behaviors):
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
    actions = (each.filled([*map(steps.action_of, each.steps)]) for each in (side, alignment.new))
    sent, now_sent = (list(descendants(each)) for each in actions)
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
    step, action = side.step, steps.action_of(side.step)
    action.pop("timeout_ms", None)
    if isinstance(step, steps.RequestStep):
        ends = sorted(s.disconnect_after for s in step.streams if s.disconnect_after is not None)
        action["streams"] = len(step.streams)
        action["disconnect_after"] = ends[0] if len(ends) == 1 else ends
    if isinstance(step, steps.Operation):
        action["repeat"] = step.repeat is not None
    filled = side.test.filled(action)
    if isinstance(step, steps.Live):
        for sent, request in zip(filled["live"]["uplink"], step.uplink, strict=True):
            if request.after_event:
                sent["after_event"] = notation([side.test.bound(request.after_event)])
    return filled


def _sequence(alignment: Alignment) -> Iterator[Change]:
    """Yield the steps that were removed, added or reordered. Assertion steps have no order."""
    old, new, pairs = alignment
    moves = {before.step.index: after.step.index for before, after in pairs}
    was, now = ([s for s in side.steps if not isinstance(s, steps.Assert)] for side in (old, new))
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


def _lone_step(
    side: TestSide, step: steps.Step, if_only_a_check: str, matched: Container[int]
) -> Change:
    """Return the change for a step that only one side has.

    A step that starts after all the matched ones have ended cannot alter their replies.
    """
    label = side.labels[step.index]
    acting = [s for s in side.steps if s.index in matched and not isinstance(s, steps.Assert)]
    is_last = not any(other.is_background or other.index > step.index for other in acting)
    if isinstance(step, steps.Webhook) and is_last:
        return Change(if_only_a_check, "check", label)
    if isinstance(step, steps.Unreadable):
        return Change("unknown", "opaque", label)
    has_later_checks = side.scenario.final_checks or isinstance(side.steps[-1], steps.Assert)
    is_last &= not (has_later_checks and step.index in side.skip_points)
    return Change("different", "request", label, harmless=is_last)


def _title(step: steps.Step) -> str:
    if isinstance(step, steps.Operation):
        return step.invocation.operation
    if isinstance(step, steps.Raw):
        return f"raw {step.request.method} {step.request.path}"
    return next((kind for kind in STEP_KINDS if kind in step.keys), "a step of no kind")
