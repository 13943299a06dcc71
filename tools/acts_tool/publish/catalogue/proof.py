"""The output of `acts-tool prove --format json`, read for the catalogue."""

from dataclasses import dataclass
from pathlib import Path

from acts_tool.core.errors import ToolError
from acts_tool.core.schemas import read_json
from acts_tool.core.source.disk import Disk
from acts_tool.core.values import Json, child
from acts_tool.publish.catalogue.citations import Citation, cite

FORMAT = 1


@dataclass(frozen=True)
class FaultEntry:
    name: str
    summary: str
    section: Citation | None
    caught_by: list[str]
    caught_on_subject_by: list[str]
    """Those of `caught_by` that are about the rule which the fault breaks."""
    requirements: list[str]
    report: str | None
    """Where someone reported it of a real agent."""


@dataclass(frozen=True)
class SubjectEntry:
    """The faults of one test's own requirements or section, and the others that it catches."""

    id: str
    catches: list[str]
    misses: list[str]
    incidental: list[str]


@dataclass(frozen=True)
class VariantEntry:
    name: str
    summary: str
    section: Citation | None
    fails: list[str]
    """The MUST tests that fail on it."""
    fails_optional: list[str]


@dataclass(frozen=True)
class StoredProof:
    """A proof from release 0.1.0 has no subjects and no variants."""

    corpus_digest: str
    faults: list[FaultEntry]
    uncaught: list[str]
    idle_tests: list[str]
    tests: int | None
    """How many were tried, if the file says."""
    subjects: list[SubjectEntry]
    unproven: list[str]
    variants: list[VariantEntry]


def read_proof(path: Path) -> StoredProof:
    data = read_json(Disk(), path)
    written, tried = child(data, "format"), child(data, "tests")
    if isinstance(written, int) and written != FORMAT:
        raise ToolError(f"{path} has format {written}, and this acts-tool reads {FORMAT}")
    try:
        return StoredProof(
            corpus_digest=_text(data["corpus_digest"]),
            faults=list(map(_fault, data["faults"])),
            uncaught=_texts(data["uncaught"]),
            idle_tests=_texts(data["idle_tests"]),
            tests=tried if isinstance(tried, int) else None,
            subjects=list(map(_subject, data.get("subjects", ()))),
            unproven=_texts(data.get("unproven", [])),
            variants=list(map(_variant, data.get("variants", ()))),
        )
    except (KeyError, TypeError) as error:
        raise ToolError(f"{path} is not the output of `acts-tool prove --format json`") from error


def _about(entry: Json) -> tuple[str, str, Citation | None]:
    return _text(entry["name"]), _text(entry["summary"]), cite(_text(entry["section"]))


def _fault(entry: Json) -> FaultEntry:
    return FaultEntry(
        *_about(entry),
        caught_by=_texts(entry["caught_by"]),
        caught_on_subject_by=_texts(entry.get("caught_on_subject_by", [])),
        requirements=_texts(entry.get("requirements", [])),
        report=_text(entry.get("report") or "") or None,
    )


def _subject(entry: Json) -> SubjectEntry:
    faults = (_texts(entry[key]) for key in ("catches", "misses", "incidental"))
    return SubjectEntry(_text(entry["id"]), *faults)


def _variant(entry: Json) -> VariantEntry:
    optional = _texts(entry.get("fails_optional", []))
    return VariantEntry(*_about(entry), _texts(entry["fails"]), optional)


def _text(value: Json) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _texts(value: Json) -> list[str]:
    if not isinstance(value, list):
        raise TypeError
    return list(map(_text, value))
