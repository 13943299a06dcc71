"""Parse bytes or text into a Document."""

import codecs
import json
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.cyaml import CParser  # type: ignore[attr-defined]
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from acts_tool.core.diagnostics import Span
from acts_tool.core.syntax.builder import Builder, RefusedError
from acts_tool.core.syntax.document import Document
from acts_tool.core.syntax.failures import explain, unreadable

# ruamel raises the last three on a bad escape or %YAML line.
_PARSER_ERRORS = (YAMLError, ValueError, OverflowError, AssertionError)
_EVENTS_TO_CONFIRM = 1000
# The codecs that read these marks would write this machine's byte order.
_BIG_ENDIAN = {"utf-16": codecs.BOM_UTF16_BE, "utf-32": codecs.BOM_UTF32_BE}


def decode(content: bytes) -> Document:
    """Parse a file's bytes. A file that cannot be parsed gives a Document with no root."""
    encoding = json.detect_encoding(content)  # YAML picks its codec by the same rule as JSON
    try:
        document = parse(content.decode(encoding))
    except UnicodeDecodeError as error:
        readable = content[: error.start].decode(encoding, "replace")
        message = f"the file is not {encoding.upper()} text: it is binary, or in another encoding"
        diagnostic = unreadable(message, "save it as UTF-8", Span(len(readable), len(readable)))
        return Document(readable, diagnostics=[diagnostic])
    document.encoding = encoding
    if (mark := _BIG_ENDIAN.get(encoding)) and content.startswith(mark):
        document.encoding, document.byte_order_mark = f"{encoding}-be", mark
    return document


def parse(text: str) -> Document:
    """Parse a text. The C parser refuses some valid YAML, so the slow one confirms an error."""
    quick, careful = Builder(text), Builder(text)
    try:
        with suppress(*_PARSER_ERRORS):
            return Document(
                text, root=quick.build(_quick_events(text)), diagnostics=quick.diagnostics
            )
        _check_without(quick.finished(), text)
        return Document(
            text, root=careful.build(_careful_events(text)), diagnostics=careful.diagnostics
        )
    except RefusedError as refusal:
        return Document(text, diagnostics=[refusal.args[0]])
    except _PARSER_ERRORS as error:
        return Document(text, diagnostics=[explain(error, Document(text))])


def _check_without(gaps: list[Span], text: str) -> None:
    """Raise the slow parser's error soon, by sparing it the parts that are known to be good."""
    edges = [0, *(edge for gap in gaps for edge in gap), len(text)]
    excerpt = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))

    def restored(offset: int) -> int:
        for start, end in gaps:
            offset += end - start if offset >= start else 0
        return offset

    try:
        for _ in islice(_careful_events(excerpt), _EVENTS_TO_CONFIRM):
            pass
    except MarkedYAMLError as error:
        for mark in {id(m): m for m in (error.problem_mark, error.context_mark) if m}.values():
            mark.index = restored(mark.index)
        raise
    except _PARSER_ERRORS:
        return  # it has no marks to restore, so the whole text has to show where it is


def _quick_events(text: str) -> Iterable[Any]:
    return iter(CParser(text).get_event, None)


def _careful_events(text: str) -> Iterable[Any]:
    yield from YAML(typ="safe", pure=True).parse(text)
