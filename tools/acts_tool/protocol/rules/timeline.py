"""A task's timeline, its times and the order of a list, from A2A 1.1."""

from collections.abc import Iterator

from acts_tool.core.assertions.tree import Assertion, all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import KeyPath
from acts_tool.core.wording import code
from acts_tool.protocol.actions import EVENTFUL, GET, LIST, SEND, STREAM, WITH_TASK
from acts_tool.protocol.rule import RuleContext, draft_rule
from acts_tool.protocol.rules.generations import Order, compared, order_in_reply
from acts_tool.protocol.rules.lists import exact_matches
from acts_tool.protocol.rules.tasks import UTC, each_lacks
from acts_tool.protocol.statements import AllowedReply, Prediction, Strength
from acts_tool.protocol.states import ANY_STATE, TERMINAL, english
from acts_tool.protocol.trees import (
    ABSENT,
    STATE,
    artifact_places,
    aspect_of,
    at_least,
    at_most,
    equals,
    has,
    in_states,
    on_task,
    one_of,
    task_place,
    wherever,
)

_LIMITS = {
    SEND: "send.timeline-capped",
    STREAM: "send.timeline-capped",
    GET: "get.timeline-capped",
    LIST: "list.timeline-capped",
}
_ENTRIES = ("timeline", WILDCARD)


@draft_rule(
    *_LIMITS,
    about="timeline history",
    requirements=[
        *_LIMITS.values(),
        *("timeline.zero-omits", "timeline.populated", "history.still-served"),
    ],
)
def timeline_is_capped(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action, aspect = s.action, aspect_of(s.action)
    limit = action.number(*action.history_path[:-1], "timelineLength")
    is_read = action.operation == GET and s.is_own
    if limit is not None and limit >= 0:
        why = f"`timelineLength: {limit}` allows no more entries than that"
        tree = on_task(action, ("timeline",), at_most(limit))
        yield Prediction(_LIMITS[action.operation or ""], aspect, tree, why)
    if limit == 0:
        why = "with `timelineLength: 0`, `timeline` should be left out"
        tree = each_lacks(s, ("timeline",))
        yield Prediction("timeline.zero-omits", aspect, tree, why, strength="should")
        why = "leaving out an empty `timeline` is only recommended"
        tree = wherever(task_place(action), member("timeline", at_most(0)))
        yield AllowedReply("timeline.zero-omits", aspect, tree, why)
    elif is_read:
        why = "a task should have a timeline, which only `timelineLength` cuts short"
        tree = member("timeline", at_least(1))
        yield Prediction("timeline.populated", aspect, tree, why, strength="should")
    why = "a timeline is only recommended, and an agent may cut it shorter than was asked"
    yield AllowedReply("timeline.populated", aspect, each_lacks(s, ("timeline",)), why)
    if is_read and not action.has("historyLength"):
        why = "agents of 1.1 still fill `history`, which only `historyLength` cuts short"
        tree = member("history", at_least(1))
        yield Prediction("history.still-served", aspect, tree, why, strength="likely")


@draft_rule(
    *(*WITH_TASK, LIST),
    about="timeline",
    requirements=["timeline.entry-kinds", "timeline.ordered", "timeline.most-recent"],
)
def timeline_tells_what_happened(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action, aspect, task = s.action, aspect_of(s.action), s.task

    def on_entries(path: KeyPath, inner: Assertion) -> Assertion:
        return on_task(action, (*_ENTRIES, *path), inner)

    why = "a timeline's messages are the client's, and the agent's stand in its statuses"
    roles = (("message", "role"), "ROLE_USER"), (("status", "message", "role"), "ROLE_AGENT")
    tree = all_of(*(on_entries(path, equals(role)) for path, role in roles))
    yield Prediction("timeline.entry-kinds", aspect, tree, why)
    why = "each entry has the generation that it gave the task, which is 1 or more"
    tree = on_entries((), member("generation", Assertion("gte", 1)))
    yield Prediction("timeline.ordered", aspect, tree, why)
    why = "entries stand oldest first, so only the last can end the task"
    not_ended = wherever((0, *STATE), negate(in_states(TERMINAL)))
    rising = (wherever((i, "generation"), Assertion("gt", i)) for i in range(1, 4))
    tree = on_task(action, ("timeline",), all_of(any_of(at_most(1), not_ended), *rising))
    yield Prediction("timeline.ordered", aspect, tree, why, strength="assumed")
    if action.operation not in (SEND, GET) or not s.behavior or action.overlaps:
        return
    why = "other changes add to the generation too, so those of entries have gaps"
    tree = on_task(action, ("timeline", 1, "generation"), Assertion("gte", 10))
    yield AllowedReply("timeline.ordered", aspect, tree, why)
    if (passed := task.passed | s.reachable.states) != ANY_STATE:
        why = f"the task is never in another state than {english(passed)}"
        yield Prediction(None, aspect, on_entries(STATE, in_states(passed)), why, s.cause)
    texts = [send.first_text for send in (*task.sends, action) if send.has("message")]
    if task.knows_configs and texts and all(texts):
        why = "a timeline holds only the messages that the task accepted"
        tree = on_entries(("message", "parts", 0, "text"), one_of(texts))
        yield Prediction("timeline.entry-kinds", aspect, tree, why, s.cause, "assumed")
    if s.shown.rests_in and (s.shown.is_settled or action.blocks):
        why = f"the last entry is the latest, which leaves the task {english(s.shown.rests_in)}"
        last = any_of(at_most(0), along((-1, *STATE), in_states(s.shown.rests_in)))
        tree = on_task(action, ("timeline",), last)
        strength: Strength = "assumed" if s.shown.rests_in <= TERMINAL else "likely"
        yield Prediction("timeline.most-recent", aspect, tree, why, s.cause, strength)


@draft_rule(
    *(*WITH_TASK, LIST),
    about="timestamp createdAt updatedAt",
    requirements=[
        "time.on-entries-and-events",
        "time.updated-at",
        "time.created-at",
        "time.iso-utc",
    ],
)
def changes_have_times(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action, aspect, task = s.action, aspect_of(s.action), task_place(s.action)
    if s.may_be_older_delivery:
        return
    timed, updated = [(*task, *_ENTRIES)], [task, *artifact_places(action)]
    if action.operation in EVENTFUL:
        timed += [(WILDCARD, "statusUpdate"), (WILDCARD, "messageUpdate")]
    for requirement, key, places in (
        ("time.on-entries-and-events", "timestamp", timed),
        ("time.updated-at", "updatedAt", updated),
        ("time.created-at", "createdAt", [task]),
    ):
        is_optional = key != "timestamp"
        owners = "A2A recommends" if is_optional else "each entry and each update has"
        tree = all_of(*(wherever(place, has(key)) for place in places))
        strength: Strength = "should" if is_optional else "must"
        yield Prediction(requirement, aspect, tree, f"{owners} {code(key)}", strength=strength)
        tree = all_of(*(wherever((*place, key), UTC) for place in places))
        yield Prediction("time.iso-utc", aspect, tree, "a time is ISO 8601 in UTC, and ends in `Z`")
        if is_optional:
            tree = all_of(*(wherever(place, member(key, ABSENT)) for place in places))
            yield AllowedReply(requirement, aspect, tree, f"{code(key)} is only recommended")


@draft_rule(
    *(SEND, GET),
    about="createdAt updatedAt",
    requirements=["time.created-at", "time.updated-at-rises"],
)
def times_follow_the_task(s: RuleContext) -> Iterator[Prediction]:
    for symbol, reading in s.task.readings_of("createdAt"):
        tree = on_task(s.action, ("createdAt",), compared("unchanged", symbol))
        why = "`createdAt` never changes"
        yield Prediction("time.created-at", "body", tree, why, reading.taken_by, "assumed")
    for symbol, reading in s.task.readings_of("updatedAt"):
        order, cause = order_in_reply(s, reading), reading.taken_by
        if order in ("same", "higher"):
            state: Order = "unchanged" if order == "same" else "changed"
            why = f"`updatedAt` is the time of the last change, and the task is {state} since then"
            tree = on_task(s.action, ("updatedAt",), compared(state, symbol))
            yield Prediction("time.updated-at-rises", "body", tree, why, cause, "likely")


@draft_rule(LIST, about="id state", requirements=["list.created-order", "list.any-order"])
def latest_made_should_come_first(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    ordered = sorted(exact_matches(s), key=lambda task: -task.key)
    if not ordered[1:] or any(task.origin.is_background for task in ordered):
        return
    for position, task in enumerate(ordered[:5]):
        others = negate(one_of(other.id for other in ordered if other is not task and other.id))
        is_own = all_of(member("id", others), along(STATE, in_states(task.reachable.states)))
        why = f"the task made last should come first, so number {position + 1} is that of "
        tree, cause = wherever(("tasks", position), is_own), task.origin
        yield Prediction("list.created-order", "body", tree, why + cause.name, cause, "should")
        why = "the order of a list is only recommended"
        yield AllowedReply("list.any-order", "body", along(("tasks", 0), is_own), why)
