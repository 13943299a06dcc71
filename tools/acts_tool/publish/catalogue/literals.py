"""The author's text within our sentences, marked so that each output can set it apart."""

import re

from acts_tool.core.values import Json, show
from acts_tool.core.wording import printable

# `printable` removes both from the author's text, so the marks cannot be forged.
_OPEN, _CLOSE = "\x02", "\x03"
_MARKS = re.compile(f"[{_OPEN}{_CLOSE}]")
_LONGEST = 2000


def literal(text: object) -> str:
    return f"{_OPEN}{printable(str(text))}{_CLOSE}"


def value(data: Json) -> str:
    return literal(show(data, _LONGEST))


def pieces(sentence: str) -> list[tuple[str, bool]]:
    """Each stretch of a sentence, and whether it is a literal."""
    return [(text, index % 2 == 1) for index, text in enumerate(_MARKS.split(sentence))]


def with_backticks(sentence: str) -> str:
    return _MARKS.sub("`", sentence)
