"""Faults in listing tasks."""

from copy import deepcopy
from typing import Any, ClassVar

from a2a.types import ListTasksResponse, Task
from a2a.utils.errors import A2AError, InvalidParamsError

from acts_tool.live.agent.faults.kinds import DropsFields
from acts_tool.live.agent.hooks import HTTP, HandlerCall, OutgoingReply, SeededFault


class _InList(SeededFault):
    operations = ("list_tasks",)


class _IgnoresField(_InList):
    field: ClassVar[str]

    def before(self, call: HandlerCall) -> None:
        call.params.ClearField(self.field)


class ListOldestFirst(_InList):
    """Lists the least recently updated task first."""

    requirements = ("list.newest-first",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        result.tasks.reverse()


class ListIncludesArtifacts(_InList):
    """Lists artifacts though `includeArtifacts` is false."""

    requirements = ("list.artifacts-omitted",)

    def before(self, call: HandlerCall) -> None:
        call.params.include_artifacts = True


class ListHasEmptyArtifacts(_InList):
    """Lists `artifacts: []` where the field has to be left out."""

    requirements = ("list.artifacts-omitted",)
    bindings = HTTP

    def http_reply(self, reply: OutgoingReply) -> None:
        for task in reply.result.get("tasks", ()):
            task.setdefault("artifacts", [])


class ListNeverHasArtifacts(_IgnoresField):
    """Lists no artifacts though `includeArtifacts` is true."""

    requirements = ("list.artifacts-included",)
    field = "include_artifacts"


class ListOmitsPageToken(_InList):
    """Leaves `nextPageToken` out of the last page."""

    requirements = ("list.next-token-present", "list.last-token-empty")
    bindings = HTTP

    def http_reply(self, reply: OutgoingReply) -> None:
        if reply.result.get("nextPageToken") == "":
            del reply.result["nextPageToken"]


class ListOmitsSizes(DropsFields):
    """Does not fill in `totalSize` and `pageSize`."""

    requirements = ("list.reports-total", "list.reports-page-size")
    report = "https://github.com/a2aproject/a2a-python/issues/872"
    operations = ("list_tasks",)
    owner, fields = ListTasksResponse, ("total_size", "page_size")


class ListWrapsTasks(_InList):
    """Wraps each listed task in `{task: …}`."""

    requirements = ("list.holds-matches",)
    report = "https://github.com/a2aproject/a2a-java/pull/998"
    bindings = HTTP

    def http_reply(self, reply: OutgoingReply) -> None:
        if reply.result:
            reply.result["tasks"] = [{"task": task} for task in reply.result["tasks"]]


class UnfilteredListIsEmpty(_InList):
    """Takes a missing `status` for a filter that no task matches."""

    requirements = ("list.holds-matches",)
    report = "https://github.com/a2aproject/a2a-js/pull/622"

    async def after(self, call: HandlerCall, result: Any) -> None:
        if not call.params.status:
            result.ClearField("tasks")
            result.total_size = 0


class TotalShrinksWithPages(_InList):
    """Counts in `totalSize` only the tasks after the page token."""

    requirements = ("list.reports-total",)
    report = "https://github.com/a2aproject/a2a-js/pull/383"

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.params.page_token:
            result.total_size -= result.page_size


class ListIgnoresPageToken(_IgnoresField):
    """Returns the first page whatever `pageToken` says."""

    requirements = ("list.cursor-pages",)
    field = "page_token"


class PageTokenIsOffset(_InList):
    """Pages by position, so that a new task shifts the pages after it."""

    requirements = ("list.cursor-pages",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.params.page_token:
            offset = len(result.tasks)
            call.params.ClearField("page_token")
            call.params.page_size = 100
            listed = await call.handler.on_list_tasks(call.params, call.context)
            result.ClearField("tasks")
            result.tasks.extend(listed.tasks[offset : 2 * offset])


class BadPageTokenRestarts(_InList):
    """Starts the list again for a `pageToken` that it never gave."""

    requirements = ("list.page-token-valid",)
    report = "https://github.com/topcheer/ggcode/issues/258"

    async def refused(self, call: HandlerCall, error: A2AError) -> Any:
        if not call.params.page_token:
            raise error
        call.params.ClearField("page_token")
        return await call.handler.on_list_tasks(call.params, call.context)


class ListIgnoresPageSize(_InList):
    """Returns more tasks than `pageSize` allows."""

    requirements = ("list.page-size-capped",)

    def before(self, call: HandlerCall) -> None:
        if 0 < call.params.page_size < 100:
            call.params.page_size = 100


class DefaultPageTooLarge(_InList):
    """Uses pages of 100 when no size is given."""

    requirements = ("list.default-page-size",)

    def before(self, call: HandlerCall) -> None:
        if not call.params.HasField("page_size"):
            call.params.page_size = 100


class LargestPageRefused(_InList):
    """Refuses a `pageSize` of 100."""

    requirements = ("list.page-size-max",)

    def before(self, call: HandlerCall) -> None:
        if call.params.page_size == 100:
            raise InvalidParamsError("`pageSize` must be under 100")


class ListIgnoresContext(_IgnoresField):
    """Lists tasks of other contexts than the one asked for."""

    requirements = ("list.context-filter",)
    field = "context_id"


class ListIgnoresStatus(_IgnoresField):
    """Lists tasks in other states than the one asked for."""

    requirements = ("list.status-filter",)
    field = "status"


class ListIgnoresTime(_IgnoresField):
    """Lists tasks from before `statusTimestampAfter`."""

    requirements = ("list.time-filter", "time.parsed")
    field = "status_timestamp_after"


class TimeFilterExclusive(_InList):
    """Leaves out a task whose status is from the very moment asked for."""

    requirements = ("list.time-filter",)

    def before(self, call: HandlerCall) -> None:
        if call.params.HasField("status_timestamp_after"):
            moment = call.params.status_timestamp_after
            moment.FromNanoseconds(moment.ToNanoseconds() + 1)


class _TokenNamesTask(_InList):
    """Pages by looking up a task in the list as it is now, and not by the position that it had."""

    def __init__(self) -> None:
        self._last_of_page: dict[str, Task] = {}

    def start(self, last: Task, tasks: list[Task]) -> int:
        """Return where the page after the task `last` starts."""
        raise NotImplementedError

    async def after(self, call: HandlerCall, result: Any) -> None:
        if last := self._last_of_page.get(call.params.page_token):
            call.params.ClearField("page_token")
            call.params.page_size = 100
            tasks = list((await call.handler.on_list_tasks(call.params, call.context)).tasks)
            result.ClearField("tasks")
            result.tasks.extend(tasks[self.start(last, tasks) :][: result.page_size])
        if result.next_page_token and result.tasks:
            self._last_of_page[result.next_page_token] = deepcopy(result.tasks[-1])


class ChangedCursorEndsList(_TokenNamesTask):
    """Returns an empty page once the last task of the page before has changed or gone."""

    requirements = ("list.cursor-pages",)
    report = "https://github.com/a2aproject/a2a-js/pull/661"

    def start(self, last: Task, tasks: list[Task]) -> int:
        return tasks.index(last) + 1 if last in tasks else len(tasks)


class PageFollowsMovedTask(_TokenNamesTask):
    """Goes on after wherever the last task of the page before is now, and so repeats tasks."""

    requirements = ("list.cursor-pages",)
    report = "https://github.com/a2aproject/a2a-java/pull/455"

    def start(self, last: Task, tasks: list[Task]) -> int:
        return next((index + 1 for index, task in enumerate(tasks) if task.id == last.id), 0)
