"""`acts-tool list`."""

import re
from typing import Any

import click

from acts_tool.cli.console import format_option, notice, print_json, styled
from acts_tool.cli.inputs import (
    no_cache_option,
    open_cache,
    open_corpus,
    rev_option,
    skip_garbage_collection,
)
from acts_tool.core.wording import one_line, plural
from acts_tool.language.vocabulary import LEVELS
from acts_tool.protocol.operations import LIVE_OPERATION, OPERATIONS, TRANSPORTS

_WIDEST_ID = 40


def _version(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text is not None and not re.fullmatch(r"[0-9]{1,9}\.[0-9]{1,9}", text):
        raise click.BadParameter("write Major.Minor, as 1.0")
    return text


@click.command("list")
@click.argument("path", required=False)
@rev_option
@click.option("--text", metavar="WORDS", help="Words that must all occur somewhere in the test.")
@click.option("--id", "ids", multiple=True, metavar="ID", help="An id, or a pattern: 'CORE-*'.")
@click.option(
    "--level",
    "levels",
    multiple=True,
    type=click.Choice(LEVELS, case_sensitive=False),
    help="How strongly A2A demands it.",
)
@click.option(
    "--transport",
    "--binding",
    "transports",
    multiple=True,
    type=click.Choice(TRANSPORTS, case_sensitive=False),
    help="A binding that it runs on.",
)
@click.option(
    "--operation",
    "operations",
    multiple=True,
    metavar="NAME",
    type=click.Choice([*OPERATIONS, LIVE_OPERATION]),
    help="An operation that it calls, such as cancel_task.",
)
@click.option(
    "--tag", "tags", multiple=True, metavar="TAG", help="A tag of its own or its suite's."
)
@click.option(
    "--behavior",
    "--behaviour",
    "behaviors",
    multiple=True,
    metavar="NAME",
    help="A behaviour that it needs, such as tck-cancel.",
)
@click.option(
    "--capability",
    "capabilities",
    multiple=True,
    metavar="NAME",
    help="A precondition on the card, such as streaming or streaming=false.",
)
@click.option(
    "--spec-version",
    "version",
    metavar="X.Y",
    callback=_version,
    help="A version of A2A within its bounds.",
)
@format_option("text", "json", help="One test a line, or JSON.")
@no_cache_option
def command(
    path: str | None, rev: str | None, output: str, text: str | None, no_cache: bool, **wanted: Any
) -> None:
    """List the tests of a corpus, or those that suit some filters.

    A test must suit every filter. Repeat a filter to accept any of several values.
    """
    from acts_tool.analysis.lint import Options
    from acts_tool.language.filters import Filter
    from acts_tool.publish.catalogue.lookup import all_tests, failure, list_tests, read_corpus

    skip_garbage_collection()
    source, paths, settings = open_corpus(path, rev)
    selection = read_corpus(source, paths[0], open_cache(no_cache))
    for file in selection.files:
        if why := failure(file):
            notice(f"{file.name} is broken, and its tests cannot be listed: {why}")
    tests = list_tests(selection, Filter(**wanted), text or "", Options.from_settings(settings))
    if output == "json":
        print_json({"format": 1, "tests": tests})
        return
    width = min(max(len(test["id"]) for test in tests), _WIDEST_ID)
    for test in tests:
        is_all = len(test["transports"]) == len(TRANSPORTS)
        bindings = "all" if is_all else ",".join(test["transports"]) or "none"
        name = styled(f"{one_line(test['id']) or '(no id)':{width}}", bold=True)
        mark = styled("(broken) ", fg="red") if test["broken"] else ""
        click.echo(f"{name}  {test['level']:6}  {bindings:12}  {mark}{one_line(test['name'])}")
    total = len(all_tests(selection))
    notice((f"{len(tests)} of " if len(tests) < total else "") + plural(total, "test"))
