"""For each operation, its section and the plainest test of it."""

from acts_tool.analysis.new.pieces import (
    CONFIG,
    TASK,
    TEXT,
    WEBHOOK,
    Recipe,
    call,
    message,
    state,
    stream,
)

_CONFIG = {"taskId": TASK, "id": CONFIG}
_SUCCESS = {"status": {"gte": 200, "lt": 300}}
_DONE = state("COMPLETED")

_PLAINEST = {
    "3.1.1": Recipe([call("send_message", message(), {"task": _DONE})]),
    "3.1.2": Recipe(
        [stream("send_streaming_message", message("tck-stream-basic"), final_event=_DONE)]
    ),
    "3.1.3": Recipe([call("get_task", {"id": TASK}, {"id": TASK})]),
    "3.1.4": Recipe([call("list_tasks", {"pageSize": 1}, {"nextPageToken": TEXT})]),
    "3.1.5": Recipe([call("cancel_task", {"id": TASK}, state("CANCELED"))], "tck-cancel"),
    "3.1.6": Recipe(
        [stream("subscribe_to_task", {"id": TASK}, final_event=_DONE)], "tck-long-running"
    ),
    "3.1.7": Recipe([call("create_push_config", WEBHOOK, {"id": TEXT})], "tck-multi-turn"),
    "3.1.8": Recipe([call("get_push_config", _CONFIG, {"url": WEBHOOK["url"]})], "tck-multi-turn"),
    "3.1.9": Recipe(
        [call("list_push_configs", {"taskId": TASK}, {"configs": [{"id": CONFIG}]})],
        "tck-multi-turn",
    ),
    "3.1.10": Recipe([call("delete_push_config", _CONFIG, expect=_SUCCESS)], "tck-multi-turn"),
    "3.1.11": Recipe([call("get_extended_agent_card", None, {"name": TEXT})]),
    "8.1": Recipe([call("get_agent_card", None, {"name": TEXT})]),
}

BY_OPERATION: dict[str, Recipe] = {r.steps[0]["operation"]: r for r in _PLAINEST.values()}
SECTIONS: dict[str, str] = {r.steps[0]["operation"]: number for number, r in _PLAINEST.items()}
