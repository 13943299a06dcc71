"""Faults in how errors are reported."""

from typing import Any

import grpc
from a2a.utils.errors import A2A_ERROR_MAPPING, A2AError, InternalError, TaskNotFoundError
from google.rpc.error_details_pb2 import ErrorInfo  # type: ignore[import-untyped]
from google.rpc.status_pb2 import Status  # type: ignore[import-untyped]

from acts_tool.agent.hooks import Call, GrpcContext, HttpReply, SeededFault


def _recode(reply: HttpReply, right: int, wrong: int) -> None:
    if reply.binding == "jsonrpc" and reply.body.get("error", {}).get("code") == right:
        reply.body["error"] = {"code": wrong, "message": reply.body["error"]["message"]}


class ErrorWithoutMessage(SeededFault):
    """Sends errors with an empty message."""

    section = "3.3.2"

    async def refused(self, call: Call, error: A2AError) -> Any:
        error.message, error.args = "", ()
        raise error


class WrongErrorType(SeededFault):
    """Reports a missing task as an internal error."""

    section = "3.3.2"

    async def refused(self, call: Call, error: A2AError) -> Any:
        raise InternalError(error.message) if isinstance(error, TaskNotFoundError) else error


class WrongJsonrpcCode(SeededFault):
    """Gives TaskNotCancelableError the code of UnsupportedOperationError."""

    section = "5.4"
    bindings = ("jsonrpc",)
    operations = ("cancel_task",)

    def http_reply(self, reply: HttpReply) -> None:
        _recode(reply, -32002, -32004)


class WrongHttpStatus(SeededFault):
    """Sends TaskNotFoundError with status 400, not 404."""

    section = "5.4"
    bindings = ("rest",)

    def http_reply(self, reply: HttpReply) -> None:
        if reply.binding == "rest" and reply.status == 404:
            reply.status = reply.body["error"]["code"] = 400


class WrongGrpcStatus(SeededFault):
    """Sends TaskNotFoundError with INVALID_ARGUMENT, not NOT_FOUND."""

    section = "5.4"
    bindings = ("grpc",)

    async def grpc_error(self, error: A2AError, context: GrpcContext) -> None:
        if isinstance(error, TaskNotFoundError):
            status = Status(code=grpc.StatusCode.INVALID_ARGUMENT.value[0], message=error.message)
            status.details.add().Pack(ErrorInfo(reason="TASK_NOT_FOUND", domain="a2a-protocol.org"))
            details = (("grpc-status-details-bin", status.SerializeToString()),)
            await context.abort(grpc.StatusCode.INVALID_ARGUMENT, error.message, details)


class WrongParseErrorCode(SeededFault):
    """Reports broken JSON as an internal error, not -32700."""

    section = "9.5"
    bindings = ("jsonrpc",)

    def http_reply(self, reply: HttpReply) -> None:
        _recode(reply, -32700, -32603)


class WrongUnknownMethodCode(SeededFault):
    """Reports an unknown method as an internal error, not -32601."""

    section = "9.5"
    bindings = ("jsonrpc",)

    def http_reply(self, reply: HttpReply) -> None:
        _recode(reply, -32601, -32603)


class DetailsWithoutType(SeededFault):
    """Leaves `@type` out of a JSON-RPC error's details."""

    section = "9.5"
    bindings = ("jsonrpc",)

    def http_reply(self, reply: HttpReply) -> None:
        if reply.binding == "jsonrpc":
            for detail in reply.body.get("error", {}).get("data") or ():
                detail.pop("@type", None)


class GrpcNoErrorInfo(SeededFault):
    """Sends gRPC errors without ErrorInfo."""

    section = "10.6"
    bindings = ("grpc",)

    async def grpc_error(self, error: A2AError, context: GrpcContext) -> None:
        await context.abort(
            grpc.StatusCode[A2A_ERROR_MAPPING[type(error)].grpc_status], error.message
        )


class RestNoErrorInfo(SeededFault):
    """Sends HTTP+JSON errors without ErrorInfo."""

    section = "11.6"
    bindings = ("rest",)

    def http_reply(self, reply: HttpReply) -> None:
        if reply.binding == "rest":
            reply.body.get("error", {}).pop("details", None)
