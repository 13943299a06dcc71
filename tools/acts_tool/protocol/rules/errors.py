"""What an error holds, on each binding."""

from collections.abc import Iterator

from acts_tool.core.assertions.tree import Assertion, all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.protocol.prose import ERROR_DOMAIN, ERRORS
from acts_tool.protocol.rule import AllowedReply, Prediction, rule
from acts_tool.protocol.rule_context import RuleContext
from acts_tool.protocol.trees import ABSENT, at_least, equals, has, one_of, wherever

_ERROR_INFO = "type.googleapis.com/google.rpc.ErrorInfo"
_HELP, _INFO_FIELDS = "type.googleapis.com/google.rpc.Help", ("reason", "domain")
_EACH_DETAIL = ("details", WILDCARD)
_OWN_ERRORS = member("error_type", one_of(e.name for e in ERRORS.values() if e.reason))


@rule(about="details data", requirements="error.details-typed")
def details_are_typed(s: RuleContext) -> Iterator[Prediction]:
    why = "each of an error's details has `@type`"
    yield Prediction(
        "error.details-typed", "error", wherever(_EACH_DETAIL, has("@type")), why, when="error"
    )


@rule(
    about="details data",
    requirements="grpc.error-info rest.error-info jsonrpc.well-known-details "
    "jsonrpc.more-details rest.more-details",
)
def error_has_its_info(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    bindings = s.action.bindings
    requirement = "grpc.error-info" if bindings == ("grpc",) else "rest.error-info"
    info = all_of(member("@type", equals(_ERROR_INFO)), member("domain", equals(ERROR_DOMAIN)))
    why = f"an error of A2A's has an ErrorInfo, of the domain `{ERROR_DOMAIN}`"
    if "jsonrpc" in bindings:
        why_not = "on JSON-RPC, an error needs no details"
        yield AllowedReply(
            "jsonrpc.well-known-details", "error", member("details", ABSENT), why_not, when="error"
        )
    else:
        tree = any_of(negate(_OWN_ERRORS), along(_EACH_DETAIL, info))
        yield Prediction(requirement, "error", tree, why, when="error")
    name = "jsonrpc.more-details" if "jsonrpc" in bindings else "rest.more-details"
    other = all_of(member("@type", equals(_HELP)), *(member(k, ABSENT) for k in _INFO_FIELDS))
    tree = member("details", all_of(member(0, other), at_least(2)))
    yield AllowedReply(
        name, "error", tree, "other details may come first", when="error", is_rare=True
    )
    tree = wherever(_EACH_DETAIL, member("metadata", ABSENT))
    yield AllowedReply(requirement, "error", tree, "an ErrorInfo needs no `metadata`", when="error")
    if s.setting.has_extensions:
        return
    # Further details are lawful, but a test that names a reason or a domain means A2A's.
    is_info = any_of(
        has("reason"), has("domain"), member("@type", Assertion("contains", "ErrorInfo"))
    )
    tree = wherever(_EACH_DETAIL, any_of(info, negate(is_info)))
    yield Prediction(requirement, "error", tree, why, None, "assumed", "error")


@rule(about="message", requirements="error.code-and-message error.actionable")
def error_has_a_message(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    why = "an error has a message"
    tree = member("message", negate(any_of(negate(Assertion("type", "string")), equals(""))))
    yield Prediction("error.code-and-message", "error", tree, why, when="error")
    why = "A2A does not fix the wording of an error"
    tree = member("message", equals("The request could not be carried out"))
    yield AllowedReply("error.actionable", "error", tree, why, when="error")
