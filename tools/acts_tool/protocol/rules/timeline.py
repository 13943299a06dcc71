"""A task's timeline and the times of its changes, from A2A 1.1."""

from acts_tool.core.assertions.tree import Assertion, all_of, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.protocol import actions as op
from acts_tool.protocol import states, trees
from acts_tool.protocol.rule import RuleContext, Statements, cites, draft_rule
from acts_tool.protocol.rules.generations import IS_NUMBERED, Order, compared, order_in_reply
from acts_tool.protocol.rules.tasks import UTC, cap_length
from acts_tool.protocol.states import ANY_STATE, TERMINAL
from acts_tool.protocol.trees import at_least, at_most, equals, has, lacks, one_of, wherever

_ENTRIES = ("timeline", WILDCARD)


@cites("send.timeline-capped", "get.timeline-capped", "list.timeline-capped")
@cites("timeline.zero-omits", "timeline.populated", "history.still-served")
@draft_rule(*op.SENDS, op.GET, op.LIST, about="timeline history")
def timeline_is_capped(ctx: RuleContext) -> Statements:
    action, limit = ctx.action, ctx.action.number(*ctx.action.limit_path("timeline"))
    is_read = action.operation == op.GET and ctx.is_own
    if limit is not None and limit >= 0:
        yield from cap_length(ctx, "timeline", limit, "no more entries than that")
    if is_read and limit != 0:
        why = "a task should have a timeline, which only `timelineLength` cuts short"
        yield ctx.should("timeline.populated", member("timeline", at_least(1)), why)
    why = "a timeline is only recommended, and an agent may cut it shorter than was asked"
    yield ctx.may("timeline.populated", ctx.each_task(lacks("timeline")), why)
    if is_read and not action.has("historyLength"):
        why = "agents of 1.1 still fill `history`, which only `historyLength` cuts short"
        yield ctx.likely("history.still-served", member("history", at_least(1)), why)


@cites("timeline.entry-kinds", "timeline.ordered", "timeline.most-recent")
@draft_rule(*op.WITH_TASK, op.LIST, about="timeline")
def timeline_tells_what_happened(ctx: RuleContext) -> Statements:
    action, task, rests_in = ctx.action, ctx.task, ctx.shown.rests_in
    why = "a timeline's messages are the client's, and the agent's stand in its statuses"
    users = ctx.on_task((*_ENTRIES, "message", "role"), equals("ROLE_USER"))
    agents = ctx.on_task((*_ENTRIES, "status", "message", "role"), equals("ROLE_AGENT"))
    yield ctx.must("timeline.entry-kinds", all_of(users, agents), why)
    why = "each entry has the generation that it gave the task, which is 1 or more"
    yield ctx.must("timeline.ordered", ctx.on_task(_ENTRIES, IS_NUMBERED), why)
    why = "entries stand oldest first, so only the last can end the task"
    not_ended = any_of(at_most(1), wherever((0, *states.PATH), negate(states.one_of(TERMINAL))))
    rising = (wherever((i, "generation"), Assertion("gt", i)) for i in range(1, 4))
    tree = ctx.on_task(("timeline",), all_of(not_ended, *rising))
    yield ctx.assumed("timeline.ordered", tree, why)
    if action.operation not in (op.SEND, op.GET) or not ctx.behavior or action.overlaps:
        return
    why = "other changes add to the generation too, so those of entries have gaps"
    tree = ctx.on_task(("timeline", 1, "generation"), Assertion("gte", 10))
    yield ctx.may("timeline.ordered", tree, why)
    if (passed := task.passed | ctx.reachable.states) != ANY_STATE:
        why = f"the task is never in another state than {states.english(passed)}"
        tree = ctx.on_task((*_ENTRIES, *states.PATH), states.one_of(passed))
        yield ctx.must(None, tree, why, ctx.cause)
    texts = [send.first_text for send in (*task.sends, action) if send.has("message")]
    if task.knows_all_changes and texts and all(texts):
        why = "a timeline holds only the messages that the task accepted"
        tree = ctx.on_task((*_ENTRIES, "message", "parts", 0, "text"), one_of(texts))
        yield ctx.assumed("timeline.entry-kinds", tree, why, ctx.cause)
    if rests_in and (ctx.shown.is_settled or action.blocks):
        why = f"the last entry is the latest, which leaves the task {states.english(rests_in)}"
        tree = ctx.on_task(("timeline",), any_of(at_most(0), member(-1, states.task_in(rests_in))))
        predict = ctx.assumed if rests_in <= TERMINAL else ctx.likely
        yield predict("timeline.most-recent", tree, why, ctx.cause)


@cites("time.on-entries-and-events", "time.updated-at", "time.created-at", "time.iso-utc")
@draft_rule(*op.WITH_TASK, op.LIST, about="timestamp createdAt updatedAt")
def changes_have_times(ctx: RuleContext) -> Statements:
    if ctx.may_be_older_delivery:
        return
    task = ctx.action.task_place
    updates = ("statusUpdate", "messageUpdate") if ctx.aspect == "events" else ()
    timed = [(*task, *_ENTRIES), *((WILDCARD, kind) for kind in updates)]
    for basis, key, places in (
        ("time.on-entries-and-events", "timestamp", timed),
        ("time.updated-at", "updatedAt", [task, *ctx.action.artifact_places]),
        ("time.created-at", "createdAt", [task]),
    ):
        if key == "timestamp":
            why = "each entry and each update has `timestamp`"
            yield ctx.must(basis, trees.everywhere(places, has(key)), why)
        else:
            yield ctx.should(basis, trees.everywhere(places, has(key)), f"A2A recommends `{key}`")
        tree = trees.everywhere([(*place, key) for place in places], UTC)
        yield ctx.must("time.iso-utc", tree, "a time is ISO 8601 in UTC, and ends in `Z`")
        if key != "timestamp":
            why = f"`{key}` is only recommended"
            yield ctx.may(basis, trees.everywhere(places, lacks(key)), why)


@cites("time.created-at", "time.updated-at-rises")
@draft_rule(op.SEND, op.GET, about="createdAt updatedAt")
def times_follow_the_task(ctx: RuleContext) -> Statements:
    for symbol, reading in ctx.task.readings_of("createdAt").items():
        tree = ctx.on_task(("createdAt",), compared("unchanged", symbol))
        yield ctx.assumed("time.created-at", tree, "`createdAt` never changes", reading.taken_by)
    for symbol, reading in ctx.task.readings_of("updatedAt").items():
        if (order := order_in_reply(ctx, reading)) != "not lower":
            state: Order = "unchanged" if order == "same" else "changed"
            why = f"`updatedAt` is the time of the last change, and the task is {state} since then"
            tree = ctx.on_task(("updatedAt",), compared(state, symbol))
            yield ctx.likely("time.updated-at-rises", tree, why, reading.taken_by)
