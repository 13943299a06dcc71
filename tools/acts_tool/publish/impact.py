"""What a change to a corpus means for one agent, given a run of the old corpus."""

import warnings
from collections.abc import Iterator, Sequence

from acts_tool.analysis.diff.corpora import CorpusDiff
from acts_tool.analysis.diff.sides import Sides
from acts_tool.analysis.diff.summary import Escape, clipped
from acts_tool.analysis.lint.summary import summarise
from acts_tool.core.errors import ToolError, ToolWarning
from acts_tool.core.source.disk import absolute
from acts_tool.core.wording import plural
from acts_tool.language.provenance import digests
from acts_tool.publish.runs import FAILURES, Run, read_runs

_TITLES = {
    "may_now_pass": "Failures that may now pass",
    "may_now_fail": "Passes that need a rerun",
    "new": "Tests that newly apply",
    "dropped": "Failures whose test no longer applies",
}


def runs_of_old(report: str, sides: Sides) -> list[Run]:
    """Read the runs in a report. Raises ToolError if they are not of the old corpus."""
    runs, old, new = read_runs(absolute(report)), sides.old, sides.new
    reported = {name for run in runs for name in run.outcomes}
    known = {test.id for file in old.selection.files for test in summarise(file).tests}
    if reported.isdisjoint(known):
        raise ToolError(f"{report} has no test of {old.name}; `--report` takes a run of OLD")
    stated = {digest for run in runs if (digest := run.says("corpus_digest"))}
    if others := stated and stated - digests(old.selection):
        if new.selection.files and others <= digests(new.selection):
            raise ToolError(f"{report} is a run of {new.name}; `--report` takes a run of OLD")
        message = f"by its digest, {report} is a run of other files than {old.name}"
        warnings.warn(message, ToolWarning, stacklevel=1)
    if unknown := reported - known:
        message = f"{report} has {plural(len(unknown), 'test')} that {old.name} lacks"
        warnings.warn(message, ToolWarning, stacklevel=1)
    return runs


def impact_on(runs: Sequence[Run], comparison: CorpusDiff) -> dict[str, list[str]]:
    """Return the ids of the tests whose results in these runs may no longer hold, by the reason."""
    found: dict[str, set[str]] = {key: set() for key in _TITLES}
    for run in runs:
        for changed in comparison.tests:
            old, new = changed.old, changed.new
            outcome = run.outcomes.get(old.id) if old else None
            applies = bool(new and changed.can_run and run.applies(new))
            if outcome in FAILURES:
                # An error may also have come from an old form that is now migrated.
                is_migrated = any(change.kind == "migration" for change in changed.changes)
                # At a lower level, a failure is still a failure.
                losses = {change.kind for change in changed.changes if not change.keeps_failures}
                if not new or losses - {"level"} or is_migrated:
                    found["may_now_pass" if applies else "dropped"].add(changed.test.id)
            elif applies and outcome == "pass" and changed.may_gain_failures:
                found["may_now_fail"].add(changed.test.id)
            elif applies and outcome != "pass":
                conditions = (c for c in changed.changes if c.kind in ("applicability", "behavior"))
                if not old or any(change.may_be("stricter") for change in conditions):
                    found["new"].add(changed.test.id)
    return {key: sorted(ids) for key, ids in found.items()}


def impact_lines(impact: dict[str, list[str]], literal: Escape = str) -> Iterator[str]:
    """Yield one line for each list of `impact_on`. `literal` makes an id safe to print."""
    for key, ids in impact.items():
        names = ", ".join(literal(clipped(name)) for name in ids)
        yield f"- {_TITLES[key]} ({len(ids)})" + (f": {names}" if ids else "")
