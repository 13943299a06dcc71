"""Files on disk."""

import os
import stat
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from acts_tool.core.errors import ToolError, ToolWarning
from acts_tool.core.source import MAX_BYTES, check_size, is_lfs_pointer, is_searched


def absolute(path: str | Path) -> Path:
    """Return an absolute path without `..`. Links are kept, so that names print as given."""
    return Path(os.path.normpath(Path(path).absolute()))


@dataclass(frozen=True)
class Disk:
    """A Source that reads the file system."""

    unsaved: Mapping[Path, bytes] = field(default_factory=dict)
    """Contents that stand in for files: standard input, or fixes not yet written."""
    relative: bool = True
    """Whether files outside the current folder print as relative paths too."""

    def read(self, path: Path) -> bytes:
        content = self.unsaved.get(path)
        if content is None:
            if os.path.lexists(path) and not os.path.exists(path):  # noqa: PTH110
                raise OSError(0, "it is a symbolic link that leads nowhere")
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
                raise OSError(0, "it is not a plain file")
            with path.open("rb") as file:
                content = file.read(min(status.st_size, MAX_BYTES) + 1)
        check_size(len(content))
        if is_lfs_pointer(content):
            raise OSError(0, "it is only a Git LFS pointer; run `git lfs pull`")
        return content

    def is_file(self, path: Path) -> bool:
        return path in self.unsaved or os.path.isfile(path)  # noqa: PTH113 (Path's can raise)

    def is_dir(self, path: Path) -> bool:
        return os.path.isdir(path)  # noqa: PTH112

    def walk(self, folder: Path) -> Iterator[Path]:
        for parent, folders, names in os.walk(folder, onerror=self._warn_of_folder):
            folders[:] = filter(is_searched, folders)
            links = [name for name in folders if Path(parent, name).is_symlink()]
            yield from (Path(parent, name) for name in [*names, *links])

    def _warn_of_folder(self, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            name = self.display(Path(error.filename))
            warnings.warn(f"cannot search {name}: {error.strerror}", ToolWarning, stacklevel=1)

    def real(self, path: Path) -> Path:
        return Path(os.path.realpath(path))

    def display(self, path: Path) -> str:
        if self.relative or path.is_relative_to(Path.cwd()):
            path = Path(os.path.relpath(path))
        return path.as_posix()


def temporary_file(target: Path) -> Path:
    """Return the name of a file's temporary copy. It is fixed, so a later write clears it up."""
    return target.with_name(f".{target.name[:60]}.acts-tmp")


def write_file(path: Path, content: bytes) -> None:
    """Replace a file in one step, keeping its mode, its owner and any symbolic link to it."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # a device or a pipe, which renaming would destroy
        else:
            _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise ToolError(f"cannot write {Disk().display(path)}: {error.strerror}") from error


def _replace(target: Path, content: bytes) -> None:
    temporary = temporary_file(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary.unlink(missing_ok=True)
    try:
        with temporary.open("xb") as file:
            if target.exists():
                _copy_permissions(target, temporary)
            file.write(content)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _copy_permissions(old: Path, new: Path) -> None:
    """Give a new file an old one's mode and owner. Raises OSError if the old should stay."""
    before, after = old.stat(), new.stat()
    if not before.st_mode & 0o222 or not os.access(old, os.W_OK):  # root may write anything
        raise OSError(0, "it is read-only")
    if (before.st_uid, before.st_gid) != (after.st_uid, after.st_gid):
        try:
            os.chown(new, before.st_uid, before.st_gid)
        except OSError as error:
            if before.st_uid != after.st_uid:
                raise OSError(0, "it belongs to another user, who would lose it") from error
    new.chmod(stat.S_IMODE(before.st_mode))
