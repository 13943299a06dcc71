"""`acts-tool verify`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from acts_tool.cli import options
from acts_tool.cli.console import echo, notice, print_json, styled
from acts_tool.cli.mirror import print_change, print_origin, show_progress
from acts_tool.core.settings import find_settings
from acts_tool.core.source.disk import absolute
from acts_tool.core.wording import plural

if TYPE_CHECKING:
    from acts_tool.publish.mirror.verify import Verification


@click.command("verify")
@click.argument("folder", metavar="[DIR]", required=False, type=options.PATH)
@click.option(
    "--repo",
    metavar="PATH|URL",
    help="Check against the commit in this repository too, and say whether the ref has moved.",
)
@options.formats("text", "json", help="How to print the result.")
def command(folder: Path | None, repo: str | None, output: str) -> None:
    """Check that a mirror still holds its commit's bytes.

    Names each changed, missing and extra ACTS file, and exits with 1 if there is one. DIR defaults
    to the folder that `mirror` writes. It works offline, from provenance.json. With --repo it
    trusts only the commit, and also checks a folder that has just a PROVENANCE.md with a line
    `owner/repo @ SHA`. A moved ref is no failure.
    """
    from acts_tool.publish.mirror.update import default_folder
    from acts_tool.publish.mirror.verify import Verification

    path = absolute(folder or default_folder(find_settings()))
    verification = Verification(path, repo, show_progress)
    if output == "json":
        print_json(verification.as_json())
    else:
        _print_verification(str(folder or verification.folder.name), verification, repo)
    raise SystemExit(1 if verification.problems else 0)


def _print_verification(name: str, verification: "Verification", repo: str | None) -> None:
    from acts_tool.publish.mirror.update import restore_command

    standard = "the commit" if repo else "its provenance"
    record, problems, drift = verification.record, verification.problems, verification.drift
    if problems:
        headline = f"{name} departs from {standard} in {plural(len(problems), 'file')}"
        echo(headline, fg="red", bold=True)
        for kind, path, detail in problems:
            line = f"{path}: {detail}" if detail else path
            click.echo(f"  {styled(f'{kind:7}', fg='red')}  {styled(line)}")
        if restore := restore_command(verification, name, repo):
            echo(f"To restore the files: {restore}")
        if any(problem.kind == "extra" for problem in problems):
            click.echo("A runner may load an extra file: move it out of the mirror.")
    else:
        echo(f"{name} matches {standard}", fg="green", bold=True)
        print_origin(record)
    if (checked_in := verification.checked_in) and checked_in != record["source"]:
        notice(f"note: checked in {checked_in}; the recorded source is {record['source']}")
    if drift and drift.commit is None:
        echo(f"\n{drift.ref} is no longer in that repository.")
    elif drift and drift.commit == record["commit"]:
        echo(f"\n{drift.ref} has not moved.")
    elif drift:
        is_same = not drift.change.files and not drift.change.summary
        effect = "No file of the corpus would change." if is_same else "An update would bring:"
        echo(f"\n{drift.ref} has moved to {drift.commit}. {effect}")
        print_change(drift.change)
