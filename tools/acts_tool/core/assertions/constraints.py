"""What `witness` is asked and what it answers, and what a demand says without any search."""

from collections.abc import Hashable, Iterable
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from acts_tool.core.assertions.evaluate import passes
from acts_tool.core.assertions.events import kind_of_event
from acts_tool.core.assertions.operators import OPERATORS, Samples
from acts_tool.core.assertions.tree import Assertion
from acts_tool.core.expressions import is_template, sole_reference
from acts_tool.core.types import ANY, Type
from acts_tool.core.values import MISSING, Json, child, kind_of

SIMPLEST = {"string": "", "number": 0, "boolean": True, "object": {}, "array": [], "null": None}
"""A value of each kind, in the order in which kinds are tried."""
_KIND_ONLY = Samples()


class NoExample(Enum):
    """Why the search gives no value."""

    EMPTY = "no value passes"
    UNKNOWN = "undecided"


EMPTY, UNKNOWN = NoExample.EMPTY, NoExample.UNKNOWN


class Constraint(NamedTuple):
    """That an assertion holds, or that it does not."""

    tree: Assertion
    wanted: bool

    @property
    def key(self) -> Hashable:
        return self.tree.key, self.wanted


def together(results: list[Json]) -> NoExample | None:
    """Return EMPTY or UNKNOWN if one of a value's parts is, or None if all were found."""
    return next((verdict for verdict in (EMPTY, UNKNOWN) if verdict in results), None)


def meets(value: Json, demands: Iterable[Constraint]) -> bool:
    """Tell whether a value meets all these demands."""
    return all(passes(tree, value) == wanted for tree, wanted in demands)


def may_be_missing(demands: list[Constraint]) -> bool:
    """Tell whether leaving the value out meets all these demands."""
    return all(settled(tree, "missing") == wanted for tree, wanted in demands)


@lru_cache(maxsize=4096)
def samples_of(tree: Assertion) -> Samples | None:
    """Return the values that an operator's result depends on, if its table gives any."""
    row = OPERATORS.get(tree.op)
    return row.samples(tree.arg) if row and row.samples else None


@lru_cache(maxsize=16384)
def settled(tree: Assertion, kind: str) -> bool | None:
    """Return an assertion's result on every value of a kind, or None if that varies."""
    if kind == "missing":
        return passes(tree, MISSING)
    if tree.op == "member":
        is_parent = kind == ("array" if isinstance(tree.arg, int) else "object")
        return None if is_parent else passes(tree, MISSING)
    if tree.op == "equals":
        return None if kind == kind_of(tree.arg) or sole_reference(tree.arg) else False
    if tree.op == "any":
        return None if kind not in ("object", "array") else False
    if kind not in (OPERATORS[tree.op].kinds if tree.op in OPERATORS else ("array",)):
        return False
    is_constant = not tree.has_template and samples_of(tree) == _KIND_ONLY
    return passes(tree, SIMPLEST[kind]) if is_constant else None


def implies(first: Assertion, second: Assertion) -> bool:
    """Tell whether the operators' table says that one test accepts no more than another."""
    if first.op != second.op or first.has_template or second.has_template:
        return False
    if first.op == "ordering":
        return second.arg in first.arg.implies
    row = OPERATORS.get(first.op)
    return bool(row and row.implies and row.implies(first.arg, second.arg))


def surely(tree: Assertion, wanted: bool, example: Json, of: Type) -> bool:
    """Tell whether an example meets a demand, whatever its templates and omitted fields hold."""
    op = tree.op
    if op == "member":
        inner = child(example, tree.arg)
        if inner is MISSING and isinstance(example, dict) and tree.arg in of.required:
            return False
        inner_type = of.element if isinstance(tree.arg, int) else of.member(tree.arg) or ANY
        return surely(tree.parts[0], wanted, inner, inner_type)
    if op == "not":
        return surely(tree.parts[0], not wanted, example, of)
    if op == "payload":
        if kind := kind_of_event(example):
            example, of = example[kind], of.member(kind) or ANY
        return surely(tree.parts[0], wanted, example, of)
    if op == "all" or (op == "any" and not tree.literals):
        results = (surely(part, wanted, example, of) for part in tree.parts)
        return all(results) if (op == "all") == wanted else any(results)
    if op in ("items", "some") and isinstance(example, list):
        results = (surely(tree.parts[0], wanted, item, of.element) for item in example)
        return all(results) if (op == "items") == wanted else any(results)
    is_symbolic = is_template(example) or (tree.has_template and example is not MISSING)
    return not is_symbolic and passes(tree, example) == wanted
