"""What a rule of behaviour is, and what it can say about a request."""

from collections.abc import Callable, Hashable, Iterable
from typing import Literal, NamedTuple, TypeAlias

from acts_tool.core.assertions.tree import Assertion
from acts_tool.core.values import KeyPath
from acts_tool.core.wording import listed
from acts_tool.protocol.actions import Action, Answer
from acts_tool.protocol.operations import DRAFT_VERSION, FIRST_VERSION
from acts_tool.protocol.rule_context import RuleContext
from acts_tool.protocol.wire import Aspect

Strength: TypeAlias = Literal[
    "must",  # every conformant reply meets it
    "implied",  # a test can count on it, but a real reply without it gets only a warning
    "should",  # A2A recommends it
    "assumed",  # no test can count on a reply that does not, though one may be lawful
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

RequestPart: TypeAlias = Literal[
    "version", "operation", "text", "envelope", "headers", "credentials"
]

VERSIONS = (FIRST_VERSION, DRAFT_VERSION)
"""The versions at which a rule holds, unless it says otherwise."""


class Prediction(NamedTuple):
    """An assertion that the reply meets. A body or an event is unwrapped, as for an operation."""

    requirement: str | None
    """None if a behaviour promises it."""
    aspect: Aspect | Literal["envelope"]
    tree: Assertion
    why: str
    cause: Action | None = None
    strength: Strength = "must"
    when: Occasion = "success"


class AllowedReply(NamedTuple):
    """Replies that a correct agent may give, so that a test which fails them all is unfair."""

    requirement: str | None
    aspect: Aspect
    tree: Assertion
    why: str
    cause: Action | None = None
    is_race: bool = False
    when: Occasion = "success"
    is_rare: bool = False
    """Whether hardly any agent makes use of this freedom."""


class Refusal(NamedTuple):
    """A ground for an error."""

    requirement: str | None
    errors: tuple[str, ...]
    """The errors that are due; empty if A2A names none."""
    why: str
    certainty: Certainty = "due"
    path: KeyPath | RequestPart = "operation"
    """The place in the params, or the other part of the request that is at fault."""
    cause: Action | None = None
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

    requirement: str | None
    why: str
    help: str = ""
    cause: Action | None = None
    is_race: bool = False


Statement: TypeAlias = Prediction | AllowedReply | Refusal | Hang
Derivation: TypeAlias = Callable[[RuleContext], Iterable[Statement]]


class SemanticRule(NamedTuple):
    """A rule that predicts a reply from the request and from what is known."""

    operations: tuple[str | None, ...]
    """The operations that it speaks of; empty for every request."""
    about: frozenset[str]
    """The fields and aspects that it speaks of. A check on none of them cannot clash with it."""
    requirements: tuple[str, ...]
    """The ids of all the requirements that its statements may name."""
    versions: tuple[str, ...]
    derive: Derivation

    def speaks_of(self, action: Action) -> bool:
        """Tell whether the rule may say something of a request."""
        return not self.operations or action.operation in self.operations


def rule(
    *operations: str | None,
    about: str = "",
    requirements: str | Iterable[str] = (),
    versions: tuple[str, ...] = VERSIONS,
) -> Callable[[Derivation], SemanticRule]:
    """Make a function into a rule that predicts replies. A string may hold several names."""
    requirements = requirements.split() if isinstance(requirements, str) else requirements
    facts = operations, frozenset(about.split()), tuple(dict.fromkeys(requirements)), versions
    return lambda derive: SemanticRule(*facts, derive)


def draft_rule(
    *operations: str | None, about: str = "", requirements: Iterable[str] = ()
) -> Callable[[Derivation], SemanticRule]:
    """Make a function into a rule of the 1.1 draft, for the requests that ask for that version."""
    declare = rule(*operations, about=about, requirements=requirements, versions=(DRAFT_VERSION,))
    return lambda derive: declare(lambda s: derive(s) if s.action.version == DRAFT_VERSION else ())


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


Inspection: TypeAlias = Callable[[Action, Answer], Iterable[Violation]]


class ReplyRule(NamedTuple):
    """A rule that relates the parts of a real reply to each other."""

    requirements: tuple[str, ...]
    versions: tuple[str, ...]
    inspect: Inspection


def reply_rule(
    *requirements: str, versions: tuple[str, ...] = VERSIONS
) -> Callable[[Inspection], ReplyRule]:
    """Make a function into a rule that inspects real replies."""
    return lambda inspect: ReplyRule(requirements, versions, inspect)
