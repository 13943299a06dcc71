"""Apply fixes until none is left. Nothing is written here."""

from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from acts_tool.analysis.fmt import FormatError, format_text, is_formatted
from acts_tool.analysis.lint.engine import Options, find
from acts_tool.analysis.lint.located import LocatedDiagnostic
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
    path: Path
    name: str
    old: str
    new: str


class Fixed(NamedTuple):
    """The outcome of `lint --fix`, before anything is written."""

    source: Disk
    """Has the fixed files in place of those on disk."""
    files: list[FixedFile]
    changes: list[str]
    left_out: list[str]
    """A sentence for each file or fix that was left alone."""
    piped: tuple[Path, ...] = ()
    """The files that came from standard input, which are printed and not written."""


def fix(
    source: Disk, paths: list[Path], options: Options, *, unsafe: bool, cache: Cache | None = None
) -> Fixed:
    """Return the fixed files. A fix that would add a finding of any rule is left out."""
    every_rule, cache = replace(options, select=(), ignore=()), cache or Cache()
    diagnostics = find(load(source, paths, cache), every_rule, cache)
    files: dict[Path, FixedFile] = {}
    changes: list[str] = []
    fixable = {each.file.path: each.file.name for each in diagnostics if each.fix_safety}
    mirrored = {path: name for path, name in fixable.items() if is_mirrored(path)}
    allowed, search = ("safe", "unsafe") if unsafe else ("safe",), _Search()
    for _ in range(_MOST_PASSES):
        own = (d for d in diagnostics if d.fix_safety in allowed and d.file.path not in mirrored)
        wanted = search.next_batch([each for each in own if options.reports(each.rule.name)])
        if not wanted:
            break
        by_file = grouped(wanted, lambda each: each.file)
        edited = {file: fixed_text(file.document, in_file) for file, in_file in by_file.items()}
        made = [diagnostic for _, done in edited.values() for diagnostic in done]
        contents = {f.path: f.document.encode(text) for f, (text, _) in edited.items()}
        trial = replace(source, unsaved={**source.unsaved, **contents})
        after = find(load(trial, paths, cache), every_rule, cache) if made else diagnostics
        if not made:
            search.barred.update(map(_identity, wanted))
        elif added := _counts(after) - _counts(diagnostics):
            search.narrow(made, {owner for owner, *_ in added})
        else:
            for file, (text, done) in edited.items():
                if done:
                    old = files[file.path].old if file.path in files else file.document.text
                    files[file.path] = FixedFile(file.path, file.name, old, text)
            changes += map(_change, sorted(made, key=lambda each: (each.file.name, each.span)))
            source, diagnostics = trial, after
    left_out = [f"{name} is part of a mirror, so it is left alone" for name in mirrored.values()]
    why = "not made, since it would add a finding or change other text"
    left_out += (f"{_change(d)}: {why}" for d in diagnostics if _identity(d) in search.barred)
    return Fixed(source, list(files.values()), list(dict.fromkeys(changes)), left_out)


class _Search:
    """Finds the fixes that add a finding, by trying fewer at a time where one was added."""

    def __init__(self) -> None:
        self.barred: set[Hashable] = set()
        self.one_by_one: set[_Owner] = set()
        self.limit: int | None = None

    def next_batch(self, wanted: list[LocatedDiagnostic]) -> list[LocatedDiagnostic]:
        """Return the fixes to try together next."""
        batch: dict[Hashable, LocatedDiagnostic] = {}
        for each in sorted(wanted, key=lambda each: each.fix_safety != "safe"):
            if _identity(each) not in self.barred:
                batch.setdefault(_owner(each) if _owner(each) in self.one_by_one else each, each)
        limit, self.limit = self.limit, None
        return list(batch.values())[:limit]

    def narrow(self, made: list[LocatedDiagnostic], worse: set[_Owner]) -> None:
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


def _counts(found: list[LocatedDiagnostic]) -> Counter[tuple[_Owner, str, str]]:
    return Counter((_owner(each), each.rule.name, each.severity) for each in found)


def _change(diagnostic: LocatedDiagnostic) -> str:
    what = diagnostic.fix and diagnostic.fix.title
    return one_line(f"{diagnostic.file.name}:{diagnostic.line}: {diagnostic.rule}: {what}")


def fixed_text(
    document: Document, diagnostics: list[LocatedDiagnostic]
) -> tuple[str, list[LocatedDiagnostic]]:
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
