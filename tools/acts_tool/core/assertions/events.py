"""Adapt assertions and paths to events. A stream or a webhook's deliveries are an array of them."""

from acts_tool.core.assertions.tree import COMBINATORS, Assertion
from acts_tool.core.values import MISSING, Json, KeyPath, child, lookup

KINDS = ("task", "message", "statusUpdate", "artifactUpdate", "messageUpdate", "error")
KIND_SPELLINGS = {
    **{kind: kind for kind in KINDS},
    **{f"{stem}_update": f"{stem}Update" for stem in ("status", "artifact", "message")},
}
ENTRY_KEYS = ("description", "match", "index")


def on_event(tree: Assertion) -> Assertion:
    """Rewrite an assertion so that it applies to one event.

    A kind's name, in either spelling, means that kind; any other name is a field of the payload.
    """
    if tree.op in COMBINATORS:
        return tree.with_parts(on_event)
    if tree.op != "member" or isinstance(tree.arg, int):
        return tree
    if tree.arg in KIND_SPELLINGS:
        return Assertion("member", KIND_SPELLINGS[tree.arg], tree.parts, tree.at, tree.written)
    return Assertion("payload", None, (tree,), tree.at)


def on_events(tree: Assertion) -> Assertion:
    """Rewrite an assertion so that it applies to an array of events."""
    if tree.op in COMBINATORS:
        return tree.with_parts(on_events)
    is_on_element = tree.op in ("items", "some") or (tree.op == "member" and type(tree.arg) is int)
    return tree.with_parts(on_event) if is_on_element else tree


def on_parsed(tree: Assertion) -> Assertion:
    """Rewrite an assertion so that it applies to a client's output, whose `events` are a stream."""
    if tree.op in COMBINATORS:
        return tree.with_parts(on_parsed)
    return tree.with_parts(on_events) if (tree.op, tree.arg) == ("member", "events") else tree


def event_path(path: KeyPath) -> KeyPath:
    """Return a path into an event, with a kind such as `status_update` spelt as on the wire."""
    return (KIND_SPELLINGS[str(path[0])], *path[1:]) if path[0] in KIND_SPELLINGS else path


def event_lookup(event: Json, path: KeyPath) -> Json:
    """Return the value at a path that starts at the event's kind or inside its payload."""
    return lookup(event if path[0] in KIND_SPELLINGS else payload(event), event_path(path))


def kind_of_event(event: Json) -> str | None:
    return next((kind for kind in KINDS if child(event, kind) is not MISSING), None)


def payload(event: Json) -> Json:
    """Return the object under the event's kind, or the whole event if it has no kind."""
    kind = kind_of_event(event)
    return event[kind] if kind else event
