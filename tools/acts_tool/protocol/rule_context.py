"""One request with all that is known when it is made, and what its success adds to that."""

from typing import NamedTuple

from acts_tool.core.values import child, lookup
from acts_tool.protocol.actions import (
    CANCEL,
    CHANGES,
    CREATE_CONFIG,
    DELETE_CONFIG,
    DELIVERIES,
    INLINE_CONFIG,
    SEND,
    SENDS,
    Action,
)
from acts_tool.protocol.agent_state import (
    MOST_FOLLOWED,
    AgentState,
    Config,
    Conversation,
    ReachableStates,
    Task,
)
from acts_tool.protocol.behaviors import picked_by
from acts_tool.protocol.states import ANY_STATE, AT_REST, CANCELED, IN_PROGRESS, TERMINAL, States


class Ids(NamedTuple):
    """What a reply calls its task, context and push config; None where that is not known."""

    task: str | None = None
    context: str | None = None
    config: str | None = None


class RuleContext:
    def __init__(self, world: AgentState, action: Action, ids: Ids) -> None:
        self.world, self.action, self.ids = world, action, ids
        self.known = world.tasks.get(action.task_id or "")
        """The task that the request names, as it is before the request."""
        self.twin = world.messages.get(action.text("message", "messageId") or "")
        """The task that an earlier message with the same id started."""
        self.task = self.known or self._new_task()
        """The task that the reply is about."""
        self.behavior = self.task.behavior
        self.course = self._course()
        """The task's, if the request is accepted."""
        self.shown = (
            ReachableStates() if action.overlaps and not self.course.has_ended else self.course
        )
        """The part of that which the reply can be held to."""

    def _new_task(self) -> Task:
        action = self.action
        if not action.starts_task:
            return Task(action.task_id, action, self.ids.context)
        text = action.first_text if action.has_valid_params and not self.twin else None
        behavior = picked_by(text, self.world.behaviors) if text else None
        context = action.text("message", "contextId") or self.ids.context
        task = Task(self.ids.task, action, context, behavior, passed=frozenset())
        task.is_scripted, task.knows_configs = (
            bool(behavior),
            action.has_valid_params and not self.twin,
        )
        return task

    def _course(self) -> ReachableStates:
        action, before, behavior = self.action, self.task.course, self.behavior
        if action.operation not in SENDS or before.has_ended:
            return before
        rests_in = behavior.rests_in if behavior and action.starts_task else None
        is_waiting = before.is_settled or (behavior and behavior.work_ms)
        if behavior and behavior.after_message and is_waiting and not action.starts_task:
            rests_in = behavior.after_message(action.first_text)
        if rests_in is None or not action.has_valid_params:
            return ReachableStates()
        stale = frozenset() if action.starts_task else before.states
        return ReachableStates(stale | IN_PROGRESS | rests_in, rests_in)

    @property
    def possible_states(self) -> States:
        """Those that the reply may show."""
        course = self.shown
        if self.action.operation in (CANCEL, DELIVERIES):
            return ANY_STATE
        return course.rests_in if self.action.blocks and course.rests_in else course.states

    @property
    def is_own(self) -> bool:
        """Whether the request names a task by the id from the send that made it.

        In a test, any other id may be a second name for one of those.
        """
        return self.known is not None and self.known.origin.starts_task

    @property
    def origin(self) -> Action | None:
        """The earlier request that made the task."""
        return self.known.origin if self.known else None

    @property
    def cause(self) -> Action | None:
        """The earlier request that decides the task's state."""
        earlier = self.task.origin if self.action.operation in SENDS else self.task.decided_by
        return None if earlier is self.action else earlier

    def accept(self, seen: States | None, *, is_task: bool | None) -> None:
        """The request succeeded. `seen` holds the last state that its reply shows."""
        world, action, task = self.world, self.action, self.task
        if action.starts_task:
            self._start(is_task)
        elif not self.is_own:
            if action.operation in CHANGES:
                world.lose_track()
            if task.id is None:
                return
            if not self.known or action.operation in CHANGES:
                world.tasks[task.id] = task
                world.latest.append(task)
        if task.context is None or action.starts_task:
            self._join(task.context or self.ids.context)
        if action.operation in CHANGES and not action.has_valid_params:
            task.knows_configs = False
        if action.operation in (*SENDS, CANCEL):
            self._change()
        self._configure()
        course, is_over = task.course, not (action.overlaps or action.is_background)
        if action.waits and course.rests_in and course.rests_in <= AT_REST and is_over:
            course, task.may_be_stale = ReachableStates(course.rests_in, course.rests_in), False
        if seen and is_over:
            is_doubtful = task.may_be_stale and not seen <= TERMINAL
            course = (
                ReachableStates() if is_doubtful and seen & AT_REST else course.after_seeing(seen)
            )
        if course != task.course:
            task.course, task.decided_by = course, action

    def may_accept(self) -> None:
        """The request may have succeeded or not."""
        action = self.action
        if action.starts_task:
            self.task.behavior, self.task.passed = None, ANY_STATE
            self._start(None)
            self._join(self.task.context)
        elif action.operation in CHANGES and self.known and self.is_own:
            self.world.forget(self.known)
            self.known.knows_configs, self.known.configs = False, {}
        elif action.operation in CHANGES and not self.world.absence(action.task_id or ""):
            self.world.lose_track()

    def _start(self, is_task: bool | None) -> None:
        world, task = self.world, self.task
        if is_task is None and task.behavior and task.behavior.reply:
            is_task = task.behavior.reply == "task"
        is_under_way = self.action.is_background and self.action.operation == SEND
        task.exists = bool(is_task) and not (self.twin or is_under_way)
        if is_task is False:
            task.id = None
        if task.id is not None:
            world.tasks.setdefault(task.id, task)
        if message := self.action.text("message", "messageId"):
            world.messages.setdefault(message, task)
        world.latest.append(task)

    def _join(self, context_id: str | None) -> None:
        world, task, action = self.world, self.task, self.action
        task.context = context_id
        if context_id is None:
            return
        is_generated = task.origin.starts_task and not task.origin.has("message", "contextId")
        if not (is_generated or world.absence(context_id) or context_id in world.contexts):
            world.is_complete = False  # it may be a second name for a known context
            return
        is_private = is_generated or world.absence(context_id) == "certain"
        context = world.contexts.setdefault(context_id, Conversation(action, is_private))
        if not (task.behavior and task.behavior.reply == "message"):
            context.tasks.append(task)

    def _change(self) -> None:
        action, task = self.action, self.task
        if action.operation == CANCEL:
            task.course, task.behavior, task.passed = (
                ReachableStates(),
                None,
                task.passed | CANCELED,
            )
        else:
            task.course, task.may_be_stale = self.course, not action.starts_task
            task.passed |= self.course.states
            task.texts.append(action.first_text)
        if action.overlaps and not action.starts_task:
            self.world.forget(task)
        task.decided_by = task.changed_by = action
        task.started_ms = self.world.clock_ms
        for config in task.configs.values():
            config.updates = config.updates if config.deleted_by else "sent"

    def _configure(self) -> None:
        action, task = self.action, self.task
        if action.operation in SENDS and action.has(*INLINE_CONFIG):
            fields = lookup(action.params, INLINE_CONFIG)
            self._register(Config(action.text(*INLINE_CONFIG, "id"), fields, action, "sent"))
        elif action.operation == CREATE_CONFIG:
            config = Config(self.ids.config or action.text("id"), action.params, action, "coming")
            config.is_named = self.ids.config is not None
            likely = self.world.likely_states(task, task.course)
            if likely and likely & AT_REST:
                config.updates = "none" if task.course.is_settled else "racing"
            self._register(config)
        elif action.operation == DELETE_CONFIG:
            if gone := self.config:
                gone.deleted_by, gone.saw = gone.deleted_by or action, gone.saw & task.passed
                gone.updates = "racing" if gone.updates == "coming" else gone.updates
            elif not self.world.absence(action.text("id") or ""):
                task.knows_configs, task.configs = False, {}

    def _register(self, config: Config) -> None:
        if len(self.task.configs) >= MOST_FOLLOWED:
            self.task.knows_configs, self.task.configs = False, {}
        self.task.configs[config.id or config] = config

    @property
    def config(self) -> Config | None:
        """The push config that the request names."""
        configs, name = self.task.configs, self.action.text("id")
        asked = (each for each in configs.values() if child(each.fields, "id") == name)
        return configs.get(name) or next(asked, None) if name else None
