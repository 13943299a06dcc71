"""Which task a step is about, and whether an earlier step has shown that it finished."""

from collections.abc import Iterator
from typing import NamedTuple

from acts_tool.assertions.evaluate import holds
from acts_tool.assertions.tree import ANYTHING, Assertion, project
from acts_tool.expressions import Reference, sole_reference
from acts_tool.language.steps import Raw, RequestStep, Step, Webhook
from acts_tool.lint.context import Context
from acts_tool.protocol.prose import TERMINAL_STATES
from acts_tool.values import MISSING, Json, KeyPath, lookup

SENDS = ("send_message", "send_streaming_message")

_TAKE_AN_ID = ("get_task", "cancel_task", "subscribe_to_task")
_ID_PATHS = (("task", "id"), ("id",), ("result", "id"))
_STATE_HOLDERS = ((), ("task",), ("statusUpdate",), ("status_update",))


class Ending(NamedTuple):
    """A step that passes only if a task is in one of these terminal states."""

    step: Step
    states: list[str]


def task_of(step: RequestStep) -> tuple[KeyPath, Json]:
    """The id of the task that a request is about, or MISSING."""
    path: tuple[str, ...]
    if step.call.operation in SENDS:
        path = ("message", "taskId")
    elif step.call.operation in _TAKE_AN_ID:
        path = ("id",)
    elif step.call.facts.capability == "pushNotifications":
        path = ("taskId",)
    else:
        return (), MISSING
    if path[0] in step.call.url_params:
        return (*step.at, "raw", "path"), step.call.url_params[path[0]]
    return step.call.params_at + path, lookup(step.call.params, path)


def finished_before(context: Context, step: RequestStep, task: Reference) -> Ending | None:
    for earlier in context.scenario.steps[: step.index]:
        if not isinstance(earlier, RequestStep | Webhook) or earlier.is_background:
            continue
        if task in _names_for_its_task(earlier) and (states := _terminal_states(context, earlier)):
            return Ending(earlier, states)
    return None


def _names_for_its_task(step: RequestStep | Webhook) -> Iterator[Reference | None]:
    if isinstance(step, Webhook):
        yield sole_reference(step.task_id)
    elif step.call.operation in (*SENDS, *_TAKE_AN_ID):
        yield sole_reference(task_of(step)[1])
    yield from (Reference(step.id, c.name) for c in step.captures if c.path[-2:] in _ID_PATHS)


def _terminal_states(context: Context, step: RequestStep | Webhook) -> list[str]:
    """The states that the step allows, if all of them are terminal."""
    states = context.model.type("TaskState").values if context.model else ()
    envelope = ("result",) if isinstance(step, Raw) and step.call.binding == "jsonrpc" else ()
    for tree in _reply_checks(step):
        for holder in _STATE_HOLDERS:
            state = project(tree, (*envelope, *holder, "status", "state"))
            if state is not ANYTHING and not holds(state, MISSING):
                allowed = [name for name in states if holds(state, name)]
                is_sound = all(n.arg in states for n in state.nodes() if n.op == "equals")
                if allowed and is_sound and set(allowed) <= set(TERMINAL_STATES):
                    return allowed
    return []


def _reply_checks(step: RequestStep | Webhook) -> Iterator[Assertion]:
    """Assertions that the reply, or one of its events, has met by the end of the step."""
    for check in step.checks:
        if check.role in ("events", "final_event"):
            yield check.match
        elif check.subject[:2] == (step.index, "body"):
            yield check.tree
