"""Files on disk."""

import os
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from acts_tool.errors import ToolError
from acts_tool.source import MAX_BYTES, check_size, is_searched


def absolute(path: str | Path) -> Path:
    """Without `..`, but with symbolic links kept, so that names print as they were given."""
    return Path(os.path.normpath(Path(path).absolute()))


@dataclass(frozen=True)
class Disk:
    unsaved: Mapping[Path, bytes] = field(default_factory=dict)
    """Contents that stand in for files: standard input, or fixes not yet written."""
    relative: bool = True
    """Whether files outside the current folder print as relative paths too."""

    def read(self, path: Path) -> bytes:
        content = self.unsaved.get(path)
        if content is None:
            with path.open("rb") as file:
                content = file.read(min(path.stat().st_size, MAX_BYTES) + 1)
        check_size(len(content))
        return content

    def is_file(self, path: Path) -> bool:
        return path in self.unsaved or os.path.isfile(path)  # noqa: PTH113 (Path's can raise)

    def is_dir(self, path: Path) -> bool:
        return os.path.isdir(path)  # noqa: PTH112

    def walk(self, folder: Path) -> Iterator[Path]:
        for parent, folders, names in os.walk(folder):
            folders[:] = filter(is_searched, folders)
            yield from (Path(parent, name) for name in names)

    def real(self, path: Path) -> Path:
        return Path(os.path.realpath(path))

    def display(self, path: Path) -> str:
        if self.relative or path.is_relative_to(Path.cwd()):
            path = Path(os.path.relpath(path))
        return path.as_posix()


def write_file(path: Path, content: bytes) -> None:
    """Replace a file in one step, keeping its mode and any symbolic link to it."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        if target.exists() and not target.is_file():
            path.write_bytes(content)  # a device or a pipe, which renaming would destroy
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            temporary.write_bytes(content)
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise ToolError(f"cannot write {path}: {error.strerror}") from error
