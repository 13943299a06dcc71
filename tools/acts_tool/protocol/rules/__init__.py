"""The rules, by topic."""

from collections.abc import Set
from functools import cache

from acts_tool.protocol.rule import SemanticRule, Statement
from acts_tool.protocol.rule_context import RuleContext
from acts_tool.protocol.rules import (
    access,
    cards,
    envelopes,
    errors,
    ids,
    lists,
    push,
    refusals,
    states,
    streams,
    tasks,
    validation,
)

# In the order in which an agent notices what is wrong with a request.
RULES = {
    name: rule
    for module in (
        access,
        envelopes,
        refusals,
        validation,
        states,
        ids,
        tasks,
        lists,
        streams,
        push,
        errors,
        cards,
    )
    for name, rule in vars(module).items()
    if isinstance(rule, SemanticRule)
}


@cache
def _rules_for(operation: str | None) -> list[SemanticRule]:
    return [rule for rule in RULES.values() if not rule.operations or operation in rule.operations]


def statements(situation: RuleContext, about: Set[str] | None = None) -> list[Statement]:
    """What the rules say of a request: all, or as much as bears on some fields and aspects."""
    return [
        statement
        for rule in _rules_for(situation.action.operation)
        if about is None or not rule.about or not rule.about.isdisjoint(about)
        for statement in rule.derive(situation)
    ]
