"""What a corpus covers: A2A's requirements and sections, its operations, errors and behaviours."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from acts_tool.analysis.coverage import Covered, Notes, Tally, cited_section, coverage, tallies
from acts_tool.language.behaviors import BEHAVIORS
from acts_tool.language.model import Test
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.operations import FIRST_VERSION, OPERATIONS, TRANSPORTS
from acts_tool.protocol.prose import ERRORS
from acts_tool.protocol.sections import Section
from acts_tool.publish.catalogue.citations import Citation, cite
from acts_tool.publish.catalogue.entries import Entry


@dataclass(frozen=True)
class SectionCoverage:
    section: Citation | None
    chapter: str
    musts: int
    status: str
    """`cited`, `explained` or `gap`."""
    tests: list[str]
    reason: str | None
    note: str | None


@dataclass(frozen=True)
class ErrorCoverage:
    name: str
    code: int
    grpc: str | None
    http: int | None
    since: str
    tests: list[str]


@dataclass(frozen=True)
class BehaviorCoverage:
    name: str
    meaning: str | None
    """None if it is not a standard behaviour."""
    tests: list[str]


@dataclass(frozen=True)
class Coverage:
    """Only `behaviors` counts a broken test."""

    requirements: list[Covered]
    summary: list[Tally]
    sections: list[SectionCoverage]
    uncited: list[str]
    """The tests whose `spec_ref` is missing, or names no section."""
    other_versions: list[str]
    """The tests that do not run at A2A 1.0, and so count for none of its requirements."""
    operations: dict[str, dict[str, int]]
    """How many tests have each operation on each binding."""
    errors: list[ErrorCoverage]
    behaviors: list[BehaviorCoverage]


def coverage_of(entries: dict[Test, Entry], notes: Notes) -> Coverage:
    sound = {test: entry for test, entry in entries.items() if not entry.broken}
    current = dict.fromkeys(test for test in sound if test.runs_at(FIRST_VERSION))
    covered = coverage(current, notes)
    cited = _by_name((found.anchor, test) for test in current if (found := cited_section(test)))
    errors = _by_name((name, test) for test, entry in sound.items() for name in entry.errors)
    behaviors = _by_name((name, test) for test in entries for name in dict.fromkeys(test.behaviors))
    used = Counter((o, b) for e in sound.values() for o in e.operations for b in e.transports)
    return Coverage(
        requirements=covered,
        summary=tallies(covered),
        sections=[
            _section(section, cited[section.anchor], notes)
            for section in built_in_model().sections.all
            if section.must
        ],
        uncited=[entry.id for entry in entries.values() if not entry.section],
        other_versions=[test.id for test in entries if not test.runs_at(FIRST_VERSION)],
        operations={
            name: {binding: used[name, binding] for binding in TRANSPORTS}
            for name in dict.fromkeys([*OPERATIONS, *sorted(name for name, _ in used)])
        },
        errors=[ErrorCoverage(*error, errors[name]) for name, error in ERRORS.items()],
        behaviors=[BehaviorCoverage(n, BEHAVIORS.get(n), behaviors[n]) for n in sorted(behaviors)],
    )


def _by_name(pairs: Iterable[tuple[str, Test]]) -> defaultdict[str, list[str]]:
    ids = defaultdict(list)
    for name, test in pairs:
        ids[name].append(test.id)
    return ids


def _section(section: Section, tests: list[str], notes: Notes) -> SectionCoverage:
    number = section.number.partition(".")[0]
    chapter = built_in_model().sections.find(number)
    title = str(chapter) if chapter else f"Appendix {number}"
    reason, note = notes.sections.get(section.number, (None, None))
    status = "cited" if tests else "explained" if note else "gap"
    return SectionCoverage(cite(section.anchor), title, section.must, status, tests, reason, note)
