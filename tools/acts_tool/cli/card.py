"""`acts-tool card`."""

import json
import sys
from typing import TYPE_CHECKING, Any

import click

from acts_tool.cli.console import format_option, print_json, styled
from acts_tool.cli.inputs import STDIN, open_inputs
from acts_tool.cli.options import agent_from, agent_options, url_from
from acts_tool.errors import ToolError
from acts_tool.resources import CORPUS
from acts_tool.source import MAX_BYTES
from acts_tool.source.disk import Disk, absolute
from acts_tool.values import Json, dotted
from acts_tool.wording import one_line, plural

if TYPE_CHECKING:
    from acts_tool.syntax.document import Document


@click.command("card")
@click.argument("card", metavar="FILE|URL", required=False)
@click.argument("path", required=False)
@agent_options
@format_option("text", "json", help="JSON also names each skipped test.")
def command(
    card: str | None, path: str | None, output: str, timeout: float, **entrusted: Any
) -> None:
    """Check an Agent Card, and count the tests that apply to it.

    URL is the agent's or the card's, and needs acts-tool[run]. PATH is a corpus; by default, the
    one in the package. The exit code is 1 if the card has errors.
    """
    from acts_tool.card import applicability, check_card
    from acts_tool.language.load import load
    from acts_tool.syntax.builder import DUPLICATE_KEY

    if entrusted["env"] or card is None:  # the only argument is then the corpus
        card, path = url_from(path and card, entrusted["env"]), card
        entrusted["env"] = None
    is_url = card.lower().startswith(("http://", "https://"))
    document = _fetched(card, timeout, entrusted) if is_url else _read(card)
    if document.root is None or not isinstance(document.data, dict):
        why = document.diagnostics[0].message if document.diagnostics else "it is not a JSON object"
        raise ToolError(f"{card} is not an Agent Card: {why}")
    source, paths, _ = open_inputs([path or str(CORPUS)])
    tests = load(source, paths).tests
    if not tests:
        raise ToolError(f"found no test in {path}; `acts-tool lint` says more")

    def line(offset: int) -> int | None:
        return None if is_url else document.position(offset)[0]

    findings = [
        _finding(r.rule.name, False, r.message, r.help, "", line(r.span.start))
        for r in document.diagnostics
        if r.rule is DUPLICATE_KEY
    ] + [
        _finding(f.rule.name, f.is_warning, f.message, f.help, dotted(f.path), line(place.start))
        for f in check_card(document.data)
        for place in [document.span(f.path, key=f.on_key)]
    ]
    findings.sort(key=lambda finding: finding["line"] or 0)
    errors = sum(finding["severity"] == "error" for finding in findings)
    fit = applicability(document.data, tests)
    skipped = sorted(fit.skipped.items(), key=lambda entry: -len(entry[1]))
    facts = {
        "format": 1,
        "findings": findings,
        "summary": {"errors": errors, "warnings": len(findings) - errors},
        "tests": {
            "total": len(tests),
            "apply": len(fit.applying),
            "by_binding": fit.by_binding,
            "skipped": [{"reason": why, "tests": [t.id for t in some]} for why, some in skipped],
        },
    }
    if output == "json":
        print_json(facts)
    else:
        _print(card, facts)
    if errors:
        raise click.exceptions.Exit(1)


def _finding(
    rule: str, is_doubt: bool, message: str, help: str, path: str, line: int | None
) -> Json:
    facts = {"rule": rule, "severity": "warning" if is_doubt else "error", "message": message}
    return {**facts, "help": help or None, "path": path, "line": line}


def _read(name: str) -> "Document":
    from acts_tool.language.read import read_document

    path = absolute(name)
    source = Disk({path: sys.stdin.buffer.read(MAX_BYTES + 1)} if name == STDIN else {})
    if not source.is_file(path):
        raise ToolError(f"{name}: no such file; a URL starts with http:// or https://")
    document = read_document(source, path)
    if document.text.lstrip("\ufeff \t\r\n").startswith("{"):
        try:  # YAML forgives a trailing comma or a comment; a client will not
            json.loads(document.text.removeprefix("\ufeff"))
        except (ValueError, RecursionError) as error:
            raise ToolError(f"{name} is not an Agent Card: invalid JSON: {error}") from None
    return document


def _fetched(text: str, timeout: float, entrusted: dict[str, Any]) -> "Document":
    import asyncio

    from acts_tool.client.discovery import connect
    from acts_tool.syntax.parse import decode

    text, access = agent_from(text, **entrusted)
    card = asyncio.run(connect(text, access, timeout)).card
    text = access.masked(json.dumps(card, ensure_ascii=False, indent=1), MAX_BYTES)
    return decode(text.encode(errors="replace"))


def _print(name: str, facts: Json) -> None:
    for finding in facts["findings"]:
        colour = "red" if finding["severity"] == "error" else "yellow"
        place = f"{name}:{finding['line']}" if finding["line"] else name
        within = f" ({finding['path']})" if finding["path"] else ""
        label = styled(f"{finding['severity']}[{finding['rule']}]", fg=colour, bold=True)
        click.echo(f"{label}: {one_line(finding['message'])}\n  --> {one_line(place + within)}")
        click.echo(f"  = help: {one_line(finding['help'])}\n" if finding["help"] else "")
    summary, tests = facts["summary"], facts["tests"]
    counts = f"{plural(summary['errors'], 'error')} and {plural(summary['warnings'], 'warning')}"
    click.echo(f"The card has {counts}, by the A2A 1.0 model.")
    bindings = ", ".join(f"{count} on {binding}" for binding, count in tests["by_binding"].items())
    applying = f"{tests['apply']} of {plural(tests['total'], 'test')} apply to it"
    click.echo(f"{applying}: {bindings}." if bindings else f"{applying}.")
    if tests["skipped"]:
        click.echo("Would be skipped:")
    for group in tests["skipped"]:
        click.echo(f"{len(group['tests']):5}  {one_line(group['reason'])}")
