"""Reports from any ACTS runner, checked against their corpus and stated for publication."""

from collections.abc import Sequence
from pathlib import Path

from acts_tool import __version__
from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import Disk
from acts_tool.core.values import Json
from acts_tool.language.load import load
from acts_tool.language.provenance import digests, identify
from acts_tool.protocol.operations import TRANSPORTS
from acts_tool.publish.receipt.claim import claim, deviation, deviations
from acts_tool.publish.receipt.evidence import Evidence, operations
from acts_tool.publish.receipt.origin import Stated, check_same_corpus, origin
from acts_tool.publish.receipt.reports import check_against, read_report
from acts_tool.resources import CORPUS

__all__ = ["Stated", "make_receipt"]


def make_receipt(paths: Sequence[Path], corpus: Path | None, stated: Stated) -> Json:
    """Raises ToolError for a report that cannot be trusted, or a fact that nothing gives.

    Without a corpus, the reports must name the packaged one by its digest.
    """
    reports = [read_report(path) for path in dict.fromkeys(paths)]
    selection = load(Disk(), [corpus or CORPUS])
    tests = {test.id: test for test in selection.tests}
    identity, known = identify(selection), digests(selection)
    for report in reports:
        if corpus is None and report.says("corpus_digest") not in known:
            raise ToolError(
                f"{report.name} does not say that it is of the corpus in this package; "
                "name the one that ran with `--corpus`"
            )
        check_same_corpus(report, identity, known)
        check_against(report, tests)
    facts = origin(reports, identity, stated)
    version = reports[0].version
    bindings = [
        Evidence(binding, version, tests, on_binding)
        for binding in TRANSPORTS
        if (on_binding := [report for report in reports if report.data["transport"] == binding])
    ]
    receipt = {
        "format": 1,
        **facts,
        "results": [evidence.summary() for evidence in bindings],
        "deviations": [
            *deviations(bindings, selection, facts["corpus"]),
            *map(deviation, stated.deviations),
        ],
        "operations": operations(bindings, version),
        "tool": {"name": "acts-tool", "version": __version__},
    }
    return receipt | {"claim": claim(receipt)}
