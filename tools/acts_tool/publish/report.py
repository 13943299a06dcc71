"""Write the results of `acts-tool run` as an ACTS report for each binding."""

import json
from datetime import UTC, datetime
from importlib.metadata import distributions

from acts_tool import __version__
from acts_tool.core.values import Json, grouped, text_at
from acts_tool.language.filters import Filter
from acts_tool.language.load import Selection
from acts_tool.language.provenance import identify
from acts_tool.live.run.results import SKIP, Result, Run
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.publish.runs import FAILURES, tally, tally_by_level


def reports(run: Run, selection: Selection, wanted: Filter, seconds: float) -> list[Json]:
    """Return the ACTS report of each binding that ran."""
    corpus = identify(selection)
    chosen = {"--id": wanted.ids, "--tag": wanted.tags, "--level": wanted.levels}
    filters = [f"{option} {value}" for option, values in chosen.items() for value in values]
    if len(selection.files) < sum(len(whole.files) for whole in selection.corpora):
        filters[:0] = [file.path.name for file in selection.files]
    environment = _present(
        runner="acts-tool",
        runner_version=__version__,
        runner_commit=_runner_commit(),
        corpus_commit=corpus.commit,
        corpus_digest=corpus.digest,
        corpus_dirty=json.dumps(corpus.dirty),
        endpoint_mode=run.endpoint_mode,
        selection=" ".join(filters),
        scripted="false" if run.is_unscripted else None,
    )

    def report(binding: str, results: list[Result]) -> Json:
        suites = [
            {"id": suite.id, "name": suite.name, "tests": list(map(_test, members))}
            for suite, members in grouped(results, lambda result: result.test.suite).items()
        ]
        tests = [test for suite in suites for test in suite["tests"]]
        summary = tally(tests) | {"duration_ms": round(seconds * 1000)}
        return {
            "format": 1,
            "acts_version": "1.0",
            "spec_version": FIRST_VERSION,
            "generated_at": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            "sdk": run.sdk,
            "transport": binding,
            "environment": environment,
            "summary": summary | {"by_level": tally_by_level(tests)},
            "suites": suites,
        }

    return [report(binding, results) for binding, results in run.by_binding().items()]


def _runner_commit() -> str | None:
    """Return our own commit, which pip records if it installed us from git."""
    for package in distributions(name="acts-tool"):
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        if commit := text_at(origin, "vcs_info", "commit_id"):
            return commit
    return None


def _present(**facts: Json) -> dict[str, Json]:
    """Return the facts that are not empty."""
    return {key: value for key, value in facts.items() if value not in (None, "", [])}


def _test(result: Result) -> Json:
    problem, failure = result.problem, None
    if problem and problem.result != SKIP:
        failure = _present(
            message=problem.message,
            step_id=problem.step_id,
            expected=problem.expected,
            actual=problem.actual,
            assertion_path=problem.path,
        )
    steps = [
        {"id": name, "result": ended, "duration_ms": round(seconds * 1000)}
        | ({"failure": failure} if ended in FAILURES else {})
        for name, ended, seconds in result.steps
    ]
    broken_rules = [
        {
            "requirement": violation.requirement,
            "severity": "warning" if violation.is_warning else "error",
            "message": violation.message,
            "step_id": step_id,
        }
        for step_id, violation in result.violations
    ]
    return {"id": result.test.id, "name": result.test.name} | _present(
        level=result.test.level or "must",  # a refused test may have none
        result=result.result,
        duration_ms=round(result.seconds * 1000),
        skip_reason=problem.message if problem and not failure else None,
        failure=failure,
        steps=steps,
        configuration=result.configuration,
        broken_rules=broken_rules,
        known_failure=result.known and result.known.reason,
    )
