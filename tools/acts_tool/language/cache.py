"""Results that are kept so that only what changed is analysed again: in memory, and on disk."""

import json
import os
import re
import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

from acts_tool.core.assertions.patterns import worker_searches
from acts_tool.core.values import Json, digest
from acts_tool.resources import GRAMMAR

T = TypeVar("T")

_BYTES_A_BUCKET = 400_000
"""A store has 256 buckets, so it stays near 100 MB."""
_ENTRY = re.compile("[0-9a-f]{62}")
_ANALYSING_PARTS = ("core", "protocol", "language", "analysis")


class Store:
    """JSON results on disk, by a digest of their inputs and of the program that computed them.

    An entry starts with its checksum, so one that is damaged or half written is only a miss.
    """

    def __init__(self) -> None:
        """By default it lies in the user's cache folder, where no corpus can ship entries."""
        if not (folder := os.environ.get("ACTS_TOOL_CACHE_DIR")):
            from platformdirs import user_cache_dir

            folder = user_cache_dir("acts-tool", appauthor=False)
        self.folder = Path(folder)
        self._trimmed: set[Path] = set()

    def get(self, inputs: str, compute: Callable[[], Json]) -> Json:
        """Return the stored result for these inputs, or else compute and store it."""
        if (text := self.read(inputs)) is None:
            searches = worker_searches()
            text = json.dumps(compute(), separators=(",", ":"))
            if worker_searches() == searches:  # a slow pattern may time out on another day
                self.write(inputs, text)
        return json.loads(text)

    def read(self, inputs: str) -> str | None:
        """Return the text that was last written for these inputs, if it is still whole."""
        key = digest(_program_digest() + inputs)
        with suppress(OSError, ValueError):
            content = (self.folder / key[:2] / key[2:]).read_bytes()
            checksum, _, text = content.decode("ascii").partition("\n")
            if checksum == digest(key + text):
                return text
        return None

    def write(self, inputs: str, text: str) -> None:
        """Store an ASCII text. A folder that cannot be written is no error."""
        key = digest(_program_digest() + inputs)
        with suppress(OSError):
            self._make_room(bucket := self.folder / key[:2])
            (bucket / key[2:]).write_bytes(f"{digest(key + text)}\n{text}".encode("ascii"))

    def _make_room(self, bucket: Path) -> None:
        """Delete a bucket's oldest entries until it is within its size, once in each run."""
        if bucket in self._trimmed:
            return
        self._trimmed.add(bucket)
        bucket.mkdir(parents=True, exist_ok=True)
        # The folder may be one that the user named, so leave alone what is not an entry.
        entries = [(path.stat(), path) for path in bucket.iterdir() if _ENTRY.fullmatch(path.name)]
        room = _BYTES_A_BUCKET
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            room -= max(status.st_size, 4096)
            if room < 0:
                path.unlink()


class Cache:
    """The latest result of each stage of each file, with the inputs that it was computed from.

    An editor passes one to every `load` and `lint`. A result is reused only for equal inputs, so
    nothing needs invalidating. With a store, the files that it loads keep their results on disk.
    """

    def __init__(self, store: Store | None = None) -> None:
        self.store = store
        self._files: dict[Path, dict[Hashable, tuple[object, Any]]] = {}

    def get(self, path: Path, stage: Hashable, inputs: object, compute: Callable[[], T]) -> T:
        """Return the file's last result of a stage if the inputs are equal, or else compute it."""
        stages = self._files.setdefault(path, {})
        if stage not in stages or stages[stage][0] != inputs:
            stages[stage] = inputs, compute()
        result: T = stages[stage][1]
        return result

    def forget(self, path: Path) -> None:
        """Free what is kept of a file that is gone."""
        self._files.pop(path, None)


@cache
def _program_digest() -> str:
    """Identify Python, the libraries and our own files. Commits may share a version number."""
    libraries: list[str] = []
    for folder in filter(None, sys.path):
        with suppress(OSError):
            libraries += (e.name for e in os.scandir(folder) if e.name.endswith(".dist-info"))
    parts = GRAMMAR, *(Path(__file__).parents[1] / name for name in _ANALYSING_PARTS)
    files = [sorted(_checksums(str(part))) for part in parts]
    return digest(ascii((sys.version, sorted(libraries), files)))


def _checksums(folder: str) -> Iterator[tuple[str, int]]:
    for entry in os.scandir(folder):
        if not entry.is_dir():
            with open(entry, "rb", buffering=0) as file:  # noqa: PTH123 (a third of Path's time)
                yield entry.name, crc32(file.read())
        elif entry.name != "__pycache__":
            yield from _checksums(entry.path)
