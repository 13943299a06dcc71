"""The output of `acts-tool prove --format json`, read for the catalogue."""

from dataclasses import dataclass
from pathlib import Path

from acts_tool.catalogue.entries import SectionEntry
from acts_tool.errors import ToolError
from acts_tool.protocol.model import built_in_model
from acts_tool.schemas import read_json
from acts_tool.source.disk import Disk
from acts_tool.values import Json, child

FORMAT = 1


@dataclass(frozen=True)
class FaultEntry:
    name: str
    summary: str
    section: SectionEntry | None
    caught_by: list[str]


@dataclass(frozen=True)
class Proof:
    corpus_digest: str
    faults: list[FaultEntry]
    uncaught: list[str]
    idle_tests: list[str]
    tests: int | None
    """How many were tried, if the file says."""


def read_proof(path: Path) -> Proof:
    data = read_json(Disk(), path)
    written = child(data, "format")
    if isinstance(written, int) and written != FORMAT:
        raise ToolError(f"{path} has format {written}, and this acts-tool reads {FORMAT}")
    try:
        faults = [
            FaultEntry(
                _text(fault["name"]),
                _text(fault["summary"]),
                _section(_text(fault["section"])),
                _texts(fault["caught_by"]),
            )
            for fault in data["faults"]
        ]
        digest, tried = _text(data["corpus_digest"]), data.get("tests")
        uncaught, idle = _texts(data["uncaught"]), _texts(data["idle_tests"])
        return Proof(digest, faults, uncaught, idle, tried if isinstance(tried, int) else None)
    except (KeyError, TypeError) as error:
        raise ToolError(f"{path} is not the output of `acts-tool prove --format json`") from error


def _section(number: str) -> SectionEntry | None:
    section = built_in_model().sections.find(number)
    return SectionEntry.of(section) if section else None


def _text(value: Json) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _texts(value: Json) -> list[str]:
    if not isinstance(value, list):
        raise TypeError
    return list(map(_text, value))
