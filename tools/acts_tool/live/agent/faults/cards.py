"""Faults in the Agent Card."""

from functools import partial
from typing import Any

from a2a.types import AgentCard

from acts_tool.core.values import Json
from acts_tool.live.agent.card import WITH_EXTENDED_CARD
from acts_tool.live.agent.editing import clear
from acts_tool.live.agent.hooks import HandlerCall, OutgoingReply
from acts_tool.live.agent.registry import fault, reported_in

_card_fault = partial(fault.served_card, on="get_agent_card")


@fault.http_reply("card.available", "card.well-known-path", on="get_agent_card")
def card_at_old_path(reply: OutgoingReply) -> None:
    """Has no card at `/.well-known/agent-card.json`."""
    reply.status, reply.body = 404, "Not Found"


@_card_fault("card.well-known-is-card", "data.required-present", section="4.4.1")
def card_missing_required_field(card: Json) -> None:
    """Publishes a card without its `description`."""
    del card["description"]


@_card_fault("card.interface-version", "data.required-present", section="8.3.1")
def card_interface_incomplete(card: Json) -> None:
    """Adds an interface to its card that names no binding or version."""
    interfaces = card["supportedInterfaces"]
    interfaces.append({"url": interfaces[0]["url"]})


def _edit_interfaces(card: Json, field: str, right: str, wrong: str) -> None:
    for interface in card["supportedInterfaces"]:
        interface[field] = interface[field].replace(right, wrong)


@_card_fault("card.declares-all-bindings", "card.binding-names")
def card_misnames_jsonrpc(card: Json) -> None:
    """Lists its JSON-RPC binding as `JSON-RPC`, which no client looks for."""
    _edit_interfaces(card, "protocolBinding", "JSONRPC", "JSON-RPC")


@_card_fault("card.declares-all-bindings", "card.binding-names")
def card_misnames_grpc(card: Json) -> None:
    """Lists its gRPC binding as `gRPC`."""
    _edit_interfaces(card, "protocolBinding", "GRPC", "gRPC")


@_card_fault("card.declares-all-bindings", "card.binding-names")
def card_misnames_rest(card: Json) -> None:
    """Lists its HTTP+JSON binding as `REST`."""
    _edit_interfaces(card, "protocolBinding", "HTTP+JSON", "REST")


@_card_fault("card.interface-version")
def card_misstates_version(card: Json) -> None:
    """Gives its interfaces the version `v1`."""
    _edit_interfaces(card, "protocolVersion", "1.0", "v1")


@_card_fault("version.no-patch")
def card_version_with_patch(card: Json) -> None:
    """Gives its interfaces the version `1.0.0`."""
    _edit_interfaces(card, "protocolVersion", "1.0", "1.0.0")


@_card_fault("card.interface-url")
def card_url_without_scheme(card: Json) -> None:
    """Leaves `http://` out of its URLs."""
    _edit_interfaces(card, "url", "http://", "")


@reported_in("https://github.com/rossoctl/examples/issues/139")
@_card_fault("card.interfaces-accurate")
def card_url_is_wildcard(card: Json) -> None:
    """Publishes 0.0.0.0, the address that it listens on, as its URL."""
    _edit_interfaces(card, "url", "127.0.0.1", "0.0.0.0")


@_card_fault("card.modes-are-media-types")
def card_modes_not_media_types(card: Json) -> None:
    """Gives `text` as an output mode."""
    card["defaultOutputModes"] = ["text"]


@_card_fault("data.required-arrays-filled")
def card_skill_without_tags(card: Json) -> None:
    """Lists a skill with no tags."""
    card["skills"] = [{"id": "a", "name": "A", "description": "A.", "tags": []}]


@_card_fault("card.skill-id-unique")
def card_skills_share_id(card: Json) -> None:
    """Lists a skill twice."""
    card["skills"].append(card["skills"][0])


@_card_fault("data.required-present", "card.well-known-is-card")
def card_provider_incomplete(card: Json) -> None:
    """Names a provider without its `url`."""
    card["provider"] = {"organization": "Example"}


@_card_fault("json.camel-case")
def card_in_snake_case(card: Json) -> None:
    """Writes the capability `push_notifications` in snake case."""
    capabilities = card["capabilities"]
    capabilities["push_notifications"] = capabilities.pop("pushNotifications")


@reported_in("https://github.com/a2aproject/a2a-java/issues/667")
@_card_fault("card.security-requirement-shape")
def requirements_without_schemes(card: Json) -> None:
    """Writes a security requirement without its `schemes` wrapper."""
    card["securityRequirements"] = [{"bearer": []}]


@_card_fault("card.security-requirement-shape")
def scopes_without_list(card: Json) -> None:
    """Writes a requirement's scopes as an array, without their `list` wrapper."""
    card["securityRequirements"] = [{"schemes": {"bearer": ["read"]}}]


@_card_fault("data.same-model")
def requirements_under_old_name(card: Json) -> None:
    """Gives its security requirements only under 0.3's name, `security`."""
    card.pop("securityRequirements", None)
    card["security"] = [{"bearer": []}]


@reported_in("https://github.com/a2aproject/a2a-java/issues/590")
@_card_fault("data.same-model")
def scheme_without_kind(card: Json) -> None:
    """Writes a security scheme without the key that names its kind."""
    card["securitySchemes"] = {"bearer": {"type": "http", "scheme": "Bearer"}}


@reported_in("https://github.com/datarobot-oss/datarobot-genai/pull/616")
@_card_fault("extended-card.declared-schemes", profiles=WITH_EXTENDED_CARD)
def extended_card_without_scheme(card: Json) -> None:
    """Offers an extended card, but declares no scheme by which to get it."""
    del card["securitySchemes"]


@_card_fault("signature.protected-header")
def signature_without_key_id(card: Json) -> None:
    """Signs its card with a protected header that has no `kid`."""
    card["signatures"] = [{"protected": "eyJhbGciOiJFUzI1NiJ9", "signature": "c2lnbmVk"}]


@fault.http_reply("card.cache-control", on="get_agent_card")
def card_not_cacheable(reply: OutgoingReply) -> None:
    """Serves its card without Cache-Control."""
    del reply.headers["cache-control"]


@fault.http_reply("card.etag", on="get_agent_card")
def card_without_etag(reply: OutgoingReply) -> None:
    """Serves its card without an ETag."""
    del reply.headers["etag"]


@fault.enforced_card(
    "extended-card.returns-card", on="get_extended_agent_card", profiles=WITH_EXTENDED_CARD
)
def extended_card_refused(card: AgentCard) -> None:
    """Declares an extended card, and tells a caller with credentials that it supports none."""
    card.capabilities.extended_agent_card = False


@fault.after(
    "extended-card.returns-card", on="get_extended_agent_card", profiles=WITH_EXTENDED_CARD
)
async def extended_card_incomplete(call: HandlerCall, result: Any) -> None:
    """Gives only the extra skills as its extended card."""
    clear(result, AgentCard, "supported_interfaces", "version", "capabilities")
