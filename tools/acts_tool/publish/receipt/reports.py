"""Read a report, and refuse one that is not ACTS or does not add up."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from acts_tool.core.errors import ToolError
from acts_tool.core.schemas import first_departure, read_json
from acts_tool.core.source.disk import Disk
from acts_tool.core.values import Json, child
from acts_tool.core.wording import code
from acts_tool.language.model import Test
from acts_tool.language.vocabulary import LEVELS, RESULT_COUNTS

_MOST_NAMED = 5


class Report(NamedTuple):
    name: str
    data: Json

    @property
    def results(self) -> list[Json]:
        return [result for suite in self.data["suites"] for result in suite["tests"]]

    @property
    def version(self) -> str:
        """Major.Minor."""
        return ".".join(self.data["spec_version"].split(".")[:2])

    def says(self, key: str) -> str | None:
        return (self.data.get("environment") or {}).get(key, "").strip() or None


def read_report(path: Path) -> Report:
    report = Report(Disk().display(path), read_json(Disk(), path))
    if child(report.data, "kind") == "interop":
        raise ToolError(
            f"{report.name} is a report of `acts-tool interop`, not an ACTS report: it shows who "
            "can talk to whom, and says nothing about an ACTS corpus"
        )
    if not isinstance(report.data, dict) or "acts_version" not in report.data:
        raise ToolError(
            f"{report.name} is not an ACTS report: it has no `acts_version`. Other results, such "
            "as those of an interoperability run, say nothing about an ACTS corpus"
        )
    if departure := first_departure(report.data, "report"):
        raise ToolError(f"{report.name} is not a valid ACTS report: {departure}")
    results, summary = report.results, report.data["summary"]
    if not results:
        raise ToolError(f"{report.name} holds no result")
    counted, places = totals(results), [("summary", summary, tally(results))]
    for level in LEVELS:
        place = f"summary.by_level.{level}"
        places.append((place, summary["by_level"][level], counted["by_level"][level]))
    wrong = [
        f"`{place}.{key}` is {said[key]}, but its tests give {count}"
        for place, said, counts in places
        for key, count in counts.items()
        if said[key] != count
    ]
    _refuse(report, "has wrong totals", wrong)
    runs = Counter((result["id"], result.get("configuration") or None) for result in results)
    _refuse(report, "counts tests twice", [code(run[0]) for run in runs if runs[run] > 1])
    belied = [
        code(result["id"])
        for result in results
        if result["result"] == "pass"
        and any(step["result"] in ("fail", "error") for step in result.get("steps") or ())
    ]
    _refuse(report, "passes tests that have a failed step", belied)
    return report


def check_against(report: Report, tests: Mapping[str, Test]) -> None:
    unknown = [code(result["id"]) for result in report.results if result["id"] not in tests]
    _refuse(report, "has tests that the corpus lacks; is `--corpus` the one that ran?", unknown)
    relevelled = [
        f"{code(result['id'])} is {result['level']} in the report and {level} in the corpus"
        for result in report.results
        if (level := tests[result["id"]].level or "without a level") != result["level"]
    ]
    _refuse(report, "disagrees with the corpus on levels", relevelled)


def tally(results: Iterable[Json]) -> dict[str, int]:
    counts = Counter(result["result"] for result in results)
    return {"total": counts.total(), **{name: counts[key] for key, name in RESULT_COUNTS.items()}}


def totals(results: list[Json]) -> Json:
    by_level = {level: tally(r for r in results if r["level"] == level) for level in LEVELS}
    return {**tally(results), "by_level": by_level}


def _refuse(report: Report, problem: str, cases: list[str]) -> None:
    if cases:
        more = [f"and {len(cases) - _MOST_NAMED} more"] if len(cases) > _MOST_NAMED else []
        lines = "".join(f"\n  {case}" for case in cases[:_MOST_NAMED] + more)
        raise ToolError(f"{report.name} {problem}{'' if problem.endswith('?') else ':'}{lines}")
