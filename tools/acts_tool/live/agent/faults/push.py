"""Faults in push notification configs, and in the delivery of notifications."""

import json
from functools import partial
from typing import Any
from uuid import uuid4

import httpx
from a2a.types import ListTaskPushNotificationConfigsResponse, TaskPushNotificationConfig
from a2a.utils.errors import A2AError, InternalError, TaskNotFoundError

from acts_tool.live.agent.editing import clear, swapped, with_body, within
from acts_tool.live.agent.hooks import HandlerCall, OutgoingReply
from acts_tool.live.agent.registry import CAPABLE, HTTP, SeededFault, fault, reported_in
from acts_tool.protocol.actions import CONFIGS, REGISTRATIONS, SENDS

_webhook_fault = partial(fault.webhook, on=REGISTRATIONS, profiles=CAPABLE)


@fault.after("push.config-persists", "push.create-registers", on="create_push_config")
async def push_config_not_kept(call: HandlerCall, result: Any) -> None:
    """Confirms a push config and then forgets it."""
    await call.delete_push_config(result)


@fault.after("push.config-persists", "idempotency.reads", on="get_push_config")
async def reading_consumes_push_config(call: HandlerCall, result: Any) -> None:
    """Forgets a push config once it has been read."""
    await call.delete_push_config(result)


@reported_in("https://github.com/a2aproject/a2a-python/issues/1237")
@fault.after("push.create-returns-config", on="create_push_config")
async def push_config_without_id(call: HandlerCall, result: Any) -> None:
    """Returns a new push config without the id that it stored it under."""
    clear(result, TaskPushNotificationConfig, "id")


@reported_in("https://github.com/a2aproject/a2a-js/issues/682")
@fault(
    "send.push-config-registers",
    on=("send_streaming_message", "get_push_config", "list_push_configs"),
)
class StreamedPushConfigWithoutTask(SeededFault):
    """Stores the push config of a streamed message without the id of its task."""

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.operation == "send_streaming_message":
            self.seen.add(call.params.configuration.task_push_notification_config.url)
        for config in within(result, TaskPushNotificationConfig):
            if config.url in self.seen:
                config.ClearField("task_id")


@fault.refused("validation.parameters", on=SENDS, profiles=CAPABLE)
async def refused_message_registers_webhook(call: HandlerCall, error: A2AError) -> Any:
    """Stores the push config of a message that it then refuses."""
    config = call.params.configuration.task_push_notification_config
    if call.task_id and config.url:
        config.task_id = call.task_id
        await call.handler.on_create_task_push_notification_config(config, call.context)
    raise error


@reported_in("https://github.com/a2aproject/a2a-js/pull/543")
@fault.before("push.config-persists", "push.create-returns-config", on="create_push_config")
def push_configs_share_id(call: HandlerCall) -> None:
    """Gives each push config the id of its task, so that a second replaces the first."""
    call.params.id = call.params.task_id


@fault.refused("push.create-unknown-task-not-found", on="create_push_config")
async def push_config_for_unknown_task(call: HandlerCall, error: A2AError) -> Any:
    """Confirms a push config for a task that does not exist."""
    if isinstance(error, TaskNotFoundError):
        return call.params
    raise error


@fault.refused("push.get-missing-fails", "push.get-missing-not-found", on="get_push_config")
async def push_get_invents_config(call: HandlerCall, error: A2AError) -> Any:
    """Returns a push config for an id that does not exist."""
    if not isinstance(error, TaskNotFoundError):
        raise error
    url = "https://example.com/hook"
    return TaskPushNotificationConfig(task_id=call.task_id, id=call.params.id, url=url)


@reported_in("https://github.com/a2aproject/a2a-js/pull/630")
@fault.refused("push.get-missing-not-found", on="get_push_config")
async def missing_config_is_internal(call: HandlerCall, error: A2AError) -> Any:
    """Reports a push config that does not exist as an internal error."""
    raise swapped(error, TaskNotFoundError, InternalError)


@fault.after("push.get-returns-config", on="get_push_config")
async def push_get_drops_settings(call: HandlerCall, result: Any) -> None:
    """Returns a push config without its URL and authentication."""
    clear(result, TaskPushNotificationConfig, "url", "authentication")


@fault.after("push.list-returns-all", on="list_push_configs")
async def push_list_incomplete(call: HandlerCall, result: Any) -> None:
    """Lists only the first of a task's push configs."""
    del result.configs[1:]


@reported_in("https://github.com/a2aproject/a2a-java/pull/552")
@fault.after("push.list-returns-all", on="list_push_configs")
async def push_page_one_short(call: HandlerCall, result: Any) -> None:
    """Lists one push config fewer than `pageSize`, and no token for the rest."""
    if call.params.page_size:
        del result.configs[call.params.page_size - 1 :]


@reported_in("https://github.com/a2aproject/a2a-go/pull/338")
@fault.http_reply(
    "push.list-returns-all", "rest.bodies-are-messages", on="list_push_configs", over=HTTP
)
def push_list_is_bare_array(reply: OutgoingReply) -> None:
    """Lists push configs as a bare array."""
    if not reply.error:
        reply.result = reply.result.get("configs", [])


@fault("push.list-returns-all", "push.get-missing-fails", on=CONFIGS)
class PushConfigsSharedByTasks(SeededFault):
    """Keeps the push configs of all tasks under the first task that had one."""

    _first = ""

    def before(self, call: HandlerCall) -> None:
        self._first = call.params.task_id = self._first or call.task_id


@fault.refused("push.list-unknown-task-not-found", on="list_push_configs")
async def push_list_for_unknown_task(call: HandlerCall, error: A2AError) -> Any:
    """Lists no push configs, and gives no error, for a task that does not exist."""
    if isinstance(error, TaskNotFoundError):
        return ListTaskPushNotificationConfigsResponse()
    raise error


@fault.refused("push.delete-unknown-task-not-found", on="delete_push_config")
async def push_delete_for_unknown_task(call: HandlerCall, error: A2AError) -> Any:
    """Confirms the deletion of a push config of a task that does not exist."""
    if isinstance(error, TaskNotFoundError):
        return None
    raise error


@fault.before("push.delete-removes", "push.delete-stops-delivery", on="delete_push_config")
def push_delete_keeps_config(call: HandlerCall) -> None:
    """Confirms the deletion of a push config but keeps it."""
    if call.params.id:
        call.params.id = str(uuid4())


@fault.before("push.delete-removes", on="delete_push_config")
def push_delete_fails(call: HandlerCall) -> None:
    """Answers the deletion of a push config with an internal error."""
    raise InternalError("The config cannot be deleted")


@fault("push.delete-idempotent", on="delete_push_config")
class PushDeleteNotIdempotent(SeededFault):
    """Refuses to delete a push config a second time."""

    async def after(self, call: HandlerCall, result: Any) -> None:
        config = (call.task_id, call.params.id)
        if config in self.seen:
            raise InternalError("The config is already deleted")
        self.seen.add(config)


@_webhook_fault("webhook.credentials-sent")
def webhook_drops_credentials(request: httpx.Request) -> list[httpx.Request]:
    """Calls a webhook without the config's credentials."""
    request.headers.pop("Authorization", None)
    return [request]


@_webhook_fault("push.create-registers")
def webhook_drops_token(request: httpx.Request) -> list[httpx.Request]:
    """Calls a webhook without the config's token."""
    request.headers.pop("X-A2A-Notification-Token", None)
    return [request]


@reported_in("https://github.com/a2aproject/a2a-java/issues/486")
@_webhook_fault("webhook.posted")
def webhook_without_content_type(request: httpx.Request) -> list[httpx.Request]:
    """Calls a webhook without saying that the body is JSON."""
    request.headers.pop("Content-Type", None)
    return [request]


@fault(
    "webhook.credentials-sent", "security.credentials-secret", on=REGISTRATIONS, profiles=CAPABLE
)
class WebhookKeepsFirstCredentials(SeededFault):
    """Calls every webhook with the credentials of the first that it called."""

    _first = ""

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        self._first = self._first or request.headers.get("Authorization", "")
        if self._first:
            request.headers["Authorization"] = self._first
        return [request]


@_webhook_fault("webhook.at-least-once", "webhook.posted", "push.create-registers")
def webhook_never_called(request: httpx.Request) -> list[httpx.Request]:
    """Never calls a webhook."""
    return []


@fault("webhook.at-least-once", on=REGISTRATIONS, profiles=CAPABLE)
class OnlyFirstWebhookCalled(SeededFault):
    """Calls only the first of a task's webhooks."""

    def __init__(self) -> None:
        self._first: dict[str, httpx.URL] = {}

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        (event,) = json.loads(request.content).values()
        first = self._first.setdefault(event.get("taskId", event.get("id")), request.url)
        return [request] if request.url == first else []


@_webhook_fault("push.create-registers")
def webhook_misses_interruption(request: httpx.Request) -> list[httpx.Request]:
    """Does not tell a webhook that its task needs input."""
    return [] if b"TASK_STATE_INPUT_REQUIRED" in request.content else [request]


@reported_in("https://github.com/a2aproject/a2a-java/pull/775")
@fault("events.in-order", on=REGISTRATIONS, profiles=CAPABLE)
class WebhookOutOfOrder(SeededFault):
    """Tells a webhook that its task is working after it has told it of the end."""

    _late: tuple[httpx.Request, ...] = ()

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        if b"TASK_STATE_WORKING" in request.content:
            self._late = (request,)
            return []
        return [request, *self._late] if b"TASK_STATE_COMPLETED" in request.content else [request]


@_webhook_fault("webhook.payload")
def webhook_bare_payload(request: httpx.Request) -> list[httpx.Request]:
    """Posts an event without the StreamResponse around it."""
    (event,) = json.loads(request.content).values()
    return [with_body(request, event)]


def _drop_push_config(call: HandlerCall, *, if_immediate: bool) -> None:
    """Drop the push config of a message whose `returnImmediately` is as given."""
    configuration = call.params.configuration
    if call.params.HasField("configuration") and configuration.return_immediately == if_immediate:
        configuration.ClearField("task_push_notification_config")


@reported_in("https://github.com/a2aproject/a2a-java/pull/483")
@fault.before("send.push-config-registers", on="send_message", profiles=CAPABLE)
def send_ignores_push_config(call: HandlerCall) -> None:
    """Does not store a push config that comes with a blocking send."""
    _drop_push_config(call, if_immediate=False)


@fault.before("send.push-config-registers", on="send_streaming_message")
def stream_ignores_push_config(call: HandlerCall) -> None:
    """Does not store a push config that comes with a streamed message."""
    _drop_push_config(call, if_immediate=False)


@reported_in("https://github.com/a2aproject/a2a-python/pull/394")
@fault.before(
    "send.push-config-registers",
    "send.return-immediately-limited",
    on="send_message",
    profiles=CAPABLE,
)
def non_blocking_send_not_pushed(call: HandlerCall) -> None:
    """Does not notify the webhook that comes with a non-blocking send."""
    _drop_push_config(call, if_immediate=True)


@reported_in("https://github.com/a2aproject/a2a-python/pull/1191")
@_webhook_fault("webhook.at-least-once")
def webhook_misses_failure(request: httpx.Request) -> list[httpx.Request]:
    """Does not tell a webhook that its task failed."""
    return [] if b"TASK_STATE_FAILED" in request.content else [request]


@_webhook_fault("webhook.posted")
def webhook_sends_null_credentials(request: httpx.Request) -> list[httpx.Request]:
    """Sends `Bearer null` to a webhook whose config has no credentials."""
    request.headers.setdefault("Authorization", "Bearer null")
    return [request]
