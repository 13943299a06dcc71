"""The standard behaviours of ACTS section 11, and those of a corpus's `sut-behaviors.yaml`."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import partial

from acts_tool.core.expressions import is_template
from acts_tool.core.values import Json, dict_at, list_at
from acts_tool.protocol import states
from acts_tool.protocol.agent_state import Behavior
from acts_tool.protocol.states import CANCELED, COMPLETED, INPUT_REQUIRED, WORKING, States, named

_CONTENTS = {"text": "text", "data": "data", "raw": "raw", "url": "url"}
_CONTENTS |= {"file": "raw", "fileUrl": "url"}  # the older names
_MAY_PAUSE = re.compile(r"(?i)input|turn|auth|ask|wait|until|interrupt|follow")


def _until_done(text: str | None, waiting: States = INPUT_REQUIRED) -> States:
    if text is None or (text != "done" and "done" in text.lower()):
        return waiting | COMPLETED
    return COMPLETED if text == "done" else waiting


def _completes(_: str | None) -> States:
    return COMPLETED


# The commonest promises, to build the others on.
_completing = partial(Behavior, rests_in=COMPLETED)
_waiting = partial(Behavior, rests_in=INPUT_REQUIRED)
_echoing = partial(_until_done, waiting=WORKING)
_live = partial(Behavior, rests_in=WORKING, work_ms=math.inf, needs_live_stream=True)

_PROMISES = {
    "tck-complete-task": _completing(),
    "tck-task-failure": Behavior(rests_in=named("FAILED"), explains=True),
    # ACTS says "with an error", which agents take as a state or as a refusal.
    "tck-reject-task": Behavior(rests_in=named("REJECTED"), may_refuse=True),
    "tck-input-required": _waiting(explains=True),
    "tck-auth-required": Behavior(rests_in=named("AUTH_REQUIRED"), explains=True),
    "tck-message-response": Behavior(reply="message"),
    "tck-artifact-text": _completing(artifacts=("text",)),
    "tck-artifact-data": _completing(artifacts=("data",)),
    "tck-artifact-file": _completing(artifacts=("raw",)),
    "tck-artifact-file-url": _completing(artifacts=("url",)),
    "tck-long-running": _completing(work_ms=None),
    "tck-cancel": Behavior(rests_in=WORKING, work_ms=math.inf),
    "tck-multi-turn": _waiting(after_message=_until_done),
    "tck-stream-basic": _completing(working_updates=1, artifact_updates=1),
    "tck-stream-chunked": _completing(artifact_updates=2),
    "tck-progress-update": _completing(work_ms=None, working_updates=2),
    "tck-hold-working": _completing(work_ms=2000, after_message=_completes, takes_duration=True),
    "tck-stream-input-required": _waiting(after_message=_completes, working_updates=1),
    "tck-live-echo": _live(after_message=_echoing),
    "tck-live-reject": _live(after_message=_echoing, declines="reject"),
    "tck-user-artifact-echo": _waiting(
        after_message=_until_done, explains=True, takes_artifacts=True
    ),
}
"""What A2A's rules may count on from each standard behaviour."""
BEHAVIORS = {
    "tck-complete-task": "completes the task, with text",
    "tck-task-failure": "fails the task, with a message",
    "tck-reject-task": "rejects the task",
    "tck-input-required": "stops in INPUT_REQUIRED, with a status message",
    "tck-auth-required": "stops in AUTH_REQUIRED, with a status message",
    "tck-message-response": "answers with a Message and no Task",
    "tck-artifact-text": "completes with a text artifact",
    "tck-artifact-data": "completes with a data artifact",
    "tck-artifact-file": "completes with a file's bytes as an artifact",
    "tck-artifact-file-url": "completes with a file's URL as an artifact",
    "tck-long-running": "works for a while, then completes",
    "tck-cancel": "works until it is canceled",
    "tck-multi-turn": "asks for input on each turn, until the text is done",
    "tck-stream-basic": "streams WORKING, an artifact and COMPLETED",
    "tck-stream-chunked": "streams WORKING, an artifact in chunks and COMPLETED",
    "tck-progress-update": "sends two or more WORKING updates with new messages, then completes",
    "tck-hold-working": "stays silent in WORKING for the given milliseconds, then completes",
    "tck-stream-input-required": "streams to INPUT_REQUIRED, and completes after a message",
    "tck-live-echo": "echoes each message of a live stream, until the text is done (A2A 1.1)",
    "tck-live-reject": (
        "is tck-live-echo, but rejects each message that starts with reject (A2A 1.1)"
    ),
    "tck-user-artifact-echo": (
        "asks for input, echoing the client's last artifact, until done (A2A 1.1)"
    ),
}
"""What each standard behaviour does, in words that follow "the agent"."""
STANDARD = {name: each._replace(name=name, is_standard=True) for name, each in _PROMISES.items()}


def known_behaviors(declared: Iterable[Json]) -> Mapping[str, Behavior]:
    """Return the standard behaviours, and those that the entries of a behaviours file declare."""
    own = (entry for entry in declared if entry["prefix"] not in STANDARD)
    return STANDARD | {entry["prefix"]: _declared(entry) for entry in own}


def _declared(entry: Json) -> Behavior:
    name, state, delay = entry["prefix"], entry.get("terminal_state"), entry.get("delay_ms")
    rests_in = frozenset([state]) if isinstance(state, str) and state in states.ANY_STATE else None
    # The file names only the last state, and a task that waits for the client rests before that.
    if rests_in == CANCELED or (rests_in and _MAY_PAUSE.search(str(entry.get("description")))):
        rests_in = None if rests_in == CANCELED else rests_in | states.INTERRUPTED
    keys = (key for spec in list_at(entry, "artifacts") for key in dict_at(spec))
    reply = entry.get("response_type", "task" if rests_in else None)
    kind = reply if reply in ("task", "message") else None
    work_ms = delay if type(delay) is int else None
    artifacts = tuple(_CONTENTS[key] for key in keys if key in _CONTENTS)
    return Behavior(name, kind, rests_in, work_ms, artifacts=artifacts, may_refuse=reply is None)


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
