"""Files as they are at a git revision, read from the repository's objects."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias
from urllib.parse import unquote

import pygit2
from pygit2.enums import FileMode, FileStatus

from acts_tool.errors import ToolError
from acts_tool.source import check_size, is_searched
from acts_tool.source.disk import absolute
from acts_tool.source.urls import is_remote, without_credentials
from acts_tool.wording import code

Repository: TypeAlias = pygit2.Repository

_DEEPEN = "this clone is shallow: run `git fetch --unshallow` (in GitHub Actions, `fetch-depth: 0`)"


class UnknownRevision(ToolError):
    """The repository was reached, and does not have it."""


def open_repository(place: Path) -> pygit2.Repository:
    """The repository that holds a folder."""
    try:
        found = pygit2.discover_repository(place)
        if found is None:
            raise ToolError(f"{place} is not in a git repository")
        return pygit2.Repository(found)
    except pygit2.GitError as error:
        raise ToolError(f"cannot open the git repository at {place}: {error}") from error


def repository_name(repository: pygit2.Repository) -> str:
    """A name that is the same on any machine: the URL of `origin`, else the folder's name."""
    # Not `remotes["origin"].url`, which the user's `insteadOf` rules have rewritten.
    origin = next(iter(repository.config.get_multivar("remote.origin.url")), None) or ""
    if is_remote(origin):
        return without_credentials(origin)
    folder = absolute(repository.workdir or repository.path)
    if origin:  # a path is not the same on any machine, but clones of it should agree
        folder = absolute(folder / unquote(origin.removeprefix("file://")))
    return folder.parent.name if folder.name == ".git" else folder.name


def find_commit(repository: pygit2.Repository, revision: str) -> pygit2.Commit:
    try:
        return repository.revparse_single(revision).peel(pygit2.Commit)
    except (KeyError, ValueError, pygit2.GitError) as error:
        if "ambiguous" in str(error):
            advice = "it is ambiguous: give more digits"
        elif repository.is_shallow:
            advice = _DEEPEN
        elif f"origin/{revision}" in list(repository.branches.remote):
            advice = f"did you mean {code('origin/' + revision)}?"
        elif revision.startswith("refs/pull/"):
            advice = f"run `git fetch origin {revision}:{revision}` first"
        else:
            advice = "check its name, or run `git fetch`"
        raise UnknownRevision(f"unknown revision {code(revision)}; {advice}") from error


def merge_base(repository: pygit2.Repository, old: str, new: str) -> pygit2.Commit:
    """The commit at which one revision left the other."""
    tips = (find_commit(repository, name).id for name in (old, new))
    with suppress(KeyError, pygit2.GitError):
        if base := repository.merge_base(*tips):
            return find_commit(repository, str(base))
    advice = _DEEPEN if repository.is_shallow else f"compare them directly: {code(f'{old}..{new}')}"
    raise ToolError(f"found no commit that {code(old)} and {code(new)} share; {advice}")


@contextmanager
def _objects_present() -> Iterator[None]:
    try:
        yield
    except (KeyError, pygit2.GitError) as error:
        raise ToolError(
            "this clone lacks some objects of that revision; if it is a partial clone, "
            "clone it again without `--filter`"
        ) from error


@dataclass(frozen=True)
class Entry:
    """A file, a symbolic link or a submodule of a revision."""

    stored: pygit2.Object

    @property
    def is_link(self) -> bool:
        return self.stored.filemode == FileMode.LINK

    @property
    def is_submodule(self) -> bool:
        return self.stored.filemode == FileMode.COMMIT

    def read(self) -> bytes:
        """Raises OSError if it is over the size limit."""
        with _objects_present():
            blob = self.stored.peel(pygit2.Blob)
            check_size(blob.size)
            return blob.data


def blob_id(content: bytes) -> str:
    return str(pygit2.hash(content))


@dataclass(frozen=True)
class Revision:
    repository: pygit2.Repository
    commit: pygit2.Commit

    @classmethod
    def open(cls, place: Path, revision: str) -> "Revision":
        repository = open_repository(place)
        return cls(repository, find_commit(repository, revision))

    @property
    def root(self) -> Path:
        return absolute(self.repository.workdir or self.repository.path)

    def entry(self, path: Path) -> pygit2.Object | None:
        if not path.is_relative_to(self.root):
            return None
        with _objects_present():
            found: pygit2.Object = self.commit.tree
            for name in path.relative_to(self.root).parts:
                if not isinstance(found, pygit2.Tree) or name not in found:
                    return None
                found = found[name]
            return found

    def read(self, path: Path) -> bytes:
        blob = self.entry(self.real(path))
        if not isinstance(blob, pygit2.Blob) or blob.filemode == FileMode.LINK:
            raise OSError(0, "there is no such file at this revision")
        return Entry(blob).read()

    def is_file(self, path: Path) -> bool:
        return isinstance(self.entry(path), pygit2.Blob)

    def is_edited(self, path: Path) -> bool:
        """Whether `git status` lists or ignores a file of the working tree."""
        try:
            return self.repository.status_file(self.display(path)) != FileStatus.CURRENT
        except (KeyError, ValueError, pygit2.GitError):
            return True

    def is_dir(self, path: Path) -> bool:
        return isinstance(self.entry(path), pygit2.Tree)

    def walk(self, folder: Path) -> Iterator[Path]:
        pending = [(folder, self.entry(folder))]
        with _objects_present():
            while pending:
                path, entry = pending.pop()
                if isinstance(entry, pygit2.Blob):
                    yield path
                elif isinstance(entry, pygit2.Tree) and (path == folder or is_searched(path.name)):
                    pending += [(path / os.fsdecode(item.raw_name or b""), item) for item in entry]

    def entries(self, folder: Path, *, deep: bool = True) -> dict[str, Entry]:
        """All that a folder holds, hidden or not, by names that nothing has checked or tidied."""
        found, pending = {}, [("", self.entry(folder))]
        with _objects_present():
            while pending:
                prefix, tree = pending.pop()
                for item in tree if isinstance(tree, pygit2.Tree) else ():
                    name = prefix + (item.raw_name or b"").decode(errors="surrogateescape")
                    if not isinstance(item, pygit2.Tree):
                        found[name] = Entry(item)
                    elif deep:
                        pending.append((f"{name}/", item))
        return dict(sorted(found.items()))

    def real(self, path: Path) -> Path:
        link = self.entry(path)
        if isinstance(link, pygit2.Blob) and link.filemode == FileMode.LINK:
            with _objects_present():
                return absolute(path.parent / os.fsdecode(link.data))
        return path

    def display(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()
