"""Collect what `check` found into a short list, in which each fault stands once."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.values import Json, dotted
from acts_tool.core.wording import code
from acts_tool.live.check.a2ui import A2UI
from acts_tool.protocol import v0_3
from acts_tool.protocol.requirements import Requirement, requirements
from acts_tool.protocol.statements import Violation

Result: TypeAlias = Literal["pass", "fail", "warn", "skip"]
RESULTS: tuple[Result, ...] = ("pass", "fail", "warn", "skip")

MOST_OF_A_RESULT = 50

_Entry: TypeAlias = tuple[str, str]
"""A known failure: the id of a check or of a requirement, and a binding."""


class Outcome(NamedTuple):
    """One finding of a check."""

    result: Result
    message: str
    requirement: str | None = None
    path: str | None = None
    """The place in the card or the reply."""
    exchange: Sequence[str] = ()
    cause: Hashable = None
    """A key that is equal whenever this fault recurs. By default, the message."""
    is_untried: bool = False
    """Whether something that was due could not be checked, so that there is no verdict."""

    @property
    def identity(self) -> Hashable:
        """A key that two outcomes share if they are to be listed as one."""
        return self.result, self.cause or self.message


def untried(message: str, cause: Hashable = None, result: Result = "warn") -> Outcome:
    """Return the outcome of a check that could not be made."""
    return Outcome(result, message, cause=cause, is_untried=True)


def from_violation(found: Violation) -> Outcome:
    """Return the outcome for a violation that the judge has graded."""
    result: Result = "warn" if found.is_warning else "fail"
    path = dotted(found.path) or None
    return Outcome(result, found.message, found.requirement, path, cause=found.cause)


def from_diagnostic(found: Diagnostic) -> Outcome:
    """Return the outcome for a diagnostic of a card or an extension. An error fails."""
    message = f"{found.message}; {found.help}" if found.help else found.message
    result: Result = "fail" if found.severity == "error" else "warn"
    path = dotted(found.path) or None
    return Outcome(result, message, found.requirement, path, cause=(found.path, found.message))


def card_outcomes(diagnostics: list[Diagnostic]) -> list[Outcome]:
    """Return the outcomes for a card's errors and warnings. One that breaks no MUST only warns."""
    outcomes = []
    for found in diagnostics:
        broken = find_requirement(found.requirement)
        is_must = broken.level == "must" if broken else found.rule is A2UI
        if found.severity != "note":
            outcome = from_diagnostic(found)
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


class Sighting(NamedTuple):
    """Where an outcome was seen."""

    check: str
    requirement: str | None
    binding: str | None

    def is_named_by(self, name: str, binding: str) -> bool:
        """Tell whether a known failure with this id and binding is about this sighting."""
        return name in (self.check, self.requirement) and self.binding in (None, binding)


@dataclass
class Row:
    """The first outcome with some cause, and each place where that cause was seen."""

    outcome: Outcome
    sightings: list[Sighting] = field(default_factory=list)
    known: str | None = None
    """The user's reason, if this is a known failure."""

    @property
    def name(self) -> str:
        """The check that first saw it."""
        return self.sightings[0].check

    def as_json(self, masked: Callable[[str], str]) -> dict[str, Json]:
        """Return the row's entry in the report, with the credentials masked."""
        checks = _distinct(one.check for one in self.sightings)
        broken = _distinct(one.requirement for one in self.sightings)
        return {
            "name": self.name,
            **outcome_json(self.outcome, masked),
            "bindings": _distinct(one.binding for one in self.sightings),
            "also_in": checks[1:],
            "also_breaks": [name for name in broken if name != self.outcome.requirement],
            "known": self.known,
            "untried": self.outcome.is_untried,
        }


@dataclass
class Verdict:
    """All the outcomes of `check`, grouped by cause."""

    masked: Callable[[str], str]
    rows: dict[Hashable, Row] = field(default_factory=dict)
    messages_sent: int = 0
    incomplete: str | None = None
    """The first reason why there is no verdict, though nothing may have failed."""

    def add(self, name: str, outcome: Outcome, binding: str | None = None) -> None:
        """Record an outcome of the check `name`."""
        is_fault = outcome.result in ("fail", "warn")
        key = outcome.identity if is_fault else (name, outcome.identity)
        row = self.rows.setdefault(key, Row(outcome))
        if (sighting := Sighting(name, outcome.requirement, binding)) not in row.sightings:
            row.sightings.append(sighting)
        if outcome.is_untried and not self.incomplete:
            where = f"{name} on {binding}" if binding else name
            self.incomplete = self.masked(f"{where}: {outcome.message}")

    @property
    def has_failed(self) -> bool:
        """Whether there is a failure that is not a known one."""
        return any(row.outcome.result == "fail" and not row.known for row in self.rows.values())

    def apply_known_failures(self, known: Mapping[_Entry, str], bindings: Sequence[str]) -> None:
        """Mark the known failures, and fail each that has gone.

        `known` has the reason for each entry. `bindings` are those that the user let us check.
        """
        met: set[_Entry] = set()
        for row in (row for row in self.rows.values() if row.outcome.result == "fail"):
            matches = [[key for key in known if one.is_named_by(*key)] for one in row.sightings]
            met.update(*matches)
            row.known = known[matches[0][0]] if all(matches) else None
        met.update(key for key in known if key[1] not in bindings)  # it may still fail there
        for name, binding in list(self._gone(known, met)):
            message = f"{code(name)} is listed as a known failure, and did not fail"
            self.add("known-failures", Outcome("fail", message), binding)

    def _gone(self, known: Iterable[_Entry], met: set[_Entry]) -> Iterator[tuple[str, str | None]]:
        """Yield the listed checks that passed, and the listed requirements that nothing broke."""
        passes = [row for row in self.rows.values() if row.outcome.result == "pass"]
        passed = [sighting for row in passes for sighting in row.sightings]
        failed = {name for name, _ in met}
        for name, binding in (key for key in known if key not in met):
            if not find_requirement(name):
                yield from ((name, one.binding) for one in passed if one.is_named_by(name, binding))
            elif not (name in failed or self.incomplete) and binding in (p.binding for p in passed):
                yield name, None

    def as_json(self) -> dict[str, Json]:
        """Return the report. It counts every row, and lists only the first of each result."""
        order = _distinct(row.name for row in self.rows.values())
        counts: Counter[tuple[Result, bool]] = Counter()
        checks = []
        for row in sorted(self.rows.values(), key=lambda row: order.index(row.name)):
            counts[kind := (row.outcome.result, bool(row.known))] += 1
            if counts[kind] <= MOST_OF_A_RESULT:
                checks.append(row.as_json(self.masked))
        summary = {result: counts[result, False] + counts[result, True] for result in RESULTS}
        return {
            "format": 1,
            "checks": checks,
            "summary": summary,
            "known_failures": counts["fail", True],
            "messages_sent": self.messages_sent,
            "incomplete": self.incomplete,
        }


def _distinct(names: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, names)))


def outcome_json(outcome: Outcome, masked: Callable[[str], str]) -> dict[str, Json]:
    """Return an outcome as JSON, with the credentials masked."""
    requirement = find_requirement(outcome.requirement)
    return {
        "result": outcome.result,
        "message": masked(outcome.message),
        "requirement": requirement and requirement.id,
        "section": requirement and requirement.section,
        "path": outcome.path and masked(outcome.path),
        "exchange": list(outcome.exchange),
    }
