"""What a corpus covers: A2A's requirements and sections, its operations, errors and behaviours."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from acts_tool.analysis.checked import Audit
from acts_tool.analysis.coverage import Notes, coverage, tallies
from acts_tool.core.values import Json
from acts_tool.language.behaviors import BEHAVIORS
from acts_tool.language.model import Test
from acts_tool.protocol.model import Section, built_in_model
from acts_tool.protocol.operations import FIRST_VERSION, OPERATIONS, TRANSPORTS
from acts_tool.protocol.prose import ERRORS
from acts_tool.publish.catalogue.entries import Entry, cite, plain


class Coverage:
    """The content of the coverage page. A broken test counts only under `behaviors`."""

    def __init__(self, entries: dict[Test, Entry], audits: dict[Test, Audit], notes: Notes) -> None:
        """`notes` has the corpus's reasons for leaving things out."""
        sound = {test: entry for test, entry in entries.items() if not entry.broken}
        current = dict.fromkeys(test for test in sound if test.runs_at(FIRST_VERSION))
        others = [test for test in entries if test not in current]
        self.requirements = coverage((audits[test] for test in sound), notes)
        self.summary = tallies(self.requirements)
        cited, also_cited = (
            _ids_by_name((found.anchor, test) for test in tests if (found := test.cited_section))
            for tests in (current, others)
        )
        self.sections = [
            SectionCoverage(section, cited[section.anchor], also_cited[section.anchor], notes)
            for section in built_in_model().sections.all
            if section.must
        ]
        self.uncited = [entry.id for entry in entries.values() if not entry.section]
        """The tests whose `spec_ref` is missing, or names no section."""
        self.other_versions = [test.id for test in entries if not test.runs_at(FIRST_VERSION)]
        """The tests that do not run at A2A 1.0, and so count only for what the draft adds."""
        about = ((r.id, t) for t in others for r in entries[t].requirements + entries[t].checks)
        self.not_counted = _ids_by_name(about)
        """For each requirement, the broken tests and those of other versions that are about it."""
        used = Counter((o, b) for e in sound.values() for o in e.operations for b in e.transports)
        self.operations = {
            name: {binding: used[name, binding] for binding in TRANSPORTS}
            for name in dict.fromkeys([*OPERATIONS, *sorted(name for name, _ in used)])
        }
        """How many tests have each operation on each binding."""
        expecting, broken = (
            _ids_by_name((name, test) for test in tests for name in entries[test].errors)
            for tests in (sound, entries.keys() - sound)
        )
        self.errors = [
            {key: getattr(error, key) for key in ("name", "code", "grpc", "http", "since")}
            | {"tests": expecting[name], "not_counted": sorted(broken[name])}
            for name, error in ERRORS.items()
        ]
        needing = _ids_by_name((name, test) for test in entries for name in test.behaviors)
        self.behaviors = [
            {"name": name, "meaning": BEHAVIORS.get(name), "tests": needing[name]}
            for name in sorted(needing)
        ]
        """A behaviour that is not standard has no `meaning`."""

    def as_json(self) -> Json:
        requirements = [each.as_json() for each in self.requirements]
        summary = [each._asdict() for each in self.summary]
        return plain(vars(self) | {"requirements": requirements, "summary": summary})


class SectionCoverage:
    """A section of A2A that holds a MUST, and the tests that cite it."""

    def __init__(self, section: Section, tests: list[str], others: list[str], notes: Notes) -> None:
        number = section.number.partition(".")[0]
        self.section = cite(section.anchor)
        self.chapter = str(built_in_model().sections.find(number) or f"Appendix {number}")
        self.musts = section.must
        reason, note = notes.sections.get(section.number, (None, None))
        self.status = "cited" if tests else "explained" if note else "gap"
        self.tests = tests
        self.not_counted = others
        """The tests that cite it too, but are broken or for another version."""
        self.reason, self.note = reason, note


def _ids_by_name(pairs: Iterable[tuple[str, Test]]) -> defaultdict[str, list[str]]:
    ids = defaultdict(list)
    for name, test in dict.fromkeys(pairs):
        ids[name].append(test.id)
    return ids
