"""Sort the language's keys in the schema's order, and put blank lines between tests."""

from collections.abc import Collection

from acts_tool.analysis.fmt.tree import BLANK, Member, Value
from acts_tool.core.syntax.comments import DIRECTIVE
from acts_tool.core.syntax.document import BLOCK
from acts_tool.core.values import Json

_ASSERTION = "#/$defs/assertion"
_SPACED = ("#/$defs/suite", "#/$defs/test")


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
