"""A mark is a fresh token that shows only where an instruction was carried out.

It is sent as two steps. An agent that follows them puts the halves next to each other, whereas an
echo of the instruction has protobuf's own bytes between them.
"""

import re
from secrets import token_hex

from acts_tool.core.values import Json, descendants
from acts_tool.live.client.instruction import Instruction, Reply

_PREFIX = "acts-tool"
_MARK = re.compile(_PREFIX + r"\s*([0-9a-f]{32})", re.ASCII)


def new_mark() -> str:
    return token_hex(16)


def saying(mark: str, *, holds: bool = False) -> Instruction:
    return Reply(_PREFIX, holds), Reply(mark)


def mark_of(instruction: Instruction) -> str | None:
    """The one that the agent which gets this is to say itself."""
    match instruction:
        case (Reply(text=prefix), Reply(text=mark), *_) if prefix == _PREFIX:
            return mark
    return None


def text_in(reply: Json) -> str:
    """That of every text part, in any version of A2A."""
    texts = (value for path, value in descendants(reply) if path[-1:] == ("text",))
    return "\n".join(text for text in texts if isinstance(text, str))


def words_in(reply: Json) -> str:
    """Its text without the marks."""
    return _MARK.sub("", text_in(reply))


def marks_in(reply: Json) -> set[str]:
    return set(_MARK.findall(text_in(reply)))
