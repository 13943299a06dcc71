"""`acts-tool check`."""

import asyncio
from typing import TYPE_CHECKING, Any

import click

from acts_tool.cli.card import jwks_option, keys_from
from acts_tool.cli.connection import agent_from, agent_options
from acts_tool.cli.console import format_option, print_json, styled
from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.core.values import Json
from acts_tool.core.wording import listed, one_line, plural
from acts_tool.protocol.operations import TRANSPORTS

if TYPE_CHECKING:
    from acts_tool.live.check.extensions import ExtensionOptions

_COLOURS = {"pass": "green", "fail": "red", "warn": "yellow", "skip": "cyan"}
_INDENT = " " * 6
_MOST_LINES, _MOST_COLUMNS = 10, 500

extension_option = click.option(
    "--extension", "uris", multiple=True, metavar="URI", help="An extension to activate."
)


@click.command("check")
@click.argument("url", required=False)
@click.option(
    "--message", "text", default="Hello", show_default=True, help="What to say to the agent."
)
@click.option(
    "--transport",
    "transports",
    multiple=True,
    type=click.Choice(TRANSPORTS, case_sensitive=False),
    help="A binding to check; by default, each that the card offers.",
)
@extension_option
@click.option("--a2ui", is_flag=True, help="Fail unless a reply holds valid A2UI.")
@click.option(
    "--a2ui-catalog", "catalogs", multiple=True, metavar="FILE", help="A catalog of your own."
)
@click.option(
    "--schema",
    "schemas",
    multiple=True,
    metavar="MIME=FILE",
    help="Hold the data parts of a media type to a JSON Schema.",
)
@jwks_option
@agent_options
@format_option("text", "json", help="JSON has each exchange with its headers.")
def command(
    url: str | None,
    text: str,
    transports: tuple[str, ...],
    uris: tuple[str, ...],
    a2ui: bool,
    catalogs: tuple[str, ...],
    schemas: tuple[str, ...],
    jwks: str | None,
    output: str,
    timeout: float,
    **given: Any,
) -> None:
    """Check any agent: its card, a round trip, and its refusals.

    URL is the agent's or its card's. The agent needs no script, and works on two messages for
    each binding. The exit code is 1 if a check fails, and 2 if there is no verdict.
    """
    from acts_tool.live.check.agent import check_agent

    wanted, keys = _wanted(uris, a2ui, catalogs, schemas), keys_from(jwks)
    url, access = agent_from(url, **given)
    verdict = asyncio.run(check_agent(url, access, timeout, text, transports, wanted, keys))
    report = verdict.as_json()
    if output == "json":
        print_json(report)
    else:
        _print(report)
    if report["summary"]["fail"]:
        raise click.exceptions.Exit(1)
    if verdict.incomplete:
        raise ToolError(f"there is no verdict: {verdict.incomplete}")


def _wanted(
    uris: tuple[str, ...], a2ui: bool, catalogs: tuple[str, ...], schemas: tuple[str, ...]
) -> "ExtensionOptions":
    from acts_tool.core.schemas import read_json
    from acts_tool.live.check.data_schema import DataSchema
    from acts_tool.live.check.extensions import NEEDS_A2UI, ExtensionOptions, has_a2ui_core

    if (a2ui or catalogs) and not has_a2ui_core():
        raise ToolError(f'{NEEDS_A2UI}; in a clone of acts-tool, run: pip install ".[a2ui]"')
    own_catalogs, own_schemas = [], []
    for name in catalogs:
        from acts_tool.live.check.a2ui_catalogs import load_catalog

        own_catalogs.append(load_catalog(read_json(Disk(), absolute(name)), name))
    for pair in schemas:
        media_type, _, name = pair.partition("=")
        if "/" not in media_type or not name:
            raise click.BadParameter("write it as MIME=FILE", param_hint="--schema")
        own_schemas.append(DataSchema(media_type, read_json(Disk(), absolute(name)), name))
    return ExtensionOptions(uris, a2ui, tuple(own_catalogs), tuple(own_schemas))


def label(result: str) -> str:
    return styled(result.upper(), fg=_COLOURS[result], bold=True)


def source_of(check: Json) -> list[str]:
    """Where a fault is, and what it breaks."""
    broken = check["requirement"] and f"{check['requirement']} (A2A {check['section']})"
    return list(filter(None, [check["path"] and f"at {check['path']}", broken]))


def _print(report: Json) -> None:
    checks, shown = report["checks"], []
    everywhere = [name for name in TRANSPORTS if any(name in c["bindings"] for c in checks)]
    width = max(len(check["name"]) for check in checks)
    for check in checks:
        is_partial = 0 < len(check["bindings"]) < len(everywhere)
        where = f"on {listed(check['bindings'])}: " if is_partial else ""
        words = one_line(where + check["message"])
        click.echo(f"{label(check['result'])}  {check['name']:{width}}  {words}")
        also = [f"also in {listed(check['also_in'])}"] if check["also_in"] else []
        if details := source_of(check) + also:
            click.echo(_INDENT + one_line("; ".join(details)))
        if check["result"] == "fail" and check["exchange"]:
            is_new = check["exchange"] not in shown
            shown.append(check["exchange"])
            for line in _excerpt(check["exchange"]) if is_new else ["(the same exchange as above)"]:
                click.echo(_INDENT + styled(line, dim=True))
    counts = report["summary"]
    tally = f"{counts['pass']} passed, {counts['fail']} failed, "
    tally += f"{plural(counts['warn'], 'warning')}, {counts['skip']} skipped"
    click.echo(f"\n{tally}, on {listed(everywhere) or 'the card alone'}.", nl=False)
    click.echo(f" The agent took {plural(report['messages_sent'], 'message')}.")
    if len(checks) < sum(counts.values()):
        click.echo(f"Only {len(checks)} of them are listed.")


def _excerpt(lines: list[str]) -> list[str]:
    """Without the headers that say nothing of A2A."""

    def is_telling(line: str) -> bool:
        name, colon, _ = line[2:].partition(": ")
        is_header = colon and name.replace("-", "").isalnum() and name != "data"
        return not is_header or name.lower().startswith(("a2a-", "www-", "content-type"))

    kept = [one_line(line) for line in lines if is_telling(line)]
    kept = [line[:_MOST_COLUMNS] + "…" * (len(line) > _MOST_COLUMNS) for line in kept]
    return kept[:_MOST_LINES] + ["… `--format json` has more"] * (len(kept) > _MOST_LINES)
