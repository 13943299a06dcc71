"""What a corpus covers: the specification's sections, operations, errors and behaviours."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from acts_tool.catalogue.entries import SectionEntry
from acts_tool.errors import ToolError
from acts_tool.language.calls import call_of
from acts_tool.language.filters import errors_of
from acts_tool.language.model import Test
from acts_tool.language.read import read_document
from acts_tool.language.vocabulary import BEHAVIORS, OPERATIONS, TRANSPORTS
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.prose import ERRORS
from acts_tool.protocol.sections import Section
from acts_tool.source import Source
from acts_tool.values import child
from acts_tool.wording import code

NOTES = "coverage-notes.yaml"
FORMAT = 1


class Note(NamedTuple):
    reason: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class SectionCoverage:
    section: SectionEntry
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
    sections: list[SectionCoverage]
    uncited: list[str]
    """The tests whose `spec_ref` is missing, or names no section."""
    operations: dict[str, dict[str, int]]
    """How many tests send each operation on each binding."""
    errors: list[ErrorCoverage]
    behaviors: list[BehaviorCoverage]


def read_notes(source: Source, folder: Path) -> dict[str, Note]:
    path = folder / NOTES
    if not source.is_file(path):
        return {}
    document, name = read_document(source, path), source.display(path)
    if document.root is None and document.diagnostics:
        remark = document.diagnostics[0]
        raise ToolError(f"{name}:{document.position(remark.span.start)[0]}: {remark.message}")
    written = child(document.data, "sections")
    if child(document.data, "format") != FORMAT or not isinstance(written, dict):
        raise ToolError(f"{name} needs `format: {FORMAT}` and a map `sections`")
    notes, model = {}, built_in_model()
    for key, entry in written.items():
        section, note = model.sections.find(key), Note(child(entry, "reason"), child(entry, "note"))
        if section is None:
            raise ToolError(f"{name}: A2A {model.ref} has no section {code(key)}")
        if not all(isinstance(text, str) for text in note):
            raise ToolError(f"{name}: section {code(key)} needs a `reason` and a `note`, as text")
        notes[section.anchor] = note
    return notes


def coverage_of(tests: list[Test], notes: dict[str, Note]) -> Coverage:
    sections = built_in_model().sections
    cited = _by_name(
        (section.anchor if (section := sections.find(test.data.get("spec_ref", ""))) else "", test)
        for test in tests
    )
    errors = _by_name((error.name, test) for test in tests for error in errors_of(test))
    behaviors = _by_name((name, test) for test in tests for name in dict.fromkeys(test.behaviors))
    sent = Counter(pair for test in tests for pair in _sent(test))
    return Coverage(
        sections=[
            _section(section, cited[section.anchor], notes.get(section.anchor, Note()))
            for section in sections.all
            if section.must
        ],
        uncited=cited[""],
        operations={
            name: {binding: sent[name, binding] for binding in TRANSPORTS}
            for name in dict.fromkeys([*OPERATIONS, *sorted(name for name, _ in sent)])
        },
        errors=[ErrorCoverage(*error, errors[name]) for name, error in ERRORS.items()],
        behaviors=[BehaviorCoverage(n, BEHAVIORS.get(n), behaviors[n]) for n in sorted(behaviors)],
    )


def _by_name(pairs: Iterable[tuple[str, Test]]) -> defaultdict[str, list[str]]:
    ids = defaultdict(list)
    for name, test in pairs:
        ids[name].append(test.id)
    return ids


def _section(section: Section, tests: list[str], note: Note) -> SectionCoverage:
    number = section.number.partition(".")[0]
    chapter = built_in_model().sections.find(number)
    status = "cited" if tests else "explained" if note.note else "gap"
    title = str(chapter) if chapter else f"Appendix {number}"
    return SectionCoverage(SectionEntry.of(section), title, section.must, status, tests, *note)


def _sent(test: Test) -> set[tuple[str, str]]:
    """A test with a raw step cannot run on gRPC."""
    is_raw = any(step.kind == "raw" for step in test.steps)
    bindings = [name for name in test.transports if not (is_raw and name == "grpc")]
    calls = [call_of(test, step) for step in test.steps]
    return {(c.operation, name) for c in calls if c.is_sent and c.operation for name in bindings}
