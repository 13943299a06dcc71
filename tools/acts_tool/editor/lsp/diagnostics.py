"""A diagnostic in the protocol's form."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from lsprotocol import types

from acts_tool.analysis.lint import LocatedDiagnostic
from acts_tool.analysis.lint.manual import rule_section
from acts_tool.core.diagnostics import Rule, Span
from acts_tool.core.wording import printable
from acts_tool.editor.lsp.text import Text
from acts_tool.language.model import File

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


class RulePages:
    """A page for each rule to link to. It is a local file: true to this version, and offline."""

    def __init__(self) -> None:
        self._folder: TemporaryDirectory[str] | None = None

    def link(self, rule: Rule) -> types.CodeDescription | None:
        try:
            self._folder = self._folder or TemporaryDirectory(prefix="acts-tool-rules-")
            page = Path(self._folder.name, f"{rule.name}.md")
            if not page.exists():
                page.write_text(rule_section(rule), "utf-8")
        except OSError:
            return None
        return types.CodeDescription(page.as_uri())


def translated(
    diagnostic: LocatedDiagnostic,
    text: Text,
    location: Callable[[File, Span], types.Location],
    pages: RulePages,
) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(location(*at), printable(note))
        for at, note in diagnostic.related_locations
    ]
    return types.Diagnostic(
        range=text.range(diagnostic.span),
        message=printable(diagnostic.in_full),
        severity=_SEVERITIES[diagnostic.severity],
        code=diagnostic.rule.name,
        code_description=pages.link(diagnostic.rule),
        source="acts-tool",
        related_information=related or None,
    )
