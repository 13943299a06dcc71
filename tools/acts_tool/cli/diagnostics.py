"""Print findings: in the terminal, as GitHub annotations, or as SARIF."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from unicodedata import combining, east_asian_width
from urllib.parse import quote

import click

from acts_tool import __version__
from acts_tool.analysis.lint.located import Findings, LocatedDiagnostic, Location
from acts_tool.analysis.lint.projects import Report
from acts_tool.analysis.lint.rules import RULES
from acts_tool.cli.console import print_json, styled
from acts_tool.core.diagnostics import Rule
from acts_tool.core.values import Json, grouped
from acts_tool.core.wording import plural, printable

_COLOURS = {"error": "red", "warning": "yellow", "note": "blue"}
_WIDEST_SOURCE = 120
_FEWEST_TO_GROUP = 3
_NAME = re.compile(r"`[^`]*`")


def print_report(report: Report, output: str) -> None:
    """Print the findings of `lint` in one of its formats."""
    if output == "json":
        summary: Json = {"files": report.files, "tests": report.tests, **_counts(report.findings)}
        hidden = {"baselined": report.baselined, "old": report.old}
        summary |= {key: _counts(findings) for key, findings in hidden.items() if findings}
        findings = [each.as_json() for each in report.findings]
        print_json({"format": 1, "findings": findings, "summary": summary})
    elif output == "sarif":
        print_json(_sarif(report.findings))
    elif output == "github":
        click.echo("".join(_annotation(each) + "\n" for each in report.findings), nl=False)
    else:
        print_diagnostics(report.findings)


def summary_sentences(report: Report, new_from: str | None) -> Iterator[str]:
    """Yield the sentences that count the findings of `lint`, and those that it does not show."""
    baselined, old = _in_words(report.baselined), _in_words(report.old)
    none = "No new findings" if baselined or old else "No findings"
    scope = f"{plural(report.tests, 'test')} ({plural(report.files, 'file')})"
    yield styled(f"{_in_words(report.findings) or none} in {scope}.", bold=True)
    if baselined:
        yield f"The baseline hides {baselined}."
    if old:
        yield styled(f"Already in {new_from}: {old}.")


def _counts(findings: Findings) -> dict[str, int]:
    counts = Counter(each.severity for each in findings)
    return {"errors": counts["error"], "warnings": counts["warning"]}


def _in_words(findings: Findings) -> str:
    """Return "2 errors, 1 warning", or nothing if there are neither."""
    errors, warnings = _counts(findings).values()
    return f"{plural(errors, 'error')}, {plural(warnings, 'warning')}" if errors or warnings else ""


def print_diagnostics(diagnostics: Findings) -> None:
    """Print each finding with its source line. A repeat of the same kind gets only one line."""
    kinds = grouped(diagnostics, lambda d: (d.rule, d.severity, _NAME.sub("", d.message), *d.notes))
    repeats = {kind[0]: kind[1:] for kind in kinds.values() if len(kind) >= _FEWEST_TO_GROUP}
    brief = {each for others in repeats.values() for each in others}
    blocks = (_block(each, repeats.get(each, [])) for each in diagnostics if each not in brief)
    click.echo("".join("\n".join(lines) + "\n\n" for lines in blocks), nl=False)


def _flat(text: str) -> str:
    """Return users' text on one line, so that CI never takes a `::` in it for a command."""
    return printable(text.replace("\n", "\\n"))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(c) in "WF" else not combining(c) for c in text)


def _place(diagnostic: LocatedDiagnostic) -> str:
    return f"{diagnostic.location}" + (f" ({diagnostic.test_id})" if diagnostic.test_id else "")


def _arrow(gutter: str, place: str) -> str:
    return f"{gutter}{styled('-->', fg='blue')} {_flat(place)}"


def _block(diagnostic: LocatedDiagnostic, repeats: Findings) -> Iterator[str]:
    colour, related = _COLOURS[diagnostic.severity], diagnostic.related_locations
    last = max(at.start[0] for at in (diagnostic.location, *(at for at, _ in related)))
    gutter = " " * len(str(last))
    label = styled(f"{diagnostic.severity}[{diagnostic.rule}]", fg=colour, bold=True)
    yield label + styled(f": {_flat(diagnostic.message)}", bold=True)
    yield _arrow(gutter, _place(diagnostic))
    if diagnostic.severity != "note":
        yield from _excerpt(diagnostic.location, gutter, "^", colour)
    for location, text in related:
        yield from _excerpt(location, gutter, "-", "blue", f" {_flat(text)}")
    also = [("also", f"{len(repeats)} more like this")] if repeats else []
    for name, text in diagnostic.notes + also:
        yield f"{gutter} {styled(f'= {name}:', fg='cyan')} {_flat(text)}"
    usual = _NAME.findall(diagnostic.message)
    for repeat in repeats:
        names = [name for name in _NAME.findall(repeat.message) if name not in usual]
        yield _arrow(gutter, " ".join([_place(repeat), *names]))


def _excerpt(at: Location, gutter: str, mark: str, colour: str, label: str = "") -> Iterator[str]:
    """Yield the source line, and a line that underlines the span."""
    document, (first, last) = at.file.content.lines, at.span
    start, end = document.line(first)
    if end == start:
        return
    if end - start > _WIDEST_SOURCE:
        start = max(start, first - _WIDEST_SOURCE // 2)
        end = min(end, start + _WIDEST_SOURCE)
    source = printable(document.text[start:end].replace("\t", " "))
    lead, marked = source[: first - start], source[first - start : last - start]
    number, bar = str(document.position(first)[0]).rjust(len(gutter)), styled("|", fg="blue")
    underline = styled(mark * max(_width(marked), 1) + label, fg=colour, bold=True)
    yield f"{styled(number, fg='blue')} {bar} {source}"
    yield f"{gutter} {bar} {' ' * _width(lead)}{underline}"


def _annotation(diagnostic: LocatedDiagnostic) -> str:
    """Return the GitHub Actions workflow command that annotates the finding's line."""

    def escape(text: object, special: str = "") -> str:
        return printable(str(text)).translate({ord(c): f"%{ord(c):02X}" for c in "%\n" + special})

    place, test = diagnostic.location.as_json(), diagnostic.test_id
    # GitHub reads the path from the root of the checkout, wherever the step runs.
    path, checkout = diagnostic.file.path, os.environ.get("GITHUB_WORKSPACE")
    if checkout and path.is_relative_to(checkout):
        place["file"] = path.relative_to(checkout).as_posix()
    properties = {"file": place["file"], "line": place["line"], "col": place["column"]}
    if place["end_line"] == place["line"]:
        properties |= {"endLine": place["line"], "endColumn": place["end_column"]}
    properties["title"] = diagnostic.rule.name + (f" ({test})" if test else "")
    written = ",".join(f"{key}={escape(value, ':,')}" for key, value in properties.items())
    related = "".join(f"\n{location}: {text}" for location, text in diagnostic.related_locations)
    level = diagnostic.severity.replace("note", "notice")
    return f"::{level} {written}::{escape(diagnostic.in_full + related)}"


def _sarif(diagnostics: Findings) -> Json:
    """Return the findings as a SARIF 2.1.0 log."""
    rules = list(map(_rule, RULES.values()))
    run = {
        "tool": {"driver": {"name": "acts-tool", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": list(map(_result, diagnostics)),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _message(text: str) -> Json:
    """Escape text, in which SARIF takes `{0}` for a placeholder and `[a](b)` for a link (3.11)."""
    text = re.sub(r"[{}]", r"\g<0>\g<0>", printable(text))
    return {"text": re.sub(r"[][\\]", r"\\\g<0>", text) if "](" in text else text}


def _rule(rule: Rule) -> Json:
    return {
        "id": rule.name,
        "shortDescription": _message(rule.summary),
        "fullDescription": _message(rule.why),
        "help": _message(f"{rule.summary} {rule.why}\n\nBad:\n{rule.bad}\nGood:\n{rule.good}"),
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(diagnostic: LocatedDiagnostic) -> Json:
    related = [
        {"id": number, **_location(location), "message": _message(text)}
        for number, (location, text) in enumerate(diagnostic.related_locations, 1)
    ]
    return {
        "ruleId": diagnostic.rule.name,
        "level": diagnostic.severity,
        "message": _message(diagnostic.in_full),
        "locations": [_location(diagnostic.location)],
        "relatedLocations": related,
    }


def _location(location: Location) -> Json:
    name, *numbers = location.as_json().values()
    uri = Path(name).as_uri() if Path(name).is_absolute() else quote(name, errors="replace")
    region = dict(zip(("startLine", "startColumn", "endLine", "endColumn"), numbers, strict=True))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
