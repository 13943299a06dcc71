"""Streams from A2A 1.1: resuming one, message updates, and live streams with their errors."""

from acts_tool.core.assertions.tree import Assertion, all_of, along, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.protocol import actions as op
from acts_tool.protocol import states
from acts_tool.protocol.actions import Action
from acts_tool.protocol.rule import RuleContext, Statements, cites, draft_rule, rule
from acts_tool.protocol.rules.ids import exactly, names_the_task
from acts_tool.protocol.statements import AllowedReply, Hang, Prediction, Refusal
from acts_tool.protocol.states import INTERRUPTED, WORKING
from acts_tool.protocol.trees import UNSET, equals, everywhere, has, one_of, wherever

_NO_ERROR = wherever((WILDCARD,), member("error", UNSET))
_NO_MESSAGE_UPDATE = wherever((WILDCARD,), member("messageUpdate", UNSET))
_UPDATED_MESSAGE = (WILDCARD, "messageUpdate", "message")
_REJECTIONS = (
    "live.late-subscribe-rejected",
    "live.unknown-kind-rejected",
    "live.other-task-rejected",
    "live.may-decline",
)


def _messages_meanwhile(ctx: RuleContext) -> list[Action]:
    """Return the client's messages that the task accepts while the stream is open."""
    sends = ctx.later.sends[len(ctx.task.sends) :] if ctx.later else ()
    return [send for send in sends if send is not ctx.action and send.has("message")]


@cites("subscribe.may-restart", "subscribe.resumes")
@draft_rule(op.SUBSCRIBE, about="events")
def resumed_stream_starts_either_way(ctx: RuleContext) -> Statements:
    if ctx.action.resumes:
        why = "`lastSeenGeneration` is a hint, and an agent may start with the Task all the same"
        yield ctx.may("subscribe.may-restart", has(0, "task"), why)
        why = "with `lastSeenGeneration`, an agent may go on with updates and send no Task"
        is_update = negate(all_of(*(member(kind, UNSET) for kind in op.UPDATES)))
        yield ctx.may("subscribe.resumes", member(0, is_update), why)


@cites("rest.task-routes")
@draft_rule(op.SUBSCRIBE)
def subscription_is_a_get(ctx: RuleContext) -> Statements:
    if ctx.action.raw and ctx.action.bindings == ("rest",) and ctx.action.raw.method == "POST":
        yield Refusal("rest.task-routes", (), "at 1.1 only GET need subscribe", "choice")


@cites("stream.kept-when-interrupted", "stream.closes-at-terminal")
@draft_rule(*op.STREAMS)
def interruption_should_not_close(ctx: RuleContext) -> Statements:
    if not ctx.behavior:
        return
    action, basis = ctx.action, "stream.kept-when-interrupted"
    first, last = ctx.reachable.rests_in, (ctx.later.reachable if ctx.later else ctx.shown).rests_in
    if last and action.reads_to_end and (last <= INTERRUPTED or last == WORKING):
        state = states.english(last)
        why = f"the task stays {state}, and its stream should stay open until it ends"
        if action.is_live or (action.operation == op.STREAM and last <= INTERRUPTED):
            yield Hang(basis, why, "", ctx.cause, is_race=True)
    if first and first <= INTERRUPTED and action.operation == op.STREAM and not action.is_live:
        why = f"keeping a stream open while its task is {states.english(first)} is only recommended"
        yield ctx.may(basis, member(-1, states.event_in(first)), why)
        if action.stays_open:
            yield AllowedReply(basis, "duration_ms", Assertion("lte", 0), why)


@cites("version.no-message-update-at-1-0", "webhook.version", "live.error-only-to-caller")
@rule(*op.EVENTFUL, about="events", versions=("1.1",))
def newer_events_are_withheld(ctx: RuleContext) -> Statements:
    action, basis = ctx.action, "version.no-message-update-at-1-0"
    if not action.is_live:
        why = "a StreamError goes only to the live stream whose request it rejects"
        yield ctx.must("live.error-only-to-caller", _NO_ERROR, why)
    if action.operation == op.DELIVERIES and ctx.task.webhook_versions == {"1.0"}:
        why = "the config is one of A2A 1.0, which has no message update"
        yield ctx.must("webhook.version", _NO_MESSAGE_UPDATE, why)
    elif action.version == "1.0":
        why = "a client of A2A 1.0 is never sent a message update"
        yield ctx.must(basis, _NO_MESSAGE_UPDATE, why)
        if (sent := _messages_meanwhile(ctx)) and ctx.setting.gapless:
            why = f"{why}, so the message of {sent[0].name} leaves a gap in its generations"
            yield ctx.likely(basis, negate(ctx.setting.gapless), why, sent[0])


@cites("generation.message-update", "live.snapshot-reflects-request")
@draft_rule(*op.STREAMS, about="events")
def client_messages_are_streamed(ctx: RuleContext) -> Statements:
    action, task, basis = ctx.action, ctx.later or ctx.task, "generation.message-update"
    why = "a message update holds a client's message, and the agent's come in status updates"
    yield ctx.implied(basis, wherever((*_UPDATED_MESSAGE, "role"), equals("ROLE_USER")), why)
    if ctx.task.id:
        tree = wherever((WILDCARD, "messageUpdate", "taskId"), names_the_task(ctx))
        yield ctx.must(basis, tree, "an update names its own task", ctx.origin)
    if action.resumes or not task.knows_all_changes or (action.overlaps and not ctx.later):
        return
    if sent := _messages_meanwhile(ctx):
        if action.reads_to_end:
            why = f"a client of A2A 1.1 gets a message update for the message of {sent[0].name}"
            yield ctx.likely(basis, negate(_NO_MESSAGE_UPDATE), why, sent[0])
        if action.is_live and all(texts := [send.first_text for send in sent]):
            why = "the first Task holds the opening message, and only accepted ones follow"
            tree = wherever((*_UPDATED_MESSAGE, "parts", 0, "text"), one_of(texts))
            yield ctx.assumed("live.snapshot-reflects-request", tree, why)
    else:
        is_sure = (action.is_live or action.operation == op.SUBSCRIBE) and not task.may_be_stale
        why = "no message is added to the task after the stream's first Task"
        predict = ctx.assumed if is_sure else ctx.likely
        yield predict(basis, _NO_MESSAGE_UPDATE, why)


@cites(*_REJECTIONS)
@draft_rule()
def later_request_is_acceptable(ctx: RuleContext) -> Statements:
    """Give the grounds on which a live stream rejects a request after its first."""
    action, behavior = ctx.action, ctx.behavior
    if action.live_task is None:
        return
    late_subscribe, unknown_kind, other_task, declined = _REJECTIONS
    if action.operation == op.SUBSCRIBE:
        yield Refusal(late_subscribe, (), "only a stream's first request may be `subscribe`")
    elif action.operation is None:
        yield Refusal(unknown_kind, (), "the request is of an unknown kind")
    elif action.task_id != action.live_task:
        why = "the request names another task than the stream's"
        yield Refusal(other_task, (), why, "due" if ctx.is_own or ctx.absence else "unknown")
    elif behavior and behavior.declines and (action.first_text or "").startswith(behavior.declines):
        yield Refusal(declined, (), f"{behavior} declines this message")
    elif not (behavior and behavior.after_message):
        yield Refusal(declined, (), "", "unknown")


@cites(*_REJECTIONS, "live.error-keeps-stream", "live.ack-is-task")
@draft_rule(*op.STREAMS, about="events ack")
def rejection_is_a_stream_error(ctx: RuleContext) -> Statements:
    action, task = ctx.action, ctx.later
    if not (action.is_live and task):
        return
    if action.reads_to_end:
        why = "a StreamError leaves the stream open, which goes on until the task ends"
        yield ctx.must("live.error-keeps-stream", along((-1, "error"), UNSET), why)
    if task.id:
        tree = member("id", exactly(task.id, ctx.task_ids))
        why = "an acknowledgement is the stream's own task"
        yield Prediction("live.ack-is-task", "ack", tree, why, strength="implied")
    rejected = [ground for request, ground in task.refusals if request.index == action.index]
    if rejected and "grpc" in action.bindings:  # only gRPC is sure to bring it down the stream
        ground = rejected[0] or Refusal(None, (), "")
        basis = ground.requirement if ground.requirement in _REJECTIONS else "live.may-decline"
        yield ctx.must(basis, negate(_NO_ERROR), f"{ground.why}, so it gets a StreamError")
    accepted = [send.message_id for send in task.sends if send.message_id]
    if not rejected and task.knows_all_changes:
        yield ctx.assumed("live.may-decline", _NO_ERROR, "the agent has no request to reject")
    elif not rejected:
        yield ctx.may("live.may-decline", _NO_ERROR, "an agent may accept each of these requests")
    elif task.knows_all_changes and accepted:
        tree = wherever((WILDCARD, "error", "referenceId"), negate(one_of(accepted)))
        why = "a StreamError names the request that it rejects, and that one is accepted"
        yield ctx.assumed("live.may-decline", tree, why)


@cites("live.error-changes-nothing")
@draft_rule(op.SEND, op.GET, *op.STREAMS, about="timeline history messageUpdate")
def refused_message_leaves_no_trace(ctx: RuleContext) -> Statements:
    action, task, place = ctx.action, ctx.later or ctx.task, ctx.action.task_place
    messages = [(*place, "timeline", WILDCARD, "message"), (*place, "history", WILDCARD)]
    messages += [_UPDATED_MESSAGE] if ctx.aspect == "events" else []
    for request, _ in task.refusals if task.knows_all_changes else ():
        for path in ("messageId",), ("parts", 0, "text"):
            value = request.text("message", *path)
            accepted = (send.text("message", *path) for send in (*task.sends, action))
            if value and value not in accepted:
                tree = everywhere([(*at, *path) for at in messages], negate(equals(value)))
                why = f"that message of {request.name} is refused, and so is not recorded"
                yield ctx.assumed("live.error-changes-nothing", tree, why, request)
