"""Check an Agent Card, and say which tests apply to it."""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

from acts_tool.diagnostics import Diagnostic
from acts_tool.edits import apply, remove
from acts_tool.language.legacy import OLD_FIELD, old_field
from acts_tool.language.model import Test
from acts_tool.language.payloads import (
    MISSING_FIELD,
    UNKNOWN_VALUE,
    WRONG_TYPE,
    check_data,
    english,
)
from acts_tool.language.preconditions import bindings_of, unfit_binding, unmet_precondition
from acts_tool.language.vocabulary import FIRST_VERSION, TRANSPORTS
from acts_tool.language.walk import walk_data
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.prose import BINDINGS
from acts_tool.protocol.types import Type
from acts_tool.values import Json, KeyPath, child, lookup
from acts_tool.wording import code, did_you_mean, letters, listed

_SCHEME_OF_TYPE = {
    "apiKey": "apiKeySecurityScheme",
    "http": "httpAuthSecurityScheme",
    "oauth2": "oauth2SecurityScheme",
    "openIdConnect": "openIdConnectSecurityScheme",
    "mutualTLS": "mtlsSecurityScheme",
}


class Applicability(NamedTuple):
    applying: list[Test]
    by_binding: dict[str, int]
    skipped: dict[str, list[Test]]
    """By reason."""


def check_card(card: dict[str, Json]) -> list[Diagnostic]:
    """A field that A2A lacks may be an extension's, so it is only a warning."""
    of = built_in_model().type("AgentCard")
    old = [
        diagnostic for place in walk_data(card, of, ()) for diagnostic in _old_fields(card, *place)
    ]
    # The other fields of an old security scheme move along with its `type`.
    schemes = [diagnostic.path[:-1] for diagnostic in old if diagnostic.path[-1] == "type"]
    current = _without_templates(card)
    for diagnostic in old:
        current = apply(current, remove(diagnostic.path))
    diagnostics = [f for f in check_data(current, of) if f.path[:2] not in schemes]
    return [
        *old,
        *diagnostics,
        *(f for place in walk_data(card, of, ()) for f in _meaning(card, *place)),
    ]


def _old_fields(card: Json, at: KeyPath, value: Json, of: Type) -> Iterator[Diagnostic]:
    keys = [key for key in value if not of.member(key)] if isinstance(value, dict) else []
    hints = {
        key: diagnostic.help for key in keys if (diagnostic := old_field(card, (*at, key), key, of))
    }
    if of.name == "SecurityScheme" and "type" in hints:
        if wrapper := _SCHEME_OF_TYPE.get(str(value["type"])):
            hints["type"] = f"remove it, and put the other fields under {code(wrapper)}"
        hints |= {"in": "write it as `location`"} if "in" in keys else {}
    for key, hint in hints.items():
        yield Diagnostic(OLD_FIELD, (*at, key), f"{code(key)} is a field of A2A 0.3", hint, True)


def _without_templates(value: Json) -> Json:
    """In a card, `{{x}}` is text like any other."""
    if isinstance(value, dict):
        return {key: _without_templates(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_templates, value))
    return value.replace("{{", "{ {") if isinstance(value, str) else value


def _meaning(card: Json, at: KeyPath, value: Json, of: Type) -> Iterator[Diagnostic]:
    """What has the right type and still cannot work."""
    if value is None and at and isinstance(at[-1], int):
        yield Diagnostic(WRONG_TYPE, at, f"an entry must be {english(of)}, but is null")
    if not isinstance(value, dict):
        return
    for name in of.required:
        if value.get(name) == []:
            message = f"{code(name)} is empty; a required list needs an entry (section 5.7)"
            yield Diagnostic(
                MISSING_FIELD, (*at, name), message, is_warning=name != "supportedInterfaces"
            )
    if of.name == "AgentInterface":
        yield from _interface(value, at)
    if of.name == "SecurityRequirement" and isinstance(value.get("schemes"), dict):
        for name in value["schemes"]:
            if not isinstance(lookup(card, ("securitySchemes", name)), dict):
                message = f"`securitySchemes` does not define {code(name)}"
                yield Diagnostic(UNKNOWN_VALUE, (*at, "schemes", name), message, on_key=True)


def _interface(interface: dict[str, Json], at: KeyPath) -> Iterator[Diagnostic]:
    binding, url = interface.get("protocolBinding"), interface.get("url")
    spellings = {letters(name): known for key, known in BINDINGS.items() for name in (key, known)}
    if isinstance(binding, str) and binding not in BINDINGS.values() and ":" not in binding:
        meant = spellings.get(letters(binding))
        hint = did_you_mean(meant, "a custom binding should be a URI")
        message = f"{code(binding)} is not {listed(map(code, BINDINGS.values()), 'or')}"
        yield Diagnostic(
            UNKNOWN_VALUE, (*at, "protocolBinding"), message, hint, is_warning=not meant
        )
    if binding in (BINDINGS["jsonrpc"], BINDINGS["rest"]) and isinstance(url, str):
        try:
            is_absolute = urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname
        except ValueError:
            is_absolute = False
        if not is_absolute:
            yield Diagnostic(WRONG_TYPE, (*at, "url"), "`url` is not an absolute http or https URL")
    version = child(interface, "protocolVersion")
    if isinstance(version, str) and [n.isdigit() for n in version.split(".")] != [True, True]:
        message = f"{code(version)} is not Major.Minor, such as `1.0` (section 3.6)"
        yield Diagnostic(UNKNOWN_VALUE, (*at, "protocolVersion"), message, is_warning=True)


def applicability(card: Json, tests: list[Test]) -> Applicability:
    """A test applies if it would run, at A2A 1.0, on a binding that the card offers."""
    offered = bindings_of(card)
    found = Applicability([], dict.fromkeys(offered, 0), {})
    for test in tests:
        wanted = test.data.get("transport", TRANSPORTS)
        unfit = {name: unfit_binding(test, name) for name in offered if name in wanted}
        if not test.runs_at(FIRST_VERSION):
            reason: str | None = f"is not for A2A {FIRST_VERSION}"
        elif not unfit:
            names = listed((BINDINGS[name] for name in wanted), "or")
            reason = f"needs an A2A {FIRST_VERSION} interface for {names}"
        else:
            is_unfit = all(unfit.values())
            reason = unmet_precondition(test, card) or (
                next(iter(unfit.values())) if is_unfit else None
            )
        if reason:
            found.skipped.setdefault(reason, []).append(test)
            continue
        found.applying.append(test)
        for name, why in unfit.items():
            found.by_binding[name] += why is None
    return found
