"""Write the formatter's tree as lines of text."""

from collections.abc import Iterable
from itertools import dropwhile
from operator import not_

from acts_tool.analysis.fmt.tree import BLANK, Layout, Member, Value
from acts_tool.core.syntax.document import BLOCK, FLOW

_STEP = "  "


def write(page: Layout) -> list[str]:
    writer = _Writer()
    writer.comments(page.head, "")
    writer.root(page.root)
    writer.comments(page.tail, "")
    while writer.lines[-1:] == [BLANK] and len(writer.lines) > writer.no_blank_at:
        writer.lines.pop()
    return writer.lines


class _Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.no_blank_at = 0
        """A line that must not be blank: the first, or one that a `|+` scalar would take in."""

    def add(self, text: str) -> None:
        """Continue the last line, after a space."""
        if text:
            last = self.lines[-1]
            self.lines[-1] += text if not last or last[-1] == " " else f" {text}"

    def comments(self, comments: Iterable[str], indent: str) -> None:
        for comment in comments:
            if comment:
                self.lines.append(indent + comment)
            elif len(self.lines) != self.no_blank_at and self.lines[-1] != BLANK:
                self.lines.append(BLANK)

    def above(self, entry: Member, entries: list[Member], indent: str) -> None:
        """Write the comments above an entry. A collection starts with no blank line."""
        is_first = entry is entries[0]
        self.comments(dropwhile(not_, entry.above) if is_first else entry.above, indent)

    def trailing(self, comments: list[str]) -> None:
        if comments:
            self.add(comments[0])
            self.comments(comments[1:], " " * (len(self.lines[-1]) - len(comments[0])))

    def root(self, root: Member) -> None:
        value = root.value
        self.comments(root.above, "")
        if value.properties:
            self.lines.append(value.properties)
            self.add(value.beside)
            self.comments(value.between, "")
        if value.style == BLOCK:
            self.block(value.entries, "")
        elif value.lines or value.style == FLOW:
            self.lines.append("")
            self.content(value, "", _STEP)
        self.trailing(root.trailing)

    def block(self, entries: list[Member], indent: str, after_dash: bool = False) -> None:
        for entry in entries:
            self.above(entry, entries, indent)
            if after_dash and entry is entries[0] and not any(entry.above):
                self.add(entry.lead)
            else:
                self.lines.append(indent + entry.lead)
            self.value(entry, indent)
            self.trailing(entry.trailing)
            self.comments(entry.below, indent + _STEP)

    def value(self, entry: Member, indent: str) -> None:
        value, inner = entry.value, indent + _STEP
        self.add(value.properties)
        self.add(value.beside)
        if value.style == BLOCK:
            is_compact = entry.lead == "-" and not (value.properties or value.beside)
            self.block(value.entries, inner, is_compact)
        elif value.starts_below:
            self.comments(value.between, inner)
            self.lines.append(inner)
            self.content(value, inner, inner)
        else:
            self.content(value, inner if entry.lead == "-" else indent, inner)

    def content(self, value: Value, bracket_indent: str, text_indent: str) -> None:
        if value.is_broken:
            self.broken(value, bracket_indent)
        elif value.style == FLOW:
            self.add(_one_line(value))
        elif value.lines:
            self.add(value.lines[0])
            self.add(value.opening)
            self.lines += [line and text_indent + line for line in value.lines[1:]]
            if value.style in ("|", ">") and "+" in value.lines[0]:
                self.no_blank_at = len(self.lines)

    def broken(self, value: Value, indent: str) -> None:
        """Write a `{…}` or `[…]` with a line for each entry."""
        inner = indent + _STEP
        self.add(value.brackets[0])
        self.add(value.opening)
        for entry in value.entries:
            self.above(entry, value.entries, inner)
            self.lines.append(inner + entry.lead)
            self.value(entry, inner)
            if entry is not value.entries[-1]:
                self.lines[-1] += " ," if _ends_open(entry) else ","
            self.trailing(entry.trailing)
        self.comments(value.closing, inner)
        self.lines.append(indent + value.brackets[1])


def _ends_open(entry: Member) -> bool:
    """Return whether a comma or bracket would run into the colon or tag of an empty value."""
    value = entry.value
    is_empty = not value.lines and value.style != FLOW
    return is_empty and (entry.lead.endswith(":") or bool(value.properties))


def _one_line(value: Value) -> str:
    if value.style != FLOW:
        return "".join(value.lines)
    entries = (
        " ".join(filter(None, (entry.lead, entry.value.properties, _one_line(entry.value))))
        + (" " if _ends_open(entry) else "")
        for entry in value.entries
    )
    inside = ", ".join(entries)
    if value.brackets == "{}" and inside.startswith("{"):
        inside = f" {inside.rstrip(' ')} "  # or it would read as a {{template}}
    return value.brackets[0] + inside + value.brackets[1]
