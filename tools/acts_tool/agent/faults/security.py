"""Faults in authentication, and in keeping users apart."""

from typing import Any

from a2a.server.context import ServerCallContext
from a2a.types import AgentCard

from acts_tool.agent import access
from acts_tool.agent.hooks import CAPABLE, Call, SeededFault


class IgnoresPermissions(SeededFault):
    """Serves a token that lacks permission."""

    section = "3.3.2"
    profiles = CAPABLE

    def token(self, token: str, extended_card: bool) -> str:
        return access.TOKEN if token == access.INSUFFICIENT_TOKEN else token


class UndeclaredExtendedCard(SeededFault):
    """Serves an extended card though its card says that it has none."""

    section = "3.3.4"
    profiles = ("reduced",)
    operations = ("get_extended_agent_card",)

    def enforced_card(self, card: AgentCard) -> None:
        card.capabilities.extended_agent_card = True


class ServesWithoutCredentials(SeededFault):
    """Serves a request that has no credentials."""

    section = "7.4"
    profiles = ("auth",)

    def token(self, token: str, extended_card: bool) -> str:
        return token if token or extended_card else access.TOKEN


class AcceptsAnyToken(SeededFault):
    """Serves a token that it never issued."""

    section = "7.4"
    profiles = CAPABLE

    def token(self, token: str, extended_card: bool) -> str:
        return token if token in ("", access.INSUFFICIENT_TOKEN) else access.TOKEN


class RevealsOtherUsersTask(SeededFault):
    """Returns another user's task."""

    section = "13.1"
    operations = ("get_task",)

    def before(self, call: Call) -> None:
        if call.params.id == access.OTHER_USER_TASK_ID:
            call.context.user = access.OTHER_USER


class ListsOtherUsersTasks(SeededFault):
    """Lists another user's tasks with the caller's."""

    section = "13.1"
    operations = ("list_tasks",)

    async def after(self, call: Call, result: Any) -> None:
        as_other_user = ServerCallContext(user=access.OTHER_USER)
        result.tasks.extend((await call.handler.on_list_tasks(call.params, as_other_user)).tasks)


class CancelsOtherUsersTask(RevealsOtherUsersTask):
    """Lets the caller cancel another user's task."""

    section = "13.1"
    operations = ("cancel_task",)


class ExtendedCardWithoutCredentials(SeededFault):
    """Serves the extended card to a caller with no credentials."""

    section = "13.3"
    profiles = CAPABLE
    operations = ("get_extended_agent_card",)

    def token(self, token: str, extended_card: bool) -> str:
        return access.TOKEN if extended_card and not token else token
