"""Where two sets of assertions on one value differ, and whether each place takes more or less."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from acts_tool.assertions.evaluate import holds
from acts_tool.assertions.events import payload
from acts_tool.assertions.operators import COUNTS
from acts_tool.assertions.tree import Assertion, all_of, negate
from acts_tool.assertions.witness import EMPTY, UNKNOWN, NoExample, witness
from acts_tool.diff.changes import Change, direction
from acts_tool.diff.notation import notation
from acts_tool.diff.symbols import Facts
from acts_tool.expressions import WILDCARD
from acts_tool.protocol.types import ANY, INTEGER, Type
from acts_tool.values import MISSING, Json, KeyPath, child, dotted, show
from acts_tool.wording import plural

UNWRITTEN = ("unwritten",)
"""The place of an assertion that a step makes by saying nothing."""
_PAYLOAD = "\0payload"
_EVERY = "\0every"
_MOST_PLACES = 50
"""With more changed places than this, a value is judged as a whole: each place reads all others."""
_USUAL_STATUSES = (200, 204, 201, 202, 400, 401, 403, 404, 409, 415, 422, 500)
_UNDECIDED = "cannot tell whether it accepts {}"


class Subject(NamedTuple):
    """A value that a step's assertions are about."""

    step: str | None
    name: str
    type: Type = ANY
    """All that it can be."""
    usual: Type | None = None
    """Where to look first for an example."""


class _Clause(NamedTuple):
    """One of the things that all must hold: `leaf` at `path`, which is `tree` on the subject."""

    path: KeyPath
    leaf: Assertion
    tree: Assertion


@dataclass(frozen=True)
class _Question:
    """Equal wherever it is asked, because one edit is often made to many tests."""

    key: Hashable
    tree: Assertion = field(compare=False)


def judge(
    subject: Subject,
    old: Iterable[Assertion],
    new: Iterable[Assertion],
    is_text: Callable[[str], bool],
) -> Iterator[Change]:
    """`is_text` says whether a template is known to stand for text."""
    before, after = _clauses(old), _clauses(new)
    changed = [c for key, c in (before | after).items() if (key in before) != (key in after)]
    places = list(dict.fromkeys(clause.path for clause in changed))
    is_whole = len(places) > _MOST_PLACES
    for path in [()] if is_whole else places:
        here = [c for c in changed if is_whole or c.path == path]
        facts = Facts([clause.leaf for clause in here], is_text)
        found = []
        for passed, failed in ((before, after), (after, before)):
            gained = [clause.tree for clause in here if clause.tree.key in failed]
            context = _context(list(passed.values()), path)
            found.append(_example(subject, facts, context, gained) if gained else EMPTY)
        texts = [
            notation(c.tree for c in here if c.tree.key in side)
            if is_whole
            else _written([c.leaf for c in side.values() if c.path == path])
            for side in (before, after)
        ]
        yield _change(subject, path, here, texts, found)


def _written(leaves: list[Assertion]) -> str | None:
    written = [leaf for leaf in leaves if leaf.at[:1] != UNWRITTEN]
    return notation(written) if written else None


def _clauses(trees: Iterable[Assertion]) -> dict[Hashable, _Clause]:
    clauses = [clause for tree in trees for clause in _split(tree)]
    # Each check on an event brings a least count with it; only the highest says anything.
    least = [c for c in clauses if not c.path and c.leaf.op == "count_gte"]
    highest = max(least, key=lambda clause: clause.leaf.arg, default=None)
    implied = {id(clause) for clause in least if clause is not highest}
    return {clause.tree.key: clause for clause in clauses if id(clause) not in implied}


def _split(tree: Assertion) -> list[_Clause]:
    if tree.op == "all" or (tree.op == "any" and len(tree.parts) == 1):
        return [clause for part in tree.parts for clause in _split(part)]
    if tree.op in ("member", "payload", "items"):
        key: str | int = {"payload": _PAYLOAD, "items": _EVERY}.get(tree.op) or tree.arg
        inner = _split(tree.parts[0])
        if inner or tree.op != "items":
            return [
                _Clause((key, *c.path), c.leaf, Assertion(tree.op, tree.arg, (c.tree,)))
                for c in inner
            ]
    return [_Clause((), tree, tree)]


def _reach(clause: _Clause) -> int | None:
    """The depth from which a clause bears on places that are not on its own path."""
    for depth, key in enumerate(clause.path):
        if key in (_PAYLOAD, _EVERY) or (isinstance(key, int) and key < 0):
            return depth
    is_plain = not clause.leaf.parts and clause.leaf.op not in ("contains", "ordering", *COUNTS)
    return None if is_plain else len(clause.path)


def _context(clauses: list[_Clause], path: KeyPath) -> list[Assertion]:
    """The clauses that bear on a place. Doubt about any other must not spread to it."""
    depth = next((n for n, key in enumerate(path) if not _is_field(key)), len(path))
    for clause in clauses:
        reach = _reach(clause)
        if reach is not None and reach < depth and clause.path[:reach] == path[:reach]:
            depth = reach
    return [c.tree for c in clauses if c.path[:depth] == path[: min(depth, len(c.path))]]


def _is_field(key: str | int) -> bool:
    return isinstance(key, str) and key not in (_PAYLOAD, _EVERY)


def _example(
    subject: Subject, facts: Facts, context: list[Assertion], gained: list[Assertion]
) -> Json | NoExample:
    """A value that passes the context and fails what the other side has in addition."""
    tree = facts.added_to(all_of(negate(all_of(*gained)), *context))
    return _answer(_Question(tree.key, tree), subject.type, subject.usual)


@lru_cache(maxsize=1024)
def _answer(question: _Question, of: Type, usual: Type | None) -> Json | NoExample:
    found = witness(question.tree, of, optional=of is ANY)
    if isinstance(found, NoExample):
        return found
    nicer: list[Json] = list(_USUAL_STATUSES) if of is INTEGER else []
    if usual:
        nicer.append(witness(question.tree, usual, optional=False))
    examples = (value for value in (*nicer, found) if not isinstance(value, NoExample))
    return next((value for value in examples if holds(question.tree, value)), UNKNOWN)


def _change(
    subject: Subject, path: KeyPath, here: list[_Clause], texts: list[str | None], found: list[Json]
) -> Change:
    effect = direction(*(not isinstance(value, NoExample) for value in found))
    doubts = [way for way, value in zip(("less", "more"), found, strict=True) if value is UNKNOWN]
    note = _UNDECIDED.format(" or ".join(doubts)) if doubts else ""
    if effect == "equivalent" and not doubts:
        note = "the same replies pass all checks"
    elif all("capture" in clause.leaf.at[2:3] for clause in here) and here[0].leaf.op == "exists":
        note = note or "a capture needs its value"
    is_count = all(clause.leaf.op in COUNTS for clause in here)
    examples = tuple(
        f"{_instance(subject.name, path, value, is_count)} {outcome}"
        for value, outcome in zip(found, ("passed, now fails", "failed, now passes"), strict=True)
        if not isinstance(value, NoExample)
    )
    effect = "unknown" if doubts else effect
    name = _name(subject.name, path)
    return Change(effect, "check", subject.step, name, texts[0], texts[1], note, examples)


def _name(root: str, path: KeyPath) -> str:
    keys = tuple(WILDCARD if key == _EVERY else key for key in path if key != _PAYLOAD)
    return dotted((root, *keys)).replace(f".{WILDCARD}", f"[{WILDCARD}]")


def _instance(root: str, path: KeyPath, value: Json, is_count: bool) -> str:
    """The part of an example that matters, with its name."""
    for depth, key in enumerate(path):
        if key == _EVERY and not (isinstance(value, list) and len(value) == 1):
            path, is_count = path[:depth], False
            break
        value = payload(value) if key == _PAYLOAD else child(value, 0 if key == _EVERY else key)
    if value is MISSING:
        return f"a missing {_name(root, path)}"
    if is_count and isinstance(value, list):
        return f"{_name(root, path)} with {plural(len(value), 'element')}"
    return f"{_name(root, path)} {show(value, 500)}"
