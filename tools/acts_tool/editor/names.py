"""Where steps, captures and variables are defined and used."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from acts_tool.core.diagnostics import Span
from acts_tool.core.expressions import Reference, references
from acts_tool.core.syntax.document import ALIAS, Document, Node
from acts_tool.core.values import KeyPath, child, descendants, lookup
from acts_tool.editor.place import TEST_DEPTH
from acts_tool.editor.workspace import View
from acts_tool.language.keys import key_at
from acts_tool.language.model import File

_BRACES = re.compile(r"\{\{\s*([^{}\s]+)\s*\}\}")
_PROSE = ("description", "name")


class Name(NamedTuple):
    """A step, a capture or a variable that a template can refer to."""

    kind: Literal["step", "capture", "variable"]
    text: str
    step: str = ""
    """The id of the step that makes a capture."""


class Occurrence(NamedTuple):
    """One place in a file where a name is defined or used."""

    name: Name
    file: File
    span: Span
    path: KeyPath
    is_definition: bool = False


def references_in(document: Document, node: Node) -> Iterator[tuple[Span, Reference]]:
    """Yield each `{{…}}` reference in a scalar, with the span between its braces."""
    for match in _BRACES.finditer(document.text, node.start, node.end):
        yield from ((Span(*match.span(1)), reference) for reference in references(match[0]))


def occurrence_at(view: View, offset: int) -> Occurrence | None:
    """Return the definition or use of a name that is at an offset, if there is one."""
    owner = view.file.document.path_at(offset)[:TEST_DEPTH]
    found = occurrences_in(view.file, owner if owner[:1] == ("suites",) else ("variables",))
    return next((each for each in found if each.span.start <= offset <= each.span.end), None)


def occurrences_of(view: View, one: Occurrence) -> list[Occurrence]:
    """Return all occurrences of the same name: in the corpus for a variable, else in its test."""
    if one.name.kind == "variable":
        files = (file for file in view.corpus if one.name.text in file.document.text)
        found = [each for file in files for each in occurrences_in(file, ())]
    else:
        found = list(occurrences_in(one.file, one.path[:TEST_DEPTH]))
    return list({(o.file, o.span): o for o in found if o.name == one.name}.values())


def occurrences_in(file: File, under: KeyPath) -> Iterator[Occurrence]:
    """Yield every definition and use of a name below a key path of a file."""
    document = file.document
    for path, value in descendants(lookup(document.data, under), under):
        if name := _defined_at(document, path):
            key, node = document.trail(path)[-1]
            node = node if name.kind == "step" or key is None else key
            start = document.text.rfind(name.text, node.start, node.end)
            if start >= 0 and node.style != ALIAS:
                yield Occurrence(name, file, Span(start, start + len(name.text)), path, True)
        if isinstance(value, str) and "{{" in value and not _is_prose(document, path):
            for span, reference in references_in(document, document.trail(path)[-1][1]):
                for name, part in _named_by(reference, span):
                    yield Occurrence(name, file, part, path)


def names_in(document: Document, under: KeyPath) -> Iterator[tuple[Name, KeyPath]]:
    """Yield each name that the data defines or uses below a path, however its text is written."""
    for path, value in descendants(lookup(document.data, under), under):
        if name := _defined_at(document, path):
            yield name, path
        if isinstance(value, str) and "{{" in value and not _is_prose(document, path):
            for reference in references(value):
                yield from ((name, path) for name, _ in _named_by(reference, Span(0, 0)))


def _defined_at(document: Document, path: KeyPath) -> Name | None:
    match path:
        case ("variables", str(name)):
            return Name("variable", name)
        case ("suites", _, "tests", _, "steps", _, "id"):
            step = lookup(document.data, path)
            return Name("step", step) if isinstance(step, str) and step else None
        case ("suites", _, "tests", _, "steps", _, "capture", str(name)):
            return Name("capture", name, str(child(lookup(document.data, path[:-2]), "id")))
    return None


def _is_prose(document: Document, path: KeyPath) -> bool:
    return path[-1] in _PROSE and key_at(path, document.data) is not None


def _named_by(reference: Reference, span: Span) -> Iterator[tuple[Name, Span]]:
    scope, name = reference
    if scope is None:
        yield Name("variable", name), span
    elif scope != "env":
        yield Name("step", scope), Span(span.start, span.start + len(scope))
        yield Name("capture", name, scope), Span(span.end - len(name), span.end)


def definitions(view: View, one: Occurrence) -> list[Occurrence]:
    """Return where a name is defined. `{{step.response}}` is defined by its step."""
    if one.name.kind == "capture" and one.name.text == "response":
        one = one._replace(name=Name("step", one.name.step))
    return [each for each in occurrences_of(view, one) if each.is_definition]
