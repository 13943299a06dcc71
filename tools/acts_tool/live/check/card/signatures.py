"""A card's signatures: their form, and whether they hold (section 8.4)."""

import base64
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json, KeyPath, child
from acts_tool.core.wording import code, listed
from acts_tool.live.check.card.addresses import INSECURE_URL, is_loopback, split_url
from acts_tool.live.check.card.canonical import CanonicalForm, payloads

if TYPE_CHECKING:
    from joserfc.jwk import Key

BAD_SIGNATURE = Rule(
    "bad-signature",
    "error",
    "A signature is malformed, or does not hold.",
    "A client that verifies cards will refuse this one.",
    "",
)
SIGNATURE = Rule(
    "signature",
    "note",
    "Whether a signature was verified.",
    "A well-formed signature proves nothing by itself.",
    "",
)

_HEADER = "signature.protected-header"
_BASE64URL = re.compile(r"(?:[\w-]{4})*(?:[\w-]{2,3})?", re.ASCII)
_MOST_SIGNATURES = 20


def _header(signature: Json) -> dict[str, Json] | None:
    text = child(signature, "protected")
    if isinstance(text, str) and _BASE64URL.fullmatch(text):
        with suppress(ValueError, RecursionError):
            header = json.loads(base64.urlsafe_b64decode(text + "=="))
            return header if isinstance(header, dict) else None
    return None


def check_signature(signature: dict[str, Json], at: KeyPath) -> Iterator[Diagnostic]:
    """What can be told without a key."""
    protected, value = signature.get("protected"), signature.get("signature")
    if isinstance(value, str) and not _BASE64URL.fullmatch(value):
        message = "`signature` is not base64url without padding"
        yield BAD_SIGNATURE.at((*at, "signature"), message, requirement="data.same-model")
    at = (*at, "protected")
    if (header := _header(signature)) is None:
        if isinstance(protected, str) and protected:
            message = "`protected` is not a JSON object in base64url without padding"
            yield BAD_SIGNATURE.at(at, message, requirement=_HEADER)
        return
    if lacks := [k for k in ("alg", "kid") if not (isinstance(header.get(k), str) and header[k])]:
        message = f"the protected header needs {listed(map(code, lacks))}"
        yield BAD_SIGNATURE.at(at, message, requirement=_HEADER)
    if str(header.get("alg")).lower() == "none" and "alg" not in lacks:
        yield BAD_SIGNATURE.at(at, "the algorithm `none` signs nothing", requirement=_HEADER)
    if header.get("typ") != "JOSE":
        message = "the protected header's `typ` should be `JOSE`"
        yield BAD_SIGNATURE.at(at, message, is_warning=True, requirement="signature.typ-jose")
    keys = split_url(str(header.get("jku")))
    if header.get("jku") and not (keys and (keys.scheme == "https" or is_loopback(keys))):
        yield INSECURE_URL.at(at, "the protected header's `jku` is not an https URL")


def load_keys(jwks: Json, name: str) -> "list[Key]":
    """A key set, or one key. RFC 7517 has a reader pass over the keys that it cannot use."""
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
    """One signature that holds is enough: the others may be those of keys that are being retired.

    A key that the card points to with `jku` is never fetched: whoever forged the card chose it.
    """
    at, written = ("signatures",), card.get("signatures")
    signatures = written[:_MOST_SIGNATURES] if isinstance(written, list) else []
    if keys is None:
        if signatures:
            yield SIGNATURE.at(at, "no signature was verified", "give the keys with `--jwks`")
        return
    if not signatures:
        yield BAD_SIGNATURE.at((), "the card has no signature to verify")
        return
    candidates = list(payloads(card))
    signed = [_signed(signature, keys, candidates) for signature in signatures]
    for index, (signature, payload) in enumerate(zip(signatures, signed, strict=True)):
        here, kid = (*at, index), child(_header(signature), "kid")
        key = f"the key {code(kid)}" if isinstance(kid, str) else "any key"
        if payload and payload.departure:
            message = f"the signature holds with {key}, but {payload.departure}"
            yield BAD_SIGNATURE.at(here, message, is_warning=True)
        elif payload:
            yield SIGNATURE.at(here, f"the signature holds with {key}")
        elif _keys_for(signature, keys):
            message = f"the signature does not hold with {key}"
            hint = "the card changed after it was signed, or another key signed it"
            broken = "signature.canonical"
            yield BAD_SIGNATURE.at(here, message, hint, is_warning=any(signed), requirement=broken)
        else:
            rule = SIGNATURE if any(signed) else BAD_SIGNATURE
            yield rule.at(here, f"the key set does not have {key} for this signature")


def _keys_for(signature: Json, keys: "list[Key]") -> "list[Key]":
    header = _header(signature)
    return [key for key in keys if header and key.kid in (None, header.get("kid"))]


def _signed(
    signature: Json, keys: "list[Key]", candidates: list[CanonicalForm]
) -> CanonicalForm | None:
    """The payload that the signature is of, if any."""
    from joserfc import jws
    from joserfc.errors import JoseError

    algorithms = [name for name in jws.JWSRegistry.algorithms if name != "none"]
    registry = jws.JWSRegistry(algorithms=algorithms, strict_check_header=False)
    for payload in candidates:
        encoded = base64.urlsafe_b64encode(payload.content).decode().rstrip("=")
        token = f"{child(signature, 'protected')}.{encoded}.{child(signature, 'signature')}"
        # The defaults suit tokens; a card, or a chain of certificates, is longer.
        registry.max_payload_length = registry.max_header_length = len(token)
        for key in _keys_for(signature, keys):
            with suppress(JoseError, ValueError, TypeError), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                jws.deserialize_compact(token, key, registry=registry)
                return payload
    return None
