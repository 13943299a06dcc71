"""What is wrong with a part of a document, and the draft that the loader mends as it reads."""

from dataclasses import dataclass, field, replace
from functools import reduce

from acts_tool.syntax.edits import Edit, EditError, apply
from acts_tool.values import MISSING, Json, KeyPath, lookup


@dataclass(frozen=True)
class Fix:
    title: str
    edits: tuple[Edit, ...]
    safe: bool = True
    """False if it guesses at what the author meant."""


@dataclass(frozen=True)
class Fault:
    """Paths, the fix's too, start at the test; outside a test, at the document."""

    rule: str
    path: KeyPath
    message: str
    help: str = ""
    on_key: bool = False
    fix: Fix | None = None
    doubtful: bool = False
    """A warning, even if the rule gives errors."""


def written_path(path: KeyPath, moves: list[Edit] | tuple[Edit, ...]) -> KeyPath:
    """Where the value that is now at a path was before the moves."""
    for move in reversed(moves):
        if path[: len(move.target)] == move.target:
            path = move.path + path[len(move.target) :]
    return path


@dataclass
class Draft:
    """Data on its way to the model. Nothing in it changes without a fault that says so."""

    data: Json
    faults: dict[tuple[KeyPath, str], Fault] = field(default_factory=dict)
    moves: list[Edit] = field(default_factory=list)
    revisions: int = 0
    dropped: set[KeyPath] = field(default_factory=set)
    damaged: bool = False
    """Whether some part is missing or had to be dropped."""

    def revise(self, *edits: Edit) -> None:
        self.data = reduce(apply, edits, self.data)
        self.moves += [edit for edit in edits if edit.action == "move"]
        self.revisions += len(edits)

    def report(self, fault: Fault, *edits: Edit) -> None:
        """Note a fault, and read on as if its fix, or else these edits, had been made."""
        if lookup(self.data, fault.path) is MISSING:
            return  # an earlier edit of this pass moved it; the next pass finds it again
        path = written_path(fault.path, self.moves)
        try:
            self.revise(*(fault.fix.edits if fault.fix else edits))
        except EditError:
            fault = replace(fault, fix=None)
        else:
            if not fault.fix:
                self.dropped.update(edit.path for edit in edits)
        self.faults.setdefault((path, fault.message), replace(fault, path=path))
