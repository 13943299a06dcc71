"""Read the schema's documentation of each key, for `explain`, the manual and an editor."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from acts_tool.core.values import MISSING, Json, KeyPath, child, lookup, show
from acts_tool.core.wording import code, listed
from acts_tool.language.schema import schema

_NOUNS = {"string": "text", "array": "list", "object": "map"}


@dataclass(frozen=True)
class Key:
    name: str
    description: str
    """The key's meaning. This and all other texts here are Markdown."""
    type: str
    default: Json
    """The default value, or MISSING."""
    is_required: bool
    blocks: tuple["Block", ...] = field(compare=False)
    """The maps that its value, or each element of it, may be."""
    values: tuple[Json, ...] = field(default=(), compare=False)
    """The allowed values of the key or of its elements, if the schema lists them."""

    @property
    def is_list(self) -> bool:
        return self.type.startswith("list of")

    @property
    def summary(self) -> str:
        """Return the key's type in words, such as "integer, default 10"."""
        default = f", default {_value(self.default)}" if self.default is not MISSING else ""
        return self.type + default + (", required" if self.is_required else "")


@dataclass(frozen=True, eq=False)
class Block:
    """A map whose keys the language lists."""

    title: str
    description: str
    is_open: bool
    """Whether other keys are allowed, as assertions on the fields of a reply."""
    kind: str | None
    """For a step, the key that gives its kind."""
    keys: dict[str, Key] = field(default_factory=dict, repr=False)


def blocks(part: str = "whole") -> list[Block]:
    """Return every map of a schema. For ACTS, the document is first and the operators last."""
    return _blocks(part)


@cache  # apart from its caller, so that the default and "whole" give the same objects
def _blocks(part: str) -> list[Block]:
    found: dict[str, Block] = {}

    def read(rules: Json, title: str, kind: str | None) -> Block:
        title = rules.get("title", title)
        if title not in found:
            is_open = isinstance(rules["additionalProperties"], dict)
            block = found[title] = Block(title, rules["description"], is_open, kind)
            block.keys.update({name: read_key(name, rules) for name in rules["properties"]})
        return found[title]

    def read_key(name: str, parent: Json) -> Key:
        rules = parent["properties"][name]
        inner = tuple(read(*each) for each in _maps(rules, code(name)))
        facts = rules["description"], _type(rules), rules.get("default", MISSING)
        return Key(name, *facts, name in parent.get("required", ()), inner, _values(rules))

    read(schema(part), "", None)
    if part == "behaviors":
        return list(found.values())
    operators = found.pop(schema()["$defs"]["assertion"]["title"])
    return [*found.values(), operators]


def key_at(path: KeyPath, document: Json = None, part: str = "whole") -> Key | None:
    """Return the ACTS key at a path from the top of a file, or None if the name is not one.

    Given the document, only the keys of a step's own kind are considered.
    """
    return _follow(path, document, part)[0]


def blocks_at(path: KeyPath, document: Json, part: str = "whole") -> list[Block]:
    """Return the kinds of map that the value at a path may be."""
    return _of_kind(_follow(path, document, part)[1], lookup(document, path))


def _of_kind(candidates: list[Block], data: Json) -> list[Block]:
    return [b for b in candidates if child(data, b.kind or "") is not MISSING] or candidates


def _follow(path: KeyPath, document: Json, part: str) -> tuple[Key | None, list[Block]]:
    here, key = [blocks(part)[0]], None
    for name in path:
        if isinstance(name, str):
            here = _of_kind(here, document)
            key = next((block.keys[name] for block in here if name in block.keys), None)
            operators = [blocks()[-1]] if any(block.is_open for block in here) else []
            here = list(key.blocks) if key else operators
        document = child(document, name)
    return key, here


def keys_named(name: str) -> dict[Key, list[Block]]:
    """Return each key with a name such as `raw.path` or `path`, and the maps that have it."""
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
    """Yield the schema of each map that a value may be, with its title and a step's kind."""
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
        names: list[str] = rules["type"] if isinstance(rules["type"], list) else [rules["type"]]
        return listed((_NOUNS.get(name, name) for name in names), "or")
    if "else" in rules:
        other = "a list of these" if "items" in rules["then"] else "an assertion"
        return f"{_type(rules['else'])}, or {other}"
    return "any value"


def _values(rules: Json) -> tuple[Json, ...]:
    if "$ref" in rules:
        return () if rules["$ref"].endswith("/assertion") else _values(_definition(rules))
    if inner := rules.get("items") or rules.get("else"):
        return _values(inner)
    if "const" in rules:
        return (rules["const"],)
    return tuple(rules.get("enum", (True, False) if "boolean" in rules.get("type", ()) else ()))


def _value(value: Json) -> str:
    return code(value if isinstance(value, str) else show(value))
