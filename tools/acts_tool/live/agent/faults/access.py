"""Faults in what the agent lets through: credentials, users, capabilities, versions, extensions."""

from typing import Any, ClassVar

from a2a.server.context import ServerCallContext
from a2a.types import AgentCard
from a2a.utils.errors import (
    ExtendedAgentCardNotConfiguredError,
    InvalidParamsError,
    InvalidRequestError,
    UnsupportedOperationError,
)

from acts_tool.live.agent import access
from acts_tool.live.agent.card import REQUIRED_EXTENSION, WITH_EXTENDED_CARD
from acts_tool.live.agent.faults.kinds import SwapsError
from acts_tool.live.agent.hooks import (
    HTTP,
    PUSH_CONFIGS,
    SENDS,
    STREAMS,
    HandlerCall,
    IncomingRequest,
    Names,
    OutgoingReply,
    SeededFault,
)


class _Unguarded(SeededFault):
    profiles = ("auth",)
    bindings = HTTP

    def http_request(self, request: IncomingRequest) -> None:
        request.headers.setdefault("authorization", f"Bearer {access.TOKEN}")


class IgnoresPermissions(SeededFault):
    """Serves a token that lacks permission."""

    requirements = ("auth.no-permission-refused", "access.checked-each-time")
    profiles = WITH_EXTENDED_CARD

    def token(self, token: str, extended_card: bool) -> str:
        return access.TOKEN if token == access.INSUFFICIENT_TOKEN else token


class ServesWithoutCredentials(SeededFault):
    """Serves a request that has no credentials."""

    requirements = ("auth.every-request", "auth.bad-credentials-refused")
    profiles = ("auth",)

    def token(self, token: str, extended_card: bool) -> str:
        return token if token or extended_card else access.TOKEN


class StreamsWithoutCredentials(_Unguarded):
    """Opens a stream for a caller with no credentials."""

    requirements = ("auth.every-request",)
    operations = STREAMS


class PushConfigsWithoutCredentials(_Unguarded):
    """Serves push configs to a caller with no credentials."""

    requirements = ("auth.every-request",)
    operations = PUSH_CONFIGS


class ListsWithoutCredentials(_Unguarded):
    """Checks who calls on every operation but the listing of tasks."""

    requirements = ("auth.every-request",)
    operations = ("list_tasks",)


class AcceptsAnyToken(SeededFault):
    """Serves a token that it never issued."""

    section = "7.4"
    requirements = (
        "auth.bad-credentials-refused",
        "auth.every-request",
        "extended-card.needs-authentication",
    )
    profiles = WITH_EXTENDED_CARD

    def token(self, token: str, extended_card: bool) -> str:
        return token if token in ("", access.INSUFFICIENT_TOKEN) else access.TOKEN


class RefusesWithoutChallenge(SeededFault):
    """Asks for credentials without saying which."""

    requirements = ("auth.challenge", "auth.names-scheme")
    profiles = ("auth",)
    bindings = HTTP

    def http_reply(self, reply: OutgoingReply) -> None:
        reply.headers.pop("www-authenticate", None)


class RevealsOtherUsersTask(SeededFault):
    """Returns another user's task."""

    requirements: ClassVar[Names] = ("access.get-checked", "access.scoped")
    operations: ClassVar[Names] = ("get_task",)

    def before(self, call: HandlerCall) -> None:
        if call.task_id == access.OTHER_USER_TASK_ID:
            call.context.user = access.OTHER_USER


class ListsOtherUsersTasks(SeededFault):
    """Lists another user's tasks with the caller's."""

    section = "13.1"
    requirements = ("list.only-visible", "access.scoped")
    operations = ("list_tasks",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        as_other_user = ServerCallContext(user=access.OTHER_USER, state=call.context.state)
        as_other_user.requested_extensions = call.context.requested_extensions
        result.tasks.extend((await call.handler.on_list_tasks(call.params, as_other_user)).tasks)


class CancelsOtherUsersTask(RevealsOtherUsersTask):
    """Lets the caller cancel another user's task."""

    requirements = ("access.task-operations-checked",)
    operations = ("cancel_task",)


class OtherUsersTaskTakesMessages(RevealsOtherUsersTask):
    """Lets the caller send messages to another user's task."""

    requirements = ("access.scoped",)
    report = "https://github.com/a2aproject/a2a-go/pull/357"
    operations = SENDS


class StreamsOtherUsersTask(RevealsOtherUsersTask):
    """Lets the caller subscribe to another user's task."""

    requirements = ("access.task-operations-checked",)
    operations = ("subscribe_to_task",)


class SharesOtherUsersPushConfigs(RevealsOtherUsersTask):
    """Lets the caller read and change the push configs of another user's task."""

    requirements = ("access.task-operations-checked",)
    report = "https://github.com/a2aproject/a2a-go/pull/357"
    operations = PUSH_CONFIGS


class RevealsThatTaskExists(SeededFault):
    """Refuses a stream for another user's task in a way that shows that the task exists."""

    requirements = ("access.existence-hidden", "access.checked-first", "access.same-as-absent")
    report = "https://github.com/a2aproject/a2a-java/pull/1005"
    operations = STREAMS

    def before(self, call: HandlerCall) -> None:
        if call.task_id == access.OTHER_USER_TASK_ID:
            raise UnsupportedOperationError("The task is not yours")


class ExtendedCardWithoutCredentials(SeededFault):
    """Serves the extended card to a caller with no credentials."""

    requirements = ("extended-card.needs-authentication",)
    profiles = WITH_EXTENDED_CARD
    operations = ("get_extended_agent_card",)

    def token(self, token: str, extended_card: bool) -> str:
        return access.TOKEN if extended_card and not token else token


class _RewritesHeader(SeededFault):
    bindings: ClassVar[Names] = HTTP
    header: ClassVar[str] = "a2a-version"

    def rewritten(self, value: str) -> str:
        return value and "1.0"

    def http_request(self, request: IncomingRequest) -> None:
        request.headers[self.header] = self.rewritten(request.headers.get(self.header, ""))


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

    def rewritten(self, value: str) -> str:
        return value.replace(":v2", ":v1")


class ReadsFirstExtensionOnly(_RewritesHeader):
    """Reads only the first of the extensions that a header lists."""

    requirements = ("jsonrpc.parameters-in-headers", "rest.parameters-in-headers")
    profiles = ("extension",)
    header = "a2a-extensions"

    def rewritten(self, value: str) -> str:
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

    def rewritten(self, value: str) -> str:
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

    def rewritten(self, value: str) -> str:
        return value or "1.0"


class VersionHeaderUnread(_RewritesHeader):
    """Misses the version header of a listing, as one does that looks for it in one case only."""

    requirements = (
        "parameters.names-ignore-case",
        "jsonrpc.parameters-in-headers",
        "rest.parameters-in-headers",
    )
    operations = ("list_tasks",)

    def rewritten(self, value: str) -> str:
        return ""


class VersionInQueryIgnored(SeededFault):
    """Does not read the version from the query."""

    requirements = ("rest.parameters-in-url",)
    profiles = ("corrected",)
    bindings = ("rest",)

    def http_request(self, request: IncomingRequest) -> None:
        request.query.pop("A2A-Version", None)
