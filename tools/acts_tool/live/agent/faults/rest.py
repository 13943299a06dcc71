"""Faults in the HTTP+JSON binding."""

from urllib.parse import quote

from a2a.utils.errors import InvalidParamsError

from acts_tool.core.values import MISSING
from acts_tool.live.agent.card import WITH_EXTENDED_CARD
from acts_tool.live.agent.editing import objects
from acts_tool.live.agent.hooks import HandlerCall, IncomingRequest, OutgoingReply
from acts_tool.live.agent.registry import fault, reported_in
from acts_tool.protocol.actions import CONFIGS, REGISTRATIONS, SENDS, STREAMS


@fault.http_reply("rest.error-info", over="rest")
def rest_no_error_info(reply: OutgoingReply) -> None:
    """Sends HTTP+JSON errors without ErrorInfo."""
    reply.error.pop("details", None)


@fault.http_reply("rest.details-typed", "error.details-typed", over="rest")
def rest_details_without_type(reply: OutgoingReply) -> None:
    """Leaves `@type` out of an HTTP+JSON error's details."""
    for node in objects(reply.body, having="@type"):
        del node["@type"]


@reported_in("https://github.com/a2aproject/a2a-java/issues/727")
@fault.http_reply("rest.error-body", over="rest")
def rest_error_is_flat(reply: OutgoingReply) -> None:
    """Sends an error as two texts, `error` and `message`."""
    if reply.error:
        reply.body = {"error": reply.error["status"], "message": reply.error["message"]}


@fault.http_reply("validation.parameters", "rest.error-body", on=SENDS, over="rest")
def rest_bad_body_crashes(reply: OutgoingReply) -> None:
    """Crashes on a message whose body is not a JSON object."""
    if not isinstance(reply.request.body, dict):
        reply.crash()


@fault.http_reply("rest.content-type", over="rest")
def rest_plain_text(reply: OutgoingReply) -> None:
    """Labels its replies as `text/plain`."""
    reply.headers["content-type"] = "text/plain"


@fault.http_reply("rest.content-type", on="send_message", over="rest")
def rest_refuses_plain_json(reply: OutgoingReply) -> None:
    """Refuses a message that is sent as `application/json`."""
    if reply.request.headers.get("content-type", "").startswith("application/json"):
        reply.status, reply.body = 415, "Unsupported Media Type"


@reported_in("https://github.com/a2aproject/a2a-java/pull/759")
@fault.http_reply("rest.task-routes", on="cancel_task", over="rest")
def cancel_needs_content_type(reply: OutgoingReply) -> None:
    """Refuses a cancellation that has no body and so no Content-Type."""
    if "content-type" not in reply.request.headers:
        reply.status, reply.body = 415, "Unsupported Media Type"


def _no_such_route(reply: OutgoingReply) -> None:
    reply.status, reply.body = 404, {"error": {"code": 404, "message": "No such route"}}


@reported_in("https://github.com/a2aproject/a2a-go/pull/381")
@fault.http_reply("rest.task-routes", on="subscribe_to_task", over="rest")
def subscribe_needs_post(reply: OutgoingReply) -> None:
    """Has no route for subscribing by GET, which the proto prescribes."""
    if reply.request.method == "GET":
        _no_such_route(reply)


@reported_in("https://github.com/a2aproject/a2a-python/pull/843")
@fault.http_reply("rest.task-routes", on="subscribe_to_task", over="rest")
def subscribe_needs_get(reply: OutgoingReply) -> None:
    """Has no route for subscribing by POST, which the text prescribes."""
    if reply.request.method == "POST":
        _no_such_route(reply)


@reported_in("https://github.com/a2aproject/a2a-python/pull/769")
@fault.http_reply(
    "rest.extended-card-route",
    on="get_extended_agent_card",
    over="rest",
    profiles=WITH_EXTENDED_CARD,
)
def extended_card_at_old_route(reply: OutgoingReply) -> None:
    """Has no extended card at `/extendedAgentCard`."""
    _no_such_route(reply)


@reported_in("https://github.com/a2aproject/a2a-java/pull/734")
@fault.http_request("rest.push-routes", on="create_push_config", over="rest")
def push_task_id_from_body_only(request: IncomingRequest) -> None:
    """Refuses a push config that names its task only in the path."""
    if "taskId" not in request.params:
        request.params.clear()


@fault.http_request(
    "rest.query-camel-case", "rest.parameters-in-url", on=("get_task", "list_tasks"), over="rest"
)
def query_in_snake_case(request: IncomingRequest) -> None:
    """Reads only query parameters that are named in snake case."""
    request.query = {name: value for name, value in request.query.items() if name.islower()}


@reported_in("https://github.com/a2aproject/a2a-python/pull/804")
@fault.before("rest.query-values", on="list_tasks", over="rest")
def query_boolean_refused(call: HandlerCall) -> None:
    """Cannot read a boolean in the query."""
    if call.params.HasField("include_artifacts"):
        raise InvalidParamsError("`includeArtifacts` is not a boolean")


@fault.http_request("rest.query-values", on="list_tasks", over="rest")
def query_false_is_true(request: IncomingRequest) -> None:
    """Reads any value of a boolean in the query as true."""
    if "includeArtifacts" in request.query:
        request.query["includeArtifacts"] = "true"


@reported_in("https://github.com/a2aproject/a2a-js/pull/433")
@fault.before("rest.query-values", "list.status-filter", on="list_tasks", over="rest")
def query_state_by_number_only(call: HandlerCall) -> None:
    """Refuses a state that the query gives by name."""
    if call.params.status:
        raise InvalidParamsError("`status` must be a number")


@fault.http_request("rest.query-encoded", on="list_tasks", over="rest")
def query_not_decoded(request: IncomingRequest) -> None:
    """Does not decode the values in a query."""
    request.query = {name: quote(value, safe="=") for name, value in request.query.items()}


@reported_in("https://github.com/a2aproject/a2a-java/pull/769")
@fault.http_reply("rest.content-type", over="rest")
def rest_error_is_problem_json(reply: OutgoingReply) -> None:
    """Labels HTTP+JSON errors as `application/problem+json`, as a draft of A2A had it."""
    if reply.error:
        reply.headers["content-type"] = "application/problem+json"


@reported_in("https://github.com/a2aproject/a2a-dotnet/pull/486")
@fault.http_reply(
    "error.task-not-found-codes", "error.unsupported-operation-codes", on=STREAMS, over="rest"
)
def stream_refusal_is_ok(reply: OutgoingReply) -> None:
    """Refuses a stream with the status 200, having sent its headers too early."""
    reply.status = 200


@fault.http_reply("rest.error-body", on=REGISTRATIONS, over="rest")
def bad_body_error_is_text(reply: OutgoingReply) -> None:
    """Refuses a body that is not JSON with plain text, not a google.rpc.Status."""
    if reply.request.body is MISSING:
        reply.body, reply.headers["content-type"] = "Bad Request", "text/plain"


@fault.http_reply("rest.error-body", on=CONFIGS, over="rest")
def push_error_code_is_grpc_number(reply: OutgoingReply) -> None:
    """Puts gRPC's number in `error.code` when it refuses a call about push configs."""
    if reply.error.get("code") == 404:
        reply.error["code"] = 5
