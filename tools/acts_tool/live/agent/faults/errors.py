"""Faults in how errors are reported, and in JSON-RPC's envelope."""

from typing import Any, ClassVar

import grpc
from a2a.utils.errors import (
    A2A_ERROR_MAPPING,
    A2A_ERROR_REASONS,
    A2AError,
    TaskNotCancelableError,
    TaskNotFoundError,
    UnsupportedOperationError,
)
from google.rpc.error_details_pb2 import ErrorInfo  # type: ignore[import-untyped]
from google.rpc.status_pb2 import Status  # type: ignore[import-untyped]

from acts_tool.core.values import MISSING
from acts_tool.live.agent.faults.kinds import EditsJson, SwapsCode, SwapsError, SwapsStatus, crash
from acts_tool.live.agent.hooks import (
    PUSH_CONFIGS,
    GrpcContext,
    HandlerCall,
    IncomingRequest,
    Names,
    OutgoingReply,
    SeededFault,
)


class ErrorWithoutMessage(SeededFault):
    """Sends errors with an empty message."""

    requirements = ("error.code-and-message", "grpc.error-status", "error.native-form")

    async def refused(self, call: HandlerCall, error: A2AError) -> Any:
        error.message, error.args = "", ()
        raise error


class WrongErrorType(SwapsError):
    """Reports a missing task as an internal error."""

    requirements = ("error.fits-cause", "error.not-found")
    right = TaskNotFoundError


class WrongJsonrpcCode(SwapsCode):
    """Gives TaskNotCancelableError the code of UnsupportedOperationError."""

    requirements = ("error.not-cancelable-codes", "error.mapped")
    operations = ("cancel_task",)
    right, wrong = -32002, -32004


class WrongHttpStatus(SwapsStatus):
    """Sends TaskNotFoundError with status 400, not 404."""

    requirements = ("error.task-not-found-codes", "error.mapped")
    reason, wrong = "TASK_NOT_FOUND", 400


class UnsupportedIsStatus501(SwapsStatus):
    """Sends UnsupportedOperationError with status 501, not 400."""

    requirements = ("error.unsupported-operation-codes",)
    report = "https://github.com/a2aproject/a2a-java/pull/787"
    reason, wrong = "UNSUPPORTED_OPERATION", 501


class PushOffIsStatus501(SwapsStatus):
    """Sends PushNotificationNotSupportedError with status 501, not 400."""

    requirements = ("error.push-not-supported-codes",)
    profiles = ("reduced",)
    reason, wrong = "PUSH_NOTIFICATION_NOT_SUPPORTED", 501


class BadVersionIsStatus501(SwapsStatus):
    """Sends VersionNotSupportedError with status 501, not 400."""

    requirements = ("error.version-codes",)
    report = "https://github.com/a2aproject/a2a-java/issues/730"
    reason, wrong = "VERSION_NOT_SUPPORTED", 501


class BadMediaTypeIsStatus415(SwapsStatus):
    """Sends ContentTypeNotSupportedError with status 415, as A2A v1.0.0 had it."""

    requirements = ("error.content-type-codes",)
    reason, wrong = "CONTENT_TYPE_NOT_SUPPORTED", 415


class WrongGrpcStatus(SeededFault):
    """Sends TaskNotFoundError with INVALID_ARGUMENT, not NOT_FOUND."""

    requirements: ClassVar[Names] = ("error.task-not-found-codes", "error.mapped")
    bindings = ("grpc",)
    right: ClassVar[type[A2AError]] = TaskNotFoundError
    wrong: ClassVar[grpc.StatusCode] = grpc.StatusCode.INVALID_ARGUMENT

    async def grpc_error(self, error: A2AError, context: GrpcContext) -> None:
        if isinstance(error, self.right):
            status = Status(code=self.wrong.value[0], message=error.message)
            info = ErrorInfo(reason=A2A_ERROR_REASONS[self.right], domain="a2a-protocol.org")
            status.details.add().Pack(info)
            details = (("grpc-status-details-bin", status.SerializeToString()),)
            await context.abort(self.wrong, error.message, details)


class NotCancelableIsAborted(WrongGrpcStatus):
    """Sends TaskNotCancelableError with ABORTED, not FAILED_PRECONDITION."""

    requirements = ("error.not-cancelable-codes",)
    operations = ("cancel_task",)
    right, wrong = TaskNotCancelableError, grpc.StatusCode.ABORTED


class UnsupportedIsUnimplemented(WrongGrpcStatus):
    """Sends UnsupportedOperationError with UNIMPLEMENTED, as A2A v1.0.0 had it."""

    requirements = ("error.unsupported-operation-codes",)
    right, wrong = UnsupportedOperationError, grpc.StatusCode.UNIMPLEMENTED


class GrpcNoErrorInfo(SeededFault):
    """Sends gRPC errors without ErrorInfo."""

    requirements = ("grpc.error-info",)
    bindings = ("grpc",)

    async def grpc_error(self, error: A2AError, context: GrpcContext) -> None:
        code = grpc.StatusCode[A2A_ERROR_MAPPING[type(error)].grpc_status]
        await context.abort(code, error.message)


class GrpcCannotList(SeededFault):
    """Lists tasks on the other bindings, but not on gRPC."""

    requirements = ("bindings.equivalent", "grpc.service")
    bindings = ("grpc",)
    operations = ("list_tasks",)

    def before(self, call: HandlerCall) -> None:
        raise UnsupportedOperationError("Not implemented")


class _InJsonrpc(SeededFault):
    bindings = ("jsonrpc",)


class JsonrpcWrongId(_InJsonrpc):
    """Answers with another `id` than the request's."""

    section = "9.3"
    requirements = ("jsonrpc.envelope", "jsonrpc.stream-is-sse")

    def http_reply(self, reply: OutgoingReply) -> None:
        reply.body["id"] = "another-request"


class JsonrpcNoVersion(_InJsonrpc):
    """Leaves the `jsonrpc` member out of its replies."""

    section = "9.3"
    requirements = ("jsonrpc.envelope",)

    def http_reply(self, reply: OutgoingReply) -> None:
        del reply.body["jsonrpc"]


class FalsyIdBecomesNull(_InJsonrpc):
    """Answers the `id` 0 with null."""

    requirements = ("jsonrpc.envelope",)

    def http_reply(self, reply: OutgoingReply) -> None:
        reply.body["id"] = reply.body["id"] or None


class ErrorsLoseId(_InJsonrpc):
    """Answers with a null `id` whenever it refuses."""

    requirements = ("jsonrpc.envelope",)

    def http_reply(self, reply: OutgoingReply) -> None:
        if reply.error:
            reply.body["id"] = None


class ObjectIdCrashes(_InJsonrpc):
    """Crashes on an `id` that is an object or an array."""

    requirements = ("jsonrpc.invalid-request",)
    report = "https://github.com/a2aproject/a2a-python/issues/413"

    def http_reply(self, reply: OutgoingReply) -> None:
        if isinstance(reply.request.envelope.get("id"), dict | list):
            crash(reply)


class AcceptsAnyId(_InJsonrpc):
    """Serves a request whose `id` is not text, a number or null."""

    requirements = ("jsonrpc.invalid-request",)
    report = "https://github.com/a2aproject/a2a-js/issues/151"

    def http_request(self, request: IncomingRequest) -> None:
        if isinstance(request.envelope.get("id"), dict | list | bool):
            request.envelope["id"] = None


class AcceptsAnyJsonrpcVersion(_InJsonrpc):
    """Serves a request whose `jsonrpc` member is missing or not 2.0."""

    requirements = ("jsonrpc.invalid-request",)

    def http_request(self, request: IncomingRequest) -> None:
        request.envelope["jsonrpc"] = "2.0"


class NonObjectBodyCrashes(_InJsonrpc):
    """Crashes on JSON that is not an object."""

    requirements = ("jsonrpc.invalid-request",)

    def http_reply(self, reply: OutgoingReply) -> None:
        if reply.request.body is not MISSING and not isinstance(reply.request.body, dict):
            crash(reply)


class BrokenJsonGetsHtml(_InJsonrpc):
    """Answers broken JSON with a web page."""

    requirements = ("jsonrpc.parse-error",)
    report = "https://github.com/a2aproject/a2a-js/issues/146"

    def http_reply(self, reply: OutgoingReply) -> None:
        if reply.request.body is MISSING:
            reply.status, reply.body = 400, "<pre>SyntaxError</pre>"
            reply.headers["content-type"] = "text/html"


class WrongParseErrorCode(SwapsCode):
    """Reports broken JSON as an internal error, not -32700."""

    requirements = ("jsonrpc.parse-error",)
    right = -32700


class WrongUnknownMethodCode(SwapsCode):
    """Reports an unknown method as an internal error, not -32601."""

    requirements = ("jsonrpc.method-not-found",)
    right = -32601


class BadEnvelopeIsInvalidParams(SwapsCode):
    """Reports a wrong envelope as invalid params, not -32600."""

    requirements = ("jsonrpc.invalid-request",)
    report = "https://github.com/a2aproject/a2a-python/issues/413"
    right, wrong = -32600, -32602


class BadParamsAreInvalidRequest(SwapsCode):
    """Reports invalid params as an invalid request, not -32602."""

    requirements = ("jsonrpc.invalid-params",)
    right, wrong = -32602, -32600


class ParamsRequired(_InJsonrpc):
    """Refuses a listing that leaves `params` out."""

    requirements = ("jsonrpc.envelope",)
    operations = ("list_tasks",)

    def http_request(self, request: IncomingRequest) -> None:
        request.envelope.setdefault("params", {"pageSize": -1})


class JsonrpcOldMethodNames(_InJsonrpc):
    """Knows `GetTask` only by 0.3's name."""

    requirements = ("jsonrpc.method-names", "bindings.method-names")
    operations = ("get_task",)

    def http_request(self, request: IncomingRequest) -> None:
        request.envelope["method"] = "Unknown"


class WrongContentType(_InJsonrpc):
    """Labels JSON-RPC replies as `text/plain`."""

    requirements = ("jsonrpc.content-type",)

    def http_reply(self, reply: OutgoingReply) -> None:
        reply.headers["content-type"] = "text/plain; charset=utf-8"


class DetailsWithoutType(EditsJson):
    """Leaves `@type` out of a JSON-RPC error's details."""

    requirements = ("jsonrpc.details-typed", "error.details-typed")
    bindings = ("jsonrpc",)
    key = "@type"


class ErrorDataIsObject(_InJsonrpc):
    """Sends an error's `data` as an object, not an array."""

    requirements = ("jsonrpc.error-object",)
    report = "https://github.com/a2aproject/a2a-python/pull/1058"

    def http_reply(self, reply: OutgoingReply) -> None:
        if reply.error.get("data"):
            reply.error["data"] = reply.error["data"][0]


class ErrorDataMisnamed(_InJsonrpc):
    """Sends an error's `data` as `details`."""

    requirements = ("jsonrpc.error-object", "error.native-form")
    report = "https://github.com/a2aproject/a2a-java/pull/790"

    def http_reply(self, reply: OutgoingReply) -> None:
        if "data" in reply.error:
            reply.error["details"] = reply.error.pop("data")


class StreamRefusalLosesId(ErrorsLoseId):
    """Refuses a streamed message with a null `id`."""

    requirements = ("jsonrpc.envelope",)
    operations = ("send_streaming_message",)


class PushRefusalLosesId(ErrorsLoseId):
    """Refuses a call about push configs with a null `id`."""

    requirements = ("jsonrpc.envelope",)
    operations = PUSH_CONFIGS


class VersionRefusalLosesId(_InJsonrpc):
    """Refuses a version with a null `id`, since it has not read the body yet."""

    requirements = ("jsonrpc.envelope",)

    def http_reply(self, reply: OutgoingReply) -> None:
        if reply.error.get("code") == -32009:
            reply.body["id"] = None


class StreamIdBecomesText(_InJsonrpc):
    """Turns a numeric `id` into text in the events of a streamed message."""

    requirements = ("jsonrpc.stream-is-sse",)
    operations = ("send_streaming_message",)

    def http_reply(self, reply: OutgoingReply) -> None:
        reply.body["id"] = str(reply.body["id"])


class DeleteHasNoResult(_InJsonrpc):
    """Confirms the deletion of a push config with neither `result` nor `error`."""

    requirements = ("jsonrpc.envelope",)
    operations = ("delete_push_config",)

    def http_reply(self, reply: OutgoingReply) -> None:
        reply.body.pop("result", None)


class ParseErrorIsPlainText(_InJsonrpc):
    """Labels the answer to broken JSON as `text/plain`."""

    requirements = ("jsonrpc.content-type",)

    def http_reply(self, reply: OutgoingReply) -> None:
        if reply.request.body is MISSING:
            reply.headers["content-type"] = "text/plain"


class JsonrpcErrorIsProblemJson(_InJsonrpc):
    """Labels JSON-RPC errors as `application/problem+json`."""

    requirements: ClassVar[Names] = ("jsonrpc.content-type",)
    report = "https://github.com/a2aproject/a2a-java/pull/769"

    def http_reply(self, reply: OutgoingReply) -> None:
        if reply.error:
            reply.headers["content-type"] = "application/problem+json"
