"""The report of a traversal. It is no ACTS report, and its totals are of edges, not tests."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from acts_tool import __version__
from acts_tool.core import markdown
from acts_tool.core.values import Json
from acts_tool.live.interop.session import Traversal

RESULTS = ("pass", "fail", "skip")


def report_of(traversal: Traversal, seconds: float) -> Json:
    def masked(text: Json) -> str | None:
        return traversal.masked(text) if isinstance(text, str) else None

    counts: Counter[str] = Counter(outcome.result for outcome in traversal.results.values())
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
                "url": agent.url,
                "bindings": {key: sorted(versions) for key, versions in agent.versions.items()},
            }
            for agent in traversal.agents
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
            for edge, outcome in traversal.results.items()
        ],
        "circuits": [
            {
                "binding": hops[0].edge.binding,
                "mode": hops[0].edge.mode,
                "hops": [[hop.edge.caller, hop.edge.callee] for hop in hops],
                "error": masked(circuit.error),
                "fails_only_whole": bool(circuit.error)
                and all(traversal.results[hop.edge].result == "pass" for hop in hops),
            }
            for circuit in traversal.circuits
            if len(hops := circuit.hops) > 1
        ],
        "summary": {result: counts[result] for result in RESULTS},
    }


def matrix(report: Json) -> list[list[str]]:
    """A heading, then a row for each pair and binding, with a column for each mode."""
    rows: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for edge in report["edges"]:
        rows[edge["from"], edge["to"], edge["binding"]].append(edge["result"])
    modes = dict.fromkeys(edge["mode"] for edge in report["edges"])
    return [["from", "to", "binding", *modes], *([*key, *cells] for key, cells in rows.items())]


class Cause(NamedTuple):
    result: str
    message: str
    places: list[str]
    """Such as `a -> b on grpc: send, stream`."""


def causes(report: Json) -> Iterator[Cause]:
    """Each message once, with the edges that have it: failures, then skips, then notes."""
    for result in ("fail", "skip", "pass"):
        groups: dict[str, list[Json]] = defaultdict(list)
        for edge in report["edges"]:
            if edge["result"] == result and edge["message"]:
                groups[edge["message"]].append(edge)
        for message, edges in groups.items():
            yield Cause(result, message, _places(edges))
    for circuit in report["circuits"]:
        if circuit["fails_only_whole"]:
            message = f"each edge passes alone, but their circuit failed: {circuit['error']}"
            yield Cause("pass", message, [f"on {circuit['binding']}: {circuit['mode']}"])


def _places(edges: list[Json]) -> list[str]:
    modes, bindings = defaultdict(list), defaultdict(list)
    for edge in edges:
        modes[f"{edge['from']} -> {edge['to']}", edge["binding"]].append(edge["mode"])
    for (pair, binding), names in modes.items():
        bindings[pair, ", ".join(names)].append(binding)
    return [f"{pair} on {', '.join(names)}: {how}" for (pair, how), names in bindings.items()]


def heading_of(cause: Cause) -> str:
    return "NOTE" if cause.result == "pass" else cause.result.upper()


def tally(report: Json) -> str:
    counts = report["summary"]
    return (
        f"Edges: {counts['pass']} passed, {counts['fail']} failed, {counts['skip']} skipped, in "
        f"{report['seconds']} s. This shows who can talk to whom; it is no test of conformance."
    )


def roster(report: Json) -> list[list[str]]:
    keys = ("name", "card_name", "version", "url")
    rows = [[agent[key] or "?" for key in keys] for agent in report["agents"]]
    return [["agent", "card", "version", "URL"], *rows]


def as_markdown(report: Json) -> str:
    def result(cell: str) -> str:
        return "**fail**" if cell == "fail" else markdown.text(cell)

    lines = ["## A2A interoperability", "", tally(report), ""]
    lines += [*_table(roster(report), markdown.code), "", *_table(matrix(report), result), ""]
    for cause in causes(report):
        lines.append(f"- **{heading_of(cause)}** {markdown.text(cause.message)}")
        lines += [f"  - {markdown.code(place)}" for place in cause.places]
    return "\n".join(lines).rstrip()


def _table(rows: list[list[str]], cell: Callable[[str], str]) -> list[str]:
    heading, *body = rows
    cells = [heading, ["---"] * len(heading), *(list(map(cell, row)) for row in body)]
    return [f"| {' | '.join(row)} |" for row in cells]
