"""Decide whether a value passes an assertion, and find where it fails."""

from typing import NamedTuple

from acts_tool.core.assertions.events import payload
from acts_tool.core.assertions.operators import OPERATORS
from acts_tool.core.assertions.patterns import PatternTimeoutError
from acts_tool.core.assertions.tree import Assertion, Collection
from acts_tool.core.values import Json, KeyPath, child, frozen, kind_of, same


class Failure(NamedTuple):
    assertion: Assertion
    """The smallest part of the assertion that fails."""
    path: KeyPath
    """The path of the failing part within the value."""
    actual: Json


def holds(tree: Assertion, value: Json) -> bool:
    """Return whether the value passes, counting a pattern that times out as a failure."""
    try:
        return passes(tree, value)
    except PatternTimeoutError:
        return False


def passes(tree: Assertion, value: Json) -> bool:
    """Return whether a value, or MISSING, passes a bound tree. Raises PatternTimeoutError."""
    match tree.op:
        case "member":
            return passes(tree.parts[0], child(value, tree.arg))
        case "equals":
            return same(tree.arg, value)
        case "all":
            return all(passes(part, value) for part in tree.parts)
        case "any" if tree.literals:
            return not isinstance(value, dict | list) and frozen(value) in tree.literals
        case "any":
            return any(passes(part, value) for part in tree.parts)
        case "not":
            return not passes(tree.parts[0], value)
        case "payload":
            return passes(tree.parts[0], payload(value))
        case "items":
            return isinstance(value, list) and all(passes(tree.parts[0], item) for item in value)
        case "some":
            return isinstance(value, list) and any(passes(tree.parts[0], item) for item in value)
        case "ordering":
            return isinstance(value, list) and tree.arg.test(value)
    row = OPERATORS[tree.op]
    return kind_of(value) in row.kinds and row.test is not None and row.test(value, tree.arg)


def evaluate(tree: Assertion, value: Json, path: KeyPath = ()) -> Failure | None:
    """Return the first failure, or None if the value passes. Raises PatternTimeoutError."""
    match tree.op:
        case _ if isinstance(tree.written, Collection):
            pass
        case "all":
            return next(filter(None, (evaluate(part, value, path) for part in tree.parts)), None)
        case "member":
            return evaluate(tree.parts[0], child(value, tree.arg), (*path, tree.arg))
        case "payload":
            return evaluate(tree.parts[0], payload(value), path)
        case "items" if isinstance(value, list):
            failures = (evaluate(tree.parts[0], item, (*path, i)) for i, item in enumerate(value))
            return next(filter(None, failures), None)
    return None if passes(tree, value) else Failure(tree, path, value)
