"""Rename a step, a capture or a variable, unless that would change what a test means."""

import re

from acts_tool.core.diagnostics import Span
from acts_tool.core.errors import ToolError
from acts_tool.core.expressions import Reference
from acts_tool.core.syntax.document import Document
from acts_tool.core.syntax.parse import parse
from acts_tool.core.syntax.scalars import written
from acts_tool.core.values import KeyPath
from acts_tool.core.wording import code
from acts_tool.editor.names import Name, Occurrence, names_in, occurrences_of
from acts_tool.editor.place import TEST_DEPTH
from acts_tool.editor.workspace import View
from acts_tool.language.content import past_syntax_errors
from acts_tool.language.model import File
from acts_tool.language.provenance import is_mirrored
from acts_tool.language.scope import is_from_runner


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
    for file in view.corpus if name.kind == "variable" else [one.file]:
        if any(name.text in text for text in _unread(file.document)):
            raise ToolError(f"fix the syntax error in {file.name} first; it may hide a use")
    if name.kind != "variable":
        if defined[1:]:
            raise ToolError(f"two steps have the id {code(name.step or name.text)}")
        in_variables = (
            n for file in view.corpus for n, _ in names_in(file.document, ("variables",))
        )
        if name in in_variables:
            raise ToolError(f"a variable of the corpus refers to {code(name.text)}")
    for file in view.corpus if name.kind == "variable" else [one.file]:
        scope = () if name.kind == "variable" else one.path[:TEST_DEPTH]
        _check_by_trial(file, name, scope, [each.span for each in found if each.file is file])
    return found


def _unread(document: Document) -> list[str]:
    gaps = [document.text[slice(*gap.span)] for gap in document.gaps]
    return gaps if document.root else [document.text]


def _check_by_trial(file: File, name: Name, scope: KeyPath, spans: list[Span]) -> None:
    """Rename in a copy, and refuse unless every use within the scope changed, and no other."""
    before = after = file.document
    if spans:
        text = before.text
        for start, end in sorted(spans, reverse=True):
            text = f"{text[:start]}{name.text}-renamed{text[end:]}"
        after = past_syntax_errors(parse(text))
    old, new = ([path for each, path in names_in(d, ()) if each == name] for d in (before, after))
    if new != [path for path in old if path[: len(scope)] != scope]:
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
    is_reserved = {"step": new == "env", "capture": new == "response"}.get(
        kind, is_from_runner(Reference(None, new))
    )
    twin = one._replace(name=one.name._replace(text=new))
    is_taken = new != one.name.text and any(o.is_definition for o in occurrences_of(view, twin))
    if is_reserved or is_taken:
        raise ToolError(f"the name {code(new)} is already taken")
    return found
