"""Where a corpus came from: a mirror's record, and what names a corpus wherever it lies."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from acts_tool.core import values
from acts_tool.core.errors import ToolError, ToolWarning
from acts_tool.core.source import Source
from acts_tool.core.source.disk import Disk
from acts_tool.core.values import Json
from acts_tool.language.discover import is_acts_file
from acts_tool.resources import CORPUS

if TYPE_CHECKING:
    from acts_tool.core.source.git import Revision
    from acts_tool.language.load import Selection

FORMAT = 1
RECORD = "provenance.json"


class Identity(NamedTuple):
    """Which corpus this is: its repository, commit and digest."""

    repo: str | None
    """A URL without credentials, or a folder's name. None outside git and mirrors."""
    path: str
    """The corpus's folder within that repository; else the folder's own name."""
    commit: str | None
    digest: str
    dirty: bool
    """Whether the files differ from those of the commit."""


def corpus_digest(files: Mapping[str, bytes]) -> str:
    """Return the SHA-256 of what `sha256sum` prints for the files, sorted by name."""
    lines = (f"{values.digest(files[name])}  {name}\n" for name in sorted(files))
    return "sha256:" + values.digest("".join(lines).encode(errors="surrogateescape"))


def loaded_files(selection: "Selection") -> tuple[Path, dict[str, bytes]]:
    """Return a corpus's folder and the bytes of all files that a runner loads, selected or not."""
    corpora = [c for c in selection.corpora if c.files[0] not in selection.forgotten]
    files = [file for corpus in corpora or selection.corpora for file in corpus.files]
    parents = [file.path.parent for file in files or selection.behaviors]
    folder, contents = Path(os.path.commonpath(parents)), {}
    for file in files:
        with suppress(OSError):  # the loader has reported it
            contents[file.path.relative_to(folder).as_posix()] = selection.source.read(file.path)
    return folder, contents


def digests(selection: "Selection") -> set[str]:
    """Return each digest that a corpus may have elsewhere, since git converts line endings."""
    files = loaded_files(selection)[1]
    with_lf = {name: _with_lf(content) for name, content in files.items()}
    with_crlf = {name: content.replace(b"\n", b"\r\n") for name, content in with_lf.items()}
    return {identify(selection).digest, *map(corpus_digest, (files, with_lf, with_crlf))}


def _with_lf(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")


def identify(selection: "Selection") -> Identity:
    """Identify a corpus that lies in a mirror, a git working tree, a revision or a plain folder."""
    source, (folder, files) = selection.source, loaded_files(selection)
    digest = corpus_digest(files)
    if found := find_mirror(source, folder):
        mirror, record = found
        hashes = {mirror / entry["path"]: entry["sha256"] for entry in record["files"]}
        is_edited = any(hashes.get(folder / name) != values.digest(files[name]) for name in files)
        dirty = is_edited or not all(map(source.is_file, hashes))
        digest = digest if dirty else record["digest"]
        return Identity(record["source"], record["path"], record["commit"], digest, dirty)

    from acts_tool.core.source.git import Revision, repository_name

    if isinstance(source, Revision):
        revision, dirty = source, False
    elif head := _head(folder.resolve(), files):
        revision, folder = head, folder.resolve()
        same = {name: _as_committed(revision, folder / name, files[name]) for name in files}
        digest = corpus_digest({name: same[name] or files[name] for name in files})
        dirty = None in same.values() or any(
            is_acts_file(path) and not path.exists() for path in revision.walk(folder)
        )
    else:
        return Identity(None, folder.name, None, digest, False)
    name, commit = repository_name(revision.repository), str(revision.commit.id)
    return Identity(name, revision.display(folder), commit, digest, dirty)


def _head(folder: Path, names: Iterable[str]) -> "Revision | None":
    """Return the commit that is checked out around a folder, if it has any of the named files."""
    from acts_tool.core.source.git import NoRepository, Revision, UnknownRevision

    try:
        head = Revision.open(folder, "HEAD", is_literal=True)
    except (NoRepository, UnknownRevision):
        return None
    except ToolError as error:
        if not folder.is_relative_to(CORPUS.resolve()):
            warnings.warn(f"no commit is recorded: {error}", ToolWarning, stacklevel=1)
        return None
    # A corpus may only happen to lie below a repository, as an installed one can.
    return head if any(head.is_file(folder / name) for name in names) else None


def _as_committed(revision: "Revision", path: Path, content: bytes) -> bytes | None:
    """Return the commit's bytes for a file, if its content differs at most in line endings.

    `git status` would not do: it overlooks the edits of a file that is marked to be skipped.
    """
    with suppress(OSError, ToolError):
        committed = revision.read(path.resolve())
        return committed if _with_lf(committed) == _with_lf(content) else None
    return None


def is_mirrored(path: Path) -> bool:
    """Return whether a file is listed in the record of a mirror above it."""
    path = Path(os.path.realpath(path))
    for folder in path.parents:
        with suppress(OSError):
            status = (folder / RECORD).stat()
            listed = _listed(folder, status.st_ino, status.st_mtime_ns, status.st_size)
            if path.relative_to(folder).as_posix() in listed:
                return True
    return False


@lru_cache(maxsize=16)
def _listed(folder: Path, *_version: int) -> frozenset[str]:
    """Return the names in a folder's record. `_version` only keeps the cache fresh."""
    with suppress(ToolError):
        return frozenset(entry["path"] for entry in read_record(Disk(), folder)["files"])
    return frozenset()


def find_mirror(source: Source, folder: Path) -> tuple[Path, Json] | None:
    """Return the folder and the record of the mirror that a folder is, or is a part of."""
    for above in (folder, *folder.parents):
        if source.is_file(above / RECORD):
            with suppress(ToolError):  # other tools write files of that name too
                record = read_record(source, above)
                if any((above / f["path"]).is_relative_to(folder) for f in record["files"]):
                    return above, record
    return None


def read_record(source: Source, folder: Path) -> Json:
    """Read a folder's provenance.json. Raises ToolError unless its schema accepts it."""
    from acts_tool.core.schemas import first_schema_error, read_json

    name = source.display(folder / RECORD)
    record = read_json(source, folder / RECORD)
    written = record.get("format") if isinstance(record, dict) else None
    if isinstance(written, int) and written > FORMAT:
        raise ToolError(f"{name} has format {written}, and this acts-tool reads {FORMAT}; upgrade")
    if departure := first_schema_error(record, "provenance"):
        raise ToolError(f"{name} is not a mirror's record: {departure}")
    return record


def record_bytes(record: Json) -> bytes:
    return (json.dumps(record, indent=2, ensure_ascii=False) + "\n").encode()
