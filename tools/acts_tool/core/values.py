"""JSON values: the one equality, the missing value, and paths into them."""

import json
from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import Enum
from hashlib import sha256
from typing import Any, TypeAlias, TypeVar

from acts_tool.core.wording import shortened

Json: TypeAlias = Any
KeyPath: TypeAlias = tuple[str | int, ...]
_Item = TypeVar("_Item")
_Key = TypeVar("_Key")


class _Missing(Enum):
    MISSING = "missing"


MISSING = _Missing.MISSING
"""The value of a field that is not there. It is not null: null exists."""

MAX_DEPTH = 100
"""Of a file, a card or a reply."""
RECURSION_LIMIT = 10_000
"""A value of that depth takes a few thousand frames to check."""

_KINDS = {
    str: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
    type(None): "null",
    _Missing: "missing",
}


def kind_of(value: Json) -> str:
    """Return the name that the `type` operator has for the value, or "missing"."""
    return _KINDS[type(value)]


def frozen(value: Json) -> Hashable:
    """Return a hashable form that is equal when the JSON is: `1.0` is `1`, `true` is not."""
    if isinstance(value, dict):
        return frozenset((key, frozen(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(map(frozen, value))
    return (bool, value) if isinstance(value, bool) else value


def canonical(value: Json) -> str:
    """Return a text that is equal when the JSON is, in any process."""
    if type(value) is str:
        return repr(value)
    if isinstance(value, dict):
        entries = sorted([f"{key!r}:{canonical(item)}" for key, item in value.items()])
        return f"{{{','.join(entries)}}}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(canonical, value))}]"
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)


def digest(text: str | bytes) -> str:
    """Return the SHA-256 of a text, in hexadecimal."""
    content = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    return sha256(content).hexdigest()


def same(left: Json, right: Json) -> bool:
    """Return whether two values are equal as JSON, where `true` is not `1`."""
    return bool(left == right) and frozen(left) == frozen(right)


def child(value: Json, key: str | int) -> Json:
    """Return the value at a key or index, or MISSING."""
    if isinstance(key, str):
        return value.get(key, MISSING) if isinstance(value, dict) else MISSING
    return value[key] if isinstance(value, list) and -len(value) <= key < len(value) else MISSING


def lookup(value: Json, path: KeyPath) -> Json:
    """Return the value at a key path, or MISSING."""
    for key in path:
        if (value := child(value, key)) is MISSING:
            break
    return value


def list_at(value: Json, *path: str | int) -> list[Json]:
    """Return the list at a key path, or an empty one if anything else is there."""
    return found if isinstance(found := lookup(value, path), list) else []


def dict_at(value: Json, *path: str | int) -> dict[str, Json]:
    """Return the object at a key path, or an empty one if anything else is there."""
    return found if isinstance(found := lookup(value, path), dict) else {}


def text_at(value: Json, *path: str | int) -> str:
    """Return the text at a key path, or "" if anything else is there."""
    return found if isinstance(found := lookup(value, path), str) else ""


def descendants(value: Json, at: KeyPath = ()) -> Iterator[tuple[KeyPath, Json]]:
    """Yield the value and all that it holds, each with its path, in written order."""
    pending = [(at, value)]
    while pending:
        at, value = entry = pending.pop()
        yield entry
        if isinstance(value, dict):
            pending += [((*at, key), item) for key, item in reversed(value.items())]
        elif isinstance(value, list):
            pending += [((*at, index), value[index]) for index in reversed(range(len(value)))]


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    """Return the items that have each key, all in their first order."""
    groups: dict[_Key, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def is_too_deep(value: Json) -> bool:
    return any(len(path) > MAX_DEPTH for path, _ in descendants(value))


def dotted(path: KeyPath) -> str:
    """Return a key path as people write it: `task.artifacts[0].name`."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).lstrip(".")


def as_text(value: Json) -> str:
    """Return text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value)


def show(value: Json, limit: int = 80) -> str:
    """Return the value as JSON on one short line, for a message."""
    text = "missing" if value is MISSING else json.dumps(value, ensure_ascii=False)
    return shortened(text, limit)
