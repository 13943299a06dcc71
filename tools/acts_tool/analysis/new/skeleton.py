"""The first version of a new test: a copy of a shipped test, or an operation's plainest one."""

import json
import re
from functools import cache
from typing import NamedTuple

from acts_tool.core.source.disk import Disk
from acts_tool.core.values import Json
from acts_tool.language.load import load
from acts_tool.language.lowering import lower
from acts_tool.language.model import Test
from acts_tool.language.preconditions import runner_needs
from acts_tool.language.schema import schema
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.operations import FIRST_VERSION, TRANSPORTS
from acts_tool.protocol.requirements import Requirement, section_named, tagged
from acts_tool.resources import CORPUS

# A step that uses one of these is preceded by the step that captures it.
_TASK, _CONFIG = "{{start.taskId}}", "{{create.configId}}"
_WEBHOOK = {"taskId": _TASK, "url": "{{webhookUrl}}"}
_TEXT = {"type": "string"}
_KEEP_WORKING = ("tck-cancel", "tck-long-running")
_UNFINISHED = "TODO: these steps only come near the requirement. Make them check it."


class Example(NamedTuple):
    """One step that calls an operation, and the section of A2A that defines the operation."""

    section: str
    step: Json
    behavior: str = "tck-multi-turn"
    """The behaviour of the task that the step refers to, if it refers to one."""
    afterwards: Json = None
    """The step that shows the call's effect, if its own reply does not."""

    def steps(self) -> list[Json]:
        """Return the step, with those that make what it needs and that check its effect."""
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
        return [*steps, self.afterwards] if self.afterwards else steps


def _step(operation: str, params: Json, body: Json = None, **keys: Json) -> Json:
    step = {"id": operation.partition("_")[0], "operation": operation}
    expect = {"expect": {"body": body}} if body else {}
    return step | ({"params": params} if params else {}) | expect | keys


def _message(behavior: str) -> Json:
    return {"message": {"role": "ROLE_USER", "parts": [{"text": behavior}]}}


_DONE = {"status": {"state": "TASK_STATE_COMPLETED"}}
_CANCELED = {"status": {"state": "TASK_STATE_CANCELED"}}
_NOT_FOUND = {"error_type": "TaskNotFoundError"}
_ENDS_DONE = {"final_event": _DONE}
_ID, _CONFIG_ID = {"id": _TASK}, {"taskId": _TASK, "id": _CONFIG}

_EXAMPLES = (
    Example("3.1.1", _step("send_message", _message("tck-complete-task"), {"task": _DONE})),
    Example(
        "3.1.2",
        _step("send_streaming_message", _message("tck-stream-basic"), expect_stream=_ENDS_DONE),
    ),
    Example("3.1.3", _step("get_task", _ID, _ID | _DONE), "tck-complete-task"),
    Example("3.1.4", _step("list_tasks", {"pageSize": 1}, {"nextPageToken": _TEXT})),
    Example("3.1.5", _step("cancel_task", _ID, _CANCELED), "tck-cancel"),
    Example("3.1.6", _step("subscribe_to_task", _ID, expect_stream=_ENDS_DONE), "tck-long-running"),
    Example("3.1.7", _step("create_push_config", _WEBHOOK, {"id": _TEXT})),
    Example("3.1.8", _step("get_push_config", _CONFIG_ID, {"url": _WEBHOOK["url"]})),
    Example("3.1.9", _step("list_push_configs", {"taskId": _TASK}, {"configs": [{"id": _CONFIG}]})),
    Example(
        "3.1.10",
        _step("delete_push_config", _CONFIG_ID, expect={"status": {"gte": 200, "lt": 300}}),
        afterwards=_step("get_push_config", _CONFIG_ID, expect_error=_NOT_FOUND),
    ),
    Example("3.1.11", _step("get_extended_agent_card", None, {"name": _TEXT})),
    Example("8.1", _step("get_agent_card", None, {"name": _TEXT})),
)
BY_OPERATION: dict[str, Example] = {example.step["operation"]: example for example in _EXAMPLES}
_BY_SECTION = {example.section: operation for operation, example in BY_OPERATION.items()}


class Outline(NamedTuple):
    """What the user asks of a new test. What is left out follows from the requirement."""

    requirement: Requirement | None = None
    operation: str | None = None
    name: str | None = None
    level: str | None = None

    @property
    def shipped_test(self) -> Test | None:
        """The shortest test of our corpus that names the requirement and calls the operation."""
        if self.requirement is None:
            return None
        wanted, operation = self.requirement.original, self.operation
        if self.requirement.same_as:  # it repeats the original for the operation of its section
            operation = operation or _BY_SECTION.get(self.requirement.section)
        for test in _shipped_tests():
            operations = {None, *(step.call.operation for step in test.scenario.requests)}
            if operation in operations and wanted in (r.original for r in tagged(test.tags)):
                return test
        return None

    @property
    def is_unfinished(self) -> bool:
        """Whether the new test will name a requirement that its steps do not check yet."""
        return bool(self.requirement) and not self.shipped_test


def skeleton(test_id: str, wanted: Outline) -> Json:
    """Return the data of a new test, with all that it must declare."""
    requirement, operation = wanted.requirement, wanted.operation or "send_message"
    if requirement:
        section, level = requirement.section, requirement.level
        name = requirement.summary.rstrip(".").replace("`", "")
        operation = wanted.operation or _BY_SECTION.get(section, operation)
    else:
        section, name, level = BY_OPERATION[operation].section, f"What {operation} must do", "must"
    shipped = wanted.shipped_test
    test = (_copy(shipped, test_id) if shipped else _plainest(operation, test_id)) | {
        "id": test_id,
        "name": wanted.name or name,
        "description": _UNFINISHED if wanted.is_unfinished else None,
        "spec_ref": f"specification.md#{section_named(section).anchor}",
        "origin": None,
        "level": wanted.level or (shipped.level if shipped else level),
        "tags": requirement and [requirement.tag],
    }
    return {key: test[key] for key in schema()["$defs"]["test"]["properties"] if test.get(key)}


@cache
def _shipped_tests() -> list[Test]:
    """Return the tests of our corpus, the shortest first."""
    return sorted(load(Disk(), [CORPUS]).tests, key=lambda test: len(str(test.data["steps"])))


def _copy(test: Test, test_id: str) -> Json:
    """Copy a test under a new id, with the values of its corpus's variables written in."""
    text = json.dumps(test.data).replace(test.id, test_id)
    for name, value in test.file.variables.items():
        text = text.replace("{{" + name + "}}", json.dumps(value)[1:-1])
    return json.loads(text)


def _plainest(operation: str, test_id: str) -> Json:
    """Return the steps that call an operation, with the declarations that they need."""
    text = json.dumps(BY_OPERATION[operation].steps())
    # The id in each message tells the tests apart, in an agent's log and for lint.
    steps = json.loads(re.sub(r'"(tck-[a-z-]+)"', rf'"\1 {test_id}"', text))
    scenario = lower({"steps": steps}, {}, TRANSPORTS, FIRST_VERSION, built_in_model())
    needed = dict.fromkeys(filter(None, (s.call.facts.capability for s in scenario.requests)), True)
    return {
        "runner_requirements": sorted({need.requirement for need in runner_needs(scenario)}),
        "requires_behaviors": re.findall(r'"(tck-[a-z-]+)"', text),
        "preconditions": needed and {"capabilities": needed},
        "steps": steps,
    }
