"""The options that several commands declare.

Each `partial` is `click.option` with some arguments filled in; a command gives it the rest.
"""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from acts_tool.language.vocabulary import LEVELS
from acts_tool.protocol.operations import TRANSPORTS

PATH = click.Path(path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
any_case = partial(click.Choice, case_sensitive=False)

flag = partial(click.option, is_flag=True)
repeatable = partial(click.option, multiple=True)
input_file = partial(click.option, type=click.Path(exists=True, dir_okay=False))
credential = partial(click.option, show_envvar=True, metavar="TOKEN")
seconds = partial(click.option, show_default=True, metavar="SECONDS")
verbose = partial(flag, "-v", "--verbose")
jobs = partial(click.option, "-j", "--jobs", show_default=True, metavar="N")

# Which tests to read
rev = click.option(
    "--rev", metavar="REV", help="Read the files at this git revision, not in the working tree."
)
no_cache = flag("--no-cache", help="Analyse every file again, and store no results.")
ids = repeatable("--id", "ids", metavar="ID", help="An id, or a pattern: 'CORE-*'.")
tags = partial(repeatable, "--tag", "tags", metavar="TAG")
levels = partial(repeatable, "--level", "levels", type=any_case(LEVELS))

# How to try an agent
transport = partial(click.option, "--transport", type=any_case(TRANSPORTS))
transports = partial(transport, "transports", multiple=True)
extensions = repeatable("--extension", "uris", metavar="URI", help="An extension to activate.")
jwks = click.option(
    "--jwks", metavar="FILE", help="Verify the card's signatures with this JSON Web Key Set."
)
env = click.option(
    "--env", metavar="NAME", help="Take the agent's URL from [env.NAME] in the settings."
)
allow_host = partial(repeatable, "--allow-host", "hosts", metavar="HOST[:PORT]")
allow_env = repeatable(
    "--allow-env",
    "environment",
    callback=lambda ctx, param, names: {name: os.environ.get(name) for name in names},
    metavar="NAME",
    help="An environment variable that tests may read as {{env.NAME}}.",
)
known_failures = input_file(
    "--known-failures",
    help="A list of what the agent is known to fail. An entry that passes is a failure.",
)
webhook_listen = click.option(
    "--webhook-listen",
    metavar="[HOST:]PORT",
    help="Where to receive push notifications. By default, a free port on 127.0.0.1.",
)
webhook_url = click.option(
    "--webhook-url",
    metavar="URL",
    help="The public URL that leads to --webhook-listen, such as a tunnel's.",
)


def formats(*names: str, help: str) -> Callable[[Any], Any]:
    """Return the option `--format`, passed as `output`, whose default is the first format."""
    choice = click.Choice(names)
    return click.option(
        "--format", "output", type=choice, default=names[0], show_default=True, help=help
    )


def run_filters(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options with which `run` and `prove` select tests: `ids`, `tags` and `levels`."""
    by_tag = tags(help="A tag, such as smoke.")
    by_level = levels(help="A level. Repeat a filter to accept any of several values.")
    return ids(by_tag(by_level(command)))
