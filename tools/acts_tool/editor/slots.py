"""The A2A type that is due at a key path of a test, as the path is written."""

from functools import reduce
from typing import NamedTuple

from acts_tool.core.assertions.events import KIND_SPELLINGS
from acts_tool.core.assertions.operators import OPERATORS
from acts_tool.core.expressions import WILDCARD, ExpressionError, parse_path, sole_reference
from acts_tool.core.types import ANY, Type
from acts_tool.core.values import Json, KeyPath, child, lookup
from acts_tool.language.checks import QUANTIFIERS
from acts_tool.language.lowering.expectations import source_subject
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import Raw, RequestStep, Step
from acts_tool.protocol import wire

TAKING_A_LIST = ("one_of", "all_of", "any_of")
_ON_THE_SAME_VALUE = (*TAKING_A_LIST, "not")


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
        """Return the slot at the end of a key path that starts here."""
        return reduce(Slot.into, path, self)

    def along_text(self, path: Json) -> "Slot":
        """Return the slot at the end of a written path, such as `task.artifacts[0]`."""
        try:
            return self.along(parse_path(path)) if path and isinstance(path, str) else self
        except ExpressionError:
            return Slot(ANY)


def slot_at(scenario: Scenario, test: Json, path: KeyPath) -> Slot | None:
    """Return the slot at a key path of a test; None where the schema alone decides."""
    if entry := _entry_at(path):
        rest = path[len(entry) :]
        holder = (*entry, rest[0]) if rest and rest[0] in QUANTIFIERS else entry
        if path[len(holder) :][:1] != ("match",):
            return None
        start = _entry_start(scenario, test, entry, holder)
        subject = start.along_text(lookup(test, (*holder, "path")))
        return subject._replace(is_assertion=True).along(path[len(holder) + 1 :])
    if not (step := _step_at(scenario, path)):
        return None
    for at, _, of in step.payloads:
        if path[: len(at)] == at:
            if of is ANY and isinstance(step, Raw) and step.call.binding != "rest":
                of = wire.jsonrpc_request(ANY)  # what it is likeliest to become
            return Slot(of).along(path[len(at) :])
    above = [c for c in step.checks if path[: len(c.at)] == c.at and c.at[-1:] != ("expect_error",)]
    written = [c for c in above if c.role not in ("implied", "capture", "until", "ordering")]
    if not written:
        return None
    check = written[-1]
    subject = Slot(check.type, reads_events=_reads_events(step)).along(check.path)
    return subject._replace(is_assertion=True).along(path[len(check.at) :])


def path_start(scenario: Scenario, test: Json, path: KeyPath) -> Slot | None:
    """Return the slot that the path in a capture, an `until` or an assertion starts from."""
    if entry := _entry_at(path):
        return _entry_start(scenario, test, entry, path[:-1])
    step = _step_at(scenario, path)
    if isinstance(step, RequestStep) and path[2] in ("capture", "repeat"):
        return Slot(step.shapes.body, reads_events=_reads_events(step))
    return None


def _step_at(scenario: Scenario, path: KeyPath) -> Step | None:
    step: Json = child(list(scenario.steps), path[1]) if path[0] == "steps" else None
    return step if isinstance(step, Step) else None


def _reads_events(step: Step) -> bool:
    return not (isinstance(step, Raw) and step.call.binding == "jsonrpc")


def _entry_at(path: KeyPath) -> KeyPath:
    """The path of the assertion with a `source` that a path is in, if it is in one."""
    owner = 2 if path[0] == "steps" else 0
    length = {("assertions",): 2, ("assertion",): 1}.get((str(path[owner]),))
    return path[: owner + length] if length else ()


def _entry_start(scenario: Scenario, test: Json, entry: KeyPath, holder: KeyPath) -> Slot:
    """Return the slot of an entry's `source`, which exists before the entry is complete."""
    reference = sole_reference(lookup(test, (*entry, "source")))
    if not (origin := reference and scenario.scope.origins.get(reference)):
        return Slot(ANY)
    slot = Slot(source_subject(origin).type, reads_events=_reads_events(origin.step))
    slot = slot.along(origin.capture.path) if origin.capture else slot
    return slot if holder == entry else slot.along_text(lookup(test, (*entry, "path")))
