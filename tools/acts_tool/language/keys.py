"""What the schema says of each key, for `explain`, the manual and an editor's hover."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from acts_tool.language.schema import schema
from acts_tool.values import MISSING, Json, KeyPath, child, show
from acts_tool.wording import code, listed

_NOUNS = {
    "string": "text",
    "integer": "integer",
    "boolean": "boolean",
    "array": "list",
    "object": "map",
}


@dataclass(frozen=True)
class Key:
    name: str
    description: str
    """Markdown, as are all the texts here."""
    type: str
    default: Json
    """MISSING if it has none."""
    is_required: bool
    blocks: tuple["Block", ...] = field(compare=False)
    """The maps that its value, or each element of it, may be."""

    @property
    def summary(self) -> str:
        """`integer, default 10`."""
        default = f", default {_value(self.default)}" if self.default is not MISSING else ""
        return self.type + default + ", required" * self.is_required


@dataclass(frozen=True, eq=False)
class Block:
    """A map whose keys the language lists."""

    title: str
    description: str
    is_open: bool
    """Any other key names a field of a reply, and holds an assertion."""
    kind: str | None
    """For a step, the key that gives its kind."""
    keys: dict[str, Key] = field(default_factory=dict, repr=False)


@cache
def blocks() -> list[Block]:
    """Each once, beginning with the document's and ending with the operators."""
    found: dict[str, Block] = {}

    def read(rules: Json, title: str, kind: str | None) -> Block:
        title = rules.get("title", title)
        if title not in found:
            is_open = rules["additionalProperties"] is not False
            block = found[title] = Block(title, rules["description"], is_open, kind)
            block.keys.update({name: read_key(name, rules) for name in rules["properties"]})
        return found[title]

    def read_key(name: str, parent: Json) -> Key:
        rules = parent["properties"][name]
        inner = tuple(read(*each) for each in _maps(rules, code(name)))
        facts = rules["description"], _type(rules), rules.get("default", MISSING)
        return Key(name, *facts, name in parent.get("required", ()), inner)

    read(schema(), "", None)
    operators = found.pop(schema()["$defs"]["assertion"]["title"])
    return [*found.values(), operators]


def key_at(path: KeyPath, document: Json = None) -> Key | None:
    """The key at a path from the top of a file. None for a name of the author's or of A2A's.

    The document's data, if it is at hand, tells the kinds of step apart.
    """
    here, key = [blocks()[0]], None
    for name in path:
        if isinstance(name, str):
            here = [b for b in here if child(document, b.kind or "") is not MISSING] or here
            key = next((block.keys[name] for block in here if name in block.keys), None)
            operators = [blocks()[-1]] if any(block.is_open for block in here) else []
            here = list(key.blocks) if key else operators
        document = child(document, name)
    return key


def keys_named(name: str) -> dict[Key, list[Block]]:
    """Each meaning of `min_count` or `expect_stream.min_count`, with the maps that have it."""
    *parents, last = name.split(".")
    here = blocks()
    for parent in parents:
        inner = (b for block in here if parent in block.keys for b in block.keys[parent].blocks)
        here = list(dict.fromkeys(inner))
    meanings: dict[Key, list[Block]] = {}
    for block in here:
        if last in block.keys:
            meanings.setdefault(block.keys[last], []).append(block)
    return meanings


def key_names() -> list[str]:
    return list(dict.fromkeys(name for block in blocks() for name in block.keys))


def _definition(rules: Json) -> Json:
    return schema()["$defs"][rules["$ref"].rpartition("/")[2]]


def _maps(rules: Json, title: str) -> Iterator[tuple[Json, str, str | None]]:
    """The rules of each map that a value may be, with a title and a step's kind."""
    if "$ref" in rules:
        yield from _maps(_definition(rules), title)
    elif "properties" in rules:
        yield rules, title, None
    elif "items" in rules:
        yield from _maps(rules["items"], f"An entry of {title}")
    elif kind := rules.get("if", {}).get("required"):
        yield _definition(rules["then"]), title, kind[0]
        yield from _maps(rules["else"], title)


def _type(rules: Json) -> str:
    if "$ref" in rules:
        is_assertion = rules["$ref"].endswith("/assertion")
        return "assertion" if is_assertion else _type(_definition(rules))
    if values := rules.get("enum", [rules["const"]] if "const" in rules else []):
        return listed(map(_value, values), "or")
    if "items" in rules:
        element = _type(rules["items"])
        return "list of maps" if element == "map" else f"list of {element}"
    if "type" in rules:
        names = rules["type"] if isinstance(rules["type"], list) else [rules["type"]]
        return listed((_NOUNS[name] for name in names), "or")
    if "else" in rules:
        other = "a list of these" if "items" in rules["then"] else "an assertion"
        return f"{_type(rules['else'])}, or {other}"
    return "any value"


def _value(value: Json) -> str:
    return code(value if isinstance(value, str) else show(value))
