"""`acts-tool protocol`."""

from pathlib import Path
from textwrap import fill, indent

import click

from acts_tool.cli import options
from acts_tool.cli.console import echo, notice, print_json, styled
from acts_tool.cli.outputs import STDOUT, write_output
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.core.wording import plural, printable
from acts_tool.protocol.model import BUILT_IN_VERSIONS, built_in_model, load_model

_MARKS = {"added": ("+", "green"), "removed": ("-", "red"), "changed": ("~", "yellow")}


@click.group("protocol")
def command() -> None:
    """Import and compare models of the A2A protocol."""


@command.command("import")
@click.option("--repo", required=True, metavar="PATH", help="A clone of a2aproject/A2A.")
@click.option("--rev", required=True, metavar="REV", help="A tag, a branch or a commit.")
@click.option("--a2a-version", metavar="X.Y", help="Which A2A this is, if REV's name does not say.")
@click.option("--out", "-o", type=options.FILE, help="Write the model here instead of printing it.")
def import_command(repo: str, rev: str, a2a_version: str | None, out: Path | None) -> None:
    """Make a model for `lint --protocol` from A2A's proto and specification."""
    from acts_tool.core.source.git import Revision
    from acts_tool.protocol.importer import dump_model, import_model

    model = import_model(Revision.open(absolute(repo), rev), rev, a2a_version)
    write_output(str(out or STDOUT), dump_model(model).encode())
    counts = (plural(len(model[f"{noun}s"]), noun) for noun in ("rpc", "message", "section"))
    notice(f"A2A {model['version']} at {model['commit'][:12]}: {', '.join(counts)}.")


@command.command("diff")
@click.argument("old")
@click.argument("new")
@click.argument("path", required=False)
@options.formats("text", "json", help="How to print.")
def diff_command(old: str, new: str, path: str | None, output: str) -> None:
    """List what changed between two models, and which tests at PATH touch it.

    OLD and NEW are files from `protocol import`, or built-in models: `1.0` (also `built-in`)
    for A2A v1.0.1, and `1.1` for its draft.
    """
    from acts_tool.analysis.protocol_diff import changes
    from acts_tool.language.load import load

    sides = ("1.0" if name == "built-in" else name for name in (old, new))
    before, after = (
        built_in_model(name) if name in BUILT_IN_VERSIONS else load_model(Path(name))
        for name in sides
    )
    found = changes(before, after, load(Disk(), [absolute(path)]).tests if path else [])
    if lacking := [model.ref for model in (before, after) if not model.sentences()]:
        notice(f"Requirements are not compared: the model of {lacking[0]} has no sentence hashes.")
    if output == "json":
        print_json({"format": 1, "changes": [change._asdict() for change in found]})
        return
    for change in found:
        mark, colour = _MARKS[change.change]
        detail = f": {change.detail}" if change.detail else ""
        click.echo(styled(f"{mark} {change.kind} {change.name}", fg=colour) + printable(detail))
        if change.tests:
            names = f"{plural(len(change.tests), 'test')}: {', '.join(change.tests)}"
            click.echo(indent(fill(printable(names), 92, break_on_hyphens=False), " " * 4))
    touched = {test for change in found for test in change.tests}
    summary = f"{plural(len(found), 'change')} from {before.ref} to {after.ref}"
    echo(summary + (f", touching {plural(len(touched), 'test')}." if path else "."))
