"""Which old thing became which new one."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

T = TypeVar("T")


def match(
    old: Sequence[T], new: Sequence[T], *keys: Callable[[T], Hashable | None]
) -> dict[int, int]:
    """Old positions to new ones. Each key in turn pairs what is left; None pairs nothing."""
    pairs: dict[int, int] = {}
    for key in keys:
        if len(pairs) in (len(old), len(new)):
            break
        taken = set(pairs.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for position, item in enumerate(new):
            if position not in taken and (found := key(item)) is not None:
                waiting[found].append(position)
        for position, item in enumerate(old):
            if position not in pairs and (candidates := waiting.get(key(item))):
                pairs[position] = candidates.popleft()
    return dict(sorted(pairs.items()))


def repeated(*sides: Sequence[str]) -> set[str]:
    """The ids that cannot tell things apart: the empty one, and any that a side has twice."""
    return {"", *(name for side in sides for name, count in Counter(side).items() if count > 1)}
