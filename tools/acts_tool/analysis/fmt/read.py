"""Read the formatter's tree: a document without its indentation, with comments on their entries.

The parser's marks are trusted only for the ends of scalars. It gives no position for punctuation,
and its two implementations put an empty value in different places.
"""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from textwrap import dedent
from typing import NamedTuple

from acts_tool.core.syntax.document import ALIAS, BLOCK, DIRECTIVE, FLOW, PLAIN, Document, Node
from acts_tool.core.wording import LINE_BREAK

_GAP = re.compile(r"([ \t\r\n]*)(#[^\r\n]*)?")
_PROPERTY = re.compile(r"!<[^>]*>|[&!][^\s,\[\]{}]*")
_MARKER = re.compile(r"(?<![^\r\n])(%\S+([ \t]+[^\s#]\S*)*|(---|\.\.\.)(?!\S))")
_EXPLICIT_KEY = re.compile(r"\?\s")
_SIMPLE_KEY = re.compile(r"\w+:(?=[ \r\n])")
_SCHEMA_LINE = re.compile(r"#\s*yaml-language-server:")
_HEADER = re.compile(r"([|>][-+0-9]*)[ \t]*(.*)")
BLANK = ""
"""An empty line, in a list of comments."""


class FormatError(Exception):
    """A file cannot be formatted, and is left as it is. The message says why."""


@dataclass(slots=True, eq=False)
class Value:
    style: str
    properties: str = ""
    """The anchor and the tag."""
    lines: list[str] = field(default_factory=list)
    """A scalar's text. The first line of a block scalar is its header."""
    entries: list["Member"] = field(default_factory=list)
    brackets: str = ""
    is_broken: bool = False
    """Whether a flow collection has a line for each entry."""
    starts_below: bool = False
    """Whether the value starts on a line after its key."""
    beside: str = ""
    """The comment on the key's line, where the value starts below."""
    between: list[str] = field(default_factory=list)
    """Further comments between the key and the value."""
    opening: str = ""
    """The comment after the opening bracket, or after a block scalar's header."""
    closing: list[str] = field(default_factory=list)
    """The comments above the closing bracket."""


@dataclass(slots=True, eq=False)
class Member:
    """A map's key and value, a list's item, or the whole document."""

    above: list[str]
    name: str | None
    lead: str
    """The key with its colon, or the dash. Empty for an item in brackets."""
    value: Value
    references: list[str]
    """Each `&anchor` and `*alias` within the entry."""
    trailing: list[str] = field(default_factory=list)
    """The comment after the value, and those lined up under it."""
    below: list[str] = field(default_factory=list)
    """The comments that follow, indented deeper than the entry."""


class _Note(NamedTuple):
    """A comment or a blank line."""

    text: str
    column: int = -1
    is_inline: bool = False


class Reader:
    """Reads a document's tree. A `{…}` or `[…]` on one of `kept_lines` keeps its line breaks."""

    def __init__(self, document: Document, root: Node, kept_lines: Sequence[int]) -> None:
        self.document, self.text, self.root = document, document.text, root
        self.column = document.column
        self.kept_lines = sorted(kept_lines)
        self.at = 0
        self.notes: deque[_Note] = deque()
        """Comments and blank lines that the cursor has passed, and no entry has claimed."""
        self.references: list[str] = []
        self.is_minified = root.style == FLOW and not self.has_break(root.start, root.end)

    def read(self) -> Member:
        """Read the whole document. Its directives, `---` and `...` count as comments."""
        head = self.markers()
        # What touches the first key is that key's; the rest is about the file.
        notes = [note.text for note in self.notes]
        general = takewhile(lambda note: not DIRECTIVE.search(note), notes)
        ends = [i for i, note in enumerate(general, 1) if note == BLANK]
        ends += [i for i, note in enumerate(notes, 1) if _SCHEMA_LINE.match(note)]
        is_map = self.root.style == BLOCK and self.text[self.at] not in "&!"
        head += self.claim(max(ends, default=0)) if is_map else self.claim_all()
        root = Member(head, None, "", self.value(self.root, 0), [])
        self.skip()
        root.trailing = self.claim_trailing(root.value)
        root.below = self.markers() + self.claim_all()
        return root

    def markers(self) -> list[str]:
        """Read directives, `---` and `...`, with the comments above and beside them."""
        lines = []
        self.skip()
        while match := _MARKER.match(self.text, self.at):
            lines += self.claim_all()
            self.at = match.end()
            self.skip()
            lines.append(f"{match[0]} {self.claim_inline()}".rstrip(" "))
        return lines

    def skip(self) -> None:
        """Move to the next token."""
        while (gap := _GAP.match(self.text, self.at)) and gap[0]:
            space, comment = gap.groups()
            breaks = space.count("\n") or space.count("\r")
            if breaks > 1 and not (self.notes and self.notes[-1].text == BLANK):
                self.notes.append(_Note(BLANK))
            is_inline = self.at > 0 and not breaks
            self.at = gap.end()
            if not comment:
                return
            self.notes.append(_Note(comment.rstrip(" \t"), self.column(gap.start(2)), is_inline))

    def take(self, punctuation: str) -> bool:
        """Move past this punctuation if it comes next, and return whether it did."""
        self.skip()
        is_there = self.text.startswith(punctuation, self.at)
        self.at += is_there
        return is_there

    def has_break(self, start: int, end: int) -> bool:
        return LINE_BREAK.search(self.text, start, end) is not None

    def claim(self, count: int) -> list[str]:
        """Remove and return the first few comments and blank lines that no entry has yet."""
        return [self.notes.popleft().text for _ in range(count)]

    def claim_all(self) -> list[str]:
        return self.claim(len(self.notes)) if self.notes else []

    def claim_inline(self) -> str:
        """Remove and return the comment at the end of the current line, if any."""
        return self.notes.popleft().text if self.notes and self.notes[0].is_inline else ""

    def claim_trailing(self, value: Value) -> list[str]:
        """Remove and return the comment after a value, and those lined up under it."""
        if value.style == BLOCK or not (self.notes and self.notes[0].is_inline):
            return []
        first = self.notes.popleft()
        claimed = [first.text]
        while value.lines and self.notes and self.notes[0].column == first.column:
            if DIRECTIVE.search(self.notes[0].text):
                break
            claimed.append(self.notes.popleft().text)
        return claimed

    def claim_deeper(self, column: int) -> list[str]:
        """Remove and return the comments beyond a column, up to an ignore for the next entry."""
        claimed: list[str] = []
        while self.notes:
            count = 2 if self.notes[0].text == BLANK and len(self.notes) > 1 else 1
            note = self.notes[count - 1]
            if note.column <= column or DIRECTIVE.search(note.text):
                break
            claimed += self.claim(count)
        return claimed

    def entries(self, node: Node, in_flow: bool) -> list[Member]:
        if isinstance(node.value, dict):
            return [self.entry(key, item, in_flow) for key, item in node.entries()]
        return [self.entry(None, item, in_flow) for item in node.children or ()]

    def entry(self, key: Node | None, node: Node, in_flow: bool) -> Member:
        self.skip()
        start, first_reference = self.at, len(self.references)
        if key is None and in_flow and self.is_bare_pair(node):
            key, node = node.entries()[0]
        if key and _EXPLICIT_KEY.match(self.text, start):
            self.take("?")
            self.skip()
        above = self.claim_all()
        lead = self.key(key) if key else "-" if not in_flow and self.take("-") else ""
        value = self.value(node, start)
        name = key.value if key else None
        entry = Member(above, name, lead, value, self.references[first_reference:])
        if in_flow:
            self.take(",")
        self.skip()
        if self.notes:
            entry.trailing = self.claim_trailing(value)
            if not in_flow and value.style not in ("|", ">"):
                entry.below = self.claim_deeper(self.column(start))
        return entry

    def is_bare_pair(self, node: Node) -> bool:
        """Return whether the item is a map without braces, as in `[a: 1]`."""
        if node.style != FLOW or not isinstance(node.value, dict) or not node.children:
            return False
        return node.children[0].start == node.start or self.text[node.start] in "?:"

    def key(self, key: Node) -> str:
        start = self.at
        simple = _SIMPLE_KEY.match(self.text, start)  # nearly all are, so worth a short cut
        if simple and key.style == PLAIN and simple.end() == key.end + 1:
            self.at = simple.end()
            return simple[0]
        written = self.value(key, start)
        if key.style in (BLOCK, "|", ">") or self.has_break(start, self.at):
            line = self.document.position(start)[0]
            raise FormatError(f"the key at line {line} is not text on one line")
        text = self.text[start : self.at].rstrip(" \t")
        has_colon = self.take(":")
        if not has_colon and self.text.startswith((",", "}"), self.at):
            return text
        # A colon that touches an alias, an anchor or a tag would be part of its name.
        return f"{text} :" if key.style == ALIAS or (text and not written.lines) else f"{text}:"

    def value(self, node: Node, owner: int) -> Value:
        """Read a value. `owner` is the offset of its key or dash."""
        value = Value(node.style)
        if node.start == node.end:
            return value
        before = self.at
        value.properties = self.properties(node)
        if node.style == PLAIN and self.at >= node.end:
            return value
        if self.notes:
            value.beside = self.claim_inline()
            if node.style != BLOCK:
                value.between = list(filter(None, self.claim_all()))
            value.starts_below = bool(value.beside or value.between)
        if node.style == BLOCK:
            value.entries = self.entries(node, in_flow=False)
        elif node.style == FLOW:
            self.flow(node, value)
        elif node.style in ("|", ">"):
            source = self.text[self.at : node.end]
            value.lines, value.opening, length = block_lines(source, self.column(owner))
            self.at += length
        else:
            source = self.text[self.at : node.end]
            value.lines = [source]
            if "\n" in source or "\r" in source:
                value.lines = folded_lines(source)
                value.starts_below |= self.text[owner] != "-" and self.has_break(before, self.at)
            elif node.style == ALIAS:
                self.references.append(source)
            self.at = node.end
        return value

    def properties(self, node: Node) -> str:
        """Read the anchor and the tag, and move to the content if there is any."""
        is_map = node.style == BLOCK and isinstance(node.value, dict)
        limit = node.children[0].start if is_map and node.children else node.end
        found = []
        self.skip()
        while self.at < limit and (match := _PROPERTY.match(self.text, self.at)):
            found.append(match[0])
            self.references += [match[0]] if match[0][0] == "&" else []
            self.at = match.end()
            self.skip()
        return " ".join(found)

    def flow(self, node: Node, value: Value) -> None:
        value.brackets = "{}" if isinstance(node.value, dict) else "[]"
        start = self.at
        self.take(value.brackets[0])
        self.skip()
        value.opening = self.claim_inline()
        value.entries = self.entries(node, in_flow=True)
        value.closing = self.claim_all()
        if value.closing[-1:] == [BLANK]:
            value.closing.pop()
        self.at = node.end
        if value.entries or value.opening or value.closing:
            value.is_broken = self.is_minified or self.has_break(start, node.end)
        if self.kept_lines and value.is_broken:
            first, last = (self.document.position(at)[0] for at in (start, node.end - 1))
            if bisect_left(self.kept_lines, first) < bisect_right(self.kept_lines, last):
                head, *rest = LINE_BREAK.split(self.text[start : node.end])
                lines = [head, *dedent("\n".join(rest)).split("\n")] if rest else [head]
                value.style, value.is_broken, value.entries, value.opening = PLAIN, False, [], ""
                value.lines = [re.sub(r"(?<!\\)[ \t]+$", "", line) for line in lines]


def folded_lines(source: str) -> list[str]:
    """Return the lines of a plain or quoted scalar, without the space around its line breaks."""
    lines = []
    for line in LINE_BREAK.split(source):
        line = line.lstrip(" \t")
        bare = line.rstrip(" \t")
        is_escaped = source[0] == '"' and (len(bare) - len(bare.rstrip("\\"))) % 2
        lines.append(line[: len(bare) + 1] if is_escaped else bare)
    return lines


def block_lines(source: str, parent_column: int) -> tuple[list[str], str, int]:
    """Return a block scalar's lines, its header's comment, and its length in the source."""
    first, *written = LINE_BREAK.split(source)
    if not (match := _HEADER.match(first)):
        raise FormatError("a block scalar stands where a key should")
    header, comment = match.groups()
    if digit := header.strip("|>+-"):
        indent = parent_column + int(digit)
        header = header.replace(digit, "2")
    else:
        margins = (len(line) - len(line.lstrip(" ")) for line in written if line.strip(" "))
        indent = next(margins, len(source))
    lines = [line[indent:] for line in written]
    if lines and lines[-1]:
        # The file ends here with no line break. It gets one, which must not join the value.
        header = header if "-" in header else header.replace("+", "") + "-"
    elif "+" in header:
        del lines[-1:]
    else:
        while lines and not lines[-1]:
            lines.pop()
    ends = [*(match.start() for match in LINE_BREAK.finditer(source)), len(source)]
    return [header, *lines], comment.rstrip(" \t"), ends[len(lines)]
