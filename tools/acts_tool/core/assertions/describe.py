"""Describe an assertion in plain English."""

from collections.abc import Callable
from typing import NamedTuple

from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.operators import COUNTS, OPERATORS, phrase
from acts_tool.core.assertions.tree import Assertion, Collection
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import MISSING, KeyPath, dotted, show
from acts_tool.core.wording import listed

_DENIED = {
    "is": "is not",
    "has": "does not have",
    "contains": "does not contain",
    "starts": "does not start",
    "ends": "does not end",
    "matches": "does not match",
}
_QUANTIFIERS = {
    "any": "in at least one {}:",
    "all": "in every {}, of which there is at least one:",
    "none": "in no {}:",
}


class Clause(NamedTuple):
    """A sentence. One that ends in a colon introduces its parts."""

    text: str
    parts: tuple["Clause", ...] = ()

    def __str__(self) -> str:
        return f"{self.text} ({'; '.join(map(str, self.parts))})" if self.parts else self.text


def describe(
    tree: Assertion, subject: str = "the value", literal: Callable[[str], str] = str
) -> list[Clause]:
    """Return sentences that must all hold. `literal` marks up each text that the author wrote."""
    return _Describer(subject, literal).clauses(tree, ())


def sentence(tree: Assertion, subject: str = "the value") -> str:
    """Return the description of an assertion on one line."""
    return "; ".join(map(str, describe(tree, subject)))


def path_text(path: KeyPath) -> str:
    """Return a key path as ACTS writes it, such as `parts[*].text`."""
    return dotted(path).replace(f".{WILDCARD}", WILDCARD).replace(WILDCARD, f"[{WILDCARD}]")


class _Describer(NamedTuple):
    subject: str
    literal: Callable[[str], str]

    def clauses(self, tree: Assertion, path: KeyPath) -> list[Clause]:
        keys = tuple(f'"{key}"' if "." in str(key) else key for key in path)  # one key, not a path
        name = self.literal(dotted(keys)) if path else self.subject
        if predicate := self.predicate(tree):
            return [Clause(f"{name} {predicate}")]
        if isinstance(tree.written, Collection):
            return [self.collection(tree.written, path)]
        first = tree.parts[0]
        match tree.op:
            case "member":
                return self.clauses(first, (*path, tree.arg))
            case "payload":
                return self.clauses(first, path)
            case "all":
                simple = [text for part in _worth_saying(tree) if (text := self.predicate(part))]
                rest = [part for part in tree.parts if not self.predicate(part)]
                # "is A or B and contains C" could be read in two ways.
                has_choice = any(part.op == "any" for part in tree.parts)
                groups = simple if has_choice or not simple else [listed(simple)]
                own = [Clause(f"{name} {text}") for text in groups]
                return own + [clause for part in rest for clause in self.clauses(part, path)]
            case "any":
                options = [self.clauses(part, path) for part in tree.parts]
                grouped = (o[0] if len(o) == 1 else Clause("all of these:", (*o,)) for o in options)
                return [Clause("at least one of these holds:", (*grouped,))]
            case "not" if first.op != "some":
                denied = self.clauses(first, path)
                lead = "it is not so that:" if len(denied) == 1 else "not all of these hold:"
                return [Clause(lead, (*denied,))]
        quantifier = {"items": "every", "some": "at least one", "not": "no"}[tree.op]
        element = first.parts[0] if tree.op == "not" else first
        inner = self._replace(subject="it").clauses(element, ())
        return [Clause(f"in {quantifier} element of {name}:", (*inner,))]

    def collection(self, written: Collection, path: KeyPath) -> Clause:
        reached = (*path, *written.path[written.first_wildcard :])
        if reached[-1:] == (WILDCARD,) and reached.count(WILDCARD) == 1:
            each = f"element of {self.literal(dotted(reached[:-1])) if path else self.subject}"
        else:
            each = f"value at {self.literal(path_text(reached))}"
        lead = _QUANTIFIERS[written.quantifier].format(each)
        return Clause(lead, (*self._replace(subject="it").clauses(written.match, ()),))

    def predicate(self, tree: Assertion) -> str | None:
        """Return the words after the subject, or None if the tree looks inside the value."""
        op, arg = tree.op, tree.arg
        if isinstance(tree.written, Collection):
            return None
        if op == "equals":
            return f"is {self.value(tree)}"
        if op == "ordering":
            return str(arg.english)
        if op in OPERATORS and OPERATORS[op].test:
            return (OPERATORS[op].english or phrase(f"passes {op}"))(arg, self.literal)
        if op == "not":
            return self.denial(tree.parts[0])
        if op not in ("all", "any"):
            return None
        if not tree.parts:
            return "may be anything" if op == "all" else "is one of no values"
        if op == "any" and all(part.op == "equals" for part in tree.parts):
            return f"is {listed(map(self.value, tree.parts), 'or')}"
        if any(part.parts for part in tree.parts):
            return None
        texts = [self.predicate(part) or "" for part in _worth_saying(tree)]
        return listed(texts, "and" if op == "all" else "or")

    def denial(self, tree: Assertion) -> str | None:
        if tree.op == "any" and tree.parts and all(part.op == "equals" for part in tree.parts):
            values = listed(map(self.value, tree.parts), "nor")
            return f"is neither {values}" if len(tree.parts) > 1 else f"is not {values}"
        verb, _, rest = ("" if tree.parts else self.predicate(tree) or "").partition(" ")
        return f"{_DENIED[verb]} {rest}" if verb in _DENIED else None

    def value(self, tree: Assertion) -> str:
        return self.literal(show(tree.arg, 10_000))


def _worth_saying(tree: Assertion) -> list[Assertion]:
    """Return the tree's parts, without "is an array" if another part implies it."""
    is_implied = tree.op == "all" and any(map(_implies_array, tree.parts))
    return [
        part for part in tree.parts if not is_implied or (part.op, part.arg) != ("type", "array")
    ]


def _implies_array(tree: Assertion) -> bool:
    is_element = tree.op == "member" and isinstance(tree.arg, int)
    return tree.op in COUNTS or (is_element and not holds(tree, MISSING))
