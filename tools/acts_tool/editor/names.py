"""Where steps, captures and variables are defined and used, and how to rename them safely."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from acts_tool.core.diagnostics import Span
from acts_tool.core.errors import ToolError
from acts_tool.core.expressions import Reference, is_template, references
from acts_tool.core.syntax.document import ALIAS, Document, Node
from acts_tool.core.syntax.parse import parse
from acts_tool.core.syntax.recover import recover
from acts_tool.core.syntax.rewrite import Splice, splice
from acts_tool.core.syntax.scalars import written
from acts_tool.core.values import Json, KeyPath, child, descendants, lookup, text_at
from acts_tool.core.wording import code
from acts_tool.editor.place import TEST_DEPTH
from acts_tool.editor.workspace import View
from acts_tool.language.keys import key_at
from acts_tool.language.model import File
from acts_tool.language.provenance import is_mirrored
from acts_tool.language.scenario import is_from_runner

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
    owner = view.file.document.path_at(offset)[:TEST_DEPTH]
    found = _occurrences_in(view.file, owner if owner[:1] == ("suites",) else ("variables",))
    return next((each for each in found if each.span.start <= offset <= each.span.end), None)


def occurrences_of(view: View, one: Occurrence) -> list[Occurrence]:
    """Return all occurrences of the same name: in the corpus for a variable, else in its test."""
    if one.name.kind == "variable":
        files = (file for file in view.corpus if one.name.text in file.document.text)
        found = [each for file in files for each in _occurrences_in(file, ())]
    else:
        found = list(_occurrences_in(one.file, one.path[:TEST_DEPTH]))
    return list({(o.file, o.span): o for o in found if o.name == one.name}.values())


def _occurrences_in(file: File, under: KeyPath) -> Iterator[Occurrence]:
    """Yield every definition and use of a name below a key path, where the text spells it out."""
    document = file.document
    for path, value in descendants(lookup(document.data, under), under):
        if name := _defined_at(document, path):
            key, node = document.trail(path)[-1]
            node = node if name.kind == "step" or key is None else key
            start = document.text.rfind(name.text, node.start, node.end)
            if start >= 0 and node.style != ALIAS:
                yield Occurrence(name, file, Span(start, start + len(name.text)), path, True)
        if _is_template(document, path, value):
            for span, reference in references_in(document, document.trail(path)[-1][1]):
                for name, part in _named_by(reference, span):
                    yield Occurrence(name, file, part, path)


def _paths_of(name: Name, document: Document, under: KeyPath = ()) -> Iterator[KeyPath]:
    """Yield each path at which the data defines or uses a name, however its text is written."""
    for path, value in descendants(lookup(document.data, under), under):
        if _defined_at(document, path) == name:
            yield path
        for reference in references(value) if _is_template(document, path, value) else ():
            yield from (path for each, _ in _named_by(reference, Span(0, 0)) if each == name)


def _defined_at(document: Document, path: KeyPath) -> Name | None:
    match path:
        case ("variables", str(name)):
            return Name("variable", name)
        case ("suites", _, "tests", _, "steps", _, "id"):
            step = text_at(document.data, *path)
            return Name("step", step) if step else None
        case ("suites", _, "tests", _, "steps", _, "capture", str(name)):
            return Name("capture", name, str(child(lookup(document.data, path[:-2]), "id")))
    return None


def _is_template(document: Document, path: KeyPath, value: Json) -> bool:
    """Return whether a run fills in references in a value. It leaves those in prose alone."""
    return is_template(value) and not (path[-1] in _PROSE and key_at(path, document.data))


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


def check_renameable(view: View, one: Occurrence) -> list[Occurrence]:
    """Return the occurrences that a rename would change.

    Raises ToolError if it would miss a use, or change another test.
    """
    name, found = one.name, occurrences_of(view, one)
    defined = [each for each in found if each.is_definition]
    if name.kind == "variable" and is_from_runner(Reference(None, name.text)):
        raise ToolError(f"{code(name.text)} is a variable of the runner")
    if not defined:
        raise ToolError(f"there is no {name.kind} {code(name.text)} to rename")
    if mirrored := next((o.file for o in found if is_mirrored(o.file.path)), None):
        raise ToolError(f"{mirrored.name} is part of a mirror; rename it in the source")
    scope: KeyPath
    if name.kind == "variable":
        files, scope = view.corpus, ()
    else:
        files, scope = [one.file], one.path[:TEST_DEPTH]
        if defined[1:]:
            raise ToolError(f"two steps have the id {code(name.step or name.text)}")
        if any(any(_paths_of(name, file.document, ("variables",))) for file in view.corpus):
            raise ToolError(f"a variable of the corpus refers to {code(name.text)}")
    for file in files:
        text, gaps = file.document.text, file.document.gaps
        unread = [text[slice(*gap.span)] for gap in gaps] if file.document.root else [text]
        if any(name.text in piece for piece in unread):
            raise ToolError(f"fix the syntax error in {file.name} first; it may hide a use")
        _check_by_trial(file, name, scope, [each.span for each in found if each.file is file])
    return found


def _check_by_trial(file: File, name: Name, scope: KeyPath, spans: list[Span]) -> None:
    """Rename in a copy, and refuse unless every use within the scope changed, and no other."""
    before = file.document
    text, _ = splice(before.text, (Splice(*span, f"{name.text}-renamed") for span in spans))
    after = recover(parse(text)) if spans else before
    outside = [path for path in _paths_of(name, before) if path[: len(scope)] != scope]
    if list(_paths_of(name, after)) != outside:
        raise ToolError(
            f"{file.name} has {code(name.text)} in a part that an anchor shares, or written with "
            "escapes or across lines; rename it by hand"
        )


def rename(view: View, one: Occurrence, new: str) -> list[Occurrence]:
    """Return the places to write a new name at. Raises ToolError if that changes a meaning."""
    found, kind = check_renameable(view, one), one.name.kind
    if not re.fullmatch(r"[\w-]+", new, re.ASCII):
        raise ToolError(f"{code(new)} is not a name; use only A to Z, a to z, digits, - and _")
    if written(new) != new:
        raise ToolError(f"{code(new)} would need quotes in YAML; choose another name")
    if kind == "variable":
        is_reserved = is_from_runner(Reference(None, new))
    else:
        is_reserved = (kind, new) in (("step", "env"), ("capture", "response"))
    twin = one._replace(name=one.name._replace(text=new))
    is_taken = new != one.name.text and any(o.is_definition for o in occurrences_of(view, twin))
    if is_reserved or is_taken:
        raise ToolError(f"the name {code(new)} is already taken")
    return found
