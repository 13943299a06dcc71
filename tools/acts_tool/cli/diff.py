"""`acts-tool diff`."""

from pathlib import Path

import click

from acts_tool.cli.console import format_option, notice, print_json, styled
from acts_tool.cli.inputs import no_cache_option, open_cache, skip_garbage_collection
from acts_tool.cli.runs import are_reports, compare_reports
from acts_tool.core import markdown
from acts_tool.core.wording import code, suggestion

_STYLES: dict[str, dict[str, object]] = {
    "id": {"bold": True},
    "place": {"dim": True},
    **{verdict: {"fg": "red"} for verdict in ("removed", "weaker")},
    **{verdict: {"fg": "yellow"} for verdict in ("mixed", "unknown", "different")},
    **{verdict: {"fg": "green"} for verdict in ("stricter", "added")},
}


@click.command()
@click.argument("old")
@click.argument("new", required=False)
@click.option(
    "--repo",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The local git repository of the revisions.  [default: the current one]",
)
@click.option("--path", metavar="PATH", help="The corpus's folder or file within the repository.")
@format_option("text", "markdown", "json", help="Markdown is for a pull-request comment.")
@click.option(
    "--fail-on",
    metavar="VERDICT,…",
    multiple=True,
    help="Exit 1 if a test has one of these verdicts. `weaker` covers every change by which a "
    "failure could become a pass or a skip, or go unseen.",
)
@click.option("--report", metavar="FILE", help="A run of OLD: say which results may change.")
@click.option("--repo-url", metavar="URL", help="The repository on GitHub, for links in Markdown.")
@click.option(
    "--prove",
    "proves",
    is_flag=True,
    help="Run the changed tests, old and new, on the reference agent and its seeded faults. "
    "Needs acts-tool[run].",
)
@no_cache_option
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
    if are_reports(old, new):
        if proves or report or repo or path:
            raise click.UsageError("--prove, --report, --repo and --path do not apply to reports")
        compare_reports(old, new, output, verdicts)
        return

    from acts_tool.analysis.diff.changes import VERDICTS
    from acts_tool.analysis.diff.output import comment, document, terminal_lines
    from acts_tool.analysis.diff.sides import open_sides
    from acts_tool.analysis.diff.summary import gate_message

    for name in (name for name in verdicts if name not in VERDICTS):
        message = f"unknown verdict {code(name)}; {suggestion(name, VERDICTS)}"
        raise click.BadParameter(message, param_hint="'--fail-on'")
    if not proves:  # agents leave garbage
        skip_garbage_collection()
    sides, *other_ways = open_sides(old, new, repo, path, open_cache(no_cache).store)
    for side, verdict in ((sides.old, "added"), (sides.new, "removed")):
        if not side.selection.files:
            notice(
                f"found no corpus in {side.name}, so every test counts as {verdict}; "
                "if it is elsewhere, name it with `--path`"
            )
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
        from acts_tool.cli.connection import progress
        from acts_tool.live.prove.review import review, review_markdown, review_text

        options = Options.from_settings(sides.new.settings)
        proof = review(comparison, sides.old.selection, sides.new.selection, options, progress)
    if output == "json":
        more = {"impact": impact, "proof": proof}
        print_json(document(comparison, sides) | {key: it for key, it in more.items() if it})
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
