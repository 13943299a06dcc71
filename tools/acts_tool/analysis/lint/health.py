"""Which tests of a corpus are broken, and so show nothing about an agent."""

from collections import defaultdict
from collections.abc import Iterable

from acts_tool.analysis.checked import Audit, audits_in
from acts_tool.analysis.lint.engine import Options, declared_behaviors, lint
from acts_tool.analysis.lint.located import LocatedDiagnostic
from acts_tool.analysis.lint.rules.applicability import MISSING_REQUIREMENT, MISSING_TRANSPORT
from acts_tool.analysis.lint.rules.identifiers import FRESH_UUID
from acts_tool.analysis.lint.rules.predictions import IMPOSSIBLE_REPLY, NEVER_RETURNS
from acts_tool.analysis.lint.rules.steps import IMPOSSIBLE_BOUNDS, NO_WEBHOOK
from acts_tool.core.diagnostics import Diagnostic
from acts_tool.language import old_forms, repair
from acts_tool.language.cache import Cache
from acts_tool.language.load import Selection
from acts_tool.language.model import File, Test

# A runner validates a file as a whole, so one of these errors costs every test in it.
_REFUSED = (
    repair.NUMERIC_VERSION,
    repair.UNKNOWN_KEY,
    repair.MISSING_KEY,
    repair.INVALID_VALUE,
    repair.CONFLICTING_KEYS,
    old_forms.OLD_ERROR_NAME,
    IMPOSSIBLE_BOUNDS,
    MISSING_REQUIREMENT,
    MISSING_TRANSPORT,
)
# Under other keys, a runner may rewrite these old forms or pass them on.
_REFUSED_UNDER = {old_forms.OLD_OPERATION: "operation", old_forms.OLD_EXPECTATION: "expect_error"}
_PREDICTED = (IMPOSSIBLE_REPLY, NEVER_RETURNS, NO_WEBHOOK, FRESH_UUID)


def is_prediction(diagnostic: LocatedDiagnostic) -> bool:
    """Return whether a finding predicts how a test ends, so that the test can still be run."""
    return diagnostic.rule in _PREDICTED or diagnostic.requirement is not None


def runners_refuse(finding: Diagnostic) -> bool:
    """Return whether runners refuse the whole file for this finding."""
    is_refused = finding.rule in _REFUSED or _REFUSED_UNDER.get(finding.rule) in finding.path
    return is_refused and finding.severity == "error"


class Health:
    """A corpus's findings, by the test or file that they are in."""

    def __init__(self, selection: Selection, options: Options) -> None:
        self._selection, self.forgotten = selection, selection.forgotten
        self.diagnostics: dict[Test | File, list[LocatedDiagnostic]] = defaultdict(list)
        """A file has those outside its tests."""
        self.refusals: dict[File, LocatedDiagnostic] = {}
        """The first error for which runners refuse a file."""
        for each in lint(selection, options):
            self.diagnostics[each.test or each.file].append(each)
            if runners_refuse(each):
                self.refusals.setdefault(each.file, each)

    def is_broken(self, test: Test) -> bool:
        """Return whether a test has an error, or is in a file that runners refuse or never load."""
        return (
            test.damaged
            or test.file in self.forgotten
            or test.file in self.refusals
            or any(each.severity == "error" for each in self.diagnostics[test])
        )

    def audits(self, files: Iterable[File]) -> dict[Test, Audit]:
        """Return the audit of each test of some files that is not broken."""
        wanted, found = set(files), list[Audit]()
        for corpus in self._selection.corpora:
            declared = declared_behaviors(self._selection, corpus, Cache())
            for file in wanted.intersection(corpus.files):
                found += audits_in(file, declared)
        return {audit.test: audit for audit in found if not self.is_broken(audit.test)}
