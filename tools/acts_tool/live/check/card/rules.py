"""Check a card: its types, and then what is well typed and still cannot work."""

import base64
import json
import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

from acts_tool.core import values
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.type_rules import MISSING_FIELD, OLD_FIELD, UNKNOWN_VALUE, WRONG_TYPE
from acts_tool.core.types import Type
from acts_tool.core.values import MISSING, Json, KeyPath, child, dict_at, list_at, lookup, text_at
from acts_tool.core.wording import code, did_you_mean, listed, suggestion
from acts_tool.live.check.a2ui import check_declaration
from acts_tool.live.check.card import addresses, old
from acts_tool.protocol import v0_3
from acts_tool.protocol.cards import declared_interfaces, entries_at, is_old_interface, version_of
from acts_tool.protocol.mismatches import check_shape
from acts_tool.protocol.walk import walk_data

DUPLICATE_ENTRY = Rule.error("duplicate-entry", "A list has an entry or an id twice.")
DEPRECATED = Rule.warning("deprecated", "A2A still has this, and advises against it.")
BAD_SIGNATURE = Rule.error("bad-signature", "A signature is malformed, or does not hold.")
UNVERIFIED = Rule.note("signature", "A signature was not verified, so it proves nothing.")
VERIFIED = Rule.note("signature", "A signature holds.")
_KEPT_FIELD = OLD_FIELD._replace(severity="note")

_NAME = r"[\w!#$&^.+-]+"
_MEDIA_TYPE = re.compile(rf"(\*/\*|{_NAME}/(\*|{_NAME}))\s*(;.*)?", re.ASCII)
_IDENTITY = {"AgentSkill": "id", "AgentExtension": "uri"}
_ONLY_FOR_PEOPLE = ("description", "organization")
_MODEL = "data.same-model"
_LOCATIONS = ("header", "query", "cookie")
_HTTP_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_TOKEN_FORMATS = ("jwt", "token", "oauth2", "apikey", "http", "https")
"""What people write for an HTTP scheme, though no Authorization header usually starts so."""
_DEPRECATED_FLOWS = {"implicit": "authorizationUrl", "password": "tokenUrl"}
"""Each deprecated flow with the URL that it needs, which the proto does not mark as required."""
_HEADER = "signature.protected-header"
_BASE64URL = re.compile(r"(?:[\w-]{4})*(?:[\w-]{2,3})?", re.ASCII)

Verifier: TypeAlias = Callable[[dict[str, Json]], Iterator[Diagnostic]]
"""Says of each signature of a card whether it holds."""


def check_card(card: dict[str, Json], card_url: str = "") -> list[Diagnostic]:
    """Hold a card to the version that it declares. `card_url` is given if it was fetched."""
    if old.card_version(card) == v0_3.VERSION:
        return list(_check_old_card(card, card_url))
    found = _check_types(card)
    if any(map(is_old_interface, declared_interfaces(card))):
        found = [_soften_old_field(card, diagnostic) for diagnostic in found]
    return [*found, *_check_values(card, card_url)]


def _check_types(card: dict[str, Json]) -> list[Diagnostic]:
    of = old.card_type(card)
    found = [pair for place in walk_data(card, of, ()) for pair in _old_security(*place)]
    explained = {path for _, paths in found for path in paths}
    return [*(diagnostic for diagnostic, _ in found), *check_shape(card, of, explained)]


def _check_values(card: dict[str, Json], card_url: str) -> Iterator[Diagnostic]:
    """Report what is well typed and still cannot work."""
    for at, value, of in walk_data(card, old.card_type(card), ()):
        if isinstance(value, dict):
            yield from _empty_fields(value, of, at)
            yield from _check_object(card, value, of, at, card_url)
        elif isinstance(value, list) and "array" in of.kinds:
            yield from _check_entries(value, of.element, at)


def _check_old_card(card: dict[str, Json], card_url: str) -> Iterator[Diagnostic]:
    """Hold a card to 0.3's types, check its values in 1.0's form, and note what 1.0 renames."""
    typed = list(v0_3.check_types(card, v0_3.model().type("AgentCard")))
    yield from typed
    if version_of(card) == v0_3.VERSION and not card.get("preferredTransport"):
        message = "`preferredTransport` is missing, so clients assume `JSONRPC`"
        yield MISSING_FIELD.at((), message, is_warning=True, requirement="v0-3.preferred-transport")
    new = old.Migration(card).card | {"signatures": card.get("signatures")}
    for found in _check_values(new, card_url):
        path = _old_path(card, new, found.path)
        broken = v0_3.requirements().get(found.requirement or "")
        is_excused = found.requirement and not broken and found.rule is not BAD_SIGNATURE
        if all(path != other.path for other in typed):
            message = re.sub(r" \(section [\d.]+\)", "", found.message)  # those are 1.0's
            requirement = broken.id if broken else None
            found = replace(found, path=path, message=message, requirement=requirement)
            yield replace(found, is_warning=True) if is_excused else found
    for found in _check_types(card):
        if found.rule is OLD_FIELD:
            yield replace(found, rule=_KEPT_FIELD, help=f"for 1.0, {found.help}", requirement=None)


def _old_path(card: dict[str, Json], new: dict[str, Json], path: KeyPath) -> KeyPath:
    """Return the place in a card of 0.3 that a path in its migrated form comes from."""
    if path[0] == "supportedInterfaces" and path[1:]:
        url, key = lookup(new, (*path[:2], "url")), path[-1]
        others = [child(one, "url") for one in entries_at(card, "additionalInterfaces")]
        if path[1] == 0 or url not in others:
            return ("preferredTransport" if key == "protocolBinding" else "url",)
        path = ("additionalInterfaces", others.index(url), "transport" if key != "url" else key)
    names = {"securityRequirements": "security", "location": "in"}
    found: KeyPath = ()
    for key in (names.get(str(key), key) for key in path):
        if lookup(card, (*found, key)) is not MISSING:  # which passes over 1.0's wrappers
            found = (*found, key)
    return found


def _old_security(at: KeyPath, value: Json, of: Type) -> Iterator[tuple[Diagnostic, list[KeyPath]]]:
    """Report 0.3's forms of security, each with the paths that it explains."""
    if of.name == "SecurityRequirement" and old.is_unwrapped(value) and "schemes" not in value:
        message = "this requirement has the form of A2A 0.3, so a 1.0 client sees an empty one"
        hint = 'write it as {"schemes": {"NAME": {"list": [SCOPES]}}}'
        diagnostic = WRONG_TYPE.at(at, message, hint, requirement="card.security-requirement-shape")
        yield diagnostic, [(*at, key) for key in value]
    if of.name == "SecurityScheme" and child(value, "type") is not MISSING:
        is_wrapped = not value.keys().isdisjoint(of.fields)
        wrapper = old.SCHEME_OF_TYPE.get(str(value["type"]))
        home = code(wrapper) if wrapper else "a key such as `httpAuthSecurityScheme`"
        hints = {"type": f"remove it, and put the other fields under {home}"}
        hints |= {"in": "write it as `location`"} if "in" in value else {}
        paths = [(*at, key) for key in value if key not in of.fields] if is_wrapped else [at]
        for key, hint in hints.items():
            message = f"{code(key)} is a field of A2A 0.3"
            broken = None if is_wrapped else _MODEL
            yield OLD_FIELD.at((*at, key), message, hint, on_key=True, requirement=broken), paths


def _soften_old_field(card: dict[str, Json], found: Diagnostic) -> Diagnostic:
    """Make a 0.3 field a note, as old clients read it, unless it hides something from new ones."""
    if found.rule is not OLD_FIELD or found.requirement:
        return found
    if found.path == ("security",) and card["security"] and not card.get("securityRequirements"):
        return replace(found, help="1.0 clients need `securityRequirements` too", is_warning=True)
    message = f"{found.message}, kept for the clients of that interface"
    return replace(found, rule=_KEPT_FIELD, message=message, help="")


def _empty_fields(value: dict[str, Json], of: Type, at: KeyPath) -> Iterator[Diagnostic]:
    """Report empty required fields. Harmless ones only warn, since the example of 8.4.1 has two."""
    for name in of.required:
        item = value.get(name)
        if item == [] and "array" in of.fields[name].kinds:
            message = f"{code(name)} is empty; a required list needs an entry (section 5.7)"
            is_warning, broken = name != "supportedInterfaces", "data.required-arrays-filled"
        elif isinstance(item, str) and not item.strip() and (name, item) != ("id", ""):
            message = f"{code(name)} is empty; a required field must be set (section 5.7)"
            is_warning = name in _ONLY_FOR_PEOPLE or of.name == "AgentProvider"
            broken = "data.required-present"
        else:
            continue
        yield MISSING_FIELD.at((*at, name), message, is_warning=is_warning, requirement=broken)


def _check_object(
    card: Json, value: dict[str, Json], of: Type, at: KeyPath, card_url: str
) -> Iterator[Diagnostic]:
    match of.name:
        case "AgentCard":
            yield from addresses.check_links(value, at, "documentationUrl", "iconUrl")
            yield from _check_extended_card(value)
        case "AgentProvider":
            yield from addresses.check_links(value, at, "url")
        case "AgentInterface":
            yield from addresses.check_interface(value, at, card_url)
        case "AgentExtension":
            yield from _check_extension(value, at)
            yield from check_declaration(value, at)
        case "SecurityRequirement":
            yield from _check_requirement(card, value, at)
        case "AgentCardSignature":
            yield from _check_signature(value, at)
        case "APIKeySecurityScheme":
            yield from _check_api_key(value, at)
        case "HTTPAuthSecurityScheme":
            yield from _check_http_scheme(text_at(value, "scheme"), (*at, "scheme"))
        case "OAuthFlows":
            yield from _check_flows(value, at)
        case _ if at[0] == "securitySchemes":
            for key in of.fields:
                if key.endswith("Url") and (url := text_at(value, key)):
                    yield from addresses.check_endpoint(url, (*at, key), card_url, _MODEL)


def _check_extension(extension: dict[str, Json], at: KeyPath) -> Iterator[Diagnostic]:
    uri, is_optional = extension.get("uri"), extension.get("required") is not True
    if uri in (None, ""):
        message = "an extension without a `uri` cannot be activated"
        yield addresses.UNREACHABLE.at(at, message, is_warning=is_optional)
    elif isinstance(uri, str) and "," in uri:
        message = "a client cannot ask for this extension: commas separate the URIs in its header"
        yield addresses.UNREACHABLE.at((*at, "uri"), message, is_warning=is_optional)
    elif isinstance(uri, str) and not addresses.is_uri(uri):
        yield WRONG_TYPE.at((*at, "uri"), f"{code(uri)} is not a URI", is_warning=True)


def _check_entries(entries: list[Json], of: Type, at: KeyPath) -> Iterator[Diagnostic]:
    first: dict[Hashable, int] = {}
    key = _IDENTITY.get(of.name)
    for index, entry in enumerate(entries):
        here = (*at, index)
        if isinstance(entry, str) and not entry.strip() and "string" in of.kinds:
            yield MISSING_FIELD.at(here, "this entry is empty", is_warning=True)
            continue
        if isinstance(entry, str) and str(at[-1]).endswith("Modes"):
            yield from _check_mode(entry, here)
        identity = child(entry, key) if key else entry
        first_index = first.setdefault(values.frozen(identity), index)
        if identity in (MISSING, None, "") or first_index == index:
            continue
        earlier = code(f"{at[-1]}[{first_index}]")
        if not key:
            yield DUPLICATE_ENTRY.at(here, f"this entry repeats {earlier}", is_warning=True)
            continue
        message = f"{code(identity)} is also the {code(key)} of {earlier}"
        broken = "card.skill-id-unique" if of.name == "AgentSkill" else None
        yield DUPLICATE_ENTRY.at((*here, key), message, is_warning=not broken, requirement=broken)


def _check_mode(mode: str, at: KeyPath) -> Iterator[Diagnostic]:
    if not _MEDIA_TYPE.fullmatch(mode):
        hint = did_you_mean(old.OLD_MODES.get(mode), "write one such as `text/plain`")
        message, broken = f"{code(mode)} is not a media type", "card.modes-are-media-types"
        yield UNKNOWN_VALUE.at(at, message, hint, is_warning=True, requirement=broken)


def _check_api_key(scheme: dict[str, Json], at: KeyPath) -> Iterator[Diagnostic]:
    location, name = text_at(scheme, "location"), text_at(scheme, "name")
    if location and location not in _LOCATIONS:
        message = f"an API key cannot be sent in {code(location)}"
        hint = suggestion(location, _LOCATIONS)
        yield UNKNOWN_VALUE.at((*at, "location"), message, hint, requirement=_MODEL)
    if location in ("header", "cookie") and name and not _HTTP_TOKEN.fullmatch(name):
        message = f"{code(name)} cannot be the name of a {location}"
        yield UNKNOWN_VALUE.at((*at, "name"), message, requirement=_MODEL)


def _check_http_scheme(name: str, at: KeyPath) -> Iterator[Diagnostic]:
    is_token = bool(_HTTP_TOKEN.fullmatch(name))
    if (name and not is_token) or name.lower() in _TOKEN_FORMATS:
        message = f"{code(name)} is not an HTTP authentication scheme"
        hint = "write the first word of the Authorization header, such as `Bearer`"
        requirement = None if is_token else _MODEL
        yield UNKNOWN_VALUE.at(at, message, hint, is_warning=is_token, requirement=requirement)


def _check_flows(flows: dict[str, Json], at: KeyPath) -> Iterator[Diagnostic]:
    for name, url in _DEPRECATED_FLOWS.items():
        if not isinstance(flows.get(name), dict):
            continue
        hint = "use `authorizationCode` with PKCE"
        yield DEPRECATED.at((*at, name), f"the {name} flow is deprecated", hint, on_key=True)
        if not flows[name].get(url):
            message = f"the {name} flow needs {code(url)}"
            yield MISSING_FIELD.at((*at, name), message, on_key=True, requirement=_MODEL)


def _check_requirement(card: Json, requirement: Json, at: KeyPath) -> Iterator[Diagnostic]:
    """Check that a security requirement names only schemes and scopes that the card defines."""
    for name, needed in dict_at(requirement, "schemes").items():
        scheme, here = lookup(card, ("securitySchemes", name)), (*at, "schemes", name)
        if not isinstance(scheme, dict):
            message = f"`securitySchemes` does not define {code(name)}"
            broken = "card.security-requirement-shape"
            yield UNKNOWN_VALUE.at(here, message, on_key=True, requirement=broken)
            continue
        flows = dict_at(scheme, "oauth2SecurityScheme", "flows").values()
        offered = [flow["scopes"] for flow in flows if isinstance(child(flow, "scopes"), dict)]
        for index, scope in enumerate(list_at(needed, "list") if offered else ()):
            if isinstance(scope, str) and not any(scope in scopes for scopes in offered):
                message = f"the flow of {code(name)} offers no scope {code(scope)}"
                yield UNKNOWN_VALUE.at((*here, "list", index), message, is_warning=True)


def _check_extended_card(card: dict[str, Json]) -> Iterator[Diagnostic]:
    at = ("capabilities", "extendedAgentCard")
    if lookup(card, at) is True and not card.get("securitySchemes"):
        message = "the extended card needs authentication by a declared scheme, and there is none"
        requirement = "extended-card.declared-schemes"
        yield addresses.UNREACHABLE.at(at, message, is_warning=True, requirement=requirement)


def protected_header(signature: Json) -> dict[str, Json] | None:
    """Decode the protected header. Return None unless it is a JSON object with distinct names."""

    def distinct(pairs: list[tuple[str, Json]]) -> Json:
        return dict(pairs) if len(dict(pairs)) == len(pairs) else None

    if _BASE64URL.fullmatch(text := text_at(signature, "protected")):
        with suppress(ValueError, RecursionError):
            content = base64.urlsafe_b64decode(text + "==").decode()
            header = json.loads(content, object_pairs_hook=distinct)
            return header if isinstance(header, dict) else None
    return None


def _check_signature(signature: dict[str, Json], at: KeyPath) -> Iterator[Diagnostic]:
    """Report the faults of a signature that show without a key."""
    if not _BASE64URL.fullmatch(text_at(signature, "signature")):
        message = "`signature` is not base64url without padding"
        yield BAD_SIGNATURE.at((*at, "signature"), message, requirement="data.same-model")
    at = (*at, "protected")
    if (header := protected_header(signature)) is None:
        if text_at(signature, "protected"):
            message = "`protected` is not a JSON object with distinct keys, in unpadded base64url"
            yield BAD_SIGNATURE.at(at, message, requirement=_HEADER)
        return
    for message in header_faults(header, dict_at(signature, "header")):
        yield BAD_SIGNATURE.at(at, message, requirement=_HEADER)
    if header.get("typ") != "JOSE":
        message = "the protected header's `typ` should be `JOSE`"
        yield BAD_SIGNATURE.at(at, message, is_warning=True, requirement="signature.typ-jose")
    keys = addresses.split_url(str(header.get("jku")))
    if header.get("jku") and not (keys and (keys.scheme == "https" or addresses.is_loopback(keys))):
        yield addresses.INSECURE_URL.at(at, "the protected header's `jku` is not an https URL")


def header_faults(header: dict[str, Json], unprotected: dict[str, Json]) -> Iterator[str]:
    """Yield what A2A or RFC 7515 forbids in a signature's two headers."""
    if lacks := [key for key in ("alg", "kid") if not text_at(header, key)]:
        yield f"the protected header needs {listed(map(code, lacks))}"
    if str(header.get("alg")).lower() == "none" and "alg" not in lacks:
        yield "the `alg` `none` signs nothing"
    if shared := sorted(header.keys() & unprotected.keys()):
        yield f"both headers have {listed(map(code, shared))} (RFC 7515, section 7.2.1)"
    if "crit" in unprotected:
        yield "`crit` must be in the protected header (RFC 7515, section 4.1.11)"
    if "crit" in header and not list_at(header, "crit"):
        yield "`crit` must be a list of one name or more (RFC 7515, section 4.1.11)"


def note_unverified(card: dict[str, Json]) -> Iterator[Diagnostic]:
    """The `Verifier` for a user who gives no keys."""
    if list_at(card, "signatures"):
        hint = "give the keys with `--jwks`"
        yield UNVERIFIED.at(("signatures",), "no signature was verified", hint)
