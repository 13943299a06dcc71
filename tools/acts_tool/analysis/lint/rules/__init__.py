"""The lint rules, by topic.

Each module of this package is found by itself and names its heading in `TOPIC`. A rule stands
beside the code that finds it: here, or in the loader.
"""

from collections.abc import Iterable
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import TypeVar

from acts_tool.analysis.lint import baseline, ignores
from acts_tool.analysis.lint.context import FileFinder, Finder
from acts_tool.core.diagnostics import Rule
from acts_tool.core.syntax import builder, failures, scalars
from acts_tool.language import load, old_forms, repair
from acts_tool.protocol import mismatches, old_fields

T = TypeVar("T")

# Topics run in this order, and of two errors at one place the first is reported. Each lists the
# modules outside this package that hold its rules.
_MODULES: dict[str, list[ModuleType]] = {
    "YAML and structure": [failures, builder, scalars, repair, load],
    "Forbidden constructs": [old_forms, old_fields],
    "References": [],
    "Types": [mismatches],
    "Errors and refusals": [],
    "How A2A behaves": [],
    "Weak tests": [],
    "Where a test runs": [],
    "Other runners": [],
    "Traceability": [],
    "Ignores and baselines": [ignores, baseline],
}
# Within a topic, these run first and in this order, because they name a cause more exactly.
_FIRST = """steps expressions routes bindings operators contradictions error_shape types outcomes
wrong_error second_fault predictions applicability requirements traceability"""
_RANK = {name: rank for rank, name in enumerate(_FIRST.split())}
for _found in sorted(iter_modules(__path__), key=lambda found: _RANK.get(found.name, len(_RANK))):
    _module = import_module(f"{__name__}.{_found.name}")
    _MODULES[_module.TOPIC].append(_module)


def _all(kind: type[T], modules: Iterable[ModuleType]) -> list[T]:
    values = (value for module in modules for value in vars(module).values())
    return list(dict.fromkeys(value for value in values if isinstance(value, kind)))


_EVERY_MODULE = [module for modules in _MODULES.values() for module in modules]
FINDERS, FILE_FINDERS = _all(Finder, _EVERY_MODULE), _all(FileFinder, _EVERY_MODULE)
RULES = {rule.name: rule for rule in _all(Rule, _EVERY_MODULE)}
# A rule that a later module only refers to belongs to the first topic that has it.
_TOPIC_OF = {rule: title for title in reversed(_MODULES) for rule in _all(Rule, _MODULES[title])}
TOPICS = {
    title: rules
    for title in _MODULES
    if (rules := [rule for rule in RULES.values() if _TOPIC_OF[rule] == title])
}
