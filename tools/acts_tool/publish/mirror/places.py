"""Where a mirror comes from and where it goes, if the command line does not say."""

import os
from contextlib import suppress
from pathlib import Path

from acts_tool.core.errors import ToolError
from acts_tool.core.settings import Settings
from acts_tool.core.source.disk import Disk
from acts_tool.core.source.repository import NoRepository, open_repository, repository_name
from acts_tool.core.source.urls import is_remote
from acts_tool.core.values import Json
from acts_tool.core.wording import code

DEFAULT_DEST = "acts-mirror"


def configured_source(settings: Settings) -> str | None:
    """Return the repository that the settings name. A relative path starts at their folder."""
    repo = settings.mirror.get("repo")
    if not repo or is_remote(repo) or repo.startswith("file://"):
        return repo
    return str(settings.folder / Path(repo).expanduser())


def default_folder(settings: Settings) -> Path:
    """Return the folder that `mirror` writes and `verify` checks, unless they are given one."""
    configured = settings.mirror.get("dest")
    return settings.folder / configured if configured else Path(DEFAULT_DEST)


def destination(dest: Path | None, settings: Settings) -> Path:
    """Return the real path to write a mirror to. Raises ToolError if it cannot be replaced."""
    dest = Path(os.path.realpath(dest or default_folder(settings)))
    if Path.cwd().is_relative_to(dest):
        raise ToolError(
            "the mirror's folder is replaced whole, so it cannot be or hold the current one; "
            "run this from outside it, or choose another `--dest`"
        )
    if os.path.lexists(dest) and not Disk().is_dir(dest):
        raise ToolError(f"{Disk().display(dest)} is not a folder; choose another `--dest`")
    return dest


def recorded_source(previous: Json) -> str:
    """Return where to read the source that a record names: its URL, or "." if this is a clone."""
    name: str | None = previous.get("source")
    with suppress(ToolError if name and is_remote(name) else NoRepository):
        here = open_repository(Path.cwd())
        # Any folder may have that name, but only the source and its clones have the commit.
        if not name or (
            name == repository_name(here) and (is_remote(name) or previous["commit"] in here)
        ):
            return "."
    if name is None:
        raise ToolError("the current folder is not in a git repository; name one with `--repo`")
    if not is_remote(name):
        raise ToolError(
            f"the mirror came from a local repository, {code(name)}, and records no path to it; "
            "name it with `--repo`, or as `mirror.repo` in acts-tool.toml"
        )
    return name
