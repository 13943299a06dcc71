"""Group the results that share a cause, so that each cause is told once."""

import re
from collections.abc import Hashable

from acts_tool.live.run.results import ERROR, FAIL, SKIP, BrokenRule, Result

_INCIDENTAL = re.compile(
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:.]+Z?|^\d+ ms$", re.IGNORECASE
)
"""Ids and times, which differ each time that the same thing goes wrong."""


def by_cause(results: list[Result]) -> list[list[Result]]:
    """All but the plain passes. What went against expectation comes first."""
    groups: dict[Hashable, list[Result]] = {}
    for result in results:
        if result.problem or result.is_unexpected_pass:
            groups.setdefault(_cause(result), []).append(result)
    return sorted(groups.values(), key=lambda group: group[0].is_as_expected)


def by_broken_rule(results: list[Result]) -> list[tuple[BrokenRule, list[Result]]]:
    """Each requirement's first breach, with all the results that have one."""
    groups: dict[str, tuple[BrokenRule, list[Result]]] = {}
    for result in results:
        for rule in result.broken_rules:
            groups.setdefault(rule.requirement, (rule, []))[1].append(result)
    return list(groups.values())


def _cause(result: Result) -> Hashable:
    problem = result.problem
    if problem is None or result.is_known_failure:
        return result.result, result.known
    if problem.result in (SKIP, ERROR):
        return problem.result, problem.message
    told = (problem.message, problem.expected, problem.gist or problem.actual)
    return FAIL, *(_INCIDENTAL.sub("", text or "") for text in told)
