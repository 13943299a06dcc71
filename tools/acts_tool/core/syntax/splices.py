"""The text changes that make one edit, touching nothing else."""

import json
import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from acts_tool.core.diagnostics import Span
from acts_tool.core.edits import EditError
from acts_tool.core.syntax.comments import comments
from acts_tool.core.syntax.document import ALIAS, BLOCK, Document, Node
from acts_tool.core.syntax.scalars import written
from acts_tool.core.values import Json, KeyPath

_TRAILING_COMMENT = re.compile(r"[ \t]+(#.*)$")


class Splice(NamedTuple):
    """A replacement for the text between two offsets."""

    start: int
    end: int
    text: str


def block_lines(value: Json) -> list[str]:
    """Return a map or list as lines in block style. A list of scalars stays on one line."""

    def is_inline(item: Json) -> bool:
        if isinstance(item, list):
            return not any(isinstance(element, dict | list) for element in item)
        return not (item and isinstance(item, dict))

    lines = []
    for key, item in value.items() if isinstance(value, dict) else ((None, v) for v in value):
        lead = "-" if key is None else f"{written(key)}:"
        if is_inline(item):
            lines.append(f"{lead} {written(item)}")
        elif key is None:
            first, *rest = block_lines(item)
            lines += [f"- {first}", *(f"  {line}" for line in rest)]
        else:
            lines += [lead, *(f"  {line}" for line in block_lines(item))]
    return lines


@dataclass(frozen=True)
class Splicer:
    """Turns edits by key path into splices of a document's text."""

    document: Document

    def is_shared(self, path: KeyPath) -> bool:
        """Return whether the path goes through an alias, and so is written somewhere else."""
        return any(node.style == ALIAS for _, node in self.document.trail(path[:-1]))

    def rename(self, path: KeyPath, name: str) -> Splice:
        key, _ = self._entry(path)
        return Splice(key.start, key.end, self._like(key, name))

    def replace(self, path: KeyPath, value: Json) -> Splice:
        _, node = self.document.trail(path)[-1]
        properties = re.match(r"(&\S+\s+)?", self._text(node))
        start = node.start + (properties.end() if properties else 0)
        lead = " " if node.start == node.end else ""
        return Splice(start, self._end(node), lead + self._like(node, value))

    def add(self, path: KeyPath, value: Json) -> Splice:
        parent, (key, *below) = self._deepest(path)
        for name in reversed(below):
            value = {name: value}
        whole = [value] if isinstance(key, int) else {key: value}
        return self._insert(parent, block_lines(whole), self._flow(whole)[1:-1], None)

    def copy(self, path: KeyPath, target: KeyPath) -> Splice:
        """Copy an entry as it is written, with its comments, to another path."""
        key, node = self._entry(path)
        parent, (*above, name) = self._deepest(target)
        label = self._like(key, name)
        is_inline = node.style != BLOCK and "\n" not in self._text(node)
        flow = f"{label}: {self._text(node) if is_inline else self._flow(node.value)}"
        lines = [flow]
        if self.document.trail(path[:-1])[-1][1].style == BLOCK:
            text, margin = self.document.text, self._column(key)
            above_it = text[self._with_comments(key) : self.document.line(key.start).start]
            first, *rest = re.split(r"\r?\n", text[key.end : self._line_end(node)])
            lines = [line[margin:] for line in above_it.splitlines()]
            lines += [label + first, *(line[:margin].lstrip() + line[margin:] for line in rest)]
        for wrapper in reversed(above):
            flow = f"{self._flow(wrapper)}: {{{flow}}}"
            lines = [f"{written(wrapper)}:", *(line and f"  {line}" for line in lines)]
        # A field that moves outward takes the place of the entry that held it.
        holders = {id(k) for k, _ in self.document.trail(path)}
        before = next((k for k, _ in parent.entries() if id(k) in holders), None)
        return self._insert(parent, lines, flow, before)

    def remove(self, path: KeyPath) -> Splice:
        """Take an entry out, and leave its comments."""
        return self._sparing_comments(self._without(path, keep_comments=True), path)

    def cut(self, path: KeyPath, target: KeyPath) -> Splice:
        """Take out an entry that was copied. Only from block to block did its comments go along."""
        if any(self.document.trail(end[:-1])[-1][1].style != BLOCK for end in (path, target)):
            return self.remove(path)
        change = self._without(path, keep_comments=False)
        key, node = self._entry(path)
        copied = range(self._with_comments(key), self._line_end(node))
        return self._sparing_comments(change, path, copied)

    @cached_property
    def _comments(self) -> list[Span]:
        return comments(self.document)

    def _sparing_comments(self, change: Splice, path: KeyPath, copied: range = range(0)) -> Splice:
        """Return the change, with each comment that it would delete on a line of its own."""
        (start, end, new), text = change, self.document.text
        if "#" not in text[start:end]:
            return change
        first, last = (bisect_left(self._comments, (offset,)) for offset in (start, end))
        margin, newline = " " * self._column(self._entry(path)[0]), self.document.newline
        spared = [span for span in self._comments[first:last] if span.start not in copied]
        lines = [margin + text[span.start : span.end] for span in spared]
        line = self.document.line(start)
        if end == self.document.line(end).end:
            return Splice(start, end, newline.join([new, *lines]))
        return Splice(line.start, end, newline.join([*lines, text[line.start : start] + new]))

    def _without(self, path: KeyPath, *, keep_comments: bool) -> Splice:
        key, node = self._entry(path)
        parent, text = self.document.trail(path[:-1])[-1][1], self.document.text
        siblings = parent.children or ()
        index = siblings.index(key)
        following = siblings[index + 2] if index + 2 < len(siblings) else None
        if parent.style != BLOCK:
            if following:
                return Splice(key.start, following.start, "")
            return Splice(siblings[index - 1].end if index else key.start, node.end, "")
        start = key.start if keep_comments else self._with_comments(key)
        end = self._end(node) if keep_comments else self._line_end(node)
        if len(siblings) == 2:
            before = len(text[:start].rstrip())
            if "#" in text[self.document.line(before).start : before]:
                return Splice(start, end, " " * (self._column(key) - self._column_at(start)) + "{}")
            return Splice(before, end, " {}")
        if not self._starts_line(key):  # the first key of a list's item
            gap = text[end : following.start] if following else ""
            return Splice(key.start, end + len(gap) - len(gap.lstrip()), "")
        comment = _TRAILING_COMMENT.match(text, end, self._line_end(node))
        if comment and keep_comments:
            return Splice(key.start, comment.start(1), "")
        previous_line = self.document.line(self.document.line(start).start - 1)
        return Splice(previous_line.end, self._line_end(node), "")

    def _insert(self, parent: Node, lines: list[str], flow: str, before: Node | None) -> Splice:
        children, newline = parent.children or (), self.document.newline
        if parent.style != BLOCK:
            if not children:
                return Splice(parent.end - 1, parent.end - 1, flow)
            last = children[-2] if parent.entries() else children[-1]
            gap = newline + " " * self._column(last) if self._starts_line(last) else " "
            return Splice(children[-1].end, children[-1].end, f",{gap}{flow}")
        if parent.entries():
            margin = self._column(children[0])
            nested = [key for key, value in parent.entries() if value.style == BLOCK]
            before = before or (nested[-1] if nested else None)
        else:
            margin = self._column_at(self.document.text.rfind("-", 0, children[0].start))
            lines = ["", *lines] if len(lines) > 1 else lines
        block = newline.join(line and " " * margin + line for line in lines)
        if before and self._starts_line(before):
            start = self._with_comments(before)
            return Splice(start, start, block + newline)
        return Splice(self._line_end(parent), self._line_end(parent), newline + block)

    def _entry(self, path: KeyPath) -> tuple[Node, Node]:
        trail = self.document.trail(path)
        key, node = trail[-1]
        if key is None or len(trail) <= len(path):
            raise EditError(path)
        return key, node

    def _deepest(self, path: KeyPath) -> tuple[Node, KeyPath]:
        """Return the last collection on a path that exists, and the rest of the path."""
        trail = self.document.trail(path)
        if len(trail) > len(path) or trail[-1][1].children is None:
            raise EditError(path)
        return trail[-1][1], path[len(trail) - 1 :]

    def _flow(self, value: Json) -> str:
        is_json = self.document.text.lstrip().startswith("{")
        return json.dumps(value, ensure_ascii=False) if is_json else written(value)

    def _like(self, node: Node, value: Json) -> str:
        """Return the value as text, in the quotes that the node has."""
        if isinstance(value, str) and node.style == '"':
            return json.dumps(value, ensure_ascii=False)
        if isinstance(value, str) and node.style == "'" and value.isprintable():
            return "'" + value.replace("'", "''") + "'"
        return self._flow(value)

    def _text(self, node: Node) -> str:
        return self.document.text[node.start : node.end]

    def _end(self, node: Node) -> int:
        """Return where a node ends, without the line breaks after a block scalar."""
        end = node.end
        while end > node.start and self.document.text[end - 1].isspace():
            end -= 1
        return end

    def _line_end(self, node: Node) -> int:
        return self.document.line(self._end(node)).end

    def _column_at(self, offset: int) -> int:
        return offset - self.document.line(offset).start

    def _column(self, node: Node) -> int:
        return self._column_at(node.start)

    def _starts_line(self, node: Node) -> bool:
        return not self.document.text[self.document.line(node.start).start : node.start].strip()

    def _with_comments(self, key: Node) -> int:
        """Return where an entry begins, counting the comment lines right above it."""
        if not self._starts_line(key):
            return key.start
        start, lead = self.document.line(key.start).start, " " * self._column(key) + "#"
        while start and self.document.text.startswith(lead, self.document.line(start - 1).start):
            start = self.document.line(start - 1).start
        return start
