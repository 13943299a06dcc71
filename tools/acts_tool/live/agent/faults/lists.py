"""Faults in listing tasks."""

from copy import deepcopy
from typing import Any

from a2a.types import ListTasksResponse, Task
from a2a.utils.errors import A2AError, InvalidParamsError

from acts_tool.live.agent.editing import clear
from acts_tool.live.agent.hooks import HandlerCall, OutgoingReply
from acts_tool.live.agent.registry import HTTP, SeededFault, fault, reported_in


@fault.after("list.newest-first", on="list_tasks")
async def list_oldest_first(call: HandlerCall, result: Any) -> None:
    """Lists the least recently updated task first."""
    result.tasks.reverse()


@fault.before("list.artifacts-omitted", on="list_tasks")
def list_includes_artifacts(call: HandlerCall) -> None:
    """Lists artifacts though `includeArtifacts` is false."""
    call.params.include_artifacts = True


@fault.http_reply("list.artifacts-omitted", on="list_tasks", over=HTTP)
def list_has_empty_artifacts(reply: OutgoingReply) -> None:
    """Lists `artifacts: []` where the field has to be left out."""
    for task in reply.result.get("tasks", ()):
        task.setdefault("artifacts", [])


@fault.before("list.artifacts-included", on="list_tasks")
def list_never_has_artifacts(call: HandlerCall) -> None:
    """Lists no artifacts though `includeArtifacts` is true."""
    call.params.ClearField("include_artifacts")


@fault.http_reply("list.next-token-present", "list.last-token-empty", on="list_tasks", over=HTTP)
def list_omits_page_token(reply: OutgoingReply) -> None:
    """Leaves `nextPageToken` out of the last page."""
    if reply.result.get("nextPageToken") == "":
        del reply.result["nextPageToken"]


@reported_in("https://github.com/a2aproject/a2a-python/issues/872")
@fault.after("list.reports-total", "list.reports-page-size", on="list_tasks")
async def list_omits_sizes(call: HandlerCall, result: Any) -> None:
    """Does not fill in `totalSize` and `pageSize`."""
    clear(result, ListTasksResponse, "total_size", "page_size")


@reported_in("https://github.com/a2aproject/a2a-java/pull/998")
@fault.http_reply("list.holds-matches", on="list_tasks", over=HTTP)
def list_wraps_tasks(reply: OutgoingReply) -> None:
    """Wraps each listed task in `{task: …}`."""
    if reply.result:
        reply.result["tasks"] = [{"task": task} for task in reply.result["tasks"]]


@reported_in("https://github.com/a2aproject/a2a-js/pull/622")
@fault.after("list.holds-matches", on="list_tasks")
async def unfiltered_list_is_empty(call: HandlerCall, result: Any) -> None:
    """Takes a missing `status` for a filter that no task matches."""
    if not call.params.status:
        result.ClearField("tasks")
        result.total_size = 0


@reported_in("https://github.com/a2aproject/a2a-js/pull/383")
@fault.after("list.reports-total", on="list_tasks")
async def total_shrinks_with_pages(call: HandlerCall, result: Any) -> None:
    """Counts in `totalSize` only the tasks after the page token."""
    if call.params.page_token:
        result.total_size -= result.page_size


@fault.before("list.cursor-pages", on="list_tasks")
def list_ignores_page_token(call: HandlerCall) -> None:
    """Returns the first page whatever `pageToken` says."""
    call.params.ClearField("page_token")


async def _whole_list(call: HandlerCall) -> list[Task]:
    """Repeat a listing from its start, with the largest page."""
    call.params.ClearField("page_token")
    call.params.page_size = 100
    return list((await call.handler.on_list_tasks(call.params, call.context)).tasks)


@fault.after("list.cursor-pages", on="list_tasks")
async def page_token_is_offset(call: HandlerCall, result: Any) -> None:
    """Pages by position, so that a new task shifts the pages after it."""
    if call.params.page_token:
        offset, tasks = len(result.tasks), await _whole_list(call)
        result.ClearField("tasks")
        result.tasks.extend(tasks[offset : 2 * offset])


@reported_in("https://github.com/topcheer/ggcode/issues/258")
@fault.refused("list.page-token-valid", on="list_tasks")
async def bad_page_token_restarts(call: HandlerCall, error: A2AError) -> Any:
    """Starts the list again for a `pageToken` that it never gave."""
    if not call.params.page_token:
        raise error
    call.params.ClearField("page_token")
    return await call.handler.on_list_tasks(call.params, call.context)


@fault.before("list.page-size-capped", on="list_tasks")
def list_ignores_page_size(call: HandlerCall) -> None:
    """Returns more tasks than `pageSize` allows."""
    if 0 < call.params.page_size < 100:
        call.params.page_size = 100


@fault.before("list.default-page-size", on="list_tasks")
def default_page_too_large(call: HandlerCall) -> None:
    """Uses pages of 100 when no size is given."""
    if not call.params.HasField("page_size"):
        call.params.page_size = 100


@fault.before("list.page-size-max", on="list_tasks")
def largest_page_refused(call: HandlerCall) -> None:
    """Refuses a `pageSize` of 100."""
    if call.params.page_size == 100:
        raise InvalidParamsError("`pageSize` must be under 100")


@fault.before("list.context-filter", on="list_tasks")
def list_ignores_context(call: HandlerCall) -> None:
    """Lists tasks of other contexts than the one asked for."""
    call.params.ClearField("context_id")


@fault.before("list.status-filter", on="list_tasks")
def list_ignores_status(call: HandlerCall) -> None:
    """Lists tasks in other states than the one asked for."""
    call.params.ClearField("status")


@fault.before("list.time-filter", "time.parsed", on="list_tasks")
def list_ignores_time(call: HandlerCall) -> None:
    """Lists tasks from before `statusTimestampAfter`."""
    call.params.ClearField("status_timestamp_after")


@fault.before("list.time-filter", on="list_tasks")
def time_filter_exclusive(call: HandlerCall) -> None:
    """Leaves out a task whose status is from the very moment asked for."""
    if call.params.HasField("status_timestamp_after"):
        moment = call.params.status_timestamp_after
        moment.FromNanoseconds(moment.ToNanoseconds() + 1)


class _TokenNamesTask(SeededFault):
    """Pages by looking up a task in the list as it is now, and not by the position that it had."""

    def __init__(self) -> None:
        self._last_of_page: dict[str, Task] = {}

    def start(self, last: Task, tasks: list[Task]) -> int:
        """Return where the page after the task `last` starts."""
        raise NotImplementedError

    async def after(self, call: HandlerCall, result: Any) -> None:
        if last := self._last_of_page.get(call.params.page_token):
            tasks = await _whole_list(call)
            result.ClearField("tasks")
            result.tasks.extend(tasks[self.start(last, tasks) :][: result.page_size])
        if result.next_page_token and result.tasks:
            self._last_of_page[result.next_page_token] = deepcopy(result.tasks[-1])


@reported_in("https://github.com/a2aproject/a2a-js/pull/661")
@fault("list.cursor-pages", on="list_tasks")
class ChangedCursorEndsList(_TokenNamesTask):
    """Returns an empty page once the last task of the page before has changed or gone."""

    def start(self, last: Task, tasks: list[Task]) -> int:
        return tasks.index(last) + 1 if last in tasks else len(tasks)


@reported_in("https://github.com/a2aproject/a2a-java/pull/455")
@fault("list.cursor-pages", on="list_tasks")
class PageFollowsMovedTask(_TokenNamesTask):
    """Goes on after wherever the last task of the page before is now, and so repeats tasks."""

    def start(self, last: Task, tasks: list[Task]) -> int:
        return next((index + 1 for index, task in enumerate(tasks) if task.id == last.id), 0)
