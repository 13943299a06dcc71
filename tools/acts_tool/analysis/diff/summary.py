"""What a reviewer needs first, in the words that every format shares."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from acts_tool.analysis.diff.changes import SWITCHED_OFF, VERDICTS, Change, ChangedTest
from acts_tool.analysis.diff.corpora import CorpusDiff, level_order
from acts_tool.analysis.lint import LocatedDiagnostic
from acts_tool.core.values import grouped
from acts_tool.core.wording import listed, one_line, plural, shortened
from acts_tool.language.model import File
from acts_tool.language.vocabulary import LEVELS
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.requirements import draft_mark

MOST_LISTED = 20
_WIDEST_VALUE = 90
_IN_DOUBT = "in doubt"
_QUESTIONS = {
    "may_now_fail": "Can an agent that passed now fail?",
    "may_now_pass": "Can an agent that failed now pass?",
}
_REASONS = {
    "level": "counts for less",
    "applicability": "runs in fewer cases",
    "behavior": "relies on other behaviours",
    "check": "accepts more",
    "request": "sends other requests",
    "migration": "changes an old form, which a runner may take literally",
    "opaque": "cannot be compared",
}
"""Why a change of each kind needs a decision, the most telling kind first."""

Escape = Callable[[str], str]


class Decision(NamedTuple):
    """One thing that stops `--fail-on weaker`, for a reviewer to accept or refuse."""

    level: str
    name: str
    reason: str
    detail: Change | None
    file: File
    line: int
    is_on_old_side: bool = False
    test: ChangedTest | None = None


def answers(comparison: CorpusDiff) -> dict[str, tuple[str, str]]:
    """Answer each question with `yes`, `maybe` or `no`, and with the counts behind that."""

    def answer(labels: list[str], is_in_doubt: bool) -> tuple[str, str]:
        counts = Counter(sorted(labels, key=lambda label: label == _IN_DOUBT))
        word = "yes" if counts.keys() - {_IN_DOUBT} else "maybe" if labels or is_in_doubt else "no"
        return word, ", ".join(f"{count} {label}" for label, count in counts.items())

    def label(test: ChangedTest, way: str, whole: str) -> str:
        if test.verdict in (way, whole, "mixed"):
            return test.verdict
        if way == "weaker" and any(change.has_new_pass for change in test.changes):
            return "weaker in part"
        return _IN_DOUBT

    tests = comparison.tests
    gains = [label(test, "stricter", "added") for test in tests if test.may_gain_failures]
    losses = [label(test, "weaker", "removed") for test in tests if test.may_lose_failures]
    return {
        "may_now_fail": answer(gains, bool(comparison.unread)),
        "may_now_pass": answer(losses, comparison.has("weaker")),
    }


def answer_lines(comparison: CorpusDiff, emphasis: str = "") -> Iterator[str]:
    """Yield the two questions that the summary starts with, each with its answer."""
    for key, (word, why) in answers(comparison).items():
        line = f"{_QUESTIONS[key]} {emphasis}{word.capitalize()}{emphasis}"
        yield f"{line}: {why}" if why else line


def decisions(comparison: CorpusDiff) -> list[Decision]:
    """Return all that may lose a failure: first whole files, then the tests by level."""
    if not comparison.has("weaker"):
        return []
    files: dict[File, Decision] = {}
    for side, file in comparison.unread:
        why = f"cannot be read on the {side} side, so its tests are not compared"
        files[file] = Decision("", file.path.name, why, None, file, 1, side == "old")
    for each in reversed(comparison.refusals):
        why = f"runners refuse this file, and then run no test: {clipped(each.message, 160)}"
        files[each.file] = Decision("", each.file.path.name, why, None, each.file, each.line)
    tests = sorted((test for test in comparison.tests if test.may_lose_failures), key=level_order)
    return [*files.values(), *map(_decision, tests)]


def _decision(changed: ChangedTest) -> Decision:
    def rank(change: Change) -> tuple[bool, int, bool]:
        kind = [*_REASONS, change.kind].index(change.kind)
        return not change.note.startswith(SWITCHED_OFF), kind, not change.has_new_pass

    test = changed.test
    losses = sorted((change for change in changed.changes if not change.keeps_failures), key=rank)
    reason, detail = _reason(losses[0]) if losses else ("removed", None)
    if others := losses[1:]:
        reason += f" (and {plural(len(others), 'other change')})"
    line = test.line(losses[0].at if losses else ())
    name, is_removed = name_of(changed), not changed.new
    return Decision(changed.level, name, reason, detail, test.file, line, is_removed, changed)


def _reason(change: Change) -> tuple[str, Change | None]:
    """Return why a change needs a decision, and what of it that reason leaves unsaid."""
    if change.kind in ("applicability", "runner") and not change.path:
        return clipped(change.note, 200), None
    if change.note.startswith(SWITCHED_OFF):
        return change.note, change._replace(note="")
    reason = _REASONS.get(change.kind, _REASONS["opaque"])
    if change.kind == "applicability":
        return reason, change._replace(note="")
    if change.kind == "check" and change.has_new_pass:
        return reason, Change("weaker", "check", change.step, "", examples=change.examples[-1:])
    is_unsure = (change.kind, change.effect) == ("check", "unknown")
    return "may accept more" if is_unsure else reason, change


def loss_facts(test: ChangedTest, literal: Escape, most: int = MOST_LISTED) -> Iterator[str]:
    """Yield a phrase on the requirements that a test lost, and one on where its steps went."""
    yield from _listing("no longer checks", _with_draft_marks(test.checked.lost), literal, most)
    if other := test.successor:
        yield f"its old steps are now those of: {literal(other.id)} ({other.level.upper()})"


def must_tests(comparison: CorpusDiff) -> dict[str, list[str]]:
    """Return the ids of the MUST tests that ask for less, by the way in which they do."""
    ways = ("removed", "weakened", "loosened", "rewritten", "narrowed")
    tests = [test for test in comparison.tests if test.old and test.old.level == "must"]
    found = grouped(sorted(tests, key=level_order), _way_of_asking_less)
    return {way: [each.test.id for each in found.get(way, ())] for way in ways}


def _way_of_asking_less(test: ChangedTest) -> str | None:
    kinds = {change.kind for change in test.changes if change.may_be("weaker")}
    if not test.new:
        return "removed"
    if not (kinds or test.checked.lost):
        return None
    if "level" in kinds and test.new.level:
        return "weakened"
    if test.counts_as("different"):
        return "rewritten"
    if kinds == {"applicability"}:
        return "narrowed"
    return "weakened" if test.verdict == "weaker" else "loosened"


def counts(comparison: CorpusDiff) -> dict[str, dict[str, int]]:
    """Return the number of tests with each verdict, by level and in `total`."""
    found = grouped(comparison.tests, lambda test: test.verdict)
    table = {name: Counter(test.level for test in found.get(name, ())) for name in VERDICTS}
    return {
        verdict: {level: row[level] for level in LEVELS} | {"total": row.total()}
        for verdict, row in (table | {"unchanged": comparison.unchanged}).items()
    }


def tally(comparison: CorpusDiff) -> str:
    """Return the counts as one line, such as "2 weaker, 90 unchanged"."""
    if not comparison.tests and not comparison.unread:
        return f"No test changed ({comparison.unchanged.total()} compared)"
    totals = (f"{row['total']} {name}" for name, row in counts(comparison).items() if row["total"])
    return ", ".join(totals) or "No test read"


def notes(comparison: CorpusDiff, literal: Escape) -> Iterator[str]:
    """Yield the rest of the summary, a sentence each. `literal` makes users' text safe."""
    for title, names in {
        "No test checks any more": _with_draft_marks(comparison.checked.lost),
        "Newly checked": _with_draft_marks(comparison.checked.gained),
        "Changed in sut-behaviors.yaml": comparison.behaviors,
        "Newly demanded behaviours": comparison.demanded.behaviors,
        "Newly demanded runner requirements": comparison.demanded.runner_requirements,
        "Newly demanded variables": comparison.demanded.variables,
    }.items():
        yield from _listing(title, names, literal)
    added, fixed = comparison.findings
    if added or fixed:
        yield f"Lint: adds {_by_severity(added)}; fixes {_by_severity(fixed)}"


def facts(test: ChangedTest, literal: Escape) -> Iterator[str]:
    """Yield the lines on a test as a whole, such as its changed variables and requirements."""
    if test.verdict in ("different", "unknown") and not test.may_lose_failures:
        yield "every failure is still a failure"
    yield from _listing("uses changed variables", test.variables, literal)
    yield from loss_facts(test, literal)
    yield from _listing("now checks", _with_draft_marks(test.checked.gained), literal)


def _with_draft_marks(requirements: Sequence[str]) -> list[str]:
    return [f"{name} (draft)" if draft_mark(name) else name for name in requirements]


def _by_severity(diagnostics: list[LocatedDiagnostic]) -> str:
    found = Counter(diagnostic.severity for diagnostic in diagnostics)
    kinds = [plural(found[name], name) for name in ("error", "warning", "note") if found[name]]
    return listed(kinds) or "nothing"


def _listing(
    title: str, names: Sequence[str], literal: Escape, most: int = MOST_LISTED
) -> Iterator[str]:
    """Yield a line with the first names and the number of the others, unless there are none."""
    if names:
        rest = f" and {len(names) - most} more" if names[most:] else ""
        yield f"{title}: {', '.join(map(literal, names[:most]))}{rest}"


def clipped(text: str, width: int = _WIDEST_VALUE) -> str:
    """Return the text on one line, cut short if it is too wide."""
    return one_line(shortened(text, width))


def name_of(test: ChangedTest) -> str:
    """Return the test's id, fit to print."""
    return clipped(test.test.id) or "(no id)"


def title_of(test: ChangedTest) -> str:
    """Return the test's name, and its version of A2A if it is added or cannot run."""
    title, version = clipped(test.test.name), clipped(test.test.version)
    if test.new and not test.can_run:
        return f"{title} (A2A {version}, later than the corpus's version)"
    return f"{title} (A2A {version})" if not test.old and version != FIRST_VERSION else title


def change_line(change: Change, literal: Escape = str, words: Escape = str) -> str:
    """Return a change as "step path: old → new (meaning)". The escapes make users' text safe."""
    path = "" if change.path in (change.old, change.new) else change.path
    place = " ".join(literal(clipped(part)) for part in (change.step, path) if part)
    values = ""
    if change.old is not None or change.new is not None:
        old, new = _around_first_difference(change.old or "", change.new or "")
        values = " → ".join(literal(text) if text else "(none)" for text in (old, new))
    said = (*change.examples, change.note, *_hard_to_see(change))
    remarks = "; ".join(words(clipped(remark, 160)) for remark in said if remark)
    if values and remarks:
        values, remarks = f"{values} ({remarks})", ""
    return ": ".join(filter(None, (place, values, remarks)))


def _hard_to_see(change: Change) -> Iterator[str]:
    """Yield a remark on white space, or on a stray letter that may look like an ASCII one."""
    old, new = change.old or "", change.new or ""
    if old != new and one_line(old) == one_line(new):
        yield "they differ in white space"
    stray = {each for each in {*change.path, *({*old} ^ {*new})} if not each.isascii()}
    if len(stray) <= 2:  # more is text in another script
        for each in sorted(stray):
            yield f"note the U+{ord(each):04X} {unicodedata.name(each, 'character')}"


def _around_first_difference(old: str, new: str) -> tuple[str, str]:
    unequal = (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    start = next(unequal, min(len(old), len(new))) - _WIDEST_VALUE // 4
    if start > 0 and max(len(old), len(new)) > _WIDEST_VALUE:
        old, new = f"…{old[start:]}", f"…{new[start:]}"
    return clipped(old), clipped(new)


def gate_message(comparison: CorpusDiff, fail_on: list[str]) -> str | None:
    """Return why `--fail-on` with these verdicts stops the change, or None if it does not."""
    if not (matched := [verdict for verdict in fail_on if comparison.has(verdict)]):
        return None
    tests = [test for test in comparison.tests if any(map(test.counts_as, matched))]
    names = [name_of(test) for test in tests] or ["runners cannot load a file"]
    return next(_listing(f"failing because of --fail-on {','.join(matched)}", names, str))
