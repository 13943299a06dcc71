"""Declare seeded faults and variants, and collect them by name.

Most are one function under `@fault.HOOK(…)` or `@variant.HOOK(…)`, where HOOK is the method of
`Hooks` that the function stands for. One that has several hooks, or keeps state, is a subclass
under `@fault(…)` or `@variant(…)`. Its name, in kebab case, is its public name, and its docstring
is its summary.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar, Generic, TypeVar

from acts_tool.live.agent.card import PROFILES
from acts_tool.live.agent.hooks import Hooks, Names
from acts_tool.protocol.actions import CONFIGS, STREAMS
from acts_tool.protocol.requirements import requirements

HTTP = ("jsonrpc", "rest")
CAPABLE = tuple(name for name in PROFILES if name != "reduced")
"""The profiles that have streaming and push notifications."""


class SeededFault(Hooks):
    """A deliberate bug, which A2A forbids or advises against and a test should catch."""

    requirements: ClassVar[Names]
    report: ClassVar[str | None]


class Variant(Hooks):
    """A lawful variant, which `section` of A2A allows and no `must` test may fail on."""


Kind = TypeVar("Kind", bound=Hooks)


@dataclass(frozen=True)
class _Decorator(Generic[Kind]):
    kind: type[Kind]
    hook: Any = None

    def __getattr__(self, name: str) -> "_Decorator[Kind]":
        """Return the decorator for a function that stands for the hook of this name."""
        return _Decorator(self.kind, getattr(Hooks, name))

    def __call__(
        self,
        *breaks: str,
        section: str = "",
        on: str | Names = Hooks.operations,
        over: str | Names = Hooks.bindings,
        profiles: str | Names = (),
    ) -> Callable[[Any], type[Kind]]:
        """Declare a fault by the requirements that it breaks, or a variant by its `section`.

        It acts only `on` these operations, `over` these bindings and in these `profiles`. One
        that is on streams or push configs alone needs a profile that has them.
        """
        needs_capability = {*_names(on)} <= {*STREAMS, *CONFIGS}

        def declare(definition: Any) -> type[Kind]:
            declared: type[Kind] = self._class_for(definition) if self.hook else definition
            declared.name = re.sub(r"_|(?<=.)(?=[A-Z])", "-", definition.__name__).lower()
            declared.summary = definition.__doc__ or ""
            declared.section = section or requirements()[breaks[0]].section
            declared.operations, declared.bindings = _names(on), _names(over)
            declared.profiles = _names(profiles) or (CAPABLE if needs_capability else PROFILES)
            if issubclass(declared, SeededFault):
                declared.requirements, declared.report = breaks, None
            return declared

        return declare

    def _class_for(self, function: Any) -> type[Kind]:
        # The class takes the function's name and module, which is where pickle looks for it.
        members = {self.hook.__name__: staticmethod(function), "__module__": function.__module__}
        return type(function.__name__, (self.kind,), members)


def _names(one_or_more: str | Names) -> Names:
    return (one_or_more,) if isinstance(one_or_more, str) else one_or_more


fault = _Decorator(SeededFault)
variant = _Decorator(Variant)


def reported_in(url: str) -> Callable[[type[SeededFault]], type[SeededFault]]:
    """Link a fault to a public report of the same bug in a real server."""

    def link(declared: type[SeededFault]) -> type[SeededFault]:
        declared.report = url
        return declared

    return link


def declared_in(modules: Iterable[str], kind: type[Kind]) -> dict[str, type[Kind]]:
    """Return the faults or variants of the named modules, by name and in order of section."""
    found = [
        member
        for module in modules
        for member in vars(import_module(module)).values()
        if isinstance(member, type) and issubclass(member, kind) and hasattr(member, "section")
    ]
    found.sort(key=lambda member: [int(number) for number in member.section.split(".")])
    return {member.name: member for member in found}
