"""The pieces that recipes are written with."""

from typing import NamedTuple

from acts_tool.core.values import Json
from acts_tool.protocol.operations import OPERATIONS

# A recipe that uses one of these gets the step that captures it.
TASK = "{{start.taskId}}"
CONTEXT = "{{start.contextId}}"
CONFIG = "{{create.configId}}"

UNKNOWN = "{{$uuid}}"
TEXT = {"type": "string"}
ABSENT = {"exists": False}
FILLED = {"count_gte": 1}
WEBHOOK = {"taskId": TASK, "url": "{{webhookUrl}}"}


class Recipe(NamedTuple):
    steps: list[Json]
    behavior: str = "tck-complete-task"
    """That of the task that `TASK` names."""
    preconditions: Json = None
    """Beside the capabilities that the steps need, which these override."""
    transport: str | None = None


def state(name: str) -> Json:
    return {"status": {"state": f"TASK_STATE_{name}"}}


def message(
    behavior: str = "tck-complete-task", configuration: Json = None, **fields: Json
) -> Json:
    params = {"message": {"role": "ROLE_USER", "parts": [{"text": behavior}], **fields}}
    return params | ({"configuration": configuration} if configuration else {})


def call(operation: str, params: Json = None, body: Json = None, **keys: Json) -> dict[str, Json]:
    step = {"id": operation.partition("_")[0], "operation": operation}
    expect = {"expect": {"body": body}} if body else {}
    return step | ({"params": params} if params else {}) | expect | keys


def stream(operation: str, params: Json, **expected: Json) -> Json:
    return call(operation, params, expect_stream={"timeout_ms": 10000, **expected})


def refused(operation: str, params: Json, error: Json, **keys: Json) -> Json:
    return call(operation, params, expect_error={"error_type": error}, **keys)


def every(step: Json, path: str, match: Json) -> Json:
    """The step, with a demand on all that a path with wildcards finds in its reply."""
    source = f"{{{{{step['id']}.response}}}}"
    return step | {"assertions": [{"source": source, "all": {"path": path, "match": match}}]}


def rest(method: str, path: str, expect: Json, body: Json = None, **headers: str) -> Recipe:
    return Recipe([_raw(method, path, expect, body, headers)], transport="rest")


def jsonrpc(body: Json, expect: Json, **headers: str) -> Recipe:
    """`body` is the text to send, or what to add to the envelope."""
    envelope = body if isinstance(body, str) else {"jsonrpc": "2.0", "id": 1, **body}
    return Recipe([_raw("POST", "/", expect, envelope, headers)], transport="jsonrpc")


def rpc(operation: str, params: Json) -> Json:
    return {"method": OPERATIONS[operation].rpc, "params": params}


def _raw(method: str, path: str, expect: Json, body: Json, headers: dict[str, str]) -> Json:
    sent = {"Content-Type": "application/json"} if body else {}
    sent |= {"A2A-Version": "{{specVersion}}"}
    sent |= {name.replace("_", "-"): value for name, value in headers.items()}
    content = {"body_raw" if isinstance(body, str) else "body": body} if body else {}
    raw = {"method": method, "path": path, "headers": sent, **content}
    return {"id": "request", "raw": raw, "expect": expect}
