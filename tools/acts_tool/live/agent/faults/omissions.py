"""Faults that show when a request leaves out an optional member, or spells out its default."""

from a2a.types import Part, TaskPushNotificationConfig
from a2a.utils.errors import InternalError, InvalidParamsError

from acts_tool.live.agent.faults.kinds import crash
from acts_tool.live.agent.hooks import (
    CAPABLE,
    HTTP,
    REGISTRATIONS,
    SENDS,
    HandlerCall,
    IncomingRequest,
    OutgoingReply,
    SeededFault,
)
from acts_tool.live.agent.reply_parts import objects, within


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


class SubscribeNeedsBody(SeededFault):
    """Refuses a subscription by POST that has no body."""

    requirements = ("rest.task-routes",)
    report = "https://github.com/a2aproject/a2a-go/pull/381"
    profiles = CAPABLE
    bindings = ("rest",)
    operations = ("subscribe_to_task",)

    def before(self, call: HandlerCall) -> None:
        if call.context.state["headers"].get("content-length") == "0":
            raise InvalidParamsError("The body is not JSON")


class NullMemberCrashes(SeededFault):
    """Crashes on an optional member that is null, which ProtoJSON reads as unset."""

    requirements = ("data.same-model",)
    bindings = HTTP

    def http_reply(self, reply: OutgoingReply) -> None:
        if any(node.get("metadata", {}) is None for node in objects(reply.request.params)):
            crash(reply)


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
    profiles = CAPABLE
    operations = ("create_push_config",)

    def before(self, call: HandlerCall) -> None:
        if not call.params.id:
            raise InvalidParamsError("`id` is required")
