"""Walk data and assertions alongside their A2A types."""

from functools import lru_cache

from acts_tool.core.assertions.tree import Assertion
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.types import ANY, Type
from acts_tool.core.values import Json, KeyPath
from acts_tool.protocol.wire import payload_of


def walk_data(value: Json, of: Type, at: KeyPath) -> list[tuple[KeyPath, Json, Type]]:
    """Return each value within some data whose type is known, with its path and that type."""
    found = [] if of is ANY else [(at, value, of)]
    for path, parent, parent_type in found:  # grows as it goes
        if isinstance(parent, dict):
            for key, item in parent.items():
                if (member := parent_type.member(key)) and member is not ANY:
                    found.append(((*path, key), item, member))
        elif isinstance(parent, list) and (element := parent_type.element) is not ANY:
            found += [((*path, index), item, element) for index, item in enumerate(parent)]
    return found


def part_type(node: Assertion, of: Type) -> Type:
    """Return the type of the value that an assertion node's parts test."""
    if node.op == "member":
        return (of.member(node.arg) or ANY) if isinstance(node.arg, str) else of.element
    if node.op == "payload":
        return payload_of(of)
    return of.element if node.op in ("items", "some") else of


@lru_cache(maxsize=256)  # several lint rules walk each check
def walk_assertion(tree: Assertion, of: Type) -> list[tuple[Assertion, Type, bool]]:
    """Return each node that tests a known type, with that type and whether it is negated."""
    found = [] if of is ANY else [(tree, of, False)]
    for node, node_type, negated in found:  # grows as it goes
        if node.parts and (inner := part_type(node, node_type)) is not ANY:
            negated ^= node.op == "not"
            for part in node.parts:
                found.append((part, inner, negated))
    return found


def type_at(start: Type, path: KeyPath) -> Type:
    """Return the type of the value at a path below another type."""
    for key in path:
        is_name = isinstance(key, str) and key != WILDCARD
        start = (start.member(str(key)) or ANY) if is_name else start.element
    return start
