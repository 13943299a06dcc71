"""What ran against what, as the reports, the corpus and the user's options agree on it."""

from collections.abc import Iterable
from typing import NamedTuple

from acts_tool.core.errors import ToolError
from acts_tool.core.source.urls import without_credentials
from acts_tool.core.values import Json
from acts_tool.core.wording import code
from acts_tool.language.provenance import Identity
from acts_tool.publish.runs import Report, Run, is_same_commit


class Stated(NamedTuple):
    """The facts that the user gives as options."""

    build: str | None = None
    endpoint_mode: str | None = None
    runner: str | None = None
    runner_commit: str | None = None
    corpus_commit: str | None = None
    deviations: tuple[str, ...] = ()


def check_same_corpus(report: Report, corpus: Identity, digests: set[str]) -> None:
    """Raise ToolError if a report names another commit or digest than the corpus has."""
    digest, commit = report.says("corpus_digest"), report.says("corpus_commit")
    if commit and corpus.commit and not is_same_commit(commit, corpus.commit):
        raise ToolError(
            f"{report.name} is of the corpus at commit {commit}, but `--corpus` is at "
            f"{corpus.commit}; `acts-tool mirror --rev {commit}` gives the one that ran"
        )
    if digest and digest not in digests:
        raise ToolError(
            f"{report.name} is of a corpus with the digest {digest}, but `--corpus` has "
            f"{corpus.digest}; name the files that ran, as they were"
        )


def identify_runs(runs: list[Run], corpus: Identity, stated: Stated) -> Json:
    """Return a receipt's `protocol`, `runner`, `corpus` and `implementation`.

    Raises ToolError where the sources disagree, or none gives a fact.
    """
    reports = [report for run in runs for report in run.reports]
    for key in ("spec_version", "acts_version"):
        _agreed(key, ((report.name, report.data[key]) for report in reports))
    for key in ("name", "version"):
        _agreed(f"sdk.{key}", ((report.name, report.data["sdk"][key]) for report in reports))
    runner = _fact(reports, "runner", stated.runner)
    runner_version = _fact(reports, "runner_version", None)
    runner_commit = _fact(reports, "runner_commit", stated.runner_commit)
    commit = _fact(reports, "corpus_commit", stated.corpus_commit, ("the corpus", corpus.commit))
    modes = [report.says("endpoint_mode") or stated.endpoint_mode for report in reports]
    has_digest = all(report.says("corpus_digest") for report in reports)
    needs = {
        "--build": (stated.build, "the build that was tested: a commit, image digest or package"),
        "--endpoint-mode": (all(modes), "how the agent was reached, such as loopback or deployed"),
        "--runner": (runner, "the runner's name"),
        "--runner-commit": (runner_commit or runner_version, "the commit of the runner"),
        "--corpus-commit": (commit or has_digest, "the corpus's commit: it is no mirror or clone"),
    }
    if missing := [f"\n  {option:17}{what}" for option, (has, what) in needs.items() if not has]:
        raise ToolError("a receipt needs what the reports do not say; give:" + "".join(missing))
    first, sdk = reports[0].data, reports[0].data["sdk"]
    return {
        "protocol": {
            "spec_version": first["spec_version"],
            "acts_version": first["acts_version"],
            "bindings": [run.binding for run in runs],
        },
        "runner": {"name": runner, "version": runner_version, "commit": runner_commit},
        "corpus": {
            "source": corpus.repo,
            "path": corpus.path,
            "commit": commit,
            "commit_checked": corpus.commit is not None,
            "digest": corpus.digest,
            "dirty": corpus.dirty or any(r.says("corpus_dirty") == "true" for r in reports),
        },
        "implementation": {
            **{key: sdk[key] for key in ("name", "version", "language")},
            "repository": without_credentials(sdk.get("repository") or "") or None,
            "build": stated.build,
            "endpoint_mode": " and ".join(
                dict.fromkeys(filter(None, [*modes, stated.endpoint_mode]))
            ),
        },
    }


def _fact(
    reports: list[Report], key: str, option: str | None, *known: tuple[str, str | None]
) -> str | None:
    """Return the value of a key of `environment` that the reports and its option agree on."""
    said = [(report.name, report.says(key)) for report in reports]
    return _agreed(key, [*known, *said, (f"`--{key.replace('_', '-')}`", option)])


def _agreed(key: str, sources: Iterable[tuple[str, str | None]]) -> str | None:
    """Return the value that all sources give. Of two forms of a commit, the longer is taken."""
    given = [(name, value) for name, value in sources if value]
    if not given:
        return None
    fullest, value = max(given, key=lambda source: len(source[1]))
    for name, other in given:
        if other != value and not (key.endswith("_commit") and is_same_commit(other, value)):
            raise ToolError(
                f"{fullest} gives {code(key)} as {code(value)}, but {name} as {code(other)}; "
                "a receipt is for one build, runner, corpus and protocol revision"
            )
    return value
