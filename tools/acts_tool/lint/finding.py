"""A fault at its place in a file."""

from dataclasses import dataclass, replace

from acts_tool.language.faults import Fault, Fix, written_path
from acts_tool.language.model import File, Test
from acts_tool.lint.rule import RULES
from acts_tool.syntax.document import Remark, Span
from acts_tool.values import Json, KeyPath, child, dotted


@dataclass(frozen=True, eq=False)
class Finding:
    rule: str
    severity: str
    message: str
    help: str
    file: File
    span: Span
    test: Test | None = None
    path: KeyPath = ()
    """As written: from the test, or outside a test from the document."""
    fix: Fix | None = None
    """Its paths start at the document."""
    replacement: str | None = None
    """Text for the span that safely mends a slip in the YAML itself."""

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
    def identity(self) -> tuple[str, str, str]:
        """Rule, test (or else file) and key path: what stays the same when lines move."""
        value = self.test.written if self.test else self.file.document.data
        parts: list[str | int] = []
        for key in self.path:
            value = child(value, key)
            name = child(value, "id") if parts[-1:] in (["steps"], ["suites"]) else None
            parts.append(name if isinstance(name, str) else key)
        return self.rule, self.test_id or self.file.path.name, dotted(tuple(parts))

    @property
    def fix_safety(self) -> str | None:
        if self.replacement is not None:
            return "safe"
        return ("safe" if self.fix.safe else "unsafe") if self.fix else None

    def as_json(self) -> Json:
        end_line, end_column = self.file.document.position(self.span.end)
        return {
            "rule": self.rule,
            "severity": self.severity,
            "message": self.message,
            "help": self.help or None,
            "file": self.file.name,
            "line": self.line,
            "column": self.column,
            "end_line": end_line,
            "end_column": end_column,
            "test": self.test_id,
            "path": self.identity[2],
            "fix": self.fix_safety,
        }


def place(fault: Fault, file: File, test: Test | None = None, *, written: bool = False) -> Finding:
    """The one routine that turns a key path into a span."""
    path = fault.path if written else written_path(fault.path, (test or file).moves)
    prefix = test.at if test else ()
    fix = fault.fix and replace(fault.fix, edits=tuple(e.under(prefix) for e in fault.fix.edits))
    severity = "warning" if fault.doubtful else RULES[fault.rule].severity
    span = file.document.span(prefix + path, key=fault.on_key)
    return Finding(fault.rule, severity, fault.message, fault.help, file, span, test, path, fix)


def place_remarks(remarks: list[Remark], file: File) -> list[Finding]:
    """Remarks come with a span; find the test and the key path that hold it."""
    tests = {test.at: test for test in file.tests} if remarks else {}
    findings = []
    for kind, span, message, hint, replacement in remarks:
        path = file.document.path_at(span.start)
        test = tests.get(path[:4])
        path = path[4:] if test else path
        severity = RULES[kind].severity
        findings.append(
            Finding(kind, severity, message, hint, file, span, test, path, None, replacement)
        )
    return findings
