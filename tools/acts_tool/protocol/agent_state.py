"""What is known so far about an agent: its card, behaviours, tasks, contexts and push configs.

Nothing here is changed in place: `transitions` returns a new state for each request. An id is a
real one on the wire, and a symbol that stands for one in a forecast.
"""

import math
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple, TypeAlias

from acts_tool.core.assertions.tree import Assertion
from acts_tool.core.values import Json, text_at
from acts_tool.core.wording import code
from acts_tool.protocol.actions import Action
from acts_tool.protocol.statements import Refusal
from acts_tool.protocol.states import ANY_STATE, IN_PROGRESS, TERMINAL, WORKING, States

Absence: TypeAlias = Literal["certain", "probable", "foreign"]
"""An id surely or probably names nothing, or it names something of another user's."""

MOST_FOLLOWED = 20
"""How many configs of a task, tasks of a context or recent tasks the rules look at."""
_MOMENT_MS = 500
"""What an agent may need for work that its behaviour does at once."""
_WHILE_MS = 1000
"""The least that an agent takes for work that lasts a while."""


class Behavior(NamedTuple):
    """What a scripted agent promises to do with a message that starts with the behaviour's name.

    What is left at its default is not promised.
    """

    name: str = ""
    reply: str | None = "task"
    """The kind of reply: `task` or `message`."""
    rests_in: States | None = None
    """Where a new task ends up, and stays until the client does something."""
    work_ms: float | None = 0
    """How long the task takes to get there. None means a while."""
    after_message: Callable[[str | None], States | None] | None = None
    """Where a further message, given its text, leaves the task. Such a message is accepted."""
    artifacts: tuple[str, ...] = ()
    """The field that holds each artifact's content."""
    explains: bool = False
    """Whether the status that the task rests in has a message."""
    working_updates: int = 0
    artifact_updates: int = 0
    may_refuse: bool = False
    takes_artifacts: bool = False
    """Whether it accepts the artifacts that a client writes."""
    needs_live_stream: bool = False
    """Whether it promises anything only on a live stream, where it accepts each message."""
    declines: str | None = None
    """It rejects the messages whose text starts with this."""
    takes_duration: bool = False
    """Whether the word after the name sets `work_ms`."""
    is_standard: bool = False
    """Whether these fields are all that it promises. A description may promise more."""

    def __str__(self) -> str:
        return code(self.name)


class ReachableStates(NamedTuple):
    """The future of a task, until the client next sends it a message or cancels it."""

    states: States = ANY_STATE
    """Every state that the task may be in."""
    rests_in: States | None = None
    """Where the task ends up, or None if that is not known."""

    @property
    def is_settled(self) -> bool:
        return self.states == self.rests_in

    @property
    def has_ended(self) -> bool:
        return self.states <= TERMINAL

    def after_seeing(self, seen: States) -> "ReachableStates":
        """Return what is still reachable once a reply has shown one of these states."""
        seen = seen & self.states or seen
        if seen <= TERMINAL or (self.rests_in and seen <= self.rests_in):
            return ReachableStates(seen, seen)
        if self.rests_in is None or not seen <= self.states:
            return ReachableStates()
        return ReachableStates(seen | WORKING | self.rests_in, self.rests_in)


class Config(NamedTuple):
    id: str | None
    fields: Json
    """The config as the client gave it."""
    created_by: Action
    updates: Literal["none", "racing", "coming", "sent"]
    """Whether the task has an update while the config is in force."""
    is_named: bool = False
    """Whether `id` is the one that the agent gave, and not only the one that was asked for."""
    deleted_by: Action | None = None
    saw: States = ANY_STATE
    """Every state that the task may have been in before the config was deleted."""

    @property
    def last_change(self) -> Action:
        return self.deleted_by or self.created_by

    def text(self, *path: str) -> str | None:
        """Return the field at a path, if it is text and not empty."""
        return text_at(self.fields, *path) or None


class Moment(NamedTuple):
    """A time. Two times can be compared only within one epoch."""

    epoch: int = 0
    """How many waits of unknown length came before."""
    ms: int = 0


class Reading(NamedTuple):
    """A generation or a time of a task, as one reply showed it."""

    field: str
    taken_by: Action
    changed_by: Action | None
    """The last message or cancel before it."""
    states: States
    """The states that the task may have had then."""
    is_current: bool
    """False if the value may be an older one, such as that of a timeline entry."""


class Task(NamedTuple):
    """What is known of one task."""

    id: str | None
    origin: Action
    """The first request that is known to be about the task. Its index is the task's key."""
    context: str | None = None
    behavior: Behavior | None = None
    reachable: ReachableStates = ReachableStates()
    passed: States = ANY_STATE
    """Every state that the task may have been in, or may still reach."""
    is_scripted: bool = False
    decided_by: Action | None = None
    """The last request that set or showed the task's state."""
    changed_by: Action | None = None
    """The last message or cancel."""
    changed_at: Moment = Moment()
    may_be_stale: bool = False
    """Whether the task may still show the state that it had before the last message."""
    exists: bool = True
    """False if the message that would make it may get a Message or an error, or be under way."""
    sends: tuple[Action, ...] = ()
    """The client's sends that the task accepted."""
    refusals: tuple[tuple[Action, Refusal | None], ...] = ()
    """The requests that it refused, each with the ground if that is known."""
    readings: Mapping[str, Reading] = {}
    """By the symbol that stands for each value."""
    timestamps: frozenset[str] = frozenset()
    """The timestamps that its status has had."""
    configs: Mapping[object, Config] = {}
    knows_all_changes: bool = False
    """Whether every change by a client is known, so that `configs` and `sends` hold them all."""

    @property
    def key(self) -> int:
        return self.origin.index

    @property
    def last_change(self) -> Action:
        return self.changed_by or self.origin

    @property
    def has_generated_context(self) -> bool:
        """Whether the agent, and not the client, chose the task's context."""
        return self.origin.starts_task and not self.origin.has("message", "contextId")

    @property
    def is_only_a_message(self) -> bool:
        """Whether the send that would have made the task is answered with a Message."""
        return self.behavior is not None and self.behavior.reply == "message"

    @property
    def webhook_versions(self) -> set[str | None]:
        """The versions of A2A in which its webhooks are called. None stands for an unknown one."""
        known = {c.text("protocolVersion") or c.created_by.version for c in self.configs.values()}
        return known if self.knows_all_changes else {None}

    def readings_of(self, field: str) -> dict[str, Reading]:
        """Return the latest readings of a field, by their symbols."""
        found = [(symbol, each) for symbol, each in self.readings.items() if each.field == field]
        return dict(found[-MOST_FOLLOWED:])


class Conversation(NamedTuple):
    """A context, and the keys of its tasks."""

    origin: Action
    is_private: bool
    """Whether nobody else can know its id, so that it holds only the tasks that are known."""
    tasks: tuple[int, ...] = ()


class Page(NamedTuple):
    listed_by: Action
    ids: list[str]
    sizes: tuple[int, ...]
    """The size that was asked for each of the known pages before it, and then for this one."""


class Setting(NamedTuple):
    """What is known of an agent and its caller before the first request."""

    capabilities: Mapping[str, Json]
    """The capabilities that are known to be on or off."""
    version: str
    """The version of A2A that the agent is known to serve."""
    versions: frozenset[str]
    """The versions that the agent may serve."""
    behavior_of: Callable[[str], Behavior | None]
    """Tells which behaviour the text of a first message picks, if it is known to pick one."""
    absence: Callable[[str], Absence | None]
    """Tells what an id that no reply gave names, or None if that is not known."""
    required_extensions: frozenset[str] | None = None
    """None if the card is not known."""
    authenticates: bool | None = None
    has_extensions: bool = False
    """Whether the agent has extensions, which may add methods and errors."""
    has_skills: bool = False
    """Whether the agent may have been told in some other way what to do with a message."""
    caller: str = "the client"
    """How a message refers to the sender of the requests."""
    foreign_task: str | None = None
    """The id of a task of another user's."""
    weak_token: str | None = None
    """A credential that is valid, but lacks the rights."""
    webhook_url: str | None = None
    """The webhook whose deliveries the caller sees."""
    rising: Assertion | None = None
    """The caller's way to assert that each update of a stream has a higher generation."""
    gapless: Assertion | None = None
    """The caller's way to assert that each is exactly 1 higher."""
    starts_empty: bool = False
    """Whether the agent has no tasks but those that are known."""


class KnownState(NamedTuple):
    """What the requests so far have made or shown."""

    tasks: Mapping[int, Task] = {}
    """Every task, by its key."""
    ids: Mapping[str, int] = {}
    """The key of the task that each id names."""
    messages: Mapping[str, int] = {}
    """The key of the task that each of the client's `messageId`s started."""
    contexts: Mapping[str, Conversation] = {}
    pages: Mapping[str, Page] = {}
    """Each page, by the token for the next one."""
    followed: tuple[int, ...] = ()
    """The keys of the tasks since the last request that could not be followed, the newest last."""
    is_complete: bool = True
    """Whether every request so far could be followed."""
    now: Moment = Moment()

    def task(self, task_id: str | None) -> Task | None:
        return self.tasks[self.ids[task_id]] if task_id and task_id in self.ids else None

    @property
    def recent(self) -> list[Task]:
        """The latest tasks, the newest last."""
        return [self.tasks[key] for key in self.followed[-MOST_FOLLOWED:]]

    def age_ms(self, task: Task) -> int | None:
        """Return the time since the task's last message or cancel, if that is known."""
        return self.now.ms - task.changed_at.ms if self.now.epoch == task.changed_at.epoch else None

    def likely_states(
        self, task: Task, reachable: ReachableStates, elapsed_ms: int | None = None
    ) -> States:
        """Return the reachable states that agents really show by now; none if that is unknown."""
        if task.behavior is None or reachable.rests_in is None or reachable.is_settled:
            return reachable.states if reachable.is_settled else frozenset()
        work = task.behavior.work_ms
        elapsed = self.age_ms(task) if elapsed_ms is None else elapsed_ms
        if elapsed is None:
            return reachable.states if work == math.inf else frozenset()
        if work is not None and elapsed >= work + _MOMENT_MS:
            return reachable.rests_in
        if elapsed + _MOMENT_MS <= (_WHILE_MS if work is None else work):
            return reachable.states & (WORKING if elapsed >= _MOMENT_MS else IN_PROGRESS)
        return reachable.states
