"""Where files come from: the disk, or a git revision."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

MAX_BYTES = 10 * 1024 * 1024


class Source(Protocol):
    """A tree of files. Paths are absolute; a revision's lie under its repository's folder."""

    def read(self, path: Path) -> bytes:
        """Raises OSError, whose `strerror` says why, also for a file over the size limit."""

    def is_file(self, path: Path) -> bool: ...

    def is_dir(self, path: Path) -> bool: ...

    def walk(self, folder: Path) -> Iterator[Path]:
        """Every file and link below the folder, but not in hidden or dependency folders."""

    def real(self, path: Path) -> Path:
        """The path with symbolic links followed."""

    def display(self, path: Path) -> str:
        """The name to print."""


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise OSError(0, "it is over the size limit of 10 MB a file")


def is_lfs_pointer(content: bytes) -> bool:
    """Whether this is the stub that Git LFS keeps in place of a file."""
    return content.startswith(b"version https://git-lfs.github.com/spec/")


def is_searched(folder_name: str) -> bool:
    return not folder_name.startswith(".") and folder_name not in ("node_modules", "site-packages")
