"""Make edits in a document's text, and prove that they did what they say and nothing more."""

import json
import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import reduce
from typing import NamedTuple, TypeAlias

from acts_tool.core.edits import Edit, EditError, apply
from acts_tool.core.syntax.document import ALIAS, BLOCK, Document, Node
from acts_tool.core.syntax.parse import parse
from acts_tool.core.syntax.scalars import written
from acts_tool.core.values import Json, KeyPath, same
from acts_tool.core.wording import LINE_BREAK

Edits: TypeAlias = tuple[Edit, ...]

_STEP_DEPTH = 6  # suites, its index, tests, its index, steps, its index
_MOST_ATTEMPTS = 40
_MOST_ROUNDS = 200
_TRAILING_COMMENT = re.compile(r"[ \t]+(#.*)$")


class Splice(NamedTuple):
    """A replacement for the text between two offsets."""

    start: int
    end: int
    text: str


def splice(text: str, splices: Iterable[Splice]) -> tuple[str, set[Splice]]:
    """Return the changed text and the splices made. One that overlaps another is left out."""
    made: set[Splice] = set()
    pieces, position = [], 0
    for change in sorted(splices):
        if change.start > position or not made:
            pieces += [text[position : change.start], change.text]
            made.add(change)
            position = change.end
    return "".join([*pieces, text[position:]]), made


def rewrite(document: Document, fixes: Sequence[Edits]) -> tuple[Document, list[int]]:
    """Return the edited document and the indexes of the fixes made, each whole or not at all."""
    made: list[int] = []
    kept = document.comment_texts()
    batches = deque([list(range(len(fixes)))])
    for _ in range(_MOST_ATTEMPTS):
        if not batches:
            break
        fitting, expected = [], document.data
        for index in batches.popleft():
            with suppress(EditError):  # it builds on a fix that was not made
                expected = reduce(apply, fixes[index], expected)
                fitting.append(index)
        try:
            result = _edited(document, [edit for index in fitting for edit in fixes[index]])
        except EditError:
            result = None
        if result and same(result.data, expected) and result.comment_texts() == kept:
            document = result
            made += fitting
        elif len(fitting) > 1:  # find the one that the text does not allow
            batches.extendleft([fitting[len(fitting) // 2 :], fitting[: len(fitting) // 2]])
    return document, made


def _edited(document: Document, edits: list[Edit]) -> Document:
    """Make the edits, or raise EditError. Those of one step build on each other, so take turns."""
    queues: dict[KeyPath, deque[tuple[_Method, Edit]]] = defaultdict(deque)
    for edit in edits:
        in_step = edit.path[4:5] == ("steps",)
        queue = queues[edit.path[: _STEP_DEPTH if in_step else _STEP_DEPTH - 2]]
        is_rename = edit.action == "move" and edit.path[:-1] == edit.target[:-1]
        queue += [(method, edit) for method in _METHODS["rename" if is_rename else edit.action]]
    for _ in range(_MOST_ROUNDS):
        splicer, planned = _Splicer(document), []
        for queue in queues.values():
            # What an alias shares is edited where its anchor is, or else the proof fails.
            while queue and splicer.is_shared(queue[0][1].path):
                queue.popleft()
            if queue:
                method, edit = queue[0]
                planned.append((method(splicer, edit), queue))
        if not planned:
            return document
        text, made = splice(document.text, (change for change, _ in planned))
        for change, queue in planned:
            if change in made:
                queue.popleft()
        document = parse(text)
        if document.root is None:
            break
    raise EditError(edits)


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


class _Splicer:
    """Turns an edit into the splice that makes it and touches nothing else."""

    def __init__(self, document: Document) -> None:
        self.document, self.text, self.column = document, document.text, document.column

    def is_shared(self, path: KeyPath) -> bool:
        """Return whether the path goes through an alias, and so is written somewhere else."""
        return any(node.style == ALIAS for _, node in self.document.trail(path[:-1]))

    def rename(self, edit: Edit) -> Splice:
        key, _ = self._entry(edit.path)
        return Splice(key.start, key.end, self._like(key, str(edit.target[-1])))

    def replace(self, edit: Edit) -> Splice:
        _, node = self.document.trail(edit.path)[-1]
        properties = re.match(r"(&\S+\s+)?", self._text(node))
        start = node.start + (properties.end() if properties else 0)
        lead = " " if node.start == node.end else ""
        return Splice(start, self._end(node), lead + self._like(node, edit.value))

    def add(self, edit: Edit) -> Splice:
        parent, (key, *below) = self._deepest(edit.path)
        value = edit.value
        for name in reversed(below):
            value = {name: value}
        whole = [value] if isinstance(key, int) else {key: value}
        return self._insert(parent, block_lines(whole), self._flow(whole)[1:-1], None)

    def copy(self, edit: Edit) -> Splice:
        """Copy an entry as it is written, with its comments, to the edit's target."""
        key, node = self._entry(edit.path)
        parent, (*above, name) = self._deepest(edit.target)
        label = self._like(key, name)
        is_inline = node.style != BLOCK and not LINE_BREAK.search(self._text(node))
        flow = f"{label}: {self._text(node) if is_inline else self._flow(node.value)}"
        lines = [flow]
        if self._parent(edit.path).style == BLOCK:
            text, margin = self.text, self.column(key.start)
            above_it = text[self._with_comments(key) : self.document.line(key.start).start]
            first, *rest = LINE_BREAK.split(text[key.end : self._line_end(node)])
            lines = [line[margin:] for line in above_it.splitlines()]
            lines += [label + first, *(line[:margin].lstrip() + line[margin:] for line in rest)]
        for wrapper in reversed(above):
            flow = f"{self._flow(wrapper)}: {{{flow}}}"
            lines = [f"{written(wrapper)}:", *(line and f"  {line}" for line in lines)]
        # A field that moves outward takes the place of the entry that held it.
        holders = {k for k, _ in self.document.trail(edit.path)}
        before = next((k for k, _ in parent.entries() if k in holders), None)
        return self._insert(parent, lines, flow, before)

    def remove(self, edit: Edit) -> Splice:
        """Take an entry out. Its comments stay, unless `copy` took them from block to block."""
        key, node = self._entry(edit.path)
        ends = (edit.path, edit.target)
        is_copied = edit.action == "move" and all(self._parent(end).style == BLOCK for end in ends)
        start, end, new = self._without(edit.path, keep_comments=not is_copied)
        if "#" not in self.text[start:end]:
            return Splice(start, end, new)
        # Each comment that this would delete gets a line of its own.
        copied = range(self._with_comments(key), self._line_end(node)) if is_copied else ()
        first, last = (bisect_left(self.document.comments, (offset,)) for offset in (start, end))
        spared = [span for span in self.document.comments[first:last] if span.start not in copied]
        lines = [" " * self.column(key.start) + self.text[slice(*span)] for span in spared]
        line, newline = self.document.line(start), self.document.newline
        if end == self.document.line(end).end:
            return Splice(start, end, newline.join([new, *lines]))
        return Splice(line.start, end, newline.join([*lines, self.text[line.start : start] + new]))

    def _without(self, path: KeyPath, *, keep_comments: bool) -> Splice:
        key, node = self._entry(path)
        parent, text = self._parent(path), self.text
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
                margin = " " * (self.column(key.start) - self.column(start))
                return Splice(start, end, margin + "{}")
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
            gap = newline + " " * self.column(last.start) if self._starts_line(last) else " "
            return Splice(children[-1].end, children[-1].end, f",{gap}{flow}")
        if parent.entries():
            margin = self.column(children[0].start)
            nested = [key for key, value in parent.entries() if value.style == BLOCK]
            before = before or (nested[-1] if nested else None)
        else:
            margin = self.column(self.text.rfind("-", 0, children[0].start))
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

    def _parent(self, path: KeyPath) -> Node:
        return self.document.trail(path[:-1])[-1][1]

    def _deepest(self, path: KeyPath) -> tuple[Node, KeyPath]:
        """Return the last collection on a path that exists, and the rest of the path."""
        trail = self.document.trail(path)
        if len(trail) > len(path) or trail[-1][1].children is None:
            raise EditError(path)
        return trail[-1][1], path[len(trail) - 1 :]

    def _flow(self, value: Json) -> str:
        is_json = self.text.lstrip().startswith("{")
        return json.dumps(value, ensure_ascii=False) if is_json else written(value)

    def _like(self, node: Node, value: Json) -> str:
        """Return the value as text, in the quotes that the node has."""
        if isinstance(value, str) and node.style == '"':
            return json.dumps(value, ensure_ascii=False)
        if isinstance(value, str) and node.style == "'" and value.isprintable():
            return "'" + value.replace("'", "''") + "'"
        return self._flow(value)

    def _text(self, node: Node) -> str:
        return self.text[node.start : node.end]

    def _end(self, node: Node) -> int:
        """Return where a node ends, without the line breaks after a block scalar."""
        return node.start + len(self._text(node).rstrip())

    def _line_end(self, node: Node) -> int:
        return self.document.line(self._end(node)).end

    def _starts_line(self, node: Node) -> bool:
        return not self.text[self.document.line(node.start).start : node.start].strip()

    def _with_comments(self, key: Node) -> int:
        """Return where an entry begins, counting the comment lines right above it."""
        if not self._starts_line(key):
            return key.start
        start, lead = self.document.line(key.start).start, " " * self.column(key.start) + "#"
        while start and self.text.startswith(lead, self.document.line(start - 1).start):
            start = self.document.line(start - 1).start
        return start


_Method: TypeAlias = Callable[[_Splicer, Edit], Splice]
_METHODS: dict[str, list[_Method]] = {
    "add": [_Splicer.add],
    "replace": [_Splicer.replace],
    "remove": [_Splicer.remove],
    "rename": [_Splicer.rename],
    "move": [_Splicer.copy, _Splicer.remove],
}
