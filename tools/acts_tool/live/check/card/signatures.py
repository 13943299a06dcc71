"""Check the form of a card's signatures, and verify them (section 8.4)."""

import base64
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json, KeyPath, child, dotted, show
from acts_tool.core.wording import code, listed
from acts_tool.live.check.card.addresses import INSECURE_URL, is_loopback, split_url
from acts_tool.live.check.card.canonical import CanonicalForm, canonical_forms

if TYPE_CHECKING:
    from joserfc.jwk import Key

BAD_SIGNATURE = Rule("bad-signature", "error", "A signature is malformed, or does not hold.")
UNVERIFIED = Rule("signature", "note", "A signature was not verified, so it proves nothing.")
VERIFIED = Rule("signature", "note", "A signature holds.")

_HEADER = "signature.protected-header"
_BASE64URL = re.compile(r"(?:[\w-]{4})*(?:[\w-]{2,3})?", re.ASCII)
_MOST_SIGNATURES = 20
_FEWEST_RSA_BITS = 2048


def _header(signature: Json) -> dict[str, Json] | None:
    """Decode the protected header. Return None unless it is a JSON object with distinct names."""

    def distinct(pairs: list[tuple[str, Json]]) -> Json:
        return dict(pairs) if len(dict(pairs)) == len(pairs) else None

    text = child(signature, "protected")
    if isinstance(text, str) and _BASE64URL.fullmatch(text):
        with suppress(ValueError, RecursionError):
            content = base64.urlsafe_b64decode(text + "==").decode()
            header = json.loads(content, object_pairs_hook=distinct)
            return header if isinstance(header, dict) else None
    return None


def check_signature(signature: dict[str, Json], at: KeyPath) -> Iterator[Diagnostic]:
    """Report the faults of a signature that show without a key."""
    protected, value = signature.get("protected"), signature.get("signature")
    if isinstance(value, str) and not _BASE64URL.fullmatch(value):
        message = "`signature` is not base64url without padding"
        yield BAD_SIGNATURE.at((*at, "signature"), message, requirement="data.same-model")
    at = (*at, "protected")
    if (header := _header(signature)) is None:
        if isinstance(protected, str) and protected:
            message = "`protected` is not a JSON object with distinct keys, in unpadded base64url"
            yield BAD_SIGNATURE.at(at, message, requirement=_HEADER)
        return
    for message in _header_faults(header, signature.get("header")):
        yield BAD_SIGNATURE.at(at, message, requirement=_HEADER)
    if header.get("typ") != "JOSE":
        message = "the protected header's `typ` should be `JOSE`"
        yield BAD_SIGNATURE.at(at, message, is_warning=True, requirement="signature.typ-jose")
    keys = split_url(str(header.get("jku")))
    if header.get("jku") and not (keys and (keys.scheme == "https" or is_loopback(keys))):
        yield INSECURE_URL.at(at, "the protected header's `jku` is not an https URL")


def _header_faults(header: dict[str, Json], unprotected: Json) -> Iterator[str]:
    """Yield what A2A or RFC 7515 forbids in a signature's two headers."""
    unprotected = unprotected if isinstance(unprotected, dict) else {}
    if lacks := [k for k in ("alg", "kid") if not (isinstance(header.get(k), str) and header[k])]:
        yield f"the protected header needs {listed(map(code, lacks))}"
    if str(header.get("alg")).lower() == "none" and "alg" not in lacks:
        yield "the `alg` `none` signs nothing"
    if shared := sorted(header.keys() & unprotected.keys()):
        yield f"both headers have {listed(map(code, shared))} (RFC 7515, section 7.2.1)"
    if "crit" in unprotected:
        yield "`crit` must be in the protected header (RFC 7515, section 4.1.11)"
    if "crit" in header and not (isinstance(header["crit"], list) and header["crit"]):
        yield "`crit` must be a list of one name or more (RFC 7515, section 4.1.11)"


def load_keys(jwks: Json, name: str) -> "list[Key]":
    """Import a key set or one key, and pass over the keys that are unusable (RFC 7517)."""
    from joserfc.errors import JoseError
    from joserfc.jwk import import_key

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


def verify(card: dict[str, Json], keys: "list[Key] | None") -> Iterator[Diagnostic]:
    """Verify the signatures. One that holds is enough, since other keys may be retired ones.

    A key that the card points to with `jku` is never fetched: whoever forged the card chose it.
    """
    at, written = ("signatures",), card.get("signatures")
    signatures = written[:_MOST_SIGNATURES] if isinstance(written, list) else []
    if keys is None:
        if signatures:
            yield UNVERIFIED.at(at, "no signature was verified", "give the keys with `--jwks`")
        return
    if not signatures:
        yield BAD_SIGNATURE.at((), "the card has no signature to verify")
        return
    forms = canonical_forms(card)
    found = [_verify_one(one, (*at, n), keys, forms) for n, one in enumerate(signatures)]
    one_holds = any(diagnostic.severity != "error" for diagnostic in found)
    for signature, diagnostic in zip(signatures, found, strict=True):
        if one_holds and diagnostic.severity == "error":
            is_for_us = bool(_keys_for(signature, keys))
            rule = BAD_SIGNATURE if is_for_us else UNVERIFIED
            diagnostic = replace(diagnostic, rule=rule, is_warning=is_for_us)
        yield diagnostic


def _verify_one(
    signature: Json, at: KeyPath, keys: "list[Key]", forms: list[CanonicalForm]
) -> Diagnostic:
    """Return an error with the cause unless the signature holds."""
    header = _header(signature)
    if header is None:
        return BAD_SIGNATURE.at(at, "the signature is refused: its header cannot be read")
    if fault := next(_header_faults(header, signature.get("header")), None):
        return BAD_SIGNATURE.at(at, f"the signature is refused: {fault}")
    named = f"the key {code(header['kid'])}"
    if "crit" in header:
        message = f"`crit` demands {show(header['crit'])}, and A2A has no extension of JWS"
        return BAD_SIGNATURE.at(at, f"the signature is refused: {message}")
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


def _keys_for(signature: Json, keys: "list[Key]") -> "list[Key]":
    header = _header(signature)
    return [key for key in keys if header and key.kid in (None, header.get("kid"))]


def _why_unfit(key: Any, name: str) -> str | None:
    """Return why RFC 7517 or RFC 7518 forbids this key for the algorithm, or None."""
    from joserfc.errors import JoseError
    from joserfc.jws import JWSRegistry

    if not (algorithm := JWSRegistry.algorithms.get(name)):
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


def _signs(signature: Json, form: CanonicalForm, key: "Key") -> bool:
    """Tell whether the signature is that of this form of the card, by this key."""
    from joserfc import jws
    from joserfc.errors import JoseError

    encoded = base64.urlsafe_b64encode(form.content).decode().rstrip("=")
    token = f"{signature['protected']}.{encoded}.{signature.get('signature')}"
    registry = jws.JWSRegistry(algorithms=jws.JWSRegistry.algorithms, strict_check_header=False)
    # The default limits suit tokens; a card, or a chain of certificates, is longer.
    registry.max_payload_length = registry.max_header_length = len(token)
    with suppress(JoseError, ValueError, TypeError), warnings.catch_warnings(action="ignore"):
        jws.deserialize_compact(token, key, registry=registry)
        return True
    return False
