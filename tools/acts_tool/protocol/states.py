"""The states of a task, in the groups that the rules speak of."""

from collections.abc import Iterable
from functools import cache
from typing import TypeAlias

from acts_tool.core.assertions.events import payload
from acts_tool.core.assertions.tree import Assertion, along, any_of
from acts_tool.core.values import Json, child, lookup
from acts_tool.core.wording import listed
from acts_tool.protocol.prose import INTERRUPTED_STATES, TERMINAL_STATES

States: TypeAlias = frozenset[str]

PATH = ("status", "state")
"""Where a Task or a status update has its state."""
_PREFIX = "TASK_STATE_"


def named(*names: str) -> States:
    """Return the states with these short names, such as WORKING."""
    return frozenset(_PREFIX + name for name in names)


WORKING = named("WORKING")
COMPLETED = named("COMPLETED")
CANCELED = named("CANCELED")
INPUT_REQUIRED = named("INPUT_REQUIRED")
AUTH_REQUIRED = named("AUTH_REQUIRED")
IN_PROGRESS = named("SUBMITTED", "WORKING")
INTERRUPTED = frozenset(INTERRUPTED_STATES)
TERMINAL = frozenset(TERMINAL_STATES)
AT_REST = INTERRUPTED | TERMINAL
ANY_STATE = IN_PROGRESS | AT_REST


def english(states: Iterable[str]) -> str:
    """List states by their short names, as in "COMPLETED or FAILED"."""
    return listed(sorted(state.removeprefix(_PREFIX) for state in states), "or")


@cache
def one_of(states: States) -> Assertion:
    """Assert that a state is one of these."""
    options = [Assertion("equals", state) for state in sorted(states)]
    return options[0] if len(options) == 1 else any_of(*options)


@cache
def task_in(states: States) -> Assertion:
    """Assert that a Task or a status update has one of these states."""
    return along(PATH, one_of(states))


def task_is(state: str) -> Assertion:
    return task_in(frozenset([state]))


@cache
def event_in(states: States) -> Assertion:
    """Assert that an event of any kind shows one of these states."""
    return Assertion("payload", None, (task_in(states),))


def state_of(event: Json) -> str | None:
    """Return the state that a task, a reply or an event shows. A field that is null is not set."""
    fields = event.items() if isinstance(event, dict) else ()
    state = lookup(payload({k: v for k, v in fields if v is not None}), PATH)
    return state if isinstance(state, str) else None


def ends_task(event: Json) -> bool:
    """Tell whether a stream must close after this event: a Message, or a terminal state."""
    return isinstance(child(event, "message"), dict) or state_of(event) in TERMINAL


def ends_turn(event: Json) -> bool:
    """Tell whether a stream may close after this event, which may also interrupt its task."""
    return ends_task(event) or state_of(event) in INTERRUPTED
