"""The assertion tree, and how written assertions become one."""

import json
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

from acts_tool.assertions.operators import OPERATORS
from acts_tool.expressions import WILDCARD, Reference, Until, is_template, substitute
from acts_tool.values import Json, KeyPath, frozen


@dataclass(slots=True, eq=False)
class Assertion:
    """One node. `op` is an operator that has a test, or one of these.

    equals           the value is `arg`
    all, any, not    the parts, on the same value
    member           the part, on the field or element `arg`
    items, some      an array: the part, on every element or on at least one
    payload          the part, on what an event of any kind carries
    ordering         an array of events that obeys the rule `arg`
    """

    op: str
    arg: Json = None
    parts: tuple["Assertion", ...] = ()
    at: KeyPath = ()
    """Where it is written."""
    _key: Hashable = None

    @property
    def key(self) -> Hashable:
        """Equal for trees that differ only in order and place."""
        if self._key is None:
            self._key = (self.op, frozen(self.arg), frozenset(part.key for part in self.parts))
        return self._key

    def nodes(self) -> Iterator["Assertion"]:
        yield self
        for part in self.parts:
            yield from part.nodes()


FieldReader: TypeAlias = Callable[[str, Json, KeyPath], Assertion]
"""Makes the node for a key that is no operator, from its name, its value and its place."""

ANYTHING = Assertion("all")
EXISTS = Assertion("exists", True)


def all_of(*parts: Assertion, at: KeyPath = ()) -> Assertion:
    return parts[0] if len(parts) == 1 else Assertion("all", None, parts, at)


def any_of(*parts: Assertion, at: KeyPath = ()) -> Assertion:
    return Assertion("any", None, parts, at)


def negate(part: Assertion, at: KeyPath = ()) -> Assertion:
    return Assertion("not", None, (part,), at)


def member(key: str | int, part: Assertion, at: KeyPath = ()) -> Assertion:
    return Assertion("member", key, (part,), at)


def plain_field(name: str, data: Json, at: KeyPath) -> Assertion:
    return Assertion("member", name, (parse(data, at),), at)


def header_field(name: str, data: Json, at: KeyPath) -> Assertion:
    """Header names are in any case, so evaluate this on lower-case ones."""
    return plain_field(name.lower(), data, at)


def parse(
    data: Json,
    at: KeyPath = (),
    field: FieldReader = plain_field,
    element_field: FieldReader = plain_field,
) -> Assertion:
    """The tree of any written assertion. The readers apply to its top level and its elements'."""
    if not isinstance(data, (dict, list)):
        return Assertion("equals", data, (), at)
    if isinstance(data, list):
        positions = [
            member(index, parse(item, (*at, index), element_field), (*at, index))
            for index, item in enumerate(data)
        ]
        return all_of(Assertion("type", "array", (), at), *positions, at=at)
    parts = []
    for key, arg in data.items():
        here = (*at, key)
        if key not in OPERATORS or not OPERATORS[key].argument.fits(arg):
            parts.append(field(key, arg, here))
        elif OPERATORS[key].test:
            parts.append(Assertion(key, arg, (), here))
        elif key == "not":
            parts.append(negate(parse(arg, here, field, element_field), here))
        elif key == "items":
            each = parse(arg, here, element_field, element_field)
            parts.append(each if isinstance(arg, list) else Assertion(key, None, (each,), here))
        else:
            branches = (parse(item, (*here, i), field, element_field) for i, item in enumerate(arg))
            parts.append(Assertion("all" if key == "all_of" else "any", None, (*branches,), here))
    return parts[0] if len(parts) == 1 else Assertion("all", None, tuple(parts), at)


def along(path: KeyPath, inner: Assertion, at: KeyPath = ()) -> Assertion:
    """`inner` on what a path leads to; past a wildcard, on at least one element."""
    for key in reversed(path):
        inner = Assertion("some", None, (inner,), at) if key == WILDCARD else member(key, inner, at)
    return inner


def collection(quantifier: str, path: KeyPath, match: Assertion, at: KeyPath = ()) -> Assertion:
    """`any`, `all` or `none` of the values that a path reaches. Reaching nothing suits `none`."""

    def reached(inner: Assertion) -> Assertion:
        return along(path, inner if path[-1] == WILDCARD else all_of(EXISTS, inner), at)

    if quantifier == "any":
        return reached(match)
    if quantifier == "none":
        return negate(reached(match), at)
    return all_of(reached(ANYTHING), negate(reached(negate(match, at)), at), at=at)


def condition(until: Until, at: KeyPath = ()) -> Assertion:
    options = [Assertion("equals", value, (), at) for value in until.values]
    test = options[0] if len(options) == 1 else any_of(*options, at=at)
    return along(until.path, negate(test, at) if until.negated else test, at)


def bind(tree: Assertion, resolve: Callable[[Reference], Json]) -> Assertion:
    """The tree with its templates filled in. What they yield is compared, never interpreted."""
    arg = tree.arg
    if tree.op != "member" and is_template(arg):
        arg = substitute(arg, resolve)
        if tree.op != "equals" and not OPERATORS[tree.op].argument.fits(arg):
            arg = arg if isinstance(arg, str) else json.dumps(arg)
    return replace(tree, arg=arg, parts=tuple(bind(p, resolve) for p in tree.parts), _key=None)


def project(tree: Assertion, path: KeyPath) -> Assertion:
    """What the tree demands of the value at a path (at a wildcard, of some element), or less.

    If the tree holds, so does the result: it may accept too much, never too little.
    """
    if not path:
        return tree
    if tree.op in ("all", "any"):
        parts = [project(part, path) for part in tree.parts]
        kept = tuple(part for part in parts if part is not ANYTHING)
        if not kept or (tree.op == "any" and len(kept) < len(parts)):
            return ANYTHING
        return kept[0] if len(kept) == 1 else Assertion(tree.op, None, kept, tree.at)
    on_element = tree.op in ("some", "items") or (tree.op == "member" and type(tree.arg) is int)
    if (tree.op == "member" and tree.arg == path[0]) or (on_element and path[0] == WILDCARD):
        return project(tree.parts[0], path[1:])
    return ANYTHING
