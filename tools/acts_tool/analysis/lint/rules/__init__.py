"""The lint rules, by topic. A rule stands beside the code that finds it: here, or in the loader."""

from types import ModuleType

from acts_tool.analysis.lint import baseline, ignores
from acts_tool.analysis.lint.context import FileFinder, Finder
from acts_tool.analysis.lint.rules import (
    applicability,
    behaviors,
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

# Finders run in this order, and of two errors at one place the first is reported.
_MODULES: dict[str, list[ModuleType]] = {
    "YAML and structure": [failures, scalars, repair, load, steps, corpus],
    "Forbidden constructs": [old_forms, forbidden],
    "References": [references],
    "Types": [type_rules, raw_requests, unknown_keys, types],
    "Errors and refusals": [errors],
    "How A2A behaves": [predictions, identifiers],
    "Weak tests": [strength],
    "Where a test runs": [applicability, behaviors],
    "Other runners": [official_runner],
    "Traceability": [traceability],
    "Ignores and baselines": [ignores, baseline],
}

RULES: dict[str, Rule] = {}
TOPICS: dict[str, list[Rule]] = {}
FINDERS: list[Finder] = []
FILE_FINDERS: list[FileFinder] = []


def _register(topic: str, module: ModuleType) -> None:
    """Add what a module defines. It may import a rule of an earlier topic, and any finder."""
    for value in vars(module).values():
        if isinstance(value, Rule) and value.name not in RULES:
            RULES[value.name] = value
            TOPICS.setdefault(topic, []).append(value)
        elif isinstance(value, Finder) and value.find.__module__ == module.__name__:
            FINDERS.append(value)
        elif isinstance(value, FileFinder) and value.find.__module__ == module.__name__:
            FILE_FINDERS.append(value)


for _topic, _modules in _MODULES.items():
    for _module in _modules:
        _register(_topic, _module)
