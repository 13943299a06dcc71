"""Does a value pass an assertion, and if not, where does it fail?"""

from typing import NamedTuple

from acts_tool.assertions.events import ORDERINGS, payload
from acts_tool.assertions.operators import OPERATORS
from acts_tool.assertions.tree import Assertion
from acts_tool.values import Json, KeyPath, child, kind_of, same


class Failure(NamedTuple):
    assertion: Assertion
    """The smallest part that fails; its `at` says where that is written."""
    path: KeyPath
    """Where in the value."""
    actual: Json


def holds(tree: Assertion, value: Json) -> bool:
    return evaluate(tree, value) is None


def evaluate(tree: Assertion, value: Json, path: KeyPath = ()) -> Failure | None:
    """None if the value, which may be MISSING, passes. Templates must be bound first."""
    match tree.op:
        case "all":
            for part in tree.parts:
                if failure := evaluate(part, value, path):
                    return failure
            return None
        case "member":
            return evaluate(tree.parts[0], child(value, tree.arg), (*path, tree.arg))
        case "payload":
            return evaluate(tree.parts[0], payload(value), path)
        case "items" if isinstance(value, list):
            failures = (evaluate(tree.parts[0], item, (*path, i)) for i, item in enumerate(value))
            return next(filter(None, failures), None)
        case "items":
            passed = False
        case "equals":
            passed = same(tree.arg, value)
        case "any":
            passed = any(holds(part, value) for part in tree.parts)
        case "not":
            passed = not holds(tree.parts[0], value)
        case "some":
            passed = isinstance(value, list) and any(holds(tree.parts[0], item) for item in value)
        case "ordering":
            passed = isinstance(value, list) and ORDERINGS[tree.arg][0](value)
        case name:
            _, kinds, test, _ = OPERATORS[name]
            passed = kind_of(value) in kinds and test is not None and test(value, tree.arg)
    return None if passed else Failure(tree, path, value)
