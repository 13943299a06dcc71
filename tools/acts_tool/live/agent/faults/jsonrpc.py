"""Faults in JSON-RPC's envelope."""

from typing import ClassVar

from acts_tool.core.values import MISSING
from acts_tool.live.agent.faults.kinds import EditsJson, SwapsCode, crash
from acts_tool.live.agent.hooks import (
    PUSH_CONFIGS,
    IncomingRequest,
    Names,
    OutgoingReply,
    SeededFault,
)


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
