"""The comments of a document. The parser drops them, so they are read from between its scalars."""

import re

from acts_tool.core.diagnostics import Span
from acts_tool.core.syntax.document import ALIAS, Document

_COMMENT = re.compile(r"(?<![^\s,\[\]{}\"'])#[^\r\n]*")
_PROPERTIES = re.compile(r"(?:[&!]\S*(?:\s|#[^\r\n]*)*)*")


def comments(document: Document) -> list[Span]:
    """Each comment from its `#` to the end of its line, in order."""
    text, found, position = document.text, [], 0
    pending = [document.root] if document.root and "#" in text else []
    while pending:
        node = pending.pop()
        if node.children is not None and node.style != ALIAS:
            pending += reversed(node.children)
            continue
        # A comment may follow a scalar's anchor or tag, and the header of a block scalar.
        properties = _PROPERTIES.match(text, node.start, node.end)
        start = properties.end() if properties else node.start
        start = document.line(start).end if node.style in ("|", ">") else start
        found += [Span(*match.span()) for match in _COMMENT.finditer(text, position, start)]
        position = node.end
    return found + [Span(*match.span()) for match in _COMMENT.finditer(text, position)]
