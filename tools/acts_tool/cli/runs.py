"""`acts-tool diff BEFORE.json AFTER.json`: print the comparison of two runs."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from acts_tool.cli.console import notice, print_json, styled
from acts_tool.core import markdown
from acts_tool.core.source.disk import absolute
from acts_tool.core.values import Json, as_text
from acts_tool.core.wording import code, listed, one_line, plural, shortened, suggestion
from acts_tool.language.discover import has_acts_suffix

if TYPE_CHECKING:
    from acts_tool.publish.comparison import Change, Comparison
    from acts_tool.publish.runs import Run

_COLOURS = {"regressed": "red", "new-failure": "red", "fixed": "green", "added": "green"}
_LONGEST_TEXT = 200
_MOST_MARKDOWN = 55_000  # GitHub refuses a comment of more than 65,536 characters


def are_reports(old: str, new: str | None) -> bool:
    """Whether `diff` was given two reports. Just one is a usage error."""
    reports = [name for name in (old, new) if name and _is_report(Path(name))]
    if len(reports) == 1:
        raise click.UsageError(
            f"{reports[0]} is taken for a report: compare it with another report, or give it "
            "with `--report` beside two corpora"
        )
    return bool(reports)


def _is_report(path: Path) -> bool:
    """Go by the content, and by the name where the file is missing or is not JSON."""
    with suppress(OSError, ValueError, RecursionError):
        if path.is_file() and isinstance(data := json.loads(path.read_bytes()), dict):
            if not {"summary", "sdk", "reports"}.isdisjoint(data):
                return True
            if "acts_version" in data:
                return False
    return path.suffix.lower() == ".json" and not has_acts_suffix(path.name) and not path.is_dir()


def compare_reports(old: str, new: str | None, output: str, fail_on: Sequence[str]) -> None:
    """Print what changed between two reports, and exit with 1 if a test has a `fail_on` verdict."""
    from acts_tool.publish.comparison import VERDICTS, compare
    from acts_tool.publish.runs import read_runs

    for name in fail_on:
        if name not in VERDICTS:
            message = f"{code(name)} is no verdict on two runs; {suggestion(name, VERDICTS)}"
            raise click.BadParameter(message, param_hint="'--fail-on'")
    comparison = compare(read_runs(absolute(old)), read_runs(absolute(new or "")))
    for warning in comparison.warnings:
        notice(one_line(f"warning: {warning}"))
    if output == "json":
        print_json(comparison.as_json())
    else:
        click.echo("\n".join((_markdown if output == "markdown" else _text)(comparison)))
    if found := [f"{name} ({len(ids)})" for name in fail_on if (ids := comparison.ids(name))]:
        notice(f"Failed on: {listed(found)}.")
        raise click.exceptions.Exit(1)


def _text(comparison: "Comparison") -> Iterator[str]:
    for label, runs in (("Before", comparison.before), ("After", comparison.after)):
        yield one_line(f"{label}: {_describe(runs)}")
    for verdict, changes in _by_verdict(comparison):
        yield "\n" + styled(_heading(verdict, changes), bold=True, fg=_COLOURS.get(verdict))
        for change in changes:
            name, level = one_line(change.result["id"]), change.result["level"].upper()
            title = styled(_short(change.result["name"]), dim=True)
            yield f"  {level:6} {name}  {one_line(_transition(change, comparison))}  {title}"
            yield from (f"{'':9}{label}: {text}" for label, text in _details(change))
    yield f"\n{_summary(comparison)}"


def _markdown(comparison: "Comparison") -> Iterator[str]:
    yield f"## ACTS results\n\n**{_summary(comparison)}**\n"
    for label, runs in (("Before", comparison.before), ("After", comparison.after)):
        yield f"- {label}: {markdown.text(_describe(runs))}"
    yield from (f"- **Warning:** {markdown.message(warning)}" for warning in comparison.warnings)
    room = _MOST_MARKDOWN
    for verdict, changes in _by_verdict(comparison):
        yield f"\n### {_heading(verdict, changes)}\n"
        yield "| Test | Level | Result | Why |\n| --- | --- | --- | --- |"
        for number, change in enumerate(changes):
            test = change.result
            cells = (
                f"{markdown.code(test['id'])} {markdown.text(_short(test['name']))}",
                test["level"].upper(),
                markdown.text(_transition(change, comparison)),
                "<br>".join(
                    f"{label}: {(markdown.message if label == 'reason' else markdown.code)(text)}"
                    for label, text in _details(change)
                ),
            )
            row = f"| {' | '.join(cells)} |"
            if (room := room - len(row)) < 0:
                yield f"\n{len(changes) - number} more are left out; `--format json` has all."
                break
            yield row


def _describe(runs: "list[Run]") -> str:
    facts = runs[0].coordinates()
    bindings = listed(str(run.coordinates()["binding"]) for run in runs)
    runner = f", run by {facts['runner']}" if facts["runner"] else ""
    return (
        f"{facts['implementation']} on {bindings} at A2A {facts['A2A version']}{runner} "
        f"({runs[0].name})"
    )


def _by_verdict(comparison: "Comparison") -> Iterator[tuple[str, "list[Change]"]]:
    for verdict, changes in groupby(comparison.changes, lambda change: change.verdicts[0]):
        yield verdict, list(changes)


def _heading(verdict: str, changes: "list[Change]") -> str:
    return f"{verdict.replace('-', ' ').capitalize()} ({len(changes)})"


def _transition(change: "Change", comparison: "Comparison") -> str:
    from acts_tool.publish.runs import binding_name

    is_ambiguous = comparison.before[1:] or comparison.after[1:]
    where = f" on {binding_name(change.binding)}" if is_ambiguous else ""
    return f"{change.before or 'absent'} → {change.after or 'missing'}{where}"


def _details(change: "Change") -> list[tuple[str, str]]:
    facts = {key: change.failure.get(key) for key in ("expected", "actual")}
    facts = {"reason": change.reason, **facts}
    return [(label, _short(value)) for label, value in facts.items() if value is not None]


def _short(value: Json) -> str:
    return shortened(one_line(as_text(value)), _LONGEST_TEXT)


def _summary(comparison: "Comparison") -> str:
    counts = [
        f"{len(changes)} {verdict.replace('new-failure', 'new and failing').replace('-', ' ')}"
        for verdict, changes in _by_verdict(comparison)
    ]
    count = comparison.still_failing
    failing = f", of which {count} failed or erred" if count else ""
    unchanged = f"{plural(comparison.unchanged, 'result')} unchanged{failing}"
    return f"{', '.join(counts) or 'No result changed'}; {unchanged}."
