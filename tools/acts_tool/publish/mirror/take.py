"""Take a corpus's files out of a revision, refusing what would not be the same on every disk."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from acts_tool.core.errors import ToolError
from acts_tool.core.source.git import Revision, TreeEntry, without_lfs
from acts_tool.core.wording import code
from acts_tool.language.discover import corpus_folder, has_acts_suffix, is_acts_file
from acts_tool.language.provenance import RECORD
from acts_tool.publish.mirror.notes import ATTRIBUTES, NOTE
from acts_tool.publish.mirror.snapshot import Snapshot

_UNSAFE_PART = re.compile(
    r"[. ]*|(\.git|git~1)[. ]*|.*[\\:\x00-\x1f\ud800-\udfff].*", re.IGNORECASE | re.DOTALL
)
_LICENSE = re.compile(r"(un)?licen[cs]e([-.].*)?|copying(\..*)?", re.IGNORECASE)


class Taken(NamedTuple):
    """The files of a corpus at one revision."""

    path: str
    whole_folder: bool
    files: dict[str, bytes]
    left_out: list[str]
    """Files of the whole folder that would clash with the mirror's own."""


def has_corpus(revision: Revision, path: str) -> bool:
    """Return whether a folder of a revision holds any ACTS file."""
    folder = revision.root / path
    return revision.is_dir(folder) and any(map(is_acts_file, revision.walk(folder)))


def take(revision: Revision, path: str | None, whole_folder: bool) -> Taken:
    """Read a corpus's files from a revision. Raises ToolError for any that is unsafe to write."""
    path = _corpus_path(revision, path)
    entries = revision.entries(revision.root / path)
    for name, entry in entries.items():
        if entry.is_submodule or (entry.is_link and _may_be_folder(revision, path, name)):
            _read(name, entry)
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
    return Taken(path, whole_folder, files, own if whole_folder else [])


def find_license(revision: Revision, path: str) -> tuple[str, bytes] | None:
    """Return the path and bytes of the licence file in the corpus's folder or nearest above."""
    for folder in (PurePosixPath(path), *PurePosixPath(path).parents):
        for name, entry in revision.entries(revision.root / folder, deep=False).items():
            is_file = not entry.is_link and not entry.is_submodule
            if is_file and _LICENSE.fullmatch(name) and not _UNSAFE_PART.fullmatch(name):
                return str(folder / name), _read(name, entry)
    return None


def _corpus_path(revision: Revision, path: str | None) -> str:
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
        if entry and (entry.is_link or entry.is_submodule):
            _read(str(part), entry)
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


def _read(name: str, entry: TreeEntry) -> bytes:
    if entry.is_link or entry.is_submodule:
        kind = "symbolic link" if entry.is_link else "submodule"
        raise ToolError(
            f"{code(name)} is a {kind}, and a mirror holds only plain files; "
            "choose another `--rev` or `--path`"
        )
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
