"""`acts-tool fmt`."""

from collections import Counter
from pathlib import Path
from typing import Literal

import click

from acts_tool.cli.console import notice, print_diff, styled
from acts_tool.cli.inputs import STDIN, open_inputs, skip_garbage_collection
from acts_tool.errors import ToolError
from acts_tool.source import Source
from acts_tool.source.disk import write_file
from acts_tool.wording import plural

_Outcome = Literal["changed", "unchanged", "mirrored", "failed"]


@click.command("fmt")
@click.argument("names", nargs=-1, metavar="[PATH]...")
@click.option("--check", is_flag=True, help="Write nothing; name the files that would change.")
@click.option("--diff", is_flag=True, help="Write nothing; show what would change.")
@click.option("--stdin-filename", metavar="PATH", help="The file that standard input stands for.")
def command(names: tuple[str, ...], check: bool, diff: bool, stdin_filename: str | None) -> None:
    """Give ACTS files one layout, keeping their data and comments.

    Each PATH is a file or a folder; the default is the corpus of the settings, else the current
    folder. `-` formats standard input to standard output. Mirrored files are left alone.

    Exit codes: 0 done, 1 a file would change (--check, --diff), 2 a file could not be formatted.
    """
    from acts_tool.language.discover import named_files

    is_piped, is_dry = STDIN in names, check or diff
    if is_piped and len(names) > 1:
        raise click.UsageError("standard input (-) cannot be formatted together with other paths")
    if stdin_filename and not is_piped:
        raise click.UsageError("--stdin-filename names standard input; add `-` to read it")
    skip_garbage_collection()
    source, paths, _ = open_inputs(names, stdin_name=stdin_filename)
    files = {source.real(path): path for path in named_files(source, paths)}
    counts = Counter(_format(source, path, is_piped, is_dry, diff) for path in files.values())
    if not is_piped:
        notice(_summary(counts, is_dry))
    if counts["failed"] or (is_dry and counts["changed"]):
        raise SystemExit(2 if counts["failed"] else 1)


def _format(source: Source, path: Path, is_piped: bool, is_dry: bool, diff: bool) -> _Outcome:
    from acts_tool.fmt import FormatError, format_file
    from acts_tool.provenance import is_mirrored

    name = source.display(path)
    try:
        content = source.read(path)
        result = None if is_mirrored(path) else format_file(content)
        if is_piped and not is_dry:
            click.echo(result.content if result else content, nl=False)
        if result is None:
            notice(f"{name}: left alone, because it is part of a mirror")
            return "mirrored"
        if result.content == content:
            return "unchanged"
        if not (is_dry or is_piped):
            write_file(path, result.content)
    except (FormatError, ToolError, OSError) as error:
        notice(f"{name}: not formatted: {error.strerror if isinstance(error, OSError) else error}")
        return "failed"
    if diff:
        print_diff(name, result.old, result.new)
    elif is_dry or not is_piped:
        click.echo(styled(f"{'would format' if is_dry else 'formatted'} {name}"))
    return "changed"


def _summary(counts: Counter[_Outcome], is_dry: bool) -> str:
    words: dict[_Outcome, str] = {
        "changed": "would change" if is_dry else "formatted",
        "unchanged": "already formatted",
        "mirrored": "in a mirror",
        "failed": "could not be formatted",
    }
    return ", ".join(f"{plural(counts[k], 'file')} {v}" for k, v in words.items() if counts[k])
