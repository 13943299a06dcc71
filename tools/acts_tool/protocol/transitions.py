"""The step from one state of an agent to the next. Each function returns a new state."""

from typing import NamedTuple

from acts_tool.core.values import lookup, text_at
from acts_tool.protocol import actions as op
from acts_tool.protocol import agent_state
from acts_tool.protocol.agent_state import Config, KnownState, ReachableStates, Task
from acts_tool.protocol.rule import RuleContext
from acts_tool.protocol.statements import Refusal
from acts_tool.protocol.states import ANY_STATE, AT_REST, CANCELED, TERMINAL, States


class Shown(NamedTuple):
    """What a successful reply is known to show."""

    states: States | None = None
    """The task's last state is one of these."""
    is_task: bool | None = None
    """Whether a send was answered with a Task, or None if that is not known."""
    timestamps: frozenset[str] = frozenset()
    """The timestamps of the task's status."""
    listed: tuple[str, ...] = ()
    """The ids of the tasks on a page."""
    next_tokens: tuple[str, ...] = ()
    """The names by which the page's `nextPageToken` is known."""
    readings: tuple[tuple[str, str, bool], ...] = ()
    """Generations and times: the symbol for each, its field, and whether it is the task's own."""


def after_delay(state: KnownState, ms: int) -> KnownState:
    return state._replace(now=state.now._replace(ms=state.now.ms + ms)) if ms else state


def after_long_wait(state: KnownState) -> KnownState:
    """Return the state after a wait of unknown length."""
    return state._replace(now=agent_state.Moment(state.now.epoch + 1))


def after_anything(state: KnownState) -> KnownState:
    """Return the state after a request that may have done anything: only what is final holds."""
    lost = {key: _without_configs(_unpredictable(state.tasks[key])) for key in state.followed}
    tasks = {**state.tasks, **lost} if lost else state.tasks
    return state._replace(tasks=tasks, followed=(), is_complete=False)


def after_success(ctx: RuleContext, shown: Shown) -> KnownState:
    """Return the state after the request has succeeded."""
    state, action, task = _turn_page(ctx, shown), ctx.action, ctx.task
    if action.starts_task:
        state, task = _start(ctx, state, task, shown.is_task)
    elif not ctx.is_own:
        if action.operation in op.CHANGES:
            state = after_anything(state)
            task = state.tasks.get(task.key, task)
        if task.id is None:
            return state
        if not ctx.known or action.operation in op.CHANGES:
            ids = {**state.ids, task.id: task.key}
            state = state._replace(ids=ids, followed=(*state.followed, task.key))
    if task.context is None or action.starts_task:
        task = task if task.context else task._replace(context=ctx.ids.context)
        state = _join(ctx, state, task)
    if action.operation in op.CHANGES and not action.has_valid_params:
        task = task._replace(knows_all_changes=False)
    if action.operation in (*op.SENDS, op.CANCEL):
        task = _changed(ctx, task)
    task = _seen(ctx, _configured(ctx, task), shown.states)
    if shown.timestamps:
        task = task._replace(timestamps=task.timestamps | shown.timestamps)
    for symbol, name, is_own in shown.readings:
        is_first_event = action.operation in op.STREAMS
        states = ctx.reachable.states if is_first_event else shown.states or ctx.possible_states
        if is_first_event or not action.is_background:
            is_current = is_own and not action.resumes
            reading = agent_state.Reading(name, action, task.changed_by, states, is_current)
            task = task._replace(readings={**task.readings, symbol: reading})
    return _with_task(state, task)


def after_refusal(ctx: RuleContext, cause: Refusal | None) -> KnownState:
    """Return the state after the request has been refused, which changes no task."""
    task = ctx.state.task(ctx.action.live_task) or ctx.known
    if task is None or not (ctx.action.live_task or ctx.action.operation in op.SENDS):
        return ctx.state
    refusals = (*task.refusals, (ctx.action, cause))[-agent_state.MOST_FOLLOWED :]
    return _with_task(ctx.state, task._replace(refusals=refusals))


def after_closing(state: KnownState, task: Task) -> KnownState:
    """Return the state after a task's stream has closed, which it does when the task ends."""
    last = task.reachable.rests_in
    if last is None or not last <= TERMINAL:
        return _with_task(state, _unpredictable(task))
    return _with_task(state, task._replace(reachable=ReachableStates(last, last)))


def after_either(ctx: RuleContext, *, is_doomed: bool = False) -> KnownState:
    """Return the state after a request that may have succeeded or not.

    A request that `is_doomed` cannot go as its sender expects, so even an ended task is forgotten.
    """
    state, action, task = ctx.state, ctx.action, ctx.task
    if is_doomed:
        task = task._replace(reachable=ReachableStates())
        state = _with_task(state, task) if ctx.known else state
    if action.starts_task:
        state, task = _start(ctx, state, task._replace(behavior=None, passed=ANY_STATE), None)
        return _with_task(_join(ctx, state, task), task)
    if action.operation in op.CHANGES and ctx.is_own:
        return _with_task(state, _without_configs(_unpredictable(task)))
    if action.operation in op.CHANGES and not ctx.absence:
        return after_anything(state)
    return state


def _with_task(state: KnownState, task: Task) -> KnownState:
    is_same = state.tasks.get(task.key) is task
    return state if is_same else state._replace(tasks={**state.tasks, task.key: task})


def _unpredictable(task: Task) -> Task:
    if task.reachable.has_ended:
        return task
    return task._replace(reachable=ReachableStates(), behavior=None, passed=ANY_STATE)


def _without_configs(task: Task) -> Task:
    return task._replace(configs={}, knows_all_changes=False)


def _turn_page(ctx: RuleContext, shown: Shown) -> KnownState:
    """Remember a page of tasks, or forget all pages if the request changes something."""
    state, action = ctx.state, ctx.action
    if action.operation in op.CHANGES and state.pages:
        return state._replace(pages={})
    if action.operation != op.LIST or not shown.next_tokens:
        return state
    before = ctx.page_before
    sizes = (*(before.sizes if before else ()), action.page_size)
    page = agent_state.Page(action, list(shown.listed), sizes)
    return state._replace(pages={**state.pages, **dict.fromkeys(shown.next_tokens, page)})


def _start(
    ctx: RuleContext, state: KnownState, task: Task, is_task: bool | None
) -> tuple[KnownState, Task]:
    """Record the task that a first message may have made."""
    if is_task is None and task.behavior and task.behavior.reply:
        is_task = task.behavior.reply == "task"
    is_under_way = ctx.action.is_background and ctx.action.operation == op.SEND
    exists = bool(is_task) and not (ctx.duplicate or is_under_way)
    task = task._replace(exists=exists, id=None if is_task is False else task.id)
    ids, messages = state.ids, state.messages
    if task.id is not None and task.id not in ids:
        ids = {**ids, task.id: task.key}
    if (message := ctx.action.message_id) and message not in messages:
        messages = {**messages, message: task.key}
    return state._replace(ids=ids, messages=messages, followed=(*state.followed, task.key)), task


def _join(ctx: RuleContext, state: KnownState, task: Task) -> KnownState:
    """Add a task to its context."""
    name, absence = task.context, ctx.setting.absence
    if name is None:
        return state
    if not (task.has_generated_context or absence(name) or name in state.contexts):
        return state._replace(is_complete=False)  # it may be a second name for a known context
    is_private = task.has_generated_context or absence(name) == "certain"
    context = state.contexts.get(name) or agent_state.Conversation(ctx.action, is_private)
    if not task.is_only_a_message:
        context = context._replace(tasks=(*context.tasks, task.key))
    return state._replace(contexts={**state.contexts, name: context})


def _changed(ctx: RuleContext, task: Task) -> Task:
    """Apply a message or a cancel to its task."""
    action = ctx.action
    if action.operation == op.CANCEL:
        passed = task.passed | CANCELED
        task = task._replace(reachable=ReachableStates(), behavior=None, passed=passed)
    else:
        future, stale = ctx.reachable, not action.starts_task
        passed, sends = task.passed | future.states, (*task.sends, action)
        task = task._replace(reachable=future, passed=passed, sends=sends, may_be_stale=stale)
    if action.overlaps and not (action.starts_task or action.is_live):
        task = _unpredictable(task)
    sent = {key: c._replace(updates="sent") for key, c in task.configs.items() if not c.deleted_by}
    configs, now = {**task.configs, **sent}, ctx.state.now
    return task._replace(decided_by=action, changed_by=action, changed_at=now, configs=configs)


def _configured(ctx: RuleContext, task: Task) -> Task:
    """Apply to a task the push config that the request creates or deletes."""
    action = ctx.action
    if action.operation in op.SENDS and action.has(*op.INLINE_CONFIG):
        fields = lookup(action.params, op.INLINE_CONFIG)
        return _with_config(task, Config(text_at(fields, "id") or None, fields, action, "sent"))
    if action.operation == op.CREATE_CONFIG:
        name, is_named = ctx.ids.config or action.text("id"), ctx.ids.config is not None
        config = Config(name, action.params, action, "coming", is_named)
        if ctx.state.likely_states(task, task.reachable) & AT_REST:
            config = config._replace(updates="none" if task.reachable.is_settled else "racing")
        return _with_config(task, config)
    if action.operation != op.DELETE_CONFIG:
        return task
    if (old := ctx.config) is None:
        return task if ctx.setting.absence(action.text("id") or "") else _without_configs(task)
    gone = old._replace(deleted_by=old.deleted_by or action, saw=old.saw & task.passed)
    if old.updates == "coming":
        gone = gone._replace(updates="racing")
    return task._replace(configs={k: gone if c is old else c for k, c in task.configs.items()})


def _with_config(task: Task, config: Config) -> Task:
    # One that asks for an earlier config's id may replace that config, or get an id of its own.
    taken = {n for c in task.configs.values() if c.id != config.id for n in (c.id, c.text("id"))}
    if config.text("id") in taken - {None} or len(task.configs) >= agent_state.MOST_FOLLOWED:
        task = _without_configs(task)
    return task._replace(configs={**task.configs, config.id or config.created_by: config})


def _seen(ctx: RuleContext, task: Task, seen: States | None) -> Task:
    """Narrow a task's states by what the request waited for, and by what its reply showed."""
    action, reachable = ctx.action, task.reachable
    if action.overlaps or action.is_background:
        return task
    if action.waits and reachable.rests_in and reachable.rests_in <= AT_REST:
        reachable = ReachableStates(reachable.rests_in, reachable.rests_in)
        task = task._replace(may_be_stale=False)
    if seen:
        is_doubtful = task.may_be_stale and not seen <= TERMINAL and seen & AT_REST
        reachable = ReachableStates() if is_doubtful else reachable.after_seeing(seen)
    if reachable == task.reachable:
        return task
    return task._replace(reachable=reachable, decided_by=action)
