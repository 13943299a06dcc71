"""The states of a task, in the groups that the rules speak of."""

from collections.abc import Iterable
from typing import TypeAlias

from acts_tool.core.wording import listed
from acts_tool.protocol.prose import INTERRUPTED_STATES, TERMINAL_STATES

States: TypeAlias = frozenset[str]

_PREFIX = "TASK_STATE_"


def named(*names: str) -> States:
    return frozenset(_PREFIX + name for name in names)


WORKING = named("WORKING")
COMPLETED = named("COMPLETED")
CANCELED = named("CANCELED")
INPUT_REQUIRED = named("INPUT_REQUIRED")
IN_PROGRESS = named("SUBMITTED", "WORKING")
INTERRUPTED = frozenset(INTERRUPTED_STATES)
TERMINAL = frozenset(TERMINAL_STATES)
AT_REST = INTERRUPTED | TERMINAL
ANY_STATE = IN_PROGRESS | AT_REST


def english(states: Iterable[str]) -> str:
    return listed(sorted(state.removeprefix(_PREFIX) for state in states), "or")
