"""The standard behaviours of ACTS section 11, and those of a corpus's `sut-behaviors.yaml`."""

import math
import re
from collections.abc import Iterable, Mapping

from acts_tool.core.expressions import is_template
from acts_tool.core.values import Json
from acts_tool.protocol.behavior import Behavior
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


def _until_done(text: str | None, waiting: States = INPUT_REQUIRED) -> States:
    if text is None or (text != "done" and "done" in text.lower()):
        return waiting | COMPLETED
    return COMPLETED if text == "done" else waiting


def _completes(_: str | None) -> States:
    return COMPLETED


_LIVE_ECHO = Behavior(
    "tck-live-echo",
    rests_in=WORKING,
    work_ms=math.inf,
    after_message=lambda text: _until_done(text, WORKING),
    needs_live_stream=True,
    description="echoes each message of a live stream, until the text is done (A2A 1.1)",
)
_STANDARD = (
    Behavior("tck-complete-task", rests_in=COMPLETED, description="completes the task, with text"),
    Behavior(
        "tck-task-failure",
        rests_in=named("FAILED"),
        explains=True,
        description="fails the task, with a message",
    ),
    # ACTS says "with an error", which agents take as a state or as a refusal.
    Behavior(
        "tck-reject-task",
        rests_in=named("REJECTED"),
        may_refuse=True,
        description="rejects the task",
    ),
    Behavior(
        "tck-input-required",
        rests_in=INPUT_REQUIRED,
        explains=True,
        description="stops in INPUT_REQUIRED, with a status message",
    ),
    Behavior(
        "tck-auth-required",
        rests_in=named("AUTH_REQUIRED"),
        explains=True,
        description="stops in AUTH_REQUIRED, with a status message",
    ),
    Behavior(
        "tck-message-response", reply="message", description="answers with a Message and no Task"
    ),
    Behavior(
        "tck-artifact-text",
        rests_in=COMPLETED,
        artifacts=("text",),
        description="completes with a text artifact",
    ),
    Behavior(
        "tck-artifact-data",
        rests_in=COMPLETED,
        artifacts=("data",),
        description="completes with a data artifact",
    ),
    Behavior(
        "tck-artifact-file",
        rests_in=COMPLETED,
        artifacts=("raw",),
        description="completes with a file's bytes as an artifact",
    ),
    Behavior(
        "tck-artifact-file-url",
        rests_in=COMPLETED,
        artifacts=("url",),
        description="completes with a file's URL as an artifact",
    ),
    Behavior(
        "tck-long-running",
        rests_in=COMPLETED,
        work_ms=None,
        description="works for a while, then completes",
    ),
    Behavior(
        "tck-cancel", rests_in=WORKING, work_ms=math.inf, description="works until it is canceled"
    ),
    Behavior(
        "tck-multi-turn",
        rests_in=INPUT_REQUIRED,
        after_message=_until_done,
        description="asks for input on each turn, until the text is done",
    ),
    Behavior(
        "tck-stream-basic",
        rests_in=COMPLETED,
        working_updates=1,
        artifact_updates=1,
        description="streams WORKING, an artifact and COMPLETED",
    ),
    Behavior(
        "tck-stream-chunked",
        rests_in=COMPLETED,
        artifact_updates=2,
        description="streams WORKING, an artifact in chunks and COMPLETED",
    ),
    Behavior(
        "tck-progress-update",
        rests_in=COMPLETED,
        work_ms=None,
        working_updates=2,
        description="sends two or more WORKING updates with new messages, then completes",
    ),
    Behavior(
        "tck-hold-working",
        rests_in=COMPLETED,
        work_ms=2000,
        after_message=_completes,
        takes_duration=True,
        description="stays silent in WORKING for the given milliseconds, then completes",
    ),
    Behavior(
        "tck-stream-input-required",
        rests_in=INPUT_REQUIRED,
        after_message=_completes,
        working_updates=1,
        description="streams to INPUT_REQUIRED, and completes after a message",
    ),
    _LIVE_ECHO,
    _LIVE_ECHO._replace(
        name="tck-live-reject",
        declines="reject",
        description="is tck-live-echo, but rejects each message that starts with reject (A2A 1.1)",
    ),
    Behavior(
        "tck-user-artifact-echo",
        rests_in=INPUT_REQUIRED,
        after_message=_until_done,
        explains=True,
        takes_artifacts=True,
        description="asks for input, echoing the client's last artifact, until done (A2A 1.1)",
    ),
)
STANDARD = {each.name: each._replace(is_standard=True) for each in _STANDARD}
BEHAVIORS = {name: each.description for name, each in STANDARD.items()}
"""What each standard behaviour does, in words that follow "the agent"."""


def known_behaviors(declared: Iterable[Json]) -> Mapping[str, Behavior]:
    """Return the standard behaviours, and those that the entries of a behaviours file declare."""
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
        description=str(entry.get("description", "")),
    )


def prefix_of(text: str, names: Iterable[str]) -> str | None:
    """Return the longest name that the text starts with."""
    return max(filter(text.startswith, names), key=len, default=None)


def picked_by(text: str, behaviors: Mapping[str, Behavior]) -> Behavior | None:
    """Return the behaviour that a message's text picks, with its duration if it gives one."""
    name = prefix_of(text, behaviors)
    # A longer word may name a behaviour that nobody has described.
    if name is None or re.match(r"[\w{-]", text[len(name) :]):
        return None
    behavior, argument = behaviors[name], "".join(text[len(name) :].split()[:1])
    if behavior.takes_duration and re.fullmatch(r"\d{1,9}", argument):
        return behavior._replace(work_ms=int(argument))
    is_open = behavior.takes_duration and is_template(argument)
    return behavior._replace(work_ms=None) if is_open else behavior
