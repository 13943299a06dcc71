"""Short ways to write a prediction, and the places where each reply holds a task or a status."""

from collections.abc import Iterable
from functools import cache, lru_cache

from acts_tool.core.assertions.tree import EXISTS, Assertion, all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import Json, KeyPath
from acts_tool.protocol.actions import (
    EVENTFUL,
    LIST,
    SEND,
    Action,
)
from acts_tool.protocol.states import States
from acts_tool.protocol.wire import Aspect

ABSENT = Assertion("absent", True)
UNSET = any_of(ABSENT, Assertion("equals", None))
"""ProtoJSON reads null as unset."""
_SET = all_of(EXISTS, negate(Assertion("equals", None)))
STATE = ("status", "state")


def equals(value: Json) -> Assertion:
    """Assert that a value is this one."""
    return Assertion("equals", value)


def one_of(values: Iterable[Json]) -> Assertion:
    """Assert that a value is one of these."""
    return any_of(*map(equals, values))


@cache
def in_states(states: States) -> Assertion:
    """Assert that a task's state is one of these."""
    return one_of(sorted(states))


@lru_cache(maxsize=1024)
def at_most(count: int) -> Assertion:
    """Assert that a list has no more elements than this."""
    return Assertion("count_lte", count)


@lru_cache(maxsize=1024)
def at_least(count: int) -> Assertion:
    """Assert that a list has no fewer elements than this."""
    return Assertion("count_gte", count)


@lru_cache(maxsize=1024)
def has(*path: str | int) -> Assertion:
    """Assert that a path leads to a value that is not null."""
    return along(path, _SET)


@lru_cache(maxsize=1024)
def wherever(path: KeyPath, inner: Assertion) -> Assertion:
    """Assert something of each value that a path reaches, if it reaches any."""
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
    """Return where a request's result is found: in a `body`, or in `events`."""
    return "events" if action.operation in EVENTFUL else "body"


def task_place(action: Action) -> KeyPath:
    """Return the path to each Task in the reply to a request."""
    if action.operation in EVENTFUL:
        return (WILDCARD, "task")
    return {SEND: ("task",), LIST: ("tasks", WILDCARD)}.get(action.operation or "", ())


def artifact_places(action: Action) -> list[KeyPath]:
    """Return the path to each artifact of the reply, in a Task or in an update."""
    updates = [(WILDCARD, "artifactUpdate", "artifact")] if action.operation in EVENTFUL else []
    return [(*task_place(action), "artifacts", WILDCARD), *updates]


def on_task(action: Action, path: KeyPath, inner: Assertion) -> Assertion:
    """Assert something of a field of each Task in the reply that has the field."""
    return wherever(task_place(action) + path, inner)


def on_status(action: Action, path: KeyPath, inner: Assertion) -> Assertion:
    """Assert something of a field of each TaskStatus in the reply, also in updates."""
    tree = on_task(action, ("status", *path), inner)
    if action.operation not in EVENTFUL:
        return tree
    return all_of(tree, wherever((WILDCARD, "statusUpdate", "status", *path), inner))


def payload(tree: Assertion) -> Assertion:
    """Assert something of what an event carries, whatever its kind."""
    return Assertion("payload", None, (tree,))
