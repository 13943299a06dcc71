"""Arrange edges so that one nested instruction covers many."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from acts_tool.live.interop.edges import Edge
from acts_tool.live.interop.marks import new_mark

# A hop is four levels of protobuf, whose parsers stop at a hundred. And some agents say their
# callee's answer twice, which doubles it at every hop.
_DEEPEST = 12


@dataclass(eq=False)
class Hop:
    edge: Edge
    caller_mark: str
    mark: str = field(default_factory=new_mark)
    """What the callee is to say."""
    onward: list["Hop"] = field(default_factory=list)
    """The calls that the callee then makes, in order."""
    talk: list[str] = field(default_factory=list)
    """What went over the wire, if the caller is one of ours."""
    evidence: list[str] = field(default_factory=list)
    note: str | None = None


@dataclass(eq=False)
class Circuit:
    """One instruction. All its edges have the same binding and mode."""

    mark: str
    """What the agent that we give it to is to say."""
    first: list[Hop]
    error: str | None = None

    @property
    def hops(self) -> list[Hop]:
        """In the order in which they are made."""
        return list(_flattened(self.first))


def _flattened(hops: list[Hop]) -> Iterator[Hop]:
    for hop in hops:
        yield hop
        yield from _flattened(hop.onward)


def circuits_over(edges: Iterable[Edge]) -> Iterator[Circuit]:
    """Each edge once. Where the walk cannot go on, an earlier agent makes a second call."""
    waiting: dict[tuple[str, str, str], deque[Edge]] = defaultdict(deque)
    for edge in edges:
        waiting[edge.caller, edge.binding, edge.mode].append(edge)

    def walk(calls: deque[Edge], mark: str, depth: int) -> list[Hop]:
        hops = []
        while calls and depth < _DEEPEST:
            hops.append(hop := Hop(edge := calls.popleft(), mark))
            hop.onward = walk(waiting[edge.callee, edge.binding, edge.mode], hop.mark, depth + 1)
        return hops

    for calls in list(waiting.values()):
        if calls:
            mark = new_mark()
            yield Circuit(mark, walk(calls, mark, 0))
