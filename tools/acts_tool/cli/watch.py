"""`acts-tool watch`."""

import asyncio
import json
import time
from functools import partial
from typing import TYPE_CHECKING

import click

from acts_tool.cli import options
from acts_tool.cli.check import citations, label
from acts_tool.cli.connection import Connection, connection_options
from acts_tool.cli.console import notice, styled
from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json
from acts_tool.core.wording import one_line, plural

if TYPE_CHECKING:
    from acts_tool.live.client.access import Access

_INTERRUPTED = 130


@click.command("watch")
@click.argument("arguments", nargs=-1, required=True, metavar="URL TASK")
@options.transport(help="The binding; by default, the one that the card prefers.")
@options.seconds(
    "--interval",
    type=click.FloatRange(0.05, 3600),
    default=1,
    help="How often to poll an agent that does not stream.",
)
@options.flag("--stop-at-input", help="Also stop when the task waits for its client.")
@options.extensions
@connection_options
@options.formats("text", "json", help="JSON is one object a line.")
def command(
    arguments: tuple[str, ...],
    transport: str | None,
    interval: float,
    stop_at_input: bool,
    uris: tuple[str, ...],
    connection: Connection,
    output: str,
) -> None:
    """Show a task's events as they come, and flag what is wrong.

    It follows the task TASK of the agent at URL until it ends, or until Ctrl-C. The exit code is
    1 if the agent broke a rule, whatever became of the task.
    """
    from acts_tool.live.check.extensions import ExtensionOptions, Extensions
    from acts_tool.live.check.watch import Watch, preferred_binding

    *urls, task = arguments
    if len(urls) > 1 or not task or not (urls or connection.env):
        raise click.UsageError("give the agent's URL or `--env NAME`, and the task's id")
    client = connection.connect(urls[0] if urls else None)
    extensions = Extensions(client.card, ExtensionOptions(uris))
    for uri, reason in extensions.active.items():
        notice(client.access.masked(f"Activated {uri}, {reason}"))
    show = partial(_print_json if output == "json" else _print_text, access=client.access)
    binding = preferred_binding(client.card, transport)
    watch = Watch(client, binding, task, extensions.headers, show, interval, stop_at_input)
    code = 0
    try:
        asyncio.run(watch.follow())
    except KeyboardInterrupt:
        code = _INTERRUPTED
    except ToolError as error:
        if not (watch.progress.states or watch.flags):
            raise
        notice(one_line(f"Error: {error}"))
        code = 2
    show(summary := watch.summary())
    raise SystemExit(1 if summary["failures"] else code)


def _print_json(entry: dict[str, Json], access: "Access") -> None:
    fields = {key: access.masked_whole(item) for key, item in entry.items()}
    click.echo(json.dumps({"format": 1, **fields, "type": entry["type"]}))


def _print_text(entry: dict[str, Json], access: "Access") -> None:
    from acts_tool.live.check.parts import as_words

    def say(head: str, words: str = "") -> None:
        words = one_line(access.masked(words))
        click.echo(f"{time.strftime('%H:%M:%S')}  {head}  {words}".rstrip())

    def name(value: Json) -> str:
        return one_line(access.masked(str(value).removeprefix("TASK_STATE_"), 80))

    match entry["type"]:
        case "status":
            say(styled(name(entry["state"]), bold=True), as_words(entry["status"].get("message")))
        case "artifact":
            artifact = entry["artifact"]
            title = name(artifact.get("name") or artifact.get("artifactId"))
            say(f"artifact {title}{' +' if entry['append'] else ''}", as_words(artifact))
        case "message":
            say("message", as_words(entry["message"]))
        case "flag":
            say(label(entry["result"]), "; ".join([entry["message"], *citations(entry)]))
        case "notice":
            notice(one_line(access.masked(entry["message"])))
        case "summary":
            states = " → ".join(map(name, entry["transitions"])) or "none"
            nouns = ("failure", "warning", "reconnect")
            click.echo(f"\nTransitions: {states}{'' if entry['ended'] else ' (not ended)'}")
            click.echo(", ".join(plural(entry[f"{noun}s"], noun) for noun in nouns) + ".")
