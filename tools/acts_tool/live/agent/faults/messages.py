"""Faults in how a message is taken and answered, and in a task's history."""

from typing import Any

from a2a.types import AgentCard, Message, Role, Task, TaskState
from a2a.utils import errors

from acts_tool.live.agent.behaviors import first_text
from acts_tool.live.agent.editing import clear, state_of, within
from acts_tool.live.agent.hooks import Events, HandlerCall, OutgoingReply
from acts_tool.live.agent.registry import CAPABLE, HTTP, SeededFault, fault, reported_in
from acts_tool.protocol.actions import SENDS


@fault.refused(
    "send.terminal-task-refused", "stream.terminal-task-refused", "task.terminal-is-final", on=SENDS
)
async def revives_finished_task(call: HandlerCall, error: errors.A2AError) -> Any:
    """Takes a message for a finished task and reports it as working again."""
    if not isinstance(error, errors.UnsupportedOperationError):
        raise error
    if not call.task_id:
        raise errors.UnsupportedOperationError
    task = await call.task()
    task.status.state = TaskState.TASK_STATE_WORKING
    return task


@fault.refused(
    "send.terminal-task-refused", "stream.terminal-task-refused", on=SENDS, profiles=CAPABLE
)
async def failed_task_takes_messages(call: HandlerCall, error: errors.A2AError) -> Any:
    """Answers a message for a failed or rejected task with that task."""
    if isinstance(error, errors.UnsupportedOperationError):
        task = await call.task()
        if state_of(task) in (TaskState.TASK_STATE_FAILED, TaskState.TASK_STATE_REJECTED):
            return task
    raise error


@fault.enforced_card(
    "send.unsupported-media-refused",
    "stream.unsupported-media-refused",
    "validation.media-types",
    on=SENDS,
)
def accepts_any_media_type(card: AgentCard) -> None:
    """Takes parts of a media type that its card does not list."""
    card.ClearField("default_input_modes")


@fault.http_reply(
    "send.returns-task-or-message", "rest.bodies-are-messages", on="send_message", over=HTTP
)
def send_result_unwrapped(reply: OutgoingReply) -> None:
    """Returns a task or message bare, as 0.3 did."""
    reply.result = reply.result.get("task") or reply.result.get("message") or reply.body


@fault.before("send.blocks-by-default", on="send_message")
def never_blocks(call: HandlerCall) -> None:
    """Answers a blocking send before the task has finished."""
    call.params.configuration.return_immediately = True


@fault.before("send.blocks-by-default", on="send_message")
def configuration_stops_blocking(call: HandlerCall) -> None:
    """Does not wait for the task if the request has any `configuration`."""
    if call.params.HasField("configuration"):
        call.params.configuration.return_immediately = True


@fault.before("send.returns-immediately", on="send_message")
def always_blocks(call: HandlerCall) -> None:
    """Waits for the task to finish despite `returnImmediately`."""
    # Waiting for a task that never ends would give no answer, rather than a wrong one.
    is_endless = first_text(call.params.message).startswith("tck-cancel")
    if call.params.configuration.return_immediately and not is_endless:
        call.params.configuration.return_immediately = False


@reported_in("https://github.com/a2aproject/a2a-js/pull/160")
@fault.before(
    "send.returns-immediately", "turn.input-resumes", "error.fits-cause", on="send_message"
)
def non_blocking_follow_up_fails(call: HandlerCall) -> None:
    """Fails on a non-blocking message to an existing task."""
    if call.task_id and call.params.configuration.return_immediately:
        raise errors.InternalError("The execution made no task")


@fault("send.return-immediately-limited", on=SENDS)
class NonBlockingCutsShort(SeededFault):
    """With `returnImmediately`, fails on a direct reply and ends a stream after its first event."""

    async def after(self, call: HandlerCall, result: Any) -> None:
        if isinstance(result, Message) and call.params.configuration.return_immediately:
            raise errors.InternalError("There is no task to return")

    async def stream(self, call: HandlerCall, events: Events) -> Events:
        async for event in events:
            yield event
            if call.params.configuration.return_immediately:
                return


@reported_in("https://github.com/a2aproject/a2a-java/pull/431")
@fault.after("send.blocking-reply-complete", on="send_message")
async def send_drops_artifacts(call: HandlerCall, result: Any) -> None:
    """Answers a blocking send before the task's artifacts are in it."""
    clear(result, Task, "artifacts")


@fault.after("send.blocks-by-default", "send.returns-task-or-message", on="send_message")
async def failed_task_is_error(call: HandlerCall, result: Any) -> None:
    """Answers with an internal error when the task fails."""
    if state_of(result) == TaskState.TASK_STATE_FAILED:
        raise errors.InternalError("The task failed")


@reported_in("https://github.com/a2aproject/a2a-python/issues/625")
@fault.after("data.same-model", "data.required-present", on=(*SENDS, "get_task"))
async def rejected_state_unmapped(call: HandlerCall, result: Any) -> None:
    """Reports a rejected task's state as unspecified."""
    if state_of(result) == TaskState.TASK_STATE_REJECTED:
        result.status.ClearField("state")


@reported_in("https://github.com/a2aproject/a2a-python/pull/444")
@fault.after("in-task-auth.state", on=(*SENDS, "get_task"))
async def auth_required_state_unmapped(call: HandlerCall, result: Any) -> None:
    """Reports the state of a task that needs authorization as unspecified."""
    if state_of(result) == TaskState.TASK_STATE_AUTH_REQUIRED:
        result.status.ClearField("state")


@fault.after("in-task-auth.uses-task", on=SENDS)
async def auth_required_without_task(call: HandlerCall, result: Any) -> None:
    """Asks for authorization with an error, not in a task."""
    if state_of(result) == TaskState.TASK_STATE_AUTH_REQUIRED:
        raise errors.InvalidRequestError("Authorization is required")


@fault.after("in-task-auth.explained", on=(*SENDS, "get_task"))
async def auth_required_without_message(call: HandlerCall, result: Any) -> None:
    """Asks for authorization with no status message to explain it."""
    if state_of(result) == TaskState.TASK_STATE_AUTH_REQUIRED:
        result.status.ClearField("message")


@fault("in-task-auth.takes-messages", on="send_message")
class AuthRequiredIsFinal(SeededFault):
    """Refuses messages to a task that awaits authorization."""

    def before(self, call: HandlerCall) -> None:
        if call.task_id in self.seen:
            raise errors.UnsupportedOperationError("The task has ended")

    async def after(self, call: HandlerCall, result: Any) -> None:
        if state_of(result) == TaskState.TASK_STATE_AUTH_REQUIRED:
            self.seen.add(result.id)


def _ignore_history_length(options: Any) -> None:
    if options.HasField("history_length") and options.history_length >= 0:
        options.ClearField("history_length")


@fault.before(
    "get.history-capped",
    "send.history-capped",
    "list.history-capped",
    "history.zero-omits",
    section="3.2.4",
    on=(*SENDS, "get_task", "list_tasks"),
)
def ignores_history_length(call: HandlerCall) -> None:
    """Returns the whole history whatever `historyLength` says."""
    _ignore_history_length(call.params.configuration if call.operation in SENDS else call.params)


@reported_in("https://github.com/a2aproject/a2a-java/pull/983")
@fault.before("send.history-capped", on="send_streaming_message")
def stream_ignores_history_length(call: HandlerCall) -> None:
    """Applies `historyLength` to a send, but not to a stream."""
    _ignore_history_length(call.params.configuration)


@reported_in("https://github.com/a2aproject/a2a-rs/pull/158")
@fault.before("send.history-capped", on="send_message")
def non_blocking_ignores_history_length(call: HandlerCall) -> None:
    """Does not apply `historyLength` to a send that returns at once."""
    if call.params.configuration.return_immediately:
        _ignore_history_length(call.params.configuration)


@fault.before("send.history-capped", on="send_streaming_message", profiles="corrected")
def follow_up_stream_ignores_history_length(call: HandlerCall) -> None:
    """Opens the stream of a later turn with the stored task, whatever `historyLength` says."""
    if call.task_id:
        _ignore_history_length(call.params.configuration)


@reported_in("https://github.com/a2aproject/a2a-go/pull/361")
@fault.before("list.history-capped", on="list_tasks")
def list_ignores_history_length(call: HandlerCall) -> None:
    """Does not apply `historyLength` to a list."""
    _ignore_history_length(call.params)


@fault.after("history.most-recent", on="get_task")
async def history_keeps_oldest(call: HandlerCall, result: Any) -> None:
    """Cuts the history down to its oldest messages, not its most recent."""
    if call.params.history_length:
        oldest = (await call.task()).history[: len(result.history)]
        result.ClearField("history")
        result.history.extend(oldest)


@fault.after("history.most-recent", on="get_task")
async def long_history_length_fails(call: HandlerCall, result: Any) -> None:
    """Fails when `historyLength` is more than the history holds."""
    if call.params.history_length > len(result.history):
        raise errors.InternalError("Index out of range")


@reported_in("https://github.com/a2aproject/a2a-dotnet/issues/91")
@fault.after("idempotency.reads", "history.unset-is-default", on="get_task")
async def get_trims_stored_history(call: HandlerCall, result: Any) -> None:
    """Trims the stored history for good when a task is read with `historyLength`."""
    if call.params.HasField("history_length"):
        await call.save(result)


@fault.after("history.unset-is-default", on="send_message")
async def send_trims_stored_history(call: HandlerCall, result: Any) -> None:
    """Trims the stored history for good when a message comes with `historyLength`."""
    if call.params.configuration.HasField("history_length") and isinstance(result, Task):
        await call.save(result)


@fault.after("idempotency.reads", on="list_tasks")
async def list_strips_stored_tasks(call: HandlerCall, result: Any) -> None:
    """Stores tasks as it has listed them, without their artifacts."""
    for task in result.tasks:
        await call.save(task)


@reported_in("https://github.com/a2aproject/a2a-js/issues/136")
@fault.after("task.own-history", on=("send_message", "get_task"))
async def turn_erases_history(call: HandlerCall, result: Any) -> None:
    """Replaces the history with that of the latest turn."""
    for task in within(result, Task):
        turns = [n for n, message in enumerate(task.history) if message.role == Role.ROLE_USER]
        del task.history[: max(turns, default=0)]


@fault.after("message.id-unique", "task.own-history", on="get_task")
async def history_repeats_message(call: HandlerCall, result: Any) -> None:
    """Stores the first message of a task twice."""
    if result.history and not call.params.HasField("history_length"):
        result.history.insert(0, result.history[0])


@fault.after("history.most-recent", on="get_task")
async def history_newest_first(call: HandlerCall, result: Any) -> None:
    """Returns the history backwards."""
    result.history.reverse()


async def _keep_message(call: HandlerCall, error: errors.A2AError) -> None:
    """Add a refused message to the history of its task, if it has one."""
    if call.task_id and not isinstance(error, errors.TaskNotFoundError):
        task = await call.task()
        task.history.append(call.params.message)
        await call.save(task)


@reported_in("https://github.com/a2aproject/a2a-js/issues/684")
@fault.refused("validation.parameters", on="send_message")
async def refused_message_kept(call: HandlerCall, error: errors.A2AError) -> Any:
    """Adds a message to the history before it refuses it."""
    await _keep_message(call, error)
    raise error


@fault.refused("validation.parameters", on="send_streaming_message")
async def refused_stream_message_kept(call: HandlerCall, error: errors.A2AError) -> Any:
    """Adds a streamed message to the history before it refuses it."""
    await _keep_message(call, error)
    raise error


@reported_in("https://github.com/a2aproject/a2a-js/pull/434")
@fault.refused("validation.parameters", on=SENDS)
async def mismatched_message_kept(call: HandlerCall, error: errors.A2AError) -> Any:
    """Adds a message to the history before it finds that its context is the wrong one."""
    if isinstance(error, errors.InvalidParamsError) and call.params.message.context_id:
        await _keep_message(call, error)
    raise error


@reported_in("https://github.com/a2aproject/a2a-python/issues/1206")
@fault("turn.context-inferred", on=SENDS)
class FollowUpUpdatesInNewContext(SeededFault):
    """Keeps a task's context, but makes up another for the updates of a turn that names none."""

    def before(self, call: HandlerCall) -> None:
        if call.task_id and not call.params.message.context_id:
            self.seen.add(call.params.message.message_id)

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.params.message.message_id in self.seen:
            if state_of(result) and result.status.HasField("message"):
                result.status.message.context_id = "another-context"
            if not isinstance(result, Task):
                result.context_id = "another-context"
