"""What has been shown of a task, so that a snapshot or a replay adds only what is new."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from acts_tool.core.values import MISSING, Json, child, frozen, lookup
from acts_tool.protocol.prose import INTERRUPTED_STATES, TERMINAL_STATES


@dataclass
class Progress:
    states: list[Json] = field(default_factory=list)
    has_ended: bool = False
    _status: Hashable = None
    _content: dict[Hashable, list[Hashable]] = field(default_factory=dict)
    """Of each artifact."""
    _updates: list[Hashable] = field(default_factory=list)
    _replayed: int | None = None
    """How many of the updates this stream has sent again; None once it has sent a new one."""

    @property
    def state(self) -> Json:
        return self.states[-1] if self.states else None

    def begin_stream(self) -> None:
        """Some agents send a new subscriber all the updates so far."""
        self._replayed = 0

    def news(self, event: Json) -> Iterator[dict[str, Json]]:
        """The status, artifact and message entries that an event adds."""
        if isinstance(task := child(event, "task"), dict):
            status = list(self._new_status(task.get("status")))
            artifacts = task.get("artifacts")
            added = [
                entry
                for artifact in (artifacts if isinstance(artifacts, list) else ())
                for entry in self._new_parts(artifact)
            ]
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
        update, position = frozen(event), self._replayed
        if position is not None and self._updates[position : position + 1] == [update]:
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
        known = self._content.setdefault(frozen(artifact.get("artifactId")), [])
        content = [unit for part in parts for unit in _units(part)]
        is_more = is_chunk or (bool(known) and content[: len(known)] == known)
        if is_chunk:
            known += content
        else:
            parts = _after(parts, len(known)) if is_more else parts
            known[:] = content
        if parts:
            yield {"type": "artifact", "artifact": artifact | {"parts": parts}, "append": is_more}


def _units(part: Json) -> list[Hashable]:
    """Text counts by the character, since an agent may join or split its chunks."""
    text = child(part, "text")
    return list(text) if isinstance(text, str) else [(MISSING, frozen(part))]


def _after(parts: list[Json], count: int) -> list[Json]:
    """The parts without their first units."""
    for index, part in enumerate(parts):
        if count < (size := len(_units(part))):
            first = part | {"text": part["text"][count:]} if count else part
            return [first, *parts[index + 1 :]]
        count -= size
    return []
