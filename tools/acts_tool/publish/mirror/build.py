"""Build a mirror in memory from the commit alone: no clock, path or setting affects it."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from acts_tool import __version__
from acts_tool.analysis.lint import LocatedDiagnostic, Options, lint
from acts_tool.core.errors import ToolError
from acts_tool.core.source import is_searched
from acts_tool.core.source.git import Revision, TreeEntry, blob_id, without_lfs
from acts_tool.core.source.remote import Found
from acts_tool.core.values import Json
from acts_tool.core.wording import code
from acts_tool.language.discover import BEHAVIOR_FILES, corpus_folder, has_acts_suffix, is_acts_file
from acts_tool.language.load import Selection, load
from acts_tool.language.provenance import (
    FORMAT,
    RECORD,
    corpus_digest,
    loaded_files,
    record_bytes,
    sha256,
)
from acts_tool.language.vocabulary import LEVELS
from acts_tool.publish.mirror.notes import ATTRIBUTES, NOTE, companions

_ROOT = Path("/acts-mirror").absolute()
_UNSAFE_PART = re.compile(
    r"[. ]*|(\.git|git~1)[. ]*|.*[\\:\x00-\x1f\ud800-\udfff].*", re.IGNORECASE | re.DOTALL
)
_LICENSE = re.compile(r"(un)?licen[cs]e([-.].*)?|copying(\..*)?", re.IGNORECASE)


class Snapshot:
    """A Source that holds one folder alone, so that nothing around it changes how it loads."""

    def __init__(self, readers: Mapping[str, Callable[[], bytes]]) -> None:
        self.readers = {_ROOT / name: read for name, read in readers.items()}
        self.below: dict[Path, list[Path]] = {}
        for path in self.readers:
            for folder in path.parents:
                self.below.setdefault(folder, []).append(path)
                if folder == _ROOT or not self._belongs(folder):
                    break

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> "Snapshot":
        return cls({name: partial(files.__getitem__, name) for name in files})

    def _belongs(self, folder: Path) -> bool:
        """Return whether a folder is part of the corpus; a nested mirror is not."""
        return is_searched(folder.name) and folder / RECORD not in self.readers

    @cached_property
    def selection(self) -> Selection:
        """The corpus, loaded."""
        has_tests = any(map(is_acts_file, self.walk(_ROOT)))
        return load(self, [_ROOT]) if has_tests else Selection(self)

    @property
    def test_files(self) -> set[str]:
        """The ACTS files, and all that they include, whatever its name."""
        return {file.name for corpus in self.selection.corpora for file in corpus.files}

    @property
    def behavior_files(self) -> set[str]:
        return {self.display(path) for path in self.walk(_ROOT) if path.name in BEHAVIOR_FILES}

    def read(self, path: Path) -> bytes:
        return self.readers[path]()

    def is_file(self, path: Path) -> bool:
        return path in self.readers

    def is_dir(self, path: Path) -> bool:
        return path in self.below

    def walk(self, folder: Path) -> Iterator[Path]:
        return iter(self.below.get(folder, ()))

    def real(self, path: Path) -> Path:
        return path

    def display(self, path: Path) -> str:
        return path.relative_to(_ROOT).as_posix()


class Mirror(NamedTuple):
    """A mirror that is ready to be written."""

    record: Json
    files: dict[str, bytes]
    """The bytes of each file, the record and its companions included."""
    selection: Selection
    errors: list[LocatedDiagnostic]
    left_out: list[str]
    """Files of the whole folder that would clash with the mirror's own."""


def make_mirror(found: Found, path: str | None, whole_folder: bool) -> Mirror:
    """Read and lint a revision's corpus, and add the record and the notes that go beside it.

    Without a path, that is the revision's one corpus.
    """
    revision, commit = found.revision, found.revision.commit
    path = _corpus_path(revision, path)
    files, left_out = _take(revision, path, whole_folder)
    selection = Snapshot.of(files).selection
    findings = lint(selection, Options())
    errors = [finding for finding in findings if finding.severity == "error"]
    warnings = sum(finding.severity == "warning" for finding in findings)
    licence = _find_license(revision, path)
    try:
        date = datetime.fromtimestamp(commit.commit_time, UTC)
    except (ValueError, OverflowError, OSError) as error:
        raise ToolError(f"the date of commit {commit.id} is not valid: {error}") from error
    record = {
        "format": FORMAT,
        "source": found.source,
        "ref": found.ref,
        "commit": str(commit.id),
        "commit_date": date.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "path": path,
        "whole_folder": whole_folder,
        **measure(selection, len(files)),
        "strict_load": {"ok": not errors, "errors": len(errors), "warnings": warnings},
        "license": file_entry(*licence) if licence else None,
        "tool": {"name": "acts-tool", "version": __version__},
        "files": [file_entry(name, content) for name, content in files.items()],
    }
    beside = companions(record)
    record["companions"] = {name: sha256(content) for name, content in beside.items()}
    beside[RECORD] = record_bytes(record)
    return Mirror(record, files | beside, selection, errors, left_out)


def measure(selection: Selection, files: int) -> dict[str, Json]:
    """Return a record's `digest` and `counts` for a corpus."""
    levels = [test.level for test in selection.tests]
    by_level = {level: levels.count(level) for level in LEVELS}
    return {
        "digest": corpus_digest(loaded_files(selection)[1] if selection.files else {}),
        "counts": {"files": files, "tests": len(levels), "by_level": by_level},
    }


def file_entry(name: str, content: bytes) -> dict[str, Json]:
    """Return a record's entry for one file: its path, size and hashes."""
    return {"path": name, "size": len(content), "blob": blob_id(content), "sha256": sha256(content)}


def has_corpus(revision: Revision, path: str) -> bool:
    """Return whether a folder of a revision holds any ACTS file."""
    folder = revision.root / path
    return revision.is_dir(folder) and any(map(is_acts_file, revision.walk(folder)))


def _take(revision: Revision, path: str, whole_folder: bool) -> tuple[dict[str, bytes], list[str]]:
    """Return a corpus's files and the names left out. Refuse what would differ between disks."""
    entries = revision.entries(revision.root / path)
    for name, entry in entries.items():
        if entry.is_submodule or (entry.is_link and _may_be_folder(revision, path, name)):
            raise _not_plain(name, entry)
        if has_acts_suffix(name):
            _check_names([name])
    snapshot = Snapshot({name: partial(_read, name, entry) for name, entry in entries.items()})
    wanted = snapshot.test_files | snapshot.behavior_files
    if not wanted:
        raise ToolError(f"{code(path)} holds only other mirrors; name one with `--path`")
    own = [name for name in entries if _is_own(name)]
    if clash := next(filter(wanted.__contains__, own), None):
        raise ToolError(f"the corpus includes {code(clash)}, a name that the mirror needs")
    names = [name for name in entries if name in wanted or (whole_folder and not _is_own(name))]
    _check_names(names)
    files = {name: _read(name, entries[name]) for name in names}
    for name in sorted(wanted):
        without_lfs(files[name], name)
    return files, own if whole_folder else []


def _find_license(revision: Revision, path: str) -> tuple[str, bytes] | None:
    """Return the path and bytes of the licence file in the corpus's folder or nearest above."""
    for folder in (PurePosixPath(path), *PurePosixPath(path).parents):
        for name, entry in revision.entries(revision.root / folder, deep=False).items():
            if entry.is_plain and _LICENSE.fullmatch(name) and not _UNSAFE_PART.fullmatch(name):
                return str(folder / name), _read(name, entry)
    return None


def _corpus_path(revision: Revision, path: str | None) -> str:
    """Return the corpus's folder in its normal form. Raises ToolError if it holds no corpus."""
    commit = str(revision.commit.id)[:8]
    if path is None:
        try:
            path = revision.display(corpus_folder(revision, revision.root))
        except ToolError as error:
            raise ToolError(f"at {commit}, {error}") from error
    path = posixpath.normpath(path.replace("\\", "/"))
    if path != "." and any(map(_UNSAFE_PART.fullmatch, path.split("/"))):
        raise ToolError(f"`--path` must be a folder from the repository's root, not {code(path)}")
    if has_corpus(revision, path):
        return path
    for part in (PurePosixPath(path), *PurePosixPath(path).parents[:-1]):
        entry = revision.entries(revision.root / part.parent, deep=False).get(part.name)
        if entry and not entry.is_plain:
            raise _not_plain(str(part), entry)
    problem = "holds no ACTS files" if revision.is_dir(revision.root / path) else "is not a folder"
    try:
        found = revision.display(corpus_folder(revision, revision.root))
    except ToolError as error:
        raise ToolError(f"{code(path)} {problem} at {commit}; {error}") from error
    raise ToolError(f"{code(path)} {problem} at {commit}; did you mean `--path {found}`?")


def _may_be_folder(revision: Revision, path: str, link: str) -> bool:
    """Return whether ACTS files may lie behind a link. One to a plain file is harmless."""
    target = revision.real(revision.root / path / link)
    return not revision.is_file(target) or revision.real(target) != target


def _is_own(name: str) -> bool:
    """Return whether a name clashes with the mirror's record, note or .gitattributes."""
    parts = name.lower().split("/")
    return parts[0] in (RECORD, NOTE.lower()) or ATTRIBUTES in parts


def _not_plain(name: str, entry: TreeEntry) -> ToolError:
    return ToolError(
        f"{code(name)} is a {'symbolic link' if entry.is_link else 'submodule'}, and a mirror "
        "holds only plain files; choose another `--rev` or `--path`"
    )


def _read(name: str, entry: TreeEntry) -> bytes:
    if not entry.is_plain:
        raise _not_plain(name, entry)
    try:
        return entry.read()
    except OSError as error:
        raise ToolError(f"cannot mirror {code(name)}: {error.strerror}") from error


def _check_names(names: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        parts = name.split("/")
        if any(map(_UNSAFE_PART.fullmatch, parts)):
            raise ToolError(
                f"the name {code(name)} could escape the mirror's folder, or cannot be written "
                "on every system; it must be changed in the source"
            )
        for prefix in ("/".join(parts[: end + 1]) for end in range(len(parts))):
            twin = seen.setdefault(unicodedata.normalize("NFD", prefix).casefold(), prefix)
            if twin != prefix:
                raise ToolError(
                    f"{code(twin)} and {code(prefix)} differ only in case or Unicode form, so on "
                    "macOS and Windows one would replace the other; rename one in the source"
                )
