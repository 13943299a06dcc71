"""A comparison as text for a terminal."""

from collections.abc import Iterator
from typing import NamedTuple

from acts_tool.analysis.diff import summary
from acts_tool.analysis.diff.changes import ChangedTest
from acts_tool.analysis.diff.corpora import CorpusDiff
from acts_tool.analysis.diff.summary import (
    MOST_LISTED,
    Group,
    change_line,
    clipped,
    level_of,
    name_of,
)


class Piece(NamedTuple):
    text: str
    role: str = ""
    """`urgent`, `aside` or a verdict."""


Line = list[Piece]


def summary_lines(comparison: CorpusDiff) -> list[str]:
    """Plain text, safe for a terminal."""
    return [piece.text for piece in _summary(comparison)]


def lines(comparison: CorpusDiff) -> Iterator[Line]:
    yield from ([piece] for piece in _summary(comparison))
    previous = None
    for test in comparison.tests:
        if test.changes or test.verdict != previous:
            yield []
        previous = test.verdict
        yield from _test(test)
    if comparison.added_diagnostics:
        yield from ([], [Piece("Lint diagnostics added")])
    for each in comparison.added_diagnostics:
        place = f"{each.file.name}:{each.line}:{each.column}"
        yield [
            Piece(
                "  " + clipped(f"{place}: {each.severity}[{each.rule.name}]: {each.message}", 500)
            )
        ]
    if comparison.tests:
        yield from ([], [Piece(summary.tally(comparison))])


def _summary(comparison: CorpusDiff) -> Iterator[Piece]:
    for _, question, answer, why in summary.effects(comparison):
        yield Piece(f"{question} {answer.capitalize()}" + (f": {why}" if why else ""), "urgent")
    for group in summary.groups(comparison):
        if group.tests:
            yield from (Piece(""), Piece(group.title, "urgent" if group.is_detailed else ""))
            yield from _group(group)
    yield Piece("")
    if comparison.tests:
        for first, *cells in summary.count_rows(comparison):
            yield Piece(f"{first:10}" + "".join(f"{cell:>8}" for cell in cells))
    else:
        yield Piece(summary.tally(comparison))
    if notes := summary.notes(comparison, clipped):
        yield from map(Piece, ("", *notes))


def _group(group: Group) -> Iterator[Piece]:
    if not group.is_detailed:
        yield Piece(f"  {summary.some(map(name_of, group.tests))}")
        return
    tests = group.tests[:MOST_LISTED]
    width = max(len(name_of(test)) for test in tests)
    for test in tests:
        change, level = summary.reason(test), level_of(test)
        why = change_line(summary.brief(change)) if change else clipped(test.test.name)
        line = f"  {level.upper():6}  {name_of(test):{width}}  {why}"
        yield Piece(line, "urgent" if level == "must" else "")
    if rest := len(group.tests) - len(tests):
        yield Piece(f"  and {rest} more")


def _test(test: ChangedTest) -> Iterator[Line]:
    yield [
        _verdict(test.verdict),
        Piece(f" {name_of(test)}", "urgent"),
        Piece(f"  {level_of(test).upper()}  {clipped(test.test.name)}  "),
        Piece(clipped(f"{test.test.file.name}:{test.test.line()}", 300), "aside"),
    ]
    if test.variables:
        yield [Piece(f"  uses changed variables: {summary.some(test.variables)}")]
    for change in test.changes:
        yield [Piece("  "), _verdict(change.effect), Piece(f" {change_line(change)}")]


def _verdict(name: str) -> Piece:
    return Piece(f"{name:10}", name)
