"""Turn the arguments that commands share into a source, paths and settings."""

import gc
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from acts_tool.core.errors import ToolError
from acts_tool.core.settings import Settings, find_settings, settings_in
from acts_tool.core.source import MAX_BYTES, Source
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.language.discover import corpus_folder

if TYPE_CHECKING:
    from acts_tool.analysis.lint import Options
    from acts_tool.core.source.git import Revision
    from acts_tool.language.cache import Cache

STDIN = "-"


def open_inputs(
    names: Sequence[str], rev: str | None = None, stdin_name: str | None = None
) -> tuple[Source, list[Path], Settings]:
    """Return the named paths, or else the `corpus` of the settings, or else the current folder."""
    stdin_path = absolute(stdin_name or "<stdin>")
    paths = [stdin_path if name == STDIN else absolute(name) for name in names]
    settings = find_settings(paths[0] if paths else None)
    default = settings.corpus or Path.cwd()
    if rev is None:
        unsaved = {stdin_path: sys.stdin.buffer.read(MAX_BYTES + 1)} if STDIN in names else {}
        is_relative = not any(Path(name).is_absolute() for name in names)
        return Disk(unsaved, is_relative), paths or [default], settings
    if STDIN in names:
        raise ToolError("standard input has no revision; leave out `--rev`")
    revision = open_revision(paths[0] if paths else default, rev)
    paths = paths or [settings_in(revision, Path.cwd()).corpus or default]
    return revision, [path.resolve() for path in paths], settings


def open_revision(path: Path, rev: str) -> "Revision":
    """Return a revision of the repository that holds a path, which need not exist."""
    from acts_tool.core.source.git import Revision

    return Revision.open(next(folder for folder in (path, *path.parents) if folder.is_dir()), rev)


def open_corpus(name: str | None, rev: str | None) -> tuple[Source, Path, "Options"]:
    """Return the named corpus, or else the default one, and the options to lint it with."""
    skip_garbage_collection()
    from acts_tool.analysis.lint import Options

    source, [path], settings = open_inputs([name] if name else [], rev)
    if not name and not (settings.corpus and source.is_dir(path)):
        path = corpus_folder(source, Path.cwd(), "PATH")
    return source, path, Options.from_settings(settings)


def open_cache(no_cache: bool) -> "Cache":
    """Return a cache for `load`, which keeps results on disk unless `--no-cache` is given."""
    from acts_tool.language.cache import Cache, Store

    return Cache(None if no_cache else Store())


def skip_garbage_collection() -> None:
    """Turn the collector off until the command ends. It would cost a third of a lint's time."""
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)
    click.get_current_context().call_on_close(gc.freeze)
