"""Find the changes in what a test asks of each reply, wherever that is written."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from acts_tool.analysis.diff.alignment import Alignment, StepSide, TestSide, match
from acts_tool.analysis.diff.changes import OUTCOMES, Change, shown
from acts_tool.analysis.diff.notation import notation
from acts_tool.analysis.diff.strictness import Clause, Domain, compare_clauses, place_name, split
from acts_tool.analysis.diff.timing import limit_changes
from acts_tool.core.assertions.describe import path_text
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.events import KINDS
from acts_tool.core.assertions.tree import IMPLIED, Assertion, all_of, any_of, member, negate
from acts_tool.core.types import ALL_KINDS, ANY, INTEGER, Type, array
from acts_tool.core.values import grouped
from acts_tool.language import steps
from acts_tool.protocol import wire
from acts_tool.protocol.wire import Aspect

_USUAL_STATUSES = (200, 204, 201, 202, 400, 401, 403, 404, 409, 415, 422, 500)
_EVENT = Type("an event", ALL_KINDS, oneofs=(KINDS,), others=ANY)
_DOMAINS: dict[Aspect, Domain] = {
    "status": Domain(INTEGER, False, favourites=_USUAL_STATUSES),
    "headers": Domain(wire.HEADERS, False),
    "delivery_headers": Domain(array(wire.HEADERS), False),
    "error": Domain(usual=steps.ERROR),
    "duration_ms": Domain(INTEGER, False),
    "events": Domain(array(_EVENT), widest=array(ANY)),
}
_BESIDE_BODY = ("status", "headers", "duration_ms")
_IS_STREAM = Assertion("type", "array")
_NOT_NEGATIVE = Assertion("gte", 0, written=IMPLIED)


class _Value(NamedTuple):
    """The part of a reply that checks are about. It is the same on both sides."""

    step: str | None
    name: str
    aspect: Aspect


class _Plan(NamedTuple):
    part: int
    stream: steps.Stream
    checks: Hashable


_Clauses = dict[_Value, list[Clause]]


def check_changes(alignment: Alignment) -> Iterator[Change]:
    """Yield the changes in a test's checks, with each reply's checks compared together."""
    for old, new in alignment.pairs:
        streams = _match_streams(old, new)
        yield from _open_streams(old, new, streams)
        yield from _newly_accepted(old, new, "weaker")
        yield from _newly_accepted(new, old, "stricter")
        (was_early, was_late), (early, late) = _around_skip(old), _around_skip(new)
        if was_early - early and late - was_late:
            note = "a check now comes after a step at which a runner may skip the test"
            yield Change("unknown", "check", new.label, note=note)
        was, now = ([(c.subject[1:], c.tree.key) for c in side.checks] for side in (old, new))
        if was != now or any(first != second for first, second in streams.items()):
            view, own = _view(old, new), {second: second for second in streams.values()}
            changes = _compared(_on_reply(old, view, streams), _on_reply(new, view, own))
            yield from _without_explained(list(changes))
    yield from _compared(_on_values(alignment.old), _on_values(alignment.new))


def _compared(old: _Clauses, new: _Clauses) -> Iterator[Change]:
    for value in {**old, **new}:
        domain = _DOMAINS.get(value.aspect, Domain())
        given = [*split(_NOT_NEGATIVE)] if value.aspect == "duration_ms" else []
        for change in compare_clauses(old[value] + given, new[value] + given, domain, value.name):
            yield change._replace(step=value.step)


def _without_explained(changes: list[Change]) -> list[Change]:
    """Drop the changes to implied checks that a written change already explains."""
    written = [change for change in changes if change.old or change.new]
    ways = [way for way in ("stricter", "weaker") if not any(c.may_be(way) for c in written)]
    return [c for c in changes if c in written or any(map(c.may_be, ways))]


def _open_streams(old: StepSide, new: StepSide, streams: dict[int, int]) -> Iterator[Change]:
    """Yield the changes in how long each stream must stay open."""
    is_read = any(c.role != IMPLIED and c.subject.aspect not in _BESIDE_BODY for c in old.checks)
    is_alone = old.step is old.test.steps[-1] and not is_read
    doubt = "" if is_alone else "other checks may see other events"
    for first, second in streams.items():
        was, now = old.streams[first].stays_open_ms, new.streams[second].stays_open_ms
        yield from limit_changes(new.label, "expect_stream.stays_open_ms", was, now, doubt)


def _newly_accepted(first: StepSide, second: StepSide, effect: str) -> Iterator[Change]:
    """Yield a change if the second step takes other kinds of answer, whatever its checks."""
    step, other = first.step, second.step
    if not (isinstance(step, steps.RequestStep) and isinstance(other, steps.RequestStep)):
        return
    is_by_body = not (step.expects_error or step.outcome.accepts_success)
    if is_by_body and other.expects_error and any(c.role == "body" for c in step.checks):
        note = "one side checks the error's body, the other has `expect_error`"
        yield Change("unknown", "opaque", first.label, "expect_error", note=note)
    elif isinstance(other, steps.Raw) and step.needs_json and not other.needs_json:
        checks = second.test.scenario.checks_about(other)
        if all(holds(c.tree, "text") for c in checks if c.subject.aspect not in _BESIDE_BODY):
            example = f"a reply that is not JSON {OUTCOMES[effect]}"
            yield Change(effect, "check", first.label, "body", examples=(example,))


def _around_skip(side: StepSide) -> tuple[set[Hashable], set[Hashable]]:
    """Return the checks on a reply before, and behind, the next step that can end in a skip."""
    skip = next((index for index in side.test.skip_points if index > side.step.index), None)
    early, late = set[Hashable](), set[Hashable]()
    for check in side.checks if skip else ():
        written_in = int(check.at[1]) if check.at[:1] == ("steps",) else len(side.test.steps)
        (late if skip and written_in >= skip else early).add(check.tree.key)
    return early, late


def _view(*sides: StepSide) -> Aspect:
    """Return the part of the reply that holds its `body` on both sides."""
    made = [{(check.subject.aspect, check.role) for check in side.checks} for side in sides]
    if all(("events", IMPLIED) in each for each in made):
        return "events"
    return "response" if any("response" in dict(each) for each in made) else "body"


def _match_streams(old: StepSide, new: StepSide) -> dict[int, int]:
    """Return the new number of each of a step's concurrent streams, whatever their order."""

    def plans(side: StepSide) -> list[_Plan]:
        own = grouped(side.checks, lambda check: check.subject.part)
        keys = {part: frozenset(check.tree.key for check in own[part]) for part in own}
        return [_Plan(part, stream, keys.get(part)) for part, stream in enumerate(side.streams)]

    pairs, _, _ = match(
        plans(old),
        plans(new),
        lambda plan: (plan.checks, plan.stream.disconnect_after, plan.stream.stays_open_ms),
        lambda plan: (plan.stream.disconnect_after,),
        lambda _: True,
    )
    return {first.part: second.part for first, second in pairs}


def _on_reply(side: StepSide, view: Aspect, streams: dict[int, int]) -> _Clauses:
    """Return the clauses on a step's reply. `streams` has each stream's new number."""
    found: _Clauses = defaultdict(list)
    for check in side.checks:
        _, aspect, part = check.subject
        clauses = _clauses(side.step, check)
        if aspect == "body" and view != "body":
            aspect, clauses = view, [_on_first_event(clause, view) for clause in clauses]
        names = [str(aspect)]
        if aspect == "ack":
            names = [f"uplink[{part}].ack"]
        elif isinstance(side.step, steps.Client | steps.Webhook) and aspect in ("body", "events"):
            names = ["parsed" if isinstance(side.step, steps.Client) else "deliveries"]
        elif aspect == "events" and len(streams) > 1:
            names = [f"streams[{n}].events" for own, n in streams.items() if part in (None, own)]
        for name in names:
            found[_Value(side.label, name, aspect)] += clauses
    return found


def _on_first_event(clause: Clause, view: Aspect) -> Clause:
    """Return a clause on a stream's `body` as a clause on its first event."""
    first = member(0, clause.tree)
    if view == "events":
        return clause._replace(path=(0, *clause.path), tree=first)
    either = any_of(all_of(_IS_STREAM, first), all_of(negate(_IS_STREAM), clause.tree))
    key = clause.key or place_name("body", clause.path)
    return Clause((), either, either, key, clause.text or notation([clause.leaf]))


def _on_values(side: TestSide) -> _Clauses:
    """Return the clauses of the `assertions` whose source is no step's reply."""
    found: _Clauses = defaultdict(list)
    for check in side.scenario.checks:
        if check.subject.step is None:
            name = str(side.filled(check.source))
            found[_Value(None, name, "value")] += split(side.bound(check.tree))
    return found


def _clauses(step: steps.Step, check: steps.Check) -> list[Clause]:
    """Split a check. One that is not written as an assertion is shown under its own key."""
    key = text = ""
    if check.role == "capture":
        key, text = f"capture.{check.name}", path_text(check.path)
    elif check.role == "until" and isinstance(step, steps.Operation) and step.repeat:
        key, text = "repeat.until", step.repeat.text
    elif check.subject.aspect == "error" and not check.path:
        key, text = "expect_error", "an error"
    elif check.role == check.match.written != IMPLIED:
        arg = check.match.arg
        key, text = check.role, arg if isinstance(arg, str) else str(shown(arg))
    return [clause._replace(key=key, text=text) for clause in split(check.tree)]
