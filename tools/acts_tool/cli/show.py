"""`acts-tool show`."""

from collections.abc import Iterable, Iterator
from textwrap import indent
from typing import TYPE_CHECKING

import click

from acts_tool.cli import options
from acts_tool.cli.console import echo, print_json, styled
from acts_tool.cli.inputs import open_cache, open_corpus
from acts_tool.core.wording import one_line, printable
from acts_tool.protocol.requirements import Requirement

if TYPE_CHECKING:
    from acts_tool.core.assertions.describe import Clause
    from acts_tool.publish.catalogue.english import StepEntry
    from acts_tool.publish.catalogue.entries import Entry


@click.command("show")
@click.argument("test_id", metavar="ID")
@click.argument("path", required=False)
@options.rev
@options.transport("--binding", help="Give the requests of this binding only, and in full.")
@options.formats("text", "json", help="English, or the test's entry in catalogue.json.")
@options.no_cache
def command(
    test_id: str,
    path: str | None,
    rev: str | None,
    transport: str | None,
    output: str,
    no_cache: bool,
) -> None:
    """Explain one test: what it sends, what it expects, and why."""
    from acts_tool.publish.catalogue.lookup import Corpus, find_entries

    corpus = Corpus(*open_corpus(path, rev), open_cache(no_cache), hides_location=False)
    entries = find_entries(corpus, test_id)
    if output == "json":
        print_json({"format": 1, "tests": [entry.as_json() for entry in entries]})
        return
    for number, entry in enumerate(entries):
        if number:
            click.echo()
        _print_facts(entry)
        for position, step in enumerate(entry.steps, 1):
            _print_step(position, step, transport)
        if entry.assertions:
            click.echo(f"\n{styled('After the last step', bold=True)}")
            _print_row("   Expect", _lines(entry.assertions))
        click.echo(f"\n{styled('Source', bold=True)}\n{indent(styled(entry.source), '   ')}")


def _print_facts(entry: "Entry") -> None:
    echo(one_line(f"{entry.id or '(no id)'}: {entry.name}"), bold=True)
    for line in entry.description.splitlines():
        click.echo(click.wrap_text(printable(line), 100))
    if entry.broken:
        echo("This test is broken.", fg="red", bold=True)
    findings = [
        one_line(f"{f.severity}[{f.rule}] line {f.line}: {f.message}") for f in entry.findings
    ]
    errors = sum(finding.severity == "error" for finding in entry.findings)
    for line in findings[:errors]:
        echo(line, fg="red")
    for caveat in entry.caveats:
        echo(caveat, fg="yellow")
    cited = [one_line(entry.spec_ref or "it cites no section of A2A")]
    if section := entry.section:
        cited = [f"A2A {section.edition}, section {section.number} {section.title}", section.url]
    rows = {
        "Level": [entry.level.upper()] if entry.level else [],
        "Specification": cited,
        "Checks": map(_requirement, entry.checks),
        "Only claims": map(_requirement, entry.claims),
        "Not checked": [f"{_requirement(each)} (despite its tag)" for each in entry.unchecked],
        "Applies": map(_sentence, entry.conditions),
        "Agent needs": map(_sentence, entry.agent_needs),
        "Runner needs": map(_sentence, entry.runner_needs),
        "Suite": [one_line(entry.suite)],
        "Tags": [one_line(", ".join(entry.tags))] if entry.tags else [],
        "Origin": [one_line(entry.origin)] if entry.origin else [],
        "Written at": [one_line(f"{entry.file}:{entry.line}")],
        "Lint": findings[errors:],
    }
    click.echo()
    for label, lines in rows.items():
        _print_row(label, lines)


def _requirement(each: Requirement) -> str:
    return f"{each.id}{' (draft)' if each.is_draft else ''}: {each.summary}"


def _print_step(number: int, step: "StepEntry", transport: str | None) -> None:
    name = styled(f"  (step {one_line(step.id)})", dim=True) if step.id else ""
    click.echo(f"\n{styled(f'{number}.', bold=True)} {_sentence(step.action.text)}{name}")
    if step.description:
        click.echo(f"   {one_line(step.description)}")
    for label, clauses in (
        ("Caveat", step.caveats),
        ("With", step.action.parts),
        ("Timing", step.timing),
        ("Expect", step.expects),
        ("Keep", step.keeps),
    ):
        _print_row(f"   {label}", _lines(clauses))
    for request in step.requests:
        if transport in (None, request.binding):
            wire = request.wire if transport or not request.command else None
            lines = "\n\n".join(filter(None, (wire, request.command))).split("\n")
            if request.is_altered:
                lines.insert(0, "(not as written: see the caveat)")
            _print_row(f"   {request.binding}", [styled(line, dim=True) for line in lines])


def _print_row(label: str, lines: Iterable[str]) -> None:
    for number, line in enumerate(lines):
        click.echo(f"{'' if number else label:15}{line}".rstrip())


def _lines(clauses: Iterable["Clause"], depth: int = 0) -> Iterator[str]:
    for clause in clauses:
        yield "  " * depth + _sentence(clause.text)
        yield from _lines(clause.parts, depth + 1)


def _sentence(text: str) -> str:
    """Return a sentence of the catalogue on one line, with its literals in colour."""
    from acts_tool.publish.catalogue.english import pieces

    parts = pieces(text.replace("\n", "\\n"))
    return "".join(styled(words, fg="cyan") if is_literal else words for words, is_literal in parts)
