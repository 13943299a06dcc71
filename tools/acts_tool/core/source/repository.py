"""Open a git repository and find its commits, or say why that cannot be done."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias
from urllib.parse import unquote

import pygit2

from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import absolute
from acts_tool.core.source.urls import is_remote, without_credentials
from acts_tool.core.wording import code

Repository: TypeAlias = pygit2.Repository

_DEEPEN = "this clone is shallow: run `git fetch --unshallow` (in GitHub Actions, `fetch-depth: 0`)"


class UnknownRevision(ToolError):
    """The repository was reached, but does not have the revision."""


class NoRepository(ToolError):
    """The folder is in no repository, as opposed to one that cannot be opened."""


def open_repository(place: Path) -> pygit2.Repository:
    """Open the repository that holds a folder."""
    found = None
    try:
        found = pygit2.discover_repository(place)
        if found is None:
            raise NoRepository(f"{place} is not in a git repository")
        return pygit2.Repository(found)
    except (pygit2.GitError, OSError, ValueError) as error:
        folder = absolute(found or place)
        folder = folder.parent if folder.name == ".git" else folder
        reason = _explain(str(error), folder)
        raise ToolError(f"cannot open the git repository at {folder}: {reason}") from error


def _explain(error: str, folder: Path) -> str:
    if "not owned by" in error:
        trust = f"git config --global --add safe.directory {shlex.quote(str(folder))}"
        return f"it belongs to another user; if you trust it, run `{trust}`"
    if "sha256" in error or "refstorage" in error:
        feature = "SHA-256 object names" if "sha256" in error else "reftable"
        return (
            f"it uses {feature}, which acts-tool cannot read; "
            "give it plain folders instead, such as those of `git worktree add`"
        )
    return error


def repository_name(repository: pygit2.Repository) -> str:
    """Return a name that is the same on any machine: the URL of `origin`, else the folder's."""
    # Not `remotes["origin"].url`, which the user's `insteadOf` rules have rewritten.
    origin = next(iter(repository.config.get_multivar("remote.origin.url")), None) or ""
    if is_remote(origin):
        return without_credentials(origin)
    folder = absolute(repository.workdir or repository.path)
    if origin:  # a path is not the same on any machine, but clones of it should agree
        folder = absolute(folder / unquote(origin.removeprefix("file://")))
    return folder.parent.name if folder.name == ".git" else folder.name


def find_commit(repository: pygit2.Repository, revision: str) -> pygit2.Commit:
    """Resolve a revision to its commit. Raises UnknownRevision, with advice."""
    try:
        return repository.revparse_single(revision).peel(pygit2.Commit)
    except (KeyError, ValueError, pygit2.GitError) as error:
        if "ambiguous" in str(error):
            advice = "it is ambiguous: give more digits"
        elif repository.is_shallow:
            advice = _DEEPEN
        elif f"origin/{revision}" in list(repository.branches.remote):
            advice = f"did you mean {code('origin/' + revision)}?"
        elif revision.startswith("refs/pull/"):
            advice = f"run `git fetch origin {revision}:{revision}` first"
        else:
            advice = "check its name, or run `git fetch`"
        raise UnknownRevision(f"unknown revision {code(revision)}; {advice}") from error


def merge_base(repository: pygit2.Repository, old: str, new: str) -> pygit2.Commit:
    """Return the latest commit that two revisions share."""
    tips = (find_commit(repository, name).id for name in (old, new))
    with suppress(KeyError, pygit2.GitError):
        if base := repository.merge_base(*tips):
            return find_commit(repository, str(base))
    advice = _DEEPEN if repository.is_shallow else f"compare them directly: {code(f'{old}..{new}')}"
    raise ToolError(f"found no commit that {code(old)} and {code(new)} share; {advice}")
