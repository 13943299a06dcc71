"""Short ways to write a prediction."""

from collections.abc import Iterable
from functools import lru_cache

from acts_tool.core.assertions.tree import EXISTS, Assertion, all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import Json, KeyPath

ABSENT = Assertion("absent", True)
UNSET = any_of(ABSENT, Assertion("equals", None))
"""ProtoJSON reads null as unset."""
_SET = all_of(EXISTS, negate(Assertion("equals", None)))


def equals(value: Json) -> Assertion:
    return Assertion("equals", value)


def one_of(values: Iterable[Json]) -> Assertion:
    return any_of(*map(equals, values))


def at_most(elements: int) -> Assertion:
    return Assertion("count_lte", elements)


def at_least(elements: int) -> Assertion:
    return Assertion("count_gte", elements)


@lru_cache(maxsize=1024)
def has(*path: str | int) -> Assertion:
    """Assert that a path leads to a value that is not null."""
    return along(path, _SET)


@lru_cache(maxsize=1024)
def lacks(*path: str | int) -> Assertion:
    """Assert that a path leads to no value."""
    return along(path, ABSENT)


@lru_cache(maxsize=1024)
def wherever(path: KeyPath, inner: Assertion) -> Assertion:
    """Assert something of each value that a path reaches, if it reaches any."""
    # Only a field can be unset. Saying so of a stream or an element would only slow the search.
    tree = inner
    for key in reversed(path):
        if key == WILDCARD:
            tree = Assertion("items", None, (tree,))
        else:
            is_field = tree is inner or tree.op == "items"
            tree = member(key, any_of(UNSET, tree) if is_field else tree)
    return tree


def everywhere(paths: Iterable[KeyPath], inner: Assertion) -> Assertion:
    """Assert something of each value that any of some paths reaches."""
    return all_of(*(wherever(path, inner) for path in paths))
