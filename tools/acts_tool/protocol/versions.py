"""One object for each version of A2A, with its model, requirements and rules."""

from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cached_property
from operator import attrgetter

from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.values import MISSING, grouped
from acts_tool.protocol.actions import Action, Answer, rpc_of
from acts_tool.protocol.mismatches import check_shape
from acts_tool.protocol.model import Model, built_in_model
from acts_tool.protocol.operations import DRAFT_VERSION, version_number
from acts_tool.protocol.requirements import Requirement, requirements
from acts_tool.protocol.rule import RuleContext, SemanticRule
from acts_tool.protocol.rules import REPLY_RULES, RULES, USUAL_RULES
from acts_tool.protocol.statements import Statement, Violation


class Version:
    """A version of A2A. Its files in grammar/protocol are read on first use.

    A version that has no rules of its own borrows another's: it subclasses this, and overrides
    `mistyped`, `translated` and `graded`.
    """

    def __init__(self, number: str) -> None:
        self.number = number
        self.rules = [rule for rule in RULES.values() if number in rule.versions]
        """The rules that predict a reply."""
        self.reply_rules = [rule for rule in REPLY_RULES.values() if number in rule.versions]
        """The rules that only a real reply can be held to."""
        self._by_request: dict[tuple[str | None, bool], list[SemanticRule]] = {}

    @property
    def model(self) -> Model:
        return built_in_model(self.number)

    @property
    def requirements(self) -> Mapping[str, Requirement]:
        return requirements(self.number)

    def rules_for(self, action: Action) -> list[SemanticRule]:
        key = action.operation, action.version == DRAFT_VERSION
        if key not in self._by_request:
            self._by_request[key] = [rule for rule in self.rules if rule.speaks_of(action)]
        return self._by_request[key]

    def statements(self, ctx: RuleContext, about: Set[str] | None = None) -> list[Statement]:
        """Return what the rules say of a request: all, or what bears on some fields and aspects."""
        return [
            statement
            for rule in self.rules_for(ctx.action)
            if about is None or not rule.about or not rule.about.isdisjoint(about)
            for statement in rule.derive(ctx)
        ]

    def usual_statements(self, ctx: RuleContext) -> list[Statement]:
        """Return what an ordinary agent does beyond what any requirement demands."""
        return _derived((rule for rule in USUAL_RULES if not rule.requirements), ctx)

    def statements_on(self, ctx: RuleContext, requirement: str) -> list[Statement]:
        """Return all that is said of a request under one requirement, the usual too."""
        said = _derived(self.modelled.get(requirement, ()), ctx)
        return [each for each in said if each.requirement == requirement]

    def statements_by_requirement(self, ctx: RuleContext) -> dict[str, list[Statement]]:
        """Return `statements_on` for all requirements at once, which runs each rule only once."""
        rules = (*self.rules_for(ctx.action), *USUAL_RULES)
        said = _derived((rule for rule in rules if rule.requirements), ctx)
        return grouped((each for each in said if each.requirement), attrgetter("requirement"))

    @cached_property
    def modelled(self) -> Mapping[str, list[SemanticRule]]:
        """The requirements that the rules state, each with those rules."""
        found: dict[str, list[SemanticRule]] = {}
        for rule in (*self.rules, *USUAL_RULES):
            for name in rule.requirements:
                found.setdefault(name, []).append(rule)
        return found

    def mistyped(self, action: Action, answer: Answer) -> Iterator[Diagnostic]:
        """Yield each way in which a result, or an event, departs from its type."""
        rpc = rpc_of(action.operation, self.model)
        if rpc and not answer.is_refusal:
            for reply in [answer.body] if answer.events is MISSING else answer.events:
                if reply is not MISSING:
                    yield from check_shape(reply, rpc.response)

    def translated(self, action: Action, answer: Answer) -> tuple[Action, Answer]:
        """Return an exchange in the form that the rules read."""
        return action, answer

    def graded(self, found: Violation) -> Violation | None:
        """Return a violation as a warning unless it breaks a MUST, or None if it is none here."""
        if found.requirement is None or found.requirement not in self.requirements:
            return found._replace(is_warning=True, cause=found.cause or found.message)
        broken = self.requirements[found.requirement].original
        is_warning = found.is_warning or broken.level != "must"
        cause = found.cause or broken.id
        return found._replace(requirement=broken.id, is_warning=is_warning, cause=cause)


def _derived(rules: Iterable[SemanticRule], ctx: RuleContext) -> list[Statement]:
    return [each for rule in rules if rule.speaks_of(ctx.action) for each in rule.derive(ctx)]


V1_0, V1_1 = Version("1.0"), Version("1.1")


def version_for(number: str) -> Version:
    """Return the version whose rules apply at a number. A later one gets the latest rules."""
    return V1_0 if version_number(number) < version_number(V1_1.number) else V1_1
