"""Verify a card's signatures (section 8.4). Imported on demand, as joserfc is slow to load."""

import base64
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from joserfc import jws
from joserfc.errors import JoseError
from joserfc.jwk import Key, import_key

from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json, KeyPath, child, dict_at, dotted, list_at, show
from acts_tool.core.wording import code, listed
from acts_tool.live.check.card import rules
from acts_tool.live.check.card.canonical import CanonicalForm, canonical_forms
from acts_tool.live.check.card.rules import BAD_SIGNATURE, UNVERIFIED, VERIFIED

_MOST_SIGNATURES = 20
_FEWEST_RSA_BITS = 2048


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
        message = f"`crit` demands {show(header['crit'])}, and A2A has no extension of JWS"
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
            message += f": it does not cover {listed(code(dotted(p)) for p in form.uncovered[:5])}"
            hint = (
                "that was added after signing, or the signer left it out, as the Python SDK does "
                "with all that is empty, such as a requirement without scopes"
            )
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
