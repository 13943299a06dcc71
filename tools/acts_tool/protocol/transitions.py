"""The step from one state of an agent to the next. Each function returns a new state."""

from typing import NamedTuple

from acts_tool.core.values import lookup
from acts_tool.protocol.actions import (
    CANCEL,
    CHANGES,
    CREATE_CONFIG,
    DELETE_CONFIG,
    INLINE_CONFIG,
    LIST,
    SEND,
    SENDS,
    STREAMS,
)
from acts_tool.protocol.agent_state import (
    MOST_FOLLOWED,
    Config,
    Conversation,
    KnownState,
    Moment,
    Page,
    ReachableStates,
    Reading,
    RefusedRequest,
    Task,
)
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
    """Return the state after a wait of known length."""
    return state._replace(now=Moment(state.now.epoch, state.now.ms + ms)) if ms else state


def after_long_wait(state: KnownState) -> KnownState:
    """Return the state after a wait of unknown length."""
    return state._replace(now=Moment(state.now.epoch + 1))


def after_anything(state: KnownState) -> KnownState:
    """Return the state after a request that may have done anything: only what is final holds."""
    lost = {key: _without_configs(_unpredictable(state.tasks[key])) for key in state.followed}
    tasks = {**state.tasks, **lost} if lost else state.tasks
    return state._replace(tasks=tasks, followed=(), is_complete=False)


def after_success(s: RuleContext, shown: Shown) -> KnownState:
    """Return the state after the request has succeeded."""
    state, action, task = _turn_page(s, shown), s.action, s.task
    if action.starts_task:
        state, task = _start(s, state, task, shown.is_task)
    elif not s.is_own:
        if action.operation in CHANGES:
            state = after_anything(state)
            task = state.tasks.get(task.key, task)
        if task.id is None:
            return state
        if not s.known or action.operation in CHANGES:
            ids = {**state.ids, task.id: task.key}
            state = state._replace(ids=ids, followed=(*state.followed, task.key))
    if task.context is None or action.starts_task:
        task = task._replace(context=task.context or s.ids.context)
        state = _join(s, state, task)
    if action.operation in CHANGES and not action.has_valid_params:
        task = task._replace(knows_configs=False)
    if action.operation in (*SENDS, CANCEL):
        task = _changed(s, task)
    task = _seen(s, _configured(s, task), shown.states)
    if shown.timestamps:
        task = task._replace(timestamps=task.timestamps | shown.timestamps)
    for symbol, name, is_own in shown.readings:
        is_first_event = action.operation in STREAMS
        states = s.reachable.states if is_first_event else shown.states or s.possible_states
        if is_first_event or not action.is_background:
            reading = Reading(name, action, task.changed_by, states, is_own and not action.resumes)
            task = task._replace(readings={**task.readings, symbol: reading})
    return _with_task(state, task)


def after_refusal(s: RuleContext, cause: Refusal | None) -> KnownState:
    """Return the state after the request has been refused, which changes no task."""
    task = s.state.task(s.action.live_task) or s.known
    if task is None or not (s.action.live_task or s.action.operation in SENDS):
        return s.state
    refused = RefusedRequest(s.action, cause.why if cause else "", cause and cause.requirement)
    return _with_task(s.state, task._replace(refusals=(*task.refusals, refused)[-MOST_FOLLOWED:]))


def after_closing(state: KnownState, task: Task) -> KnownState:
    """Return the state after a task's stream has closed, which it does when the task ends."""
    last = task.reachable.rests_in
    if last is None or not last <= TERMINAL:
        return _with_task(state, _unpredictable(task))
    return _with_task(state, task._replace(reachable=ReachableStates(last, last)))


def after_either(s: RuleContext, *, is_doomed: bool = False) -> KnownState:
    """Return the state after a request that may have succeeded or not.

    A request that `is_doomed` cannot go as its sender expects, so even an ended task is forgotten.
    """
    state, action, task = s.state, s.action, s.task
    if is_doomed:
        task = task._replace(reachable=ReachableStates())
        state = _with_task(state, task) if s.known else state
    if action.starts_task:
        state, task = _start(s, state, task._replace(behavior=None, passed=ANY_STATE), None)
        return _with_task(_join(s, state, task), task)
    if action.operation in CHANGES and s.is_own:
        return _with_task(state, _without_configs(_unpredictable(task)))
    if action.operation in CHANGES and not s.setting.absence(action.task_id or ""):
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
    return task._replace(configs={}, knows_configs=False)


def _turn_page(s: RuleContext, shown: Shown) -> KnownState:
    """Remember a page of tasks, or forget all pages if the request changes something."""
    state, action = s.state, s.action
    if action.operation in CHANGES and state.pages:
        return state._replace(pages={})
    if action.operation != LIST or not shown.next_tokens:
        return state
    before = state.pages.get(action.text("pageToken") or "")
    page = Page(action, list(shown.listed), before.number + 1 if before else 1)
    return state._replace(pages={**state.pages, **dict.fromkeys(shown.next_tokens, page)})


def _start(
    s: RuleContext, state: KnownState, task: Task, is_task: bool | None
) -> tuple[KnownState, Task]:
    """Record the task that a first message may have made."""
    if is_task is None and task.behavior and task.behavior.reply:
        is_task = task.behavior.reply == "task"
    is_under_way = s.action.is_background and s.action.operation == SEND
    exists = bool(is_task) and not (s.duplicate or is_under_way)
    task = task._replace(exists=exists, id=None if is_task is False else task.id)
    ids, messages = state.ids, state.messages
    if task.id is not None and task.id not in ids:
        ids = {**ids, task.id: task.key}
    if (message := s.action.message_id) and message not in messages:
        messages = {**messages, message: task.key}
    return state._replace(ids=ids, messages=messages, followed=(*state.followed, task.key)), task


def _join(s: RuleContext, state: KnownState, task: Task) -> KnownState:
    """Add a task to its context."""
    name, absence = task.context, s.setting.absence
    if name is None:
        return state
    is_generated = task.origin.starts_task and not task.origin.has("message", "contextId")
    if not (is_generated or absence(name) or name in state.contexts):
        return state._replace(is_complete=False)  # it may be a second name for a known context
    is_private = is_generated or absence(name) == "certain"
    context = state.contexts.get(name) or Conversation(s.action, is_private)
    if not (task.behavior and task.behavior.reply == "message"):
        context = context._replace(tasks=(*context.tasks, task.key))
    return state._replace(contexts={**state.contexts, name: context})


def _changed(s: RuleContext, task: Task) -> Task:
    """Apply a message or a cancel to its task."""
    action = s.action
    if action.operation == CANCEL:
        passed = task.passed | CANCELED
        task = task._replace(reachable=ReachableStates(), behavior=None, passed=passed)
    else:
        task = task._replace(
            reachable=s.reachable,
            may_be_stale=not action.starts_task,
            passed=task.passed | s.reachable.states,
            sends=(*task.sends, action),
        )
    if action.overlaps and not (action.starts_task or action.is_live):
        task = _unpredictable(task)
    configs = {
        key: config if config.deleted_by else config._replace(updates="sent")
        for key, config in task.configs.items()
    }
    now = s.state.now
    return task._replace(decided_by=action, changed_by=action, changed_at=now, configs=configs)


def _configured(s: RuleContext, task: Task) -> Task:
    """Apply to a task the push config that the request creates or deletes."""
    action = s.action
    if action.operation in SENDS and action.has(*INLINE_CONFIG):
        fields = lookup(action.params, INLINE_CONFIG)
        return _with_config(task, Config(action.text(*INLINE_CONFIG, "id"), fields, action, "sent"))
    if action.operation == CREATE_CONFIG:
        name, is_named = s.ids.config or action.text("id"), s.ids.config is not None
        config = Config(name, action.params, action, "coming", is_named)
        if s.state.likely_states(task, task.reachable) & AT_REST:
            config = config._replace(updates="none" if task.reachable.is_settled else "racing")
        return _with_config(task, config)
    if action.operation != DELETE_CONFIG:
        return task
    if (old := s.config) is None:
        return task if s.setting.absence(action.text("id") or "") else _without_configs(task)
    gone = old._replace(
        deleted_by=old.deleted_by or action,
        saw=old.saw & task.passed,
        updates="racing" if old.updates == "coming" else old.updates,
    )
    return task._replace(configs={k: gone if c is old else c for k, c in task.configs.items()})


def _with_config(task: Task, config: Config) -> Task:
    task = _without_configs(task) if len(task.configs) >= MOST_FOLLOWED else task
    return task._replace(configs={**task.configs, config.id or config.created_by: config})


def _seen(s: RuleContext, task: Task, seen: States | None) -> Task:
    """Narrow a task's states by what the request waited for, and by what its reply showed."""
    action, reachable = s.action, task.reachable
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
