"""Find and load the two corpora from what a user names: folders, files, revisions or a range."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

from acts_tool.core.errors import ToolError
from acts_tool.core.settings import Settings, find_settings, settings_in
from acts_tool.core.source import Source
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.core.wording import code
from acts_tool.language.cache import Cache, Store
from acts_tool.language.content import read_document
from acts_tool.language.discover import (
    corpus_folder,
    find_corpus,
    has_acts_suffix,
    holds_acts_files,
    is_acts_file,
)
from acts_tool.language.load import Selection, load, require_corpus
from acts_tool.language.model import File

if TYPE_CHECKING:
    from acts_tool.core.source.git import Repository, Revision, WorkingTree

    Tree = Revision | WorkingTree

WORKING_TREE = "the working tree"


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


class _Side(NamedTuple):
    name: str
    source: Source
    root: Path
    """The repository's folder, or the folder or file that the user named."""
    place: Path | None
    """Where the side keeps its corpus, if it has one there."""


def open_sides(
    old: str, new: str | None, repo: Path | None, path: str | None, store: Store | None
) -> list[NamedCorpus]:
    """Load the old corpus, then the new. Raise ToolError if neither side has one.

    If the new side has its corpus elsewhere, but still has tests in the old place, those come
    third: a runner may still be pointed at them.
    """
    before, after = _find_sides(old, new, repo, path)
    if not (before.place or after.place):
        advice = f" at {code(path)}; check" if path else "; name the corpus's folder with"
        raise ToolError(f"found no ACTS files (*.acts.yaml){advice} `--path`")
    current = _load(after, [after.place] if after.place else [], store)
    places = [before.place] if before.place else _former_places(before, after, current.selection)
    corpora = [_load(before, places, store), current]
    if before.place and after.place and not path:
        left = _in_new_side(before.place, before, after)
        is_elsewhere = left != after.place and left.is_relative_to(after.root)
        if is_elsewhere and holds_acts_files(after.source, left):
            corpora.append(_load(after, [left], store))
    return corpora


def _in_new_side(path: Path, old: _Side, new: _Side) -> Path:
    """Return the path at which the new side would have a file or folder of the old side."""
    is_moved = isinstance(old.source, Disk) and path.is_relative_to(old.root)
    return new.root / path.relative_to(old.root) if is_moved else path


def _find_sides(old: str, new: str | None, repo: Path | None, path: str | None) -> list[_Side]:
    names = [old, new]
    named = [_on_disk(name, repo) for name in names]
    if named[0] and named[1]:
        return [_folder_side(old, named[0], path), _folder_side(str(new), named[1], path)]
    first, here = named[0] or named[1], Path.cwd()
    if first:  # beside a revision, `--path` need not apply to a folder
        inner = path if path and holds_acts_files(Disk(), first / path) else None
        folder = _folder_side(str(old if named[0] else new), first, inner)
    if new is None and first and not repo and not _can_open(here):
        corpus = absolute(here / path) if path else corpus_folder(Disk(), here)
        return [folder, _Side(WORKING_TREE, Disk(), here, corpus)]
    repository = _repository(names, named, repo)
    root = absolute(repository.workdir or repository.path)
    sources = _sources(repository, names, named)
    trees = [tree for (_, tree), place in zip(sources, named, strict=True) if not place]
    counterpart = folder.place.resolve() if first and new and folder.place else None
    found = iter(_corpora(trees, root, path, counterpart, is_old=not named[0]))
    sides = [
        folder._replace(source=tree) if place else _Side(name, tree, root, next(found))
        for (name, tree), place in zip(sources, named, strict=True)
    ]
    _check_submodules([tree for _, tree in sources], [side.place for side in sides], root)
    return sides


def _folder_side(name: str, folder: Path, path: str | None) -> _Side:
    """Return the side for a named folder or file. A project's folder stands for its corpus."""
    disk, place = Disk(), folder
    if path and disk.is_dir(folder):
        place = absolute(folder / path)
    elif (settings := settings_in(disk, folder)).folder == folder and settings.corpus:
        place = settings.corpus
    is_there = place == folder or holds_acts_files(disk, place)
    return _Side(name, disk, folder, place if is_there else None)


def _load(side: _Side, places: list[Path], store: Store | None) -> NamedCorpus:
    if not places:
        return NamedCorpus(side.name, Selection(side.source), Settings(side.root))
    selection = load(side.source, places, Cache(store))
    require_corpus(selection, side.source.display(places[0]))
    is_on_disk = isinstance(side.source, Disk)
    settings = find_settings(places[0]) if is_on_disk else settings_in(side.source, places[0])
    return NamedCorpus(side.name, selection, settings)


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


def _check_submodules(trees: list["Tree"], corpora: list[Path | None], root: Path) -> None:
    """Refuse a submodule that cannot be read, unless both sides have it at the same commit."""
    from acts_tool.core.source.git import AbsentSubmodule

    first = next(filter(None, corpora), root)
    old, new = (
        tree.absent_submodules(place or first).items()
        for tree, place in zip(trees, corpora, strict=True)
    )
    for path, commit in sorted(old ^ new):
        raise AbsentSubmodule(path.relative_to(root).as_posix(), commit)


def _on_disk(name: str | None, repo: Path | None) -> Path | None:
    """Return the folder or file of this name, or None if the name means a revision."""
    if not name or not (Disk().is_dir(place := absolute(name)) or Disk().is_file(place)):
        return None
    if name.startswith(("/", ".")) or name.endswith("/"):
        return place
    from acts_tool.core.source.git import find_commit, open_repository

    try:
        find_commit(open_repository(repo or Path.cwd()), name.partition("..")[0])
    except ToolError:
        return place
    if not repo and holds_acts_files(Disk(), place):
        advice = f"write {code(f'./{name}')} for the first, or add `--repo .` for the second"
        raise ToolError(f"{code(name)} is both a path and a revision; {advice}")
    return None


def _can_open(place: Path) -> bool:
    from acts_tool.core.source.git import open_repository

    with suppress(ToolError):
        open_repository(place)
        return True
    return False


def _repository(
    names: list[str | None], places: list[Path | None], repo: Path | None
) -> "Repository":
    from acts_tool.core.source.git import NoRepository, open_repository

    if repo:
        return open_repository(absolute(repo))
    for place in (Path.cwd(), *filter(None, places)):
        with suppress(NoRepository):
            return open_repository(place if place.is_dir() else place.parent)
    name = next(name for name, place in zip(names, places, strict=True) if not place)
    raise ToolError(
        f"{code(name)} is no file or folder, and there is no git repository here in which it "
        "could be a revision; check the name, or give the repository with `--repo`"
    )


def _sources(
    repository: "Repository", names: list[str | None], places: list[Path | None]
) -> list[tuple[str, "Tree"]]:
    from acts_tool.core.source.git import Revision, WorkingTree, find_commit

    if not places[0] and _is_range(str(names[0])):
        if names[1] is not None:
            raise ToolError(f"{code(names[0])} names both sides; leave out {code(names[1])}")
        return _range(repository, str(names[0]))
    sides: list[tuple[str, Tree]] = []
    for name, place in zip(names, places, strict=True):
        if name is None and repository.workdir is None:
            raise ToolError("this repository has no working tree; name NEW as well")
        if name is None or place:
            sides.append((name or WORKING_TREE, WorkingTree.of(repository)))
        elif has_acts_suffix(name) or name.startswith(("/", "./", "../")):
            raise ToolError(f"{name}: no such file or folder")
        else:
            try:
                sides.append((name, Revision(repository, find_commit(repository, name))))
            except ToolError as error:
                raise ToolError(f"{error} (nor is there such a file or folder)") from error
    return sides


def _is_range(name: str) -> bool:
    return ".." in name and "../" not in name


def _range(repository: "Repository", written: str) -> list[tuple[str, "Tree"]]:
    """Return the sides of `A..B`, or of `A...B`, whose old side is where B left A."""
    from acts_tool.core.source.git import Revision, find_commit, merge_base

    dots = "..." if "..." in written else ".."
    old, new = (name or "HEAD" for name in written.split(dots, 1))
    first, second = find_commit(repository, old), find_commit(repository, new)
    if dots == "...":
        base = merge_base(repository, old, new)
        if base.id != first.id:
            old, first = f"{old} (at {str(base.id)[:8]})", base
    return [(old, Revision(repository, first)), (new, Revision(repository, second))]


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
    for start in () if path else (here, root):
        if any(found := [_own_corpus(tree, trees, start) for tree in trees]):
            return found
    return [None for _ in trees]


def _own_corpus(tree: Source, trees: Sequence[Source], start: Path) -> Path | None:
    """Return a tree's corpus. The new side's settings are under review, so cannot choose it."""
    try:
        return find_corpus(tree, start)
    except ToolError as error:
        if not settings_in(tree, start).corpus and settings_in(trees[-1], start).corpus:
            advice = "only the new side sets `corpus`, so give `--path` for this comparison"
            raise ToolError(f"{str(error).partition('; ')[0]} on the old side; {advice}") from error
        raise
