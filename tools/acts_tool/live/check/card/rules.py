"""All that is checked of a card: its shape, and then what is well typed and still cannot work."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import replace

from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.types import Type
from acts_tool.core.values import MISSING, Json, KeyPath, child, dotted, frozen
from acts_tool.core.wording import code, did_you_mean
from acts_tool.language.legacy import OLD_FIELD
from acts_tool.live.check.a2ui.declaration import check_declaration
from acts_tool.live.check.card.addresses import UNREACHABLE, check_link, is_uri
from acts_tool.live.check.card.interfaces import check_interface
from acts_tool.live.check.card.old import OLD_MODES, SCHEME_OF_TYPE, is_unwrapped
from acts_tool.live.check.card.security import (
    check_extended_card,
    check_requirement,
    check_security,
)
from acts_tool.live.check.card.signatures import check_signature
from acts_tool.protocol.cards import declared_interfaces, is_old_interface
from acts_tool.protocol.mismatches import MISSING_FIELD, UNKNOWN_VALUE, WRONG_TYPE
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.shape import check_shape
from acts_tool.protocol.walk import walk_data

DUPLICATE_ENTRY = Rule(
    "duplicate-entry",
    "error",
    "A list has the same entry, or the same id, twice.",
    "A client cannot tell which one is meant.",
    "",
)
_KEPT_FIELD = OLD_FIELD._replace(severity="note")

_NAME = r"[\w!#$&^.+-]+"
_MEDIA_TYPE = re.compile(rf"(\*/\*|{_NAME}/(\*|{_NAME}))\s*(;.*)?", re.ASCII)
_IDENTITY = {"AgentSkill": "id", "AgentExtension": "uri"}
_ONLY_FOR_PEOPLE = ("description", "organization")


def check_card(card: dict[str, Json], served_from: str | None = None) -> list[Diagnostic]:
    """`served_from` is the card's URL, if it was fetched."""
    of = built_in_model().type("AgentCard")
    places = walk_data(card, of, ())
    found: list[Diagnostic] = []
    explained: set[KeyPath] = set()
    for at, value, value_type in places:
        for diagnostic, paths in _old_security(value, value_type, at):
            found.append(diagnostic)
            explained.update(paths)
    found += check_shape(card, of, explained)
    if any(map(is_old_interface, declared_interfaces(card))):
        found = [_as_kept(card, diagnostic) for diagnostic in found]
    for at, value, value_type in places:
        if isinstance(value, dict):
            found += _empty_fields(value, value_type, at)
            found += _object(card, value, value_type, at, served_from)
        elif isinstance(value, list) and "array" in value_type.kinds:
            found += _entries(value, value_type.element, at)
    return found


def _old_security(value: Json, of: Type, at: KeyPath) -> Iterator[tuple[Diagnostic, list[KeyPath]]]:
    """Forms of 0.3 that span several fields, with the paths that each accounts for."""
    if of.name == "SecurityRequirement" and is_unwrapped(value) and "schemes" not in value:
        message = "this requirement has the form of A2A 0.3, so a 1.0 client sees an empty one"
        hint = 'write it as {"schemes": {"NAME": {"list": [SCOPES]}}}'
        diagnostic = WRONG_TYPE.at(at, message, hint, requirement="card.security-requirement-shape")
        yield diagnostic, [(*at, key) for key in value]
    if of.name == "SecurityScheme" and child(value, "type") is not MISSING:
        is_wrapped = not value.keys().isdisjoint(of.fields)
        wrapper = SCHEME_OF_TYPE.get(str(value["type"]))
        home = code(wrapper) if wrapper else "a key such as `httpAuthSecurityScheme`"
        hints = {"type": f"remove it, and put the other fields under {home}"}
        hints |= {"in": "write it as `location`"} if "in" in value else {}
        paths = [(*at, key) for key in value if key not in of.fields] if is_wrapped else [at]
        for key, hint in hints.items():
            message = f"{code(key)} is a field of A2A 0.3"
            broken = None if is_wrapped else "data.same-model"
            yield OLD_FIELD.at((*at, key), message, hint, on_key=True, requirement=broken), paths


def _as_kept(card: dict[str, Json], found: Diagnostic) -> Diagnostic:
    """An old field serves the old interface's clients, unless it hides something from new ones."""
    if found.rule is not OLD_FIELD or found.requirement:
        return found
    if found.path == ("security",) and card["security"] and not card.get("securityRequirements"):
        return replace(found, help="1.0 clients need `securityRequirements` too", is_warning=True)
    message = f"{found.message}, kept for the clients of that interface"
    return replace(found, rule=_KEPT_FIELD, message=message, help="")


def _empty_fields(value: dict[str, Json], of: Type, at: KeyPath) -> Iterator[Diagnostic]:
    """Section 5.7 forbids these and the example of 8.4.1 has two, so the harmless only warn."""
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


def _object(
    card: Json, value: dict[str, Json], of: Type, at: KeyPath, served_from: str | None
) -> Iterator[Diagnostic]:
    match of.name:
        case "AgentCard":
            yield from check_link(value.get("documentationUrl"), ("documentationUrl",))
            yield from check_link(value.get("iconUrl"), ("iconUrl",))
            yield from check_extended_card(value)
        case "AgentProvider":
            yield from check_link(value.get("url"), (*at, "url"))
        case "AgentInterface":
            yield from check_interface(value, at, served_from)
        case "AgentExtension":
            yield from _extension(value, at)
            yield from check_declaration(value, at)
        case "SecurityRequirement":
            yield from check_requirement(card, value, at)
        case "AgentCardSignature":
            yield from check_signature(value, at)
        case _ if at[0] == "securitySchemes":
            yield from check_security(value, of, at, served_from)


def _extension(extension: dict[str, Json], at: KeyPath) -> Iterator[Diagnostic]:
    uri, is_optional = extension.get("uri"), extension.get("required") is not True
    if uri in (None, ""):
        message = "an extension without a `uri` cannot be activated"
        yield UNREACHABLE.at(at, message, is_warning=is_optional)
    elif isinstance(uri, str) and "," in uri:
        message = "a client cannot ask for this extension: commas part the URIs in its header"
        yield UNREACHABLE.at((*at, "uri"), message, is_warning=is_optional)
    elif isinstance(uri, str) and not is_uri(uri):
        yield WRONG_TYPE.at((*at, "uri"), f"{code(uri)} is not a URI", is_warning=True)


def _entries(entries: list[Json], of: Type, at: KeyPath) -> Iterator[Diagnostic]:
    first: dict[Hashable, int] = {}
    key = _IDENTITY.get(of.name)
    for index, entry in enumerate(entries):
        here = (*at, index)
        if isinstance(entry, str) and not entry.strip() and "string" in of.kinds:
            yield MISSING_FIELD.at(here, "this entry is empty", is_warning=True)
            continue
        if isinstance(entry, str) and str(at[-1]).endswith("Modes"):
            yield from _mode(entry, here)
        identity = child(entry, key) if key else entry
        if identity in (MISSING, None, "") or first.setdefault(frozen(identity), index) == index:
            continue
        earlier = code(dotted((at[-1], first[frozen(identity)])))
        if key:
            is_skill = of.name == "AgentSkill"
            yield DUPLICATE_ENTRY.at(
                (*here, key),
                f"{code(identity)} is also the {code(key)} of {earlier}",
                is_warning=not is_skill,
                requirement="card.skill-id-unique" if is_skill else None,
            )
        else:
            yield DUPLICATE_ENTRY.at(here, f"this entry repeats {earlier}", is_warning=True)


def _mode(mode: str, at: KeyPath) -> Iterator[Diagnostic]:
    if not _MEDIA_TYPE.fullmatch(mode):
        hint = did_you_mean(OLD_MODES.get(mode), "write one such as `text/plain`")
        message, broken = f"{code(mode)} is not a media type", "card.modes-are-media-types"
        yield UNKNOWN_VALUE.at(at, message, hint, is_warning=True, requirement=broken)
