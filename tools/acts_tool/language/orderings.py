"""The rules for the order of a stream's events (ACTS section 7.1), by name."""

from functools import partial
from itertools import pairwise

from acts_tool.core.assertions.events import kind_of_event, payload
from acts_tool.core.assertions.operators import as_number
from acts_tool.core.assertions.tree import Ordering
from acts_tool.core.values import MISSING, Json, child, lookup
from acts_tool.protocol.prose import TERMINAL_STATES


def _unwrapped(event: Json) -> Json:
    """Return an event without the JSON-RPC envelope that a raw step keeps."""
    return event if child(event, "result") is MISSING else event["result"]


def _states_in_order(events: list[Json]) -> bool:
    found = (lookup(payload(_unwrapped(event)), ("status", "state")) for event in events)
    states = [state for state in found if state is not MISSING]
    return not any(
        before != after and (before in TERMINAL_STATES or after == "TASK_STATE_SUBMITTED")
        for before, after in pairwise(states)
    )


def _generations_in_order(events: list[Json], allows_gaps: bool) -> bool:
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
        is_next = generation > latest if allows_gaps else generation == latest + 1
        if is_update and latest and not is_next:
            return False
        latest = generation
    return True


def _update(generation: int, state: str = "WORKING") -> Json:
    return {"statusUpdate": {"status": {"state": f"TASK_STATE_{state}"}, "generation": generation}}


_RULES = (
    Ordering.of(
        "monotonic_state",
        test=_states_in_order,
        english="never returns to SUBMITTED or leaves a terminal state",
        broken_by=(_update(1), _update(2, "SUBMITTED")),
    ),
    Ordering.of(
        "monotonic_generation",
        test=partial(_generations_in_order, allows_gaps=True),
        english="has a higher generation in each update",
        broken_by=(_update(1), _update(1)),
    ),
    Ordering.of(
        "contiguous_generation",
        test=partial(_generations_in_order, allows_gaps=False),
        english="has a generation exactly one higher in each update",
        broken_by=(_update(1), _update(3)),
        implies=("monotonic_generation",),
    ),
)
ORDERINGS = {str(rule): rule for rule in _RULES}
