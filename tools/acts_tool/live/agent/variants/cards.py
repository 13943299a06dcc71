"""Variants in what the card declares."""

import grpc
from a2a.types import AgentCard
from a2a.utils import errors

from acts_tool.core.values import Json
from acts_tool.live.agent.behaviors import first_text
from acts_tool.live.agent.card import WITH_EXTENDED_CARD
from acts_tool.live.agent.hooks import GrpcContext, HandlerCall, OutgoingReply
from acts_tool.live.agent.registry import Variant, variant
from acts_tool.protocol.actions import SENDS

_TENANT = "acme"
# The protected header is {"alg":"ES256","typ":"JOSE","kid":"key-1"}. The signature is not real.
_SIGNATURE = {
    "protected": "eyJhbGciOiJFUzI1NiIsInR5cCI6IkpPU0UiLCJraWQiOiJrZXktMSJ9",
    "signature": "c2lnbmVk",
}


@variant(section="4.4.1", profiles=WITH_EXTENDED_CARD)
class SchemesWithoutRequirements(Variant):
    """Wants a token, and declares its scheme but no `securityRequirements`."""

    def published_card(self, card: Json) -> None:
        card.pop("securityRequirements", None)

    def before(self, call: HandlerCall) -> None:
        if "authorization" not in call.context.state["headers"]:
            raise errors.InvalidRequestError("Who are you?")

    def http_reply(self, reply: OutgoingReply) -> None:
        request = reply.request
        if request.binding != "card" and "authorization" not in request.headers:
            reply.status, reply.body = 401, {"error": {"code": 401, "message": "Who are you?"}}

    async def grpc_error(self, error: errors.A2AError, context: GrpcContext) -> None:
        if "authorization" not in dict(context.invocation_metadata() or ()):
            await context.abort(grpc.StatusCode.UNAUTHENTICATED, error.message)


@variant(section="4.4.6")
class HasTenant(Variant):
    """Gives each interface a `tenant`, and refuses a request that does not name it."""

    def published_card(self, card: Json) -> None:
        for interface in card["supportedInterfaces"]:
            interface["tenant"] = _TENANT

    def before(self, call: HandlerCall) -> None:
        if _TENANT not in (call.params.tenant, call.context.tenant):
            raise errors.InvalidParamsError("There is no such tenant")


@variant.before(section="3.1.11", on="get_extended_agent_card", profiles=WITH_EXTENDED_CARD)
def extended_card_not_configured(call: HandlerCall) -> None:
    """Declares an extended card and has none set up."""
    raise errors.ExtendedAgentCardNotConfiguredError


@variant.published_card(section="4.4.4", profiles=("full", "reduced", "auth", "open"))
def requires_extension(card: Json) -> None:
    """Requires an extension that no test knows of."""
    card["capabilities"]["extensions"] = [{"uri": "urn:example:other:v1", "required": True}]


@variant.served_card(section="5.7", on="get_agent_card")
def sparse_card(card: Json) -> None:
    """Leaves out capabilities that are off, and has an empty description."""
    card["description"] = ""
    card["capabilities"] = {name: on for name, on in card["capabilities"].items() if on}


@variant.served_card(section="4.4.1", on="get_agent_card")
def rich_card(card: Json) -> None:
    """Has a provider, a signature, a custom binding, optional credentials and the fields of 0.3."""
    first = card["supportedInterfaces"][0]
    card["supportedInterfaces"] += [
        first | {"protocolVersion": "0.3"},
        first | {"protocolBinding": "https://example.com/bindings/jsonrpc-ws/v1"},
    ]
    card["skills"][0]["securityRequirements"] = [{}, {"schemes": {"bearer": {"list": ["a"]}}}]
    card["provider"] = {"organization": "Example", "url": "https://example.com"}
    card.update(signatures=[_SIGNATURE], url=first["url"], preferredTransport="JSONRPC")


@variant(section="3.1.1", on=SENDS)
class TakesOnlyText(Variant):
    """Declares text as its one input mode, and refuses any other part."""

    def published_card(self, card: Json) -> None:
        card["defaultInputModes"] = ["text/plain"]
        card["skills"] = [skill for skill in card["skills"] if not skill["id"].startswith("tck-")]

    def before(self, call: HandlerCall) -> None:
        if {part.WhichOneof("content") for part in call.params.message.parts} - {"text", None}:
            raise errors.ContentTypeNotSupportedError


@variant(section="4.4.1", on=SENDS)
class TakesAnyMediaType(Variant):
    """Declares `*/*` as its input mode, and takes every part."""

    def published_card(self, card: Json) -> None:
        card["defaultInputModes"] = ["*/*"]

    def enforced_card(self, card: AgentCard) -> None:
        card.ClearField("default_input_modes")


@variant(section="3.1.1", on="send_message")
class StandardBehaviorsOnly(Variant):
    """Has no `tck-` skill on its card, and does not know `tck-client-parse`."""

    def published_card(self, card: Json) -> None:
        card["skills"] = [skill for skill in card["skills"] if not skill["id"].startswith("tck-")]

    def before(self, call: HandlerCall) -> None:
        if first_text(call.params.message).startswith("tck-client-parse"):
            call.params.message.parts[0].text = "Hello"
