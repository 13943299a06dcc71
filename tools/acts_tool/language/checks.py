"""Define checks and captures: what a test demands of a reply, and what it keeps from one."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from acts_tool.core.assertions.events import event_lookup
from acts_tool.core.assertions.tree import Assertion
from acts_tool.core.types import STRING, Type, record, scalar
from acts_tool.core.values import Json, KeyPath, lookup
from acts_tool.protocol import wire
from acts_tool.protocol.prose import ERRORS
from acts_tool.protocol.walk import type_at
from acts_tool.protocol.wire import Aspect

Quantifier: TypeAlias = Literal["any", "all", "none"]
QUANTIFIERS: tuple[Quantifier, ...] = ("any", "all", "none")

ERROR_NAME = scalar("an error's name", "string", values=tuple(ERRORS))
ERROR = record(
    "an error",
    {"error_type": ERROR_NAME, "message": STRING, "details": wire.DETAILS},
    required=("error_type", "message"),
)


class Subject(NamedTuple):
    """The part of a reply that a check is about, such as the first step's status."""

    step: int | None
    """The index of the step whose reply it is. A check may be written in a later one."""
    aspect: Aspect
    part: int | None = None
    """The index of one of the step's streams or uplink requests. None means every stream."""


@dataclass(eq=False, slots=True)  # never changed; but checks are many, and frozen ones are slow
class Check:
    """A demand that `match` holds at `path` of the subject, or for `quantifier` of those values."""

    subject: Subject
    tree: Assertion
    """The whole check as one assertion on the subject."""
    type: Type
    """The subject's type on a conformant agent."""
    role: str
    """The key that holds the check, such as `status`; IMPLIED for a default, such as success."""
    at: KeyPath
    match: Assertion
    path: KeyPath = ()
    quantifier: Quantifier | None = None
    source: str = ""
    """In `assertions`: the template that names the subject, as it is written."""
    name: str = ""
    description: str = ""

    @property
    def match_type(self) -> Type:
        """The A2A type of the value at `path`, to which `match` is applied."""
        return type_at(self.type, self.path)


@dataclass(frozen=True, eq=False, slots=True)
class Capture:
    name: str
    path: KeyPath
    """The path into the reply's body. A kind of event is spelt as on the wire."""
    at: KeyPath
    type: Type
    is_from_event: bool = False

    def value_in(self, body: Json) -> Json:
        return (event_lookup if self.is_from_event else lookup)(body, self.path)
