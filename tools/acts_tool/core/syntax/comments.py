"""The comments of a document. The parser drops them, so they are read from between its scalars."""

import re
from collections import Counter
from collections.abc import Iterator

from acts_tool.core.diagnostics import Span
from acts_tool.core.syntax.document import ALIAS, Document

DIRECTIVE = re.compile(r"#\s*acts:")
"""The start of a comment that speaks to acts-tool, such as `# acts: ignore[rule] reason`."""

_COMMENT = re.compile(r"(?<![^\s,\[\]{}\"'])#[^\r\n]*")
_PROPERTIES = re.compile(r"(?:[&!]\S*(?:\s|#[^\r\n]*)*)*")


def comments(document: Document) -> list[Span]:
    """Return the span of each comment, from its `#` to the end of its line, in order."""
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


def comment_texts(document: Document) -> Counter[str]:
    """Return how often the document has each comment, to show that an edit kept them all."""
    return Counter(document.text[start:end].rstrip(" \t") for start, end in comments(document))


def directives(document: Document) -> Iterator[tuple[Span, range]]:
    """Yield each `# acts:` comment with the lines that it covers.

    Those are the lines of the outermost entry that begins on its line, or else on the next one.
    """
    last_lines: dict[int, int] = {}
    pending = [document.root] if document.root else []
    for node in pending:  # grows as it goes
        if node.children and node.style != ALIAS:
            pending += node.children
            for first, last in node.entries() or zip(node.children, node.children, strict=True):
                line, end = (document.position(n)[0] for n in (first.start, last.end - 1))
                last_lines[line] = max(last_lines.get(line, line), end)
    final = max(last_lines, default=0)
    below = 0
    for span in comments(document):
        if DIRECTIVE.search(document.text, *span):
            line = document.position(span.start)[0]
            if not document.text[document.line(span.start).start : span.start].strip(" \t-"):
                starts = (n for n in range(max(line, below), final + 1) if n in last_lines)
                line = below = next(starts, line)
            yield span, range(line, last_lines.get(line, line) + 1)
