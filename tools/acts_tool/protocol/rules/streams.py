"""The order and the content of a stream."""

from acts_tool.core.assertions.tree import all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.wording import plural
from acts_tool.protocol import actions as op
from acts_tool.protocol import states
from acts_tool.protocol.actions import Action
from acts_tool.protocol.rule import RuleContext, Statements, cites, rule
from acts_tool.protocol.statements import AllowedReply, Hang
from acts_tool.protocol.states import ANY_STATE, IN_PROGRESS, INTERRUPTED, TERMINAL, WORKING
from acts_tool.protocol.trees import UNSET, at_least, at_most, equals, has, lacks, wherever

CLOSING = ("stream.closes-at-terminal", "subscribe.closes-at-terminal")
_ENDED = states.event_in(TERMINAL)
_EVENTS = (WILDCARD,)
_CHUNKS = (WILDCARD, "artifactUpdate")


def closing(action: Action) -> str:
    """Return the requirement that a request's stream closes when its task ends."""
    return CLOSING[1] if action.operation == op.SUBSCRIBE else CLOSING[0]


@cites("subscribe.task-first", "subscribe.any-live-task")
@cites("stream.task-first", "stream.message-alone")
@rule(*op.STREAMS, about="events")
def stream_starts_with_the_task(ctx: RuleContext) -> Statements:
    no_message = wherever(_EVENTS, member("message", UNSET))
    if ctx.action.operation == op.STREAM:
        why = "a stream starts with the Task, or is one Message"
        yield ctx.must("stream.task-first", member(0, any_of(has("task"), has("message"))), why)
        why = "a stream that holds a Message holds nothing else"
        yield ctx.must("stream.message-alone", any_of(no_message, at_most(1)), why)
        return
    if not ctx.action.resumes:
        why = "a subscription starts with the Task"
        yield ctx.must("subscribe.task-first", has(0, "task"), why)
    why = "a subscription holds the task and its updates, and no Message"
    yield ctx.must("subscribe.any-live-task", no_message, why)


@cites(*CLOSING)
@rule(*op.STREAMS, about="position")
def stream_closes_at_the_end(ctx: RuleContext) -> Statements:
    for index in ctx.action.positions:
        why = "the stream closes once the task has ended; at most the Task is repeated"
        is_open = all_of(*(member(i, negate(_ENDED)) for i in range(max(index - 3, 0), index)))
        last = member(index, any_of(lacks(), all_of(has("task"), _ENDED)))
        # Some agents send a Task that has already ended, and then its updates all the same.
        yield ctx.must(closing(ctx.action), any_of(is_open, last, member(0, _ENDED)), why)
        yield ctx.assumed(closing(ctx.action), any_of(is_open, last), why)


@cites("rest.stream-ends", *CLOSING)
@rule(*op.STREAMS, about="state")
def stream_runs_to_the_end(ctx: RuleContext) -> Statements:
    if ctx.action.reads_to_end and ctx.shown.rests_in != WORKING and not ctx.task.is_only_a_message:
        why = "a stream runs until its task has ended or is interrupted"
        tree = member(-1, negate(states.event_in(IN_PROGRESS)))
        if ctx.action.bindings == ("rest",):  # A2A says this outright only of REST
            yield ctx.must("rest.stream-ends", tree, why)
        else:
            yield ctx.implied(closing(ctx.action), tree, why)


@cites(*CLOSING, "rest.final-snapshot")
@rule(*op.STREAMS, about="last")
def last_event_has_the_last_state(ctx: RuleContext) -> Statements:
    action, rests_in = ctx.action, ctx.shown.rests_in
    if not (action.reads_to_end and ctx.behavior and rests_in and rests_in <= TERMINAL):
        return
    why = f"the stream closes when {ctx.behavior} leaves the task {states.english(rests_in)}"
    yield ctx.assumed(closing(action), member(-1, states.event_in(rests_in)), why, ctx.cause)
    if "rest" in action.bindings:
        why = "a stream may repeat the Task as its last event"
        yield ctx.may("rest.final-snapshot", has(-1, "task"), why)
    why = "a stream may end with a status update"
    yield ctx.may(closing(action), all_of(at_least(2), has(-1, "statusUpdate")), why)


@cites("events.broadcast", *CLOSING)
@rule(*op.STREAMS, about="state")
def open_stream_shows_later_requests(ctx: RuleContext) -> Statements:
    action, task = ctx.action, ctx.later
    if task is None or task.passed == ANY_STATE:
        return
    cause, last = task.changed_by, task.reachable.rests_in
    why = f"the task is never in another state than {states.english(task.passed)}"
    yield ctx.assumed(None, ctx.statuses_in(task.passed), why, cause)
    # A stream may also close when its task is interrupted.
    is_unbroken = action.reads_to_end and not task.passed & INTERRUPTED
    if cause and is_unbroken and last and last <= TERMINAL:
        why = f"each stream shows that {cause.name} leaves the task {states.english(last)}"
        is_own_request = action.is_live and cause.index == action.index  # no other stream is open
        basis = closing(action) if is_own_request else "events.broadcast"
        yield ctx.assumed(basis, member(-1, states.event_in(last)), why, cause)


@cites(*CLOSING, "in-task-auth.stream-kept")
@rule(*op.STREAMS)
def stream_ends(ctx: RuleContext) -> Statements:
    action, rests_in = ctx.action, ctx.shown.rests_in
    if not (action.reads_to_end and ctx.behavior and rests_in):
        return
    if rests_in == WORKING:
        why = f"{ctx.behavior} works until it is canceled, so this stream never closes"
        yield Hang(closing(action), why, "", ctx.cause)
    elif rests_in <= INTERRUPTED and action.operation == op.SUBSCRIBE:
        state = states.english(rests_in)
        why = f"the task stays {state}, and a subscription need not close before it ends"
        yield Hang(closing(action), why, "", ctx.cause, is_race=True)
    elif rests_in == states.AUTH_REQUIRED:
        why = "an agent may keep a stream open while it waits for a credential"
        yield Hang("in-task-auth.stream-kept", why, "", ctx.cause, is_race=True)


@cites(*CLOSING)
@rule(*op.STREAMS, about="stays_open")
def stream_does_not_stay_open(ctx: RuleContext) -> Statements:
    behavior, ends = ctx.behavior, ctx.shown.rests_in and ctx.shown.rests_in <= TERMINAL
    if behavior and behavior.work_ms == 0 and (ends or behavior.reply == "message"):
        why = f"{behavior} is done at once, and the stream must close then"
        yield Hang(closing(ctx.action), why, "", ctx.cause)
    elif ctx.action.stays_open:
        why = "the stream is to stay open, but it closes once the task has ended"
        yield ctx.assumed(closing(ctx.action), wherever(_EVENTS, negate(_ENDED)), why)


@cites("stream.updates-optional", "stream.prompt-updates")
@rule(op.STREAM, about="events")
def behavior_streams_its_updates(ctx: RuleContext) -> Statements:
    action, behavior, optional = ctx.action, ctx.behavior, "stream.updates-optional"
    if not (behavior and behavior.reply == "task" and action.reads_to_end and action.starts_task):
        return
    chunks, updates = behavior.artifact_updates, behavior.working_updates
    if chunks:
        amount = plural(chunks, "artifact update")
        why = f"{behavior} streams the Task, {amount} or more, and the end"
        yield ctx.must(None, all_of(at_least(chunks + 2), has(*_CHUNKS)), why)
    elif not action.overlaps:
        why = f"{behavior} promises no artifact update"
        yield ctx.may(optional, wherever(_EVENTS, lacks("artifactUpdate")), why)
    working = along(_EVENTS, states.event_in(WORKING))
    if updates:
        yield ctx.must(None, working, f"{behavior} reports WORKING")
    elif behavior.work_ms == 0:
        yield ctx.may(optional, negate(working), "a task may end without being reported as WORKING")
    if updates > 1:
        why = f"{behavior} streams the Task, {updates} updates or more, and the end"
        yield ctx.must(None, at_least(updates + 2), why)
    if behavior.work_ms != 0:
        why = f"the Task comes while {behavior} is at work, and the stream goes on to its end"
        yield ctx.assumed("stream.prompt-updates", at_least(2), why)
    if not action.is_live:  # or its later requests add events
        fewest = 2 + chunks + updates
        yield ctx.may(optional, at_most(fewest), f"{behavior} may need only {fewest} events")
        yield ctx.may("stream.prompt-updates", at_least(12), "an agent may send more updates")


@cites("stream.updates-optional")
@rule(*op.STREAMS, about="position")
def more_updates_may_come_between(ctx: RuleContext) -> Statements:
    is_at_work = ctx.action.starts_task or ctx.task.reachable.states & IN_PROGRESS
    if ctx.behavior and ctx.behavior.rests_in and is_at_work and ctx.setting.version == "1.0":
        for index in ctx.action.positions:
            why = "an agent may report WORKING any number of times, which shifts later events"
            tree = along((index, "statusUpdate"), states.task_in(WORKING))
            yield ctx.may("stream.updates-optional", tree, why)


@cites("data.required-present")
@rule(*op.STREAMS, about="append lastChunk")
def false_flags_may_be_left_out(ctx: RuleContext) -> Statements:
    for key in ("append", "lastChunk"):
        tree = wherever(_CHUNKS, member(key, any_of(lacks(), equals(True))))
        why = f"ProtoJSON leaves out `{key}` when it is false"
        yield ctx.may("data.required-present", tree, why)
    if ctx.behavior and ctx.behavior.artifact_updates == 1:
        why = "an artifact that comes whole needs no `append` and no `lastChunk`"
        yield ctx.may(None, wherever(_CHUNKS, all_of(lacks("append"), lacks("lastChunk"))), why)


@cites("events.append-extends")
@rule(op.STREAM, about="append")
def first_chunk_appends_to_nothing(ctx: RuleContext) -> Statements:
    action, behavior = ctx.action, ctx.behavior
    if behavior and behavior.artifact_updates and action.starts_task and action.reads_to_end:
        why = "the first chunk of an artifact has nothing to append to"
        first = all_of(has(), member("append", negate(equals(True))))
        yield ctx.likely("events.append-extends", along(_CHUNKS, first), why)


@cites("stream.task-first")
@rule(*op.STREAMS, about="state")
def first_state_may_be_either(ctx: RuleContext) -> Statements:
    is_new = ctx.action.starts_task
    likely = IN_PROGRESS if is_new else ctx.state.likely_states(ctx.task, ctx.reachable)
    if ctx.behavior and (is_new or ctx.action.operation == op.SUBSCRIBE):
        for state in sorted(likely & IN_PROGRESS):
            why = f"the Task that comes first may be {states.english([state])}"
            tree = along((0, "task"), states.task_is(state))
            yield AllowedReply("stream.task-first", "events", tree, why, ctx.cause, not is_new)


@cites("subscribe.terminal-task-refused", "events.in-order")
@rule(*op.STREAMS, about="state")
def task_is_submitted_only_at_first(ctx: RuleContext) -> Statements:
    if ctx.action.operation == op.SUBSCRIBE and not ctx.action.resumes:
        why = "a task that has ended cannot be subscribed to, so the first Task has not"
        yield ctx.assumed("subscribe.terminal-task-refused", member(0, negate(_ENDED)), why)
    submitted = states.event_in(states.named("SUBMITTED"))
    late = [member(index, negate(submitted)) for index in ctx.action.positions if index > 1]
    if late and ctx.action.starts_task:
        yield ctx.likely("events.in-order", all_of(*late), "SUBMITTED is only the first state")
