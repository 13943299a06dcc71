"""Findings that a project has accepted, kept by rule, test and key path rather than by line."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from acts_tool.analysis.lint.located import LocatedDiagnostic, locate_in_text
from acts_tool.core.diagnostics import Rule, Span
from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import Disk, write_file
from acts_tool.core.syntax.document import Document
from acts_tool.core.wording import code
from acts_tool.language.discover import MANIFESTS
from acts_tool.language.load import Selection
from acts_tool.language.model import File

STALE_BASELINE = Rule(
    "stale-baseline",
    "warning",
    "A baseline lists a finding that is gone.",
    "It would hide the finding if that came back. Run `lint --update-baseline`.",
    """
      # baseline.json
    < {"format": 1, "findings": [{"rule": "any-error", "test": "CARD-DISC-501", "path": "id"}]}
    > {"format": 1, "findings": []}
    """,
)

FORMAT = 1

Identity = tuple[str, str, str]
Reports = Callable[[str], bool]
"""Whether a run reports the rule of this name."""


@dataclass(frozen=True)
class Baseline:
    path: Path
    text: str
    entries: list[Identity]
    """`test` is a file's name for a finding outside any test."""

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        try:
            content = path.read_bytes()
            data = json.loads(content)
            if data["format"] != FORMAT:
                raise ToolError(
                    f"{path} has format {data['format']}; this acts-tool reads {FORMAT}"
                )
            entries = [(str(e["rule"]), str(e["test"]), str(e["path"])) for e in data["findings"]]
        except OSError as error:
            message = f"cannot read the baseline {path}: {error.strerror}"
            raise ToolError(f"{message}; `--update-baseline` writes one") from error
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise ToolError(f"{path} is not a baseline that `--update-baseline` wrote") from error
        return cls(path, content.decode(json.detect_encoding(content)), entries)

    def without_known(self, diagnostics: list[LocatedDiagnostic]) -> list[LocatedDiagnostic]:
        return self._match(diagnostics)[0]

    def stale(
        self, diagnostics: list[LocatedDiagnostic], selection: Selection, reports: Reports
    ) -> list[LocatedDiagnostic]:
        unmatched, covers = self._match(diagnostics)[1], _Scope(selection, reports).covers
        file = File(self.path, Disk().display(self.path), Document(self.text), {})
        found, position = [], 0
        for entry in self.entries if reports(STALE_BASELINE.name) else ():
            position = self.text.find('"rule"', position) + 1
            if unmatched[entry] > 0 and covers(entry):
                unmatched[entry] -= 1
                rule, test, path = entry
                message = f"{test} no longer has the {code(rule)} finding at {code(path)}"
                span = Span(max(position - 1, 0), file.document.line(position).end)
                hint = "run `acts-tool lint --update-baseline`"
                found += locate_in_text([STALE_BASELINE.in_text(span, message, hint)], file)
        return found

    def _match(
        self, diagnostics: list[LocatedDiagnostic]
    ) -> tuple[list[LocatedDiagnostic], Counter[Identity]]:
        unmatched, new = Counter(self.entries), []
        for diagnostic in diagnostics:
            if unmatched[diagnostic.identity] > 0:
                unmatched[diagnostic.identity] -= 1
            else:
                new.append(diagnostic)
        return new, unmatched


def update_baseline(
    path: Path, diagnostics: list[LocatedDiagnostic], selection: Selection, reports: Reports
) -> int:
    """Record the findings, and keep the entries that this run had no chance to see."""
    covers = _Scope(selection, reports).covers
    is_new = not path.exists() or not path.stat().st_size
    entries = [] if is_new else [e for e in Baseline.read(path).entries if not covers(e)]
    entries += [diagnostic.identity for diagnostic in diagnostics if diagnostic.severity != "note"]
    rows = [
        json.dumps(dict(zip(("rule", "test", "path"), entry, strict=True)))
        for entry in sorted(entries, key=lambda entry: (entry[1], entry))
    ]
    body = ",".join(f"\n    {row}" for row in rows) + "\n  " * bool(rows)
    write_file(path, f'{{\n  "format": {FORMAT},\n  "findings": [{body}]\n}}\n'.encode())
    return len(entries)


class _Scope:
    """Which entries a run can judge. A run on one file says nothing about the others."""

    def __init__(self, selection: Selection, reports: Reports) -> None:
        files = {*selection.files, *selection.behaviors, *selection.forgotten}
        self.reports = reports
        self.names = {file.path.name for file in files}
        self.names |= {test.id for file in files for test in file.tests}
        roots = [corpus.files[0] for corpus in selection.corpora]
        manifests = [root for root in roots if root.path.name in MANIFESTS]
        self.is_whole = all(root in files for root in roots) and bool(
            manifests or not selection.forgotten
        )

    def covers(self, entry: Identity) -> bool:
        return self.reports(entry[0]) and (self.is_whole or entry[1] in self.names)
