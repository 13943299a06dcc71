"""Find the requirements of A2A that each test, and the corpus, stopped or started checking."""

from dataclasses import replace
from functools import partial

from acts_tool.analysis.diff.changes import ChangedTest, Checked
from acts_tool.analysis.diff.runnable import RunnableCorpus
from acts_tool.language.model import File, Test


def with_requirements(
    changed: ChangedTest, old: RunnableCorpus, new: RunnableCorpus
) -> ChangedTest:
    """Return a changed test with the requirements that it lost and gained."""
    if not (changed.may_lose_failures or changed.may_gain_failures):
        return changed
    before, after = _checked(changed.old, old), _checked(changed.new, new)
    # What is proven of the checks themselves beats what the model makes of them.
    lost = [name for name in before if name not in after and changed.may_lose_failures]
    gained = [name for name in after if name not in before and changed.may_gain_failures]
    has_left = False
    if lost and changed.new and changed.verdict == "different":
        audit = new.audit(changed.new)
        has_left = any(audit.verdict(name).result == "missed" for name in lost)
    return replace(changed, checked=Checked(lost, gained), left_its_subject=has_left)


def _checked(test: Test | None, side: RunnableCorpus) -> list[str]:
    if not (test and side.runs(test)):
        return []
    inputs = repr((test.at, side.behavior_entries, test.file.variables))
    found: list[str] = test.file.content.stored("test", inputs, lambda: side.audit(test).checked)
    return found


def corpus_requirements(
    changed: list[ChangedTest], old: RunnableCorpus, new: RunnableCorpus
) -> Checked:
    """Return the requirements that no test checks any more, and those that none checked before."""
    lost = {name for test in changed for name in test.checked.lost}
    gained = {name for test in changed for name in test.checked.gained}
    return Checked(_unchecked(sorted(lost - gained), new), _unchecked(sorted(gained - lost), old))


def _unchecked(names: list[str], side: RunnableCorpus) -> list[str]:
    """Return those of the requirements that no test of a side checks."""

    def checked_in(file: File, wanted: list[str]) -> list[str]:
        audits = [side.audit(test) for test in file.tests if side.runs(test)]
        return [n for n in wanted if any(a.checks(n) for a in audits)]

    for file in side.files:
        if names:
            inputs = repr((names, side.behavior_entries, side.fingerprint(file)))
            found = file.content.stored("checks", inputs, partial(checked_in, file, names))
            names = [name for name in names if name not in found]
    return names
