"""A task's generation from A2A 1.1: how it rises, the guard on a send, and long polls."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

from acts_tool.core.assertions.tree import Assertion, all_of, along, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import KeyPath
from acts_tool.protocol.actions import (
    CANCEL,
    EVENTFUL,
    GET,
    LIST,
    SEND,
    SENDS,
    STREAMS,
    UPDATES,
    WITH_TASK,
)
from acts_tool.protocol.agent_state import Reading, Task
from acts_tool.protocol.rule import RuleContext, draft_rule
from acts_tool.protocol.statements import AllowedReply, Certainty, Hang, Prediction, Refusal
from acts_tool.protocol.states import AT_REST, TERMINAL, english
from acts_tool.protocol.trees import STATE, aspect_of, in_states, on_task, task_place, wherever

Order: TypeAlias = Literal["same", "higher", "not lower", "not higher", "changed", "unchanged"]

# The solver takes a captured value as a symbol, so each comparison with it is stated outright.
_COMPARISONS: dict[Order, tuple[str, str]] = {  # those that hold, and those that fail
    "same": ("equals gte lte", "gt lt"),
    "higher": ("gt gte", "equals lt lte"),
    "not lower": ("gte", "lt"),
    "not higher": ("lte", "gt"),
    "unchanged": ("equals", ""),
    "changed": ("", "equals"),
}
_GUARD = ("configuration", "ifGenerationMatch")
_MISMATCH = ("TaskGenerationMismatchError",)
_MANY_UPDATES = 20
"""More updates than a scripted agent adds to those that its behaviour promises."""
_AT_ONCE_MS = 100
_ENDS = ("start", "end")


def compared(order: Order, symbol: str) -> Assertion:
    """Assert how a value stands to one that was captured."""
    holding, failing = (
        [Assertion(op, symbol) for op in ops.split()] for ops in _COMPARISONS[order]
    )
    return all_of(*holding, *map(negate, failing))


def order_before(task: Task, reading: Reading) -> Order:
    """Tell how a task's generation now stands to the one at an earlier reading."""
    if reading.states <= TERMINAL:
        return "same" if reading.is_current else "not lower"
    change = task.changed_by
    if change and change is not reading.changed_by:
        name = change.message_id
        is_repeat = name and [send.message_id for send in task.sends].count(name) > 1
        return "not lower" if is_repeat or change.is_background else "higher"
    if reading.states.isdisjoint(task.reachable.states):
        return "higher"
    is_still = task.behavior and task.reachable.is_settled and reading.states <= AT_REST
    return "same" if is_still and reading.is_current else "not lower"


def order_in_reply(s: RuleContext, reading: Reading) -> Order:
    """Tell how the generation of the reply's first Task stands to an earlier reading."""
    action, order = s.action, order_before(s.task, reading)
    is_sent = action.operation in SENDS and not s.duplicate
    if is_sent and (action.blocks or action.is_live):
        return "higher"
    may_move = action.overlaps or action.operation in (*SENDS, CANCEL)
    return "not lower" if order == "same" and may_move and not s.reachable.has_ended else order


def lowest_generation(task: Task) -> int:
    """Count the changes that a task has surely had. Its first message may be part of its making."""
    names = [send.message_id or send for send in task.sends if send.has("message")]
    count = max(len(set(names)), 1) + sum(len(send.artifact_updates) for send in task.sends)
    if task.behavior and task.reachable.is_settled and task.reachable.states <= AT_REST:
        count += task.behavior.working_updates + task.behavior.artifact_updates
    return count


def _places(s: RuleContext) -> list[KeyPath]:
    """Return the path to each object of the reply that carries the task's generation."""
    updates = [(WILDCARD, kind) for kind in UPDATES] if s.action.operation in EVENTFUL else []
    return [task_place(s.action), *updates]


@draft_rule(
    *(*WITH_TASK, LIST),
    about="generation",
    requirements=["generation.starts-at-one", "generation.in-events"],
)
def generation_is_positive(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    if s.may_be_older_delivery:
        return
    aspect, positive = aspect_of(s.action), member("generation", Assertion("gte", 1))
    task, *updates = (wherever(place, positive) for place in _places(s))
    why = "a task's generation starts at 1"
    yield Prediction("generation.starts-at-one", aspect, task, why)
    if updates:
        why = "each update has the generation that it gave the task, which is 1 or more"
        yield Prediction("generation.in-events", aspect, all_of(*updates), why)
    as_text = (
        wherever((*place, "generation"), Assertion("type", "string")) for place in _places(s)
    )
    why = "ProtoJSON writes a 64-bit number as text, which only `gte` and the like read as a number"
    yield Prediction("generation.starts-at-one", aspect, all_of(*as_text), why, strength="likely")


@draft_rule(SEND, GET, CANCEL, about="generation", requirements=["generation.advances"])
def generation_counts_changes(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action, task = s.action, s.task
    if action.blocks and s.reachable.rests_in:
        resting = s.reachable.after_seeing(s.reachable.rests_in)
        task = task._replace(sends=(*task.sends, action), reachable=resting)
    lowest, place = lowest_generation(task), (*task_place(action), "generation")
    if lowest > 1:
        why = f"each message and update adds 1, which makes the generation at least {lowest}"
        tree = wherever(place, Assertion("gte", lowest))
        yield Prediction("generation.advances", "body", tree, why, s.cause, "assumed")
    if not s.behavior:
        return
    if task.reachable.is_settled:
        why = "the status that the task rests in has added 1 to its generation"
        tree = wherever(place, Assertion("gt", lowest))
        yield Prediction("generation.advances", "body", tree, why, s.cause, "likely")
    why = "nothing fixes how many updates an agent makes"
    fewest = lowest + len(task.sends)
    for low, high in (lowest, fewest), (fewest + _MANY_UPDATES // 2, fewest + _MANY_UPDATES):
        tree = wherever(place, all_of(Assertion("gte", low), Assertion("lte", high)))
        yield AllowedReply("generation.advances", "body", tree, why)


@draft_rule(
    *(SEND, GET, CANCEL, *STREAMS),
    about="generation startGeneration endGeneration",
    requirements=["generation.advances", "generation.in-events", "timeline.ordered"],
)
def generation_never_falls(s: RuleContext) -> Iterator[Prediction]:
    action, aspect = s.action, aspect_of(s.action)
    for symbol, reading in s.task.readings_of("generation"):
        order, earlier = order_in_reply(s, reading), reading.taken_by
        since = f"since {earlier.name} read its generation"
        why = {
            "same": f"nothing has changed the task {since}",
            "higher": f"the task has changed {since}, and each change adds 1",
        }.get(order, f"a task's generation cannot have fallen {since}")
        first = (0, "task") if aspect == "events" else task_place(action)
        tree = wherever((*first, "generation"), compared(order, symbol))
        yield Prediction("generation.advances", aspect, tree, why, earlier, "assumed")
        if aspect == "events" and not action.resumes:
            trees = (
                wherever((*p, "generation"), compared("higher", symbol)) for p in _places(s)[1:]
            )
            why = f"each update comes after {earlier.name} read the generation, and adds 1"
            yield Prediction("generation.in-events", aspect, all_of(*trees), why, earlier)
        elif aspect == "body" and order == "same":
            past = ("timeline", "generation"), *(("artifacts", f"{k}Generation") for k in _ENDS)
            not_higher = compared("not higher", symbol)
            trees = (on_task(action, (key, WILDCARD, field), not_higher) for key, field in past)
            why = f"{why}, so no part of it has a higher one"
            yield Prediction("timeline.ordered", aspect, all_of(*trees), why, earlier, "assumed")
        if order == "not lower" and action.operation == CANCEL:
            tree = wherever(("generation",), compared("higher", symbol))
            why = "a cancel changes the task's status, which adds 1"
            yield Prediction("generation.advances", aspect, tree, why, earlier, "likely")


@draft_rule(*SENDS, requirements=["guard.mismatch-refused"])
def guard_matches(s: RuleContext) -> Iterator[Refusal]:
    action, task = s.action, s.task
    if action.starts_task or not action.has(*_GUARD):
        return
    why, cause, lowest = "", task.changed_by, lowest_generation(task)
    certainty: Certainty = "unknown"
    guard, number = action.text(*_GUARD) or "", action.number(*_GUARD)
    if reading := dict(task.readings_of("generation")).get(guard):
        order, read = order_before(task, reading), f"{reading.taken_by.name} read this generation"
        if order == "same":
            return
        if order == "higher":
            certainty, why = "due", f"the task has changed since {read}"
        elif task.behavior and reading.taken_by.starts_task and not reading.states <= AT_REST:
            certainty, why = (
                "race",
                f"the task may have changed since {read}, before it was at rest",
            )
    elif s.is_own and any(guard in other.readings for other in s.state.recent):
        certainty, why = "race", "this is another task's generation, which matches only by chance"
    elif number is not None and number < lowest:
        certainty, why = "due", f"the task's generation is at least {lowest}"
    elif number is not None and task.behavior:
        is_off = number > lowest + _MANY_UPDATES or (number == lowest and task.reachable.is_settled)
        certainty = "probable" if is_off else "choice"
        why = "the task will hardly have" if is_off else "nothing fixes whether the task has"
        why += f" the generation {number}"
    yield Refusal("guard.mismatch-refused", _MISMATCH, why, certainty, _GUARD, cause)


@draft_rule(GET, requirements=["poll.immediate", "poll.held", "poll.may-return-early"])
def poll_waits_for_a_change(s: RuleContext) -> Iterator[Prediction | AllowedReply | Hang]:
    action, task, symbol = s.action, s.task, s.action.text("currentGeneration") or ""
    reading = dict(task.readings_of("generation")).get(symbol)
    order, number = reading and order_before(task, reading), action.number("currentGeneration")
    is_behind = order == "higher" or (number is not None and number < lowest_generation(task))
    if is_behind or not action.has("currentGeneration"):
        why = "the task has passed this generation" if is_behind else "this is no long poll"
        tree, why = Assertion("lt", _AT_ONCE_MS), f"{why}, so the agent answers at once"
        yield Prediction("poll.immediate", "duration_ms", tree, why, s.cause, "likely")
        return
    if action.polls or not (reading or number):
        return
    why = "an agent may answer a long poll at once, with the task as it is"
    yield AllowedReply("poll.may-return-early", "duration_ms", Assertion("lt", _AT_ONCE_MS), why)
    if reading and task.behavior:
        unchanged = member("generation", compared("same", symbol))
        yield AllowedReply("poll.may-return-early", "body", unchanged, why, reading.taken_by)
        unchanged = along(STATE, in_states(reading.states))
        yield AllowedReply("poll.may-return-early", "body", unchanged, why, reading.taken_by)
    is_ahead = number is not None and number > lowest_generation(task) + _MANY_UPDATES
    if (order == "same" or is_ahead) and s.shown.is_settled and not action.overlaps:
        why = (
            f"the task stays {english(s.shown.states)} and never passes this generation, so an "
            "agent should hold the request for as long as it likes"
        )
        hint = "make the step `background`, and change the task in the next"
        yield Hang("poll.held", why, hint, s.cause, is_race=True)


@draft_rule(*STREAMS, about="events", requirements=["generation.never-repeats"])
def updates_are_numbered_in_turn(s: RuleContext) -> Iterator[Prediction]:
    if s.setting.rising:
        why = "each update has a higher generation than the last"
        yield Prediction("generation.never-repeats", "events", s.setting.rising, why)


@draft_rule(*STREAMS, about="generation", requirements=["subscribe.resumes"])
def resumed_stream_repeats_nothing(s: RuleContext) -> Iterator[Prediction]:
    symbol, number = s.action.text("lastSeenGeneration"), s.action.number("lastSeenGeneration")
    if symbol in s.task.readings or (number is not None and number <= lowest_generation(s.task)):
        later = compared("higher", symbol) if symbol and number is None else Assertion("gt", number)
        trees = (wherever((*place, "generation"), later) for place in _places(s)[1:])
        why = "a resumed stream holds only updates after `lastSeenGeneration`"
        yield Prediction("subscribe.resumes", "events", all_of(*trees), why, strength="assumed")
