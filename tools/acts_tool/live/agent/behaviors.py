"""Act out the standard `tck-` behaviours of ACTS."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from uuid import uuid4

from a2a.helpers import new_data_part, new_text_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.tasks import TaskUpdater
from a2a.types import Message, Part, Task, TaskState
from google.protobuf.json_format import MessageToDict

from acts_tool.language.behaviors import prefix_of
from acts_tool.live.agent.client_parse import parse_with_client
from acts_tool.live.agent.instructions import follow, instruction_in
from acts_tool.live.agent.outbound import Forwarding

_TICK_SECONDS = 0.03
_LONG_RUNNING_TICKS = 50
_HOLD_MS = 2000


@dataclass(frozen=True)
class Turn:
    """One message to a task, with the updater that sends the agent's answer."""

    message: Message
    is_first: bool
    task: TaskUpdater

    async def report(self, state: TaskState, text: str) -> None:
        """Move the task to a state, with a status message."""
        await self.task.update_status(state, self.task.new_agent_message([Part(text=text)]))

    async def complete(self, *artifact: Part) -> None:
        """Complete the task, with an artifact of these parts if there are any."""
        if artifact:
            await self.task.add_artifact(list(artifact), name="result", last_chunk=True)
        await self.report(TaskState.TASK_STATE_COMPLETED, "The task is complete.")


Behavior = Callable[[Turn], Awaitable[None]]


def first_text(message: Message) -> str:
    """Return the text of a message's first text part, or an empty string."""
    return next((part.text for part in message.parts if part.HasField("text")), "")


def _completes(*artifact: Part) -> Behavior:
    return lambda turn: turn.complete(*artifact)


def _ends(state: TaskState, text: str) -> Behavior:
    return lambda turn: turn.report(state, text)


def _asks_once(state: TaskState, text: str) -> Behavior:
    return lambda turn: turn.report(state, text) if turn.is_first else turn.complete()


async def _multi_turn(turn: Turn) -> None:
    if re.match(r"\s*done\b", first_text(turn.message), re.IGNORECASE):
        await turn.complete()
    else:
        await turn.report(TaskState.TASK_STATE_INPUT_REQUIRED, "Send more, or 'done' to finish.")


async def _long_running(turn: Turn) -> None:
    # Many short sleeps stretch on a busy machine, as a test's next request does; one would not.
    for _ in range(_LONG_RUNNING_TICKS):
        await asyncio.sleep(_TICK_SECONDS)
    await turn.complete()


async def _until_canceled(turn: Turn) -> None:
    await asyncio.Event().wait()


async def _hold_working(turn: Turn) -> None:
    duration = re.match(r"\S+\s+(\d{1,9})\b", first_text(turn.message))
    await asyncio.sleep((int(duration[1]) if duration else _HOLD_MS) / 1000)
    await turn.complete()


async def _progress_update(turn: Turn) -> None:
    for step in (1, 2, 3):
        await turn.report(TaskState.TASK_STATE_WORKING, f"Step {step} of 3.")
        await asyncio.sleep(_TICK_SECONDS)
    await turn.complete()


async def _stream_chunked(turn: Turn) -> None:
    artifact_id = str(uuid4())
    for chunk in (1, 2, 3):
        parts = [Part(text=f"Chunk {chunk}. ")]
        await turn.task.add_artifact(
            parts, artifact_id, name="result", append=chunk > 1, last_chunk=chunk == 3
        )
    await turn.complete()


async def _client_parse(turn: Turn) -> None:
    data = next((MessageToDict(p.data) for p in turn.message.parts if p.HasField("data")), None)
    try:
        parsed = await parse_with_client(data)
    except ValueError as problem:
        await turn.report(TaskState.TASK_STATE_FAILED, str(problem))
    else:
        await turn.complete(new_data_part(parsed, "application/json"))


_TEXT = Part(text="A text artifact.", media_type="text/plain")
_FILE = Part(raw=b"A file artifact.\n", filename="result.txt", media_type="text/plain")
_LINK = Part(url="https://example.com/result.txt", filename="result.txt", media_type="text/plain")
_ASK_FOR_INPUT = _asks_once(TaskState.TASK_STATE_INPUT_REQUIRED, "Send any message to go on.")
_MESSAGE_RESPONSE = "tck-message-response"
_REJECT = "tck-reject-task"
_TASK_BEHAVIORS: dict[str, Behavior] = {
    "tck-complete-task": _completes(),
    "tck-task-failure": _ends(TaskState.TASK_STATE_FAILED, "The task failed, as asked."),
    _REJECT: _ends(TaskState.TASK_STATE_REJECTED, "The task is rejected, as asked."),
    "tck-input-required": _ASK_FOR_INPUT,
    "tck-auth-required": _asks_once(
        TaskState.TASK_STATE_AUTH_REQUIRED, "Authorization is required. Send any message to go on."
    ),
    "tck-artifact-text": _completes(_TEXT),
    "tck-artifact-data": _completes(
        new_data_part({"key": "value", "count": 1}, "application/json")
    ),
    "tck-artifact-file": _completes(_FILE),
    "tck-artifact-file-url": _completes(_LINK),
    "tck-long-running": _long_running,
    "tck-cancel": _until_canceled,
    "tck-multi-turn": _multi_turn,
    "tck-stream-basic": _completes(_TEXT),
    "tck-stream-chunked": _stream_chunked,
    "tck-progress-update": _progress_update,
    "tck-hold-working": _hold_working,
    "tck-stream-input-required": _ASK_FOR_INPUT,
    "tck-client-parse": _client_parse,
}
BEHAVIORS = (*_TASK_BEHAVIORS, _MESSAGE_RESPONSE)


def _behavior(text: str, prefix: str | None) -> Behavior:
    if prefix:
        return _TASK_BEHAVIORS[prefix]
    if text.startswith("tck-"):
        return _ends(TaskState.TASK_STATE_FAILED, f"No such behaviour: {text.split()[0]}")
    return _completes()


@dataclass
class Executor(AgentExecutor):
    """Follows the instruction in a task's first message, or acts out the behaviour it names."""

    forwarding: Forwarding

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        message, task = context.message, context.current_task
        assert message is not None
        text = first_text(task.history[0] if task else message)
        instruction = None if task else instruction_in(message)
        prefix = prefix_of(text, BEHAVIORS) if instruction is None else None
        if prefix == _MESSAGE_RESPONSE:
            reply = new_text_message("A direct reply.", context_id=message.context_id)
            await event_queue.enqueue_event(reply)
            return
        if task is None:
            await event_queue.enqueue_event(new_task(message, TaskState.TASK_STATE_SUBMITTED))
        updater = TaskUpdater(event_queue, message.task_id, message.context_id)
        if prefix != _REJECT:
            await updater.start_work()
        turn = Turn(message, task is None, updater)
        if instruction is None:
            await _behavior(text, prefix)(turn)
        else:
            await follow(instruction, self.forwarding, turn.report)

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        await TaskUpdater(event_queue, context.task_id or "", context.context_id or "").cancel()


def new_task(message: Message, state: TaskState) -> Task:
    """Return the task that a message opens."""
    task = Task(id=message.task_id, context_id=message.context_id, history=[message])
    task.status.state = state
    task.status.timestamp.GetCurrentTime()
    return task
