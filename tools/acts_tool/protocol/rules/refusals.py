"""The grounds on which an agent must, or may, refuse an operation in the state that it is in."""

from acts_tool.core.values import KeyPath
from acts_tool.core.wording import code
from acts_tool.protocol import actions as op
from acts_tool.protocol import states
from acts_tool.protocol.prose import CAPABILITY_ERRORS
from acts_tool.protocol.rule import RuleContext, Statements, cites, rule
from acts_tool.protocol.statements import Certainty, Refusal, RequestPart
from acts_tool.protocol.states import CANCELED, IN_PROGRESS, TERMINAL, WORKING

NOT_FOUND = ("TaskNotFoundError",)
INVALID = ("InvalidParamsError",)
UNSUPPORTED = ("UnsupportedOperationError",)
DISCRETIONARY = (
    *(*UNSUPPORTED, *INVALID, "InvalidRequestError", "InternalError"),
    *("ContentTypeNotSupportedError", "InvalidAgentResponseError", "ExtensionSupportRequiredError"),
)
"""An agent may answer these for reasons of its own, unless a behaviour says what it does."""

_CAPABILITY_OFF = {
    "streaming": "capability.streaming-off-refused",
    "pushNotifications": "capability.push-off-refused",
    "extendedAgentCard": "capability.extended-card-off-refused",
}
_UNKNOWN_TASK = {
    op.SEND: "task.unknown-id-not-found",
    op.STREAM: "stream.unknown-task-not-found",
    op.GET: "get.unknown-task-not-found",
    op.CANCEL: "cancel.unknown-task-not-found",
    op.SUBSCRIBE: "subscribe.unknown-task-not-found",
    op.CREATE_CONFIG: "push.create-unknown-task-not-found",
    op.GET_CONFIG: "push.get-missing-not-found",
    op.LIST_CONFIGS: "push.list-unknown-task-not-found",
    op.DELETE_CONFIG: "push.delete-unknown-task-not-found",
}
_ENDED_TASK = {
    op.SEND: "send.terminal-task-refused",
    op.STREAM: "stream.terminal-task-refused",
    op.SUBSCRIBE: "subscribe.terminal-task-refused",
    op.CANCEL: "cancel.ended-task-refused",
}


def needs_capability(
    ctx: RuleContext, name: str, basis: str, path: KeyPath | RequestPart
) -> Statements:
    """Give the ground for refusing a request that needs a capability, unless that is on."""
    if not (is_on := ctx.setting.capabilities.get(name)):
        why, errors = f"the capability `{name}` is off", (CAPABILITY_ERRORS[name],)
        yield Refusal(basis, errors, why, "unknown" if is_on is None else "due", path)


@cites(*_CAPABILITY_OFF.values(), "capability.undeclared-refused")
@rule()
def capability_is_on(ctx: RuleContext) -> Statements:
    if name := ctx.action.capability:
        yield from needs_capability(ctx, name, _CAPABILITY_OFF[name], "operation")
    if ctx.action.has(*op.INLINE_CONFIG) and not ctx.setting.capabilities.get("pushNotifications"):
        errors = (CAPABILITY_ERRORS["pushNotifications"],)
        yield Refusal("capability.undeclared-refused", errors, "", "unknown", op.INLINE_CONFIG)


@cites("capability.extended-card-not-configured")
@rule(op.EXTENDED_CARD)
def extended_card_is_configured(ctx: RuleContext) -> Statements:
    if ctx.setting.capabilities.get("extendedAgentCard") is not False:
        errors = ("ExtendedAgentCardNotConfiguredError",)
        why = "an agent that declares an extended card may have set one up or not"
        certainty: Certainty = "unknown" if ctx.setting.has_skills else "unlikely"
        yield Refusal("capability.extended-card-not-configured", errors, why, certainty)


@cites("capability.required-extension-refused")
@rule()
def required_extensions_are_asked_for(ctx: RuleContext) -> Statements:
    basis, errors = "capability.required-extension-refused", ("ExtensionSupportRequiredError",)
    if ctx.setting.required_extensions is None:
        yield Refusal(basis, errors, "", "unknown")
    elif missing := ctx.setting.required_extensions.difference(ctx.action.extensions):
        why = f"the request does not ask for the required extension {code(min(missing))}"
        # A2A does not say which calls other than a send an extension bears on.
        yield Refusal(basis, errors, why, "due" if ctx.action.operation in op.SENDS else "unknown")


@cites(*_UNKNOWN_TASK.values(), "error.not-found")
@rule(*_UNKNOWN_TASK)
def task_exists(ctx: RuleContext) -> Statements:
    action, path = ctx.action, ctx.action.task_path
    basis = _UNKNOWN_TASK[action.operation or ""]
    if action.task_id is None:
        if not action.starts_task:
            yield Refusal(None, INVALID + NOT_FOUND, "", "unknown")
    elif ctx.known:
        if ctx.setting.has_extensions and not ctx.state.is_complete:  # a method may have removed it
            yield Refusal(basis, NOT_FOUND, "", "unknown", path)
        elif ctx.known.reachable.states & TERMINAL:
            why = "only an agent that has purged the finished task can fail to find it"
            yield Refusal(basis, NOT_FOUND, why, "unlikely", path, ctx.known.decided_by)
    elif ctx.absence is None:
        yield Refusal(basis, NOT_FOUND, "", "unknown", path)
    elif ctx.absence == "foreign":
        yield Refusal("error.not-found", NOT_FOUND, "the task is another user's", "due", path)
    else:
        why = "the agent made no task with this id"
        certainty: Certainty = "due" if ctx.absence == "certain" else "probable"
        # An agent may find fault with the form of an id that it did not make.
        yield Refusal(basis, NOT_FOUND, why, certainty, path, tolerated=INVALID)


@cites(*_ENDED_TASK.values(), "idempotency.cancel")
@rule(*_ENDED_TASK)
def task_has_not_ended(ctx: RuleContext) -> Statements:
    task, path, is_cancel = ctx.known, ctx.action.task_path, ctx.action.operation == op.CANCEL
    basis = _ENDED_TASK[ctx.action.operation or ""]
    errors = ("TaskNotCancelableError",) if is_cancel else UNSUPPORTED
    if task is None:
        if ctx.action.task_id and not ctx.absence:
            yield Refusal(basis, errors, "", "unknown", path)
        return
    reachable, cause = task.reachable, task.decided_by or task.origin
    likely = ctx.state.likely_states(task, reachable)
    if reachable.has_ended and is_cancel and reachable.states & CANCELED:
        why = f"{cause.name} canceled the task, and a second cancel may succeed or be refused"
        yield Refusal("idempotency.cancel", errors + NOT_FOUND, why, "choice", path, cause)
    elif reachable.has_ended:
        canceled_it = cause.operation == op.CANCEL and reachable.states == CANCELED
        ended_it = canceled_it or cause.operation in op.SENDS
        why = f"{cause.name} {'ended the task' if ended_it else 'shows that the task has ended'}"
        yield Refusal(basis, errors, why, "due", path, cause, NOT_FOUND)
    elif not likely or (likely & TERMINAL and reachable.is_settled):
        yield Refusal(basis, errors, "", "unknown", path)
    elif likely <= TERMINAL:
        why = f"the task of {cause.name} has had the time to end"
        yield Refusal(basis, errors, why, "probable", path, cause, NOT_FOUND)
    elif likely & TERMINAL:
        why = f"{cause.name} did not wait for the task, which may or may not have ended by now"
        yield Refusal(basis, errors, why, "race", path, cause)
    elif reachable.states & TERMINAL:
        why = f"{cause.name} did not wait for the task, which is most likely still at work"
        yield Refusal(basis, errors, why, "unlikely", path, cause)


@cites("cancel.ended-task-refused")
@rule(op.CANCEL)
def cancel_may_fail(ctx: RuleContext) -> Statements:
    is_promised = ctx.behavior and ctx.behavior.rests_in == WORKING
    if ctx.known and not ctx.known.reachable.has_ended and not is_promised:
        why = "a task that has not ended can usually be canceled"
        errors, path = ("TaskNotCancelableError",), ctx.action.task_path
        yield Refusal("cancel.ended-task-refused", errors, why, "unlikely", path, ctx.cause)


@cites("send.live-task-may-accept")
@rule(*op.SENDS)
def task_takes_messages(ctx: RuleContext) -> Statements:
    task, path = ctx.known, ctx.action.task_path
    if task is None or task.reachable.has_ended:
        return
    likely, cause = ctx.state.likely_states(task, task.reachable), task.decided_by
    takes_any = task.behavior and task.behavior.after_message
    if likely and likely <= IN_PROGRESS and not takes_any:
        why = f"the task is {states.english(likely)}, and an agent need not take a message then"
        yield Refusal("send.live-task-may-accept", (), why, "choice", path, cause)
    elif likely & IN_PROGRESS and not likely & TERMINAL and not likely <= IN_PROGRESS and cause:
        why = f"{cause.name} did not wait for the task, which may not be asking for input yet"
        yield Refusal("send.live-task-may-accept", (), why, "race", path, cause)
    elif not takes_any:
        yield Refusal(None, DISCRETIONARY, "", "unknown", path)


@cites("context.may-accept", "turn.mismatch-refused")
@rule(*op.SENDS)
def context_is_acceptable(ctx: RuleContext) -> Statements:
    path, contexts, task = ("message", "contextId"), ctx.state.contexts, ctx.known
    given = ctx.action.text(*path)
    if given is None or (task and task.context == given):
        return
    is_distinct = given in contexts or bool(ctx.setting.absence(given))
    if ctx.action.starts_task:
        if given not in contexts:
            why = "an agent may accept a context id of the client's making, or refuse it"
            certainty: Certainty = "choice" if is_distinct else "unknown"
            yield Refusal("context.may-accept", (), why, certainty, path)
    elif task and is_distinct and (task.context in contexts or task.has_generated_context):
        why = f"this is not the context of the task of {task.origin.name}"
        yield Refusal("turn.mismatch-refused", (), why, "due", path, task.origin)
    else:
        yield Refusal("turn.mismatch-refused", (), "", "unknown", path)


@cites("push.config-persists", "push.delete-idempotent", "push.get-missing-not-found")
@rule(op.GET_CONFIG, op.DELETE_CONFIG)
def config_exists(ctx: RuleContext) -> Statements:
    name, config, task = ctx.action.text("id"), ctx.config, ctx.known
    if task is None or name is None:
        return
    if config and not config.deleted_by:
        if task.reachable.has_ended and ctx.action.operation == op.GET_CONFIG:
            why, cause = "a config need not outlast its task, which has ended", task.decided_by
            yield Refusal("push.config-persists", NOT_FOUND, why, "choice", ("id",), cause)
        return
    if ctx.setting.capabilities.get("pushNotifications") is False:
        return  # no config can exist, so the agent has none to look for
    basis, why, cause = "push.get-missing-not-found", "", config and config.deleted_by
    certainty: Certainty = "unknown"
    is_anothers = any(name in other.configs for other in ctx.state.recent)
    if ctx.action.operation == op.DELETE_CONFIG:
        basis, certainty = "push.delete-idempotent", "unlikely" if config else "unknown"
        why = "deleting a config again has the effect of deleting it once"
    elif cause:
        certainty, why = "due", f"{cause.name} deleted the config"
    elif task.knows_all_changes and not task.configs:
        certainty, why, cause = "due", f"the task of {task.origin.name} has no config", task.origin
    elif task.knows_all_changes and (is_anothers or ctx.setting.absence(name)):
        why = (
            "that is another task's config"
            if is_anothers
            else "the task has no config with this id"
        )
        is_sure = ctx.setting.absence(name) == "certain" and all(
            c.id for c in task.configs.values()
        )
        certainty = "due" if is_sure else "probable"
    yield Refusal(basis, NOT_FOUND, why, certainty, ("id",), cause)
