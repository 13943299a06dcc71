"""`acts-tool diff`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from acts_tool.cli.console import format_option, notice, print_json, styled
from acts_tool.cli.inputs import no_cache_option, open_cache, skip_garbage_collection
from acts_tool.cli.runs import are_reports, compare_reports
from acts_tool.core import markdown
from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import absolute
from acts_tool.core.wording import code, plural, suggestion

if TYPE_CHECKING:
    from acts_tool.analysis.diff import CorpusDiff
    from acts_tool.analysis.diff.sides import NamedCorpus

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

    from acts_tool.analysis.diff import summary
    from acts_tool.analysis.diff.changes import VERDICTS
    from acts_tool.analysis.diff.impact import impact_lines
    from acts_tool.analysis.diff.output import comment, document, terminal_lines
    from acts_tool.analysis.diff.sides import open_sides

    for name in (name for name in verdicts if name not in VERDICTS):
        message = f"unknown verdict {code(name)}; {suggestion(name, VERDICTS)}"
        raise click.BadParameter(message, param_hint="'--fail-on'")
    if not proves:  # agents leave garbage
        skip_garbage_collection()
    before, after, *left_behind = open_sides(old, new, repo, path, open_cache(no_cache).store)
    for side, verdict in ((before, "added"), (after, "removed")):
        if not side.selection.files:
            notice(
                f"found no corpus in {side.name}, so every test counts as {verdict}; "
                "if it is elsewhere, name it with `--path`"
            )
    comparison = _compare(before, after)
    for side in left_behind:
        if not comparison.has("weaker") and (other := _compare(before, side)).has("weaker"):
            notice("the corpus moved, but weaker tests stay in its old place; comparing those")
            comparison, after = other, side
    impact = _impact(report, comparison, before, after) if report else {}
    proof = None
    if proves:
        from acts_tool.analysis.lint import Options
        from acts_tool.cli.connection import progress
        from acts_tool.live.prove.review import review

        options = Options.from_settings(after.settings)
        proof = review(comparison, before.selection, after.selection, options, progress)
    if output == "json":
        more = {"impact": impact, "proof": proof and proof.as_json()}
        whole = document(comparison, before.name, after.name)
        print_json(whole | {key: value for key, value in more.items() if value})
    elif output == "markdown":
        extra = ["**For your run**", "", *impact_lines(impact, markdown.code), ""] if impact else []
        extra += proof.as_markdown() if proof else ()
        click.echo(comment(comparison, before, after, repo_url, extra))
    else:
        lines = [*terminal_lines(comparison, lambda t, role: styled(t, **_STYLES.get(role, {})))]
        lines += ["", "For your run", *impact_lines(impact)] if impact else ()
        click.echo("\n".join([*lines, *map(styled, proof.as_text() if proof else ())]))
    if why := summary.gate_message(comparison, verdicts):
        notice(why)
        raise SystemExit(1)


def _compare(before: "NamedCorpus", after: "NamedCorpus") -> "CorpusDiff":
    from acts_tool.analysis.diff import compare
    from acts_tool.analysis.lint import Options

    options = Options.from_settings(after.settings)
    try:
        old_options = Options.from_settings(before.settings)
    except ToolError:  # old settings may name a model or a rule that is gone
        old_options = options
    return compare(before.selection, after.selection, options, old_options)


def _impact(
    report: str, comparison: "CorpusDiff", old: "NamedCorpus", new: "NamedCorpus"
) -> dict[str, list[str]]:
    from acts_tool.analysis.diff.impact import impact_on
    from acts_tool.analysis.lint.summary import summarise
    from acts_tool.language.provenance import digests
    from acts_tool.publish.runs import read_runs

    runs = read_runs(absolute(report))
    reported = {name for run in runs for name in run.outcomes}
    known = {test.id for file in old.selection.files for test in summarise(file).tests}
    if reported.isdisjoint(known):
        raise ToolError(f"{report} has no test of {old.name}; `--report` takes a run of OLD")
    stated = {digest for run in runs if (digest := run.says("corpus_digest"))}
    if others := stated and stated - digests(old.selection):
        if new.selection.files and others <= digests(new.selection):
            raise ToolError(f"{report} is a run of {new.name}; `--report` takes a run of OLD")
        notice(f"warning: by its digest, {report} is a run of other files than {old.name}")
    if unknown := reported - known:
        notice(f"warning: {report} has {plural(len(unknown), 'test')} that {old.name} lacks")
    return impact_on(runs, comparison)
