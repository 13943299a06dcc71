"""Which errors a request must cause, and which it cannot."""

import json
from collections.abc import Iterator
from typing import Literal, NamedTuple

from acts_tool.expressions import is_template, sole_reference
from acts_tool.language.steps import Raw, RequestStep
from acts_tool.lint.context import Context
from acts_tool.lint.tasks import SENDS, finished_before, task_of
from acts_tool.protocol.prose import CAPABILITY_ERRORS, KNOWN_VERSIONS
from acts_tool.values import MISSING, KeyPath, child
from acts_tool.wording import code

VALIDATION_ERRORS = ("InvalidParamsError", "InvalidRequestError", "JSONParseError")


class Cause(NamedTuple):
    """Something about a request that obliges an agent to refuse it, with one of `errors`."""

    kind: Literal["syntax", "method", "no-version", "version", "capability", "task", "state"]
    errors: tuple[str, ...]
    at: KeyPath
    text: str

    @property
    def is_about_the_task(self) -> bool:
        """An agent looks the task up last, so any other complaint may come first."""
        return self.kind in ("task", "state")


def causes_of(context: Context, step: RequestStep) -> list[Cause]:
    """In the order in which an agent would notice them."""
    finders = (_syntax, _method, _version, _capability, _task)
    return [cause for find in finders if (cause := find(context, step))]


def ruled_out(context: Context, step: RequestStep) -> Iterator[tuple[str, str]]:
    """Each error that the request gives no ground for, and why not."""
    capability = step.call.facts.capability or ""
    # Streaming's error is also the one for a finished task.
    if capability != "streaming" and context.test.capabilities.get(capability) is True:
        yield CAPABILITY_ERRORS[capability], f"the capability {code(capability)} is on"
    if not isinstance(step, Raw) or step.call.binding is None or not step.call.operation:
        return
    has_json_body = isinstance(step.request.body, dict)
    if step.call.binding == "jsonrpc" and has_json_body and _is_labelled_json(step):
        yield "JSONParseError", "the body is valid JSON"
    if step.call.version and step.call.version.text in (context.test.version, "{{specVersion}}"):
        yield "VersionNotSupportedError", "the request has the version that is being tested"
        if step.call.binding == "jsonrpc" and not capability:
            yield "MethodNotFoundError", f"every agent has the method {code(step.call.facts.rpc)}"


def _is_labelled_json(step: Raw) -> bool:
    name = step.request.header("content-type")
    return name is None or "json" in step.request.headers[name].lower()


def _syntax(_: Context, step: RequestStep) -> Cause | None:
    if not isinstance(step, Raw):
        return None
    text = step.request.text
    is_read = step.call.binding == "jsonrpc" or (step.call.operation and text)
    if text is None or not is_read or is_template(text) or not _is_labelled_json(step):
        return None
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        errors = ("JSONParseError",) if step.call.binding == "jsonrpc" else VALIDATION_ERRORS
        return Cause("syntax", errors, (*step.at, "raw", "body_raw"), "the body is not JSON")
    return None


def _method(_: Context, step: RequestStep) -> Cause | None:
    if step.call.binding != "jsonrpc" or step.call.operation or step.call.is_legacy:
        return None
    body = step.request.body if isinstance(step, Raw) else MISSING
    method = child(body, "method")
    if isinstance(body, dict) and method is MISSING:
        errors = ("InvalidRequestError", "MethodNotFoundError")
        return Cause("method", errors, step.call.named_at, "the request has no `method`")
    if isinstance(method, str) and not is_template(method):
        errors = ("MethodNotFoundError", "InvalidRequestError")
        text = f"A2A has no method {code(method)}"
        return Cause("method", errors[:1] if method else errors, step.call.named_at, text)
    return None


def _version(context: Context, step: RequestStep) -> Cause | None:
    is_raw, test = isinstance(step, Raw), context.test
    if step.call.operation in (None, "get_agent_card") or not (is_raw or step.call.version):
        return None
    version, at = step.call.version or ("", (*step.at, "raw", "headers"))
    version, refusal = str(context.scenario.scope.filled(version)), ("VersionNotSupportedError",)
    if is_raw and not version:
        errors = refusal if step.call.binding == "rest" else (*refusal, "MethodNotFoundError")
        text = "with no `A2A-Version` the request is one of A2A 0.3"
        return Cause("no-version", errors, at, text)
    known = [*KNOWN_VERSIONS, test.version, test.file.data.get("spec_version")]
    known += test.preconditions.get("protocol_versions", ())
    if version and not is_template(version) and ".".join(version.split(".")[:2]) not in known:
        return Cause("version", refusal, at, f"no agent serves A2A {code(version)}")
    return None


def _capability(context: Context, step: RequestStep) -> Cause | None:
    capability = step.call.facts.capability
    if capability and context.test.capabilities.get(capability) is False:
        text = f"the capability {code(capability)} is off"
        return Cause("capability", (CAPABILITY_ERRORS[capability],), step.call.named_at, text)
    return None


def _task(context: Context, step: RequestStep) -> Cause | None:
    at, task = task_of(step)
    if isinstance(task, str) and task and (not is_template(task) or "$uuid" in task):
        return Cause("task", ("TaskNotFoundError",), at, f"no step created the task {code(task)}")
    needs_an_open_task = step.call.operation in (*SENDS, "subscribe_to_task", "cancel_task")
    reference = sole_reference(task)
    ending = finished_before(context, step, reference) if needs_an_open_task and reference else None
    if ending is None:
        return None
    text = f"the step {code(ending.step.id)} shows that the task has finished"
    if step.call.operation != "cancel_task":
        return Cause("state", ("UnsupportedOperationError",), at, text)
    if "TASK_STATE_CANCELED" in ending.states:
        return None  # cancelling again may succeed
    return Cause("state", ("TaskNotCancelableError",), at, text)
