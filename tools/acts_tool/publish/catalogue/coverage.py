"""What a corpus covers: A2A's requirements and sections, its operations, errors and behaviours."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from acts_tool.analysis.checked import Audit
from acts_tool.analysis.coverage import Covered, Notes, Tally, cited_section, coverage, tallies
from acts_tool.language.behaviors import BEHAVIORS
from acts_tool.language.model import Test
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.operations import FIRST_VERSION, OPERATIONS, TRANSPORTS
from acts_tool.protocol.prose import ERRORS
from acts_tool.protocol.sections import Section
from acts_tool.publish.catalogue.entries import Citation, Entry, cite


@dataclass(frozen=True)
class SectionCoverage:
    """A section of A2A that holds a MUST, and the tests that cite it."""

    section: Citation | None
    chapter: str
    musts: int
    status: str
    """`cited`, `explained` or `gap`."""
    tests: list[str]
    not_counted: list[str]
    """The tests that cite it too, but are broken or for another version."""
    reason: str | None
    note: str | None


@dataclass(frozen=True)
class ErrorCoverage:
    """One of A2A's errors, and the tests that expect it."""

    name: str
    code: int
    grpc: str | None
    http: int | None
    since: str
    tests: list[str]
    not_counted: list[str]
    """The broken tests that expect it."""


@dataclass(frozen=True)
class BehaviorCoverage:
    """A scripted behaviour, and the tests that need it."""

    name: str
    meaning: str | None
    """None if it is not a standard behaviour."""
    tests: list[str]


@dataclass(frozen=True)
class Coverage:
    """The content of the coverage page. A broken test counts only under `behaviors`."""

    requirements: list[Covered]
    summary: list[Tally]
    sections: list[SectionCoverage]
    uncited: list[str]
    """The tests whose `spec_ref` is missing, or names no section."""
    other_versions: list[str]
    """The tests that do not run at A2A 1.0, and so count only for what the draft adds."""
    not_counted: dict[str, list[str]]
    """For each requirement, the broken tests and those of other versions that name or check it."""
    operations: dict[str, dict[str, int]]
    """How many tests have each operation on each binding."""
    errors: list[ErrorCoverage]
    behaviors: list[BehaviorCoverage]


def coverage_of(entries: dict[Test, Entry], audits: dict[Test, Audit], notes: Notes) -> Coverage:
    """Work out what the tests cover, given the corpus's reasons for leaving things out."""
    sound = {test: entry for test, entry in entries.items() if not entry.broken}
    current = dict.fromkeys(test for test in sound if test.runs_at(FIRST_VERSION))
    covered = coverage((audits[test] for test in sound), notes)
    others = [test for test in entries if test not in current]
    cited, also_cited = (
        _by_name((found.anchor, test) for test in tests if (found := cited_section(test)))
        for tests in (current, others)
    )
    errors, also_expected = (
        _by_name((name, test) for test in tests for name in entries[test].errors)
        for tests in (sound, entries.keys() - sound)
    )
    behaviors = _by_name((name, test) for test in entries for name in dict.fromkeys(test.behaviors))
    used = Counter((o, b) for e in sound.values() for o in e.operations for b in e.transports)
    return Coverage(
        requirements=covered,
        summary=tallies(covered),
        sections=[
            _section(section, cited[section.anchor], also_cited[section.anchor], notes)
            for section in built_in_model().sections.all
            if section.must
        ],
        uncited=[entry.id for entry in entries.values() if not entry.section],
        other_versions=[test.id for test in entries if not test.runs_at(FIRST_VERSION)],
        not_counted=dict(
            _by_name(
                (r.id, t) for t in others for r in {*entries[t].requirements, *entries[t].checks}
            )
        ),
        operations={
            name: {binding: used[name, binding] for binding in TRANSPORTS}
            for name in dict.fromkeys([*OPERATIONS, *sorted(name for name, _ in used)])
        },
        errors=[
            ErrorCoverage(*error[:5], errors[name], sorted(also_expected[name]))
            for name, error in ERRORS.items()
        ],
        behaviors=[BehaviorCoverage(n, BEHAVIORS.get(n), behaviors[n]) for n in sorted(behaviors)],
    )


def _by_name(pairs: Iterable[tuple[str, Test]]) -> defaultdict[str, list[str]]:
    ids = defaultdict(list)
    for name, test in pairs:
        ids[name].append(test.id)
    return ids


def _section(
    section: Section, tests: list[str], others: list[str], notes: Notes
) -> SectionCoverage:
    number = section.number.partition(".")[0]
    chapter = built_in_model().sections.find(number)
    title = str(chapter) if chapter else f"Appendix {number}"
    reason, note = notes.sections.get(section.number, (None, None))
    status = "cited" if tests else "explained" if note else "gap"
    return SectionCoverage(
        cite(section.anchor), title, section.must, status, tests, others, reason, note
    )
