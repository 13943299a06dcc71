"""Faults in how errors are reported."""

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

from acts_tool.live.agent.faults.kinds import SwapsCode, SwapsError, SwapsStatus
from acts_tool.live.agent.hooks import GrpcContext, HandlerCall, Names, SeededFault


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
