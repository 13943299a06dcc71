"""What the client has declared that it understands. The server sends nothing else."""

import html
import re
from typing import TypeVar

from lsprotocol import types

from acts_tool.core.values import Json, lookup

Kind = TypeVar("Kind", types.CompletionItemKind, types.SymbolKind)

# A client that lists no kinds knows those of LSP's first version, for completions and symbols.
_FIRST_KINDS = range(1, 19)
_MARKUP = re.compile(
    r"(?ms)^(`{3,})\w*\n(?P<block>.*?)\n\1$|(?P<span>`[^`\n]+`)|\\(?P<escaped>.)"
    r"|(?P<entity>&#?\w+;)|\*\*|</?code>|\u2060"
)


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
        """Return the wanted kind of item if the client knows it, and otherwise the fallback."""
        listed = self._value(f"{name}.valueSet")
        # A client that lists kinds also promises to cope with others.
        return wanted if isinstance(listed, list) or wanted in _FIRST_KINDS else fallback

    def markup(self, name: str, markdown: str) -> types.MarkupContent:
        """Return Markdown as it is if the client can show it, and otherwise as plain text."""
        formats = self._value(name)
        if isinstance(formats, list) and types.MarkupKind.Markdown in formats:
            return types.MarkupContent(types.MarkupKind.Markdown, markdown)
        return types.MarkupContent(types.MarkupKind.PlainText, _MARKUP.sub(_unmarked, markdown))

    def for_pygls(self) -> Json:
        """Return the two capabilities that pygls reads, without values that it would refuse."""
        offered = lookup(self._declared, ("general", "positionEncodings"))
        known = [encoding.value for encoding in types.PositionEncodingKind]
        encodings = [each for each in offered if each in known] if isinstance(offered, list) else []
        return {
            "general": {"positionEncodings": encodings or None},
            "textDocument": {"rename": {"prepareSupport": self.has("rename.prepareSupport")}},
        }

    def _value(self, name: str) -> Json:
        return lookup(self._declared, ("textDocument", *name.split(".")))


def _unmarked(match: re.Match[str]) -> str:
    return (
        match["block"] or match["span"] or match["escaped"] or html.unescape(match["entity"] or "")
    )
