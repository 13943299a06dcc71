"""Open the git trees that a user names: revisions, a range of them, or the working tree."""

from contextlib import suppress
from pathlib import Path

from acts_tool.core.errors import ToolError
from acts_tool.core.source import git
from acts_tool.core.source.disk import absolute
from acts_tool.core.wording import code
from acts_tool.language.discover import has_acts_suffix

Tree = git.Revision | git.WorkingTree


def is_in_repository(folder: Path, revision: str | None = None) -> bool:
    """Return whether a folder is in a repository that can be opened, and that has the revision."""
    with suppress(ToolError):
        repository = git.open_repository(folder)
        return revision is None or git.find_commit(repository, revision) is not None
    return False


def open_trees(
    names: list[str | None], on_disk: list[Path | None], repo: Path | None
) -> tuple[Path, list[tuple[str | None, Tree]]]:
    """Return the repository's folder, and each side's name and tree.

    A side that has no name, or that names something `on_disk`, is in the working tree.
    """
    revisions = [None if place else name for name, place in zip(names, on_disk, strict=True)]
    old, new = revisions
    repository = git.open_repository(absolute(repo)) if repo else _nearest(on_disk, old or new)
    root = absolute(repository.workdir or repository.path)
    if old and ".." in old and "../" not in old:
        if names[1] is not None:
            raise ToolError(f"{code(old)} names both sides; leave out {code(names[1])}")
        return root, _range(repository, old)
    trees = [_tree(repository, revision) for revision in revisions]
    if names[1] is None and repository.workdir is None:
        raise ToolError("this repository has no working tree; name NEW as well")
    return root, list(zip(names, trees, strict=True))


def _nearest(on_disk: list[Path | None], revision: str | None) -> git.Repository:
    for place in (Path.cwd(), *filter(None, on_disk)):
        with suppress(git.NoRepository):
            return git.open_repository(place if place.is_dir() else place.parent)
    raise ToolError(
        f"{code(revision)} is no file or folder, and there is no git repository here in which it "
        "could be a revision; check the name, or give the repository with `--repo`"
    )


def _tree(repository: git.Repository, revision: str | None) -> Tree:
    if revision is None:
        return git.WorkingTree(repository)
    if has_acts_suffix(revision) or revision.startswith(("/", "./", "../")):
        raise ToolError(f"{revision}: no such file or folder")
    try:
        return git.Revision(repository, git.find_commit(repository, revision))
    except ToolError as error:
        raise ToolError(f"{error} (nor is there such a file or folder)") from error


def _range(repository: git.Repository, written: str) -> list[tuple[str | None, Tree]]:
    """Return the sides of `A..B`, or of `A...B`, whose old side is where B left A."""
    dots = "..." if "..." in written else ".."
    old, new = (name or "HEAD" for name in written.split(dots, 1))
    first, second = git.find_commit(repository, old), git.find_commit(repository, new)
    if dots == "..." and (base := git.merge_base(repository, old, new)).id != first.id:
        old, first = f"{old} (at {str(base.id)[:8]})", base
    return [(old, git.Revision(repository, first)), (new, git.Revision(repository, second))]


def check_submodules(trees: list[Tree], corpora: list[Path | None], root: Path) -> None:
    """Refuse a submodule that cannot be read, unless both sides have it at the same commit."""
    first = next(filter(None, corpora), root)
    sides = zip(trees, corpora, strict=True)
    old, new = (tree.absent_submodules(place or first).items() for tree, place in sides)
    for path, commit in sorted(old ^ new):
        raise git.AbsentSubmodule(path.relative_to(root).as_posix(), commit)
