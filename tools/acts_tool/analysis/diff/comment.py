"""A comparison as a pull-request comment."""

from collections.abc import Iterable, Iterator, Sequence

from acts_tool.analysis.diff import summary
from acts_tool.analysis.diff.changes import VERDICTS, ChangedTest
from acts_tool.analysis.diff.corpora import CorpusDiff
from acts_tool.analysis.diff.summary import (
    MOST_LISTED,
    Group,
    change_line,
    clipped,
    level_of,
    name_of,
)
from acts_tool.analysis.lint import LocatedDiagnostic
from acts_tool.core.markdown import code, text

LIMIT = 65_536
"""GitHub's, in characters. Counting bytes keeps within it however they are counted."""
_MOST_CHANGES = 25
_TOP_SHARE = 6_000
_RESERVE = 4_000
"""For the frame of each folded section."""
_CUT = "More is left out to fit a comment: `acts-tool diff` prints it all."


def comment(comparison: CorpusDiff, old: str, new: str, extra: Sequence[str] = ()) -> str:
    """`extra` is lines of ready Markdown, for the end of the summary."""
    lines = [f"### ACTS changes: {code(clipped(old))} → {code(clipped(new))}", ""]
    for _, question, answer, why in summary.effects(comparison):
        lines.append(f"- {question} **{answer.capitalize()}**" + (f": {why}" if why else ""))
    for group in summary.groups(comparison):
        if group.tests:
            lines += ["", f"**{group.title}**", "", *_within(_group(group), _TOP_SHARE)]
    if comparison.tests:
        head, *rows = summary.count_rows(comparison)
        lines += ["", _row(head), "|---|--:|--:|--:|--:|", *map(_row, rows)]
    else:
        lines += ["", f"{summary.tally(comparison)}."]
    notes = summary.notes(comparison, lambda name: code(clipped(name, 60)))
    lines += ["", *_within((f"- {note}" for note in notes), 2 * _TOP_SHARE)]
    lines += ["", *_within(extra, 2 * _TOP_SHARE)] if extra else []
    room = LIMIT - _RESERVE - _size(lines)
    for title, entries in _sections(comparison):
        body = _within(entries, room)
        room -= _size(body)
        lines += ["", f"<details><summary>{title}</summary>", "", *body, "", "</details>"]
    return "\n".join(lines).strip()


def _size(lines: Iterable[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)


def _within(lines: Iterable[str], room: int) -> list[str]:
    """As many whole lines as fit."""
    kept: list[str] = []
    for line in lines:
        room -= _size([line])
        if room < 0:
            return [*kept, "", _CUT]
        kept.append(line)
    return kept


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _level(test: ChangedTest) -> str:
    level = level_of(test).upper()
    return f"**{level}**" if level == "MUST" else level


def _group(group: Group) -> Iterator[str]:
    if not group.is_detailed:
        yield summary.some(code(name_of(test)) for test in group.tests)
        return
    yield from ("| Level | Test | What |", "|---|---|---|")
    for test in group.tests[:MOST_LISTED]:
        change = summary.reason(test)
        why = change_line(summary.brief(change), code, text) if change else _name(test)
        yield _row([_level(test), code(name_of(test)), why])
    if len(group.tests) > MOST_LISTED:
        yield from ("", f"And {len(group.tests) - MOST_LISTED} more.")


def _name(test: ChangedTest) -> str:
    return text(clipped(test.test.name, 120))


def _sections(comparison: CorpusDiff) -> Iterator[tuple[str, Iterable[str]]]:
    """In the order in which they get room."""
    for verdict in VERDICTS:
        if verdict == "different" and (added := comparison.added_diagnostics):
            yield f"Lint diagnostics added: {len(added)}", _diagnostics(added)
        if tests := [test for test in comparison.tests if test.verdict == verdict]:
            yield f"{verdict.capitalize()}: {len(tests)}", _tests(tests)
    if fixed := comparison.fixed_diagnostics:
        yield f"Lint diagnostics fixed: {len(fixed)}", _diagnostics(fixed)


def _tests(tests: list[ChangedTest]) -> Iterator[str]:
    for test in tests:
        yield f"- {code(name_of(test))} {_level(test)} {_name(test)}"
        if test.variables:
            names = summary.some(code(clipped(name)) for name in test.variables)
            yield f"  - uses changed variables: {names}"
        for change in test.changes[:_MOST_CHANGES]:
            yield f"  - *{change.effect}* {change_line(change, code, text)}"
        if len(test.changes) > _MOST_CHANGES:
            yield f"  - and {len(test.changes) - _MOST_CHANGES} more"


def _diagnostics(diagnostics: list[LocatedDiagnostic]) -> Iterator[str]:
    errors_first = sorted(diagnostics, key=lambda diagnostic: diagnostic.severity != "error")
    for diagnostic in errors_first[:MOST_LISTED]:
        place = code(f"{clipped(diagnostic.file.name)}:{diagnostic.line}")
        message = text(clipped(diagnostic.message, 200))
        yield f"- {diagnostic.severity} {code(diagnostic.rule.name)} {place}: {message}"
    if len(diagnostics) > MOST_LISTED:
        yield f"- and {len(diagnostics) - MOST_LISTED} more"
