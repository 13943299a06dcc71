"""The pages that diagnostics link to, one for each rule."""

from pathlib import Path
from tempfile import TemporaryDirectory

from lsprotocol import types

from acts_tool.analysis.lint.manual import rule_section
from acts_tool.core.diagnostics import Rule


class RulePages:
    """Pages written to a temporary folder, so that they match this version and work offline."""

    def __init__(self) -> None:
        self._folder: TemporaryDirectory[str] | None = None

    def link(self, rule: Rule) -> types.CodeDescription | None:
        """Write a rule's page if it is new, and return a link to it; None if that fails."""
        try:
            self._folder = self._folder or TemporaryDirectory(prefix="acts-tool-rules-")
            page = Path(self._folder.name, f"{rule.name}.md")
            if not page.exists():
                page.write_text(rule_section(rule), "utf-8")
        except OSError:
            return None
        return types.CodeDescription(page.as_uri())
