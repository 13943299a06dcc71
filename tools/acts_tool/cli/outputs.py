"""Write reports and JUnit XML, and never over a file of another kind."""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

import click

from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import write_file
from acts_tool.core.values import Json

STDOUT = "-"
_REPORT_KEYS = ({"summary", "suites"}, {"summary", "edges"}, {"format", "reports"})
_OUTPUT_FILE = click.Path(dir_okay=False, allow_dash=True)

junit_option = click.option(
    "--junit",
    type=_OUTPUT_FILE,
    callback=lambda ctx, param, name: name and _replaceable(name, "JUnit XML"),
    help="Write JUnit XML. `-` is standard output.",
)
report_option = partial(
    click.option,
    "--report",
    type=_OUTPUT_FILE,
    callback=lambda ctx, param, name: name and _replaceable(name, "a report"),
)


def write_output(name: str, content: bytes) -> None:
    """Write to a file, or to standard output if its name is `-`."""
    if name == STDOUT:
        click.echo(content, nl=False)
    else:
        write_file(Path(name), content)


def write_report(path: Path, document: Json) -> None:
    """Write JSON to a file that is new, empty or an earlier report."""
    _replaceable(str(path), "a report")
    write_file(path, (json.dumps(document, indent=2) + "\n").encode())


def _replaceable(name: str, kind: Literal["a report", "JUnit XML"]) -> str:
    """Return an output file's name. Raise if the file exists and is not an output of that kind."""
    path = Path(name)
    if name == STDOUT or not path.is_file() or not path.stat().st_size:
        return name
    with suppress(ValueError, RecursionError, TypeError, ElementTree.ParseError):
        if kind == "JUnit XML":
            if ElementTree.parse(path).getroot().tag in ("testsuites", "testsuite"):
                return name
        elif any(keys <= set(json.loads(path.read_bytes())) for keys in _REPORT_KEYS):
            return name
    advice = "delete it or name another file"
    raise ToolError(f"{name} is not {kind}, so it is not overwritten; {advice}")
