"""All that a test asks of each reply, gathered from wherever it is written."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from acts_tool.assertions.events import KINDS
from acts_tool.assertions.tree import EXISTS, Assertion, all_of, along, bind, member, parse
from acts_tool.diff.alignment import Side
from acts_tool.diff.judge import UNWRITTEN, Subject
from acts_tool.diff.references import is_from_runner
from acts_tool.expressions import Reference, sole_reference
from acts_tool.language.calls import Call
from acts_tool.language.sites import ERROR_NAME, Check, sites_of
from acts_tool.protocol import wire
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.types import ALL_KINDS, ANY, INTEGER, STRING, Type, array, record
from acts_tool.values import Json, KeyPath, dotted, lookup

_TOKEN_HEADER = "x-a2a-notification-token"
_EVENTS = array(Type("an event", ALL_KINDS, oneofs=(KINDS,), others=ANY))
"""An event may hold anything, but is of one kind at most."""
_ERROR = record(
    "an error",
    {"error_type": ERROR_NAME, "message": STRING, "details": wire.DETAILS},
    required=("error_type", "message"),
)
SUCCESS = parse({"gte": 200, "lt": 300}, UNWRITTEN)


def status(step: str) -> Subject:
    return Subject(step, "status", INTEGER)


def headers(step: str) -> Subject:
    return Subject(step, "headers", wire.HEADERS)


def error(step: str) -> Subject:
    return Subject(step, "error", ANY, _ERROR)


def events(step: str, name: str = "events") -> Subject:
    return Subject(step, name, _EVENTS)


class Checks:
    """One side's assertions by subject. Captures and `until` are assertions too: they can fail."""

    def __init__(self, side: Side) -> None:
        self.names, self.data = side.names, side.test.data
        self.sites = sites_of(side.test, built_in_model())
        self.trees: dict[Subject, list[Assertion]] = defaultdict(list)
        self.streams: dict[KeyPath, Assertion] = {}
        """Each `expect_stream` and each of its `streams`, by where it is written."""
        self.until: dict[int, Assertion] = {}
        for check in self.sites.checks:
            self._add(check)
        for call in self.sites.calls:
            self._add_implied(call)

    def is_text(self, template: str) -> bool:
        reference = sole_reference(template)
        return reference is None or is_from_runner(reference) or template in self._text_captures

    @cached_property
    def _text_captures(self) -> set[str]:
        steps = self.sites.test.steps
        captures = (Reference(s.id, name) for s in steps for name in s.data.get("capture", ()))
        return {
            self.names.symbol(capture, len(steps))
            for capture in captures
            if self.sites.source_type(str(capture)).kinds == STRING.kinds
        }

    def unparsed(self) -> dict[str | None, dict[str, Json]]:
        """By step, the captures, conditions and assertions whose expression is broken."""
        parsed = {check.at for check in self.sites.checks}
        found: dict[str | None, dict[str, Json]] = defaultdict(dict)
        for at in self._expressions():
            if at not in parsed:
                step, path = (self.names.labels[int(at[1])], at[2:]) if at[2:] else (None, at)
                found[step][dotted(path)] = self.names.spelt(lookup(self.data, at))
        return found

    def _expressions(self) -> Iterator[KeyPath]:
        for at, data in [((), self.data), *((s.at, s.data) for s in self.sites.test.steps)]:
            yield from ((*at, "assertions", i) for i in range(len(data.get("assertions", ()))))
            yield from ((*at, "capture", name) for name in data.get("capture", ()))
            if "assertion" in data:
                yield (*at, "assertion")
            if "until" in data.get("repeat", ()):
                yield (*at, "repeat", "until")

    def _add(self, check: Check) -> None:
        call, tree, done = check.call, check.tree, len(self.names.labels)
        if call and not call.step.data.get("background"):
            done = call.step.index + 1
        if "{{" in repr(lookup(self.data, check.at)):
            tree = bind(tree, self.names.resolver(done))
        if call is None or check.role == "assertions":
            self._add_named(lookup(self.data, check.at).get("source", ""), tree, done)
            return
        step = self.names.labels[call.step.index]
        match check.role:
            case "status":
                self.trees[status(step)].append(tree)
            case "headers":
                self.trees[headers(step)].append(tree)
            case "error_type" | "message" | "details":
                self.trees[error(step)].append(member(check.role, tree))
            case "expect_stream":
                self.streams[check.at] = tree
            case "expect_webhook":
                self.trees[events(step, "deliveries")].append(tree)
            case "capture":
                self._add_captured(call, tree)
            case "body" | "expect_parsed" | "until":
                self.trees[self._reply(call)].append(tree)
                if check.role == "until":
                    self.until[call.step.index] = tree
            case "after_event":
                pass  # it decides when a request is sent, so it is part of that
            case _:
                self.trees[Subject(step, dotted(check.at[2:]))].append(tree)

    def _reply(self, call: Call) -> Subject:
        name = "parsed" if call.step.kind == "client_response" else "body"
        return Subject(self.names.labels[call.step.index], name)

    def _add_captured(self, call: Call, tree: Assertion) -> None:
        if _is_stream(call):
            first = all_of(Assertion("count_gte", 1), member(0, tree))
            self.trees[events(self.names.labels[call.step.index])].append(first)
        else:
            self.trees[self._reply(call)].append(tree)

    def _add_named(self, source: str, tree: Assertion, done: int) -> None:
        source = source if "{{" in source else "{{" + source + "}}"
        reference = sole_reference(source)
        origin = self.names.origin(reference, done) if reference else None
        if origin is None:
            self.trees[Subject(None, self.names.resolved(source, done))].append(tree)
            return
        call = self.sites.calls[origin.step]
        if origin.path is not None:
            self._add_captured(call, along(origin.path, tree))
        elif call.step.kind == "expect_webhook":
            self.trees[events(self.names.labels[origin.step], "deliveries")].append(tree)
        elif _is_stream(call):
            self.trees[events(self.names.labels[origin.step])].append(tree)
        else:
            self.trees[self._reply(call)].append(tree)

    def _add_implied(self, call: Call) -> None:
        step, data = self.names.labels[call.step.index], call.step.data
        if "expect_error" in data:
            self.trees[error(step)].insert(0, EXISTS)
        if "expect_webhook" in data:
            block = data["expect_webhook"]
            if "min_count" not in block:
                self.trees[events(step, "deliveries")].append(Assertion("count_gte", 1))
            if "token" in block:
                token = Assertion("equals", self.names.resolved(block["token"], call.step.index))
                self.trees[headers(step)].append(member(_TOKEN_HEADER, token))


def _is_stream(call: Call) -> bool:
    data = call.step.data
    streams = call.facts.streams and call.step.kind in ("operation", "live")
    return "expect_stream" in data or (streams and "expect_error" not in data)
