"""Tell a broken corpus from files that are something else, such as a report."""

from acts_tool.core.errors import ToolError
from acts_tool.language.discover import is_acts_file
from acts_tool.language.load import Selection
from acts_tool.language.model import File


def require_corpus(selection: Selection, name: str) -> None:
    """Raise a ToolError unless some file is an ACTS document, however broken."""
    reasons = [_why_no_corpus(file) for file in selection.files] or ["a list of behaviours"]
    if all(reasons):
        raise ToolError(f"{name} is no corpus of tests: it holds {reasons[0]}")


def _why_no_corpus(file: File) -> str | None:
    if is_acts_file(file.path) and file.content.outline.is_complete:
        return None
    data = file.document.data if isinstance(file.document.data, dict) else {}
    if "summary" in data and not {"sdk", "transport", "generated_at"}.isdisjoint(data):
        return "an ACTS report, which is the result of a run"
    has_tests = file.document.root is None or "suites" in data or "include" in data
    if is_acts_file(file.path) or (has_tests and "acts_version" in file.document.text):
        return None
    return "no ACTS document, which has `acts_version`, and `suites` or `include`"
