"""Apply fixes until none is left. Nothing is written here."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from acts_tool.language.load import load
from acts_tool.language.model import File
from acts_tool.lint.baseline import Baseline
from acts_tool.lint.engine import find
from acts_tool.lint.finding import Finding
from acts_tool.lint.options import Options
from acts_tool.provenance import is_mirrored
from acts_tool.source.disk import Disk
from acts_tool.syntax.parse import parse
from acts_tool.syntax.rewrite import rewrite, splice
from acts_tool.syntax.splices import Splice
from acts_tool.values import KeyPath, same
from acts_tool.wording import one_line

_MOST_PASSES = 10


class Mended(NamedTuple):
    path: Path
    name: str
    old: str
    new: str


@dataclass(frozen=True)
class Fixed:
    source: Disk
    """Has the mended files in place of those on disk."""
    files: list[Mended]
    changes: list[str]
    mirrored: list[str]
    """The files with something to fix that belong to a mirror."""


def _owner(finding: Finding) -> tuple[Path, KeyPath]:
    return finding.file.path, finding.test.at if finding.test else ()


def fix(
    source: Disk, paths: list[Path], options: Options, baseline: Baseline | None, *, unsafe: bool
) -> Fixed:
    every_rule = replace(options, select=(), ignore=())
    findings = find(load(source, paths), every_rule)
    files: dict[Path, Mended] = {}
    changes: list[str] = []
    mirrored = {f.file.path: f.file.name for f in findings if f.fix_safety}
    mirrored = {path: name for path, name in mirrored.items() if is_mirrored(path)}
    barred: set[tuple[Path, KeyPath, bool]] = set()
    for _ in range(_MOST_PASSES):
        wanted: dict[File, list[Finding]] = defaultdict(list)
        for finding in baseline.without_known(findings) if baseline else findings:
            is_safe = finding.fix_safety == "safe"
            is_allowed = (
                finding.fix_safety and (is_safe or unsafe) and options.reports(finding.rule)
            )
            is_barred = finding.file.path in mirrored or (*_owner(finding), is_safe) in barred
            if is_allowed and not is_barred:
                wanted[finding.file].append(finding)
        edited = {file: _mend(file, in_file) for file, in_file in wanted.items()}
        made = [finding for _, done in edited.values() for finding in done]
        if not made:
            break
        contents = {f.path: text.encode(f.document.encoding) for f, (text, _) in edited.items()}
        trial = replace(source, unsaved={**source.unsaved, **contents})
        after = find(load(trial, paths), every_rule)
        if worse := _worse(findings, after, made):
            barred |= worse  # try again without the fixes of the tests that gained an error
            continue
        for file, (text, done) in edited.items():
            if done:
                old = files[file.path].old if file.path in files else file.document.text
                files[file.path] = Mended(file.path, file.name, old, text)
        changes += [
            _change(finding) for finding in sorted(made, key=lambda f: (f.file.name, f.span))
        ]
        source, findings = trial, after
    return Fixed(
        source, list(files.values()), list(dict.fromkeys(changes)), list(mirrored.values())
    )


def _change(finding: Finding) -> str:
    what = finding.fix.title if finding.fix else f"write `{finding.replacement}`"
    return one_line(f"{finding.file.name}:{finding.line}: {finding.rule}: {what}")


def _mend(file: File, findings: list[Finding]) -> tuple[str, list[Finding]]:
    """Slips in the YAML itself come first; the edits by key path follow in the next pass."""
    document = file.document
    slips = {Splice(*f.span, f.replacement): f for f in findings if f.replacement is not None}
    if slips:
        text, made = splice(document.text, slips)
        if same(parse(text).data, document.data):
            return text, [slips[change] for change in made]
    # What an anchor shares is found once for each use, and only all the fixes together are true.
    by_place: dict[object, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.fix:
            by_place[finding.span, finding.message].append(finding)
    groups = list(by_place.values())
    fixes = [tuple(e for f in group if f.fix for e in f.fix.edits) for group in groups]
    result, done = rewrite(document, fixes)
    return result.text, [finding for index in done for finding in groups[index]]


def _worse(
    before: list[Finding], after: list[Finding], made: list[Finding]
) -> set[tuple[Path, KeyPath, bool]]:
    """The tests with more errors than before, and whether to blame their safe fixes."""
    old, new = (Counter(_owner(f) for f in fs if f.severity == "error") for fs in (before, after))
    guessed = {_owner(finding) for finding in made if finding.fix_safety == "unsafe"}
    edited = {_owner(finding) for finding in made}
    return {(*owner, owner not in guessed) for owner in (new - old).keys() & edited}
