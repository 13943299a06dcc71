"""An assertion tree, back in the language's own short notation."""

from collections.abc import Iterable

from acts_tool.assertions.tree import Assertion
from acts_tool.diff.changes import shown


def notation(trees: Iterable[Assertion]) -> str:
    """Assertions that all hold of one value."""
    parts = list(trees)
    if len(parts) == 1 and parts[0].op == "equals":
        return str(shown(parts[0].arg))
    if len(parts) == 1 and parts[0].op in ("all", "payload"):
        return notation(parts[0].parts)
    return "{" + ", ".join(map(_entry, parts)) + "}"


def _entry(tree: Assertion) -> str:
    match tree.op:
        case "all" | "payload":
            return ", ".join(map(_entry, tree.parts))
        case "member":
            name = tree.arg if isinstance(tree.arg, str) else f"[{tree.arg}]"
            return f"{name}: {notation(tree.parts)}"
        case "any":
            name = "one_of" if all(part.op == "equals" for part in tree.parts) else "any_of"
            return f"{name}: [{', '.join(notation([part]) for part in tree.parts)}]"
        case "not" | "items" | "some":
            return f"{tree.op}: {notation(tree.parts)}"
        case "type" | "ordering":
            return f"{tree.op}: {tree.arg}"
    return f"{tree.op}: {shown(tree.arg)}"
