"""What is known so far about an agent: its card, tasks, contexts and push configs.

An id is a real one on the wire, and a template that stands for one in a test.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from acts_tool.core.values import Json
from acts_tool.protocol.actions import Action
from acts_tool.protocol.behaviors import Behavior
from acts_tool.protocol.states import ANY_STATE, IN_PROGRESS, TERMINAL, WORKING, States

Absence: TypeAlias = Literal["certain", "probable", "foreign"]
"""An id surely or probably names nothing, or it names something of another user's."""

FOREIGN_TASK = "{{otherUserTaskId}}"
MOST_FOLLOWED = 20
"""Of a task's configs, a context's tasks or the latest tasks. More would cost quadratic time."""
_MOST_TIMED = 100
_MOMENT_MS = 500
"""What an agent may need for work that its behaviour does at once."""
_WHILE_MS = 1000
"""The least that an agent takes for work that lasts a while."""


class ReachableStates(NamedTuple):
    """The future of a task, until the client next sends it a message or cancels it."""

    states: States = ANY_STATE
    """All that it may be in."""
    rests_in: States | None = None
    """Where it ends up. None if that is not known."""

    @property
    def is_settled(self) -> bool:
        return self.states == self.rests_in

    @property
    def has_ended(self) -> bool:
        return self.states <= TERMINAL

    def after_seeing(self, seen: States) -> "ReachableStates":
        seen = seen & self.states or seen
        if seen <= TERMINAL or (self.rests_in and seen <= self.rests_in):
            return ReachableStates(seen, seen)
        if self.rests_in is None or not seen <= self.states:
            return ReachableStates()
        return ReachableStates(seen | WORKING | self.rests_in, self.rests_in)


@dataclass(slots=True, eq=False)
class Config:
    id: str | None
    fields: Json
    """As the client gave them."""
    created_by: Action
    updates: Literal["none", "racing", "coming", "sent"]
    """Whether the task has an update while the config is in force."""
    is_named: bool = False
    """Whether `id` is the one that the agent gave, and not only the one that was asked for."""
    deleted_by: Action | None = None
    saw: States = ANY_STATE
    """All that the task may have been in before the config was deleted."""


@dataclass(slots=True, eq=False)
class Task:
    id: str | None
    origin: Action
    """The first request that is known to be about it."""
    context: str | None = None
    behavior: Behavior | None = None
    course: ReachableStates = field(default_factory=ReachableStates)
    passed: States = ANY_STATE
    """All that it may have been in, or come to be in on its course."""
    is_scripted: bool = False
    decided_by: Action | None = None
    """The last request to set its course, or to show it."""
    changed_by: Action | None = None
    started_ms: int | None = 0
    """None once an unknown time has passed."""
    may_be_stale: bool = False
    """Whether it may still show the state that it had before the last message."""
    exists: bool = True
    """False if the message that would make it may get a Message or an error, or be under way."""
    texts: list[str | None] = field(default_factory=list)
    """Of the client's messages."""
    timestamps: set[str] = field(default_factory=set)
    """Those that its status has had."""
    configs: dict[object, Config] = field(default_factory=dict)
    knows_configs: bool = False


@dataclass(slots=True, eq=False)
class Conversation:
    origin: Action
    is_private: bool
    """Whether nobody else can know its id, so that it holds only the tasks that are known."""
    tasks: list[Task] = field(default_factory=list)


class Page(NamedTuple):
    listed_by: Action
    ids: list[str]
    number: int
    """From 1. At least this, if the pages before it are not known."""


@dataclass(eq=False)
class AgentState:
    capabilities: Mapping[str, Json]
    """Those that are known to be on or off."""
    version: str
    """The version of A2A that it is known to serve."""
    versions: frozenset[str]
    """Those that the agent may serve."""
    behaviors: Mapping[str, Behavior]
    absence: Callable[[str], Absence | None]
    """Of an id that no reply gave. None if nothing is known of it."""
    required_extensions: frozenset[str] | None = None
    """None if the card is not known."""
    authenticates: bool | None = None
    has_skills: bool = False
    """Whether the agent may have been told in some other way what to do with a message."""
    tasks: dict[str, Task] = field(default_factory=dict)
    contexts: dict[str, Conversation] = field(default_factory=dict)
    messages: dict[str, Task] = field(default_factory=dict)
    """The task that each of the client's `messageId`s started."""
    pages: dict[str, Page] = field(default_factory=dict)
    """By the token for the next one."""
    latest: list[Task] = field(default_factory=list)
    """The tasks since the last request that could not be followed, the newest last."""
    is_complete: bool = True
    clock_ms: int = 0

    def lose_track(self) -> None:
        """After a request that may have done anything, only what is final still holds."""
        for task in self.latest:
            self.forget(task)
            task.knows_configs, task.configs = False, {}
        self.latest, self.is_complete = [], False

    def lose_time(self) -> None:
        """After a wait of unknown length."""
        for task in self.latest[-_MOST_TIMED:]:
            task.started_ms = None

    def forget(self, task: Task) -> None:
        if not task.course.has_ended:
            task.course, task.behavior, task.passed = ReachableStates(), None, ANY_STATE

    def likely_states(
        self, task: Task, course: ReachableStates, elapsed_ms: int | None = None
    ) -> States:
        """Those that agents really show by now, of all that are possible. Empty if unknown."""
        if task.behavior is None or course.rests_in is None or course.is_settled:
            return course.states if course.is_settled else frozenset()
        work, elapsed = task.behavior.work_ms, elapsed_ms
        if elapsed is None:
            if task.started_ms is None:
                return course.states if work == math.inf else frozenset()
            elapsed = self.clock_ms - task.started_ms
        if work is not None and elapsed >= work + _MOMENT_MS:
            return course.rests_in
        if elapsed + _MOMENT_MS <= (_WHILE_MS if work is None else work):
            return course.states & (WORKING if elapsed >= _MOMENT_MS else IN_PROGRESS)
        return course.states
