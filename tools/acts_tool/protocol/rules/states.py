"""What a send returns and when, and which states a reply can show."""

from collections.abc import Iterator

from acts_tool.core.assertions.tree import Assertion, all_of, along, any_of, member
from acts_tool.core.wording import code
from acts_tool.protocol.actions import (
    CANCEL,
    DELIVERIES,
    GET,
    SEND,
    SENDS,
    STREAM,
    STREAMS,
    WITH_TASK,
)
from acts_tool.protocol.rule import RuleContext, rule
from acts_tool.protocol.statements import AllowedReply, Hang, Prediction
from acts_tool.protocol.states import (
    ANY_STATE,
    AT_REST,
    CANCELED,
    IN_PROGRESS,
    TERMINAL,
    WORKING,
    english,
    named,
)
from acts_tool.protocol.trees import (
    STATE,
    aspect_of,
    at_most,
    equals,
    has,
    in_states,
    on_status,
    on_task,
    task_place,
)

_A_LONG_WHILE_MS = 3000
_LONG_ENOUGH_MS = 1000
"""An agent's `returnImmediately` is no slower than work that takes this long."""


def _of_kind(s: RuleContext, tree: Assertion) -> Assertion:
    return member(0, tree) if s.action.operation == STREAM else tree


@rule(
    *SENDS,
    about="task message payload",
    requirements="send.returns-task-or-message send.task-or-message-choice",
)
def send_returns_task_or_message(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    aspect, reply = aspect_of(s.action), s.behavior.reply if s.behavior else None
    if s.behavior and reply and s.action.starts_task:
        why = f"{code(s.behavior.name)} answers with a {reply.capitalize()}"
        yield Prediction(None, aspect, _of_kind(s, has(reply)), why)
    elif s.action.operation == SEND:
        why = "a send returns a Task or a Message"
        either = any_of(has("task"), has("message"))
        yield Prediction("send.returns-task-or-message", aspect, either, why)
        if s.behavior and s.behavior.after_message and s.shown.rests_in:
            why = f"{code(s.behavior.name)} goes on with its Task"
            yield Prediction(None, aspect, has("task"), why, s.cause, "assumed")
    if is_unscripted(s):
        why = "the message picks no behaviour, so the agent may answer with a {}"
        for kind in ("message", "task"):
            tree = _of_kind(s, has(kind))
            if s.action.operation == STREAM and kind == "message":
                tree = all_of(tree, at_most(1))
            yield AllowedReply(
                "send.task-or-message-choice", aspect, tree, why.format(kind.title())
            )


def is_unscripted(s: RuleContext) -> bool:
    """Tell whether the message surely leaves the agent free to do as it likes."""
    is_free = s.action.starts_task and s.action.is_plain_text
    return is_free and not (s.setting.has_skills or s.duplicate)


@rule(SEND, about="state", requirements="send.blocks-by-default")
def blocking_send_waits(s: RuleContext) -> Iterator[Prediction]:
    if s.action.blocks:
        why = "without `returnImmediately`, a send waits until the task ends or is interrupted"
        tree = on_task(s.action, STATE, in_states(AT_REST))
        yield Prediction("send.blocks-by-default", "body", tree, why)


@rule(SEND, requirements="send.blocks-by-default")
def blocking_send_returns(s: RuleContext) -> Iterator[Hang]:
    if s.action.blocks and s.behavior and s.shown.rests_in == WORKING:
        why = f"{code(s.behavior.name)} works until it is canceled, and this send waits for the end"
        hint = "add `configuration: {returnImmediately: true}`"
        yield Hang("send.blocks-by-default", why, hint, s.cause)


@rule(SEND, about="state", requirements="send.returns-immediately")
def non_blocking_send_does_not_wait(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action, behavior = s.action, s.behavior
    if action.blocks or not (behavior and action.starts_task and s.shown.rests_in):
        return
    requirement, place = "send.returns-immediately", task_place(action) + STATE
    if behavior.work_ms is None or behavior.work_ms >= _LONG_ENOUGH_MS:
        why = f"with `returnImmediately`, the send returns before {code(behavior.name)} is done"
        yield Prediction(requirement, "body", on_task(action, STATE, in_states(IN_PROGRESS)), why)
    for state in sorted(IN_PROGRESS):
        why = f"with `returnImmediately`, the task may still be {english([state])}"
        yield AllowedReply(requirement, "body", along(place, equals(state)), why, is_race=True)


@rule(*WITH_TASK, about="state", requirements="task.terminal-is-final data.required-present")
def state_is_reachable(s: RuleContext) -> Iterator[Prediction]:
    action, reachable, cause, states = s.action, s.shown, s.cause, s.possible_states
    if action.operation == CANCEL:
        return

    def predict(requirement: str | None, why: str, states: frozenset[str]) -> Prediction:
        tree = on_status(action, ("state",), in_states(states))
        return Prediction(requirement, aspect_of(action), tree, why, cause)

    if action.operation == DELIVERIES:  # deliveries tell of the past
        passed = s.task.passed
        yield predict(None, f"the task is never in another state than {english(passed)}", passed)
    elif reachable.has_ended and cause:
        why = f"the task is {english(states)} after {cause.name}, which is final"
        yield predict("task.terminal-is-final", why, states)
    elif s.behavior and reachable.rests_in:
        verb = "stays" if reachable.rests_in == WORKING else "leaves the task"
        why = f"{code(s.behavior.name)} {verb} {english(reachable.rests_in)}"
        why += " on this message" if s.known and action.operation in SENDS else ""
        yield predict(None, why, states)
    else:
        yield predict("data.required-present", "a task is always in a definite state", ANY_STATE)


@rule(GET, about="state", requirements="send.work-continues")
def state_may_be_either(s: RuleContext) -> Iterator[AllowedReply]:
    likely, cause = s.state.likely_states(s.task, s.shown), s.cause
    if not (cause and likely and s.shown.rests_in) or s.shown.is_settled:
        return
    if s.action.has("currentGeneration"):  # it may wait for the next state
        return
    if poll := s.action.polls:
        is_brief = (
            s.behavior and s.behavior.work_ms == 0 and poll.until.isdisjoint(s.shown.rests_in)
        )
        likely = s.shown.rests_in if is_brief else likely & poll.until
    for state in sorted(likely, key=lambda state: (state not in WORKING, state)):
        why = f"{cause.name} did not wait for the task, which may be {english([state])} now"
        yield AllowedReply(
            "send.work-continues", "body", along(STATE, equals(state)), why, cause, True
        )


@rule(GET, about="state")
def polling_lasts_long_enough(s: RuleContext) -> Iterator[Hang]:
    poll, behavior = s.action.polls, s.behavior
    if not (poll and behavior and s.shown.rests_in and s.cause) or s.shown.is_settled:
        return
    if (age := s.state.age_ms(s.task)) is None:
        return
    waited = age + poll.longest_ms
    work = _LONG_ENOUGH_MS if behavior.work_ms is None else behavior.work_ms
    if poll.until & s.shown.rests_in and poll.until.isdisjoint(IN_PROGRESS) and waited < work * 0.9:
        why = f"polling ends after {waited} ms, while {code(behavior.name)} is still at work"
        yield Hang(None, why, "", s.cause, is_race=behavior.work_ms is None)


@rule(CANCEL, about="state", requirements="cancel.returns-task")
def cancel_returns_the_new_state(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    if s.shown.states & IN_PROGRESS:
        why = "an agent may answer a cancel before the work has stopped"
        tree = along(STATE, in_states(WORKING))
        yield AllowedReply("cancel.returns-task", "body", tree, why, is_rare=True)
    why = "a cancel that succeeds returns the task as CANCELED, or on its way there"
    # The task may end of itself just before.
    ends = s.shown.states & TERMINAL if not s.shown.is_settled else frozenset()
    tree = along(STATE, in_states(CANCELED | (ANY_STATE - TERMINAL) | ends))
    yield Prediction("cancel.returns-task", "body", tree, why)
    why = "a cancel that succeeds returns the task as CANCELED"
    tree = along(STATE, in_states(CANCELED))
    yield Prediction("cancel.returns-task", "body", tree, why, strength="likely")


@rule(*SENDS, about="state", requirements="send.blocks-by-default")
def unscripted_task_may_end_anyhow(s: RuleContext) -> Iterator[AllowedReply]:
    if is_unscripted(s) and s.action.blocks:
        why = "the message picks no behaviour, so the agent may also ask for input"
        tree = along(("task", *STATE), in_states(named("INPUT_REQUIRED")))
        yield AllowedReply("send.blocks-by-default", "body", tree, why)


@rule(*SENDS, about="duration_ms")
def a_while_may_be_long(s: RuleContext) -> Iterator[AllowedReply]:
    action, behavior = s.action, s.behavior
    if behavior and behavior.work_ms is None and action.starts_task and action.waits:
        why = f"nothing fixes how long {code(behavior.name)} works, which may be seconds"
        yield AllowedReply(
            None, "duration_ms", Assertion("gte", _A_LONG_WHILE_MS), why, is_race=True
        )


@rule(SEND, *STREAMS, about="duration_ms", requirements="send.returns-immediately")
def work_takes_its_time(s: RuleContext) -> Iterator[Prediction]:
    action, behavior = s.action, s.behavior
    if not (behavior and behavior.work_ms and action.starts_task) or behavior.rests_in == WORKING:
        return
    if action.waits:
        why = f"{code(behavior.name)} works for {behavior.work_ms:g} ms, and this call waits"
        took = Assertion("gte", int(behavior.work_ms * 0.9))
        yield Prediction(None, "duration_ms", took, why, strength="assumed")
    elif action.operation == SEND and behavior.work_ms >= _LONG_ENOUGH_MS:
        why = "with `returnImmediately`, the send does not wait for the work"
        took = Assertion("lt", _LONG_ENOUGH_MS)
        yield Prediction("send.returns-immediately", "duration_ms", took, why, strength="likely")
