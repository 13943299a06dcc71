"""The bytes that a card's signature is of (section 8.4.1), and where signers depart from that."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from acts_tool.core.types import ANY, STRUCT, Type
from acts_tool.core.values import MISSING, Json, descendants, dotted, lookup
from acts_tool.core.wording import code, listed
from acts_tool.protocol.model import built_in_model


class CanonicalForm(NamedTuple):
    content: bytes
    departure: str = ""
    """How it differs from what A2A says is signed."""


def payloads(card: dict[str, Json]) -> Iterator[CanonicalForm]:
    """A2A's own first. There is none if the card has no canonical form."""
    import rfc8785

    of = built_in_model().type("AgentCard")
    unsigned = {key: value for key, value in card.items() if key != "signatures"}
    exact = _present(unsigned, of, keeps_unknown=True)
    # An SDK signs the card's protobuf, which has no unknown fields, and drops all that is empty.
    known = _present(unsigned, of, keeps_unknown=False)
    forms = [
        (exact, ""),
        *((form, _left_out(exact, form)) for form in (known, _filled(known))),
        (unsigned, "it covers default values, which section 8.4.1 leaves out"),
    ]
    for form, departure in forms:
        with suppress(rfc8785.CanonicalizationError, UnicodeError, OverflowError):
            yield CanonicalForm(rfc8785.dumps(_with_doubles(form)), departure)


def _present(value: Json, of: Type, keeps_unknown: bool) -> Json:
    """Without the fields that protobuf takes for not set."""
    if of is ANY or of is STRUCT:
        return value
    if isinstance(value, list):
        return [_present(item, of.element, keeps_unknown) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {}
    for key, item in value.items():
        member = of.member(key)
        if (member or keeps_unknown) and not (key in of.fields and _is_unset(key, item, of)):
            kept[key] = _present(item, member or ANY, keeps_unknown)
    return kept


def _is_unset(name: str, value: Json, owner: Type) -> bool:
    field = owner.fields[name]
    has_presence = name in (*owner.required, *owner.optional) or field.fields or field is STRUCT
    return value is None or not (value or has_presence)


def _filled(value: Json) -> Json:
    """Without any null, and any string, array or object that is empty."""
    empty: tuple[Json, ...] = (None, "", [], {})
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if (kept := _filled(item)) not in empty}
    if isinstance(value, list):
        return [kept for item in value if (kept := _filled(item)) not in empty]
    return value


def _left_out(whole: Json, part: Json) -> str:
    paths = [
        at
        for at, _ in descendants(whole)
        if lookup(part, at) is MISSING and lookup(part, at[:-1]) is not MISSING
    ]
    names = [code(dotted(at)) for at in paths[:5]] + ["more"] * (len(paths) > 5)
    return f"it does not cover {listed(names)}"


def _with_doubles(value: Json) -> Json:
    """To RFC 8785 every number is a double, while the library refuses a long integer."""
    if isinstance(value, dict):
        return {key: _with_doubles(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_doubles, value))
    return float(value) if type(value) is int else value
