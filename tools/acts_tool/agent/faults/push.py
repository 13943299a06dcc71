"""Faults in push notification configs and their delivery."""

import json
from typing import Any
from uuid import uuid4

import httpx
from a2a.types import (
    AgentCard,
    DeleteTaskPushNotificationConfigRequest,
    TaskPushNotificationConfig,
)
from a2a.utils.errors import (
    A2AError,
    InternalError,
    TaskNotFoundError,
)

from acts_tool.agent.hooks import CAPABLE, PUSH_CONFIGS, SENDS, Call, SeededFault

_REGISTRATIONS = (*SENDS, "create_push_config")


class PushConfigNotKept(SeededFault):
    """Confirms a push config and then forgets it."""

    section = "3.1.7"
    profiles = CAPABLE
    operations = ("create_push_config",)

    async def after(self, call: Call, result: Any) -> None:
        config = DeleteTaskPushNotificationConfigRequest(task_id=result.task_id, id=result.id)
        await call.handler.on_delete_task_push_notification_config(config, call.context)


class PushConfigForUnknownTask(SeededFault):
    """Confirms a push config for a task that does not exist."""

    section = "3.1.7"
    profiles = CAPABLE
    operations = ("create_push_config",)

    async def refused(self, call: Call, error: A2AError) -> Any:
        if not isinstance(error, TaskNotFoundError):
            raise error
        return call.params


class PushGetInventsConfig(SeededFault):
    """Returns a push config for an id that does not exist."""

    section = "3.1.8"
    profiles = CAPABLE
    operations = ("get_push_config",)

    async def refused(self, call: Call, error: A2AError) -> Any:
        if not isinstance(error, TaskNotFoundError):
            raise error
        return TaskPushNotificationConfig(
            task_id=call.params.task_id, id=call.params.id, url="https://example.com/hook"
        )


class PushListIncomplete(SeededFault):
    """Lists only the first of a task's push configs."""

    section = "3.1.9"
    profiles = CAPABLE
    operations = ("list_push_configs",)

    async def after(self, call: Call, result: Any) -> None:
        del result.configs[1:]


class PushDeleteKeepsConfig(SeededFault):
    """Confirms the deletion of a push config but keeps it."""

    section = "3.1.10"
    profiles = CAPABLE
    operations = ("delete_push_config",)

    def before(self, call: Call) -> None:
        if call.params.id:
            call.params.id = str(uuid4())


class PushDeleteNotIdempotent(SeededFault):
    """Refuses to delete a push config a second time."""

    section = "3.1.10"
    profiles = CAPABLE
    operations = ("delete_push_config",)

    def __init__(self) -> None:
        self._deleted: set[tuple[str, str]] = set()

    async def after(self, call: Call, result: Any) -> None:
        config = (call.params.task_id, call.params.id)
        if config in self._deleted:
            raise InternalError("The config is already deleted")
        self._deleted.add(config)


class UndeclaredPush(SeededFault):
    """Serves push configs though its card says that it does not."""

    section = "3.3.4"
    profiles = ("reduced",)
    operations = PUSH_CONFIGS

    def enforced_card(self, card: AgentCard) -> None:
        card.capabilities.push_notifications = True


class WebhookDropsCredentials(SeededFault):
    """Calls a webhook without the config's credentials."""

    section = "4.3.3"
    profiles = CAPABLE
    operations = _REGISTRATIONS

    def webhook(self, request: httpx.Request) -> httpx.Request | None:
        request.headers.pop("Authorization", None)
        return request


class WebhookNeverCalled(SeededFault):
    """Never calls a webhook."""

    section = "4.3.3"
    profiles = CAPABLE
    operations = _REGISTRATIONS

    def webhook(self, request: httpx.Request) -> httpx.Request | None:
        return None


class WebhookBarePayload(SeededFault):
    """Posts an event without the StreamResponse around it."""

    section = "4.3.3"
    profiles = CAPABLE
    operations = _REGISTRATIONS

    def webhook(self, request: httpx.Request) -> httpx.Request | None:
        (event,) = json.loads(request.content).values()
        del request.headers["Content-Length"]
        return httpx.Request(
            "POST", request.url, headers=request.headers, json=event, extensions=request.extensions
        )
