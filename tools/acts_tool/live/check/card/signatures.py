"""Verify a card's signatures (section 8.4). Imported on demand, as joserfc is slow to load.

Signers depart from section 8.4.1 in the bytes that they sign, so several forms are tried. A form
may leave a field out only if the field says nothing that the signed ones do not.
"""

import base64
import json
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import rfc8785
from joserfc import jws
from joserfc.errors import JoseError
from joserfc.jwk import Key, import_key

from acts_tool.core import values
from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.errors import ToolError
from acts_tool.core.types import ANY, STRUCT, Type
from acts_tool.core.values import MISSING, Json, KeyPath, child, dict_at, list_at, lookup
from acts_tool.core.wording import code, listed
from acts_tool.live.check.card import old, rules
from acts_tool.live.check.card.rules import BAD_SIGNATURE, UNVERIFIED, VERIFIED
from acts_tool.protocol.cards import declared_interfaces, entries_at, is_old_interface, version_of
from acts_tool.protocol.prose import MOVED_FIELDS

_MOST_SIGNATURES = 20
_FEWEST_RSA_BITS = 2048
_EMPTY: tuple[Json, ...] = (None, "", [], {})


class CanonicalForm(NamedTuple):
    """One way to turn a card into the bytes that are signed."""

    content: bytes
    departure: str = ""
    """How the form differs from what A2A says is signed."""
    is_lawful: bool = True
    """Whether the signer followed section 8.4.1."""
    uncovered: tuple[str, ...] = ()
    """The fields that have a meaning and are left out. If there are any, nothing is proven."""


def load_keys(jwks: Json, name: str) -> list[Key]:
    """Import a key set or one key, and pass over the keys that are unusable (RFC 7517)."""
    entries = child(jwks, "keys")
    keys, cause = [], ""
    for entry in entries if isinstance(entries, list) else [jwks]:
        try:
            with warnings.catch_warnings(action="ignore"):
                keys += [import_key(entry)] if isinstance(entry, dict) else []
        except (JoseError, ValueError, TypeError, KeyError) as error:
            cause = cause or f": {error}"
    if not keys:
        raise ToolError(f"{name} holds no usable JSON Web Key{cause}")
    return keys


def verify(keys: list[Key], card: dict[str, Json]) -> Iterator[Diagnostic]:
    """Verify the signatures. One that holds is enough, since other keys may be retired ones.

    A key that the card points to with `jku` is never fetched: whoever forged the card chose it.
    """
    signatures = list_at(card, "signatures")[:_MOST_SIGNATURES]
    if not signatures:
        yield BAD_SIGNATURE.at((), "the card has no signature to verify")
        return
    forms = canonical_forms(card)
    found = [_verify_one(one, ("signatures", n), keys, forms) for n, one in enumerate(signatures)]
    one_holds = any(diagnostic.severity != "error" for diagnostic in found)
    for signature, diagnostic in zip(signatures, found, strict=True):
        if one_holds and diagnostic.severity == "error":
            is_for_us = bool(_keys_for(signature, keys))
            rule = BAD_SIGNATURE if is_for_us else UNVERIFIED
            diagnostic = replace(diagnostic, rule=rule, is_warning=is_for_us)
        yield diagnostic


def _verify_one(
    signature: Json, at: KeyPath, keys: list[Key], forms: list[CanonicalForm]
) -> Diagnostic:
    """Return an error with the cause unless the signature holds."""
    header = rules.protected_header(signature)
    if header is None:
        return BAD_SIGNATURE.at(at, "the signature is refused: its header cannot be read")
    if fault := next(rules.header_faults(header, dict_at(signature, "header")), None):
        return BAD_SIGNATURE.at(at, f"the signature is refused: {fault}")
    if "crit" in header:
        message = f"`crit` demands {values.show(header['crit'])}, and A2A has no extension of JWS"
        return BAD_SIGNATURE.at(at, f"the signature is refused: {message}")
    named = f"the key {code(header['kid'])}"
    if not (candidates := _keys_for(signature, keys)):
        return BAD_SIGNATURE.at(at, f"the key set does not have {named} for this signature")
    faults = [_why_unfit(key, header["alg"]) for key in candidates]
    if all(faults):
        return BAD_SIGNATURE.at(at, f"the signature is refused with {named}: {faults[0]}")
    fit = [key for key, fault in zip(candidates, faults, strict=True) if not fault]
    form = next((form for form in forms if any(_signs(signature, form, k) for k in fit)), None)
    if form is None or form.uncovered:
        message = f"the signature does not hold with {named}"
        hint = "the card changed after it was signed, or another key signed it"
        if form:
            message += f": it does not cover {listed(map(code, form.uncovered[:5]))}"
            hint = "that was added after signing, or the signer left it out, as the Python SDK does"
            hint += " with all that is empty, such as a requirement without scopes"
        return BAD_SIGNATURE.at(at, message, hint, requirement="signature.canonical")
    message = f"the signature holds with {named}"
    if not form.is_lawful:
        return BAD_SIGNATURE.at(at, f"{message}, but {form.departure}", is_warning=True)
    return VERIFIED.at(at, f"{message}; {form.departure}" if form.departure else message)


def _keys_for(signature: Json, keys: list[Key]) -> list[Key]:
    header = rules.protected_header(signature)
    return [key for key in keys if header and key.kid in (None, header.get("kid"))]


def _why_unfit(key: Any, name: str) -> str | None:
    """Return why RFC 7517 or RFC 7518 forbids this key for the algorithm, or None."""
    if not (algorithm := jws.JWSRegistry.algorithms.get(name)):
        return f"its `alg` {code(name)} is no signature algorithm that acts-tool knows"
    for field, wanted in (("use", "sig"), ("alg", name)):
        if key.get(field) not in (None, wanted):
            return f"the key's {code(field)} is {code(key.get(field))}, not {code(wanted)}"
    if "verify" not in key.get("key_ops", ["verify"]):
        return "the key's `key_ops` lacks `verify`"
    try:
        algorithm.check_key(key)
    except JoseError as error:
        return f"the key does not fit its `alg` {code(name)}: {error.description}"
    if key.key_type == "RSA" and key.public_key.key_size < _FEWEST_RSA_BITS:
        return f"an RSA key needs {_FEWEST_RSA_BITS} bits or more (RFC 7518, section 3.3)"
    if key.key_type == "oct" and 8 * len(key.raw_value) < int(name[2:]):
        return f"a key for {name} needs {name[2:]} bits or more (RFC 7518, section 3.2)"
    return None


def _signs(signature: Json, form: CanonicalForm, key: Key) -> bool:
    """Tell whether the signature is that of this form of the card, by this key."""
    encoded = base64.urlsafe_b64encode(form.content).decode().rstrip("=")
    token = f"{signature['protected']}.{encoded}.{signature.get('signature')}"
    registry = jws.JWSRegistry(algorithms=jws.JWSRegistry.algorithms, strict_check_header=False)
    # The default limits suit tokens; a card, or a chain of certificates, is longer.
    registry.max_payload_length = registry.max_header_length = len(token)
    with suppress(JoseError, ValueError, TypeError), warnings.catch_warnings(action="ignore"):
        jws.deserialize_compact(token, key, registry=registry)
        return True
    return False


def canonical_forms(card: dict[str, Json]) -> list[CanonicalForm]:
    """Return each form that a signer may have signed, A2A's own first."""
    of = old.card_type(card)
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


def _left_out(whole: Json, part: Json) -> tuple[str, ...]:
    """Return the outermost paths that `whole` has and `part` lacks."""
    lacking = [at for at, _ in values.descendants(whole) if lookup(part, at) is MISSING]
    return tuple(values.dotted(at) for at in lacking if lookup(part, at[:-1]) is not MISSING)


def _implied_old_fields(card: dict[str, Json]) -> set[KeyPath]:
    """Return the paths of the 0.3 fields that only repeat what the card's 1.0 fields say."""
    is_extended = lookup(card, ("capabilities", "extendedAgentCard"))
    implied: list[tuple[KeyPath, Json]] = [(("supportsAuthenticatedExtendedCard",), is_extended)]
    if offered := list(filter(is_old_interface, declared_interfaces(card))):
        flat = [{"url": one.get("url"), "transport": one.get("protocolBinding")} for one in offered]
        implied += [(("url",), flat[0]["url"]), (("preferredTransport",), flat[0]["transport"])]
        implied += [(("additionalInterfaces",), some) for some in (flat, flat[1:])]
        versions = (offered[0]["protocolVersion"], f"{version_of(offered[0])}.0")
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
    return {k: one.get("list", []) if isinstance(one, dict) else one for k, one in schemes.items()}


def _flattened(scheme: Json) -> list[tuple[str, Json]]:
    """Return the fields of a security scheme as 0.3 writes them."""
    old_names = {new: name for name, new in MOVED_FIELDS["APIKeySecurityScheme"].items()}
    for kind, wrapper in old.SCHEME_OF_TYPE.items():
        if isinstance(fields := child(scheme, wrapper), dict):
            kept = (key for key in fields if key not in old.SCHEME_OF_TYPE.values())
            return [("type", kind), *((old_names.get(key, key), fields[key]) for key in kept)]
    return []


def _comparable(value: Json) -> object:
    """Freeze a value, without the empty `scopes` that 0.3 writes in a flow and 1.0 leaves out."""
    if isinstance(value, dict):
        kept = (key for key in value if (key, value[key]) != ("scopes", {}))
        return {key: _comparable(value[key]) for key in kept}
    return values.frozen(value)
