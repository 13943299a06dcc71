"""Write assertions back as ACTS, each on one line."""

from collections.abc import Iterable, Iterator

from acts_tool.analysis.diff.changes import shown
from acts_tool.core.assertions.describe import path_text
from acts_tool.core.assertions.tree import IMPLIED, Assertion, Collection, all_of, member
from acts_tool.core.values import grouped


def notation(trees: Iterable[Assertion]) -> str:
    """Return assertions on one value as one line of ACTS, without the implied ones."""
    # All that is said of one field goes under one key.
    groups = grouped(_conjuncts(trees), lambda tree: tree.arg if tree.op == "member" else tree)
    parts = [_merged(*group) for group in groups.values()]
    if len(parts) == 1 and parts[0].op == "equals":
        return str(shown(parts[0].arg))
    if parts and all((part.op, part.arg) == ("member", n) for n, part in enumerate(parts)):
        return _sequence(part.parts[0] for part in parts)
    return "{" + ", ".join(map(_entry, parts)) + "}"


def _conjuncts(trees: Iterable[Assertion]) -> Iterator[Assertion]:
    for tree in trees:
        if tree.op in ("all", "payload") and not tree.written:
            yield from _conjuncts(tree.parts)
        elif tree.written != IMPLIED:
            yield tree


def _merged(first: Assertion, *others: Assertion) -> Assertion:
    if not (others and first.op == "member"):
        return first
    return member(first.arg, all_of(*(each.parts[0] for each in (first, *others))))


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
