"""Which of A2A's requirements a corpus tests, and its stated reasons for leaving others out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from acts_tool.core.errors import ToolError
from acts_tool.core.source import Source
from acts_tool.core.values import Json, child
from acts_tool.core.wording import code
from acts_tool.language.model import Test
from acts_tool.language.read import read_document
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.requirements import Requirement, requirements, tagged, unknown_requirement
from acts_tool.protocol.sections import Section

NOTES = "coverage-notes.yaml"
FORMAT = 1


class Note(NamedTuple):
    """Why no test can see a requirement: the kind of reason, and a sentence."""

    reason: str
    note: str


@dataclass(frozen=True)
class Notes:
    requirements: Mapping[str, Note] = field(default_factory=dict)
    sections: Mapping[str, Note] = field(default_factory=dict)
    """By number. Each stands for the MUSTs of the section's own text."""

    def on(self, requirement: Requirement) -> Note | None:
        of_section = self.sections.get(requirement.section) if requirement.level == "must" else None
        return self.requirements.get(requirement.id, of_section)


@dataclass(frozen=True)
class Covered:
    """A repeat shares all but `requirement` with its original."""

    requirement: Requirement
    tests: list[str]
    """The ids of those whose tags name it."""
    note: Note | None
    cited_by: list[str]
    """The ids of the tests that cite its section and name no requirement."""

    @property
    def status(self) -> str:
        if self.tests:
            return "tested"
        if self.requirement.binds != "server":
            return "not-server"
        return "explained" if self.note else "untested"

    @property
    def is_counted(self) -> bool:
        """Whether an agent can break it, and it repeats no other."""
        each = self.requirement
        return each.binds == "server" and each.level != "may" and not each.same_as

    def as_json(self) -> Json:
        keys = ("id", "section", "level", "binds", "summary", "implied", "same_as")
        reason, note = self.note or (None, None)
        return {key: getattr(self.requirement, key) for key in keys} | {
            "tests": self.tests,
            "status": self.status,
            "reason": reason,
            "note": note,
            "cited_by": self.cited_by,
        }


class Tally(NamedTuple):
    level: str
    implied: bool
    total: int
    tested: int
    explained: int
    untested: int


def cited_section(test: Test) -> Section | None:
    """In A2A v1.0.1, whose sections the requirements have."""
    return built_in_model().sections.find(test.spec_ref or "")


def coverage(tests: Iterable[Test], notes: Notes) -> list[Covered]:
    """Every requirement, in the order of the specification. They are those of A2A 1.0."""
    naming: dict[str, dict[str, None]] = defaultdict(dict)
    citing = defaultdict(list)
    for test in (test for test in tests if test.runs_at(FIRST_VERSION)):
        named = tagged(test.tags)
        for requirement in named:
            naming[requirement.original.id][test.id] = None
        if not named and (section := cited_section(test)):
            citing[section.number].append(test.id)
    return [
        Covered(each, list(naming[first.id]), notes.on(first), citing[first.section])
        for each in requirements().values()
        for first in [each.original]
    ]


def tallies(covered: Iterable[Covered]) -> list[Tally]:
    """Of those that count: MUSTs with the keyword, implied ones, and SHOULDs."""
    statuses = defaultdict(list)
    for each in covered:
        if each.is_counted:
            level, implied = each.requirement.level, each.requirement.implied
            statuses[level, implied and level == "must"].append(each.status)
    return [
        Tally(*group, len(found), *map(found.count, ("tested", "explained", "untested")))
        for group, found in sorted(statuses.items())
    ]


def read_notes(source: Source, folder: Path) -> Notes:
    path = folder / NOTES
    if not source.is_file(path):
        return Notes()
    document, name = read_document(source, path), source.display(path)
    if document.root is None and document.diagnostics:
        first = document.diagnostics[0]
        raise ToolError(f"{name}:{document.position(first.span.start)[0]}: {first.message}")
    maps = {key: child(document.data, key) for key in ("requirements", "sections")}
    written = {key: value for key, value in maps.items() if isinstance(value, dict)}
    if child(document.data, "format") != FORMAT or not written:
        raise ToolError(f"{name} needs `format: {FORMAT}` and a map `requirements` or `sections`")

    def note(key: str, entry: Json) -> Note:
        reason, text = child(entry, "reason"), child(entry, "note")
        if not (isinstance(reason, str) and isinstance(text, str)):
            raise ToolError(f"{name}: {code(key)} needs a `reason` and a `note`, as text")
        return Note(reason, text)

    model, by_id, by_number = built_in_model(), {}, {}
    for key, entry in written.get("requirements", {}).items():
        if key not in requirements():
            raise ToolError(f"{name}: {unknown_requirement(key)}")
        by_id[requirements()[key].original.id] = note(key, entry)
    for key, entry in written.get("sections", {}).items():
        if (section := model.sections.find(key)) is None:
            raise ToolError(f"{name}: A2A {model.ref} has no section {code(key)}")
        by_number[section.number] = note(key, entry)
    return Notes(by_id, by_number)
