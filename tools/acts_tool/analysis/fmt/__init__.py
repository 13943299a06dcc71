"""Format ACTS files, and prove that their data, comments and ignores stay the same."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Literal, NamedTuple

from acts_tool.analysis.fmt.read import FormatError as FormatError
from acts_tool.analysis.fmt.read import Reader
from acts_tool.analysis.fmt.write import Writer, arrange
from acts_tool.core.errors import ToolError
from acts_tool.core.source import Source
from acts_tool.core.source.disk import write_file
from acts_tool.core.syntax.document import DIRECTIVE, Document
from acts_tool.core.syntax.parse import decode, parse
from acts_tool.core.values import KeyPath, descendants, same
from acts_tool.language.discover import named_files
from acts_tool.language.provenance import is_mirrored
from acts_tool.resources import read_schema


class FileResult(NamedTuple):
    name: str
    status: Literal["changed", "unchanged", "mirrored", "failed"]
    content: bytes = b""
    """What the file is to hold, in its own encoding. A mirrored file's is as it was."""
    old: str = ""
    new: str = ""
    error: str = ""


def format_files(source: Source, paths: Sequence[Path], *, write: bool) -> Iterator[FileResult]:
    """Format each named file once, whatever names it has, and yield the outcome."""
    for path in {source.real(path): path for path in named_files(source, paths)}.values():
        name = source.display(path)
        try:
            content = source.read(path)
            if is_mirrored(path):
                yield FileResult(name, "mirrored", content)
                continue
            document = decode(content)
            old, new = document.text, format_text(document)
            encoded = document.encode(new)
            if write and new != old:
                write_file(path, encoded)
            yield FileResult(name, "unchanged" if new == old else "changed", encoded, old, new)
        except (FormatError, ToolError, OSError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            yield FileResult(name, "failed", error=str(reason))


def format_text(document: Document) -> str:
    """Return the formatted text. Raises FormatError unless it provably means the same."""
    text = _lay_out_around_ignores(document)
    if text == document.text:
        return text
    if DIRECTIVE.search(text):  # what kept its line breaks for an ignore may no longer need them
        text = _lay_out_around_ignores(parse(text))
    _prove(document, parse(text))
    return text


def is_formatted(document: Document) -> bool:
    """Return whether `fmt` would leave a document as it is. It may raise FormatError."""
    return _lay_out_around_ignores(document) == document.text


def _lay_out_around_ignores(document: Document) -> str:
    """Lay out a document, keeping the line breaks of a `{…}` where an ignore depends on them."""
    text = _lay_out(document)
    if text == document.text or not (before := _ignores(document)):
        return text
    after = {each[1:] for each in _ignores(parse(text))}
    moved = [each.line for each in before if each[1:] not in after]
    return _lay_out(document, moved) if moved else text


def _lay_out(document: Document, kept_lines: Sequence[int] = ()) -> str:
    if document.root is None:
        diagnostic = document.diagnostics[0]
        line, column = document.position(diagnostic.span.start)
        hint = f"; {diagnostic.help}" if diagnostic.help else ""
        raise FormatError(f"line {line}, column {column}: {diagnostic.message}{hint}")
    root = Reader(document, document.root, kept_lines).read()
    keys = {entry.name for entry in root.value.entries}  # since standard input may have no name
    is_behaviors = "behaviors" in keys and "suites" not in keys
    schema = read_schema("sut-behaviors" if is_behaviors else "acts")
    arrange(root.value, schema, schema, is_item=True)
    newline = document.newline
    return "".join(line + newline for line in Writer().write(root))


def _prove(old: Document, new: Document) -> None:
    if new.root is None or not same(old.data, new.data):
        harm = "change its data"
    elif old.comment_texts() != new.comment_texts():
        harm = "change its comments"
    elif line := _detached_ignore(old, new):
        hint = "put the comment on a line of its own, above its key"
        message = f"line {line}: formatting would move an ignore off what it covers; {hint}"
        raise FormatError(message)
    elif _lay_out_around_ignores(new) != new.text:
        harm = "not be stable on a second pass"
    else:
        return
    raise FormatError(f"formatting would {harm}; that is a fault of acts-tool, not of the file")


class _Ignore(NamedTuple):
    line: int
    text: str
    paths: frozenset[tuple[KeyPath, bool]]
    """What it covers: each path, and whether that is the key and not the value."""


def _ignores(document: Document) -> list[_Ignore]:
    if not DIRECTIVE.search(document.text):
        return []
    on_line = defaultdict(list)
    for (path, _), is_key in product(descendants(document.data), (False, True)):
        on_line[document.position(document.span(path, key=is_key).start)[0]].append((path, is_key))
    found = []
    for span, first, last in document.directives():
        paths = frozenset(place for line in range(first, last + 1) for place in on_line[line])
        found.append(_Ignore(first, document.text[slice(*span)].rstrip(), paths))
    return found


def _detached_ignore(old: Document, new: Document) -> int | None:
    """Return the line of the first ignore that has lost something that it covered."""
    covered: dict[str, set[tuple[KeyPath, bool]]] = defaultdict(set)
    for each in _ignores(new):
        covered[each.text].update(each.paths)
    return next((each.line for each in _ignores(old) if each.paths - covered[each.text]), None)
