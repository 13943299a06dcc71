"""`acts-tool check`."""

import asyncio
import sys
from contextlib import redirect_stdout
from typing import Any

import click

from acts_tool.cli import options
from acts_tool.cli.connection import Connection, connection_options
from acts_tool.cli.console import notice, print_json, styled
from acts_tool.cli.outputs import STDOUT, junit_option, write_output
from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.core.values import Json
from acts_tool.core.wording import code, first_few, listed, one_line, plural
from acts_tool.protocol.operations import TRANSPORTS

_COLOURS = {"pass": "green", "fail": "red", "warn": "yellow", "skip": "cyan", "known": "magenta"}
_INDENT = " " * 6
_MOST_LINES, _MOST_COLUMNS = 10, 500


@click.command("check")
@click.argument("url", required=False)
@click.option(
    "--message", "text", default="Hello", show_default=True, help="What to say to the agent."
)
@options.transports(help="A binding to check; by default, each that the card offers.")
@options.extensions
@options.flag("--a2ui", help="Fail unless a reply holds valid A2UI.")
@options.repeatable("--a2ui-catalog", "catalogs", metavar="FILE", help="A catalog of your own.")
@options.repeatable(
    "--schema",
    "schemas",
    metavar="MIME=FILE",
    help="Hold the data parts of a media type to a JSON Schema.",
)
@options.jwks
@connection_options
@options.known_failures
@junit_option
@options.formats("text", "json", help="JSON has each exchange with its headers.")
def command(
    url: str | None,
    text: str,
    transports: tuple[str, ...],
    jwks: str | None,
    connection: Connection,
    known_failures: str | None,
    junit: str | None,
    output: str,
    schemas: tuple[str, ...],
    **extensions: Any,
) -> None:
    """Check any agent: its card, a round trip, and its refusals.

    URL is the agent's or its card's. The agent needs no script, and works on two messages for
    each binding. The exit code is 1 if a check fails, and else 2 if one could not be made.
    """
    from acts_tool.language.known import read_known
    from acts_tool.live.check.agent import CHECK_NAMES, check_agent
    from acts_tool.live.check.card.report import verifier_from
    from acts_tool.live.check.extensions import ExtensionOptions
    from acts_tool.live.check.verdict import find_requirement

    if output == "json" and junit == STDOUT:
        raise click.UsageError("standard output takes either JSON or JUnit XML")
    pairs = [one.partition("=")[::2] for one in schemas]
    if not all("/" in media_type and name for media_type, name in pairs):
        raise click.BadParameter("write it as MIME=FILE", param_hint="--schema")
    wanted, verify = ExtensionOptions(schemas=pairs, **extensions), verifier_from(jwks)
    known = read_known(Disk(), absolute(known_failures)) if known_failures else {}
    names = sorted({name for name, _ in known if not name.startswith("schema ")})
    if unknown := [code(n) for n in names if n not in CHECK_NAMES and not find_requirement(n)]:
        notice(one_line(f"Note: no check or requirement has the id {listed(unknown)}"))
    url, access = connection.resolve(url)
    checking = check_agent(url, access, connection.timeout, text, transports, wanted, verify)
    verdict = asyncio.run(checking)
    verdict.apply_known({key: known[key].reason for key in known}, transports or TRANSPORTS)
    report = verdict.as_json()
    with redirect_stdout(sys.stderr if junit == STDOUT else sys.stdout):
        print_report = print_json if output == "json" else _print_text
        print_report(report)
    if junit:
        write_output(junit, _as_junit(report))
    if verdict.has_failed:
        raise SystemExit(1)
    if verdict.incomplete:
        raise ToolError(one_line(f"there is no verdict: {verdict.incomplete}"))


def _as_junit(report: Json) -> bytes:
    """Return a case for each row. A known failure is skipped, and no verdict is an error."""
    from acts_tool.live.run.junit import Case, junit_xml

    cases = []
    for check in report["checks"]:
        kind = {"fail": "failure", "skip": "skipped"}.get(check["result"])
        message = check["message"]
        if check["known"]:
            kind, message = "skipped", f"a known failure: {check['known']}"
        title = " ".join(filter(None, [check["name"], check["requirement"], check["path"]]))
        title += f" (warning: {message})" if check["result"] == "warn" else ""
        text = "\n".join([*_details(check), *check["exchange"]])
        for binding in check["bindings"] or ["card"]:
            cases.append(Case(f"check.{binding}", title, kind, message, text))
    if report["incomplete"]:
        cases.append(Case("check", "verdict", "error", report["incomplete"]))
    return junit_xml(cases)


def label(result: str) -> str:
    """Return a result in capitals and in its colour."""
    return styled(result.upper(), fg=_COLOURS[result], bold=True)


def citations(check: Json) -> list[str]:
    """Return the words that say where a fault is, and which requirement it breaks."""
    broken = check["requirement"] and f"{check['requirement']} (A2A {check['section']})"
    return list(filter(None, [check["path"] and f"at {check['path']}", broken]))


def _details(check: Json) -> list[str]:
    details = citations(check)
    others = {"also in": check["also_in"], "also breaks": check["also_breaks"]}
    details += [f"{words} {listed(names)}" for words, names in others.items() if names]
    return [*details, f"known: {check['known']}"] if check["known"] else details


def _print_text(report: Json) -> None:
    checks, shown = report["checks"], []
    everywhere = [name for name in TRANSPORTS if any(name in c["bindings"] for c in checks)]
    width = max(len(check["name"]) for check in checks)
    for check in checks:
        is_partial = 0 < len(check["bindings"]) < len(everywhere)
        where = f"on {listed(check['bindings'])}: " if is_partial else ""
        words = one_line(where + check["message"])
        result = "known" if check["known"] else check["result"]
        gap = " " * (len(_INDENT) - len(result))
        click.echo(f"{label(result)}{gap}{check['name']:{width}}  {words}")
        if details := _details(check):
            click.echo(_INDENT + one_line("; ".join(details)))
        if result == "fail" and check["exchange"]:
            is_new = check["exchange"] not in shown
            shown.append(check["exchange"])
            for line in _excerpt(check["exchange"]) if is_new else ["(the same exchange as above)"]:
                click.echo(_INDENT + styled(line, dim=True))
    counts = report["summary"]
    tally = f"{counts['pass']} passed, {counts['fail']} failed"
    tally += f" ({report['known_failures']} known), " if report["known_failures"] else ", "
    tally += f"{plural(counts['warn'], 'warning')}, {counts['skip']} skipped"
    judged = [check for check in checks if check["result"] in ("pass", "fail")]
    tried = [name for name in everywhere if any(name in check["bindings"] for check in judged)]
    click.echo(f"\n{tally}, on {listed(tried) or 'the card alone'}.", nl=False)
    click.echo(f" The agent took {plural(report['messages_sent'], 'message')}.")
    if len(checks) < sum(counts.values()):
        click.echo(f"Only {len(checks)} of them are listed.")


def _excerpt(lines: list[str]) -> list[str]:
    """Return the start of an exchange, without the headers that say nothing of A2A."""

    def is_relevant(line: str) -> bool:
        name, colon, _ = line[2:].partition(": ")
        is_header = colon and name.replace("-", "").isalnum() and name != "data"
        return not is_header or name.lower().startswith(("a2a-", "www-", "content-type"))

    kept = [one_line(line) for line in lines if is_relevant(line)]
    kept = [f"{line[:_MOST_COLUMNS]}…" if len(line) > _MOST_COLUMNS else line for line in kept]
    return first_few(kept, _MOST_LINES, "… `--format json` has more")
