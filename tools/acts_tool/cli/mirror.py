"""`acts-tool mirror`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from acts_tool.cli import options
from acts_tool.cli.console import echo, notice, styled
from acts_tool.cli.inputs import skip_garbage_collection
from acts_tool.core.settings import find_settings
from acts_tool.core.source.disk import Disk
from acts_tool.core.values import Json
from acts_tool.core.wording import one_line, plural
from acts_tool.publish.mirror.notes import contents

if TYPE_CHECKING:
    from acts_tool.publish.mirror.build import FileChanges
    from acts_tool.publish.mirror.update import Update

_COLOURS = {"added": "green", "changed": "yellow", "removed": "red"}


@click.command("mirror")
@click.option(
    "--rev",
    required=True,
    metavar="REV",
    help="A full or short SHA, a tag, a branch or refs/pull/N/head.",
)
@click.option(
    "--repo",
    metavar="PATH|URL",
    help="The source. Default: from the settings, else the one that the mirror records, "
    "else this repository.",
)
@click.option(
    "--path",
    metavar="FOLDER",
    help="The corpus's folder, from the source's root. Default: found at that revision.",
)
@click.option(
    "--dest",
    type=options.PATH,
    metavar="FOLDER",
    help="Where to write. Default: from the settings, else acts-mirror.",
)
@click.option(
    "--all/--acts-only",
    "whole_folder",
    default=None,
    help="Take every file of the folder, or only the ACTS files. An update keeps the choice.",
)
@options.flag("--strict", help="Refuse a revision with lint errors (exit 1).")
@options.flag("--force", help="Overwrite local edits, and files that are in the way.")
@options.flag("--dry-run", help="Write nothing; show what would change.")
def command(
    repo: str | None, path: str | None, dest: Path | None, strict: bool, **given: Any
) -> None:
    """Copy a corpus byte for byte from a commit, with provenance.

    The files come from git's objects, never from a working tree. Beside them go provenance.json,
    PROVENANCE.md and a .gitattributes. Run it again to update: the folder is swapped whole, and
    files of your own in it are kept.

    \b
    Examples:
      acts-tool mirror --repo https://github.com/a2aproject/A2A --rev dbcabfba
      acts-tool mirror --rev main
    """
    from acts_tool.cli.diagnostics import print_diagnostics
    from acts_tool.publish.mirror import update

    skip_garbage_collection()
    settings = find_settings()
    wanted = update.MirrorOptions(
        repo=repo or update.configured_source(settings),
        path=path or settings.mirror.get("path"),
        dest=update.destination(dest, settings),
        **given,
    )
    name, dry_run = Disk().display(wanted.dest), wanted.dry_run
    if update.restore(wanted):
        notice(f"Restored {name}, which an interrupted run had moved aside.")
    mirror = update.prepare(wanted, show_progress)
    errors = plural(len(mirror.errors), "lint error")
    if strict and mirror.errors:
        print_diagnostics(mirror.errors)
        notice(f"Not mirrored: {mirror.record['commit'][:8]} has {errors}, and `--strict` is on.")
        raise SystemExit(1)
    done = update.install(wanted, mirror)
    _print_update(name, mirror.record, done, dry_run)
    for file in mirror.left_out:
        notice(f"note: left out the source's {file}, which would clash with the mirror's own")
    for file, what in done.overwritten.items():
        notice(f"warning: {'would overwrite' if dry_run else 'overwrote'} {file}: {what}")
    for file in done.extra_files:
        notice(f"warning: kept {file}, which is no part of the mirror; `verify` calls it extra")
    if mirror.errors and dry_run:
        notice(f"warning: it would be mirrored as it is, with {errors}")
    elif mirror.errors:
        notice(f"warning: mirrored as it is, with {errors}; see them with `acts-tool lint {name}`")


def show_progress(what: str, done: int, total: int) -> None:
    """Print a line for each fetch, and on a terminal a running count below it."""
    if not total:
        notice(f"Fetching {what}")
    elif sys.stderr.isatty():
        count = f"  {done * 100 // total}% of {plural(total, 'object')}" if done < total else ""
        click.echo(f"\r{count:40}\r", nl=False, err=True)


def print_origin(record: Json) -> None:
    """Print a mirror's source, commit, size and digest."""
    ref = f" ({record['ref']})" if record["ref"] else ""
    facts = {
        "source": f"{record['source']}, {record['path']}",
        "commit": f"{record['commit']}{ref}, {record['commit_date'][:10]}",
        "corpus": contents(record),
        "digest": record["digest"],
    }
    for label, fact in facts.items():
        click.echo(f"  {styled(label, dim=True)}  {one_line(fact)}")


def print_change(change: "FileChanges") -> None:
    """Print the files that an update changes, and what that does to the tests."""
    for name, kind in change.files.items():
        click.echo(f"  {styled(f'{kind:7}', fg=_COLOURS[kind])}  {styled(name)}")
    if change.summary:
        click.echo(("\n" if change.files else "") + styled("\n".join(change.summary)))


def _print_update(name: str, record: Json, update: "Update", dry_run: bool) -> None:
    new, old = record["commit"][:8], update.previous and update.previous["commit"][:8]
    if not update.is_needed:
        headline = f"{name} is up to date at {new}"
    elif old and old != new:
        headline = f"{'Would update' if dry_run else 'Updated'} {name} from {old} to {new}"
    else:
        headline = f"{'Would mirror' if dry_run else 'Mirrored'} {new} into {name}"
    echo(headline, bold=True)
    print_origin(record)
    if update.change.files:
        click.echo()
        print_change(update.change)
    elif update.previous and update.is_needed:
        click.echo(f"\nNo file of the corpus {'would change' if dry_run else 'changed'}.")
