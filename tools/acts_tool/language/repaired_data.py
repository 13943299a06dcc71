"""Data that the loader repairs as it reads, and where each part of it was written."""

from bisect import bisect_left
from dataclasses import dataclass, field, replace
from functools import reduce

from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.edits import Edit, EditError, apply
from acts_tool.core.values import MISSING, Json, KeyPath, lookup


class Moves:
    """The keys that the loader moved or renamed, in order."""

    def __init__(self) -> None:
        self.edits: list[Edit] = []
        self.by_target: dict[KeyPath, list[int]] = {}

    def add(self, move: Edit) -> None:
        self.by_target.setdefault(move.target, []).append(len(self.edits))
        self.edits.append(move)

    def last_above(self, path: KeyPath, before: int) -> int | None:
        """Return the number of the last move to a path or its parents, below a given number."""
        arrivals = (self.by_target.get(path[: depth + 1], ()) for depth in range(len(path)))
        return max((ns[i - 1] for ns in arrivals if (i := bisect_left(ns, before))), default=None)


def written_path(path: KeyPath, moves: Moves) -> KeyPath:
    """Return where the value that is now at a path was before the moves."""
    number: int | None = len(moves.edits)
    while number and (number := moves.last_above(path, number)) is not None:
        move = moves.edits[number]
        path = move.path + path[len(move.target) :]
    return path


@dataclass
class RepairedData:
    """Data and the diagnostics for its repairs. Nothing in it changes without a diagnostic."""

    data: Json
    diagnostics: dict[tuple[KeyPath, str], Diagnostic] = field(default_factory=dict)
    moves: Moves = field(default_factory=Moves)
    revisions: int = 0
    dropped: set[KeyPath] = field(default_factory=set)
    damaged: bool = False
    """Whether some part is missing or had to be dropped."""

    def revise(self, *edits: Edit) -> None:
        """Apply edits to the data, and record those that move a key."""
        self.data = reduce(apply, edits, self.data)
        for edit in edits:
            if edit.action == "move":
                self.moves.add(edit)
        self.revisions += len(edits)

    def report(self, diagnostic: Diagnostic, *edits: Edit) -> None:
        """Note a diagnostic, and read on as if its fix, or else these edits, had been made."""
        if lookup(self.data, diagnostic.path) is MISSING:
            return  # an earlier edit of this pass moved it; the next pass finds it again
        path = written_path(diagnostic.path, self.moves)
        try:
            self.revise(*(diagnostic.fix.edits if diagnostic.fix else edits))
        except EditError:
            diagnostic = replace(diagnostic, fix=None)
        else:
            if not diagnostic.fix:
                self.dropped.update(edit.path for edit in edits)
        self.diagnostics.setdefault((path, diagnostic.message), replace(diagnostic, path=path))
