"""Faults in how errors are reported, and in JSON-RPC's envelope."""

from typing import Any

import grpc
from a2a.utils import errors
from google.rpc.error_details_pb2 import ErrorInfo  # type: ignore[import-untyped]
from google.rpc.status_pb2 import Status  # type: ignore[import-untyped]

from acts_tool.core.values import MISSING
from acts_tool.live.agent.editing import objects, swapped
from acts_tool.live.agent.hooks import GrpcContext, HandlerCall, IncomingRequest, OutgoingReply
from acts_tool.live.agent.registry import fault, reported_in
from acts_tool.protocol.actions import CONFIGS


@fault.refused("error.code-and-message", "grpc.error-status", "error.native-form")
async def error_without_message(call: HandlerCall, error: errors.A2AError) -> Any:
    """Sends errors with an empty message."""
    error.message, error.args = "", ()
    raise error


@fault.refused("error.fits-cause", "error.not-found")
async def wrong_error_type(call: HandlerCall, error: errors.A2AError) -> Any:
    """Reports a missing task as an internal error."""
    raise swapped(error, errors.TaskNotFoundError, errors.InternalError)


def _swap_code(reply: OutgoingReply, right: int, wrong: int) -> None:
    if reply.error.get("code") == right:
        reply.body["error"] = {"code": wrong, "message": reply.error["message"]}


@fault.http_reply("error.not-cancelable-codes", "error.mapped", on="cancel_task", over="jsonrpc")
def wrong_jsonrpc_code(reply: OutgoingReply) -> None:
    """Gives TaskNotCancelableError the code of UnsupportedOperationError."""
    _swap_code(reply, -32002, -32004)


def _set_status(reply: OutgoingReply, reason: str, status: int) -> None:
    """Send the error whose ErrorInfo gives `reason` with another HTTP status."""
    if any(node.get("reason") == reason for node in objects(reply.error)):
        reply.status = reply.error["code"] = status


@fault.http_reply("error.task-not-found-codes", "error.mapped", over="rest")
def wrong_http_status(reply: OutgoingReply) -> None:
    """Sends TaskNotFoundError with status 400, not 404."""
    _set_status(reply, "TASK_NOT_FOUND", 400)


@reported_in("https://github.com/a2aproject/a2a-java/pull/787")
@fault.http_reply("error.unsupported-operation-codes", over="rest")
def unsupported_is_status501(reply: OutgoingReply) -> None:
    """Sends UnsupportedOperationError with status 501, not 400."""
    _set_status(reply, "UNSUPPORTED_OPERATION", 501)


@fault.http_reply("error.push-not-supported-codes", over="rest", profiles="reduced")
def push_off_is_status501(reply: OutgoingReply) -> None:
    """Sends PushNotificationNotSupportedError with status 501, not 400."""
    _set_status(reply, "PUSH_NOTIFICATION_NOT_SUPPORTED", 501)


@reported_in("https://github.com/a2aproject/a2a-java/issues/730")
@fault.http_reply("error.version-codes", over="rest")
def bad_version_is_status501(reply: OutgoingReply) -> None:
    """Sends VersionNotSupportedError with status 501, not 400."""
    _set_status(reply, "VERSION_NOT_SUPPORTED", 501)


@fault.http_reply("error.content-type-codes", over="rest")
def bad_media_type_is_status415(reply: OutgoingReply) -> None:
    """Sends ContentTypeNotSupportedError with status 415, as A2A v1.0.0 had it."""
    _set_status(reply, "CONTENT_TYPE_NOT_SUPPORTED", 415)


async def _abort(error: errors.A2AError, context: GrpcContext, code: grpc.StatusCode) -> None:
    """End a gRPC call with the right ErrorInfo, and a status code of our choice."""
    status = Status(code=code.value[0], message=error.message)
    info = ErrorInfo(reason=errors.A2A_ERROR_REASONS[type(error)], domain="a2a-protocol.org")
    status.details.add().Pack(info)
    details = (("grpc-status-details-bin", status.SerializeToString()),)
    await context.abort(code, error.message, details)


@fault.grpc_error("error.task-not-found-codes", "error.mapped", over="grpc")
async def wrong_grpc_status(error: errors.A2AError, context: GrpcContext) -> None:
    """Sends TaskNotFoundError with INVALID_ARGUMENT, not NOT_FOUND."""
    if isinstance(error, errors.TaskNotFoundError):
        await _abort(error, context, grpc.StatusCode.INVALID_ARGUMENT)


@fault.grpc_error("error.not-cancelable-codes", on="cancel_task", over="grpc")
async def not_cancelable_is_aborted(error: errors.A2AError, context: GrpcContext) -> None:
    """Sends TaskNotCancelableError with ABORTED, not FAILED_PRECONDITION."""
    if isinstance(error, errors.TaskNotCancelableError):
        await _abort(error, context, grpc.StatusCode.ABORTED)


@fault.grpc_error("error.unsupported-operation-codes", over="grpc")
async def unsupported_is_unimplemented(error: errors.A2AError, context: GrpcContext) -> None:
    """Sends UnsupportedOperationError with UNIMPLEMENTED, as A2A v1.0.0 had it."""
    if isinstance(error, errors.UnsupportedOperationError):
        await _abort(error, context, grpc.StatusCode.UNIMPLEMENTED)


@fault.grpc_error("grpc.error-info", over="grpc")
async def grpc_no_error_info(error: errors.A2AError, context: GrpcContext) -> None:
    """Sends gRPC errors without ErrorInfo."""
    code = grpc.StatusCode[errors.A2A_ERROR_MAPPING[type(error)].grpc_status]
    await context.abort(code, error.message)


@fault.before("bindings.equivalent", "grpc.service", on="list_tasks", over="grpc")
def grpc_cannot_list(call: HandlerCall) -> None:
    """Lists tasks on the other bindings, but not on gRPC."""
    raise errors.UnsupportedOperationError("Not implemented")


@fault.http_reply("jsonrpc.envelope", "jsonrpc.stream-is-sse", section="9.3", over="jsonrpc")
def jsonrpc_wrong_id(reply: OutgoingReply) -> None:
    """Answers with another `id` than the request's."""
    reply.body["id"] = "another-request"


@fault.http_reply("jsonrpc.envelope", section="9.3", over="jsonrpc")
def jsonrpc_no_version(reply: OutgoingReply) -> None:
    """Leaves the `jsonrpc` member out of its replies."""
    del reply.body["jsonrpc"]


@fault.http_reply("jsonrpc.envelope", over="jsonrpc")
def falsy_id_becomes_null(reply: OutgoingReply) -> None:
    """Answers the `id` 0 with null."""
    reply.body["id"] = reply.body["id"] or None


@fault.http_reply("jsonrpc.envelope", over="jsonrpc")
def errors_lose_id(reply: OutgoingReply) -> None:
    """Answers with a null `id` whenever it refuses."""
    if reply.error:
        reply.body["id"] = None


@reported_in("https://github.com/a2aproject/a2a-python/issues/413")
@fault.http_reply("jsonrpc.invalid-request", over="jsonrpc")
def object_id_crashes(reply: OutgoingReply) -> None:
    """Crashes on an `id` that is an object or an array."""
    if isinstance(reply.request.envelope.get("id"), dict | list):
        reply.crash()


@reported_in("https://github.com/a2aproject/a2a-js/issues/151")
@fault.http_request("jsonrpc.invalid-request", over="jsonrpc")
def accepts_any_id(request: IncomingRequest) -> None:
    """Serves a request whose `id` is not text, a number or null."""
    if isinstance(request.envelope.get("id"), dict | list | bool):
        request.envelope["id"] = None


@fault.http_request("jsonrpc.invalid-request", over="jsonrpc")
def accepts_any_jsonrpc_version(request: IncomingRequest) -> None:
    """Serves a request whose `jsonrpc` member is missing or not 2.0."""
    request.envelope["jsonrpc"] = "2.0"


@fault.http_reply("jsonrpc.invalid-request", over="jsonrpc")
def non_object_body_crashes(reply: OutgoingReply) -> None:
    """Crashes on JSON that is not an object."""
    if reply.request.body is not MISSING and not isinstance(reply.request.body, dict):
        reply.crash()


@reported_in("https://github.com/a2aproject/a2a-js/issues/146")
@fault.http_reply("jsonrpc.parse-error", over="jsonrpc")
def broken_json_gets_html(reply: OutgoingReply) -> None:
    """Answers broken JSON with a web page."""
    if reply.request.body is MISSING:
        reply.status, reply.body = 400, "<pre>SyntaxError</pre>"
        reply.headers["content-type"] = "text/html"


@fault.http_reply("jsonrpc.parse-error", over="jsonrpc")
def wrong_parse_error_code(reply: OutgoingReply) -> None:
    """Reports broken JSON as an internal error, not -32700."""
    _swap_code(reply, -32700, -32603)


@fault.http_reply("jsonrpc.method-not-found", over="jsonrpc")
def wrong_unknown_method_code(reply: OutgoingReply) -> None:
    """Reports an unknown method as an internal error, not -32601."""
    _swap_code(reply, -32601, -32603)


@reported_in("https://github.com/a2aproject/a2a-python/issues/413")
@fault.http_reply("jsonrpc.invalid-request", over="jsonrpc")
def bad_envelope_is_invalid_params(reply: OutgoingReply) -> None:
    """Reports a wrong envelope as invalid params, not -32600."""
    _swap_code(reply, -32600, -32602)


@fault.http_reply("jsonrpc.invalid-params", over="jsonrpc")
def bad_params_are_invalid_request(reply: OutgoingReply) -> None:
    """Reports invalid params as an invalid request, not -32602."""
    _swap_code(reply, -32602, -32600)


@fault.http_request("jsonrpc.envelope", on="list_tasks", over="jsonrpc")
def params_required(request: IncomingRequest) -> None:
    """Refuses a listing that leaves `params` out."""
    request.envelope.setdefault("params", {"pageSize": -1})


@fault.http_request("jsonrpc.method-names", "bindings.method-names", on="get_task", over="jsonrpc")
def jsonrpc_old_method_names(request: IncomingRequest) -> None:
    """Knows `GetTask` only by 0.3's name."""
    request.envelope["method"] = "Unknown"


@fault.http_reply("jsonrpc.content-type", over="jsonrpc")
def wrong_content_type(reply: OutgoingReply) -> None:
    """Labels JSON-RPC replies as `text/plain`."""
    reply.headers["content-type"] = "text/plain; charset=utf-8"


@fault.http_reply("jsonrpc.details-typed", "error.details-typed", over="jsonrpc")
def details_without_type(reply: OutgoingReply) -> None:
    """Leaves `@type` out of a JSON-RPC error's details."""
    for node in objects(reply.body, having="@type"):
        del node["@type"]


@reported_in("https://github.com/a2aproject/a2a-python/pull/1058")
@fault.http_reply("jsonrpc.error-object", over="jsonrpc")
def error_data_is_object(reply: OutgoingReply) -> None:
    """Sends an error's `data` as an object, not an array."""
    if reply.error.get("data"):
        reply.error["data"] = reply.error["data"][0]


@reported_in("https://github.com/a2aproject/a2a-java/pull/790")
@fault.http_reply("jsonrpc.error-object", "error.native-form", over="jsonrpc")
def error_data_misnamed(reply: OutgoingReply) -> None:
    """Sends an error's `data` as `details`."""
    if "data" in reply.error:
        reply.error["details"] = reply.error.pop("data")


@fault.http_reply("jsonrpc.envelope", on="send_streaming_message", over="jsonrpc")
def stream_refusal_loses_id(reply: OutgoingReply) -> None:
    """Refuses a streamed message with a null `id`."""
    if reply.error:
        reply.body["id"] = None


@fault.http_reply("jsonrpc.envelope", on=CONFIGS, over="jsonrpc")
def push_refusal_loses_id(reply: OutgoingReply) -> None:
    """Refuses a call about push configs with a null `id`."""
    if reply.error:
        reply.body["id"] = None


@fault.http_reply("jsonrpc.envelope", over="jsonrpc")
def version_refusal_loses_id(reply: OutgoingReply) -> None:
    """Refuses a version with a null `id`, since it has not read the body yet."""
    if reply.error.get("code") == -32009:
        reply.body["id"] = None


@fault.http_reply("jsonrpc.stream-is-sse", on="send_streaming_message", over="jsonrpc")
def stream_id_becomes_text(reply: OutgoingReply) -> None:
    """Turns a numeric `id` into text in the events of a streamed message."""
    reply.body["id"] = str(reply.body["id"])


@fault.http_reply("jsonrpc.envelope", on="delete_push_config", over="jsonrpc")
def delete_has_no_result(reply: OutgoingReply) -> None:
    """Confirms the deletion of a push config with neither `result` nor `error`."""
    reply.body.pop("result", None)


@fault.http_reply("jsonrpc.content-type", over="jsonrpc")
def parse_error_is_plain_text(reply: OutgoingReply) -> None:
    """Labels the answer to broken JSON as `text/plain`."""
    if reply.request.body is MISSING:
        reply.headers["content-type"] = "text/plain"


@reported_in("https://github.com/a2aproject/a2a-java/pull/769")
@fault.http_reply("jsonrpc.content-type", over="jsonrpc")
def jsonrpc_error_is_problem_json(reply: OutgoingReply) -> None:
    """Labels JSON-RPC errors as `application/problem+json`."""
    if reply.error:
        reply.headers["content-type"] = "application/problem+json"
