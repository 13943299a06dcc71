"""From the arguments that commands share to a source, paths and settings."""

import gc
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click

from acts_tool.core.errors import ToolError
from acts_tool.core.settings import Settings, find_settings
from acts_tool.core.source import MAX_BYTES, Source
from acts_tool.core.source.disk import Disk, absolute

STDIN = "-"

rev_option = click.option(
    "--rev", metavar="REV", help="Read the files at this git revision, not in the working tree."
)
stdin_name_option = click.option(
    "--stdin-filename",
    metavar="PATH",
    help="The file that standard input (-) stands for, to find its manifest.",
)


class Inputs(NamedTuple):
    source: Source
    paths: list[Path]
    settings: Settings


def open_inputs(
    names: Sequence[str], rev: str | None = None, stdin_name: str | None = None
) -> Inputs:
    """With no names: the `corpus` of the settings, else the current folder."""
    stdin_path = absolute(stdin_name or "<stdin>")
    paths = [stdin_path if name == STDIN else absolute(name) for name in names]
    settings = find_settings(paths[0] if paths else None)
    paths = paths or [settings.corpus or Path.cwd()]
    if rev is None:
        unsaved = {stdin_path: sys.stdin.buffer.read(MAX_BYTES + 1)} if STDIN in names else {}
        is_relative = not any(Path(name).is_absolute() for name in names)
        return Inputs(Disk(unsaved, is_relative), paths, settings)
    if STDIN in names:
        raise ToolError("standard input has no revision; leave out `--rev`")
    from acts_tool.core.source.git import Revision

    place = next(folder for folder in (paths[0], *paths[0].parents) if folder.is_dir())
    return Inputs(Revision.open(place, rev), [path.resolve() for path in paths], settings)


def open_corpus(name: str | None, rev: str | None) -> Inputs:
    """One corpus. With no name and no setting: the one below the current folder, not its mirror."""
    from acts_tool.language.discover import corpus_folder

    inputs = open_inputs([name] if name else [], rev)
    if name or inputs.settings.corpus:
        return inputs
    return inputs._replace(paths=[corpus_folder(inputs.source, inputs.paths[0], "PATH")])


def skip_garbage_collection() -> None:
    """For a command that loads a corpus and ends: collecting would cost a third of its time."""
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)
    click.get_current_context().call_on_close(gc.freeze)
