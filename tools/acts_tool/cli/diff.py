"""`acts-tool diff`, of two corpora or of the reports of two runs."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import click

from acts_tool.cli import options
from acts_tool.cli.console import notice, print_json, progress, styled
from acts_tool.cli.inputs import open_cache, skip_garbage_collection
from acts_tool.core import markdown
from acts_tool.core.source.disk import absolute
from acts_tool.core.wording import code, listed, one_line, suggestion
from acts_tool.language.discover import has_acts_suffix

_STYLES: dict[str, dict[str, object]] = {
    "id": {"bold": True},
    "place": {"dim": True},
    **{verdict: {"fg": "red"} for verdict in ("removed", "weaker")},
    **{verdict: {"fg": "yellow"} for verdict in ("mixed", "unknown", "different")},
    **{verdict: {"fg": "green"} for verdict in ("stricter", "added")},
}


@click.command("diff")
@click.argument("old")
@click.argument("new", required=False)
@click.option(
    "--repo",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The local git repository of the revisions.  [default: the current one]",
)
@click.option("--path", metavar="PATH", help="The corpus's folder or file within the repository.")
@options.formats("text", "markdown", "json", help="Markdown is for a pull-request comment.")
@options.repeatable(
    "--fail-on",
    metavar="VERDICT,…",
    help="Exit 1 if a test has one of these verdicts. `weaker` covers every change by which a "
    "failure could become a pass or a skip, or go unseen.",
)
@click.option("--report", metavar="FILE", help="A run of OLD: say which results may change.")
@click.option("--repo-url", metavar="URL", help="The repository on GitHub, for links in Markdown.")
@options.flag(
    "--prove",
    "proves",
    help="Run the changed tests, old and new, on the reference agent and its seeded faults. "
    "Needs acts-tool[run].",
)
@options.no_cache
def command(
    old: str,
    new: str | None,
    repo: Path | None,
    path: str | None,
    output: str,
    fail_on: tuple[str, ...],
    report: str | None,
    repo_url: str | None,
    proves: bool,
    no_cache: bool,
) -> None:
    """Show which tests became stricter or weaker, and why.

    OLD and NEW are each a folder, a file or a git revision, or both are reports of runs. NEW
    defaults to the working tree.

    \b
      acts-tool diff HEAD                  what you have not committed
      acts-tool diff main...HEAD           what your branch changes
      acts-tool diff v1/ v2/ --fail-on weaker
      acts-tool diff v1/ v2/ --report run.json
      acts-tool diff before.json after.json --fail-on regressed

    Verdicts: added, removed, renamed, prose, equivalent, stricter, weaker, mixed, different (the
    requests changed), unknown.
    """
    verdicts = [name.strip() for value in fail_on for name in value.split(",") if name.strip()]
    reports = [name for name in (old, new) if name and _is_report(Path(name))]
    if len(reports) == 1:
        advice = "compare it with another report, or give it with `--report` beside two corpora"
        raise click.UsageError(f"{reports[0]} is taken for a report: {advice}")
    if reports:
        if proves or report or repo or path:
            raise click.UsageError("--prove, --report, --repo and --path do not apply to reports")
        _compare_runs(old, reports[1], output, verdicts)
        return

    from acts_tool.analysis.diff.changes import VERDICTS
    from acts_tool.analysis.diff.output import comment, document, terminal_lines
    from acts_tool.analysis.diff.sides import open_sides
    from acts_tool.analysis.diff.summary import gate_message

    _check_verdicts(verdicts, VERDICTS, "unknown verdict {}")
    if not proves:  # agents leave garbage
        skip_garbage_collection()
    sides, *other_ways = open_sides(old, new, repo, path, open_cache(no_cache).store)
    for side, verdict in ((sides.old, "added"), (sides.new, "removed")):
        if not side.selection.files:
            advice = "if it is elsewhere, name it with `--path`"
            notice(f"found no corpus in {side.name}, so every test counts as {verdict}; {advice}")
    comparison = sides.compare()
    for way in other_ways:
        if not comparison.has("weaker") and (other := way.compare()).has("weaker"):
            notice(way.remark)
            comparison, sides = other, way
    impact = proof = None
    if report:
        from acts_tool.publish.impact import impact_lines, impact_on, runs_of_old

        impact = impact_on(runs_of_old(report, sides), comparison)
    if proves:
        from acts_tool.analysis.lint import Options
        from acts_tool.live.prove.review import review, review_markdown, review_text

        lint_options = Options.from_settings(sides.new.settings)
        proof = review(comparison, sides.old.selection, sides.new.selection, lint_options, progress)
    if output == "json":
        parts = {"impact": impact, "proof": proof}
        print_json(document(comparison, sides) | {key: part for key, part in parts.items() if part})
    elif output == "markdown":
        extra = ["**For your run**", "", *impact_lines(impact, markdown.code), ""] if impact else []
        extra += review_markdown(proof) if proof else ()
        click.echo(comment(comparison, sides, repo_url, extra))
    else:
        lines = [*terminal_lines(comparison, lambda t, role: styled(t, **_STYLES.get(role, {})))]
        lines += ["", "For your run", *impact_lines(impact)] if impact else ()
        click.echo("\n".join([*lines, *map(styled, review_text(proof) if proof else ())]))
    if why := gate_message(comparison, verdicts):
        notice(why)
        raise SystemExit(1)


def _check_verdicts(names: Sequence[str], known: Collection[str], complaint: str) -> None:
    for name in names:
        if name not in known:
            message = f"{complaint.format(code(name))}; {suggestion(name, known)}"
            raise click.BadParameter(message, param_hint="'--fail-on'")


def _is_report(path: Path) -> bool:
    """Tell a report from a corpus by its content, or by its name if it cannot be read as JSON."""
    with suppress(OSError, ValueError, RecursionError):
        if path.is_file() and isinstance(data := json.loads(path.read_bytes()), dict):
            if not {"summary", "sdk", "reports"}.isdisjoint(data):
                return True
            if "acts_version" in data:
                return False
    return path.suffix.lower() == ".json" and not has_acts_suffix(path.name) and not path.is_dir()


def _compare_runs(old: str, new: str, output: str, fail_on: Sequence[str]) -> None:
    """Print what changed between two reports, and exit with 1 if a test has a `fail_on` verdict."""
    from acts_tool.publish import comparison
    from acts_tool.publish.runs import read_runs

    _check_verdicts(fail_on, comparison.VERDICTS, "{} is no verdict on two runs")
    found = comparison.compare(read_runs(absolute(old)), read_runs(absolute(new)))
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
        raise SystemExit(1)
