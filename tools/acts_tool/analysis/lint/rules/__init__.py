"""The rules, by topic. Each stands beside the code that finds it, in the loader or here."""

from collections.abc import Iterable
from types import ModuleType
from typing import TypeVar

from acts_tool.analysis.lint import baseline, ignores
from acts_tool.analysis.lint.context import FileFinder, Finder
from acts_tool.analysis.lint.rules import (
    applicability,
    behaviors,
    bindings,
    contradictions,
    corpus,
    credentials,
    error_shape,
    expressions,
    fairness,
    forbidden,
    gates,
    identifiers,
    ids,
    operators,
    outcomes,
    predictions,
    references,
    requirements,
    routes,
    second_fault,
    steps,
    strength,
    tags,
    traceability,
    types,
    wrong_error,
)
from acts_tool.core.diagnostics import Rule
from acts_tool.core.syntax import builder, failures, scalars
from acts_tool.language import conflicts, first_draft, legacy, load, schema_errors
from acts_tool.protocol import mismatches

T = TypeVar("T")

_MODULES = {
    "YAML and structure": (
        failures,
        builder,
        scalars,
        schema_errors,
        conflicts,
        load,
        steps,
        ids,
        corpus,
    ),
    "Forbidden constructs": (first_draft, legacy, forbidden),
    "References": (expressions, references),
    "Types": (mismatches, routes, bindings, operators, contradictions, error_shape, types),
    "Errors and refusals": (outcomes, wrong_error, second_fault, credentials),
    "How A2A behaves": (predictions, fairness, identifiers),
    "Weak tests": (strength,),
    "Where a test runs": (applicability, gates, requirements, behaviors),
    "Traceability": (traceability, tags),
    "Ignores and baselines": (ignores, baseline),
}


def _all(kind: type[T], modules: Iterable[ModuleType]) -> list[T]:
    values = (value for module in modules for value in vars(module).values())
    return list(dict.fromkeys(value for value in values if isinstance(value, kind)))


_EVERY_MODULE = [module for modules in _MODULES.values() for module in modules]
FINDERS, FILE_FINDERS = _all(Finder, _EVERY_MODULE), _all(FileFinder, _EVERY_MODULE)
RULES = {rule.name: rule for rule in _all(Rule, _EVERY_MODULE)}
# A rule that a later module only refers to belongs to the first topic that has it.
_TOPIC_OF = {rule: title for title in reversed(_MODULES) for rule in _all(Rule, _MODULES[title])}
TOPICS = {title: [r for r in RULES.values() if _TOPIC_OF[r] == title] for title in _MODULES}
