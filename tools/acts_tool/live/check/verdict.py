"""Collect what `check` found into a short list, in which each fault stands once."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self, TypeAlias

from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.values import Json, KeyPath, dotted
from acts_tool.core.wording import code
from acts_tool.live.check.a2ui import A2UI
from acts_tool.protocol import v0_3
from acts_tool.protocol.requirements import Requirement, requirements
from acts_tool.protocol.statements import Violation

Result: TypeAlias = Literal["pass", "fail", "warn", "skip"]
RESULTS: tuple[Result, ...] = ("pass", "fail", "warn", "skip")

MOST_OF_A_RESULT = 50


class Outcome(NamedTuple):
    """One finding of a check."""

    result: Result
    message: str
    requirement: str | None = None
    path: KeyPath = ()
    """The place in the card or the reply."""
    exchange: Sequence[str] = ()
    cause: Hashable = None
    """A key that is equal whenever this fault recurs. By default, the message."""
    is_untried: bool = False
    """Whether something that was due could not be checked, so that there is no verdict."""
    check: str = ""
    binding: str | None = None
    known: str | None = None
    """The user's reason, if this is a known failure."""

    @classmethod
    def of_violation(cls, found: Violation) -> Self:
        result: Result = "warn" if found.is_warning else "fail"
        return cls(result, found.message, found.requirement, found.path, cause=found.cause)

    @classmethod
    def of_diagnostic(cls, found: Diagnostic) -> Self:
        message = f"{found.message}; {found.help}" if found.help else found.message
        result: Result = "fail" if found.severity == "error" else "warn"
        cause = (found.path, found.message)
        return cls(result, message, found.requirement, found.path, cause=cause)

    @property
    def identity(self) -> Hashable:
        """A key that outcomes share if they are listed as one. A fault may span several checks."""
        is_fault = self.result in ("fail", "warn")
        return self.result, self.cause or self.message, None if is_fault else self.check

    @property
    def broken(self) -> Requirement | None:
        """The requirement that the outcome names."""
        return find_requirement(self.requirement)

    def is_named_by(self, name: str, binding: str) -> bool:
        """Tell whether a known failure with this id and binding is about this outcome."""
        return name in (self.check, self.requirement) and self.binding in (None, binding)

    def as_json(self, masked: Callable[[str], str]) -> dict[str, Json]:
        return {
            "result": self.result,
            "message": masked(self.message),
            "requirement": self.broken and self.broken.id,
            "section": self.broken and self.broken.section,
            "path": masked(dotted(self.path)) or None,
            "exchange": list(self.exchange),
        }


def untried(message: str, cause: Hashable = None, result: Result = "warn") -> Outcome:
    """Return the outcome of a check that could not be made."""
    return Outcome(result, message, cause=cause, is_untried=True)


def card_outcomes(diagnostics: list[Diagnostic]) -> list[Outcome]:
    """Return the outcomes for a card's errors and warnings. One that breaks no MUST only warns."""
    outcomes = []
    for found in (each for each in diagnostics if each.severity != "note"):
        outcome = Outcome.of_diagnostic(found)
        is_must = outcome.broken.level == "must" if outcome.broken else found.rule is A2UI
        outcomes.append(outcome if is_must else outcome._replace(result="warn"))
    return outcomes


def with_pass(outcomes: list[Outcome], words: str | None) -> list[Outcome]:
    """Put a pass with these words before a check's outcomes, if all was tried and held."""
    if not words or any(each.result == "fail" or each.is_untried for each in outcomes):
        return outcomes
    return [Outcome("pass", words, cause="pass"), *outcomes]


def find_requirement(name: str | None) -> Requirement | None:
    """Return the requirement of A2A 1.0 or 0.3 that has this id."""
    return requirements().get(name) or v0_3.requirements().get(name) if name else None


@dataclass
class Verdict:
    """All the outcomes of `check`, in one row for each cause. A row's first speaks for it."""

    masked: Callable[[str], str]
    rows: dict[Hashable, list[Outcome]] = field(default_factory=dict)
    messages_sent: int = 0
    incomplete: str | None = None
    """The first reason why there is no verdict, though nothing may have failed."""

    def add(self, check: str, *outcomes: Outcome, binding: str | None = None) -> None:
        for outcome in outcomes:
            outcome = outcome._replace(check=check, binding=binding)
            self.rows.setdefault(outcome.identity, []).append(outcome)
            if outcome.is_untried and not self.incomplete:
                where = f"{check} on {binding}" if binding else check
                self.incomplete = self.masked(f"{where}: {outcome.message}")

    @property
    def has_failed(self) -> bool:
        """Whether there is a failure that is not a known one."""
        return any(row[0].result == "fail" and not row[0].known for row in self.rows.values())

    def apply_known(self, known: Mapping[tuple[str, str], str], bindings: Sequence[str]) -> None:
        """Mark the known failures, and fail each that has gone.

        `known` has each reason, by the id of a check or requirement and a binding. `bindings` are
        those that the user let us check: on another, an entry may still fail.
        """
        met = {(name, binding) for name, binding in known if binding not in bindings}
        for row in (row for row in self.rows.values() if row[0].result == "fail"):
            matches = [[entry for entry in known if one.is_named_by(*entry)] for one in row]
            met.update(*matches)
            if all(matches):
                row[0] = row[0]._replace(known=known[matches[0][0]])
        failed = {name for name, _ in met}
        passes = [one for row in self.rows.values() for one in row if one.result == "pass"]
        # A listed check has gone if it passed; a requirement, if a whole verdict never broke it.
        for name, binding in (entry for entry in known if entry not in met):
            gone = Outcome("fail", f"{code(name)} is listed as a known failure, and did not fail")
            if not find_requirement(name):
                for one in (one for one in passes if one.is_named_by(name, binding)):
                    self.add("known-failures", gone, binding=one.binding)
            elif not (name in failed or self.incomplete) and binding in (p.binding for p in passes):
                self.add("known-failures", gone)

    def as_json(self) -> dict[str, Json]:
        """Return the report. It counts every row, and lists only the first few of each result."""
        order = _distinct(row[0].check for row in self.rows.values())
        counts: Counter[tuple[Result, bool]] = Counter()
        checks = []
        for row in sorted(self.rows.values(), key=lambda row: order.index(row[0].check)):
            counts[kind := (row[0].result, bool(row[0].known))] += 1
            if counts[kind] <= MOST_OF_A_RESULT:
                checks.append(self._row_as_json(row))
        return {
            "format": 1,
            "checks": checks,
            "summary": {result: counts[result, False] + counts[result, True] for result in RESULTS},
            "known_failures": counts["fail", True],
            "messages_sent": self.messages_sent,
            "incomplete": self.incomplete,
        }

    def _row_as_json(self, row: list[Outcome]) -> dict[str, Json]:
        first, broken = row[0], _distinct(one.requirement for one in row)
        return {
            "name": first.check,
            **first.as_json(self.masked),
            "bindings": _distinct(one.binding for one in row),
            "also_in": _distinct(one.check for one in row)[1:],
            "also_breaks": [name for name in broken if name != first.requirement],
            "known": first.known,
            "untried": first.is_untried,
        }


def _distinct(names: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, names)))
