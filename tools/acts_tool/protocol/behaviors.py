"""What a behaviour promises: section 11 of ACTS, or a corpus's `sut-behaviors.yaml`."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from acts_tool.core.values import Json
from acts_tool.protocol.states import (
    ANY_STATE,
    CANCELED,
    COMPLETED,
    INPUT_REQUIRED,
    INTERRUPTED,
    WORKING,
    States,
    named,
)

_CONTENTS = {"text": "text", "data": "data", "raw": "raw", "url": "url"}
_OLD_CONTENTS = {"file": "raw", "fileUrl": "url"}
_MAY_PAUSE = re.compile(r"(?i)input|turn|auth|ask|wait|until|interrupt|follow")


class Behavior(NamedTuple):
    """What is left at its default is not promised."""

    name: str = ""
    reply: str | None = "task"
    """`task` or `message`."""
    rests_in: States | None = None
    """Where a new task ends up, and stays until the client does something."""
    work_ms: float | None = 0
    """How long that takes. None for a while."""
    after_message: Callable[[str | None], States | None] | None = None
    """Where a further message, given its text, leaves the task. Such a message is accepted."""
    artifacts: tuple[str, ...] = ()
    """The field that holds each artifact's content."""
    explains: bool = False
    """Whether the status that it rests in has a message."""
    working_updates: int = 0
    artifact_updates: int = 0
    may_refuse: bool = False


def _until_done(text: str | None) -> States:
    if text is None or (text != "done" and "done" in text.lower()):
        return INPUT_REQUIRED | COMPLETED
    return COMPLETED if text == "done" else INPUT_REQUIRED


def _completes(_: str | None) -> States:
    return COMPLETED


_STANDARD = {
    "tck-complete-task": Behavior(rests_in=COMPLETED),
    "tck-task-failure": Behavior(rests_in=named("FAILED"), explains=True),
    # ACTS says "with an error", which agents take as a state or as a refusal.
    "tck-reject-task": Behavior(rests_in=named("REJECTED"), may_refuse=True),
    "tck-input-required": Behavior(rests_in=INPUT_REQUIRED),
    "tck-auth-required": Behavior(rests_in=named("AUTH_REQUIRED"), explains=True),
    "tck-message-response": Behavior(reply="message"),
    "tck-artifact-text": Behavior(rests_in=COMPLETED, artifacts=("text",)),
    "tck-artifact-data": Behavior(rests_in=COMPLETED, artifacts=("data",)),
    "tck-artifact-file": Behavior(rests_in=COMPLETED, artifacts=("raw",)),
    "tck-artifact-file-url": Behavior(rests_in=COMPLETED, artifacts=("url",)),
    "tck-long-running": Behavior(rests_in=COMPLETED, work_ms=None),
    "tck-cancel": Behavior(rests_in=WORKING, work_ms=math.inf),
    "tck-multi-turn": Behavior(rests_in=INPUT_REQUIRED, after_message=_until_done),
    "tck-stream-basic": Behavior(rests_in=COMPLETED, working_updates=1, artifact_updates=1),
    "tck-stream-chunked": Behavior(rests_in=COMPLETED, artifact_updates=2),
    "tck-progress-update": Behavior(rests_in=COMPLETED, work_ms=None, working_updates=2),
    "tck-hold-working": Behavior(rests_in=COMPLETED, work_ms=2000, after_message=_completes),
    "tck-stream-input-required": Behavior(
        rests_in=INPUT_REQUIRED, after_message=_completes, working_updates=1
    ),
    "tck-live-echo": Behavior(),
    "tck-live-reject": Behavior(),
    "tck-user-artifact-echo": Behavior(),
}
STANDARD = {name: behavior._replace(name=name) for name, behavior in _STANDARD.items()}


def known_behaviors(declared: Iterable[Json]) -> Mapping[str, Behavior]:
    """The standard ones, and a corpus's own, from the entries of its behaviours file."""
    return {entry["prefix"]: _declared(entry) for entry in declared} | STANDARD


def _declared(entry: Json) -> Behavior:
    state, delay = entry.get("terminal_state"), entry.get("delay_ms")
    rests_in = frozenset([state]) if isinstance(state, str) and state in ANY_STATE else None
    # The file names only the last state, and a task that waits for the client rests before that.
    if rests_in == CANCELED or (rests_in and _MAY_PAUSE.search(str(entry.get("description")))):
        rests_in = None if rests_in == CANCELED else rests_in | INTERRUPTED
    contents = _CONTENTS | _OLD_CONTENTS
    specs = entry.get("artifacts") if isinstance(entry.get("artifacts"), list) else []
    kinds = (
        contents[key] for spec in specs if isinstance(spec, dict) for key in spec if key in contents
    )
    reply = entry.get("response_type", "task" if rests_in else None)
    return Behavior(
        entry["prefix"],
        reply if reply in ("task", "message") else None,
        rests_in,
        delay if type(delay) is int else None,
        artifacts=tuple(kinds),
        may_refuse=reply is None,
    )


def prefix_of(text: str, names: Iterable[str]) -> str | None:
    """The longest wins (ACTS 11.3)."""
    return max(filter(text.startswith, names), key=len, default=None)


def picked_by(text: str, behaviors: Mapping[str, Behavior]) -> Behavior | None:
    """The word after the prefix may be its argument."""
    name = prefix_of(text, behaviors)
    # `tck-cancelled` may be a behaviour that this corpus does not describe.
    if name is None or re.match(r"[\w{-]", text[len(name) :]):
        return None
    behavior, words = behaviors[name], text[len(name) :].split()
    if name == "tck-hold-working" and words and re.fullmatch(r"\d{1,9}|\{\{.*", words[0]):
        return behavior._replace(work_ms=int(words[0]) if words[0].isdigit() else None)
    return behavior
