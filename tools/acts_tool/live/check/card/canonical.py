"""Build the bytes that a card's signature signs (section 8.4.1).

Signers depart from that section, so several forms are tried. A form may leave a field out only if
the field says nothing that the signed ones do not.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from acts_tool.core.types import ANY, STRUCT, Type
from acts_tool.core.values import MISSING, Json, KeyPath, descendants, lookup
from acts_tool.live.check.card.old import card_type, implied_old_fields

_EMPTY: tuple[Json, ...] = (None, "", [], {})


class CanonicalForm(NamedTuple):
    """One way to turn a card into the bytes that are signed."""

    content: bytes
    departure: str = ""
    """How the form differs from what A2A says is signed."""
    is_lawful: bool = True
    """Whether the signer followed section 8.4.1."""
    uncovered: tuple[KeyPath, ...] = ()
    """The fields that have a meaning and are left out. If there are any, nothing is proven."""


def canonical_forms(card: dict[str, Json]) -> Iterator[CanonicalForm]:
    """Yield each form that a signer may have signed, A2A's own first."""
    import rfc8785

    of = card_type(card)
    written = {key: value for key, value in card.items() if key != "signatures"}
    exact = _without_fields(written, of, _is_unset)
    bare = _without_paths(exact, implied_old_fields(exact))
    terse = _without_fields(bare, of, _is_default)
    # The Python SDK signs the card's protobuf, which has no unknown fields, less all that is empty.
    known = _without_fields(exact, of, lambda name, _, owner: not owner.member(name))
    added = "its fields of A2A 0.3 are not signed, and only repeat those that are"
    forms = [
        (exact, CanonicalForm(b"")),
        (bare, CanonicalForm(b"", added)),
        (terse, CanonicalForm(b"", "it leaves out empty fields that section 8.4.1 keeps", False)),
        (written, CanonicalForm(b"", "it covers defaults that section 8.4.1 leaves out", False)),
    ]
    for lossy in (known, _without_empty_values(known)):
        forms.append((lossy, CanonicalForm(b"", uncovered=_left_out(terse, lossy))))
    for value, form in forms:
        with suppress(rfc8785.CanonicalizationError, UnicodeError, OverflowError):
            yield form._replace(content=rfc8785.dumps(_with_doubles(value)))


def _without_fields(value: Json, of: Type, is_dropped: Callable[[str, Json, Type], bool]) -> Json:
    """Return a copy without the fields for which `is_dropped(name, value, owner)` is true."""
    if of is ANY or of is STRUCT:
        return value
    if isinstance(value, list):
        return [_without_fields(item, of.element, is_dropped) for item in value]
    if not isinstance(value, dict):
        return value
    inner = {k: _without_fields(item, of.member(k) or ANY, is_dropped) for k, item in value.items()}
    return {key: item for key, item in inner.items() if not is_dropped(key, item, of)}


def _is_unset(name: str, value: Json, owner: Type) -> bool:
    """Tell whether protobuf takes a field with this value for one that is not set."""
    if not (field := owner.fields.get(name)):
        return False
    has_presence = name in (*owner.required, *owner.optional) or field.fields or field is STRUCT
    return value is None or not (value or has_presence)


def _is_default(name: str, value: Json, owner: Type) -> bool:
    """Tell whether a field is empty and means the same when absent, as a oneof's arm does not."""
    is_arm = any(name in arms for arms in owner.oneofs)
    return name in owner.fields and not is_arm and value in _EMPTY


def _without_paths(value: Json, paths: set[KeyPath], at: KeyPath = ()) -> Json:
    if isinstance(value, dict):
        kept = (key for key in value if (*at, key) not in paths)
        return {key: _without_paths(value[key], paths, (*at, key)) for key in kept}
    if isinstance(value, list):
        return [_without_paths(item, paths, (*at, index)) for index, item in enumerate(value)]
    return value


def _without_empty_values(value: Json) -> Json:
    if isinstance(value, dict):
        inner = {key: _without_empty_values(item) for key, item in value.items()}
        return {key: item for key, item in inner.items() if item not in _EMPTY}
    if isinstance(value, list):
        return [item for item in map(_without_empty_values, value) if item not in _EMPTY]
    return value


def _left_out(whole: Json, part: Json) -> tuple[KeyPath, ...]:
    """Return the outermost paths that `whole` has and `part` lacks."""
    return tuple(
        at
        for at, _ in descendants(whole)
        if lookup(part, at) is MISSING and lookup(part, at[:-1]) is not MISSING
    )


def _with_doubles(value: Json) -> Json:
    """Turn integers into doubles, as RFC 8785 reads them. The library refuses a long integer."""
    if isinstance(value, dict):
        return {key: _with_doubles(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_doubles, value))
    return float(value) if type(value) is int else value
