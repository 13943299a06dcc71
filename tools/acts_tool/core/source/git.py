"""Files as they are at a git revision, read from the repository's objects."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import pygit2
from pygit2.enums import FileMode

from acts_tool.core.errors import ToolError, ToolWarning
from acts_tool.core.source import check_size, is_lfs_pointer, is_searched
from acts_tool.core.source.disk import absolute
from acts_tool.core.source.repository import find_commit, open_repository

_MOST_LINKS = 40


class AbsentSubmodule(ToolError):
    def __init__(self, name: str, commit: str) -> None:
        super().__init__(
            f"cannot read the submodule {name} at {commit[:8]}; "
            "run `git submodule update --init --recursive`, and `git fetch` in it"
        )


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
class TreeEntry:
    """A file, a symbolic link or a submodule of a revision."""

    stored: pygit2.Object

    @property
    def is_link(self) -> bool:
        return self.stored.filemode == FileMode.LINK

    @property
    def is_submodule(self) -> bool:
        return self.stored.filemode == FileMode.COMMIT

    def read(self) -> bytes:
        """Return the bytes. Raises OSError if they are over the size limit."""
        with _objects_present():
            blob = self.stored.peel(pygit2.Blob)
            check_size(blob.size)
            return blob.data


def read_blob(repository: pygit2.Repository, object_id: str, name: str) -> bytes:
    """Return the bytes of a git object. `name` is for error messages."""
    with _objects_present():
        return without_lfs(TreeEntry(repository[object_id]).read(), name)


def without_lfs(content: bytes, name: str) -> bytes:
    """Return a file's bytes. Raises ToolError if they are only a Git LFS pointer."""
    if is_lfs_pointer(content):
        raise ToolError(
            f"{name} is kept in Git LFS, so git holds only a pointer to it; "
            "use a folder in which it is checked out, or take it out of LFS"
        )
    return content


def blob_id(content: bytes) -> str:
    """Return the object id that git gives to these bytes."""
    return str(pygit2.hash(content))


@dataclass(frozen=True)
class Revision:
    """A Source that reads a commit as its checkout would: through links, and into submodules."""

    repository: pygit2.Repository
    commit: pygit2.Commit
    is_literal: bool = False
    """Whether links and submodules are left as they are, and not followed."""
    _submodules: dict[Path, pygit2.Tree | None] = field(default_factory=dict, compare=False)

    @classmethod
    def open(cls, place: Path, revision: str, *, is_literal: bool = False) -> "Revision":
        """Open a revision of the repository that holds a folder."""
        repository = open_repository(place)
        return cls(repository, find_commit(repository, revision), is_literal)

    @property
    def root(self) -> Path:
        return absolute(self.repository.workdir or self.repository.path)

    def entry(self, path: Path) -> pygit2.Object | None:
        """Return the git object at a path, or None."""
        if self.is_literal:
            return self._descend(path)[1]
        place, found = self._follow(path)
        if found is not None and found.filemode == FileMode.COMMIT:
            raise AbsentSubmodule(self.display(place), str(found.id))
        return found

    def _descend(self, path: Path) -> tuple[Path, pygit2.Object | None]:
        """Walk down to a path. Unless literal, stop at a link or at a submodule that is absent."""
        if not path.is_relative_to(place := self.root):
            return path, None
        with _objects_present():
            found: pygit2.Object = self.commit.tree
            for name in path.relative_to(place).parts:
                if not isinstance(found, pygit2.Tree) or name not in found:
                    return path, None
                place /= name
                found = self._entered(place, found[name])
                if not self.is_literal and found.filemode in (FileMode.LINK, FileMode.COMMIT):
                    break
            return place, found

    def _follow(self, path: Path) -> tuple[Path, pygit2.Object | None]:
        for _ in range(_MOST_LINKS):
            place, found = self._descend(path)
            if found is None or found.filemode != FileMode.LINK:
                return place, found
            path = absolute(_target(place, found) / path.relative_to(place))
        return path, None

    def _entered(self, path: Path, item: pygit2.Object) -> pygit2.Object:
        """Return a submodule's tree if its checkout has the commit; otherwise the item itself."""
        if self.is_literal or item.filemode != FileMode.COMMIT:
            return item
        if path not in self._submodules:
            self._submodules[path] = None
            with suppress(KeyError, pygit2.GitError):
                if os.path.lexists(path / ".git"):
                    self._submodules[path] = open_repository(path)[item.id].peel(pygit2.Tree)
        tree = self._submodules[path]
        return item if tree is None else tree

    def read(self, path: Path) -> bytes:
        blob = self.entry(self.real(path))
        if not isinstance(blob, pygit2.Blob) or blob.filemode == FileMode.LINK:
            if self.real(path) != path:
                raise OSError(0, "it is a symbolic link to no file of this revision")
            raise OSError(0, "there is no such file at this revision")
        return without_lfs(TreeEntry(blob).read(), self.display(path))

    def is_file(self, path: Path) -> bool:
        return isinstance(self.entry(path), pygit2.Blob)

    def is_dir(self, path: Path) -> bool:
        return isinstance(self.entry(path), pygit2.Tree)

    def walk(self, folder: Path) -> Iterator[Path]:
        for path, item in self._leaves(folder, self.entry(folder)):
            if item.filemode != FileMode.COMMIT:
                yield path
            elif not self.is_literal:
                error = AbsentSubmodule(self.display(path), str(item.id))
                warnings.warn(str(error), ToolWarning, stacklevel=1)

    def absent_submodules(self, place: Path) -> dict[Path, str]:
        """Return the commit of each unreadable submodule at, above or below a place."""
        leaves = self._leaves(*self._follow(place))
        return {path: str(item.id) for path, item in leaves if item.filemode == FileMode.COMMIT}

    def _leaves(
        self, top: Path, tree: pygit2.Object | None
    ) -> Iterator[tuple[Path, pygit2.Object]]:
        pending = [] if tree is None else [(top, tree)]
        with _objects_present():
            while pending:
                path, item = pending.pop()
                if not isinstance(item, pygit2.Tree):
                    yield path, item
                elif path == top or is_searched(path.name):
                    if self._submodules.get(path) is item:
                        yield path / ".git", item  # which marks a submodule on disk too
                    children = ((path / os.fsdecode(each.raw_name or b""), each) for each in item)
                    pending += [(at, self._entered(at, each)) for at, each in children]

    def entries(self, folder: Path, *, deep: bool = True) -> dict[str, TreeEntry]:
        """Return all that a folder holds, hidden or not, by names that may be unsafe to write."""
        found, pending = {}, [("", self.entry(folder))]
        with _objects_present():
            while pending:
                prefix, tree = pending.pop()
                for item in tree if isinstance(tree, pygit2.Tree) else ():
                    name = prefix + (item.raw_name or b"").decode(errors="surrogateescape")
                    if not isinstance(item, pygit2.Tree):
                        found[name] = TreeEntry(item)
                    elif deep:
                        pending.append((f"{name}/", item))
        return dict(sorted(found.items()))

    def real(self, path: Path) -> Path:
        """Return a path with its links followed; if literal, only one link."""
        if not self.is_literal:
            place, found = self._follow(path)
            return path if found is not None and found.filemode == FileMode.COMMIT else place
        link = self.entry(path)
        return _target(path, link) if link is not None and link.filemode == FileMode.LINK else path

    def display(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()


def _target(path: Path, link: pygit2.Object) -> Path:
    with _objects_present():
        return absolute(path.parent / os.fsdecode(link.peel(pygit2.Blob).data))
