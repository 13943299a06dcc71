"""`acts-tool run`."""

import json
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from acts_tool.cli.console import notice
from acts_tool.cli.options import (
    agent_from,
    agent_options,
    filter_options,
    plan_for,
    progress,
    provided_from,
)
from acts_tool.errors import ToolError
from acts_tool.language.vocabulary import TRANSPORTS
from acts_tool.source.disk import Disk, absolute, write_file

if TYPE_CHECKING:
    from acts_tool.language.load import Selection

_OUTPUT = click.Path(dir_okay=False, path_type=Path)


@click.command("run")
@click.argument("path", required=False)
@click.option("--url", metavar="URL", help="The agent to test. By default, the reference agent.")
@click.option(
    "--transport",
    "transports",
    multiple=True,
    type=click.Choice(TRANSPORTS, case_sensitive=False),
    help="A binding to run on. By default, each one that the agent's card offers.",
)
@filter_options
@agent_options
@click.option(
    "--insufficient-token",
    envvar="ACTS_INSUFFICIENT_TOKEN",
    show_envvar=True,
    metavar="TOKEN",
    help="A valid token that lacks permission: {{insufficientAuthToken}}.",
)
@click.option(
    "--other-user-task",
    envvar="ACTS_OTHER_USER_TASK",
    show_envvar=True,
    metavar="ID",
    help="A task of another user: {{otherUserTaskId}}.",
)
@click.option(
    "--behaviors",
    "--behaviours",
    type=click.Path(exists=True, dir_okay=False),
    help="The agent's sut-behaviors.yaml. With --url, by default the one beside the corpus.",
)
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, 64),
    default=16,
    show_default=True,
    metavar="N",
    help="The most tests to run at a time.",
)
@click.option(
    "--report",
    type=_OUTPUT,
    help="Write the ACTS report. It holds one binding, so with several, r.json becomes "
    "r.jsonrpc.json and so on.",
)
@click.option("--junit", type=_OUTPUT, help="Write JUnit XML.")
@click.option("-v", "--verbose", is_flag=True, help="Show every test and every exchange.")
def command(
    path: str | None,
    url: str | None,
    transports: tuple[str, ...],
    ids: tuple[str, ...],
    tags: tuple[str, ...],
    levels: tuple[str, ...],
    timeout: float,
    behaviors: str | None,
    jobs: int,
    report: Path | None,
    junit: Path | None,
    verbose: bool,
    variables: tuple[str, ...],
    insufficient_token: str | None,
    other_user_task: str | None,
    **entrusted: Any,
) -> None:
    """Run tests against an agent, at A2A 1.0.

    PATH is a corpus or one of its files; by default, the corpus in the package. Needs
    acts-tool[run]. A quick check of a live agent:

    \b
        acts-tool run --url https://agent.example.com --tag smoke

    Exit codes: 0 if tests passed and none failed or erred, 2 if none passed or failed, else 1.
    """
    import asyncio

    from acts_tool.cli.diagnostics import print_diagnostics
    from acts_tool.cli.results import print_run
    from acts_tool.language.filters import Filter
    from acts_tool.run.junit import junit as as_junit
    from acts_tool.run.remote import run_remotely
    from acts_tool.run.report import reports

    wanted, access = Filter(ids, tags, levels), None
    if url is not None or entrusted["env"]:
        url, access = agent_from(url, **entrusted)
    plan, bindings = plan_for(path, wanted), list(dict.fromkeys(transports))
    print_diagnostics(plan.errors)
    declared = _behaviors(behaviors, plan.selection if url and path else None)
    how: dict[str, Any] = {
        "provided": provided_from(variables, insufficient_token, other_user_task),
        "behaviors": declared,
        "timeout": timeout,
        "jobs": jobs,
    }
    if url and access:
        running = run_remotely(plan, bindings, progress, url=url, access=access, **how)
    else:
        from acts_tool.run.reference import run_on_reference

        running = run_on_reference(plan, bindings, progress, **how)
    started = time.monotonic()
    run = asyncio.run(running)
    seconds = time.monotonic() - started
    print_run(run, plan.left_out, seconds, verbose=verbose)

    if junit:
        write_file(junit, as_junit(run))
    if report:
        documents = reports(run, plan.selection, wanted, seconds)
        for binding, document in documents.items():
            is_single = len(documents) == 1
            file = report if is_single else report.with_suffix(f".{binding}{report.suffix}")
            write_file(file, (json.dumps(document, indent=2) + "\n").encode())
            notice(f"Wrote the {binding} report to {file}")
    counts = Counter(result.result for result in run.results)
    if not counts["pass"] and not counts["fail"]:
        raise ToolError("no test could be run")
    if not all(result.is_as_expected for result in run.results):
        raise click.exceptions.Exit(1)


def _behaviors(name: str | None, beside: "Selection | None") -> frozenset[str] | None:
    from acts_tool.language.discover import BEHAVIOR_FILES
    from acts_tool.run.plan import declared_behaviors

    if name:
        return declared_behaviors(Disk(), absolute(name))
    for corpus in beside.corpora[:1] if beside else ():
        for path in map(corpus.files[0].path.with_name, BEHAVIOR_FILES):
            if path.is_file():
                return declared_behaviors(Disk(), path)
    return None
