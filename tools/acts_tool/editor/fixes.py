"""The edits that an editor offers: fixes, ignores and formatting. Mirrors get none."""

from collections.abc import Iterator
from typing import NamedTuple

from acts_tool.analysis.fmt import format_text
from acts_tool.analysis.lint import LocatedDiagnostic
from acts_tool.analysis.lint.fix import Fixer, fixed_text
from acts_tool.analysis.lint.ignores import BAD_IGNORE, UNUSED_IGNORE
from acts_tool.core.diagnostics import Span
from acts_tool.core.syntax.document import Document
from acts_tool.core.syntax.parse import decode, parse
from acts_tool.core.syntax.recover import blanked
from acts_tool.core.syntax.rewrite import Splice
from acts_tool.core.values import same
from acts_tool.editor.workspace import View, Workspace
from acts_tool.language.provenance import is_mirrored

_REASON_TO_WRITE = "TODO: say why"


class QuickFix(NamedTuple):
    title: str
    change: Splice
    diagnostic: LocatedDiagnostic
    is_preferred: bool = False


def quick_fixes(view: View, span: Span) -> Iterator[QuickFix]:
    """Yield the fixes, and then the ignore comments, for the diagnostics on the lines of a span."""
    document = view.file.document
    start, end = document.line(span.start).start, document.line(span.end).end
    found = [d for d in view.diagnostics() if d.span.start <= end and start <= d.span.end]
    if not found or document.root is None or is_mirrored(view.file.path):
        return
    gaps = [gap.span for gap in document.gaps]
    readable = parse(blanked(document.text, gaps)) if gaps else document
    for each in found:
        change = each.fix and _difference(readable.text, fixed_text(readable, [each])[0])
        if each.fix and change and all(e <= change.start or change.end <= s for s, e in gaps):
            title = each.fix.title
            yield QuickFix(title[:1].upper() + title[1:], change, each, each.fix.safe)
    errors = {(gap.error.rule, gap.error.span) for gap in document.gaps if gap.error}
    for each in {(d.rule, d.line): d for d in found if (d.rule, d.span) not in errors}.values():
        if view.file.path.suffix != ".json" and (change := _ignore(readable, each)):
            yield QuickFix(f"Ignore {each.rule.name} here, with a reason", change, each)


def _ignore(document: Document, diagnostic: LocatedDiagnostic) -> Splice | None:
    if diagnostic.rule in (BAD_IGNORE, UNUSED_IGNORE):
        return None
    start, end = document.line(diagnostic.span.start)
    line = document.text[start:end]
    indent = line[: len(line) - len(line.lstrip(" "))]
    comment = f"{indent}# acts: ignore[{diagnostic.rule.name}] {_REASON_TO_WRITE}{document.newline}"
    # Within a scalar of several lines, it would be text.
    commented = parse(document.text[:start] + comment + document.text[start:])
    return Splice(start, start, comment) if same(commented.data, document.data) else None


def fix_all(workspace: Workspace, view: View) -> Splice | None:
    """Return the change that `lint --fix` would make to the file, if any."""
    path, options = view.file.path, view.project.options
    if not any(each.fix_safety == "safe" for each in view.diagnostics()):
        return None
    fixer = Fixer(workspace.files.as_disk(path), unsafe=False)
    fixer.fix([path], options, workspace.cache)
    fixed = fixer.files.get(path)
    return _difference(fixed.old, fixed.new) if fixed else None


def formatting(view: View) -> Splice | None:
    """Return the change that `fmt` would make to the file. Raises FormatError if it refuses."""
    if is_mirrored(view.file.path):
        return None
    document = decode(view.selection.source.read(view.file.path))
    return _difference(document.text, format_text(document))


def _difference(old: str, new: str) -> Splice | None:
    """Return a change of only the lines that differ, so that the cursor stays where it is."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    head = _equal_lines(before, after)
    tail = _equal_lines(before[head:][::-1], after[head:][::-1])
    start, kept = sum(map(len, before[:head])), sum(map(len, before[len(before) - tail :]))
    return None if old == new else Splice(start, len(old) - kept, new[start : len(new) - kept])


def _equal_lines(left: list[str], right: list[str]) -> int:
    pairs = enumerate(zip(left, right, strict=False))
    return next((number for number, (a, b) in pairs if a != b), min(len(left), len(right)))
