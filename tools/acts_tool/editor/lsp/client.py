"""The client's side of the protocol: its lines and columns, and what it says it understands."""

import html
import re
from typing import TypeVar

from lsprotocol import types
from pygls.workspace import PositionCodec

from acts_tool.core.diagnostics import Span
from acts_tool.core.syntax.document import Document
from acts_tool.core.syntax.rewrite import Splice
from acts_tool.core.values import Json, list_at, lookup

_BOM = "\ufeff"
Kind = TypeVar("Kind", types.CompletionItemKind, types.SymbolKind)

# A client that lists no kinds knows those of LSP's first version, for completions and symbols.
_FIRST_KINDS = range(1, 19)
_MARKUP = re.compile(
    r"(?ms)^(`{3,})\w*\n(?P<block>.*?)\n\1$|(?P<span>`[^`\n]+`)|\\(?P<escaped>.)"
    r"|(?P<entity>&#?\w+;)|\*\*|</?code>|\u2060"
)


class Text:
    """A client's text. Offsets do not count a byte order mark, which the parser never sees.

    pygls has such a class, but it also breaks lines at form feeds and U+2028.
    """

    def __init__(self, source: str, codec: PositionCodec) -> None:
        self.source, self.codec = source, codec
        self.content = source.removeprefix(_BOM)
        self._mark = len(source) - len(self.content)
        self._lines = Document(source)

    def _index(self, position: types.Position) -> int:
        index = self._lines.line_start(position.line + 1)
        end, units = self._lines.line(index).end, 0
        while index < end and units < position.character:
            units += self.codec.client_num_units(self.source[index])
            index += 1
        return index

    def offset(self, position: types.Position) -> int:
        return max(self._index(position) - self._mark, 0)

    def position(self, offset: int) -> types.Position:
        index = min(offset + self._mark, len(self.source))
        line, column = self._lines.position(index)
        before = self.source[index - column + 1 : index]
        units = len(before) if before.isascii() else self.codec.client_num_units(before)
        return types.Position(line - 1, units)

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.start), self.position(span.end))

    def edits(self, change: Splice | None) -> list[types.TextEdit]:
        if change is None:
            return []
        return [types.TextEdit(self.range(Span(change.start, change.end)), change.text)]

    def changed(self, change: types.TextDocumentContentChangeEvent) -> "Text":
        if isinstance(change, types.TextDocumentContentChangeWholeDocument):
            return Text(change.text, self.codec)
        start, end = self._index(change.range.start), self._index(change.range.end)
        return Text(self.source[:start] + change.text + self.source[end:], self.codec)


class Capabilities:
    """The client's capabilities as plain JSON, in which an unknown value does no harm.

    Each `name` is a dotted path below `textDocument`.
    """

    def __init__(self, declared: Json) -> None:
        self._declared = declared

    def has(self, name: str) -> bool:
        """Return whether the client has declared a flag or a group of options."""
        value = self._value(name)
        return value is True or isinstance(value, dict)

    def kind(self, name: str, wanted: Kind, fallback: Kind) -> Kind:
        """Return `wanted`, or `fallback` if it is a newer kind and the client lists no kinds."""
        listed = self._value(f"{name}.valueSet")
        # A client that lists kinds also promises to cope with others.
        return wanted if isinstance(listed, list) or wanted in _FIRST_KINDS else fallback

    def markup(self, name: str, markdown: str) -> types.MarkupContent:
        """Return Markdown as it is if the client can show it, and otherwise as plain text."""
        if types.MarkupKind.Markdown in list_at(self._value(name)):
            return types.MarkupContent(types.MarkupKind.Markdown, markdown)
        return types.MarkupContent(types.MarkupKind.PlainText, _MARKUP.sub(_unmarked, markdown))

    def for_pygls(self) -> Json:
        """Return the two capabilities that pygls reads, without values that it would refuse."""
        offered = list_at(self._declared, "general", "positionEncodings")
        known = [encoding.value for encoding in types.PositionEncodingKind]
        return {
            "general": {"positionEncodings": [each for each in offered if each in known] or None},
            "textDocument": {"rename": {"prepareSupport": self.has("rename.prepareSupport")}},
        }

    def _value(self, name: str) -> Json:
        return lookup(self._declared, ("textDocument", *name.split(".")))


def _unmarked(match: re.Match[str]) -> str:
    kept = match["block"] or match["span"] or match["escaped"]
    return kept or html.unescape(match["entity"] or "")
