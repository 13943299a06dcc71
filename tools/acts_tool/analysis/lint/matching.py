"""Match the findings of two revisions of a corpus, wherever their lines moved."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from operator import attrgetter
from typing import NamedTuple

from acts_tool.analysis.lint.located import Findings, LocatedDiagnostic
from acts_tool.analysis.lint.summary import summarise
from acts_tool.language.load import Selection


class FindingChanges(NamedTuple):
    added: Findings
    """The findings of the new revision that the old one lacks."""
    fixed: Findings
    """The findings of the old revision that the new one lacks."""


def compare_findings(
    old: Findings,
    new: Findings,
    renamed: dict[str, str] | None = None,
) -> FindingChanges:
    """Pair each finding with at most one of the other revision, and return those left over.

    `renamed` gives the new id of each old test whose id changed. A finding outside any test is
    also matched if its file was renamed.
    """
    for describe in _DESCRIPTIONS:
        waiting: dict[Hashable, Findings] = defaultdict(list)
        for each in reversed(old):
            test = (renamed or {}).get(each.test_id or "", each.test_id)
            waiting[each.rule.name, each.severity, test, describe(each)].append(each)
        paired = set()
        for each in new:
            if same := waiting.get((each.rule.name, each.severity, each.test_id, describe(each))):
                paired |= {each, same.pop()}
        old, new = ([each for each in side if each not in paired] for side in (old, new))
    return FindingChanges(new, old)


def renamed_tests(old: Selection, new: Selection) -> dict[str, str]:
    """Return the new id of each test that has lost its id but kept its steps, or else its name."""
    before, after = (
        {test.id: test for file in side.files for test in summarise(file).tests}
        for side in (old, new)
    )
    gone = {name: test for name, test in before.items() if name not in after}
    come = {name: test for name, test in after.items() if name not in before}
    renamed = {}
    for feature in map(attrgetter, ("fingerprint", "name")):
        candidates = {feature(test): name for name, test in gone.items() if feature(test)}
        for name, test in list(come.items()):
            if (earlier := candidates.pop(feature(test), None)) is not None:
                renamed[earlier] = name
                del gone[earlier], come[name]
    return renamed


# From the closest match to the loosest. A key path changes when its step is renamed or moved, and
# a message changes when it names another step.
_DESCRIPTIONS: tuple[Callable[[LocatedDiagnostic], Hashable], ...] = (
    lambda found: (found.identity[1:], found.message),
    lambda found: (found.path, found.message),
    lambda found: (found.test_id or found.file.path.name, found.message),
    lambda found: (found.identity[1:], found.location.text),
)
