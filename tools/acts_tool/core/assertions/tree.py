"""Define the assertion tree, and build one from a written assertion."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Self, TypeAlias

from acts_tool.core.assertions.operators import COMPARISONS, OPERATORS
from acts_tool.core.expressions import (
    WILDCARD,
    Reference,
    Until,
    is_template,
    substitute,
    template_text,
)
from acts_tool.core.values import Json, KeyPath, canonical, digest, frozen

COMBINATORS = ("all", "any", "not")
"""The nodes whose parts apply to the same value as the node itself."""
IMPLIED = "implied"
"""The value of `written` for a node that the author did not write, such as a default."""
_LONGEST_KEY = 1000


class Collection(NamedTuple):
    """An `any`, `all` or `none` as written. Its node stands at the path's first `[*]`."""

    quantifier: str
    path: KeyPath
    match: "Assertion"

    @property
    def first_wildcard(self) -> int:
        return self.path.index(WILDCARD) if WILDCARD in self.path else len(self.path)


class Ordering(str):
    """The name of a rule for the order of a stream's events, with the rule itself."""

    test: Callable[[list[Json]], bool]
    english: str
    """The rule in words, to follow "the stream"."""
    broken_by: tuple[Json, ...] = ()
    """Consecutive events that break this rule, and as few other rules as possible."""
    implies: tuple[str, ...] = ()
    """The names of the weaker rules."""

    @classmethod
    def of(cls, name: str, **facts: Any) -> Self:
        rule = cls(name)
        vars(rule).update(facts)
        return rule


_recent_node = lru_cache(maxsize=16384, typed=True)(type.__call__)


class _Interned(type):
    """Makes equal nodes one object, so that what is found out about a node is found out once."""

    def __call__(
        cls, op: str, arg: Json = None, parts: Any = (), at: KeyPath = (), written: Any = ""
    ) -> Any:
        make = type.__call__ if isinstance(arg, (dict, list)) else _recent_node
        return make(cls, op, arg, parts, at, written)


@dataclass(slots=True, eq=False)
class Assertion(metaclass=_Interned):
    """A node of an assertion tree. `op` is an operator that has a test, or one of these.

    equals           the value is `arg`
    all, any, not    the parts, on the same value
    member           the part, on the field or element `arg`
    items, some      an array: the part, on every element or on at least one
    payload          the part, on what an event of any kind carries
    ordering         an array of events that obeys the Ordering `arg`
    """

    op: str
    arg: Json = None
    parts: tuple["Assertion", ...] = ()
    at: KeyPath = ()
    """The key path at which the node is written."""
    written: str | Collection = ""
    """The written form, if `op` does not show it: a key such as `one_of`, or IMPLIED."""
    _key: str = ""
    _is_templated: bool | None = None
    _literals: dict[Hashable, Json] | None = None

    @property
    def key(self) -> str:
        """Return a text that is equal for trees that differ only in order, place or spelling."""
        if not self._key:
            if self.parts:
                parts = ",".join(sorted({part.key for part in self.parts}))
                key = f"{self.op} {self.arg!r}({parts})"
            else:
                arg = substitute(self.arg, str) if self.has_template else self.arg
                key = f"{self.op} {canonical(arg)}"
            self._key = key if len(key) < _LONGEST_KEY else digest(key)
        return self._key

    @property
    def has_template(self) -> bool:
        return not self.parts and is_template(self.arg)

    @property
    def is_templated(self) -> bool:
        """Return whether this node or one below it has a template."""
        if self._is_templated is None:
            self._is_templated = self.has_template or any(p.is_templated for p in self.parts)
        return self._is_templated

    @property
    def literals(self) -> dict[Hashable, Json]:
        """Return the scalars that pass, by frozen form, if the node only lists scalars."""
        if self._literals is None:
            options = self.parts if self.op == "any" else (self,)
            is_plain = all(
                part.op == "equals" and not (part.has_template or isinstance(part.arg, dict | list))
                for part in options
            )
            self._literals = {frozen(part.arg): part.arg for part in options} if is_plain else {}
        return self._literals

    @property
    def conjuncts(self) -> tuple["Assertion", ...]:
        return self.parts if self.op == "all" else (self,)

    def with_parts(self, change: Callable[["Assertion"], "Assertion"]) -> "Assertion":
        """Return a copy with a function applied to each part."""
        return Assertion(self.op, self.arg, tuple(map(change, self.parts)), self.at, self.written)

    def nodes(self) -> list["Assertion"]:
        """Return this node and all below it, in written order."""
        found, pending = [], [self]
        while pending:
            found.append(each := pending.pop())
            pending += each.parts[::-1]
        return found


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
    """Return an assertion that a field or element passes `part`."""
    return Assertion("member", key, (part,), at)


def _plain_field(name: str, data: Json, at: KeyPath) -> Assertion:
    return Assertion("member", name, (parse(data, at),), at)


def header_field(name: str, data: Json, at: KeyPath) -> Assertion:
    """Return the node for a header, under its lower-case name."""
    return _plain_field(name.lower(), data, at)


def parse(data: Json, at: KeyPath = (), field: FieldReader = _plain_field) -> Assertion:
    """Return the tree of a written assertion. `field` reads the field names at its top level."""
    if not isinstance(data, (dict, list)):
        return Assertion("equals", data, (), at)
    if isinstance(data, list):
        positions = [member(i, parse(item, (*at, i)), (*at, i)) for i, item in enumerate(data)]
        is_array = Assertion("type", "array", (), at, IMPLIED if data else "")
        return all_of(is_array, *positions, at=at)
    parts = []
    for key, arg in data.items():
        here = (*at, key)
        if key not in OPERATORS or not OPERATORS[key].argument.fits(arg):
            parts.append(field(key, arg, here))
        elif OPERATORS[key].test:
            parts.append(Assertion(key, arg, (), here))
        elif key == "not":
            parts.append(negate(parse(arg, here, field), here))
        elif key == "items":
            each = parse(arg, here)
            parts.append(each if isinstance(arg, list) else Assertion(key, None, (each,), here))
        else:
            branches = tuple(parse(item, (*here, i), field) for i, item in enumerate(arg))
            parts.append(Assertion("all" if key == "all_of" else "any", None, branches, here, key))
    return parts[0] if len(parts) == 1 else Assertion("all", None, tuple(parts), at)


def along(path: KeyPath, inner: Assertion, at: KeyPath = ()) -> Assertion:
    """Return an assertion that `inner` holds at a path; under `[*]`, for at least one element."""
    for key in reversed(path):
        inner = Assertion("some", None, (inner,), at) if key == WILDCARD else member(key, inner, at)
    return inner


def collection(quantifier: str, path: KeyPath, match: Assertion, at: KeyPath = ()) -> Assertion:
    """Return an assertion that `any`, `all` or `none` of the values at a path pass `match`."""
    written = Collection(quantifier, path, match)
    split = written.first_wildcard

    def reached(inner: Assertion) -> Assertion:
        there = inner if path[-1] == WILDCARD else all_of(EXISTS, inner)
        return along(path[split:], there, at)

    if quantifier == "any":
        tree = reached(match)
    elif quantifier == "none":
        tree = negate(reached(match))
    else:
        tree = all_of(reached(ANYTHING), negate(reached(negate(match, at)), at))
    return along(path[:split], Assertion(tree.op, tree.arg, tree.parts, at, written), at)


def condition(until: Until, at: KeyPath = ()) -> Assertion:
    """Return an `until` condition as an assertion."""
    options = tuple(Assertion("equals", value, (), at) for value in until.values)
    test = options[0] if len(options) == 1 else Assertion("any", None, options, at, "one_of")
    return along(until.path, negate(test, at) if until.negated else test, at)


def bind(tree: Assertion, resolve: Callable[[Reference], Json]) -> Assertion:
    """Return the tree with its templates filled in. Their values are data, never operators."""
    if not tree.is_templated:
        return tree
    arg, written = tree.arg, tree.written
    if isinstance(written, Collection):
        written = written._replace(match=bind(written.match, resolve))
    if tree.has_template:
        arg = substitute(arg, resolve)
        if tree.op not in ("equals", *COMPARISONS):
            arg = template_text(arg)
    return Assertion(tree.op, arg, tuple(bind(p, resolve) for p in tree.parts), tree.at, written)


def project(tree: Assertion, path: KeyPath) -> Assertion:
    """Return the part of an assertion that concerns a path (at a wildcard, some element).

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
