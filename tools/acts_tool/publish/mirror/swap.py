"""Replace a folder whole, or not at all.

The new folder is built beside the old one and holds the files that are not ours as hard links.
Two renames swap them. What a kill leaves behind shows how far it got: while the staged folder
exists, the old one is the mirror.
"""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from acts_tool.core.errors import ToolError


def _beside(dest: Path) -> tuple[Path, Path]:
    """Return the hidden folders for the new and the old mirror; no tool takes them for a corpus."""
    return dest.with_name(f".{dest.name}.acts-new"), dest.with_name(f".{dest.name}.acts-old")


@contextmanager
def locked(dest: Path) -> Iterator[None]:
    """Keep two runs from swapping at once. The lock is on the parent, and ends with the process."""
    with ExitStack() as stack:
        with suppress(ImportError, OSError):  # Windows and some network disks have no such lock
            import fcntl

            parent = os.open(dest.parent, os.O_RDONLY)
            stack.callback(os.close, parent)
            fcntl.flock(parent, fcntl.LOCK_EX)
        yield


def is_interrupted(dest: Path) -> bool:
    """Return whether a killed run left the mirror moved aside."""
    return _beside(dest)[1].exists() and not dest.exists()


def recover(dest: Path) -> bool:
    """Clear up after a swap that did not end. True if the old mirror had to be put back."""
    staged, old = _beside(dest)
    is_halfway = old.exists() and (staged.exists() or not dest.exists())
    try:
        if is_halfway and dest.exists() and any(dest.iterdir()):
            raise ToolError(
                f"an interrupted run left the previous mirror in {old}, and {dest} has been "
                "written since; keep what you need from the former, then delete it"
            )
        if is_halfway:
            old.replace(dest)
        for leftover in filter(Path.exists, (staged, old)):
            _delete(leftover)
    except OSError as error:
        raise ToolError(f"cannot clear up beside {dest}: {_reason(error)}") from error
    return is_halfway


def swap_in(dest: Path, files: Mapping[str, bytes], remove: Iterable[str]) -> None:
    """Write the files and remove those names; all else stays. Call it under the lock."""
    staged, old = _beside(dest)
    try:
        if dest.exists():
            shutil.copytree(dest, staged, symlinks=True, copy_function=_link)
        for name in remove:
            _remove(staged, name)
        for name, content in files.items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            with (staged / name).open("xb") as file:  # never into a link to the old file
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        if dest.exists():
            dest.rename(old)
        staged.rename(dest)
    except OSError as error:
        raise ToolError(f"cannot write {dest}: {_reason(error)}; nothing was changed") from error
    finally:
        with suppress(ToolError):  # the next run tries again, and says so if it cannot
            recover(dest)


def _reason(error: OSError) -> str:
    is_many = isinstance(error, shutil.Error) and isinstance(error.args[0], list)
    return str(error.args[0][0][2] if is_many else error.strerror or error)


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def _delete(folder: Path) -> None:
    """Delete a folder, even a read-only one. Its files' modes stay: the mirror shares them."""
    for parent, _, _ in os.walk(folder):
        with suppress(OSError):
            Path(parent).chmod(0o700)
    shutil.rmtree(folder)


def _remove(root: Path, name: str) -> None:
    """Remove a file or folder, and the folders that this leaves empty."""
    path = root / name
    if path.is_dir() and not path.is_symlink():
        _delete(path)
    else:
        path.unlink(missing_ok=True)
    for folder in (root / parent for parent in Path(name).parents[:-1]):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()
