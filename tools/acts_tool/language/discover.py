"""Which files are ACTS files, and where a tree keeps its corpus."""

import warnings
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from acts_tool.core.errors import ToolError, ToolWarning
from acts_tool.core.settings import settings_in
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


def manifests_above(source: Source, folder: Path) -> list[Path]:
    """Return the manifests in a folder and in those above it, the nearest first."""
    paths = (each / name for each in (folder, *folder.parents) for name in MANIFESTS)
    return list(filter(source.is_file, paths))


def named_files(source: Source, paths: Sequence[Path]) -> list[Path]:
    """Return each named file, and the ACTS and behaviour files below each named folder."""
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
    """Warn of tests behind a link to a folder. No search follows one, since it could loop."""
    for link in filter(source.is_dir, below):
        is_searched_anyway = source.real(link).is_relative_to(source.real(folder))
        if not is_searched_anyway and any(map(is_acts_file, islice(source.walk(link), 1000))):
            message = f"{source.display(link)} is a link to a folder; its ACTS files are left out"
            warnings.warn(message, ToolWarning, stacklevel=1)


def find_corpus(source: Source, start: Path, option: str = "`--path`") -> Path | None:
    """Return the corpus that a command run in `start` means, or None if the tree has none.

    That is the `corpus` of the tree's own settings, else the folder of a manifest at or above
    `start`, else the one corpus below `start`. If in doubt, raise a ToolError that names the
    candidates and tells the user to choose with `option`.
    """
    named = settings_in(source, start).corpus
    if named and holds_acts_files(source, named):
        return named
    outermost = manifests_above(source, start)[-1:]
    found = [path.parent for path in outermost] or corpus_folders(source, start)
    names = ", ".join(map(source.display, found))
    if named and found:
        problem = f"the `corpus` of the settings, {source.display(named)}, has no ACTS files"
        advice = f"correct the setting, or choose with {option}"
        raise ToolError(f"{problem}, but there are some in {names}; {advice}")
    if len(found) > 1:
        advice = f"choose one with {option}, or set `corpus` in acts-tool.toml"
        raise ToolError(f"found several corpora: {names}; {advice}")
    return found[0] if found else None


def corpus_folder(source: Source, start: Path, option: str = "`--path`") -> Path:
    """Return what `find_corpus` finds, and raise a ToolError if that is nothing."""
    if found := find_corpus(source, start, option):
        return found
    raise ToolError(f"found no ACTS files (*.acts.yaml); name the corpus's folder with {option}")


def holds_acts_files(source: Source, place: Path) -> bool:
    """Return whether the place is a file, or a folder with an ACTS file below it."""
    return source.is_file(place) or any(map(is_acts_file, source.walk(place)))


def corpus_folders(source: Source, root: Path) -> list[Path]:
    """Return each corpus below a folder. Fixtures, mirrors and submodules are the last resort."""
    paths = list(source.walk(root))
    vendored = {path.parent for path in paths if path.name in MIRROR_MARKS}
    vendored |= {path.parent for path in paths if path.name == ".git"} - {root}
    files = [path for path in paths if is_acts_file(path)]
    real = [path for path in files if _FIXTURE_FOLDERS.isdisjoint(path.relative_to(root).parts)]
    own = [path for path in real if vendored.isdisjoint(path.parents)] or files
    with_manifest = {path.parent for path in own if path.name in MANIFESTS}
    without = {path.parent for path in own if with_manifest.isdisjoint(path.parents)}
    outermost = [folder for folder in with_manifest if with_manifest.isdisjoint(folder.parents)]
    outermost += [folder for folder in without if without.isdisjoint(folder.parents)]
    return sorted(outermost)
