"""The ordering rules of ACTS section 7.1. All that is known of a rule is in its row."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from acts_tool.core.assertions.events import kind_of_event, payload
from acts_tool.core.assertions.operators import as_number
from acts_tool.core.values import MISSING, Json, child, lookup
from acts_tool.protocol.prose import TERMINAL_STATES


class Ordering(NamedTuple):
    test: Callable[[list[Json]], bool]
    english: str
    """The words after "the stream"."""
    broken_by: tuple[Json, ...] = ()
    """Events in a row that break this rule, and as few others as may be."""
    implies: tuple[str, ...] = ()


def _unwrapped(event: Json) -> Json:
    """A raw JSON-RPC stream keeps its envelopes."""
    return event if child(event, "result") is MISSING else event["result"]


def _states_in_order(events: list[Json]) -> bool:
    found = (lookup(payload(_unwrapped(event)), ("status", "state")) for event in events)
    states = [state for state in found if state is not MISSING]
    return not any(
        before != after and (before in TERMINAL_STATES or after == "TASK_STATE_SUBMITTED")
        for before, after in pairwise(states)
    )


def _generations_in_order(events: list[Json], gaps: bool) -> bool:
    latest: float = 0
    for event in map(_unwrapped, events):
        kind, written = kind_of_event(event) or "", child(payload(event), "generation")
        is_update = kind.endswith("Update")
        if not (is_update or (kind == "task" and written is not MISSING)):
            continue
        generation = as_number(written)
        if generation is None or generation < max(latest, 1):
            return False
        # A snapshot reports the state, so it may repeat the latest value or leap ahead.
        if is_update and latest and not (generation > latest if gaps else generation == latest + 1):
            return False
        latest = generation
    return True


def _update(generation: int, state: str = "WORKING") -> Json:
    return {"statusUpdate": {"status": {"state": f"TASK_STATE_{state}"}, "generation": generation}}


ORDERINGS = {
    "monotonic_state": Ordering(
        _states_in_order,
        "never returns to SUBMITTED or leaves a terminal state",
        broken_by=(_update(1), _update(2, "SUBMITTED")),
    ),
    "monotonic_generation": Ordering(
        partial(_generations_in_order, gaps=True),
        "has a higher generation in each update",
        broken_by=(_update(1), _update(1)),
    ),
    "contiguous_generation": Ordering(
        partial(_generations_in_order, gaps=False),
        "has a generation exactly one higher in each update",
        broken_by=(_update(1), _update(3)),
        implies=("monotonic_generation",),
    ),
}
