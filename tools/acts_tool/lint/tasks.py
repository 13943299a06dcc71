"""Which task a step is about, and whether an earlier step has shown that it finished."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from acts_tool.assertions.evaluate import holds
from acts_tool.assertions.tree import ANYTHING, Assertion, parse, project
from acts_tool.expressions import ExpressionError, Reference, parse_path, sole_reference
from acts_tool.language.calls import Call
from acts_tool.language.model import Step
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


def task_of(call: Call) -> tuple[KeyPath, Json]:
    """The id of the task that a request is about, or MISSING."""
    path: tuple[str, ...]
    if call.operation in SENDS:
        path = ("message", "taskId")
    elif call.operation in _TAKE_AN_ID:
        path = ("id",)
    elif call.facts.capability == "pushNotifications":
        path = ("taskId",)
    else:
        return (), MISSING
    if path[0] in call.url_params:
        return (*call.step.at, "raw", "path"), call.url_params[path[0]]
    return call.params_at + path, lookup(call.params, path)


def finished_before(context: Context, call: Call, task: Reference) -> Ending | None:
    ending = _endings(context).get(task)
    return ending if ending and ending.step.index < call.step.index else None


@lru_cache(maxsize=1)
def _endings(context: Context) -> dict[Reference, Ending]:
    endings: dict[Reference, Ending] = {}
    for call in context.sites.calls:
        tasks = [] if call.step.data.get("background") else list(_names_for_its_task(call))
        if tasks and (states := _terminal_states(context, call)):
            for task in tasks:
                endings.setdefault(task, Ending(call.step, states))
    return endings


def _names_for_its_task(call: Call) -> Iterator[Reference]:
    data = call.step.data
    given = lookup(data, ("expect_webhook", "task_id"))
    if call.operation in (*SENDS, *_TAKE_AN_ID):
        given = task_of(call)[1]
    if reference := sole_reference(given):
        yield reference
    for name, path in data.get("capture", {}).items():
        with suppress(ExpressionError):
            if parse_path(path)[-2:] in _ID_PATHS:
                yield Reference(call.step.id, name)


def _terminal_states(context: Context, call: Call) -> list[str]:
    """The states that the step allows, if all of them are terminal."""
    states = context.model.type("TaskState").values if context.model else ()
    envelope = ("result",) if call.binding == "jsonrpc" else ()
    for tree in _reply_checks(context, call):
        for holder in _STATE_HOLDERS:
            state = project(tree, (*envelope, *holder, "status", "state"))
            if state is not ANYTHING and not holds(state, MISSING):
                allowed = [name for name in states if holds(state, name)]
                is_sound = all(n.arg in states for n in state.nodes() if n.op == "equals")
                if allowed and is_sound and set(allowed) <= set(TERMINAL_STATES):
                    return allowed
    return []


def _reply_checks(context: Context, call: Call) -> Iterator[Assertion]:
    """Assertions that the reply, or one of its events, has met by the end of the step."""
    for check in context.checks_of[call]:
        is_own = check.call is call
        if check.role in ("body", "until") or (check.role == "assertions" and is_own):
            yield check.tree
    for key in ("expect_stream", "expect_webhook"):
        block = call.step.data.get(key, {})
        yield from map(parse, [*block.get("events", ()), block.get("final_event", {})])
