"""Find and load the two corpora from what a user names: folders, files, revisions or a range."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from acts_tool.analysis.diff.corpora import CorpusDiff, compare
from acts_tool.analysis.lint import Options
from acts_tool.core.errors import ToolError
from acts_tool.core.settings import Settings, find_settings, settings_in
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
    place: Path | None
    """Where the side keeps its corpus, if it has one there."""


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
    places = [before.place] if before.place else _former_places(before, after, now[0].selection)
    was = _load(before, places, store)
    for each in was:
        if each.settings.corpus:  # raise a ToolError if the change broke them
            folder = _in_new_side(each.settings.folder, before, after)
            Options.from_settings(settings_in(after.source, folder))
    yield Sides(was[0], now[0])
    remark = "the nearest settings hide others that name this corpus; comparing under those"
    for earlier, later in zip_longest(was[1:], now[1:]):
        yield Sides(earlier or was[-1], later or now[-1], remark)
    if before.place and after.place and not path:
        left = _in_new_side(before.place, before, after)
        is_elsewhere = left != after.place and left.is_relative_to(after.root)
        if is_elsewhere and holds_acts_files(after.source, left):
            remark = "the corpus moved, but weaker tests stay in its old place; comparing those"
            yield Sides(was[0], _load(after, [left], store)[0], remark)


def _load(side: _Side, places: list[Path], store: Store | None) -> list[NamedCorpus]:
    """Load a corpus, under its nearest settings and then under any others that name it."""
    if not places:
        return [NamedCorpus(side.name, Selection(side.source), Settings(side.root))]
    source, place = side.source, places[0]
    selection = load(source, places, Cache(store))
    require_corpus(selection, source.display(place))
    found = [find_settings(place) if isinstance(source, Disk) else settings_in(source, place)]
    for start in (*found[0].folder.parents, Path.cwd()):
        with suppress(ToolError):  # no runner starts under broken settings
            settings = settings_in(source, start)
            if settings.corpus and place.is_relative_to(settings.corpus) and settings not in found:
                Options.from_settings(settings)  # they may name a model or a rule that is gone
                found.append(settings)
    return [NamedCorpus(side.name, selection, settings) for settings in found]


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
    old_place, new_place = _on_disk(old, repo), _on_disk(new, repo)
    if old_place and new_place:
        return [_folder_side(old, old_place, path), _folder_side(str(new), new_place, path)]
    from acts_tool.analysis.diff import revisions  # git is slow to import

    named, here = old_place or new_place, Path.cwd()
    if named:  # beside a revision, `--path` need not apply to a folder
        inner = path if path and holds_acts_files(Disk(), named / path) else None
        folder = _folder_side(str(old if old_place else new), named, inner)
    if named and new is None and not (repo or revisions.is_in_repository(here)):
        corpus = absolute(here / path) if path else corpus_folder(Disk(), here)
        return [folder, _Side(_WORKING_TREE, Disk(), here, corpus)]
    on_disk = [old_place, new_place]
    root, trees = revisions.open_trees([old, new], on_disk, repo)
    searched = [tree for (_, tree), place in zip(trees, on_disk, strict=True) if not place]
    counterpart = folder.place.resolve() if named and new and folder.place else None
    found = iter(_corpora(searched, root, path, counterpart, is_old=not old_place))
    sides = [
        folder._replace(source=tree)
        if place
        else _Side(name or _WORKING_TREE, tree, root, next(found))
        for (name, tree), place in zip(trees, on_disk, strict=True)
    ]
    revisions.check_submodules([tree for _, tree in trees], [side.place for side in sides], root)
    return sides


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


def _corpora(
    trees: Sequence[Source], root: Path, path: str | None, counterpart: Path | None, *, is_old: bool
) -> list[Path | None]:
    """Return where each tree keeps its corpus. `counterpart` is what the other side names."""
    here = Path.cwd() if Path.cwd().is_relative_to(root) else root
    places = [absolute(here / path), absolute(root / path)] if path else [counterpart]
    for place in (place for place in places if place and place.is_relative_to(root)):
        found = [place if holds_acts_files(tree, place) else None for tree in trees]
        if any(found) or (place == counterpart and is_old):
            return found
    if path and counterpart:
        raise ToolError(f"found no ACTS files (*.acts.yaml) at {code(path)}; check `--path`")
    if path:
        return [None for _ in trees]
    found = [_own_corpus(tree, trees, here) for tree in trees]
    return found if any(found) else [_own_corpus(tree, trees, root) for tree in trees]


def _own_corpus(tree: Source, trees: Sequence[Source], start: Path) -> Path | None:
    """Return a tree's corpus. The new side's settings are under review, so cannot choose it."""
    try:
        return find_corpus(tree, start)
    except ToolError as error:
        if not settings_in(tree, start).corpus and settings_in(trees[-1], start).corpus:
            advice = "only the new side sets `corpus`, so give `--path` for this comparison"
            raise ToolError(f"{str(error).partition('; ')[0]} on the old side; {advice}") from error
        raise
