"""Read on past syntax errors, so that each costs at most the list item that it is in.

Broken lines are overwritten with spaces, which leaves every offset as it is. The items are found by
their indentation, and each is parsed alone: an open quote cannot swallow the next one.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from acts_tool.core.diagnostics import Diagnostic, Span
from acts_tool.core.syntax.document import Document, Gap
from acts_tool.core.syntax.failures import UNREADABLE_FILE
from acts_tool.core.syntax.parse import parse

_MOST_ERRORS = 25
_MOST_GAPS_IN_AN_ITEM = 2
_LONGEST_TEXT = 500_000  # each error costs a few parses of the whole
_LINE = re.compile(r"(?<![^\r\n])( *)([^\s#][^\r\n]*|\t[^\r\n]*)")
_ENTRY = re.compile(r"- +\w+:")
_DASHES = re.compile(r"(?:- +)*")


def recover(document: Document, key: str = "tests") -> Document:
    """Return what parses of a document, with `gaps` for the rest. `key` names the lists.

    If that gives no tree either, the document stays as it is.
    """
    text = document.text
    if document.root or len(text) > _LONGEST_TEXT:
        return document
    opening = re.compile(rf"""(- +)?["']?{key}["']? *: *\[? *(#.*)?""")
    items, parsed = list(_items(text, opening)), document
    gaps: list[Gap] = []
    for _ in range(_MOST_ERRORS):
        if (error := parsed.diagnostics[0]).rule is UNREADABLE_FILE:
            break
        begun = (item for item in reversed(items) if item.start <= error.span.start)
        found = next(filter(None, (_gaps_in_item(text, item) for item in begun)), None)
        found = found or _gap_between_items(text, error, items, opening, gaps)
        found = found or _loose_gap(text, error, items, gaps)
        if not found:
            break
        gaps += found
        text = blanked(text, (gap.span for gap in found))
        parsed = parse(text)
        if isinstance(parsed.data, dict):
            return replace(document, root=parsed.root, diagnostics=parsed.diagnostics, gaps=gaps)
        if parsed.root:
            break
    return document


def blanked(text: str, spans: Iterable[Span]) -> str:
    """Return the text with the spans blanked out, so that all offsets stay."""
    for start, end in spans:
        text = text[:start] + re.sub(r"[^\r\n]", " ", text[start:end]) + text[end:]
    return text


def _items(text: str, opening: re.Pattern[str]) -> Iterator[Span]:
    """Yield the lines of each item of the lists that follow an `opening` line, in YAML or JSON."""
    column: int | None = None
    start, end, is_first = None, 0, False
    for line in _LINE.finditer(text):
        indent, content = len(line[1]), line[2]
        column, is_first = indent if is_first else column, False
        is_inside = column is not None and indent + (content[0] in "}\t") > column
        if start is not None and not is_inside:
            yield Span(start, end)
            start = None
        if indent == column and content[0] in "-{":
            start = line.start()
        is_first = start is None and bool(opening.fullmatch(content))
        end = line.end()
    if start is not None:
        yield Span(start, end)


def _error(text: str) -> Diagnostic | None:
    document = parse(text)
    return None if document.root else document.diagnostics[0]


def _error_in_item(text: str) -> Diagnostic | None:
    """Return the syntax error of an item by itself. An anchor may stand before the item."""
    error = _error(text.removesuffix(",") + "\n")
    return None if error and text.startswith("*", error.span.start) else error


def _gaps_in_item(whole: str, item: Span) -> list[Gap]:
    """Return an item's broken lines, or else all of it but its first line or its dash."""
    text = whole[item.start : item.end]
    first = error = _error_in_item(text)
    if first is None:
        return []
    spans: list[Span] = []
    while error and len(spans) < _MOST_GAPS_IN_AN_ITEM:
        rest = blanked(text, spans)
        span, error = _best(rest, _suspects(rest, error), _error_in_item)
        spans.append(span)
    mark = _column(whole, item)
    if error or any(span.start <= mark for span in spans):
        end = max(text.rfind("}"), mark + 1) if text[mark] == "{" else len(text)
        after_first_line = min(Document(text).line(0).end, end)
        rests = [Span(after_first_line, end), Span(mark + 1, end), Span(mark, len(text))]
        spans = [_best(text, rests, _error_in_item)[0]]
    offset = min(first.span.start, len(text)) + item.start
    placed = replace(first, span=Span(offset, offset + first.span.end - first.span.start), fix=None)
    gaps = [Gap(Span(item.start + start, item.start + end), item, None) for start, end in spans]
    return [gaps[0]._replace(error=placed), *gaps[1:]]


def _gap_between_items(
    text: str, error: Diagnostic, items: list[Span], opening: re.Pattern[str], earlier: list[Gap]
) -> list[Gap]:
    """Return the rest of an item that a line with too little indentation cuts short."""
    for item, following in pairwise(items):
        rest = Span(item.end, following.start)
        lines = list(_LINE.finditer(text, *rest))
        column = _column(text, following)
        opens_list = any(opening.fullmatch(line[2]) for line in lines)
        leaves_list = any(len(line[1]) < column and _ENTRY.match(line[2]) for line in lines)
        if lines and not (opens_list or leaves_list) and rest.start <= error.span.start:
            is_echo = any(gap.item == item for gap in earlier)
            return [Gap(rest, Span(item.start, rest.end), None if is_echo else error)]
    return []


def _column(text: str, item: Span) -> int:
    return item.end - item.start - len(text[item.start : item.end].lstrip(" "))


def _loose_gap(text: str, error: Diagnostic, items: list[Span], earlier: list[Gap]) -> list[Gap]:
    """Return the gap for an error that no item has by itself."""
    suspects, starts = _suspects(text, error), [item.start for item in items]
    spans = [span for span in suspects if not any(span.start <= at < span.end for at in starts)]
    # What is left of the last item of a list, up to the next list or the end.
    before = [item.end for item in items if item.end <= error.span.start]
    after = [start for start in starts if before and start >= before[-1]]
    spans += [Span(before[-1], [*after, len(text)][0])] if before else []
    if not spans:
        return []
    span = _best(text, spans, _error)[0]
    home = next((item for item in items if item.start <= span.start < item.end), None)
    is_alias = text.startswith("*", error.span.start)
    is_echo = any(is_alias or gap.item is None for gap in earlier)
    return [Gap(span, home, None if is_echo else error)]


def _suspects(text: str, error: Diagnostic) -> list[Span]:
    """Return the lines and blocks around an error that may have caused it."""
    lines = list(_LINE.finditer(text))
    here = max(sum(line.start() <= error.span.start for line in lines) - 1, 0)
    unclosed = (n for n in range(here, -1, -1) if lines and _is_unclosed(lines[n][2]))
    numbers = [n for n in (here, here - 1, next(unclosed, here)) if 0 <= n < len(lines)]
    alone, blocks, marks = [], [], []
    for number in numbers:
        line = last = lines[number]
        dashes = _DASHES.match(text, line.start(2))
        start = dashes.end() if dashes else line.start(2)
        for later in lines[number + 1 :]:
            if len(later[1]) <= start - line.start():
                break
            last = later
        alone.append(Span(start, line.end()))
        blocks.append(Span(start, last.end()))
        marks.append(Span(*line.span(2)))
    return list(dict.fromkeys([*alone, *blocks, *marks])) or [Span(0, len(text))]


def _is_unclosed(line: str) -> bool:
    opened, closed = (sum(map(line.count, brackets)) for brackets in ("[{", "]}"))
    return opened != closed or line.count('"') % 2 == 1 or line.count("'") % 2 == 1


def _best(
    text: str, spans: list[Span], error_of: Callable[[str], Diagnostic | None]
) -> tuple[Span, Diagnostic | None]:
    """Return the first span without which the text parses furthest, and the error left."""
    failures = []
    for span in spans:
        if (error := error_of(blanked(text, [span]))) is None:
            return span, None
        failures.append((span, error))
    return max(failures, key=lambda failure: failure[1].span.start)
