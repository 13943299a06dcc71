"""`acts-tool receipt`."""

import re
from pathlib import Path
from typing import Any

import click

from acts_tool.cli import options
from acts_tool.cli.console import notice, print_json
from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.core.values import Json
from acts_tool.core.wording import first_few, one_line


def _text(_context: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    """Take a blank value, as from an unset variable in a script, for no option."""
    return (value or "").strip() or None


def _sha(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    sha = _text(context, option, value)
    if sha and not re.fullmatch("[0-9a-fA-F]{7,64}", sha):
        raise click.BadParameter("give a commit's SHA; a branch or a tag can move")
    return sha and sha.lower()


@click.command("receipt")
@click.argument("reports", metavar="REPORT...", nargs=-1, required=True)
@click.option(
    "--corpus",
    type=options.PATH,
    metavar="DIR",
    help="The corpus that ran: a mirror, a folder in a git working tree, or a plain folder. "
    "By default, the corpus in the package.",
)
@click.option(
    "--build",
    callback=_text,
    help="The build that was tested: a commit, an image digest or a package. Always needed.",
)
@click.option(
    "--endpoint-mode", callback=_text, help="How the agent was reached: loopback, deployed, …"
)
@click.option("--runner", metavar="NAME", callback=_text, help="The runner's name.")
@click.option("--runner-commit", metavar="SHA", callback=_sha, help="The runner's commit.")
@click.option(
    "--corpus-commit", metavar="SHA", callback=_sha, help="The commit of a plain folder's corpus."
)
@options.repeatable(
    "--deviation",
    "deviations",
    help="A departure from the plain run that the reports do not show. May be repeated.",
)
@click.option(
    "--known-failures",
    metavar="FILE",
    help="The tests that are expected to fail, as for `run`. Exit 1 if another fails, errs or "
    "is missing, or if one of them passes.",
)
@options.formats("markdown", "json", help="How to print the receipt.")
def command(corpus: Path | None, known_failures: str | None, output: str, **given: Any) -> None:
    """Turn ACTS reports into a result that can be published.

    Checks each JSON report against the corpus, then states what ran against what, what passed, what
    was left out, and a claim no broader than that. Options give what the reports do not; an error
    names those that are needed. Failed tests change the exit code only with --known-failures.

    \b
    Example:
      acts-tool receipt jsonrpc.json rest.json --corpus acts-mirror --build 4f2a91c
    """
    from acts_tool.language.known import read_known
    from acts_tool.publish.mirror.verify import require_intact
    from acts_tool.publish.receipt import Given, make_receipt
    from acts_tool.publish.receipt.page import markdown

    if corpus := corpus and absolute(corpus):
        require_intact(corpus)
    known = None if known_failures is None else read_known(Disk(), absolute(known_failures))
    receipt = make_receipt(Given(**given), corpus, known)
    if output == "json":
        print_json(receipt)
    else:
        click.echo(markdown(receipt).encode(), nl=False)  # UTF-8 whatever the locale
    if known is not None:
        _gate(receipt["results"])


def _gate(results: list[Json]) -> None:
    """Name each result that the known failures do not expect, and exit with 1 if there is one."""
    from acts_tool.publish.runs import binding_name

    is_refused = False
    for result in results:
        found = result["known_failures"]
        unreported = first_few(found["unreported"], 20, "and {} more")
        objections = {
            "Failed or erred, and not as a known failure": found["unexpected"],
            "Passed, so no longer a known failure": found["now_passing"],
            "Not in the report, which states no selection": unreported,
        }
        is_refused |= any(objections.values())
        notes = {"Note: a known failure, but not run": found["not_run"]}
        for label, names in (objections | notes).items():
            if names:
                notice(one_line(f"{label} ({binding_name(result['binding'])}): {', '.join(names)}"))
    if not any(result["passed"] or result["failed"] for result in results):
        raise ToolError("no test passed or failed, so the reports show nothing")
    if is_refused:
        raise SystemExit(1)
