"""What a reviewer needs first, in words that every format shares."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from acts_tool.analysis.diff.changes import VERDICTS, Change, ChangedTest
from acts_tool.analysis.diff.corpora import CorpusDiff
from acts_tool.analysis.lint import LocatedDiagnostic
from acts_tool.core.wording import listed, one_line, plural
from acts_tool.language.vocabulary import LEVELS

MOST_LISTED = 20
_WIDEST_VALUE = 90
_DOUBTFUL = ("different", "unknown")


class Effect(NamedTuple):
    key: str
    question: str
    answer: str
    """`yes`, `maybe` or `no`."""
    reason: str


class Group(NamedTuple):
    key: str
    title: str
    tests: list[ChangedTest]
    is_detailed: bool
    """Whether each test deserves a line of its own."""


def effects(comparison: CorpusDiff) -> list[Effect]:
    def effect(key: str, question: str, *certain: str) -> Effect:
        tests = [test for test in comparison.tests if test.verdict in (*certain, *_DOUBTFUL)]
        counts = Counter(test.verdict for test in tests)
        answer = "maybe" if tests or comparison.unread else "no"
        narrowed = sum(test.verdict == "weaker" and test.is_only_narrowed for test in tests)
        asides = {"weaker": f" ({narrowed} only in where they apply)"} if narrowed else {}
        parts = [
            f"{counts[name]} {name}{asides.get(name, '')}"
            for name in (*certain, *_DOUBTFUL)
            if counts[name]
        ]
        is_certain = any(counts[name] for name in certain)
        return Effect(key, question, "yes" if is_certain else answer, ", ".join(parts))

    return [
        effect("may_now_fail", "Can an agent that passed now fail?", "added", "stricter", "mixed"),
        effect("may_now_pass", "Can an agent that failed now pass?", "removed", "weaker", "mixed"),
    ]


def was_must(test: ChangedTest) -> bool:
    return test.old is not None and test.old.level == "must"


def level_of(test: ChangedTest) -> str:
    """The higher of its two levels, so that a demoted MUST is still seen as one."""
    return next((x for x in LEVELS if any(t and t.level == x for t in (test.old, test.new))), "")


def groups(comparison: CorpusDiff) -> list[Group]:
    """The tests that ask less than before. Each is in one group at most."""
    found: dict[str, list[ChangedTest]] = {}
    for test in comparison.tests:
        kinds = {change.kind for change in test.loosenings}
        if test.verdict == "removed":
            key = "removed"
        elif not kinds or not test.old:
            continue
        elif test.is_only_narrowed:
            key = "narrowed"
        elif test.verdict == "weaker" or ("level" in kinds and test.test.level):
            key = "weakened"
        else:
            key = "rewritten" if test.verdict == "different" else "loosened"
        if was_must(test) or key in ("removed", "weakened"):
            found.setdefault(key, []).append(test)
    titles = {
        "removed": "Removed",
        "weakened": "Weakened",
        "loosened": "MUST tests that are weaker in part, or may be",
        "rewritten": "MUST tests with other requests, that also drop or loosen something",
        "narrowed": "MUST tests that only apply less widely",
    }
    result = []
    for key, title in titles.items():
        tests = sorted(found.get(key, ()), key=_must_first)
        is_detailed, count = key in ("removed", "weakened"), str(len(tests))
        if is_detailed:
            count = f"{plural(len(tests), 'test')}, {sum(map(was_must, tests))} MUST"
        result.append(Group(key, f"{title}: {count}", tests, is_detailed))
    return result


def _must_first(test: ChangedTest) -> tuple[int, str]:
    return (*LEVELS, "").index((test.old or test.test).level), test.test.id


def counts(comparison: CorpusDiff) -> dict[str, Counter[str]]:
    """By verdict, then by level."""
    table: dict[str, Counter[str]] = {name: Counter() for name in (*VERDICTS, "unchanged")}
    for test in comparison.tests:
        table[test.verdict][level_of(test)] += 1
    table["unchanged"].update(test.level for test in comparison.unchanged)
    return table


def count_rows(comparison: CorpusDiff) -> list[list[str]]:
    """With a heading; verdicts that no test has are left out."""
    rows = [
        [verdict, *(str(row[level]) for level in LEVELS), str(row.total())]
        for verdict, row in counts(comparison).items()
        if row
    ]
    return [["", *(level.upper() for level in LEVELS), "all"], *rows]


def tally(comparison: CorpusDiff) -> str:
    totals = {verdict: row.total() for verdict, row in counts(comparison).items() if row}
    if not comparison.tests and not comparison.unread:
        return f"No test changed ({len(comparison.unchanged)} compared)"
    return ", ".join(f"{count} {verdict}" for verdict, count in totals.items()) or "No test read"


def notes(comparison: CorpusDiff, literal: Callable[[str], str]) -> list[str]:
    """The rest of the summary, a sentence each. Users' text passes through `literal`."""
    behaviors, requirements, variables = comparison.demanded
    lines = [
        f"Newly demanded {what}: {some(map(literal, names))}"
        for what, names in (
            ("behaviours", behaviors),
            ("runner requirements", requirements),
            ("variables", variables),
        )
        if names
    ]
    added, fixed = comparison.added_diagnostics, comparison.fixed_diagnostics
    if added or fixed:
        lines.append(f"Lint: adds {_diagnostics(added)}; fixes {_diagnostics(fixed)}")
    if comparison.unread:
        names = (f"{literal(file.name)} ({side})" for side, file in comparison.unread)
        lines.append(f"Not compared, because it cannot be read: {some(names)}")
    return lines


def _diagnostics(diagnostics: list[LocatedDiagnostic]) -> str:
    found = Counter(diagnostic.severity for diagnostic in diagnostics)
    kinds = [plural(found[name], name) for name in ("error", "warning", "note") if found[name]]
    return listed(kinds) or "nothing"


def some(items: Iterable[str]) -> str:
    names = list(items)
    rest = len(names) - MOST_LISTED
    return ", ".join(names[:MOST_LISTED]) + (f" and {rest} more" if rest > 0 else "")


def clipped(text: str, width: int = _WIDEST_VALUE) -> str:
    return one_line(text if len(text) <= width else text[: width - 1] + "…")


def name_of(test: ChangedTest) -> str:
    return clipped(test.test.id) or "(no id)"


def _sides(old: str, new: str) -> tuple[str, str]:
    """Two long values, cut so that where they differ stays in sight."""
    unequal = (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    start = next(unequal, min(len(old), len(new))) - _WIDEST_VALUE // 4
    if start > 0 and max(len(old), len(new)) > _WIDEST_VALUE:
        old, new = f"…{old[start:]}", f"…{new[start:]}"
    return clipped(old), clipped(new)


def change_line(
    change: Change, literal: Callable[[str], str] = str, words: Callable[[str], str] = str
) -> str:
    """Step, path, old → new, and what that means. `literal` and `words` make users' text safe."""
    path = "" if change.path in (change.old, change.new) else change.path
    place = " ".join(literal(clipped(part)) for part in (change.step, path) if part)
    values = ""
    if change.old is not None or change.new is not None:
        old, new = _sides(change.old or "", change.new or "")
        values = " → ".join(literal(text) if text else "(none)" for text in (old, new))
    remarks = "; ".join(words(clipped(r, 160)) for r in (*change.examples, change.note) if r)
    if values and remarks:
        values, remarks = f"{values} ({remarks})", ""
    return ": ".join(filter(None, (place, values, remarks)))


def reason(test: ChangedTest) -> Change | None:
    """The change that says best how a test asks less."""
    ranked = sorted(test.loosenings, key=lambda c: (c.kind != "level", c.kind == "applicability"))
    return next(iter(ranked or test.changes), None)


def brief(change: Change) -> Change:
    """Only the example, where there is one."""
    if change.examples:
        return change._replace(path="", old=None, new=None, note="", examples=change.examples[-1:])
    return change


def refusal(comparison: CorpusDiff, fail_on: list[str]) -> str | None:
    """Why a gate on these verdicts stops the change, if it does."""
    matched = [verdict for verdict in fail_on if comparison.has(verdict)]
    tests = [test for test in comparison.tests if any(map(test.counts_as, matched))]
    names = some(map(name_of, tests)) or "a file cannot be read"
    return f"failing because of --fail-on {','.join(matched)}: {names}" if matched else None
