"""`acts-tool token`."""

import sys

import click

from acts_tool.cli import options
from acts_tool.cli.connection import url_from
from acts_tool.cli.console import notice


@click.group("token")
def command() -> None:
    """Keep an agent's token in the system's keyring.

    The commands that call an agent use it unasked, for that scheme, host and port alone. Needs
    acts-tool[run].
    """


@command.command("set")
@click.argument("url", required=False)
@options.env
def set_token(url: str | None, env: str | None) -> None:
    """Store a Bearer token, from a prompt or standard input."""
    from acts_tool.live.client.tokens import origin_of, store_token

    origin = origin_of(url_from(url, env))
    if sys.stdin.isatty():
        token = click.prompt(f"Token for {origin}", hide_input=True, err=True)
    else:
        token = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    store_token(origin, token)
    notice(f"Stored a token for {origin}")


@command.command("delete")
@click.argument("url", required=False)
@options.env
def delete(url: str | None, env: str | None) -> None:
    """Remove a stored token."""
    from acts_tool.live.client.tokens import delete_token, origin_of

    origin = origin_of(url_from(url, env))
    delete_token(origin)
    notice(f"Deleted the token for {origin}")
