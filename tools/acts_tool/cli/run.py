"""`acts-tool run`."""

import asyncio
import signal
import sys
import time
from collections.abc import Awaitable
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from acts_tool.cli import options
from acts_tool.cli.connection import Connection, connection_options
from acts_tool.cli.console import notice, print_json, progress
from acts_tool.cli.outputs import STDOUT, junit_option, report_option, write_output, write_report
from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.core.wording import code, listed, one_line

if TYPE_CHECKING:
    from acts_tool.live.run.results import Run


@click.command("run")
@click.argument("path", required=False)
@click.option("--url", metavar="URL", help="The agent to test. By default, the reference agent.")
@options.transports(help="A binding to run on. By default, each one that the agent's card offers.")
@options.run_filters
@options.allow_env
@connection_options
@options.credential(
    "--insufficient-token",
    envvar="ACTS_INSUFFICIENT_TOKEN",
    help="A valid token that lacks permission: {{insufficientAuthToken}}.",
)
@options.credential(
    "--other-user-task",
    envvar="ACTS_OTHER_USER_TASK",
    metavar="ID",
    help="A task of another user: {{otherUserTaskId}}.",
)
@options.input_file(
    "--behaviors",
    "--behaviours",
    help="The agent's sut-behaviors.yaml. With --url, by default the one beside the corpus.",
)
@options.flag(
    "--assume-scripted",
    help="Try the tests that need `tck-` behaviours, without asking whether the agent has any.",
)
@options.known_failures
@options.webhook_listen
@options.webhook_url
@options.jobs(type=click.IntRange(1, 64), default=16, help="The most tests to run at a time.")
@report_option(
    help="Write the ACTS report. It holds one binding, so with several, r.json becomes "
    "r.jsonrpc.json and so on. `-` is standard output."
)
@junit_option
@options.formats("text", "json", help="JSON is the ACTS report; of several bindings, as `reports`.")
@options.verbose(help="Show every test and every exchange.")
def command(
    path: str | None,
    url: str | None,
    transports: tuple[str, ...],
    ids: tuple[str, ...],
    tags: tuple[str, ...],
    levels: tuple[str, ...],
    connection: Connection,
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

    bindings = tuple(dict.fromkeys(transports))
    choices = RunOptions(transports=bindings, timeout=connection.timeout, **given)
    prints_json = output == "json" or report == STDOUT
    is_remote = url is not None or connection.env is not None  # an empty one is an error
    if report and junit and report != STDOUT and absolute(report) == absolute(junit):
        raise click.UsageError("--report and --junit need a file each")
    if prints_json and junit == STDOUT:
        raise click.UsageError("standard output takes either the report or JUnit XML")
    listens = bool(choices.webhook_listen)
    if (listens and not is_remote) or (choices.webhook_url and not listens):
        raise click.UsageError("--webhook-url needs --webhook-listen, and that needs --url")
    wanted = Filter(ids, tags, levels)
    plan = plan_for(path, wanted)
    known = read_known(Disk(), absolute(known_failures)) if known_failures else {}
    if unknown := unknown_ids(known, plan.selection):
        notice(one_line(f"Note: no test has the known failure's id {listed(map(code, unknown))}"))
    if behaviors:
        declared = declared_behaviors(Disk(), absolute(behaviors))
        choices = replace(choices, behaviors=declared, assume_scripted=True)
    elif is_remote:
        choices = replace(choices, behaviors=behaviors_beside(plan.selection))
    if is_remote:
        url, access = connection.resolve(url)
        running = run_remotely(plan, url, access, choices, progress, notice)
    else:
        from acts_tool.live.run.reference import run_on_reference

        running = run_on_reference(plan, choices, progress)
    started = time.monotonic()
    run = _run_to_end(running).with_known(known)
    seconds = time.monotonic() - started

    with redirect_stdout(sys.stderr if prints_json or junit == STDOUT else sys.stdout):
        print_diagnostics(plan.errors)
        print_run(run, plan.left_out, seconds, verbose=verbose)
    if junit:
        write_output(junit, junit_xml(cases_of(run)))
    documents = reports(run, plan.selection, wanted, seconds) if prints_json or report else []
    if prints_json:
        print_json(documents[0] if len(documents) == 1 else {"format": 1, "reports": documents})
    if report and report != STDOUT:
        for document in documents:
            binding, file = document["transport"], Path(report)
            if len(documents) > 1:
                file = file.with_suffix(f".{binding}{file.suffix}")
            write_report(file, document)
            notice(f"Wrote the {binding} report to {file}")
    if not any(result.result in ("pass", "fail") for result in run.results):
        raise ToolError("no test could be run")
    if not all(result.is_as_expected for result in run.results):
        raise SystemExit(1)


def _run_to_end(running: Awaitable["Run"]) -> "Run":
    """Return the finished run. Ctrl-C, or the SIGTERM that ends a CI job, lets it clean up."""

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
        raise SystemExit(128 + number) from None
