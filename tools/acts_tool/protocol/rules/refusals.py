"""The grounds on which an agent must, or may, refuse an operation in the state that it is in."""

from collections.abc import Iterator

from acts_tool.core.wording import code
from acts_tool.protocol.actions import (
    CANCEL,
    CREATE_CONFIG,
    DELETE_CONFIG,
    EXTENDED_CARD,
    GET,
    GET_CONFIG,
    INLINE_CONFIG,
    LIST_CONFIGS,
    SEND,
    SENDS,
    STREAM,
    SUBSCRIBE,
)
from acts_tool.protocol.prose import CAPABILITY_ERRORS
from acts_tool.protocol.rule import RuleContext, rule
from acts_tool.protocol.statements import Certainty, Refusal
from acts_tool.protocol.states import CANCELED, IN_PROGRESS, TERMINAL, WORKING, english

NOT_FOUND = ("TaskNotFoundError",)
INVALID = ("InvalidParamsError",)
UNSUPPORTED = ("UnsupportedOperationError",)
DISCRETIONARY = (
    *(*UNSUPPORTED, *INVALID, "InvalidRequestError", "InternalError"),
    *("ContentTypeNotSupportedError", "InvalidAgentResponseError", "ExtensionSupportRequiredError"),
)
"""An agent may answer these for reasons of its own, unless a behaviour says what it does."""

_CAPABILITY_REQUIREMENTS = {
    "streaming": "capability.streaming-off-refused",
    "pushNotifications": "capability.push-off-refused",
    "extendedAgentCard": "capability.extended-card-off-refused",
}
_UNKNOWN_TASK_REQUIREMENTS = {
    SEND: "task.unknown-id-not-found",
    STREAM: "stream.unknown-task-not-found",
    GET: "get.unknown-task-not-found",
    CANCEL: "cancel.unknown-task-not-found",
    SUBSCRIBE: "subscribe.unknown-task-not-found",
    CREATE_CONFIG: "push.create-unknown-task-not-found",
    GET_CONFIG: "push.get-missing-not-found",
    LIST_CONFIGS: "push.list-unknown-task-not-found",
    DELETE_CONFIG: "push.delete-unknown-task-not-found",
}
_ENDED_TASK_REQUIREMENTS = {
    SEND: "send.terminal-task-refused",
    STREAM: "stream.terminal-task-refused",
    SUBSCRIBE: "subscribe.terminal-task-refused",
    CANCEL: "cancel.ended-task-refused",
}


@rule(requirements=[*_CAPABILITY_REQUIREMENTS.values(), "capability.undeclared-refused"])
def capability_is_on(s: RuleContext) -> Iterator[Refusal]:
    if capability := s.action.capability:
        is_on, errors = s.setting.capabilities.get(capability), (CAPABILITY_ERRORS[capability],)
        if not is_on:
            why = f"the capability {code(capability)} is off"
            certainty: Certainty = "unknown" if is_on is None else "due"
            yield Refusal(_CAPABILITY_REQUIREMENTS[capability], errors, why, certainty)
    if s.action.has(*INLINE_CONFIG) and not s.setting.capabilities.get("pushNotifications"):
        errors = (CAPABILITY_ERRORS["pushNotifications"],)
        yield Refusal("capability.undeclared-refused", errors, "", "unknown", INLINE_CONFIG)


@rule(EXTENDED_CARD, requirements="capability.extended-card-not-configured")
def extended_card_is_configured(s: RuleContext) -> Iterator[Refusal]:
    if s.setting.capabilities.get("extendedAgentCard") is not False:
        errors = ("ExtendedAgentCardNotConfiguredError",)
        why = "an agent that declares an extended card may have set one up or not"
        certainty: Certainty = "unknown" if s.setting.has_skills else "unlikely"
        yield Refusal("capability.extended-card-not-configured", errors, why, certainty)


@rule(requirements="capability.required-extension-refused")
def required_extensions_are_asked_for(s: RuleContext) -> Iterator[Refusal]:
    requirement, errors = (
        "capability.required-extension-refused",
        ("ExtensionSupportRequiredError",),
    )
    required = s.setting.required_extensions
    if required is None:
        yield Refusal(requirement, errors, "", "unknown")
    elif missing := sorted(required.difference(s.action.extensions)):
        why = f"the request does not ask for the required extension {code(missing[0])}"
        # A2A does not say which calls other than a send an extension bears on.
        yield Refusal(requirement, errors, why, "due" if s.action.operation in SENDS else "unknown")


@rule(
    *_UNKNOWN_TASK_REQUIREMENTS,
    requirements=[*_UNKNOWN_TASK_REQUIREMENTS.values(), "error.not-found"],
)
def task_exists(s: RuleContext) -> Iterator[Refusal]:
    action, name = s.action, s.action.task_id
    requirement, path = _UNKNOWN_TASK_REQUIREMENTS[action.operation or ""], action.task_path
    if name is None:
        yield from [] if action.starts_task else [Refusal(None, INVALID + NOT_FOUND, "", "unknown")]
        return
    if s.known:
        if s.setting.has_extensions and not s.state.is_complete:  # a method may have removed it
            yield Refusal(requirement, NOT_FOUND, "", "unknown", path)
        elif s.known.reachable.states & TERMINAL:
            why = "only an agent that has purged the finished task can fail to find it"
            yield Refusal(requirement, NOT_FOUND, why, "unlikely", path, s.known.decided_by)
        return
    match s.setting.absence(name):
        case "foreign":
            why = "the task is another user's"
            yield Refusal("error.not-found", NOT_FOUND, why, "due", path)
        case None:
            yield Refusal(requirement, NOT_FOUND, "", "unknown", path)
        case absence:
            why = "the agent made no task with this id"
            certainty: Certainty = "due" if absence == "certain" else "probable"
            # An agent may find fault with the form of an id that it did not make.
            yield Refusal(requirement, NOT_FOUND, why, certainty, path, tolerated=INVALID)


@rule(
    *_ENDED_TASK_REQUIREMENTS,
    requirements=[*_ENDED_TASK_REQUIREMENTS.values(), "idempotency.cancel"],
)
def task_has_not_ended(s: RuleContext) -> Iterator[Refusal]:
    task, operation, path = s.known, s.action.operation or "", s.action.task_path
    requirement = _ENDED_TASK_REQUIREMENTS[operation]
    errors = ("TaskNotCancelableError",) if operation == CANCEL else UNSUPPORTED
    if task is None:
        if (name := s.action.task_id) and not s.setting.absence(name):
            yield Refusal(requirement, errors, "", "unknown", path)
        return
    reachable, cause = task.reachable, task.decided_by or task.origin
    likely = s.state.likely_states(task, reachable)
    if reachable.has_ended and operation == CANCEL and reachable.states & CANCELED:
        why = f"{cause.name} canceled the task, and a second cancel may succeed or be refused"
        yield Refusal("idempotency.cancel", (*errors, *NOT_FOUND), why, "choice", path, cause)
    elif reachable.has_ended:
        did_it = cause.operation in SENDS or (cause.operation, reachable.states) == (
            CANCEL,
            CANCELED,
        )
        why = f"{cause.name} {'ended the task' if did_it else 'shows that the task has ended'}"
        yield Refusal(requirement, errors, why, "due", path, cause, NOT_FOUND)
    elif not likely:
        yield Refusal(requirement, errors, "", "unknown", path)
    elif likely <= TERMINAL:
        why = f"the task of {cause.name} has had the time to end"
        yield Refusal(requirement, errors, why, "probable", path, cause, NOT_FOUND)
    elif likely & TERMINAL and reachable.is_settled:
        yield Refusal(requirement, errors, "", "unknown", path)
    elif likely & TERMINAL:
        why = f"{cause.name} did not wait for the task, which may or may not have ended by now"
        yield Refusal(requirement, errors, why, "race", path, cause)
    elif reachable.states & TERMINAL:
        why = f"{cause.name} did not wait for the task, which is most likely still at work"
        yield Refusal(requirement, errors, why, "unlikely", path, cause)


@rule(CANCEL, requirements="cancel.ended-task-refused")
def cancel_may_fail(s: RuleContext) -> Iterator[Refusal]:
    is_promised = s.behavior and s.behavior.rests_in == WORKING
    if s.known and not s.known.reachable.has_ended and not is_promised:
        why = "a task that has not ended can usually be canceled"
        errors, path = ("TaskNotCancelableError",), s.action.task_path
        yield Refusal("cancel.ended-task-refused", errors, why, "unlikely", path, s.cause)


@rule(*SENDS, requirements="send.live-task-may-accept")
def task_takes_messages(s: RuleContext) -> Iterator[Refusal]:
    task, path = s.known, s.action.task_path
    if task is None or task.reachable.has_ended:
        return
    likely, cause = s.state.likely_states(task, task.reachable), task.decided_by
    takes_any = task.behavior and task.behavior.after_message
    if likely and likely <= IN_PROGRESS and not takes_any:
        why = f"the task is {english(likely)}, and an agent need not take a message then"
        yield Refusal("send.live-task-may-accept", (), why, "choice", path, cause)
    elif likely & IN_PROGRESS and not likely & TERMINAL and not likely <= IN_PROGRESS and cause:
        why = f"{cause.name} did not wait for the task, which may not be asking for input yet"
        yield Refusal("send.live-task-may-accept", (), why, "race", path, cause)
    elif not takes_any:
        yield Refusal(None, DISCRETIONARY, "", "unknown", path)


@rule(*SENDS, requirements="context.may-accept turn.mismatch-refused")
def context_is_acceptable(s: RuleContext) -> Iterator[Refusal]:
    path = ("message", "contextId")
    given = s.action.text(*path)
    if given is None or (s.known and s.known.context == given):
        return
    is_distinct = given in s.state.contexts or bool(s.setting.absence(given))
    if s.action.starts_task:
        if given not in s.state.contexts:
            why = "an agent may accept a context id of the client's making, or refuse it"
            yield Refusal(
                "context.may-accept", (), why, "choice" if is_distinct else "unknown", path
            )
    elif s.known and is_distinct and _is_another_context(s, given):
        why = f"this is not the context of the task of {s.known.origin.name}"
        yield Refusal("turn.mismatch-refused", (), why, "due", path, s.known.origin)
    else:
        yield Refusal("turn.mismatch-refused", (), "", "unknown", path)


def _is_another_context(s: RuleContext, given: str) -> bool:
    """Tell whether an id surely names another context than that of the task."""
    own, origin = s.task.context, s.task.origin
    if own is None:
        return origin.starts_task and not origin.has("message", "contextId")
    return own in s.state.contexts and own != given


@rule(
    GET_CONFIG,
    DELETE_CONFIG,
    requirements="push.config-persists push.delete-idempotent push.get-missing-not-found",
)
def config_exists(s: RuleContext) -> Iterator[Refusal]:
    name, config, task = s.action.text("id"), s.config, s.known
    if task is None or name is None:
        return
    if config and not config.deleted_by:
        if task.reachable.has_ended and s.action.operation == GET_CONFIG:
            why, cause = "a config need not outlast its task, which has ended", task.decided_by
            yield Refusal("push.config-persists", NOT_FOUND, why, "choice", ("id",), cause)
        return
    if s.setting.capabilities.get("pushNotifications") is False:
        return  # no config can exist, so the agent has none to look for
    if s.action.operation == DELETE_CONFIG:
        why = "deleting a config again has the effect of deleting it once"
        cause = config.deleted_by if config else None
        certainty: Certainty = "unlikely" if config else "unknown"
        yield Refusal("push.delete-idempotent", NOT_FOUND, why, certainty, ("id",), cause)
        return
    requirement, others = "push.get-missing-not-found", s.state.recent
    owner = next((other for other in others if name in other.configs), None)
    has_unnamed = any(each.id is None for each in task.configs.values())
    if config and config.deleted_by:
        why = f"{config.deleted_by.name} deleted the config"
        yield Refusal(requirement, NOT_FOUND, why, "due", ("id",), config.deleted_by)
    elif task.knows_configs and not task.configs:
        why = f"the task of {task.origin.name} has no config"
        yield Refusal(requirement, NOT_FOUND, why, "due", ("id",), task.origin)
    elif task.knows_configs and (owner or s.setting.absence(name)):
        why = "that is another task's config" if owner else "the task has no config with this id"
        is_sure = s.setting.absence(name) == "certain" and not has_unnamed
        yield Refusal(requirement, NOT_FOUND, why, "due" if is_sure else "probable", ("id",))
    else:
        yield Refusal(requirement, NOT_FOUND, "", "unknown", ("id",))
