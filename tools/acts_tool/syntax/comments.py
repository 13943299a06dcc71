"""The comments of a document. The parser drops them, so they are read from between its scalars."""

import re

from acts_tool.syntax.document import ALIAS, Document, Span

_COMMENT = re.compile(r"(?<![^\s,\[\]{}\"'])#[^\r\n]*")


def comments(document: Document) -> list[Span]:
    """Each comment from its `#` to the end of its line, in order."""
    text, found, position = document.text, [], 0
    pending = [document.root] if document.root and "#" in text else []
    while pending:
        node = pending.pop()
        if node.children is not None and node.style != ALIAS:
            pending += reversed(node.children)
            continue
        # The header line of a block scalar may end in a comment.
        start = document.line(node.start).end if node.style in ("|", ">") else node.start
        found += [Span(*match.span()) for match in _COMMENT.finditer(text, position, start)]
        position = node.end
    return found + [Span(*match.span()) for match in _COMMENT.finditer(text, position)]
