"""From what a user names (folders, files, revisions, a range) to the two corpora."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from acts_tool.core.errors import ToolError
from acts_tool.core.settings import find_settings
from acts_tool.core.source import Source
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.core.wording import code
from acts_tool.language.discover import MANIFESTS, corpus_folder, has_acts_suffix, is_acts_file
from acts_tool.language.load import Selection, load
from acts_tool.language.not_corpus import require_corpus

if TYPE_CHECKING:
    from acts_tool.core.source.git import Revision
    from acts_tool.core.source.repository import Repository
    from acts_tool.core.source.worktree import WorkingTree

    Tree = Revision | WorkingTree

WORKING_TREE = "the working tree"


class NamedCorpus(NamedTuple):
    name: str
    selection: Selection
    """Without files if this side has no corpus."""


def open_sides(old: str, new: str | None, repo: Path | None, path: str | None) -> list[NamedCorpus]:
    """The old side, then the new. Raises ToolError if neither has a corpus."""
    names = [old, new]
    places = [_on_disk(name, repo, path) for name in names]
    named = next(filter(None, places), None)
    if all(places):
        return [NamedCorpus(str(n), _load(Disk(), p)) for n, p in zip(names, places, strict=True)]
    if new is None and named and not repo and not _can_open(Path.cwd()):
        here = Path.cwd()
        corpus = here / path if path else find_settings().corpus or corpus_folder(Disk(), here)
        return [
            NamedCorpus(old, _load(Disk(), named)),
            NamedCorpus(WORKING_TREE, _load(Disk(), corpus)),
        ]
    repository = _repository(names, places, repo)
    root = absolute(repository.workdir or repository.path)
    sides = _sources(repository, names, places)
    trees = [source for (_, source), place in zip(sides, places, strict=True) if not place]
    counterpart = named.resolve() if named and new else None
    found = iter(_corpora(trees, root, path, counterpart))
    corpora = [place or next(found) for place in places]
    _check_submodules([source for _, source in sides], corpora, root)
    return [
        NamedCorpus(name, _load(source, place))
        for (name, source), place in zip(sides, corpora, strict=True)
    ]


def _load(source: Source, place: Path | None) -> Selection:
    if place is None:
        return Selection(source)
    selection = load(source, [place])
    require_corpus(selection, source.display(place))
    return selection


def _check_submodules(trees: list["Tree"], corpora: list[Path | None], root: Path) -> None:
    """One that cannot be read is harmless only if both sides have it at the same commit."""
    from acts_tool.core.source.git import AbsentSubmodule

    first = next(filter(None, corpora))
    old, new = (
        tree.absent_submodules(place or first).items()
        for tree, place in zip(trees, corpora, strict=True)
    )
    for path, commit in sorted(old ^ new):
        raise AbsentSubmodule(path.relative_to(root).as_posix(), commit)


def _on_disk(name: str | None, repo: Path | None, path: str | None) -> Path | None:
    """The folder or file that a name stands for. A branch beats a folder without ACTS files."""
    if not name or not (Disk().is_dir(place := absolute(name)) or Disk().is_file(place)):
        return None
    is_unclear = repo is not None or not _holds_tests(Disk(), place)
    if is_unclear:
        from acts_tool.core.source.repository import find_commit, open_repository

        with suppress(ToolError):
            find_commit(open_repository(repo or Path.cwd()), name)
            return None
    return absolute(place / path) if path and _holds_tests(Disk(), place / path) else place


def _holds_tests(source: Source, place: Path) -> bool:
    return source.is_file(place) or any(map(is_acts_file, source.walk(place)))


def _can_open(place: Path) -> bool:
    from acts_tool.core.source.repository import open_repository

    with suppress(ToolError):
        open_repository(place)
        return True
    return False


def _repository(
    names: list[str | None], places: list[Path | None], repo: Path | None
) -> "Repository":
    from acts_tool.core.source.repository import NoRepository, open_repository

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
    from acts_tool.core.source.git import Revision
    from acts_tool.core.source.repository import find_commit
    from acts_tool.core.source.worktree import WorkingTree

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
    """As in git: `A..B` is A against B, and `A...B` is where B left A, against B."""
    from acts_tool.core.source.git import Revision
    from acts_tool.core.source.repository import find_commit, merge_base

    dots = "..." if "..." in written else ".."
    old, new = (name or "HEAD" for name in written.split(dots, 1))
    first, second = find_commit(repository, old), find_commit(repository, new)
    if dots == "...":
        base = merge_base(repository, old, new)
        if base.id != first.id:
            old, first = f"{old} (at {str(base.id)[:8]})", base
    return [(old, Revision(repository, first)), (new, Revision(repository, second))]


def _corpora(
    trees: Sequence[Source], root: Path, path: str | None, counterpart: Path | None
) -> list[Path | None]:
    """Where each tree keeps the corpus; None for one that has none."""
    here = Path.cwd() if Path.cwd().is_relative_to(root) else root
    if path:
        places = [absolute(here / path), absolute(root / path)]
    else:
        places = [place for place in (counterpart, find_settings(here).corpus) if place]
        places += [
            folder
            for folder in (here, *here.parents)
            if any(tree.is_file(folder / name) for tree in trees for name in MANIFESTS)
        ]
    for place in places:
        found = [place if _holds_tests(tree, place) else None for tree in trees]
        is_new_file = place == counterpart and place.is_file()
        if place.is_relative_to(root) and (any(found) or is_new_file):
            return found
    if path:
        raise ToolError(f"found no ACTS files (*.acts.yaml) at {code(path)}; check `--path`")
    for start in (here, root):
        if found := _discovered(trees, start):
            return found
    if counterpart and counterpart.is_relative_to(root):
        return [None]
    raise ToolError("found no ACTS files (*.acts.yaml); name the corpus's folder with `--path`")


def _discovered(trees: Sequence[Source], start: Path) -> list[Path | None]:
    """The second tree looks first where the first has its corpus; it may hold build output too."""
    found: list[Path | None] = []
    for tree in trees:
        known = next(filter(None, found), None)
        if known and _holds_tests(tree, known):
            found.append(known)
        else:
            found.append(corpus_folder(tree, start) if _holds_tests(tree, start) else None)
    return found if any(found) else []
