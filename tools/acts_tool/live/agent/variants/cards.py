"""Variants in what the card declares."""

import grpc
from a2a.types import AgentCard
from a2a.utils.errors import (
    A2AError,
    ContentTypeNotSupportedError,
    ExtendedAgentCardNotConfiguredError,
    InvalidParamsError,
    InvalidRequestError,
)

from acts_tool.core.values import Json
from acts_tool.live.agent.behaviors import first_text
from acts_tool.live.agent.card import WITH_EXTENDED_CARD
from acts_tool.live.agent.hooks import SENDS, GrpcContext, HandlerCall, OutgoingReply, Variant

_TENANT = "acme"
# The protected header is {"alg":"ES256","typ":"JOSE","kid":"key-1"}. The signature is not real.
_SIGNATURE = {
    "protected": "eyJhbGciOiJFUzI1NiIsInR5cCI6IkpPU0UiLCJraWQiOiJrZXktMSJ9",
    "signature": "c2lnbmVk",
}


class SchemesWithoutRequirements(Variant):
    """Wants a token, and declares its scheme but no `securityRequirements`."""

    section = "4.4.1"
    profiles = WITH_EXTENDED_CARD

    def published_card(self, card: Json) -> None:
        card.pop("securityRequirements", None)

    def before(self, call: HandlerCall) -> None:
        if "authorization" not in call.context.state["headers"]:
            raise InvalidRequestError("Who are you?")

    def http_reply(self, reply: OutgoingReply) -> None:
        request = reply.request
        if request.binding != "card" and "authorization" not in request.headers:
            reply.status, reply.body = 401, {"error": {"code": 401, "message": "Who are you?"}}

    async def grpc_error(self, error: A2AError, context: GrpcContext) -> None:
        if "authorization" not in dict(context.invocation_metadata() or ()):
            await context.abort(grpc.StatusCode.UNAUTHENTICATED, error.message)


class HasTenant(Variant):
    """Gives each interface a `tenant`, and refuses a request that does not name it."""

    section = "4.4.6"

    def published_card(self, card: Json) -> None:
        for interface in card["supportedInterfaces"]:
            interface["tenant"] = _TENANT

    def before(self, call: HandlerCall) -> None:
        if _TENANT not in (call.params.tenant, call.context.tenant):
            raise InvalidParamsError("There is no such tenant")


class ExtendedCardNotConfigured(Variant):
    """Declares an extended card and has none set up."""

    section = "3.1.11"
    profiles = WITH_EXTENDED_CARD
    operations = ("get_extended_agent_card",)

    def before(self, call: HandlerCall) -> None:
        raise ExtendedAgentCardNotConfiguredError


class RequiresExtension(Variant):
    """Requires an extension that no test knows of."""

    section = "4.4.4"
    profiles = ("full", "reduced", "auth", "open")

    def published_card(self, card: Json) -> None:
        card["capabilities"]["extensions"] = [{"uri": "urn:example:other:v1", "required": True}]


class SparseCard(Variant):
    """Leaves out capabilities that are off, and has an empty description."""

    section = "5.7"
    operations = ("get_agent_card",)

    def served_card(self, card: Json) -> None:
        card["description"] = ""
        card["capabilities"] = {name: on for name, on in card["capabilities"].items() if on}


class RichCard(Variant):
    """Has a provider, a signature, a custom binding, optional credentials and the fields of 0.3."""

    section = "4.4.1"
    operations = ("get_agent_card",)

    def served_card(self, card: Json) -> None:
        first = card["supportedInterfaces"][0]
        card["supportedInterfaces"] += [
            first | {"protocolVersion": "0.3"},
            first | {"protocolBinding": "https://example.com/bindings/jsonrpc-ws/v1"},
        ]
        card["skills"][0]["securityRequirements"] = [{}, {"schemes": {"bearer": {"list": ["a"]}}}]
        card["provider"] = {"organization": "Example", "url": "https://example.com"}
        card.update(signatures=[_SIGNATURE], url=first["url"], preferredTransport="JSONRPC")


class TakesOnlyText(Variant):
    """Declares text as its one input mode, and refuses any other part."""

    section = "3.1.1"
    operations = SENDS

    def published_card(self, card: Json) -> None:
        card["defaultInputModes"] = ["text/plain"]
        card["skills"] = [skill for skill in card["skills"] if not skill["id"].startswith("tck-")]

    def before(self, call: HandlerCall) -> None:
        if {part.WhichOneof("content") for part in call.params.message.parts} - {"text", None}:
            raise ContentTypeNotSupportedError


class TakesAnyMediaType(Variant):
    """Declares `*/*` as its input mode, and takes every part."""

    section = "4.4.1"
    operations = SENDS

    def published_card(self, card: Json) -> None:
        card["defaultInputModes"] = ["*/*"]

    def enforced_card(self, card: AgentCard) -> None:
        card.ClearField("default_input_modes")


class StandardBehaviorsOnly(Variant):
    """Has no `tck-` skill on its card, and does not know `tck-client-parse`."""

    section = "3.1.1"
    operations = ("send_message",)

    def published_card(self, card: Json) -> None:
        card["skills"] = [skill for skill in card["skills"] if not skill["id"].startswith("tck-")]

    def before(self, call: HandlerCall) -> None:
        if first_text(call.params.message).startswith("tck-client-parse"):
            call.params.message.parts[0].text = "Hello"
