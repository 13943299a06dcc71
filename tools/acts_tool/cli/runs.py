"""`acts-tool diff BEFORE.json AFTER.json`: print the comparison of two runs."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click

from acts_tool.cli.console import notice, print_json, styled
from acts_tool.core.source.disk import absolute
from acts_tool.core.wording import code, listed, one_line, suggestion
from acts_tool.language.discover import has_acts_suffix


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
    from acts_tool.publish import comparison
    from acts_tool.publish.runs import read_runs

    for name in fail_on:
        if name not in comparison.VERDICTS:
            hint = suggestion(name, comparison.VERDICTS)
            message = f"{code(name)} is no verdict on two runs; {hint}"
            raise click.BadParameter(message, param_hint="'--fail-on'")
    found = comparison.compare(read_runs(absolute(old)), read_runs(absolute(new or "")))
    for warning in found["warnings"]:
        notice(one_line(f"warning: {warning}"))
    if output == "json":
        print_json(found)
    elif output == "markdown":
        click.echo("\n".join(comparison.as_markdown(found)))
    else:
        click.echo("\n".join(comparison.as_terminal_text(found, styled)))
    counts = {name: len(comparison.ids_with(name, found["tests"])) for name in fail_on}
    if failed := [f"{name} ({count})" for name, count in counts.items() if count]:
        notice(f"Failed on: {listed(failed)}.")
        raise click.exceptions.Exit(1)
