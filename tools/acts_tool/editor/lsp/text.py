"""Convert between the protocol's lines and columns, and offsets into a parsed text."""

from lsprotocol import types
from pygls.workspace import PositionCodec

from acts_tool.core.diagnostics import Span
from acts_tool.core.syntax.document import Document
from acts_tool.core.syntax.splices import Splice

_BOM = "\ufeff"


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

    def span(self, range: types.Range) -> Span:
        return Span(self.offset(range.start), self.offset(range.end))

    def position(self, offset: int) -> types.Position:
        index = min(offset + self._mark, len(self.source))
        line, column = self._lines.position(index)
        before = self.source[index - column + 1 : index]
        units = len(before) if before.isascii() else self.codec.client_num_units(before)
        return types.Position(line - 1, units)

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.start), self.position(span.end))

    def edits(self, change: Splice | None) -> list[types.TextEdit]:
        """Return a change as the protocol's list of text edits."""
        if change is None:
            return []
        return [types.TextEdit(self.range(Span(change.start, change.end)), change.text)]

    def changed(self, change: types.TextDocumentContentChangeEvent) -> "Text":
        """Return the text after one of the client's changes."""
        if isinstance(change, types.TextDocumentContentChangeWholeDocument):
            return Text(change.text, self.codec)
        start, end = self._index(change.range.start), self._index(change.range.end)
        return Text(self.source[:start] + change.text + self.source[end:], self.codec)
