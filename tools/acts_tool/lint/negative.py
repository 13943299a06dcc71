"""Which error a step expects, and which errors its request must cause."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from acts_tool.assertions.evaluate import holds
from acts_tool.assertions.tree import ANYTHING, Assertion, all_of, negate, parse, project
from acts_tool.assertions.witness import is_impossible
from acts_tool.expressions import (
    WILDCARD,
    ExpressionError,
    Reference,
    is_template,
    parse_path,
    sole_reference,
)
from acts_tool.language.calls import Call
from acts_tool.lint.subject import Subject
from acts_tool.protocol.prose import (
    CAPABILITY_ERRORS,
    ERRORS,
    KNOWN_VERSIONS,
    TERMINAL_STATES,
    A2AError,
)
from acts_tool.values import MISSING, Json, KeyPath, child, lookup
from acts_tool.wording import code

VALIDATION_ERRORS = {"InvalidParamsError", "InvalidRequestError", "JSONParseError"}
OTHER_ERROR = A2AError("another error", 0)

_ABOUT_A_TASK = ("get_task", "cancel_task", "subscribe_to_task")
_SENDS = ("send_message", "send_streaming_message")


class Claim(NamedTuple):
    """What a step demands of one side of an error: `aspect` is an attribute of A2AError."""

    aspect: str
    tree: Assertion

    @property
    def identifies(self) -> bool:
        """A status alone never tells which error it is."""
        return self.aspect in ("name", "code", "reason")

    def admits(self, error: A2AError) -> bool:
        value = None if error is OTHER_ERROR else getattr(error, self.aspect)
        if value is not None:
            return (
                bool(self.tree.arg == value)
                if self.tree.op == "equals"
                else holds(self.tree, value)
            )
        if not self.identifies:
            return True
        if self.tree.op == "equals":
            return all(getattr(other, self.aspect) != self.tree.arg for other in ERRORS.values())
        known = parse({"one_of": [getattr(other, self.aspect) for other in ERRORS.values()]})
        return not is_impossible(all_of(self.tree, negate(known)), optional=False)


class Cause(NamedTuple):
    """Something about a request that obliges an agent to refuse it."""

    kind: str
    errors: tuple[str, ...]
    at: KeyPath
    text: str


@lru_cache(maxsize=16)
def claims(subject: Subject, call: Call) -> list[Claim]:
    """Those that identify the error come first."""
    found: list[tuple[str, Assertion]] = []
    bodies = [call.body]
    for check in subject.sites.checks:
        if check.role == "assertions":
            source = sole_reference(lookup(subject.test.data, (*check.at, "source")))
            bodies += [check.tree] if source == (call.step.id, "response") else []
        elif check.call is call and check.role == "error_type":
            found.append(("name", check.tree))
        elif check.call is call and check.role == "details":
            found.append(("reason", project(check.tree, (WILDCARD, "reason"))))
    is_jsonrpc = call.binding == "jsonrpc" or subject.test.transports == ("jsonrpc",)
    fields: dict[KeyPath, str] = {("details", WILDCARD, "reason"): "reason"}
    fields |= {("code",): "http", ("status",): "grpc"}
    if is_jsonrpc:
        fields = {("code",): "code", ("data", WILDCARD, "reason"): "reason"}
    elif not (holds(call.status, 200) and "jsonrpc" in subject.test.transports):
        found.append(("http", call.status))
    if call.binding:
        found += [(fields[path], project(b, ("error", *path))) for path in fields for b in bodies]
    stated = [
        Claim(aspect, tree)
        for aspect, tree in found
        if tree is not ANYTHING and not any(is_template(node.arg) for node in tree.nodes())
    ]
    return sorted(stated, key=lambda claim: not claim.identifies)


def admitted(stated: list[Claim]) -> list[A2AError]:
    return [e for e in (*ERRORS.values(), OTHER_ERROR) if all(c.admits(e) for c in stated)]


def task_of(call: Call) -> tuple[KeyPath, Json]:
    """The id of the task that a request is about, or MISSING."""
    path: KeyPath = ("id",) if call.operation in _ABOUT_A_TASK else ("taskId",)
    if call.operation in _SENDS:
        path = ("message", "taskId")
    elif path == ("taskId",) and call.facts.capability != "pushNotifications":
        return (), MISSING
    if path[0] in call.url_params:
        return (*call.step.at, "raw", "path"), call.url_params[str(path[0])]
    return call.params_at + path, lookup(call.params, path)


def causes(subject: Subject, call: Call) -> Iterator[Cause]:
    yield from _envelope(call)
    yield from _version(subject, call)
    capability = call.facts.capability
    if capability and subject.test.capabilities.get(capability) is False:
        text = f"the capability {code(capability)} is off"
        yield Cause("capability", (CAPABILITY_ERRORS[capability],), call.named_at, text)
    at, task = task_of(call)
    if isinstance(task, str) and task and (not is_template(task) or "$uuid" in task):
        yield Cause("task", ("TaskNotFoundError",), at, f"no step created the task {code(task)}")
    elif call.operation in (*_SENDS, "subscribe_to_task", "cancel_task") and sole_reference(task):
        step, states = _finished(subject, call, sole_reference(task))
        text = f"the step {code(step)} shows that the task has finished"
        if states and call.operation != "cancel_task":
            yield Cause("state", ("UnsupportedOperationError",), at, text)
        elif states and "TASK_STATE_CANCELED" not in states:  # cancelling again may succeed
            yield Cause("state", ("TaskNotCancelableError",), at, text)


def _envelope(call: Call) -> Iterator[Cause]:
    raw = call.step.data.get("raw", {})
    if call.binding != "jsonrpc":
        return
    if "body_raw" in raw and not is_template(raw["body_raw"]):
        try:
            json.loads(raw["body_raw"])
        except (ValueError, RecursionError):
            at = (*call.step.at, "raw", "body_raw")
            yield Cause("syntax", ("JSONParseError",), at, "the body is not JSON")
    method = child(raw.get("body"), "method")
    if isinstance(method, str) and not call.operation and not is_template(method):
        text = f"A2A has no method {code(method)}"
        errors = ("MethodNotFoundError", *([] if method else ["InvalidRequestError"]))
        yield Cause("method", errors, call.named_at, text)


def _version(subject: Subject, call: Call) -> Iterator[Cause]:
    if call.operation in (None, "get_agent_card") or not (call.step.kind == "raw" or call.version):
        return
    at, version = call.version or ((*call.step.at, "raw", "headers"), "")
    test = subject.test
    known = [*KNOWN_VERSIONS, test.lowest_version, test.file.data.get("spec_version")]
    known += test.preconditions.get("protocol_versions", ())
    if not version and call.step.kind == "raw":
        text = "with no `A2A-Version` the request is one of A2A 0.3"
        errors = ["VersionNotSupportedError", *["MethodNotFoundError"] * (call.binding != "rest")]
        yield Cause("no-version", tuple(errors), at, text)
    elif version and not is_template(version) and ".".join(version.split(".")[:2]) not in known:
        text = f"no agent serves A2A {code(version)}"
        yield Cause("version", ("VersionNotSupportedError",), at, text)


def _finished(subject: Subject, call: Call, task: Reference | None) -> tuple[str, list[str]]:
    """An earlier step that passes only if the task has ended, and the states that it allows."""
    states = subject.model.type("TaskState").values if subject.model else ()
    for earlier in subject.sent:
        if earlier.step.index >= call.step.index:
            break
        if earlier.step.data.get("background") or not _is_about(earlier, task):
            continue
        for tree in _state_checks(subject, earlier):
            allowed = [] if holds(tree, MISSING) else [s for s in states if holds(tree, s)]
            if allowed and set(allowed) <= set(TERMINAL_STATES):
                return earlier.step.id, allowed
    return "", []


def _is_about(call: Call, task: Reference | None) -> bool:
    if task and task.scope == call.step.id:
        with suppress(ExpressionError):
            path = parse_path(call.step.data.get("capture", {}).get(task.name, ""))
            return path[-2:] in (("task", "id"), ("id",), ("result", "id"))
    return call.operation in (*_SENDS, *_ABOUT_A_TASK) and sole_reference(task_of(call)[1]) == task


def _state_checks(subject: Subject, call: Call) -> Iterator[Assertion]:
    trees = [c.tree for c in subject.sites.checks if c.call is call and c.role in ("body", "until")]
    if "final_event" in call.step.data.get("expect_stream", ()):
        trees.append(parse(call.step.data["expect_stream"]["final_event"]))
    envelope = ("result",) if call.binding == "jsonrpc" else ()
    for tree in trees:
        for wrapper in ((), ("task",), ("statusUpdate",), ("status_update",)):
            yield project(tree, (*envelope, *wrapper, "status", "state"))
