"""Users' text as GitHub-flavoured Markdown: one line, safe in a table, and mentioning nobody."""

import re
from collections.abc import Iterable, Sequence

from acts_tool.core.wording import one_line

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "|": "&#124;", "\\": "&#92;"}
_MARKUP = re.compile(r"[&<>|\\`*_~\[\]$#]|^[-+=]|(?<=\d)[.)](?= |$)")
# GitHub finds mentions, references, emoji and links after it has undone escapes, so only a
# character in between stops them.
_LINKED = re.compile(r"(?<=[@#:])(?=[\w/+-])|(?<=www)(?=\.)|(?<=gh)(?=-\d)", re.IGNORECASE)
_WORD_JOINER = "\u2060"
_URL = re.compile(r"(\b(?:[a-z][a-z0-9+.-]{0,30}://|www\.)[^\s`|<>]+)", re.IGNORECASE)


def text(value: str) -> str:
    """Escape the text. Each URL becomes a code span, so that it can be copied but not clicked."""
    pieces = _URL.split(one_line(value))
    return "".join(f"`{piece}`" if n % 2 else _escaped(piece) for n, piece in enumerate(pieces))


def message(value: str) -> str:
    """Escape a message, and keep the names that it has in backticks as code."""
    return mixed((piece, n % 2 == 1) for n, piece in enumerate(re.split("`([^`]+)`", value)))


def mixed(pieces: Iterable[tuple[str, bool]]) -> str:
    """Join pieces of one line, each with whether it is code. The spaces between them stay."""
    parts = []
    for piece, is_code in pieces:
        before, after = (" " if end.isspace() else "" for end in (piece[:1], piece[-1:]))
        parts.append(code(piece) if is_code else f"{before}{text(piece)}{after}")
    return re.sub(" +", " ", "".join(parts))


def _escaped(value: str) -> str:
    unlinked = _LINKED.sub(_WORD_JOINER, value)
    return _MARKUP.sub(lambda match: _ENTITIES.get(match[0], "\\" + match[0]), unlinked)


def code(value: str) -> str:
    """Return a code span, or an HTML element for text that backticks cannot hold in a table."""
    line = one_line(value)
    if "|" in line or "`" in line:
        return f"<code>{_escaped(line)}</code>"
    return f"`{line}`" if line else ""


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return a table. Its cells must be escaped already."""
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def fenced(text: str, language: str) -> str:
    """Return text as a fenced code block that the text cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
