"""Faults in checking a request."""

import re
from typing import Any
from uuid import uuid4

from a2a.types import Role
from a2a.utils.errors import InternalError, InvalidParamsError

from acts_tool.live.agent.faults.kinds import HidesError, SwapsError
from acts_tool.live.agent.hooks import (
    CAPABLE,
    HTTP,
    SENDS,
    HandlerCall,
    IncomingRequest,
    SeededFault,
)
from acts_tool.live.agent.reply_parts import objects


class AcceptsInvalidParams(SeededFault):
    """Takes a negative `historyLength`, and a `pageSize` outside 1 to 100."""

    section = "3.3.2"
    requirements = ("validation.parameters", "list.page-size-min", "list.page-size-max")
    operations = ("get_task", "list_tasks")

    def before(self, call: HandlerCall) -> None:
        if call.params.history_length < 0:
            call.params.ClearField("history_length")
        if not 1 <= getattr(call.params, "page_size", 1) <= 100:
            call.params.ClearField("page_size")


class SendTakesNegativeHistory(SeededFault):
    """Takes a message with a negative `historyLength`."""

    requirements = ("validation.parameters",)
    operations = SENDS

    def before(self, call: HandlerCall) -> None:
        if call.params.configuration.history_length < 0:
            call.params.configuration.ClearField("history_length")


class AcceptsEmptyMessage(SeededFault):
    """Takes a message that has no parts."""

    section = "5.7"
    requirements = ("validation.parameters", "data.required-arrays-filled")
    operations = SENDS

    def before(self, call: HandlerCall) -> None:
        if call.params.HasField("message") and not call.params.message.parts:
            call.params.message.parts.add(text="")


class AcceptsIncompleteMessage(SeededFault):
    """Takes a message that has no `messageId` or no `role`."""

    requirements = ("validation.required-fields",)
    report = "https://github.com/a2aproject/a2a-python/issues/876"
    operations = SENDS

    def before(self, call: HandlerCall) -> None:
        message = call.params.message
        message.message_id = message.message_id or str(uuid4())
        message.role = message.role or Role.ROLE_USER


class AcceptsEmptyPart(SeededFault):
    """Takes a part that has no content."""

    requirements = ("part.one-content",)
    profiles = ("corrected",)
    operations = SENDS

    def before(self, call: HandlerCall) -> None:
        for part in call.params.message.parts:
            if not part.WhichOneof("content"):
                part.text = ""


class AcceptsPartOfTwoKinds(SeededFault):
    """Takes a part with both text and data, and reads the text."""

    requirements = ("part.one-content", "validation.schema")
    report = "https://github.com/a2aproject/a2a-java/pull/1065"
    bindings = HTTP
    operations = SENDS

    def http_request(self, request: IncomingRequest) -> None:
        for node in objects(request.params):
            if "text" in node:
                node.pop("data", None)


class InvalidMessageIsInternal(SwapsError):
    """Reports an invalid message as an internal error."""

    requirements = ("error.fits-cause", "jsonrpc.invalid-params", "validation.parameters")
    report = "https://github.com/a2aproject/a2a-java/issues/512"
    operations = SENDS
    right = InvalidParamsError


class BadPageTokenIsInternal(SwapsError):
    """Reports an invalid listing, such as one with a bad `pageToken`, as an internal error."""

    requirements = ("list.page-token-valid", "error.fits-cause")
    report = "https://github.com/a2aproject/a2a-python/pull/814"
    operations = ("list_tasks",)
    right = InvalidParamsError


class EmptyIdIsInternal(SwapsError):
    """Reports a request for a task with no id as an internal error."""

    requirements = ("validation.required-fields", "error.fits-cause")
    operations = ("get_task", "cancel_task")
    right = InvalidParamsError


class OddIdIsInternal(SeededFault):
    """Fails on a task id that is not a UUID."""

    requirements = ("error.fits-cause", "error.not-found")
    operations = ("get_task", "cancel_task")

    def before(self, call: HandlerCall) -> None:
        if len(call.task_id) not in (0, len(str(uuid4()))):
            raise InternalError("Badly formed UUID")


class IgnoresUnreadableFilter(SeededFault):
    """Passes over a filter or size of a listing that it cannot read."""

    requirements = ("validation.schema", "validation.parameters")
    bindings = HTTP
    operations = ("list_tasks",)

    def http_request(self, request: IncomingRequest) -> None:
        for name, value in list(request.params.items()):
            if re.fullmatch("[a-z]+|TASK_STATE_RUNNING", str(value)) and name != "includeArtifacts":
                del request.params[name]


class AcceptsAnyWebhookUrl(HidesError):
    """Confirms a push config whose URL is missing or is no URL."""

    requirements = ("validation.parameters", "validation.required-fields")
    profiles = CAPABLE
    operations = ("create_push_config",)
    right = InvalidParamsError

    async def answer(self, call: HandlerCall) -> Any:
        return call.params


class RefusesUnknownFields(SeededFault):
    """Refuses a message that has a field which it does not know."""

    requirements = ("data.unknown-fields-ignored",)
    bindings = HTTP
    operations = SENDS

    def http_request(self, request: IncomingRequest) -> None:
        if request.params.keys() - {"tenant", "message", "configuration", "metadata"}:
            request.params.clear()
