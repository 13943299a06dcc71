"""Start a test: the next free id and a skeleton that passes, added to a file."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from acts_tool.analysis.new.skeleton import Outline, skeleton
from acts_tool.core.edits import Edit, add, append
from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import Disk, write_file
from acts_tool.core.syntax.rewrite import rewrite
from acts_tool.core.syntax.splices import block_lines
from acts_tool.core.values import Json
from acts_tool.language.discover import MANIFESTS, corpus_folders, holds_acts_files, is_acts_file
from acts_tool.language.load import load
from acts_tool.language.model import File, Test
from acts_tool.language.provenance import is_mirrored
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.operations import FIRST_VERSION

_PREFIX = re.compile(r"[A-Z][A-Z0-9]*(-[A-Z][A-Z0-9]*)*")


@dataclass(frozen=True)
class Added:
    """The id of a new test, and the files that were changed."""

    test_id: str
    file: Path
    manifest: Path | None
    """The manifest that the file was added to, if it was."""


def new_test(prefix: str | None, wanted: Outline, path: Path | None, folder: Path) -> Added:
    """Add a test with the next free id to a file, and a new file to its manifest.

    With no path, it goes to the file in `folder` that has most tests with the prefix, or a new one.
    """
    if prefix is not None and not _PREFIX.fullmatch(prefix):
        raise ToolError(
            f"`{prefix}` is not an id's prefix; write it like CORE-SEND, with no number"
        )
    if path and not is_acts_file(path):
        raise ToolError(f"{path.name} must end in .acts.yaml, .acts.yml or .acts.json")
    disk, folder = Disk(), path.parent if path else folder
    above = (parent / name for parent in (folder, *folder.parents) for name in MANIFESTS)
    manifests = list(filter(disk.is_file, above))
    manifest = manifests[0] if manifests else None
    folder = manifest.parent if manifest else folder
    whole = manifests[-1].parent if manifests else _corpus_around(folder)
    files = load(disk, [whole]).files if holds_acts_files(disk, whole) else []
    if broken := [file.name for file in files if not file.data]:
        raise ToolError(f"cannot read {broken[0]}, so its ids are unknown; run `acts-tool lint`")
    tests = [test for file in files for test in file.tests]
    prefix = prefix or _prefix_for(wanted, tests)
    same_prefix = [test for test in tests if test.id.rpartition("-")[0] == prefix]
    paths = (test.file.path for test in same_prefix)
    homes = Counter(each for each in paths if each.is_relative_to(folder)).most_common(1)
    path = path or (homes[0][0] if homes else folder / f"{prefix.lower()}.acts.yaml")
    if is_mirrored(path) or (manifest and is_mirrored(manifest)):
        raise ToolError(f"{disk.display(folder)} is a mirror; add the test to its source instead")
    test = skeleton(f"{prefix}-{_next_number(same_prefix, tests):03}", wanted)
    by_path = {file.path: file for file in files}
    contents = {path: _with_test(by_path.get(path), path, test, same_prefix, files)}
    if manifest and path not in by_path and manifest != path:
        entry = path.relative_to(manifest.parent).as_posix()
        listing = by_path[manifest]
        if entry not in listing.data.get("include", ()):
            contents[manifest] = _edited(listing, append(listing.data, "include", entry))
    for target, content in contents.items():
        write_file(target, content)
    return Added(test["id"], path, manifest if len(contents) > 1 else None)


def _corpus_around(folder: Path) -> Path:
    """Return the corpus below the current folder that a folder is part of, else that folder."""
    corpora = corpus_folders(Disk(), Path.cwd()) if folder.is_relative_to(Path.cwd()) else []
    return next((corpus for corpus in corpora if folder.is_relative_to(corpus)), folder)


def _prefix_for(wanted: Outline, tests: list[Test]) -> str:
    """Return the commonest prefix in the requirement's section, or make one from its id."""
    if wanted.requirement is None:
        raise ToolError("give an id's prefix, such as CORE-SEND, or `--requirement`")
    find = built_in_model().sections.find
    section = find(wanted.requirement.section)
    citing = (test.id.rpartition("-")[0] for test in tests if find(test.spec_ref or "") is section)
    usual = Counter(filter(_PREFIX.fullmatch, citing)).most_common(1)
    area = wanted.requirement.id.partition(".")[0].replace("-", "").upper()
    return usual[0][0] if usual else f"CORE-{area}"


def _next_number(same_prefix: list[Test], tests: list[Test]) -> int:
    def numbers(some: list[Test]) -> list[int]:
        return [int(m[1]) for test in some if (m := re.search(r"-([0-9]{1,9})$", test.id))]

    # A new prefix starts where the corpus does: at 501 in one that is numbered from 501.
    return max(numbers(same_prefix), default=min(numbers(tests), default=0) // 100 * 100) + 1


def _with_test(
    file: File | None, path: Path, test: Json, same_prefix: list[Test], files: list[File]
) -> bytes:
    """Return a file's bytes with a test added: beside the last of its prefix, or in a new suite."""
    if file and file.suites:
        usual = [other.suite for other in same_prefix if other.file is file]
        suite = (usual or file.suites)[-1]
        return _edited(file, add((*suite.at, "tests", len(suite.tests)), test))
    stem = re.sub(r"[^a-z0-9]+", "-", path.name.partition(".")[0].lower()).strip("-") or "suite"
    taken = {suite.id for other in files for suite in other.suites}
    ids = chain([stem], (f"{stem}-{number}" for number in count(2)))
    suite_id = next(each for each in ids if each not in taken)
    new_suite = {"id": suite_id, "name": stem.replace("-", " ").capitalize(), "tests": [test]}
    if file:
        return _edited(file, append(file.data, "suites", new_suite))
    versions = {"acts_version": "1.0", "spec_version": FIRST_VERSION}
    if path.suffix == ".json":
        text = json.dumps({**versions, "suites": [new_suite]}, indent=2, ensure_ascii=False)
        return f"{text}\n".encode()
    lines = [*block_lines(versions), "", *block_lines({"suites": [new_suite]}), ""]
    return "\n".join(lines).encode()


def _edited(file: File, edit: Edit) -> bytes:
    document, made = rewrite(file.document, [(edit,)])
    if not made:
        raise ToolError(f"cannot add to {file.name} as it is written; run `acts-tool lint` on it")
    return file.document.encode(document.text)
