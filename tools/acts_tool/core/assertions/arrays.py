"""Find an array that meets some demands."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from acts_tool.core.assertions.constraints import (
    EMPTY,
    UNKNOWN,
    Constraint,
    NoExample,
    constraint,
    may_be_missing,
    samples_of,
    together,
)
from acts_tool.core.assertions.events import on_event
from acts_tool.core.assertions.operators import OPERATORS
from acts_tool.core.assertions.tree import Assertion, member, parse
from acts_tool.core.types import Type
from acts_tool.core.values import MISSING, Json

_LONGEST = 1000
_PLANTING_PLACES = 4


class Search(Protocol):
    """What the search for an array needs of the whole search."""

    wants_example: bool

    def spend(self, steps: int) -> None: ...
    def first(self, results: Iterable[Json]) -> Json: ...
    def solve(self, demands: list[Constraint], of: Type, optional: bool) -> Json: ...


def find_array(search: Search, demands: list[Constraint], of: Type) -> Json:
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
    def __init__(self, search: Search, demands: list[Constraint], element_type: Type) -> None:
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
        lengths |= {enough, *range(min(enough, _LONGEST + 2))}
        # The best example is the shortest; the quickest to find has room for everything.
        order = sorted(
            lengths, key=None if self.search.wants_example else lambda n: abs(n - enough)
        )
        return self.search.first(self.of_length(n) for n in order if n >= shortest and self.fits(n))

    def fits(self, length: int) -> bool:
        array = range(min(length, 2**62))
        tests = ((OPERATORS[each.tree.op].test, each) for _, each in self.sizes)
        return all(test and test(array, each.tree.arg) == each.wanted for test, each in tests)

    def of_length(self, length: int) -> Json:
        if length > _LONGEST:
            return UNKNOWN
        self.search.spend(length + len(self.placed))
        slots: dict[int, list[Constraint]] = {}
        for index, own in self.placed.items():
            if -length <= index < length:
                slots.setdefault(index % length, []).extend(own)
        if any(self.element(own) is EMPTY for own in slots.values()):
            return EMPTY
        arrays = (
            [self.element(o.get(i, [])) for i in range(length)] for o in self.ways(slots, length)
        )
        return self.search.first(together(array) or array for array in arrays)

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
