"""A comparison as text for a terminal, as a pull-request comment, and as JSON."""

from collections.abc import Callable, Iterable, Iterator

from acts_tool.analysis.diff import summary
from acts_tool.analysis.diff.changes import VERDICTS, ChangedTest
from acts_tool.analysis.diff.corpora import CorpusDiff
from acts_tool.analysis.diff.sides import Sides
from acts_tool.analysis.diff.summary import MOST_LISTED, change_line, clipped, name_of, title_of
from acts_tool.analysis.lint import LocatedDiagnostic
from acts_tool.core.markdown import code, message, text
from acts_tool.core.values import Json
from acts_tool.core.wording import first_few
from acts_tool.language.model import File, Test
from acts_tool.language.vocabulary import LEVELS

_COMMENT_BYTES = 60_000
"""GitHub takes 65,536 characters. The rest is for the frames of the folded sections."""
_MOST_CHANGES = 25
_MOST_LOST = 3
_CUT = "More is left out to fit a comment: `acts-tool diff` prints it all."


def summary_lines(comparison: CorpusDiff) -> Iterator[str]:
    """Yield the summary as plain text that is safe for a terminal."""
    yield from summary.answer_lines(comparison)
    if decisions := summary.decisions(comparison):
        yield from ("", _decisions_title(decisions))
        for each in decisions[:MOST_LISTED]:
            why = f"{each.reason}: {change_line(each.detail)}" if each.detail else each.reason
            yield f"  {each.level.upper() or 'File':6}  {clipped(each.name)}  {why}"
            facts = summary.loss_facts(each.test, clipped, _MOST_LOST) if each.test else ()
            yield from (f"{'':10}{fact}" for fact in facts)
        if rest := decisions[MOST_LISTED:]:
            yield f"  and {len(rest)} more"
    yield ""
    if comparison.tests:
        yield f"{'':10}" + "".join(f"{head:>8}" for head in (*map(str.upper, LEVELS), "all"))
        for verdict, row in summary.counts(comparison).items():
            if row["total"]:
                yield f"{verdict:10}" + "".join(f"{count:>8}" for count in row.values())
    else:
        yield summary.tally(comparison)
    if notes := list(summary.notes(comparison, clipped)):
        yield from ("", *notes)


def _decisions_title(decisions: list[summary.Decision]) -> str:
    return f"Needs a decision: {len(decisions)}, {sum(d.level == 'must' for d in decisions)} MUST"


def terminal_lines(comparison: CorpusDiff, paint: Callable[[str, str], str]) -> Iterator[str]:
    """Yield the summary and every change. `paint` colours a text as a verdict, `id` or `place`."""
    yield from summary_lines(comparison)
    previous = None
    for test in comparison.tests:
        if test.changes or test.verdict != previous:
            yield ""
        previous = test.verdict
        head = paint(f"{test.verdict:10}", test.verdict), paint(name_of(test), "id")
        place = paint(clipped(f"{test.test.file.name}:{test.test.line()}", 300), "place")
        yield f"{' '.join(head)}  {test.level.upper()}  {title_of(test)}  {place}"
        yield from (f"  {fact}" for fact in summary.facts(test, clipped))
        for change in test.changes:
            yield f"  {paint(f'{change.effect:10}', change.effect)} {change_line(change)}"
    if comparison.findings.added:
        yield from ("", "Lint diagnostics added")
    for each in comparison.findings.added:
        line = f"{each.location}: {each.severity}[{each.rule.name}]: {each.message}"
        yield f"  {clipped(line, 500)}"
    if comparison.tests:
        yield from ("", summary.tally(comparison))


def comment(comparison: CorpusDiff, sides: Sides, repo_url: str | None, extra: list[str]) -> str:
    """Return Markdown that fits a comment on GitHub. The `extra` lines end its summary."""
    old, new, _ = sides

    def link(label: str, file: File, line: int, is_old: bool) -> str:
        url = (old if is_old else new).url_of(file, repo_url)
        return f"[{code(clipped(label))}]({url}#L{line})"

    def decision(each: summary.Decision) -> str:
        name = link(each.name, each.file, each.line, each.is_on_old_side)
        detail = f": {change_line(each.detail, code, text)}" if each.detail else ""
        line = f"- {_level(each.level)} {name} {message(each.reason)}{detail}"
        if not each.test:
            return line
        about = [text(clipped(each.test.test.name))]
        about += summary.loss_facts(each.test, _name, _MOST_LOST)
        return f"{line}\n  - {'; '.join(filter(None, about))}"

    def tests(verdict: str) -> Iterator[str]:
        for test in (test for test in comparison.tests if test.verdict == verdict):
            name = link(name_of(test), test.test.file, test.test.line(), not test.new)
            yield f"- {name} {_level(test.level)} {text(title_of(test))}"
            yield from (f"  - {fact}" for fact in summary.facts(test, _name))
            said = [f"  - *{c.effect}* {change_line(c, code, text)}" for c in test.changes]
            yield from first_few(said, _MOST_CHANGES, "  - and {} more")

    def diagnostics(found: list[LocatedDiagnostic], is_old: bool) -> list[str]:
        lines = []
        for each in sorted(found, key=lambda each: each.severity != "error"):
            place = link(f"{each.file.path.name}:{each.line}", each.file, each.line, is_old)
            said = message(clipped(each.message, 200))
            lines.append(f"- {each.severity} {code(each.rule.name)} {place}: {said}")
        return first_few(lines, MOST_LISTED, "- and {} more")

    lines = [f"### ACTS changes: {code(clipped(old.name))} → {code(clipped(new.name))}", ""]
    lines += (f"- {line}" for line in summary.answer_lines(comparison, "**"))
    if decisions := summary.decisions(comparison):
        listed = _within(map(decision, decisions), _COMMENT_BYTES // 2)
        lines += ["", f"**{_decisions_title(decisions)}**", "", *listed]
    notes = summary.notes(comparison, _name)
    lines += ["", f"{summary.tally(comparison)}.", "", *(f"- {note}" for note in notes)]
    lines += ["", *_within(extra, _COMMENT_BYTES // 5)] if extra else []
    counts = summary.counts(comparison)
    added, fixed = comparison.findings
    sections = [
        ("Lint diagnostics added", len(added), diagnostics(added, False)),
        *((name.capitalize(), counts[name]["total"], tests(name)) for name in VERDICTS),
        ("Lint diagnostics fixed", len(fixed), diagnostics(fixed, True)),
    ]
    for title, count, entries in sections:
        if count:
            body = _within(entries, _COMMENT_BYTES - len("\n".join(lines).encode()))
            lines += [f"\n<details><summary>{title}: {count}</summary>\n", *body, "\n</details>"]
    return "\n".join(lines).strip()


def _within(lines: Iterable[str], room: int) -> list[str]:
    """Return as many whole lines as fit in a number of bytes."""
    kept: list[str] = []
    for line in lines:
        if (room := room - len(line.encode()) - 1) < 0:
            return [*kept, "", _CUT]
        kept.append(line)
    return kept


def _name(name: str) -> str:
    return code(clipped(name, 60))


def _level(level: str) -> str:
    return "**MUST**" if level == "must" else level.upper()


def document(comparison: CorpusDiff, sides: Sides) -> Json:
    """Return the comparison as `--format json` prints it."""
    return {
        "format": 1,
        "old": sides.old.name,
        "new": sides.new.name,
        "summary": {
            **{key: word for key, (word, _) in summary.answers(comparison).items()},
            "counts": summary.counts(comparison),
            "must": summary.must_tests(comparison),
            "demanded": comparison.demanded._asdict(),
            "requirements": comparison.checked._asdict(),
            "behaviors": comparison.behaviors,
            "unread": [{"side": side, "file": file.name} for side, file in comparison.unread],
            "refused": [each.as_json() for each in comparison.refusals],
        },
        "tests": list(map(_changed_test, comparison.tests)),
        "lint": {
            "added": [diagnostic.as_json() for diagnostic in comparison.findings.added],
            "mended": [diagnostic.as_json() for diagnostic in comparison.findings.fixed],
        },
    }


def _changed_test(changed: ChangedTest) -> Json:
    keys = ("effect", "kind", "step", "path", "old", "new", "note", "examples")
    return {
        "id": changed.test.id,
        "verdict": changed.verdict,
        "name": changed.test.name,
        "may_lose_failures": changed.may_lose_failures,
        "old": changed.old and _test(changed.old),
        "new": changed.new and _test(changed.new),
        "requirements": changed.checked._asdict(),
        "variables": changed.variables,
        "changes": [{key: getattr(change, key) for key in keys} for change in changed.changes],
    }


def _test(test: Test) -> Json:
    place = {"file": test.file.name, "line": test.line()}
    return {"id": test.id, "level": test.level or None, "version": test.version, **place}
