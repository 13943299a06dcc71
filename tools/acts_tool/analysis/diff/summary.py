"""What a reviewer needs first, in the words that every format shares."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from acts_tool.analysis.diff.changes import OUTCOMES, SWITCHED_OFF, VERDICTS, Change, ChangedTest
from acts_tool.analysis.diff.corpora import CorpusDiff, level_order
from acts_tool.analysis.lint import LocatedDiagnostic
from acts_tool.core.wording import listed, one_line, plural
from acts_tool.language.model import File
from acts_tool.language.vocabulary import LEVELS
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.requirements import draft_mark

MOST_LISTED = 20
_WIDEST_VALUE = 90
_REASONS = {
    "level": "counts for less",
    "applicability": "runs in fewer cases",
    "behavior": "relies on other behaviours",
    "check": "accepts more",
    "request": "sends other requests",
    "migration": "an old form changed, which runners take as it is written",
    "opaque": "cannot be compared",
}
"""Why a change of each kind needs a decision, the most telling kind first."""

Escape = Callable[[str], str]


class Answer(NamedTuple):
    """One of the two questions that the summary starts with, and its answer."""

    key: str
    question: str
    answer: str
    """`yes`, `maybe` or `no`."""
    reason: str


class Decision(NamedTuple):
    """One thing that stops `--fail-on weaker`, for a reviewer to accept or refuse."""

    level: str
    name: str
    reason: str
    detail: Change | None
    file: File
    line: int
    is_on_old_side: bool = False


def answers(comparison: CorpusDiff) -> list[Answer]:
    """Answer whether an agent that passed can now fail, and whether one that failed can pass."""

    def answer(tests: list[ChangedTest], certain: set[str], is_in_doubt: bool) -> tuple[str, str]:
        doubts = ("different" if test.counts_as("different") else "unknown" for test in tests)
        labels = zip((test.verdict for test in tests), doubts, strict=True)
        counts = Counter(verdict if verdict in certain else doubt for verdict, doubt in labels)
        word = "yes" if certain & counts.keys() else "maybe" if tests or is_in_doubt else "no"
        return word, ", ".join(f"{count} {verdict}" for verdict, count in counts.items())

    gains = [test for test in comparison.tests if test.may_gain_failures]
    losses = [test for test in comparison.tests if test.may_lose_failures]
    fail = answer(gains, {"added", "stricter", "mixed"}, bool(comparison.unread))
    pass_ = answer(losses, {"removed", "weaker", "mixed"}, comparison.has("weaker"))
    if any(e.endswith(OUTCOMES[1]) for test in losses for c in test.changes for e in c.examples):
        pass_ = "yes", pass_[1]
    return [
        Answer("may_now_fail", "Can an agent that passed now fail?", *fail),
        Answer("may_now_pass", "Can an agent that failed now pass?", *pass_),
    ]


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
    def rank(change: Change) -> tuple[bool, int]:
        return not change.note.startswith(SWITCHED_OFF), [*_REASONS, change.kind].index(change.kind)

    test, reason = changed.test, f"removed: {clipped(changed.test.name)}"
    losses = sorted((change for change in changed.changes if not change.keeps_failures), key=rank)
    change = losses[0] if losses else None
    line = test.line(change.at if change else ())
    if change and change.kind in ("applicability", "runner") and not change.path:
        reason, change = clipped(change.note, 200), None
    elif change and change.note.startswith(SWITCHED_OFF):
        reason, change = change.note, change._replace(note="")
    elif change:
        is_unsure = (change.kind, change.effect) == ("check", "unknown")
        reason = "may accept more" if is_unsure else _REASONS.get(change.kind, _REASONS["opaque"])
        if change.examples:
            change = change._replace(
                path="", old=None, new=None, note="", examples=change.examples[-1:]
            )
    reason += f" (and {len(losses) - 1} more)" if losses[1:] else ""
    if lost := changed.checked.lost:
        reason += f", and no longer checks {first_few(map(_requirement, lost), 3)}"
    return Decision(
        changed.level, name_of(changed), reason, change, test.file, line, not changed.new
    )


def must_tests(comparison: CorpusDiff) -> dict[str, list[str]]:
    """Return the ids of the MUST tests that ask for less, by the way in which they do."""
    found: dict[str, list[str]] = {
        key: [] for key in ("removed", "weakened", "loosened", "rewritten", "narrowed")
    }
    for test in sorted(comparison.tests, key=level_order):
        kinds = {change.kind for change in test.changes if change.may_be("weaker")}
        if not (
            test.old and test.old.level == "must" and (kinds or test.checked.lost or not test.new)
        ):
            continue
        key = "rewritten" if test.counts_as("different") else "loosened" if test.new else "removed"
        if kinds == {"applicability"} and key == "loosened":
            key = "narrowed"
        elif (key, test.verdict) == ("loosened", "weaker") or (
            "level" in kinds and test.test.level
        ):
            key = "weakened"
        found[key].append(test.test.id)
    return found


def counts(comparison: CorpusDiff) -> dict[str, Counter[str]]:
    """Return the number of tests by verdict, and then by level."""
    table: dict[str, Counter[str]] = {name: Counter() for name in VERDICTS}
    for test in comparison.tests:
        table[test.verdict][test.level] += 1
    return table | {"unchanged": comparison.unchanged}


def count_rows(comparison: CorpusDiff) -> list[list[str]]:
    """Return the counts as a table with a heading, without the verdicts that no test has."""
    rows = [
        [verdict, *(str(row[level]) for level in LEVELS), str(row.total())]
        for verdict, row in counts(comparison).items()
        if row
    ]
    return [["", *(level.upper() for level in LEVELS), "all"], *rows]


def tally(comparison: CorpusDiff) -> str:
    """Return the counts as one line, such as "2 weaker, 90 unchanged"."""
    totals = {verdict: row.total() for verdict, row in counts(comparison).items() if row}
    if not comparison.tests and not comparison.unread:
        return f"No test changed ({comparison.unchanged.total()} compared)"
    return ", ".join(f"{count} {verdict}" for verdict, count in totals.items()) or "No test read"


def notes(comparison: CorpusDiff, literal: Escape) -> Iterator[str]:
    """Yield the rest of the summary, a sentence each. `literal` makes users' text safe."""
    lists = {
        "No test checks any more": [*map(_requirement, comparison.checked.lost)],
        "Newly checked": [*map(_requirement, comparison.checked.gained)],
        "Changed in sut-behaviors.yaml": comparison.behaviors,
        "Newly demanded behaviours": comparison.demanded.behaviors,
        "Newly demanded runner requirements": comparison.demanded.runner_requirements,
        "Newly demanded variables": comparison.demanded.variables,
    }
    yield from (
        f"{title}: {first_few(map(literal, names))}" for title, names in lists.items() if names
    )
    added, fixed = comparison.added_diagnostics, comparison.fixed_diagnostics
    if added or fixed:
        yield f"Lint: adds {_by_severity(added)}; fixes {_by_severity(fixed)}"


def facts(test: ChangedTest, literal: Escape) -> Iterator[str]:
    """Yield the lines on a test as a whole, such as its changed variables and requirements."""
    if test.verdict in ("different", "unknown") and not test.may_lose_failures:
        yield "every failure is still a failure"
    lost, gained = ([*map(_requirement, names)] for names in test.checked)
    lists = {
        "uses changed variables": test.variables,
        "no longer checks": lost,
        "now checks": gained,
    }
    yield from (
        f"{title}: {first_few(map(literal, names))}" for title, names in lists.items() if names
    )


def _requirement(name: str) -> str:
    return f"{name} (draft)" if draft_mark(name) else name


def _by_severity(diagnostics: list[LocatedDiagnostic]) -> str:
    found = Counter(diagnostic.severity for diagnostic in diagnostics)
    kinds = [plural(found[name], name) for name in ("error", "warning", "note") if found[name]]
    return listed(kinds) or "nothing"


def first_few(items: Iterable[str], most: int = MOST_LISTED) -> str:
    """Join the first items with commas, and count the rest."""
    names = list(items)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def clipped(text: str, width: int = _WIDEST_VALUE) -> str:
    """Return the text on one line, cut short if it is too wide."""
    return one_line(text if len(text) <= width else text[: width - 1] + "…")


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
    remarks = "; ".join(words(clipped(r, 160)) for r in (*change.examples, change.note) if r)
    if values and remarks:
        values, remarks = f"{values} ({remarks})", ""
    return ": ".join(filter(None, (place, values, remarks)))


def _around_first_difference(old: str, new: str) -> tuple[str, str]:
    unequal = (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    start = next(unequal, min(len(old), len(new))) - _WIDEST_VALUE // 4
    if start > 0 and max(len(old), len(new)) > _WIDEST_VALUE:
        old, new = f"…{old[start:]}", f"…{new[start:]}"
    return clipped(old), clipped(new)


def gate_message(comparison: CorpusDiff, fail_on: list[str]) -> str | None:
    """Return why `--fail-on` with these verdicts stops the change, or None if it does not."""
    matched = [verdict for verdict in fail_on if comparison.has(verdict)]
    tests = [test for test in comparison.tests if any(map(test.counts_as, matched))]
    names = first_few(map(name_of, tests)) or "runners cannot load a file"
    return f"failing because of --fail-on {','.join(matched)}: {names}" if matched else None
