"""`acts-tool list`."""

import re
from typing import Any

import click

from acts_tool.cli import options
from acts_tool.cli.console import notice, print_json, styled
from acts_tool.cli.inputs import open_cache, open_corpus
from acts_tool.core.wording import one_line, plural
from acts_tool.protocol.operations import LIVE_OPERATION, OPERATIONS, TRANSPORTS

_WIDEST_ID = 40


def _version(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text is not None and not re.fullmatch(r"[0-9]{1,9}\.[0-9]{1,9}", text):
        raise click.BadParameter("write Major.Minor, as 1.0")
    return text


@click.command("list")
@click.argument("path", required=False)
@options.rev
@click.option("--text", metavar="WORDS", help="Words that must all occur somewhere in the test.")
@options.ids
@options.levels(help="How strongly A2A demands it.")
@options.transports("--binding", help="A binding that it runs on.")
@options.repeatable(
    "--operation",
    "operations",
    metavar="NAME",
    type=click.Choice([*OPERATIONS, LIVE_OPERATION]),
    help="An operation that it calls, such as cancel_task.",
)
@options.tags(help="A tag of its own or its suite's.")
@options.repeatable(
    "--behavior",
    "--behaviour",
    "behaviors",
    metavar="NAME",
    help="A behaviour that it needs, such as tck-cancel.",
)
@options.repeatable(
    "--capability",
    "capabilities",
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
@options.formats("text", "json", help="One test a line, or JSON.")
@options.no_cache
def command(
    path: str | None, rev: str | None, output: str, text: str | None, no_cache: bool, **wanted: Any
) -> None:
    """List the tests of a corpus, or those that suit some filters.

    A test must suit every filter. Repeat a filter to accept any of several values.
    """
    from acts_tool.language.filters import Filter
    from acts_tool.publish.catalogue.lookup import Corpus, list_tests

    corpus = Corpus(*open_corpus(path, rev), open_cache(no_cache), hides_location=False)
    for file, why in corpus.failures.items():
        notice(f"{file.name} is broken, and its tests cannot be listed: {why}")
    tests = list_tests(corpus, Filter(**wanted), text)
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
    total = len(corpus.tests)
    notice((f"{len(tests)} of " if len(tests) < total else "") + plural(total, "test"))
