"""Output that all commands share. Results go to stdout, notices to stderr."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TextIO

import click

from acts_tool.core.values import Json
from acts_tool.core.wording import printable

_SECONDS_A_LINE = 5


def styled(text: str, **style: Any) -> str:
    """Return text made safe for a terminal, and in colour if the results go to one."""
    text = printable(text)
    return click.style(text, **style) if style and _takes_colour(sys.stdout) else text


@lru_cache(maxsize=1)
def _takes_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR")


def echo(text: str, **style: Any) -> None:
    """Print a line of results, as `styled` gives it."""
    click.echo(styled(text, **style))


def notice(text: str) -> None:
    """Print a line to standard error."""
    click.echo(printable(text), err=True)


def print_json(document: Json) -> None:
    click.echo(json.dumps(document, indent=2))


def print_diff(name: str, old: str, new: str) -> None:
    """Print the change from one text of a file to another, as a unified diff."""
    from acts_tool.core.source.git import hunks

    colours = {"+": "green", "-": "red", "@": "cyan"}
    lines = hunks(*(text.replace("\r\n", "\n") for text in (old, new)))
    for line in [f"--- {name}", f"+++ {name}", *lines] if lines else ():
        echo(line, **({"fg": colours[line[0]]} if line[0] in colours else {}))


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
