"""Find a string, number, boolean or null that meets some demands.

If any value satisfies the operators whose rows have samples, one of the few tried here does.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import count, pairwise

from acts_tool.core.assertions.constraints import EMPTY, UNKNOWN, Constraint, implies, samples_of
from acts_tool.core.assertions.operators import OPERATORS, as_number
from acts_tool.core.assertions.tree import Assertion
from acts_tool.core.types import Type
from acts_tool.core.values import Json, kind_of


def find_scalar(
    demands: list[Constraint],
    kind: str,
    of: Type,
    wants_example: bool,
    spend: Callable[[int], None],
) -> Json:
    """Return a scalar of one kind that meets the demands, or else EMPTY or UNKNOWN."""

    def search(among: list[Constraint], values: Iterable[Json]) -> Json:
        for value in values:
            unmet = next((i for i, d in enumerate(among) if not d.is_met_by(value)), -1)
            if unmet < 0:
                return value
            spend(unmet + 1)
        return EMPTY

    demands = _strongest(demands) if len(demands) > 2 else demands
    known = [demand for demand in demands if not demand.tree.has_template]
    exact = [demand for demand in known if demand.tree.literals or samples_of(demand.tree)]
    listed = _all_values(known, kind, of)
    if listed is not None:
        found = search(known, listed)
        return found if found is EMPTY or len(known) == len(demands) else UNKNOWN
    bounds = [demand for demand in exact if _bound(demand.tree) is not None]
    if kind == "number":
        found = search(exact, _numbers(exact, of.is_whole))
    elif any(demand.wanted for demand in bounds):
        # Digits have many spellings, so only the bounds themselves can rule text out.
        found = search(bounds, _numbers(bounds, whole=True))
        exact = []
    else:
        found = search(exact, _strings(exact))
    if found is EMPTY or len(exact) == len(demands):
        return found
    if not wants_example or _templates_decide(demands):
        return UNKNOWN
    found = search(demands, _numbers(known, of.is_whole) if kind == "number" else _strings(demands))
    return UNKNOWN if found is EMPTY else found


def _strongest(demands: list[Constraint]) -> list[Constraint]:
    """Return the demands without most of those that follow from another."""
    kept: dict[tuple[str, bool], list[Constraint]] = {}
    for demand in demands:
        alike = kept.setdefault((demand.tree.op, demand.wanted), [])
        if alike and _follows(alike[-1], demand):
            alike[-1] = demand
        elif not (alike and _follows(demand, alike[-1])):
            alike.append(demand)
    return [demand for alike in kept.values() for demand in alike]


def _follows(demand: Constraint, other: Constraint) -> bool:
    return implies(other.tree, demand.tree) if demand.wanted else implies(demand.tree, other.tree)


def _all_values(demands: list[Constraint], kind: str, of: Type) -> Iterable[Json] | None:
    """Return every value that could pass, if there are only a few."""
    lists = [each.tree.literals for each in demands if each.wanted and each.tree.literals]
    if not lists:
        few = {"string": of.values or None, "boolean": (True, False), "null": (None,)}
        return few.get(kind)
    values = [value for value in min(lists, key=len).values() if kind_of(value) == kind]
    if kind == "string" and of.values:
        return [value for value in values if value in of.values]
    return [value for value in values if kind != "number" or not of.is_whole or value % 1 == 0]


def _templates_decide(demands: list[Constraint]) -> bool:
    """Tell whether an example would pass only if its templates happen to fit."""
    templates = [each.tree for each in demands if each.tree.has_template]
    rivals = {each.wanted for each in demands if each.tree.has_template or each.tree.literals}
    return bool(templates) and (len(rivals) > 1 or not all(map(_is_quoted, templates)))


def _is_quoted(tree: Assertion) -> bool:
    """Tell whether a value passes an operator by holding its argument as it is."""
    samples = samples_of(tree)
    return tree.op == "equals" or bool(samples and (samples.start or samples.inside or samples.end))


def _bound(tree: Assertion) -> float | None:
    samples = samples_of(tree)
    return samples.bound if samples else None


def _numbers(demands: list[Constraint], whole: bool) -> list[float]:
    """Return each bound, the integers beside it, and a number between each two."""
    found = {_bound(each.tree) for each in demands}
    found |= {as_number(value) for each in demands for value in each.tree.literals.values()}
    bounds = sorted(bound for bound in found if bound is not None)
    beside = [math.floor(b) + 1 for b in bounds] + [math.ceil(b) - 1 for b in bounds]
    between = [low / 2 + high / 2 for low, high in pairwise(bounds)]
    return [n for n in (*bounds, *beside, *between, 0) if not whole or n == int(n)]


def _strings(demands: list[Constraint]) -> Iterator[str]:
    wanted = [each.tree for each in demands if each.wanted]
    if templates := [tree.arg for tree in wanted if tree.op == "equals"]:
        yield templates[0]
        return
    rows = [samples for tree in wanted if (samples := samples_of(tree))]
    start = max((row.start for row in rows), key=len, default="")
    end = max((row.end for row in rows), key=len, default="")
    pieces = [start, *(row.inside for row in rows if row.inside), end]
    yield "".join(pieces) or "x"
    # A character that no operator mentions keeps the pieces from forming anything new.
    used = {letter for each in demands for node in each.tree.nodes() for letter in str(node.arg)}
    fresh = next(chr(point) for point in count(ord("~")) if chr(point) not in used)
    yield fresh.join(pieces)
    yield ""
    if any(_bound(each.tree) is not None for each in demands):
        yield from (str(int(number)) for number in _numbers(demands, whole=True))
    for tree in wanted:
        guesses = OPERATORS[tree.op].guesses
        for guess in guesses(tree.arg) if guesses else ():
            yield from (guess, guess + "x", "x" + guess, start + guess + "".join(pieces[1:]))
