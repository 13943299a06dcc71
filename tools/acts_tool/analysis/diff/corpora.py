"""Compare two corpora, test by test."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, TypeVar

from acts_tool.analysis.diff import runnable
from acts_tool.analysis.diff.alignment import ambiguous_names, match
from acts_tool.analysis.diff.changes import SWITCHED_OFF, VERDICTS, Change, ChangedTest, Checked
from acts_tool.analysis.diff.pairs import compare_versions, outside_variables
from acts_tool.analysis.diff.requirements import corpus_requirements, with_requirements
from acts_tool.analysis.diff.runnable import RunnableCorpus
from acts_tool.analysis.lint import LocatedDiagnostic, Options
from acts_tool.analysis.lint.matching import compare_findings
from acts_tool.language.load import Selection
from acts_tool.language.model import File, Test
from acts_tool.language.vocabulary import LEVELS

T = TypeVar("T")

_INCLUDE = re.compile(r"""^[ \t"']*include["']?\s*:""", re.MULTILINE)


class Demands(NamedTuple):
    """What a corpus needs from an agent, from a runner and from whoever starts it."""

    behaviors: list[str]
    runner_requirements: list[str]
    variables: list[str]


@dataclass(frozen=True)
class CorpusDiff:
    tests: list[ChangedTest]
    """The tests that differ, by verdict and then by level."""
    unchanged: Counter[str]
    """The number of the other tests, by level."""
    demanded: Demands
    """What only the new side needs."""
    added_diagnostics: list[LocatedDiagnostic]
    fixed_diagnostics: list[LocatedDiagnostic]
    unread: list[tuple[str, File]]
    """Each changed file of which nothing could be read, after its side: `old` or `new`."""
    refusals: list[LocatedDiagnostic]
    """The new findings for which runners refuse a file, and so run none of the corpus."""
    behaviors: list[str]
    """The prefixes whose entries in `sut-behaviors.yaml` were added, removed or changed."""
    checked: Checked
    is_first_corpus: bool

    def has(self, verdict: str) -> bool:
        """Return whether `--fail-on` with this verdict stops the change."""
        if self.is_first_corpus and verdict in ("weaker", "removed"):
            return False
        if self.unread or (verdict == "weaker" and self.refusals):
            return True
        return any(test.counts_as(verdict) for test in self.tests)


def compare(
    old: Selection,
    new: Selection,
    options: Options | None = None,
    old_options: Options | None = None,
) -> CorpusDiff:
    """Compare two corpora. The options are lint's, and the old side's default to the new side's."""
    options = options or Options()
    was, now = RunnableCorpus(old, old_options or options), RunnableCorpus(new, options)
    behaviors = runnable.changed_behaviors(was, now)
    prints = {file: side.fingerprint(file) for side in (was, now) for file in side.files}
    same = {} if behaviors else match([*was.files], [*now.files], prints.get)
    old_files = _others([*was.files], same)
    new_files = _others([*now.files], same.values())
    before, after = ([t for file in files for t in file.tests] for files in (old_files, new_files))
    pairs = _match_tests(before, after)
    renames = {before[first].id: after[second].id for first, second in pairs.items()}
    refusals = compare_findings(was.refusals, now.refusals, renames).added if old.files else []
    reported = {each.file for each in refusals if each.test_at}
    misread = defaultdict(list)
    newly_misread = {*compare_findings(was.misreadings, now.misreadings, renames).added}
    for each in now.misreadings:
        misread[each.file, each.test_at].append(each)
    changed: list[ChangedTest] = []
    for first, second in ((before[a], after[b]) for a, b in pairs.items()):
        findings = [*misread[second.file, second.at], *misread[second.file, ()]]
        outside = [*runnable.surrounding_changes(was, first, now, second, reported)]
        outside += runnable.misreading_changes(first, second, findings, newly_misread)
        changed += filter(None, [compare_versions(first, second, outside, now.behaviors)])
    gone = _absences(_others(before, pairs), new, new_files, "new")
    come = _absences(_others(after, pairs.values()), old, old_files, "old")
    changed += [ChangedTest(test, None, why) for test, why in gone]
    changed += [ChangedTest(None, test, why) for test, why in come]
    changed = [replace(each, can_run=bool(each.new and now.can_run(each.new))) for each in changed]
    changed = [with_requirements(each, was, now) for each in _with_successors(changed)]
    changed.sort(key=lambda it: (VERDICTS.index(it.verdict), level_order(it)))
    unchanged = Counter(test.level for tests in now.files.values() for test in tests)
    unchanged -= Counter(each.new.level for each in changed if each.new)
    shown = ([d for d in side.findings if options.reports(d.rule.name)] for side in (was, now))
    added, fixed = compare_findings(next(shown), next(shown), renames)
    demanded = _newly_demanded([*old_files, *was.files], changed)
    unread, checked = _unread(old_files, new_files), corpus_requirements(changed, was, now)
    of_files = added, fixed, unread, refusals, behaviors
    return CorpusDiff(changed, unchanged, demanded, *of_files, checked, not old.files)


def level_order(changed: ChangedTest) -> tuple[int, str]:
    """Return the key that sorts tests by level, MUST first, and then by id."""
    return (*LEVELS, "").index(changed.level), changed.test.id


def _others(items: list[T], matched: Iterable[int]) -> list[T]:
    positions = set(matched)
    return [item for position, item in enumerate(items) if position not in positions]


def _match_tests(old: list[Test], new: list[Test]) -> dict[int, int]:
    unclear = ambiguous_names([test.id for test in old], [test.id for test in new])
    common = ambiguous_names([test.name for test in old], [test.name for test in new])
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
        lambda t: None if t.name in common else (t.name, t.scenario.fingerprint(with_checks=False)),
    )


def _with_successors(changed: list[ChangedTest]) -> Iterator[ChangedTest]:
    """Yield the tests, each weakened one with the test that took over its steps, if one did."""
    has_losses = any(each.may_lose_failures for each in changed)
    tests = (each.new for each in changed if has_losses and each.new and each.new.scenario.steps)
    by_content = {test.scenario.fingerprint(): test for test in tests}
    for each in changed:
        if each.old and each.may_lose_failures:
            content = each.old.scenario.fingerprint()
            if not (each.new and each.new.scenario.fingerprint() == content):
                each = replace(each, successor=by_content.get(content))
        yield each


def _absences(
    tests: list[Test], side: Selection, changed_files: list[File], name: str
) -> Iterator[tuple[Test, tuple[Change, ...]]]:
    """Yield each test that a side lacks, with a change that says where it may be, if one can."""
    broken = [file for file in changed_files if tests and _has_lost_tests(file)]
    by_word = {word: f for f in broken for word in re.findall(r"[\w-]+", f.document.text)}
    by_name = {file.path.name: file for file in broken if not file.data}
    hides_any = next(filter(_may_hide_any_test, broken), None)
    forgotten = {test.id: file for file in side.forgotten if tests for test in file.tests}
    for test in tests:
        file = by_word.get(test.id) or by_name.get(test.file.path.name) or hides_any
        if file:
            note = f"it may be in what cannot be read of {file.name} on the {name} side"
            yield test, (Change("unknown", "opaque", None, "", note=note),)
        elif test.id in forgotten and name == "new":
            note = f"{SWITCHED_OFF}the manifest no longer leads to {forgotten[test.id].name}"
            yield test, (Change("removed", "applicability", None, "", note=note),)
        else:
            yield test, ()


def _has_lost_tests(file: File) -> bool:
    is_damaged = any(test.damaged and not test.id for test in file.tests)
    return not file.data or is_damaged or any(not diagnostic.fix for diagnostic in file.diagnostics)


def _may_hide_any_test(file: File) -> bool:
    """Return whether a broken file has no text to search for ids, or has lost its includes."""
    has_lost_includes = "include" not in file.data and _INCLUDE.search(file.document.text)
    return bool(has_lost_includes) or (file.document.root is None and not file.document.text)


def _unread(old: list[File], new: list[File]) -> list[tuple[str, File]]:
    before, after = ([file for file in side if not file.data] for side in (old, new))
    same = match(before, after, lambda file: file.content.digest)
    sides = {"old": _others(before, same), "new": _others(after, same.values())}
    return [(side, file) for side, files in sides.items() for file in files]


def _newly_demanded(old: list[File], changed: list[ChangedTest]) -> Demands:
    def surplus(needs: Callable[[Test], Iterable[str]]) -> list[str]:
        names = {name for each in changed if each.new for name in needs(each.new)}
        for file in old:
            # Searching the text first saves parsing most files.
            if any(
                name in file.content.lines.text or name in str(file.variables) for name in names
            ):
                names.difference_update(*map(needs, file.tests))
        return sorted(names)

    behaviors, requirements = surplus(lambda t: t.behaviors), surplus(lambda t: t.requirements)
    return Demands(behaviors, requirements, surplus(outside_variables))
