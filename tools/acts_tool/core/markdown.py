"""Users' text as GitHub-flavoured Markdown: one line, safe in a table, and mentioning nobody."""

import re

from acts_tool.core.wording import one_line

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "|": "&#124;", "\\": "&#92;"}
_MARKUP = re.compile(r"[&<>|\\`*_~\[\]$#]|^[-+=]|(?<=\d)[.)](?= |$)")
# GitHub finds mentions, references, emoji and links after it has undone escapes, so only a
# character in between stops them.
_LINKED = re.compile(r"(?<=[@#:])(?=[\w/+-])|(?<=www)(?=\.)|(?<=gh)(?=-\d)", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def text(value: str) -> str:
    unlinked = _LINKED.sub(_WORD_JOINER, one_line(value))
    return _MARKUP.sub(lambda match: _ENTITIES.get(match[0], "\\" + match[0]), unlinked)


def code(value: str) -> str:
    """A code span. What backticks cannot hold both in and out of a table goes in an element."""
    line = one_line(value)
    if "|" in line or "`" in line:
        return f"<code>{text(line)}</code>"
    return f"`{line}`" if line else ""
