"""Short ways to write a prediction, and the places where each reply holds a task or a status."""

from collections.abc import Iterable
from functools import cache

from acts_tool.core.assertions.tree import EXISTS, Assertion, all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import Json, KeyPath
from acts_tool.protocol.actions import CANCEL, DELIVERIES, GET, LIST, SEND, STREAMS, Action
from acts_tool.protocol.states import States
from acts_tool.protocol.wire import Aspect

ABSENT = Assertion("absent", True)
UNSET = any_of(ABSENT, Assertion("equals", None))
"""ProtoJSON reads null as unset."""
_SET = all_of(EXISTS, negate(Assertion("equals", None)))
EVENTFUL = (*STREAMS, DELIVERIES)
WITH_TASK = (SEND, GET, CANCEL, *EVENTFUL)
"""The operations whose reply is about one task."""
STATE = ("status", "state")
UPDATES = ("statusUpdate", "artifactUpdate", "messageUpdate")


def equals(value: Json) -> Assertion:
    return Assertion("equals", value)


def one_of(values: Iterable[Json]) -> Assertion:
    return any_of(*map(equals, values))


@cache
def in_states(states: States) -> Assertion:
    return one_of(sorted(states))


def at_most(count: int) -> Assertion:
    return Assertion("count_lte", count)


def at_least(count: int) -> Assertion:
    return Assertion("count_gte", count)


def has(*path: str | int) -> Assertion:
    return along(path, _SET)


def wherever(path: KeyPath, inner: Assertion) -> Assertion:
    """`inner` on each value that a path reaches, if it reaches any."""
    # Only a field can be unset. Saying so of a stream or an element would only slow the search.
    tree = inner
    for key in reversed(path):
        is_field = tree is inner or tree.op == "items"
        tree = (
            Assertion("items", None, (tree,))
            if key == WILDCARD
            else member(key, any_of(UNSET, tree) if is_field else tree)
        )
    return tree


def aspect_of(action: Action) -> Aspect:
    return "events" if action.operation in EVENTFUL else "body"


def task_place(action: Action) -> KeyPath:
    if action.operation in EVENTFUL:
        return (WILDCARD, "task")
    return {SEND: ("task",), LIST: ("tasks", WILDCARD)}.get(action.operation or "", ())


def on_task(action: Action, path: KeyPath, inner: Assertion) -> Assertion:
    """`inner` on a field of each Task in the reply that has the field."""
    return wherever(task_place(action) + path, inner)


def on_status(action: Action, path: KeyPath, inner: Assertion) -> Assertion:
    """The same for each TaskStatus, also in updates."""
    tree = on_task(action, ("status", *path), inner)
    if action.operation not in EVENTFUL:
        return tree
    return all_of(tree, wherever((WILDCARD, "statusUpdate", "status", *path), inner))


def payload(tree: Assertion) -> Assertion:
    """On what an event of any kind carries."""
    return Assertion("payload", None, (tree,))
