"""What a rule of A2A can say about a request, and about a real reply."""

from collections.abc import Hashable, Iterable
from typing import Literal, NamedTuple, TypeAlias

from acts_tool.core.assertions.tree import Assertion
from acts_tool.core.values import KeyPath
from acts_tool.core.wording import listed
from acts_tool.protocol.actions import Action
from acts_tool.protocol.wire import Aspect

Basis: TypeAlias = str | None
"""The id of the requirement that a statement rests on. None if it has none, as with a behaviour."""
Cause: TypeAlias = Action | None
"""The earlier request that explains a statement."""
Strength: TypeAlias = Literal[
    "must",  # every conformant reply meets it
    "implied",  # a test can count on it, but a real reply without it gets only a warning
    "should",  # A2A recommends it
    "assumed",  # a reply that breaks it may be lawful, but no test can count on one
    "likely",  # agents do so, though nothing obliges them
]
Occasion: TypeAlias = Literal["success", "error", "refusal", "always"]
"""A `refusal` is one for want of credentials or rights, and `error` is any other."""
Certainty: TypeAlias = Literal[
    "due",  # every conformant agent refuses
    "probable",  # nearly every one does
    "race",  # timing decides
    "choice",  # A2A expressly leaves it to the agent
    "unlikely",  # lawful, but no test can count on it
    "unknown",  # it depends on something that is not known
]
RequestPart: TypeAlias = (
    KeyPath | Literal["version", "operation", "text", "envelope", "headers", "credentials"]
)


class Prediction(NamedTuple):
    """An assertion that the reply meets. A body or an event is unwrapped, as for an operation."""

    requirement: Basis
    aspect: Aspect | Literal["envelope"]
    tree: Assertion
    why: str
    cause: Cause = None
    strength: Strength = "must"
    when: Occasion = "success"


class AllowedReply(NamedTuple):
    """Replies that a correct agent may give, so that a test which fails them all is unfair."""

    requirement: Basis
    aspect: Aspect
    tree: Assertion
    why: str
    cause: Cause = None
    is_race: bool = False
    when: Occasion = "success"
    is_rare: bool = False
    """Whether hardly any agent makes use of this freedom."""


class Refusal(NamedTuple):
    """A ground for an error."""

    requirement: Basis
    errors: tuple[str, ...]
    """The errors that are due; empty if A2A names none."""
    why: str
    """It may be empty if the certainty is `unknown`."""
    certainty: Certainty = "due"
    path: RequestPart = "operation"
    """The place in the params, or the other part of the request that is at fault."""
    cause: Cause = None
    tolerated: tuple[str, ...] = ()
    """Errors that are lawful too, but that no test can count on."""

    @property
    def is_expected(self) -> bool:
        return self.certainty in ("due", "probable")

    @property
    def due(self) -> str:
        """The errors that are due, in English."""
        return listed(self.errors, "or") or "an error"


def most_certain_refusal(refusals: Iterable[Refusal]) -> Refusal | None:
    """Return the most certain of the refusals that a client can count on."""
    expected = (each for each in refusals if each.is_expected)
    return min(expected, key=lambda each: each.certainty != "due", default=None)


class Hang(NamedTuple):
    """What the request waits for never comes."""

    requirement: Basis
    why: str
    help: str = ""
    """What to change in the requests. Empty if the remedy lies in how the reply is read."""
    cause: Cause = None
    is_race: bool = False


Statement: TypeAlias = Prediction | AllowedReply | Refusal | Hang


class Violation(NamedTuple):
    """One way in which a real reply breaks A2A."""

    requirement: str | None
    """None for the promise of a behaviour, or for a field that a client would ignore."""
    message: str
    is_warning: bool = False
    """From the judge, False only if a MUST is surely broken."""
    path: KeyPath = ()
    """The place of the value at fault, where that is known."""
    cause: Hashable = None
    """From the judge, equal for two violations that show the same fault of the agent."""
    ground: Refusal | None = None
    """The ground for an error that the agent did not give."""
    is_other_error: bool = False
    """Whether the agent did refuse the request, but with another error than is due."""
