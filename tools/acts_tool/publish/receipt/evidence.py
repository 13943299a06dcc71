"""What the results show on each binding, and what they leave open."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from acts_tool.core.values import Json
from acts_tool.language.model import Test
from acts_tool.language.steps import RequestStep
from acts_tool.language.vocabulary import LEVELS, RESULT_COUNTS
from acts_tool.protocol.operations import (
    FIRST_VERSION,
    LIVE,
    LIVE_OPERATION,
    OPERATIONS,
    TRANSPORTS,
    version_number,
)
from acts_tool.publish.receipt.reports import Report, tally, totals

_GRAVITY = ("skip", "pass", "error", "fail")


@dataclass(frozen=True, eq=False)
class Evidence:
    """All reports of one binding."""

    binding: str
    version: str
    tests: Mapping[str, Test]
    reports: list[Report]

    @cached_property
    def attempts(self) -> dict[str, list[Json]]:
        by_id = defaultdict(list)
        for report in self.reports:
            for result in report.results:
                by_id[result["id"]].append(result)
        return dict(by_id)

    @cached_property
    def results(self) -> dict[str, Json]:
        """One for each test. A second try can settle a skip, but cannot undo a failure."""
        return {name: max(tries, key=_gravity) for name, tries in self.attempts.items()}

    @cached_property
    def applicable(self) -> dict[str, Test]:
        return {
            name: test
            for name, test in self.tests.items()
            if self.binding in test.transports and test.runs_at(self.version)
        }

    def summary(self) -> Json:
        results = list(self.results.values())
        skips = defaultdict(list)
        for result in results:
            if result["result"] == "skip":
                skips[result.get("skip_reason") or "no reason given"].append(result["id"])
        return {
            "binding": self.binding,
            "generated_at": [report.data["generated_at"] for report in self.reports],
            **totals(results),
            "scope": {level: self._scope(level) for level in LEVELS},
            "failures": [
                {key: result[key] for key in ("id", "level", "result")}
                | {"message": (result.get("failure") or {}).get("message")}
                for result in results
                if result["result"] in ("fail", "error")
            ],
            "skips": [{"reason": reason, "tests": names} for reason, names in skips.items()],
            "missing": [
                {"id": name, "level": test.level}
                for name, test in self.applicable.items()
                if name not in self.results
            ],
        }

    def _scope(self, level: str) -> dict[str, int]:
        """The fate of the tests that apply, whatever else was reported."""
        names = [name for name, test in self.applicable.items() if test.level == level]
        results = [self.results[name] for name in names if name in self.results]
        counts = tally(results)
        return {
            "applicable": len(names),
            **{name: counts[name] for name in RESULT_COUNTS.values()},
            "missing": len(names) - counts["total"],
            "reconfigured": sum(
                r["result"] == "pass" and bool(r.get("configuration")) for r in results
            ),
        }

    def testimony(self) -> Iterator[tuple[str, str, bool]]:
        """For each test and operation: the result, and whether the call was meant to succeed."""
        for name, test in self.applicable.items():
            if result := self.results.get(name):
                steps = _judged_steps(test, result)
                succeeding = {s.call.operation for s in steps if s.outcome.accepts_success}
                for operation in {s.call.operation for s in steps if s.call.operation}:
                    works = operation in succeeding
                    yield operation, result["result"], works


def operations(bindings: list[Evidence], version: str) -> list[Json]:
    """Every operation of that version of A2A, on every binding."""
    has_live = version_number(version) > version_number(FIRST_VERSION)
    known = OPERATIONS | ({LIVE_OPERATION: LIVE} if has_live else {})
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for evidence in bindings:
        for operation, result, works in evidence.testimony():
            counts[operation, evidence.binding].update(
                {RESULT_COUNTS[result]: 1, "working": works and result == "pass"}
            )
    return [
        {"operation": name, "method": operation.rpc}
        | {binding: _cell(counts[name, binding]) for binding in TRANSPORTS}
        for name, operation in known.items()
    ]


def _cell(counts: Counter[str]) -> Json:
    statuses = {"failed": "failed", "errors": "failed", "passed": "passed", "skipped": "skipped"}
    return {
        "status": next((statuses[name] for name in statuses if counts[name]), "not tested"),
        **{name: counts[name] for name in RESULT_COUNTS.values()},
        "refusals_only": bool(counts["passed"] and not counts["working"]),
    }


def _gravity(result: Json) -> tuple[int, bool]:
    return _GRAVITY.index(result["result"]), not result.get("configuration")


def _judged_steps(test: Test, result: Json) -> Sequence[RequestStep]:
    """A failure that names a call counts against that one alone. A client step calls nothing."""
    steps = test.scenario.requests
    if result["result"] not in ("fail", "error"):
        return steps
    blamed = {s["id"] for s in result.get("steps") or () if s["result"] in ("fail", "error")}
    blamed.add((result.get("failure") or {}).get("step_id"))
    return [step for step in steps if step.id in blamed] or steps
