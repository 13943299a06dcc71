"""Recipes for the requirements that a successful reply meets."""

from acts_tool.analysis.new.operations import BY_OPERATION
from acts_tool.analysis.new.pieces import (
    ABSENT,
    CONFIG,
    CONTEXT,
    FILLED,
    TASK,
    TEXT,
    Recipe,
    call,
    every,
    jsonrpc,
    message,
    refused,
    rest,
    rpc,
    state,
    stream,
)
from acts_tool.core.values import Json
from acts_tool.protocol.prose import TIMESTAMP_PATTERN

_CONFIG = {"taskId": TASK, "id": CONFIG}
_TURNS = "tck-multi-turn"
_UTC = {"matches": TIMESTAMP_PATTERN}
_NO_HISTORY = {"any_of": [ABSENT, {"count": 0}]}
_DELETE = BY_OPERATION["delete_push_config"].steps[0]


def _send(task: Json, params: Json = None, behavior: str = _TURNS) -> Recipe:
    return Recipe([call("send_message", params or message(), {"task": task})], behavior)


def _streamed(behavior: str, **expected: Json) -> Recipe:
    return Recipe([stream("send_streaming_message", message(behavior), **expected)])


def _listed(match: Json, behavior: str = "tck-artifact-text", **params: Json) -> Recipe:
    """Of a context that holds one task."""
    step = call("list_tasks", {"contextId": CONTEXT, **params}, {"tasks": FILLED})
    return Recipe([every(step, "tasks[*]", match)], behavior)


def _page(body: Json, **params: Json) -> Recipe:
    return Recipe([call("list_tasks", {"contextId": CONTEXT, **params}, body)])


def _card(body: Json = None, **expect: Json) -> Recipe:
    return Recipe([call("get_agent_card", expect=expect or {"body": body})])


def _pushed() -> Recipe:
    awaited = {"task_id": TASK, "min_count": 1}
    steps = [
        *BY_OPERATION["create_push_config"].steps,
        call("send_message", message("done", taskId=TASK), {"task": {"id": TASK}}),
        {"id": "pushed", "expect_webhook": awaited},
    ]
    return Recipe(steps, _TURNS)


# Each key holds the ids of the requirements that share the recipe.
REPLIES = {
    "send.returns-task-or-message send.blocks-by-default": _send(
        state("COMPLETED"), message("tck-long-running")
    ),
    "send.blocking-reply-complete output.in-artifacts artifact.has-parts": _send(
        {"artifacts": [{"artifactId": TEXT, "parts": FILLED}]}, message("tck-artifact-text")
    ),
    "send.returns-immediately": _send(
        {"status": {"state": {"one_of": ["TASK_STATE_SUBMITTED", "TASK_STATE_WORKING"]}}},
        message("tck-long-running", {"returnImmediately": True}),
    ),
    "send.history-capped": _send({"history": _NO_HISTORY}, message(_TURNS, {"historyLength": 0})),
    "task.id-returned data.required-present": _send({"id": TEXT, "status": {"state": TEXT}}),
    "task.id-unique": _send({"id": {"type": "string", "not": TASK}}, behavior="tck-complete-task"),
    "turn.task-id-continues turn.input-resumes": _send(
        {"id": TASK, **state("COMPLETED")}, message("done", taskId=TASK, contextId=CONTEXT)
    ),
    "turn.context-inferred": _send({"contextId": CONTEXT}, message("done", taskId=TASK)),
    "turn.context-starts-task": _send(
        {"id": {"not": TASK}, "contextId": CONTEXT}, message(contextId=CONTEXT)
    ),
    "time.iso-utc time.z-only": _send({"status": {"timestamp": {"any_of": [ABSENT, _UTC]}}}),
    "in-task-auth.uses-task in-task-auth.state": _send(
        state("AUTH_REQUIRED"), message("tck-auth-required")
    ),
    "in-task-auth.explained": _send(
        {"status": {"message": {"parts": FILLED}}}, message("tck-auth-required")
    ),
    "message.agent-role json.enum-names": Recipe(
        [call("send_message", message("tck-message-response"), {"message": {"role": "ROLE_AGENT"}})]
    ),
    "message.agent-gives-context": Recipe(
        [call("send_message", message("tck-message-response"), {"message": {"contextId": TEXT}})]
    ),
    "stream.message-alone": _streamed(
        "tck-message-response", max_count=1, events=[{"message": {"parts": FILLED}}]
    ),
    "stream.task-first": _streamed("tck-stream-basic", events=[{"task": {"id": TEXT}}]),
    "stream.opens stream.closes-at-terminal": BY_OPERATION["send_streaming_message"],
    "events.in-order": _streamed("tck-stream-basic", ordering="monotonic_state"),
    "subscribe.task-first": Recipe(
        [stream("subscribe_to_task", {"id": TASK}, events=[{"task": {"id": TASK}}])],
        "tck-long-running",
    ),
    "subscribe.closes-at-terminal subscribe.any-live-task": BY_OPERATION["subscribe_to_task"],
    "get.returns-current-task": Recipe(
        [call("get_task", {"id": TASK}, {"id": TASK, "artifacts": FILLED, **state("COMPLETED")})],
        "tck-artifact-text",
    ),
    "get.history-capped": Recipe(
        [call("get_task", {"id": TASK, "historyLength": 0}, {"history": _NO_HISTORY})]
    ),
    "history.zero-omits": Recipe(
        [call("get_task", {"id": TASK, "historyLength": 0}, {"history": ABSENT})]
    ),
    "list.artifacts-omitted": _listed({"artifacts": ABSENT}),
    "list.artifacts-included": _listed({"artifacts": FILLED}, includeArtifacts=True),
    "list.holds-matches": _listed({"id": TASK}),
    "list.context-filter": Recipe(
        [*BY_OPERATION["send_message"].steps, *_listed({"id": TASK}).steps]
    ),
    "list.history-capped": _listed({"history": _NO_HISTORY}, historyLength=0),
    "list.next-token-present list.last-token-empty": _page({"nextPageToken": ""}),
    "list.reports-total": _page({"totalSize": 1}),
    "list.reports-page-size": _page({"pageSize": 1}, pageSize=1),
    "cancel.returns-task": BY_OPERATION["cancel_task"],
    "push.create-returns-config": BY_OPERATION["create_push_config"],
    "push.get-returns-config push.config-persists": BY_OPERATION["get_push_config"],
    "push.list-returns-all": BY_OPERATION["list_push_configs"],
    "push.delete-removes": Recipe(
        [_DELETE, refused("get_push_config", _CONFIG, "TaskNotFoundError")], _TURNS
    ),
    "push.delete-idempotent": Recipe([_DELETE, _DELETE | {"id": "again"}], _TURNS),
    "push.create-registers webhook.posted webhook.at-least-once": _pushed(),
    "card.available card.well-known-path card.well-known-is-card": _card(
        {
            "name": TEXT,
            "description": TEXT,
            "version": TEXT,
            "supportedInterfaces": FILLED,
            "skills": FILLED,
        }
    ),
    "card.cache-control": _card(headers={"Cache-Control": {"contains": "max-age"}}),
    "card.etag": _card(headers={"ETag": TEXT}),
    "jsonrpc.envelope jsonrpc.parameters-in-headers": jsonrpc(
        rpc("list_tasks", {}), {"body": {"jsonrpc": "2.0", "id": 1, "result": {"type": "object"}}}
    ),
    "jsonrpc.content-type": jsonrpc(
        rpc("list_tasks", {}), {"headers": {"Content-Type": {"starts_with": "application/json"}}}
    ),
    "rest.content-type": rest(
        "GET", "/tasks", {"headers": {"Content-Type": {"starts_with": "application/a2a+json"}}}
    ),
    "rest.task-routes rest.bodies-are-messages rest.parameters-in-headers json.camel-case": rest(
        "GET", f"/tasks/{TASK}", {"status": 200, "body": {"id": TASK, "contextId": CONTEXT}}
    ),
    "rest.query-camel-case rest.parameters-in-url": rest(
        "GET", "/tasks?pageSize=1", {"status": 200, "body": {"pageSize": 1}}
    ),
    "rest.message-routes": rest(
        "POST",
        "/message:send",
        {"status": 200, "body": {"task": state("COMPLETED")}},
        message(messageId="{{$uuid}}"),
    ),
}
