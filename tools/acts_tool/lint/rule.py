"""What a rule is."""

from dataclasses import dataclass
from textwrap import dedent

from acts_tool.language.faults import Fault, Fix
from acts_tool.values import KeyPath

RULES: dict[str, "Rule"] = {}
"""Filled as the modules of `lint.rules` are imported."""


@dataclass(frozen=True)
class Rule:
    name: str
    severity: str
    summary: str
    why: str
    example: str
    """A step, a test or whole files. Lines that start with `<` are in the bad version only, and
    those with `>` in the good one."""

    def __post_init__(self) -> None:
        RULES[self.name] = self

    @property
    def bad(self) -> str:
        return self._without(">")

    @property
    def good(self) -> str:
        return self._without("<")

    @property
    def as_diff(self) -> str:
        marks = {"<": "-", ">": "+"}
        return "".join(f"{marks.get(mark, mark)} {line}\n" for mark, line in self._lines())

    def _without(self, unwanted: str) -> str:
        return "".join(f"{line}\n" for mark, line in self._lines() if mark != unwanted)

    def _lines(self) -> list[tuple[str, str]]:
        return [(line[0], line[2:]) for line in dedent(self.example).splitlines() if line]

    def at(
        self,
        path: KeyPath,
        message: str,
        help: str = "",
        *,
        key: bool = False,
        fix: Fix | None = None,
        doubtful: bool = False,
    ) -> Fault:
        return Fault(self.name, path, message, help, key, fix, doubtful)
