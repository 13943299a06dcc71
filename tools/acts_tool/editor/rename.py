"""Rename a step, a capture or a variable, unless that would change what a test means."""

import re

from acts_tool.core.errors import ToolError
from acts_tool.core.expressions import Reference
from acts_tool.core.syntax.document import ALIAS, Document
from acts_tool.core.syntax.scalars import written
from acts_tool.core.values import KeyPath, descendants, lookup
from acts_tool.core.wording import code
from acts_tool.editor.names import Occurrence, occurrences_in, occurrences_of
from acts_tool.editor.place import TEST_DEPTH
from acts_tool.editor.workspace import View
from acts_tool.language.provenance import is_mirrored
from acts_tool.language.scope import is_from_runner


def renameable(view: View, one: Occurrence) -> list[Occurrence]:
    """All that a rename changes. Raises ToolError if that would not be all, or be too much."""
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
        _refuse_if_shared(view, one, found)
    return found


def _unread(document: Document) -> list[str]:
    gaps = [document.text[slice(*gap.span)] for gap in document.gaps]
    return gaps if document.root else [document.text]


def _refuse_if_shared(view: View, one: Occurrence, found: list[Occurrence]) -> None:
    """A variable or an anchor lends its text to other tests, whose steps keep their names."""
    test, spans = one.path[:TEST_DEPTH], {each.span for each in found}
    in_variables = (o for file in view.corpus for o in occurrences_in(file, ("variables",)))
    if any(each.name == one.name for each in in_variables):
        raise ToolError(f"a variable of the corpus refers to {code(one.name.text)}")
    others = (each for each in occurrences_in(one.file, ()) if each.path[:TEST_DEPTH] != test)
    if any(each.span in spans for each in others) or _is_behind_alias(one, test):
        raise ToolError(f"{code(one.name.text)} is in a part that an anchor shares")


def _is_behind_alias(one: Occurrence, test: KeyPath) -> bool:
    """Whether the test takes a use from a scalar that is written elsewhere."""
    document, (start, end) = one.file.document, one.file.document.extent(test)
    for path, value in descendants(lookup(document.data, test), test):
        if isinstance(value, str) and one.name.text in value and "{{" in value:
            node = document.trail(path)[-1][1]
            anchor = "&" + document.text[node.start + 1 : node.end]
            if node.style == ALIAS and document.text.find(anchor, start, end) < 0:
                return True
    return False


def rename(view: View, one: Occurrence, new: str) -> list[Occurrence]:
    """The places to write the new name at. Raises ToolError if it would change a meaning."""
    found, kind = renameable(view, one), one.name.kind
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
