"""Start a test: the next free id and a skeleton that passes, added to a file.

The skeleton is a copy of a shipped test, or else an operation's plainest one.
"""

import json
import re
from collections import Counter
from functools import cache
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from acts_tool.core.edits import Edit, add, append
from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import Disk, write_file
from acts_tool.core.syntax.rewrite import block_lines, rewrite
from acts_tool.core.values import Json
from acts_tool.language import discover
from acts_tool.language.load import load
from acts_tool.language.lowering import lower
from acts_tool.language.model import File, Test
from acts_tool.language.preconditions import runner_needs
from acts_tool.language.provenance import is_mirrored
from acts_tool.language.schema import schema
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.operations import FIRST_VERSION, TRANSPORTS
from acts_tool.protocol.requirements import Requirement, section_named, tagged
from acts_tool.resources import CORPUS

_PREFIX = re.compile(r"[A-Z][A-Z0-9]*(-[A-Z][A-Z0-9]*)*")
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
            start = _step("send_message", params, id="start", capture={"taskId": "task.id"})
            steps.insert(0, start)
        return [*steps, self.afterwards] if self.afterwards else steps


def _step(operation: str, params: Json, body: Json = None, **keys: Json) -> Json:
    step = {"id": operation.partition("_")[0], "operation": operation}
    expect = {"expect": {"body": body}} if body else {}
    return step | ({"params": params} if params else {}) | expect | keys


def _message(behavior: str) -> Json:
    return {"message": {"role": "ROLE_USER", "parts": [{"text": behavior}]}}


_DONE = {"status": {"state": "TASK_STATE_COMPLETED"}}
_CANCELED = {"status": {"state": "TASK_STATE_CANCELED"}}
_OK = {"status": {"gte": 200, "lt": 300}}
_STREAM, _ENDS_DONE = _message("tck-stream-basic"), {"final_event": _DONE}
_ID, _CONFIG_ID = {"id": _TASK}, {"taskId": _TASK, "id": _CONFIG}
_IS_GONE = _step("get_push_config", _CONFIG_ID, expect_error={"error_type": "TaskNotFoundError"})

_EXAMPLES = (
    Example("3.1.1", _step("send_message", _message("tck-complete-task"), {"task": _DONE})),
    Example("3.1.2", _step("send_streaming_message", _STREAM, expect_stream=_ENDS_DONE)),
    Example("3.1.3", _step("get_task", _ID, _ID | _DONE), "tck-complete-task"),
    Example("3.1.4", _step("list_tasks", {"pageSize": 1}, {"nextPageToken": _TEXT})),
    Example("3.1.5", _step("cancel_task", _ID, _CANCELED), "tck-cancel"),
    Example("3.1.6", _step("subscribe_to_task", _ID, expect_stream=_ENDS_DONE), "tck-long-running"),
    Example("3.1.7", _step("create_push_config", _WEBHOOK, {"id": _TEXT})),
    Example("3.1.8", _step("get_push_config", _CONFIG_ID, {"url": _WEBHOOK["url"]})),
    Example("3.1.9", _step("list_push_configs", {"taskId": _TASK}, {"configs": [{"id": _CONFIG}]})),
    Example("3.1.10", _step("delete_push_config", _CONFIG_ID, expect=_OK), afterwards=_IS_GONE),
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


class Added(NamedTuple):
    """The id of a new test, and the files that were changed."""

    test_id: str
    file: Path
    manifest: Path | None
    """The manifest that the file was added to, if it was."""


def new_test(prefix: str | None, wanted: Outline, place: Path) -> Added:
    """Add a test with the next free id to a file, and a new file to its manifest.

    If `place` is a folder, it goes to the file with most tests of the prefix, or to a new one.
    """
    if prefix is not None and not _PREFIX.fullmatch(prefix):
        hint = "write it like CORE-SEND, with no number"
        raise ToolError(f"`{prefix}` is not an id's prefix; {hint}")
    path, folder = (None, place) if place.is_dir() else (place, place.parent)
    if path and not discover.is_acts_file(path):
        raise ToolError(f"{path.name} must end in .acts.yaml, .acts.yml or .acts.json")
    disk = Disk()
    manifests = discover.manifests_above(disk, folder)
    manifest = manifests[0] if manifests else None
    folder = manifest.parent if manifest else folder
    whole = manifests[-1].parent if manifests else _corpus_around(folder)
    files = load(disk, [whole]).files if discover.holds_acts_files(disk, whole) else []
    if broken := [file.name for file in files if not file.data]:
        raise ToolError(f"cannot read {broken[0]}, so its ids are unknown; run `acts-tool lint`")
    tests = [test for file in files for test in file.tests]
    prefix = prefix or _prefix_for(wanted, tests)
    same_prefix = [test for test in tests if test.id.rpartition("-")[0] == prefix]
    paths = (test.file.path for test in same_prefix)
    homes = Counter(each for each in paths if each.is_relative_to(folder)).most_common(1)
    path = path or (homes[0][0] if homes else folder / f"{prefix.lower()}.acts.yaml")
    if is_mirrored(path) or (manifest and is_mirrored(manifest)):
        raise ToolError(f"{disk.display(folder)} is a mirror; add the test to its source instead")
    test = skeleton(f"{prefix}-{_next_number(same_prefix, tests):03}", wanted)
    by_path = {file.path: file for file in files}
    contents = {path: _with_test(path, test, same_prefix, by_path)}
    if manifest and path not in by_path and manifest != path:
        entry, listing = path.relative_to(folder).as_posix(), by_path[manifest]
        if entry not in listing.data.get("include", ()):
            contents[manifest] = _edited(listing, append(listing.data, "include", entry))
    for target, content in contents.items():
        write_file(target, content)
    return Added(test["id"], path, manifest if len(contents) > 1 else None)


def _corpus_around(folder: Path) -> Path:
    """Return the corpus below the current folder that a folder is part of, else that folder."""
    here = Path.cwd()
    corpora = discover.corpus_folders(Disk(), here) if folder.is_relative_to(here) else []
    return next((corpus for corpus in corpora if folder.is_relative_to(corpus)), folder)


def _prefix_for(wanted: Outline, tests: list[Test]) -> str:
    """Return the commonest prefix in the requirement's section, or make one from its id."""
    if wanted.requirement is None:
        raise ToolError("give an id's prefix, such as CORE-SEND, or `--requirement`")
    section = built_in_model().sections.find(wanted.requirement.section)
    citing = (test.id.rpartition("-")[0] for test in tests if test.cited_section is section)
    usual = Counter(filter(_PREFIX.fullmatch, citing)).most_common(1)
    area = wanted.requirement.id.partition(".")[0].replace("-", "").upper()
    return usual[0][0] if usual else f"CORE-{area}"


def _next_number(same_prefix: list[Test], tests: list[Test]) -> int:
    def numbers(some: list[Test]) -> list[int]:
        return [int(m[1]) for test in some if (m := re.search(r"-([0-9]{1,9})$", test.id))]

    # A new prefix starts where the corpus does: at 501 in one that is numbered from 501.
    return max(numbers(same_prefix), default=min(numbers(tests), default=0) // 100 * 100) + 1


def _with_test(path: Path, test: Json, same_prefix: list[Test], files: dict[Path, File]) -> bytes:
    """Return a file's bytes with a test added: beside the last of its prefix, or in a new suite."""
    if (file := files.get(path)) and file.suites:
        usual = [other.suite for other in same_prefix if other.file is file]
        suite = (usual or file.suites)[-1]
        return _edited(file, add((*suite.at, "tests", len(suite.tests)), test))
    stem = re.sub(r"[^a-z0-9]+", "-", path.name.partition(".")[0].lower()).strip("-") or "suite"
    taken = {suite.id for other in files.values() for suite in other.suites}
    ids = chain([stem], (f"{stem}-{number}" for number in count(2)))
    suite_id = next(each for each in ids if each not in taken)
    new_suite = {"id": suite_id, "name": stem.replace("-", " ").capitalize(), "tests": [test]}
    if file:
        return _edited(file, append(file.data, "suites", new_suite))
    versions = {"acts_version": "1.0", "spec_version": FIRST_VERSION}
    if path.suffix == ".json":
        text = json.dumps({**versions, "suites": [new_suite]}, indent=2, ensure_ascii=False)
        return f"{text}\n".encode()
    lines = [*block_lines(versions), "", *block_lines({"suites": [new_suite]}), ""]
    return "\n".join(lines).encode()


def _edited(file: File, edit: Edit) -> bytes:
    document, made = rewrite(file.document, [(edit,)])
    if not made:
        raise ToolError(f"cannot add to {file.name} as it is written; run `acts-tool lint` on it")
    return file.document.encode(document.text)
