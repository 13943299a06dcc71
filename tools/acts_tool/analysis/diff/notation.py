"""An assertion tree, back in the language's own short notation: only what its author wrote."""

from collections.abc import Iterable, Iterator

from acts_tool.analysis.diff.changes import shown
from acts_tool.core.assertions.tree import IMPLIED, Assertion, Collection, all_of
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import KeyPath, dotted


def path_text(path: KeyPath) -> str:
    return dotted(path).replace(f".{WILDCARD}", WILDCARD).replace(WILDCARD, f"[{WILDCARD}]")


def notation(trees: Iterable[Assertion]) -> str:
    """Assertions that all hold of one value."""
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
    """Checks that were taken apart to be judged, together again under their field."""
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
        case "type" | "ordering":
            return f"{name}: {tree.arg}"
        case "equals":  # beside other assertions on the same value
            return str(shown(tree.arg))
    return f"{name}: {shown(tree.arg)}"
