"""What ordinary agents do, to tell what a test would notice. No reply or test is held to this.

Some of these rules spell out requirements that the types already enforce. The others say what a
reply usually holds, where A2A only says what it may hold.
"""

import re
from collections.abc import Iterator

from acts_tool.core.assertions.tree import ANYTHING, Assertion, all_of, along, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import child
from acts_tool.protocol import actions as op
from acts_tool.protocol.actions import WITH_TASK
from acts_tool.protocol.agent_state import MOST_FOLLOWED, Task
from acts_tool.protocol.prose import (
    BINDINGS,
    DEFAULT_PAGE_SIZE,
    ERROR_CODE_REQUIREMENTS,
    LARGEST_PAGE_SIZE,
)
from acts_tool.protocol.rule import RuleContext, rule
from acts_tool.protocol.rules.access import credentials_of, demands_credentials
from acts_tool.protocol.rules.envelopes import VALIDATION_ERRORS, is_jsonrpc
from acts_tool.protocol.rules.ids import context_ids, message_place, own_id, task_ids
from acts_tool.protocol.rules.lists import PRESENT
from acts_tool.protocol.statements import Prediction, Refusal
from acts_tool.protocol.states import ANY_STATE, INPUT_REQUIRED, TERMINAL, named
from acts_tool.protocol.trees import (
    ABSENT,
    STATE,
    aspect_of,
    at_least,
    at_most,
    equals,
    has,
    in_states,
    on_status,
    on_task,
    one_of,
    task_place,
    wherever,
)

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


def _usually(s: RuleContext, name: str | None, tree: Assertion, why: str = "") -> Prediction:
    return Prediction(name, aspect_of(s.action), tree, why, strength="likely")


def _history(task: Task, limit: int | None, sent_now: int = 0) -> Assertion:
    """Assert that a task's history has the client's messages, and an answer to each."""
    usual = 2 * max(len(task.sends) + sent_now, 1)
    count = usual if limit is None else min(usual, limit)
    return member("history", at_least(count)) if count > 0 else all_of()


@rule(*op.SENDS, op.GET)
def task_has_its_ids_and_history(s: RuleContext) -> Iterator[Prediction]:
    limit = s.action.number(*s.action.history_path)
    tree = _history(s.task, limit, sent_now=s.action.operation in op.SENDS)
    yield _usually(s, None, wherever(task_place(s.action), all_of(tree, *_HAS_IDS)))
    if s.action.operation in op.SENDS:
        yield _usually(s, None, wherever(message_place(s.action), has("contextId")))


@rule(op.LIST)
def list_holds_the_known_tasks(s: RuleContext) -> Iterator[Prediction]:
    action, state = s.action, s.action.text("status")
    name, since = action.text("contextId"), action.text("statusTimestampAfter") or ""
    wanted = frozenset([state]) if state and state in ANY_STATE else ANY_STATE
    if len(s.state.tasks) > MOST_FOLLOWED:
        return
    made = [t for t in s.state.tasks.values() if not (t.behavior and t.behavior.reply == "message")]
    made.sort(key=lambda task: -(task.changed_by or task.origin).index)
    if name and (name in s.state.contexts or s.setting.absence(name)):
        made = [task for task in made if task.context == name]
    if re.match(r"[0-9]{4}-", since) and int(since[:4]) > PRESENT[-1]:
        made = []
    made = made[: next((i + 1 for i, t in enumerate(made) if since in t.timestamps), None)]
    listed = [t for t in made if (t.reachable.rests_in or t.reachable.states) <= wanted]
    size = action.number("pageSize") or DEFAULT_PAGE_SIZE
    before = s.state.pages.get(action.text("pageToken") or "")
    if action.has("pageToken") and not before:
        return
    start = before.number * size if before else 0
    trees = [member("totalSize", Assertion("gte", len(listed)))]
    trees += [member("pageSize", equals(size))] if not action.has("pageSize") else []
    trees += [member("nextPageToken", negate(equals("")))] if listed[start + size :] else []
    for place, task in enumerate(listed[start : start + size]):
        trees.append(along(("tasks", place), _as_listed(s, task)))
    first_pages = (page for page in s.state.pages.values() if page.number == 1 and not before)
    for page in (page for page in first_pages if page.listed_by.params == action.params):
        trees += [along(("tasks", WILDCARD, "id"), equals(each)) for each in page.ids]
    if s.setting.starts_empty:
        count = sum(bool(task.reachable.states & wanted) for task in made)
        trees += [member("tasks", at_most(max(count - start, 0)))]
        trees += [member("totalSize", Assertion("lte", count))]
        trees += [member("nextPageToken", equals(""))] if count <= start + size else []
    yield _usually(s, None, all_of(*trees))


def _as_listed(s: RuleContext, task: Task) -> Assertion:
    facts = [
        *_HAS_IDS,
        member("id", own_id(task.id, task_ids(s))),
        member("contextId", own_id(task.context, context_ids(s))),
        along(STATE, in_states(task.reachable.states)),
        _history(task, s.action.number("historyLength")),
    ]
    is_done = task.behavior and task.behavior.artifacts and task.reachable.has_ended
    facts += [has("artifacts", 0)] if is_done and s.action.params.get("includeArtifacts") else []
    return all_of(*facts)


@rule(*op.SENDS)
def send_takes_its_time(s: RuleContext) -> Iterator[Prediction]:
    if s.action.blocks and s.behavior and s.behavior.work_ms is None:
        yield Prediction(None, "duration_ms", Assertion("gt", 1000), "", strength="likely")


@rule(*op.SENDS)
def repeated_message_gets_the_old_task(s: RuleContext) -> Iterator[Prediction]:
    if s.duplicate and s.duplicate.origin.index < 0:  # from an earlier run
        yield _usually(s, None, on_task(s.action, STATE, in_states(s.duplicate.reachable.states)))


@rule(
    requirements=[
        *_SERVED.values(),
        *_ROUTES.values(),
        *["push.config-persists", "push.delete-idempotent", "turn.input-resumes"],
        *["stream.closes-at-terminal", "subscribe.closes-at-terminal", "version.patch-ignored"],
        *["data.unknown-fields-ignored", "in-task-auth.takes-messages"],
    ]
)
def valid_request_is_served(s: RuleContext) -> Iterator[Prediction]:
    action, config, states = s.action, s.config, s.task.reachable.states
    operation, is_follow_up = action.operation or "", s.known and action.operation in op.SENDS
    ends = action.reads_to_end and s.reachable.rests_in and s.reachable.rests_in <= TERMINAL
    is_deleted = config and config.deleted_by
    served = {
        _SERVED.get(operation): True,
        _ROUTES.get(operation): action.raw and action.bindings == ("rest",),
        "push.config-persists": operation == op.GET_CONFIG and config and not is_deleted,
        "push.delete-idempotent": operation == op.DELETE_CONFIG and is_deleted,
        "turn.input-resumes": is_follow_up and states == INPUT_REQUIRED,
        "in-task-auth.takes-messages": is_follow_up and states == named("AUTH_REQUIRED"),
        "stream.closes-at-terminal": operation == op.STREAM and ends,
        "subscribe.closes-at-terminal": operation == op.SUBSCRIBE and ends,
        "version.patch-ignored": (action.version or "").count(".") == 2,
        "data.unknown-fields-ignored": action.has_valid_params
        and not action.is_valid_at(s.setting.version),
    }
    for name in (name for name, applies in served.items() if name and applies):
        yield Prediction(name, "error", ABSENT, "the request is served", strength="likely")


@rule(
    requirements="auth.bad-credentials-refused extended-card.needs-authentication access.scoped "
    "access.get-checked access.task-operations-checked validation.parameters"
)
def bad_request_is_refused(s: RuleContext) -> Iterator[Refusal]:
    action, weak = s.action, s.setting.weak_token or "\0"
    is_weak = any(weak in each for each in credentials_of(s))
    if action.raw and action.operation != op.CARD and demands_credentials(s) and not is_weak:
        why = "the request has no valid credentials"
        is_card = action.operation == op.EXTENDED_CARD
        name = "extended-card.needs-authentication" if is_card else "auth.bad-credentials-refused"
        yield Refusal(name, (), why, "probable", "credentials")
    elif s.setting.absence(action.task_id or "") == "foreign":
        own = "access.task-operations-checked"
        own = "access.get-checked" if action.operation == op.GET else own
        for name in ["access.scoped"] if action.operation in op.SENDS else [own]:
            yield Refusal(name, (), "the task is another user's", "probable", action.task_path)
    elif action.operation and not action.has_valid_params:
        yield Refusal("validation.parameters", VALIDATION_ERRORS, "it is invalid", "probable")


@rule(
    *WITH_TASK,
    op.LIST,
    requirements="json.enum-names json.camel-case time.z-only time.iso-utc part.one-content "
    "task.id-returned context.generated-returned in-task-auth.state",
)
def reply_is_well_typed(s: RuleContext) -> Iterator[Prediction]:
    action, place = s.action, task_place(s.action)
    why, tree = "a state is spelt as in the proto", negate(one_of(["working", "completed"]))
    if action.raw:  # a runner may read the reply to an operation more leniently
        yield _usually(s, "json.enum-names", on_status(action, ("state",), tree), why)
    tree = on_status(action, ("timestamp",), negate(equals("2026-01-02T03:04:05+02:00")))
    for name in ("time.z-only", "time.iso-utc"):
        yield _usually(s, name, tree, "a timestamp ends in `Z`")
    tree = wherever(place, all_of(member("context_id", ABSENT), has("contextId")))
    yield _usually(s, "json.camel-case", tree, "names are in camelCase")
    parts = ("artifacts", WILDCARD, "parts", WILDCARD)
    tree = on_task(action, parts, negate(all_of(*map(has, ("text", "raw", "url", "data")))))
    yield _usually(s, "part.one-content", tree, "a part has one content")
    if action.starts_task:
        yield _usually(s, "task.id-returned", wherever(place, has("id")), "a task has its id")
        tree = all_of(*(wherever(at, has("contextId")) for at in (place, message_place(action))))
        if not action.has("message", "contextId"):
            yield _usually(s, "context.generated-returned", tree, "the reply names its context")
    if (states := s.possible_states) == named("AUTH_REQUIRED"):
        tree = on_task(action, STATE, in_states(states))
        yield _usually(s, "in-task-auth.state", tree, "the task is AUTH_REQUIRED")


@rule(op.LIST, requirements="list.reports-page-size list.reports-total")
def page_has_its_sizes(s: RuleContext) -> Iterator[Prediction]:
    for name, key in (("list.reports-page-size", "pageSize"), ("list.reports-total", "totalSize")):
        yield _usually(s, name, has(key), f"every page has `{key}`")


@rule(op.DELIVERIES, requirements="webhook.at-least-once push.create-registers")
def webhook_gets_a_delivery(s: RuleContext) -> Iterator[Prediction]:
    makers = {config.created_by.operation for config in s.task.configs.values()}
    yield _usually(s, "webhook.at-least-once", at_least(1), "the webhook is called")
    if op.CREATE_CONFIG in makers:
        yield _usually(s, "push.create-registers", at_least(1), "the webhook is called")


@rule(op.GET, requirements="get.returns-current-task")
def get_shows_the_present_state(s: RuleContext) -> Iterator[Prediction]:
    if s.shown.rests_in:
        tree = along(STATE, in_states(s.shown.rests_in))
        yield _usually(s, "get.returns-current-task", tree, "the task is shown as it is now")


@rule(
    op.LIST,
    op.SEND,
    op.CANCEL,
    op.DELETE_CONFIG,
    op.LIST_CONFIGS,
    op.DELIVERIES,
    requirements="list.page-size-min list.page-size-max list.time-filter list.cursor-pages "
    "send.returns-immediately push.delete-removes cancel.returns-task "
    "webhook.credentials-sent send.blocking-reply-complete push.list-returns-all",
)
def request_is_a_border_case(s: RuleContext) -> Iterator[Prediction]:
    """Name the requirements that a request may probe in a way that the model does not follow."""
    action, size = s.action, s.action.number("pageSize")
    since, token = action.text("statusTimestampAfter"), action.text("pageToken")
    is_odd_send = s.known or not s.behavior or s.behavior.reply != "task"
    is_delivery = action.operation == op.DELIVERIES
    logins = [child(config.fields, "authentication") for config in s.task.configs.values()]
    has_only_a_scheme = any(isinstance(x, dict) and not x.get("credentials") for x in logins)
    borders = {
        "list.page-size-min": size == 1,
        "list.page-size-max": size == LARGEST_PAGE_SIZE,
        "list.time-filter": any(since in task.timestamps for task in s.state.recent),
        "list.cursor-pages": token and token not in s.state.pages,
        "send.returns-immediately": action.operation == op.SEND
        and not action.blocks
        and is_odd_send,
        "push.delete-removes": is_delivery
        or (action.operation == op.DELETE_CONFIG and not s.config),
        "webhook.credentials-sent": is_delivery and (logins[1:] or has_only_a_scheme),
        "send.blocking-reply-complete": s.known and action.blocks,
        "push.list-returns-all": action.operation == op.LIST_CONFIGS and not s.task.knows_configs,
        "cancel.returns-task": action.operation == op.CANCEL and s.state.recent[1:],
    }
    yield from (_usually(s, name, ANYTHING) for name, applies in borders.items() if applies)


@rule(
    op.CARD,
    requirements="card.interface-version card.binding-names card.well-known-is-card "
    "card.interface-url card.cache-control card.etag",
)
def card_is_well_formed(s: RuleContext) -> Iterator[Prediction]:
    each = ("supportedInterfaces", WILDCARD)
    misspelt = ["JSON-RPC", "REST", *map(str.lower, BINDINGS.values())]
    for name, key, wrong in (
        ("card.interface-version", "protocolVersion", ["0.9"]),
        ("card.binding-names", "protocolBinding", misspelt),
        ("card.interface-url", "url", ["agent.example/a2a"]),
    ):
        tree = wherever(each, member(key, negate(one_of(wrong))))
        yield _usually(s, name, tree, f"each interface has the right `{key}`")
    tree = all_of(*map(has, ("description", "version", "defaultOutputModes")))
    yield _usually(s, "card.well-known-is-card", tree, "the card has its required fields")
    for header in ("cache-control", "etag"):
        why = f"the card has the header `{header}`"
        yield Prediction(f"card.{header}", "headers", has(header), why, strength="likely")


@rule(requirements=["jsonrpc.envelope", "rest.error-body", *ERROR_CODE_REQUIREMENTS.values()])
def binding_has_its_forms(s: RuleContext) -> Iterator[Prediction]:
    if s.action.raw and is_jsonrpc(s.action):
        why, tree = "a reply names its version", has("jsonrpc")
        yield Prediction("jsonrpc.envelope", "envelope", tree, why, None, "likely", "always")
    elif s.action.raw and s.action.operation:
        why, tree = "an error is under `error`", has("error")
        yield Prediction("rest.error-body", "envelope", tree, why, None, "likely", "error")
