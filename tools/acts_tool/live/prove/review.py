"""Find what a change to some tests does to their proofs, for `acts-tool diff --prove`."""

from collections.abc import Iterator

from acts_tool.analysis.diff.changes import NO_EFFECT
from acts_tool.analysis.diff.corpora import CorpusDiff
from acts_tool.analysis.diff.summary import MOST_LISTED, Escape
from acts_tool.analysis.lint import Options, lint
from acts_tool.core import markdown
from acts_tool.core.values import Json
from acts_tool.core.wording import first_few, listed, one_line, plural
from acts_tool.language.load import Selection
from acts_tool.language.model import Test
from acts_tool.live.agent import FAULTS, VARIANTS
from acts_tool.live.prove.proof import Proof, TestSubject, prove, subject_of
from acts_tool.live.run.pacing import Watcher
from acts_tool.live.run.plan import Plan
from acts_tool.live.run.results import PASS, SKIP
from acts_tool.live.run.target import RunOptions
from acts_tool.protocol.operations import FIRST_VERSION

_TITLES = {
    "stopped_passing": "Tests that stopped passing, or are new and do not pass",
    "no_longer_caught": "Faults no longer caught",
    "unproven": "Tests that catch no fault of their subject",
    "unfair": "MUST tests that fail a lawful agent",
    "newly_caught": "Faults newly caught",
}

Pair = tuple[Proof | None, Proof | None]


def review(
    comparison: CorpusDiff, old: Selection, new: Selection, options: Options, watcher: Watcher
) -> Json:
    """Prove the old and the new form of each changed test, and return the differences as JSON."""
    changed = [
        (each.old, each.new)
        for each in comparison.tests
        if each.verdict not in NO_EFFECT
        or (each.old and subject_of(each.old)) != (each.new and subject_of(each.new))
    ]
    sides = (old, [before for before, _ in changed]), (new, [after for _, after in changed])
    plans = [_plan(selection, tests, options) for selection, tests in sides if selection.files]
    proofs = prove(plans, [*FAULTS.values(), *VARIANTS.values()], RunOptions(), watcher)
    by_test: dict[Test | None, Proof] = {proof.test: proof for proof in proofs}
    pairs = [(by_test.get(before), by_test.get(after)) for before, after in changed]
    tried = [pair for pair in pairs if any(pair)]
    replaced = {after for _, after in changed}
    unchanged = {test: subject_of(test) for test in new.tests if test not in replaced}
    found: Json = {"tried": len(tried), "left_out": len(pairs) - len(tried)}
    found |= {key: [] for key in _TITLES}
    for before, after in tried:
        if after:
            for key, reason in _problems(before, after):
                found[key].append({"id": after.test.id, "reason": reason})
    found["no_longer_caught"] = _caught_only_by_first(tried, unchanged)
    found["newly_caught"] = _caught_only_by_first([pair[::-1] for pair in tried], unchanged)
    return found


def _plan(selection: Selection, tests: list[Test | None], options: Options) -> Plan:
    """Plan to run the tests, also past a broken file, which `diff` reports itself."""
    runnable = [test for test in tests if test and test.runs_at(FIRST_VERSION)]
    findings = lint(selection, options) if runnable else []
    return Plan(selection, runnable, 0, [each for each in findings if each.severity == "error"])


def _problems(before: Proof | None, after: Proof) -> Iterator[tuple[str, str]]:
    """Yield each key of the review that a test's new form belongs under, with the reason."""
    should_pass = {run.binding for run in (before.passes if before else after.sound_runs)}
    failing = [run for run in after.sound_runs if run.result not in (PASS, SKIP)]
    if after.why_not_counted and (should_pass or not before):
        yield "stopped_passing", after.why_not_counted
    elif run := next((run for run in failing if run.binding in should_pass), None):
        yield "stopped_passing", f"{run.result} on {run.binding}: {run.message}"
    if after.is_unproven:
        yield "unproven", f"it misses {listed(after.subject_faults)}"
    if after.is_unfair:
        yield "unfair", f"it fails {listed(after.failed_variants)}"


def _caught_only_by_first(pairs: list[Pair], unchanged: dict[Test, TestSubject | None]) -> Json:
    """Return the faults that only the first proof of a pair catches.

    An incidental catch counts only if no second proof makes it. `unchanged_tests` were not run, but
    their subject has the fault.
    """
    caught_by_others = {name for _, other in pairs if other for name in other.caught}
    catches = []
    for name, fault in FAULTS.items():
        firsts = (proof for proof, other in pairs if not (other and name in other.caught))
        alone = [proof for proof in firsts if proof and name in proof.caught]
        on_subject = [proof for proof in alone if name in proof.subject_faults]
        if on_subject or (alone and name not in caught_by_others):
            others = [test.id for test, about in unchanged.items() if about and about.has(fault)]
            catch = {"fault": name, "tests": [proof.test.id for proof in on_subject or alone]}
            catches.append(catch | {"on_subject": bool(on_subject), "unchanged_tests": others})
    return sorted(catches, key=lambda catch: not catch["on_subject"])


def review_text(found: Json) -> Iterator[str]:
    """Yield the lines of a review for a terminal."""
    yield from ("", f"Proof: {_headline(found)}")
    for key in filter(found.get, _TITLES):
        yield from ("", _TITLES[key], *(f"  {line}" for line in _lines(found[key], str, str)))


def review_markdown(found: Json) -> Iterator[str]:
    """Yield the lines of a review for a pull request."""
    yield f"**Proof**: {_headline(found)}"
    for key in filter(found.get, _TITLES):
        lines = _lines(found[key], markdown.code, markdown.text)
        yield from ("", f"**{_TITLES[key]}**", "", *(f"- {line}" for line in lines))


def _headline(found: Json) -> str:
    tried = f"{plural(found['tried'], 'changed test')} tried on the reference agent"
    if found["left_out"]:
        tried += f" ({found['left_out']} more cannot run at A2A {FIRST_VERSION})"
    has_entries = any(found[key] for key in _TITLES)
    return f"{tried}; {'no other test was run' if has_entries else 'nothing to report'}."


def _lines(entries: list[Json], code: Escape, text: Escape) -> list[str]:
    """Return a line for each test or fault. `code` and `text` escape names and prose."""

    def line(entry: Json) -> str:
        if "reason" in entry:
            return f"{code(one_line(entry['id']))}: {text(one_line(entry['reason'])[:300])}"
        names, others = entry["tests"], len(entry["unchanged_tests"])
        tests = listed(code(one_line(name)) for name in names[:3])
        tests += f" and {len(names) - 3} more" if len(names) > 3 else ""
        tests += "" if entry["on_subject"] else ", incidentally"
        about = plural(others, "unchanged test") if others else "no unchanged test"
        summary = FAULTS[entry["fault"]].summary  # ours, and Markdown already
        return f"{code(entry['fault'])}, by {tests}: {summary} (The subject of {about}.)"

    return first_few(list(map(line, entries)), MOST_LISTED, "and {} more")
