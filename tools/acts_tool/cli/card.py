"""`acts-tool card`."""

import sys

import click

from acts_tool.cli import options
from acts_tool.cli.connection import Connection, connection_options, url_from
from acts_tool.cli.console import notice, print_json, styled
from acts_tool.cli.inputs import STDIN, open_inputs
from acts_tool.core.errors import ToolError
from acts_tool.core.source import MAX_BYTES
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.core.values import Json
from acts_tool.core.wording import one_line, plural
from acts_tool.resources import CORPUS

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}


@click.command("card")
@click.argument("name", metavar="FILE|URL", required=False)
@click.argument("path", required=False)
@options.flag("--migrate", help="Print a card of A2A 0.x as one of 1.0.")
@options.jwks
@options.flag("--assume-scripted", hidden=True, expose_value=False)  # has no effect
@connection_options
@options.formats("text", "json", help="JSON also names each skipped test.")
def command(
    name: str | None,
    path: str | None,
    migrate: bool,
    jwks: str | None,
    connection: Connection,
    output: str,
) -> None:
    """Check or migrate an Agent Card, and count the tests that apply.

    URL is the agent's or the card's, and needs acts-tool[run]; only the card is fetched. PATH is
    a corpus; by default, the one in the package. The exit code is 1 if the card has errors.
    """
    from acts_tool.language.load import load
    from acts_tool.live.check.card import old, report

    if connection.env and not path:  # the only argument is then the corpus
        name, path = None, name
    name = url_from(name, connection.env)
    if migrate and (path or jwks):
        raise click.UsageError("`--migrate` takes neither a corpus nor `--jwks`")
    verify = report.verifier_from(jwks)
    if name.lower().startswith(("http://", "https://")):
        client = connection._replace(env=None).connect(name)  # `--env` has given the URL
        card = report.Card(client.card, url=name, masked=client.access.masked_whole)
    else:
        card = report.parse_card(_read(name), name)
    if migrate:
        text, lists = report.migration_report(card)
        click.echo(text)
        for title, lines in lists.items():
            if lines:
                notice("\n  ".join([f"{title}:", *map(one_line, map(card.masked, lines))]))
        raise SystemExit(1 if lists["To fix"] else 0)
    source, paths, _ = open_inputs([path or str(CORPUS)])
    tests = load(source, paths).tests
    if not tests:
        raise ToolError(f"found no test in {path}; `acts-tool lint` says more")
    found = report.card_report(card, verify, tests)
    if output == "json":
        print_json(found)
    else:
        _print_report(card.masked(name), found)
    if old.has_old_form(card.data):
        notice("This card has the form of A2A 0.x; `--migrate` prints it as one of 1.0.")
    if found["summary"]["errors"]:
        raise SystemExit(1)


def _read(name: str) -> bytes:
    path = absolute(name)
    source = Disk({path: sys.stdin.buffer.read(MAX_BYTES + 1)} if name == STDIN else {})
    if not source.is_file(path):
        raise ToolError(f"{name}: no such file; a URL starts with http:// or https://")
    try:
        return source.read(path)
    except OSError as error:
        raise ToolError(f"cannot read {name}: {error.strerror}") from None


def _print_report(name: str, report: Json) -> None:
    for finding in report["findings"]:
        severity = finding["severity"]
        place = f"{name}:{finding['line']}" if finding["line"] else name
        within = f" ({finding['path']})" if finding["path"] else ""
        label = styled(f"{severity}[{finding['rule']}]", fg=_COLOURS[severity], bold=True)
        click.echo(f"{label}: {one_line(finding['message'])}\n  --> {one_line(place + within)}")
        click.echo(f"  = help: {one_line(finding['help'])}\n" if finding["help"] else "")
    summary, tests = report["summary"], report["tests"]
    counts = f"{plural(summary['errors'], 'error')} and {plural(summary['warnings'], 'warning')}"
    click.echo(f"The card has {counts}, by the model of A2A {report['version']}.")
    bindings = ", ".join(f"{count} on {binding}" for binding, count in tests["by_binding"].items())
    applying = f"{tests['apply']} of {plural(tests['total'], 'test')} apply to it"
    click.echo(f"{applying}: {bindings}." if bindings else f"{applying}.")
    if tests["need_script"]:
        click.echo(f"Of those, {tests['need_script']} need an agent with the `tck-` behaviours.")
    if tests["skipped"]:
        click.echo("Would be skipped:")
    for group in tests["skipped"]:
        click.echo(f"{len(group['tests']):5}  {one_line(group['reason'])}")
