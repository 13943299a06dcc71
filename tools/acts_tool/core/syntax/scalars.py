"""What a plain scalar means in YAML 1.2, and whether YAML 1.1 agrees."""

import json
import math
import re

from acts_tool.core.diagnostics import Diagnostic, Rule, Span
from acts_tool.core.values import Json
from acts_tool.core.wording import code

YAML_1_1 = Rule.warning(
    "yaml-1-1",
    "YAML 1.1 reads a plain scalar differently.",
    "ACTS is YAML 1.2, but the official runner reads 1.1, where `no` is false, `010` is eight and "
    "a date is not text.",
    """
      operation: list_tasks
      params:
    <   statusTimestampAfter: 2026-01-01T00:00:00Z
    >   statusTimestampAfter: "2026-01-01T00:00:00Z"
    """,
)

_WORDS: dict[str, Json] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_INTEGER = re.compile(r"[-+]?[0-9]+|0o[0-7]+|0x[0-9a-fA-F]+")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")

# What YAML 1.1 makes of text that 1.2 leaves alone. PyYAML, which runners use, keeps y and n.
_OLD_TEXT = re.compile(
    r"(?P<boolean>yes|Yes|YES|no|No|NO|on|On|ON|off|Off|OFF)"
    r"|(?P<date>\d{4}-\d\d-\d\d"
    r"|\d{4}-\d\d?-\d\d?([Tt]|[ \t]+)\d\d?:\d\d:\d\d(\.\d*)?([ \t]*(Z|[-+]\d\d?(:\d\d)?))?)"
    r"|(?P<number>[-+]?(0b[01_]+|0x[0-9a-fA-F_]+|0[0-7_]+|[1-9][0-9_]*(:[0-5]?\d)*"
    r"|\d[0-9_]*(:[0-5]?\d)*\.[0-9_]*([eE][-+]\d+)?))"
)
# The numbers that both versions read alike.
_SHARED_NUMBER = re.compile(
    r"[-+]?(0+[0-7]?|[1-9]\d*)|0x[0-9a-fA-F]+|([-+]?\d+\.\d*|\.\d+)([eE][-+]\d+)?"
)


def resolve(text: str) -> Json:
    """Return a plain scalar's value. Raises ValueError for a number that JSON cannot hold."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789":
        return text
    if _INTEGER.fullmatch(text) and len(text) < 250:
        return int(text, 0 if text[:2] in ("0o", "0x") else 10)
    if _FLOAT.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    if _FLOAT.fullmatch(text) or _NOT_FINITE.fullmatch(text):
        raise ValueError(text)
    return text


def old_reading(text: str, value: Json) -> str | None:
    """Return what YAML 1.1 reads instead of `value`, or None if it reads the same."""
    if isinstance(value, str):
        match = _OLD_TEXT.fullmatch(text)
        return f"a {match.lastgroup}" if match else None
    if text in _WORDS or _SHARED_NUMBER.fullmatch(text):
        return None
    return "an octal number" if re.fullmatch(r"[-+]?0[0-7]+", text) else "text"


def ambiguity(span: Span, text: str, value: Json, *, is_bare: bool) -> Diagnostic | None:
    """Report a scalar that YAML 1.1 reads differently. One with an anchor or tag gets no fix."""
    if not (reading := old_reading(text, value)):
        return None
    meant = json.dumps(value)
    here = "text" if isinstance(value, str) else meant
    message = f"{code(text)} is {here} here, but {reading} in YAML 1.1"
    replacement = meant if is_bare and text != meant else None
    return YAML_1_1.in_text(span, message, f"write {code(meant)}", replacement)


def written(value: Json) -> str:
    """Return a value as YAML in flow style, quoted wherever either version needs it."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{written(k)}: {written(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(written, value)) + "]"
    is_word = isinstance(value, str) and re.fullmatch(r"[A-Za-z][\w./+-]*", value, re.ASCII)
    if is_word and value not in _WORDS and not old_reading(value, value):
        return str(value)
    return json.dumps(value, ensure_ascii=False)
