"""A working tree as git sees it: with the files that a sparse checkout leaves off the disk."""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pygit2.enums import FileMode

from acts_tool.core.errors import ToolError
from acts_tool.core.source import is_searched
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.core.source.git import read_blob
from acts_tool.core.source.repository import Repository, open_repository

_SKIP_WORKTREE = "S"


@dataclass(frozen=True)
class WorkingTree(Disk):
    left_out: dict[Path, tuple[Repository, str]] = field(default_factory=dict)
    """The blob of each file that git has been told not to check out."""
    below: dict[Path, list[Path]] = field(default_factory=dict)
    """Those files, by each folder whose search finds them."""
    absent: dict[Path, str] = field(default_factory=dict)
    """The commit of each submodule that is not checked out."""

    @classmethod
    def of(cls, repository: Repository) -> "WorkingTree":
        """Return a repository's working tree, with its submodules."""
        tree = cls()
        if repository.workdir:
            tree._add(repository)
        return tree

    def _add(self, repository: Repository) -> None:
        for tag, mode, object_id, path in _index(repository):
            if mode == FileMode.COMMIT and os.path.lexists(path / ".git"):
                self._add(open_repository(path))
            elif mode == FileMode.COMMIT:
                self.absent[path] = object_id
            elif tag == _SKIP_WORKTREE and not os.path.lexists(path):
                self.left_out[path] = repository, object_id
                for folder in path.parents:
                    self.below.setdefault(folder, []).append(path)
                    if not is_searched(folder.name):
                        break

    def read(self, path: Path) -> bytes:
        if path not in self.left_out:
            return super().read(path)
        return read_blob(*self.left_out[path], name=self.display(path))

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
