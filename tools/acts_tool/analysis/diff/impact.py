"""What a change to a corpus means for one agent, given a run of the old corpus."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from acts_tool.analysis.diff.corpora import CorpusDiff
from acts_tool.analysis.diff.summary import Escape, clipped
from acts_tool.language.model import Test

_TITLES = {
    "may_now_pass": "Failures that may now pass",
    "may_now_fail": "Passes that need a rerun",
    "new": "Tests that newly apply",
    "dropped": "Failures whose test no longer applies",
}


class Run(Protocol):
    """The results of one agent, at one version of A2A and on one binding."""

    @property
    def outcomes(self) -> Mapping[str, str]:
        """`pass`, `fail`, `skip` or `error`, by test id."""

    def applies(self, test: Test) -> bool:
        """Return whether a test can run at this run's version and on its binding."""


def impact_on(runs: Sequence[Run], comparison: CorpusDiff) -> dict[str, list[str]]:
    """Return the ids of the tests whose results in these runs may no longer hold, by the reason."""
    found: dict[str, set[str]] = {key: set() for key in _TITLES}
    for run in runs:
        outcomes = run.outcomes
        for changed in comparison.tests:
            old, new = changed.old, changed.new
            outcome = outcomes.get(old.id) if old else None
            applies = bool(new and changed.can_run and run.applies(new))
            if outcome in ("fail", "error"):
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
