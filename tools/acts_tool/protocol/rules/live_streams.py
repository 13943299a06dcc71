"""Streams from A2A 1.1: resuming one, message updates, and live streams with their errors."""

from collections.abc import Iterator

from acts_tool.core.assertions.tree import Assertion, all_of, along, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.wording import code
from acts_tool.protocol.actions import (
    DELIVERIES,
    EVENTFUL,
    GET,
    SEND,
    STREAM,
    STREAMS,
    SUBSCRIBE,
    UPDATES,
    Action,
)
from acts_tool.protocol.rule import RuleContext, draft_rule, rule
from acts_tool.protocol.rules.ids import exactly, task_ids
from acts_tool.protocol.statements import AllowedReply, Hang, Prediction, Refusal, Strength
from acts_tool.protocol.states import INTERRUPTED, WORKING, english
from acts_tool.protocol.trees import (
    STATE,
    UNSET,
    aspect_of,
    equals,
    has,
    in_states,
    on_task,
    one_of,
    payload,
    wherever,
)

_EVERY = (WILDCARD,)
_NO_ERROR = wherever(_EVERY, member("error", UNSET))
_NO_MESSAGE_UPDATE = wherever(_EVERY, member("messageUpdate", UNSET))
_REJECTIONS = (
    "live.late-subscribe-rejected",
    "live.unknown-kind-rejected",
    "live.other-task-rejected",
    "live.may-decline",
)


def _messages_meanwhile(s: RuleContext) -> list[Action]:
    """Return the client's messages that the task accepts while the stream is open."""
    sends = s.later.sends[len(s.task.sends) :] if s.later else ()
    return [send for send in sends if send is not s.action and send.has("message")]


@draft_rule(SUBSCRIBE, about="events", requirements=["subscribe.may-restart", "subscribe.resumes"])
def resumed_stream_starts_either_way(s: RuleContext) -> Iterator[AllowedReply]:
    if s.action.resumes:
        why = "`lastSeenGeneration` is a hint, and an agent may start with the Task all the same"
        yield AllowedReply("subscribe.may-restart", "events", member(0, has("task")), why)
        why = "with `lastSeenGeneration`, an agent may go on with updates and send no Task"
        is_update = negate(all_of(*(member(kind, UNSET) for kind in UPDATES)))
        yield AllowedReply("subscribe.resumes", "events", member(0, is_update), why)


@draft_rule(SUBSCRIBE, requirements=["rest.task-routes"])
def subscription_is_a_get(s: RuleContext) -> Iterator[Refusal]:
    if s.action.raw and s.action.bindings == ("rest",) and s.action.raw.method == "POST":
        yield Refusal("rest.task-routes", (), "at 1.1 only GET need subscribe", "choice")


@draft_rule(*STREAMS, requirements=["stream.kept-when-interrupted", "stream.closes-at-terminal"])
def interruption_should_not_close(s: RuleContext) -> Iterator[Hang | AllowedReply]:
    action, requirement = s.action, "stream.kept-when-interrupted"
    last = (s.later.reachable if s.later else s.shown).rests_in
    if not s.behavior:
        return
    if last and action.reads_to_end and (last <= INTERRUPTED or last == WORKING):
        why = f"the task stays {english(last)}, and its stream should stay open until it ends"
        if action.is_live or (action.operation == STREAM and last <= INTERRUPTED):
            yield Hang(requirement, why, "", s.cause, is_race=True)
    first = s.reachable.rests_in
    if first and first <= INTERRUPTED and action.operation == STREAM and not action.is_live:
        why = f"keeping a stream open while its task is {english(first)} is only recommended"
        tree = member(-1, payload(along(STATE, in_states(first))))
        yield AllowedReply(requirement, "events", tree, why)
        if action.stays_open:
            yield AllowedReply(requirement, "duration_ms", Assertion("lte", 0), why)


@rule(
    *EVENTFUL,
    about="events",
    requirements=[
        "version.no-message-update-at-1-0",
        "webhook.version",
        "live.error-only-to-caller",
    ],
    versions=("1.1",),
)
def newer_events_are_withheld(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action, requirement = s.action, "version.no-message-update-at-1-0"
    if not action.is_live:
        why = "a StreamError goes only to the live stream whose request it rejects"
        yield Prediction("live.error-only-to-caller", "events", _NO_ERROR, why)
    if action.operation == DELIVERIES and s.task.webhook_versions == {"1.0"}:
        why = "the config is one of A2A 1.0, which has no message update"
        yield Prediction("webhook.version", "events", _NO_MESSAGE_UPDATE, why)
    elif action.version == "1.0":
        why = "a client of A2A 1.0 is never sent a message update"
        yield Prediction(requirement, "events", _NO_MESSAGE_UPDATE, why)
        if (sent := _messages_meanwhile(s)) and s.setting.gapless:
            why = f"{why}, so the message of {sent[0].name} leaves a gap in its generations"
            has_gap = negate(s.setting.gapless)
            yield Prediction(requirement, "events", has_gap, why, sent[0], "likely")


@draft_rule(
    *STREAMS,
    about="events",
    requirements=["generation.message-update", "live.snapshot-reflects-request"],
)
def client_messages_are_streamed(s: RuleContext) -> Iterator[Prediction]:
    action, task, requirement = s.action, s.later or s.task, "generation.message-update"
    update = (WILDCARD, "messageUpdate")
    tree = wherever((*update, "message", "role"), equals("ROLE_USER"))
    why = "a message update holds a client's message, and the agent's come in status updates"
    yield Prediction(requirement, "events", tree, why, strength="implied")
    if s.task.id:
        tree = wherever((*update, "taskId"), exactly(s.task.id, task_ids(s) if s.is_own else ()))
        yield Prediction(requirement, "events", tree, "an update names its own task", s.origin)
    if action.resumes or not task.knows_configs or (action.overlaps and not s.later):
        return
    if sent := _messages_meanwhile(s):
        why = f"a client of A2A 1.1 gets a message update for the message of {sent[0].name}"
        if action.reads_to_end:
            yield Prediction(
                requirement, "events", negate(_NO_MESSAGE_UPDATE), why, sent[0], "likely"
            )
        if action.is_live and all(texts := [send.first_text for send in sent]):
            why = "the first Task holds the opening message, and only accepted ones follow"
            tree = wherever((*update, "message", "parts", 0, "text"), one_of(texts))
            yield Prediction("live.snapshot-reflects-request", "events", tree, why, None, "assumed")
    else:
        why = "no message is added to the task after the stream's first Task"
        is_sure = action.is_live or action.operation == SUBSCRIBE
        strength: Strength = "assumed" if is_sure and not task.may_be_stale else "likely"
        yield Prediction(requirement, "events", _NO_MESSAGE_UPDATE, why, strength=strength)


@draft_rule(requirements=_REJECTIONS)
def later_request_is_acceptable(s: RuleContext) -> Iterator[Refusal]:
    """Give the grounds on which a live stream rejects a request after its first."""
    action, declined = s.action, s.behavior and s.behavior.declines
    if action.live_task is None:
        return
    if action.operation == SUBSCRIBE:
        yield Refusal(_REJECTIONS[0], (), "only a stream's first request may be `subscribe`")
    elif action.operation is None:
        yield Refusal(_REJECTIONS[1], (), "the request is of an unknown kind")
    elif action.task_id != action.live_task:
        is_other = s.is_own or s.setting.absence(action.task_id or "")
        why = "the request names another task than the stream's"
        yield Refusal(_REJECTIONS[2], (), why, "due" if is_other else "unknown")
    elif s.behavior and declined and (action.first_text or "").startswith(declined):
        yield Refusal(_REJECTIONS[3], (), f"{code(s.behavior.name)} declines this message")
    elif not (s.behavior and s.behavior.after_message):
        yield Refusal(_REJECTIONS[3], (), "", "unknown")


@draft_rule(
    *STREAMS,
    about="events ack",
    requirements=[*_REJECTIONS, "live.error-keeps-stream", "live.ack-is-task"],
)
def rejection_is_a_stream_error(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action, task = s.action, s.later
    if not (action.is_live and task):
        return
    if action.reads_to_end:
        why = "a StreamError leaves the stream open, which goes on until the task ends"
        yield Prediction(
            "live.error-keeps-stream", "events", member(-1, member("error", UNSET)), why
        )
    if task.id:
        tree = member("id", exactly(task.id, task_ids(s)))
        why = "an acknowledgement is the stream's own task"
        yield Prediction("live.ack-is-task", "ack", tree, why, strength="implied")
    rejected = [each for each in task.refusals if each.request.index == action.index]
    # Only gRPC is sure to bring a StreamError down the stream.
    for _, why, requirement in rejected[:1] if "grpc" in action.bindings else ():
        named = requirement if requirement in _REJECTIONS else "live.may-decline"
        yield Prediction(named, "events", negate(_NO_ERROR), f"{why}, so it gets a StreamError")
    if not task.knows_configs:
        why = "an agent may accept each of these requests"
        yield from [] if rejected else [AllowedReply("live.may-decline", "events", _NO_ERROR, why)]
    elif not rejected:
        why = "the agent has no request to reject"
        yield Prediction("live.may-decline", "events", _NO_ERROR, why, strength="assumed")
    elif accepted := [name for send in task.sends if (name := send.message_id)]:
        tree = wherever((*_EVERY, "error", "referenceId"), negate(one_of(accepted)))
        why = "a StreamError names the request that it rejects, and that one is accepted"
        yield Prediction("live.may-decline", "events", tree, why, strength="assumed")


@draft_rule(
    *(SEND, GET, *STREAMS),
    about="timeline history messageUpdate",
    requirements=["live.error-changes-nothing"],
)
def refused_message_leaves_no_trace(s: RuleContext) -> Iterator[Prediction]:
    action, task = s.action, s.later or s.task
    accepted = (*task.sends, action)
    for request, _, _ in task.refusals if task.knows_configs else ():
        for path in ("messageId",), ("parts", 0, "text"):
            value = request.text("message", *path)
            if value and all(send.text("message", *path) != value for send in accepted):
                places = ("timeline", WILDCARD, "message"), ("history", WILDCARD)
                trees = [on_task(action, (*at, *path), negate(equals(value))) for at in places]
                if action.operation in STREAMS:
                    update = (WILDCARD, "messageUpdate", "message", *path)
                    trees.append(wherever(update, negate(equals(value))))
                why = f"that message of {request.name} is refused, and so is not recorded"
                requirement, tree = "live.error-changes-nothing", all_of(*trees)
                yield Prediction(requirement, aspect_of(action), tree, why, request, "assumed")
