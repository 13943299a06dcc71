"""A task's generation from A2A 1.1: how it rises, the guard on a send, and long polls."""

from typing import Literal, TypeAlias

from acts_tool.core.assertions.tree import Assertion, all_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.protocol import actions as op
from acts_tool.protocol import states
from acts_tool.protocol.actions import Action
from acts_tool.protocol.agent_state import Reading, Task
from acts_tool.protocol.rule import RuleContext, Statements, cites, draft_rule
from acts_tool.protocol.statements import AllowedReply, Certainty, Hang, Prediction, Refusal
from acts_tool.protocol.states import AT_REST, TERMINAL
from acts_tool.protocol.trees import everywhere, wherever

Order: TypeAlias = Literal["same", "higher", "not lower", "not higher", "changed", "unchanged"]

# The solver takes an earlier value as a symbol, so each comparison with it is stated outright.
_COMPARISONS: dict[Order, tuple[str, str]] = {  # those that hold, and those that fail
    "same": ("equals gte lte", "gt lt"),
    "higher": ("gt gte", "equals lt lte"),
    "not lower": ("gte", "lt"),
    "not higher": ("lte", "gt"),
    "unchanged": ("equals", ""),
    "changed": ("", "equals"),
}
_GUARD = ("configuration", "ifGenerationMatch")
_MANY_UPDATES = 20
"""More updates than a scripted agent adds to those that its behaviour promises."""
_AT_ONCE = Assertion("lt", 100)
_IN_UPDATES = [(WILDCARD, kind, "generation") for kind in op.UPDATES]
_IN_PARTS = [
    ("timeline", WILDCARD, "generation"),
    ("artifacts", WILDCARD, "startGeneration"),
    ("artifacts", WILDCARD, "endGeneration"),
]
IS_NUMBERED = member("generation", Assertion("gte", 1))


def compared(order: Order, symbol: str) -> Assertion:
    """Assert that a value is in this order to the earlier one that a symbol stands for."""
    holding, failing = _COMPARISONS[order]
    denials = (negate(Assertion(name, symbol)) for name in failing.split())
    return all_of(*(Assertion(name, symbol) for name in holding.split()), *denials)


def _order_before(task: Task, reading: Reading) -> Order:
    """Compare a task's present generation with the one at an earlier reading."""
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


def order_in_reply(ctx: RuleContext, reading: Reading) -> Order:
    """Compare the generation of the reply's first Task with an earlier reading."""
    action, order = ctx.action, _order_before(ctx.task, reading)
    if action.operation in op.SENDS and not ctx.duplicate and (action.blocks or action.is_live):
        return "higher"
    may_move = action.overlaps or action.operation in (*op.SENDS, op.CANCEL)
    return "not lower" if order == "same" and may_move and not ctx.reachable.has_ended else order


def _lowest_generation(task: Task) -> int:
    """Count the changes that a task has surely had. Its first message may be part of its making."""
    names = {send.message_id or send for send in task.sends if send.has("message")}
    count = max(len(names), 1) + sum(len(send.artifact_updates) for send in task.sends)
    if task.behavior and task.reachable.is_settled and task.reachable.states <= AT_REST:
        count += task.behavior.working_updates + task.behavior.artifact_updates
    return count


@cites("generation.starts-at-one", "generation.in-events")
@draft_rule(*op.WITH_TASK, op.LIST, about="generation")
def generation_is_positive(ctx: RuleContext) -> Statements:
    if ctx.may_be_older_delivery:
        return
    basis, places = "generation.starts-at-one", [(*ctx.action.task_place, "generation")]
    yield ctx.must(basis, ctx.each_task(IS_NUMBERED), "a task's generation starts at 1")
    if ctx.aspect == "events":
        places += _IN_UPDATES
        tree = everywhere([(WILDCARD, kind) for kind in op.UPDATES], IS_NUMBERED)
        why = "each update has the generation that it gave the task, which is 1 or more"
        yield ctx.must("generation.in-events", tree, why)
    why = "ProtoJSON writes a 64-bit number as text, which only `gte` and the like read as a number"
    yield ctx.likely(basis, everywhere(places, Assertion("type", "string")), why)


@cites("generation.advances")
@draft_rule(op.SEND, op.GET, op.CANCEL, about="generation")
def generation_is_at_least_the_change_count(ctx: RuleContext) -> Statements:
    task, basis, path = ctx.task, "generation.advances", ("generation",)
    if ctx.action.blocks and ctx.reachable.rests_in:
        resting = ctx.reachable.after_seeing(ctx.reachable.rests_in)
        task = task._replace(sends=(*task.sends, ctx.action), reachable=resting)
    lowest = _lowest_generation(task)
    if lowest > 1:
        why = f"each message and update adds 1, which makes the generation at least {lowest}"
        yield ctx.assumed(basis, ctx.on_task(path, Assertion("gte", lowest)), why, ctx.cause)
    if not ctx.behavior:
        return
    if task.reachable.is_settled:
        why = "the status that the task rests in has added 1 to its generation"
        yield ctx.likely(basis, ctx.on_task(path, Assertion("gt", lowest)), why, ctx.cause)
    fewest = lowest + len(task.sends)
    for low, high in (lowest, fewest), (fewest + _MANY_UPDATES // 2, fewest + _MANY_UPDATES):
        tree = ctx.on_task(path, all_of(Assertion("gte", low), Assertion("lte", high)))
        yield ctx.may(basis, tree, "nothing fixes how many updates an agent makes")


@cites("generation.advances", "generation.in-events", "timeline.ordered")
@draft_rule(
    op.SEND, op.GET, op.CANCEL, *op.STREAMS, about="generation startGeneration endGeneration"
)
def generation_fits_earlier_readings(ctx: RuleContext) -> Statements:
    for symbol, reading in ctx.task.readings_of("generation").items():
        order, earlier = order_in_reply(ctx, reading), reading.taken_by
        since = f"since {earlier.name} read its generation"
        why = {
            "same": f"nothing has changed the task {since}",
            "higher": f"the task has changed {since}, and each change adds 1",
            "not lower": f"a task's generation cannot have fallen {since}",
        }[order]
        first = (0, "task") if ctx.aspect == "events" else ctx.action.task_place
        tree = wherever((*first, "generation"), compared(order, symbol))
        yield ctx.assumed("generation.advances", tree, why, earlier)
        yield from _rest_of_reply(ctx, order, symbol, why, earlier)


def _rest_of_reply(
    ctx: RuleContext, order: Order, symbol: str, why: str, cause: Action
) -> Statements:
    """Say what else follows from the order of the first Task's generation to an earlier one."""
    if ctx.aspect == "events" and not ctx.action.resumes:
        why = f"each update comes after {cause.name} read the generation, and adds 1"
        tree = everywhere(_IN_UPDATES, compared("higher", symbol))
        yield ctx.must("generation.in-events", tree, why, cause)
    elif ctx.aspect == "body" and order == "same":
        tree = all_of(*(ctx.on_task(path, compared("not higher", symbol)) for path in _IN_PARTS))
        why += ", so no part of it has a higher one"
        yield ctx.assumed("timeline.ordered", tree, why, cause)
    elif ctx.action.operation == op.CANCEL and order == "not lower":
        why = "a cancel changes the task's status, which adds 1"
        tree = wherever(("generation",), compared("higher", symbol))
        yield ctx.likely("generation.advances", tree, why, cause)


@cites("guard.mismatch-refused")
@draft_rule(*op.SENDS)
def mismatched_guard_is_refused(ctx: RuleContext) -> Statements:
    if ctx.action.has(*_GUARD) and not ctx.action.starts_task and (mismatch := _mismatch(ctx)):
        (certainty, why), errors = mismatch, ("TaskGenerationMismatchError",)
        yield Refusal("guard.mismatch-refused", errors, why, certainty, _GUARD, ctx.task.changed_by)


def _mismatch(ctx: RuleContext) -> tuple[Certainty, str] | None:
    """Tell how surely a guard differs from its task's generation, and why. None if it does not."""
    task, guard, number = ctx.task, ctx.action.text(*_GUARD) or "", ctx.action.number(*_GUARD)
    if reading := task.readings_of("generation").get(guard):
        return _mismatch_of_reading(task, reading)
    if ctx.is_own and any(guard in other.readings for other in ctx.state.recent):
        return "race", "this is another task's generation, which matches only by chance"
    return ("unknown", "") if number is None else _mismatch_of_number(task, number)


def _mismatch_of_reading(task: Task, reading: Reading) -> tuple[Certainty, str] | None:
    order, read = _order_before(task, reading), f"{reading.taken_by.name} read this generation"
    if order == "same":
        return None
    if order == "higher":
        return "due", f"the task has changed since {read}"
    if task.behavior and reading.taken_by.starts_task and not reading.states <= AT_REST:
        return "race", f"the task may have changed since {read}, before it was at rest"
    return "unknown", ""


def _mismatch_of_number(task: Task, number: int) -> tuple[Certainty, str]:
    lowest = _lowest_generation(task)
    if number < lowest:
        return "due", f"the task's generation is at least {lowest}"
    if not task.behavior:
        return "unknown", ""
    if number > lowest + _MANY_UPDATES or (number == lowest and task.reachable.is_settled):
        return "probable", f"the task will hardly have the generation {number}"
    return "choice", f"nothing fixes whether the task has the generation {number}"


@cites("poll.immediate", "poll.held", "poll.may-return-early")
@draft_rule(op.GET)
def poll_returns_at_once_or_may_be_held(ctx: RuleContext) -> Statements:
    action, task, symbol = ctx.action, ctx.task, ctx.action.text("currentGeneration") or ""
    reading, number = task.readings_of("generation").get(symbol), action.number("currentGeneration")
    order, lowest = reading and _order_before(task, reading), _lowest_generation(task)
    is_behind = order == "higher" or (number is not None and number < lowest)
    if is_behind or not action.has("currentGeneration"):
        why = "the task has passed this generation" if is_behind else "this is no long poll"
        why += ", so the agent answers at once"
        yield Prediction("poll.immediate", "duration_ms", _AT_ONCE, why, ctx.cause, "likely")
        return
    if action.polls or not (reading or number):
        return
    why = "an agent may answer a long poll at once, with the task as it is"
    yield AllowedReply("poll.may-return-early", "duration_ms", _AT_ONCE, why)
    if reading and task.behavior:
        for tree in member("generation", compared("same", symbol)), states.task_in(reading.states):
            yield ctx.may("poll.may-return-early", tree, why, reading.taken_by)
    is_ahead = number is not None and number > lowest + _MANY_UPDATES
    if (order == "same" or is_ahead) and ctx.shown.is_settled and not action.overlaps:
        why = f"the task stays {states.english(ctx.shown.states)} and never passes this generation"
        why += ", so an agent should hold the request for as long as it likes"
        yield Hang("poll.held", why, "", ctx.cause, is_race=True)


@cites("generation.never-repeats")
@draft_rule(*op.STREAMS, about="events")
def update_generations_rise(ctx: RuleContext) -> Statements:
    if ctx.setting.rising:
        why = "each update has a higher generation than the last"
        yield ctx.must("generation.never-repeats", ctx.setting.rising, why)


@cites("subscribe.resumes")
@draft_rule(*op.STREAMS, about="generation")
def resumed_stream_repeats_nothing(ctx: RuleContext) -> Statements:
    symbol, number = ctx.action.text("lastSeenGeneration"), ctx.action.number("lastSeenGeneration")
    is_past = number is not None and number <= _lowest_generation(ctx.task)
    if is_past or symbol in ctx.task.readings:
        later = compared("higher", symbol) if symbol and number is None else Assertion("gt", number)
        why = "a resumed stream holds only updates after `lastSeenGeneration`"
        yield ctx.assumed("subscribe.resumes", everywhere(_IN_UPDATES, later), why)
