"""Paths, templates and `until` conditions, parsed by grammar/acts.lark; and regular expressions."""

import json
import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import regress

from acts_tool.core.values import Json, KeyPath, child
from acts_tool.core.wording import code
from acts_tool.resources import GRAMMAR

if TYPE_CHECKING:
    from lark import Lark

WILDCARD = "*"

_FORMS = {
    "path": "a path is names joined by dots, with `[0]` for an element: `task.artifacts[0].name`",
    "template": "a reference is `{{name}}`, `{{step.name}}`, `{{env.NAME}}` or `{{$uuid}}`",
    "until": "write `PATH == VALUE`, `PATH != VALUE` or `PATH in [VALUE, …]`",
}
# Starting Lark takes a fifth of a lint's time. So, as with YAML and the schema, something quick
# reads the plainest forms, and the grammar has the last word on all else and on every error.
_PLAIN_PATH = re.compile(r"\w+(?:\.\w+|\[(?:-?[0-9]{1,9}|\*)\])*")
_PLAIN_REFERENCE = re.compile(r"\{\{(?:([\w-]+)\.)?([\w$-]+)\}\}")
_PLAIN_UNTIL = re.compile(r"(\S+) (?:([=!])= ([\w:-]+)|in \[(\w+(?:, \w+)*)\])")
_JSON_WORD = re.compile(r"true|false|null|-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?")


class ExpressionError(Exception):
    def __init__(self, message: str, help: str = "") -> None:
        super().__init__(message)
        self.help = help


class Reference(NamedTuple):
    """`{{name}}`, or `{{scope.name}}` where the scope is a step's id or `env`."""

    scope: str | None
    name: str

    def __str__(self) -> str:
        return "{{" + (f"{self.scope}.{self.name}" if self.scope else self.name) + "}}"


class Until(NamedTuple):
    path: KeyPath
    negated: bool
    values: tuple[Json, ...]


@cache
def _parser() -> "Lark":
    from lark import Lark

    grammar = (GRAMMAR / "acts.lark").read_text("utf-8")
    return Lark(grammar, parser="lalr", start=list(_FORMS))


def _parse(text: str, language: str) -> Any:
    from lark import UnexpectedInput

    try:
        return _parser().parse(text, start=language)
    except UnexpectedInput as error:
        ended = getattr(getattr(error, "token", None), "type", "") == "$END"
        if language == "template" and "}}" not in text.rpartition("{{")[2]:
            cause = "has a `{{` that is never closed"
        elif ended:
            cause = "ends too soon"
        else:
            cause = f"goes wrong at {code(text[error.pos_in_stream or 0 :])}"
        name = "condition" if language == "until" else language
        raise ExpressionError(f"the {name} {code(text)} {cause}", _FORMS[language]) from None


def _key_path(tree: Any) -> KeyPath:
    return tuple(int(token) if token.type == "INDEX" else str(token) for token in tree.children)


@lru_cache(maxsize=4096)
def parse_path(text: str) -> KeyPath:
    """`[*]` becomes WILDCARD, which no name can be."""
    if _PLAIN_PATH.fullmatch(text := text.strip()):
        keys = re.findall(r"\[(-?\d+)\]|([\w*]+)", text)
        return tuple(name or int(index) for index, name in keys)
    return _key_path(_parse(text, "path"))


@lru_cache(maxsize=4096)
def parse_template(text: str) -> tuple[str | Reference, ...]:
    if "{{" not in text:
        return (text,)
    parts: list[str | Reference] = []
    *pieces, rest = _PLAIN_REFERENCE.split(text)
    if not any("{{" in between for between in (*pieces[::3], rest)):
        for start in range(0, len(pieces), 3):
            parts += [pieces[start], Reference(*pieces[start + 1 : start + 3])]
        return tuple(filter(None, [*parts, rest]))
    for part in _parse(text, "template").children:
        if isinstance(part, str):
            parts.append(str(part))
        else:
            *scope, name = map(str, part.children)
            parts.append(Reference(scope[0] if scope else None, name))
    return tuple(parts)


@lru_cache(maxsize=4096)
def parse_until(text: str) -> Until:
    if (plain := _PLAIN_UNTIL.fullmatch(text.strip())) and _PLAIN_PATH.fullmatch(plain[1]):
        words = (plain[3] or plain[4]).split(", ")
        return Until(parse_path(plain[1]), plain[2] == "!", tuple(map(_bare, words)))
    path, *tokens = _parse(text.strip(), "until").children
    values = []
    for token in tokens:
        if token.type == "QUOTED":
            values.append(token[1:-1])
        elif token.type != "COMPARISON":
            values.append(_bare(token.strip()))
    return Until(_key_path(path), tokens[0].strip() == "!=", tuple(values))


def _bare(word: str) -> Json:
    return json.loads(word) if _JSON_WORD.fullmatch(word) else word


def is_template(value: Json) -> bool:
    return isinstance(value, str) and "{{" in value


def references(value: Json) -> tuple[Reference, ...]:
    """The references in a string; none if it is not a well-formed template."""
    return _references(value) if is_template(value) else ()


@lru_cache(maxsize=4096)
def _references(text: str) -> tuple[Reference, ...]:
    try:
        return tuple(part for part in parse_template(text) if isinstance(part, Reference))
    except ExpressionError:
        return ()


def sole_reference(value: Json) -> Reference | None:
    """The reference, if the value is exactly one. Such a value keeps the type of what it names."""
    found = references(value)
    return found[0] if found and len(parse_template(value)) == 1 else None


def substitute(value: Json, resolve: Callable[[Reference], Json]) -> Json:
    """Fill in every template of a value. Keys stay, and results are not expanded again."""
    if isinstance(value, dict):
        return {key: substitute(item, resolve) for key, item in value.items()}
    if isinstance(value, list):
        return [substitute(item, resolve) for item in value]
    if not references(value):
        return value
    parts = [resolve(p) if isinstance(p, Reference) else p for p in parse_template(value)]
    if len(parts) == 1:
        return parts[0]
    return "".join(part if isinstance(part, str) else json.dumps(part) for part in parts)


def reach(value: Json, path: KeyPath) -> list[Json]:
    """What a path leads to: one value (maybe MISSING), or with wildcards one for each element."""
    found = [value]
    for key in path:
        if key == WILDCARD:
            found = [item for array in found if isinstance(array, list) for item in array]
        else:
            found = [child(parent, key) for parent in found]
    return found


@lru_cache(maxsize=4096)
def compile_regex(pattern: str) -> regress.Regex:
    """An ECMA-262 regular expression, which Python's `re` is not."""
    try:
        return regress.Regex(pattern)
    except regress.RegressError as error:
        message = f"{code(pattern)} is not a valid regular expression: {str(error).lower()}"
        raise ExpressionError(message, "`matches` takes ECMA-262 (JavaScript) syntax") from None
