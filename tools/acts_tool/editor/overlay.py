"""The files on disk, overlaid with an editor's unsaved buffers."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from acts_tool.core.source.disk import Disk


class Overlay:
    """A Source that prefers buffers, and remembers what it read until `refresh` finds a change."""

    def __init__(self) -> None:
        self.buffers: dict[Path, bytes] = {}
        """By real path, since a corpus may reach an open file through a link."""
        self._disk = Disk()
        self._stamps: dict[Path, object] = {}
        self._memos = self._read, self._is_file, self._real, self._display = (
            cache(self._disk.read),
            cache(self._disk.is_file),
            cache(self._disk.real),
            cache(self._disk.display),
        )

    def watch(self, path: Path) -> Path:
        """Have `refresh` notice changes to a path, and return the path."""
        if path not in self._stamps:
            self._stamps[path] = _stamp(path)
        return path

    def refresh(self) -> list[Path]:
        """Return the watched paths that changed on disk; if any did, forget what was read."""
        changed = [path for path, stamp in self._stamps.items() if _stamp(path) != stamp]
        if changed:
            self._stamps.clear()
            for memo in self._memos:
                memo.cache_clear()
        return changed

    def as_disk(self, *paths: Path) -> Disk:
        """Return a Disk with a copy of the buffers, and with the given files under these names."""
        return Disk(self.buffers | {path: self.read(path) for path in paths})

    def read(self, path: Path) -> bytes:
        if (content := self.buffers.get(self.real(path))) is None:
            return self._read(path)
        return Disk({path: content}).read(path)  # for its limits

    def is_file(self, path: Path) -> bool:
        return self.real(path) in self.buffers or self._is_file(path)

    def is_dir(self, path: Path) -> bool:
        return self._disk.is_dir(path)

    def walk(self, folder: Path) -> Iterator[Path]:
        return self._disk.walk(folder)

    def real(self, path: Path) -> Path:
        return self._real(self.watch(path))

    def display(self, path: Path) -> str:
        return self._display(path)


def _stamp(path: Path) -> object:
    try:
        status = os.stat(path)  # noqa: PTH116 (a keystroke asks this of every file)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
