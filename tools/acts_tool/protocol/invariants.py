"""Rules that relate the parts of one reply to each other, which only a real reply can break."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from acts_tool.core.assertions.events import payload
from acts_tool.core.expressions import WILDCARD, reach
from acts_tool.core.values import MISSING, Json, KeyPath, child, lookup, show
from acts_tool.core.wording import code
from acts_tool.protocol.actions import LIST, Action
from acts_tool.protocol.prose import ERRORS
from acts_tool.protocol.states import TERMINAL
from acts_tool.protocol.trees import task_place


class Answer(NamedTuple):
    """A reply, by the aspects that predictions speak of. What it lacks is MISSING."""

    status: int
    headers: dict[str, str]
    body: Json
    """The result, unwrapped."""
    events: Json
    error: Json
    """With `error_type` if it can be told, `message` and `details`."""
    envelopes: list[Json]
    """The body or each event as it came, on HTTP. On gRPC, an error as REST would write it."""


class Breach(NamedTuple):
    requirement: str | None
    """None for the promise of a behaviour."""
    message: str
    is_warning: bool = False
    path: KeyPath = ()
    """Of the value at fault, where that is known."""


def tasks_in(action: Action, answer: Answer) -> list[Json]:
    found = reach(answer.body if answer.events is MISSING else answer.events, task_place(action))
    return [task for task in found if isinstance(task, dict) and "status" in task]


def _time(value: Json) -> datetime | None:
    try:
        found = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        return None
    return found if found.tzinfo else None


def _repeated(values: list[Json]) -> str | None:
    counts = Counter(value for value in values if isinstance(value, str) and value)
    return next((value for value, count in counts.items() if count > 1), None)


def list_is_in_order(action: Action, answer: Answer) -> Iterator[Breach]:
    tasks = tasks_in(action, answer) if action.operation == LIST else []
    times = [time for task in tasks if (time := _time(lookup(task, ("status", "timestamp"))))]
    if any(earlier < later for earlier, later in pairwise(times)):
        yield Breach("list.newest-first", "the tasks are not listed with the latest status first")
    since = _time(action.text("statusTimestampAfter"))
    # A reply may give its times in whole seconds.
    if since and any(time < since.replace(microsecond=0) for time in times):
        yield Breach("list.time-filter", "a listed task is older than `statusTimestampAfter`")
    total = child(answer.body, "totalSize")
    if type(total) is int and total < len(tasks):
        yield Breach("list.reports-total", f"`totalSize` is {total}, but {len(tasks)} are listed")
    if name := _repeated([task.get("id") for task in tasks]):
        yield Breach("list.cursor-pages", f"the task {code(name)} is listed twice")


def ids_are_unique_in_a_task(action: Action, answer: Answer) -> Iterator[Breach]:
    for task in tasks_in(action, answer):
        if name := _repeated(reach(task, ("artifacts", WILDCARD, "artifactId"))):
            yield Breach("artifact.id-unique", f"two artifacts have the id {code(name)}")


def stream_does_not_outlive_its_task(_: Action, answer: Answer) -> Iterator[Breach]:
    events = answer.events if isinstance(answer.events, list) else []
    found = (lookup(payload(event), ("status", "state")) for event in events)
    for before, after in pairwise(state for state in found if isinstance(state, str)):
        if before in TERMINAL and after != before:
            yield Breach("task.terminal-is-final", f"the task goes from {before} to {after}")


def chunks_extend_an_artifact(action: Action, answer: Answer) -> Iterator[Breach]:
    """A subscriber may have missed the start of an artifact, so only a send's stream shows this."""
    begun: list[Json] = []
    for event in answer.events if action.starts_task and isinstance(answer.events, list) else ():
        begun += reach(event, ("task", "artifacts", WILDCARD, "artifactId"))
        name = lookup(event, ("artifactUpdate", "artifact", "artifactId"))
        if lookup(event, ("artifactUpdate", "append")) is True and name not in begun[::-1]:
            why = f"a chunk is appended to the artifact {show(name)}, which was never begun"
            yield Breach("events.append-extends", why, is_warning=True)
        begun += [name] if name is not MISSING and begun[-1:] != [name] else []


def error_has_its_codes(action: Action, answer: Answer) -> Iterator[Breach]:
    error = ERRORS.get(str(child(answer.error, "error_type")))
    if action.bindings == ("jsonrpc",) or answer.events is not MISSING or not answer.envelopes:
        return
    status = child(answer.envelopes[-1], "error")
    if error and error.http and action.bindings == ("grpc",):
        if (found := child(status, "status")) != error.grpc:
            yield Breach("error.mapped", f"{error.name} is {error.grpc}, but came as {found}")
    elif error and error.http and answer.status != error.http:
        yield Breach("error.mapped", f"{error.name} is {error.http}, but came as {answer.status}")
    elif isinstance(status, dict) and status.get("code") != answer.status:
        why = f"`error.code` is {show(child(status, 'code'))}, but the status is {answer.status}"
        yield Breach("rest.error-body", why)


INVARIANTS: list[Callable[[Action, Answer], Iterator[Breach]]] = [
    list_is_in_order,
    ids_are_unique_in_a_task,
    stream_does_not_outlive_its_task,
    chunks_extend_an_artifact,
    error_has_its_codes,
]
