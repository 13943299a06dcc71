"""The open files, each within its corpus and under its project's settings."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from acts_tool.analysis.lint import LocatedDiagnostic, Options, lint
from acts_tool.analysis.lint.baseline import Baseline
from acts_tool.analysis.lint.engine import declared_behaviors
from acts_tool.analysis.lint.located import distinct
from acts_tool.core.diagnostics import Span
from acts_tool.core.errors import ToolError
from acts_tool.core.settings import find_settings, settings_files
from acts_tool.core.source.disk import Disk
from acts_tool.core.values import Json
from acts_tool.language.cache import Cache
from acts_tool.language.discover import BEHAVIOR_FILES, is_acts_file
from acts_tool.language.load import Selection, include_target, load
from acts_tool.language.model import File

_VERSION_KEY = re.compile(rb"^(\xef\xbb\xbf)?acts_version:", re.MULTILINE)


class Overlay:
    """A Source that prefers buffers, and remembers what it read until `refresh` finds a change."""

    def __init__(self) -> None:
        self.buffers: dict[Path, bytes] = {}
        """By real path, since a corpus may reach an open file through a link."""
        self._forget()

    def _forget(self) -> None:
        disk = Disk()
        self._stamps: dict[Path, object] = {}
        self._read, self._is_file = cache(disk.read), cache(disk.is_file)
        self._real, self.display = cache(disk.real), cache(disk.display)
        self.is_dir, self.walk = disk.is_dir, disk.walk

    def watch(self, *paths: Path) -> None:
        """Have `refresh` notice changes to some paths."""
        for path in paths:
            if path not in self._stamps:
                self._stamps[path] = _stamp(path)

    def refresh(self) -> list[Path]:
        """Return the watched paths that changed on disk; if any did, forget what was read."""
        changed = [path for path, stamp in self._stamps.items() if _stamp(path) != stamp]
        if changed:
            self._forget()
        return changed

    def as_disk(self, path: Path) -> Disk:
        """Return a Disk with a copy of the buffers. It has the file also by a linked path."""
        return Disk(self.buffers | {path: self.read(path)})

    def read(self, path: Path) -> bytes:
        if (content := self.buffers.get(self.real(path))) is None:
            return self._read(path)
        return Disk({path: content}).read(path)  # for its limits

    def is_file(self, path: Path) -> bool:
        return self.real(path) in self.buffers or self._is_file(path)

    def real(self, path: Path) -> Path:
        self.watch(path)
        return self._real(path)


def _stamp(path: Path) -> object:
    try:
        status = os.stat(path)  # noqa: PTH116 (a keystroke asks this of every file)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Project:
    """The settings that apply to the files of a folder. The overlay watches what they are in."""

    def __init__(self, folder: Path, files: Overlay) -> None:
        self.options = Options(duplicates_in_order=True)
        self.baseline: Baseline | None = None
        self.problem: str | None = None
        """Why the settings could not be applied, or not all of them."""
        files.watch(*settings_files(folder))
        try:
            settings = find_settings(folder)
            files.watch(*filter(None, (settings.baseline, *settings.protocol)))
            self.options = replace(Options.from_settings(settings), duplicates_in_order=True)
            self.baseline = Baseline(settings.baseline) if settings.baseline else None
        except ToolError as error:
            self.problem = str(error)


@dataclass(frozen=True)
class View:
    """One file as it is now, and what bears on it."""

    file: File
    selection: Selection
    """This file alone is selected, and its whole corpus is loaded."""
    project: Project
    cache: Cache

    @property
    def corpus(self) -> list[File]:
        return self.selection.corpora[0].files if self.selection.corpora else [self.file]

    @property
    def schema_part(self) -> str:
        """The name of the schema that describes the file."""
        return "behaviors" if self.selection.behaviors else "whole"

    @property
    def declared_behaviors(self) -> list[Json]:
        corpora = self.selection.corpora
        return declared_behaviors(self.selection, corpora[0], self.cache) if corpora else []

    def includes(self) -> Iterator[tuple[Span, Path]]:
        """Yield the span and the target of each `include` entry that names an existing file."""
        for index, name in enumerate(self.file.data.get("include", ())):
            if self.selection.source.is_file(target := include_target(self.file.path, name)):
                yield self.file.document.span(("include", index)), target

    def diagnostics(self) -> list[LocatedDiagnostic]:
        """Return the diagnostics that linting the whole corpus gives for this file."""
        found = lint(self.selection, self.project.options, self.cache)
        baseline = self.project.baseline
        return distinct(baseline.without_known(found) if baseline else found)


class Workspace:
    """The analysis of all open files, kept until an edit outdates it."""

    def __init__(self) -> None:
        self.files, self.cache = Overlay(), Cache()
        self._projects: dict[Path, Project] = {}
        self._latest: dict[Path, View] = {}
        self._current: set[Path] = set()
        """The paths whose latest view no edit has outdated."""

    def edit(self, path: Path, text: str) -> None:
        self.files.buffers[self.files.real(path)] = text.encode(errors="replace")
        self._current.clear()

    def close(self, path: Path) -> None:
        """Forget a buffer, so that its file is read from disk again."""
        self.files.buffers.pop(self.files.real(path), None)
        self._latest.pop(path, None)
        self._current.clear()
        self.cache.forget(path)

    def refresh(self) -> bool:
        """Return whether a file that the analysis depends on has changed, and drop it if so."""
        changed = self.files.refresh()
        for path in changed:
            if not self.files.is_file(path):
                self.cache.forget(path)
        if changed:
            self._projects.clear()
            self._current.clear()
        return bool(changed)

    def is_acts_document(self, path: Path) -> bool:
        """Return whether a file is an ACTS or behaviours file; an editor may send any YAML."""
        if is_acts_file(path) or path.name in BEHAVIOR_FILES:
            return True
        is_data = path.suffix in (".yaml", ".yml", "")
        content = self.files.buffers.get(self.files.real(path), b"")
        return is_data and bool(_VERSION_KEY.search(content))

    def view(self, path: Path) -> View:
        if path in self._current:
            return self._latest[path]
        loaded, real = load(self.files, [path], self.cache, recover=True), self.files.real(path)
        file = next(f for f in loaded.behaviors + loaded.files if self.files.real(f.path) == real)
        forgotten = {key: value for key, value in loaded.forgotten.items() if key is file}
        alone = replace(loaded, files=[] if loaded.behaviors else [file], forgotten=forgotten)
        if path.parent not in self._projects:
            self._projects[path.parent] = Project(path.parent, self.files)
        self._latest[path] = View(file, alone, self._projects[path.parent], self.cache)
        self._current.add(path)
        return self._latest[path]

    def recent_view(self, path: Path) -> View:
        """Return the latest analysis of a file at no cost. It may lack the last keystrokes."""
        return self._latest.get(path) or self.view(path)

    def all_files(self, folders: Iterable[Path]) -> Iterator[File]:
        """Load the ACTS files below some folders, and those that are open."""
        below = (path for folder in folders for path in self.files.walk(folder))
        paths = filter(self.files.is_file, filter(is_acts_file, [*below, *self._latest]))
        with suppress(ToolError):  # a file may be gone by now
            yield from load(self.files, list(paths), self.cache, recover=True).files
