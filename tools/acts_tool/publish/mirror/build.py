"""Build a mirror in memory from the commit alone: no clock, path or setting affects it."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from functools import cached_property
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from acts_tool import __version__
from acts_tool.analysis.diff.corpora import compare
from acts_tool.analysis.diff.output import summary_lines
from acts_tool.analysis.lint import Options, lint
from acts_tool.core.errors import ToolError
from acts_tool.core.source import by_folder
from acts_tool.core.source.git import Revision, TreeEntry, blob_id, without_lfs
from acts_tool.core.source.remote import Found
from acts_tool.core.values import Json, digest
from acts_tool.core.wording import code
from acts_tool.language import provenance
from acts_tool.language.discover import BEHAVIOR_FILES, corpus_folder, has_acts_suffix, is_acts_file
from acts_tool.language.load import Selection, load
from acts_tool.language.provenance import RECORD
from acts_tool.language.vocabulary import LEVELS
from acts_tool.publish.mirror.notes import ATTRIBUTES, NOTE, companions

_ROOT = Path("/acts-mirror").absolute()
_UNSAFE = re.compile(
    r"[. ]*|(\.git|git~1)[. ]*|.*[\\:\x00-\x1f\ud800-\udfff].*", re.IGNORECASE | re.DOTALL
)
_LICENSE = re.compile(r"(un)?licen[cs]e([-.].*)?|copying(\..*)?", re.IGNORECASE)


class Snapshot:
    """A Source that holds one folder alone, so that nothing around it changes how it loads."""

    def __init__(self, names: Iterable[str], read_named: Callable[[str], bytes]) -> None:
        self.names, self.read_named = {_ROOT / name: name for name in names}, read_named
        nested_mirrors = {path.parent for path in self.names if path.name == RECORD}
        self.below = by_folder(self.names, apart={_ROOT, *nested_mirrors})

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> "Snapshot":
        return cls(files, files.__getitem__)

    @cached_property
    def selection(self) -> Selection:
        has_tests = any(map(is_acts_file, self.walk(_ROOT)))
        return load(self, [_ROOT]) if has_tests else Selection(self)

    @property
    def test_files(self) -> set[str]:
        """The ACTS files, and all that they include, whatever its name."""
        return {file.name for corpus in self.selection.corpora for file in corpus.files}

    def read(self, path: Path) -> bytes:
        return self.read_named(self.names[path])

    def is_file(self, path: Path) -> bool:
        return path in self.names

    def is_dir(self, path: Path) -> bool:
        return path in self.below

    def walk(self, folder: Path) -> Iterator[Path]:
        return iter(self.below.get(folder, ()))

    def real(self, path: Path) -> Path:
        return path

    def display(self, path: Path) -> str:
        return path.relative_to(_ROOT).as_posix()


class FileChanges(NamedTuple):
    """The differences between two sets of mirrored files."""

    files: dict[str, str]
    """Each name that is `added`, `changed` or `removed`."""
    summary: list[str]


class Mirror:
    """A revision's corpus, read and linted, with the record and the notes that go beside it."""

    def __init__(self, found: Found, path: str | None, whole_folder: bool) -> None:
        """Without a path, take the revision's one corpus."""
        revision, commit = found.revision, found.revision.commit
        path = _corpus_path(revision, path)
        files, self.left_out = _take(revision, path, whole_folder)
        self.selection = Snapshot.of(files).selection
        findings = lint(self.selection, Options())
        self.errors = errors = [finding for finding in findings if finding.severity == "error"]
        warnings = sum(finding.severity == "warning" for finding in findings)
        try:
            date = datetime.fromtimestamp(commit.commit_time, UTC)
        except (ValueError, OverflowError, OSError) as error:
            raise ToolError(f"the date of commit {commit.id} is not valid: {error}") from error
        self.record: Json = {
            "format": provenance.FORMAT,
            "source": found.source,
            "ref": found.ref,
            "commit": str(commit.id),
            "commit_date": date.strftime("%Y-%m-%dT%H:%M:%SZ"),
            "path": path,
            "whole_folder": whole_folder,
            **measure(self.selection, len(files)),
            "strict_load": {"ok": not errors, "errors": len(errors), "warnings": warnings},
            "license": _license_entry(revision, path),
            "tool": {"name": "acts-tool", "version": __version__},
            "files": [file_entry(name, content) for name, content in files.items()],
        }
        beside = companions(self.record)
        self.record["companions"] = {name: digest(content) for name, content in beside.items()}
        self.files = files | beside | {RECORD: provenance.record_bytes(self.record)}

    def changes_from(self, earlier: Mapping[str, bytes]) -> FileChanges:
        """Compare this mirror with the files of an earlier one."""
        files = {}
        for name in sorted((earlier.keys() | self.files.keys()) - {RECORD, NOTE, ATTRIBUTES}):
            if name not in earlier:
                files[name] = "added"
            elif earlier[name] != self.files.get(name):
                files[name] = "changed" if name in self.files else "removed"
        if files and (old := Snapshot.of(earlier).selection).files:
            return FileChanges(files, list(summary_lines(compare(old, self.selection))))
        return FileChanges(files, [])


def measure(selection: Selection, files: int) -> dict[str, Json]:
    """Return a record's `digest` and `counts` for a corpus."""
    levels = [test.level for test in selection.tests]
    loaded = provenance.loaded_files(selection)[1] if selection.files else {}
    by_level = {level: levels.count(level) for level in LEVELS}
    return {
        "digest": provenance.corpus_digest(loaded),
        "counts": {"files": files, "tests": len(levels), "by_level": by_level},
    }


def file_entry(name: str, content: bytes) -> dict[str, Json]:
    return {"path": name, "size": len(content), "blob": blob_id(content), "sha256": digest(content)}


def has_corpus(revision: Revision, path: str) -> bool:
    folder = revision.root / path
    return revision.is_dir(folder) and any(map(is_acts_file, revision.walk(folder)))


def _take(revision: Revision, path: str, whole_folder: bool) -> tuple[dict[str, bytes], list[str]]:
    """Return a corpus's files, and the names left out because they clash with the mirror's own."""
    entries = revision.entries(revision.root / path)
    for name, entry in entries.items():
        if entry.kind != "file" and _may_be_folder(revision, path, name):
            raise _not_plain(name, entry)
        if has_acts_suffix(name):
            _check_names([name])
    snapshot = Snapshot(entries, lambda name: _read(name, entries[name]))
    behaviors = (file for file in snapshot.walk(_ROOT) if file.name in BEHAVIOR_FILES)
    wanted = snapshot.test_files | set(map(snapshot.display, behaviors))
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


def _license_entry(revision: Revision, path: str) -> Json:
    """Return the entry of the licence file in the corpus's folder or nearest above, or None."""
    for folder in (PurePosixPath(path), *PurePosixPath(path).parents):
        for name, entry in revision.entries(revision.root / folder, deep=False).items():
            if entry.kind == "file" and _LICENSE.fullmatch(name) and not _UNSAFE.fullmatch(name):
                return file_entry(str(folder / name), _read(name, entry))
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
    if path != "." and any(map(_UNSAFE.fullmatch, path.split("/"))):
        raise ToolError(f"`--path` must be a folder from the repository's root, not {code(path)}")
    if has_corpus(revision, path):
        return path
    for part in (PurePosixPath(path), *PurePosixPath(path).parents[:-1]):
        entry = revision.entries(revision.root / part.parent, deep=False).get(part.name)
        if entry and entry.kind != "file":
            raise _not_plain(str(part), entry)
    problem = "holds no ACTS files" if revision.is_dir(revision.root / path) else "is not a folder"
    try:
        found = revision.display(corpus_folder(revision, revision.root))
    except ToolError as error:
        raise ToolError(f"{code(path)} {problem} at {commit}; {error}") from error
    raise ToolError(f"{code(path)} {problem} at {commit}; did you mean `--path {found}`?")


def _may_be_folder(revision: Revision, path: str, name: str) -> bool:
    """Return whether ACTS files may lie behind a submodule or a link. One to a file is harmless."""
    target = revision.real(revision.root / path / name)
    return not revision.is_file(target) or revision.real(target) != target


def _is_own(name: str) -> bool:
    """Return whether a name clashes with the mirror's record, note or .gitattributes."""
    parts = name.lower().split("/")
    return parts[0] in (RECORD, NOTE.lower()) or ATTRIBUTES in parts


def _not_plain(name: str, entry: TreeEntry) -> ToolError:
    advice = "and a mirror holds only plain files; choose another `--rev` or `--path`"
    return ToolError(f"{code(name)} is a {entry.kind}, {advice}")


def _read(name: str, entry: TreeEntry) -> bytes:
    if entry.kind != "file":
        raise _not_plain(name, entry)
    try:
        return entry.read()
    except OSError as error:
        raise ToolError(f"cannot mirror {code(name)}: {error.strerror}") from error


def _check_names(names: Iterable[str]) -> None:
    """Refuse names that would not give the same files on every disk."""
    seen: dict[str, str] = {}
    for name in names:
        parts = name.split("/")
        if any(map(_UNSAFE.fullmatch, parts)):
            raise ToolError(
                f"the name {code(name)} could escape the mirror's folder, or cannot be written "
                "on every system; it must be changed in the source"
            )
        for prefix in accumulate(parts, posixpath.join):
            twin = seen.setdefault(unicodedata.normalize("NFD", prefix).casefold(), prefix)
            if twin != prefix:
                raise ToolError(
                    f"{code(twin)} and {code(prefix)} differ only in case or Unicode form, so on "
                    "macOS and Windows one would replace the other; rename one in the source"
                )
