"""Diagnostics as text, GitHub annotations and SARIF."""

from collections.abc import Iterable
from pathlib import Path
from unicodedata import combining, east_asian_width
from urllib.parse import quote

import click

from acts_tool import __version__
from acts_tool.cli.console import styled
from acts_tool.lint import LocatedDiagnostic
from acts_tool.lint.rules import RULES
from acts_tool.values import Json
from acts_tool.wording import printable

_COLOURS = {"error": "red", "warning": "yellow", "note": "blue"}
_WIDEST_SOURCE = 120


def print_diagnostics(diagnostics: Iterable[LocatedDiagnostic]) -> None:
    click.echo("".join(_text(diagnostic) + "\n" for diagnostic in diagnostics), nl=False)


def _flat(text: str) -> str:
    """Users' text cannot start a line of its own, where CI would take `::` for a command."""
    return text.replace("\n", "\\n")


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(c) in "WF" else not combining(c) for c in text)


def _text(diagnostic: LocatedDiagnostic) -> str:
    document, colour, number = (
        diagnostic.file.document,
        _COLOURS[diagnostic.severity],
        str(diagnostic.line),
    )
    gutter, bar = " " * len(number), styled("|", fg="blue")
    place = f"{diagnostic.file.name}:{number}:{diagnostic.column}"
    place += f" ({diagnostic.test_id})" if diagnostic.test_id else ""
    lines = [
        styled(f"{diagnostic.severity}[{diagnostic.rule}]", fg=colour, bold=True)
        + styled(f": {_flat(diagnostic.message)}", bold=True),
        f"{gutter}{styled('-->', fg='blue')} {printable(_flat(place))}",
    ]
    start, end = document.line(diagnostic.span.start)
    if end > start and diagnostic.severity != "note":
        first = diagnostic.span.start
        if end - start > _WIDEST_SOURCE:
            start = max(start, first - _WIDEST_SOURCE // 2)
            end = min(end, start + _WIDEST_SOURCE)
        source = printable(document.text[start:end].replace("\t", " "))
        lead, marked = source[: first - start], source[first - start : diagnostic.span.end - start]
        carets = styled("^" * max(_width(marked), 1), fg=colour, bold=True)
        lines.append(f"{styled(number, fg='blue')} {bar} {source}")
        lines.append(f"{gutter} {bar} {' ' * _width(lead)}{carets}")
    if diagnostic.help:
        lines.append(f"{gutter} {styled('= help:', fg='cyan')} {printable(_flat(diagnostic.help))}")
    return "\n".join(lines) + "\n"


def _with_help(diagnostic: LocatedDiagnostic) -> str:
    return (
        f"{diagnostic.message}\nhelp: {diagnostic.help}" if diagnostic.help else diagnostic.message
    )


def annotation(diagnostic: LocatedDiagnostic) -> str:
    """A GitHub Actions workflow command."""

    def escape(text: object, special: str = "") -> str:
        return printable(str(text)).translate({ord(c): f"%{ord(c):02X}" for c in "%\n" + special})

    facts = diagnostic.as_json()
    properties = {"file": diagnostic.file.name, "line": diagnostic.line, "col": diagnostic.column}
    if facts["end_line"] == diagnostic.line:
        properties |= {"endLine": diagnostic.line, "endColumn": facts["end_column"]}
    properties["title"] = diagnostic.rule.name + (
        f" ({diagnostic.test_id})" if diagnostic.test_id else ""
    )
    written = ",".join(f"{key}={escape(value, ':,')}" for key, value in properties.items())
    level = diagnostic.severity.replace("note", "notice")
    return f"::{level} {written}::{escape(_with_help(diagnostic))}"


def sarif(diagnostics: list[LocatedDiagnostic]) -> Json:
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
        "results": list(map(_sarif_result, diagnostics)),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _sarif_result(diagnostic: LocatedDiagnostic) -> Json:
    facts, path = diagnostic.as_json(), Path(diagnostic.file.name)
    uri = path.as_uri() if path.is_absolute() else quote(diagnostic.file.name, errors="replace")
    region = {
        "startLine": diagnostic.line,
        "startColumn": diagnostic.column,
        "endLine": facts["end_line"],
        "endColumn": facts["end_column"],
    }
    return {
        "ruleId": diagnostic.rule.name,
        "level": diagnostic.severity,
        "message": {"text": _with_help(diagnostic)},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    }
