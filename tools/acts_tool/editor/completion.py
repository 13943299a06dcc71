"""What may be written at the cursor, and how to write it there."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from acts_tool.analysis.new import BY_OPERATION
from acts_tool.core.diagnostics import Span
from acts_tool.core.markdown import fenced
from acts_tool.core.syntax.rewrite import block_lines
from acts_tool.core.syntax.scalars import written
from acts_tool.core.values import Json, as_text
from acts_tool.editor import choices
from acts_tool.editor.choices import Choice
from acts_tool.editor.cursor import Cursor, cursor_at
from acts_tool.editor.place import Place
from acts_tool.editor.workspace import View

_CONDITION = re.compile(r"\s*(\S+?)\s*(?:[=!]=|\sin\s*\[)")
_TO_FILL_IN = re.compile(r"(?<=^id: )\S+|(?<=\{\{)[\w-]+\.(\w+)(?=\}\})|tck-[\w-]+")
_TAB_STOP = re.compile(r"\$\{\d+:([^}]*)\}|\\(.)")


class Completion(NamedTuple):
    choice: Choice
    span: Span
    text: str
    """What replaces the span. For a snippet, in the syntax of TextMate."""


def completions(view: View, text: str, offset: int) -> list[Completion]:
    """Return the completions at an offset, the likeliest first.

    `text` is the buffer, which may be newer than the view.
    """
    cursor = cursor_at(view, text, offset)
    if cursor is None:
        return []
    if cursor.in_reference:
        found = _references(cursor, text)
    else:
        found = _keys(cursor) if cursor.place.is_key else _scalars(cursor)
    unique: dict[tuple[str, str], Completion] = {}
    for each in found:
        unique.setdefault((each.choice.label, each.choice.kind), each)
    return list(unique.values())


def _spelt(cursor: Cursor, value: Json) -> str:
    """Return a value as it must be typed at the cursor: in quotes, in JSON or in YAML."""
    if cursor.is_quoted:
        return as_text(value)
    return json.dumps(value) if cursor.place.file.path.suffix == ".json" else written(value)


def _references(cursor: Cursor, text: str) -> Iterator[Completion]:
    """Complete a `{{…}}`. At the start of a plain scalar it is quoted, since braces open a map."""
    start, end = cursor.word
    needs_quotes = not (cursor.is_quoted or cursor.before)
    for choice in choices.references(cursor.place):
        if needs_quotes:
            whole = "{{" + choice.label + "}}"
            yield Completion(choice._replace(keywords=whole), cursor.word, json.dumps(whole))
        else:
            name_start = end - len(text[start + 2 : end].lstrip(" "))
            yield Completion(choice, Span(name_start, end), choice.label + "}}")


def _keys(cursor: Cursor) -> Iterator[Completion]:
    place, lead, parent = cursor.place, cursor.lead, cursor.place.path[:-1]
    if cursor.before:
        return
    colon = "" if cursor.has_colon or cursor.is_quoted else ": "
    if cursor.starts_item:
        for choice in choices.values_at(place, parent):
            yield Completion(choice, cursor.word, lead + _spelt(cursor, choice.written))
    for choice in choices.keys(place, parent):
        if choice.label not in place.data(parent):
            yield Completion(choice, cursor.word, lead + _spelt(cursor, choice.label) + colon)
    if cursor.starts_item and place.in_test[:-2] == ("steps",):
        for choice, snippet in _step_snippets(place):
            yield Completion(choice, cursor.word, lead + snippet)


def _scalars(cursor: Cursor) -> Iterator[Completion]:
    place, (start, end) = cursor.place, cursor.word
    if subject := place.path_start():
        if condition := _CONDITION.match(cursor.before):
            found = choices.of_type(subject.along_text(condition[1]).type)
        else:
            found = choices.paths(subject, cursor.before, place.path[-2])
        yield from (Completion(choice, cursor.word, choice.label) for choice in found)
        return
    if "\n" in cursor.before or place.node.style in ("|", ">"):
        return
    scalar = Span(max(start - len(cursor.before), place.node.start), end)
    needs_list = place.takes_list(place.path) and not cursor.is_quoted
    for choice in choices.values_at(place, place.path):
        text = _spelt(cursor, choice.written)
        yield Completion(choice, scalar, f"[{text}]" if needs_list else text)


def _step_snippets(place: Place) -> Iterator[tuple[Choice, str]]:
    """Yield one step snippet for each operation, without the leading `- `.

    A reference in it starts as the test's own capture of that name, if there is one.
    """
    known = {choice.label.partition(".")[2]: choice.label for choice in choices.captures(place)}
    taken = place.scenario.by_id if place.scenario else {}
    for operation, example in BY_OPERATION.items():
        step = example.step
        names = (f"{step['id']}-{n}" if n > 1 else step["id"] for n in count(1))
        step = step | {"id": next(name for name in names if name not in taken)}
        snippet = _with_tab_stops("\n  ".join(block_lines(step)), known)
        preview = fenced("- " + without_tab_stops(snippet), "yaml")
        yield Choice(operation, "snippet", "a whole step", preview), snippet


def _with_tab_stops(text: str, known: dict[str, str]) -> str:
    stops: dict[str, int] = {}

    def stop(match: re.Match[str]) -> str:
        number = stops.setdefault(match[0], len(stops) + 1)
        return f"${{{number}:{known.get(match[1], match[0]).replace('$', '')}}}"

    return _TO_FILL_IN.sub(stop, text.replace("$", r"\$"))


def without_tab_stops(snippet: str) -> str:
    """Return a snippet as plain text, with each tab stop replaced by its default."""
    return _TAB_STOP.sub(lambda match: match[1] or match[2], snippet)
