"""The ACTS report of each binding."""

import json
from collections import Counter
from datetime import UTC, datetime
from importlib.metadata import distributions

from acts_tool import __version__
from acts_tool.core.values import Json, grouped, lookup
from acts_tool.language.filters import Filter
from acts_tool.language.load import Selection
from acts_tool.language.provenance import identify
from acts_tool.language.vocabulary import LEVELS, RESULT_COUNTS
from acts_tool.live.run.results import ERROR, FAIL, SKIP, Problem, Result, Run
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.statements import Violation


def reports(run: Run, selection: Selection, wanted: Filter, seconds: float) -> dict[str, Json]:
    """Return the ACTS report of each binding that ran."""
    corpus = identify(selection)
    chosen = {"--id": wanted.ids, "--tag": wanted.tags, "--level": wanted.levels}
    filters = [f"{option} {value}" for option, values in chosen.items() for value in values]
    if len(selection.files) < sum(len(whole.files) for whole in selection.corpora):
        filters[:0] = [file.path.name for file in selection.files]
    environment = {
        "runner": "acts-tool",
        "runner_version": __version__,
        "runner_commit": _runner_commit(),
        "corpus_commit": corpus.commit,
        "corpus_digest": corpus.digest,
        "corpus_dirty": json.dumps(corpus.dirty),
        "endpoint_mode": run.endpoint_mode,
        "selection": " ".join(filters),
        "scripted": "false" if run.is_unscripted else None,
    }
    return {
        binding: {
            "format": 1,
            "acts_version": "1.0",
            "spec_version": FIRST_VERSION,
            "generated_at": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            "sdk": run.sdk,
            "transport": binding,
            "environment": _present(environment),
            "summary": {
                **_counts(results),
                "duration_ms": round(seconds * 1000),
                "by_level": {
                    level: _counts([r for r in results if _level(r) == level]) for level in LEVELS
                },
            },
            "suites": [
                {"id": suite.id, "name": suite.name, "tests": list(map(_test, members))}
                for suite, members in grouped(results, lambda r: r.test.suite).items()
            ],
        }
        for binding, results in run.by_binding().items()
    }


def as_one(documents: dict[str, Json]) -> Json:
    """Return the only report, or one document that holds the reports of several bindings."""
    first, *others = documents.values()
    return {"format": 1, "reports": [first, *others]} if others else first


def _runner_commit() -> str | None:
    """Return our own commit, which pip records if it installed us from git."""
    for package in distributions(name="acts-tool"):
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        if isinstance(commit := lookup(origin, ("vcs_info", "commit_id")), str):
            return commit
    return None


def _present(facts: dict[str, Json]) -> dict[str, Json]:
    return {key: value for key, value in facts.items() if value not in (None, "", [])}


def _level(result: Result) -> str:
    return result.test.level or "must"  # a refused test may have none


def _counts(results: list[Result]) -> dict[str, int]:
    counts = Counter(result.result for result in results)
    return {
        "total": len(results),
        **{name: counts[result] for result, name in RESULT_COUNTS.items()},
    }


def _test(result: Result) -> Json:
    problem = result.problem
    failure = _failure(problem) if problem and problem.result != SKIP else None
    steps = [
        {"id": step.id, "result": step.result, "duration_ms": round(step.seconds * 1000)}
        | ({"failure": failure} if step.result in (FAIL, ERROR) else {})
        for step in result.steps
    ]
    optional = {
        "skip_reason": problem.message if problem and not failure else None,
        "failure": failure,
        "steps": steps,
        "configuration": result.configuration,
        "broken_rules": [_broken_rule(*each) for each in result.violations],
        "known_failure": result.known and result.known.reason,
    }
    return {
        "id": result.test.id,
        "name": result.test.name,
        "level": _level(result),
        "result": result.result,
        "duration_ms": round(result.seconds * 1000),
        **_present(optional),
    }


def _broken_rule(step_id: str, rule: Violation) -> Json:
    return {
        "requirement": rule.requirement,
        "severity": "warning" if rule.is_warning else "error",
        "message": rule.message,
        "step_id": step_id,
    }


def _failure(problem: Problem) -> Json:
    facts = {
        "message": problem.message,
        "step_id": problem.step_id,
        "expected": problem.expected,
        "actual": problem.actual,
        "assertion_path": problem.path,
    }
    return _present(facts)
