"""The rules, by topic. Each module declares its rules beside the checks that report them."""

from collections.abc import Callable, Iterable
from types import ModuleType

from acts_tool.diagnostics import Diagnostic, Rule
from acts_tool.language import first_draft, legacy, load, payloads, schema_errors
from acts_tool.lint import impossible, names, sent
from acts_tool.lint.context import Context
from acts_tool.lint.rules import (
    applicability,
    behaviors,
    corpus,
    expectations,
    forbidden,
    outcomes,
    references,
    refusals,
    requests,
    requirements,
    steps,
    strength,
    tags,
    traceability,
    upkeep,
)
from acts_tool.syntax import builder, failures

__all__ = ["CHECKS", "RULES", "TOPICS", "WHOLE_TEST_CHECKS"]

Check = Callable[[Context], Iterable[Diagnostic]]

CHECKS: list[Check] = [
    steps.check,
    references.check,
    forbidden.check,
    requests.check,
    expectations.check,
    strength.check_vacuity,
    strength.check_absences,
    applicability.check_exclusions,
    traceability.check,
    tags.check,
]
WHOLE_TEST_CHECKS: list[Check] = [
    references.check_captures_are_used,
    outcomes.check,
    refusals.check,
    strength.check,
    applicability.check,
    requirements.check,
    behaviors.check,
]
"""These reason from what a test lacks, so they wait until none of it has to be dropped."""


def _declared_in(module: ModuleType) -> list[Rule]:
    found = [rule for rule in vars(module).values() if isinstance(rule, Rule)]
    new = [rule for rule in found if rule.name not in RULES]
    RULES.update({rule.name: rule for rule in new})
    return new


RULES: dict[str, Rule] = {}
TOPICS: dict[str, list[Rule]] = {
    title: [rule for module in modules for rule in _declared_in(module)]
    for title, modules in {
        "YAML and structure": (failures, builder, schema_errors, load, steps, corpus),
        "Forbidden constructs": (first_draft, legacy, forbidden),
        "References": (references,),
        "Types": (payloads, sent, names, impossible),
        "Errors and refusals": (outcomes, refusals),
        "Weak tests": (strength,),
        "Where a test runs": (applicability, requirements, behaviors),
        "Traceability": (traceability, tags),
        "Ignores and baselines": (upkeep,),
    }.items()
}
