"""What a send returns and when, and which states a reply can show."""

from acts_tool.core.assertions.tree import Assertion, all_of, any_of, member
from acts_tool.protocol import actions as op
from acts_tool.protocol import states
from acts_tool.protocol.rule import RuleContext, Statements, cites, rule
from acts_tool.protocol.statements import AllowedReply, Hang, Prediction
from acts_tool.protocol.states import ANY_STATE, AT_REST, CANCELED, IN_PROGRESS, TERMINAL, WORKING
from acts_tool.protocol.trees import at_most, has

_A_LONG_WHILE = Assertion("gte", 3000)
_LONG_ENOUGH_MS = 1000
"""An agent's `returnImmediately` is no slower than work that takes this long."""


def _is_unscripted(ctx: RuleContext) -> bool:
    """Tell whether the message surely leaves the agent free to do as it likes."""
    is_free = ctx.action.starts_task and ctx.action.is_plain_text
    return is_free and not (ctx.setting.has_skills or ctx.duplicate)


@cites("send.returns-task-or-message", "send.task-or-message-choice")
@rule(*op.SENDS, about="task message payload")
def send_returns_task_or_message(ctx: RuleContext) -> Statements:
    behavior, replies = ctx.behavior, {"message": has("message"), "task": has("task")}
    if ctx.action.operation == op.STREAM:
        replies = {kind: member(0, tree) for kind, tree in replies.items()}
    if behavior and behavior.reply and ctx.action.starts_task:
        why = f"{behavior} answers with a {behavior.reply.title()}"
        yield ctx.must(None, replies[behavior.reply], why)
    elif ctx.action.operation == op.SEND:
        why = "a send returns a Task or a Message"
        yield ctx.must("send.returns-task-or-message", any_of(has("task"), has("message")), why)
        if behavior and behavior.after_message and ctx.shown.rests_in:
            yield ctx.assumed(None, has("task"), f"{behavior} goes on with its Task", ctx.cause)
    for kind, tree in replies.items() if _is_unscripted(ctx) else ():
        if ctx.action.operation == op.STREAM and kind == "message":
            tree = all_of(tree, at_most(1))
        why = f"the message picks no behaviour, so the agent may answer with a {kind.title()}"
        yield ctx.may("send.task-or-message-choice", tree, why)


@cites("send.blocks-by-default")
@rule(op.SEND, about="state")
def blocking_send_waits(ctx: RuleContext) -> Statements:
    if ctx.action.blocks:
        why = "without `returnImmediately`, a send waits until the task ends or is interrupted"
        yield ctx.must("send.blocks-by-default", ctx.tasks_in(AT_REST), why)


@cites("send.blocks-by-default")
@rule(op.SEND)
def blocking_send_returns(ctx: RuleContext) -> Statements:
    if ctx.action.blocks and ctx.behavior and ctx.shown.rests_in == WORKING:
        why = f"{ctx.behavior} works until it is canceled, and this send waits for the end"
        hint = "add `configuration: {returnImmediately: true}`"
        yield Hang("send.blocks-by-default", why, hint, ctx.cause)


@cites("send.returns-immediately")
@rule(op.SEND, about="state")
def non_blocking_send_does_not_wait(ctx: RuleContext) -> Statements:
    action, behavior = ctx.action, ctx.behavior
    if action.blocks or not (behavior and action.starts_task and ctx.shown.rests_in):
        return
    if behavior.work_ms is None or behavior.work_ms >= _LONG_ENOUGH_MS:
        why = f"with `returnImmediately`, the send returns before {behavior} is done"
        yield ctx.must("send.returns-immediately", ctx.tasks_in(IN_PROGRESS), why)
    for state in sorted(IN_PROGRESS):
        why = f"with `returnImmediately`, the task may still be {states.english([state])}"
        yield ctx.race("send.returns-immediately", member("task", states.task_is(state)), why)


@cites("task.terminal-is-final", "data.required-present")
@rule(*op.WITH_TASK, about="state")
def state_is_reachable(ctx: RuleContext) -> Statements:
    operation, cause, rests_in = ctx.action.operation, ctx.cause, ctx.shown.rests_in
    if operation == op.CANCEL:
        return
    basis, possible = None, ctx.possible_states
    if operation == op.DELIVERIES:  # deliveries tell of the past
        possible = ctx.task.passed
        why = f"the task is never in another state than {states.english(possible)}"
    elif ctx.shown.has_ended and cause:
        basis = "task.terminal-is-final"
        why = f"the task is {states.english(possible)} after {cause.name}, which is final"
    elif ctx.behavior and rests_in:
        verb = "stays" if rests_in == WORKING else "leaves the task"
        why = f"{ctx.behavior} {verb} {states.english(rests_in)}"
        why += " on this message" if ctx.known and operation in op.SENDS else ""
    else:
        basis, possible = "data.required-present", ANY_STATE
        why = "a task is always in a definite state"
    yield ctx.must(basis, ctx.statuses_in(possible), why, cause)


@cites("send.work-continues")
@rule(op.GET, about="state")
def state_may_be_either(ctx: RuleContext) -> Statements:
    likely, rests_in = ctx.state.likely_states(ctx.task, ctx.shown), ctx.shown.rests_in
    may_wait = ctx.action.has("currentGeneration")  # for the next state
    if not (ctx.cause and rests_in) or ctx.shown.is_settled or may_wait:
        return
    if likely and (poll := ctx.action.polls):
        is_brief = ctx.behavior and ctx.behavior.work_ms == 0 and poll.until.isdisjoint(rests_in)
        likely = rests_in if is_brief else likely & poll.until
    for state in sorted(likely, key=lambda state: (state not in WORKING, state)):
        name = states.english([state])
        why = f"{ctx.cause.name} did not wait for the task, which may be {name} now"
        yield ctx.race("send.work-continues", states.task_is(state), why, ctx.cause)


@rule(op.GET, about="state")
def polling_lasts_long_enough(ctx: RuleContext) -> Statements:
    poll, behavior, rests_in = ctx.action.polls, ctx.behavior, ctx.shown.rests_in
    age = ctx.state.age_ms(ctx.task)
    if not (poll and behavior and rests_in and ctx.cause) or ctx.shown.is_settled or age is None:
        return
    waited = age + poll.longest_ms
    work = _LONG_ENOUGH_MS if behavior.work_ms is None else behavior.work_ms
    if poll.until & rests_in and poll.until.isdisjoint(IN_PROGRESS) and waited < work * 0.9:
        why = f"polling ends after {waited} ms, while {behavior} is still at work"
        yield Hang(None, why, "", ctx.cause, is_race=behavior.work_ms is None)


@cites("cancel.returns-task")
@rule(op.CANCEL, about="state")
def cancel_returns_the_new_state(ctx: RuleContext) -> Statements:
    if ctx.shown.states & IN_PROGRESS:
        why = "an agent may answer a cancel before the work has stopped"
        tree = states.task_in(WORKING)
        yield AllowedReply("cancel.returns-task", "body", tree, why, is_rare=True)
    why = "a cancel that succeeds returns the task as CANCELED"
    # The task may end of itself just before.
    ends = frozenset() if ctx.shown.is_settled else ctx.shown.states & TERMINAL
    tree = states.task_in(CANCELED | (ANY_STATE - TERMINAL) | ends)
    yield ctx.must("cancel.returns-task", tree, f"{why}, or on its way there")
    yield ctx.likely("cancel.returns-task", states.task_in(CANCELED), why)


@cites("send.blocks-by-default")
@rule(*op.SENDS, about="state")
def unscripted_task_may_end_anyhow(ctx: RuleContext) -> Statements:
    if _is_unscripted(ctx) and ctx.action.blocks:
        why = "the message picks no behaviour, so the agent may also ask for input"
        tree = member("task", states.task_in(states.INPUT_REQUIRED))
        yield ctx.may("send.blocks-by-default", tree, why)


@cites("send.returns-immediately")
@rule(*op.SENDS, about="duration_ms")
def work_takes_its_time(ctx: RuleContext) -> Statements:
    action, behavior = ctx.action, ctx.behavior
    if not (behavior and action.starts_task):
        return
    work = None if behavior.rests_in == WORKING else behavior.work_ms
    if action.waits and behavior.work_ms is None:
        why = f"nothing fixes how long {behavior} works, which may be seconds"
        yield AllowedReply(None, "duration_ms", _A_LONG_WHILE, why, is_race=True)
    elif action.waits and work:
        why = f"{behavior} works for {work:g} ms, and this call waits"
        took = Assertion("gte", int(work * 0.9))
        yield Prediction(None, "duration_ms", took, why, strength="assumed")
    elif action.operation == op.SEND and work and work >= _LONG_ENOUGH_MS:
        why = "with `returnImmediately`, the send does not wait for the work"
        took = Assertion("lt", _LONG_ENOUGH_MS)
        yield Prediction("send.returns-immediately", "duration_ms", took, why, strength="likely")
