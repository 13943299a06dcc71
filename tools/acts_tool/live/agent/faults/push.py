"""Faults in push notification configs."""

from typing import Any, ClassVar
from uuid import uuid4

from a2a.types import (
    DeleteTaskPushNotificationConfigRequest,
    ListTaskPushNotificationConfigsResponse,
    TaskPushNotificationConfig,
)
from a2a.utils.errors import InternalError, TaskNotFoundError

from acts_tool.live.agent.faults.kinds import DropsFields, HidesError, SwapsError
from acts_tool.live.agent.hooks import (
    CAPABLE,
    HTTP,
    PUSH_CONFIGS,
    HandlerCall,
    Names,
    OutgoingReply,
    SeededFault,
)


class _InPush(SeededFault):
    profiles = CAPABLE


async def _delete(call: HandlerCall, config: TaskPushNotificationConfig) -> None:
    request = DeleteTaskPushNotificationConfigRequest(task_id=config.task_id, id=config.id)
    await call.handler.on_delete_task_push_notification_config(request, call.context)


class PushConfigNotKept(_InPush):
    """Confirms a push config and then forgets it."""

    section = "3.1.7"
    requirements: ClassVar[Names] = ("push.config-persists", "push.create-registers")
    operations: ClassVar[Names] = ("create_push_config",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        await _delete(call, result)


class ReadingConsumesPushConfig(PushConfigNotKept):
    """Forgets a push config once it has been read."""

    requirements = ("push.config-persists", "idempotency.reads")
    operations = ("get_push_config",)


class PushConfigWithoutId(DropsFields):
    """Returns a new push config without the id that it stored it under."""

    requirements = ("push.create-returns-config",)
    report = "https://github.com/a2aproject/a2a-python/issues/1237"
    profiles = CAPABLE
    operations = ("create_push_config",)
    owner, fields = TaskPushNotificationConfig, ("id",)


class PushConfigsShareId(_InPush):
    """Gives each push config the id of its task, so that a second replaces the first."""

    requirements = ("push.config-persists", "push.create-returns-config")
    report = "https://github.com/a2aproject/a2a-js/pull/543"
    operations = ("create_push_config",)

    def before(self, call: HandlerCall) -> None:
        call.params.id = call.params.task_id


class PushConfigForUnknownTask(HidesError):
    """Confirms a push config for a task that does not exist."""

    section = "3.1.7"
    requirements = ("push.create-unknown-task-not-found",)
    profiles = CAPABLE
    operations = ("create_push_config",)
    right = TaskNotFoundError

    async def answer(self, call: HandlerCall) -> Any:
        return call.params


class PushGetInventsConfig(HidesError):
    """Returns a push config for an id that does not exist."""

    section = "3.1.8"
    requirements = ("push.get-missing-fails", "push.get-missing-not-found")
    profiles = CAPABLE
    operations = ("get_push_config",)
    right = TaskNotFoundError

    async def answer(self, call: HandlerCall) -> Any:
        url = "https://example.com/hook"
        return TaskPushNotificationConfig(task_id=call.task_id, id=call.params.id, url=url)


class MissingConfigIsInternal(SwapsError):
    """Reports a push config that does not exist as an internal error."""

    requirements = ("push.get-missing-not-found",)
    report = "https://github.com/a2aproject/a2a-js/pull/630"
    profiles = CAPABLE
    operations = ("get_push_config",)
    right = TaskNotFoundError


class PushGetDropsSettings(DropsFields):
    """Returns a push config without its URL and authentication."""

    requirements = ("push.get-returns-config",)
    profiles = CAPABLE
    operations = ("get_push_config",)
    owner, fields = TaskPushNotificationConfig, ("url", "authentication")


class PushListIncomplete(_InPush):
    """Lists only the first of a task's push configs."""

    section = "3.1.9"
    requirements = ("push.list-returns-all",)
    operations = ("list_push_configs",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        del result.configs[1:]


class PushPageOneShort(_InPush):
    """Lists one push config fewer than `pageSize`, and no token for the rest."""

    requirements = ("push.list-returns-all",)
    report = "https://github.com/a2aproject/a2a-java/pull/552"
    operations = ("list_push_configs",)

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.params.page_size:
            del result.configs[call.params.page_size - 1 :]


class PushListIsBareArray(_InPush):
    """Lists push configs as a bare array."""

    requirements = ("push.list-returns-all", "rest.bodies-are-messages")
    report = "https://github.com/a2aproject/a2a-go/pull/338"
    bindings = HTTP
    operations = ("list_push_configs",)

    def http_reply(self, reply: OutgoingReply) -> None:
        if not reply.error:
            reply.result = reply.result.get("configs", [])


class PushConfigsSharedByTasks(_InPush):
    """Keeps the push configs of all tasks under the first task that had one."""

    requirements = ("push.list-returns-all", "push.get-missing-fails")
    operations = PUSH_CONFIGS

    def __init__(self) -> None:
        self._first = ""

    def before(self, call: HandlerCall) -> None:
        self._first = call.params.task_id = self._first or call.task_id


class PushListForUnknownTask(HidesError):
    """Lists no push configs, and gives no error, for a task that does not exist."""

    requirements = ("push.list-unknown-task-not-found",)
    profiles = CAPABLE
    operations = ("list_push_configs",)
    right = TaskNotFoundError

    async def answer(self, call: HandlerCall) -> Any:
        return ListTaskPushNotificationConfigsResponse()


class PushDeleteForUnknownTask(HidesError):
    """Confirms the deletion of a push config of a task that does not exist."""

    requirements = ("push.delete-unknown-task-not-found",)
    profiles = CAPABLE
    operations = ("delete_push_config",)
    right = TaskNotFoundError

    async def answer(self, call: HandlerCall) -> Any:
        return None


class PushDeleteKeepsConfig(_InPush):
    """Confirms the deletion of a push config but keeps it."""

    section = "3.1.10"
    requirements = ("push.delete-removes", "push.delete-stops-delivery")
    operations = ("delete_push_config",)

    def before(self, call: HandlerCall) -> None:
        if call.params.id:
            call.params.id = str(uuid4())


class PushDeleteFails(_InPush):
    """Answers the deletion of a push config with an internal error."""

    requirements = ("push.delete-removes",)
    operations = ("delete_push_config",)

    def before(self, call: HandlerCall) -> None:
        raise InternalError("The config cannot be deleted")


class PushDeleteNotIdempotent(_InPush):
    """Refuses to delete a push config a second time."""

    section = "3.1.10"
    requirements = ("push.delete-idempotent",)
    operations = ("delete_push_config",)

    def __init__(self) -> None:
        self._deleted: set[tuple[str, str]] = set()

    async def after(self, call: HandlerCall, result: Any) -> None:
        config = (call.task_id, call.params.id)
        if config in self._deleted:
            raise InternalError("The config is already deleted")
        self._deleted.add(config)
