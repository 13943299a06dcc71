"""Find what a change to some tests does to their proofs, for `acts-tool diff --prove`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from acts_tool.analysis.diff import CorpusDiff
from acts_tool.analysis.lint import Options, lint
from acts_tool.core import markdown
from acts_tool.core.values import Json
from acts_tool.core.wording import listed, one_line, plural
from acts_tool.language.load import Selection
from acts_tool.language.model import Test
from acts_tool.live.agent import FAULTS, VARIANTS
from acts_tool.live.prove.proof import Proof, TestSubject, prove, subject_of
from acts_tool.live.run.plan import Plan
from acts_tool.live.run.results import PASS, SKIP, Watcher
from acts_tool.live.run.target import RunnerVariables
from acts_tool.protocol.operations import FIRST_VERSION

_SAME_MEANING = ("prose", "renamed", "equivalent")
_MOST_LISTED = 20

Pair = tuple[Proof | None, Proof | None]
Style = Callable[[str], str]


class ChangedCatch(NamedTuple):
    """A fault that some tests catch on one side of the change only."""

    fault: str
    tests: list[str]
    on_subject: bool
    unchanged_tests: list[str]
    """The unchanged tests whose subject has the fault. They were not run."""


class TestProblem(NamedTuple):
    """A test's id, with what is wrong with the test."""

    id: str
    reason: str


@dataclass(frozen=True)
class Review:
    """What the changed tests stopped and started proving."""

    tried: int
    left_out: int
    """The number of changed tests that cannot run at A2A 1.0."""
    stopped_passing: list[TestProblem]
    no_longer_caught: list[ChangedCatch]
    unproven: list[TestProblem]
    unfair: list[TestProblem]
    newly_caught: list[ChangedCatch]

    def as_json(self) -> Json:
        return {
            key: [each._asdict() for each in value] if isinstance(value, list) else value
            for key, value in vars(self).items()
        }

    def as_text(self) -> Iterator[str]:
        yield from ("", f"Proof: {self._headline()}")
        for title, lines in self._groups(str, str):
            yield from ("", title, *(f"  {line}" for line in lines))

    def as_markdown(self) -> Iterator[str]:
        yield f"**Proof**: {self._headline()}"
        for title, lines in self._groups(markdown.code, markdown.text):
            yield from ("", f"**{title}**", "", *(f"- {line}" for line in lines))

    def _headline(self) -> str:
        tried = f"{plural(self.tried, 'changed test')} tried on the reference agent"
        others = (
            f" ({self.left_out} more cannot run at A2A {FIRST_VERSION})" if self.left_out else ""
        )
        has_entries = any(self._groups(str, str))
        return (
            f"{tried}{others}; {'no other test was run' if has_entries else 'nothing to report'}."
        )

    def _groups(self, code: Style, text: Style) -> Iterator[tuple[str, list[str]]]:
        """Yield each heading with its lines. `code` and `text` escape names and prose."""

        def line(entry: ChangedCatch | TestProblem) -> str:
            if isinstance(entry, TestProblem):
                return f"{code(one_line(entry.id))}: {text(one_line(entry.reason)[:300])}"
            tests = listed(code(one_line(name)) for name in entry.tests[:3])
            how = f" and {len(entry.tests) - 3} more" if len(entry.tests) > 3 else ""
            how += "" if entry.on_subject else ", incidentally"
            others = len(entry.unchanged_tests)
            about = plural(others, "unchanged test") if others else "no unchanged test"
            summary = FAULTS[entry.fault].summary  # ours, and Markdown already
            return f"{code(entry.fault)}, by {tests}{how}: {summary} (The subject of {about}.)"

        titled: dict[str, list[ChangedCatch] | list[TestProblem]] = {
            "Tests that stopped passing, or are new and do not pass": self.stopped_passing,
            "Faults no longer caught": self.no_longer_caught,
            "Tests that catch no fault of their subject": self.unproven,
            "MUST tests that fail a lawful agent": self.unfair,
            "Faults newly caught": self.newly_caught,
        }
        for title, entries in titled.items():
            more = (
                [f"and {len(entries) - _MOST_LISTED} more"] if len(entries) > _MOST_LISTED else []
            )
            if entries:
                yield title, [*map(line, entries[:_MOST_LISTED]), *more]


def review(
    comparison: CorpusDiff, old: Selection, new: Selection, options: Options, watcher: Watcher
) -> Review:
    """Prove the old and the new form of each changed test, and compare the results."""
    changed = [
        (each.old, each.new)
        for each in comparison.tests
        if each.verdict not in _SAME_MEANING
        or (each.old and subject_of(each.old)) != (each.new and subject_of(each.new))
    ]
    plans = [
        _plan(selection, [pair[side] for pair in changed], options)
        for side, selection in enumerate((old, new))
        if selection.files
    ]
    proofs = prove(plans, [*FAULTS.values(), *VARIANTS.values()], RunnerVariables(), watcher)
    by_test: dict[Test | None, Proof] = {proof.test: proof for proof in proofs}
    pairs = [(by_test.get(before), by_test.get(after)) for before, after in changed]
    tried = [pair for pair in pairs if any(pair)]
    replaced = {after for _, after in changed}
    subjects = {test: subject_of(test) for test in new.tests if test not in replaced}
    now = [after for _, after in tried if after]
    return Review(
        tried=len(tried),
        left_out=len(pairs) - len(tried),
        stopped_passing=list(filter(None, map(_stopped_passing, tried))),
        no_longer_caught=_caught_only_by_first(tried, subjects),
        unproven=[
            TestProblem(p.test.id, f"it misses {listed(p.misses)}") for p in now if p.is_unproven
        ],
        unfair=[
            TestProblem(p.test.id, f"it fails {listed(p.failed_variants)}")
            for p in now
            if p.is_unfair
        ],
        newly_caught=_caught_only_by_first([(after, before) for before, after in tried], subjects),
    )


def _plan(selection: Selection, tests: list[Test | None], options: Options) -> Plan:
    """Plan to run the tests, also past a broken file, which `diff` reports itself."""
    runnable = [test for test in tests if test and test.runs_at(FIRST_VERSION)]
    findings = lint(selection, options) if runnable else []
    return Plan(selection, runnable, 0, [each for each in findings if each.severity == "error"])


def _stopped_passing(pair: Pair) -> TestProblem | None:
    before, after = pair
    if after is None:
        return None
    could_pass = {run.binding for run in before.passes} if before else None
    if after.why_not_counted and (could_pass is None or could_pass):
        return TestProblem(after.test.id, after.why_not_counted)
    for run in after.sound_runs:
        if run.result not in (PASS, SKIP) and (could_pass is None or run.binding in could_pass):
            return TestProblem(after.test.id, f"{run.result} on {run.binding}: {run.message}")
    return None


def _caught_only_by_first(
    pairs: list[Pair], unchanged: dict[Test, TestSubject | None]
) -> list[ChangedCatch]:
    """Return the faults that only the first proof of a pair catches.

    An incidental catch counts only if no second proof makes it.
    """
    caught_by_others = {name for _, other in pairs if other for name in other.caught}
    catches = []
    for name, fault in FAULTS.items():
        alone = [
            proof
            for proof, other in pairs
            if proof and name in proof.caught and not (other and name in other.caught)
        ]
        on_subject = [proof for proof in alone if name in proof.subject_faults]
        if on_subject or (alone and name not in caught_by_others):
            tests = [proof.test.id for proof in on_subject or alone]
            others = [
                test.id for test, subject in unchanged.items() if subject and subject.has(fault)
            ]
            catches.append(ChangedCatch(name, tests, bool(on_subject), others))
    return sorted(catches, key=lambda catch: not catch.on_subject)
