"""Faults in checking a request, and in reading one that leaves out an optional member."""

import re
from typing import Any
from uuid import uuid4

from a2a.types import Part, Role, TaskPushNotificationConfig
from a2a.utils.errors import InternalError, InvalidParamsError

from acts_tool.core.values import Json
from acts_tool.live.agent.faults.kinds import CrashesOn, HidesError, SwapsError, crash
from acts_tool.live.agent.hooks import (
    CAPABLE,
    HTTP,
    REGISTRATIONS,
    SENDS,
    HandlerCall,
    IncomingRequest,
    OutgoingReply,
    SeededFault,
    objects,
    within,
)


class AcceptsInvalidParams(SeededFault):
    """Takes a negative `historyLength`, and a `pageSize` outside 1 to 100."""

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


class ExtendedCardNeedsParams(SeededFault):
    """Fails with an internal error when GetExtendedAgentCard comes without `params`."""

    requirements = ("jsonrpc.envelope",)
    report = "https://github.com/a2aproject/a2a-js/issues/681"
    bindings = ("jsonrpc",)
    operations = ("get_extended_agent_card",)

    def http_reply(self, reply: OutgoingReply) -> None:
        if "params" not in reply.request.envelope and reply.status == 200:
            reply.body.pop("result", None)
            reply.body["error"] = {"code": -32603, "message": "Cannot read `tenant`"}


class MissingParamsCrash(SeededFault):
    """Crashes when a method that names a task comes without `params`."""

    requirements = ("jsonrpc.invalid-params",)
    bindings = ("jsonrpc",)
    operations = ("get_task", "cancel_task", "subscribe_to_task", "list_push_configs")

    def http_reply(self, reply: OutgoingReply) -> None:
        if reply.request.operation and "params" not in reply.request.envelope:
            crash(reply)


class PostNeedsBody(SeededFault):
    """Refuses a subscription or a cancellation by POST that has no body."""

    requirements = ("rest.task-routes",)
    report = "https://github.com/a2aproject/a2a-go/pull/381"
    bindings = ("rest",)
    operations = ("subscribe_to_task", "cancel_task")

    def before(self, call: HandlerCall) -> None:
        if call.context.state["headers"].get("content-length") == "0":
            raise InvalidParamsError("The body is not JSON")


class NullMemberCrashes(CrashesOn):
    """Crashes on an optional member that is null, which ProtoJSON reads as unset."""

    requirements = ("data.same-model",)

    def triggers(self, node: dict[str, Json]) -> bool:
        return node.get("metadata", {}) is None


class WrongTypeCrashes(CrashesOn):
    """Crashes on `metadata` that is text, not an object."""

    requirements = ("validation.schema", "error.fits-cause")

    def triggers(self, node: dict[str, Json]) -> bool:
        return isinstance(node.get("metadata"), str)


class EnumNumberCrashes(CrashesOn):
    """Crashes on a role that is given by its number, which ProtoJSON reads."""

    requirements = ("json.enum-names",)

    def triggers(self, node: dict[str, Json]) -> bool:
        return isinstance(node.get("role"), int)


class TaskReferenceCrashes(CrashesOn):
    """Crashes on a message that refers to other tasks."""

    requirements = ("error.fits-cause",)

    def triggers(self, node: dict[str, Json]) -> bool:
        return bool(node.get("referenceTaskIds"))


class MissingIdCrashes(CrashesOn):
    """Crashes on a JSON-RPC request that has no `id`."""

    requirements = ("jsonrpc.envelope",)
    bindings = ("jsonrpc",)

    def triggers(self, node: dict[str, Json]) -> bool:
        return "method" in node and node.get("id") is None


class EmptyTaskIdIsLookedUp(SeededFault):
    """Takes an empty `taskId` in a message for the id of a task."""

    requirements = ("data.same-model",)
    bindings = HTTP
    operations = SENDS

    def http_request(self, request: IncomingRequest) -> None:
        for node in objects(request.params):
            if node.get("taskId") == "":
                node["taskId"] = "no-such-task"


class FileNeedsName(SeededFault):
    """Fails with an internal error on a file that has no name."""

    requirements = ("data.same-model",)
    operations = SENDS

    def before(self, call: HandlerCall) -> None:
        if any((part.raw or part.url) and not part.filename for part in within(call.params, Part)):
            raise InternalError("`filename` is null")


class PushSchemeNeedsCredentials(SeededFault):
    """Fails with an internal error on a push config that has a scheme and no credentials."""

    requirements = ("push.create-returns-config",)
    profiles = CAPABLE
    operations = REGISTRATIONS

    def before(self, call: HandlerCall) -> None:
        for config in within(call.params, TaskPushNotificationConfig):
            if config.authentication.scheme and not config.authentication.credentials:
                raise InternalError("`credentials` is null")


class PushConfigNeedsId(SeededFault):
    """Refuses a push config that has no id."""

    requirements = ("push.create-returns-config",)
    report = "https://github.com/a2aproject/a2a-java/pull/1092"
    operations = ("create_push_config",)

    def before(self, call: HandlerCall) -> None:
        if not call.params.id:
            raise InvalidParamsError("`id` is required")
