"""Findings as text, GitHub annotations and SARIF."""

from collections.abc import Iterable
from pathlib import Path
from unicodedata import combining, east_asian_width
from urllib.parse import quote

import click

from acts_tool import __version__
from acts_tool.cli.console import styled
from acts_tool.lint import Finding
from acts_tool.lint.rules import RULES
from acts_tool.values import Json
from acts_tool.wording import printable

_COLOURS = {"error": "red", "warning": "yellow", "note": "blue"}
_WIDEST_SOURCE = 120


def print_findings(findings: Iterable[Finding]) -> None:
    click.echo("".join(_text(finding) + "\n" for finding in findings), nl=False)


def _flat(text: str) -> str:
    """Users' text cannot start a line of its own, where CI would take `::` for a command."""
    return text.replace("\n", "\\n")


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(c) in "WF" else not combining(c) for c in text)


def _text(finding: Finding) -> str:
    document, colour, number = finding.file.document, _COLOURS[finding.severity], str(finding.line)
    gutter, bar = " " * len(number), styled("|", fg="blue")
    place = f"{finding.file.name}:{number}:{finding.column}"
    place += f" ({finding.test_id})" if finding.test_id else ""
    lines = [
        styled(f"{finding.severity}[{finding.rule}]", fg=colour, bold=True)
        + styled(f": {_flat(finding.message)}", bold=True),
        f"{gutter}{styled('-->', fg='blue')} {printable(_flat(place))}",
    ]
    start, end = document.line(finding.span.start)
    if end > start and finding.severity != "note":
        first = finding.span.start
        if end - start > _WIDEST_SOURCE:
            start = max(start, first - _WIDEST_SOURCE // 2)
            end = min(end, start + _WIDEST_SOURCE)
        source = printable(document.text[start:end].replace("\t", " "))
        lead, marked = source[: first - start], source[first - start : finding.span.end - start]
        carets = styled("^" * max(_width(marked), 1), fg=colour, bold=True)
        lines.append(f"{styled(number, fg='blue')} {bar} {source}")
        lines.append(f"{gutter} {bar} {' ' * _width(lead)}{carets}")
    if finding.help:
        lines.append(f"{gutter} {styled('= help:', fg='cyan')} {printable(_flat(finding.help))}")
    return "\n".join(lines) + "\n"


def _with_help(finding: Finding) -> str:
    return f"{finding.message}\nhelp: {finding.help}" if finding.help else finding.message


def annotation(finding: Finding) -> str:
    """A GitHub Actions workflow command."""

    def escape(text: object, special: str = "") -> str:
        return printable(str(text)).translate({ord(c): f"%{ord(c):02X}" for c in "%\n" + special})

    facts = finding.as_json()
    properties = {"file": finding.file.name, "line": finding.line, "col": finding.column}
    if facts["end_line"] == finding.line:
        properties |= {"endLine": finding.line, "endColumn": facts["end_column"]}
    properties["title"] = finding.rule + (f" ({finding.test_id})" if finding.test_id else "")
    written = ",".join(f"{key}={escape(value, ':,')}" for key, value in properties.items())
    level = finding.severity.replace("note", "notice")
    return f"::{level} {written}::{escape(_with_help(finding))}"


def sarif(findings: list[Finding]) -> Json:
    rules = [
        {
            "id": rule.name,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.why},
            "defaultConfiguration": {"level": rule.severity},
        }
        for rule in RULES.values()
    ]
    run = {
        "tool": {"driver": {"name": "acts-tool", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": list(map(_sarif_result, findings)),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _sarif_result(finding: Finding) -> Json:
    facts, path = finding.as_json(), Path(finding.file.name)
    uri = path.as_uri() if path.is_absolute() else quote(finding.file.name, errors="replace")
    region = {
        "startLine": finding.line,
        "startColumn": finding.column,
        "endLine": facts["end_line"],
        "endColumn": facts["end_column"],
    }
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": _with_help(finding)},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    }
