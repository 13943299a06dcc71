"""Find and load the two corpora from what a user names: folders, files, revisions or a range."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from acts_tool.analysis.diff.corpora import CorpusDiff, compare
from acts_tool.analysis.lint import Options
from acts_tool.core.errors import ToolError
from acts_tool.core.settings import Settings, first_settings, settings_files, settings_in
from acts_tool.core.source import Source
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.core.wording import code
from acts_tool.language.cache import Cache, Store
from acts_tool.language.content import read_document
from acts_tool.language.discover import corpus_folder, find_corpus, holds_acts_files, is_acts_file
from acts_tool.language.load import Selection, load, require_corpus
from acts_tool.language.model import File

_WORKING_TREE = "the working tree"


class NamedCorpus(NamedTuple):
    """One side of a comparison, with the name to print for it."""

    name: str
    selection: Selection
    """It has no files if this side has no corpus."""
    settings: Settings
    """The side's own settings: for a revision, as they were committed."""

    def url_of(self, file: File, repo_url: str | None) -> str:
        """Return a link to a file: on the web for a revision with a `repo_url`, else relative."""
        tree: Any = self.selection.source
        path = file.name if isinstance(tree, Disk) else file.path.relative_to(tree.root).as_posix()
        is_on_web = repo_url and not isinstance(tree, Disk)
        start = f"{str(repo_url).rstrip('/')}/blob/{tree.commit.id}/" if is_on_web else ""
        return start + quote(path, errors="replace")


class Sides(NamedTuple):
    """The old and the new corpus, as a runner that is started in one way would find them."""

    old: NamedCorpus
    new: NamedCorpus
    remark: str = ""
    """What sets this way apart from the usual one."""

    def compare(self) -> CorpusDiff:
        """Compare the corpora, each under its own settings."""
        options = Options.from_settings(self.new.settings)
        try:
            old_options = Options.from_settings(self.old.settings)
        except ToolError:  # old settings may name a model or a rule that is gone
            old_options = options
        return compare(self.old.selection, self.new.selection, options, old_options)


class _Side(NamedTuple):
    """One side of a comparison, before it is loaded."""

    name: str
    source: Source
    root: Path
    """The repository's folder, or the folder or file that the user named."""
    place: Path | None = None
    """Where the side keeps its corpus, if it has one there."""

    def settings(self, start: Path) -> Settings:
        """Return the nearest settings. Those outside the root are read from the disk."""
        for path in settings_files(start):
            source = self.source if path.is_relative_to(self.root) else Disk()
            if found := first_settings(source, [path]):
                return found
        return Settings(Path.cwd())

    def settings_naming(self, corpus: Path, start: Path) -> Settings | None:
        """Return the settings that lead a runner which is started in a folder to the corpus."""
        with suppress(ToolError):  # no runner starts under broken settings
            found = self.settings(start)
            Options.from_settings(found)  # they may name a model or a rule that is gone
            if found.corpus and corpus.is_relative_to(found.corpus):
                return found if start.is_relative_to(found.folder) else None
        return None


def open_sides(
    old: str, new: str | None, repo: Path | None, path: str | None, store: Store | None
) -> Iterator[Sides]:
    """Yield the corpora for each way of starting a runner, the usual one first.

    The gate must hold for all of them. Raises ToolError if neither side has a corpus, or if
    settings that named the old one are now broken.
    """
    before, after = _find_sides(old, new, repo, path)
    if not (before.place or after.place):
        advice = f" at {code(path)}; check" if path else "; name the corpus's folder with"
        raise ToolError(f"found no ACTS files (*.acts.yaml){advice} `--path`")
    now = _load(after, [after.place] if after.place else [], store)
    places = [before.place] if before.place else _former_places(before, after, now.selection)
    was = _load(before, places, store)
    yield Sides(was, now)
    seen = [(was.settings, now.settings)]
    for earlier, later in _hidden_settings(before, after, places[0]) if places else ():
        if (pair := (earlier or was.settings, later or now.settings)) not in seen:
            seen.append(pair)
            remark = "the nearest settings hide others that name this corpus; comparing under those"
            yield Sides(was._replace(settings=pair[0]), now._replace(settings=pair[1]), remark)
    for settings, _ in seen:
        if settings.corpus:  # raise a ToolError if the change broke them
            folder = _in_new_side(settings.folder, before, after)
            Options.from_settings(settings_in(after.source, folder))
    if before.place and after.place and not path:
        left = _in_new_side(before.place, before, after)
        is_elsewhere = left != after.place and left.is_relative_to(after.root)
        if is_elsewhere and holds_acts_files(after.source, left):
            remark = "the corpus moved, but weaker tests stay in its old place; comparing those"
            yield Sides(was, _load(after, [left], store), remark)


def _load(side: _Side, places: list[Path], store: Store | None) -> NamedCorpus:
    """Load a corpus, with its nearest settings."""
    if not places:
        return NamedCorpus(side.name, Selection(side.source), Settings(side.root))
    selection = load(side.source, places, Cache(store))
    require_corpus(selection, side.source.display(places[0]))
    return NamedCorpus(side.name, selection, side.settings(places[0]))


def _hidden_settings(old: _Side, new: _Side, was: Path) -> Iterator[list[Settings | None]]:
    """For each folder in which a runner may start, yield each side's settings that name its corpus.

    `was` is the place of the old corpus.
    """
    now = new.place or was
    starts = [(folder, _counterpart(folder, was, now)) for folder in (*was.parents, Path.cwd())]
    starts += [(_counterpart(folder, now, was), folder) for folder in now.parents]
    for earlier, later in dict.fromkeys(starts):
        yield [old.settings_naming(was, earlier), new.settings_naming(now, later)]


def _counterpart(folder: Path, own: Path, other: Path) -> Path:
    """For a folder above one corpus alone, return the one as far above the other; else itself."""
    if own.is_relative_to(folder) and not other.is_relative_to(folder):
        return absolute(other / os.path.relpath(folder, own))
    return folder


def _former_places(old: _Side, new: _Side, current: Selection) -> list[Path]:
    """Find by content where the old side kept a corpus that has moved. A first corpus has none.

    These are the folders whose ACTS files are gone, or else those that have one of its test ids.
    """
    ids = {test.id for test in current.tests}

    def shares_an_id(path: Path) -> bool:
        return not ids.isdisjoint(re.findall(r"[\w-]+", read_document(old.source, path).text))

    files = sorted(filter(is_acts_file, old.source.walk(old.root)))
    gone = [path for path in files if not new.source.is_file(_in_new_side(path, old, new))]
    if new.place and new.source.is_file(new.place):
        return list(filter(shares_an_id, gone))
    folders = {path.parent for path in gone or filter(shares_an_id, files)}
    return sorted(folder for folder in folders if folders.isdisjoint(folder.parents))


def _in_new_side(path: Path, old: _Side, new: _Side) -> Path:
    """Return the path at which the new side would have a file or folder of the old side."""
    is_moved = isinstance(old.source, Disk) and path.is_relative_to(old.root)
    return new.root / path.relative_to(old.root) if is_moved else path


def _find_sides(old: str, new: str | None, repo: Path | None, path: str | None) -> list[_Side]:
    """Return the old and the new side, each with the place of its corpus."""
    old_folder, new_folder = _on_disk(old, repo), _on_disk(new, repo)
    if old_folder and new_folder:
        return [_folder_side(old, old_folder, path), _folder_side(str(new), new_folder, path)]
    from acts_tool.analysis.diff import revisions  # git is slow to import

    here = Path.cwd()
    if old_folder and new is None and not (repo or revisions.is_in_repository(here)):
        before = _beside_tree(old, Disk(), old_folder, path)
        corpus = absolute(here / path) if path else corpus_folder(Disk(), here)
        return [before, _Side(_WORKING_TREE, Disk(), here, corpus)]
    root, trees = revisions.open_trees([old, new], [old_folder, new_folder], repo)
    before, after = (_Side(name or _WORKING_TREE, tree, root) for name, tree in trees)
    if old_folder:
        before = _beside_tree(old, before.source, old_folder, path)
        [after] = _with_corpora([after], path, before.place if new else None)
    elif new_folder:
        after = _beside_tree(after.name, after.source, new_folder, path)
        [before] = _with_corpora([before], path, after.place, may_lack_it=True)
    else:
        before, after = _with_corpora([before, after], path)
    revisions.check_submodules([tree for _, tree in trees], [before.place, after.place], root)
    return [before, after]


def _on_disk(name: str | None, repo: Path | None) -> Path | None:
    """Return the folder or file of this name, or None if the name means a revision."""
    if not name or not (Disk().is_dir(place := absolute(name)) or Disk().is_file(place)):
        return None
    if name.startswith(("/", ".")) or name.endswith("/"):
        return place
    from acts_tool.analysis.diff import revisions

    if not revisions.is_in_repository(repo or Path.cwd(), name.partition("..")[0]):
        return place
    if not repo and holds_acts_files(Disk(), place):
        advice = f"write {code(f'./{name}')} for the first, or add `--repo .` for the second"
        raise ToolError(f"{code(name)} is both a path and a revision; {advice}")
    return None


def _folder_side(name: str, folder: Path, path: str | None) -> _Side:
    """Return the side for a named folder or file. A project's folder stands for its corpus."""
    disk, place = Disk(), folder
    if path and disk.is_dir(folder):
        place = absolute(folder / path)
    elif (settings := settings_in(disk, folder)).folder == folder and settings.corpus:
        place = settings.corpus
    is_there = place == folder or holds_acts_files(disk, place)
    return _Side(name, disk, folder, place if is_there else None)


def _beside_tree(name: str, source: Source, folder: Path, path: str | None) -> _Side:
    """Return the side for a folder or file beside a tree, for which alone `--path` may be meant."""
    inner = path if path and holds_acts_files(Disk(), folder / path) else None
    return _folder_side(name, folder, inner)._replace(source=source)


def _with_corpora(
    sides: list[_Side], path: str | None, named: Path | None = None, *, may_lack_it: bool = False
) -> list[_Side]:
    """Find the corpora of a repository's trees. `named` is the place that the other side names."""
    root, named = sides[0].root, named and named.resolve()
    here = Path.cwd() if Path.cwd().is_relative_to(root) else root
    places = [absolute(here / path), absolute(root / path)] if path else [named]
    for place in (place for place in places if place and place.is_relative_to(root)):
        found = [s._replace(place=place) if holds_acts_files(s.source, place) else s for s in sides]
        if any(side.place for side in found) or (place == named and may_lack_it):
            return found
    if path and named:
        raise ToolError(f"found no ACTS files (*.acts.yaml) at {code(path)}; check `--path`")
    for start in () if path else (here, root):
        found = [side._replace(place=_own_corpus(side, sides[-1], start)) for side in sides]
        if any(side.place for side in found):
            return found
    return sides


def _own_corpus(side: _Side, new: _Side, start: Path) -> Path | None:
    """Return a tree's corpus. The new side's settings are under review, so cannot choose it."""
    try:
        found = find_corpus(side.source, start)
    except ToolError as error:
        if not settings_in(side.source, start).corpus and settings_in(new.source, start).corpus:
            advice = "only the new side sets `corpus`, so give `--path` for this comparison"
            raise ToolError(f"{str(error).partition('; ')[0]} on the old side; {advice}") from error
        raise
    if found and not found.is_relative_to(side.root):
        name = side.source.display(found)
        raise ToolError(f"the corpus {name} is outside the repository; choose one with `--path`")
    return found
