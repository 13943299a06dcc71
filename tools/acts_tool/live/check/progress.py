"""Track what has been shown of a task, so that a snapshot or a replay adds only what is new."""

from array import array
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from zlib import crc32

from acts_tool.core.values import Json, child, frozen, lookup
from acts_tool.protocol.prose import INTERRUPTED_STATES, TERMINAL_STATES


@dataclass
class Progress:
    """The states of a task so far, and checksums of the content that has been shown."""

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
