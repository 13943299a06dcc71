"""Git repositories: their commits, and their files at a revision or in the working tree."""

import os
import shlex
import subprocess
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote

import pygit2
from pygit2 import Commit, Object
from pygit2.enums import FileMode

from acts_tool.core.errors import ToolError, ToolWarning
from acts_tool.core.source import by_folder, check_size, is_lfs_pointer, is_searched
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.core.source.urls import is_remote, without_credentials
from acts_tool.core.wording import code

Repository: TypeAlias = pygit2.Repository

_DEEPEN = "this clone is shallow: run `git fetch --unshallow` (in GitHub Actions, `fetch-depth: 0`)"
_MOST_LINKS = 40
_SKIP_WORKTREE = "S"
_KINDS = {FileMode.LINK: "symbolic link", FileMode.COMMIT: "submodule"}


class UnknownRevision(ToolError):
    """The repository was reached, but does not have the revision."""


class NoRepository(ToolError):
    """The folder is in no repository, as opposed to one that cannot be opened."""


def open_repository(place: Path) -> Repository:
    """Open the repository that holds a folder."""
    found = None
    try:
        found = pygit2.discover_repository(place)
        if found is None:
            raise NoRepository(f"{place} is not in a git repository")
        return pygit2.Repository(found)
    except (pygit2.GitError, OSError, ValueError) as error:
        folder = absolute(found or place)
        folder = folder.parent if folder.name == ".git" else folder
        reason = _explain(str(error), folder)
        raise ToolError(f"cannot open the git repository at {folder}: {reason}") from error


def _explain(error: str, folder: Path) -> str:
    if "not owned by" in error:
        trust = f"git config --global --add safe.directory {shlex.quote(str(folder))}"
        return f"it belongs to another user; if you trust it, run `{trust}`"
    if "sha256" in error or "refstorage" in error:
        feature = "SHA-256 object names" if "sha256" in error else "reftable"
        advice = "give it plain folders instead, such as those of `git worktree add`"
        return f"it uses {feature}, which acts-tool cannot read; {advice}"
    return error


def repository_name(repository: Repository) -> str:
    """Return a name that is the same on any machine: the URL of `origin`, else the folder's."""
    # Not `remotes["origin"].url`, which the user's `insteadOf` rules have rewritten.
    origin = next(iter(repository.config.get_multivar("remote.origin.url")), None) or ""
    if is_remote(origin):
        return without_credentials(origin)
    folder = absolute(repository.workdir or repository.path)
    if origin:  # a path is not the same on any machine, but clones of it should agree
        folder = absolute(folder / unquote(origin.removeprefix("file://")))
    return folder.parent.name if folder.name == ".git" else folder.name


def find_commit(repository: Repository, revision: str) -> Commit:
    """Resolve a revision to its commit. Raises UnknownRevision, with advice."""
    try:
        return repository.revparse_single(revision).peel(Commit)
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


def merge_base(repository: Repository, old: str, new: str) -> Commit:
    """Return the latest commit that two revisions share."""
    tips = (find_commit(repository, name).id for name in (old, new))
    with suppress(KeyError, pygit2.GitError):
        if base := repository.merge_base(*tips):
            return find_commit(repository, str(base))
    advice = _DEEPEN if repository.is_shallow else f"compare them directly: {code(f'{old}..{new}')}"
    raise ToolError(f"found no commit that {code(old)} and {code(new)} share; {advice}")


class AbsentSubmodule(ToolError):
    """A submodule is not checked out, or lacks the commit."""

    def __init__(self, name: str, commit: str) -> None:
        advice = "run `git submodule update --init --recursive`, and `git fetch` in it"
        super().__init__(f"cannot read the submodule {name} at {commit[:8]}; {advice}")


@contextmanager
def _objects_present() -> Iterator[None]:
    try:
        yield
    except (KeyError, pygit2.GitError) as error:
        advice = "if it is a partial clone, clone it again without `--filter`"
        raise ToolError(f"this clone lacks some objects of that revision; {advice}") from error


class TreeEntry(NamedTuple):
    """Anything but a folder that a revision holds."""

    kind: str
    """`file`, `symbolic link` or `submodule`."""
    read: Callable[[], bytes]


def _read_blob(stored: Object) -> bytes:
    """Return a blob's bytes. Raises OSError if they are over the size limit."""
    with _objects_present():
        blob = stored.peel(pygit2.Blob)
        check_size(blob.size)
        return blob.data


def without_lfs(content: bytes, name: str) -> bytes:
    """Return a file's bytes. Raises ToolError if they are only a Git LFS pointer."""
    if is_lfs_pointer(content):
        advice = "use a folder in which it is checked out, or take it out of LFS"
        raise ToolError(f"{name} is kept in Git LFS, so git holds only a pointer to it; {advice}")
    return content


def blob_id(content: bytes) -> str:
    return str(pygit2.hash(content))


class Revision:
    """A Source that reads a commit as its checkout would: through links, and into submodules."""

    def __init__(self, repository: Repository, commit: Commit, is_literal: bool = False) -> None:
        """If it is literal, links and submodules are left as they are, and not followed."""
        self.repository, self.commit, self.is_literal = repository, commit, is_literal
        self.root = absolute(repository.workdir or repository.path)
        self._submodules: dict[Path, pygit2.Tree | None] = {}

    @classmethod
    def open(cls, place: Path, revision: str, *, is_literal: bool = False) -> "Revision":
        """Open a revision of the repository that holds a folder."""
        repository = open_repository(place)
        return cls(repository, find_commit(repository, revision), is_literal)

    def entry(self, path: Path) -> Object | None:
        if self.is_literal:
            return self._descend(path)[1]
        place, found = self._follow(path)
        if found is not None and found.filemode == FileMode.COMMIT:
            raise AbsentSubmodule(self.display(place), str(found.id))
        return found

    def _descend(self, path: Path) -> tuple[Path, Object | None]:
        """Walk down to a path. Unless literal, stop at a link or at a submodule that is absent."""
        if not path.is_relative_to(place := self.root):
            return path, None
        with _objects_present():
            found: Object = self.commit.tree
            for name in path.relative_to(place).parts:
                if not isinstance(found, pygit2.Tree) or name not in found:
                    return path, None
                place /= name
                found = self._entered(place, found[name])
                if not self.is_literal and found.filemode in (FileMode.LINK, FileMode.COMMIT):
                    break
            return place, found

    def _follow(self, path: Path) -> tuple[Path, Object | None]:
        """Return the place that a path leads to through its links, and the object there."""
        for _ in range(_MOST_LINKS):
            place, found = self._descend(path)
            if found is None or found.filemode != FileMode.LINK:
                return place, found
            path = absolute(_target(place, found) / path.relative_to(place))
        return path, None

    def _entered(self, path: Path, item: Object) -> Object:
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
        return without_lfs(_read_blob(blob), self.display(path))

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

    def _leaves(self, top: Path, tree: Object | None) -> Iterator[tuple[Path, Object]]:
        """Yield each file, link and unread submodule that a search below a tree finds."""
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
                        kind = _KINDS.get(item.filemode, "file")
                        found[name] = TreeEntry(kind, partial(_read_blob, item))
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


def _target(path: Path, link: Object) -> Path:
    with _objects_present():
        return absolute(path.parent / os.fsdecode(link.peel(pygit2.Blob).data))


class WorkingTree(Disk):
    """A working tree as git sees it: with the files that a sparse checkout leaves off the disk."""

    def __init__(self, repository: Repository) -> None:
        super().__init__()
        self.left_out: dict[Path, tuple[Repository, str]] = {}
        """The blob of each file that git has been told not to check out."""
        self.absent: dict[Path, str] = {}
        """The commit of each submodule that is not checked out."""
        repositories = [repository] if repository.workdir else []
        for each in repositories:  # grows as submodules are found
            for tag, mode, object_id, path in _index(each):
                if mode == FileMode.COMMIT and os.path.lexists(path / ".git"):
                    repositories.append(open_repository(path))
                elif mode == FileMode.COMMIT:
                    self.absent[path] = object_id
                elif tag == _SKIP_WORKTREE and not os.path.lexists(path):
                    self.left_out[path] = each, object_id
        self.below = by_folder(self.left_out)

    def read(self, path: Path) -> bytes:
        if path not in self.left_out:
            return super().read(path)
        repository, object_id = self.left_out[path]
        with _objects_present():
            return without_lfs(_read_blob(repository[object_id]), self.display(path))

    def is_file(self, path: Path) -> bool:
        return path in self.left_out or super().is_file(path)

    def is_dir(self, path: Path) -> bool:
        return path in self.below or super().is_dir(path)

    def walk(self, folder: Path) -> Iterator[Path]:
        yield from super().walk(folder)
        yield from self.below.get(folder, ())

    def absent_submodules(self, place: Path) -> dict[Path, str]:
        """Return the commit of each missing submodule at, above or below a place."""
        return {
            path: commit
            for path, commit in self.absent.items()
            if path.is_relative_to(place) or place.is_relative_to(path)
        }


def _index(repository: Repository) -> Iterator[tuple[str, int, str, Path]]:
    """List the index with git: libgit2 opens no sparse one, and pygit2 hides skip-worktree."""
    root = absolute(repository.workdir)
    command = ["git", "-c", "core.fsmonitor=false", f"--git-dir={repository.path}", "ls-files"]
    try:
        done = subprocess.run([*command, "-stz"], cwd=root, capture_output=True)
    except FileNotFoundError:  # without git, nothing has made the checkout sparse
        return
    if done.returncode:
        raise ToolError(f"git cannot list the files of {root}: {os.fsdecode(done.stderr).strip()}")
    for line in os.fsdecode(done.stdout).split("\0")[:-1]:
        facts, _, name = line.partition("\t")
        tag, mode, object_id, _stage = facts.split()
        yield tag, int(mode, 8), object_id, root / name


def hunks(old: str, new: str) -> list[str]:
    """Return the lines of a unified diff of two texts, without the file names.

    difflib's diffs are several times longer on repetitive YAML.
    """
    # A Patch points into these without owning them, so they must outlive the reading of its text.
    before, after = old.encode(), new.encode()
    text = pygit2.Patch.create_from(before, after).text or ""
    _, marker, body = text.partition("\n@@")
    return (marker + body).split("\n")[1:-1]
