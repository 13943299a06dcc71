"""Which files are ACTS files, and where a tree keeps its corpus."""

import warnings
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from acts_tool.core.errors import ToolError, ToolWarning
from acts_tool.core.source import Source

SUFFIXES = (".acts.yaml", ".acts.yml", ".acts.json")
MANIFESTS = tuple(f"suite{suffix}" for suffix in SUFFIXES)
BEHAVIOR_FILES = ("sut-behaviors.yaml", "sut-behaviors.yml", "sut-behaviors.json")
MIRROR_MARKS = ("provenance.json", "PROVENANCE.md")

_FIXTURE_FOLDERS = {"fixtures", "fixture", "testdata", "test-data", "test_data", "__fixtures__"}


def has_acts_suffix(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def is_acts_file(path: Path) -> bool:
    return has_acts_suffix(path.name) and not path.name.startswith(".")


def named_files(source: Source, paths: Sequence[Path]) -> list[Path]:
    """Each named file, and the ACTS and behaviour files below each named folder."""
    named: list[Path] = []
    for path in paths:
        if source.is_dir(path):
            below = list(source.walk(path))
            _warn_of_linked_folders(source, path, below)
            found = [p for p in below if is_acts_file(p) or p.name in BEHAVIOR_FILES]
            if not found:
                raise ToolError(f"no ACTS files (*.acts.yaml) in {source.display(path)}")
            named += sorted(found)  # also what cannot be read, so that it is reported
        elif source.is_file(path):
            named.append(path)
        else:
            raise ToolError(f"{source.display(path)}: no such file or folder")
    return list(dict.fromkeys(named))


def _warn_of_linked_folders(source: Source, folder: Path, below: list[Path]) -> None:
    """A search follows no link to a folder, which could lead anywhere, or round in a circle."""
    for link in filter(source.is_dir, below):
        is_searched_anyway = source.real(link).is_relative_to(source.real(folder))
        if not is_searched_anyway and any(map(is_acts_file, islice(source.walk(link), 1000))):
            message = f"{source.display(link)} is a link to a folder; its ACTS files are left out"
            warnings.warn(message, ToolWarning, stacklevel=1)


def corpus_folder(source: Source, root: Path, option: str = "`--path`") -> Path:
    """The one corpus of a repository. Fixtures, mirrors and submodules are the last resort."""
    paths = list(source.walk(root))
    vendored = {path.parent for path in paths if path.name in MIRROR_MARKS}
    vendored |= {path.parent for path in paths if path.name == ".git"} - {root}
    files = [path for path in paths if is_acts_file(path)]
    own = [
        path
        for path in files
        if vendored.isdisjoint(path.parents)
        and _FIXTURE_FOLDERS.isdisjoint(path.relative_to(root).parts)
    ] or files
    folders = {path.parent for path in own if path.name in MANIFESTS} or {p.parent for p in own}
    outermost = sorted(folder for folder in folders if folders.isdisjoint(folder.parents))
    # Beside a corpus outside `tests/`, one inside it is a fixture.
    outside = [f for f in outermost if {"test", "tests"}.isdisjoint(f.relative_to(root).parts)]
    found = outside or outermost
    if not found:
        raise ToolError(
            f"found no ACTS files (*.acts.yaml); name the corpus's folder with {option}"
        )
    if len(found) > 1:
        names = ", ".join(folder.relative_to(root).as_posix() for folder in found)
        raise ToolError(f"found several corpora: {names}; choose one with {option}")
    return found[0]
