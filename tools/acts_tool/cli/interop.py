"""`acts-tool interop`, and its report as text and as Markdown."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from acts_tool.cli import options
from acts_tool.cli.connection import Connection, connection_options, url_from
from acts_tool.cli.console import notice, print_json, styled
from acts_tool.cli.outputs import STDOUT, report_option, write_report
from acts_tool.core import markdown
from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json, grouped
from acts_tool.core.wording import one_line
from acts_tool.live.interop.edges import MODES, chosen_edges
from acts_tool.protocol.operations import TRANSPORTS

if TYPE_CHECKING:
    from acts_tool.live.agent.server import AgentSetup
    from acts_tool.live.interop.engine import Interop
    from acts_tool.live.interop.participant import Participant

_REFERENCE = "reference"
_DEFAULT_AGENTS = (f"alice={_REFERENCE}", f"bob={_REFERENCE}")
_COLOURS = {"pass": "green", "fail": "red", "skip": "cyan"}
_LABELS = {"fail": "FAIL", "skip": "SKIP", "pass": "NOTE"}
"""What stands before a message, by its edge's result."""


@click.command("interop")
@click.argument("agents", nargs=-1, metavar="[NAME=URL]...")
@options.repeatable(
    "--edge",
    "pairs",
    metavar="FROM:TO",
    help="A caller and its callee; `*` is any agent. By default, every pair, both ways.",
)
@options.transports("--binding", help="A binding to try. By default, each.")
@options.repeatable(
    "--mode", "modes", type=options.any_case(MODES), help="A way to call. By default, each."
)
@connection_options
@options.webhook_listen
@options.webhook_url
@options.jobs(
    type=click.IntRange(1, 256),
    default=36,
    help="The most instructions to have under way at a time.",
)
@report_option(help="Write the JSON to a file. `-` is standard output.")
@options.formats("text", "json", "markdown", help="Each has the whole matrix.")
@options.verbose(help="Show the agents talk, hop by hop.")
def command(
    agents: tuple[str, ...],
    pairs: tuple[str, ...],
    transports: tuple[str, ...],
    modes: tuple[str, ...],
    connection: Connection,
    webhook_listen: str | None,
    webhook_url: str | None,
    jobs: int,
    report: str | None,
    output: str,
    verbose: bool,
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
    from acts_tool.live.client.tls import Tls
    from acts_tool.live.interop.engine import Interop

    if webhook_url and not webhook_listen:
        raise click.UsageError("--webhook-url needs --webhook-listen")
    if report == STDOUT:
        report, output = None, "json"
    if env := connection.env:
        agents += (f"{env}={url_from(None, env)}",)
    setups = _agents_by_name(agents or _DEFAULT_AGENTS, connection._replace(env=None))
    bindings = tuple(name for name in TRANSPORTS if name in transports) or TRANSPORTS
    modes = tuple(name for name in MODES if name in modes) or MODES
    run = Interop(chosen_edges(list(setups), pairs, bindings, modes), connection.timeout, jobs)
    tls = Tls(connection.ca_cert, connection.client_cert, connection.client_key)
    webhook, started = (webhook_listen, webhook_url), time.monotonic()
    asyncio.run(run.start_and_try(setups, webhook, connection.hosts, tls, notice))
    document = run.report(time.monotonic() - started)
    for line in _hop_by_hop(run) if verbose else ():
        click.echo(line, err=output != "text")
    printers = {"json": print_json, "markdown": _print_markdown, "text": _print_text}
    printers[output](document)
    if report:
        write_report(Path(report), document)
    if document["summary"]["fail"]:
        raise SystemExit(1)
    if not document["summary"]["pass"]:
        raise ToolError("every edge was skipped")


def _agents_by_name(
    agents: tuple[str, ...], connection: Connection
) -> dict[str, "Participant | AgentSetup"]:
    from acts_tool.live.agent.server import AgentSetup, check_names
    from acts_tool.live.interop.participant import Participant

    written = [agent.partition("=") for agent in agents]
    if not all(place and "/" not in name for name, _, place in written):
        raise click.UsageError(f"write each agent as NAME=URL or NAME={_REFERENCE}")
    if len(written) < 2:
        raise click.UsageError(f"it takes two agents; `ours={_REFERENCE}` adds one of ours")
    check_names(name for name, _, _ in written)
    setups: dict[str, Participant | AgentSetup] = {}
    for name, _, place in written:
        kind, _, settings = place.partition(":")
        try:
            if kind == _REFERENCE:
                setups[name] = AgentSetup(with_legacy=True).with_settings(settings)
            else:
                setups[name] = Participant(name, *connection.resolve(place))
        except ToolError as error:
            raise ToolError(f"{name}: {error}") from None
    return setups


def _hop_by_hop(run: "Interop") -> Iterator[str]:
    for chain in run.chains:
        first = chain.hops[0].edge
        yield styled(f"{first.mode} on {first.binding}, starting at {first.caller}", bold=True)
        for hop in chain.hops:
            evidence = ", ".join(hop.evidence) or "none"
            yield f"  {hop.edge.caller} -> {hop.edge.callee}  (evidence: {evidence})"
            yield from (styled(f"      {run.masked(line)}", dim=True) for line in hop.wire_log)
        if chain.error:
            yield f"  {_label('fail')}  {one_line(run.masked(chain.error))}"
        yield ""


def _tables(report: Json) -> tuple[list[list[str]], list[list[str]]]:
    """Return the table of agents, and that of results with a column for each mode."""
    keys = ("name", "card_name", "version", "url")
    agents = [[agent[key] or "?" for key in keys] for agent in report["agents"]]
    modes = dict.fromkeys(edge["mode"] for edge in report["edges"])
    rows = grouped(report["edges"], lambda edge: (edge["from"], edge["to"], edge["binding"]))
    results = [[*key, *(edge["result"] for edge in edges)] for key, edges in rows.items()]
    agents.insert(0, ["agent", "card", "version", "URL"])
    return agents, [["from", "to", "binding", *modes], *results]


def _messages(report: Json) -> Iterator[tuple[str, str, list[str]]]:
    """Yield the result, the text and the edges of each distinct message. Failures come first."""
    for result in _LABELS:
        edges = (edge for edge in report["edges"] if edge["result"] == result and edge["message"])
        for message, alike in grouped(edges, lambda edge: edge["message"]).items():
            yield result, message, _places(alike)
    for chain in report["circuits"]:
        if chain["fails_only_whole"]:
            message = f"each edge passes alone, but their chain of calls failed: {chain['error']}"
            yield "pass", message, [f"on {chain['binding']}: {chain['mode']}"]


def _places(edges: list[Json]) -> list[str]:
    """Describe the edges in few lines, such as `a -> b on grpc: send, stream`."""
    modes, bindings = defaultdict(list), defaultdict(list)
    for edge in edges:
        modes[f"{edge['from']} -> {edge['to']}", edge["binding"]].append(edge["mode"])
    for (pair, binding), names in modes.items():
        bindings[pair, ", ".join(names)].append(binding)
    return [f"{pair} on {', '.join(names)}: {how}" for (pair, how), names in bindings.items()]


def _summary(report: Json) -> str:
    counts = report["summary"]
    return (
        f"Edges: {counts['pass']} passed, {counts['fail']} failed, {counts['skip']} skipped, in "
        f"{report['seconds']} s. This shows who can talk to whom; it is no test of conformance."
    )


def _print_markdown(report: Json) -> None:
    def result_cell(cell: str) -> str:
        return "**fail**" if cell == "fail" else markdown.text(cell)

    lines = ["## A2A interoperability", "", _summary(report), ""]
    for (head, *rows), escape in zip(_tables(report), (markdown.code, result_cell), strict=True):
        lines += [markdown.table(head, [list(map(escape, row)) for row in rows]), ""]
    for result, message, places in _messages(report):
        lines.append(f"- **{_LABELS[result]}** {markdown.text(message)}")
        lines += [f"  - {markdown.code(place)}" for place in places]
    click.echo("\n".join(lines).rstrip())


def _print_text(report: Json) -> None:
    for table in _tables(report):
        _print_table(table)
    for result, message, places in _messages(report):
        click.echo(f"{_label(result)}  {one_line(message)}")
        click.echo("".join(f"      {place}\n" for place in places))
    click.echo(_summary(report))


def _label(result: str) -> str:
    return styled(_LABELS[result], fg=_COLOURS[result], bold=True)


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
