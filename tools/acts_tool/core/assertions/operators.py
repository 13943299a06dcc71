"""The operator table. All that is known of an operator is in its row."""

import operator
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from acts_tool.core.assertions import patterns
from acts_tool.core.expressions import is_template
from acts_tool.core.types import ALL_KINDS
from acts_tool.core.values import MISSING, Json, kind_of, show
from acts_tool.core.wording import plural

TYPE_NAMES = {
    "string": "a string",
    "number": "a number",
    "boolean": "a boolean",
    "array": "an array",
    "object": "an object",
    "null": "null",
}

Literal: TypeAlias = Callable[[str], str]
"""Marks up the author's text."""
English: TypeAlias = Callable[[Json, Literal], str]


class Argument(NamedTuple):
    """A key is an operator only when its argument fits; otherwise it names a field."""

    english: str
    fits: Callable[[Json], bool]


class Samples(NamedTuple):
    """All that a test's result depends on, beside the kind of value. It says what to try."""

    bound: float | None = None
    """Whether a number is below, at or above this."""
    length: int | None = None
    """Whether an array is shorter than, as long as or longer than this."""
    start: str = ""
    inside: str = ""
    end: str = ""
    """Whether a string has these."""
    element: Json = MISSING
    """Whether an array has this."""


class Operator(NamedTuple):
    argument: Argument
    kinds: frozenset[str] = ALL_KINDS
    """The kinds of value that can pass."""
    test: Callable[[Json, Json], bool] | None = None
    """Of a value of those kinds and the argument. None if the argument holds assertions."""
    english: English | None = None
    """The words after the subject."""
    samples: Callable[[Json], Samples] | None = None
    """Without them the operator is a symbol to `witness`: not finding a value proves nothing."""
    guesses: Callable[[Json], Iterable[str]] | None = None
    """For a symbol: texts that may pass."""
    implies: Callable[[Json, Json], bool] | None = None
    """True only if all that passes with one argument passes with the other."""


def as_number(value: Json) -> float | None:
    """A number, or a 64-bit integer as ProtoJSON writes it."""
    if isinstance(value, str):
        return int(value) if re.fullmatch(r"-?[0-9]{1,250}", value) else None
    return value if kind_of(value) == "number" else None


def says(words: str) -> English:
    """The words, and then the argument."""
    return lambda argument, literal: f"{words} {literal(show(argument, 10_000))}"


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

    return Operator(
        _NUMBER,
        frozenset(("number", "string")),
        test,
        says(words),
        lambda bound: Samples(bound=as_number(bound)),
        implies=test,
    )


def _count(compare: Callable[[int, int], bool], words: str) -> Operator:
    def english(count: int, _: Literal) -> str:
        is_empty = count == 0 and not compare(1, 0)
        return "is an empty array" if is_empty else f"{words} {plural(count, 'element')}"

    return Operator(
        _INTEGER,
        _ARRAYS,
        lambda value, count: compare(len(value), count),
        english,
        lambda count: Samples(length=count),
    )


_TYPE = Argument(
    'string, number, boolean, array, object or "null"',
    lambda argument: isinstance(argument, str) and argument in TYPE_NAMES,
)
_FLAG = Argument("`true`", lambda argument: isinstance(argument, bool))
_TEXT = Argument("text", lambda argument: isinstance(argument, str))
_NUMBER = Argument("a number", lambda arg: as_number(arg) is not None or is_template(arg))
_INTEGER = Argument("an integer", lambda argument: type(argument) is int)
_LIST = Argument("a list", lambda argument: isinstance(argument, list))
_ELEMENTS = Argument("a map or a list", lambda argument: isinstance(argument, dict | list))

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
        says("contains"),
        lambda text: Samples(inside=text, element=text),
    ),
    "starts_with": Operator(
        _TEXT, _STRINGS, str.startswith, says("starts with"), lambda text: Samples(start=text)
    ),
    "ends_with": Operator(
        _TEXT, _STRINGS, str.endswith, says("ends with"), lambda text: Samples(end=text)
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
