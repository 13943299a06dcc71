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

    def _without(self, mark: str) -> str:
        lines = dedent(self.example).strip("\n").splitlines()
        margin = 2 if any(line[:1] in ("<", ">") for line in lines) else 0
        return "".join(line[margin:] + "\n" for line in lines if not line.startswith(mark))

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
