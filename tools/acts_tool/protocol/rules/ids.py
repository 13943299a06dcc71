"""Which task and which context a reply names."""

from collections.abc import Iterable

from acts_tool.core.assertions.tree import Assertion, all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.protocol import actions as op
from acts_tool.protocol.rule import RuleContext, Statements, cites, rule
from acts_tool.protocol.trees import UNSET, equals, has, one_of, wherever

_IN_UPDATES = {
    "events.status-names-task": "statusUpdate",
    "events.artifact-names-task": "artifactUpdate",
}
_SAME_TASK = {
    **dict.fromkeys(op.SENDS, "turn.task-id-continues"),
    op.GET: "get.returns-current-task",
    op.CANCEL: "cancel.returns-task",
    op.SUBSCRIBE: "subscribe.any-live-task",
    op.DELIVERIES: "webhook.payload",
}


def exactly(name: str | None, others: Iterable[str | None]) -> Assertion:
    """Assert an id, if it is known, and deny the others: two symbols could else be one value."""
    rivals = [other for other in others if other not in (None, name)]
    if name is None:
        return negate(one_of(rivals))
    return all_of(equals(name), negate(one_of(rivals))) if rivals else equals(name)


def names_the_task(ctx: RuleContext) -> Assertion:
    """Assert that an id is that of the task which the reply is about."""
    return exactly(ctx.task.id, ctx.task_ids if ctx.is_own else ())


def _on_updates(ctx: RuleContext, key: str, tree: Assertion) -> dict[str, Assertion]:
    """Assert something of a field of each kind of update, by the requirement for that kind."""
    kinds = _IN_UPDATES if ctx.aspect == "events" else {}
    return {basis: wherever((WILDCARD, kind, key), tree) for basis, kind in kinds.items()}


def _on_context(ctx: RuleContext, tree: Assertion) -> Assertion:
    """Assert something of the `contextId` of each Task, and of the Message that answers a send."""
    in_task = ctx.on_task(("contextId",), tree)
    if ctx.action.operation not in op.SENDS:
        return in_task
    return all_of(in_task, wherever((*ctx.action.message_place, "contextId"), tree))


@cites("idempotency.send", "task.id-unique")
@rule(*op.SENDS, about="id taskId")
def new_task_has_a_new_id(ctx: RuleContext) -> Statements:
    place, duplicate = ctx.action.task_place, ctx.duplicate
    if duplicate and duplicate.id:
        why = f"{duplicate.origin.name} sent the same `messageId`, which an agent may notice or not"
        same = along((*place, "id"), equals(duplicate.id))
        for tree in (same, all_of(has(*place, "id"), negate(same))):
            yield ctx.may("idempotency.send", tree, why, duplicate.origin)
    elif ctx.action.starts_task and not duplicate and (earlier := ctx.task_ids):
        why = "a message with no `taskId` starts a new task, with an id of its own"
        fresh = negate(one_of(earlier))
        tree = all_of(ctx.on_task(("id",), fresh), *_on_updates(ctx, "taskId", fresh).values())
        cause = next(task.origin for task in ctx.state.recent if task.id == earlier[-1])
        yield ctx.must("task.id-unique", tree, why, cause)


@cites("task.id-unique", "context.may-generate")
@rule(*op.SENDS, about="pattern")
def ids_may_have_any_form(ctx: RuleContext) -> Statements:
    for key, basis in (("id", "task.id-unique"), ("contextId", "context.may-generate")):
        if ctx.action.starts_task and (key == "id" or not ctx.action.has("message", key)):
            tree = along((*ctx.action.task_place, key), equals("Qx7"))
            yield ctx.may(basis, tree, f"an agent may give its `{key}` any form")


@cites(*_SAME_TASK.values(), *_IN_UPDATES, "task.own-history")
@rule(*op.WITH_TASK, about="id taskId")
def reply_names_its_task(ctx: RuleContext) -> Statements:
    if ctx.task.id is None or ctx.duplicate:
        return
    tree, basis = names_the_task(ctx), _SAME_TASK[ctx.action.operation or ""]
    if not ctx.action.starts_task:
        why = "the reply is about the task that the request names"
        yield ctx.must(basis, ctx.on_task(("id",), tree), why, ctx.origin)
    for basis, in_update in _on_updates(ctx, "taskId", tree).items():
        yield ctx.must(basis, in_update, "an update names its own task", ctx.origin)
    why = "a task's history holds only its own messages"
    in_history = ctx.on_task(("history", WILDCARD, "taskId"), any_of(equals(""), tree))
    yield ctx.implied("task.own-history", in_history, why, ctx.origin)


@cites("context.may-generate")
@rule(*op.SENDS, about="contextId")
def new_task_has_a_new_context(ctx: RuleContext) -> Statements:
    action, earlier = ctx.action, ctx.context_ids
    if action.starts_task and earlier and not (action.has("message", "contextId") or ctx.duplicate):
        why = "a message with no `contextId` and no `taskId` gets a new context"
        tree = _on_context(ctx, negate(one_of(earlier)))
        yield ctx.assumed("context.may-generate", tree, why, ctx.state.contexts[earlier[-1]].origin)


@cites("context.generated-returned", "context.kept-or-refused", "turn.context-inferred")
@cites("task.keeps-context", *_IN_UPDATES)
@rule(*op.WITH_TASK, about="contextId")
def reply_names_its_context(ctx: RuleContext) -> Statements:
    action, name, given = ctx.action, ctx.task.context, ctx.action.text("message", "contextId")
    if name is None or ctx.duplicate:
        return
    is_distinct = name in ctx.state.contexts or ctx.setting.absence(name)
    tree = exactly(name, ctx.context_ids if is_distinct else ())
    if action.starts_task and not given:
        basis, why = "context.generated-returned", "the reply has one context"
    elif action.starts_task:
        basis = "context.kept-or-refused"
        why = "an agent that accepts the client's `contextId` keeps it"
    else:
        is_inferred = action.operation in op.SENDS and not given
        basis = "turn.context-inferred" if is_inferred else "task.keeps-context"
        why = "a task stays in its context"
    yield ctx.must(basis, _on_context(ctx, tree), why, ctx.origin)
    for basis, in_update in _on_updates(ctx, "contextId", tree).items():
        yield ctx.must(basis, in_update, "an update names its task's context", ctx.origin)


@cites("context.kept-or-refused", "turn.context-inferred")
@rule(*op.SENDS, about="contextId")
def kept_context_is_returned(ctx: RuleContext) -> Statements:
    is_given = ctx.action.has("message", "contextId")
    if is_given or (ctx.known and ctx.known.context):
        basis = "context.kept-or-refused" if is_given else "turn.context-inferred"
        yield ctx.must(basis, ctx.each_task(has("contextId")), "a task that has a context names it")


@cites("message.agent-role", "message.agent-gives-context", "message.id-unique")
@rule(*op.SENDS, about="message payload")
def message_is_the_agents(ctx: RuleContext) -> Statements:
    place, reply = ctx.action.message_place, ctx.behavior and ctx.behavior.reply
    if reply == "task" and ctx.action.starts_task:
        return
    why = "the agent's message has the role ROLE_AGENT"
    yield ctx.must("message.agent-role", wherever((*place, "role"), equals("ROLE_AGENT")), why)
    # The proto's comment demands it, but by section 3.4.1 an agent need not make a context.
    why = "an agent's message names its context"
    yield ctx.implied("message.agent-gives-context", wherever(place, has("contextId")), why)
    if sent := ctx.action.message_id:
        tree = wherever((*place, "messageId"), negate(equals(sent)))
        yield ctx.must("message.id-unique", tree, "the agent's message has its own id")
    if reply == "message":
        why = "a message has a `taskId` only if a task was made"
        tree = wherever(place, member("taskId", UNSET))
        yield ctx.assumed("message.agent-gives-context", tree, why)


@cites("message.agent-role")
@rule(*op.WITH_TASK, about="role")
def status_message_is_the_agents(ctx: RuleContext) -> Statements:
    tree = ctx.on_status(("message", "role"), equals("ROLE_AGENT"))
    yield ctx.likely("message.agent-role", tree, "a status message is the agent's")
