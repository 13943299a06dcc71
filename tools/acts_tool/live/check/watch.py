"""Follow one task to its end, through dropped streams, and change nothing."""

import asyncio
from array import array
from collections.abc import Callable, Hashable, Iterator
from contextlib import aclosing
from dataclasses import dataclass, field
from zlib import crc32

from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json, child, frozen, list_at, lookup
from acts_tool.core.wording import code
from acts_tool.live.check.session import SECONDS_TO_CLOSE
from acts_tool.live.check.verdict import MOST_OF_A_RESULT, Outcome
from acts_tool.live.client.agent import AgentClient
from acts_tool.live.client.call import PendingCall
from acts_tool.live.client.errors import ClientError, MalformedReply, OverLimit, ReplyTimeout
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.client.monitor import observe
from acts_tool.protocol import cards, versions, wire
from acts_tool.protocol.judge import Judge
from acts_tool.protocol.prose import INTERRUPTED_STATES, TERMINAL_STATES
from acts_tool.protocol.states import ANY_STATE

_FIRST_DELAY, _LONGEST_DELAY = 0.25, 15
_MOST_FAILURES = 8
_STATES = (*ANY_STATE, "TASK_STATE_UNSPECIFIED")
_BATCH_EVENTS, _BATCH_BYTES, _BATCH_SECONDS = 200, 100_000, 0.5
"""A stream is judged, and its events are dropped, whenever one of these is reached."""


class _Unavailable(Exception):
    """The agent may answer later."""


@dataclass
class Progress:
    """What has been shown of a task, so that a snapshot or a replay adds only what is new."""

    states: list[Json] = field(default_factory=list)
    has_ended: bool = False
    _status: Hashable = None
    _content: dict[Hashable, tuple[int, int]] = field(default_factory=dict)
    """The length and the checksum of the content shown so far, by artifact id."""
    _updates: "array[int]" = field(default_factory=lambda: array("q"))
    """A hash of each update, in order."""
    _replayed: int | None = None
    """How many of the updates this stream has sent again; None once it has sent a new one."""

    @property
    def state(self) -> Json:
        return self.states[-1] if self.states else None

    def begin_stream(self) -> None:
        """Expect a replay, since some agents send a new subscriber all the updates so far."""
        self._replayed = 0

    def new_entries(self, event: Json) -> Iterator[dict[str, Json]]:
        """Yield the status, artifact and message entries that an event adds."""
        if isinstance(task := child(event, "task"), dict):
            status = list(self._new_status(task.get("status")))
            added = [new for each in list_at(task, "artifacts") for new in self._new_parts(each)]
            has_stopped = self.state in (*TERMINAL_STATES, *INTERRUPTED_STATES)
            yield from [*added, *status] if has_stopped else [*status, *added]
        elif self._is_replay(event):
            return
        elif isinstance(update := child(event, "statusUpdate"), dict):
            yield from self._new_status(update.get("status"))
        elif isinstance(update := child(event, "artifactUpdate"), dict):
            yield from self._new_parts(update.get("artifact"), update.get("append") is True)
        elif isinstance(message := child(event, "message"), dict):
            yield {"type": "message", "message": message}

    def _is_replay(self, event: Json) -> bool:
        update, position = hash(frozen(event)), self._replayed
        if position is not None and update in self._updates[position : position + 1]:
            # A chunk, or a bare status after a pause, may be the same and still be new.
            is_chunk = lookup(event, ("artifactUpdate", "append")) is True
            if position or not (is_chunk or self.state in INTERRUPTED_STATES):
                self._replayed = position + 1
                return True
        self._replayed = None
        self._updates.append(update)
        return False

    def _new_status(self, status: Json) -> Iterator[dict[str, Json]]:
        if not isinstance(status, dict):
            return
        state = status.get("state")
        # A new timestamp alone says nothing, and some agents stamp each reply anew.
        content = frozen([state, lookup(status, ("message", "parts"))])
        if content == self._status:
            return
        self._status = content
        if not self.states or state != self.state:
            self.states.append(state)
        self.has_ended |= state in TERMINAL_STATES
        yield {"type": "status", "state": state, "status": status}

    def _new_parts(self, artifact: Json, is_chunk: bool = False) -> Iterator[dict[str, Json]]:
        parts = child(artifact, "parts")
        if not isinstance(parts, list):
            return
        name, content = frozen(artifact.get("artifactId")), "".join(map(_content, parts))
        length, checksum = self._content.get(name, (0, 0))
        is_more = is_chunk or (0 < length <= len(content) and _crc(content[:length]) == checksum)
        if is_chunk:
            self._content[name] = (length + len(content), _crc(content, checksum))
        else:
            self._content[name] = (len(content), _crc(content))
            parts = _after(parts, length) if is_more else parts
        if parts:
            yield {"type": "artifact", "artifact": artifact | {"parts": parts}, "append": is_more}


def _content(part: Json) -> str:
    """Return a part as text, so that it does not matter where an agent splits its chunks."""
    text = child(part, "text")
    return text if isinstance(text, str) else f"\0{hash(frozen(part))}\0"


def _crc(text: str, start: int = 0) -> int:
    return crc32(text.encode(errors="surrogatepass"), start)


def _after(parts: list[Json], count: int) -> list[Json]:
    """Return the parts without the first `count` characters of their content."""
    for index, part in enumerate(parts):
        if count < len(content := _content(part)):
            return [{**part, "text": content[count:]} if count else part, *parts[index + 1 :]]
        count -= len(content)
    return []


def preferred_binding(card: Json, wanted: str | None) -> str:
    """Return the wanted binding, or else the card's first for A2A 1.0."""
    usable = cards.usable_interfaces(card, (wanted,) if wanted else ())
    if not usable:
        raise ToolError("the card offers no interface for A2A 1.0; `acts-tool check` says more")
    return min(usable, key=lambda name: cards.is_later(card, name))


@dataclass
class Watch:
    """Follows one task, and passes each new entry, flag and notice to `show`."""

    client: AgentClient
    binding: str
    task: str
    headers: dict[str, str]
    show: Callable[[dict[str, Json]], None]
    interval: float = 1
    stops_at_input: bool = False
    progress: Progress = field(default_factory=Progress)
    flags: dict[Hashable, Outcome] = field(default_factory=dict)
    reconnects: int = 0
    _entries: int = 0

    def __post_init__(self) -> None:
        self._judge = Judge(versions.V1_0, self.client.card)
        self._streams = cards.declares(self.client.card, "streaming")

    @property
    def is_over(self) -> bool:
        """Whether the task has ended, or waits for input where the user wants to stop."""
        is_waiting = self.progress.state in INTERRUPTED_STATES
        return self.progress.has_ended or (self.stops_at_input and is_waiting)

    def summary(self) -> dict[str, Json]:
        """Return the last entry: the transitions, and the counts of flags and reconnects."""
        results = [flag.result for flag in self.flags.values()]
        return {
            "type": "summary",
            "task": self.task,
            "transitions": self.progress.states,
            "ended": self.progress.has_ended,
            "reconnects": self.reconnects,
            "failures": results.count("fail"),
            "warnings": results.count("warn"),
        }

    async def follow(self) -> None:
        """Follow the task until it is over. Raise ToolError if it cannot be followed further."""
        if not self._streams:
            self._notice(f"the agent does not stream; polling every {self.interval:g} s")
        delay, failures = _FIRST_DELAY, 0
        while True:
            entries, cause = self._entries, None
            try:
                await (self._subscribe() if self._streams else self._poll())
            except _Unavailable as error:
                cause = str(error)
            if self.is_over:
                return
            if self.progress.states and self.progress.state not in _STATES:
                raise ToolError("the task is in no state of A2A 1.0, so its end would go unseen")
            if self._entries > entries:
                delay, failures = _FIRST_DELAY, 0
            failures = failures + 1 if cause else 0
            if failures > _MOST_FAILURES:
                raise ToolError(f"gave up after {failures} tries: {cause}")
            if cause:
                self._notice(f"{cause}; trying again in {delay:g} s")
            if cause or self._streams:
                self.reconnects += 1
                await asyncio.sleep(delay)
                delay = min(2 * delay, _LONGEST_DELAY)
            else:
                await asyncio.sleep(self.interval)

    def _prepare(self, name: str) -> PendingCall:
        return self.client.operation(self.binding, name, {"id": self.task}, headers=self.headers)

    async def _poll(self) -> None:
        call = self._prepare("get_task")
        try:
            exchange = await call.read()
        except ClientError as error:
            raise self._unavailable_unless_fatal(error, call.exchange) from None
        if exchange.is_refusal:
            words = self.client.access.masked(exchange.refusal_words)
            if exchange.is_temporary:
                raise _Unavailable(f"the agent answered with {words}")
            hint = "; see `--token`" if exchange.status in wire.UNAUTHORIZED else ""
            raise ToolError(f"cannot get the task {code(self.task)}: {words}{hint}")
        self._show_event({"task": exchange.body}, exchange)
        self._check(exchange)

    async def _subscribe(self, call: PendingCall | None = None) -> None:
        call = call or self._prepare("subscribe_to_task")
        exchange, trouble, left_open = call.exchange, None, False
        self.progress.begin_stream()
        try:
            left_open = await self._read(call)
        except ClientError as error:
            trouble = self._unavailable_unless_fatal(error, exchange)
        finally:  # also on Ctrl-C
            if exchange.events:
                # A proxy may close a stream as cleanly as the agent would.
                exchange.is_complete &= self.progress.has_ended
                self._check(exchange, left_open=left_open)
        if self.is_over:
            return
        if trouble and not exchange.events:
            raise trouble
        if trouble:
            self._notice(f"{trouble}; subscribing again")
        elif other := call.subscription_by_get():
            await self._subscribe(other)
        elif not exchange.events:  # a task that has ended cannot be subscribed to
            await self._poll()
            if exchange.is_refusal and not self.is_over and not exchange.is_temporary:
                self._check(exchange)
                self._notice(f"the agent refuses to stream, with {exchange.refusal_words}; polling")
                self._streams = False

    async def _read(self, call: PendingCall) -> bool:
        """Show a stream's events. Tell whether it stayed open after the task had ended.

        It hangs up after a long silence, since only a new connection shows that the agent is there.
        """
        loop, seconds, exchange = asyncio.get_running_loop(), self.client.timeout, call.exchange
        judged_at = loop.time()
        try:
            async with asyncio.timeout(seconds) as limit, aclosing(call.events()) as events:
                async for event in events:
                    has_ended = self.progress.has_ended
                    self._show_event(event, exchange)
                    if self.is_over and not self.progress.has_ended:
                        break
                    if not has_ended:
                        wait = SECONDS_TO_CLOSE if self.progress.has_ended else seconds
                        limit.reschedule(loop.time() + wait)
                    is_full = len(exchange.events) >= _BATCH_EVENTS or exchange.size > _BATCH_BYTES
                    is_due = is_full or loop.time() - judged_at > _BATCH_SECONDS
                    if is_due and not self.progress.has_ended:
                        self._check_batch(exchange)
                        judged_at = loop.time()
        except TimeoutError:
            if not (self.progress.has_ended or exchange.events or exchange.is_stream):
                raise ReplyTimeout(f"no reply came within {seconds:g} s") from None
            return self.progress.has_ended
        return False

    def _check_batch(self, exchange: Exchange) -> None:
        """Judge the events so far and drop them. The next batch starts with a bare first event."""
        self._check(exchange)
        first = exchange.events[0]
        if isinstance(task := child(first, "task"), dict):
            kept = [key for key in ("id", "contextId", "status") if key in task]
            first = {"task": {key: task[key] for key in kept}}
        exchange.forget_events()
        exchange.add_event(first)

    def _check(self, exchange: Exchange, *, left_open: bool = False) -> None:
        for violation in observe(self._judge, exchange, left_open=left_open):
            self._flag(Outcome.of_violation(violation), exchange)

    def _show_event(self, event: Json, exchange: Exchange) -> None:
        for entry in self.progress.new_entries(event):
            self._entries += 1
            self.show(entry)
            status = entry.get("status", {})
            if status.get("state") == "TASK_STATE_INPUT_REQUIRED" and not status.get("message"):
                self._flag(Outcome("warn", "the task needs input, and does not say what"), exchange)

    def _unavailable_unless_fatal(self, error: ClientError, exchange: Exchange) -> Exception:
        """Return `_Unavailable` for an error that may go away, and raise any other."""
        if isinstance(error, OverLimit) or not (self.progress.states or exchange.sent_at):
            raise error
        if isinstance(error, MalformedReply):
            self._flag(Outcome("fail", str(error), "data.same-model"), exchange)
            raise error
        return _Unavailable(str(error))

    def _flag(self, outcome: Outcome, exchange: Exchange) -> None:
        has_room = len(self.flags) < MOST_OF_A_RESULT or outcome.result == "fail"
        if outcome.identity not in self.flags and has_room:
            self.flags[outcome.identity] = flag = outcome._replace(exchange=exchange.lines)
            self.show({"type": "flag", **flag.as_json(self.client.access.masked)})

    def _notice(self, message: str) -> None:
        self.show({"type": "notice", "message": message})
