"""Compare two corpora, test by test."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from acts_tool.analysis.diff.alignment import Pairing, ambiguous_names, match
from acts_tool.analysis.diff.applicability import outside_variables
from acts_tool.analysis.diff.changes import SWITCHED_OFF, VERDICTS, Change, ChangedTest, Checked
from acts_tool.analysis.diff.pairs import compare_versions
from acts_tool.analysis.diff.runnable import RunnableCorpus, Surroundings, changed_behaviors
from acts_tool.analysis.lint import LocatedDiagnostic, Options
from acts_tool.analysis.lint.matching import FindingChanges, compare_findings
from acts_tool.language.load import Selection
from acts_tool.language.model import File, Test
from acts_tool.language.vocabulary import LEVELS

_DEFAULTS = Options()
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
    findings: FindingChanges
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
    old: Selection, new: Selection, options: Options = _DEFAULTS, old_options: Options = _DEFAULTS
) -> CorpusDiff:
    """Compare two corpora, each under its options for lint."""
    was, now = RunnableCorpus(old, old_options), RunnableCorpus(new, options)
    behaviors = changed_behaviors(was, now)
    prints = {file: side.fingerprint(file) for side in (was, now) for file in side.files}
    # A changed behaviour may bear on the tests of a file that stays the same.
    same_file = [] if behaviors else [prints.get]
    _, old_files, new_files = match([*was.files], [*now.files], *same_file)
    pairs, gone, come = _match_tests(old_files, new_files)
    renames = {a.id: b.id for a, b in pairs}
    around = Surroundings(was, now, renames)
    compared = (compare_versions(a, b, around.changes(a, b), now.behaviors) for a, b in pairs)
    changed = list(filter(None, compared))
    changed += [ChangedTest(t, None, why) for t, why in _absences(gone, new, new_files, "new")]
    changed += [ChangedTest(None, t, why) for t, why in _absences(come, old, old_files, "old")]
    _note_successors(changed)
    for each in changed:
        each.can_run = bool(each.new and now.can_run(each.new))
        _note_requirements(each, was, now)
    lost = {name for each in changed for name in each.checked.lost}
    gained = {name for each in changed for name in each.checked.gained}
    changed.sort(key=lambda each: (VERDICTS.index(each.verdict), level_order(each)))
    levels = Counter(test.level for tests in now.files.values() for test in tests)
    before, after = ([d for d in it.findings if options.reports(d.rule.name)] for it in (was, now))
    return CorpusDiff(
        tests=changed,
        unchanged=levels - Counter(each.new.level for each in changed if each.new),
        demanded=_newly_demanded([*old_files, *was.files], changed),
        findings=compare_findings(before, after, renames),
        unread=_unread(old_files, new_files),
        refusals=around.refusals,
        behaviors=behaviors,
        checked=Checked(now.unchecked(lost - gained), was.unchecked(gained - lost)),
        is_first_corpus=not old.files,
    )


def level_order(changed: ChangedTest) -> tuple[int, str]:
    """Return the key that sorts tests by level, MUST first, and then by id."""
    return (*LEVELS, "").index(changed.level), changed.test.id


def _match_tests(old_files: list[File], new_files: list[File]) -> Pairing[Test]:
    old, new = ([t for file in files for t in file.tests] for files in (old_files, new_files))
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


def _note_successors(changed: list[ChangedTest]) -> None:
    """Give each weakened test the other test that took over its steps, if one did."""
    weakened = [(each, each.old) for each in changed if each.old and each.may_lose_failures]
    tests = (each.new for each in changed if weakened and each.new and each.new.scenario.steps)
    by_content = {test.scenario.fingerprint(): test for test in tests}
    for each, old in weakened:
        content = old.scenario.fingerprint()
        if not (each.new and each.new.scenario.fingerprint() == content):
            each.successor = by_content.get(content)


def _note_requirements(test: ChangedTest, old: RunnableCorpus, new: RunnableCorpus) -> None:
    """Give a changed test the requirements of A2A that it stopped and started checking."""
    # A test that is proven to lose nothing, or to gain nothing, is not searched for that.
    may_lose, may_gain = test.may_lose_failures, test.may_gain_failures
    if may_lose:
        before = old.checked_by(test.old)
        after = new.checked_by(test.new, None if may_gain else before)
    elif may_gain:
        after = new.checked_by(test.new)
        before = old.checked_by(test.old, after)
    else:
        return
    lost = [name for name in before if name not in after]
    test.checked = Checked(lost, [name for name in after if name not in before])
    if lost and test.new and test.verdict == "different":
        audit = new.audit(test.new)
        test.left_its_subject = any(audit.verdict(name).result == "missed" for name in lost)


def _absences(
    tests: list[Test], side: Selection, changed_files: list[File], name: str
) -> Iterator[tuple[Test, tuple[Change, ...]]]:
    """Yield each test that a side lacks, with a change that says where it may be, if one can."""
    if not tests:
        return
    broken = list(filter(_has_lost_tests, changed_files))
    by_word = {word: f for f in broken for word in re.findall(r"[\w-]+", f.document.text)}
    by_name = {file.path.name: file for file in broken if not file.data}
    hides_any = next(filter(_may_hide_any_test, broken), None)
    forgotten = {test.id: file for file in side.forgotten for test in file.tests}
    for test in tests:
        file = by_word.get(test.id) or by_name.get(test.file.path.name) or hides_any
        if file:
            note = f"it may be in what cannot be read of {file.name} on the {name} side"
            yield test, (Change("unknown", "opaque", note=note),)
        elif test.id in forgotten and name == "new":
            note = f"{SWITCHED_OFF}the manifest no longer leads to {forgotten[test.id].name}"
            yield test, (Change("removed", "applicability", note=note),)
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
    _, gone, come = match(before, after, lambda file: file.content.digest)
    return [*(("old", file) for file in gone), *(("new", file) for file in come)]


def _newly_demanded(old: list[File], changed: list[ChangedTest]) -> Demands:
    def surplus(needs: Callable[[Test], Iterable[str]]) -> list[str]:
        names = {name for each in changed if each.new for name in needs(each.new)}
        for file in old:
            # Searching the text first saves parsing most files.
            variables = str(file.variables)
            if any(name in file.content.lines.text or name in variables for name in names):
                names.difference_update(*map(needs, file.tests))
        return sorted(names)

    behaviors, requirements = surplus(lambda t: t.behaviors), surplus(lambda t: t.requirements)
    return Demands(behaviors, requirements, surplus(outside_variables))
