"""`acts-tool new`."""

from pathlib import Path

import click

from acts_tool.cli import options
from acts_tool.cli.console import echo, notice
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.core.wording import one_line
from acts_tool.language.discover import find_corpus, is_acts_file
from acts_tool.language.vocabulary import LEVELS
from acts_tool.protocol.operations import OPERATIONS
from acts_tool.protocol.requirements import requirement_named


@click.command("new")
@click.argument("prefix", required=False)
@click.argument("path", metavar="[FILE]", required=False, type=options.PATH)
@click.option(
    "--operation",
    type=click.Choice(list(OPERATIONS)),
    metavar="NAME",
    help=f"The call to test: {', '.join(OPERATIONS)}.  [default: send_message]",
)
@click.option(
    "--requirement",
    metavar="ID",
    help="The requirement of A2A to test. `acts-tool coverage --uncovered` lists some.",
)
@click.option("--name", help="What the test shows, in a line.")
@click.option(
    "--level",
    type=click.Choice(LEVELS),
    help="[default: that of our corpus's test of the requirement, or must]",
)
@click.option("--file", type=options.PATH, help="Another way to give FILE.")
def command(
    prefix: str | None,
    path: Path | None,
    operation: str | None,
    requirement: str | None,
    name: str | None,
    level: str | None,
    file: Path | None,
) -> None:
    """Start a test, with the next free id and a working skeleton.

    PREFIX is an id without its number, such as CORE-SEND. The test goes to the end of FILE; a new
    file is added to its manifest. With no FILE, or with a folder, it goes to the file that has most
    tests with the prefix, or to a new one. With --requirement, PREFIX can be left out too.
    """
    from acts_tool.analysis.new import Outline, new_test

    about = requirement_named(requirement) if requirement is not None else None
    if about and prefix and not path and (is_acts_file(Path(prefix)) or Path(prefix).is_dir()):
        path, prefix = Path(prefix), None
    wanted = Outline(about, operation, name and one_line(name), level)
    given, disk, here = file or path, Disk(), Path.cwd()
    place = absolute(given) if given else find_corpus(disk, here, "FILE") or here
    added = new_test(prefix, wanted, place)
    echo(f"Added {added.test_id} to {disk.display(added.file)}.")
    if added.manifest:
        echo(f"Added the file to {disk.display(added.manifest)}.")
    if about and about.binds != "server":
        notice(f"{about.id} binds {about.whom}, and a test sees only what an agent does.")
    if wanted.is_unfinished:
        notice("Its steps do not check the requirement yet: see the TODO in its description.")
