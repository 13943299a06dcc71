"""`acts-tool prove`."""

from textwrap import fill

import click

from acts_tool.cli.console import format_option, print_json, styled
from acts_tool.cli.options import filter_options, plan_for, progress, provided_from
from acts_tool.values import Json
from acts_tool.wording import listed, one_line, plural

_MOST_NAMED = 3


@click.command("prove")
@click.argument("path", required=False)
@filter_options
@click.option(
    "--fault",
    "faults",
    multiple=True,
    metavar="NAME",
    help="Try only this fault. An unknown name lists the faults.",
)
@format_option(
    "text", "json", help="`acts-tool catalogue --proof FILE` turns the JSON into a page."
)
@click.option("-v", "--verbose", is_flag=True, help="Name every test that catches a fault.")
def command(
    path: str | None,
    ids: tuple[str, ...],
    tags: tuple[str, ...],
    levels: tuple[str, ...],
    variables: tuple[str, ...],
    faults: tuple[str, ...],
    output: str,
    verbose: bool,
) -> None:
    """Show which faults of an agent a corpus catches.

    Runs the tests against the reference agent, then against it with one fault at a time. A test
    catches a fault if it passes on the first and fails on the second. PATH is a corpus or one of
    its files; by default, the corpus in the package. Needs acts-tool[run].

    The exit code is 1 if a fault goes uncaught; with --id, if a test catches nothing.
    """
    from acts_tool.language.filters import Filter
    from acts_tool.prove import prove

    plan = plan_for(path, Filter(ids, tags, levels))
    proof = prove(plan, list(faults), provided_from(variables), progress)
    if output == "json":
        print_json(proof)
    else:
        _print(proof, verbose=verbose, lists_uncaught=verbose or not ids)
    if (proof["idle_tests"] or proof["not_counted"]) if ids else proof["uncaught"]:
        raise click.exceptions.Exit(1)


def _print(proof: Json, *, verbose: bool, lists_uncaught: bool) -> None:
    caught = [fault for fault in proof["faults"] if fault["caught_by"]]
    uncaught = [fault for fault in proof["faults"] if not fault["caught_by"] and lists_uncaught]

    def section(title: str, colour: str, lines: list[str]) -> None:
        if lines:
            click.echo(styled(title, fg=colour, bold=True))
            click.echo("".join(f"{styled(line)}\n" for line in lines))

    def row(fault: Json, text: str) -> str:
        return f"  {fault['section']:7}{fault['name']:35}{text}"

    def catchers(fault: Json) -> str:
        names = list(map(one_line, fault["caught_by"]))
        more = 0 if verbose else len(names) - _MOST_NAMED
        return listed([*names[:_MOST_NAMED], f"{more} more"] if more > 0 else names)

    idle = fill(one_line(" ".join(proof["idle_tests"])), 98, break_on_hyphens=False).splitlines()
    section("Caught", "green", [row(fault, catchers(fault)) for fault in caught])
    section("Not caught", "red", [row(fault, fault["summary"]) for fault in uncaught])
    section("Tests that catch nothing", "yellow", [f"  {line}" for line in idle])
    section(
        "Tests that do not pass on the sound agent, and so do not count",
        "yellow",
        [f"  {one_line(test['id'])}  {one_line(test['reason'])}" for test in proof["not_counted"]],
    )
    score = f"{len(caught)} of {plural(len(proof['faults']), 'fault')}"
    click.echo(f"{score} caught by {plural(proof['tests'], 'test')}.")
