"""Split an assertion into clauses that must all hold, and write clauses back as ACTS."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from acts_tool.analysis.diff.changes import shown
from acts_tool.core.assertions.constraints import samples_of
from acts_tool.core.assertions.events import payload
from acts_tool.core.assertions.tree import IMPLIED, Assertion, Collection, all_of
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import MISSING, Json, KeyPath, child, dotted, show
from acts_tool.core.wording import plural


def path_text(path: KeyPath) -> str:
    """Return a key path as ACTS writes it, such as `parts[*].text`."""
    return dotted(path).replace(f".{WILDCARD}", WILDCARD).replace(WILDCARD, f"[{WILDCARD}]")


def notation(trees: Iterable[Assertion]) -> str:
    """Return assertions on one value as one line of ACTS, without the implied ones."""
    parts = _one_for_each_field(_conjuncts(trees))
    if len(parts) == 1 and parts[0].op == "equals":
        return str(shown(parts[0].arg))
    if parts and [(part.op, part.arg) for part in parts] == [
        ("member", i) for i in range(len(parts))
    ]:
        return _sequence(part.parts[0] for part in parts)
    return "{" + ", ".join(map(_entry, parts)) + "}"


def _conjuncts(trees: Iterable[Assertion]) -> Iterator[Assertion]:
    for tree in trees:
        if tree.op in ("all", "payload") and not tree.written:
            yield from _conjuncts(tree.parts)
        elif tree.written != IMPLIED:
            yield tree


def _one_for_each_field(trees: Iterable[Assertion]) -> list[Assertion]:
    """Merge the assertions on each field into one."""
    groups: dict[object, list[Assertion]] = {}
    for place, tree in enumerate(trees):
        groups.setdefault(("member", tree.arg) if tree.op == "member" else place, []).append(tree)
    return [
        Assertion("member", first.arg, (all_of(*(each.parts[0] for each in (first, *rest))),))
        if rest
        else first
        for first, *rest in groups.values()
    ]


def _sequence(trees: Iterable[Assertion]) -> str:
    return f"[{', '.join(notation([tree]) for tree in trees)}]"


def _entry(tree: Assertion) -> str:
    if isinstance(tree.written, Collection):
        quantifier, path, match = tree.written
        return f"{quantifier}: {{path: {path_text(path)}, match: {notation([match])}}}"
    name = tree.written or tree.op
    match tree.op:
        case "member":
            key = tree.arg if isinstance(tree.arg, str) else f"[{tree.arg}]"
            return f"{key}: {notation(tree.parts)}"
        case "all" | "any":
            return f"{name}: {_sequence(tree.parts)}"
        case "some":  # outside a collection, only an entry of `events` says this
            return ", ".join(["match: any_position", *map(_entry, _conjuncts(tree.parts))])
        case "not" | "items":
            return f"{name}: {notation(tree.parts)}"
        case "type" | "ordering" if tree.arg != "null":
            return f"{name}: {tree.arg}"
        case "equals":  # beside other assertions on the same value
            return str(shown(tree.arg))
    return f"{name}: {shown(tree.arg)}"


_PAYLOAD = "\0payload"
_EVERY = "\0every"


class Clause(NamedTuple):
    """One part of an assertion: `leaf` holds at `path`. `tree` says so of the whole value."""

    path: KeyPath
    leaf: Assertion
    tree: Assertion
    key: str = ""
    """The key that it is written as, such as `capture.id`, if not as an assertion at its path."""
    text: str = ""
    """That key's value."""

    @property
    def place(self) -> str | KeyPath:
        """The key or path under which a change to the clause is reported."""
        return self.key or self.path

    def below(self, depth: int) -> Assertion:
        """Return the clause as an assertion on the value that is `depth` keys along its path."""
        tree = self.tree
        for _ in range(depth):
            tree = tree.parts[0]
        return tree


def split(tree: Assertion) -> Iterator[Clause]:
    """Yield the smallest parts of an assertion that must all hold."""
    is_whole = isinstance(tree.written, Collection)
    if not is_whole and (tree.op == "all" or (tree.op == "any" and len(tree.parts) == 1)):
        for part in tree.parts:
            yield from split(part)
    elif not is_whole and tree.op in ("member", "payload", "items"):
        key: str | int = {"payload": _PAYLOAD, "items": _EVERY}.get(tree.op) or tree.arg
        inner = list(split(tree.parts[0]))
        for each in inner:
            yield Clause((key, *each.path), each.leaf, Assertion(tree.op, tree.arg, (each.tree,)))
        if tree.op == "items" and not inner:  # it still takes an array
            yield Clause((), tree, tree)
    else:
        yield Clause((), tree, tree)


def common_path(clauses: list[Clause]) -> KeyPath:
    """Return the longest key path that all of the clauses start with."""
    keys = zip(*(clause.path for clause in clauses), strict=False)
    return tuple(alike[0] for alike in takewhile(lambda alike: len(set(alike)) == 1, keys))


def bearing_on(path: KeyPath, clauses: list[Clause]) -> list[Clause]:
    """Return the clauses that bear on a path, so that doubt about others does not spread."""
    depth = next((n for n, key in enumerate(path) if not _is_field(key)), len(path))
    for clause in clauses:
        reach = _reach(clause)
        if reach is not None and reach < depth and clause.path[:reach] == path[:reach]:
            depth = reach
    return [c for c in clauses if c.path[:depth] == path[: min(depth, len(c.path))]]


def _reach(clause: Clause) -> int | None:
    """Return the depth from which a clause bears on places that are not on its own path."""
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
    """Return the name to print for a path into a part of a reply, such as `body`."""
    keys = (WILDCARD if key == _EVERY else key for key in path if key != _PAYLOAD)
    return path_text((root, *keys))


def describe_example(root: str, path: KeyPath, value: Json, is_count: bool) -> str:
    """Describe what an example has at a path, such as "status 204" or "a missing body.id"."""
    for depth, key in enumerate(path):
        if isinstance(key, int) and isinstance(value, list) and child(value, key) is MISSING:
            path, is_count = path[:depth], True
            break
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
