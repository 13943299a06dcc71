"""A parsed YAML file: its plain data, where each part of that is written, and its comments."""

import re
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from io import StringIO
from itertools import accumulate
from typing import NamedTuple

from acts_tool.core.diagnostics import Diagnostic, Span
from acts_tool.core.values import Json, KeyPath
from acts_tool.core.wording import LINE_BREAK

PLAIN, ALIAS, BLOCK, FLOW = "", "*", "block", "flow"
DIRECTIVE = re.compile(r"#\s*acts:")
"""The start of a comment that speaks to acts-tool, such as `# acts: ignore[rule] reason`."""
_COMMENT = re.compile(r"(?<![^\s,\[\]{}\"'])#[^\r\n]*")
_PROPERTIES = re.compile(r"(?:[&!]\S*(?:\s|#[^\r\n]*)*)*")


@dataclass(slots=True, eq=False)
class Node:
    """A YAML value and its place. The span counts characters, and includes an anchor or tag."""

    value: Json
    start: int
    length: int
    """Kept instead of the end because a small number takes no memory, and nodes are many."""
    style: str
    """PLAIN, ALIAS, BLOCK, FLOW, or the scalar's quote or block indicator."""
    children: tuple["Node", ...] | None = None
    """A list's items, or a map's keys and values in turn. An alias has those of its anchor."""

    @property
    def end(self) -> int:
        return self.start + self.length

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    def entries(self) -> list[tuple["Node", "Node"]]:
        """Return a map's pairs of key and value; nothing for any other node."""
        children = self.children if isinstance(self.value, dict) and self.children else ()
        return list(zip(children[::2], children[1::2], strict=True))


class Gap(NamedTuple):
    """Text that was left out so that the rest parses."""

    span: Span
    item: Span | None
    """The list item that it spoils; None if it is in none."""
    error: Diagnostic | None
    """The syntax error; None if an earlier gap already reports it."""

    def spoils(self, span: Span) -> bool:
        """Return whether a span overlaps the gap, or the list item that holds it."""
        start, end = self.item or self.span
        return start < span.end and span.start < end


@dataclass(eq=False)
class Document:
    text: str
    encoding: str = "utf-8"
    root: Node | None = None
    """None when the file could not be parsed; `diagnostics` says why."""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    gaps: Sequence[Gap] = ()
    """Only `recover` makes a document with any. No runner reads such a file."""
    byte_order_mark: bytes = b""
    _keys: dict[Node, dict[str, tuple[Node, Node]]] = field(default_factory=dict, repr=False)

    @property
    def data(self) -> Json:
        return self.root.value if self.root else None

    @property
    def newline(self) -> str:
        first = LINE_BREAK.search(self.text)
        return first[0] if first else "\n"

    def encode(self, text: str) -> bytes:
        """Return a new text for the file as bytes, in the file's encoding and byte order."""
        return self.byte_order_mark + text.encode(self.encoding)

    @cached_property
    def _line_starts(self) -> Sequence[int]:
        lengths = map(len, StringIO(self.text, newline=""))
        starts = array("q", accumulate(lengths, initial=0))
        return starts if self.text[-1:] in ("", "\n", "\r") else starts[:-1]

    def position(self, offset: int) -> tuple[int, int]:
        """Return the line and column of an offset, both from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def column(self, offset: int) -> int:
        """Return how many characters stand before an offset on its line."""
        return self.position(offset)[1] - 1

    def line_start(self, number: int) -> int:
        """Return the offset of a line counted from 1; past the last one, the end of the text."""
        starts = self._line_starts
        return starts[number - 1] if number <= len(starts) else len(self.text)

    def line(self, offset: int) -> Span:
        """Return the span of the line that holds an offset, without its line break."""
        starts = self._line_starts
        number = bisect_right(starts, offset)
        if number == len(starts):
            return Span(starts[-1], len(self.text))
        after = starts[number]
        return Span(starts[number - 1], after - (2 if self.text.endswith("\r\n", 0, after) else 1))

    def trail(self, path: KeyPath) -> list[tuple[Node | None, Node]]:
        """Return the key (None in a list) and value at each level of a path, while it exists."""
        if self.root is None:
            return []
        found: list[tuple[Node | None, Node]] = [(None, self.root)]
        for part in path:
            node = found[-1][1]
            if isinstance(part, str) and node not in self._keys:
                self._keys[node] = {key.value: (key, value) for key, value in node.entries()}
            if isinstance(part, str) and part in self._keys[node]:
                found.append(self._keys[node][part])
            elif isinstance(part, int) and isinstance(node.value, list) and part < len(node.value):
                found.append((None, (node.children or ())[part]))
            else:
                break
        return found

    def span(self, path: KeyPath, *, key: bool = False) -> Span:
        """Return what to underline for a path: a scalar, else its key, else its first key."""
        trail = self.trail(path)
        if not trail:
            return Span(0, 0)
        name, node = trail[-1]
        is_scalar = node.children is None and node.end > node.start
        if name and (key or not is_scalar or len(trail) <= len(path)):
            node = name
        elif node.style == BLOCK and node.children:
            node = node.children[0]
        return node.span

    def extent(self, path: KeyPath) -> Span:
        """Return the span of the whole entry or item at a path."""
        name, node = self.trail(path)[-1]
        return Span((name or node).start, node.end)

    def path_at(self, offset: int) -> KeyPath:
        """Return the path of the innermost entry or item that has begun at an offset."""
        path: KeyPath = ()
        node = self.root
        while node and (children := node.children) and node.style != ALIAS:
            index = bisect_right(children, offset, key=lambda child: child.start) - 1
            if index < 0:
                break
            if isinstance(node.value, list):
                path, node = (*path, index), children[index]
            else:
                path, node = (*path, children[index & ~1].value), children[index | 1]
        return path

    @cached_property
    def comments(self) -> list[Span]:
        """The span of each comment. The parser drops them, so they are found between scalars."""
        text, found, position = self.text, [], 0
        pending = [self.root] if self.root and "#" in text else []
        while pending:
            node = pending.pop()
            if node.children is not None and node.style != ALIAS:
                pending += reversed(node.children)
                continue
            # A comment may follow a scalar's anchor or tag, and the header of a block scalar.
            properties = _PROPERTIES.match(text, node.start, node.end)
            start = properties.end() if properties else node.start
            start = self.line(start).end if node.style in ("|", ">") else start
            found += [Span(*match.span()) for match in _COMMENT.finditer(text, position, start)]
            position = node.end
        return found + [Span(*match.span()) for match in _COMMENT.finditer(text, position)]

    def comment_texts(self) -> Counter[str]:
        """Return how often each comment occurs, to show that an edit kept them all."""
        return Counter(self.text[start:end].rstrip(" \t") for start, end in self.comments)

    def directives(self) -> Iterator[tuple[Span, int, int]]:
        """Yield each `# acts:` comment with the first and the last line that it covers.

        Those are the lines of the outermost entry that begins on its line, or else on the next one.
        """
        last_lines: dict[int, int] = {}
        pending = [self.root] if self.root else []
        for node in pending:  # grows as it goes
            if node.children and node.style != ALIAS:
                pending += node.children
                for first, last in node.entries() or zip(node.children, node.children, strict=True):
                    line, end = (self.position(n)[0] for n in (first.start, last.end - 1))
                    last_lines[line] = max(last_lines.get(line, line), end)
        final = max(last_lines, default=0)
        below = 0
        for span in self.comments:
            if DIRECTIVE.search(self.text, *span):
                line = self.position(span.start)[0]
                if not self.text[self.line(span.start).start : span.start].strip(" \t-"):
                    starts = (n for n in range(max(line, below), final + 1) if n in last_lines)
                    line = below = next(starts, line)
                yield span, line, last_lines.get(line, line)
