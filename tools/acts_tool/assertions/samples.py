"""The few scalars worth trying against a set of operators.

If any number or string satisfies the operators, one of these does, unless a pattern or a
template is among them.
"""

import math
import re
import warnings
from collections.abc import Iterator
from itertools import count, pairwise
from random import Random
from typing import NamedTuple

from acts_tool.assertions.operators import COMPARISONS, as_number
from acts_tool.assertions.tree import Assertion


class Demand(NamedTuple):
    """That an assertion holds, or that it does not."""

    tree: Assertion
    wanted: bool


def numbers(demands: list[Demand], whole: bool) -> list[float]:
    """Each bound, the integers beside it, and a number between each two."""
    found = (as_number(d.tree.arg) for d in demands if d.tree.op in ("equals", *COMPARISONS))
    bounds = sorted({bound for bound in found if bound is not None})
    beside = [math.floor(b) + 1 for b in bounds] + [math.ceil(b) - 1 for b in bounds]
    between = [low / 2 + high / 2 for low, high in pairwise(bounds)]
    return [n for n in (*bounds, *beside, *between, 0) if not whole or n == int(n)]


def strings(demands: list[Demand]) -> Iterator[str]:
    def wanted(op: str) -> list[str]:
        return [str(d.tree.arg) for d in demands if d.tree.op == op and d.wanted]

    if wanted("equals"):
        yield wanted("equals")[0]
        return
    start, end = (max(wanted(op), key=len, default="") for op in ("starts_with", "ends_with"))
    pieces = [start, *wanted("contains"), end]
    yield "".join(pieces) or "x"
    # A character that no operator mentions keeps the pieces from forming anything new.
    used = {character for demand in demands for character in str(demand.tree.arg)}
    fresh = next(chr(point) for point in count(ord("~")) if chr(point) not in used)
    yield fresh.join(pieces)
    yield ""
    if any(demand.tree.op in COMPARISONS for demand in demands):
        yield from (str(int(number)) for number in numbers(demands, whole=True))
    for pattern in wanted("matches"):
        for sample in _matching(pattern):
            yield from (sample, sample + "x", "x" + sample, start + sample + "".join(pieces[1:]))


def may_hang(pattern: str) -> bool:
    """Whether matching could take exponential time. Such a pattern is only ever a symbol."""
    repeats = re.findall(r"[*+?]|\{\d*,", pattern)
    return bool(re.search(r"\)[*+{]|\{\d{3}|\\[1-9k]", pattern)) or len(repeats) > 6


def _matching(pattern: str) -> list[str]:
    """Guesses from a generator for Python's dialect; the caller tests them in the real one."""
    from rstr.xeger import Xeger

    with warnings.catch_warnings(action="ignore"):
        try:
            guesses = [Xeger(Random(seed)).xeger(pattern) for seed in range(24)]
        except (re.error, LookupError, ValueError, OverflowError):
            return []
    return sorted(set(guesses), key=lambda guess: (not guess.isprintable(), len(guess), guess))[:8]
