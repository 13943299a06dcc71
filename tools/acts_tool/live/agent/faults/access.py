"""Faults in what the agent lets through: credentials, users, capabilities, versions, extensions."""

from typing import Any

from a2a.server.context import ServerCallContext
from a2a.types import AgentCard
from a2a.utils import errors

from acts_tool.live.agent import access
from acts_tool.live.agent.card import REQUIRED_EXTENSION, WITH_EXTENDED_CARD
from acts_tool.live.agent.editing import swapped
from acts_tool.live.agent.hooks import HandlerCall, Hooks, IncomingRequest, OutgoingReply
from acts_tool.live.agent.registry import HTTP, fault, reported_in
from acts_tool.protocol.actions import CONFIGS, SENDS, STREAMS

_ALL_BUT_SENDS = tuple(name for name in Hooks.operations if name not in SENDS)


def _supply_token(request: IncomingRequest) -> None:
    request.headers.setdefault("authorization", f"Bearer {access.TOKEN}")


@fault.token("auth.no-permission-refused", "access.checked-each-time", profiles=WITH_EXTENDED_CARD)
def ignores_permissions(token: str, extended_card: bool) -> str:
    """Serves a token that lacks permission."""
    return access.TOKEN if token == access.INSUFFICIENT_TOKEN else token


@fault.token("auth.every-request", "auth.bad-credentials-refused", profiles="auth")
def serves_without_credentials(token: str, extended_card: bool) -> str:
    """Serves a request that has no credentials."""
    return token if token or extended_card else access.TOKEN


@fault.http_request("auth.every-request", on=STREAMS, over=HTTP, profiles="auth")
def streams_without_credentials(request: IncomingRequest) -> None:
    """Opens a stream for a caller with no credentials."""
    _supply_token(request)


@fault.http_request("auth.every-request", on=CONFIGS, over=HTTP, profiles="auth")
def push_configs_without_credentials(request: IncomingRequest) -> None:
    """Serves push configs to a caller with no credentials."""
    _supply_token(request)


@fault.http_request("auth.every-request", on="list_tasks", over=HTTP, profiles="auth")
def lists_without_credentials(request: IncomingRequest) -> None:
    """Checks who calls on every operation but the listing of tasks."""
    _supply_token(request)


@fault.token(
    "auth.bad-credentials-refused",
    "auth.every-request",
    "extended-card.needs-authentication",
    section="7.4",
    profiles=WITH_EXTENDED_CARD,
)
def accepts_any_token(token: str, extended_card: bool) -> str:
    """Serves a token that it never issued."""
    return token if token in ("", access.INSUFFICIENT_TOKEN) else access.TOKEN


@fault.http_reply("auth.challenge", "auth.names-scheme", over=HTTP, profiles="auth")
def refuses_without_challenge(reply: OutgoingReply) -> None:
    """Asks for credentials without saying which."""
    reply.headers.pop("www-authenticate", None)


def _act_as_owner(call: HandlerCall) -> None:
    if call.task_id == access.OTHER_USER_TASK_ID:
        call.context.user = access.OTHER_USER


@fault.before("access.get-checked", "access.scoped", on="get_task")
def reveals_other_users_task(call: HandlerCall) -> None:
    """Returns another user's task."""
    _act_as_owner(call)


@fault.after("list.only-visible", "access.scoped", section="13.1", on="list_tasks")
async def lists_other_users_tasks(call: HandlerCall, result: Any) -> None:
    """Lists another user's tasks with the caller's."""
    as_other_user = ServerCallContext(user=access.OTHER_USER, state=call.context.state)
    as_other_user.requested_extensions = call.context.requested_extensions
    result.tasks.extend((await call.handler.on_list_tasks(call.params, as_other_user)).tasks)


@fault.before("access.task-operations-checked", on="cancel_task")
def cancels_other_users_task(call: HandlerCall) -> None:
    """Lets the caller cancel another user's task."""
    _act_as_owner(call)


@reported_in("https://github.com/a2aproject/a2a-go/pull/357")
@fault.before("access.scoped", on=SENDS)
def other_users_task_takes_messages(call: HandlerCall) -> None:
    """Lets the caller send messages to another user's task."""
    _act_as_owner(call)


@fault.before("access.task-operations-checked", on="subscribe_to_task")
def streams_other_users_task(call: HandlerCall) -> None:
    """Lets the caller subscribe to another user's task."""
    _act_as_owner(call)


@reported_in("https://github.com/a2aproject/a2a-go/pull/357")
@fault.before("access.task-operations-checked", on=CONFIGS)
def shares_other_users_push_configs(call: HandlerCall) -> None:
    """Lets the caller read and change the push configs of another user's task."""
    _act_as_owner(call)


@reported_in("https://github.com/a2aproject/a2a-java/pull/1005")
@fault.before(
    "access.existence-hidden", "access.checked-first", "access.same-as-absent", on=STREAMS
)
def reveals_that_task_exists(call: HandlerCall) -> None:
    """Refuses a stream for another user's task in a way that shows that the task exists."""
    if call.task_id == access.OTHER_USER_TASK_ID:
        raise errors.UnsupportedOperationError("The task is not yours")


@fault.token(
    "extended-card.needs-authentication", on="get_extended_agent_card", profiles=WITH_EXTENDED_CARD
)
def extended_card_without_credentials(token: str, extended_card: bool) -> str:
    """Serves the extended card to a caller with no credentials."""
    return access.TOKEN if extended_card and not token else token


@fault.enforced_card(
    "capability.streaming-off-refused",
    "capability.undeclared-refused",
    on=STREAMS,
    profiles="reduced",
)
def undeclared_streaming(card: AgentCard) -> None:
    """Streams though its card says that it does not."""
    card.capabilities.streaming = True


@reported_in("https://github.com/a2aproject/a2a-java/pull/1041")
@fault.refused("capability.streaming-off-refused", on=STREAMS, profiles="reduced")
async def streaming_off_wrong_error(call: HandlerCall, error: errors.A2AError) -> Any:
    """Without streaming, refuses a stream as an invalid request."""
    raise swapped(error, errors.UnsupportedOperationError, errors.InvalidRequestError)


@fault.enforced_card(
    "capability.push-off-refused", "capability.undeclared-refused", on=CONFIGS, profiles="reduced"
)
def undeclared_push(card: AgentCard) -> None:
    """Serves push configs though its card says that it does not."""
    card.capabilities.push_notifications = True


@fault.enforced_card(
    "capability.extended-card-off-refused",
    "capability.undeclared-refused",
    on="get_extended_agent_card",
    profiles="reduced",
)
def undeclared_extended_card(card: AgentCard) -> None:
    """Serves an extended card though its card says that it has none."""
    card.capabilities.extended_agent_card = True


@fault.refused(
    "capability.extended-card-not-configured",
    "error.card-not-configured-codes",
    on="get_extended_agent_card",
    profiles="unconfigured",
)
async def unconfigured_card_wrong_error(call: HandlerCall, error: errors.A2AError) -> Any:
    """Says that it does not support an extended card that it only has not set up."""
    not_configured = errors.ExtendedAgentCardNotConfiguredError
    raise swapped(error, not_configured, errors.UnsupportedOperationError)


@fault.enforced_card(
    "capability.required-extension-refused", "error.extension-required-codes", profiles="extension"
)
def required_extension_not_enforced(card: AgentCard) -> None:
    """Serves a client that does not ask for its required extension."""
    card.capabilities.ClearField("extensions")


@fault.http_request(
    "extension.no-fallback", "extension.required-version-refused", over=HTTP, profiles="extension"
)
def extension_falls_back(request: IncomingRequest) -> None:
    """Uses version 1 of its extension when version 2 is asked for."""
    asked = request.headers.get("a2a-extensions", "")
    request.headers["a2a-extensions"] = asked.replace(":v2", ":v1")


@fault.http_request(
    "jsonrpc.parameters-in-headers", "rest.parameters-in-headers", over=HTTP, profiles="extension"
)
def reads_first_extension_only(request: IncomingRequest) -> None:
    """Reads only the first of the extensions that a header lists."""
    request.headers["a2a-extensions"] = request.headers.get("a2a-extensions", "").partition(",")[0]


@fault.before("extension.unsupported-ignored")
def refuses_unknown_extension(call: HandlerCall) -> None:
    """Refuses a request for an extension that it does not know."""
    if set(call.context.requested_extensions) - {REQUIRED_EXTENSION}:
        raise errors.InvalidParamsError("Unknown extension")


@fault.http_request("version.patch-ignored", over=HTTP)
def patch_version_refused(request: IncomingRequest) -> None:
    """Refuses a version that carries a patch number, such as 1.0.1."""
    version = request.headers.get("a2a-version", "")
    request.headers["a2a-version"] = "0.0" if version.count(".") == 2 else version


def _accept_any_version(request: IncomingRequest) -> None:
    request.headers["a2a-version"] = "1.0" if request.headers.get("a2a-version") else ""


@fault.http_request("version.unsupported-refused", "version.requested-semantics", over=HTTP)
def serves_any_version(request: IncomingRequest) -> None:
    """Serves an `A2A-Version` that it does not support."""
    _accept_any_version(request)


@reported_in("https://github.com/a2aproject/a2a-java/pull/1066")
@fault.http_request("version.unsupported-refused", on=_ALL_BUT_SENDS, over=HTTP)
def version_checked_on_send_only(request: IncomingRequest) -> None:
    """Checks the version of a message, and of no other request."""
    _accept_any_version(request)


@fault.http_request("version.unsupported-refused", on=STREAMS, over=HTTP)
def version_unchecked_on_streams(request: IncomingRequest) -> None:
    """Opens a stream for any version."""
    _accept_any_version(request)


@fault.before("grpc.metadata-read", "grpc.parameters-validated", over="grpc", profiles="corrected")
def grpc_ignores_version(call: HandlerCall) -> None:
    """Does not read the version from gRPC metadata."""
    call.context.state["headers"]["a2a-version"] = "1.0"


@fault.http_request("version.empty-is-0-3", over=HTTP)
def missing_version_is_current(request: IncomingRequest) -> None:
    """Takes a request with no `A2A-Version` for 1.0, not 0.3."""
    request.headers["a2a-version"] = request.headers.get("a2a-version") or "1.0"


@fault.http_request(
    "parameters.names-ignore-case",
    "jsonrpc.parameters-in-headers",
    "rest.parameters-in-headers",
    on="list_tasks",
    over=HTTP,
)
def version_header_unread(request: IncomingRequest) -> None:
    """Misses the version header of a listing, as one does that looks for it in one case only."""
    request.headers["a2a-version"] = ""


@fault.http_request("rest.parameters-in-url", over="rest", profiles="corrected")
def version_in_query_ignored(request: IncomingRequest) -> None:
    """Does not read the version from the query."""
    request.query.pop("A2A-Version", None)
