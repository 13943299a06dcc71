"""Find a value that passes an assertion, or prove that there is none, or admit not knowing.

The search finds a value for the plain demands, one kind of value after another, and splits an
alternative only if that value does not happen to meet it. Templates, ordering rules and operators
without samples are symbols: equal ones cancel, a sample may satisfy them, and failing to find one
proves nothing.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from acts_tool.core.assertions.arrays import find_array
from acts_tool.core.assertions.constraints import (
    EMPTY,
    SIMPLEST,
    UNKNOWN,
    Constraint,
    NoExample,
    implies,
    may_be_missing,
    meets,
    samples_of,
    settled,
    surely,
    together,
)
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.events import KINDS
from acts_tool.core.assertions.patterns import PatternTimeoutError
from acts_tool.core.assertions.scalars import find_scalar
from acts_tool.core.assertions.tree import EXISTS, Assertion, member, negate
from acts_tool.core.types import ANY, Type
from acts_tool.core.values import MISSING, Json

__all__ = ["EMPTY", "UNKNOWN", "NoExample", "Solved", "is_impossible", "is_vacuous", "witness"]

Solved: TypeAlias = dict[Hashable, Json]

_STEPS = 50_000
_STEPS_PER_NODE = 400
_UNASKED = object()


def witness(tree: Assertion, of: Type = ANY, *, optional: bool = True) -> Json | NoExample:
    """Return a value of the type that passes an assertion, or else EMPTY or UNKNOWN.

    An optional value may be MISSING or null. An example holds only the fields that matter, and a
    template stands for itself in it.
    """
    return _Search(tree, wants_example=True).run(of, optional)


def is_impossible(
    tree: Assertion, of: Type = ANY, *, optional: bool = True, solved: Solved | None = None
) -> bool:
    """Tell whether no value of the type passes an assertion. It is quicker than `witness`.

    Calls that share `solved` work out the parts that they have in common only once.
    """
    return _Search(tree, wants_example=False, solved=solved).run(of, optional) is EMPTY


def is_vacuous(tree: Assertion) -> bool:
    """Tell whether every value passes an assertion, even a missing one."""
    return holds(tree, MISSING) and is_impossible(negate(tree))


class _TooHardError(Exception):
    pass


class _Branch(NamedTuple):
    """Demands, taken apart."""

    plain: list[Constraint]
    """Without `all`, `not`, and any `any` but a list of scalars."""
    choices: list[Constraint]
    """Each is met by any one of its parts."""
    decided: dict[Hashable, bool]
    is_set: bool
    """Whether the value is known not to be null."""

    def adding(self, demands: list[Constraint]) -> "_Branch | None":
        """Return the branch with more demands, or None if one is the opposite of another."""
        branch = _Branch(list(self.plain), list(self.choices), dict(self.decided), self.is_set)
        pending = demands[::-1]
        while pending:
            tree, wanted = demand = pending.pop()
            if (earlier := branch.decided.get(key := tree.key)) is not None:
                if earlier != wanted:
                    return None
                continue
            branch.decided[key] = wanted
            if tree.op == "not":
                pending.append(Constraint(tree.parts[0], not wanted))
            elif tree.op not in ("all", "any") or tree.literals:
                branch.plain.append(demand)
            elif (tree.op == "all") == wanted:
                pending += [Constraint(part, wanted) for part in reversed(tree.parts)]
            elif len(options := branch.options(demand)) == 1:  # such as "unset, or else ..."
                pending += options
            else:
                branch.choices.append(demand)
        return branch

    def options(self, choice: Constraint) -> list[Constraint]:
        """Return the ways to meet a choice that are still open. The value is there by now."""
        tree, wanted = choice
        parts = (
            q for p in tree.parts for q in (p.parts if p.op == tree.op and not p.literals else (p,))
        )
        return [
            Constraint(p, wanted)
            for p in parts
            if self.decided.get(p.key, wanted) == wanted
            and not (p.op == "absent" and p.arg == wanted)
            and not (self.is_set and wanted and p.op == "equals" and p.arg is None)
        ]


class _Search:
    def __init__(self, tree: Assertion, wants_example: bool, solved: Solved | None = None) -> None:
        self.tree, self.wants_example = tree, wants_example
        self.steps_left, self.is_extended = _STEPS, False
        self.solved = {} if solved is None else solved
        self.dead_ends: Counter[Hashable] = Counter()

    def run(self, of: Type, optional: bool) -> Json:
        try:
            return self.solve([Constraint(self.tree, True)], of, optional)
        except (_TooHardError, PatternTimeoutError):
            return UNKNOWN

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            if self.is_extended:
                raise _TooHardError
            self.steps_left += _STEPS_PER_NODE * len(self.tree.nodes())
            self.is_extended = True

    def first(self, results: Iterable[Json]) -> Json:
        """Return the first example among some results; EMPTY only if they all are."""
        verdict = EMPTY
        for result in results:
            if result is not EMPTY and not (result is UNKNOWN and self.wants_example):
                return result
            verdict = UNKNOWN if result is UNKNOWN else verdict
        return verdict

    def solve(self, demands: list[Constraint], of: Type, optional: bool) -> Json:
        self.spend(len(demands) + 1)
        if optional and may_be_missing(demands):
            return MISSING
        question = (frozenset([(tree.key, wanted) for tree, wanted in demands]), of, optional)
        # Comparing equal questions goes through their whole trees, so it is done once.
        if (found := self.solved.get(question, _UNASKED)) is _UNASKED:
            found = self.solved[question] = self.first(self.branches(demands, of, optional))
        return found

    def branches(self, demands: list[Constraint], of: Type, null: bool) -> Iterator[Json]:
        """Yield the result of each way to choose among alternatives that is not empty."""
        has_choice = "any" in [demand.tree.op for demand in demands]
        is_set = has_choice and any(surely(tree, not wanted, None, of) for tree, wanted in demands)
        stack: list[tuple[_Branch, list[Constraint], Hashable]] = [
            (_Branch([], [], {}, is_set), demands, None)
        ]
        while stack:
            parent, added, origin = stack.pop()
            branch = parent.adding(added)
            if branch and self.splits_at_once(branch):
                found = UNKNOWN
            else:
                found = self.plain(branch.plain, of, null) if branch else EMPTY
            if not branch or found is EMPTY:
                self.dead_ends[origin] += 1
                continue
            self.spend(len(branch.choices))
            unmet = [c for c in branch.choices if found is UNKNOWN or not surely(*c, found, of)]
            if not unmet:
                yield found
                continue
            # One that has failed before is likely to fail again, and so to end this branch soonest.
            choice = min(unmet, key=lambda c: (-self.dead_ends[c.key], len(c.tree.parts)))
            rest = branch._replace(choices=[c for c in branch.choices if c is not choice])
            stack += [(rest, [option], choice.key) for option in reversed(branch.options(choice))]

    def splits_at_once(self, branch: _Branch) -> bool:
        """Tell whether only one choice of two is left, whose first way costs no more than none."""
        return not self.wants_example and [len(c.tree.parts) for c in branch.choices] == [2]

    def plain(self, demands: list[Constraint], of: Type, null: bool) -> Json:
        self.spend(len(demands) + 1)
        if any(demand.tree.op == "payload" for demand in demands):
            ways = _by_event_kind(demands, of)
            return self.first(found for way in ways for found in self.branches(way, of, null))
        kinds = [kind for kind in SIMPLEST if kind in of.kinds or (null and kind == "null")]
        return self.first(self.of_kind(demands, kind, of) for kind in kinds)

    def of_kind(self, demands: list[Constraint], kind: str, of: Type) -> Json:
        if kind == "object" and all(_is_on_field(tree) for tree, _ in demands):  # the usual case
            return self.object(demands, of)
        undecided = []
        for demand in demands:
            result = settled(demand.tree, kind)
            if result is None:
                undecided.append(demand)
            elif result != demand.wanted:
                return EMPTY
        symbols = [d for d in undecided if not (d.tree.parts or samples_of(d.tree))]
        if symbols and self.contradict(
            [symbol for symbol in symbols if symbol.tree.op != "equals"]
        ):
            return EMPTY
        if kind not in ("object", "array"):
            return find_scalar(undecided, kind, of, self.wants_example, self.spend)
        found = self.object(undecided, of) if kind == "object" else find_array(self, undecided, of)
        symbols += [demand for demand in undecided if demand.tree.has_template]
        return found if isinstance(found, NoExample) or meets(found, symbols) else UNKNOWN

    def contradict(self, symbols: list[Constraint]) -> bool:
        pairs = [(a.tree, b.tree) for b in symbols if not b.wanted for a in symbols if a.wanted]
        self.spend(len(pairs))
        return any(implies(*pair) for pair in pairs)

    def object(self, demands: list[Constraint], of: Type) -> Json:
        fields: dict[str, list[Constraint]] = {}
        for tree, wanted in demands:
            if tree.op == "member":
                fields.setdefault(tree.arg, []).append(Constraint(tree.parts[0], wanted))
        found = {}
        # The latest demand is the likeliest to contradict the others.
        for name in dict.fromkeys(d.tree.arg for d in reversed(demands) if d.tree.op == "member"):
            found[name] = self.solve(fields[name], of.member(name) or ANY, name not in of.required)
            if found[name] is EMPTY:
                return EMPTY
        for arms in of.oneofs:
            needed = [arm for arm in arms if arm in fields and not may_be_missing(fields[arm])]
            if len(needed) > 1:
                return EMPTY
            found.update({arm: MISSING for arm in arms if arm in fields and arm not in needed})
        present = {name: found[name] for name in fields if found[name] is not MISSING}
        return together(list(present.values())) or present


def _is_on_field(tree: Assertion) -> bool:
    return tree.op == "member" and type(tree.arg) is str


def _by_event_kind(demands: list[Constraint], of: Type) -> Iterator[list[Constraint]]:
    """Yield the demands once for each kind that an event may have, and once for none."""
    others = [demand for demand in demands if demand.tree.op != "payload"]
    inner = [Constraint(tree.parts[0], wanted) for tree, wanted in demands if tree.op == "payload"]
    names = {tree.arg for tree, _ in inner if tree.op == "member" and type(tree.arg) is str}
    for kind in KINDS:
        if own := of.member(kind):
            moved = [Constraint(member(kind, tree), wanted) for tree, wanted in inner]
            # A Message has no `status`, though the other kinds make that a field of an event.
            foreign = (name for name in sorted(names) if not own.member(name))
            moved += [Constraint(member(kind, member(name, EXISTS)), False) for name in foreign]
            yield [*others, Constraint(member(kind, EXISTS), True), *moved]
        others = [*others, Constraint(member(kind, EXISTS), False)]
    if of.others:
        yield others + inner
