"""The grounds on which an agent must, or may, refuse a request."""

import re

from acts_tool.core.expressions import WILDCARD, reach
from acts_tool.core.values import Json, KeyPath, child, descendants, lookup
from acts_tool.core.wording import code
from acts_tool.protocol import actions as op
from acts_tool.protocol import states
from acts_tool.protocol.actions import Action
from acts_tool.protocol.operations import DRAFT_VERSION, FIRST_VERSION
from acts_tool.protocol.prose import CAPABILITY_ERRORS, LARGEST_PAGE_SIZE, OTHER_ERROR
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
_COMMON_MEDIA = re.compile(
    r"(image|audio|video)/\w+|text/(html|csv|markdown)|application/(json|pdf|xml|zip|octet-stream)"
)
_PRIVATE_HOST = re.compile(
    r"(?i)\w+://(localhost|\[::1\]|(127|10)\.\d|(169\.254|192\.168|172\.(1[6-9]|2\d|3[01]))\.\d)"
)
_PLAIN_FIELDS = {
    *("id", "taskId", "contextId", "message", "role", "parts", "text", "configuration"),
    *("returnImmediately", "pageSize", "includeArtifacts", "historyLength"),
}
_GENERATIONS = ("generation", "ifGenerationMatch", "currentGeneration", "lastSeenGeneration")


def needs_capability(ctx: RuleContext, name: str, basis: str, path: RequestPart) -> Statements:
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
    owners, absence = [t for t in ctx.state.recent if name in t.configs], ctx.setting.absence(name)
    if ctx.action.operation == op.DELETE_CONFIG:
        basis, certainty = "push.delete-idempotent", "unlikely" if config else "unknown"
        why = "deleting a config again has the effect of deleting it once"
    elif cause:
        certainty, why = "due", f"{cause.name} deleted the config"
    elif task.knows_all_changes and not task.configs:
        certainty, why, cause = "due", f"the task of {task.origin.name} has no config", task.origin
    elif task.knows_all_changes and (owners or absence):
        why = "that is another task's config" if owners else "the task has no config with this id"
        is_sure = absence == "certain" and all(each.id for each in task.configs.values())
        certainty = "due" if is_sure else "probable"
    yield Refusal(basis, NOT_FOUND, why, certainty, ("id",), cause)


@cites("send.unsupported-media-refused")
@rule(*op.SENDS)
def content_is_acceptable(ctx: RuleContext) -> Statements:
    action, path, errors = ctx.action, ("message", "parts"), ("ContentTypeNotSupportedError",)
    parts, basis = lookup(action.params, path), "send.unsupported-media-refused"
    is_plain = isinstance(parts, list) and all(
        isinstance(child(part, "text"), str) and part.get("mediaType", "text/plain") == "text/plain"
        for part in parts
    )
    kinds = [] if is_plain else reach(parts, (WILDCARD, "mediaType"))
    common = [kind for kind in kinds if isinstance(kind, str) and _COMMON_MEDIA.fullmatch(kind)]
    if common and not ctx.setting.has_skills:
        why = f"each agent chooses whether it takes {code(common[0])}"
        yield Refusal(basis, errors, why, "choice", path)
    elif not is_plain or action.has("configuration", "acceptedOutputModes"):
        yield Refusal(basis, errors + INVALID + UNSUPPORTED, "", "unknown", path)
    is_unscripted = action.starts_task and (ctx.behavior is None or ctx.behavior.may_refuse)
    is_odd = action.text("message", "role") != "ROLE_USER" or action.has("message", "extensions")
    if is_unscripted or is_odd or ctx.duplicate or common:
        yield Refusal(None, DISCRETIONARY, "", "unknown")
    if action.has("message", "referenceTaskIds"):
        yield Refusal(None, NOT_FOUND, "", "unknown")


@cites("list.page-size-min", "list.page-size-max", "list.page-token-valid")
@rule(op.LIST)
def page_is_valid(ctx: RuleContext) -> Statements:
    size = ctx.action.number("pageSize")
    # The proto sets both bounds, 3.3.2 has every parameter validated, and 6.5 refuses 150.
    # Only zero is in doubt: protobuf makes it easy to take for no size at all.
    if size is not None and size < 1:
        why = "`pageSize` is at least 1"
        certainty: Certainty = "due" if size < 0 else "probable"
        yield Refusal("list.page-size-min", INVALID, why, certainty, ("pageSize",))
    elif size is not None and size > LARGEST_PAGE_SIZE:
        why = f"`pageSize` is at most {LARGEST_PAGE_SIZE}"
        yield Refusal("list.page-size-max", INVALID, why, "due", ("pageSize",))
    if token := ctx.action.text("pageToken"):
        why = "no page gave this token"
        certainty = "probable" if ctx.setting.absence(token) else "unknown"
        yield Refusal("list.page-token-valid", INVALID, why, certainty, ("pageToken",))


@cites("validation.parameters")
@rule(*op.SENDS)
def message_has_parts(ctx: RuleContext) -> Statements:
    if lookup(ctx.action.params, ("message", "parts")) == []:
        why = "a message has at least one part"
        yield Refusal("validation.parameters", INVALID, why, "due", ("message", "parts"))


@cites("validation.required-fields")
@rule(*op.SENDS)
def required_fields_may_be_missed(ctx: RuleContext) -> Statements:
    """Allow the refusal of a required field that is at its default, and so unset."""
    action, path = ctx.action, ("message", "messageId")
    lacks_id = not action.has(*path) if action.raw else lookup(action.params, path) == ""
    if lacks_id or action.text("message", "role") == "ROLE_UNSPECIFIED":
        yield Refusal("validation.required-fields", INVALID, "", "unknown", ("message",))


@rule(*op.SENDS, versions=(DRAFT_VERSION,))
def later_fields_may_be_refused(ctx: RuleContext) -> Statements:
    """Allow any discretionary refusal of a message that holds fields of 1.1 but asks for 1.0."""
    if ctx.action.version != DRAFT_VERSION and not ctx.action.is_valid_at(FIRST_VERSION):
        yield Refusal(None, (*DISCRETIONARY, "TaskGenerationMismatchError"), "", "unknown")


@rule()
def extension_may_refuse(ctx: RuleContext) -> Statements:
    if ctx.setting.has_extensions:
        yield Refusal(None, (*DISCRETIONARY, OTHER_ERROR.name), "", "unknown")


@rule()
def values_are_plain(ctx: RuleContext) -> Statements:
    """Allow the refusal of any unusual value, even one of the right type."""
    action = ctx.action
    plain = (_is_plain(action, path, value) for path, value in descendants(action.params) if path)
    if action.raw or not (action.has_valid_params and all(plain)):
        yield Refusal(None, (*INVALID, "InvalidRequestError"), "", "unknown")


def _is_plain(action: Action, path: KeyPath, value: Json) -> bool:
    if path[-1] in _GENERATIONS:
        return (action.number(*path) or 0) >= 0
    is_ordinary = abs(value) < 10_000 if type(value) is int else value not in (None, "")
    return is_ordinary and (path[-1] in _PLAIN_FIELDS or type(path[-1]) is int)


@cites("validation.parameters")
@rule(*op.SENDS, op.GET, op.LIST)
def history_length_is_valid(ctx: RuleContext) -> Statements:
    for path in map(ctx.action.limit_path, ("history", "timeline")):
        if (ctx.action.number(*path) or 0) < 0:
            why = f"a negative `{path[-1]}` has no meaning"
            yield Refusal("validation.parameters", INVALID, why, "probable", path)


@cites("events.may-serve-many")
@rule(op.SUBSCRIBE, op.STREAM)
def streams_may_be_limited(ctx: RuleContext) -> Statements:
    if ctx.action.streams > 1:
        why = "an agent need not serve several streams of one task"
        yield Refusal("events.may-serve-many", (), why, "choice")


@cites("webhook.private-urls-refused")
@rule(op.CREATE_CONFIG, *op.SENDS)
def webhook_is_acceptable(ctx: RuleContext) -> Statements:
    path = (*op.INLINE_CONFIG, "url") if ctx.action.operation in op.SENDS else ("url",)
    if url := ctx.action.text(*path):
        why = "an agent should refuse a webhook at a private address, but need not"
        certainty: Certainty = "choice" if _PRIVATE_HOST.match(url) else "unknown"
        errors = () if certainty == "choice" or ctx.task.reachable.states & TERMINAL else INVALID
        yield Refusal("webhook.private-urls-refused", errors, why, certainty, path)
