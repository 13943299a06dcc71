"""What a card holds, and how it is served."""

from collections.abc import Iterator

from acts_tool.core.assertions.tree import along, any_of, member
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import KeyPath
from acts_tool.core.wording import code, listed
from acts_tool.protocol.actions import CARD, EXTENDED_CARD
from acts_tool.protocol.prose import BINDINGS, CAPABILITY_ERRORS
from acts_tool.protocol.rule import RuleContext, rule
from acts_tool.protocol.statements import AllowedReply, Prediction
from acts_tool.protocol.trees import ABSENT, UNSET, at_least, equals, has, one_of, wherever

_OPTIONAL = "provider documentationUrl iconUrl signatures"
_SECURITY = "securitySchemes securityRequirements"
_INTERFACES = "supportedInterfaces"
_CACHING = {
    "etag": "card.etag",
    "cache-control": "card.cache-control",
    "last-modified": "card.last-modified",
}


@rule(CARD, about=" ".join(CAPABILITY_ERRORS), requirements="capability.undeclared-refused")
def card_has_the_capabilities(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    for name in CAPABILITY_ERRORS:
        is_on, path = s.setting.capabilities.get(name), ("capabilities", name)
        if is_on is not None:
            tree = along(path, equals(True) if is_on else any_of(UNSET, equals(False)))
            why = f"{code(name)} is known to be {'on' if is_on else 'off'}"
            yield Prediction("capability.undeclared-refused", "body", tree, why, None, "assumed")
        if not is_on:
            why = f"a card may leave out {code(name)}"
            yield AllowedReply("capability.undeclared-refused", "body", along(path, ABSENT), why)
        if is_on is None:
            why = f"a card may declare {code(name)}"
            yield AllowedReply(
                "capability.undeclared-refused", "body", along(path, equals(True)), why
            )


@rule(CARD, about=_SECURITY, requirements="auth.every-request")
def card_has_the_security(s: RuleContext) -> Iterator[Prediction]:
    for name in _SECURITY.split() if s.setting.authenticates else ():
        why = f"the card is known to have {code(name)}"
        yield Prediction("auth.every-request", "body", has(name), why, None, "assumed")


@rule(CARD, about="protocolBinding", requirements="card.declares-all-bindings")
def card_declares_the_binding(s: RuleContext) -> Iterator[Prediction]:
    names = [BINDINGS[binding] for binding in s.action.bindings]
    why = f"the requests go over {listed(names, 'or')}, which the card then declares"
    tree = along((_INTERFACES, WILDCARD, "protocolBinding"), one_of(names))
    yield Prediction("card.declares-all-bindings", "body", tree, why, None, "assumed")


@rule(CARD, EXTENDED_CARD, about=_OPTIONAL, requirements="signature.optional data.required-present")
def card_may_be_bare(s: RuleContext) -> Iterator[AllowedReply]:
    for name in _OPTIONAL.split():
        requirement = "signature.optional" if name == "signatures" else "data.required-present"
        yield AllowedReply(requirement, "body", member(name, ABSENT), f"{code(name)} is optional")


@rule(
    CARD,
    EXTENDED_CARD,
    about=f"{_INTERFACES} skills defaultInputModes defaultOutputModes",
    requirements="data.required-arrays-filled",
)
def required_lists_are_filled(s: RuleContext) -> Iterator[Prediction]:
    for name in (_INTERFACES, "skills", "defaultInputModes", "defaultOutputModes"):
        why, tree = f"{code(name)} has at least one entry", wherever((name,), at_least(1))
        yield Prediction("data.required-arrays-filled", "body", tree, why, None, "assumed")


@rule(
    CARD,
    EXTENDED_CARD,
    about="protocolBinding protocolVersion",
    requirements="card.custom-binding-uri card.interfaces-by-preference card.declares-all-bindings",
)
def interfaces_may_be_any(s: RuleContext) -> Iterator[AllowedReply]:
    custom = member("protocolBinding", equals("https://example.com/bindings/websocket/v1"))
    why = "a card may also list a custom binding"
    yield AllowedReply(
        "card.custom-binding-uri", "body", along((_INTERFACES, WILDCARD), custom), why
    )
    why = "a card may also list an interface for another version, in any place"
    older = along((_INTERFACES, 0, "protocolVersion"), equals("0.3"))
    yield AllowedReply("card.interfaces-by-preference", "body", older, why)
    if len(s.action.bindings) > 1:
        for name in ("JSONRPC", "HTTP+JSON"):
            only = wherever((_INTERFACES, WILDCARD, "protocolBinding"), equals(name))
            why = "an agent needs only one binding, of its own choice"
            yield AllowedReply("card.declares-all-bindings", "body", only, why)


@rule(CARD, EXTENDED_CARD, about="name description version id defaultInputModes defaultOutputModes")
def card_describes_any_agent(s: RuleContext) -> Iterator[AllowedReply]:
    own: dict[KeyPath, str] = {("name",): "Qx7", ("description",): "Qx7", ("version",): "Qx7"}
    own |= {(f"default{way}Modes", WILDCARD): "image/png" for way in ("Input", "Output")}
    own |= {} if s.setting.has_skills else {("skills", WILDCARD, "id"): "Qx7"}
    for path, value in own.items():
        why = f"each agent chooses its own {code(path[0])}"
        yield AllowedReply(None, "body", wherever(path, equals(value)), why)


@rule(CARD, about="etag cache-control last-modified", requirements=_CACHING.values())
def caching_is_optional(s: RuleContext) -> Iterator[AllowedReply]:
    for name, requirement in _CACHING.items():
        why = f"the header {code(name)} is not required"
        yield AllowedReply(requirement, "headers", member(name, ABSENT), why)
