"""Apply fixes until none is left. Nothing is written here."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from acts_tool.analysis.lint.baseline import Baseline
from acts_tool.analysis.lint.engine import find
from acts_tool.analysis.lint.located import LocatedDiagnostic
from acts_tool.analysis.lint.options import Options
from acts_tool.core.source.disk import Disk
from acts_tool.core.syntax.document import Document
from acts_tool.core.syntax.parse import parse
from acts_tool.core.syntax.rewrite import rewrite, splice
from acts_tool.core.syntax.splices import Splice
from acts_tool.core.values import KeyPath, same
from acts_tool.core.wording import one_line
from acts_tool.language.cache import Cache
from acts_tool.language.load import load
from acts_tool.language.model import File
from acts_tool.language.provenance import is_mirrored

_MOST_PASSES = 10


class FixedFile(NamedTuple):
    path: Path
    name: str
    old: str
    new: str


@dataclass(frozen=True)
class Fixed:
    source: Disk
    """Has the fixed files in place of those on disk."""
    files: list[FixedFile]
    changes: list[str]
    mirrored: list[str]
    """The files with something to fix that belong to a mirror."""
    piped: tuple[Path, ...] = ()
    """The files that came from standard input, which are printed and not written."""


def _owner(diagnostic: LocatedDiagnostic) -> tuple[Path, KeyPath]:
    return diagnostic.file.path, diagnostic.test_at


def fix(
    source: Disk,
    paths: list[Path],
    options: Options,
    baseline: Baseline | None,
    *,
    unsafe: bool,
    cache: Cache | None = None,
) -> Fixed:
    every_rule, cache = replace(options, select=(), ignore=()), cache or Cache()
    diagnostics = find(load(source, paths, cache), every_rule, cache)
    files: dict[Path, FixedFile] = {}
    changes: list[str] = []
    mirrored = {f.file.path: f.file.name for f in diagnostics if f.fix_safety}
    mirrored = {path: name for path, name in mirrored.items() if is_mirrored(path)}
    barred: set[tuple[Path, KeyPath, bool]] = set()
    for _ in range(_MOST_PASSES):
        wanted: dict[File, list[LocatedDiagnostic]] = defaultdict(list)
        for diagnostic in baseline.without_known(diagnostics) if baseline else diagnostics:
            is_safe = diagnostic.fix_safety == "safe"
            is_allowed = (
                diagnostic.fix_safety
                and (is_safe or unsafe)
                and options.reports(diagnostic.rule.name)
            )
            is_barred = diagnostic.file.path in mirrored or (*_owner(diagnostic), is_safe) in barred
            if is_allowed and not is_barred:
                wanted[diagnostic.file].append(diagnostic)
        edited = {file: fixed_text(file.document, in_file) for file, in_file in wanted.items()}
        made = [diagnostic for _, done in edited.values() for diagnostic in done]
        if not made:
            break
        contents = {f.path: text.encode(f.document.encoding) for f, (text, _) in edited.items()}
        trial = replace(source, unsaved={**source.unsaved, **contents})
        after = find(load(trial, paths, cache), every_rule, cache)
        if worse := _worse(diagnostics, after, made):
            barred |= worse  # try again without the fixes of the tests that gained an error
            continue
        for file, (text, done) in edited.items():
            if done:
                old = files[file.path].old if file.path in files else file.document.text
                files[file.path] = FixedFile(file.path, file.name, old, text)
        changes += [
            _change(diagnostic) for diagnostic in sorted(made, key=lambda f: (f.file.name, f.span))
        ]
        source, diagnostics = trial, after
    return Fixed(
        source, list(files.values()), list(dict.fromkeys(changes)), list(mirrored.values())
    )


def _change(diagnostic: LocatedDiagnostic) -> str:
    what = diagnostic.fix and diagnostic.fix.title
    return one_line(f"{diagnostic.file.name}:{diagnostic.line}: {diagnostic.rule}: {what}")


def fixed_text(
    document: Document, diagnostics: list[LocatedDiagnostic]
) -> tuple[str, list[LocatedDiagnostic]]:
    """Slips in the YAML itself come first; the edits by key path follow in the next pass."""
    slips = {Splice(*f.span, f.fix.text): f for f in diagnostics if f.fix and f.fix.text}
    if slips:
        text, made = splice(document.text, slips)
        if same(parse(text).data, document.data):
            return text, [slips[change] for change in made]
    # What an anchor shares is found once for each use, and only all the fixes together are true.
    by_place: dict[object, list[LocatedDiagnostic]] = defaultdict(list)
    for diagnostic in diagnostics:
        if diagnostic.fix and diagnostic.fix.edits:
            by_place[diagnostic.span, diagnostic.message].append(diagnostic)
    groups = list(by_place.values())
    fixes = [tuple(e for f in group if f.fix for e in f.fix.edits) for group in groups]
    result, done = rewrite(document, fixes)
    return result.text, [diagnostic for index in done for diagnostic in groups[index]]


def _worse(
    before: list[LocatedDiagnostic], after: list[LocatedDiagnostic], made: list[LocatedDiagnostic]
) -> set[tuple[Path, KeyPath, bool]]:
    """The tests with more errors than before, and whether to blame their safe fixes."""
    old, new = (Counter(_owner(f) for f in fs if f.severity == "error") for fs in (before, after))
    guessed = {_owner(diagnostic) for diagnostic in made if diagnostic.fix_safety == "unsafe"}
    edited = {_owner(diagnostic) for diagnostic in made}
    return {(*owner, owner not in guessed) for owner in (new - old).keys() & edited}
