"""Parse paths, templates and `until` conditions by grammar/acts.lark, and compile patterns."""

import json
import math
import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import regress
import rfc8785

from acts_tool.core.values import Json, KeyPath, child
from acts_tool.core.wording import code
from acts_tool.resources import GRAMMAR

if TYPE_CHECKING:
    from lark import Lark

WILDCARD = "*"

_PATH_HINT = "a path is names joined by dots, with `[0]` for an element: `task.artifacts[0].name`"
_TEMPLATE_HINT = "a reference is `{{name}}`, `{{step.name}}`, `{{env.NAME}}` or `{{$uuid}}`"
_START_RULES = {
    "path": ("path", _PATH_HINT),
    "collection_path": ("path", _PATH_HINT),
    "template": ("template", _TEMPLATE_HINT),
    "until": ("condition", "write `PATH == VALUE`, `PATH != VALUE` or `PATH in [VALUE, …]`"),
}
"""For each start rule, its name in an error message and a hint."""
# Starting Lark takes a fifth of a lint's time, so these patterns read the plainest forms. The
# grammar decides all other text and every error.
_PLAIN_PATH = re.compile(r"\w+(?:\.\w+|\[(?:-?[0-9]{1,9}|\*)\])*", re.ASCII)
_PLAIN_REFERENCE = re.compile(r"\{\{(?:([\w-]+)\.)?([\w$-]+)\}\}", re.ASCII)
_ESCAPE_OR_CLASS = re.compile(r"(\\[bB])|\\.|\[(?:\\.|[^\]\\])*\]", re.DOTALL)
_WORD = r"(?!true|false|null)[A-Za-z][\w:-]*"
_PLAIN_UNTIL = re.compile(
    rf"([^\s*]+) (?:([=!])= ({_WORD})|in \[({_WORD}(?:, {_WORD})*)\])", re.ASCII
)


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
    """A polling condition: the value at `path` is one of `values`, or if negated none."""

    path: KeyPath
    negated: bool
    values: tuple[Json, ...]


@cache
def _parser() -> "Lark":
    from lark import Lark

    grammar = (GRAMMAR / "acts.lark").read_text("utf-8")
    return Lark(grammar, parser="lalr", start=list(_START_RULES))


def _parse(text: str, rule: str) -> list[Any]:
    """Return the children of the text's parse tree. Raises ExpressionError."""
    from lark import UnexpectedInput

    try:
        return _parser().parse(text, start=rule).children
    except UnexpectedInput as error:
        position = error.pos_in_stream or 0
        if rule == "template" and "}}" not in text.rpartition("{{")[2]:
            cause = "has a `{{` that is never closed"
        elif getattr(getattr(error, "token", None), "type", "") == "$END":
            cause = "ends too soon"
        elif rule in ("path", "until") and text.startswith("[*]", position - 1):
            message = "`[*]` works only in the `path` of `any`, `all` or `none`"
            raise ExpressionError(message, "name one element, as in `[0]` or `[-1]`") from None
        else:
            cause = f"goes wrong at {code(text[position:])}"
        name, hint = _START_RULES[rule]
        raise ExpressionError(f"the {name} {code(text)} {cause}", hint) from None


def _key_path(tokens: list[Any]) -> KeyPath:
    keys = (token for token in tokens if token.type in ("NAME", "INDEX", "WILDCARD"))
    return tuple(int(key) if key.type == "INDEX" else str(key) for key in keys)


@lru_cache(maxsize=4096)
def parse_path(text: str, wildcards: bool = True) -> KeyPath:
    """Return the keys of a path. `[*]`, if it is allowed, becomes WILDCARD."""
    if _PLAIN_PATH.fullmatch(text) and (wildcards or WILDCARD not in text):
        keys = re.findall(r"\[(-?\d+)\]|([\w*]+)", text)
        return tuple(name or int(index) for index, name in keys)
    return _key_path(_parse(text, "collection_path" if wildcards else "path"))


@lru_cache(maxsize=4096)
def parse_template(text: str) -> tuple[str | Reference, ...]:
    """Split a template into its references and the texts between them."""
    parts: list[str | Reference] = []
    *pieces, rest = _PLAIN_REFERENCE.split(text)
    if not any("{{" in between for between in (*pieces[::3], rest)):
        for start in range(0, len(pieces), 3):
            parts += [pieces[start], Reference(*pieces[start + 1 : start + 3])]
        return tuple(filter(None, [*parts, rest]))
    for part in _parse(text, "template"):
        if isinstance(part, str):
            parts.append(str(part))
        else:
            *scope, name = map(str, part.children)
            parts.append(Reference(scope[0] if scope else None, name))
    return tuple(parts)


@lru_cache(maxsize=4096)
def parse_until(text: str) -> Until:
    if (plain := _PLAIN_UNTIL.fullmatch(text)) and _PLAIN_PATH.fullmatch(plain[1]):
        return Until(parse_path(plain[1]), plain[2] == "!", (*(plain[3] or plain[4]).split(", "),))
    tokens, values = _parse(text, "until"), []
    for token in tokens:
        if token.type in ("LITERAL", "LITERAL_ITEM"):
            values.append(json.loads(token))
        elif token.type in ("BARE", "BARE_ITEM"):
            values.append(str(token))
        elif token.type == "QUOTED":
            values.append(token[1:-1])
    return Until(_key_path(tokens), any(t.type == "DIFFERS" for t in tokens), tuple(values))


def is_template(value: Json) -> bool:
    return isinstance(value, str) and "{{" in value


def references(value: Json) -> tuple[Reference, ...]:
    """Return the references in a string; none if it is not a well-formed template."""
    return _references(value) if is_template(value) else ()


@lru_cache(maxsize=4096)
def _references(text: str) -> tuple[Reference, ...]:
    try:
        return tuple(part for part in parse_template(text) if isinstance(part, Reference))
    except ExpressionError:
        return ()


def sole_reference(value: Json) -> Reference | None:
    """Return the reference if the value is one reference and nothing else."""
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
    return "".join(map(template_text, parts))


def template_text(value: Json) -> str:
    """Return a value as it appears inside a longer text: a string as it is, else compact JSON."""
    return value if isinstance(value, str) else _compact_json(value)


def _compact_json(value: Json) -> str:
    if isinstance(value, dict):
        pairs = (f"{_compact_json(key)}:{_compact_json(item)}" for key, item in value.items())
        return "{" + ",".join(pairs) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(_compact_json, value))}]"
    # Languages differ on how to write 1.0 or 1e-5, so every runner follows RFC 8785.
    if isinstance(value, float) and math.isfinite(value):
        return rfc8785.dumps(value).decode()
    return json.dumps(value, ensure_ascii=False)


def reach(value: Json, path: KeyPath) -> list[Json]:
    """Return the values at a path: one for each element under a wildcard, maybe MISSING."""
    found = [value]
    for key in path:
        if key == WILDCARD:
            found = [item for array in found if isinstance(array, list) for item in array]
        else:
            found = [child(parent, key) for parent in found]
    return found


@lru_cache(maxsize=4096)
def regex_flags(pattern: str) -> str:
    """Return "u", without which `\\p{L}` is plain text; or "" if that flag refuses the pattern."""
    try:
        regress.Regex(pattern, "u")
    except regress.RegressError:
        return ""
    return "u"


@lru_cache(maxsize=4096)
def compile_regex(pattern: str) -> regress.Regex:
    """Compile an ECMA-262 regular expression, whose syntax differs from Python's `re`."""
    flags = regex_flags(pattern)
    try:
        # regress lets a word boundary be repeated, which ECMA-262 forbids, as it does for `^`.
        regress.Regex(_ESCAPE_OR_CLASS.sub(lambda m: "^" if m[1] else m[0], pattern), flags)
        return regress.Regex(pattern, flags)
    except regress.RegressError as error:
        message = f"{code(pattern)} is not a valid regular expression: {str(error).lower()}"
        raise ExpressionError(message, "`matches` takes ECMA-262 (JavaScript) syntax") from None
