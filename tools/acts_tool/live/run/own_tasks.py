"""The tasks that a run made: it cancels those that stay open, and shows no others."""

import asyncio
import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from acts_tool.core.assertions.events import payload
from acts_tool.core.values import MISSING, Json, child, descendants, dict_at, frozen, show, text_at
from acts_tool.live.client.agent import AgentClient
from acts_tool.live.client.errors import ClientError
from acts_tool.live.client.exchange import MAX_BYTES, Exchange, parse_json
from acts_tool.protocol.cards import bindings_of
from acts_tool.protocol.states import ANY_STATE, TERMINAL, state_of

HIDDEN = "(hidden: not made by this run)"

_MOST_BODIES = 8
_CANCELS_AT_ONCE = 8
_CANCEL_SECONDS = 10
_NO_BODY = re.compile(r"> |< \d{3} |< (?!data: )[\w-]+: ")
"""The lines of a transcript that hold the request, or the status or a header of the reply."""


def _task_id(value: Json) -> str | None:
    """Return the id of the task that an object is, or belongs to."""
    is_task = isinstance(value, dict) and value.keys() & {"status", "history", "artifacts"}
    return text_at(value, "id" if is_task and "id" in value else "taskId") or None


def _messages_in(exchange: Exchange) -> list[Json]:
    """Return the messages that a request carries, also if it is a raw one."""
    with suppress(ClientError):
        sent = exchange.request.params or parse_json(exchange.request.content or b"")
        return [dict_at(value) for at, value in descendants(sent) if at[-1:] == ("message",)]
    return []


def subjects_of(exchange: Exchange) -> Iterator[tuple[str, Json]]:
    """Yield each task or update that a reply or its events consist of, after its task's id."""
    for reply in exchange.events or [exchange.body]:
        result = child(reply, "result")
        subject = payload(reply if result is MISSING else result)
        if task_id := _task_id(subject):
            yield task_id, subject


@dataclass
class OwnTasks:
    """The tasks that the messages of one run have started."""

    ids: set[str] = field(default_factory=set)
    open: dict[str, str] = field(default_factory=dict)
    """The binding of each task that was not seen to end, by the task's id."""
    unanswered: int = 0
    """The messages that got no reply, and so may have started a task that we cannot name."""
    is_closing: bool = False
    """Whether the run was interrupted, so that no test may send more."""

    def record(self, exchange: Exchange, made_up: Sequence[str] = ()) -> None:
        """Note the task that a request started, and whether it or an earlier one has ended.

        A message that names a task may start one all the same: under a new id, or under the named
        one if that holds one of the `made_up` UUIDs, which no other task can have.
        """
        messages = _messages_in(exchange)
        named = [each.get("taskId") or each.get("task_id") for each in messages]
        is_unanswered = exchange.sent_at and exchange.body is MISSING and not exchange.is_complete
        if messages and not any(named) and is_unanswered:
            self.unanswered += 1
        for task_id, subject in subjects_of(exchange):
            if messages and (task_id not in named or any(uuid in task_id for uuid in made_up)):
                self.ids.add(task_id)
                self.open[task_id] = exchange.request.binding
            if state_of(subject) in TERMINAL:
                self.open.pop(task_id, None)

    async def cancel_open(self, client: AgentClient) -> None:
        """Cancel the open tasks. Those that remain in `open` could not be canceled."""
        pending, offered = iter(list(self.open.items())), bindings_of(client.card)

        async def ask(operation: str, task_id: str, binding: str) -> Exchange:
            way = binding if binding in offered else offered[0]
            call = client.operation(way, operation, {"id": task_id})
            return await call.read(min(client.timeout, _CANCEL_SECONDS))

        async def work() -> None:
            for task_id, binding in pending:
                # No error tells a task that has ended from one that the agent will not cancel.
                if (await ask("cancel_task", task_id, binding)).is_refusal:
                    got = await ask("get_task", task_id, binding)
                    if got.error_name != "TaskNotFoundError" and state_of(got.body) not in TERMINAL:
                        continue
                del self.open[task_id]

        # A worker ends at its first request that gets no reply, so a dead agent costs one timeout.
        await asyncio.gather(*(work() for _ in range(_CANCELS_AT_ONCE)), return_exceptions=True)


def _foreign_in(value: Json, own: set[str], *, is_listing: bool) -> Iterator[Json]:
    """Yield what belongs to other tasks. In a list of tasks, so does an entry that has no id."""
    if task_id := _task_id(value):
        yield from () if task_id in own else [value]
    elif isinstance(value, list):
        for item in value:
            is_nameless = is_listing and not _task_id(item)
            yield from [item] if is_nameless else _foreign_in(item, own, is_listing=False)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key != "error":  # its details may repeat the `taskId` that we sent
                yield from _foreign_in(item, own, is_listing=is_listing or key == "tasks")


class ForeignData:
    """What one test saw of tasks that the run did not make, and the means to hide it."""

    def __init__(self, own: set[str] | None) -> None:
        """`own` has the ids of our tasks. With None, the agent is ours, and nothing is foreign."""
        self._own = own
        self._values: set[Hashable] = set()

    def collect(self, received: list[Json], *, is_listing: bool = False) -> bool:
        """Remember the foreign tasks in bodies or events, and return whether there are any."""
        if self._own is None:
            return False
        found = [body for body in received if is_listing and isinstance(body, str)]  # broken JSON
        for body in received:
            found += _foreign_in(body, self._own, is_listing=is_listing)
        for at, value in descendants(found):
            is_state = isinstance(value, str) and value in ANY_STATE
            if at and value and value is not True and not is_state:
                self._values.add(frozen(value))
        return bool(found)

    def texts_among(self, values: list[Json]) -> list[str]:
        """Return each foreign part of the values as text, unless it is too short to mask."""
        parts = (part for _, part in descendants(values) if frozen(part) in self._values)
        texts = (part if isinstance(part, str) else show(part, MAX_BYTES) for part in parts)
        return [text for text in texts if len(text) > 3]

    def hide(self, value: Json) -> Json:
        """Return the value with HIDDEN in place of each foreign part."""
        if not self._values or _task_id(value) in (self._own or ()):
            return value
        if frozen(value) in self._values:
            return HIDDEN
        if isinstance(value, dict):
            return {key: self.hide(item) for key, item in value.items()}
        return list(map(self.hide, value)) if isinstance(value, list) else value

    def transcript(self, lines: list[str], received: list[Json]) -> list[str]:
        """Return a transcript with its bodies written anew, without the foreign parts."""
        bodies = [f"< {show(self.hide(each), 2 * MAX_BYTES)}" for each in received[:_MOST_BODIES]]
        return [*filter(_NO_BODY.match, lines), *bodies]
