"""Recipes for the requirements that an error meets."""

from acts_tool.analysis.new.operations import BY_OPERATION
from acts_tool.analysis.new.pieces import (
    ABSENT,
    TASK,
    TEXT,
    UNKNOWN,
    WEBHOOK,
    Recipe,
    call,
    every,
    jsonrpc,
    message,
    refused,
    rest,
    rpc,
)
from acts_tool.core.values import Json
from acts_tool.protocol.prose import CAPABILITY_ERRORS, ERROR_DOMAIN, ERRORS

_NOT_FOUND, _INVALID = "TaskNotFoundError", "InvalidParamsError"
_UNSUPPORTED = "UnsupportedOperationError"
_NO_TASK, _NO_CONFIG = {"id": UNKNOWN}, {"taskId": UNKNOWN, "id": UNKNOWN}
_OTHERS = {"id": "{{otherUserTaskId}}"}
_ODD_PART = message(parts=[{"raw": "AA==", "mediaType": "application/x-acts-unsupported"}])
_GET_NOTHING = rpc("get_task", _NO_TASK)
_AUTHENTICATED = {"authentication": True}
_JSONRPC_ERROR = {"code": {"type": "number"}, "data": {"any_of": [ABSENT, {"type": "array"}]}}
_TYPED_DATA = {
    "code": ERRORS[_NOT_FOUND].code,
    "data": {"any_of": [ABSENT, {"items": {"@type": TEXT}}]},
}
_WITH_MESSAGE = call(
    "get_task", _NO_TASK, expect_error={"error_type": _NOT_FOUND, "message": {"not": ""}}
)
_INFO = {"reason": ERRORS[_NOT_FOUND].reason, "domain": ERROR_DOMAIN}


def _refusal(operation: str, params: Json, error: Json, **keys: Json) -> Recipe:
    return Recipe([refused(operation, params, error)], **keys)


def _invalid_list(**params: Json) -> Recipe:
    return _refusal("list_tasks", params, _INVALID, transport="jsonrpc")


def _without(capability: str, operation: str, params: Json) -> Recipe:
    off = {"capabilities": {capability: False}}
    return _refusal(operation, params, CAPABILITY_ERRORS[capability], preconditions=off)


def _coded(body: Json, error: str, **headers: str) -> Recipe:
    return jsonrpc(body, {"body": {"error": {"code": ERRORS[error].code}}}, **headers)


def _rest_error(**error: Json) -> Recipe:
    return rest("GET", f"/tasks/{UNKNOWN}", {"status": 404, "body": {"error": error}})


def _error_info(transport: str) -> Recipe:
    some_is_info = {"type": "array", "not": {"items": {"not": _INFO}}}
    error = {"error_type": _NOT_FOUND, "details": some_is_info}
    return Recipe([call("get_task", _NO_TASK, expect_error=error)], transport=transport)


def _unauthenticated(path: str, status: int = 401, **headers: str) -> Recipe:
    """First, the same call works with the runner's credentials."""
    recipe = rest("GET", path, {"status": status}, **headers)
    control = BY_OPERATION["list_tasks" if path == "/tasks" else "get_extended_agent_card"]
    return recipe._replace(steps=[*control.steps, *recipe.steps], preconditions=_AUTHENTICATED)


def _typed(recipe: Recipe) -> Recipe:
    return recipe._replace(steps=[every(recipe.steps[0], "error.details[*]", {"@type": TEXT})])


# Each key holds the ids of the requirements that share the recipe.
REFUSALS = {
    "send.unsupported-media-refused validation.media-types": _refusal(
        "send_message", _ODD_PART, "ContentTypeNotSupportedError"
    ),
    "stream.unsupported-media-refused": _refusal(
        "send_streaming_message", _ODD_PART, "ContentTypeNotSupportedError"
    ),
    "send.terminal-task-refused": _refusal("send_message", message(taskId=TASK), _UNSUPPORTED),
    "stream.terminal-task-refused": _refusal(
        "send_streaming_message", message(taskId=TASK), _UNSUPPORTED
    ),
    "subscribe.terminal-task-refused": _refusal("subscribe_to_task", {"id": TASK}, _UNSUPPORTED),
    "cancel.ended-task-refused": _refusal("cancel_task", {"id": TASK}, "TaskNotCancelableError"),
    "task.unknown-id-not-found task.client-id-creates-nothing": _refusal(
        "send_message", message(taskId=UNKNOWN), _NOT_FOUND
    ),
    "stream.unknown-task-not-found": _refusal(
        "send_streaming_message", message(taskId=UNKNOWN), _NOT_FOUND
    ),
    "get.unknown-task-not-found error.not-found error.fits-cause": _refusal(
        "get_task", _NO_TASK, _NOT_FOUND
    ),
    "cancel.unknown-task-not-found": _refusal("cancel_task", _NO_TASK, _NOT_FOUND),
    "subscribe.unknown-task-not-found": _refusal("subscribe_to_task", _NO_TASK, _NOT_FOUND),
    "push.create-unknown-task-not-found": _refusal(
        "create_push_config", WEBHOOK | {"taskId": UNKNOWN}, _NOT_FOUND
    ),
    "push.get-missing-fails push.get-missing-not-found": _refusal(
        "get_push_config", {"taskId": TASK, "id": UNKNOWN}, _NOT_FOUND, behavior="tck-multi-turn"
    ),
    "push.list-unknown-task-not-found": _refusal(
        "list_push_configs", {"taskId": UNKNOWN}, _NOT_FOUND
    ),
    "push.delete-unknown-task-not-found": _refusal("delete_push_config", _NO_CONFIG, _NOT_FOUND),
    "turn.mismatch-refused": _refusal(
        "send_message",
        message("done", taskId=TASK, contextId=UNKNOWN),
        {"not": "InternalError"},  # A2A names no error for it
        behavior="tck-multi-turn",
    ),
    "list.page-size-min": _invalid_list(pageSize=-1),
    "list.page-size-max validation.parameters": _invalid_list(pageSize=101),
    "list.page-token-valid": _invalid_list(pageToken="not a token"),
    "capability.streaming-off-refused capability.undeclared-refused": _without(
        "streaming", "send_streaming_message", message()
    ),
    "subscribe.needs-capability": _without("streaming", "subscribe_to_task", {"id": TASK})._replace(
        behavior="tck-multi-turn"
    ),
    "capability.push-off-refused push.list-needs-capability": (
        _without("pushNotifications", "list_push_configs", {"taskId": TASK})
    ),
    "push.create-needs-capability": _without("pushNotifications", "create_push_config", WEBHOOK),
    "push.get-needs-capability": _without(
        "pushNotifications", "get_push_config", {"taskId": TASK, "id": UNKNOWN}
    ),
    "push.delete-needs-capability": _without(
        "pushNotifications", "delete_push_config", {"taskId": TASK, "id": UNKNOWN}
    ),
    "capability.extended-card-off-refused": _without(
        "extendedAgentCard", "get_extended_agent_card", None
    ),
    "access.get-checked access.scoped": _refusal("get_task", _OTHERS, _NOT_FOUND),
    "access.task-operations-checked": _refusal("cancel_task", _OTHERS, _NOT_FOUND),
    "auth.every-request auth.binding-codes": _unauthenticated("/tasks"),
    "auth.bad-credentials-refused": _unauthenticated("/tasks", Authorization=f"Bearer {UNKNOWN}"),
    "auth.no-permission-refused": _unauthenticated(
        "/tasks", 403, Authorization="Bearer {{insufficientAuthToken}}"
    ),
    "extended-card.needs-authentication": _unauthenticated("/extendedAgentCard")._replace(
        preconditions={"capabilities": {"extendedAgentCard": True}}
    ),
    "version.unsupported-refused": _coded(
        rpc("list_tasks", {}), "VersionNotSupportedError", A2A_Version="99.0"
    ),
    "error.version-codes": rest("GET", "/tasks", {"status": 400}, A2A_Version="99.0"),
    "jsonrpc.parse-error": _coded('{"jsonrpc": ', "JSONParseError"),
    "jsonrpc.invalid-request jsonrpc.request-format": _coded({}, "InvalidRequestError"),
    "jsonrpc.method-not-found": _coded({"method": "NoSuchMethod"}, "MethodNotFoundError"),
    "jsonrpc.invalid-params": _coded(rpc("get_task", {"id": [1]}), _INVALID),
    "validation.required-fields": _coded(rpc("get_task", {}), _INVALID),
    "jsonrpc.error-object": jsonrpc(_GET_NOTHING, {"body": {"error": _JSONRPC_ERROR}}),
    "jsonrpc.method-names": _coded(_GET_NOTHING, _NOT_FOUND),
    "jsonrpc.details-typed": jsonrpc(_GET_NOTHING, {"body": {"error": _TYPED_DATA}}),
    "rest.error-body": _rest_error(code=404, message=TEXT),
    "rest.details-typed error.details-typed": _typed(_rest_error(code=404)),
    "rest.error-info": _error_info("rest"),
    "grpc.error-info": _error_info("grpc"),
    "error.code-and-message error.native-form": Recipe([_WITH_MESSAGE]),
    "grpc.error-status": Recipe([_WITH_MESSAGE], transport="grpc"),
}


def _with_status(requirement: str) -> Recipe:
    """That requirement's refusal, held to the HTTP status of its error."""
    recipe = next(recipe for names, recipe in REFUSALS.items() if requirement in names.split())
    [step] = recipe.steps
    status = ERRORS[step["expect_error"]["error_type"]].http
    checked = call(step["operation"], step["params"], expect={"status": status}) | step
    return recipe._replace(steps=[checked], transport="rest")


REFUSALS |= {
    "error.mapped error.task-not-found-codes": _with_status("get.unknown-task-not-found"),
    "error.not-cancelable-codes": _with_status("cancel.ended-task-refused"),
    "error.push-not-supported-codes": _with_status("capability.push-off-refused"),
    "error.unsupported-operation-codes": _with_status("send.terminal-task-refused"),
    "error.content-type-codes": _with_status("send.unsupported-media-refused"),
}
