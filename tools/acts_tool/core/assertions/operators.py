"""Define what each operator means. The shape of its argument is read from the schema."""

import operator
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from acts_tool.core.assertions import patterns
from acts_tool.core.types import ALL_KINDS
from acts_tool.core.values import MISSING, Json, kind_of, show
from acts_tool.core.wording import plural
from acts_tool.resources import read_schema

TYPE_NAMES = {name: f"a {name}" for name in ("string", "number", "boolean")}
TYPE_NAMES |= {"array": "an array", "object": "an object", "null": "null"}

Literal: TypeAlias = Callable[[str], str]
"""A function that marks up text that the author wrote, for example as code."""
English: TypeAlias = Callable[[Json, Literal], str]


class Argument(NamedTuple):
    """The shape of an operator's argument. A key whose value does not fit names a field."""

    english: str
    fits: Callable[[Json], bool]


class Samples(NamedTuple):
    """The facts about a value that an operator's result depends on, for the solver to try."""

    bound: float | None = None
    """A number that the value is compared with."""
    length: int | None = None
    """A length that an array's length is compared with."""
    start: str = ""
    inside: str = ""
    end: str = ""
    """With `start` and `inside`: text that is looked for at that place in a string."""
    element: Json = MISSING
    """An element that is looked for in an array."""


class Operator(NamedTuple):
    argument: Argument
    kinds: frozenset[str] = ALL_KINDS
    """The kinds of value that can pass."""
    test: Callable[[Json, Json], bool] | None = None
    """Says whether a value of those kinds passes an argument. None for a combinator or `items`."""
    english: English | None = None
    """Gives the words that follow the subject in a description."""
    samples: Callable[[Json], Samples] | None = None
    """If None, `witness` can find a value for the operator, but never prove that none exists."""
    guesses: Callable[[Json], Iterable[str]] | None = None
    """For an operator without samples, gives texts that may pass."""
    implies: Callable[[Json, Json], bool] | None = None
    """Returns True only if each value that passes the first argument passes the second."""


def as_number(value: Json) -> float | None:
    """Return a number, or the integer that a string of digits spells; else None."""
    if isinstance(value, str):
        return int(value) if re.fullmatch(r"-?[0-9]{1,250}", value) else None
    return value if kind_of(value) == "number" else None


def phrase(words: str) -> English:
    """Return a description that is these words followed by the argument."""
    return lambda argument, literal: f"{words} {literal(show(argument, 10_000))}"


def _argument(name: str) -> Argument:
    """Read the shape of an argument from the schema, which uses `enum`, `type` and `pattern`."""
    shape = read_schema("acts")["$defs"]["rules"]["$defs"][f"{name}_argument"]
    types, values = shape["type"], shape.get("enum")
    types = frozenset([types] if isinstance(types, str) else types)
    pattern = re.compile(shape.get("pattern", "").replace("$", r"\Z"))

    def fits(argument: Json) -> bool:
        if isinstance(argument, str):
            is_listed = values is None or argument in values
            return "string" in types and is_listed and pattern.search(argument) is not None
        kind = kind_of(argument)
        return kind in types or ("integer" in types and kind == "number" and argument % 1 == 0)

    return Argument(shape["title"], fits)


def _presence(present: bool) -> Operator:
    return Operator(
        _FLAG,
        ALL_KINDS | {"missing"},
        lambda value, on: (value is not MISSING) == (on == present),
        lambda on, _: "is present" if on == present else "is absent",
        lambda _: Samples(),
    )


def _comparison(compare: Callable[[float, float], bool], words: str) -> Operator:
    def test(value: Json, argument: Json) -> bool:
        left, right = as_number(value), as_number(argument)
        return left is not None and right is not None and compare(left, right)

    kinds, english = frozenset(("number", "string")), phrase(words)
    return Operator(_NUMBER, kinds, test, english, lambda n: Samples(as_number(n)), implies=test)


def _count(compare: Callable[[int, int], bool], words: str) -> Operator:
    def english(count: int, _: Literal) -> str:
        is_empty = count == 0 and not compare(1, 0)
        return "is an empty array" if is_empty else f"{words} {plural(int(count), 'element')}"

    return Operator(
        _INTEGER,
        _ARRAYS,
        lambda value, count: compare(len(value), count),
        english,
        lambda count: Samples(length=int(count)),
    )


_TYPE, _FLAG, _TEXT, _NUMBER, _INTEGER, _LIST, _ELEMENTS = map(
    _argument, ("type", "flag", "text", "number", "count", "list", "items")
)
_STRINGS = frozenset(["string"])
_ARRAYS = frozenset(["array"])

OPERATORS = {
    "type": Operator(
        _TYPE,
        ALL_KINDS,
        lambda value, name: kind_of(value) == name,
        lambda name, _: f"is {TYPE_NAMES[name]}",
        lambda _: Samples(),
    ),
    "exists": _presence(True),
    "absent": _presence(False),
    "contains": Operator(
        _TEXT,
        _STRINGS | _ARRAYS,
        operator.contains,
        phrase("contains"),
        lambda text: Samples(inside=text, element=text),
    ),
    "starts_with": Operator(
        _TEXT, _STRINGS, str.startswith, phrase("starts with"), lambda text: Samples(start=text)
    ),
    "ends_with": Operator(
        _TEXT, _STRINGS, str.endswith, phrase("ends with"), lambda text: Samples(end=text)
    ),
    "matches": Operator(
        _TEXT,
        _STRINGS,
        patterns.matches,
        lambda pattern, literal: f"matches the pattern {literal(pattern)}",
        guesses=patterns.guesses,
        implies=patterns.extends,
    ),
    "gt": _comparison(operator.gt, "is above"),
    "gte": _comparison(operator.ge, "is at least"),
    "lt": _comparison(operator.lt, "is below"),
    "lte": _comparison(operator.le, "is at most"),
    "count": _count(operator.eq, "has exactly"),
    "count_gte": _count(operator.ge, "has at least"),
    "count_lte": _count(operator.le, "has at most"),
    "items": Operator(_ELEMENTS, _ARRAYS),
    "one_of": Operator(_LIST),
    "all_of": Operator(_LIST),
    "any_of": Operator(_LIST),
    "not": Operator(Argument("an assertion", lambda _: True)),
}
COMPARISONS = tuple(name for name, row in OPERATORS.items() if row.argument is _NUMBER)
COUNTS = tuple(name for name, row in OPERATORS.items() if row.argument is _INTEGER)
