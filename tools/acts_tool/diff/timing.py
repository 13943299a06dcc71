"""Bounds on time, and how patiently a step polls."""

import math
from collections.abc import Iterator

from acts_tool.assertions.tree import Assertion
from acts_tool.diff.changes import Change, shown
from acts_tool.protocol.prose import TERMINAL_STATES
from acts_tool.values import MISSING, Json, KeyPath, child, dotted, lookup

_CEILINGS: dict[KeyPath, float | None] = {
    ("max_duration_ms",): math.inf,
    ("expect_stream", "timeout_ms"): None,
    ("expect_webhook", "timeout_ms"): 10_000,
}
"""Each with its default; None where that is up to the runner."""
_BACKOFFS = ("none", "linear", "exponential")
_RESTING_STATES = (*TERMINAL_STATES, "TASK_STATE_INPUT_REQUIRED", "TASK_STATE_AUTH_REQUIRED")


def limits(step: str, old: Json, new: Json) -> Iterator[Change]:
    for path, default in _CEILINGS.items():
        written = lookup(old, path), lookup(new, path)
        is_on_both = all(lookup(side, path[:-1]) is not MISSING for side in (old, new))
        if is_on_both and written[0] != written[1]:
            before, after = (default if value is MISSING else value for value in written)
            if before is None or after is None:
                yield _change("unknown", step, path, written, "without it, the runner decides")
            elif before != after:
                instance = f"taking {min(before, after) + 1} ms"
                yield _bound(after < before, step, path, written, instance)
    floors = old.get("min_duration_ms", 0), new.get("min_duration_ms", 0)
    if floors[0] != floors[1]:
        written = child(old, "min_duration_ms"), child(new, "min_duration_ms")
        instance = f"taking {max(floors) - 1} ms"
        yield _bound(floors[1] > floors[0], step, ("min_duration_ms",), written, instance)


def stays_open(step: str, old: Json, new: Json) -> Iterator[Change]:
    path = ("expect_stream", "stays_open_ms")
    before, after = written = child(old, path[1]), child(new, path[1])
    if before == after:
        return
    if MISSING in written:
        yield _change("mixed", step, path, written, "without it, the stream must end")
    else:
        yield _bound(after > before, step, path, written, f"closing after {max(written) - 1} ms")


def patience(step: str, old: Json, new: Json, until: Assertion) -> Iterator[Change]:
    """Longer pauses only help an agent if they cannot miss what the step waits for."""
    leaves = [node for node in until.nodes() if node.op not in ("member", "any", "all")]
    lasts = all(leaf.op == "equals" and leaf.arg in _RESTING_STATES for leaf in leaves)
    for key, default in (("max_attempts", 10), ("delay_ms", 1000), ("backoff", "none")):
        values = [side.get(key, default) for side in (old, new)]
        before, after = [_BACKOFFS.index(v) for v in values] if key == "backoff" else values
        path, written = ("repeat", key), (child(old, key), child(new, key))
        if before == after:
            continue
        if key == "max_attempts":
            instance = f"needing {min(before, after) + 1} attempts"
            yield _bound(after < before, step, path, written, instance)
        elif lasts:
            effect, more = ("stricter", "less") if after < before else ("weaker", "more")
            yield _change(effect, step, path, written, f"the agent has {more} time")
        else:
            yield _change("unknown", step, path, written, "other pauses may see other states")


def _bound(
    is_tighter: bool, step: str, path: KeyPath, written: tuple[Json, Json], instance: str
) -> Change:
    example = f"{instance} {'passed, now fails' if is_tighter else 'failed, now passes'}"
    change = _change("stricter" if is_tighter else "weaker", step, path, written)
    return change._replace(examples=(example,))


def _change(
    effect: str, step: str, path: KeyPath, written: tuple[Json, Json], note: str = ""
) -> Change:
    return Change(effect, "check", step, dotted(path), shown(written[0]), shown(written[1]), note)
