"""Output that all commands share. Results go to stdout, notices to stderr."""

import json
import os
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TextIO, TypeVar

import click

from acts_tool.core.values import Json
from acts_tool.core.wording import printable

Command = TypeVar("Command", bound=Callable[..., Any])


def format_option(*formats: str, help: str) -> Callable[[Command], Command]:
    """Return the `--format` option, whose default is the first format."""
    choice = click.Choice(formats)
    return click.option(
        "--format", "output", type=choice, default=formats[0], show_default=True, help=help
    )


def styled(text: str, **style: Any) -> str:
    """Return text made safe for a terminal, and in colour if the results go to one."""
    text = printable(text)
    return click.style(text, **style) if style and _takes_colour(sys.stdout) else text


@lru_cache(maxsize=1)
def _takes_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR")


def notice(text: str) -> None:
    """Print a line to standard error."""
    click.echo(printable(text), err=True)


def print_json(document: Json) -> None:
    click.echo(json.dumps(document, indent=2))


def print_diff(name: str, old: str, new: str) -> None:
    from acts_tool.core.source.git import hunks

    colours = {"+": "green", "-": "red", "@": "cyan"}
    lines = hunks(*(text.replace("\r\n", "\n") for text in (old, new)))
    for line in [f"--- {name}", f"+++ {name}", *lines] if lines else ():
        click.echo(styled(line, **({"fg": colours[line[0]]} if line[0] in colours else {})))
