"""Faults in push notification configs, and in the delivery of notifications."""

import json
from typing import Any, ClassVar
from uuid import uuid4

import httpx
from a2a.types import (
    DeleteTaskPushNotificationConfigRequest,
    ListTaskPushNotificationConfigsResponse,
    TaskPushNotificationConfig,
)
from a2a.utils.errors import A2AError, InternalError, TaskNotFoundError

from acts_tool.live.agent.faults.kinds import DropsFields, HidesError, SwapsError
from acts_tool.live.agent.hooks import (
    CAPABLE,
    HTTP,
    PUSH_CONFIGS,
    REGISTRATIONS,
    SENDS,
    HandlerCall,
    Names,
    OutgoingReply,
    SeededFault,
    with_body,
    within,
)


async def _delete(call: HandlerCall, config: TaskPushNotificationConfig) -> None:
    request = DeleteTaskPushNotificationConfigRequest(task_id=config.task_id, id=config.id)
    await call.handler.on_delete_task_push_notification_config(request, call.context)


class PushConfigNotKept(SeededFault):
    """Confirms a push config and then forgets it."""

    requirements: ClassVar[Names] = ("push.config-persists", "push.create-registers")
    operations: ClassVar[Names] = ("create_push_config",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        await _delete(call, result)


class ReadingConsumesPushConfig(PushConfigNotKept):
    """Forgets a push config once it has been read."""

    requirements = ("push.config-persists", "idempotency.reads")
    operations = ("get_push_config",)


class PushConfigWithoutId(DropsFields):
    """Returns a new push config without the id that it stored it under."""

    requirements = ("push.create-returns-config",)
    report = "https://github.com/a2aproject/a2a-python/issues/1237"
    operations = ("create_push_config",)
    owner, fields = TaskPushNotificationConfig, ("id",)


class StreamedPushConfigWithoutTask(SeededFault):
    """Stores the push config of a streamed message without the id of its task."""

    requirements = ("send.push-config-registers",)
    report = "https://github.com/a2aproject/a2a-js/issues/682"
    profiles = CAPABLE
    operations = ("send_streaming_message", "get_push_config", "list_push_configs")

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.operation == "send_streaming_message":
            self.seen.add(call.params.configuration.task_push_notification_config.url)
        for config in within(result, TaskPushNotificationConfig):
            if config.url in self.seen:
                config.ClearField("task_id")


class RefusedMessageRegistersWebhook(SeededFault):
    """Stores the push config of a message that it then refuses."""

    requirements = ("validation.parameters",)
    profiles = CAPABLE
    operations = SENDS

    async def refused(self, call: HandlerCall, error: A2AError) -> Any:
        config = call.params.configuration.task_push_notification_config
        if call.task_id and config.url:
            config.task_id = call.task_id
            await call.handler.on_create_task_push_notification_config(config, call.context)
        raise error


class PushConfigsShareId(SeededFault):
    """Gives each push config the id of its task, so that a second replaces the first."""

    requirements = ("push.config-persists", "push.create-returns-config")
    report = "https://github.com/a2aproject/a2a-js/pull/543"
    operations = ("create_push_config",)

    def before(self, call: HandlerCall) -> None:
        call.params.id = call.params.task_id


class PushConfigForUnknownTask(HidesError):
    """Confirms a push config for a task that does not exist."""

    requirements = ("push.create-unknown-task-not-found",)
    operations = ("create_push_config",)
    right = TaskNotFoundError

    async def answer(self, call: HandlerCall) -> Any:
        return call.params


class PushGetInventsConfig(HidesError):
    """Returns a push config for an id that does not exist."""

    requirements = ("push.get-missing-fails", "push.get-missing-not-found")
    operations = ("get_push_config",)
    right = TaskNotFoundError

    async def answer(self, call: HandlerCall) -> Any:
        url = "https://example.com/hook"
        return TaskPushNotificationConfig(task_id=call.task_id, id=call.params.id, url=url)


class MissingConfigIsInternal(SwapsError):
    """Reports a push config that does not exist as an internal error."""

    requirements = ("push.get-missing-not-found",)
    report = "https://github.com/a2aproject/a2a-js/pull/630"
    operations = ("get_push_config",)
    right = TaskNotFoundError


class PushGetDropsSettings(DropsFields):
    """Returns a push config without its URL and authentication."""

    requirements = ("push.get-returns-config",)
    operations = ("get_push_config",)
    owner, fields = TaskPushNotificationConfig, ("url", "authentication")


class PushListIncomplete(SeededFault):
    """Lists only the first of a task's push configs."""

    requirements = ("push.list-returns-all",)
    operations = ("list_push_configs",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        del result.configs[1:]


class PushPageOneShort(SeededFault):
    """Lists one push config fewer than `pageSize`, and no token for the rest."""

    requirements = ("push.list-returns-all",)
    report = "https://github.com/a2aproject/a2a-java/pull/552"
    operations = ("list_push_configs",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.params.page_size:
            del result.configs[call.params.page_size - 1 :]


class PushListIsBareArray(SeededFault):
    """Lists push configs as a bare array."""

    requirements = ("push.list-returns-all", "rest.bodies-are-messages")
    report = "https://github.com/a2aproject/a2a-go/pull/338"
    bindings = HTTP
    operations = ("list_push_configs",)

    def http_reply(self, reply: OutgoingReply) -> None:
        if not reply.error:
            reply.result = reply.result.get("configs", [])


class PushConfigsSharedByTasks(SeededFault):
    """Keeps the push configs of all tasks under the first task that had one."""

    requirements = ("push.list-returns-all", "push.get-missing-fails")
    operations = PUSH_CONFIGS
    _first = ""

    def before(self, call: HandlerCall) -> None:
        self._first = call.params.task_id = self._first or call.task_id


class PushListForUnknownTask(HidesError):
    """Lists no push configs, and gives no error, for a task that does not exist."""

    requirements = ("push.list-unknown-task-not-found",)
    operations = ("list_push_configs",)
    right = TaskNotFoundError

    async def answer(self, call: HandlerCall) -> Any:
        return ListTaskPushNotificationConfigsResponse()


class PushDeleteForUnknownTask(HidesError):
    """Confirms the deletion of a push config of a task that does not exist."""

    requirements = ("push.delete-unknown-task-not-found",)
    operations = ("delete_push_config",)
    right = TaskNotFoundError

    async def answer(self, call: HandlerCall) -> Any:
        return None


class PushDeleteKeepsConfig(SeededFault):
    """Confirms the deletion of a push config but keeps it."""

    requirements = ("push.delete-removes", "push.delete-stops-delivery")
    operations = ("delete_push_config",)

    def before(self, call: HandlerCall) -> None:
        if call.params.id:
            call.params.id = str(uuid4())


class PushDeleteFails(SeededFault):
    """Answers the deletion of a push config with an internal error."""

    requirements = ("push.delete-removes",)
    operations = ("delete_push_config",)

    def before(self, call: HandlerCall) -> None:
        raise InternalError("The config cannot be deleted")


class PushDeleteNotIdempotent(SeededFault):
    """Refuses to delete a push config a second time."""

    requirements = ("push.delete-idempotent",)
    operations = ("delete_push_config",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        config = (call.task_id, call.params.id)
        if config in self.seen:
            raise InternalError("The config is already deleted")
        self.seen.add(config)


class _InDelivery(SeededFault):
    profiles = CAPABLE
    operations: ClassVar[Names] = REGISTRATIONS


class _DropsWebhookHeader(_InDelivery):
    header: ClassVar[str]

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        request.headers.pop(self.header, None)
        return [request]


class WebhookDropsCredentials(_DropsWebhookHeader):
    """Calls a webhook without the config's credentials."""

    requirements = ("webhook.credentials-sent",)
    header = "Authorization"


class WebhookDropsToken(_DropsWebhookHeader):
    """Calls a webhook without the config's token."""

    requirements = ("push.create-registers",)
    header = "X-A2A-Notification-Token"


class WebhookWithoutContentType(_DropsWebhookHeader):
    """Calls a webhook without saying that the body is JSON."""

    requirements = ("webhook.posted",)
    report = "https://github.com/a2aproject/a2a-java/issues/486"
    header = "Content-Type"


class WebhookKeepsFirstCredentials(_InDelivery):
    """Calls every webhook with the credentials of the first that it called."""

    requirements = ("webhook.credentials-sent", "security.credentials-secret")
    _first = ""

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        self._first = self._first or request.headers.get("Authorization", "")
        if self._first:
            request.headers["Authorization"] = self._first
        return [request]


class WebhookNeverCalled(_InDelivery):
    """Never calls a webhook."""

    requirements = ("webhook.at-least-once", "webhook.posted", "push.create-registers")

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        return []


class OnlyFirstWebhookCalled(_InDelivery):
    """Calls only the first of a task's webhooks."""

    requirements = ("webhook.at-least-once",)

    def __init__(self) -> None:
        self._first: dict[str, httpx.URL] = {}

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        (event,) = json.loads(request.content).values()
        first = self._first.setdefault(event.get("taskId", event.get("id")), request.url)
        return [request] if request.url == first else []


class WebhookMissesInterruption(_InDelivery):
    """Does not tell a webhook that its task needs input."""

    requirements = ("push.create-registers",)

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        return [] if b"TASK_STATE_INPUT_REQUIRED" in request.content else [request]


class WebhookOutOfOrder(_InDelivery):
    """Tells a webhook that its task is working after it has told it of the end."""

    requirements = ("events.in-order",)
    report = "https://github.com/a2aproject/a2a-java/pull/775"

    def __init__(self) -> None:
        self._late: list[httpx.Request] = []

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        if b"TASK_STATE_WORKING" in request.content:
            self._late = [request]
            return []
        return [request, *self._late] if b"TASK_STATE_COMPLETED" in request.content else [request]


class WebhookBarePayload(_InDelivery):
    """Posts an event without the StreamResponse around it."""

    requirements = ("webhook.payload",)

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        (event,) = json.loads(request.content).values()
        return [with_body(request, event)]


class SendIgnoresPushConfig(_InDelivery):
    """Does not store a push config that comes with a blocking send."""

    requirements: ClassVar[Names] = ("send.push-config-registers",)
    report = "https://github.com/a2aproject/a2a-java/pull/483"
    operations = ("send_message",)

    def applies(self, call: HandlerCall) -> bool:
        return not call.params.configuration.return_immediately

    def before(self, call: HandlerCall) -> None:
        if call.params.HasField("configuration") and self.applies(call):
            call.params.configuration.ClearField("task_push_notification_config")


class StreamIgnoresPushConfig(SendIgnoresPushConfig):
    """Does not store a push config that comes with a streamed message."""

    requirements = ("send.push-config-registers",)
    operations = ("send_streaming_message",)


class NonBlockingSendNotPushed(SendIgnoresPushConfig):
    """Does not notify the webhook that comes with a non-blocking send."""

    requirements = ("send.push-config-registers", "send.return-immediately-limited")
    report = "https://github.com/a2aproject/a2a-python/pull/394"

    def applies(self, call: HandlerCall) -> bool:
        return not super().applies(call)


class WebhookMissesFailure(_InDelivery):
    """Does not tell a webhook that its task failed."""

    requirements = ("webhook.at-least-once",)
    report = "https://github.com/a2aproject/a2a-python/pull/1191"

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        return [] if b"TASK_STATE_FAILED" in request.content else [request]


class WebhookSendsNullCredentials(_InDelivery):
    """Sends `Bearer null` to a webhook whose config has no credentials."""

    requirements = ("webhook.posted",)

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        request.headers.setdefault("Authorization", "Bearer null")
        return [request]
