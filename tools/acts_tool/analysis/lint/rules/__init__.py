"""The lint rules, by topic. A rule stands beside the code that finds it: here, or in the loader."""

from collections.abc import Iterable
from types import ModuleType
from typing import TypeVar

from acts_tool.analysis.lint import baseline, ignores
from acts_tool.analysis.lint.context import FileFinder, Finder
from acts_tool.analysis.lint.rules import (
    applicability,
    behaviors,
    contradictions,
    corpus,
    errors,
    forbidden,
    identifiers,
    official_runner,
    predictions,
    raw_requests,
    references,
    steps,
    strength,
    traceability,
    types,
    unknown_keys,
)
from acts_tool.core import type_rules
from acts_tool.core.diagnostics import Rule
from acts_tool.core.syntax import failures, scalars
from acts_tool.language import load, old_forms, repair

T = TypeVar("T")

# The modules run in this order, and of two errors at one place the first is reported.
_MODULES: dict[str, list[ModuleType]] = {
    "YAML and structure": [failures, scalars, repair, load, steps, corpus],
    "Forbidden constructs": [old_forms, forbidden],
    "References": [references],
    "Types": [type_rules, raw_requests, unknown_keys, contradictions, types],
    "Errors and refusals": [errors],
    "How A2A behaves": [predictions, identifiers],
    "Weak tests": [strength],
    "Where a test runs": [applicability, behaviors],
    "Other runners": [official_runner],
    "Traceability": [traceability],
    "Ignores and baselines": [ignores, baseline],
}


def _all(kind: type[T], modules: Iterable[ModuleType]) -> list[T]:
    values = (value for module in modules for value in vars(module).values())
    return list(dict.fromkeys(value for value in values if isinstance(value, kind)))


RULES: dict[str, Rule] = {}
TOPICS: dict[str, list[Rule]] = {}
for _title, _modules in _MODULES.items():  # a module may import a rule of an earlier topic
    TOPICS[_title] = [rule for rule in _all(Rule, _modules) if rule.name not in RULES]
    RULES |= {rule.name: rule for rule in TOPICS[_title]}

_EVERY_MODULE = [module for modules in _MODULES.values() for module in modules]
FINDERS, FILE_FINDERS = _all(Finder, _EVERY_MODULE), _all(FileFinder, _EVERY_MODULE)
