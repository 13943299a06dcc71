"""What a page of tasks holds, and in which order."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from acts_tool.core.assertions.tree import Assertion, all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import lookup
from acts_tool.core.wording import plural
from acts_tool.protocol.actions import LIST, Action
from acts_tool.protocol.agent_state import MOST_FOLLOWED, Page, Task
from acts_tool.protocol.prose import DEFAULT_PAGE_SIZE, LARGEST_PAGE_SIZE
from acts_tool.protocol.rule import RuleContext, rule
from acts_tool.protocol.rules.ids import context_ids, exactly, own_id, task_ids
from acts_tool.protocol.statements import AllowedReply, Prediction, Strength
from acts_tool.protocol.states import ANY_STATE, english, named
from acts_tool.protocol.trees import (
    ABSENT,
    STATE,
    at_least,
    at_most,
    equals,
    has,
    in_states,
    on_task,
    one_of,
    wherever,
)

PRESENT = range(2025, 2080)
"""The years in which a test may run. No finding depends on the clock."""


class _Matches(NamedTuple):
    """The tasks of the context that a list is filtered by."""

    sure: list[Task]
    possible: list[Task] | None
    """None if there may be others."""
    cause: Action | None


def _page_size(action: Action) -> int:
    size = action.number("pageSize")
    if not action.has("pageSize"):
        return DEFAULT_PAGE_SIZE
    return size if size and size > 0 else LARGEST_PAGE_SIZE


def _page_before(s: RuleContext) -> Page | None:
    return s.state.pages.get(s.action.text("pageToken") or "")


def _matches(s: RuleContext) -> _Matches | None:
    action, name = s.action, s.action.text("contextId")
    context, since = s.state.contexts.get(name or ""), action.text("statusTimestampAfter") or ""
    year = int(since[:4]) if re.match(r"[0-9]{4}-", since) else None
    if year and year > PRESENT[-1]:
        return _Matches([], [], None)
    if context is None:
        is_unused = name and s.state.is_complete and s.setting.absence(name) == "certain"
        return _Matches([], [], None) if is_unused else None
    if len(context.tasks) > MOST_FOLLOWED:
        return None
    tasks, state = [s.state.tasks[key] for key in context.tasks], action.text("status")
    wanted = frozenset([state]) if state in ANY_STATE and state else ANY_STATE
    is_timeless = not action.has("statusTimestampAfter") or (year and year < PRESENT[0])
    is_exact = state in ANY_STATE or not action.has("status")
    # The bound is inclusive, so a task is never older than a timestamp of its own.
    recent = (task for task in tasks if is_timeless or since in task.timestamps)
    sure = [task for task in recent if task.exists and task.reachable.states <= wanted and is_exact]
    possible = [task for task in tasks if task.reachable.states & wanted]
    # An agent that is not scripted may add tasks of its own.
    is_closed = context.is_private and s.state.is_complete and all(t.is_scripted for t in tasks)
    return _Matches(sure, possible if is_closed else None, context.origin)


def exact_matches(s: RuleContext) -> list[Task]:
    """Return the tasks of a list's first page on, if all of them are known."""
    matches = _matches(s)
    is_known = matches and matches.possible == matches.sure and not s.action.has("pageToken")
    return matches.sure if matches and is_known else []


@rule(LIST, about="artifacts", requirements="list.artifacts-omitted")
def artifacts_are_left_out(s: RuleContext) -> Iterator[Prediction]:
    if lookup(s.action.params, ("includeArtifacts",)) is False or not s.action.has(
        "includeArtifacts"
    ):
        why = "without `includeArtifacts: true`, a listed task has no `artifacts` at all"
        tree = wherever(("tasks", WILDCARD), member("artifacts", ABSENT))
        yield Prediction("list.artifacts-omitted", "body", tree, why)


@rule(LIST, about="tasks", requirements="list.page-size-capped list.default-page-size")
def page_is_capped(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    size, is_given = _page_size(s.action), s.action.has("pageSize")
    requirement = "list.page-size-capped" if is_given else "list.default-page-size"
    why = f"this page holds at most {plural(size, 'task')}"
    yield Prediction(requirement, "body", wherever(("tasks",), at_most(size)), why)
    if is_given and size > 1:
        why = "an agent may return fewer tasks than `pageSize`"
        yield AllowedReply(requirement, "body", member("tasks", at_most(size - 1)), why)


@rule(
    LIST,
    about="pageSize totalSize nextPageToken",
    requirements="list.next-token-present list.reports-page-size list.reports-total",
)
def page_describes_itself(s: RuleContext) -> Iterator[Prediction]:
    why = "every page has `nextPageToken`, which is empty on the last"
    tree = member("nextPageToken", Assertion("type", "string"))
    yield Prediction("list.next-token-present", "body", tree, why)
    why = f"the page size that is applied is at most {_page_size(s.action)}"
    tree = wherever(("pageSize",), Assertion("lte", _page_size(s.action)))
    yield Prediction("list.reports-page-size", "body", tree, why, strength="assumed")
    tree = wherever(("totalSize",), Assertion("gte", 0))
    yield Prediction("list.reports-total", "body", tree, "a total is never negative")


@rule(LIST, about="contextId state", requirements="list.context-filter list.status-filter")
def filters_hold(s: RuleContext) -> Iterator[Prediction]:
    if name := s.action.text("contextId"):
        tree = on_task(
            s.action,
            ("contextId",),
            exactly(name, context_ids(s) if name in s.state.contexts else ()),
        )
        yield Prediction("list.context-filter", "body", tree, "the list is filtered by `contextId`")
    if (state := s.action.text("status")) and state in ANY_STATE:
        why = f"the list is filtered by the state {english([state])}"
        yield Prediction("list.status-filter", "body", on_task(s.action, STATE, equals(state)), why)


@rule(
    LIST,
    about="tasks totalSize nextPageToken",
    requirements="list.holds-matches list.last-token-empty",
)
def list_holds_no_more_than_the_context(s: RuleContext) -> Iterator[Prediction]:
    matches = _matches(s)
    if matches is None or matches.possible is None:
        return
    count, cause, action = len(matches.possible), matches.cause, s.action
    how_many = f"at most {plural(count, 'task')}" if count else "no task"
    why = f"{how_many} can match the filter"
    trees = [
        wherever(("tasks",), at_most(count)),
        wherever(("totalSize",), Assertion("lte", count)),
    ]
    yield Prediction("list.holds-matches", "body", all_of(*trees), why, cause)
    listed = page.number if (page := _page_before(s)) else 0  # a page holds a task or more
    if count <= 1 and _page_size(action) > count:
        why = f"{why}, so this is the last page"
        tree = member("nextPageToken", equals(""))
        yield Prediction("list.last-token-empty", "body", tree, why, cause)
    elif count - listed <= _page_size(action):
        why = f"{why}, so none is left for another page"
        tree = member("nextPageToken", equals(""))
        yield Prediction("list.last-token-empty", "body", tree, why, cause, "likely")
    inside = {task.id for task in matches.possible}
    if outside := [name for name in task_ids(s) if name and name not in inside]:
        why = "that task does not match the filter"
        tree = on_task(action, ("id",), negate(one_of(outside)))
        yield Prediction("list.holds-matches", "body", tree, why, cause, "assumed")
    if states := frozenset().union(*(task.reachable.states for task in matches.possible)):
        why = f"the tasks that match are {english(states)}"
        tree = on_task(action, STATE, in_states(states))
        yield Prediction("list.holds-matches", "body", tree, why, cause, "assumed")


@rule(
    LIST,
    about="tasks totalSize nextPageToken",
    requirements="list.reports-total list.holds-matches list.cursor-pages",
)
def list_holds_what_matches(s: RuleContext) -> Iterator[Prediction]:
    matches, action = _matches(s), s.action
    if matches is None or not matches.sure:
        return
    count, cause, size = len(matches.sure), matches.cause, _page_size(action)
    why = f"{plural(count, 'known task')} {'matches' if count == 1 else 'match'} the filter"
    # An agent may purge a task that has ended, or list none to a caller whom it does not know.
    has_ended = any(task.reachable.has_ended for task in matches.sure)
    strength: Strength = "assumed" if has_ended else "implied"
    tree = wherever(("totalSize",), Assertion("gte", count))
    yield Prediction("list.reports-total", "body", tree, why, cause, strength)
    if action.has("pageToken"):
        return
    more = member("nextPageToken", negate(equals("")))
    names = [task.id for task in matches.sure if task.id]
    listed = [along(("tasks", WILDCARD, "id"), equals(name)) for name in names]
    whole = all_of(member("tasks", at_least(count)), *listed)
    yield Prediction("list.holds-matches", "body", any_of(whole, more), why, cause, strength)
    if count > size:
        why = f"{why}, which is more than a page"
        yield Prediction("list.cursor-pages", "body", more, why, cause, "assumed")
    tree = whole if count <= size else member("tasks", at_least(size))
    if matches.possible is not None:
        yield Prediction("list.holds-matches", "body", tree, why, cause, "assumed")


@rule(LIST, about="id", requirements="list.only-visible")
def list_hides_other_users_tasks(s: RuleContext) -> Iterator[Prediction]:
    if foreign := s.setting.foreign_task:
        why = "a list holds only tasks that the caller may see"
        tree = on_task(s.action, ("id",), negate(equals(foreign)))
        yield Prediction("list.only-visible", "body", tree, why, strength="assumed")


@rule(LIST, about="id", requirements="list.cursor-pages")
def next_page_repeats_nothing(s: RuleContext) -> Iterator[Prediction]:
    if (page := _page_before(s)) and page.ids:
        why = f"this page comes after that of {page.listed_by.name}, which held that task"
        tree = on_task(s.action, ("id",), negate(one_of(page.ids)))
        yield Prediction("list.cursor-pages", "body", tree, why, page.listed_by, "likely")


@rule(LIST, about="id state", requirements="list.newest-first", versions=("1.0",))
def newest_comes_first(s: RuleContext) -> Iterator[Prediction]:
    tasks = exact_matches(s)
    # The order is known only if each task came to rest within the request that changed it.
    if not all(task.reachable.is_settled and task.decided_by is task.changed_by for task in tasks):
        return
    ordered = sorted(tasks, key=lambda task: -(task.changed_by or task.origin).index)
    for position, task in enumerate(ordered[:5] if ordered[1:] else ()):
        cause = task.changed_by or task.origin
        why = f"the latest task comes first, so number {position + 1} is that of {cause.name}"
        others = [other.id for other in ordered if other is not task and other.id]
        trees = [wherever(("tasks", position, *STATE), in_states(task.reachable.states))]
        trees += [wherever(("tasks", position, "id"), own_id(task.id, others))]
        yield Prediction("list.newest-first", "body", all_of(*trees), why, cause, "assumed")


@rule(LIST, about="tasks totalSize nextPageToken", requirements="list.holds-matches")
def other_tests_share_the_list(s: RuleContext) -> Iterator[AllowedReply]:
    since = s.action.text("statusTimestampAfter") or "0"
    if not s.action.has("contextId") and since[0].isdigit() and since[:4] <= str(PRESENT[0]):
        why = "without a `contextId`, the list also holds the tasks of other tests"
        busy = all_of(
            member("tasks", at_least(min(_page_size(s.action), 10))),
            member("totalSize", Assertion("gte", 1000)),
            member("nextPageToken", negate(equals(""))),
        )
        yield AllowedReply("list.holds-matches", "body", busy, why, is_race=True)
        why = "without a `contextId`, the list may hold any task of another test"
        states = ANY_STATE & {s.action.text("status")} or named("REJECTED")
        other = all_of(
            member("contextId", exactly("Qx7", context_ids(s))),
            member("id", exactly("Qx7", task_ids(s))),
            member("artifacts", ABSENT),
            along(STATE, in_states(states)),
        )
        if _page_size(s.action) > 1:
            tree = along(("tasks", WILDCARD), other)
            yield AllowedReply("list.holds-matches", "body", tree, why, is_race=True)
        if own := list(filter(None, task_ids(s))) if not s.action.has("pageToken") else []:
            why = "without a `contextId`, the first task may be that of another test"
            first = along(("tasks", 0, "id"), all_of(has(), negate(one_of(own))))
            yield AllowedReply("list.holds-matches", "body", first, why, is_race=True)
