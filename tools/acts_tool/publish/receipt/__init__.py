"""Reports from any ACTS runner, checked against their corpus and stated for publication."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from acts_tool import __version__
from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.core.source.urls import without_credentials
from acts_tool.core.values import Json
from acts_tool.core.wording import code
from acts_tool.language.discover import MANIFESTS, is_acts_file, manifests_above
from acts_tool.language.known import Known
from acts_tool.language.load import Selection, load
from acts_tool.language.model import Test
from acts_tool.language.provenance import Identity, digests, find_mirror, identify
from acts_tool.publish.receipt import evidence
from acts_tool.publish.receipt.page import claim
from acts_tool.publish.runs import Report, Run, is_same_commit, read_reports, runs_of
from acts_tool.resources import CORPUS


class Given(NamedTuple):
    """What the user gives: the files of the reports, and the facts that those may not state."""

    reports: tuple[str, ...]
    build: str | None = None
    endpoint_mode: str | None = None
    runner: str | None = None
    runner_commit: str | None = None
    corpus_commit: str | None = None
    deviations: tuple[str, ...] = ()


def make_receipt(given: Given, corpus: Path | None, known: Known | None) -> Json:
    """Return the receipt of some reports, as the JSON that `receipt --format json` prints.

    Without a corpus, the reports must name the packaged one by its digest. Raises ToolError for a
    report that cannot be trusted, or a fact that nothing gives.
    """
    paths = dict.fromkeys(map(absolute, given.reports))
    reports = [report for path in paths for report in read_reports(path)]
    named = load(Disk(), [corpus or CORPUS])
    has_commit = given.corpus_commit or any(report.says("corpus_commit") for report in reports)
    selection = _whole_corpus(named, corpus or CORPUS, has_commit=bool(has_commit))
    tests = {test.id: test for test in selection.tests}
    identity, accepted = identify(selection), digests(named)
    if selection is not named:
        accepted |= digests(selection)
    for report in reports:
        report.refuse("has wrong totals", report.wrong_totals())
        if corpus is None and report.says("corpus_digest") not in accepted:
            raise ToolError(
                f"{report.name} does not say that it is of the corpus in this package; "
                "name the one that ran with `--corpus`"
            )
        _check_same_corpus(report, identity, accepted, tests)
    runs = runs_of(reports, tests)
    facts = _identify_runs(runs, identity, given)
    deviations = evidence.deviations(runs, selection, facts["corpus"]["dirty"], given.deviations)
    receipt = {
        "format": 1,
        **facts,
        "results": [evidence.binding_summary(run, known) for run in runs],
        "deviations": list(deviations),
        "operations": evidence.operations_table(runs),
        "tool": {"name": "acts-tool", "version": __version__},
    }
    return receipt | {"claim": claim(receipt)}


def _whole_corpus(named: Selection, path: Path, *, has_commit: bool) -> Selection:
    """Return all the tests that the corpus's commit stands for, if only a part was named."""
    if mirror := find_mirror(Disk(), path):
        return named if mirror[0] == path else load(Disk(), [mirror[0]])
    wanted = {file.path for file in named.files}
    for manifest in sorted(manifests_above(Disk(), path.parent), key=lambda each: len(each.parts)):
        whole = load(Disk(), [manifest])
        if wanted <= {file.path for file in whole.files}:  # the outermost that includes them
            return whole
    roots = (named.forgotten.get(each.files[0], each.files[0]).path for each in named.corpora)
    manifests = [root for root in roots if root.name in MANIFESTS]
    if above := [manifest for manifest in manifests if not manifest.is_relative_to(path)]:
        return load(Disk(), above)
    if path.is_file() and not manifests and (has_commit or identify(named).commit):
        return load(Disk(), [*sorted(filter(is_acts_file, path.parent.iterdir())), path])
    return named


def _check_same_corpus(
    report: Report, corpus: Identity, accepted: set[str], tests: Mapping[str, Test]
) -> None:
    """Raise ToolError if a report's commit, digest, ids or levels are not those of the corpus."""
    digest, commit = report.says("corpus_digest"), report.says("corpus_commit")
    if commit and corpus.commit and not is_same_commit(commit, corpus.commit):
        raise ToolError(
            f"{report.name} is of the corpus at commit {commit}, but `--corpus` is at "
            f"{corpus.commit}; `acts-tool mirror --rev {commit}` gives the one that ran"
        )
    if digest and digest not in accepted:
        raise ToolError(
            f"{report.name} is of a corpus with the digest {digest}, but `--corpus` has "
            f"{corpus.digest}; name the files that ran, as they were"
        )
    unknown = [code(result["id"]) for result in report.results if result["id"] not in tests]
    question = "is `--corpus` the one that ran?"
    report.refuse(f"has tests that the corpus lacks; {question}", unknown)
    relevelled = [
        f"{code(result['id'])} is {result['level']} in the report and {level} in the corpus"
        for result in report.results
        if (level := tests[result["id"]].level or "without a level") != result["level"]
    ]
    report.refuse("disagrees with the corpus on levels", relevelled)


def _identify_runs(runs: list[Run], corpus: Identity, given: Given) -> Json:
    """Return a receipt's `protocol`, `runner`, `corpus` and `implementation`.

    Raises ToolError where the sources disagree, or none gives a fact.
    """
    reports = [report for run in runs for report in run.reports]
    versions: Json = {}
    for key in ("spec_version", "acts_version"):
        versions[key] = _agreed(key, ((report.name, report.data[key]) for report in reports))
    for key in ("name", "version"):
        _agreed(f"sdk.{key}", ((report.name, report.data["sdk"][key]) for report in reports))
    runner = _fact(reports, "runner", given.runner)
    runner_version = _fact(reports, "runner_version", None)
    runner_commit = _fact(reports, "runner_commit", given.runner_commit)
    commit = _fact(reports, "corpus_commit", given.corpus_commit, ("the corpus", corpus.commit))
    modes = [report.says("endpoint_mode") or given.endpoint_mode for report in reports]
    has_digest = all(report.says("corpus_digest") for report in reports)
    needs = {
        "--build": (given.build, "the build that was tested: a commit, image digest or package"),
        "--endpoint-mode": (all(modes), "how the agent was reached, such as loopback or deployed"),
        "--runner": (runner, "the runner's name"),
        "--runner-commit": (runner_commit or runner_version, "the commit of the runner"),
        "--corpus-commit": (commit or has_digest, "the corpus's commit: it is no mirror or clone"),
    }
    if missing := [f"\n  {option:17}{what}" for option, (has, what) in needs.items() if not has]:
        raise ToolError("a receipt needs what the reports do not say; give:" + "".join(missing))
    sdk, distinct_modes = reports[0].data["sdk"], dict.fromkeys([*modes, given.endpoint_mode])
    return {
        "protocol": versions | {"bindings": [run.binding for run in runs]},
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
            "build": given.build,
            "endpoint_mode": " and ".join(filter(None, distinct_modes)),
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
