"""One layout for ACTS files, proved before it is used."""

import codecs
from collections import Counter
from typing import NamedTuple

from acts_tool.analysis.fmt.arrange import arrange
from acts_tool.analysis.fmt.read import read
from acts_tool.analysis.fmt.scalars import LINE_BREAK
from acts_tool.analysis.fmt.tree import FormatError
from acts_tool.analysis.fmt.write import write
from acts_tool.core.syntax.comments import comments
from acts_tool.core.syntax.document import Document
from acts_tool.core.syntax.parse import decode, parse
from acts_tool.core.values import same
from acts_tool.resources import read_schema

__all__ = ["FormatError", "Formatted", "format_file"]

_BIG_ENDIAN_MARKS = (codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


class Formatted(NamedTuple):
    old: str
    new: str
    content: bytes
    """The new text in the file's own encoding."""


def format_file(content: bytes) -> Formatted:
    """Raises FormatError if the file cannot be parsed, or the result cannot be proved."""
    document = decode(content)
    text = _lay_out(document)
    if text == document.text:
        return Formatted(text, text, content)
    _prove(document, parse(text))
    if content.startswith(_BIG_ENDIAN_MARKS):  # Python would write this machine's byte order
        return Formatted(document.text, text, f"\ufeff{text}".encode(f"{document.encoding}-be"))
    return Formatted(document.text, text, text.encode(document.encoding))


def _lay_out(document: Document) -> str:
    if document.root is None:
        diagnostic = document.diagnostics[0]
        line, column = document.position(diagnostic.span.start)
        hint = f"; {diagnostic.help}" if diagnostic.help else ""
        raise FormatError(f"line {line}, column {column}: {diagnostic.message}{hint}")
    page = read(document, document.root)
    # By content, since standard input may have no name.
    keys = {entry.name for entry in page.root.value.entries}
    schema = read_schema(
        "sut-behaviors" if "behaviors" in keys and "suites" not in keys else "acts"
    )
    arrange(page.root.value, schema, schema)
    first_break = LINE_BREAK.search(document.text)
    newline = first_break[0] if first_break else "\n"
    return "".join(line + newline for line in write(page))


def _prove(old: Document, new: Document) -> None:
    if new.root is None or not same(old.data, new.data):
        harm = "change its data"
    elif _comments(old) != _comments(new):
        harm = "change its comments"
    elif _lay_out(new) != new.text:
        harm = "not be stable on a second pass"
    else:
        return
    raise FormatError(f"formatting would {harm}; that is a fault of acts-tool, not of the file")


def _comments(document: Document) -> Counter[str]:
    return Counter(document.text[start:end].rstrip(" \t") for start, end in comments(document))
