"""Make edits in a document's text, and prove that they did what they say and nothing more."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import TypeAlias

from acts_tool.core.edits import Edit, EditError, apply
from acts_tool.core.syntax.comments import comment_texts
from acts_tool.core.syntax.document import Document
from acts_tool.core.syntax.parse import parse
from acts_tool.core.syntax.splices import Splice, Splicer
from acts_tool.core.values import KeyPath, same

Edits: TypeAlias = tuple[Edit, ...]

_STEP_DEPTH = 6  # suites, its index, tests, its index, steps, its index
_MOST_ATTEMPTS = 40
_MOST_ROUNDS = 200


def splice(text: str, splices: Iterable[Splice]) -> tuple[str, set[Splice]]:
    """Return the changed text and the splices made. One that overlaps another is left out."""
    made: set[Splice] = set()
    pieces, position = [], 0
    for change in sorted(splices):
        if change.start > position or not made:
            pieces += [text[position : change.start], change.text]
            made.add(change)
            position = change.end
    return "".join([*pieces, text[position:]]), made


def rewrite(document: Document, fixes: Sequence[Edits]) -> tuple[Document, list[int]]:
    """Return the edited document and the indexes of the fixes made, each whole or not at all."""
    made: list[int] = []
    kept = comment_texts(document)
    batches = deque([list(range(len(fixes)))])
    for _ in range(_MOST_ATTEMPTS):
        if not batches:
            break
        fitting, expected = [], document.data
        for index in batches.popleft():
            try:
                expected = reduce(apply, fixes[index], expected)
                fitting.append(index)
            except EditError:
                continue  # it builds on a fix that was not made
        result = _edited(document, [edit for index in fitting for edit in fixes[index]])
        if result and same(result.data, expected) and comment_texts(result) == kept:
            document = result
            made += fitting
        elif len(fitting) > 1:  # find the one that the text does not allow
            batches.extendleft([fitting[len(fitting) // 2 :], fitting[: len(fitting) // 2]])
    return document, made


def _edited(document: Document, edits: list[Edit]) -> Document | None:
    """Make the edits, or return None. Those of one step build on each other, so they take turns."""
    queues: dict[KeyPath, deque[tuple[str, Edit]]] = defaultdict(deque)
    for edit in edits:
        in_step = edit.path[4:5] == ("steps",)
        is_move = edit.action == "move" and edit.path[:-1] != edit.target[:-1]
        queue = queues[edit.path[: _STEP_DEPTH if in_step else _STEP_DEPTH - 2]]
        queue += [("copy", edit), ("cut", edit)] if is_move else [(edit.action, edit)]
    for _ in range(_MOST_ROUNDS):
        splicer, planned = Splicer(document), []
        for queue in queues.values():
            # What an alias shares is edited where its anchor is, or else the proof fails.
            while queue and splicer.is_shared(queue[0][1].path):
                queue.popleft()
            try:
                planned += [(_splice_for(splicer, *queue[0]), queue)] if queue else []
            except EditError:
                return None
        if not planned:
            return document
        text, made = splice(document.text, (change for change, _ in planned))
        for change, queue in planned:
            if change in made:
                queue.popleft()
        document = parse(text)
        if document.root is None:
            return None
    return None


def _splice_for(splicer: Splicer, action: str, edit: Edit) -> Splice:
    match action:
        case "add":
            return splicer.add(edit.path, edit.value)
        case "replace":
            return splicer.replace(edit.path, edit.value)
        case "move":
            return splicer.rename(edit.path, str(edit.target[-1]))
        case "copy":
            return splicer.copy(edit.path, edit.target)
        case "cut":
            return splicer.cut(edit.path, edit.target)
    return splicer.remove(edit.path)
