"""The operator table: for each, its argument, its test, its English, and what it can accept."""

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from acts_tool.expressions import ExpressionError, compile_regex, is_template
from acts_tool.protocol.types import ALL_KINDS
from acts_tool.values import MISSING, Json, kind_of

TYPE_NAMES = {
    "string": "a string",
    "number": "a number",
    "boolean": "a boolean",
    "array": "an array",
    "object": "an object",
    "null": "null",
}


class Argument(NamedTuple):
    """A key is an operator only when its argument fits; otherwise it names a field."""

    english: str
    fits: Callable[[Json], bool]


class Operator(NamedTuple):
    argument: Argument
    kinds: frozenset[str] = ALL_KINDS
    """The kinds of value that can pass."""
    test: Callable[[Json, Json], bool] | None = None
    """Of a value of those kinds and the argument. None if the argument holds assertions."""
    english: str = ""


def as_number(value: Json) -> float | None:
    """A number, or a 64-bit integer as ProtoJSON writes it."""
    if isinstance(value, str):
        return int(value) if re.fullmatch(r"-?[0-9]{1,250}", value) else None
    return value if kind_of(value) == "number" else None


def _comparison(compare: Callable[[float, float], bool], english: str) -> Operator:
    def test(value: Json, argument: Json) -> bool:
        left, right = as_number(value), as_number(argument)
        return left is not None and right is not None and compare(left, right)

    return Operator(_NUMBER, frozenset(("number", "string")), test, english)


def _count(compare: Callable[[int, int], bool], english: str) -> Operator:
    return Operator(_INTEGER, _ARRAYS, lambda value, count: compare(len(value), count), english)


def _matches(value: str, pattern: str) -> bool:
    try:
        return compile_regex(pattern).find(value) is not None
    except (ExpressionError, UnicodeEncodeError):
        return False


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
_EVEN_MISSING = ALL_KINDS | {"missing"}

OPERATORS = {
    "type": Operator(_TYPE, ALL_KINDS, lambda value, name: kind_of(value) == name, "is {}"),
    "exists": Operator(_FLAG, _EVEN_MISSING, lambda v, on: (v is not MISSING) == on, "is present"),
    "absent": Operator(_FLAG, _EVEN_MISSING, lambda v, on: (v is MISSING) == on, "is absent"),
    "contains": Operator(_TEXT, _STRINGS | _ARRAYS, operator.contains, "contains {}"),
    "starts_with": Operator(_TEXT, _STRINGS, str.startswith, "starts with {}"),
    "ends_with": Operator(_TEXT, _STRINGS, str.endswith, "ends with {}"),
    "matches": Operator(_TEXT, _STRINGS, _matches, "matches the pattern {}"),
    "gt": _comparison(operator.gt, "is above {}"),
    "gte": _comparison(operator.ge, "is at least {}"),
    "lt": _comparison(operator.lt, "is below {}"),
    "lte": _comparison(operator.le, "is at most {}"),
    "count": _count(operator.eq, "has exactly {}"),
    "count_gte": _count(operator.ge, "has at least {}"),
    "count_lte": _count(operator.le, "has at most {}"),
    "items": Operator(_ELEMENTS, _ARRAYS),
    "one_of": Operator(_LIST),
    "all_of": Operator(_LIST),
    "any_of": Operator(_LIST),
    "not": Operator(Argument("an assertion", lambda _: True)),
}
COMPARISONS = ("gt", "gte", "lt", "lte")
COUNTS = ("count", "count_gte", "count_lte")
