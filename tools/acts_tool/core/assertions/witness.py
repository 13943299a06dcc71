"""Find a value that passes an assertion, or prove that there is none, or admit not knowing.

The search finds a value for the plain demands, one kind of value after another, and splits an
alternative only if that value does not happen to meet it. Templates, ordering rules and operators
without samples are symbols: equal ones cancel, a sample may satisfy them, and failing to find one
proves nothing.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter

from acts_tool.core.assertions.constraints import (
    EMPTY,
    SIMPLEST,
    UNKNOWN,
    Branch,
    Constraint,
    NoExample,
    constraint,
    implies,
    may_be_missing,
    rejects_null,
    samples_of,
    settled,
    surely,
)
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.events import KINDS, on_event
from acts_tool.core.assertions.operators import OPERATORS
from acts_tool.core.assertions.patterns import PatternTimeoutError
from acts_tool.core.assertions.scalars import find_scalar
from acts_tool.core.assertions.tree import EXISTS, Assertion, member, negate, parse
from acts_tool.core.types import ANY, Type
from acts_tool.core.values import MISSING, Json

__all__ = ["EMPTY", "UNKNOWN", "NoExample", "is_impossible", "is_vacuous", "witness"]

_STEPS = 50_000
_STEPS_PER_NODE = 400
_LONGEST_ARRAY = 1000
_PLANTING_PLACES = 4
_KEY, _FORM = attrgetter("key"), attrgetter("form")


def witness(
    tree: Assertion, of: Type = ANY, *, optional: bool = True, wants_example: bool = True
) -> Json | NoExample:
    """Return a value of the type that passes an assertion, or else EMPTY or UNKNOWN.

    An optional value may be MISSING or null. An example holds only the fields that matter, and a
    template stands for itself in it. Examples are shared, so callers must not change them.
    """
    demands = tuple(constraint(part, True) for part in tree.conjuncts)
    try:
        return _Search(demands, wants_example).solve(demands, of, optional)
    except (_TooHardError, PatternTimeoutError):
        return UNKNOWN


def is_impossible(tree: Assertion, of: Type = ANY, *, optional: bool = True) -> bool:
    """Tell whether no value of the type passes an assertion. It is quicker than `witness`."""
    return witness(tree, of, optional=optional, wants_example=False) is EMPTY


def is_vacuous(tree: Assertion) -> bool:
    """Tell whether every value passes an assertion, even a missing one."""
    return holds(tree, MISSING) and is_impossible(negate(tree))


class _TooHardError(Exception):
    pass


@lru_cache(maxsize=16384)
def _answer(
    demands: tuple[Constraint, ...], of: Type, optional: bool, wants_example: bool
) -> tuple[Json, int]:
    """Return the answer to one question, and the steps that it takes.

    A remembered answer is charged in full, so what was asked before never decides what is too hard.
    """
    search = _Search(demands, wants_example)
    return search.choose(list(demands), of, optional), search.steps


class _Search:
    """The search for one value. Each field and element of it is a question of its own."""

    def __init__(self, demands: tuple[Constraint, ...], wants_example: bool) -> None:
        self.demands, self.wants_example = demands, wants_example
        self.steps, self.limit = 0, _STEPS
        self.answers: dict[Hashable, Json] = {}
        self.dead_ends: dict[str, int] = {}

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > _STEPS and self.limit == _STEPS:  # few searches get here, so count only now
            self.limit += _STEPS_PER_NODE * sum(len(each.tree.nodes()) for each in self.demands)
        if self.steps > self.limit:
            raise _TooHardError

    def first(self, results: Iterable[Json]) -> Json:
        """Return the first example among some results; EMPTY only if they all are."""
        verdict = EMPTY
        for result in results:
            if result is not EMPTY and not (result is UNKNOWN and self.wants_example):
                return result
            verdict = UNKNOWN if result is UNKNOWN else verdict
        return verdict

    def solve(self, demands: Sequence[Constraint], of: Type, optional: bool) -> Json:
        """Return a value for some demands, and pay for each different question once."""
        if optional and may_be_missing(demands):
            return MISSING
        question, steps = (frozenset(map(_KEY, demands)), of, optional), 0
        if question not in self.answers:
            self.answers[question], steps = _answer((*demands,), of, optional, self.wants_example)
        self.spend(steps + len(demands) + 1)
        return self.answers[question]

    def choose(self, demands: list[Constraint], of: Type, null: bool) -> Json:
        """Try the ways to choose among the demands' alternatives, until one gives a value."""
        forms = set(map(_FORM, demands))
        if forms == {"field"}:  # the usual case, in which there is nothing to take apart
            return self.plain(demands, of, null)
        is_set = "choice" in forms and any(map(rejects_null, demands))
        root = Branch([], [], set(), is_set)
        stack: list[tuple[Branch, Constraint | None, list[Constraint]]] = [(root, None, demands)]
        verdict = EMPTY
        while stack:
            parent, origin, added = stack.pop()
            branch = parent.without(origin) if origin else parent
            if not branch.add(added):
                found = EMPTY
            elif branch.choices and self.splits_at_once(branch):
                found = UNKNOWN
            else:
                found = self.plain(branch.plain, of, null)
            if found is EMPTY:
                if origin:
                    self.dead_ends[origin.key] = self.dead_ends.get(origin.key, 0) + 1
                continue
            unmet = branch.choices
            if unmet and found is not UNKNOWN:
                unmet = [each for each in unmet if not surely(each.tree, each.wanted, found, of)]
            if unmet:
                # One that has failed before is likely to fail again, and so to end this soonest.
                choice = min(unmet, key=lambda c: (-self.dead_ends.get(c.key, 0), len(c.parts)))
                stack += [(branch, choice, [each]) for each in reversed(branch.options(choice))]
                self.spend(len(branch.choices))
            elif found is UNKNOWN and self.wants_example:
                verdict = UNKNOWN
            else:
                return found
        return verdict

    def splits_at_once(self, branch: Branch) -> bool:
        """Tell whether only one choice of two is left, whose first way costs no more than none."""
        return not self.wants_example and [len(c.parts) for c in branch.choices] == [2]

    def plain(self, demands: list[Constraint], of: Type, null: bool) -> Json:
        """Return a value for demands that leave no choice, trying each kind of value in turn."""
        self.spend(len(demands) + 1)
        forms = set(map(_FORM, demands))
        if "payload" in forms:
            return self.first(self.choose(way, of, null) for way in _by_event_kind(demands, of))
        if forms == {"field"} and not may_be_missing(demands):
            return self.object(demands, of) if "object" in of.kinds else EMPTY
        kinds = [kind for kind in SIMPLEST if kind in of.kinds or (null and kind == "null")]
        return self.first(self.of_kind(demands, kind, of) for kind in kinds)

    def of_kind(self, demands: list[Constraint], kind: str, of: Type) -> Json:
        undecided = []
        for demand in demands:
            result = settled(demand.tree, kind)
            if result is None:
                undecided.append(demand)
            elif result != demand.wanted:
                return EMPTY
        symbols = [d for d in undecided if not (d.tree.parts or samples_of(d.tree))]
        if symbols and self.contradict([each for each in symbols if each.tree.op != "equals"]):
            return EMPTY
        if kind not in ("object", "array"):
            return find_scalar(undecided, kind, of, self.wants_example, self.spend)
        found = self.object(undecided, of) if kind == "object" else _find_array(self, undecided, of)
        symbols += [demand for demand in undecided if demand.tree.has_template]
        if isinstance(found, NoExample) or all(each.is_met_by(found) for each in symbols):
            return found
        return UNKNOWN

    def contradict(self, symbols: list[Constraint]) -> bool:
        """Tell whether a symbol that must hold implies one that must not."""
        pairs = [(a.tree, b.tree) for b in symbols if not b.wanted for a in symbols if a.wanted]
        self.spend(len(pairs))
        return any(implies(*pair) for pair in pairs)

    def object(self, demands: list[Constraint], of: Type) -> Json:
        fields: dict[str, list[Constraint]] = {}
        for demand in demands:
            if demand.form == "field":
                fields.setdefault(demand.tree.arg, []).extend(demand.parts)
        needed = [key for key in fields if key in of.required or not may_be_missing(fields[key])]
        for arms in of.oneofs:
            if len([name for name in needed if name in arms]) > 1:
                return EMPTY
        found = dict.fromkeys(needed)
        # The latest demand is the likeliest to contradict the others.
        for name in reversed(needed):
            found[name] = self.solve(fields[name], of.member(name) or ANY, name not in of.required)
            if found[name] is EMPTY:
                return EMPTY
        return UNKNOWN if UNKNOWN in found.values() else found


def _by_event_kind(demands: list[Constraint], of: Type) -> Iterator[list[Constraint]]:
    """Yield the demands once for each kind that an event may have, and once for none."""
    others = [demand for demand in demands if demand.form != "payload"]
    inner = [demand.parts[0] for demand in demands if demand.form == "payload"]
    names = sorted({demand.tree.arg for demand in inner if demand.form == "field"})
    for kind in KINDS:
        if own := of.member(kind):
            moved = [constraint(member(kind, each.tree), each.wanted) for each in inner]
            # A Message has no `status`, though the other kinds make that a field of an event.
            foreign = (name for name in names if not own.member(name))
            moved += [constraint(member(kind, member(name, EXISTS)), False) for name in foreign]
            yield [*others, constraint(member(kind, EXISTS), True), *moved]
        others = [*others, constraint(member(kind, EXISTS), False)]
    if of.others:
        yield others + inner


def _find_array(search: _Search, demands: list[Constraint], of: Type) -> Json:
    """Return an array that meets the demands. The caller checks those that are symbols."""
    found = _Array(search, demands, of.element).find()
    broken = [each.tree.arg for each in demands if each.tree.op == "ordering" and not each.wanted]
    if found is EMPTY or not broken:
        return found
    events = [on_event(parse(event)) for event in broken[0].broken_by]
    for start in range(_PLANTING_PLACES):
        planted = [constraint(member(start + i, event), True) for i, event in enumerate(events)]
        found = _Array(search, demands + planted, of.element).find()
        if not isinstance(found, NoExample):
            return found
    return UNKNOWN


class _Array:
    """The search for an array: for its length, and for a place for each element that it needs."""

    def __init__(self, search: _Search, demands: list[Constraint], element_type: Type) -> None:
        self.search, self.element_type = search, element_type
        self.every: list[Constraint] = []
        self.some: list[Constraint] = []
        self.placed: dict[int, list[Constraint]] = {}
        self.sizes: list[tuple[int, Constraint]] = []
        for demand in demands:
            quantified = self.every if (demand.form == "items") == demand.wanted else self.some
            if demand.form == "element":
                self.placed.setdefault(demand.tree.arg, []).extend(demand.parts)
            elif demand.parts:
                quantified += demand.parts
            elif (samples := samples_of(demand.tree)) and samples.length is not None:
                self.sizes.append((samples.length, demand))
            elif samples and samples.element is not MISSING:
                quantified.append(constraint(Assertion("equals", samples.element), demand.wanted))

    def element(self, own: list[Constraint]) -> Json:
        return self.search.solve(self.every + own, self.element_type, False)

    def find(self) -> Json:
        # What fails on its own fails at every length and in every arrangement.
        needed = {index: own for index, own in self.placed.items() if not may_be_missing(own)}
        alone = (*needed.values(), *([demand] for demand in self.some))
        if any(self.element(own) is EMPTY for own in alone):
            return EMPTY
        shortest = max((index + 1 if index >= 0 else -index for index in needed), default=0)
        indexes = list(self.placed)
        # Beyond this length, more elements change nothing but the count.
        enough = max([0, *indexes]) + 1 - min([0, *indexes]) + len(self.some)
        lengths = {length + step for length, _ in self.sizes for step in (-1, 0, 1)}
        lengths |= {enough, *range(min(enough, _LONGEST_ARRAY + 2))}
        # The best example is the shortest; the quickest to find has room for everything.
        best = 0 if self.search.wants_example else enough
        order = sorted(lengths, key=lambda length: abs(length - best))
        return self.search.first(self.of_length(n) for n in order if n >= shortest and self.fits(n))

    def fits(self, length: int) -> bool:
        array = range(min(length, 2**62))
        tests = ((OPERATORS[each.tree.op].test, each) for _, each in self.sizes)
        return all(test and test(array, each.tree.arg) == each.wanted for test, each in tests)

    def of_length(self, length: int) -> Json:
        if length > _LONGEST_ARRAY:
            return UNKNOWN
        self.search.spend(length + len(self.placed))
        slots: dict[int, list[Constraint]] = {}
        for index, own in self.placed.items():
            if -length <= index < length:
                slots.setdefault(index % length, []).extend(own)
        if any(self.element(own) is EMPTY for own in slots.values()):
            return EMPTY
        return self.search.first(self.filled(way, length) for way in self.ways(slots, length))

    def filled(self, slots: dict[int, list[Constraint]], length: int) -> Json:
        array = [self.element(slots.get(index, [])) for index in range(length)]
        return next((verdict for verdict in (EMPTY, UNKNOWN) if verdict in array), array)

    def ways(
        self, slots: dict[int, list[Constraint]], length: int
    ) -> Iterator[dict[int, list[Constraint]]]:
        """Yield each way to give a place to every demand on some element."""
        stack = [(slots, 0)]
        while stack:
            taken, done = stack.pop()
            if done == len(self.some):
                yield taken
                continue
            free = [index for index in range(length) if index not in taken][:1]
            for index in reversed([*free, *taken]):
                own = [*taken.get(index, ()), self.some[done]]
                if self.element(own) is not EMPTY:
                    stack.append(({**taken, index: own}, done + 1))
