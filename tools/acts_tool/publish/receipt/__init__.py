"""Reports from any ACTS runner, checked against their corpus and stated for publication."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from acts_tool import __version__
from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import Disk
from acts_tool.core.values import Json
from acts_tool.core.wording import code
from acts_tool.language.discover import MANIFESTS, is_acts_file
from acts_tool.language.load import Selection, load
from acts_tool.language.model import Test
from acts_tool.language.provenance import digests, find_mirror, identify
from acts_tool.publish.receipt.claim import claim, deviation, deviations
from acts_tool.publish.receipt.evidence import KnownReasons, binding_summary, operations_table
from acts_tool.publish.receipt.origin import Stated, check_same_corpus, identify_runs
from acts_tool.publish.runs import Report, read_reports, refuse_cases, runs_of, wrong_totals
from acts_tool.resources import CORPUS

__all__ = ["Stated", "make_receipt"]


def make_receipt(
    paths: Sequence[Path], corpus: Path | None, stated: Stated, known: KnownReasons | None = None
) -> Json:
    """Return the receipt of some reports, as the JSON that `receipt --format json` prints.

    Without a corpus, the reports must name the packaged one by its digest. Raises ToolError for a
    report that cannot be trusted, or a fact that nothing gives.
    """
    reports = [report for path in dict.fromkeys(paths) for report in read_reports(path)]
    named = load(Disk(), [corpus or CORPUS])
    has_commit = stated.corpus_commit or any(report.says("corpus_commit") for report in reports)
    selection = _whole_corpus(named, corpus or CORPUS, has_commit=bool(has_commit))
    tests = {test.id: test for test in selection.tests}
    identity, accepted = identify(selection), digests(named)
    if selection is not named:
        accepted |= digests(selection)
    for report in reports:
        refuse_cases(report, "has wrong totals", wrong_totals(report))
        if corpus is None and report.says("corpus_digest") not in accepted:
            raise ToolError(
                f"{report.name} does not say that it is of the corpus in this package; "
                "name the one that ran with `--corpus`"
            )
        check_same_corpus(report, identity, accepted)
        _check_same_tests(report, tests)
    runs = runs_of(reports, tests)
    facts = identify_runs(runs, identity, stated)
    receipt = {
        "format": 1,
        **facts,
        "results": [binding_summary(run, known) for run in runs],
        "deviations": [
            *deviations(runs, selection, facts["corpus"]),
            *map(deviation, stated.deviations),
        ],
        "operations": operations_table(runs),
        "tool": {"name": "acts-tool", "version": __version__},
    }
    return receipt | {"claim": claim(receipt)}


def _whole_corpus(named: Selection, path: Path, *, has_commit: bool) -> Selection:
    """Return all the tests that the corpus's commit stands for, if only a part was named."""
    if mirror := find_mirror(Disk(), path):
        return named if mirror[0] == path else load(Disk(), [mirror[0]])
    if outer := _outermost_corpus(named, path):
        return outer
    roots = (named.forgotten.get(each.files[0], each.files[0]).path for each in named.corpora)
    manifests = [root for root in roots if root.name in MANIFESTS]
    if above := [manifest for manifest in manifests if not manifest.is_relative_to(path)]:
        return load(Disk(), above)
    if path.is_file() and not manifests and (has_commit or identify(named).commit):
        return load(Disk(), [*sorted(filter(is_acts_file, path.parent.iterdir())), path])
    return named


def _outermost_corpus(named: Selection, path: Path) -> Selection | None:
    """Return the corpus of the highest manifest above a path that includes the named files."""
    wanted = {file.path for file in named.files}
    manifests = (folder / name for folder in reversed(path.parents) for name in MANIFESTS)
    for manifest in filter(Disk().is_file, manifests):
        whole = load(Disk(), [manifest])
        if wanted <= {file.path for file in whole.files}:
            return whole
    return None


def _check_same_tests(report: Report, tests: Mapping[str, Test]) -> None:
    unknown = [code(result["id"]) for result in report.results if result["id"] not in tests]
    refuse_cases(
        report, "has tests that the corpus lacks; is `--corpus` the one that ran?", unknown
    )
    relevelled = [
        f"{code(result['id'])} is {result['level']} in the report and {level} in the corpus"
        for result in report.results
        if (level := tests[result["id"]].level or "without a level") != result["level"]
    ]
    refuse_cases(report, "disagrees with the corpus on levels", relevelled)
