"""Split assertions into clauses that must all hold, and find where they accept more or less."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from acts_tool.analysis.diff.changes import OUTCOMES, Change, direction
from acts_tool.analysis.diff.notation import notation
from acts_tool.core.assertions import constraints, describe, operators
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.events import payload
from acts_tool.core.assertions.tree import IMPLIED, Assertion, Collection, all_of, negate
from acts_tool.core.assertions.witness import EMPTY, UNKNOWN, NoExample, witness
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.types import ANY, Type
from acts_tool.core.values import MISSING, Json, KeyPath, child, grouped, show
from acts_tool.core.wording import plural

_MOST_PLACES = 50
"""With more changed places than this, a value is judged as a whole: each place reads all others."""
_PAYLOAD = "\0payload"
_EVERY = "\0every"
"""In a clause's path, these stand for what an event carries and for each element of an array."""


class Clause(NamedTuple):
    """One part of an assertion: `leaf` holds at `path`. `tree` says so of the whole value."""

    path: KeyPath
    leaf: Assertion
    tree: Assertion
    key: str = ""
    """The key that it is written as, such as `capture.id`, if not as an assertion at its path."""
    text: str = ""
    """That key's value."""

    @property
    def place(self) -> str | KeyPath:
        """The key or path under which a change to the clause is reported."""
        return self.key or self.path

    def below(self, depth: int) -> Assertion:
        """Return the clause as an assertion on the value that is `depth` keys along its path."""
        tree = self.tree
        for _ in range(depth):
            tree = tree.parts[0]
        return tree


def split(tree: Assertion) -> Iterator[Clause]:
    """Yield the smallest parts of an assertion that must all hold."""
    is_whole = isinstance(tree.written, Collection)
    if not is_whole and (tree.op == "all" or (tree.op == "any" and len(tree.parts) == 1)):
        for part in tree.parts:
            yield from split(part)
    elif not is_whole and tree.op in ("member", "payload", "items"):
        key: str | int = {"payload": _PAYLOAD, "items": _EVERY}.get(tree.op) or tree.arg
        inner = list(split(tree.parts[0]))
        for each in inner:
            yield Clause((key, *each.path), each.leaf, Assertion(tree.op, tree.arg, (each.tree,)))
        if tree.op == "items" and not inner:  # it still takes an array
            yield Clause((), tree, tree)
    else:
        yield Clause((), tree, tree)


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
    old: list[Clause], new: list[Clause], domain: Domain, name: str = ""
) -> Iterable[Change]:
    """Return a change for each place where the clauses on the value of this name differ."""
    change_at = partial(_change, old, new, domain, name)
    changed = _without(old, new) + _without(new, old)
    places = grouped(changed, lambda clause: clause.place)
    if len(places) > _MOST_PLACES:
        return [change_at([clause for here in places.values() for clause in here])]
    changes = {place: change_at(here) for place, here in places.items()}
    unchanged = _without(old, changed)
    for place in [place for place, change in changes.items() if change.effect == "equivalent"]:
        if place not in changes or _counterexample(unchanged, places[place], domain) is EMPTY:
            continue
        # It says nothing only because of other changes, so it is a part of those.
        below = [at for at in changes if isinstance(at, tuple) and at[: len(place)] == place]
        if any(changes[other].effect != "equivalent" for other in below):
            places[place] = [clause for other in below for clause in places[other]]
            changes = {at: change for at, change in changes.items() if at not in below}
            changes[place] = change_at(places[place])
        else:
            changes[place] = _as_part_of(changes[place], changes.values())
    return changes.values()


def _without(clauses: list[Clause], others: list[Clause]) -> list[Clause]:
    keys = {clause.tree.key for clause in others}
    return [clause for clause in clauses if clause.tree.key not in keys]


def _change(
    old: list[Clause], new: list[Clause], domain: Domain, name: str, here: list[Clause]
) -> Change:
    """Return the change at one place, given the clauses `here` that only one side has."""
    examples, doubts = {}, []
    for way, passed, word in (("stricter", old, "less"), ("weaker", new, "more")):
        failed = _without(here, passed)
        value = _counterexample(passed, failed, domain)
        if value is UNKNOWN:
            doubts.append(word)
        elif value is not EMPTY:
            # Describe it only where it fails: elsewhere it need not pass the checks.
            clause = next((each for each in failed if not holds(each.tree, value)), failed[0])
            examples[way] = f"{_describe(name, clause, value)} {OUTCOMES[way]}"
    effect = "unknown" if doubts else direction("stricter" in examples, "weaker" in examples)
    note = f"cannot tell whether it accepts {' or '.join(doubts)}" if doubts else ""
    if effect == "equivalent":
        note = "with the other checks, the same replies pass"
    path, places = _common_path(here), {clause.place for clause in here}
    key = here[0].key if len(places) == 1 else ""
    before, after = ([c for c in side if c.place in places] for side in (old, new))
    was, now = _written(before, key, len(path)), _written(after, key, len(path))
    title, at = key or place_name(name, path), after[-1].leaf.at if after else ()
    is_harmless = "weaker" not in examples and "more" not in doubts
    shown = tuple(examples.values())
    return Change(effect, "check", None, title, was, now, note, shown, at, is_harmless)


def _counterexample(passed: list[Clause], failed: list[Clause], domain: Domain) -> Json:
    """Return a value that passes some clauses and fails one of some others, or EMPTY or UNKNOWN."""
    if not failed:
        return EMPTY
    fails = negate(all_of(*(clause.tree for clause in failed)))
    tree = all_of(fails, *(clause.tree for clause in _bearing_on(_common_path(failed), passed)))
    found = witness(tree, domain.type, optional=domain.may_be_missing)
    # A clause on an event's payload says nothing of an event that has two kinds.
    if found is EMPTY and domain.widest and all(node.op != "payload" for node in fails.nodes()):
        return witness(tree, domain.widest)
    if isinstance(found, NoExample):
        return found
    usual = [witness(tree, domain.usual, optional=False)] if domain.usual else []
    nicer = [value for value in (*domain.favourites, *usual) if not isinstance(value, NoExample)]
    return next((value for value in (*nicer, _with_numbers(found)) if holds(tree, value)), found)


def _as_part_of(change: Change, others: Iterable[Change]) -> Change:
    """Give a check that other changes made redundant the direction of those changes."""
    way, side = ("stricter", "new") if change.new is None else ("weaker", "old")
    is_lone = change.old is None or change.new is None
    if is_lone and any(other.effect in (way, "mixed") for other in others):
        return change._replace(effect=way, note=f"the {side} checks demand it, and more")
    return change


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


def _common_path(clauses: list[Clause]) -> KeyPath:
    """Return the longest key path that all of the clauses start with."""
    keys = zip(*(clause.path for clause in clauses), strict=False)
    return tuple(alike[0] for alike in takewhile(lambda alike: len(set(alike)) == 1, keys))


def _bearing_on(path: KeyPath, clauses: list[Clause]) -> list[Clause]:
    """Return the clauses that bear on a path, so that doubt about others does not spread."""
    no_fields = (n for n, key in enumerate(path) if type(key) is int or key in (_PAYLOAD, _EVERY))
    depth = next(no_fields, len(path))
    for clause in clauses:
        reach = _reach(clause)
        if reach is not None and reach < depth and clause.path[:reach] == path[:reach]:
            depth = reach
    return [c for c in clauses if c.path[:depth] == path[: min(depth, len(c.path))]]


def _reach(clause: Clause) -> int | None:
    """Return the depth from which a clause bears on places that are not on its own path."""
    for depth, key in enumerate(clause.path):
        if key in (_PAYLOAD, _EVERY) or (isinstance(key, int) and key < 0):
            return depth
    if clause.leaf.literals or clause.leaf.op == "equals":
        return None
    samples = constraints.samples_of(clause.leaf)
    is_plain = samples is not None and samples.length is None and samples.element is MISSING
    return None if is_plain else len(clause.path)


def place_name(root: str, path: KeyPath) -> str:
    """Return the name to print for a path into a part of a reply, such as `body`."""
    keys = (WILDCARD if key == _EVERY else key for key in path if key != _PAYLOAD)
    return describe.path_text((root, *keys))


def _describe(root: str, clause: Clause, value: Json) -> str:
    """Say what an example has where a clause looks, as in "status 204" or "a missing body.id"."""
    path, is_count = clause.path, clause.leaf.op in operators.COUNTS
    for depth, key in enumerate(path):
        if isinstance(key, int) and isinstance(value, list) and child(value, key) is MISSING:
            path, is_count = path[:depth], True
            break
        if key == _EVERY and not (isinstance(value, list) and len(value) == 1):
            path, is_count = path[:depth], False
            break
        value = payload(value) if key == _PAYLOAD else child(value, 0 if key == _EVERY else key)
    name = place_name(root, path)
    if name == "error":
        return "an answer without an error" if value is MISSING else "an error"
    if value is MISSING:
        return "a reply that is no stream" if name == "events" else f"a missing {name}"
    if is_count and isinstance(value, list):
        return f"{name} with {plural(len(value), 'element')}"
    return f"{name} {show(value, 500)}"
