"""Faults in the Agent Card."""

from typing import ClassVar

from a2a.types import AgentCard

from acts_tool.core.values import Json
from acts_tool.live.agent.card import WITH_EXTENDED_CARD
from acts_tool.live.agent.faults.kinds import DropsFields
from acts_tool.live.agent.hooks import Names, OutgoingReply, SeededFault


class _InCard(SeededFault):
    operations: ClassVar[Names] = ("get_agent_card",)


class _InInterfaces(_InCard):
    """Replaces `right` with `wrong` in one field of each interface."""

    field: ClassVar[str]
    right: ClassVar[str]
    wrong: ClassVar[str]

    def served_card(self, card: Json) -> None:
        for interface in card["supportedInterfaces"]:
            interface[self.field] = interface[self.field].replace(self.right, self.wrong)


class _AddsToCard(_InCard):
    fields: ClassVar[Json]

    def served_card(self, card: Json) -> None:
        card.update(self.fields)


class _DropsHeader(_InCard):
    header: ClassVar[str]

    def http_reply(self, reply: OutgoingReply) -> None:
        del reply.headers[self.header]


class CardAtOldPath(_InCard):
    """Has no card at `/.well-known/agent-card.json`."""

    requirements = ("card.available", "card.well-known-path")

    def http_reply(self, reply: OutgoingReply) -> None:
        reply.status, reply.body = 404, "Not Found"


class CardMissingRequiredField(_InCard):
    """Publishes a card without its `description`."""

    section = "4.4.1"
    requirements = ("card.well-known-is-card", "data.required-present")

    def served_card(self, card: Json) -> None:
        del card["description"]


class CardInterfaceIncomplete(_InCard):
    """Adds an interface to its card that names no binding or version."""

    section = "8.3.1"
    requirements = ("card.interface-version", "data.required-present")

    def served_card(self, card: Json) -> None:
        interfaces = card["supportedInterfaces"]
        interfaces.append({"url": interfaces[0]["url"]})


class CardMisnamesJsonrpc(_InInterfaces):
    """Lists its JSON-RPC binding as `JSON-RPC`, which no client looks for."""

    requirements = ("card.declares-all-bindings", "card.binding-names")
    field, right, wrong = "protocolBinding", "JSONRPC", "JSON-RPC"


class CardMisnamesGrpc(_InInterfaces):
    """Lists its gRPC binding as `gRPC`."""

    requirements = ("card.declares-all-bindings", "card.binding-names")
    field, right, wrong = "protocolBinding", "GRPC", "gRPC"


class CardMisnamesRest(_InInterfaces):
    """Lists its HTTP+JSON binding as `REST`."""

    requirements = ("card.declares-all-bindings", "card.binding-names")
    field, right, wrong = "protocolBinding", "HTTP+JSON", "REST"


class CardMisstatesVersion(_InInterfaces):
    """Gives its interfaces the version `v1`."""

    requirements = ("card.interface-version",)
    field, right, wrong = "protocolVersion", "1.0", "v1"


class CardVersionWithPatch(_InInterfaces):
    """Gives its interfaces the version `1.0.0`."""

    requirements = ("version.no-patch",)
    field, right, wrong = "protocolVersion", "1.0", "1.0.0"


class CardUrlWithoutScheme(_InInterfaces):
    """Leaves `http://` out of its URLs."""

    requirements = ("card.interface-url",)
    field, right, wrong = "url", "http://", ""


class CardUrlIsWildcard(_InInterfaces):
    """Publishes 0.0.0.0, the address that it listens on, as its URL."""

    requirements = ("card.interfaces-accurate",)
    report = "https://github.com/rossoctl/examples/issues/139"
    field, right, wrong = "url", "127.0.0.1", "0.0.0.0"


class CardModesNotMediaTypes(_AddsToCard):
    """Gives `text` as an output mode."""

    requirements = ("card.modes-are-media-types",)
    fields: ClassVar[Json] = {"defaultOutputModes": ["text"]}


class CardSkillWithoutTags(_AddsToCard):
    """Lists a skill with no tags."""

    requirements = ("data.required-arrays-filled",)
    fields: ClassVar[Json] = {"skills": [{"id": "a", "name": "A", "description": "A.", "tags": []}]}


class CardSkillsShareId(_InCard):
    """Lists a skill twice."""

    requirements = ("card.skill-id-unique",)

    def served_card(self, card: Json) -> None:
        card["skills"].append(card["skills"][0])


class CardProviderIncomplete(_AddsToCard):
    """Names a provider without its `url`."""

    requirements = ("data.required-present", "card.well-known-is-card")
    fields: ClassVar[Json] = {"provider": {"organization": "Example"}}


class CardInSnakeCase(_InCard):
    """Writes the capability `push_notifications` in snake case."""

    requirements = ("json.camel-case",)

    def served_card(self, card: Json) -> None:
        capabilities = card["capabilities"]
        capabilities["push_notifications"] = capabilities.pop("pushNotifications")


class RequirementsWithoutSchemes(_AddsToCard):
    """Writes a security requirement without its `schemes` wrapper."""

    requirements = ("card.security-requirement-shape",)
    report = "https://github.com/a2aproject/a2a-java/issues/667"
    fields: ClassVar[Json] = {"securityRequirements": [{"bearer": []}]}


class ScopesWithoutList(_AddsToCard):
    """Writes a requirement's scopes as an array, without their `list` wrapper."""

    requirements = ("card.security-requirement-shape",)
    fields: ClassVar[Json] = {"securityRequirements": [{"schemes": {"bearer": ["read"]}}]}


class RequirementsUnderOldName(_InCard):
    """Gives its security requirements only under 0.3's name, `security`."""

    requirements = ("data.same-model",)

    def served_card(self, card: Json) -> None:
        card.pop("securityRequirements", None)
        card["security"] = [{"bearer": []}]


class SchemeWithoutKind(_AddsToCard):
    """Writes a security scheme without the key that names its kind."""

    requirements = ("data.same-model",)
    report = "https://github.com/a2aproject/a2a-java/issues/590"
    fields: ClassVar[Json] = {"securitySchemes": {"bearer": {"type": "http", "scheme": "Bearer"}}}


class ExtendedCardWithoutScheme(_InCard):
    """Offers an extended card, but declares no scheme by which to get it."""

    requirements = ("extended-card.declared-schemes",)
    report = "https://github.com/datarobot-oss/datarobot-genai/pull/616"
    profiles = WITH_EXTENDED_CARD

    def served_card(self, card: Json) -> None:
        del card["securitySchemes"]


class SignatureWithoutKeyId(_AddsToCard):
    """Signs its card with a protected header that has no `kid`."""

    requirements = ("signature.protected-header",)
    fields: ClassVar[Json] = {
        "signatures": [{"protected": "eyJhbGciOiJFUzI1NiJ9", "signature": "c2lnbmVk"}]
    }


class CardNotCacheable(_DropsHeader):
    """Serves its card without Cache-Control."""

    requirements = ("card.cache-control",)
    header = "cache-control"


class CardWithoutEtag(_DropsHeader):
    """Serves its card without an ETag."""

    requirements = ("card.etag",)
    header = "etag"


class ExtendedCardRefused(SeededFault):
    """Declares an extended card, and tells a caller with credentials that it supports none."""

    requirements = ("extended-card.returns-card",)
    profiles = WITH_EXTENDED_CARD
    operations = ("get_extended_agent_card",)

    def enforced_card(self, card: AgentCard) -> None:
        card.capabilities.extended_agent_card = False


class ExtendedCardIncomplete(DropsFields):
    """Gives only the extra skills as its extended card."""

    requirements = ("extended-card.returns-card",)
    profiles = WITH_EXTENDED_CARD
    operations = ("get_extended_agent_card",)
    owner, fields = AgentCard, ("supported_interfaces", "version", "capabilities")
