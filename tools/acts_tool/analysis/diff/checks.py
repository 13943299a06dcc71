"""Find the changes in what a test asks of each reply, wherever that is written."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from acts_tool.analysis.diff.alignment import Alignment, TestSide, match
from acts_tool.analysis.diff.changes import OUTCOMES, Change, shown
from acts_tool.analysis.diff.clauses import Clause, notation, path_text, place_name, split
from acts_tool.analysis.diff.steps import stays_open
from acts_tool.analysis.diff.strictness import Domain, compare_clauses
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.events import KINDS
from acts_tool.core.assertions.tree import IMPLIED, Assertion, all_of, any_of, member, negate
from acts_tool.core.types import ALL_KINDS, ANY, INTEGER, Type, array
from acts_tool.language.steps import (
    ERROR,
    Check,
    Client,
    Operation,
    Raw,
    RequestStep,
    Step,
    Stream,
    Webhook,
)
from acts_tool.protocol import wire
from acts_tool.protocol.wire import Aspect

_USUAL_STATUSES = (200, 204, 201, 202, 400, 401, 403, 404, 409, 415, 422, 500)
_EVENT = Type("an event", ALL_KINDS, oneofs=(KINDS,), others=ANY)
_DOMAINS: dict[Aspect, Domain] = {
    "status": Domain(INTEGER, False, favourites=_USUAL_STATUSES),
    "headers": Domain(wire.HEADERS, False),
    "delivery_headers": Domain(array(wire.HEADERS), False),
    "error": Domain(usual=ERROR),
    "duration_ms": Domain(INTEGER, False),
    "events": Domain(array(_EVENT), widest=array(ANY)),
}
_HEAD = ("status", "headers", "duration_ms")
_IS_STREAM = Assertion("type", "array")
_NOT_NEGATIVE = Assertion("gte", 0, written=IMPLIED)


class _Value(NamedTuple):
    """The part of a reply that checks are about. It is the same on both sides."""

    step: str | None
    name: str
    aspect: Aspect


_Clauses = dict[_Value, list[Clause]]
_Steps = tuple[tuple[TestSide, Step], tuple[TestSide, Step]]


def check_changes(alignment: Alignment) -> Iterator[Change]:
    """Yield the changes in a test's checks, with each reply's checks compared together."""
    old, new, _ = alignment
    for label, before, after in alignment.matched():
        steps = (old, before), (new, after)
        streams = _match_streams(steps)
        is_alone = before is old.steps[-1] and all(
            check.role == IMPLIED or check.subject.aspect in _HEAD
            for check in old.scenario.checks_about(before)
        )
        for first, second in streams.items():
            yield from stays_open(label, _streams(before)[first], _streams(after)[second], is_alone)
        yield from _outcome(label, steps)
        yield from _put_off(label, steps)
        is_in_order = all(first == second for first, second in streams.items())
        if is_in_order and _keys(old, before) == _keys(new, after):
            continue
        view, own = _view(steps), {second: second for second in streams.values()}
        clauses = _gather(old, before, view, streams), _gather(new, after, view, own)
        yield from _without_explained(list(_judged(*clauses)))
    yield from _judged(_on_values(old), _on_values(new))


def _keys(side: TestSide, step: Step) -> list[Hashable]:
    checks = side.scenario.checks_about(step)
    return [(check.subject[1:], side.bound(check.tree).key) for check in checks]


def _judged(old: _Clauses, new: _Clauses) -> Iterator[Change]:
    for value in {**old, **new}:
        domain = _DOMAINS.get(value.aspect, Domain())
        given = [*split(_NOT_NEGATIVE)] if value.aspect == "duration_ms" else []
        yield from compare_clauses(
            value.step, value.name, domain, old[value] + given, new[value] + given
        )


def _without_explained(changes: list[Change]) -> list[Change]:
    """Drop the changes to implied checks that a written change already explains."""
    written = [change for change in changes if change.old or change.new]
    ways = [way for way in ("stricter", "weaker") if not any(c.may_be(way) for c in written)]
    return [c for c in changes if c in written or any(map(c.may_be, ways))]


def _outcome(label: str, steps: _Steps) -> Iterator[Change]:
    """Yield the changes in which kinds of answer a step takes, apart from its checks."""
    for way, (_, step), (side, other) in (("weaker", *steps), ("stricter", *steps[::-1])):
        if not (isinstance(step, RequestStep) and isinstance(other, RequestStep)):
            return
        is_by_body = not (step.expects_error or step.outcome.accepts_success)
        if is_by_body and other.expects_error and any(c.role == "body" for c in step.checks):
            note = "one side checks the error's body, the other has `expect_error`"
            yield Change("unknown", "opaque", label, "expect_error", note=note)
        elif isinstance(other, Raw) and step.needs_json and not other.needs_json:
            checks = side.scenario.checks_about(other)
            if all(holds(c.tree, "text") for c in checks if c.subject.aspect not in _HEAD):
                example = f"a reply that is not JSON {OUTCOMES[way == 'weaker']}"
                yield Change(way, "check", label, "body", examples=(example,))


def _put_off(label: str, steps: _Steps) -> Iterator[Change]:
    """Yield a doubt if a check on a reply may have moved behind a step that can end in a skip."""

    def early_and_late(side: TestSide, step: Step) -> tuple[set[Hashable], set[Hashable]]:
        skip = next((index for index in side.skip_points if index > step.index), None)
        early, late = set[Hashable](), set[Hashable]()
        for check in side.scenario.checks_about(step) if skip else ():
            written_in = int(check.at[1]) if check.at[:1] == ("steps",) else len(side.steps)
            (late if skip and written_in >= skip else early).add(side.bound(check.tree).key)
        return early, late

    (was_early, was_late), (early, late) = (early_and_late(*each) for each in steps)
    if was_early - early and late - was_late:
        note = "a check now comes after a step at which a runner may skip the test"
        yield Change("unknown", "check", label, "", note=note)


def _view(steps: _Steps) -> Aspect:
    """Return the part of the reply that holds its `body` on both sides."""
    checks = [side.scenario.checks_about(step) for side, step in steps]
    if all(any(c.subject.aspect == "events" and c.role == IMPLIED for c in it) for it in checks):
        return "events"
    is_open = any(check.subject.aspect == "response" for each in checks for check in each)
    return "response" if is_open else "body"


def _streams(step: Step) -> tuple[Stream, ...]:
    return step.streams if isinstance(step, RequestStep) else ()


def _match_streams(steps: _Steps) -> dict[int, int]:
    """Pair the concurrent streams of two steps, whatever their order."""

    if len(_streams(steps[0][1])) == len(_streams(steps[1][1])) == 1:
        return {0: 0}

    def plans(side: TestSide, step: Step) -> list[tuple[Stream, Hashable]]:
        own: dict[int | None, set[Hashable]] = defaultdict(set)
        for check in side.scenario.checks_about(step):
            if check.subject.part is not None:
                own[check.subject.part].add(side.bound(check.tree).key)
        return [(stream, frozenset(own[part])) for part, stream in enumerate(_streams(step))]

    return match(
        plans(*steps[0]),
        plans(*steps[1]),
        lambda plan: (plan[1], plan[0].disconnect_after, plan[0].stays_open_ms),
        lambda plan: (plan[0].disconnect_after,),
        lambda _: True,
    )


def _gather(side: TestSide, step: Step, view: Aspect, streams: dict[int, int]) -> _Clauses:
    """Return the clauses on a step's reply. `streams` has each stream's new number."""
    found: _Clauses = defaultdict(list)
    for check in side.scenario.checks_about(step):
        _, aspect, part = check.subject
        clauses = _clauses(side, step, check)
        if aspect == "body" and view != "body":
            aspect, clauses = view, [_on_first_event(clause, view) for clause in clauses]
        names = [str(aspect)]
        if aspect == "ack":
            names = [f"uplink[{part}].ack"]
        elif isinstance(step, Client | Webhook) and aspect in ("body", "events"):
            names = ["parsed" if isinstance(step, Client) else "deliveries"]
        elif aspect == "events" and len(streams) > 1:
            names = [f"streams[{n}].events" for own, n in streams.items() if part in (None, own)]
        for name in names:
            found[_Value(side.labels[step.index], name, aspect)] += clauses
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
    found: _Clauses = defaultdict(list)
    for check in side.scenario.checks:
        if check.subject.step is None:
            name = str(side.filled(check.source))
            found[_Value(None, name, "value")] += split(side.bound(check.tree))
    return found


def _clauses(side: TestSide, step: Step, check: Check) -> list[Clause]:
    """Split a check. One that is not written as an assertion is shown under its own key."""
    key = text = ""
    if check.role == "capture":
        key, text = f"capture.{check.name}", path_text(check.path)
    elif check.role == "until" and isinstance(step, Operation) and step.repeat:
        key, text = "repeat.until", step.repeat.text
    elif check.subject.aspect == "error" and not check.path:
        key, text = "expect_error", "an error"
    elif check.role == check.match.written != IMPLIED:
        arg = check.match.arg
        key, text = check.role, arg if isinstance(arg, str) else str(shown(arg))
    return [clause._replace(key=key, text=text) for clause in split(side.bound(check.tree))]
