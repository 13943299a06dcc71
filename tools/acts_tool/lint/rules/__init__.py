"""The rules, by topic. Each module declares its rules beside the checks that report them."""

from collections.abc import Callable, Iterable

from acts_tool.language.faults import Fault
from acts_tool.lint.rule import RULES, Rule
from acts_tool.lint.rules import (
    applicability,
    behaviors,
    corpus,
    expectations,
    forbidden,
    loading,
    outcomes,
    references,
    refusals,
    requests,
    requirements,
    steps,
    strength,
    traceability,
    upkeep,
)
from acts_tool.lint.subject import Subject

__all__ = ["CHECKS", "RULES", "TOPICS", "WHOLE_TEST_CHECKS"]

Check = Callable[[Subject], Iterable[Fault]]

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

TOPICS: dict[str, list[Rule]] = {
    title: [rule for module in modules for rule in vars(module).values() if isinstance(rule, Rule)]
    for title, modules in {
        "YAML and structure": (loading, steps, corpus),
        "Forbidden constructs": (forbidden,),
        "References": (references,),
        "Types": (requests, expectations),
        "Errors and refusals": (outcomes, refusals),
        "Weak tests": (strength,),
        "Where a test runs": (applicability, requirements, behaviors),
        "Traceability": (traceability,),
        "Ignores and baselines": (upkeep,),
    }.items()
}
