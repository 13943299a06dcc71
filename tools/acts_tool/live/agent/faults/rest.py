"""Faults in the HTTP+JSON binding."""

from typing import ClassVar
from urllib.parse import quote

from a2a.utils.errors import InvalidParamsError

from acts_tool.core.values import MISSING
from acts_tool.live.agent.card import WITH_EXTENDED_CARD
from acts_tool.live.agent.faults.errors import JsonrpcErrorIsProblemJson
from acts_tool.live.agent.faults.kinds import EditsJson, crash
from acts_tool.live.agent.hooks import (
    PUSH_CONFIGS,
    REGISTRATIONS,
    SENDS,
    STREAMS,
    HandlerCall,
    IncomingRequest,
    Names,
    OutgoingReply,
    SeededFault,
)


class _InRest(SeededFault):
    bindings = ("rest",)


class _LacksRoute(_InRest):
    def is_lacking(self, request: IncomingRequest) -> bool:
        return True

    def http_reply(self, reply: OutgoingReply) -> None:
        if self.is_lacking(reply.request):
            reply.status, reply.body = 404, {"error": {"code": 404, "message": "No such route"}}


class RestNoErrorInfo(_InRest):
    """Sends HTTP+JSON errors without ErrorInfo."""

    requirements = ("rest.error-info",)

    def http_reply(self, reply: OutgoingReply) -> None:
        reply.error.pop("details", None)


class RestDetailsWithoutType(EditsJson):
    """Leaves `@type` out of an HTTP+JSON error's details."""

    requirements = ("rest.details-typed", "error.details-typed")
    bindings = ("rest",)
    key = "@type"


class RestErrorIsFlat(_InRest):
    """Sends an error as two texts, `error` and `message`."""

    requirements = ("rest.error-body",)
    report = "https://github.com/a2aproject/a2a-java/issues/727"

    def http_reply(self, reply: OutgoingReply) -> None:
        if reply.error:
            reply.body = {"error": reply.error["status"], "message": reply.error["message"]}


class RestBadBodyCrashes(_InRest):
    """Crashes on a message whose body is not a JSON object."""

    requirements = ("validation.parameters", "rest.error-body")
    operations = SENDS

    def http_reply(self, reply: OutgoingReply) -> None:
        if not isinstance(reply.request.body, dict):
            crash(reply)


class RestPlainText(_InRest):
    """Labels its replies as `text/plain`."""

    requirements = ("rest.content-type",)

    def http_reply(self, reply: OutgoingReply) -> None:
        reply.headers["content-type"] = "text/plain"


class RestRefusesPlainJson(_InRest):
    """Refuses a message that is sent as `application/json`."""

    requirements = ("rest.content-type",)
    operations = ("send_message",)

    def http_reply(self, reply: OutgoingReply) -> None:
        if reply.request.headers.get("content-type", "").startswith("application/json"):
            reply.status, reply.body = 415, "Unsupported Media Type"


class CancelNeedsContentType(_InRest):
    """Refuses a cancellation that has no body and so no Content-Type."""

    requirements = ("rest.task-routes",)
    report = "https://github.com/a2aproject/a2a-java/pull/759"
    operations = ("cancel_task",)

    def http_reply(self, reply: OutgoingReply) -> None:
        if "content-type" not in reply.request.headers:
            reply.status, reply.body = 415, "Unsupported Media Type"


class SubscribeNeedsPost(_LacksRoute):
    """Has no route for subscribing by GET, which the proto prescribes."""

    requirements: ClassVar[Names] = ("rest.task-routes",)
    report = "https://github.com/a2aproject/a2a-go/pull/381"
    operations = ("subscribe_to_task",)

    def is_lacking(self, request: IncomingRequest) -> bool:
        return request.method == "GET"


class SubscribeNeedsGet(SubscribeNeedsPost):
    """Has no route for subscribing by POST, which the text prescribes."""

    requirements = ("rest.task-routes",)
    report = "https://github.com/a2aproject/a2a-python/pull/843"

    def is_lacking(self, request: IncomingRequest) -> bool:
        return request.method == "POST"


class ExtendedCardAtOldRoute(_LacksRoute):
    """Has no extended card at `/extendedAgentCard`."""

    requirements = ("rest.extended-card-route",)
    report = "https://github.com/a2aproject/a2a-python/pull/769"
    profiles = WITH_EXTENDED_CARD
    operations = ("get_extended_agent_card",)


class PushTaskIdFromBodyOnly(_InRest):
    """Refuses a push config that names its task only in the path."""

    requirements = ("rest.push-routes",)
    report = "https://github.com/a2aproject/a2a-java/pull/734"
    operations = ("create_push_config",)

    def http_request(self, request: IncomingRequest) -> None:
        if "taskId" not in request.params:
            request.params.clear()


class QueryInSnakeCase(_InRest):
    """Reads only query parameters that are named in snake case."""

    requirements = ("rest.query-camel-case", "rest.parameters-in-url")
    operations = ("get_task", "list_tasks")

    def http_request(self, request: IncomingRequest) -> None:
        request.query = {name: value for name, value in request.query.items() if name.islower()}


class QueryBooleanRefused(_InRest):
    """Cannot read a boolean in the query."""

    requirements = ("rest.query-values",)
    report = "https://github.com/a2aproject/a2a-python/pull/804"
    operations = ("list_tasks",)

    def before(self, call: HandlerCall) -> None:
        if call.params.HasField("include_artifacts"):
            raise InvalidParamsError("`includeArtifacts` is not a boolean")


class QueryFalseIsTrue(_InRest):
    """Reads any value of a boolean in the query as true."""

    requirements = ("rest.query-values",)
    operations = ("list_tasks",)

    def http_request(self, request: IncomingRequest) -> None:
        if "includeArtifacts" in request.query:
            request.query["includeArtifacts"] = "true"


class QueryStateByNumberOnly(_InRest):
    """Refuses a state that the query gives by name."""

    requirements = ("rest.query-values", "list.status-filter")
    report = "https://github.com/a2aproject/a2a-js/pull/433"
    operations = ("list_tasks",)

    def before(self, call: HandlerCall) -> None:
        if call.params.status:
            raise InvalidParamsError("`status` must be a number")


class QueryNotDecoded(_InRest):
    """Does not decode the values in a query."""

    requirements = ("rest.query-encoded",)
    operations = ("list_tasks",)

    def http_request(self, request: IncomingRequest) -> None:
        request.query = {name: quote(value, safe="=") for name, value in request.query.items()}


class RestErrorIsProblemJson(JsonrpcErrorIsProblemJson):
    """Labels HTTP+JSON errors as `application/problem+json`, as a draft of A2A had it."""

    requirements = ("rest.content-type",)
    report = "https://github.com/a2aproject/a2a-java/pull/769"
    bindings = ("rest",)


class StreamRefusalIsOk(_InRest):
    """Refuses a stream with the status 200, having sent its headers too early."""

    requirements = ("error.task-not-found-codes", "error.unsupported-operation-codes")
    report = "https://github.com/a2aproject/a2a-dotnet/pull/486"
    operations = STREAMS

    def http_reply(self, reply: OutgoingReply) -> None:
        reply.status = 200


class BadBodyErrorIsText(_InRest):
    """Refuses a body that is not JSON with plain text, not a google.rpc.Status."""

    requirements = ("rest.error-body",)
    operations = REGISTRATIONS

    def http_reply(self, reply: OutgoingReply) -> None:
        if reply.request.body is MISSING:
            reply.body, reply.headers["content-type"] = "Bad Request", "text/plain"


class PushErrorCodeIsGrpcNumber(_InRest):
    """Puts gRPC's number in `error.code` when it refuses a call about push configs."""

    requirements = ("rest.error-body",)
    operations = PUSH_CONFIGS

    def http_reply(self, reply: OutgoingReply) -> None:
        if reply.error.get("code") == 404:
            reply.error["code"] = 5
