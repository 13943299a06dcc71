"""A diagnostic at its place in a file."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from acts_tool.core.diagnostics import Diagnostic, Span
from acts_tool.core.values import Json, KeyPath, child, dotted
from acts_tool.language.model import File, Test
from acts_tool.protocol.requirements import draft_mark


class Location(NamedTuple):
    file: File
    span: Span

    def __str__(self) -> str:
        line, column = self.start
        return f"{self.file.name}:{line}:{column}"

    @property
    def start(self) -> tuple[int, int]:
        """The line and the column, both from 1."""
        return self.file.content.lines.position(self.span.start)

    @property
    def text(self) -> str:
        """The source text that is underlined."""
        return self.file.content.lines.text[slice(*self.span)]

    def as_json(self) -> Json:
        start, end = map(self.file.content.lines.position, self.span)
        numbers = zip(("line", "column", "end_line", "end_column"), start + end, strict=True)
        return {"file": self.file.name, **dict(numbers)}


@dataclass(frozen=True, eq=False, kw_only=True)
class LocatedDiagnostic(Diagnostic):
    """A diagnostic in a file. `path` is as written, and its fix's paths start at the document."""

    file: File
    test_at: KeyPath = ()
    """Where its test is written; empty if it is outside any test."""
    test_id: str | None = None
    named_path: str = ""
    """The key path, with the ids of steps and suites in place of their positions."""
    is_repaired: bool = False
    """Whether the other rules saw the test with its fix made."""

    __eq__, __hash__ = object.__eq__, object.__hash__

    @property
    def test(self) -> Test | None:
        """The test that it is in. Asking parses the file, which `test_id` does not."""
        return self.file.tests_by_path[self.test_at] if self.test_at else None

    @property
    def location(self) -> Location:
        return Location(self.file, self.span)

    @property
    def related_locations(self) -> list[tuple[Location, str]]:
        return [(Location(self.file, each.span), each.text) for each in self.related]

    @property
    def line(self) -> int:
        return self.location.start[0]

    @property
    def notes(self) -> list[tuple[str, str]]:
        """The lines that follow the message, each as a label and a text."""
        cited = self.requirement and self.requirement + draft_mark(self.requirement)
        notes = {"requirement": cited, "help": self.help}
        return [(label, text) for label, text in notes.items() if text]

    @property
    def in_full(self) -> str:
        """The message with its notes."""
        return "\n".join([self.message, *(f"{label}: {text}" for label, text in self.notes)])

    @property
    def identity(self) -> tuple[str, str, str]:
        """The rule, the test (or else file) and the key path, which stay when lines move."""
        return self.rule.name, self.test_id or self.file.path.name, self.named_path

    @property
    def fix_safety(self) -> str | None:
        """Whether the fix is "safe" or "unsafe". A file with a syntax error gets no fixes."""
        if self.fix is None or self.file.content.outline.has_gaps:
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
            "path": self.named_path,
            "fix": self.fix_safety,
            "related": [{"message": text, **at.as_json()} for at, text in self.related_locations],
            "requirement": self.requirement,
        }


Findings: TypeAlias = list[LocatedDiagnostic]


def distinct(diagnostics: Findings) -> Findings:
    """Drop the repeats of a mistake under an anchor, which every test that uses it reports."""
    return list({(d.file, d.span, d.message): d for d in reversed(diagnostics)}.values())[::-1]


def locate(
    diagnostic: Diagnostic, file: File, test: Test | None = None, *, written: bool = False
) -> LocatedDiagnostic:
    """Turn a diagnostic's key paths into spans. Those from the loader are already as `written`."""
    prefix, moves, fix = test.at if test else (), (test or file).moves, diagnostic.fix
    related = tuple(
        each._replace(span=file.document.span(prefix + moves.written(each.path)))
        for each in diagnostic.related
    )
    path = diagnostic.path if written else moves.written(diagnostic.path)
    placed = {
        "span": file.document.span(prefix + path, key=diagnostic.on_key),
        "fix": fix and fix._replace(edits=tuple(edit.under(prefix) for edit in fix.edits)),
        "related": related,
        "is_repaired": fix is not None and (written or (fix.safe and bool(diagnostic.meant))),
    }
    return _located(vars(diagnostic) | placed, file, test, path)


def locate_in_text(diagnostic: Diagnostic, file: File) -> LocatedDiagnostic:
    """Find the test and the key path of a diagnostic that already has its span."""
    path = file.document.path_at(diagnostic.span.start)
    test = file.tests_by_path.get(path[:4])
    return _located(vars(diagnostic), file, test, path[4:] if test else path)


def _located(fields: Json, file: File, test: Test | None, path: KeyPath) -> LocatedDiagnostic:
    value = test.written if test else file.document.data
    names: list[str | int] = []
    for key in path:
        value = child(value, key)
        name = child(value, "id") if names[-1:] in (["steps"], ["suites"]) else None
        names.append(name if isinstance(name, str) else key)
    fields = fields | {"path": path, "named_path": dotted(tuple(names))}
    if test:
        fields |= {"test_at": test.at, "test_id": test.id or None}
    return LocatedDiagnostic(**fields, file=file)
