"""What a card holds, and how it is served."""

from acts_tool.core.assertions.tree import along, any_of
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import KeyPath
from acts_tool.core.wording import listed
from acts_tool.protocol import actions as op
from acts_tool.protocol.prose import BINDINGS, CAPABILITY_ERRORS
from acts_tool.protocol.rule import RuleContext, Statements, cites, rule
from acts_tool.protocol.statements import AllowedReply
from acts_tool.protocol.trees import UNSET, at_least, equals, has, lacks, one_of, wherever

_OPTIONAL = ("provider", "documentationUrl", "iconUrl", "signatures")
_SECURITY = ("securitySchemes", "securityRequirements")
_MODES = ("defaultInputModes", "defaultOutputModes")
_LISTS = ("supportedInterfaces", "skills", *_MODES)
_EACH_BINDING = ("supportedInterfaces", WILDCARD, "protocolBinding")
_CACHING = ("etag", "cache-control", "last-modified")


@cites("capability.undeclared-refused")
@rule(op.CARD, about=" ".join(CAPABILITY_ERRORS))
def card_has_the_capabilities(ctx: RuleContext) -> Statements:
    basis = "capability.undeclared-refused"
    for name in CAPABILITY_ERRORS:
        is_on, path = ctx.setting.capabilities.get(name), ("capabilities", name)
        if is_on is not None:
            tree = along(path, equals(True) if is_on else any_of(UNSET, equals(False)))
            yield ctx.assumed(basis, tree, f"`{name}` is known to be {'on' if is_on else 'off'}")
        if not is_on:
            yield ctx.may(basis, lacks(*path), f"a card may leave out `{name}`")
        if is_on is None:
            yield ctx.may(basis, along(path, equals(True)), f"a card may declare `{name}`")


@cites("auth.every-request")
@rule(op.CARD, about=" ".join(_SECURITY))
def card_has_the_security(ctx: RuleContext) -> Statements:
    for name in _SECURITY if ctx.setting.authenticates else ():
        yield ctx.assumed("auth.every-request", has(name), f"the card is known to have `{name}`")


@cites("card.declares-all-bindings")
@rule(op.CARD, about="protocolBinding")
def card_declares_the_binding(ctx: RuleContext) -> Statements:
    names = [BINDINGS[binding] for binding in ctx.action.bindings]
    why = f"the requests go over {listed(names, 'or')}, which the card then declares"
    yield ctx.assumed("card.declares-all-bindings", along(_EACH_BINDING, one_of(names)), why)


@cites("signature.optional", "data.required-present")
@rule(op.CARD, op.EXTENDED_CARD, about=" ".join(_OPTIONAL))
def card_may_be_bare(ctx: RuleContext) -> Statements:
    for name in _OPTIONAL:
        basis = "signature.optional" if name == "signatures" else "data.required-present"
        yield ctx.may(basis, lacks(name), f"`{name}` is optional")


@cites("data.required-arrays-filled")
@rule(op.CARD, op.EXTENDED_CARD, about=" ".join(_LISTS))
def required_lists_are_filled(ctx: RuleContext) -> Statements:
    for name in _LISTS:
        why = f"`{name}` has at least one entry"
        yield ctx.assumed("data.required-arrays-filled", wherever((name,), at_least(1)), why)


@cites("card.custom-binding-uri", "card.interfaces-by-preference", "card.declares-all-bindings")
@rule(op.CARD, op.EXTENDED_CARD, about="protocolBinding protocolVersion")
def interfaces_may_be_any(ctx: RuleContext) -> Statements:
    custom = along(_EACH_BINDING, equals("https://example.com/bindings/websocket/v1"))
    yield ctx.may("card.custom-binding-uri", custom, "a card may also list a custom binding")
    why = "a card may also list an interface for another version, in any place"
    older = along(("supportedInterfaces", 0, "protocolVersion"), equals("0.3"))
    yield ctx.may("card.interfaces-by-preference", older, why)
    for name in ("JSONRPC", "HTTP+JSON") if len(ctx.action.bindings) > 1 else ():
        why = "an agent needs only one binding, of its own choice"
        yield ctx.may("card.declares-all-bindings", wherever(_EACH_BINDING, equals(name)), why)


@rule(op.CARD, op.EXTENDED_CARD, about=f"name description version id {' '.join(_MODES)}")
def card_describes_any_agent(ctx: RuleContext) -> Statements:
    own: dict[KeyPath, str] = {("name",): "Qx7", ("description",): "Qx7", ("version",): "Qx7"}
    own |= {(modes, WILDCARD): "image/png" for modes in _MODES}
    own |= {} if ctx.setting.has_skills else {("skills", WILDCARD, "id"): "Qx7"}
    for path, value in own.items():
        why = f"each agent chooses its own `{path[0]}`"
        yield ctx.may(None, wherever(path, equals(value)), why)


@cites("card.etag", "card.cache-control", "card.last-modified")
@rule(op.CARD, about=" ".join(_CACHING))
def caching_is_optional(ctx: RuleContext) -> Statements:
    for name in _CACHING:
        why = f"the header `{name}` is not required"
        yield AllowedReply(f"card.{name}", "headers", lacks(name), why)
