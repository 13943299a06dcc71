"""Start a test: the next free id and a skeleton that passes, added to a file."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from acts_tool.edits import Edit, add
from acts_tool.errors import ToolError
from acts_tool.language.discover import MANIFESTS, is_acts_file
from acts_tool.language.load import load
from acts_tool.language.model import File, Test
from acts_tool.language.schema import schema
from acts_tool.language.vocabulary import FIRST_VERSION, OPERATIONS
from acts_tool.protocol.model import built_in_model
from acts_tool.provenance import is_mirrored
from acts_tool.source.disk import Disk, write_file
from acts_tool.syntax.rewrite import rewrite
from acts_tool.syntax.splices import block_lines
from acts_tool.values import Json

_TEXT = {"type": "string"}
_TASK = "{{start.taskId}}"
_CONFIG = {"taskId": _TASK, "id": "{{create.configId}}"}
_COMPLETED = {"status": {"state": "TASK_STATE_COMPLETED"}}


@dataclass(frozen=True)
class _Recipe:
    section: str
    behavior: str | None
    params: Json
    """None for a message that picks the behaviour."""
    expected: Json
    """The reply's body, or the last event."""


_RECIPES = {
    "send_message": _Recipe("3.1.1", "tck-complete-task", None, {"task": _COMPLETED}),
    "send_streaming_message": _Recipe("3.1.2", "tck-stream-basic", None, _COMPLETED),
    "get_task": _Recipe("3.1.3", "tck-complete-task", {"id": _TASK}, {"id": _TASK}),
    "list_tasks": _Recipe("3.1.4", None, {"pageSize": 1}, {"nextPageToken": _TEXT}),
    "cancel_task": _Recipe(
        "3.1.5", "tck-cancel", {"id": _TASK}, {"status": {"state": "TASK_STATE_CANCELED"}}
    ),
    "subscribe_to_task": _Recipe("3.1.6", "tck-long-running", {"id": _TASK}, _COMPLETED),
    "get_agent_card": _Recipe("8.1", None, {}, {"name": _TEXT}),
    "get_extended_agent_card": _Recipe("3.1.11", None, {}, {"name": _TEXT}),
    "create_push_config": _Recipe(
        "3.1.7", "tck-multi-turn", {"taskId": _TASK, "url": "{{webhookUrl}}"}, {"id": _TEXT}
    ),
    "get_push_config": _Recipe("3.1.8", "tck-multi-turn", _CONFIG, {"url": "{{webhookUrl}}"}),
    "list_push_configs": _Recipe(
        "3.1.9", "tck-multi-turn", {"taskId": _TASK}, {"configs": [{"id": _CONFIG["id"]}]}
    ),
    "delete_push_config": _Recipe("3.1.10", "tck-multi-turn", _CONFIG, None),
}


@dataclass(frozen=True)
class Added:
    test_id: str
    file: Path
    manifest: Path | None
    """Set if the file was added to it."""


def new_test(
    prefix: str, operation: str, name: str | None, level: str, path: Path | None, folder: Path
) -> Added:
    """With no path, the file in `folder` that has most tests with the prefix, or a new one."""
    if not re.fullmatch(r"[A-Z][A-Z0-9]*(-[A-Z][A-Z0-9]*)*", prefix):
        raise ToolError(
            f"`{prefix}` is not an id's prefix; write it like CORE-SEND, with no number"
        )
    if path and not is_acts_file(path):
        raise ToolError(f"{path.name} must end in .acts.yaml, .acts.yml or .acts.json")
    disk, folder = Disk(), path.parent if path else folder
    above = (parent / name for parent in (folder, *folder.parents) for name in MANIFESTS)
    manifest = next(filter(disk.is_file, above), None)
    folder = manifest.parent if manifest else folder
    files = load(disk, [folder]).files if any(map(is_acts_file, disk.walk(folder))) else []
    if broken := [file.name for file in files if not file.data]:
        raise ToolError(f"cannot read {broken[0]}, so its ids are unknown; run `acts-tool lint`")
    tests = [test for file in files for test in file.tests]
    kin = [test for test in tests if test.id.rpartition("-")[0] == prefix]
    homes = Counter(test.file.path for test in kin).most_common(1)
    path = path or (homes[0][0] if homes else folder / f"{prefix.lower()}.acts.yaml")
    if is_mirrored(path) or (manifest and is_mirrored(manifest)):
        raise ToolError(f"{disk.display(folder)} is a mirror; add the test to its source instead")
    test = _skeleton(f"{prefix}-{_next_number(kin, tests):03}", operation, name, level)
    by_path = {file.path: file for file in files}
    contents = {path: _with_test(by_path.get(path), path, test, kin, files)}
    if manifest and path not in by_path and manifest != path:
        entry = path.relative_to(manifest.parent).as_posix()
        if entry not in by_path[manifest].data.get("include", ()):
            contents[manifest] = _edited(
                by_path[manifest], _append(by_path[manifest], "include", entry)
            )
    for target, content in contents.items():
        write_file(target, content)
    return Added(test["id"], path, manifest if len(contents) > 1 else None)


def _next_number(kin: list[Test], tests: list[Test]) -> int:
    def numbers(some: list[Test]) -> list[int]:
        return [int(m[1]) for test in some if (m := re.search(r"-([0-9]{1,9})$", test.id))]

    # A new prefix starts where the corpus does: at 501 in one that is numbered from 501.
    return max(numbers(kin), default=min(numbers(tests), default=0) // 100 * 100) + 1


def _append(file: File, key: str, item: Json) -> Edit:
    return add((key, len(file.data[key])), item) if key in file.data else add((key,), [item])


def _with_test(
    file: File | None, path: Path, test: Json, kin: list[Test], files: list[File]
) -> bytes:
    if file and file.suites:
        suite = next(
            (other.suite for other in reversed(kin) if other.file is file), file.suites[-1]
        )
        return _edited(file, add((*suite.at, "tests", len(suite.tests)), test))
    stem = re.sub(r"[^a-z0-9]+", "-", path.name.partition(".")[0].lower()).strip("-") or "suite"
    taken = {suite.id for other in files for suite in other.suites}
    suite_id = next(
        n for i in range(len(taken) + 1) if (n := f"{stem}-{i + 1}" if i else stem) not in taken
    )
    new_suite = {"id": suite_id, "name": stem.replace("-", " ").capitalize(), "tests": [test]}
    if file:
        return _edited(file, _append(file, "suites", new_suite))
    versions = {"acts_version": "1.0", "spec_version": FIRST_VERSION}
    if path.suffix == ".json":
        return json.dumps({**versions, "suites": [new_suite]}, indent=2).encode() + b"\n"
    return "\n".join(
        [*block_lines(versions), "", *block_lines({"suites": [new_suite]}), ""]
    ).encode()


def _edited(file: File, edit: Edit) -> bytes:
    document, made = rewrite(file.document, [(edit,)])
    if not made:
        raise ToolError(f"cannot add to {file.name} as it is written; run `acts-tool lint` on it")
    return document.text.encode(file.document.encoding)


def _skeleton(test_id: str, operation: str, name: str | None, level: str) -> Json:
    recipe, facts = _RECIPES[operation], OPERATIONS[operation]
    section = built_in_model().sections.find(recipe.section)
    message = {
        "message": {"role": "ROLE_USER", "parts": [{"text": f"{recipe.behavior} {test_id}"}]}
    }
    steps = []
    if recipe.behavior and recipe.params:
        keeps_working = recipe.behavior in ("tck-cancel", "tck-long-running")
        params = message | ({"configuration": {"returnImmediately": True}} if keeps_working else {})
        steps.append(_step("start", "send_message", params) | {"capture": {"taskId": "task.id"}})
    if "create.configId" in json.dumps([recipe.params, recipe.expected]):
        create = _step("create", "create_push_config", _RECIPES["create_push_config"].params)
        steps.append(create | {"capture": {"configId": "id"}})
    step = _step(operation.partition("_")[0], operation, recipe.params)
    if recipe.params is None:
        step["params"] = message
    if facts.streams:
        step["expect_stream"] = {"timeout_ms": 10000, "final_event": recipe.expected}
    else:
        success = {"status": {"gte": 200, "lt": 300}}
        step["expect"] = {"body": recipe.expected} if recipe.expected else success
    test = {
        "id": test_id,
        "name": name or f"What {operation} must do",
        "spec_ref": section and f"specification.md#{section.anchor}",
        "level": level,
        "runner_requirements": ["webhook_endpoint"] * (facts.capability == "pushNotifications"),
        "requires_behaviors": recipe.behavior and [recipe.behavior],
        "preconditions": facts.capability and {"capabilities": {facts.capability: True}},
        "steps": [*steps, step],
    }
    return {key: test[key] for key in schema()["$defs"]["test"]["properties"] if test.get(key)}


def _step(step_id: str, operation: str, params: Json) -> dict[str, Json]:
    return {"id": step_id, "operation": operation, **({"params": params} if params else {})}
