"""What is written at an offset, and what the language and A2A's types expect there."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

from acts_tool.core.assertions.events import KIND_SPELLINGS
from acts_tool.core.assertions.operators import OPERATORS
from acts_tool.core.expressions import WILDCARD, ExpressionError, parse_path, sole_reference
from acts_tool.core.syntax.document import Node
from acts_tool.core.types import ANY, Type
from acts_tool.core.values import Json, KeyPath, lookup
from acts_tool.editor.workspace import View
from acts_tool.language.keys import Key, key_at
from acts_tool.language.lowering.expectations import source_subject
from acts_tool.language.model import File, Test, read_test_at
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import QUANTIFIERS, Raw, RequestStep, Step
from acts_tool.protocol import wire
from acts_tool.protocol.model import Model, built_in_model, model_for

_TAKING_A_LIST = ("one_of", "all_of", "any_of")
_ON_THE_SAME_VALUE = (*_TAKING_A_LIST, "not")
TEST_DEPTH = 4  # suites, its index, tests, its index


class Slot(NamedTuple):
    """A position in data, an assertion or a path, with the A2A type that is expected there."""

    type: Type
    is_assertion: bool = False
    """False for data to send, and for a part of a path."""
    reads_events: bool = False
    """Whether an event may be addressed as in section 7 of ACTS."""
    owner: Type | None = None
    """The message that it is a field of."""
    name: str = ""
    operator: str | None = None
    """Set if what is written here is an operator's argument."""

    @property
    def is_event(self) -> bool:
        return self.reads_events and self.type.name == "StreamResponse"

    @property
    def is_field(self) -> bool:
        return not self.operator and self.owner is not None and self.name in self.owner.fields

    @property
    def takes_assertion(self) -> bool:
        return self.is_assertion and self.operator in (None, "items", *_ON_THE_SAME_VALUE)

    def names(self) -> list[str]:
        """Return the names of the fields here, with both spellings of the kinds of event."""
        if not self.is_event:
            return list(self.type.fields)
        kinds = [name for name, kind in KIND_SPELLINGS.items() if kind in self.type.fields]
        return list(dict.fromkeys([*kinds, *wire.payload_of(self.type).fields]))

    def into(self, key: str | int) -> "Slot":
        """Return the slot of a field, an index or an operator below this one."""
        if isinstance(key, int) and self.operator:
            return self._replace(operator=None)
        if isinstance(key, int) or key == WILDCARD:
            return self._replace(type=self.type.element, operator=None)
        if self.is_assertion and key in OPERATORS and key not in self.type.fields:
            inner = self.type.element if key == "items" else self.type
            return self._replace(type=inner, operator=key)
        owner = self.type
        if self.is_event:
            owner = owner if key in KIND_SPELLINGS else wire.payload_of(owner)
            key = KIND_SPELLINGS.get(key, key)
        return self._replace(type=owner.member(key) or ANY, owner=owner, name=key, operator=None)

    def along(self, path: KeyPath) -> "Slot":
        return reduce(Slot.into, path, self)

    def along_text(self, path: Json) -> "Slot":
        """Return the slot at the end of a written path, such as `task.artifacts[0]`."""
        try:
            return self.along(parse_path(path)) if path and isinstance(path, str) else self
        except ExpressionError:
            return Slot(ANY)


def _reads_events(step: Step) -> bool:
    return not (isinstance(step, Raw) and step.call.binding == "jsonrpc")


def _assertion_entry(path: KeyPath) -> KeyPath:
    """Return the path of the assertion with a `source` that holds a path; empty if none does."""
    owner = TEST_DEPTH + 2 if path[TEST_DEPTH] == "steps" else TEST_DEPTH
    if path[owner] == "assertions":
        return path[: owner + 2]
    return path[: owner + 1] if path[owner] == "assertion" else ()


def _slot_in_step(step: Step, path: KeyPath) -> Slot | None:
    """Return the slot in a step's data or checks, at a path from the top of the test."""
    for at, _, of in step.payloads:
        if path[: len(at)] == at:
            if of is ANY and isinstance(step, Raw) and step.call.binding != "rest":
                of = wire.jsonrpc_request(ANY)  # what it is likeliest to become
            return Slot(of).along(path[len(at) :])
    for check in reversed(step.checks):
        is_assertion = check.role not in ("implied", "capture", "until", "ordering")
        if is_assertion and path[: len(check.at)] == check.at and check.at[-1] != "expect_error":
            subject = Slot(check.type, reads_events=_reads_events(step)).along(check.path)
            return subject._replace(is_assertion=True).along(path[len(check.at) :])
    return None


@dataclass(frozen=True)
class Place:
    """A key or a scalar in a file.

    The methods take a path of their own, since completion asks about the map around the place.
    """

    view: View
    file: File
    """The view's file, or a copy in which the line of the cursor was completed."""
    path: KeyPath
    node: Node
    is_key: bool

    @property
    def in_test(self) -> KeyPath:
        """The key path from the top of the place's test."""
        return self.path[TEST_DEPTH:]

    @cached_property
    def test(self) -> Test | None:
        return read_test_at(self.file, self.path[:TEST_DEPTH])

    @cached_property
    def scenario(self) -> Scenario | None:
        options = self.view.project.options
        test = self.test
        return test.scenario_with(model_for(test.version, options.models)) if test else None

    @property
    def step(self) -> Step | None:
        """The step that the place is in, if it could be lowered."""
        steps = self.scenario.steps if self.scenario else ()
        return next((step for step in steps if step.at == self.in_test[:2]), None)

    @property
    def model(self) -> Model:
        return (self.scenario and self.scenario.model) or built_in_model()

    def data(self, path: KeyPath) -> Json:
        return lookup(self.file.document.data, path)

    def key(self, path: KeyPath) -> Key | None:
        """Return the schema's description of the key at a path."""
        return key_at(path, self.data(()), self.view.schema_part)

    def slot(self, path: KeyPath) -> Slot | None:
        """Return the A2A type that is expected at a path, in data or in an assertion."""
        if len(path) < TEST_DEPTH + 3 or not self.scenario:
            return None
        entry = _assertion_entry(path)
        if not entry:
            return _slot_in_step(self.step, path[TEST_DEPTH:]) if self.step else None
        rest = path[len(entry) :]
        holder = (*entry, rest[0]) if rest and rest[0] in QUANTIFIERS else entry
        if path[len(holder) :][:1] != ("match",):
            return None
        subject = self._source(entry, holder).along_text(self.data((*holder, "path")))
        return subject._replace(is_assertion=True).along(path[len(holder) + 1 :])

    def _source(self, entry: KeyPath, holder: KeyPath) -> Slot:
        """Return the slot that the `path` of an assertion, or of its quantifier, starts from."""
        reference = sole_reference(self.data((*entry, "source")))
        origin = reference and self.scenario and self.scenario.scope.origins.get(reference)
        if not origin:
            return Slot(ANY)
        slot = Slot(source_subject(origin).type, reads_events=_reads_events(origin.step))
        slot = slot.along(origin.capture.path) if origin.capture else slot
        return slot if holder == entry else slot.along_text(self.data((*entry, "path")))

    def takes_list(self, path: KeyPath) -> bool:
        """Whether only a list may be written at a key."""
        if not path or isinstance(path[-1], int):
            return False
        key, slot = self.key(path), self.slot(path)
        if slot and slot.operator in _TAKING_A_LIST:
            return True
        if key:
            return key.is_list
        return bool(slot and not slot.is_assertion and slot.type.kinds == {"array"})

    def path_start(self) -> Slot | None:
        """Return the type that a written path or `until` starts from; None for any other scalar."""
        key = self.key(self.path[:-1] if self.path[-2:-1] == ("capture",) else self.path)
        if not (key and key.name in ("capture", "until", "path") and self.scenario):
            return None
        if entry := _assertion_entry(self.path):
            return self._source(entry, self.path[:-1])
        if isinstance(self.step, RequestStep) and self.in_test[2] in ("capture", "repeat"):
            return Slot(self.step.shapes.body, reads_events=_reads_events(self.step))
        return None


def place_at(view: View, offset: int, file: File | None = None) -> Place | None:
    """Return the key or the scalar that is at an offset, or ends there."""
    file = file or view.file
    path = file.document.path_at(offset)
    for key, value in file.document.trail(path)[-1:]:  # none if nothing could be parsed
        for node in filter(None, (key, value)):
            if node.children is None and node.start <= offset <= node.end:
                return Place(view, file, path, node, node is key)
    return None
