"""Arrange edges into chains of calls, so that one nested instruction covers many.

Each callee is to answer with a fresh token, which is sent as two steps. An agent that follows them
puts the halves next to each other, whereas an echo of the instruction has other bytes between them.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from secrets import token_hex

from acts_tool.core.values import Json, descendants
from acts_tool.live.client.instruction import Instruction, Reply
from acts_tool.live.interop.edges import Edge

_PREFIX = "acts-tool"
_TOKEN = re.compile(_PREFIX + r"\s*([0-9a-f]{32})", re.ASCII)


def new_token() -> str:
    """Return a fresh random token."""
    return token_hex(16)


def reply_with(token: str, *, holds: bool = False) -> Instruction:
    """Return the instruction to answer with a token. With `holds`, the task then stays open."""
    return Reply(_PREFIX, holds), Reply(token)


def token_of(instruction: Instruction) -> str | None:
    """Return the token that the receiver of an instruction is to answer with itself."""
    match instruction:
        case (Reply(text=prefix), Reply(text=token), *_) if prefix == _PREFIX:
            return token
    return None


def text_in(reply: Json) -> str:
    """Return the text of every text part in a reply, at any version of A2A."""
    texts = (value for path, value in descendants(reply) if path[-1:] == ("text",))
    return "\n".join(text for text in texts if isinstance(text, str))


def text_without_tokens(reply: Json) -> str:
    """Return the text of a reply with the tokens taken out."""
    return _TOKEN.sub("", text_in(reply))


def tokens_in(reply: Json) -> set[str]:
    """Return the tokens in the text of a reply."""
    return set(_TOKEN.findall(text_in(reply)))


# A hop is four levels of protobuf, whose parsers stop at a hundred. And some agents say their
# callee's answer twice, which doubles it at every hop.
_DEEPEST = 12


@dataclass(eq=False)
class Hop:
    """One call in a chain, with the evidence that it was made."""

    edge: Edge
    caller_token: str
    token: str = field(default_factory=new_token)
    """The token that the callee is to answer with."""
    onward: list["Hop"] = field(default_factory=list)
    """The calls that the callee then makes, in order."""
    wire_log: list[str] = field(default_factory=list)
    """What went over the wire, if the caller is one of ours."""
    evidence: list[str] = field(default_factory=list)
    note: str | None = None


@dataclass(eq=False)
class Chain:
    """The calls that one nested instruction makes, all on one binding and in one mode."""

    token: str
    """The token that the first agent is to answer with."""
    first: list[Hop]
    error: str | None = None

    @property
    def hops(self) -> list[Hop]:
        """Every hop, in the order in which the calls are made."""
        return list(_flattened(self.first))


def _flattened(hops: list[Hop]) -> Iterator[Hop]:
    for hop in hops:
        yield hop
        yield from _flattened(hop.onward)


def chains_over(edges: Iterable[Edge]) -> Iterator[Chain]:
    """Yield chains that cover each edge once. At a dead end, an earlier agent calls again."""
    waiting: dict[tuple[str, str, str], deque[Edge]] = defaultdict(deque)
    for edge in edges:
        waiting[edge.caller, edge.binding, edge.mode].append(edge)

    def walk(calls: deque[Edge], token: str, depth: int) -> list[Hop]:
        hops = []
        while calls and depth < _DEEPEST:
            hops.append(hop := Hop(edge := calls.popleft(), token))
            hop.onward = walk(waiting[edge.callee, edge.binding, edge.mode], hop.token, depth + 1)
        return hops

    for calls in list(waiting.values()):
        if calls:
            token = new_token()
            yield Chain(token, walk(calls, token, 0))
