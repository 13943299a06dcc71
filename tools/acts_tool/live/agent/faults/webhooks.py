"""Faults in the delivery of push notifications."""

import json
from typing import ClassVar

import httpx

from acts_tool.live.agent.hooks import CAPABLE, REGISTRATIONS, HandlerCall, Names, SeededFault
from acts_tool.live.agent.reply_parts import with_body


class _InDelivery(SeededFault):
    profiles = CAPABLE
    operations: ClassVar[Names] = REGISTRATIONS


class _DropsHeader(_InDelivery):
    header: ClassVar[str]

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        request.headers.pop(self.header, None)
        return [request]


class WebhookDropsCredentials(_DropsHeader):
    """Calls a webhook without the config's credentials."""

    section = "4.3.3"
    requirements = ("webhook.credentials-sent",)
    header = "Authorization"


class WebhookDropsToken(_DropsHeader):
    """Calls a webhook without the config's token."""

    requirements = ("push.create-registers",)
    header = "X-A2A-Notification-Token"


class WebhookWithoutContentType(_DropsHeader):
    """Calls a webhook without saying that the body is JSON."""

    requirements = ("webhook.posted",)
    report = "https://github.com/a2aproject/a2a-java/issues/486"
    header = "Content-Type"


class WebhookKeepsFirstCredentials(_InDelivery):
    """Calls every webhook with the credentials of the first that it called."""

    requirements = ("webhook.credentials-sent", "security.credentials-secret")

    def __init__(self) -> None:
        self._first = ""

    def webhook(self, request: httpx.Request) -> list[httpx.Request]:
        self._first = self._first or request.headers.get("Authorization", "")
        if self._first:
            request.headers["Authorization"] = self._first
        return [request]


class WebhookNeverCalled(_InDelivery):
    """Never calls a webhook."""

    section = "4.3.3"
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

    section = "4.3.3"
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
