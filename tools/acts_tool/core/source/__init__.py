"""Where files come from: the disk, or a git revision."""

from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import Protocol

MAX_BYTES = 10 * 1024 * 1024


class Source(Protocol):
    """A tree of files. Paths are absolute; a revision's lie under its repository's folder."""

    def read(self, path: Path) -> bytes:
        """Return a file's bytes. Raises OSError with a reason, such as the size limit."""

    def is_file(self, path: Path) -> bool: ...

    def is_dir(self, path: Path) -> bool: ...

    def walk(self, folder: Path) -> Iterator[Path]:
        """Yield every file and link below a folder, but not in hidden or dependency folders."""

    def real(self, path: Path) -> Path:
        """Return a path with its symbolic links followed."""

    def display(self, path: Path) -> str:
        """Return the name to print for a path."""


def check_size(size: int) -> None:
    """Raise OSError if a file of this size is over the limit."""
    if size > MAX_BYTES:
        raise OSError(0, "it is over the size limit of 10 MB a file")


def is_lfs_pointer(content: bytes) -> bool:
    """Whether this is the stub that Git LFS keeps in place of a file."""
    return content.startswith(b"version https://git-lfs.github.com/spec/")


def is_searched(folder_name: str) -> bool:
    """Return whether a search for tests enters a folder of this name."""
    return not folder_name.startswith(".") and folder_name not in ("node_modules", "site-packages")


def by_folder(files: Iterable[Path], apart: Container[Path] = ()) -> dict[Path, list[Path]]:
    """Return the files that a search of each folder finds. None enters a folder that is `apart`."""
    below: dict[Path, list[Path]] = {}
    for path in files:
        for folder in path.parents:
            below.setdefault(folder, []).append(path)
            if folder in apart or not is_searched(folder.name):
                break
    return below
