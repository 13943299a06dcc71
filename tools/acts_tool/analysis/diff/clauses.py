"""An assertion, taken apart into the things that all must hold, each at its place in a value."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from acts_tool.analysis.diff.notation import path_text
from acts_tool.core.assertions.constraints import samples_of
from acts_tool.core.assertions.events import payload
from acts_tool.core.assertions.tree import Assertion, Collection
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import MISSING, Json, KeyPath, child, show
from acts_tool.core.wording import plural

_PAYLOAD = "\0payload"
_EVERY = "\0every"


class Conjunct(NamedTuple):
    """`leaf` at `path`, which is `tree` on the whole value."""

    path: KeyPath
    leaf: Assertion
    tree: Assertion
    key: str = ""
    """The key that it is written as, such as `capture.id`, if not as an assertion at its path."""
    text: str = ""
    """That key's value."""

    @property
    def place(self) -> str | KeyPath:
        return self.key or self.path

    def below(self, depth: int) -> Assertion:
        """The clause on what the start of its path leads to."""
        tree = self.tree
        for _ in range(depth):
            tree = tree.parts[0]
        return tree


def split(tree: Assertion) -> Iterator[Conjunct]:
    is_whole = isinstance(tree.written, Collection)
    if not is_whole and (tree.op == "all" or (tree.op == "any" and len(tree.parts) == 1)):
        for part in tree.parts:
            yield from split(part)
    elif not is_whole and tree.op in ("member", "payload", "items"):
        key: str | int = {"payload": _PAYLOAD, "items": _EVERY}.get(tree.op) or tree.arg
        inner = list(split(tree.parts[0]))
        for each in inner:
            yield Conjunct((key, *each.path), each.leaf, Assertion(tree.op, tree.arg, (each.tree,)))
        if tree.op == "items" and not inner:  # it still takes an array
            yield Conjunct((), tree, tree)
    else:
        yield Conjunct((), tree, tree)


def common_path(clauses: list[Conjunct]) -> KeyPath:
    keys = zip(*(clause.path for clause in clauses), strict=False)
    return tuple(alike[0] for alike in takewhile(lambda alike: len(set(alike)) == 1, keys))


def bearing_on(path: KeyPath, clauses: list[Conjunct]) -> list[Conjunct]:
    """The clauses that bear on a place. Doubt about any other must not spread to it."""
    depth = next((n for n, key in enumerate(path) if not _is_field(key)), len(path))
    for clause in clauses:
        reach = _reach(clause)
        if reach is not None and reach < depth and clause.path[:reach] == path[:reach]:
            depth = reach
    return [c for c in clauses if c.path[:depth] == path[: min(depth, len(c.path))]]


def _reach(clause: Conjunct) -> int | None:
    """The depth from which a clause bears on places that are not on its own path."""
    for depth, key in enumerate(clause.path):
        if key in (_PAYLOAD, _EVERY) or (isinstance(key, int) and key < 0):
            return depth
    if clause.leaf.literals or clause.leaf.op == "equals":
        return None
    samples = samples_of(clause.leaf)
    is_plain = samples is not None and samples.length is None and samples.element is MISSING
    return None if is_plain else len(clause.path)


def _is_field(key: str | int) -> bool:
    return isinstance(key, str) and key not in (_PAYLOAD, _EVERY)


def place_name(root: str, path: KeyPath) -> str:
    keys = (WILDCARD if key == _EVERY else key for key in path if key != _PAYLOAD)
    return path_text((root, *keys))


def instance(root: str, path: KeyPath, value: Json, is_count: bool) -> str:
    """The part of an example that matters, with its name."""
    for depth, key in enumerate(path):
        if key == _EVERY and not (isinstance(value, list) and len(value) == 1):
            path, is_count = path[:depth], False
            break
        value = payload(value) if key == _PAYLOAD else child(value, 0 if key == _EVERY else key)
    name = place_name(root, path)
    if name == "error":
        return "an answer without an error" if value is MISSING else "an error"
    if value is MISSING:
        return "a reply that is no stream" if name == "events" else f"a missing {name}"
    if is_count and isinstance(value, list):
        return f"{name} with {plural(len(value), 'element')}"
    return f"{name} {show(value, 500)}"
