"""A callee's own word on which instructions it got: its list of tasks."""

import time
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from acts_tool.core.values import Json, child, descendants, lookup
from acts_tool.live.client.errors import ClientError
from acts_tool.live.client.instruction import decode
from acts_tool.live.interop.marks import mark_of
from acts_tool.live.interop.participant import Participant
from acts_tool.protocol.operations import FIRST_VERSION

_MOST_PAGES = 20
_PAGE_SIZE = 100


class Records(NamedTuple):
    states: dict[str, Json]
    """The state of each task, by the mark of its instruction."""
    are_whole: bool = False
    """Whether a task that is not among them was never there."""


async def records_of(agent: Participant, marks: set[str], timeout: float) -> Records:
    """Reads until it has found all the marks. An agent that lists nothing is not at fault."""
    states: dict[str, Json] = {}
    if not (agent.client and agent.entry and FIRST_VERSION in agent.versions[agent.entry]):
        return Records(states)
    ids: set[str] = set()
    keeps_openings = True
    params: dict[str, Json] = {"pageSize": _PAGE_SIZE}
    deadline = time.monotonic() + timeout
    with suppress(ClientError):
        for _ in range(_MOST_PAGES):
            call = agent.client.operation(agent.entry, "list_tasks", params)
            page = (await call.read(deadline - time.monotonic())).body
            if not isinstance(tasks := child(page, "tasks"), list):
                break
            for task in tasks:
                ids.add(str(child(task, "id")))
                keeps_openings &= lookup(task, ("history", 0, "role")) == "ROLE_USER"
                states |= dict.fromkeys(_marks_of(task), lookup(task, ("status", "state")))
            if marks <= states.keys():
                break
            if not page.get("nextPageToken"):
                # With credentials we may be another user than the caller, and see other tasks.
                is_same_user = agent.is_reference or not agent.access.headers
                is_complete = agent.first_mark in states and page.get("totalSize") == len(ids)
                return Records(states, is_same_user and is_complete and keeps_openings)
            params = {**params, "pageToken": page["nextPageToken"]}
    return Records(states)


def _marks_of(task: Json) -> Iterator[str]:
    for path, raw in descendants(child(task, "history")):
        if path[-1:] == ("raw",) and isinstance(raw, str):
            with suppress(ValueError):
                if mark := mark_of(decode(b64decode(raw + "==", altchars=b"-_"))):
                    yield mark
