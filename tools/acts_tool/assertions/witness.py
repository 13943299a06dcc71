"""Find a value that passes an assertion, or prove that there is none, or admit not knowing.

The search splits alternatives until only plain demands on one value remain, then tries each
kind of value in turn. Patterns, templates and ordering rules are symbols: equal ones cancel,
a sample may satisfy them, and they never prove emptiness.
"""

from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import product

from acts_tool.assertions import samples
from acts_tool.assertions.evaluate import holds
from acts_tool.assertions.events import KINDS, event_field
from acts_tool.assertions.operators import COMPARISONS, COUNTS, OPERATORS
from acts_tool.assertions.samples import Demand
from acts_tool.assertions.tree import EXISTS, Assertion, member, negate, parse
from acts_tool.expressions import is_template, sole_reference
from acts_tool.protocol.types import ANY, Type
from acts_tool.values import MISSING, Json, kind_of

_STEPS = 50_000
_LONGEST_ARRAY = 200
_KIND_ORDER = ("string", "number", "boolean", "object", "array", "null")
_DISORDER = [
    parse({"statusUpdate": {"status": {"state": state}, "generation": 1}}, field=event_field)
    for state in ("TASK_STATE_WORKING", "TASK_STATE_SUBMITTED")
]


class NoExample(Enum):
    EMPTY = "no value passes"
    UNKNOWN = "undecided"


EMPTY, UNKNOWN = NoExample.EMPTY, NoExample.UNKNOWN


def witness(tree: Assertion, of: Type = ANY, *, optional: bool = True) -> Json | NoExample:
    """A value of the type that passes, or EMPTY, or UNKNOWN.

    An optional value may be MISSING or null. An example holds only the fields that matter, and a
    template stands for itself in it.
    """
    try:
        return _Search(wants_example=True).solve([Demand(tree, True)], of, optional, optional)
    except _TooHardError:
        return UNKNOWN


def is_impossible(tree: Assertion, of: Type = ANY, *, optional: bool = True) -> bool:
    """Whether `witness` gives EMPTY, without the work of finding text that fits a pattern."""
    try:
        found = _Search(wants_example=False).solve([Demand(tree, True)], of, optional, optional)
    except _TooHardError:
        return False
    return found is EMPTY


def is_vacuous(tree: Assertion) -> bool:
    """Whether every value passes, even a missing one."""
    return holds(tree, MISSING) and is_impossible(negate(tree))


class _TooHardError(Exception):
    pass


def _together(results: list[Json]) -> NoExample | None:
    return next((verdict for verdict in (EMPTY, UNKNOWN) if verdict in results), None)


def _passes(demands: list[Demand], value: Json) -> bool:
    return all(holds(tree, value) == wanted for tree, wanted in demands)


def _is_template(tree: Assertion) -> bool:
    return tree.op != "member" and is_template(tree.arg)


def _settled(tree: Assertion, kind: str) -> bool | None:
    """The assertion's result on every value of a kind, if that is always the same."""
    if tree.op == "equals":
        return None if kind == kind_of(tree.arg) or sole_reference(tree.arg) else False
    if tree.op == "type":
        return bool(tree.arg == kind)
    if tree.op in ("exists", "absent"):
        return holds(tree, None)
    if tree.op == "member":
        is_parent = kind == ("array" if isinstance(tree.arg, int) else "object")
        return None if is_parent else holds(tree, MISSING)
    kinds = OPERATORS[tree.op].kinds if tree.op in OPERATORS else ("array",)
    return None if kind in kinds else False


class _Search:
    def __init__(self, wants_example: bool) -> None:
        self.wants_example = wants_example
        self.steps = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > _STEPS:
            raise _TooHardError

    def first(self, results: Iterable[Json]) -> Json:
        """The first example; EMPTY only if every alternative is."""
        verdict = EMPTY
        for result in results:
            if result is not EMPTY and not (result is UNKNOWN and self.wants_example):
                return result
            verdict = UNKNOWN if result is UNKNOWN else verdict
        return verdict

    def solve(self, demands: list[Demand], of: Type, missing: bool, null: bool) -> Json:
        self.spend(len(demands) + 1)
        if missing and _passes(demands, MISSING):
            return MISSING
        kinds = [kind for kind in _KIND_ORDER if kind in of.kinds or (null and kind == "null")]
        return self.first(
            self.of_kind(plain, kind, of)
            for plain in self.alternatives(demands, of)
            for kind in kinds
        )

    def alternatives(self, demands: list[Demand], of: Type) -> Iterator[list[Demand]]:
        """Each way to meet the demands, as a list without `all`, `any`, `not` and `payload`."""
        stack: list[tuple[list[Demand], list[Demand]]] = [(demands, [])]
        while stack:
            pending, plain = stack.pop()
            pending, plain, choices = pending[::-1], list(plain), []
            seen = {demand.tree.key: demand.wanted for demand in plain}
            while pending:
                tree, wanted = demand = pending.pop()
                self.spend(1)
                if seen.setdefault(tree.key, wanted) != wanted:
                    break
                if tree.op == "not":
                    pending.append(Demand(tree.parts[0], not wanted))
                elif tree.op not in ("all", "any"):
                    plain.append(demand)
                elif (tree.op == "all") == wanted:
                    pending += [Demand(part, wanted) for part in reversed(tree.parts)]
                else:
                    choices.append(demand)
            else:
                self.spend(len(plain))
                if choices:
                    (tree, wanted), *later = choices
                    self.spend(len(tree.parts) * len(choices))
                    stack += [([Demand(p, wanted), *later], plain) for p in reversed(tree.parts)]
                elif any(demand.tree.op == "payload" for demand in plain):
                    stack += [(option, []) for option in reversed(_by_event_kind(plain, of))]
                else:
                    yield plain

    def of_kind(self, demands: list[Demand], kind: str, of: Type) -> Json:
        undecided = []
        for demand in demands:
            result = _settled(demand.tree, kind)
            if result is None:
                undecided.append(demand)
            elif result != demand.wanted:
                return EMPTY
        if kind not in ("object", "array"):
            return self.scalar(undecided, kind, of)
        found = self.object(undecided, of) if kind == "object" else self.array(undecided, of)
        if isinstance(found, NoExample) or not self.wants_example:
            return found
        return found if _passes(undecided, found) else UNKNOWN

    def scalar(self, demands: list[Demand], kind: str, of: Type) -> Json:
        def candidates(of_demands: list[Demand]) -> Iterable[Json]:
            if kind == "string":
                return of.values or samples.strings(of_demands)
            if kind == "number":
                return samples.numbers(of_demands, of.is_whole)
            return (True, False) if kind == "boolean" else (None,)

        def search(of_demands: list[Demand], values: Iterable[Json]) -> Json:
            for value in values:
                self.spend(len(of_demands))
                if _passes(of_demands, value):
                    return value
            return EMPTY

        templates = [demand for demand in demands if _is_template(demand.tree)]
        known = [demand for demand in demands if not _is_template(demand.tree)]
        exact = [demand for demand in known if demand.tree.op != "matches"]
        pinned = bool(of.values) or any(d.tree.op == "equals" and d.wanted for d in exact)
        bounds = [demand for demand in exact if demand.tree.op in COMPARISONS]
        if kind == "string" and not pinned and any(demand.wanted for demand in bounds):
            # Digits have many spellings, so only the bounds themselves can rule text out.
            relaxed = search(bounds, samples.numbers(bounds, whole=True))
        else:
            relaxed = search(exact, candidates(exact))
        if relaxed is EMPTY:
            return EMPTY
        if any(d.tree.op == "matches" and samples.may_hang(d.tree.arg) for d in demands):
            return UNKNOWN
        if pinned and search(known, candidates(known)) is EMPTY:
            return EMPTY
        if len(exact) < len(demands) and not self.wants_example:
            return UNKNOWN
        # What a template stands for must not decide the answer.
        rivals = [d for d in demands if d in templates or d.tree.op == "equals"]
        if templates and (
            len({demand.wanted for demand in rivals}) > 1
            or any(demand.tree.op in (*COMPARISONS, "matches") for demand in templates)
        ):
            return UNKNOWN
        found = search(demands, candidates(demands))
        return UNKNOWN if found is EMPTY else found

    def object(self, demands: list[Demand], of: Type) -> Json:
        fields: dict[str, list[Demand]] = {}
        for tree, wanted in demands:
            if tree.op == "member":
                fields.setdefault(tree.arg, []).append(Demand(tree.parts[0], wanted))
        found = {}
        for name, on_field in fields.items():
            optional = name not in of.required
            found[name] = self.solve(on_field, of.member(name) or ANY, optional, optional)
            if found[name] is EMPTY:
                return EMPTY
        # MISSING is tried first, so a field with a value is one that must be there.
        for arms in of.oneofs:
            needed = [arm for arm in arms if arm in fields and not _passes(fields[arm], MISSING)]
            if len(needed) > 1:
                return EMPTY
            found.update({arm: MISSING for arm in arms if arm in fields and arm not in needed})
        present = {name: value for name, value in found.items() if value is not MISSING}
        return _together(list(present.values())) or present

    def array(self, demands: list[Demand], of: Type) -> Json:
        found = self.elements(demands, of.element)
        if found is EMPTY or all(wanted or tree.op != "ordering" for tree, wanted in demands):
            return found
        for start in range(4):  # plant two events that are out of order under every rule
            planted = [Demand(member(start + i, event), True) for i, event in enumerate(_DISORDER)]
            found = self.elements(demands + planted, of.element)
            if not isinstance(found, NoExample):
                return found
        return UNKNOWN

    def elements(self, demands: list[Demand], of: Type) -> Json:
        every: list[Demand] = []
        some: list[Demand] = []
        placed = [demand for demand in demands if demand.tree.op == "member"]
        sizes = [demand for demand in demands if demand.tree.op in COUNTS]
        for tree, wanted in demands:
            if tree.op in ("items", "some", "contains"):
                inner = tree.parts[0] if tree.parts else Assertion("equals", tree.arg)
                (every if (tree.op == "items") == wanted else some).append(Demand(inner, wanted))
        indexes = [demand.tree.arg for demand in placed]
        # Beyond this length, more elements change nothing but the count.
        enough = max([0, *indexes]) + 1 - min([0, *indexes]) + len(some)
        lengths = {size.tree.arg + step for size in sizes for step in (-1, 0, 1)}
        lengths |= {enough, *range(min(enough, _LONGEST_ARRAY + 2))}
        # The best example is the shortest; the quickest to find has room for everything.
        order = sorted(lengths, key=None if self.wants_example else lambda n: abs(n - enough))
        fitting = (n for n in order if n >= 0 and all(_fits(n, size) for size in sizes))
        return self.first(self.of_length(n, placed, every, some, of) for n in fitting)

    def of_length(
        self, length: int, placed: list[Demand], every: list[Demand], some: list[Demand], of: Type
    ) -> Json:
        if length > _LONGEST_ARRAY:
            return UNKNOWN
        self.spend(length + len(placed))
        slots: dict[int, list[Demand]] = {}
        for tree, wanted in placed:
            if -length <= tree.arg < length:
                slots.setdefault(tree.arg % length, []).append(Demand(tree.parts[0], wanted))
            elif holds(tree, MISSING) != wanted:
                return EMPTY
        spare = [index for index in range(length) if index not in slots]
        places = spare[: len(some)] + list(slots)

        def arranged(choice: Iterable[int]) -> Json:
            wants = {index: list(slots.get(index, ())) for index in places}
            for demand, index in zip(some, choice, strict=True):
                wants[index].append(demand)
            values = {i: self.solve(every + own, of, False, False) for i, own in wants.items()}
            filler = self.solve(every, of, False, False) if length > len(values) else None
            array = [values.get(index, filler) for index in range(length)]
            return _together(array) or array

        one_each = [places[: len(some)]] if len(places) >= len(some) else []
        found = self.first(map(arranged, one_each))
        if not some or not (found is EMPTY or (found is UNKNOWN and self.wants_example)):
            return found
        # What fails on its own fails in every arrangement, and there are many of those.
        alone = [*slots.values(), *([demand] for demand in some)]
        if any(self.solve(every + own, of, False, False) is EMPTY for own in alone):
            return EMPTY
        return self.first(map(arranged, product(places, repeat=len(some))))


def _fits(length: int, size: Demand) -> bool:
    test = OPERATORS[size.tree.op].test
    return test is not None and test(range(min(length, 2**62)), size.tree.arg) == size.wanted


def _by_event_kind(demands: list[Demand], of: Type) -> list[list[Demand]]:
    """The demands once for each kind that the event may have, and once for none."""
    others = [demand for demand in demands if demand.tree.op != "payload"]
    inner = [Demand(tree.parts[0], wanted) for tree, wanted in demands if tree.op == "payload"]
    options = []
    for kind in KINDS:
        if of.member(kind):
            moved = [Demand(member(kind, tree), wanted) for tree, wanted in inner]
            options.append([*others, Demand(member(kind, EXISTS), True), *moved])
        others = [*others, Demand(member(kind, EXISTS), False)]
    return [*options, others + inner] if of.others else options
