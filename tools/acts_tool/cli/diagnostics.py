"""Print findings in the terminal."""

import re
from collections.abc import Iterable, Iterator
from unicodedata import combining, east_asian_width

import click

from acts_tool.analysis.lint.located import LocatedDiagnostic, Location
from acts_tool.cli.console import styled
from acts_tool.core.wording import printable

_COLOURS = {"error": "red", "warning": "yellow", "note": "blue"}
_WIDEST_SOURCE = 120
_FEWEST_TO_GROUP = 3
_NAME = re.compile(r"`[^`]*`")


def print_diagnostics(diagnostics: Iterable[LocatedDiagnostic]) -> None:
    """Print each finding with its source line. A repeat of the same kind gets only one line."""
    blocks = ("\n".join(_block(*group)) + "\n\n" for group in _grouped(list(diagnostics)))
    click.echo("".join(blocks), nl=False)


def _grouped(diagnostics: list[LocatedDiagnostic]) -> Iterator[list[LocatedDiagnostic]]:
    alike: dict[object, list[LocatedDiagnostic]] = {}
    groups = [
        alike.setdefault((d.rule, d.severity, _NAME.sub("", d.message), *d.notes), [])
        for d in diagnostics
    ]
    for diagnostic, group in zip(diagnostics, groups, strict=True):
        group.append(diagnostic)
    for diagnostic, group in zip(diagnostics, groups, strict=True):
        if len(group) < _FEWEST_TO_GROUP:
            yield [diagnostic]
        elif diagnostic is group[0]:
            yield group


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


def _block(diagnostic: LocatedDiagnostic, *repeats: LocatedDiagnostic) -> Iterator[str]:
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
