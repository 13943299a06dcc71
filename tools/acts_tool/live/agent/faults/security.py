"""Faults in authentication, and in keeping users apart."""

from typing import Any, ClassVar

from a2a.server.context import ServerCallContext
from a2a.utils.errors import UnsupportedOperationError

from acts_tool.live.agent import access
from acts_tool.live.agent.card import WITH_EXTENDED_CARD
from acts_tool.live.agent.hooks import (
    CAPABLE,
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
    profiles = CAPABLE
    operations = ("subscribe_to_task",)


class SharesOtherUsersPushConfigs(RevealsOtherUsersTask):
    """Lets the caller read and change the push configs of another user's task."""

    requirements = ("access.task-operations-checked",)
    report = "https://github.com/a2aproject/a2a-go/pull/357"
    profiles = CAPABLE
    operations = PUSH_CONFIGS


class RevealsThatTaskExists(SeededFault):
    """Refuses a stream for another user's task in a way that shows that the task exists."""

    requirements = ("access.existence-hidden", "access.checked-first", "access.same-as-absent")
    report = "https://github.com/a2aproject/a2a-java/pull/1005"
    profiles = CAPABLE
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
