"""`acts-tool run`."""

import json
import os
import signal
import sys
import time
from collections.abc import Awaitable
from contextlib import redirect_stdout, suppress
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from acts_tool.cli import connection
from acts_tool.cli.console import format_option, notice, print_json
from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import Disk, absolute, write_file
from acts_tool.core.wording import code, listed, one_line
from acts_tool.language.vocabulary import LEVELS
from acts_tool.protocol.operations import TRANSPORTS

if TYPE_CHECKING:
    from acts_tool.live.run.results import Run

_STDOUT = "-"

transport_option = partial(
    click.option,
    "--transport",
    multiple=True,
    type=click.Choice(TRANSPORTS, case_sensitive=False),
    callback=lambda ctx, param, names: tuple(dict.fromkeys(names)),
)
jobs_option = partial(click.option, "-j", "--jobs", show_default=True, metavar="N")
filter_options = connection.option_group(
    click.option("--id", "ids", multiple=True, metavar="ID", help="An id, or a pattern: 'CORE-*'."),
    click.option("--tag", "tags", multiple=True, metavar="TAG", help="A tag, such as smoke."),
    click.option(
        "--level",
        "levels",
        multiple=True,
        type=click.Choice(LEVELS, case_sensitive=False),
        help="A level. Repeat a filter to accept any of several values.",
    ),
    click.option(
        "--allow-env",
        "environment",
        multiple=True,
        callback=lambda ctx, param, names: {name: os.environ.get(name) for name in names},
        metavar="NAME",
        help="An environment variable that tests may read as {{env.NAME}}.",
    ),
)


@click.command("run")
@click.argument("path", required=False)
@click.option("--url", metavar="URL", help="The agent to test. By default, the reference agent.")
@transport_option(
    "transports", help="A binding to run on. By default, each one that the agent's card offers."
)
@filter_options
@connection.agent_options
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
    type=connection.INPUT_FILE,
    help="The agent's sut-behaviors.yaml. With --url, by default the one beside the corpus.",
)
@click.option(
    "--assume-scripted",
    is_flag=True,
    help="Try the tests that need `tck-` behaviours, without asking whether the agent has any.",
)
@connection.known_failures_option
@connection.webhook_options
@jobs_option(type=click.IntRange(1, 64), default=16, help="The most tests to run at a time.")
@connection.report_option(
    help="Write the ACTS report. It holds one binding, so with several, r.json becomes "
    "r.jsonrpc.json and so on. `-` is standard output.",
)
@connection.junit_option
@format_option("text", "json", help="JSON is the ACTS report; of several bindings, as `reports`.")
@click.option("-v", "--verbose", is_flag=True, help="Show every test and every exchange.")
def command(
    path: str | None,
    url: str | None,
    ids: tuple[str, ...],
    tags: tuple[str, ...],
    levels: tuple[str, ...],
    behaviors: str | None,
    known_failures: str | None,
    report: str | None,
    junit: str | None,
    output: str,
    verbose: bool,
    **given: Any,
) -> None:
    """Run tests against an agent, at A2A 1.0.

    PATH is a corpus or one of its files; by default, the `corpus` of the settings, or else the
    corpus in the package. Needs acts-tool[run]. Most tests need an agent with the scripted `tck-`
    behaviours; for any other, see `acts-tool check`.

    \b
        acts-tool run --url https://agent.example.com --tag smoke

    Exit codes: 0 if tests passed and none failed or erred, 2 if none passed or failed, else 1.
    """
    from acts_tool.cli.diagnostics import print_diagnostics
    from acts_tool.cli.results import print_run
    from acts_tool.language.filters import Filter
    from acts_tool.language.known import read_known, unknown_ids
    from acts_tool.live.run.junit import cases_of, junit_xml
    from acts_tool.live.run.plan import behaviors_beside, declared_behaviors, plan_for
    from acts_tool.live.run.remote import run_remotely
    from acts_tool.live.run.target import RunOptions
    from acts_tool.publish.report import reports

    names = given.keys() & {each.name for each in fields(RunOptions)}  # `agent_from` gets the rest
    options = RunOptions(**{name: given.pop(name) for name in names})
    prints_json = output == "json" or report == _STDOUT
    is_remote = url is not None or given["env"] is not None  # an empty one is an error
    if report and junit and report != _STDOUT and absolute(report) == absolute(junit):
        raise click.UsageError("--report and --junit need a file each")
    if prints_json and junit == _STDOUT:
        raise click.UsageError("standard output takes either the report or JUnit XML")
    listens = bool(options.webhook_listen)
    if (listens and not is_remote) or (options.webhook_url and not listens):
        raise click.UsageError("--webhook-url needs --webhook-listen, and that needs --url")
    wanted = Filter(ids, tags, levels)
    plan = plan_for(path, wanted)
    known = read_known(Disk(), absolute(known_failures)) if known_failures else {}
    if unknown := unknown_ids(known, plan.selection):
        notice(one_line(f"Note: no test has the known failure's id {listed(map(code, unknown))}"))
    if behaviors:
        declared = declared_behaviors(Disk(), absolute(behaviors))
        options = replace(options, behaviors=declared, assume_scripted=True)
    elif is_remote:
        options = replace(options, behaviors=behaviors_beside(plan.selection))
    if is_remote:
        url, access = connection.agent_from(url, **given)
        running = run_remotely(plan, url, access, options, connection.progress, notice)
    else:
        from acts_tool.live.run.reference import run_on_reference

        running = run_on_reference(plan, options, connection.progress)
    started = time.monotonic()
    run = _run_to_end(running).with_known(known)
    seconds = time.monotonic() - started

    with redirect_stdout(sys.stderr if prints_json or junit == _STDOUT else sys.stdout):
        print_diagnostics(plan.errors)
        print_run(run, plan.left_out, seconds, verbose=verbose)
    if junit:
        connection.write_output(junit, junit_xml(cases_of(run)))
    documents = reports(run, plan.selection, wanted, seconds) if prints_json or report else []
    if prints_json:
        print_json(documents[0] if len(documents) == 1 else {"format": 1, "reports": documents})
    if report and report != _STDOUT:
        _write_reports(documents, Path(report))
    if not any(result.result in ("pass", "fail") for result in run.results):
        raise ToolError("no test could be run")
    if not all(result.is_as_expected for result in run.results):
        raise click.exceptions.Exit(1)


def _run_to_end(running: Awaitable["Run"]) -> "Run":
    """Return the finished run. Ctrl-C, or the SIGTERM that ends a CI job, lets it clean up."""
    import asyncio

    async def main() -> "Run":
        task = asyncio.ensure_future(running)
        with suppress(RuntimeError):  # on Windows, or outside the main thread
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        return await task

    try:
        return asyncio.run(main())
    except (KeyboardInterrupt, asyncio.CancelledError) as stop:
        notice("Interrupted.")
        number = signal.SIGINT if isinstance(stop, KeyboardInterrupt) else signal.SIGTERM
        raise click.exceptions.Exit(128 + number) from None


def _write_reports(documents: list[Any], path: Path) -> None:
    for document in documents:
        binding = document["transport"]
        file = path if len(documents) == 1 else path.with_suffix(f".{binding}{path.suffix}")
        connection.replaceable(str(file), "a report")
        write_file(file, (json.dumps(document, indent=2) + "\n").encode())
        notice(f"Wrote the {binding} report to {file}")
