"""Faults in what the agent does about capabilities, versions and extensions."""

from typing import ClassVar

from a2a.types import AgentCard
from a2a.utils.errors import (
    ExtendedAgentCardNotConfiguredError,
    InvalidParamsError,
    InvalidRequestError,
    UnsupportedOperationError,
)

from acts_tool.live.agent.card import REQUIRED_EXTENSION
from acts_tool.live.agent.faults.kinds import SwapsError
from acts_tool.live.agent.hooks import (
    HTTP,
    PUSH_CONFIGS,
    SENDS,
    STREAMS,
    HandlerCall,
    IncomingRequest,
    Names,
    SeededFault,
)


class _RewritesHeader(SeededFault):
    bindings: ClassVar[Names] = HTTP
    header: ClassVar[str] = "a2a-version"

    def seen(self, value: str) -> str:
        return value and "1.0"

    def http_request(self, request: IncomingRequest) -> None:
        request.headers[self.header] = self.seen(request.headers.get(self.header, ""))


class UndeclaredStreaming(SeededFault):
    """Streams though its card says that it does not."""

    requirements = ("capability.streaming-off-refused", "capability.undeclared-refused")
    profiles = ("reduced",)
    operations = STREAMS

    def enforced_card(self, card: AgentCard) -> None:
        card.capabilities.streaming = True


class StreamingOffWrongError(SwapsError):
    """Without streaming, refuses a stream as an invalid request."""

    requirements = ("capability.streaming-off-refused",)
    report = "https://github.com/a2aproject/a2a-java/pull/1041"
    profiles = ("reduced",)
    operations = STREAMS
    right, wrong = UnsupportedOperationError, InvalidRequestError


class UndeclaredPush(SeededFault):
    """Serves push configs though its card says that it does not."""

    requirements = ("capability.push-off-refused", "capability.undeclared-refused")
    profiles = ("reduced",)
    operations = PUSH_CONFIGS

    def enforced_card(self, card: AgentCard) -> None:
        card.capabilities.push_notifications = True


class UndeclaredExtendedCard(SeededFault):
    """Serves an extended card though its card says that it has none."""

    requirements = ("capability.extended-card-off-refused", "capability.undeclared-refused")
    profiles = ("reduced",)
    operations = ("get_extended_agent_card",)

    def enforced_card(self, card: AgentCard) -> None:
        card.capabilities.extended_agent_card = True


class UnconfiguredCardWrongError(SwapsError):
    """Says that it does not support an extended card that it only has not set up."""

    requirements = ("capability.extended-card-not-configured", "error.card-not-configured-codes")
    profiles = ("unconfigured",)
    operations = ("get_extended_agent_card",)
    right, wrong = ExtendedAgentCardNotConfiguredError, UnsupportedOperationError


class RequiredExtensionNotEnforced(SeededFault):
    """Serves a client that does not ask for its required extension."""

    requirements = ("capability.required-extension-refused", "error.extension-required-codes")
    profiles = ("extension",)

    def enforced_card(self, card: AgentCard) -> None:
        card.capabilities.ClearField("extensions")


class ExtensionFallsBack(_RewritesHeader):
    """Uses version 1 of its extension when version 2 is asked for."""

    requirements = ("extension.no-fallback", "extension.required-version-refused")
    profiles = ("extension",)
    header = "a2a-extensions"

    def seen(self, value: str) -> str:
        return value.replace(":v2", ":v1")


class ReadsFirstExtensionOnly(_RewritesHeader):
    """Reads only the first of the extensions that a header lists."""

    requirements = ("jsonrpc.parameters-in-headers", "rest.parameters-in-headers")
    profiles = ("extension",)
    header = "a2a-extensions"

    def seen(self, value: str) -> str:
        return value.partition(",")[0]


class RefusesUnknownExtension(SeededFault):
    """Refuses a request for an extension that it does not know."""

    requirements = ("extension.unsupported-ignored",)

    def before(self, call: HandlerCall) -> None:
        if set(call.context.requested_extensions) - {REQUIRED_EXTENSION}:
            raise InvalidParamsError("Unknown extension")


class PatchVersionRefused(_RewritesHeader):
    """Refuses a version that carries a patch number, such as 1.0.1."""

    requirements = ("version.patch-ignored",)

    def seen(self, value: str) -> str:
        return "0.0" if value.count(".") == 2 else value


class ServesAnyVersion(_RewritesHeader):
    """Serves an `A2A-Version` that it does not support."""

    requirements = ("version.unsupported-refused", "version.requested-semantics")


class VersionCheckedOnSendOnly(_RewritesHeader):
    """Checks the version of a message, and of no other request."""

    requirements = ("version.unsupported-refused",)
    report = "https://github.com/a2aproject/a2a-java/pull/1066"
    operations = tuple(name for name in SeededFault.operations if name not in SENDS)


class VersionUncheckedOnStreams(_RewritesHeader):
    """Opens a stream for any version."""

    requirements = ("version.unsupported-refused",)
    operations = STREAMS


class GrpcIgnoresVersion(SeededFault):
    """Does not read the version from gRPC metadata."""

    requirements = ("grpc.metadata-read", "grpc.parameters-validated")
    profiles = ("corrected",)
    bindings = ("grpc",)

    def before(self, call: HandlerCall) -> None:
        call.context.state["headers"]["a2a-version"] = "1.0"


class MissingVersionIsCurrent(_RewritesHeader):
    """Takes a request with no `A2A-Version` for 1.0, not 0.3."""

    requirements = ("version.empty-is-0-3",)

    def seen(self, value: str) -> str:
        return value or "1.0"


class VersionHeaderUnread(_RewritesHeader):
    """Misses the version header of a listing, as one does that looks for it in one case only."""

    requirements = (
        "parameters.names-ignore-case",
        "jsonrpc.parameters-in-headers",
        "rest.parameters-in-headers",
    )
    operations = ("list_tasks",)

    def seen(self, value: str) -> str:
        return ""


class VersionInQueryIgnored(SeededFault):
    """Does not read the version from the query."""

    requirements = ("rest.parameters-in-url",)
    profiles = ("corrected",)
    bindings = ("rest",)

    def http_request(self, request: IncomingRequest) -> None:
        request.query.pop("A2A-Version", None)
