"""Turn the blocks that demand something of a reply into checks."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple, TypeAlias, TypeVar

from acts_tool.core import expressions
from acts_tool.core.assertions import events, tree
from acts_tool.core.assertions.tree import ANYTHING, IMPLIED, Assertion, along, member, parse
from acts_tool.core.types import ANY, INTEGER, NUMBER, Type, array
from acts_tool.core.values import Json, KeyPath
from acts_tool.language import steps
from acts_tool.language.lowering.kinds import defaults
from acts_tool.language.orderings import ORDERINGS
from acts_tool.language.scenario import Origin, Unparsed
from acts_tool.language.steps import Capture, Check, Client, Raw, RequestStep, Subject, Webhook
from acts_tool.protocol import wire
from acts_tool.protocol.model import Model
from acts_tool.protocol.operations import TOKEN_HEADER
from acts_tool.protocol.walk import type_at

T = TypeVar("T")
Origins: TypeAlias = Mapping[expressions.Reference, Origin]
_EVERY: KeyPath = (expressions.WILDCARD,)
_FIXED_TYPES = {
    "status": INTEGER,
    "error": steps.ERROR,
    "headers": wire.HEADERS,
    "delivery_headers": array(wire.HEADERS),
    "duration_ms": NUMBER,
}
_single_path = partial(expressions.parse_path, wildcards=False)


class TypedSubject(NamedTuple):
    """A part of a reply with its type, from which checks on that part are made."""

    subject: Subject
    type: Type
    read_events: Callable[[Assertion], Assertion] | None = None
    """Adapts an assertion to events (ACTS section 7), if the subject is or holds any."""

    def check(
        self,
        at: KeyPath,
        match: Assertion,
        path: KeyPath = (),
        quantifier: steps.Quantifier | None = None,
        *,
        role: str = "",
        whole: Assertion | None = None,
        entry: Mapping[str, Json] = {},
    ) -> Check:
        """Return a check on the subject. Its role is by default the key at which it is written.

        `whole` is its tree, if that is more than `match` at `path`. `entry` may have its labels.
        """
        whole, role = whole or along(path, match, at), role or str(at[-1])
        whole = self.read_events(whole) if self.read_events else whole
        labels = entry.get("source", ""), entry.get("id", ""), entry.get("description", "")
        return Check(self.subject, whole, self.type, role, at, match, path, quantifier, *labels)

    def leaf(self, at: KeyPath, op: str, arg: Json, role: str = "") -> Check:
        """Return a check that applies one operator to the subject."""
        return self.check(at, Assertion(op, arg, (), at, role or str(at[-1])), role=role)


def _subject(
    step: RequestStep | Client | Webhook, aspect: wire.Aspect, part: int | None = None
) -> TypedSubject:
    """Return one aspect of a step's reply, with its type."""
    subject = Subject(step.index, aspect, part)
    if aspect in _FIXED_TYPES:
        return TypedSubject(subject, _FIXED_TYPES[aspect])
    if isinstance(step, Webhook):
        return TypedSubject(subject, array(step.event), events.on_events)
    if isinstance(step, Client):
        return TypedSubject(subject, step.shapes.body, events.on_parsed)
    # A raw JSON-RPC stream is a series of envelopes, and a failure's body is no event.
    is_bare, shapes = step.call.binding != "jsonrpc", step.shapes
    if aspect == "body":
        is_failure = shapes.body in (wire.REST_FAILURE, wire.REFUSAL)
        is_event = step.call.facts.streams and is_bare and not is_failure
        return TypedSubject(subject, shapes.body, events.on_event if is_event else None)
    of = array(shapes.event) if aspect == "events" else ANY
    return TypedSubject(subject, of, events.on_events if is_bare else None)


def source_subject(origin: Origin | None) -> TypedSubject:
    """Return the subject that `{{step.response}}` names, or that a capture was taken from."""
    if origin is None or not isinstance(step := origin.step, RequestStep | Client | Webhook):
        return TypedSubject(Subject(None, "value"), ANY)
    if isinstance(step, RequestStep) and origin.capture is None:
        if step.expects_stream:
            return _subject(step, "events", 0 if step.streams[1:] else None)
        if step.call.facts.streams and step.outcome.accepts_success:
            return _subject(step, "response")
    return _subject(step, "events" if isinstance(step, Webhook) else "body")


class Expectations:
    """Reads what the steps of one test demand, and records the expressions that are not valid."""

    def __init__(self, model: Model | None) -> None:
        self.model = model
        self.unparsed: list[Unparsed] = []

    def try_parse(self, parser: Callable[[str], T], text: str, at: KeyPath) -> T | None:
        try:
            return parser(text)
        except expressions.ExpressionError as error:
            self.unparsed.append(Unparsed(at, text, str(error), error.help))
            return None

    def added_to(self, step: steps.Step, data: Json) -> steps.Step:
        """Return a step with its captures, its `repeat` and its checks, but for `assertions`."""
        if isinstance(step, Webhook):
            return step.replaced(checks=tuple(_delivery_checks(step, data["expect_webhook"])))
        if isinstance(step, Client) and "expect_parsed" in data:
            at = (*step.at, "expect_parsed")
            check = _subject(step, "body").check(at, parse(data["expect_parsed"], at))
            return step.replaced(checks=(check,))
        if not isinstance(step, RequestStep):
            return step
        checks, captures = [*_outcome_checks(step, data), *_reply_checks(step, data)], []
        for name, text in data.get("capture", {}).items():
            at, body = (*step.at, "capture", name), _subject(step, "body")
            if path := self.try_parse(_single_path, text, at):
                captures.append(capture := _capture(name, path, at, body))
                path, label = capture.path, {"id": name}
                checks.append(body.check(at, tree.EXISTS, path, role="capture", entry=label))
        for key, op in (("min_duration_ms", "gte"), ("max_duration_ms", "lte")):
            if key in data:
                checks.append(_subject(step, "duration_ms").leaf((*step.at, key), op, data[key]))
        if isinstance(step, steps.Live):
            checks += self._uplink_checks(step, data["live"].get("uplink", ()))
        step = step.replaced(checks=tuple(checks), captures=tuple(captures))
        return self._repeated(step, data["repeat"]) if "repeat" in data else step

    def _repeated(self, step: steps.Request, written: Json) -> steps.Step:
        """Return a step with its `repeat`, whose condition becomes its first check."""
        block, at = defaults("operation", "repeat") | written, (*step.at, "repeat", "until")
        text, until = block.get("until", ""), None
        if "until" in block and (parsed := self.try_parse(expressions.parse_until, text, at)):
            check = _subject(step, "body").check(at, tree.condition(parsed, at))
            step, until = step.replaced(checks=(check, *step.checks)), check.tree
        pace = int(block["max_attempts"]), int(block["delay_ms"]), block["backoff"]
        return step.replaced(repeat=steps.Repeat(until, text, *pace))

    def _uplink_checks(self, step: steps.Live, entries: list[Json]) -> Iterator[Check]:
        task = self.model.type("Task") if self.model and not step.call.is_legacy else ANY
        for part, (request, entry) in enumerate(zip(step.uplink, entries, strict=True)):
            if "expect_ack" in entry:
                ack, at = Subject(step.index, "ack", part), (*request.at, "expect_ack")
                yield TypedSubject(ack, task).check(at, parse(entry["expect_ack"], at))
            if "after_event" in entry:  # the step fails if no such event comes
                stream, at = _subject(step, "events"), (*request.at, "after_event")
                yield stream.check(at, parse(entry["after_event"], at), _EVERY, "any")

    def assertions(self, owner: Json, at: KeyPath, origins: Origins) -> tuple[Check, ...]:
        """Return the checks under `assertions` and `assertion` of a step or a test."""
        entries = [((*at, "assertion"), owner["assertion"])] if "assertion" in owner else []
        entries += [((*at, "assertions", i), e) for i, e in enumerate(owner.get("assertions", ()))]
        return tuple(filter(None, (self._entry(entry, here, origins) for here, entry in entries)))

    def _entry(self, entry: Json, at: KeyPath, origins: Origins) -> Check | None:
        """Return the check of one entry, or None if it has a broken path or demands nothing."""
        reference, errors = expressions.sole_reference(entry.get("source")), len(self.unparsed)
        origin = origins.get(reference) if reference else None
        path = self.try_parse(_single_path, entry["path"], (*at, "path")) if "path" in entry else ()
        match = parse(entry["match"], (*at, "match")) if "match" in entry else ANYTHING
        whole, within = match, None
        quantifier = next((name for name in steps.QUANTIFIERS if name in entry), None)
        if quantifier and entry[quantifier].keys() >= {"path", "match"}:
            block, here = entry[quantifier], (*at, quantifier, "path")
            within = self.try_parse(expressions.parse_path, block["path"], here)
            match = parse(block["match"], (*at, quantifier, "match"))
            whole = tree.collection(quantifier, within, match, here) if within else match
        if path is None or len(self.unparsed) > errors or whole is ANYTHING:
            return None
        whole = along(path, whole, (*at, "path"))
        if capture := origin and origin.capture:
            whole, path = along(capture.path, whole, capture.at), capture.path + path
        about, path = source_subject(origin), path + (within or ())
        return about.check(at, match, path, quantifier, role="assertions", whole=whole, entry=entry)


def _capture(name: str, path: KeyPath, at: KeyPath, body: TypedSubject) -> Capture:
    if body.read_events is not events.on_event:
        return Capture(name, path, at, type_at(body.type, path))
    start = body.type if path[0] in events.KIND_SPELLINGS else wire.payload_of(body.type)
    path = events.event_path(path)
    return Capture(name, path, at, type_at(start, path), is_from_event=True)


def _outcome_checks(step: RequestStep, data: Json) -> Iterator[Check]:
    """Yield the checks on status and error. Only a raw step need not succeed by default."""
    error, status = _subject(step, "error"), _subject(step, "status")
    if step.expects_error:
        at = (*step.at, "expect_error")
        yield error.leaf(at, "exists", True)
        for key, value in data["expect_error"].items():
            yield error.check((*at, key), parse(value, (*at, key)), (key,))
    elif not isinstance(step, Raw) and not step.outcome.accepts_error:
        yield error.leaf(step.at, "absent", True, IMPLIED)
        bounds = (Assertion(*bound, (), step.at, IMPLIED) for bound in (("gte", 200), ("lt", 300)))
        yield status.check(step.at, tree.all_of(*bounds, at=step.at), role=IMPLIED)
    if step.status is not ANYTHING:
        yield status.check((*step.at, "expect", "status"), step.status)


def _reply_checks(step: RequestStep, data: Json) -> Iterator[Check]:
    """Yield the checks on headers, body and events."""
    has_block, at = "expect_stream" in data, (*step.at, "expect_stream")
    if has_block or (step.expects_stream and not isinstance(step, Raw)):
        here = at if has_block else step.call.named_at
        yield _subject(step, "events").leaf(here, "type", "array", IMPLIED)
    if "headers" in (expect := data.get("expect", {})):
        here = (*step.at, "expect", "headers")
        headers = parse(expect["headers"], here, tree.header_field)
        yield _subject(step, "headers").check(here, headers)
    if "body" in expect:
        yield _subject(step, "body").check((*step.at, "expect", "body"), step.body)
    if has_block:
        yield from _event_checks(_subject(step, "events"), data["expect_stream"], at)
        for part, plan in enumerate(data["expect_stream"].get("streams", ())):
            about = _subject(step, "events", part if step.streams[1:] else None)
            yield from _event_checks(about, plan, step.streams[part].at)


def _delivery_checks(step: Webhook, written: Json) -> Iterator[Check]:
    block, at = defaults("expect_webhook", "expect_webhook") | written, (*step.at, "expect_webhook")
    yield from _event_checks(_subject(step, "events"), block, at)
    for key in ("headers", "token"):
        if key in block:
            here = (*at, key)
            match = parse(block[key], here, tree.header_field)
            match = member(TOKEN_HEADER, match, here) if key == "token" else match
            each = Assertion("items", None, (match,), here)
            yield _subject(step, "delivery_headers").check(here, match, _EVERY, "all", whole=each)


def _event_checks(about: TypedSubject, block: Json, at: KeyPath) -> Iterator[Check]:
    """Yield the checks on events of `expect_stream`, one of its `streams`, or `expect_webhook`."""
    for key, op in (("min_count", "count_gte"), ("max_count", "count_lte")):
        if key in block:
            yield about.leaf((*at, key), op, int(block[key]))
    rules = block.get("ordering", [])
    for rule in [rules] if isinstance(rules, str) else rules:
        yield about.leaf((*at, "ordering"), "ordering", ORDERINGS[rule])
    for position, entry in enumerate(block.get("events", ())):
        here, prose = (*at, "events", position), {"description": entry.get("description", "")}
        match = parse({key: entry[key] for key in entry if key not in events.ENTRY_KEYS}, here)
        if "index" not in entry and entry.get("match") == "any_position":
            yield about.check(here, match, _EVERY, "any", role="events", entry=prose)
        else:
            index = int(entry.get("index", position))
            whole = _with_events(index + 1, member(index, match, here))
            yield about.check(here, match, (index,), role="events", whole=whole, entry=prose)
    if "each_event" in block:
        here = (*at, "each_event")
        match = parse(block["each_event"], here)
        whole = _with_events(1, Assertion("items", None, (match,), here))
        yield about.check(here, match, _EVERY, "all", whole=whole)
    if "final_event" in block:
        here = (*at, "final_event")
        match = parse(block["final_event"], here)
        yield about.check(here, match, (-1,), whole=_with_events(1, member(-1, match, here)))
    if "disconnect_after" in block:  # the stream must last until the runner hangs up
        yield about.leaf((*at, "disconnect_after"), "count_gte", int(block["disconnect_after"]))


def _with_events(count: int, demand: Assertion) -> Assertion:
    """Add to an assertion that the stream has at least this many events."""
    return tree.all_of(Assertion("count_gte", count, (), demand.at, IMPLIED), demand, at=demand.at)
