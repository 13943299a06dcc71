"""A corpus's folder on its own, so that nothing above or beside it changes how it loads."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path

from acts_tool.core.source import is_searched
from acts_tool.language.discover import BEHAVIOR_FILES, is_acts_file
from acts_tool.language.load import Selection, load
from acts_tool.language.provenance import RECORD

_ROOT = Path("/acts-mirror").absolute()


class Snapshot:
    """A Source over relative names, each with the function that reads it."""

    def __init__(self, readers: Mapping[str, Callable[[], bytes]]) -> None:
        self.readers = {_ROOT / name: read for name, read in readers.items()}
        self.below: dict[Path, list[Path]] = {}
        for path in self.readers:
            for folder in path.parents:
                self.below.setdefault(folder, []).append(path)
                if folder == _ROOT or not self._belongs(folder):
                    break

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> "Snapshot":
        return cls({name: partial(files.__getitem__, name) for name in files})

    def _belongs(self, folder: Path) -> bool:
        """Return whether a folder is part of the corpus; a nested mirror is not."""
        return is_searched(folder.name) and folder / RECORD not in self.readers

    @cached_property
    def selection(self) -> Selection:
        """The corpus, loaded."""
        has_tests = any(map(is_acts_file, self.walk(_ROOT)))
        return load(self, [_ROOT]) if has_tests else Selection(self)

    @property
    def test_files(self) -> set[str]:
        """The ACTS files, and all that they include, whatever its name."""
        return {file.name for corpus in self.selection.corpora for file in corpus.files}

    @property
    def behavior_files(self) -> set[str]:
        return {self.display(path) for path in self.walk(_ROOT) if path.name in BEHAVIOR_FILES}

    def read(self, path: Path) -> bytes:
        return self.readers[path]()

    def is_file(self, path: Path) -> bool:
        return path in self.readers

    def is_dir(self, path: Path) -> bool:
        return path in self.below

    def walk(self, folder: Path) -> Iterator[Path]:
        return iter(self.below.get(folder, ()))

    def real(self, path: Path) -> Path:
        return path

    def display(self, path: Path) -> str:
        return path.relative_to(_ROOT).as_posix()
