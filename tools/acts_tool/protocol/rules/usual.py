"""What ordinary agents do, to tell what a test would notice. No reply or test is held to this.

Some of these rules spell out requirements that the types already enforce. The others say what a
reply usually holds, where A2A only says what it may hold.
"""

from acts_tool.core.assertions.tree import ANYTHING, Assertion, all_of, along, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import child
from acts_tool.protocol import actions as op
from acts_tool.protocol import prose, states, trees
from acts_tool.protocol.actions import Action
from acts_tool.protocol.agent_state import MOST_FOLLOWED, Task
from acts_tool.protocol.rule import RuleContext, Statements, cites, rule
from acts_tool.protocol.rules import lists
from acts_tool.protocol.rules.access import demands_credentials, lacks_rights
from acts_tool.protocol.rules.envelopes import VALIDATION_ERRORS, is_jsonrpc
from acts_tool.protocol.rules.ids import exactly
from acts_tool.protocol.rules.streams import CLOSING, closing
from acts_tool.protocol.rules.tasks import CONTENTS, PARTS
from acts_tool.protocol.statements import Prediction, Refusal
from acts_tool.protocol.states import AUTH_REQUIRED, INPUT_REQUIRED, TERMINAL
from acts_tool.protocol.trees import at_least, at_most, equals, has, lacks, one_of, wherever

_ROUTES = {
    **dict.fromkeys(op.SENDS, "rest.message-routes"),
    **dict.fromkeys((op.GET, op.LIST, op.CANCEL, op.SUBSCRIBE), "rest.task-routes"),
    **dict.fromkeys(op.CONFIGS, "rest.push-routes"),
    op.EXTENDED_CARD: "rest.extended-card-route",
}
_HAS_IDS = (has("id"), has("contextId"))
_SERVED = {
    op.STREAM: "stream.opens",
    op.SUBSCRIBE: "subscribe.any-live-task",
    op.CARD: "card.available",
    op.EXTENDED_CARD: "extended-card.returns-card",
}


def _history(task: Task, action: Action) -> Assertion:
    """Assert that a task's history has the client's messages, and an answer to each."""
    usual = 2 * max(len(task.sends) + (action.operation in op.SENDS), 1)
    limit = action.number(*action.limit_path("history"))
    count = usual if limit is None else min(usual, limit)
    return member("history", at_least(count)) if count > 0 else all_of()


@rule(*op.SENDS, op.GET)
def task_has_its_ids_and_history(ctx: RuleContext) -> Statements:
    yield ctx.likely(None, ctx.each_task(all_of(_history(ctx.task, ctx.action), *_HAS_IDS)), "")
    if ctx.action.operation in op.SENDS:
        yield ctx.likely(None, wherever(ctx.action.message_place, has("contextId")), "")


@rule(op.LIST)
def list_holds_the_known_tasks(ctx: RuleContext) -> Statements:
    action, before, wanted = ctx.action, ctx.page_before, lists.wanted_states(ctx.action)
    if len(ctx.state.tasks) > MOST_FOLLOWED or (action.has("pageToken") and not before):
        return
    made = _of_context_and_time(ctx)
    listed = [t for t in made if (t.reachable.rests_in or t.reachable.states) <= wanted]
    size, start = action.page_size, sum(before.sizes) if before else 0
    trees = [member("totalSize", Assertion("gte", len(listed)))]
    trees += [member("pageSize", equals(size))] if not action.has("pageSize") else []
    trees += [lists.HAS_NEXT_PAGE] if listed[start + size :] else []
    for place, task in enumerate(listed[start : start + size]):
        trees.append(along(("tasks", place), _as_listed(ctx, task)))
    for page in ctx.state.pages.values() if not before else ():
        if len(page.sizes) == 1 and page.listed_by.params == action.params:
            trees += [along(("tasks", WILDCARD, "id"), equals(each)) for each in page.ids]
    if ctx.setting.starts_empty:
        count = sum(bool(task.reachable.states & wanted) for task in made)
        trees += [member("tasks", at_most(max(count - start, 0)))]
        trees += [member("totalSize", Assertion("lte", count))]
        trees += [lists.IS_LAST_PAGE] if count <= start + size else []
    yield ctx.likely(None, all_of(*trees), "")


def _of_context_and_time(ctx: RuleContext) -> list[Task]:
    """Return the known tasks that pass a list's filters by context and time, the latest first."""
    name, since = ctx.action.text("contextId"), ctx.action.text("statusTimestampAfter")
    made = [task for task in ctx.state.tasks.values() if not task.is_only_a_message]
    made.sort(key=lambda task: -task.last_change.index)
    if name and (name in ctx.state.contexts or ctx.setting.absence(name)):
        made = [task for task in made if task.context == name]
    end = next((i + 1 for i, task in enumerate(made) if since in task.timestamps), None)
    return [] if lists.asks_for_the_future(ctx.action) else made[:end]


def _as_listed(ctx: RuleContext, task: Task) -> Assertion:
    name = member("id", exactly(task.id, ctx.task_ids))
    context = member("contextId", exactly(task.context, ctx.context_ids))
    state, history = states.task_in(task.reachable.states), _history(task, ctx.action)
    is_done = task.behavior and task.behavior.artifacts and task.reachable.has_ended
    shown = [has("artifacts", 0)] if is_done and ctx.action.params.get("includeArtifacts") else []
    return all_of(*_HAS_IDS, name, context, state, history, *shown)


@rule(*op.SENDS)
def send_takes_its_time(ctx: RuleContext) -> Statements:
    if ctx.action.blocks and ctx.behavior and ctx.behavior.work_ms is None:
        yield Prediction(None, "duration_ms", Assertion("gt", 1000), "", strength="likely")


@rule(*op.SENDS)
def repeated_message_gets_the_old_task(ctx: RuleContext) -> Statements:
    if ctx.duplicate and ctx.duplicate.origin.index < 0:  # from an earlier run
        yield ctx.likely(None, ctx.tasks_in(ctx.duplicate.reachable.states), "")


@cites(*_SERVED.values(), *_ROUTES.values(), "push.config-persists", "push.delete-idempotent")
@cites("turn.input-resumes", *CLOSING, "version.patch-ignored", "data.unknown-fields-ignored")
@cites("in-task-auth.takes-messages")
@rule()
def valid_request_is_served(ctx: RuleContext) -> Statements:
    action, config, before = ctx.action, ctx.config, ctx.task.reachable.states
    operation, is_follow_up = action.operation or "", ctx.known and action.operation in op.SENDS
    ends = action.reads_to_end and ctx.reachable.rests_in and ctx.reachable.rests_in <= TERMINAL
    has_unknown_fields = action.has_valid_params and not action.is_valid_at(ctx.setting.version)
    served = {
        _SERVED.get(operation): True,
        _ROUTES.get(operation): action.raw and action.bindings == ("rest",),
        "push.config-persists": operation == op.GET_CONFIG and config and not config.deleted_by,
        "push.delete-idempotent": operation == op.DELETE_CONFIG and config and config.deleted_by,
        "turn.input-resumes": is_follow_up and before == INPUT_REQUIRED,
        "in-task-auth.takes-messages": is_follow_up and before == AUTH_REQUIRED,
        closing(action): operation in op.STREAMS and ends,
        "version.patch-ignored": (action.version or "").count(".") == 2,
        "data.unknown-fields-ignored": has_unknown_fields,
    }
    for basis, applies in served.items():
        if basis and applies:
            yield Prediction(basis, "error", lacks(), "the request is served", strength="likely")


@cites("auth.bad-credentials-refused", "extended-card.needs-authentication", "access.scoped")
@cites("access.get-checked", "access.task-operations-checked", "validation.parameters")
@rule()
def bad_request_is_refused(ctx: RuleContext) -> Statements:
    action, operation = ctx.action, ctx.action.operation
    if action.raw and operation != op.CARD and demands_credentials(ctx) and not lacks_rights(ctx):
        is_card = operation == op.EXTENDED_CARD
        basis = "extended-card.needs-authentication" if is_card else "auth.bad-credentials-refused"
        yield Refusal(basis, (), "the request has no valid credentials", "probable", "credentials")
    elif ctx.absence == "foreign":
        basis = "access.get-checked" if operation == op.GET else "access.task-operations-checked"
        basis = "access.scoped" if operation in op.SENDS else basis
        yield Refusal(basis, (), "the task is another user's", "probable", action.task_path)
    elif operation and not action.has_valid_params:
        yield Refusal("validation.parameters", VALIDATION_ERRORS, "it is invalid", "probable")


@cites("json.enum-names", "json.camel-case", "time.z-only", "time.iso-utc", "part.one-content")
@cites("task.id-returned", "context.generated-returned", "in-task-auth.state")
@rule(*op.WITH_TASK, op.LIST)
def reply_is_well_typed(ctx: RuleContext) -> Statements:
    action = ctx.action
    if action.raw:  # a client may read the reply to an operation more leniently
        tree = ctx.on_status(("state",), negate(one_of(["working", "completed"])))
        yield ctx.likely("json.enum-names", tree, "a state is spelt as in the proto")
    tree = ctx.on_status(("timestamp",), negate(equals("2026-01-02T03:04:05+02:00")))
    for basis in ("time.z-only", "time.iso-utc"):
        yield ctx.likely(basis, tree, "a timestamp ends in `Z`")
    tree = ctx.each_task(all_of(lacks("context_id"), has("contextId")))
    yield ctx.likely("json.camel-case", tree, "names are in camelCase")
    tree = ctx.on_task(PARTS, negate(all_of(*map(has, CONTENTS))))
    yield ctx.likely("part.one-content", tree, "a part has one content")
    if action.starts_task:
        yield ctx.likely("task.id-returned", ctx.each_task(has("id")), "a task has its id")
    if action.starts_task and not action.has("message", "contextId"):
        tree = trees.everywhere([action.task_place, action.message_place], has("contextId"))
        yield ctx.likely("context.generated-returned", tree, "the reply names its context")
    if ctx.possible_states == AUTH_REQUIRED:
        tree = ctx.tasks_in(AUTH_REQUIRED)
        yield ctx.likely("in-task-auth.state", tree, "the task is AUTH_REQUIRED")


@cites("list.reports-page-size", "list.reports-total")
@rule(op.LIST)
def page_has_its_sizes(ctx: RuleContext) -> Statements:
    yield ctx.likely("list.reports-page-size", has("pageSize"), "every page has `pageSize`")
    yield ctx.likely("list.reports-total", has("totalSize"), "every page has `totalSize`")


@cites("webhook.at-least-once", "push.create-registers")
@rule(op.DELIVERIES)
def webhook_gets_a_delivery(ctx: RuleContext) -> Statements:
    yield ctx.likely("webhook.at-least-once", at_least(1), "the webhook is called")
    if any(config.created_by.operation == op.CREATE_CONFIG for config in ctx.task.configs.values()):
        yield ctx.likely("push.create-registers", at_least(1), "the webhook is called")


@cites("get.returns-current-task")
@rule(op.GET)
def get_shows_the_present_state(ctx: RuleContext) -> Statements:
    if ctx.shown.rests_in:
        tree = states.task_in(ctx.shown.rests_in)
        yield ctx.likely("get.returns-current-task", tree, "the task is shown as it is now")


@cites("list.page-size-min", "list.page-size-max", "list.time-filter", "list.cursor-pages")
@cites("send.returns-immediately", "push.delete-removes", "cancel.returns-task")
@cites("webhook.credentials-sent", "send.blocking-reply-complete", "push.list-returns-all")
@rule(op.LIST, op.SEND, op.CANCEL, op.DELETE_CONFIG, op.LIST_CONFIGS, op.DELIVERIES)
def request_is_a_border_case(ctx: RuleContext) -> Statements:
    """Name the requirements that a request may probe in a way that the model does not follow."""
    action, operation, size = ctx.action, ctx.action.operation, ctx.action.number("pageSize")
    since, is_delivery = action.text("statusTimestampAfter"), operation == op.DELIVERIES
    is_odd_send = ctx.known or not ctx.behavior or ctx.behavior.reply != "task"
    logins = [child(config.fields, "authentication") for config in ctx.task.configs.values()]
    has_only_a_scheme = any(isinstance(x, dict) and not x.get("credentials") for x in logins)
    borders = {
        "list.page-size-min": size == 1,
        "list.page-size-max": size == prose.LARGEST_PAGE_SIZE,
        "list.time-filter": any(since in task.timestamps for task in ctx.state.recent),
        "list.cursor-pages": action.text("pageToken") and not ctx.page_before,
        "send.returns-immediately": operation == op.SEND and not action.blocks and is_odd_send,
        "push.delete-removes": is_delivery or (operation == op.DELETE_CONFIG and not ctx.config),
        "webhook.credentials-sent": is_delivery and (len(logins) > 1 or has_only_a_scheme),
        "send.blocking-reply-complete": ctx.known and action.blocks,
        "push.list-returns-all": operation == op.LIST_CONFIGS and not ctx.task.knows_all_changes,
        "cancel.returns-task": operation == op.CANCEL and len(ctx.state.recent) > 1,
    }
    yield from (ctx.likely(basis, ANYTHING, "") for basis, applies in borders.items() if applies)


@cites("card.interface-version", "card.binding-names", "card.well-known-is-card")
@cites("card.interface-url", "card.cache-control", "card.etag")
@rule(op.CARD)
def card_is_well_formed(ctx: RuleContext) -> Statements:
    misspelt = ["JSON-RPC", "REST", *map(str.lower, prose.BINDINGS.values())]
    for basis, key, wrong in (
        ("card.interface-version", "protocolVersion", ["0.9"]),
        ("card.binding-names", "protocolBinding", misspelt),
        ("card.interface-url", "url", ["agent.example/a2a"]),
    ):
        tree = wherever(("supportedInterfaces", WILDCARD), member(key, negate(one_of(wrong))))
        yield ctx.likely(basis, tree, f"each interface has the right `{key}`")
    tree = all_of(has("description"), has("version"), has("defaultOutputModes"))
    yield ctx.likely("card.well-known-is-card", tree, "the card has its required fields")
    for header in ("cache-control", "etag"):
        why = f"the card has the header `{header}`"
        yield Prediction(f"card.{header}", "headers", has(header), why, strength="likely")


@cites("jsonrpc.envelope", "rest.error-body", *prose.ERROR_CODE_REQUIREMENTS.values())
@rule()
def binding_has_its_forms(ctx: RuleContext) -> Statements:
    if ctx.action.raw and is_jsonrpc(ctx.action):
        why, tree = "a reply names its version", has("jsonrpc")
        yield Prediction("jsonrpc.envelope", "envelope", tree, why, None, "likely", "always")
    elif ctx.action.raw and ctx.action.operation:
        why, tree = "an error is under `error`", has("error")
        yield Prediction("rest.error-body", "envelope", tree, why, None, "likely", "error")
