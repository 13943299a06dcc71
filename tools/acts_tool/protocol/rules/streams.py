"""The order and the content of a stream."""

from collections.abc import Iterator

from acts_tool.core.assertions.tree import Assertion, all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.wording import code, plural
from acts_tool.protocol.actions import STREAM, STREAMS, SUBSCRIBE
from acts_tool.protocol.rule import RuleContext, rule
from acts_tool.protocol.statements import AllowedReply, Hang, Prediction
from acts_tool.protocol.states import (
    ANY_STATE,
    IN_PROGRESS,
    INTERRUPTED,
    TERMINAL,
    WORKING,
    english,
    named,
)
from acts_tool.protocol.trees import (
    ABSENT,
    STATE,
    UNSET,
    at_least,
    at_most,
    equals,
    has,
    in_states,
    on_status,
    payload,
    wherever,
)

_EVERY = (WILDCARD,)
_CLOSING = ("stream.closes-at-terminal", "subscribe.closes-at-terminal")
_ENDED = payload(along(STATE, in_states(TERMINAL)))


def _closing(s: RuleContext) -> str:
    return _CLOSING[0] if s.action.operation == STREAM else _CLOSING[1]


@rule(
    *STREAMS,
    about="events",
    requirements="subscribe.task-first subscribe.any-live-task stream.task-first "
    "stream.message-alone",
)
def stream_starts_with_the_task(s: RuleContext) -> Iterator[Prediction]:
    no_message = wherever(_EVERY, member("message", UNSET))
    if s.action.operation == SUBSCRIBE:
        why = "a subscription starts with the Task"
        if not s.action.resumes:
            yield Prediction("subscribe.task-first", "events", member(0, has("task")), why)
        why = "a subscription holds the task and its updates, and no Message"
        yield Prediction("subscribe.any-live-task", "events", no_message, why)
        return
    why = "a stream starts with the Task, or is one Message"
    first = member(0, any_of(has("task"), has("message")))
    yield Prediction("stream.task-first", "events", first, why)
    why = "a stream that holds a Message holds nothing else"
    yield Prediction("stream.message-alone", "events", any_of(no_message, at_most(1)), why)


@rule(*STREAMS, about="position", requirements=_CLOSING)
def stream_closes_at_the_end(s: RuleContext) -> Iterator[Prediction]:
    for index in s.action.positions:
        why = "the stream closes once the task has ended; at most the Task is repeated"
        is_open = all_of(*(member(i, negate(_ENDED)) for i in range(max(index - 3, 0), index)))
        last = member(index, any_of(ABSENT, all_of(has("task"), _ENDED)))
        # Some agents send a Task that has already ended, and then its updates all the same.
        is_snapshot = member(0, _ENDED)
        yield Prediction(_closing(s), "events", any_of(is_open, last, is_snapshot), why)
        tree = any_of(is_open, last)
        yield Prediction(_closing(s), "events", tree, why, strength="assumed")


@rule(*STREAMS, about="state", requirements=["rest.stream-ends", *_CLOSING])
def stream_runs_to_the_end(s: RuleContext) -> Iterator[Prediction]:
    action, rests_in = s.action, s.shown.rests_in
    if not action.reads_to_end or rests_in == WORKING:
        return
    # A2A says this outright only of REST.
    why = "a stream runs until its task has ended or is interrupted"
    unfinished = payload(along(STATE, in_states(IN_PROGRESS)))
    tree = member(-1, negate(unfinished))
    if action.bindings == ("rest",):
        yield Prediction("rest.stream-ends", "events", tree, why)
    else:
        yield Prediction(_closing(s), "events", tree, why, strength="implied")


@rule(*STREAMS, about="last", requirements=[*_CLOSING, "rest.final-snapshot"])
def last_event_has_the_last_state(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    rests_in = s.shown.rests_in
    if not (s.action.reads_to_end and s.behavior and rests_in and rests_in <= TERMINAL):
        return
    why = f"the stream closes when {code(s.behavior.name)} leaves the task {english(rests_in)}"
    tree = member(-1, payload(along(STATE, in_states(rests_in))))
    yield Prediction(_closing(s), "events", tree, why, s.cause, "assumed")
    if "rest" in s.action.bindings:
        why = "a stream may repeat the Task as its last event"
        yield AllowedReply("rest.final-snapshot", "events", member(-1, has("task")), why)
    why = "a stream may end with a status update"
    tree = member(-1, has("statusUpdate"))
    yield AllowedReply(_closing(s), "events", all_of(at_least(2), tree), why)


@rule(*STREAMS, about="state", requirements=["events.broadcast", *_CLOSING])
def open_stream_shows_later_requests(s: RuleContext) -> Iterator[Prediction]:
    action, task = s.action, s.later
    if task is None or task.passed == ANY_STATE:
        return
    cause, last = task.changed_by, task.reachable.rests_in
    why = f"the task is never in another state than {english(task.passed)}"
    tree = on_status(action, ("state",), in_states(task.passed))
    yield Prediction(None, "events", tree, why, cause, "assumed")
    # A stream may also close when its task is interrupted.
    is_unbroken = action.reads_to_end and not task.passed & INTERRUPTED
    if cause and is_unbroken and last and last <= TERMINAL:
        why = f"each stream shows that {cause.name} leaves the task {english(last)}"
        tree = member(-1, payload(along(STATE, in_states(last))))
        is_own_request = action.is_live and cause.index == action.index  # no other stream is open
        name = _closing(s) if is_own_request else "events.broadcast"
        yield Prediction(name, "events", tree, why, cause, "assumed")


@rule(*STREAMS, requirements=[*_CLOSING, "in-task-auth.stream-kept"])
def stream_ends(s: RuleContext) -> Iterator[Hang]:
    action, behavior, rests_in = s.action, s.behavior, s.shown.rests_in
    if not (behavior and rests_in):
        return
    name = code(behavior.name)
    if action.reads_to_end and rests_in == WORKING:
        why = f"{name} works until it is canceled, so this stream never closes"
        yield Hang(_closing(s), why, "", s.cause)
    elif action.reads_to_end and rests_in <= INTERRUPTED and action.operation == SUBSCRIBE:
        why = (
            f"the task stays {english(rests_in)}, and a subscription need not close before it ends"
        )
        yield Hang(_closing(s), why, "", s.cause, is_race=True)
    elif action.reads_to_end and rests_in == named("AUTH_REQUIRED"):
        why = "an agent may keep a stream open while it waits for a credential"
        yield Hang("in-task-auth.stream-kept", why, "", s.cause, is_race=True)


@rule(*STREAMS, about="stays_open", requirements=_CLOSING)
def stream_does_not_stay_open(s: RuleContext) -> Iterator[Hang | Prediction]:
    behavior, rests_in = s.behavior, s.shown.rests_in
    is_over = behavior and (behavior.reply == "message" or (rests_in and rests_in <= TERMINAL))
    if behavior and is_over and behavior.work_ms == 0:
        why = f"{code(behavior.name)} is done at once, and the stream must close then"
        yield Hang(_closing(s), why, "", s.cause)
    elif s.action.stays_open:
        why = "the stream is to stay open, but it closes once the task has ended"
        tree = wherever(_EVERY, negate(_ENDED))
        yield Prediction(_closing(s), "events", tree, why, strength="assumed")


@rule(STREAM, about="events", requirements="stream.updates-optional stream.prompt-updates")
def behavior_streams_its_updates(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action, behavior = s.action, s.behavior
    if not (behavior and behavior.reply == "task" and action.reads_to_end and action.starts_task):
        return
    name, chunks = code(behavior.name), behavior.artifact_updates
    if chunks:
        why = f"{name} streams the Task, {plural(chunks, 'artifact update')} or more, and the end"
        tree = all_of(at_least(chunks + 2), along(_EVERY, has("artifactUpdate")))
        yield Prediction(None, "events", tree, why)
    elif not action.overlaps:
        why = f"{name} promises no artifact update"
        no_artifact = wherever(_EVERY, member("artifactUpdate", ABSENT))
        yield AllowedReply("stream.updates-optional", "events", no_artifact, why)
    working = along(_EVERY, payload(along(STATE, in_states(WORKING))))
    if behavior.working_updates:
        yield Prediction(None, "events", working, f"{name} reports WORKING")
        if (updates := behavior.working_updates) > 1:
            why = f"{name} streams the Task, {updates} updates or more, and the end"
            yield Prediction(None, "events", at_least(updates + 2), why)
    elif behavior.work_ms == 0:
        why = "a task may end without being reported as WORKING"
        yield AllowedReply("stream.updates-optional", "events", negate(working), why)
    if behavior.work_ms != 0:
        why = f"the Task comes while {name} is at work, and the stream goes on to its end"
        yield Prediction("stream.prompt-updates", "events", at_least(2), why, strength="assumed")
    if action.is_live:  # its later requests add events
        return
    fewest = 2 + chunks + behavior.working_updates
    why = f"{name} may need only {plural(fewest, 'event')}"
    yield AllowedReply("stream.updates-optional", "events", at_most(fewest), why)
    yield AllowedReply(
        "stream.prompt-updates", "events", at_least(12), "an agent may send more updates"
    )


@rule(*STREAMS, about="position", requirements="stream.updates-optional")
def more_updates_may_come_between(s: RuleContext) -> Iterator[AllowedReply]:
    is_at_work = s.action.starts_task or s.task.reachable.states & IN_PROGRESS
    if s.behavior and s.behavior.rests_in and is_at_work and s.setting.version == "1.0":
        for index in s.action.positions:
            why = "an agent may report WORKING any number of times, which shifts later events"
            tree = along((index, "statusUpdate", *STATE), in_states(WORKING))
            yield AllowedReply("stream.updates-optional", "events", tree, why)


@rule(*STREAMS, about="append lastChunk", requirements="data.required-present")
def false_flags_may_be_left_out(s: RuleContext) -> Iterator[AllowedReply]:
    for key in ("append", "lastChunk"):
        unset = wherever((*_EVERY, "artifactUpdate"), member(key, any_of(ABSENT, equals(True))))
        why = f"ProtoJSON leaves out {code(key)} when it is false"
        yield AllowedReply("data.required-present", "events", unset, why)
    if s.behavior and s.behavior.artifact_updates == 1:
        whole = all_of(member("append", ABSENT), member("lastChunk", ABSENT))
        why = "an artifact that comes whole needs no `append` and no `lastChunk`"
        yield AllowedReply(None, "events", wherever((*_EVERY, "artifactUpdate"), whole), why)


@rule(STREAM, about="append", requirements="events.append-extends")
def first_chunk_appends_to_nothing(s: RuleContext) -> Iterator[Prediction]:
    action, behavior = s.action, s.behavior
    if behavior and behavior.artifact_updates and action.starts_task and action.reads_to_end:
        why = "the first chunk of an artifact has nothing to append to"
        first = all_of(has(), member("append", negate(equals(True))))
        tree = along((*_EVERY, "artifactUpdate"), first)
        yield Prediction("events.append-extends", "events", tree, why, strength="likely")


@rule(*STREAMS, about="state", requirements="stream.task-first")
def first_state_may_be_either(s: RuleContext) -> Iterator[AllowedReply]:
    action = s.action
    likely = IN_PROGRESS if action.starts_task else s.state.likely_states(s.task, s.reachable)
    if s.behavior and (action.starts_task or action.operation == SUBSCRIBE):
        for state in sorted(likely & IN_PROGRESS):
            why = f"the Task that comes first may be {english([state])}"
            tree = along((0, "task", *STATE), equals(state))
            yield AllowedReply(
                "stream.task-first", "events", tree, why, s.cause, not action.starts_task
            )


@rule(*STREAMS, about="state", requirements="subscribe.terminal-task-refused events.in-order")
def task_is_submitted_only_at_first(s: RuleContext) -> Iterator[Prediction]:
    why = "a task that has ended cannot be subscribed to, so the first Task has not"
    if s.action.operation == SUBSCRIBE and not s.action.resumes:
        tree = member(0, negate(_ENDED))
        yield Prediction("subscribe.terminal-task-refused", "events", tree, why, strength="assumed")
    if s.action.starts_task:
        submitted = payload(along(STATE, in_states(named("SUBMITTED"))))
        why = "SUBMITTED is only the first state"
        late: list[Assertion] = [member(i, negate(submitted)) for i in s.action.positions if i > 1]
        if late:
            yield Prediction("events.in-order", "events", all_of(*late), why, strength="likely")
