"""Two corpora, test by test."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from acts_tool.analysis.diff.changes import VERDICTS, Change, ChangedTest
from acts_tool.analysis.diff.matching import match, repeated
from acts_tool.analysis.diff.versions import compare_versions
from acts_tool.analysis.lint import LocatedDiagnostic, Options, lint
from acts_tool.language.load import Selection
from acts_tool.language.model import File, Test
from acts_tool.language.scope import UUID, is_from_runner
from acts_tool.language.vocabulary import LEVELS

_INCLUDE = re.compile(r"""^[ \t"']*include["']?\s*:""", re.MULTILINE)


class Demands(NamedTuple):
    """What a corpus needs from an agent, a runner and whoever starts it."""

    behaviors: list[str]
    runner_requirements: list[str]
    variables: list[str]


class Unread(NamedTuple):
    """A changed file of which nothing could be read."""

    side: str
    file: File


@dataclass(frozen=True)
class CorpusDiff:
    tests: list[ChangedTest]
    """Those that differ: by verdict, MUST first."""
    unchanged: list[Test]
    demanded: Demands
    """By the new side only."""
    added_diagnostics: list[LocatedDiagnostic]
    fixed_diagnostics: list[LocatedDiagnostic]
    unread: list[Unread]

    def has(self, verdict: str) -> bool:
        """A file that cannot be read may hide any verdict."""
        return bool(self.unread) or any(test.counts_as(verdict) for test in self.tests)


def compare(old: Selection, new: Selection, options: Options | None = None) -> CorpusDiff:
    """`options` are for the lint of both sides."""
    diagnostics = [lint(side, options or Options()) if side.files else [] for side in (old, new)]
    before, after = old.tests, new.tests
    pairs = _match_tests(before, after)
    changed, unchanged = [], []
    for first, second in pairs.items():
        if found := compare_versions(before[first], after[second]):
            changed.append(found)
        else:
            unchanged.append(after[second])
    kept = set(pairs.values())
    gone = [test for position, test in enumerate(before) if position not in pairs]
    come = [test for position, test in enumerate(after) if position not in kept]
    changed += [ChangedTest(test, None, why) for test, why in _absences(gone, new, "new")]
    changed += [ChangedTest(None, test, why) for test, why in _absences(come, old, "old")]
    changed.sort(key=_reading_order)
    demanded = _newly_demanded(before, [each.new for each in changed if each.new])
    renames = {before[first].id: after[second].id for first, second in pairs.items()}
    added, fixed = _lint_changes(diagnostics[0], diagnostics[1], renames)
    return CorpusDiff(changed, unchanged, demanded, added, fixed, _unread(old, new))


def _match_tests(old: list[Test], new: list[Test]) -> dict[int, int]:
    unclear = repeated([test.id for test in old], [test.id for test in new])
    common = repeated([test.name for test in old], [test.name for test in new])
    content_of = cache(lambda test: test.scenario.fingerprint())
    return match(
        old,
        new,
        lambda test: None if test.id in unclear else test.id,
        lambda test: (test.id, test.name, test.level, content_of(test)),
        lambda test: (test.id, content_of(test)),
        lambda test: test.id or None,
        lambda test: (test.name, content_of(test)) if test.scenario.steps else None,
        lambda test: content_of(test) if test.scenario.steps else None,
        # With a new id and other checks, a test is still known by its name and what it sends.
        lambda test: None if test.name in common else (test.name, _requests(test)),
    )


def _requests(test: Test) -> Hashable:
    return test.scenario.fingerprint(with_checks=False)


def _reading_order(changed: ChangedTest) -> tuple[int, bool, int, str]:
    level = (*LEVELS, "").index((changed.old or changed.test).level)
    return VERDICTS.index(changed.verdict), changed.is_only_narrowed, level, changed.test.id


def _absences(
    tests: list[Test], side: Selection, name: str
) -> Iterator[tuple[Test, tuple[Change, ...]]]:
    """Each test that a side lacks, with a doubt if it may be in what could not be read there."""
    broken = [file for file in side.files if tests and _has_lost_tests(file)]
    by_word = {word: f for f in broken for word in re.findall(r"[\w-]+", f.document.text)}
    by_name = {file.path.name: file for file in broken if not file.data}
    hides_any = next(filter(_may_hide_any, broken), None)
    forgotten = {test.id: file for file in side.forgotten for test in file.tests}
    for test in tests:
        file = by_word.get(test.id) or by_name.get(test.file.path.name) or hides_any
        if file:
            note = f"it may be in what cannot be read of {file.name} on the {name} side"
            yield test, (Change("unknown", "opaque", None, "", note=note),)
        elif test.id in forgotten:
            note = f"on the {name} side, no manifest includes {forgotten[test.id].name}"
            effect = "removed" if name == "new" else "added"
            yield test, (Change(effect, "applicability", None, "", note=note),)
        else:
            yield test, ()


def _has_lost_tests(file: File) -> bool:
    is_damaged = any(test.damaged and not test.id for test in file.tests)
    return not file.data or is_damaged or any(not diagnostic.fix for diagnostic in file.diagnostics)


def _may_hide_any(file: File) -> bool:
    """Whether it has no text to search, or includes that were lost."""
    has_lost_includes = "include" not in file.data and _INCLUDE.search(file.document.text)
    return bool(has_lost_includes) or (file.document.root is None and not file.document.text)


def _unread(old: Selection, new: Selection) -> list[Unread]:
    sides = {
        name: {(file.path.name, file.document.text): file for file in side.files if not file.data}
        for name, side in (("old", old), ("new", new))
    }
    return [
        Unread(name, file)
        for name, other in (("old", "new"), ("new", "old"))
        for key, file in sides[name].items()
        if key not in sides[other] or not file.document.text
    ]


def _newly_demanded(old: list[Test], changed: list[Test]) -> Demands:
    def surplus(needs: Callable[[Test], Iterable[str]]) -> list[str]:
        names = {name for test in changed for name in needs(test)}
        for test in takewhile(lambda _: names, old):
            names.difference_update(needs(test))
        return sorted(names)

    return Demands(
        surplus(lambda test: test.behaviors),
        surplus(lambda test: test.requirements),
        surplus(_outside_variables),
    )


def _outside_variables(test: Test) -> Iterator[str]:
    for _, reference, _ in test.scenario.scope.uses:
        is_undefined = reference.scope is None and reference.name not in test.file.variables
        if (is_from_runner(reference) or is_undefined) and reference != UUID:
            yield str(reference).strip("{}")


def _lint_changes(
    old: list[LocatedDiagnostic], new: list[LocatedDiagnostic], renames: dict[str, str]
) -> tuple[list[LocatedDiagnostic], list[LocatedDiagnostic]]:
    def identified(
        side: list[LocatedDiagnostic], ids: dict[str, str]
    ) -> list[tuple[Hashable, LocatedDiagnostic]]:
        found: list[tuple[Hashable, LocatedDiagnostic]] = []
        for diagnostic in side:
            rule, owner, path = diagnostic.identity
            found.append(((rule, ids.get(owner, owner), path, diagnostic.severity), diagnostic))
        return found

    before, after = identified(old, renames), identified(new, {})
    return _surplus(after, before), _surplus(before, after)


def _surplus(
    side: list[tuple[Hashable, LocatedDiagnostic]], other: list[tuple[Hashable, LocatedDiagnostic]]
) -> list[LocatedDiagnostic]:
    spare = Counter(key for key, _ in other)
    found = []
    for key, diagnostic in side:
        spare[key] -= 1
        if spare[key] < 0:
            found.append(diagnostic)
    return found
