"""Faults in getting, listing and cancelling tasks."""

from typing import Any

from a2a.types import Task, TaskState, TaskStatus
from a2a.utils.errors import A2AError, TaskNotCancelableError, TaskNotFoundError

from acts_tool.agent.hooks import HTTP, SENDS, Call, HttpReply, SeededFault


class GetInventsTask(SeededFault):
    """Returns a task for an id that does not exist."""

    section = "3.1.3"
    operations = ("get_task",)

    async def refused(self, call: Call, error: A2AError) -> Any:
        if not isinstance(error, TaskNotFoundError):
            raise error
        return Task(id=call.params.id, status=TaskStatus(state=TaskState.TASK_STATE_SUBMITTED))


class GetDropsArtifacts(SeededFault):
    """Returns a task without its artifacts."""

    section = "3.1.3"
    operations = ("get_task",)

    async def after(self, call: Call, result: Any) -> None:
        result.ClearField("artifacts")


class ListOldestFirst(SeededFault):
    """Lists the least recently updated task first."""

    section = "3.1.4"
    operations = ("list_tasks",)

    async def after(self, call: Call, result: Any) -> None:
        result.tasks.reverse()


class ListIncludesArtifacts(SeededFault):
    """Lists artifacts though `includeArtifacts` is false."""

    section = "3.1.4"
    operations = ("list_tasks",)

    def before(self, call: Call) -> None:
        call.params.include_artifacts = True


class ListOmitsPageToken(SeededFault):
    """Leaves `nextPageToken` out of the last page."""

    section = "3.1.4"
    bindings = HTTP
    operations = ("list_tasks",)

    def http_reply(self, reply: HttpReply) -> None:
        page = reply.body.get("result") or reply.body
        if page.get("nextPageToken") == "":
            del page["nextPageToken"]


class ListIgnoresPageToken(SeededFault):
    """Returns the first page whatever `pageToken` says."""

    section = "3.1.4"
    operations = ("list_tasks",)

    def before(self, call: Call) -> None:
        call.params.ClearField("page_token")


class ListIgnoresPageSize(SeededFault):
    """Returns more tasks than `pageSize` allows."""

    section = "3.1.4"
    operations = ("list_tasks",)

    def before(self, call: Call) -> None:
        if 0 < call.params.page_size < 100:
            call.params.page_size = 100


class ListIgnoresContext(SeededFault):
    """Lists tasks of other contexts than the one asked for."""

    section = "3.1.4"
    operations = ("list_tasks",)

    def before(self, call: Call) -> None:
        call.params.ClearField("context_id")


class ListIgnoresStatus(SeededFault):
    """Lists tasks in other states than the one asked for."""

    section = "3.1.4"
    operations = ("list_tasks",)

    def before(self, call: Call) -> None:
        call.params.ClearField("status")


class CancelsFinishedTask(SeededFault):
    """Reports a finished task as canceled."""

    section = "3.1.5"
    operations = ("cancel_task",)

    async def refused(self, call: Call, error: A2AError) -> Any:
        if not isinstance(error, TaskNotCancelableError):
            raise error
        task = await call.task(call.params.id)
        task.status.state = TaskState.TASK_STATE_CANCELED
        return task


class CancelDoesNothing(SeededFault):
    """Accepts a cancellation, but goes on reporting the task as working."""

    section = "3.1.5"
    operations = ("cancel_task", "get_task")

    async def after(self, call: Call, result: Any) -> None:
        if result.status.state == TaskState.TASK_STATE_CANCELED:
            result.status.state = TaskState.TASK_STATE_WORKING


class IgnoresHistoryLength(SeededFault):
    """Returns the whole history whatever `historyLength` says."""

    section = "3.2.4"
    operations = (*SENDS, "get_task", "list_tasks")

    def before(self, call: Call) -> None:
        options = getattr(call.params, "configuration", call.params)
        if options.history_length >= 0:
            options.ClearField("history_length")


class HistoryKeepsOldest(SeededFault):
    """Cuts the history down to its oldest messages, not its most recent."""

    section = "3.2.4"
    operations = ("get_task",)

    async def after(self, call: Call, result: Any) -> None:
        oldest = (await call.task(result.id)).history[: len(result.history)]
        result.ClearField("history")
        result.history.extend(oldest)


class AcceptsInvalidParams(SeededFault):
    """Takes a negative `historyLength`, and a `pageSize` outside 1 to 100."""

    section = "3.3.2"
    operations = ("get_task", "list_tasks")

    def before(self, call: Call) -> None:
        if call.params.history_length < 0:
            call.params.ClearField("history_length")
        if not 1 <= getattr(call.params, "page_size", 1) <= 100:
            call.params.ClearField("page_size")
