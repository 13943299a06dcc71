"""`acts-tool fmt`."""

from collections import Counter

import click

from acts_tool.cli import options
from acts_tool.cli.console import echo, notice, print_diff
from acts_tool.cli.inputs import STDIN, open_inputs, skip_garbage_collection
from acts_tool.core.wording import plural


@click.command("fmt")
@click.argument("names", nargs=-1, metavar="[PATH]...")
@options.flag("--check", help="Write nothing; name the files that would change.")
@options.flag("--diff", help="Write nothing; show what would change.")
@click.option("--stdin-filename", metavar="PATH", help="The file that standard input stands for.")
def command(names: tuple[str, ...], check: bool, diff: bool, stdin_filename: str | None) -> None:
    """Give ACTS files one layout, keeping their data and comments.

    Each PATH is a file or a folder; the default is the corpus of the settings, else the current
    folder. `-` formats standard input to standard output. Mirrored files are left alone.

    Exit codes: 0 done, 1 a file would change (--check, --diff), 2 a file could not be formatted.
    """
    from acts_tool.analysis.fmt import format_files

    is_piped, is_dry = STDIN in names, check or diff
    if is_piped and len(names) > 1:
        raise click.UsageError("standard input (-) cannot be formatted together with other paths")
    if stdin_filename and not is_piped:
        raise click.UsageError("--stdin-filename names standard input; add `-` to read it")
    skip_garbage_collection()
    source, paths, _ = open_inputs(names, stdin_name=stdin_filename)
    counts: Counter[str] = Counter()
    results = format_files(source, paths, write=not (is_dry or is_piped))
    for name, status, content, old, new, error in results:
        counts[status] += 1
        if is_piped and not is_dry:
            click.echo(content, nl=False)
        if status == "failed":
            notice(f"{name}: not formatted: {error}")
        elif status == "mirrored":
            notice(f"{name}: left alone, because it is part of a mirror")
        elif status == "changed" and diff:
            print_diff(name, old, new)
        elif status == "changed" and (is_dry or not is_piped):
            echo(f"{'would format' if is_dry else 'formatted'} {name}")
    if not is_piped:
        notice(_summary(counts, is_dry))
    if counts["failed"] or (is_dry and counts["changed"]):
        raise SystemExit(2 if counts["failed"] else 1)


def _summary(counts: Counter[str], is_dry: bool) -> str:
    words = {
        "changed": "would change" if is_dry else "formatted",
        "unchanged": "already formatted",
        "mirrored": "in a mirror",
        "failed": "could not be formatted",
    }
    return ", ".join(f"{plural(counts[k], 'file')} {v}" for k, v in words.items() if counts[k])
