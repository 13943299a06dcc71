"""What `check` found: a short list, in which each fault stands once."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from acts_tool.core.values import Json
from acts_tool.protocol.requirements import requirements

Result: TypeAlias = Literal["pass", "fail", "warn", "skip"]
RESULTS: tuple[Result, ...] = ("pass", "fail", "warn", "skip")

MOST_OF_A_RESULT = 50


class Outcome(NamedTuple):
    result: Result
    message: str
    requirement: str | None = None
    path: str | None = None
    """Where in the card or the reply."""
    exchange: Sequence[str] = ()
    cause: Hashable = None
    """What is the same whenever this fault recurs. By default, the message."""

    @property
    def identity(self) -> Hashable:
        return self.result, self.cause or self.message


@dataclass
class Row:
    name: str
    outcome: Outcome
    """The first of its cause."""
    bindings: list[str] = field(default_factory=list)
    also_in: list[str] = field(default_factory=list)
    """The other checks that met the same fault."""


@dataclass
class Verdict:
    masked: Callable[[str], str]
    rows: dict[Hashable, Row] = field(default_factory=dict)
    counts: Counter[Result] = field(default_factory=Counter)
    """Of the rows, and of those that were too many to keep."""
    messages_sent: int = 0
    incomplete: str | None = None
    """Why there is no verdict, though nothing may have failed."""

    def add(self, name: str, outcome: Outcome, binding: str | None = None) -> None:
        is_fault = outcome.result in ("fail", "warn")
        key = outcome.identity if is_fault else (name, outcome.identity)
        if key not in self.rows:
            self.counts[outcome.result] += 1
            if self.counts[outcome.result] > MOST_OF_A_RESULT:
                return
        row = self.rows.setdefault(key, Row(name, outcome))
        if binding and binding not in row.bindings:
            row.bindings.append(binding)
        if name not in (row.name, *row.also_in):
            row.also_in.append(name)

    def as_json(self) -> dict[str, Json]:
        order = list(dict.fromkeys(row.name for row in self.rows.values()))
        rows = sorted(self.rows.values(), key=lambda row: order.index(row.name))
        return {
            "format": 1,
            "checks": [
                {"name": row.name, **outcome_json(row.outcome, self.masked)}
                | {"bindings": row.bindings, "also_in": row.also_in}
                for row in rows
            ],
            "summary": {result: self.counts[result] for result in RESULTS},
            "messages_sent": self.messages_sent,
            "incomplete": self.incomplete,
        }


def outcome_json(outcome: Outcome, masked: Callable[[str], str]) -> dict[str, Json]:
    requirement = requirements()[outcome.requirement] if outcome.requirement else None
    return {
        "result": outcome.result,
        "message": masked(outcome.message),
        "requirement": requirement and requirement.id,
        "section": requirement and requirement.section,
        "path": outcome.path and masked(outcome.path),
        "exchange": list(outcome.exchange),
    }
