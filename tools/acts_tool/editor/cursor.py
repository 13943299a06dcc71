"""Where the cursor is in a text that is being typed.

The word at the cursor is replaced by a mark, and its line is completed until it parses. The parser
then says where the mark is, so that flow style, JSON and any indentation need no code here.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from acts_tool.core.diagnostics import Span
from acts_tool.core.syntax.document import PLAIN, Document
from acts_tool.core.syntax.parse import parse
from acts_tool.core.syntax.recover import recover
from acts_tool.editor.place import Place, place_at
from acts_tool.editor.workspace import View
from acts_tool.language.model import read_file

_MARK = "AtTheCursor"

_WORD = re.compile(r"[\w@$-]*")
_OPEN_REFERENCE = re.compile(r"\{\{ *([\w@$.-]{0,200})$")
_REST_OF_REFERENCE = re.compile(r"[\w@$.-]*( *\}\}?)?")
_START_OF_ENTRY = re.compile(r"[ \t]*(?:- +)*([\"']?)")
_MOST_CLOSERS = 4  # each try costs a parse
_CLOSERS = {"[": "]", "{": "}", '"': '"', "'": "'"}


class Cursor(NamedTuple):
    """The place that is being typed at, and the state of its line."""

    place: Place
    word: Span
    """In the real text: the name that is being typed, or a whole reference with its braces."""
    before: str
    """What the scalar holds before the word."""
    in_reference: bool
    has_colon: bool
    """Whether the word is a key that has its colon already."""
    lead: str
    """The dash that a new item of a list still needs."""

    @property
    def is_quoted(self) -> bool:
        return self.place.node.style != PLAIN

    @property
    def starts_item(self) -> bool:
        """Whether the word starts a list's item, and so may become its first key or its value."""
        path = self.place.path
        is_in_item = self.place.is_key and len(path) > 1 and isinstance(path[-2], int)
        return is_in_item and len(self.place.data(path[:-1])) == 1 and not self.has_colon


def cursor_at(view: View, text: str, offset: int) -> Cursor | None:
    """Find the key or scalar that is being typed at an offset, even if its line does not parse.

    `text` is the buffer, which may be newer than the view.
    """
    line = Document(text).line(offset)
    if reference := _OPEN_REFERENCE.search(text, line.start, offset):
        word = Span(reference.start(), _end_of(_REST_OF_REFERENCE, text, offset))
    else:
        typed = _end_of(_WORD, text[line.start : offset][::-1], 0)
        word = Span(offset - typed, _end_of(_WORD, text, offset))
    head, tail = text[line.start : word.start], text[word.end : line.end]
    has_colon = bool(re.match(r"[\"']? *:", tail))
    brackets = _open_brackets(text[: line.start], head)
    start = _with_comma(text[: line.start], head) if brackets else text[: word.start]
    tries = list(_line_repairs(head, tail, has_colon, is_value=bool(reference)))
    if brackets and tries:
        tries += _in_brackets(tries[0][1], tail, "".join(brackets.values()))
    for lead, ending in dict.fromkeys(tries):
        document = recover(parse(start + lead + _MARK + ending + text[line.end :]))
        if any(gap.span.start <= at < gap.span.end for gap in document.gaps for at in brackets):
            continue  # without a line above it, the mark would belong to another map
        place = _place_of_mark(view, document, word.start + len(lead))
        # On an empty line, the mark may have become the only key of what should be a list.
        lacks_dash = place and place.is_key and place.takes_list(place.path[:-1])
        if place and (lead or head.strip() or not lacks_dash):
            before = str(place.node.value).partition(_MARK)[0]
            return Cursor(place, word, before, bool(reference), has_colon, lead)
    return None


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def _line_repairs(
    head: str, tail: str, has_colon: bool, *, is_value: bool
) -> Iterator[tuple[str, str]]:
    """Yield the texts to put around the mark to make a line parse, the likeliest first."""
    if (closers := _closers(head)) is None:
        return
    if (start := _START_OF_ENTRY.fullmatch(head)) and not (has_colon or is_value):
        yield "", f"{start[1]}: "
        yield ("", f"{start[1]}: ,") if head.strip() else ("- ", ": ")
        yield "", f"{start[1]},"
        return
    endings = [closers, tail] if _closers(head + _MARK + tail) else [tail, closers]
    for ending in dict.fromkeys([*endings, endings[0] + ","]):
        yield "", ending


def _open_brackets(above: str, head: str) -> dict[int, str]:
    """Return the lines above that enclose a line and leave brackets open, the innermost first.

    Each is given by the offset of its last character, with what closes it.
    """
    found, end, column = {}, len(above), len(head) - len(head.lstrip())
    for line in reversed(above.splitlines(keepends=True)):
        end, indent = end - len(line), len(line) - len(line.lstrip())
        if indent < column and line.lstrip()[:1] not in ("", "#"):
            column, closers = indent, _closers(line)
            if closers and not closers.strip("]}"):
                found[end + len(line.rstrip()) - 1] = closers
    return found


def _with_comma(above: str, head: str) -> str:
    """Add the comma that the entry before a new one lacks within brackets, moving no offset."""
    last_line = above.rstrip().rpartition("\n")[2]
    is_complete = not last_line.endswith((*",:[{|>",)) and _closers(last_line) == ""
    indent = len(head) - len(head.lstrip())
    if is_complete and indent and _START_OF_ENTRY.fullmatch(head) and "-" not in head:
        return f"{above}{head[: indent - 1]},{head[indent:]}"
    return above + head


def _in_brackets(ending: str, tail: str, closers: str) -> Iterator[tuple[str, str]]:
    """Yield endings that also close the brackets that the lines above have opened."""
    yield "", ending + tail
    for count in range(1, min(len(closers), _MOST_CLOSERS) + 1):
        yield "", ending + closers[:count]


def _closers(line: str) -> str | None:
    """Return what closes the quotes and brackets that a line leaves open; None after a comment."""
    closers, previous, is_escaped = "", ":", False
    for index, char in enumerate(line):
        if closers[:1] in ('"', "'"):
            closers = closers[1:] if char == closers[0] and not is_escaped else closers
            is_escaped = char == "\\" and closers[:1] == '"' and not is_escaped
        elif char == "#" and not line[index - 1 : index].strip():
            return None
        elif char in _CLOSERS and previous in ":-,[{":
            closers = _CLOSERS[char] + closers
        elif char == closers[:1]:
            closers = closers[1:]
        previous = char.strip() or previous
    return closers


def _place_of_mark(view: View, document: Document, offset: int) -> Place | None:
    part = "behaviors" if view.schema_part == "behaviors" else "document"
    file = read_file(view.file.path, view.file.name, document, part)
    place = place_at(view, offset, replace(file, variables=view.file.variables | file.variables))
    return place if place and _MARK in str(place.node.value) else None
