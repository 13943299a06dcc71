"""A diagnostic at its place in a file."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from acts_tool.core.diagnostics import Diagnostic, Span
from acts_tool.core.values import Json, KeyPath, child, dotted
from acts_tool.language.model import File, Test
from acts_tool.language.repaired_data import written_path


class Location(NamedTuple):
    file: File
    span: Span

    def __str__(self) -> str:
        line, column = self.file.document.position(self.span.start)
        return f"{self.file.name}:{line}:{column}"

    def as_json(self) -> Json:
        start, end = map(self.file.document.position, self.span)
        numbers = zip(("line", "column", "end_line", "end_column"), start + end, strict=True)
        return {"file": self.file.name, **dict(numbers)}


@dataclass(frozen=True, eq=False, kw_only=True)
class LocatedDiagnostic(Diagnostic):
    """Its `path` is as written, and the paths of its fix start at the document."""

    file: File
    test: Test | None = None
    related_locations: tuple[tuple[Location, str], ...] = ()

    __eq__, __hash__ = object.__eq__, object.__hash__

    @property
    def location(self) -> Location:
        return Location(self.file, self.span)

    @property
    def line(self) -> int:
        return self.file.document.position(self.span.start)[0]

    @property
    def column(self) -> int:
        return self.file.document.position(self.span.start)[1]

    @property
    def test_id(self) -> str | None:
        return (self.test.id or None) if self.test else None

    @property
    def notes(self) -> list[tuple[str, str]]:
        """What follows the message, each with its label."""
        notes = {"requirement": self.requirement, "help": self.help}
        return [(label, text) for label, text in notes.items() if text]

    @property
    def in_full(self) -> str:
        return "\n".join([self.message, *(f"{label}: {text}" for label, text in self.notes)])

    @property
    def identity(self) -> tuple[str, str, str]:
        """Rule, test (or else file) and key path: what stays the same when lines move."""
        value = self.test.written if self.test else self.file.document.data
        parts: list[str | int] = []
        for key in self.path:
            value = child(value, key)
            name = child(value, "id") if parts[-1:] in (["steps"], ["suites"]) else None
            parts.append(name if isinstance(name, str) else key)
        return self.rule.name, self.test_id or self.file.path.name, dotted(tuple(parts))

    @property
    def fix_safety(self) -> str | None:
        """None also in a file with a syntax error, which `--fix` leaves alone."""
        if self.fix is None or self.file.document.gaps:
            return None
        return "safe" if self.fix.safe else "unsafe"

    def as_json(self) -> Json:
        return {
            "rule": self.rule.name,
            "severity": self.severity,
            "message": self.message,
            "help": self.help or None,
            **self.location.as_json(),
            "test": self.test_id,
            "path": self.identity[2],
            "fix": self.fix_safety,
            "related": [{"message": text, **at.as_json()} for at, text in self.related_locations],
            "requirement": self.requirement,
        }


def distinct(diagnostics: list[LocatedDiagnostic]) -> list[LocatedDiagnostic]:
    """A slip under an anchor is found in every test that uses it, but is one slip."""
    return list({(d.file, d.span, d.message): d for d in reversed(diagnostics)}.values())[::-1]


def locate(
    diagnostic: Diagnostic, file: File, test: Test | None = None, *, written: bool = False
) -> LocatedDiagnostic:
    """The one routine that turns a key path into a span. The loader's paths are `written`."""
    prefix, moves, fix = test.at if test else (), (test or file).moves, diagnostic.fix

    def location(path: KeyPath) -> Location:
        return Location(file, file.document.span(prefix + written_path(path, moves)))

    path = diagnostic.path if written else written_path(diagnostic.path, moves)
    placed: dict[str, Any] = {
        "path": path,
        "span": file.document.span(prefix + path, key=diagnostic.on_key),
        "fix": fix and fix._replace(edits=tuple(edit.under(prefix) for edit in fix.edits)),
        "related_locations": tuple((location(at), text) for at, text in diagnostic.related),
    }
    return LocatedDiagnostic(**vars(diagnostic) | placed, file=file, test=test)


def locate_in_text(diagnostics: list[Diagnostic], file: File) -> list[LocatedDiagnostic]:
    """These come with a span; find the test and the key path that hold it."""
    tests = {test.at: test for test in file.tests} if diagnostics else {}
    located = []
    for diagnostic in diagnostics:
        path = file.document.path_at(diagnostic.span.start)
        test = tests.get(path[:4])
        fields: dict[str, Any] = vars(diagnostic) | {"path": path[4:] if test else path}
        located.append(LocatedDiagnostic(**fields, file=file, test=test))
    return located
