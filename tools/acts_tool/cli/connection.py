"""How to reach an agent: its URL, the credentials and TLS, from the options that give them."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from acts_tool.cli import options
from acts_tool.cli.console import notice
from acts_tool.core.errors import ToolError
from acts_tool.core.settings import find_settings
from acts_tool.core.wording import one_line

if TYPE_CHECKING:
    from acts_tool.live.client.access import Access
    from acts_tool.live.client.agent import AgentClient


class Connection(NamedTuple):
    """The values of `connection_options`."""

    env: str | None
    token: str | None
    no_stored_token: bool
    headers: tuple[str, ...]
    hosts: tuple[str, ...]
    ca_cert: str | None
    client_cert: str | None
    client_key: str | None
    timeout: float

    def resolve(self, url: str | None) -> tuple[str, "Access"]:
        """Return the agent's URL, which `--env` may give, and the credentials for it."""
        from acts_tool.live.client.access import Access, credential_headers
        from acts_tool.live.client.tls import Tls, tls_context
        from acts_tool.live.client.tokens import origin_of, stored_token
        from acts_tool.live.client.urls import agent_url

        if self.client_key and not self.client_cert:
            raise click.UsageError("--client-key needs --client-cert")
        url, tls = url_from(url, self.env), Tls(self.ca_cert, self.client_cert, self.client_key)
        tls_context(tls)  # refuses an unusable file before anything is sent
        origin, headers = origin_of(url), credential_headers(self.token, self.headers)
        query = agent_url(url).query.decode()
        if self.env:
            shown = Access(query=query).masked(url)
            notice(one_line(f"Using {shown}, the environment {self.env} of the settings"))
        stored = None
        if not self.no_stored_token and "authorization" not in headers:
            try:
                stored = stored_token(origin)
            except ToolError as error:  # most agents need no token
                notice(one_line(f"Note: {error}"))
        if stored:
            notice(f"Using the stored token for {origin}")
        headers |= credential_headers(stored, ())
        return url, Access(headers, self.hosts, is_bound=bool(stored), tls=tls, query=query)

    def connect(self, url: str | None) -> "AgentClient":
        """Fetch the agent's card, and return a client for it."""
        import asyncio

        from acts_tool.live.client.agent import connect

        return asyncio.run(connect(*self.resolve(url), self.timeout))


def url_from(url: str | None, env: str | None) -> str:
    """Return the URL that the user gave, or that of the environment named with `--env`."""
    if env is None and url is not None:
        return url
    if env is None or url is not None:
        raise click.UsageError("give either the agent's URL or `--env NAME`")
    return find_settings().url_of(env)


class _HeaderLines(click.types.StringParamType):
    envvar_list_splitter = "\n"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from acts_tool.live.client.access import credential_headers

        credential_headers(None, [value])  # refuses a malformed one, used or not
        return value


def connection_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of `Connection` to a command, which gets them as one, `connection`."""

    @options.env
    @options.credential("--token", envvar="ACTS_TOKEN", help="A Bearer token for the agent.")
    @options.flag("--no-stored-token", help="Do not use the token of `acts-tool token set`.")
    @options.repeatable(
        "--header",
        "headers",
        type=_HeaderLines(),
        envvar="ACTS_HEADERS",
        show_envvar=True,
        metavar="'NAME: VALUE'",
        help="Another credential, such as an API key.",
    )
    @options.allow_host(help="Another host or port that may be called, with the credentials.")
    @options.input_file("--ca-cert", help="A private authority to trust, as PEM.")
    @options.input_file("--client-cert", help="A certificate to present, as PEM.")
    @options.input_file("--client-key", help="Its key, unless that is in the same file.")
    @options.seconds(
        "--timeout",
        type=click.FloatRange(0, 600, min_open=True),
        default=30,
        help="How long to wait for a reply.",
    )
    @wraps(command)
    def with_connection(**given: Any) -> None:
        connection = Connection(*map(given.pop, Connection._fields))
        command(connection=connection, **given)

    return with_connection
