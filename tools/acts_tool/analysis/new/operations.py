"""The plainest test of each operation, which `new` and the editor's snippets start from."""

import json
from typing import NamedTuple

from acts_tool.core.values import Json

# A step that uses one of these is preceded by the step that captures it.
_TASK, _CONFIG = "{{start.taskId}}", "{{create.configId}}"
_WEBHOOK = {"taskId": _TASK, "url": "{{webhookUrl}}"}
_TEXT = {"type": "string"}
_KEEP_WORKING = ("tck-cancel", "tck-long-running")


class Example(NamedTuple):
    """One step that calls an operation, and the section of A2A that defines the operation."""

    section: str
    step: Json
    behavior: str = "tck-multi-turn"
    """The behaviour of the task that the step refers to, if it refers to one."""

    def steps(self) -> list[Json]:
        """Return the step, after those that make the task and the push config that it needs."""
        steps, text = [self.step], json.dumps(self.step)
        if _CONFIG in text:
            steps.insert(0, _step("create_push_config", _WEBHOOK, capture={"configId": "id"}))
        if _TASK in text:
            params = _message(self.behavior)
            if self.behavior in _KEEP_WORKING:
                params["configuration"] = {"returnImmediately": True}
            steps.insert(
                0, _step("send_message", params, id="start", capture={"taskId": "task.id"})
            )
        return steps


def _step(operation: str, params: Json, body: Json = None, **keys: Json) -> Json:
    step = {"id": operation.partition("_")[0], "operation": operation}
    expect = {"expect": {"body": body}} if body else {}
    return step | ({"params": params} if params else {}) | expect | keys


def _message(behavior: str) -> Json:
    return {"message": {"role": "ROLE_USER", "parts": [{"text": behavior}]}}


_DONE = {"status": {"state": "TASK_STATE_COMPLETED"}}
_CANCELED = {"status": {"state": "TASK_STATE_CANCELED"}}
_ENDS_DONE = {"final_event": _DONE}
_ID, _CONFIG_ID = {"id": _TASK}, {"taskId": _TASK, "id": _CONFIG}

_EXAMPLES = (
    Example("3.1.1", _step("send_message", _message("tck-complete-task"), {"task": _DONE})),
    Example(
        "3.1.2",
        _step("send_streaming_message", _message("tck-stream-basic"), expect_stream=_ENDS_DONE),
    ),
    Example("3.1.3", _step("get_task", _ID, _ID), "tck-complete-task"),
    Example("3.1.4", _step("list_tasks", {"pageSize": 1}, {"nextPageToken": _TEXT})),
    Example("3.1.5", _step("cancel_task", _ID, _CANCELED), "tck-cancel"),
    Example("3.1.6", _step("subscribe_to_task", _ID, expect_stream=_ENDS_DONE), "tck-long-running"),
    Example("3.1.7", _step("create_push_config", _WEBHOOK, {"id": _TEXT})),
    Example("3.1.8", _step("get_push_config", _CONFIG_ID, {"url": _WEBHOOK["url"]})),
    Example("3.1.9", _step("list_push_configs", {"taskId": _TASK}, {"configs": [{"id": _CONFIG}]})),
    Example(
        "3.1.10",
        _step("delete_push_config", _CONFIG_ID, expect={"status": {"gte": 200, "lt": 300}}),
    ),
    Example("3.1.11", _step("get_extended_agent_card", None, {"name": _TEXT})),
    Example("8.1", _step("get_agent_card", None, {"name": _TEXT})),
)
BY_OPERATION: dict[str, Example] = {example.step["operation"]: example for example in _EXAMPLES}
