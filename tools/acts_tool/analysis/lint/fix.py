"""Apply fixes until none is left. Nothing is written here."""

from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from acts_tool.analysis.fmt import FormatError, format_text, is_formatted
from acts_tool.analysis.lint.engine import Options, find
from acts_tool.analysis.lint.located import Findings, LocatedDiagnostic
from acts_tool.core.source.disk import Disk
from acts_tool.core.syntax.document import Document
from acts_tool.core.syntax.parse import parse
from acts_tool.core.syntax.rewrite import Splice, rewrite, splice
from acts_tool.core.values import KeyPath, grouped, same
from acts_tool.core.wording import one_line
from acts_tool.language.cache import Cache
from acts_tool.language.load import load
from acts_tool.language.provenance import is_mirrored

_MOST_PASSES = 60
_Owner: TypeAlias = tuple[Path, KeyPath]
"""A test, or a file outside its tests."""


class FixedFile(NamedTuple):
    name: str
    old: str
    new: str


class Fixer:
    """Makes fixes in memory. One that would add a finding of any rule is left out."""

    def __init__(self, source: Disk, *, unsafe: bool) -> None:
        self.allowed = ("safe", "unsafe") if unsafe else ("safe",)
        self.source = source
        """Has the fixed files in place of those on disk."""
        self.piped = tuple(source.unsaved)
        """The files that came from standard input, which are printed and not written."""
        self.files: dict[Path, FixedFile] = {}
        self.changes: list[str] = []
        self.left_out: list[str] = []
        """A sentence for each file or fix that was left alone."""

    def fix(self, paths: list[Path], options: Options, cache: Cache) -> None:
        every_rule, search, changes = replace(options, select=(), ignore=()), _Search(), list[str]()
        found = find(load(self.source, paths, cache), every_rule, cache)
        fixable = {each.file.path: each.file.name for each in found if each.fix_safety}
        mirrored = {path: name for path, name in fixable.items() if is_mirrored(path)}
        for _ in range(_MOST_PASSES):
            own = (d for d in found if d.fix_safety in self.allowed and d.file.path not in mirrored)
            wanted = search.next_batch([each for each in own if options.reports(each.rule.name)])
            if not wanted:
                break
            by_file = grouped(wanted, lambda each: each.file)
            edited = {file: fixed_text(file.document, by_file[file]) for file in by_file}
            made = [diagnostic for _, done in edited.values() for diagnostic in done]
            if not made:
                search.barred.update(map(_identity, wanted))
                continue
            texts = {file: text for file, (text, done) in edited.items() if done}
            contents = {file.path: file.document.encode(texts[file]) for file in texts}
            trial = replace(self.source, unsaved={**self.source.unsaved, **contents})
            after = find(load(trial, paths, cache), every_rule, cache)
            if added := _counts(after) - _counts(found):
                search.narrow(made, {owner for owner, *_ in added})
                continue
            for file, text in texts.items():
                old = self.files[file.path].old if file.path in self.files else file.document.text
                self.files[file.path] = FixedFile(file.name, old, text)
            changes += map(_change, sorted(made, key=lambda each: (each.file.name, each.span)))
            self.source, found = trial, after
        self.changes += dict.fromkeys(changes)
        for name in mirrored.values():
            self.left_out.append(f"{name} is part of a mirror, so it is left alone")
        why = "not made, since it would add a finding or change other text"
        self.left_out += (f"{_change(d)}: {why}" for d in found if _identity(d) in search.barred)


class _Search:
    """Finds the fixes that add a finding, by trying fewer at a time where one was added."""

    def __init__(self) -> None:
        self.barred: set[Hashable] = set()
        self.one_by_one: set[_Owner] = set()
        self.limit: int | None = None

    def next_batch(self, wanted: Findings) -> Findings:
        batch: dict[Hashable, LocatedDiagnostic] = {}
        for each in sorted(wanted, key=lambda each: each.fix_safety != "safe"):
            if _identity(each) not in self.barred:
                batch.setdefault(_owner(each) if _owner(each) in self.one_by_one else each, each)
        limit, self.limit = self.limit, None
        return list(batch.values())[:limit]

    def narrow(self, made: Findings, worse: set[_Owner]) -> None:
        """Note that after these fixes, these tests or files had a new finding."""
        suspects = [each for each in made if _owner(each) in worse or len(made) == 1]
        counts = Counter(map(_owner, suspects))
        self.barred.update(_identity(each) for each in suspects if counts[_owner(each)] == 1)
        self.one_by_one.update(owner for owner in counts if counts[owner] > 1)
        if not suspects:  # the finding is elsewhere, as when a test became the twin of another
            self.limit = len(made) // 2


def _owner(diagnostic: LocatedDiagnostic) -> _Owner:
    return diagnostic.file.path, diagnostic.test_at


def _identity(diagnostic: LocatedDiagnostic) -> Hashable:
    return _owner(diagnostic), diagnostic.path, diagnostic.message


def _counts(found: Findings) -> Counter[tuple[_Owner, str, str]]:
    return Counter((_owner(each), each.rule.name, each.severity) for each in found)


def _change(diagnostic: LocatedDiagnostic) -> str:
    what = diagnostic.fix and diagnostic.fix.title
    return one_line(f"{diagnostic.file.name}:{diagnostic.line}: {diagnostic.rule}: {what}")


def fixed_text(document: Document, diagnostics: Findings) -> tuple[str, Findings]:
    """Return the text with the fixes that fit, and their diagnostics. Formatted text stays so."""
    result, made = document, []
    if slips := {Splice(*f.span, f.fix.text): f for f in diagnostics if f.fix and f.fix.text}:
        text, spliced = splice(document.text, slips)
        if same((quoted := parse(text)).data, document.data):
            result, made = quoted, [slips[change] for change in spliced]
    # What an anchor shares is found once for each use, and only all the fixes together are true.
    with_edits = (each for each in diagnostics if each.fix and each.fix.edits)
    groups = list(grouped(with_edits, lambda each: (each.span, each.message)).values())
    fixes = [tuple(e for f in group if f.fix for e in f.fix.edits) for group in groups]
    result, done = rewrite(result, fixes)
    made += [diagnostic for index in done for diagnostic in groups[index]]
    with suppress(FormatError):
        if made and is_formatted(document):
            return format_text(result), made
    return result.text, made
