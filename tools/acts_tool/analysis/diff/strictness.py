"""Compare two sets of clauses on one value: where each accepts more or less, with examples."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from acts_tool.analysis.diff.changes import OUTCOMES, Change, direction
from acts_tool.analysis.diff.clauses import (
    Clause,
    bearing_on,
    common_path,
    describe_example,
    notation,
    place_name,
)
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.operators import COUNTS
from acts_tool.core.assertions.tree import IMPLIED, Assertion, all_of, negate
from acts_tool.core.assertions.witness import EMPTY, UNKNOWN, NoExample, witness
from acts_tool.core.types import ANY, Type
from acts_tool.core.values import Json, KeyPath

_MOST_PLACES = 50
"""With more changed places than this, a value is judged as a whole: each place reads all others."""


class Domain(NamedTuple):
    """All that one part of a reply, such as its status, can be."""

    type: Type = ANY
    may_be_missing: bool = True
    usual: Type | None = None
    """Where to look first for an example."""
    favourites: tuple[Json, ...] = ()
    """The values to try first as examples."""
    widest: Type | None = None
    """What a faulty agent can send, if that is more than `type`."""


def compare_clauses(
    step: str | None, name: str, domain: Domain, old: list[Clause], new: list[Clause]
) -> list[Change]:
    """Return a change for each place where the old and the new clauses on one value differ."""
    return list(_Comparison(step, name, domain, (old, new)).changes())


class _Comparison:
    def __init__(
        self,
        step: str | None,
        name: str,
        domain: Domain,
        sides: tuple[list[Clause], list[Clause]],
    ) -> None:
        self.step, self.name, self.domain, self.sides = step, name, domain, sides
        self.keys = [{clause.tree.key for clause in side} for side in sides]

    def changes(self) -> Iterator[Change]:
        places: dict[str | KeyPath, list[Clause]] = {}
        for side, other in zip(self.sides, reversed(self.keys), strict=True):
            for clause in side:
                if clause.tree.key not in other:
                    places.setdefault(clause.place, []).append(clause)
        if len(places) > _MOST_PLACES:
            yield self.change([clause for here in places.values() for clause in here])
            return
        judged = {place: self.change(here) for place, here in places.items()}
        for place in [place for place, change in judged.items() if change.effect == "equivalent"]:
            if place not in judged or not self.leans_on_changes(places[place]):
                continue
            # It says nothing only because of other changes, so it is a part of those.
            below = [other for other in judged if _is_below(other, place)]
            if any(judged[other].effect != "equivalent" for other in below):
                places[place] = [clause for other in below for clause in places[other]]
                judged = {p: change for p, change in judged.items() if p not in below}
                judged[place] = self.change(places[place])
            else:
                judged[place] = _as_part_of(judged[place], judged.values())
        yield from judged.values()

    def leans_on_changes(self, here: list[Clause]) -> bool:
        """Return whether redundant clauses would add something to the unchanged ones alone."""
        unchanged = [clause for clause in self.sides[0] if clause.tree.key in self.keys[1]]
        return self.example(unchanged, here, set()) is not EMPTY

    def change(self, here: list[Clause]) -> Change:
        """Return the change at one place, given the clauses there that only one side has."""
        found = [self.example(self.sides[side], here, self.keys[side]) for side in (0, 1)]
        effect = direction(*(not isinstance(value, NoExample) for value in found))
        doubts = [way for way, it in zip(("less", "more"), found, strict=True) if it is UNKNOWN]
        note = "with the other checks, the same replies pass" if effect == "equivalent" else ""
        if doubts:
            effect, note = "unknown", f"cannot tell whether it accepts {' or '.join(doubts)}"
        path = common_path(here)
        examples = tuple(
            f"{self.failing_part(value, here, keys)} {outcome}"
            for value, keys, outcome in zip(found, self.keys, OUTCOMES, strict=True)
            if not isinstance(value, NoExample)
        )
        places = {clause.place for clause in here}
        key = here[0].key if len(places) == 1 else ""
        old, new = (
            _written([clause for clause in side if clause.place in places], key, len(path))
            for side in self.sides
        )
        name = key or place_name(self.name, path)
        at = next((c.leaf.at for c in reversed(self.sides[1]) if c.place in places), ())
        return Change(
            effect, "check", self.step, name, old, new, note, examples, at, found[1] is EMPTY
        )

    def failing_part(self, value: Json, here: list[Clause], keys: set[object]) -> str:
        """Describe an example only where it fails: elsewhere it need not pass the checks."""
        gained = [clause for clause in here if clause.tree.key not in keys]
        clause = next((each for each in gained if not holds(each.tree, value)), gained[0])
        return describe_example(self.name, clause.path, value, clause.leaf.op in COUNTS)

    def example(self, passed: list[Clause], here: list[Clause], keys: set[object]) -> Json:
        """Return a value that passes one side, and fails what only the other side has."""
        gained = [clause for clause in here if clause.tree.key not in keys]
        if not gained:
            return EMPTY
        context = bearing_on(common_path(gained), passed)
        fails = negate(all_of(*(clause.tree for clause in gained)))
        tree = all_of(fails, *(clause.tree for clause in context))
        found = _example(tree, self.domain)
        # A clause on an event's payload says nothing of an event that has two kinds.
        if found is EMPTY and self.domain.widest and all(n.op != "payload" for n in fails.nodes()):
            return witness(tree, self.domain.widest)
        return found


def _is_below(place: str | KeyPath, top: str | KeyPath) -> bool:
    return isinstance(place, tuple) and isinstance(top, tuple) and place[: len(top)] == top


def _as_part_of(change: Change, others: Iterable[Change]) -> Change:
    """Give a check that other changes made redundant the direction of those changes."""
    way, side = ("stricter", "new") if change.new is None else ("weaker", "old")
    is_lone = change.old is None or change.new is None
    if is_lone and any(other.effect in (way, "mixed") for other in others):
        return change._replace(effect=way, note=f"the {side} checks demand it, and more")
    return change


def _example(tree: Assertion, domain: Domain) -> Json:
    found = witness(tree, domain.type, optional=domain.may_be_missing)
    if isinstance(found, NoExample):
        return found
    usual = [witness(tree, domain.usual, optional=False)] if domain.usual else []
    nicer = [value for value in (*domain.favourites, *usual) if not isinstance(value, NoExample)]
    return next((value for value in (*nicer, _with_numbers(found)) if holds(tree, value)), found)


def _with_numbers(value: Json) -> Json:
    """Return an example with digits in text as numbers, which is what a reader expects."""
    if isinstance(value, dict):
        return {key: _with_numbers(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_with_numbers, value))
    return int(value) if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,15}", value) else value


def _written(clauses: list[Clause], key: str, depth: int) -> str | None:
    written = {c.tree.key: c for c in clauses if c.leaf.written != IMPLIED}.values()
    if not written:
        return None
    if key:
        return ", ".join(clause.text for clause in written)
    return notation(clause.below(depth) for clause in written)
