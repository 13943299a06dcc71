"""References, rewritten so that two sides spell the same value the same way."""

import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from acts_tool.expressions import ExpressionError, Reference, parse_path, references, substitute
from acts_tool.language.model import Test
from acts_tool.language.vocabulary import RUNNER_VARIABLES
from acts_tool.values import Json, KeyPath

_BRACED = re.compile(r"\{\{[^{}]*\}\}")
_DEEPEST, _LONGEST = 20, 10_000
"""How far variables that name variables are filled in."""


def used_references(value: Json) -> Iterator[Reference]:
    """Those in keys and prose too: this only has to be quick and to miss none."""
    for text in set(_BRACED.findall(repr(value))):
        yield from references(re.sub(r"\\[nrt]", " ", text) if "\\" in text else text)


def is_from_runner(reference: Reference) -> bool:
    if reference.scope is None:
        return reference.name in RUNNER_VARIABLES or reference.name.startswith("$uuid")
    return reference.scope == "env"


def reached_variables(variables: dict[str, str], value: Json) -> list[str]:
    """The names of the document's variables that a value uses, also through other variables."""
    names: dict[str, None] = {}
    pending = [value]
    while pending:
        for found in used_references(pending.pop()):
            if found.scope is None and not is_from_runner(found) and found.name not in names:
                names[found.name] = None
                pending.append(variables.get(found.name))
    return sorted(names)


class Origin(NamedTuple):
    """The step whose reply a reference reads, and where in it; no path for the whole reply."""

    step: int
    path: KeyPath | None


@dataclass
class Names:
    """One test's references. A capture is known by its step's label and its path."""

    test: Test
    labels: list[str]
    """For each step, a name that it shares with its counterpart."""
    version: str
    symbols: dict[Hashable, str] = field(default_factory=dict)
    """Shared between the sides."""
    doubts: dict[str, Json] = field(default_factory=dict)
    """The references that name nothing, or too much to fill in."""

    def __post_init__(self) -> None:
        self._origins: dict[Reference, Origin] = {}
        self._values: dict[str, str] = {}
        taken = set(self.symbols.values())
        for step in reversed(self.test.steps):
            self._origins[Reference(step.id, "response")] = Origin(step.index, None)
            for name, text in step.data.get("capture", {}).items():
                origin = Origin(step.index, capture_path(text))
                self._origins[Reference(step.id, name)] = origin
                label = self.labels[step.index]
                if (label, origin.path) not in self.symbols:
                    while (symbol := str(Reference(label, name))) in taken:
                        name = f"old-{name}"
                    self.symbols[label, origin.path] = symbol
                    taken.add(symbol)

    def origin(self, reference: Reference, done: int) -> Origin | None:
        """None unless it is one of the first `done` steps."""
        found = self._origins.get(reference)
        return found if found and found.step < done else None

    def symbol(self, reference: Reference, done: int) -> str:
        origin = self.origin(reference, done)
        if origin is None:
            return str(reference)
        label = self.labels[origin.step]
        return self.symbols.get((label, origin.path)) or str(Reference(label, "response"))

    def resolver(self, done: int, depth: int = 0) -> Callable[[Reference], str]:
        """Gives a variable's value, and for any other reference a symbol."""

        def resolve(reference: Reference) -> str:
            if reference == (None, "specVersion"):
                return self.version
            if is_from_runner(reference) or self.origin(reference, done):
                return self.symbol(reference, done)
            if reference.scope is None and reference.name in self.test.file.variables:
                return self._variable(reference.name, done, depth)
            self.doubts[str(reference)] = "used"
            # Marked, or it could equal the symbol of a capture that only the other side has.
            return str(reference).replace("}}", "?}}") if reference.scope else str(reference)

        return resolve

    def _variable(self, name: str, done: int, depth: int) -> str:
        variables, symbol = self.test.file.variables, str(Reference(None, name))
        if name not in self._values:
            self._values[name] = symbol  # which is what a variable that names itself finds
            value = variables[name]
            if depth < _DEEPEST:
                value = substitute(value, self.resolver(done, depth + 1))
            if depth == _DEEPEST or len(value) > max(_LONGEST, len(variables[name])):
                reached = reached_variables(variables, symbol)
                self.doubts[symbol] = {key: variables.get(key) for key in reached}
            else:
                # Each `{{$uuid}}` is a new one, but a variable keeps the one that it drew.
                self._values[name] = value.replace("{{$uuid}}", "{{$uuid-" + name + "}}")
        return self._values[name]

    def resolved(self, value: Json, done: int) -> Json:
        return substitute(value, self.resolver(done)) if "{{" in repr(value) else value

    def spelt(self, value: Json) -> Json:
        """With variables left as they are written."""
        return substitute(value, lambda reference: self.symbol(reference, len(self.labels)))

    def anonymous(self, value: Json) -> Json:
        """With each capture named by its path alone, for steps that are not matched yet."""

        def by_path(reference: Reference) -> str:
            origin = self.origin(reference, len(self.labels))
            return "{{" + str(origin.path) + "}}" if origin else str(reference)

        return substitute(value, by_path)


def capture_path(text: str) -> KeyPath:
    with suppress(ExpressionError):
        return parse_path(text)
    return (text,)
