"""One request, with all that is known when it is made. Every rule is given this."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from acts_tool.core.values import child
from acts_tool.protocol.actions import CANCEL, DELIVERIES, SENDS, Action, Answer
from acts_tool.protocol.agent_state import Config, KnownState, ReachableStates, Setting, Task
from acts_tool.protocol.operations import DRAFT_VERSION, FIRST_VERSION
from acts_tool.protocol.statements import Statement, Violation
from acts_tool.protocol.states import ANY_STATE, IN_PROGRESS, TERMINAL, States

VERSIONS = (FIRST_VERSION, DRAFT_VERSION)
"""The versions at which a rule holds, unless it says otherwise."""


class Ids(NamedTuple):
    """The ids that a reply gives its task, context and push config; None where not known."""

    task: str | None = None
    context: str | None = None
    config: str | None = None


class RuleContext:
    """A request in a state, and what follows from the two. It changes neither."""

    def __init__(
        self,
        setting: Setting,
        state: KnownState,
        action: Action,
        ids: Ids,
        later: Task | None = None,
    ) -> None:
        self.setting, self.state, self.action, self.ids = setting, state, action, ids
        self.later = later
        """For a stream that overlaps later requests, its task as those leave it."""
        self.known = state.task(action.task_id)
        """The task that the request names, as it is before the request."""
        earlier = state.messages.get(action.message_id or "")
        self.duplicate = None if earlier is None else state.tasks[earlier]
        """The task that an earlier message with the same `messageId` started."""
        self.task = self.known or self._new_task()
        """The task that the reply is about."""
        self.behavior = self.task.behavior
        self.reachable = self._reachable()
        """The states that the task can reach, if the request is accepted."""
        is_open = action.overlaps and not self.reachable.has_ended
        self.shown = ReachableStates() if is_open else self.reachable
        """The part of that which the reply can be held to."""

    def _new_task(self) -> Task:
        action = self.action
        if not action.starts_task:
            return Task(action.task_id, action, self.ids.context)
        is_plain = action.has_valid_params and not self.duplicate
        text = action.first_text if is_plain else None
        behavior = self.setting.behavior_of(text) if text else None
        if behavior and behavior.needs_live_stream and not action.is_live:
            behavior = None
        return Task(
            self.ids.task,
            action,
            action.text("message", "contextId") or self.ids.context,
            behavior,
            passed=frozenset(),
            is_scripted=bool(behavior),
            knows_configs=is_plain,
        )

    def _reachable(self) -> ReachableStates:
        action, before, behavior = self.action, self.task.reachable, self.behavior
        if action.operation not in SENDS or before.has_ended:
            return before
        rests_in = behavior.rests_in if behavior and action.starts_task else None
        is_waiting = before.is_settled or (behavior and behavior.work_ms)
        if behavior and behavior.after_message and is_waiting and not action.starts_task:
            rests_in = behavior.after_message(action.first_text if action.has("message") else "")
            if rests_in and before.rests_in:  # it may end before it reads this message
                rests_in |= before.rests_in & TERMINAL
        is_heard = action.has("message") or (behavior and behavior.takes_artifacts)
        if rests_in is None or not (action.has_valid_params and is_heard):
            return ReachableStates()
        stale = frozenset() if action.starts_task else before.states
        return ReachableStates(stale | IN_PROGRESS | rests_in, rests_in)

    @property
    def possible_states(self) -> States:
        """The states that the reply may show."""
        shown = self.shown
        if self.action.operation in (CANCEL, DELIVERIES):
            return ANY_STATE
        if self.action.resumes:
            return shown.states | (self.task.passed if self.known else ANY_STATE)
        return shown.rests_in if self.action.blocks and shown.rests_in else shown.states

    @property
    def is_own(self) -> bool:
        """Whether the request names a task by the id from the send that made it.

        In a forecast, any other id may be a second name for one of those.
        """
        return self.known is not None and self.known.origin.starts_task

    @property
    def may_be_older_delivery(self) -> bool:
        """Whether the reply is a webhook's, and not known to be in the draft's version."""
        return self.action.operation == DELIVERIES and self.task.webhook_versions != {DRAFT_VERSION}

    @property
    def origin(self) -> Action | None:
        """The earlier request that made the task."""
        return self.known.origin if self.known else None

    @property
    def cause(self) -> Action | None:
        """The earlier request that decides the task's state."""
        earlier = self.task.origin if self.action.operation in SENDS else self.task.decided_by
        return None if earlier is self.action else earlier

    @property
    def config(self) -> Config | None:
        """The push config that the request names."""
        configs, name = self.task.configs, self.action.text("id")
        asked = (each for each in configs.values() if child(each.fields, "id") == name)
        return configs.get(name) or next(asked, None) if name else None


Derivation: TypeAlias = Callable[[RuleContext], Iterable[Statement]]


class SemanticRule(NamedTuple):
    """A rule that predicts a reply from the request and from what is known."""

    operations: tuple[str | None, ...]
    """The operations that it speaks of; empty for every request."""
    about: frozenset[str]
    """The fields and aspects that it speaks of. A check on none of them cannot clash with it."""
    requirements: tuple[str, ...]
    """The ids of all the requirements that its statements may name."""
    versions: tuple[str, ...]
    derive: Derivation

    def speaks_of(self, action: Action) -> bool:
        """Tell whether the rule may say something of a request."""
        return not self.operations or action.operation in self.operations


def rule(
    *operations: str | None,
    about: str = "",
    requirements: str | Iterable[str] = (),
    versions: tuple[str, ...] = VERSIONS,
) -> Callable[[Derivation], SemanticRule]:
    """Make a function into a rule that predicts replies. A string may hold several names."""
    requirements = requirements.split() if isinstance(requirements, str) else requirements
    facts = operations, frozenset(about.split()), tuple(dict.fromkeys(requirements)), versions
    return lambda derive: SemanticRule(*facts, derive)


def draft_rule(
    *operations: str | None, about: str = "", requirements: Iterable[str] = ()
) -> Callable[[Derivation], SemanticRule]:
    """Make a function into a rule of the 1.1 draft, for the requests that ask for that version."""
    declare = rule(*operations, about=about, requirements=requirements, versions=(DRAFT_VERSION,))
    return lambda derive: declare(lambda s: derive(s) if s.action.version == DRAFT_VERSION else ())


Inspection: TypeAlias = Callable[[Action, Answer], Iterable[Violation]]


class ReplyRule(NamedTuple):
    """A rule that relates the parts of a real reply to each other."""

    requirements: tuple[str, ...]
    versions: tuple[str, ...]
    inspect: Inspection


def reply_rule(
    *requirements: str, versions: tuple[str, ...] = VERSIONS
) -> Callable[[Inspection], ReplyRule]:
    """Make a function into a rule that inspects real replies."""
    return lambda inspect: ReplyRule(requirements, versions, inspect)
