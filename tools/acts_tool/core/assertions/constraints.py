"""What `witness` is asked and what it answers, and what a demand says without any search."""

from collections.abc import Iterable
from enum import Enum
from functools import lru_cache
from operator import attrgetter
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
_ALLOWS_MISSING = attrgetter("allows_missing")


class NoExample(Enum):
    """Why the search gives no value."""

    EMPTY = "no value passes"
    UNKNOWN = "undecided"


EMPTY, UNKNOWN = NoExample.EMPTY, NoExample.UNKNOWN


class Constraint:
    """That an assertion holds, or that it does not. Make one with `constraint`."""

    __slots__ = ("allows_missing", "form", "key", "opposite_key", "parts", "tree", "wanted")

    def __init__(self, tree: Assertion, wanted: bool) -> None:
        self.tree, self.wanted = tree, wanted
        self.key, self.opposite_key = f"{wanted} {tree.key}", f"{not wanted} {tree.key}"
        self.form = _form(tree, wanted)
        self.parts = [] if self.form == "plain" else [constraint(p, wanted) for p in tree.parts]
        self.allows_missing = self.is_met_by(MISSING)

    def is_met_by(self, value: Json) -> bool:
        return passes(self.tree, value) == self.wanted


@lru_cache(maxsize=16384)
def constraint(tree: Assertion, wanted: bool) -> Constraint:
    """Return the constraint that a tree holds or does not, without the `not`s at its top."""
    return constraint(tree.parts[0], not wanted) if tree.op == "not" else Constraint(tree, wanted)


def _form(tree: Assertion, wanted: bool) -> str:
    """Return how the search takes a constraint apart. An operator or a list of scalars is plain."""
    if tree.op in ("all", "any") and not tree.literals:
        return "conjunction" if (tree.op == "all") == wanted else "choice"
    if tree.op == "member":
        return "field" if isinstance(tree.arg, str) else "element"
    return tree.op if tree.op in ("payload", "items", "some") else "plain"


def may_be_missing(demands: Iterable[Constraint]) -> bool:
    """Tell whether leaving the value out meets all these demands."""
    return all(map(_ALLOWS_MISSING, demands))


@lru_cache(maxsize=4096)
def samples_of(tree: Assertion) -> Samples | None:
    """Return the values that an operator's result depends on, if its table gives any."""
    row = OPERATORS.get(tree.op)
    return row.samples(tree.arg) if row and row.samples else None


@lru_cache(maxsize=16384)
def settled(tree: Assertion, kind: str) -> bool | None:
    """Return an assertion's result on every value of a kind, or None if that varies."""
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


@lru_cache(maxsize=4096)
def rejects_null(demand: Constraint) -> bool:
    return surely(demand.tree, not demand.wanted, None, ANY)


@lru_cache(maxsize=4096)
def _ways_to_meet(choice: Constraint, is_set: bool) -> list[Constraint]:
    """Return the ways to meet a choice for a value that is there, and if `is_set` is not null."""
    ways = (
        way for part in choice.parts for way in (part.parts if part.form == "choice" else [part])
    )
    return [
        way
        for way in ways
        if not (way.tree.op == "absent" and way.tree.arg == way.wanted)
        and not (is_set and way.wanted and way.tree.op == "equals" and way.tree.arg is None)
    ]


class Branch(NamedTuple):
    """The demands on one value after some choices were made, taken apart."""

    plain: list[Constraint]
    """Those that are neither conjunctions nor choices."""
    choices: list[Constraint]
    """Each is met by any one of its parts."""
    keys: set[str]
    """The key of each demand so far, and of the parts into which it was taken."""
    is_set: bool
    """Whether the value is known not to be null."""

    def add(self, demands: list[Constraint]) -> bool:
        """Add demands to the branch. Return False if one is the opposite of another."""
        keys, pending = self.keys, demands[::-1]
        while pending:
            demand = pending.pop()
            if demand.opposite_key in keys:
                return False
            if demand.key in keys:
                continue
            keys.add(demand.key)
            if demand.form == "conjunction":
                pending += demand.parts[::-1]
            elif demand.form != "choice":
                self.plain.append(demand)
            elif len(options := self.options(demand)) == 1:  # such as "unset, or else ..."
                pending += options
            else:
                self.choices.append(demand)
        return True

    def without(self, choice: Constraint) -> "Branch":
        """Return a copy of the branch that lacks a choice."""
        choices = [each for each in self.choices if each is not choice]
        return Branch(list(self.plain), choices, set(self.keys), self.is_set)

    def options(self, choice: Constraint) -> list[Constraint]:
        """Return the ways to meet a choice that are still open."""
        ways = _ways_to_meet(choice, self.is_set)
        return [each for each in ways if each.opposite_key not in self.keys]
