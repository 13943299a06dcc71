"""Findings that a project has accepted, kept by rule, test and key path rather than by line."""

import json
import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from acts_tool.analysis.lint.located import Findings, locate_in_text
from acts_tool.analysis.lint.summary import summarise
from acts_tool.core.diagnostics import Rule, Span
from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import Disk, absolute, write_file
from acts_tool.core.syntax.document import Document
from acts_tool.core.wording import code
from acts_tool.language.content import Content
from acts_tool.language.discover import MANIFESTS
from acts_tool.language.load import Selection
from acts_tool.language.model import File

STALE_BASELINE = Rule.warning(
    "stale-baseline",
    "A baseline lists a finding that is gone.",
    "It would hide the finding if that came back. Run `lint --update-baseline`.",
    """
      # baseline.json
    < {"format": 1, "findings": [{"rule": "any-error", "test": "CARD-DISC-501", "path": "id"}]}
    > {"format": 1, "findings": []}
    """,
)

FORMAT = 1


class Entry(NamedTuple):
    """One accepted finding."""

    rule: str
    test: str
    """The file's name, for a finding outside any test."""
    path: str
    file: str
    """Relative to the baseline. It only says which runs can judge the entry; 0.2.0 wrote none."""


class Scope:
    """The files and rules that a run covered, and so the entries that it can judge."""

    def __init__(self, selection: Selection, reports: Callable[[str], bool]) -> None:
        self.selection, self.reports = selection, reports
        files = {*selection.files, *selection.behaviors, *selection.forgotten}
        intact = {file for file in files if file.content.is_intact}
        self.paths = {selection.source.real(file.path) for file in intact}
        self.unlinted = {f.path.resolve() for f in selection.forgotten.keys() - selection.files}
        self.names = {file.path.name for file in intact}
        self.names |= {t.id for f in selection.files if f in intact for t in summarise(f).tests}
        manifests = [file.path.parent for file in selection.files if file.path.name in MANIFESTS]
        self.folders = set(map(selection.source.real, [*manifests, *selection.folders]))
        self.is_intact = intact == files
        roots = {corpus.files[0] for corpus in selection.corpora}
        self.has_manifests = {f in files and f.path.name in MANIFESTS for f in roots} == {True}

    def covers(self, entry: Entry, baseline: Path) -> bool:
        """Return whether the run would have reported the entry's finding, if it were there."""
        if not self.reports(entry.rule):
            return False
        if not entry.file:
            is_whole = self.has_manifests or not self.folders.isdisjoint(baseline.resolve().parents)
            return entry.test in self.names or (is_whole and self.is_intact)
        path = absolute(baseline.parent.resolve() / entry.file)
        if self.selection.source.is_file(path):
            is_linted = path not in self.unlinted or entry.rule == "forgotten-file"
            return path in self.paths and is_linted
        return entry.test in self.names or not self.folders.isdisjoint(path.parents)


class Baseline:
    """A file of accepted findings. Reading it raises a ToolError that says why it is none."""

    def __init__(self, path: Path) -> None:
        try:
            content = path.read_bytes()
            data = json.loads(content)
            if (version := data["format"]) != FORMAT:
                raise ToolError(f"{path} has format {version}; this acts-tool reads {FORMAT}")
            rows = ((e["rule"], e["test"], e["path"], e.get("file", "")) for e in data["findings"])
            self.entries = [Entry(*map(str, row)) for row in rows]
        except OSError as error:
            message = f"cannot read the baseline {path}: {error.strerror}"
            raise ToolError(f"{message}; `--update-baseline` writes one") from error
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise ToolError(f"{path} is not a baseline that `--update-baseline` wrote") from error
        self.path, self.text = path, content.decode(json.detect_encoding(content))

    def without_known(self, diagnostics: Findings) -> Findings:
        unmatched, new = Counter(entry[:3] for entry in self.entries), []
        for diagnostic in diagnostics:
            unmatched[diagnostic.identity] -= 1
            if unmatched[diagnostic.identity] < 0:
                new.append(diagnostic)
        return new

    def stale(self, now: Findings, scopes: list[Scope]) -> Findings:
        """Return a warning for each entry that the run can judge and that matches no diagnostic."""
        unmatched = Counter(diagnostic.identity for diagnostic in now)
        file = File(self.path, Disk().display(self.path), Content(Document(self.text)))
        scopes = [scope for scope in scopes if scope.reports(STALE_BASELINE.name)]
        found, position = [], 0
        for entry in self.entries:
            position = self.text.find('"rule"', position) + 1
            if any(scope.covers(entry, self.path) for scope in scopes):
                unmatched[entry[:3]] -= 1
                if unmatched[entry[:3]] < 0:
                    what = f"{code(entry.rule)} finding at {code(entry.path)}"
                    message = f"{entry.test} no longer has the {what}"
                    span = Span(max(position - 1, 0), file.document.line(position).end)
                    hint = "add `--update-baseline` to this `lint` command"
                    found.append(locate_in_text(STALE_BASELINE.in_text(span, message, hint), file))
        return found


def update_baseline(path: Path, diagnostics: Findings, scopes: list[Scope]) -> int:
    """Record the findings, keep the entries that this run cannot judge, and return the count."""
    old = Baseline(path).entries if path.exists() and path.stat().st_size else []
    unjudged = Counter(e for e in old if not any(scope.covers(e, path) for scope in scopes))
    folder = os.path.realpath(path.parent)
    entries = [
        Entry(*each.identity, Path(os.path.relpath(each.file.path.resolve(), folder)).as_posix())
        for each in diagnostics
    ]
    # A file with a syntax error cannot be judged, yet has findings. Each is recorded only once.
    unjudged -= Counter([*entries, *(entry._replace(file="") for entry in entries)])
    entries += unjudged.elements()
    rows = [
        json.dumps({key: value for key, value in entry._asdict().items() if value or key != "file"})
        for entry in sorted(entries, key=lambda entry: (entry.test, entry))
    ]
    body = ",".join(f"\n    {row}" for row in rows) + "\n  " if rows else ""
    write_file(path, f'{{\n  "format": {FORMAT},\n  "findings": [{body}]\n}}\n'.encode())
    return len(entries)
