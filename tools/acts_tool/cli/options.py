"""The options and the progress bar of the commands that call an agent."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from acts_tool.cli.console import notice
from acts_tool.cli.inputs import open_inputs
from acts_tool.core.errors import ToolError
from acts_tool.core.settings import find_settings
from acts_tool.core.wording import one_line
from acts_tool.language.vocabulary import LEVELS
from acts_tool.resources import CORPUS

if TYPE_CHECKING:
    from acts_tool.language.filters import Filter
    from acts_tool.live.client.access import Access
    from acts_tool.live.run.plan import Plan
    from acts_tool.live.run.target import RunnerVariables

_SECONDS_A_LINE = 5


class _HeaderLines(click.types.StringParamType):
    envvar_list_splitter = "\n"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from acts_tool.live.client.access import credential_headers

        credential_headers(None, [value])  # refuses a malformed one, used or not
        return value


def _together(*options: Any) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


filter_options = _together(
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
        "variables",
        multiple=True,
        metavar="NAME",
        help="An environment variable that tests may read as {{env.NAME}}.",
    ),
)
env_option = click.option(
    "--env", metavar="NAME", help="Take the agent's URL from [env.NAME] in the settings."
)
agent_options = _together(
    env_option,
    click.option(
        "--token",
        envvar="ACTS_TOKEN",
        show_envvar=True,
        metavar="TOKEN",
        help="A Bearer token for the agent.",
    ),
    click.option(
        "--no-stored-token", is_flag=True, help="Do not use the token of `acts-tool token set`."
    ),
    click.option(
        "--header",
        "headers",
        type=_HeaderLines(),
        multiple=True,
        envvar="ACTS_HEADERS",
        show_envvar=True,
        metavar="'NAME: VALUE'",
        help="Another credential, such as an API key.",
    ),
    click.option(
        "--allow-host",
        "hosts",
        multiple=True,
        metavar="HOST[:PORT]",
        help="Another host that may be called, with the credentials.",
    ),
    click.option(
        "--timeout",
        type=click.FloatRange(0, 600, min_open=True),
        default=30,
        show_default=True,
        metavar="SECONDS",
        help="How long to wait for a reply.",
    ),
)
webhook_options = _together(
    click.option(
        "--webhook-listen",
        metavar="[HOST:]PORT",
        help="Where to receive push notifications. By default, a free port on 127.0.0.1.",
    ),
    click.option(
        "--webhook-url",
        metavar="URL",
        help="The public URL that leads to --webhook-listen, such as a tunnel's.",
    ),
)


def plan_for(path: str | None, wanted: "Filter") -> "Plan":
    """With no path, the corpus in the package, which no project's settings apply to."""
    from acts_tool.analysis.lint import Options
    from acts_tool.language.load import load
    from acts_tool.live.run.plan import make_plan

    source, paths, settings = open_inputs([path or str(CORPUS)])
    options = Options.from_settings(settings) if path else Options()
    return make_plan(load(source, paths), wanted, options)


def url_from(url: str | None, env: str | None) -> str:
    if env is None and url is not None:
        return url
    if env is None or url is not None:
        raise click.UsageError("give either the agent's URL or `--env NAME`")
    return find_settings().url_of(env)


def agent_from(
    url: str | None,
    *,
    env: str | None,
    token: str | None,
    no_stored_token: bool,
    headers: tuple[str, ...],
    hosts: tuple[str, ...],
) -> tuple[str, "Access"]:
    """The agent's URL and the access to it, from all of `agent_options` but the timeout."""
    from acts_tool.live.client.access import Access, credential_headers
    from acts_tool.live.client.tokens import origin_of, stored_token

    url = url_from(url, env)
    origin, given = origin_of(url), credential_headers(token, headers)
    if env:
        notice(one_line(f"Using {url}, the environment {env} of the settings"))
    try:
        stored = None if no_stored_token or "authorization" in given else stored_token(origin)
    except ToolError as error:  # most agents need no token
        stored = None
        notice(one_line(f"Note: {error}"))
    if stored:
        notice(f"Using the stored token for {origin}")
    return url, Access(given | credential_headers(stored, ()), hosts, is_bound=bool(stored))


def provided_from(
    variables: tuple[str, ...],
    insufficient_token: str | None = None,
    other_user_task: str | None = None,
) -> "RunnerVariables":
    from acts_tool.live.run.target import RunnerVariables

    environment = {name: os.environ.get(name) for name in variables}
    return RunnerVariables(environment, insufficient_token, other_user_task)


@contextmanager
def progress(total: int, label: str) -> Iterator[Callable[[], None]]:
    """A bar on a terminal; in a log, a line every few seconds."""
    done, is_terminal, last_line = 0, sys.stderr.isatty(), time.monotonic()

    def advance() -> None:
        nonlocal done, last_line
        done += 1
        bar.update(1)
        if not is_terminal and time.monotonic() - last_line > _SECONDS_A_LINE:
            last_line = time.monotonic()
            click.echo(f"{done} of {total} {label}", err=True)

    with click.progressbar(
        length=total, label=label, file=sys.stderr, show_pos=True, hidden=not is_terminal
    ) as bar:
        yield advance
