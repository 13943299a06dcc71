"""A file's suites, tests and steps, and the files that it includes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from acts_tool.core.diagnostics import Span
from acts_tool.core.values import KeyPath, list_at, text_at
from acts_tool.core.wording import one_line
from acts_tool.editor.workspace import View
from acts_tool.language.load import include_target
from acts_tool.language.model import File
from acts_tool.language.vocabulary import STEP_KINDS

Level = Literal["suite", "test", "step"]

_BELOW: dict[Level | None, Level] = {None: "suite", "suite": "test", "test": "step"}


class Symbol(NamedTuple):
    level: Level
    id: str
    detail: str
    extent: Span
    id_span: Span
    children: list["Symbol"]


def symbols(file: File, at: KeyPath = (), above: Level | None = None) -> list[Symbol]:
    """Return the tree of a file's suites, tests and steps as written, broken ones included."""
    if above not in _BELOW:
        return []
    level, document = _BELOW[above], file.document
    found = []
    for index, item in enumerate(list_at(document.data, *at, f"{level}s")):
        if name := one_line(text_at(item, "id")):
            path = (*at, f"{level}s", index)
            kind = next((kind for kind in STEP_KINDS if kind in item), "")
            detail = one_line(str(item.get("name") or item.get("operation") or kind))
            extent, id_span = document.extent(path), document.span((*path, "id"))
            # What an alias stands for is written elsewhere.
            is_here = extent.start <= id_span.start <= extent.end
            inner = symbols(file, path, level) if is_here else []
            span = id_span if is_here else extent
            found.append(Symbol(level, name, detail, extent, span, inner))
    return found


def matching(file: File, query: str) -> Iterator[tuple[Symbol, str | None]]:
    """Yield the suites and tests whose id or name has each word of a query, with a test's suite."""
    words = query.lower().split()
    for suite in symbols(file):
        for symbol in (suite, *suite.children):
            if all(word in f"{symbol.id} {symbol.detail}".lower() for word in words):
                yield symbol, None if symbol is suite else suite.id


def includes(view: View) -> Iterator[tuple[Span, Path]]:
    """Yield the span and the target of each `include` entry that names an existing file."""
    file = view.file
    for index, name in enumerate(file.data.get("include", ())):
        if view.selection.source.is_file(target := include_target(file.path, name)):
            yield file.document.span(("include", index)), target
