"""Choose the edges to try, and arrange them into chains, so that one instruction covers many."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations, product
from secrets import token_hex
from typing import NamedTuple

from acts_tool.core.errors import ToolError
from acts_tool.core.wording import code, suggestion

MODES = ("send", "stream", "push", "resubscribe")
# A hop is four levels of protobuf, whose parsers stop at a hundred. And some agents say their
# callee's answer twice, which doubles it at every hop.
_DEEPEST = 12


class Edge(NamedTuple):
    """One agent calling another, on one binding and in one mode."""

    caller: str
    callee: str
    binding: str
    mode: str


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


def new_token() -> str:
    return token_hex(16)


@dataclass(eq=False)
class Hop:
    """One call in a chain, with the evidence that it was made."""

    edge: Edge
    caller_token: str
    """The token that the caller is to answer with. All its calls in one turn share it."""
    token: str = field(default_factory=new_token)
    """The token that the callee is to answer with."""
    wire_log: list[str] = field(default_factory=list)
    """What went over the wire, if the caller is one of ours."""
    evidence: list[str] = field(default_factory=list)
    note: str | None = None


@dataclass(eq=False)
class Chain:
    """The calls that one nested instruction makes, all on one binding and in one mode."""

    hops: list[Hop]
    """They are in the order in which the calls are made."""
    error: str | None = None


def chains_over(edges: Iterable[Edge]) -> Iterator[Chain]:
    """Yield chains that cover each edge once. At a dead end, an earlier agent calls again."""
    waiting: dict[tuple[str, str, str], deque[Edge]] = defaultdict(deque)
    for edge in edges:
        waiting[edge.caller, edge.binding, edge.mode].append(edge)

    def walk(calls: deque[Edge], token: str, depth: int) -> Iterator[Hop]:
        while calls and depth < _DEEPEST:
            edge = calls.popleft()
            hop = Hop(edge, token)
            yield hop
            yield from walk(waiting[edge.callee, edge.binding, edge.mode], hop.token, depth + 1)

    for calls in list(waiting.values()):
        if calls:
            yield Chain(list(walk(calls, new_token(), 0)))
