"""Put the formatter's tree in the schema's order, and write it as lines of text."""

from collections.abc import Collection, Iterable
from itertools import dropwhile
from operator import not_

from acts_tool.analysis.fmt.read import BLANK, Member, Value
from acts_tool.core.syntax.document import BLOCK, DIRECTIVE, FLOW
from acts_tool.core.values import Json

_STEP = "  "
_ASSERTION = "#/$defs/assertion"
_SPACED = ("#/$defs/suite", "#/$defs/test")


class Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.no_blank_at = 0
        """A line that must not be blank: the first, or one that a `|+` scalar would take in."""

    def write(self, root: Member) -> list[str]:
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
        self.comments(root.below, "")
        while self.lines[-1:] == [BLANK] and len(self.lines) > self.no_blank_at:
            self.lines.pop()
        return self.lines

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
    entries = []
    for entry in value.entries:
        words = filter(None, (entry.lead, entry.value.properties, _one_line(entry.value)))
        entries.append(" ".join(words) + (" " if _ends_open(entry) else ""))
    inside = ", ".join(entries)
    if value.brackets == "{}" and inside.startswith("{"):
        inside = f" {inside.rstrip(' ')} "  # or it would read as a {{template}}
    return value.brackets[0] + inside + value.brackets[1]


def arrange(value: Value, shape: Json, schema: Json, is_item: bool = False) -> None:
    """Rearrange a value in place. `shape` is the part of the schema that describes it."""
    entries = value.entries
    if not entries:
        return
    shape = _resolve(shape, {entry.name for entry in entries}, schema)
    if entries[0].name is not None and value.brackets != "[]":
        known = shape.get("properties", {})
        value.entries = _in_order(entries, list(known))
        # On an item's first line an ignore covers the whole item, and elsewhere one key.
        if is_item and value.style == BLOCK and any(map(_ignores, (entries[0], value.entries[0]))):
            value.entries = entries[:1] + _in_order(entries[1:], list(known))
        for entry in entries:
            if entry.name in known:
                arrange(entry.value, known[entry.name], schema)
    elif items := shape.get("items"):
        for entry in entries:
            if entry.name is None:
                arrange(entry.value, items, schema, is_item=True)
            if items.get("$ref") in _SPACED:
                entry.above.insert(0, BLANK)


def _resolve(shape: Json, keys: Collection[str | None], schema: Json) -> Json:
    """Follow references, and choose a step's kind. An assertion's order is its author's."""
    while shape.get("$ref") != _ASSERTION:
        if "$ref" in shape:
            shape = schema["$defs"][shape["$ref"].rpartition("/")[2]]
        elif "required" in shape.get("if", ()):
            shape = shape["then" if all(k in keys for k in shape["if"]["required"]) else "else"]
        else:
            return shape
    return {}


def _in_order(entries: list[Member], names: list[str]) -> list[Member]:
    """Return the entries with the language's keys sorted. Any other key keeps its place."""
    own = [entry for entry in entries if entry.name in names]
    ranked = iter(sorted(own, key=lambda entry: names.index(entry.name or "")))
    ordered = [next(ranked) if entry.name in names else entry for entry in entries]
    return ordered if ordered != entries and _bindings(ordered) == _bindings(entries) else entries


def _ignores(entry: Member) -> bool:
    comments = (*entry.above, entry.value.beside, entry.value.opening, *entry.trailing)
    return any(map(DIRECTIVE.search, comments))


def _bindings(entries: list[Member]) -> dict[tuple[Member, str], Member | None]:
    """Return, for each anchor and alias, the last earlier entry that defines its name."""
    defined: dict[str, Member] = {}
    bindings = {}
    for entry in entries:
        bindings.update({(entry, mark): defined.get(mark[1:]) for mark in entry.references})
        defined.update({mark[1:]: entry for mark in entry.references if mark[0] == "&"})
    return bindings
