"""Build the bytes that a card's signature signs (section 8.4.1).

Signers depart from that section, so several forms are tried. A form may leave a field out only if
the field says nothing that the signed ones do not.
"""

import json
from collections.abc import Callable
from typing import NamedTuple

import rfc8785

from acts_tool.core.types import ANY, STRUCT, Type
from acts_tool.core.values import (
    MISSING,
    Json,
    KeyPath,
    child,
    descendants,
    dict_at,
    frozen,
    lookup,
)
from acts_tool.live.check.card.old import SCHEME_OF_TYPE, card_type
from acts_tool.protocol.cards import declared_interfaces, entries_at, is_old_interface, version_of
from acts_tool.protocol.prose import MOVED_FIELDS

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


def canonical_forms(card: dict[str, Json]) -> list[CanonicalForm]:
    """Return each form that a signer may have signed, A2A's own first."""
    of = card_type(card)
    written = {key: value for key, value in card.items() if key != "signatures"}
    exact = _without(written, of, _is_unset)
    implied = _implied_old_fields(exact)
    bare = _without(exact, of, lambda at, value, owner: at in implied)
    terse = _without(bare, of, _is_default)
    # The Python SDK signs the card's protobuf, which has no unknown fields, less all that is empty.
    known = _without(exact, of, _is_unknown)
    filled = _without(known, of, lambda at, value, owner: value in _EMPTY)
    added = "its fields of A2A 0.3 are not signed, and only repeat those that are"
    forms = [
        CanonicalForm(_bytes(exact)),
        CanonicalForm(_bytes(bare), added),
        CanonicalForm(_bytes(terse), "it leaves out empty fields that section 8.4.1 keeps", False),
        CanonicalForm(_bytes(written), "it covers defaults that section 8.4.1 leaves out", False),
        CanonicalForm(_bytes(known), uncovered=_left_out(terse, known)),
        CanonicalForm(_bytes(filled), uncovered=_left_out(terse, filled)),
    ]
    return [form for form in forms if form.content]


def _bytes(value: Json) -> bytes:
    """Serialize a value by RFC 8785. Return no bytes if that cannot express it."""
    try:  # The RFC reads an integer as a double, but the library refuses a long one.
        return rfc8785.dumps(json.loads(json.dumps(value), parse_int=float))
    except ValueError:
        return b""


def _without(
    value: Json, of: Type, is_dropped: Callable[[KeyPath, Json, Type], bool], at: KeyPath = ()
) -> Json:
    """Copy a value, from the inside out, less each item that `is_dropped(path, item, owner)`."""
    if not isinstance(value, dict | list):
        return value
    kept = {}
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        item_type = of.element if isinstance(key, int) else of.member(key) or ANY
        item = _without(item, item_type, is_dropped, (*at, key))
        if not is_dropped((*at, key), item, of):
            kept[key] = item
    return kept if isinstance(value, dict) else list(kept.values())


def _is_unset(at: KeyPath, value: Json, owner: Type) -> bool:
    """Tell whether protobuf takes a field with this value for one that is not set."""
    if not (field := owner.fields.get(name := str(at[-1]))):
        return False
    has_presence = name in (*owner.required, *owner.optional) or field.fields or field is STRUCT
    return value is None or not (value or has_presence)


def _is_default(at: KeyPath, value: Json, owner: Type) -> bool:
    """Tell whether a field is empty and means the same when absent, as a oneof's arm does not."""
    is_arm = any(at[-1] in arms for arms in owner.oneofs)
    return at[-1] in owner.fields and not is_arm and value in _EMPTY


def _is_unknown(at: KeyPath, value: Json, owner: Type) -> bool:
    return isinstance(at[-1], str) and not owner.member(at[-1])


def _left_out(whole: Json, part: Json) -> tuple[KeyPath, ...]:
    """Return the outermost paths that `whole` has and `part` lacks."""
    return tuple(
        at
        for at, _ in descendants(whole)
        if lookup(part, at) is MISSING and lookup(part, at[:-1]) is not MISSING
    )


def _implied_old_fields(card: dict[str, Json]) -> set[KeyPath]:
    """Return the paths of the 0.3 fields that only repeat what the card's 1.0 fields say."""
    is_extended = lookup(card, ("capabilities", "extendedAgentCard"))
    implied: list[tuple[KeyPath, Json]] = [(("supportsAuthenticatedExtendedCard",), is_extended)]
    old = list(filter(is_old_interface, declared_interfaces(card)))
    if old:
        flat = [{"url": one.get("url"), "transport": one.get("protocolBinding")} for one in old]
        implied += [(("url",), flat[0]["url"]), (("preferredTransport",), flat[0]["transport"])]
        implied += [(("additionalInterfaces",), some) for some in (flat, flat[1:])]
        versions = (old[0]["protocolVersion"], f"{version_of(old[0])}.0")
        implied += [(("protocolVersion",), version) for version in versions]
    skills = [(("skills", n), skill) for n, skill in enumerate(entries_at(card, "skills"))]
    for at, owner in [((), card), *skills]:
        requirements = entries_at(owner, "securityRequirements")
        implied.append(((*at, "security"), list(map(_unwrapped, requirements))))
    for name, scheme in dict_at(card, "securitySchemes").items():
        implied += [(("securitySchemes", name, key), value) for key, value in _flattened(scheme)]
    return {at for at, value in implied if _comparable(lookup(card, at)) == _comparable(value)}


def _unwrapped(requirement: dict[str, Json]) -> Json:
    """Return a security requirement as 0.3 writes it."""
    schemes = requirement.get("schemes", {})
    if not isinstance(schemes, dict):
        return schemes
    return {
        name: one.get("list", []) if isinstance(one, dict) else one for name, one in schemes.items()
    }


def _flattened(scheme: Json) -> list[tuple[str, Json]]:
    """Return the fields of a security scheme as 0.3 writes them."""
    old_names = {new: old for old, new in MOVED_FIELDS["APIKeySecurityScheme"].items()}
    for kind, wrapper in SCHEME_OF_TYPE.items():
        if isinstance(fields := child(scheme, wrapper), dict):
            kept = (key for key in fields if key not in SCHEME_OF_TYPE.values())
            return [("type", kind), *((old_names.get(key, key), fields[key]) for key in kept)]
    return []


def _comparable(value: Json) -> object:
    """Freeze a value, without the empty `scopes` that 0.3 writes in a flow and 1.0 leaves out."""
    if isinstance(value, dict):
        kept = (key for key in value if (key, value[key]) != ("scopes", {}))
        return {key: _comparable(value[key]) for key in kept}
    return frozen(value)
