"""Turn the blocks that demand something of a reply into checks."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple, TypeVar

from acts_tool.core.assertions import events
from acts_tool.core.assertions.tree import (
    ANYTHING,
    EXISTS,
    IMPLIED,
    Assertion,
    all_of,
    along,
    collection,
    condition,
    member,
    parse,
)
from acts_tool.core.expressions import (
    WILDCARD,
    ExpressionError,
    parse_path,
    parse_template,
    parse_until,
    references,
    sole_reference,
)
from acts_tool.core.types import ANY, Type, array
from acts_tool.core.values import Json, KeyPath
from acts_tool.language.orderings import ORDERINGS
from acts_tool.language.scenario import Origin, Scope, Unparsed
from acts_tool.language.steps import (
    QUANTIFIERS,
    Call,
    Capture,
    Check,
    Client,
    Quantifier,
    RequestStep,
    Shapes,
    Subject,
    Webhook,
)
from acts_tool.protocol import wire
from acts_tool.protocol.walk import type_at

T = TypeVar("T")
EVERY: KeyPath = (WILDCARD,)
_single_path = partial(parse_path, wildcards=False)


class TypedSubject(NamedTuple):
    """A part of a reply with its type, from which checks on that part are made."""

    subject: Subject
    type: Type
    read_events: Callable[[Assertion], Assertion] | None = None
    """Adapts an assertion to events (ACTS section 7), if the subject is or holds any."""

    def check(
        self,
        role: str,
        at: KeyPath,
        match: Assertion,
        path: KeyPath = (),
        quantifier: Quantifier | None = None,
        *,
        tree: Assertion | None = None,
        entry: Mapping[str, Json] = {},
    ) -> Check:
        """Return a check on the subject. `entry` is the map that may name and describe it."""
        tree = tree or along(path, match, at)
        tree = self.read_events(tree) if self.read_events else tree
        labels = (entry.get(key, "") for key in ("source", "id", "description"))
        return Check(self.subject, tree, self.type, role, at, match, path, quantifier, *labels)

    def leaf(self, role: str, at: KeyPath, op: str, arg: Json) -> Check:
        """Return a check that applies one operator to the subject."""
        return self.check(role, at, Assertion(op, arg, (), at, role))


def body_subject(index: int, call: Call, shapes: Shapes) -> TypedSubject:
    # A raw JSON-RPC stream is a series of envelopes, and a failure's body is no event.
    is_event = call.facts.streams and call.binding != "jsonrpc"
    is_event &= shapes.body not in (wire.REST_FAILURE, wire.REFUSAL)
    return TypedSubject(Subject(index, "body"), shapes.body, events.on_event if is_event else None)


def events_subject(index: int, call: Call, shapes: Shapes, part: int | None = None) -> TypedSubject:
    read_events = None if call.binding == "jsonrpc" else events.on_events
    return TypedSubject(Subject(index, "events", part), array(shapes.event), read_events)


def parsed_subject(index: int, shapes: Shapes) -> TypedSubject:
    return TypedSubject(Subject(index, "body"), shapes.body, events.on_parsed)


def deliveries_subject(index: int, event: Type) -> TypedSubject:
    return TypedSubject(Subject(index, "events"), array(event), events.on_events)


def event_checks(about: TypedSubject, block: Json, at: KeyPath) -> Iterator[Check]:
    """Yield the checks on events of `expect_stream`, one of its `streams`, or `expect_webhook`."""
    for key, op in (("min_count", "count_gte"), ("max_count", "count_lte")):
        if key in block:
            yield about.leaf(key, (*at, key), op, int(block[key]))
    rules, here = block.get("ordering", []), (*at, "ordering")
    for rule in [rules] if isinstance(rules, str) else rules:
        yield about.leaf("ordering", here, "ordering", ORDERINGS[rule])
    for position, entry in enumerate(block.get("events", ())):
        here, prose = (*at, "events", position), {"description": entry.get("description", "")}
        match = parse({key: entry[key] for key in entry if key not in events.ENTRY_KEYS}, here)
        if "index" not in entry and entry.get("match") == "any_position":
            yield about.check("events", here, match, EVERY, "any", entry=prose)
        else:
            index = int(entry.get("index", position))
            tree = _with_events(index + 1, member(index, match, here))
            yield about.check("events", here, match, (index,), tree=tree, entry=prose)
    if "each_event" in block:
        here = (*at, "each_event")
        match = parse(block["each_event"], here)
        tree = _with_events(1, Assertion("items", None, (match,), here))
        yield about.check("each_event", here, match, EVERY, "all", tree=tree)
    if "final_event" in block:
        here = (*at, "final_event")
        match = parse(block["final_event"], here)
        tree = _with_events(1, member(-1, match, here))
        yield about.check("final_event", here, match, (-1,), tree=tree)


def _with_events(count: int, tree: Assertion) -> Assertion:
    """Add to an assertion that the stream has at least this many events."""
    return all_of(Assertion("count_gte", count, (), tree.at, IMPLIED), tree, at=tree.at)


class Expectations:
    """Turns blocks that hold expressions into checks, and records the syntax errors."""

    def __init__(self) -> None:
        self.unparsed: list[Unparsed] = []

    def try_parse(self, parser: Callable[[str], T], text: str, at: KeyPath) -> T | None:
        try:
            return parser(text)
        except ExpressionError as error:
            self.unparsed.append(Unparsed(at, text, str(error), error.help))
            return None

    def parse_templates(self, templates: Iterable[tuple[KeyPath, str]]) -> None:
        for at, text in templates:
            if not references(text):
                self.try_parse(parse_template, text, at)

    def captures(
        self, data: Json, at: KeyPath, body: TypedSubject
    ) -> Iterator[tuple[Capture, Check]]:
        """Yield each capture of a step, with the check that its value exists."""
        for name, text in data.get("capture", {}).items():
            here = (*at, "capture", name)
            if path := self.try_parse(_single_path, text, here):
                is_event = body.read_events is events.on_event
                is_direct = is_event and path[0] not in events.KIND_SPELLINGS
                start = wire.payload_of(body.type) if is_direct else body.type
                path = events.event_path(path) if is_event else path
                capture = Capture(name, path, here, type_at(start, path), is_event)
                yield capture, body.check("capture", here, EXISTS, path, entry={"id": name})

    def until(self, text: str, at: KeyPath, body: TypedSubject) -> Check | None:
        until = self.try_parse(parse_until, text, at)
        return body.check("until", at, condition(until, at)) if until else None

    def assertions(self, owner: Json, at: KeyPath, scope: Scope) -> tuple[Check, ...]:
        """Return the checks under `assertions` and `assertion` of a step or a test."""
        entries = [((*at, "assertion"), owner["assertion"])] if "assertion" in owner else []
        entries += [((*at, "assertions", i), e) for i, e in enumerate(owner.get("assertions", ()))]
        return tuple(filter(None, (self._entry(entry, here, scope) for here, entry in entries)))

    def _entry(self, entry: Json, at: KeyPath, scope: Scope) -> Check | None:
        reference = sole_reference(entry.get("source"))
        origin = scope.origins.get(reference) if reference else None
        about, count = source_subject(origin), len(self.unparsed)
        path = self.try_parse(_single_path, entry["path"], (*at, "path")) if "path" in entry else ()
        match = parse(entry["match"], (*at, "match")) if "match" in entry else ANYTHING
        tree, within = match, None
        quantifier = next((name for name in QUANTIFIERS if name in entry), None)
        if quantifier and entry[quantifier].keys() >= {"path", "match"}:
            block, here = entry[quantifier], (*at, quantifier, "path")
            within = self.try_parse(parse_path, block["path"], here)
            match = parse(block["match"], (*at, quantifier, "match"))
            tree = collection(quantifier, within, match, here) if within else match
        if path is None or len(self.unparsed) > count or tree is ANYTHING:
            return None
        tree = along(path, tree, (*at, "path"))
        if capture := origin and origin.capture:
            tree, path = along(capture.path, tree, capture.at), capture.path + path
        path += within or ()
        return about.check("assertions", at, match, path, quantifier, tree=tree, entry=entry)


def source_subject(origin: Origin | None) -> TypedSubject:
    """Return the subject that `{{step.response}}` names, or that a capture was taken from."""
    step = origin.step if origin else None
    if isinstance(step, Client):
        return parsed_subject(step.index, step.shapes)
    if isinstance(step, Webhook):
        return deliveries_subject(step.index, step.event)
    if origin is None or not isinstance(step, RequestStep):
        return TypedSubject(Subject(None, "value"), ANY)
    if origin.capture is None and step.expects_stream:
        return events_subject(step.index, step.call, step.shapes, 0 if step.streams[1:] else None)
    if origin.capture is None and step.call.facts.streams and step.outcome.accepts_success:
        stream = events_subject(step.index, step.call, step.shapes)
        return TypedSubject(Subject(step.index, "response"), ANY, stream.read_events)
    return body_subject(step.index, step.call, step.shapes)
