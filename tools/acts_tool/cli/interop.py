"""`acts-tool interop`."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from acts_tool.cli.check import label
from acts_tool.cli.connection import (
    agent_from,
    agent_options,
    report_option,
    url_from,
    webhook_options,
)
from acts_tool.cli.console import format_option, notice, print_json, styled
from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import write_file
from acts_tool.core.values import Json
from acts_tool.core.wording import one_line
from acts_tool.live.interop.edges import MODES, chosen_edges
from acts_tool.protocol.operations import TRANSPORTS

if TYPE_CHECKING:
    from acts_tool.live.agent.server import AgentSetup
    from acts_tool.live.interop.engine import InteropRun, RunningAgent

_REFERENCE = "reference"
_DEFAULT_AGENTS = (f"alice={_REFERENCE}", f"bob={_REFERENCE}")
_COLOURS = {"pass": "green", "fail": "red", "skip": "cyan"}


@click.command("interop")
@click.argument("agents", nargs=-1, metavar="[NAME=URL]...")
@click.option(
    "--edge",
    "pairs",
    multiple=True,
    metavar="FROM:TO",
    help="A caller and its callee; `*` is any agent. By default, every pair, both ways.",
)
@click.option(
    "--transport",
    "--binding",
    "bindings",
    multiple=True,
    type=click.Choice(TRANSPORTS, case_sensitive=False),
    help="A binding to try. By default, each.",
)
@click.option(
    "--mode",
    "modes",
    multiple=True,
    type=click.Choice(MODES, case_sensitive=False),
    help="A way to call. By default, each.",
)
@agent_options
@webhook_options
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, 256),
    default=36,
    show_default=True,
    metavar="N",
    help="The most instructions to have under way at a time.",
)
@report_option(help="Write the JSON to a file. `-` is standard output.")
@format_option("text", "json", "markdown", help="Each has the whole matrix.")
@click.option("-v", "--verbose", is_flag=True, help="Show the agents talk, hop by hop.")
def command(
    agents: tuple[str, ...],
    pairs: tuple[str, ...],
    bindings: tuple[str, ...],
    modes: tuple[str, ...],
    timeout: float,
    webhook_listen: str | None,
    webhook_url: str | None,
    jobs: int,
    report: str | None,
    output: str,
    verbose: bool,
    env: str | None,
    **given: Any,
) -> None:
    """See whether agents on different SDKs can call each other.

    Each agent must follow the instructions of the A2A Integration Testing Kit (ITK).
    NAME=reference starts one of ours, and no arguments start two. Needs acts-tool[run].

    \b
        acts-tool interop -v
        acts-tool interop mine=http://127.0.0.1:8000 ours=reference
        acts-tool interop a=reference b=reference:profile=reduced

    --token and --header go to every agent that is given by its URL. Our agents call with the TLS
    options too. Exit codes: 1 if an edge fails, 2 if all are skipped.
    """
    import asyncio

    from acts_tool.live.client.tls import Tls
    from acts_tool.live.interop.engine import try_edges
    from acts_tool.live.interop.report import as_markdown, report_of

    if webhook_url and not webhook_listen:
        raise click.UsageError("--webhook-url needs --webhook-listen")
    if report == "-":
        report, output = None, "json"
    if env:
        agents += (f"{env}={url_from(None, env)}",)
    setups = _agents_by_name(agents or _DEFAULT_AGENTS, given)
    edges = chosen_edges(list(setups), pairs, _among(TRANSPORTS, bindings), _among(MODES, modes))
    started = time.monotonic()
    run = asyncio.run(
        try_edges(
            setups,
            edges,
            notice,
            hosts=given["hosts"],
            tls=Tls(given["ca_cert"], given["client_cert"], given["client_key"]),
            timeout=timeout,
            jobs=jobs,
            webhook_listen=webhook_listen,
            webhook_url=webhook_url,
        )
    )
    document = report_of(run, time.monotonic() - started)
    for line in _hop_by_hop(run) if verbose else ():
        click.echo(line, err=output != "text")
    if output == "json":
        print_json(document)
    elif output == "markdown":
        click.echo(as_markdown(document))
    else:
        _print(document)
    if report:
        write_file(Path(report), (json.dumps(document, indent=2) + "\n").encode())
    if document["summary"]["fail"]:
        raise click.exceptions.Exit(1)
    if not document["summary"]["pass"]:
        raise ToolError("every edge was skipped")


def _among(known: tuple[str, ...], wanted: tuple[str, ...]) -> list[str]:
    return [name for name in known if name in wanted or not wanted]


def _agents_by_name(
    agents: tuple[str, ...], given: dict[str, Any]
) -> dict[str, "RunningAgent | AgentSetup"]:
    from acts_tool.live.agent.server import AgentSetup, check_names
    from acts_tool.live.interop.engine import RunningAgent

    written = [agent.partition("=") for agent in agents]
    if not all(place and "/" not in name for name, _, place in written):
        raise click.UsageError(f"write each agent as NAME=URL or NAME={_REFERENCE}")
    if len(written) < 2:
        raise click.UsageError(f"it takes two agents; `ours={_REFERENCE}` adds one of ours")
    check_names(name for name, _, _ in written)
    setups: dict[str, RunningAgent | AgentSetup] = {}
    for name, _, place in written:
        kind, _, settings = place.partition(":")
        try:
            if kind == _REFERENCE:
                setups[name] = AgentSetup(with_legacy=True).with_settings(settings)
            else:
                setups[name] = RunningAgent(*agent_from(place, env=None, **given))
        except ToolError as error:
            raise ToolError(f"{name}: {error}") from None
    return setups


def _hop_by_hop(run: "InteropRun") -> Iterator[str]:
    for chain in run.chains:
        first = chain.hops[0].edge
        yield styled(f"{first.mode} on {first.binding}, starting at {first.caller}", bold=True)
        for hop in chain.hops:
            evidence = ", ".join(hop.evidence) or "none"
            yield f"  {hop.edge.caller} -> {hop.edge.callee}  (evidence: {evidence})"
            yield from (styled(f"      {run.masked(line)}", dim=True) for line in hop.wire_log)
        if chain.error:
            yield f"  {label('fail')}  {one_line(run.masked(chain.error))}"
        yield ""


def _print(report: Json) -> None:
    from acts_tool.live.interop.report import (
        agent_table,
        heading_of,
        matrix,
        message_groups,
        summary_line,
    )

    _print_table(agent_table(report))
    _print_table(matrix(report))
    for group in message_groups(report):
        heading = styled(heading_of(group), fg=_COLOURS[group.result], bold=True)
        click.echo(f"{heading}  {one_line(group.message)}")
        click.echo("".join(f"      {place}\n" for place in group.places))
    click.echo(summary_line(report))


def _print_table(rows: list[list[str]]) -> None:
    rows = [list(map(one_line, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            styled(cell, fg=_COLOURS.get(cell), bold=row is rows[0]) + " " * (width - len(cell))
            for cell, width in zip(row, widths, strict=True)
        )
        click.echo("  ".join(cells).rstrip())
    click.echo()
