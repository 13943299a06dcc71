"""How a rule of A2A is written: what it is given, and how it is declared."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from acts_tool.core.assertions.tree import Assertion, all_of
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import KeyPath
from acts_tool.protocol import actions as op
from acts_tool.protocol import agent_state, statements, states
from acts_tool.protocol.actions import Action, Answer
from acts_tool.protocol.agent_state import KnownState, ReachableStates, Setting, Task
from acts_tool.protocol.operations import DRAFT_VERSION, FIRST_VERSION
from acts_tool.protocol.statements import AllowedReply, Basis, Cause, Prediction, Statement
from acts_tool.protocol.states import ANY_STATE, IN_PROGRESS, TERMINAL, States
from acts_tool.protocol.trees import wherever
from acts_tool.protocol.wire import Aspect

VERSIONS = (FIRST_VERSION, DRAFT_VERSION)
"""The versions at which a rule holds, unless it says otherwise."""


class Ids(NamedTuple):
    """The ids that a reply gives its task, context and push config; None where not known."""

    task: str | None = None
    context: str | None = None
    config: str | None = None


class RuleContext:
    """A request in a state, and what follows from the two. It changes neither.

    `must`, `should`, `implied`, `assumed` and `likely` predict the request's result with that
    `Strength`. `may` allows a result, and `race` one that timing decides. To speak of another
    aspect of the reply, build the statement itself.
    """

    def __init__(self, setting: Setting, state: KnownState, action: Action, ids: Ids) -> None:
        self.setting, self.state, self.action, self.ids = setting, state, action, ids
        self.later: Task | None = None
        """For a stream that overlaps later requests, its task as they leave it, once known."""
        self.aspect: Aspect = "events" if action.operation in op.EVENTFUL else "body"
        """Where the request's result is found."""
        self.known = state.task(action.task_id)
        """The task that the request names, as it is before the request."""
        self.origin = self.known.origin if self.known else None
        """The earlier request that made that task."""
        self.is_own = self.origin is not None and self.origin.starts_task
        """Whether a known send made it. In a forecast, any other id may be a second name."""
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
        """As `reachable`, but unknown if later requests may change the task before the reply."""

    def _new_task(self) -> Task:
        action = self.action
        if not action.starts_task:
            return Task(action.task_id, action, self.ids.context)
        is_plain = action.has_valid_params and not self.duplicate
        text = action.first_text if is_plain else None
        behavior = self.setting.behavior_of(text) if text else None
        if behavior and behavior.needs_live_stream and not action.is_live:
            behavior = None
        context = action.text("message", "contextId") or self.ids.context
        task = Task(self.ids.task, action, context, behavior, is_scripted=bool(behavior))
        return task._replace(passed=frozenset(), knows_all_changes=is_plain)

    def _reachable(self) -> ReachableStates:
        action, before, behavior = self.action, self.task.reachable, self.behavior
        if action.operation not in op.SENDS or before.has_ended:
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
        if self.action.operation in (op.CANCEL, op.DELIVERIES):
            return ANY_STATE
        if self.action.resumes:
            return shown.states | (self.task.passed if self.known else ANY_STATE)
        return shown.rests_in if self.action.blocks and shown.rests_in else shown.states

    @property
    def may_be_older_delivery(self) -> bool:
        """Whether the reply is a webhook's, and not known to be in the draft's version."""
        is_delivery = self.action.operation == op.DELIVERIES
        return is_delivery and self.task.webhook_versions != {DRAFT_VERSION}

    @property
    def cause(self) -> Action | None:
        """The earlier request that decides the task's state."""
        earlier = self.task.origin if self.action.operation in op.SENDS else self.task.decided_by
        return None if earlier is self.action else earlier

    @property
    def config(self) -> agent_state.Config | None:
        """The push config that the request names."""
        configs, name = self.task.configs, self.action.text("id")
        asked = (each for each in configs.values() if name and each.text("id") == name)
        return configs.get(name) or next(asked, None)

    @property
    def absence(self) -> agent_state.Absence | None:
        """Whether the task id surely or probably names nothing, or another user's task."""
        return self.setting.absence(self.action.task_id or "")

    @property
    def page_before(self) -> agent_state.Page | None:
        """The page that gave the request's `pageToken`."""
        return self.state.pages.get(self.action.text("pageToken") or "")

    @property
    def task_ids(self) -> list[str]:
        """The ids of the recent tasks that the client started."""
        return [task.id for task in self.state.recent if task.id and task.origin.starts_task]

    @property
    def context_ids(self) -> list[str]:
        """The ids of the contexts of the recent tasks."""
        names = (task.context for task in self.state.recent)
        return [name for name in names if name and name in self.state.contexts]

    def each_task(self, inner: Assertion) -> Assertion:
        """Assert something of each Task in the reply."""
        return wherever(self.action.task_place, inner)

    def on_task(self, path: KeyPath, inner: Assertion) -> Assertion:
        """Assert something of a field of each Task in the reply that has the field."""
        return wherever(self.action.task_place + path, inner)

    def on_status(self, path: KeyPath, inner: Assertion) -> Assertion:
        """Assert something of a field of each TaskStatus in the reply, also in updates."""
        tree = self.on_task(("status", *path), inner)
        if self.aspect == "body":
            return tree
        return all_of(tree, wherever((WILDCARD, "statusUpdate", "status", *path), inner))

    def tasks_in(self, allowed: States) -> Assertion:
        """Assert that each Task in the reply is in one of some states."""
        return self.on_task(states.PATH, states.one_of(allowed))

    def statuses_in(self, allowed: States) -> Assertion:
        """Assert that each Task and each status update in the reply is in one of some states."""
        return self.on_status(("state",), states.one_of(allowed))

    def must(self, basis: Basis, tree: Assertion, why: str, cause: Cause = None) -> Prediction:
        return Prediction(basis, self.aspect, tree, why, cause, "must")

    def implied(self, basis: Basis, tree: Assertion, why: str, cause: Cause = None) -> Prediction:
        return Prediction(basis, self.aspect, tree, why, cause, "implied")

    def should(self, basis: Basis, tree: Assertion, why: str, cause: Cause = None) -> Prediction:
        return Prediction(basis, self.aspect, tree, why, cause, "should")

    def assumed(self, basis: Basis, tree: Assertion, why: str, cause: Cause = None) -> Prediction:
        return Prediction(basis, self.aspect, tree, why, cause, "assumed")

    def likely(self, basis: Basis, tree: Assertion, why: str, cause: Cause = None) -> Prediction:
        return Prediction(basis, self.aspect, tree, why, cause, "likely")

    def may(self, basis: Basis, tree: Assertion, why: str, cause: Cause = None) -> AllowedReply:
        return AllowedReply(basis, self.aspect, tree, why, cause)

    def race(self, basis: Basis, tree: Assertion, why: str, cause: Cause = None) -> AllowedReply:
        return AllowedReply(basis, self.aspect, tree, why, cause, is_race=True)


Statements: TypeAlias = Iterator[Statement]
Derivation: TypeAlias = Callable[[RuleContext], Iterable[Statement]]


class SemanticRule(NamedTuple):
    """A rule that predicts a reply from the request and from what is known."""

    derive: Derivation
    operations: tuple[str | None, ...]
    """The operations that it speaks of; empty for all. None is a request that A2A does not know."""
    about: frozenset[str]
    """The fields and aspects that it speaks of. A check on none of them cannot clash with it."""
    versions: tuple[str, ...]
    is_draft: bool = False
    """Whether it speaks only of requests that ask for the draft's version."""
    requirements: tuple[str, ...] = ()
    """The ids of all the requirements that its statements may name."""

    def speaks_of(self, action: Action) -> bool:
        """Tell whether the rule may say something of a request."""
        is_asked_for = not self.is_draft or action.version == DRAFT_VERSION
        return is_asked_for and (not self.operations or action.operation in self.operations)


def rule(
    *operations: str | None, about: str = "", versions: tuple[str, ...] = VERSIONS
) -> Callable[[Derivation], SemanticRule]:
    """Make a function into a rule that predicts replies. `about` may hold several names."""
    return lambda derive: SemanticRule(derive, operations, frozenset(about.split()), versions)


def draft_rule(*operations: str | None, about: str = "") -> Callable[[Derivation], SemanticRule]:
    """Make a function into a rule of the 1.1 draft, for the requests that ask for that version."""
    declare = rule(*operations, about=about, versions=(DRAFT_VERSION,))
    return lambda derive: declare(derive)._replace(is_draft=True)


def cites(*requirements: str) -> Callable[[SemanticRule], SemanticRule]:
    """Add to the requirements that a rule declares."""
    return lambda to: to._replace(requirements=tuple(dict.fromkeys(requirements + to.requirements)))


Inspection: TypeAlias = Callable[[Action, Answer], Iterable[statements.Violation]]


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
