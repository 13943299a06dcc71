"""Findings as GitHub annotations and as SARIF."""

import os
import re
from pathlib import Path
from urllib.parse import quote

from acts_tool import __version__
from acts_tool.analysis.lint.located import LocatedDiagnostic, Location
from acts_tool.analysis.lint.rules import RULES
from acts_tool.core.diagnostics import Rule
from acts_tool.core.values import Json
from acts_tool.core.wording import printable


def annotation(diagnostic: LocatedDiagnostic) -> str:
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


def sarif(diagnostics: list[LocatedDiagnostic]) -> Json:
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
    """In SARIF, `{0}` is a placeholder (3.11.5) and `[text](target)` is a link (3.11.6)."""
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
