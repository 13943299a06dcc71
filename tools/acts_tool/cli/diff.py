"""`acts-tool diff`."""

from pathlib import Path

import click

from acts_tool.cli.console import format_option, notice, print_json, styled
from acts_tool.cli.inputs import skip_garbage_collection
from acts_tool.core.settings import find_settings
from acts_tool.core.wording import code, suggestion

_STYLES: dict[str, dict[str, object]] = {
    "urgent": {"bold": True},
    "aside": {"dim": True},
    **{verdict: {"fg": "red"} for verdict in ("removed", "weaker")},
    **{verdict: {"fg": "yellow"} for verdict in ("mixed", "unknown", "different")},
    **{verdict: {"fg": "green"} for verdict in ("stricter", "added")},
}


def _verdicts(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str]:
    from acts_tool.analysis.diff.changes import VERDICTS

    names = [name.strip() for value in values for name in value.split(",") if name.strip()]
    for name in names:
        if name not in VERDICTS:
            raise click.BadParameter(f"unknown verdict {code(name)}; {suggestion(name, VERDICTS)}")
    return names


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
    callback=_verdicts,
    help="Exit 1 if a test has one of these verdicts. Mixed and unknown count as both stricter "
    "and weaker, and a different test as whichever way its checks moved.",
)
@click.option(
    "--prove",
    "proves",
    is_flag=True,
    help="Run the changed tests, old and new, on the reference agent and its seeded faults. "
    "Needs acts-tool[run].",
)
def command(
    old: str,
    new: str | None,
    repo: Path | None,
    path: str | None,
    output: str,
    fail_on: list[str],
    proves: bool,
) -> None:
    """Show which tests became stricter or weaker, and why.

    OLD and NEW are each a folder, a file or a git revision. NEW defaults to the working tree.

    \b
      acts-tool diff HEAD                  what you have not committed
      acts-tool diff main...HEAD           what your branch changes
      acts-tool diff v1/ v2/ --fail-on weaker,removed

    Verdicts: added, removed, renamed, prose, equivalent, stricter, weaker, mixed, different (the
    requests changed), unknown.
    """
    from acts_tool.analysis.diff import compare, summary, terminal
    from acts_tool.analysis.diff.comment import comment
    from acts_tool.analysis.diff.document import document
    from acts_tool.analysis.diff.sides import open_sides
    from acts_tool.analysis.lint import Options

    if not proves:  # agents leave garbage
        skip_garbage_collection()
    before, after = open_sides(old, new, repo, path)
    for side, verdict in ((before, "added"), (after, "removed")):
        if not side.selection.files:
            notice(
                f"found no corpus in {side.name}, so every test counts as {verdict}; "
                "if it is elsewhere, name it with `--path`"
            )
    near = next((file.path for side in (after, before) for file in side.selection.files), None)
    options = Options.from_settings(find_settings(near))
    comparison = compare(before.selection, after.selection, options)
    proof = None
    if proves:
        from acts_tool.cli.connection import progress
        from acts_tool.live.prove.review import review

        proof = review(comparison, before.selection, after.selection, options, progress)
    if output == "json":
        proved = {"proof": proof.as_json()} if proof else {}
        print_json(document(comparison, before.name, after.name) | proved)
    elif output == "markdown":
        extra = list(proof.as_markdown()) if proof else []
        click.echo(comment(comparison, before.name, after.name, extra))
    else:
        lines = (
            "".join(styled(text, **_STYLES.get(role, {})) for text, role in line)
            for line in terminal.lines(comparison)
        )
        click.echo("\n".join([*lines, *map(styled, proof.as_text() if proof else ())]))
    if why := summary.refusal(comparison, fail_on):
        notice(why)
        raise SystemExit(1)
