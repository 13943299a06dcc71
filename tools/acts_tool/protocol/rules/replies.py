"""Rules that relate the parts of one reply to each other, which only a real reply can break."""

from collections import Counter
from collections.abc import Hashable, Iterator
from datetime import datetime
from itertools import pairwise

from acts_tool.core.expressions import WILDCARD, reach
from acts_tool.core.values import MISSING, Json, child, frozen, list_at, lookup, show
from acts_tool.core.wording import code
from acts_tool.protocol import actions as op
from acts_tool.protocol.actions import Action, Answer
from acts_tool.protocol.prose import ERRORS
from acts_tool.protocol.rule import reply_rule
from acts_tool.protocol.rules.streams import CLOSING, closing
from acts_tool.protocol.statements import Violation
from acts_tool.protocol.states import IN_PROGRESS, TERMINAL, state_of


def _tasks_in(action: Action, answer: Answer) -> list[Json]:
    found = reach(answer.body if answer.events is MISSING else answer.events, action.task_place)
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


def _status_times(tasks: list[Json]) -> list[datetime]:
    return [time for task in tasks if (time := _time(lookup(task, ("status", "timestamp"))))]


@reply_rule("list.newest-first", versions=("1.0",))
def list_is_in_order(action: Action, answer: Answer) -> Iterator[Violation]:
    times = _status_times(_tasks_in(action, answer)) if action.operation == op.LIST else []
    if any(earlier < later for earlier, later in pairwise(times)):
        why = "the tasks are not listed with the latest status first"
        yield Violation("list.newest-first", why)


@reply_rule("list.time-filter", "list.reports-total", "list.cursor-pages")
def page_agrees_with_itself(action: Action, answer: Answer) -> Iterator[Violation]:
    tasks = _tasks_in(action, answer) if action.operation == op.LIST else []
    times = _status_times(tasks)
    since = _time(action.text("statusTimestampAfter"))
    # A reply may give its times in whole seconds.
    if since and any(time < since.replace(microsecond=0) for time in times):
        yield Violation("list.time-filter", "a listed task is older than `statusTimestampAfter`")
    total = child(answer.body, "totalSize")
    if type(total) is int and total < len(tasks):
        why = f"`totalSize` is {total}, but {len(tasks)} are listed"
        yield Violation("list.reports-total", why)
    if name := _repeated([task.get("id") for task in tasks]):
        yield Violation("list.cursor-pages", f"the task {code(name)} is listed twice")


@reply_rule("artifact.id-unique")
def ids_are_unique_in_a_task(action: Action, answer: Answer) -> Iterator[Violation]:
    for task in _tasks_in(action, answer):
        if name := _repeated(reach(task, ("artifacts", WILDCARD, "artifactId"))):
            yield Violation("artifact.id-unique", f"two artifacts have the id {code(name)}")


@reply_rule("task.terminal-is-final")
def stream_does_not_outlive_its_task(_: Action, answer: Answer) -> Iterator[Violation]:
    for before, after in pairwise(filter(None, map(state_of, list_at(answer.events)))):
        if before in TERMINAL and after != before:
            yield Violation("task.terminal-is-final", f"the task goes from {before} to {after}")


@reply_rule("events.append-extends")
def chunks_extend_an_artifact(action: Action, answer: Answer) -> Iterator[Violation]:
    """Warn of a chunk for an artifact that was never begun. A subscriber may have missed that."""
    begun: set[Hashable] = set()
    for event in list_at(answer.events) if action.starts_task else ():
        begun.update(map(frozen, reach(event, ("task", "artifacts", WILDCARD, "artifactId"))))
        name = lookup(event, ("artifactUpdate", "artifact", "artifactId"))
        if lookup(event, ("artifactUpdate", "append")) is True and frozen(name) not in begun:
            why = f"a chunk is appended to the artifact {show(name)}, which was never begun"
            yield Violation("events.append-extends", why, is_warning=True)
        if name is not MISSING:
            begun.add(frozen(name))


@reply_rule("error.mapped", "rest.error-body")
def error_has_its_codes(action: Action, answer: Answer) -> Iterator[Violation]:
    error = ERRORS.get(str(child(answer.error, "error_type")))
    if action.bindings == ("jsonrpc",) or answer.events is not MISSING or not answer.envelopes:
        return
    status = child(answer.envelopes[-1], "error")
    if error and error.http and action.bindings == ("grpc",):
        if (found := child(status, "status")) != error.grpc:
            yield Violation("error.mapped", f"{error.name} is {error.grpc}, but came as {found}")
    elif error and error.http and answer.status != error.http:
        why = f"{error.name} is {error.http}, but came as {answer.status}"
        yield Violation("error.mapped", why)
    elif isinstance(status, dict) and status.get("code") != answer.status:
        why = f"`error.code` is {show(child(status, 'code'))}, but the status is {answer.status}"
        yield Violation("rest.error-body", why)


@reply_rule(*CLOSING)
def stream_closes(action: Action, answer: Answer) -> Iterator[Violation]:
    if answer.left_open:
        yield Violation(closing(action), "the stream stays open after the task has ended")


@reply_rule("rest.stream-ends", *CLOSING)
def stream_does_not_close_early(action: Action, answer: Answer) -> Iterator[Violation]:
    shown = list(map(state_of, list_at(answer.events)))
    last = next(filter(None, reversed(shown)), None)
    # A last event that has a state is held to `stream_runs_to_the_end`.
    if action.reads_to_end and last in IN_PROGRESS and not shown[-1]:
        is_rest = action.bindings == ("rest",)  # A2A says this outright only of REST
        basis = "rest.stream-ends" if is_rest else closing(action)
        yield Violation(basis, f"the stream closed in {last}", is_warning=not is_rest)


@reply_rule("subscribe.task-first", "stream.task-first")
def stream_has_an_event(action: Action, answer: Answer) -> Iterator[Violation]:
    if answer.events == [] and answer.error is MISSING and action.reads_to_end:
        broken = "subscribe.task-first" if action.operation == op.SUBSCRIBE else "stream.task-first"
        yield Violation(broken, "the stream closed without any event")
