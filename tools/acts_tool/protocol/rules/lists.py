"""What a page of tasks holds, and in which order."""

import re
from typing import NamedTuple

from acts_tool.core.assertions.tree import Assertion, all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import child
from acts_tool.core.wording import plural
from acts_tool.protocol import actions as op
from acts_tool.protocol import states
from acts_tool.protocol.actions import Action
from acts_tool.protocol.agent_state import MOST_FOLLOWED, Task
from acts_tool.protocol.rule import RuleContext, Statements, cites, draft_rule, rule
from acts_tool.protocol.rules.ids import exactly
from acts_tool.protocol.states import ANY_STATE
from acts_tool.protocol.trees import at_least, at_most, equals, has, lacks, one_of, wherever

_PRESENT = range(2025, 2080)
"""The years in which a test may run. No finding depends on the clock."""
IS_LAST_PAGE = member("nextPageToken", equals(""))
HAS_NEXT_PAGE = member("nextPageToken", negate(equals("")))


class _Matches(NamedTuple):
    """The tasks of the context that a list is filtered by."""

    sure: list[Task]
    possible: list[Task] | None
    """None if there may be others."""
    cause: Action | None = None


def wanted_states(action: Action) -> states.States:
    """Return the states that a list's filter lets through."""
    return (ANY_STATE & {action.text("status")}) or ANY_STATE


def _year_asked_for(action: Action) -> int | None:
    found = re.match(r"([0-9]{4})-", action.text("statusTimestampAfter") or "")
    return int(found[1]) if found else None


def asks_for_the_future(action: Action) -> bool:
    """Tell whether a list's filter by time lets no task through."""
    return (_year_asked_for(action) or 0) > _PRESENT[-1]


def _matches(ctx: RuleContext) -> _Matches:
    action, name = ctx.action, ctx.action.text("contextId")
    context = ctx.state.contexts.get(name or "")
    is_unused = name and ctx.state.is_complete and ctx.setting.absence(name) == "certain"
    if asks_for_the_future(action) or (context is None and is_unused):
        return _Matches([], [])
    if context is None or len(context.tasks) > MOST_FOLLOWED:
        return _Matches([], None)
    tasks, wanted = [ctx.state.tasks[key] for key in context.tasks], wanted_states(action)
    since, year = action.text("statusTimestampAfter"), _year_asked_for(action)
    is_timeless = not action.has("statusTimestampAfter") or (year and year < _PRESENT[0])
    is_exact = wanted != ANY_STATE or not action.has("status")
    # The bound is inclusive, so a task is never older than a timestamp of its own.
    recent = (task for task in tasks if is_timeless or since in task.timestamps)
    sure = [task for task in recent if task.exists and task.reachable.states <= wanted and is_exact]
    possible = [task for task in tasks if task.reachable.states & wanted]
    # An agent that is not scripted may add tasks of its own.
    is_closed = context.is_private and ctx.state.is_complete and all(t.is_scripted for t in tasks)
    return _Matches(sure, possible if is_closed else None, context.origin)


def _exact_matches(ctx: RuleContext) -> list[Task]:
    """Return all the tasks that match, if they are known and the first page is asked for."""
    sure, possible, _ = _matches(ctx)
    return sure if possible == sure and not ctx.action.has("pageToken") else []


@cites("list.artifacts-omitted")
@rule(op.LIST, about="artifacts")
def artifacts_are_left_out(ctx: RuleContext) -> Statements:
    is_off = child(ctx.action.params, "includeArtifacts") is False
    if is_off or not ctx.action.has("includeArtifacts"):
        why = "without `includeArtifacts: true`, a listed task has no `artifacts` at all"
        yield ctx.must("list.artifacts-omitted", ctx.each_task(lacks("artifacts")), why)


@cites("list.page-size-capped", "list.default-page-size")
@rule(op.LIST, about="tasks")
def page_is_capped(ctx: RuleContext) -> Statements:
    size, is_given = ctx.action.page_size, ctx.action.has("pageSize")
    basis = "list.page-size-capped" if is_given else "list.default-page-size"
    why = f"this page holds at most {plural(size, 'task')}"
    if is_given or _matches(ctx).possible is None:  # a known context is smaller than the default
        yield ctx.must(basis, wherever(("tasks",), at_most(size)), why)
    if is_given and size > 1:
        why = "an agent may return fewer tasks than `pageSize`"
        yield ctx.may(basis, member("tasks", at_most(size - 1)), why)


@cites("list.next-token-present", "list.reports-page-size", "list.reports-total")
@rule(op.LIST, about="pageSize totalSize nextPageToken")
def page_describes_itself(ctx: RuleContext) -> Statements:
    why = "every page has `nextPageToken`, which is empty on the last"
    tree = member("nextPageToken", Assertion("type", "string"))
    yield ctx.must("list.next-token-present", tree, why)
    why = f"the page size that is applied is at most {ctx.action.page_size}"
    tree = wherever(("pageSize",), Assertion("lte", ctx.action.page_size))
    yield ctx.assumed("list.reports-page-size", tree, why)
    tree = wherever(("totalSize",), Assertion("gte", 0))
    yield ctx.must("list.reports-total", tree, "a total is never negative")


@cites("list.context-filter", "list.status-filter")
@rule(op.LIST, about="contextId state")
def filters_hold(ctx: RuleContext) -> Statements:
    if name := ctx.action.text("contextId"):
        is_it = exactly(name, ctx.context_ids if name in ctx.state.contexts else ())
        why = "the list is filtered by `contextId`"
        yield ctx.must("list.context-filter", ctx.on_task(("contextId",), is_it), why)
    if (wanted := wanted_states(ctx.action)) != ANY_STATE:
        why = f"the list is filtered by the state {states.english(wanted)}"
        yield ctx.must("list.status-filter", ctx.tasks_in(wanted), why)


@cites("list.holds-matches", "list.last-token-empty")
@rule(op.LIST, about="tasks totalSize nextPageToken")
def list_holds_no_more_than_the_context(ctx: RuleContext) -> Statements:
    _, possible, cause = _matches(ctx)
    if possible is None:
        return
    count, size, page = len(possible), ctx.action.page_size, ctx.page_before
    how_many = f"at most {plural(count, 'task')}" if count else "no task"
    why = f"{how_many} can match the filter"
    total = wherever(("totalSize",), Assertion("lte", count))
    tree = all_of(wherever(("tasks",), at_most(count)), total)
    yield ctx.must("list.holds-matches", tree, why, cause)
    if count <= 1 and size > count:
        why = f"{why}, so this is the last page"
        yield ctx.must("list.last-token-empty", IS_LAST_PAGE, why, cause)
    elif count - (len(page.sizes) if page else 0) <= size:  # each earlier page held a task or more
        why = f"{why}, so none is left for another page"
        yield ctx.likely("list.last-token-empty", IS_LAST_PAGE, why, cause)
    inside = {task.id for task in possible}
    if outside := [name for name in ctx.task_ids if name not in inside]:
        tree = ctx.on_task(("id",), negate(one_of(outside)))
        yield ctx.assumed("list.holds-matches", tree, "that task does not match the filter", cause)
    if reachable := frozenset().union(*(task.reachable.states for task in possible)):
        why = f"the tasks that match are {states.english(reachable)}"
        yield ctx.assumed("list.holds-matches", ctx.tasks_in(reachable), why, cause)


@cites("list.reports-total", "list.holds-matches", "list.cursor-pages")
@rule(op.LIST, about="tasks totalSize nextPageToken")
def list_holds_what_matches(ctx: RuleContext) -> Statements:
    sure, possible, cause = _matches(ctx)
    if not sure:
        return
    count, size = len(sure), ctx.action.page_size
    why = f"{plural(count, 'known task')} {'matches' if count == 1 else 'match'} the filter"
    # An agent may purge a task that has ended, or list none to a caller whom it does not know.
    predict = ctx.assumed if any(task.reachable.has_ended for task in sure) else ctx.implied
    tree = wherever(("totalSize",), Assertion("gte", count))
    yield predict("list.reports-total", tree, why, cause)
    if ctx.action.has("pageToken"):
        return
    listed = [along(("tasks", WILDCARD, "id"), equals(task.id)) for task in sure if task.id]
    tree = all_of(member("tasks", at_least(count)), *listed)
    yield predict("list.holds-matches", any_of(tree, HAS_NEXT_PAGE), why, cause)
    if count > size:
        tree, why = member("tasks", at_least(size)), f"{why}, which is more than a page"
        yield ctx.assumed("list.cursor-pages", HAS_NEXT_PAGE, why, cause)
    if possible is not None:
        yield ctx.assumed("list.holds-matches", tree, why, cause)


@cites("list.only-visible")
@rule(op.LIST, about="id")
def list_hides_other_users_tasks(ctx: RuleContext) -> Statements:
    if foreign := ctx.setting.foreign_task:
        why = "a list holds only tasks that the caller may see"
        yield ctx.assumed("list.only-visible", ctx.on_task(("id",), negate(equals(foreign))), why)


@cites("list.cursor-pages")
@rule(op.LIST, about="id")
def next_page_repeats_nothing(ctx: RuleContext) -> Statements:
    if (page := ctx.page_before) and page.ids:
        why = f"this page comes after that of {page.listed_by.name}, which held that task"
        tree = ctx.on_task(("id",), negate(one_of(page.ids)))
        yield ctx.likely("list.cursor-pages", tree, why, page.listed_by)


@cites("list.newest-first")
@rule(op.LIST, about="id state", versions=("1.0",))
def newest_comes_first(ctx: RuleContext) -> Statements:
    tasks = sorted(_exact_matches(ctx), key=lambda task: -task.last_change.index)
    # The order is known only if each task came to rest within the request that changed it.
    is_known = all(t.reachable.is_settled and t.decided_by is t.changed_by for t in tasks)
    if len(tasks) < 2 or not is_known:
        return
    for position, task in enumerate(tasks[:5]):
        cause = task.last_change
        why = f"the latest task comes first, so number {position + 1} is that of {cause.name}"
        state = wherever(("tasks", position, *states.PATH), states.one_of(task.reachable.states))
        name = wherever(("tasks", position, "id"), exactly(task.id, (t.id for t in tasks)))
        yield ctx.assumed("list.newest-first", all_of(state, name), why, cause)


@cites("list.created-order", "list.any-order")
@draft_rule(op.LIST, about="id state")
def latest_made_should_come_first(ctx: RuleContext) -> Statements:
    ordered = sorted(_exact_matches(ctx), key=lambda task: -task.key)
    if len(ordered) < 2 or any(task.origin.is_background for task in ordered):
        return
    for position, task in enumerate(ordered[:5]):
        others = negate(one_of(other.id for other in ordered if other is not task and other.id))
        is_own = all_of(member("id", others), states.task_in(task.reachable.states))
        why = f"the task made last should come first, so number {position + 1} is that of "
        tree = wherever(("tasks", position), is_own)
        yield ctx.should("list.created-order", tree, why + task.origin.name, task.origin)
        why = "the order of a list is only recommended"
        yield ctx.may("list.any-order", along(("tasks", 0), is_own), why)


@cites("list.holds-matches")
@rule(op.LIST, about="tasks totalSize nextPageToken")
def other_tests_share_the_list(ctx: RuleContext) -> Statements:
    action, since = ctx.action, ctx.action.text("statusTimestampAfter") or "0"
    if action.has("contextId") or not since[0].isdigit() or since[:4] > str(_PRESENT[0]):
        return
    why = "without a `contextId`, the list also holds the tasks of other tests"
    is_full = member("tasks", at_least(min(action.page_size, 10)))
    is_busy = all_of(is_full, member("totalSize", Assertion("gte", 1000)), HAS_NEXT_PAGE)
    yield ctx.race("list.holds-matches", is_busy, why)
    if action.page_size > 1:
        why = "without a `contextId`, the list may hold any task of another test"
        other = all_of(
            member("contextId", exactly("Qx7", ctx.context_ids)),
            member("id", exactly("Qx7", ctx.task_ids)),
            lacks("artifacts"),
            states.task_in((ANY_STATE & {action.text("status")}) or states.named("REJECTED")),
        )
        yield ctx.race("list.holds-matches", along(("tasks", WILDCARD), other), why)
    if ctx.task_ids and not action.has("pageToken"):
        why = "without a `contextId`, the first task may be that of another test"
        first = along(("tasks", 0, "id"), all_of(has(), negate(one_of(ctx.task_ids))))
        yield ctx.race("list.holds-matches", first, why)
