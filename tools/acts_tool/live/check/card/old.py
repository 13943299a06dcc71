"""Cards of A2A 0.1, 0.2 and 0.3: tell them from later ones, and rewrite them in 1.0's form."""

import json
import math
from contextlib import suppress
from itertools import product

from acts_tool.core.types import ANY, STRUCT, Type
from acts_tool.core.values import Json, KeyPath, dict_at, dotted, list_at, lookup
from acts_tool.core.wording import code, letters, listed
from acts_tool.protocol import cards, v0_3
from acts_tool.protocol.model import BUILT_IN_VERSIONS, built_in_model
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.prose import BINDINGS, CARD_PATH, ERRORS, LEGACY_METHODS, MOVED_FIELDS

SCHEME_OF_TYPE = {
    "apiKey": "apiKeySecurityScheme",
    "http": "httpAuthSecurityScheme",
    "oauth2": "oauth2SecurityScheme",
    "openIdConnect": "openIdConnectSecurityScheme",
    "mutualTLS": "mtlsSecurityScheme",
}
OLD_MODES = {"text": "text/plain", "data": "application/json", "file": "application/octet-stream"}
"""The media type for each kind of part, since many old cards give those kinds as modes."""
_MOST_ALTERNATIVES = 64
_INTERFACE_FIELDS = ("url", "preferredTransport", "protocolVersion", "additionalInterfaces")
_MAIN_METHODS = ("message/send", "message/stream", "tasks/get", "tasks/cancel", "tasks/resubscribe")


def has_old_form(card: dict[str, Json]) -> bool:
    """Tell whether the card has 0.x's `url` in place of `supportedInterfaces`."""
    return "url" in card and not card.get("supportedInterfaces")


def is_old_agent(card: dict[str, Json]) -> bool:
    """Tell whether the card offers nothing but A2A 0.x."""
    if declared := cards.declared_interfaces(card):
        return all(map(cards.is_old_interface, declared))
    return has_old_form(card) and (cards.is_old_interface(card) or not cards.version_of(card))


def may_be_0_1(card: dict[str, Json]) -> bool:
    """Tell whether a card of 0.x names no version that we have a model of."""
    return has_old_form(card) and is_old_agent(card) and card_version(card) != v0_3.VERSION


def card_version(card: dict[str, Json]) -> str:
    """Return the version that the card is held to: the newest known one that it declares."""
    if has_old_form(card) and cards.version_of(card) in ("0.2", v0_3.VERSION):
        return v0_3.VERSION
    return max({FIRST_VERSION, *cards.served_versions(card)}.intersection(BUILT_IN_VERSIONS))


def card_type(card: dict[str, Json]) -> Type:
    """Return the AgentCard type of the card's version, or of 1.0 for an older card."""
    return built_in_model(max(card_version(card), FIRST_VERSION)).type("AgentCard")


def old_interfaces(card: dict[str, Json]) -> list[dict[str, Json]]:
    """Return a 0.x card's distinct interfaces in 1.0's form, the preferred one first."""
    main = {"url": card.get("url"), "transport": card.get("preferredTransport")}
    found = {}
    for entry in [main, *cards.entries_at(card, "additionalInterfaces")]:
        if entry.get("url") is not None:
            written = entry.get("transport") or BINDINGS["jsonrpc"]
            binding = cards.standard_binding(written) or written
            found[repr((entry["url"], binding))] = {"url": entry["url"], "protocolBinding": binding}
    return list(found.values())


def with_old_interfaces(card: dict[str, Json]) -> dict[str, Json]:
    """Return the card with only each binding's first interface for 0.x, marked as one for 1.0."""
    declared = cards.declared_interfaces(card)
    old = list(filter(cards.is_old_interface, declared)) if declared else old_interfaces(card)
    bare = [{key: each.get(key) for key in ("url", "protocolBinding")} for each in old]
    marked = {"supportedInterfaces": [each | {"protocolVersion": FIRST_VERSION} for each in bare]}
    firsts = (cards.interface_for(marked, binding) for binding in sorted(BINDINGS))
    return card | {"supportedInterfaces": list(filter(None, firsts))}


def in_current_form(card: dict[str, Json]) -> dict[str, Json]:
    """Return the card as 1.0 writes it, with the interfaces to check marked as 1.0's."""
    if has_old_form(card):
        return Migration(card).card
    return with_old_interfaces(card) if is_old_agent(card) else card


def upgrade_checklist(card: dict[str, Json], served_at: str) -> dict[str, str]:
    """Return the advice for each step from A2A 0.x to 1.0, by its name."""
    new = Migration(card).card
    gone = [code(key) for key in _set_fields(card) if key not in new]
    change = f"replace {listed(gone)}" if gone else "declare a 1.0 interface"
    if not served_at.endswith(CARD_PATH):
        change += f", and serve it at {CARD_PATH}"
    renamed = listed(f"{code(old)} to {code(LEGACY_METHODS[old])}" for old in _MAIN_METHODS)
    return {
        "card": f"{change}; `acts-tool card URL --migrate` helps",
        "methods": f"rename {renamed}; add `ListTasks`; read the header A2A-Version; "
        "drop `/v1` from routes",
        "parts": "drop `kind` and `final`; wrap each result as `task`, `message`, `statusUpdate` "
        "or `artifactUpdate`; a file part is flat, with `raw` or `url`, `filename` and `mediaType`",
        "enums": "write each role and state by its proto name, such as `user` as `ROLE_USER` and "
        "`completed` as `TASK_STATE_COMPLETED`",
        "errors": "make an error's `data` an array of objects with `@type`, such as an ErrorInfo; "
        f"refuse an unknown version with {ERRORS['VersionNotSupportedError'].code}, and a missing "
        f"required extension with {ERRORS['ExtensionSupportRequiredError'].code}",
    }


def is_unwrapped(requirement: Json) -> bool:
    """Tell whether a security requirement maps names straight to scopes, as before 1.0."""
    scopes = dict_at(requirement).values()
    return bool(scopes) and all(isinstance(names, list) for names in scopes)


class Migration:
    """Rewrites a card in 1.0's form. A value of the wrong type is left for the checks to report."""

    def __init__(self, old: dict[str, Json]) -> None:
        self.dropped: list[str] = []
        """What could not be carried over."""
        self.assumed: list[str] = []
        """What 1.0 needs and the old card does not say."""
        self._split: dict[str, list[str]] = {}
        """The names of the new schemes, for each old scheme that had several flows."""
        self.card: dict[str, Json] = self._convert(old)

    def _drop(self, at: KeyPath, why: str) -> None:
        self.dropped.append(f"{code(dotted(at))}: {why}")

    def _assume(self, at: KeyPath, what: str) -> None:
        self.assumed.append(f"{code(dotted(at))}: {what}")

    def _convert(self, old: dict[str, Json]) -> Json:
        card = _set_fields(old)
        self._move_interfaces(card)
        self._move_capabilities(card)
        if isinstance(lookup(card, ("authentication", "schemes")), list):
            self._convert_authentication(card)
        if schemes := dict_at(card, "securitySchemes"):
            card["securitySchemes"] = self._wrap_schemes(schemes)
        self._convert_security(card, ())
        self._fill(card, ("description",), card.get("name"))
        for key in ("defaultInputModes", "defaultOutputModes"):
            self._fill(card, (key,), ["text/plain"])
            self._convert_modes(card, (key,))
        if skills := list_at(card, "skills"):
            card["skills"] = [self._convert_skill(s, ("skills", n)) for n, s in enumerate(skills)]
        if isinstance(card.get("provider"), dict) and not card["provider"].get("url"):
            del card["provider"]
            self._drop(("provider",), "1.0 needs its `url`")
        card = self._known_fields(card, built_in_model().type("AgentCard"), ())
        if card != old and card.pop("signatures", None):
            self._drop(("signatures",), "they sign the old card; sign the new one")
        return card

    def _move_interfaces(self, card: dict[str, Json]) -> None:
        if card.get("supportedInterfaces"):
            for key in filter(card.__contains__, _INTERFACE_FIELDS):
                self._drop((key,), "the card has `supportedInterfaces`; 0.3 clients read only this")
        elif offered := old_interfaces(card):
            card["supportedInterfaces"] = [{**one, "protocolVersion": "1.0"} for one in offered]
            self._assume(("supportedInterfaces",), "each says 1.0, so upgrade the agent first")
        else:
            return
        for key in _INTERFACE_FIELDS:
            card.pop(key, None)

    def _move_capabilities(self, card: dict[str, Json]) -> None:
        if not isinstance(card.get("capabilities", {}), dict):
            return
        card["capabilities"] = capabilities = _set_fields(card.get("capabilities", {}))
        for key, target in MOVED_FIELDS["AgentCard"].items():
            if key in card:
                capabilities.setdefault(target.removeprefix("capabilities."), card.pop(key))
        if capabilities.pop("stateTransitionHistory", None) is not None:
            self._drop(("capabilities", "stateTransitionHistory"), "1.0 has no such capability")

    def _convert_authentication(self, card: dict[str, Json]) -> None:
        """Convert 0.1's `authentication`, which names schemes and may describe them in JSON."""
        old, details = card.pop("authentication"), {}
        with suppress(TypeError, ValueError, RecursionError):
            details = dict(json.loads(old.get("credentials", "")))
        schemes, unread = {}, dict(details)
        for index, name in enumerate(map(str, old["schemes"])):
            if scheme := _scheme_of_0_1(name, unread):
                schemes[name] = scheme
            elif letters(name) not in ("none", "public"):
                why = f"the card says too little of {code(name)}; add it to `securitySchemes`"
                self._drop(("authentication", "schemes", index), why)
        if unread or (old.get("credentials") and not details):
            what = listed(map(code, unread)) or "it"
            self._drop(("authentication", "credentials"), f"1.0 has no place for {what}")
        if schemes and "securitySchemes" not in card:
            card["securitySchemes"] = schemes
            card.setdefault("security", [{name: []} for name in schemes])
        elif schemes:
            self._drop(("authentication",), "the card has `securitySchemes` too")

    def _wrap_schemes(self, schemes: dict[str, Json]) -> dict[str, Json]:
        new: dict[str, Json] = {}
        for name, scheme in schemes.items():
            wrapper = isinstance(scheme, dict) and SCHEME_OF_TYPE.get(str(scheme.get("type")))
            if not wrapper or wrapper in scheme:  # not in 0.3's form, or written for both versions
                new[name] = {wrapper: scheme[wrapper]} if wrapper else scheme
                continue
            moved = MOVED_FIELDS["APIKeySecurityScheme"]
            fields = {moved.get(key, key): item for key, item in scheme.items() if key != "type"}
            flows = _set_fields(dict_at(fields, "flows"))
            if len(flows) < 2:
                new[name] = {wrapper: fields}
                continue
            self._split[name] = []
            for flow, details in flows.items():
                part = f"{name}-{flow}"
                while part in schemes:
                    part += "_"
                self._split[name].append(part)
                new[part] = {wrapper: {**fields, "flows": {flow: details}}}
            parts = listed(map(code, self._split[name]))
            self._assume(("securitySchemes", name), f"a scheme has one flow, so it is now {parts}")
        return new

    def _convert_security(self, owner: dict[str, Json], at: KeyPath) -> None:
        old, at = owner.pop("security", None), (*at, "security")
        if old and "securityRequirements" in owner:
            self._drop(at, "`securityRequirements` is there too")
        written = owner.get("securityRequirements", old)
        if isinstance(written, list):
            written = [new for one in written for new in self._alternatives(one, at)]
        if written is not None:
            owner["securityRequirements"] = written

    def _alternatives(self, requirement: Json, at: KeyPath) -> list[Json]:
        """Return a requirement in 1.0's form, once for each choice among the split schemes."""
        if not is_unwrapped(requirement):
            return [requirement]
        choices = [self._split.get(name, [name]) for name in requirement]
        if math.prod(map(len, choices)) > _MOST_ALTERNATIVES:
            choices = [names[:1] for names in choices]
            self._drop(at, "too many combinations of flows; only each scheme's first is kept")
        scopes = [{"list": names} for names in requirement.values()]
        return [{"schemes": dict(zip(names, scopes, strict=True))} for names in product(*choices)]

    def _convert_skill(self, old: Json, at: KeyPath) -> Json:
        if not isinstance(old, dict):
            return old
        skill = _set_fields(old)
        self._convert_security(skill, at)
        self._fill(skill, (*at, "description"), skill.get("name"))
        self._fill(skill, (*at, "tags"), skill.get("id") and [skill["id"]])
        self._convert_modes(skill, (*at, "inputModes"))
        self._convert_modes(skill, (*at, "outputModes"))
        return skill

    def _fill(self, owner: dict[str, Json], at: KeyPath, default: Json) -> None:
        if default and not owner.get(key := str(at[-1])):
            owner[key] = default
            self._assume(at, f"1.0 needs a value, so it is now {json.dumps(default)}")

    def _convert_modes(self, owner: dict[str, Json], at: KeyPath) -> None:
        old = owner.get(key := str(at[-1]))
        if not (isinstance(old, list) and all(isinstance(mode, str) for mode in old)):
            return
        owner[key] = list(dict.fromkeys(OLD_MODES.get(mode, mode) for mode in old))
        for mode in filter(old.__contains__, OLD_MODES):
            self._assume(at, f"{code(mode)} is now the media type {code(OLD_MODES[mode])}")

    def _known_fields(self, value: Json, of: Type, at: KeyPath) -> Json:
        """Return the value without nulls and unknown fields, in the protocol's order."""
        if of is ANY or of is STRUCT:
            return value
        if isinstance(value, list) and "array" in of.kinds:
            return [self._known_fields(item, of.element, (*at, n)) for n, item in enumerate(value)]
        if not (isinstance(value, dict) and "object" in of.kinds):
            return value
        kept = {}
        for key in dict.fromkeys([*of.fields, *value]):
            if value.get(key) is None:
                continue
            if member := of.member(key):
                kept[key] = self._known_fields(value[key], member, (*at, key))
            else:
                self._drop((*at, key), "1.0 has no such field")
        return kept


def _set_fields(value: dict[str, Json]) -> dict[str, Json]:
    """Return a copy without nulls, which 0.1 writes for what is not set."""
    return {key: item for key, item in value.items() if item is not None}


def _scheme_of_0_1(name: str, details: dict[str, Json]) -> Json:
    """Return a 0.1 scheme as 0.3 writes it, or None. Remove what it uses from `details`."""
    match letters(name):
        case "bearer" | "basic" | "digest":
            return {"type": "http", "scheme": name.capitalize()}
        case "mtls" | "mutualtls":
            return {"type": "mutualTLS"}
        case "apikey" if "name" in details:
            location = details.pop("in", "header")
            return {"type": "apiKey", "in": location, "name": details.pop("name")}
        case "openidconnect" | "oidc" if "openIdConnectUrl" in details:
            return {"type": "openIdConnect", "openIdConnectUrl": details.pop("openIdConnectUrl")}
        case "oauth2" if "tokenUrl" in details:
            keys = ("authorizationUrl", "tokenUrl", "refreshUrl", "scopes")
            flow = {key: details.pop(key) for key in keys if key in details}
            flow.setdefault("scopes", {})
            kind = "authorizationCode" if "authorizationUrl" in flow else "clientCredentials"
            return {"type": "oauth2", "flows": {kind: flow}}
    return None
