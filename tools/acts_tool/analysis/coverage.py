"""Which of A2A's requirements a corpus tests, and its stated reasons for leaving others out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from acts_tool.analysis.checked import Audit
from acts_tool.core.errors import ToolError
from acts_tool.core.source import Source
from acts_tool.core.values import Json, child, dict_at
from acts_tool.core.wording import code
from acts_tool.language.content import read_document
from acts_tool.protocol import requirements as stated
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.requirements import Requirement, requirements, tagged

NOTES = "coverage-notes.yaml"
FORMAT = 1


class Note(NamedTuple):
    """Why no test can see a requirement: the kind of reason, and a sentence."""

    reason: str
    note: str


class Notes(NamedTuple):
    """The reasons why some requirements have no test."""

    requirements: Mapping[str, Note] = {}
    sections: Mapping[str, Note] = {}
    """By number. Each stands for the MUSTs of the section's own text."""

    def on(self, requirement: Requirement) -> Note | None:
        """Return the reason for a requirement: its own, or else its section's."""
        of_section = self.sections.get(requirement.section) if requirement.level == "must" else None
        return self.requirements.get(requirement.id, of_section)


class Covered(NamedTuple):
    """A requirement and its tests. A repeat shares all but `requirement` with its original."""

    requirement: Requirement
    tests: list[str]
    """The ids of the tests whose tags name it."""
    note: Note | None
    cited_by: list[str]
    """The ids of the tests that cite its section and name no requirement."""
    checked_by: list[str]
    """The ids of the tests that would fail an agent that breaks it, by A2A's rules."""
    claimed_by: list[str]
    """The ids of the tests that name it, where the rules cannot tell whether they check it."""

    @property
    def status(self) -> str:
        """`tested`, `claimed`, `not-server`, `explained` or `untested`."""
        if self.checked_by or self.claimed_by:
            return "tested" if self.checked_by else "claimed"
        if self.requirement.binds != "server":
            return "not-server"
        return "explained" if self.note else "untested"

    @property
    def is_counted(self) -> bool:
        """Whether an agent can break it, it repeats no other, and it is no draft."""
        each = self.requirement
        is_own = not (each.same_as or each.is_draft)
        return each.binds == "server" and each.level != "may" and is_own

    def as_json(self) -> Json:
        keys = ("id", "section", "level", "binds", "summary", "implied", "same_as")
        reason, note = self.note or (None, None)
        return {key: getattr(self.requirement, key) for key in keys} | {
            "draft": self.requirement.is_draft,
            "tests": self.tests,
            "checked_by": self.checked_by,
            "claimed_by": self.claimed_by,
            "status": self.status,
            "reason": reason,
            "note": note,
            "cited_by": self.cited_by,
        }


class Tally(NamedTuple):
    """How many requirements of one level have each status."""

    level: str
    implied: bool
    total: int
    tested: int
    explained: int
    untested: int
    claimed: int


def coverage(audits: Iterable[Audit], notes: Notes) -> list[Covered]:
    """Return each requirement with its tests, in the order of the specification.

    A test of the next version counts only for what its draft adds, which is then listed too.
    """
    naming, citing, checking, claiming = (defaultdict[str, list[str]](list) for _ in range(4))
    listed = requirements()
    for audit in audits:
        test, own, is_current = audit.test, audit.checked, audit.test.runs_at(FIRST_VERSION)
        listed = listed if is_current else stated.every_requirement()
        named = dict.fromkeys(each.original.id for each in tagged(test.tags, test.version))
        claimed = (n for n in named if n not in own and audit.verdict(n).result == "unknown")
        for found, names in ((naming, named), (checking, own), (claiming, claimed)):
            for name in (name for name in names if is_current == (name in requirements())):
                found[name].append(test.id)
        if is_current and not named and (section := test.cited_section):
            citing[section.number].append(test.id)
    covered = []
    for each in listed.values():
        first, name = each.original, each.original.id
        note, cited_by = (None, []) if each.is_draft else (notes.on(first), citing[first.section])
        covered.append(Covered(each, naming[name], note, cited_by, checking[name], claiming[name]))
    return covered


def tallies(covered: Iterable[Covered]) -> list[Tally]:
    """Return the totals for MUSTs with the keyword, for implied MUSTs, and for SHOULDs."""
    statuses = defaultdict(list)
    for each in covered:
        if each.is_counted:
            level, implied = each.requirement.level, each.requirement.implied
            statuses[level, implied and level == "must"].append(each.status)
    return [
        Tally(*group, len(found), *map(found.count, ("tested", "explained", "untested", "claimed")))
        for group, found in sorted(statuses.items())
    ]


def read_notes(source: Source, folder: Path) -> Notes:
    """Return the reasons in a corpus's `coverage-notes.yaml`, if it has one."""
    path = folder / NOTES
    if not source.is_file(path):
        return Notes()
    document, name = read_document(source, path), source.display(path)
    if document.root is None and document.diagnostics:
        first = document.diagnostics[0]
        raise ToolError(f"{name}:{document.position(first.span.start)[0]}: {first.message}")
    has_map = any(isinstance(child(document.data, key), dict) for key in Notes._fields)
    if child(document.data, "format") != FORMAT or not has_map:
        raise ToolError(f"{name} needs `format: {FORMAT}` and a map `requirements` or `sections`")

    def note(key: str, entry: Json) -> Note:
        reason, text = child(entry, "reason"), child(entry, "note")
        if not (isinstance(reason, str) and isinstance(text, str)):
            raise ToolError(f"{name}: {code(key)} needs a `reason` and a `note`, as text")
        return Note(reason, text)

    model, by_id, by_number = built_in_model(), {}, {}
    for key, entry in dict_at(document.data, "requirements").items():
        if key not in requirements():
            raise ToolError(f"{name}: {stated.unknown_requirement(key)}")
        by_id[requirements()[key].original.id] = note(key, entry)
    for key, entry in dict_at(document.data, "sections").items():
        if (section := model.sections.find(key)) is None:
            raise ToolError(f"{name}: A2A {model.ref} has no section {code(key)}")
        by_number[section.number] = note(key, entry)
    return Notes(by_id, by_number)
