"""Faults in checking a request, and in reading one that leaves out an optional member."""

import re
from typing import Any
from uuid import uuid4

from a2a.types import Part, Role, TaskPushNotificationConfig
from a2a.utils.errors import A2AError, InternalError, InvalidParamsError

from acts_tool.live.agent.editing import objects, swapped, within
from acts_tool.live.agent.hooks import HandlerCall, IncomingRequest, OutgoingReply
from acts_tool.live.agent.registry import CAPABLE, HTTP, fault, reported_in
from acts_tool.protocol.actions import REGISTRATIONS, SENDS


@fault.before(
    "validation.parameters",
    "list.page-size-min",
    "list.page-size-max",
    on=("get_task", "list_tasks"),
)
def accepts_invalid_params(call: HandlerCall) -> None:
    """Takes a negative `historyLength`, and a `pageSize` outside 1 to 100."""
    if call.params.history_length < 0:
        call.params.ClearField("history_length")
    if not 1 <= getattr(call.params, "page_size", 1) <= 100:
        call.params.ClearField("page_size")


@fault.before("validation.parameters", on=SENDS)
def send_takes_negative_history(call: HandlerCall) -> None:
    """Takes a message with a negative `historyLength`."""
    if call.params.configuration.history_length < 0:
        call.params.configuration.ClearField("history_length")


@fault.before("validation.parameters", "data.required-arrays-filled", section="5.7", on=SENDS)
def accepts_empty_message(call: HandlerCall) -> None:
    """Takes a message that has no parts."""
    if call.params.HasField("message") and not call.params.message.parts:
        call.params.message.parts.add(text="")


@reported_in("https://github.com/a2aproject/a2a-python/issues/876")
@fault.before("validation.required-fields", on=SENDS)
def accepts_incomplete_message(call: HandlerCall) -> None:
    """Takes a message that has no `messageId` or no `role`."""
    message = call.params.message
    message.message_id = message.message_id or str(uuid4())
    message.role = message.role or Role.ROLE_USER


@fault.before("part.one-content", on=SENDS, profiles="corrected")
def accepts_empty_part(call: HandlerCall) -> None:
    """Takes a part that has no content."""
    for part in call.params.message.parts:
        if not part.WhichOneof("content"):
            part.text = ""


@reported_in("https://github.com/a2aproject/a2a-java/pull/1065")
@fault.http_request("part.one-content", "validation.schema", on=SENDS, over=HTTP)
def accepts_part_of_two_kinds(request: IncomingRequest) -> None:
    """Takes a part with both text and data, and reads the text."""
    for node in objects(request.params, having="text"):
        node.pop("data", None)


@reported_in("https://github.com/a2aproject/a2a-java/issues/512")
@fault.refused("error.fits-cause", "jsonrpc.invalid-params", "validation.parameters", on=SENDS)
async def invalid_message_is_internal(call: HandlerCall, error: A2AError) -> Any:
    """Reports an invalid message as an internal error."""
    raise swapped(error, InvalidParamsError, InternalError)


@reported_in("https://github.com/a2aproject/a2a-python/pull/814")
@fault.refused("list.page-token-valid", "error.fits-cause", on="list_tasks")
async def bad_page_token_is_internal(call: HandlerCall, error: A2AError) -> Any:
    """Reports an invalid listing, such as one with a bad `pageToken`, as an internal error."""
    raise swapped(error, InvalidParamsError, InternalError)


@fault.refused("validation.required-fields", "error.fits-cause", on=("get_task", "cancel_task"))
async def empty_id_is_internal(call: HandlerCall, error: A2AError) -> Any:
    """Reports a request for a task with no id as an internal error."""
    raise swapped(error, InvalidParamsError, InternalError)


@fault.before("error.fits-cause", "error.not-found", on=("get_task", "cancel_task"))
def odd_id_is_internal(call: HandlerCall) -> None:
    """Fails on a task id that is not a UUID."""
    if len(call.task_id) not in (0, len(str(uuid4()))):
        raise InternalError("Badly formed UUID")


@fault.http_request("validation.schema", "validation.parameters", on="list_tasks", over=HTTP)
def ignores_unreadable_filter(request: IncomingRequest) -> None:
    """Passes over a filter or size of a listing that it cannot read."""
    for name, value in list(request.params.items()):
        if re.fullmatch("[a-z]+|TASK_STATE_RUNNING", str(value)) and name != "includeArtifacts":
            del request.params[name]


@fault.refused("validation.parameters", "validation.required-fields", on="create_push_config")
async def accepts_any_webhook_url(call: HandlerCall, error: A2AError) -> Any:
    """Confirms a push config whose URL is missing or is no URL."""
    if isinstance(error, InvalidParamsError):
        return call.params
    raise error


@fault.http_request("data.unknown-fields-ignored", on=SENDS, over=HTTP)
def refuses_unknown_fields(request: IncomingRequest) -> None:
    """Refuses a message that has a field which it does not know."""
    if request.params.keys() - {"tenant", "message", "configuration", "metadata"}:
        request.params.clear()


@reported_in("https://github.com/a2aproject/a2a-js/issues/681")
@fault.http_reply("jsonrpc.envelope", on="get_extended_agent_card", over="jsonrpc")
def extended_card_needs_params(reply: OutgoingReply) -> None:
    """Fails with an internal error when GetExtendedAgentCard comes without `params`."""
    if "params" not in reply.request.envelope and reply.status == 200:
        reply.body.pop("result", None)
        reply.body["error"] = {"code": -32603, "message": "Cannot read `tenant`"}


@fault.http_reply(
    "jsonrpc.invalid-params",
    on=("get_task", "cancel_task", "subscribe_to_task", "list_push_configs"),
    over="jsonrpc",
)
def missing_params_crash(reply: OutgoingReply) -> None:
    """Crashes when a method that names a task comes without `params`."""
    if reply.request.operation and "params" not in reply.request.envelope:
        reply.crash()


@reported_in("https://github.com/a2aproject/a2a-go/pull/381")
@fault.before("rest.task-routes", on=("subscribe_to_task", "cancel_task"), over="rest")
def post_needs_body(call: HandlerCall) -> None:
    """Refuses a subscription or a cancellation by POST that has no body."""
    if call.context.state["headers"].get("content-length") == "0":
        raise InvalidParamsError("The body is not JSON")


@fault.http_reply("data.same-model", over=HTTP)
def null_member_crashes(reply: OutgoingReply) -> None:
    """Crashes on an optional member that is null, which ProtoJSON reads as unset."""
    if any(node.get("metadata", {}) is None for node in objects(reply.request.body)):
        reply.crash()


@fault.http_reply("validation.schema", "error.fits-cause", over=HTTP)
def wrong_type_crashes(reply: OutgoingReply) -> None:
    """Crashes on `metadata` that is text, not an object."""
    if any(isinstance(node.get("metadata"), str) for node in objects(reply.request.body)):
        reply.crash()


@fault.http_reply("json.enum-names", over=HTTP)
def enum_number_crashes(reply: OutgoingReply) -> None:
    """Crashes on a role that is given by its number, which ProtoJSON reads."""
    if any(isinstance(node.get("role"), int) for node in objects(reply.request.body)):
        reply.crash()


@fault.http_reply("error.fits-cause", over=HTTP)
def task_reference_crashes(reply: OutgoingReply) -> None:
    """Crashes on a message that refers to other tasks."""
    if any(node.get("referenceTaskIds") for node in objects(reply.request.body)):
        reply.crash()


@fault.http_reply("jsonrpc.envelope", over="jsonrpc")
def missing_id_crashes(reply: OutgoingReply) -> None:
    """Crashes on a JSON-RPC request that has no `id`."""
    if any("method" in node and node.get("id") is None for node in objects(reply.request.body)):
        reply.crash()


@fault.http_request("data.same-model", on=SENDS, over=HTTP)
def empty_task_id_is_looked_up(request: IncomingRequest) -> None:
    """Takes an empty `taskId` in a message for the id of a task."""
    for node in objects(request.params):
        if node.get("taskId") == "":
            node["taskId"] = "no-such-task"


@fault.before("data.same-model", on=SENDS)
def file_needs_name(call: HandlerCall) -> None:
    """Fails with an internal error on a file that has no name."""
    if any((part.raw or part.url) and not part.filename for part in within(call.params, Part)):
        raise InternalError("`filename` is null")


@fault.before("push.create-returns-config", on=REGISTRATIONS, profiles=CAPABLE)
def push_scheme_needs_credentials(call: HandlerCall) -> None:
    """Fails with an internal error on a push config that has a scheme and no credentials."""
    for config in within(call.params, TaskPushNotificationConfig):
        if config.authentication.scheme and not config.authentication.credentials:
            raise InternalError("`credentials` is null")


@reported_in("https://github.com/a2aproject/a2a-java/pull/1092")
@fault.before("push.create-returns-config", on="create_push_config")
def push_config_needs_id(call: HandlerCall) -> None:
    """Refuses a push config that has no id."""
    if not call.params.id:
        raise InvalidParamsError("`id` is required")
