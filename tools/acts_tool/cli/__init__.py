"""The `acts-tool` command. Each subcommand is a module here, imported only when it is needed.

`--help` imports them all, so each imports what is slow, or needs an extra, inside its functions.
"""

import sys
import warnings
from importlib import import_module
from typing import Any

import click

from acts_tool import __version__
from acts_tool.cli.streams import checked_streams
from acts_tool.core.errors import ToolError, ToolWarning
from acts_tool.core.values import RECURSION_LIMIT
from acts_tool.core.wording import needs_extra, printable

_SECTIONS = {
    "Write": ("lint", "explain", "fmt", "new", "lsp"),
    "Vendor and report": ("mirror", "verify", "receipt"),
    "Review and read": ("diff", "catalogue", "list", "show", "coverage", "prove"),
    "Try an agent": ("check", "card", "watch", "run", "interop", "agent", "token"),
    "Follow the protocol": ("protocol",),
}
_EXTRAS = {
    "run": (
        "a2a",
        "certifi",
        "google",
        "grpc",
        "grpc_status",
        "h11",
        "httpx",
        "keyring",
        "socksio",
        "sse_starlette",
        "starlette",
        "uvicorn",
    ),
    "a2ui": ("a2ui",),
}
"""The modules that each optional part of the package installs."""


class _Failure(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _SECTIONS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            rows = [(f"{n:9}", c.get_short_help_str(66)) for n, c in commands.items() if c]
            with formatter.section(title):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings(action="default", category=ToolWarning):
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except ToolError as error:
            raise _Failure(printable(str(error))) from error
        except OSError as error:  # a full disk, say, where no command expected one
            place = f"{error.filename}: " if error.filename else ""
            raise _Failure(printable(f"{place}{error.strerror or error}")) from error
        except ModuleNotFoundError as error:
            module = (error.name or "").partition(".")[0]
            extra = next((name for name in _EXTRAS if module in _EXTRAS[name]), None)
            if extra is None:
                raise
            use = f"this use of `acts-tool {ctx.invoked_subcommand}`"
            raise _Failure(needs_extra(use, extra)) from error


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    click.echo(printable(f"warning: {message}"), err=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="acts-tool", message="%(prog)s %(version)s")
def cli() -> None:
    """Write, review, vendor and read ACTS tests, the proposed YAML language for conformance
    tests of the A2A agent protocol.

    \b
    You write tests:    acts-tool lint corpus/
    You vendor tests:   acts-tool mirror --repo URL --rev SHA
    You review tests:   acts-tool diff main...HEAD
    You read tests:     acts-tool catalogue corpus/ --out site
    You own an agent:   acts-tool check URL

    Exit codes: 0 clean, 1 findings, 2 wrong usage or the job could not be done.
    """


def main() -> None:
    sys.setrecursionlimit(RECURSION_LIMIT)
    with checked_streams():
        cli()
