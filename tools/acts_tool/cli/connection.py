"""The options and the progress bar of every command that calls an agent."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal
from xml.etree import ElementTree

import click

from acts_tool.cli.console import notice
from acts_tool.core.errors import ToolError
from acts_tool.core.settings import find_settings
from acts_tool.core.source.disk import write_file
from acts_tool.core.wording import one_line

if TYPE_CHECKING:
    from acts_tool.live.client.access import Access

_SECONDS_A_LINE = 5
_REPORT_KEYS = ({"summary", "suites"}, {"summary", "edges"}, {"format", "reports"})
INPUT_FILE = click.Path(exists=True, dir_okay=False)


class _HeaderLines(click.types.StringParamType):
    envvar_list_splitter = "\n"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from acts_tool.live.client.access import credential_headers

        credential_headers(None, [value])  # refuses a malformed one, used or not
        return value


def option_group(*options: Any) -> Callable[[Any], Any]:
    """Return one decorator that adds all of the options to a command."""

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


env_option = click.option(
    "--env", metavar="NAME", help="Take the agent's URL from [env.NAME] in the settings."
)
agent_options = option_group(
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
        help="Another host or port that may be called, with the credentials.",
    ),
    click.option("--ca-cert", type=INPUT_FILE, help="A private authority to trust, as PEM."),
    click.option("--client-cert", type=INPUT_FILE, help="A certificate to present, as PEM."),
    click.option("--client-key", type=INPUT_FILE, help="Its key, unless that is in the same file."),
    click.option(
        "--timeout",
        type=click.FloatRange(0, 600, min_open=True),
        default=30,
        show_default=True,
        metavar="SECONDS",
        help="How long to wait for a reply.",
    ),
)
known_failures_option = click.option(
    "--known-failures",
    type=INPUT_FILE,
    help="A list of what the agent is known to fail. An entry that passes is a failure.",
)
junit_option = click.option(
    "--junit",
    type=click.Path(dir_okay=False, allow_dash=True),
    callback=lambda ctx, param, name: name and replaceable(name, "JUnit XML"),
    help="Write JUnit XML. `-` is standard output.",
)
report_option = partial(
    click.option,
    "--report",
    type=click.Path(dir_okay=False, allow_dash=True),
    callback=lambda ctx, param, name: name and replaceable(name, "a report"),
)
webhook_options = option_group(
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


def replaceable(name: str, kind: Literal["a report", "JUnit XML"]) -> str:
    """Return an output file's name. Raise if the file exists and is not an output of that kind."""
    path = Path(name)
    if name == "-" or not path.is_file() or not path.stat().st_size:
        return name
    with suppress(ValueError, RecursionError, TypeError, ElementTree.ParseError):
        if kind == "JUnit XML":
            if ElementTree.parse(path).getroot().tag in ("testsuites", "testsuite"):
                return name
        elif any(keys <= set(json.loads(path.read_bytes())) for keys in _REPORT_KEYS):
            return name
    raise ToolError(
        f"{name} is not {kind}, so it is not overwritten; delete it or name another file"
    )


def write_output(name: str, content: bytes) -> None:
    """Write to a file, or to standard output if its name is `-`."""
    if name == "-":
        click.echo(content, nl=False)
    else:
        write_file(Path(name), content)


def url_from(url: str | None, env: str | None) -> str:
    """Return the URL that the user gave, or that of the environment named with `--env`."""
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
    ca_cert: str | None,
    client_cert: str | None,
    client_key: str | None,
) -> tuple[str, "Access"]:
    """Return the agent's URL and credentials, given all of `agent_options` but the timeout."""
    from acts_tool.live.client.access import Access, credential_headers
    from acts_tool.live.client.tls import Tls, tls_context
    from acts_tool.live.client.tokens import origin_of, stored_token
    from acts_tool.live.client.urls import agent_url

    if client_key and not client_cert:
        raise click.UsageError("--client-key needs --client-cert")
    url, tls = url_from(url, env), Tls(ca_cert, client_cert, client_key)
    tls_context(tls)  # refuses an unusable file before anything is sent
    origin, given = origin_of(url), credential_headers(token, headers)
    query = agent_url(url).query.decode()
    if env:
        shown = Access(query=query).masked(url)
        notice(one_line(f"Using {shown}, the environment {env} of the settings"))
    try:
        stored = None if no_stored_token or "authorization" in given else stored_token(origin)
    except ToolError as error:  # most agents need no token
        stored = None
        notice(one_line(f"Note: {error}"))
    if stored:
        notice(f"Using the stored token for {origin}")
    given |= credential_headers(stored, ())
    return url, Access(given, hosts, is_bound=bool(stored), tls=tls, query=query)


@contextmanager
def progress(total: int, label: str) -> Iterator[Callable[[], None]]:
    """Show progress as a bar on a terminal, and in a log as a line every few seconds."""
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
