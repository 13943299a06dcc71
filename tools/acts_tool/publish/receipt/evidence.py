"""What the results show on each binding and for each operation, and what they leave open."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from acts_tool.core.values import Json, dict_at, grouped, list_at
from acts_tool.language.known import Known
from acts_tool.language.load import Selection
from acts_tool.language.model import File, Test
from acts_tool.language.vocabulary import LEVELS, RESULT_COUNTS
from acts_tool.protocol import operations
from acts_tool.protocol.operations import FIRST_VERSION, TRANSPORTS, version_number
from acts_tool.publish.runs import FAILURES, Report, Run, tally, tally_by_level
from acts_tool.resources import read_schema

_STATUSES = {"failed": "failed", "passed": "passed", "errors": "not tried", "skipped": "skipped"}
"""The first count that is not zero gives an operation its status."""
_STATED_ELSEWHERE = {"runner", "runner_version", "runner_commit", "endpoint_mode", "selection"}
_STATED_ELSEWHERE |= {"corpus_commit", "corpus_digest", "corpus_dirty", "scripted", "format"}


def binding_summary(run: Run, known: Known | None) -> Json:
    """Return one binding's entry in a receipt's `results`."""
    results = list(run.results.values())
    applicable = [test for test in run.tests.values() if run.applies(test)]
    missing = {test.id: test.level for test in applicable if test.id not in run.results}
    skipped = (name for name, outcome in run.outcomes.items() if outcome == "skip")
    skips = grouped(skipped, lambda name: run.results[name].get("skip_reason") or "no reason given")
    return {
        "binding": run.binding,
        "generated_at": [report.data["generated_at"] for report in run.reports],
        "extra": list(map(_extra_keys, run.reports)),
        **tally(results),
        "by_level": tally_by_level(results),
        "scope": {
            level: _scope(run, [test.id for test in applicable if test.level == level])
            for level in LEVELS
        },
        "failures": [
            {key: result[key] for key in ("id", "level", "result")}
            | {"message": dict_at(result, "failure").get("message")}
            for result in results
            if result["result"] in FAILURES
        ],
        "skips": [{"reason": reason, "tests": names} for reason, names in skips.items()],
        "missing": [{"id": name, "level": level} for name, level in missing.items()],
        "known_failures": None if known is None else _against_known(run, known, list(missing)),
    }


def _extra_keys(report: Report) -> Json:
    """Return what a report says, in `environment` or in keys of its own, that no other part has."""
    standard = read_schema("report")["properties"]
    own = {key: value for key, value in report.data.items() if key not in standard}
    for key in report.data["sdk"].keys() - standard["sdk"]["properties"].keys():
        own[f"sdk.{key}"] = report.data["sdk"][key]
    own |= dict_at(report.data, "environment")
    return {key: own[key] for key in sorted(own.keys() - _STATED_ELSEWHERE)}


def _scope(run: Run, applicable: list[str]) -> dict[str, int]:
    """Count how the tests that apply have ended, whatever else was reported."""
    results = [run.results[name] for name in applicable if name in run.results]
    counts = tally(results)
    return {
        "applicable": len(applicable),
        **{name: counts[name] for name in RESULT_COUNTS.values()},
        "missing": len(applicable) - counts["total"],
        "reconfigured": tally(r for r in results if r["id"] in run.configurations)["passed"],
    }


def _against_known(run: Run, known: Known, missing: list[str]) -> Json:
    """Sort a run's results by whether they were expected. As in `run`, an error never is."""
    # An entry cannot name a custom binding, so only those for every binding hold there.
    bindings = [run.binding] if run.binding in TRANSPORTS else TRANSPORTS
    reasons = {
        name: entry.reason
        for (name, binding), entry in known.items()
        if binding in bindings and all((name, each) in known for each in bindings)
    }
    outcomes = run.outcomes
    due = [name for name in reasons if name not in run.tests or run.applies(run.tests[name])]
    expected = {name: why for name, why in reasons.items() if outcomes.get(name) == "fail"}
    # A report that lacks tests without saying so may have been cut short, and lost its failures.
    is_selection = all(report.says("selection") for report in run.reports)
    return {
        "expected": expected,
        "unexpected": [n for n in outcomes if outcomes[n] in FAILURES and n not in expected],
        "now_passing": [name for name in reasons if outcomes.get(name) == "pass"],
        "not_run": [name for name in due if outcomes.get(name, "skip") == "skip"],
        "unreported": [] if is_selection else [name for name in missing if name not in reasons],
    }


def operations_table(runs: list[Run]) -> list[Json]:
    """Return a row for each operation of the version that ran, with a cell for each binding."""
    has_live = version_number(runs[0].version) > version_number(FIRST_VERSION)
    live = {operations.LIVE_OPERATION: operations.LIVE} if has_live else {}
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for run in runs:
        lists_steps = any(result.get("steps") for result in run.results.values())
        for name, result in run.results.items():
            if run.applies(test := run.tests[name]):
                for operation, outcome, works in _by_operation(test, result, lists_steps):
                    counts[operation, run.binding].update({outcome: 1, "working": works})
    bindings = [*TRANSPORTS, *(run.binding for run in runs)]
    return [
        {"operation": name, "method": operation.rpc}
        | {binding: _cell(counts[name, binding]) for binding in bindings}
        for name, operation in (operations.OPERATIONS | live).items()
    ]


def _by_operation(test: Test, result: Json, lists_steps: bool) -> Iterator[tuple[str, str, bool]]:
    """Yield each operation that a result counts for, the count, and whether it was seen to work.

    A failure that names a call counts against that call alone. One that came before any step,
    such as an undeclared behaviour, says nothing about an operation, and counts as an error.
    """
    steps, outcome = test.scenario.requests, result["result"]
    if outcome in FAILURES:
        reported = {step["id"]: step["result"] for step in list_at(result, "steps")}
        blamed = {name for name, ended in reported.items() if ended in FAILURES}
        blamed |= {dict_at(result, "failure").get("step_id")} - {None}
        if lists_steps and not reported and not blamed:
            outcome = "error"
        tried = [step for step in steps if reported.get(step.id, "skip") != "skip"]
        steps = [step for step in steps if step.id in blamed] or tried or steps
    succeeding = {step.call.operation for step in steps if step.outcome.accepts_success}
    for operation in {step.call.operation for step in steps if step.call.operation}:
        yield operation, RESULT_COUNTS[outcome], outcome == "pass" and operation in succeeding


def _cell(counts: Counter[str]) -> Json:
    return {
        "status": next((_STATUSES[name] for name in _STATUSES if counts[name]), "not tested"),
        **{name: counts[name] for name in RESULT_COUNTS.values()},
        "refusals_only": bool(counts["passed"] and not counts["working"]),
    }


def deviations(
    runs: list[Run], selection: Selection, is_dirty: bool, stated: Iterable[str]
) -> Iterator[Json]:
    """Yield each way in which the runs differ from one plain run of the whole corpus."""

    def entry(text: str, binding: str | None = None, tests: Iterable[str] = ()) -> Json:
        return {"binding": binding, "text": text, "tests": list(tests)}

    if is_dirty:
        yield entry("The corpus had uncommitted changes: its digest names it, its commit does not.")
    if any(_may_lack_tests(file) for each in selection.corpora for file in each.files):
        yield entry("Some files of the corpus cannot be read, so more tests may be missing.")
    for run in runs:
        selections = (report.says("selection") for report in run.reports)
        for chosen in dict.fromkeys(filter(None, selections)):
            yield entry(f"Only a selection was run: {chosen}.", run.binding)
        if any(report.says("scripted") == "false" for report in run.reports):
            text = "The agent is not scripted, so tests that need a `tck-` behaviour were skipped."
            yield entry(text, run.binding)
        groups = defaultdict(list)
        for name in run.results:
            for text in _deviations_of_test(run, name):
                groups[text].append(name)
        yield from (entry(text, run.binding, names) for text, names in groups.items())
    yield from map(entry, stated)


def _deviations_of_test(run: Run, name: str) -> Iterator[str]:
    counted, outcome = run.counted_attempts(name), run.results[name]["result"]
    if configuration := run.configurations.get(name):
        yield f"Run under another configuration, {configuration}."
    instances = {attempt.instance for attempt in counted}
    for attempt in run.attempts[name]:
        if attempt.instance not in instances and attempt.outcome not in ("skip", outcome):
            yield (
                f"Reported as '{attempt.outcome}' in {Path(attempt.report.name).name}, and not "
                "counted: that instance lacks a capability that the test uses, or asks for "
                "credentials, which a raw step never carries."
            )
    outcomes = [attempt.outcome for attempt in counted if attempt.outcome != "skip"]
    if len(set(outcomes)) > 1:
        yield f"Reported more than once ({', then '.join(outcomes)}), and counted as {outcome}."
    if outcome != "skip" and not run.applies(run.tests[name]):
        yield "Run though not for this binding or version, and left out of the claim."


def _may_lack_tests(file: File) -> bool:
    """Whether a part of the file that holds tests is unreadable. A fixable fault loses none."""
    lost = (fault.path[:1] for fault in file.diagnostics if not fault.fix)
    return not file.data or not {("include",), ("suites",)}.isdisjoint(lost)
