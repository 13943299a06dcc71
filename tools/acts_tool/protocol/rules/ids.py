"""Which task and which context a reply names."""

from collections.abc import Iterable, Iterator

from acts_tool.core.assertions.tree import Assertion, all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.wording import code
from acts_tool.protocol.actions import (
    CANCEL,
    DELIVERIES,
    EVENTFUL,
    GET,
    SEND,
    SENDS,
    STREAM,
    SUBSCRIBE,
    WITH_TASK,
    Action,
)
from acts_tool.protocol.rule import RuleContext, rule
from acts_tool.protocol.statements import AllowedReply, Prediction
from acts_tool.protocol.trees import (
    UNSET,
    aspect_of,
    equals,
    has,
    on_status,
    on_task,
    one_of,
    task_place,
    wherever,
)

_IN_UPDATES = ("events.status-names-task", "events.artifact-names-task")
_INFERRED = "turn.context-inferred"
_SAME_TASK = {
    SEND: "turn.task-id-continues",
    STREAM: "turn.task-id-continues",
    GET: "get.returns-current-task",
    CANCEL: "cancel.returns-task",
    SUBSCRIBE: "subscribe.any-live-task",
    DELIVERIES: "webhook.payload",
}


def exactly(name: str, others: Iterable[str | None]) -> Assertion:
    """Assert one id and deny the others, since two symbols could else stand for one value."""
    rivals = [other for other in others if other not in (None, name)]
    return all_of(equals(name), negate(one_of(rivals))) if rivals else equals(name)


def own_id(name: str | None, others: Iterable[str | None]) -> Assertion:
    """Assert an id that may not be known, and so at least that it is none of the others."""
    return exactly(name, others) if name else negate(one_of(filter(None, others)))


def task_ids(s: RuleContext) -> list[str | None]:
    """Return the ids of the recent tasks that the client started."""
    return [task.id for task in s.state.recent if task.origin.starts_task]


def context_ids(s: RuleContext) -> list[str | None]:
    """Return the ids of the contexts of the recent tasks."""
    contexts = (task.context for task in s.state.recent)
    return [name for name in contexts if name in s.state.contexts]


def _in_updates(action: Action, key: str, tree: Assertion) -> Iterator[tuple[str, Assertion]]:
    if action.operation in EVENTFUL:
        for requirement, kind in zip(_IN_UPDATES, ("statusUpdate", "artifactUpdate"), strict=True):
            yield requirement, wherever((WILDCARD, kind, key), tree)


def message_place(action: Action) -> tuple[str, ...]:
    """Return the path to the Message with which an agent may answer a send."""
    return ("message",) if action.operation == SEND else (WILDCARD, "message")


@rule(*SENDS, about="id taskId", requirements="idempotency.send task.id-unique")
def new_task_has_a_new_id(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action, earlier = s.action, list(filter(None, task_ids(s)))
    if s.duplicate and s.duplicate.id:
        why = (
            f"{s.duplicate.origin.name} sent the same `messageId`, which an agent may notice or not"
        )
        same = along((*task_place(action), "id"), equals(s.duplicate.id))
        for tree in (same, all_of(along(task_place(action), has("id")), negate(same))):
            yield AllowedReply("idempotency.send", aspect_of(action), tree, why, s.duplicate.origin)
    elif action.starts_task and earlier and not s.duplicate:
        why = "a message with no `taskId` starts a new task, with an id of its own"
        fresh = negate(one_of(earlier))
        trees = [
            on_task(action, ("id",), fresh),
            *dict(_in_updates(action, "taskId", fresh)).values(),
        ]
        cause = next(task.origin for task in s.state.recent if task.id == earlier[-1])
        yield Prediction("task.id-unique", aspect_of(action), all_of(*trees), why, cause)


@rule(*SENDS, about="pattern", requirements="task.id-unique context.may-generate")
def ids_may_have_any_form(s: RuleContext) -> Iterator[AllowedReply]:
    action = s.action
    keys = ("id",) if action.has("message", "contextId") else ("id", "contextId")
    for key in keys if action.starts_task else ():
        why = f"an agent may give its {code(key)} any form"
        tree = along((*task_place(action), key), equals("Qx7"))
        requirement = "task.id-unique" if key == "id" else "context.may-generate"
        yield AllowedReply(requirement, aspect_of(action), tree, why)


@rule(
    *WITH_TASK,
    about="id taskId",
    requirements=[*_SAME_TASK.values(), *_IN_UPDATES, "task.own-history"],
)
def reply_names_its_task(s: RuleContext) -> Iterator[Prediction]:
    action, name, aspect = s.action, s.task.id, aspect_of(s.action)
    if name is None or s.duplicate:
        return
    tree = exactly(name, task_ids(s) if s.is_own else ())
    why, cause = "the reply is about the task that the request names", s.origin
    if not action.starts_task:
        requirement = _SAME_TASK[action.operation or ""]
        yield Prediction(requirement, aspect, on_task(action, ("id",), tree), why, cause)
    for requirement, in_update in _in_updates(action, "taskId", tree):
        yield Prediction(requirement, aspect, in_update, "an update names its own task", cause)
    why = "a task's history holds only its own messages"
    in_history = on_task(action, ("history", WILDCARD, "taskId"), any_of(equals(""), tree))
    yield Prediction("task.own-history", aspect, in_history, why, cause, "implied")


@rule(*SENDS, about="contextId", requirements="context.may-generate")
def new_task_has_a_new_context(s: RuleContext) -> Iterator[Prediction]:
    action, earlier = s.action, context_ids(s)
    if action.starts_task and earlier and not (action.has("message", "contextId") or s.duplicate):
        why = "a message with no `contextId` and no `taskId` gets a new context"
        fresh = negate(one_of(earlier))
        in_message = wherever((*message_place(action), "contextId"), fresh)
        tree = all_of(on_task(action, ("contextId",), fresh), in_message)
        cause = s.state.contexts[earlier[-1] or ""].origin
        yield Prediction("context.may-generate", aspect_of(action), tree, why, cause, "assumed")


@rule(
    *WITH_TASK,
    about="contextId",
    requirements=[
        "context.generated-returned",
        "context.kept-or-refused",
        "turn.context-inferred",
        "task.keeps-context",
        *_IN_UPDATES,
    ],
)
def reply_names_its_context(s: RuleContext) -> Iterator[Prediction]:
    action, name, aspect = s.action, s.task.context, aspect_of(s.action)
    given = action.text("message", "contextId")
    if name is None or s.duplicate:
        return
    is_distinct = name in s.state.contexts or s.setting.absence(name)
    tree, cause = exactly(name, context_ids(s) if is_distinct else ()), s.origin
    if action.starts_task and not given:
        requirement, why = "context.generated-returned", "the reply has one context"
    elif action.starts_task:
        requirement = "context.kept-or-refused"
        why = "an agent that accepts the client's `contextId` keeps it"
    else:
        requirement = "task.keeps-context" if given or action.operation not in SENDS else _INFERRED
        why = "a task stays in its context"
    named = on_task(action, ("contextId",), tree)
    if action.operation in SENDS:
        named = all_of(named, wherever((*message_place(action), "contextId"), tree))
    yield Prediction(requirement, aspect, named, why, cause)
    for requirement, in_update in _in_updates(action, "contextId", tree):
        yield Prediction(
            requirement, aspect, in_update, "an update names its task's context", cause
        )


@rule(*SENDS, about="contextId", requirements="context.kept-or-refused turn.context-inferred")
def kept_context_is_returned(s: RuleContext) -> Iterator[Prediction]:
    action = s.action
    if action.has("message", "contextId") or (s.known and s.known.context):
        requirement = "context.kept-or-refused" if action.has("message", "contextId") else _INFERRED
        tree = wherever(task_place(action), has("contextId"))
        why = "a task that has a context names it"
        yield Prediction(requirement, aspect_of(action), tree, why)


@rule(
    *SENDS,
    about="message payload",
    requirements="message.agent-role message.agent-gives-context message.id-unique",
)
def message_is_the_agents(s: RuleContext) -> Iterator[Prediction]:
    action, aspect, place = s.action, aspect_of(s.action), message_place(s.action)
    if s.behavior and s.behavior.reply == "task" and action.starts_task:
        return
    why = "the agent's message has the role ROLE_AGENT"
    tree = wherever((*place, "role"), equals("ROLE_AGENT"))
    yield Prediction("message.agent-role", aspect, tree, why)
    # The proto's comment demands it, but by section 3.4.1 an agent need not make a context.
    why, tree = "an agent's message names its context", wherever(place, has("contextId"))
    yield Prediction("message.agent-gives-context", aspect, tree, why, strength="implied")
    if sent := action.message_id:
        tree = wherever((*place, "messageId"), negate(equals(sent)))
        yield Prediction("message.id-unique", aspect, tree, "the agent's message has its own id")
    if s.behavior and s.behavior.reply == "message":
        why = "a message has a `taskId` only if a task was made"
        tree = wherever(place, member("taskId", UNSET))
        yield Prediction("message.agent-gives-context", aspect, tree, why, strength="assumed")


@rule(*WITH_TASK, about="role", requirements="message.agent-role")
def status_message_is_the_agents(s: RuleContext) -> Iterator[Prediction]:
    tree = on_status(s.action, ("message", "role"), equals("ROLE_AGENT"))
    why = "a status message is the agent's"
    yield Prediction("message.agent-role", aspect_of(s.action), tree, why, strength="likely")
