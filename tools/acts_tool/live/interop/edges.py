"""Choose the edges to try. An edge is one agent calling another, on one binding and in one mode."""

from collections.abc import Sequence
from itertools import permutations, product
from typing import Literal, NamedTuple

from acts_tool.core.errors import ToolError
from acts_tool.core.wording import code, suggestion

MODES = ("send", "stream", "push", "resubscribe")


class Edge(NamedTuple):
    caller: str
    callee: str
    binding: str
    mode: str


class EdgeResult(NamedTuple):
    result: Literal["pass", "fail", "skip"]
    message: str | None = None
    """Why the edge failed or was skipped, or a note on a pass."""
    evidence: tuple[str, ...] = ()


def chosen_edges(
    names: Sequence[str], pairs: Sequence[str], bindings: Sequence[str], modes: Sequence[str]
) -> list[Edge]:
    """Return the edges that match a FROM:TO in `pairs`, or all. `*` stands for any agent."""
    patterns = [_pattern(pair, names) for pair in pairs or ["*:*"]]
    return [
        Edge(caller, callee, binding, mode)
        for (caller, callee), binding, mode in product(permutations(names, 2), bindings, modes)
        if any(start in (caller, "*") and end in (callee, "*") for start, end in patterns)
    ]


def _pattern(pair: str, names: Sequence[str]) -> tuple[str, str]:
    start, colon, end = pair.replace("->", ":").partition(":")
    if not colon or start == end != "*":
        raise ToolError(f"{code(pair)} is no edge; write FROM:TO, with two different agents")
    for name in (start, end):
        if name not in (*names, "*"):
            raise ToolError(f"there is no agent {code(name)}; {suggestion(name, names)}")
    return start, end
