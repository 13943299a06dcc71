"""What `run`, `card` and `prove` share: their corpus, their options and their progress bar."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from acts_tool.cli.inputs import open_inputs
from acts_tool.errors import ToolError
from acts_tool.language.vocabulary import LEVELS
from acts_tool.resources import CORPUS

if TYPE_CHECKING:
    from acts_tool.client.access import Access
    from acts_tool.language.filters import Filter
    from acts_tool.run.plan import Plan
    from acts_tool.run.target import Provided

_SECONDS_A_LINE = 5
_HEADER = re.compile(r"([\w.-]+):\s*([ -~]+)", re.ASCII)


class _Lines(click.types.StringParamType):
    envvar_list_splitter = "\n"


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
agent_options = _together(
    click.option(
        "--token",
        envvar="ACTS_TOKEN",
        show_envvar=True,
        metavar="TOKEN",
        help="A Bearer token for the agent.",
    ),
    click.option(
        "--header",
        "headers",
        type=_Lines(),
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


def plan_for(path: str | None, wanted: "Filter") -> "Plan":
    """With no path, the corpus in the package, which no project's settings apply to."""
    from acts_tool.language.load import load
    from acts_tool.lint import Options
    from acts_tool.run.plan import make_plan

    source, paths, settings = open_inputs([path or str(CORPUS)])
    options = Options.from_settings(settings) if path else Options()
    return make_plan(load(source, paths), wanted, options)


def access_from(
    token: str | None = None,
    headers: tuple[str, ...] = (),
    hosts: tuple[str, ...] = (),
) -> "Access":
    from acts_tool.client.access import Access

    bearer = [f"Authorization: Bearer {token.strip().removeprefix('Bearer ')}"] if token else []
    written = [_HEADER.fullmatch(line.strip()) for line in (*bearer, *headers) if line.strip()]
    if not all(written):  # The message must not repeat it.
        raise ToolError("a token must be printable ASCII, and a header 'NAME: VALUE' in it")
    credentials = {header[1].lower(): header[2] for header in written if header}
    return Access(credentials, hosts)


def provided_from(
    variables: tuple[str, ...],
    insufficient_token: str | None = None,
    other_user_task: str | None = None,
) -> "Provided":
    from acts_tool.run.target import Provided

    environment = {name: os.environ.get(name) for name in variables}
    return Provided(environment, insufficient_token, other_user_task)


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
