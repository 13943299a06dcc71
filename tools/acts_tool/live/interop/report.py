"""Build the report of `acts-tool interop`. It is no ACTS report: it counts edges, not tests."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from acts_tool import __version__
from acts_tool.core import markdown
from acts_tool.core.values import Json
from acts_tool.live.interop.engine import InteropRun

RESULTS = ("pass", "fail", "skip")


def report_of(run: InteropRun, seconds: float) -> Json:
    """Return the report as JSON, with secrets masked."""

    def masked(text: Json) -> str | None:
        return run.masked(text) if isinstance(text, str) else None

    counts: Counter[str] = Counter(outcome.result for outcome in run.results.values())
    return {
        "format": 1,
        "kind": "interop",
        "runner": f"acts-tool {__version__}",
        "generated_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "seconds": round(seconds, 1),
        "agents": [
            {
                "name": agent.name,
                "card_name": masked(agent.card.get("name")),
                "version": masked(agent.card.get("version")),
                "url": masked(agent.url),
                "bindings": {key: sorted(versions) for key, versions in agent.versions.items()},
            }
            for agent in run.agents
        ],
        "edges": [
            {
                "from": edge.caller,
                "to": edge.callee,
                "binding": edge.binding,
                "mode": edge.mode,
                "result": outcome.result,
                "message": masked(outcome.message),
                "evidence": list(outcome.evidence),
            }
            for edge, outcome in run.results.items()
        ],
        "circuits": [
            {
                "binding": hops[0].edge.binding,
                "mode": hops[0].edge.mode,
                "hops": [[hop.edge.caller, hop.edge.callee] for hop in hops],
                "error": masked(chain.error),
                "fails_only_whole": bool(chain.error)
                and all(run.results[hop.edge].result == "pass" for hop in hops),
            }
            for chain in run.chains
            if len(hops := chain.hops) > 1
        ],
        "summary": {result: counts[result] for result in RESULTS},
    }


def matrix(report: Json) -> list[list[str]]:
    """Return the table of results: a row for each pair and binding, a column for each mode."""
    rows: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for edge in report["edges"]:
        rows[edge["from"], edge["to"], edge["binding"]].append(edge["result"])
    modes = dict.fromkeys(edge["mode"] for edge in report["edges"])
    return [["from", "to", "binding", *modes], *([*key, *cells] for key, cells in rows.items())]


class MessageGroup(NamedTuple):
    """One message, with the edges that have it."""

    result: str
    message: str
    places: list[str]
    """The edges, in words such as `a -> b on grpc: send, stream`."""


def message_groups(report: Json) -> Iterator[MessageGroup]:
    """Yield each message once, with its edges: failures, then skips, then notes."""
    for result in ("fail", "skip", "pass"):
        groups: dict[str, list[Json]] = defaultdict(list)
        for edge in report["edges"]:
            if edge["result"] == result and edge["message"]:
                groups[edge["message"]].append(edge)
        for message, edges in groups.items():
            yield MessageGroup(result, message, _places(edges))
    for chain in report["circuits"]:
        if chain["fails_only_whole"]:
            message = f"each edge passes alone, but their chain of calls failed: {chain['error']}"
            yield MessageGroup("pass", message, [f"on {chain['binding']}: {chain['mode']}"])


def _places(edges: list[Json]) -> list[str]:
    modes, bindings = defaultdict(list), defaultdict(list)
    for edge in edges:
        modes[f"{edge['from']} -> {edge['to']}", edge["binding"]].append(edge["mode"])
    for (pair, binding), names in modes.items():
        bindings[pair, ", ".join(names)].append(binding)
    return [f"{pair} on {', '.join(names)}: {how}" for (pair, how), names in bindings.items()]


def heading_of(group: MessageGroup) -> str:
    """Return the label of a group: FAIL, SKIP or NOTE."""
    return "NOTE" if group.result == "pass" else group.result.upper()


def summary_line(report: Json) -> str:
    """Return the closing line, with the number of edges that passed, failed and were skipped."""
    counts = report["summary"]
    return (
        f"Edges: {counts['pass']} passed, {counts['fail']} failed, {counts['skip']} skipped, in "
        f"{report['seconds']} s. This shows who can talk to whom; it is no test of conformance."
    )


def agent_table(report: Json) -> list[list[str]]:
    """Return the table of agents, with each one's name, card, version and URL."""
    keys = ("name", "card_name", "version", "url")
    rows = [[agent[key] or "?" for key in keys] for agent in report["agents"]]
    return [["agent", "card", "version", "URL"], *rows]


def as_markdown(report: Json) -> str:
    """Return the report as Markdown, for a pull request."""

    def result(cell: str) -> str:
        return "**fail**" if cell == "fail" else markdown.text(cell)

    lines = ["## A2A interoperability", "", summary_line(report), ""]
    lines += [*_table(agent_table(report), markdown.code), "", *_table(matrix(report), result), ""]
    for group in message_groups(report):
        lines.append(f"- **{heading_of(group)}** {markdown.text(group.message)}")
        lines += [f"  - {markdown.code(place)}" for place in group.places]
    return "\n".join(lines).rstrip()


def _table(rows: list[list[str]], cell: Callable[[str], str]) -> list[str]:
    heading, *body = rows
    cells = [heading, ["---"] * len(heading), *(list(map(cell, row)) for row in body)]
    return [f"| {' | '.join(row)} |" for row in cells]
