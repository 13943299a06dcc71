"""What follows from a template, a pattern or an ordering rule, which `witness` takes as opaque."""

import re
from collections.abc import Callable

from acts_tool.assertions.tree import Assertion, all_of
from acts_tool.expressions import ExpressionError, compile_regex, is_template

_TEXT = Assertion("type", "string")
_MOST_PATTERNS = 20


class Facts:
    """Adding them to a tree does not change what it accepts."""

    def __init__(self, changed: list[Assertion], is_text: Callable[[str], bool]) -> None:
        nodes = (node for tree in changed for node in tree.nodes())
        self.patterns = list({node.arg: None for node in nodes if node.op == "matches"})
        self.is_text = is_text

    def added_to(self, tree: Assertion) -> Assertion:
        if tree.parts:
            parts = tuple(map(self.added_to, tree.parts))
            return tree if parts == tree.parts else Assertion(tree.op, tree.arg, parts)
        if tree.op == "equals" and is_template(tree.arg) and self.is_text(tree.arg):
            return all_of(_TEXT, tree)
        if tree.op == "ordering" and tree.arg == "contiguous_generation":
            return all_of(Assertion("ordering", "monotonic_generation"), tree)
        if tree.op == "matches":
            shorter = [p for p in self.patterns[:_MOST_PATTERNS] if _extends(tree.arg, p)]
            return all_of(*(Assertion("matches", pattern) for pattern in shorter), tree)
        return tree


def _extends(long: str, short: str) -> bool:
    """Whether a pattern only adds to the ends of another, so that it can only match less."""
    if long == short or "|" in re.sub(r"\([^()\\\[]*\)", "", long) or is_template(long):
        return False
    start = "^" if long.startswith("^") and not short.startswith("^") else ""
    if not long.startswith(start + short) or re.search(r"\\[^dDsSwW\W]|\(\?|^[*+?{]", long):
        return False
    is_cut = re.search(r"\{[\d,]*$", short) or not _is_pattern(short)
    return not is_cut and not re.match(r"[*+?{]", long[len(start + short) :])


def _is_pattern(text: str) -> bool:
    try:
        compile_regex(text)
    except ExpressionError:
        return False
    return True
